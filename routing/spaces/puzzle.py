"""Sliding puzzles. A state is a board: its tiles row by row, with 0 for the blank."""

import functools
import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.errors import InputError, NoRouteError, quoted
from routing.search.graph import Graph
from routing.spaces.ida import SearchProblem
from routing.spaces.space import (
    HeuristicChoice,
    Space,
    SpaceGraph,
    SpaceHeuristics,
    checked_heuristic,
)
from routing.support.arrays import Array, offsets

Board = tuple[int, ...]

MAX_SIDE = 10
MAX_BUILT_SIDE = 3  # A larger puzzle has too many boards to build its graph.
# A move weighs this much so that whole weights can hold estimates with fractions of a move.
_MOVE_WEIGHT = 1 << 30


class SlidingPuzzle(Space):
    """A square board. The goal is 1, 2, 3 and so on, then the blank. Each move costs 1."""

    _heuristics = SpaceHeuristics("manhattan", ("zero", "misplaced", "manhattan"))

    def __init__(self, tiles: Any) -> None:
        """A board to start from.

        Args:
            tiles: Flat, or a list of rows, with 0 for the blank.

        Raises:
            InputError: The tiles fill no square, or are not each number from 0 on once.
        """
        self.start = _as_board(tiles)
        self.side = math.isqrt(len(self.start))
        self.goal = (*range(1, len(self.start)), 0)

    def __repr__(self) -> str:
        return f"SlidingPuzzle({self.start})"

    @property
    def is_solvable(self) -> bool:
        """Whether any moves lead to the goal. The board's parity tells that without a search."""
        order = np.array([[tile] for tile in self.start if tile])
        return bool(_can_be_solved(self.side, self.start.index(0), order)[0])

    @property
    def state_count(self) -> int:
        """How many boards can be reached: half of all."""
        return math.factorial(len(self.start)) // 2

    def _require_solvable(self) -> None:
        if not self.is_solvable:
            raise self._no_path_error()

    def _no_path_error(self) -> NoRouteError:
        return NoRouteError(
            f"The board {quoted(self.start)} is unsolvable: no move changes its parity, which is "
            "not the goal's.",
            "Swap any two tiles other than the blank.",
        )

    def _build(self) -> SpaceGraph:
        if self.side > MAX_BUILT_SIDE:
            raise InputError(
                f"A {self.side} by {self.side} puzzle has {self.state_count:.1e} states, and only "
                f"boards up to {MAX_BUILT_SIDE} by {MAX_BUILT_SIDE} are built.",
                "Solve it with the algorithm 'ida', which builds nothing.",
            )
        return _build_graph(self.side)

    def _start_index(self) -> int:
        return _index_of(self.start)

    def _states(self, indexes: Array) -> list[Board]:
        return list(map(tuple, _boards(self.side)[:, indexes].T.tolist()))

    def _built_in_estimates(self, name: str) -> Array:
        by_place = zip(_tile_estimates(self.side, name), _boards(self.side), strict=True)
        return np.asarray(sum(estimates.take(tiles) for estimates, tiles in by_place))

    def _as_search_problem(self, heuristic: HeuristicChoice) -> SearchProblem:
        neighbours = _neighbours(self.side)

        def successors(board: Board) -> Iterator[tuple[Board, float]]:
            blank = board.index(0)
            for place in neighbours[blank]:
                moved = list(board)
                moved[blank], moved[place] = moved[place], 0
                yield tuple(moved), 1

        if callable(heuristic):
            return SearchProblem(
                self.start, successors, self.goal.__eq__, checked_heuristic(heuristic)
            )
        estimates = _tile_estimates(self.side, heuristic).tolist()
        return SearchProblem(
            self.start,
            successors,
            self.goal.__eq__,
            lambda board: sum(map(operator.getitem, estimates, board)),
        )

    def _is_known_admissible(self, heuristic: Any, path: dict[Any, float]) -> bool:
        return self.side <= MAX_BUILT_SIDE and super()._is_known_admissible(heuristic, path)


def _as_board(tiles: Any) -> Board:
    try:
        board = tuple(map(operator.index, np.ravel(tiles)))
    except (TypeError, ValueError):
        raise InputError(
            f"{quoted(tiles)} is not a board.", "Give a list of whole numbers."
        ) from None
    side = math.isqrt(len(board))
    if side * side != len(board) or not 2 <= side <= MAX_SIDE:
        raise InputError(
            f"A board of {len(board):,} places is no square from 2 by 2 to {MAX_SIDE} by "
            f"{MAX_SIDE}.",
            "Give 9 numbers, or 16, with 0 for the blank.",
        )
    if missing := set(range(len(board))) - set(board):
        raise InputError(
            f"The board {quoted(board)} lacks {min(missing)}.",
            f"Give each of 0 to {len(board) - 1} once, with 0 for the blank.",
        )
    return board


def _neighbours(side: int) -> list[list[int]]:
    """By place on the board: the places next to it."""
    return [np.flatnonzero(row == 1).tolist() for row in _distances(side)]


def _distances(side: int) -> Array:
    """The Manhattan distance between each two places."""
    rows, columns = np.divmod(np.arange(side * side), side)
    return np.asarray(abs(rows[:, None] - rows) + abs(columns[:, None] - columns), np.int8)


def _tile_estimates(side: int, name: str) -> Array:
    """By place and tile: what that tile, lying there, adds to the heuristic of this name."""
    moves = np.roll(_distances(side), 1, axis=1)  # Tile t belongs at place t - 1.
    moves[:, 0] = 0
    return {"zero": 0 * moves, "misplaced": np.sign(moves), "manhattan": moves}[name]


# Below, an array of boards has a board in each column. An *order* is a board without its blank.
# Boards are numbered by the place of the blank, then by the lexicographic rank of their order.
# Ranks 2k and 2k + 1 differ by one swap, so just one of them is solvable, and it gets number k.


@functools.cache
def _boards(side: int) -> Array:
    """All solvable boards, by number."""
    orders = np.ones((1, 1), np.int8)
    for count in range(2, side * side):  # List all orders of `count` tiles, lexicographically.
        # Each tile in turn goes first, and the tiles from its number on move up by one.
        orders = np.hstack(
            [np.insert(orders + (orders >= first), 0, first, 0) for first in range(1, count + 1)]
        )
    # Which orders are solvable depends only on the row of the blank.
    by_row = [orders.compress(_can_be_solved(side, row * side, orders), 1) for row in range(side)]
    return np.hstack(
        [np.insert(by_row[position // side], position, 0, 0) for position in range(side * side)]
    )


@functools.cache
def _build_graph(side: int) -> SpaceGraph:
    """The graph of all solvable boards, which all puzzles of one size share."""
    heads, neighbours = [], _neighbours(side)
    for blank, boards in enumerate(np.hsplit(_boards(side), side * side)):
        numbers = [_numbers_after(boards, blank, place) for place in neighbours[blank]]
        heads.append(np.column_stack(numbers).ravel())
    head = np.concatenate(heads)
    move_counts = np.repeat(list(map(len, neighbours)), _boards(side).shape[1] // (side * side))
    graph = Graph.without_turns(
        offsets(move_counts).astype(np.int32), head, np.full(len(head), _MOVE_WEIGHT)
    )
    return SpaceGraph(graph, _MOVE_WEIGHT, np.array([_index_of((*range(1, side * side), 0))]))


def _numbers_after(boards: Array, blank: int, place: int) -> Array:
    """The numbers that `boards` get when their blank moves from `blank` to `place`.

    They must be all the boards that have it there.
    """
    count = boards.shape[1]
    if abs(place - blank) == 1:  # A move across keeps the order.
        return np.arange(place * count, (place + 1) * count, dtype=np.int32)
    sources = [
        place if position == blank else position
        for position in range(len(boards))
        if position != place
    ]
    return _numbers(place, boards[sources])


def _index_of(board: Board) -> int:
    return int(_numbers(board.index(0), np.array([[tile] for tile in board if tile]))[0])


def _numbers(blank: int, orders: Array) -> Array:
    """The numbers of the boards that have these orders, and their blank at this place."""
    rank = np.full(orders.shape[1], blank, np.int32)
    for index, smaller in enumerate(_smaller_after(orders)):
        rank = rank * (len(orders) - index) + smaller
    return rank // 2


def _can_be_solved(side: int, blank: int, orders: Array) -> Array:
    """For each order: whether it is solvable with the blank at this place.

    A move down or up carries a tile past `side - 1` others, and a move across past none. So the
    rows that the blank must go down decide whether the number of inversions must be odd or even.
    """
    inversions = sum(smaller % 2 for smaller in _smaller_after(orders))
    return np.asarray((inversions + (side - 1) * (side - 1 - blank // side)) % 2 == 0)


def _smaller_after(orders: Array) -> Iterator[Array]:
    """For each position in turn, how many later tiles are smaller."""
    for index, tiles in enumerate(orders):
        yield (orders[index + 1 :] < tiles).sum(axis=0, dtype=np.int8)
