"""Sliding puzzles. A state is a board: its tiles row by row, with 0 for the blank."""

import functools
import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from routing.errors import InputError, NoRouteError, quoted
from routing.search.graph import Graph
from routing.spaces.ida import Problem
from routing.spaces.space import Built, Choice, HeuristicChoice, Space, checked
from routing.support.arrays import Array, offsets

Board = tuple[int, ...]

MAX_SIDE, MAX_BUILT_SIDE = 10, 3
_MOVE_WEIGHT = 1 << 30  # leaves room for bounds that are not whole


class SlidingPuzzle(Space):
    """A square board. The goal is 1, 2, 3 and so on, then the blank. Each move costs 1."""

    _bounds = Choice("manhattan", ("zero", "misplaced", "manhattan"))

    def __init__(self, tiles: Any) -> None:
        """A board to start from.

        Args:
            tiles: Flat, or a list of rows, with 0 for the blank.
        """
        self.start = _as_board(tiles)
        self.side = math.isqrt(len(self.start))
        self.goal = (*range(1, len(self.start)), 0)

    def __repr__(self) -> str:
        return f"SlidingPuzzle({self.start})"

    @property
    def is_solvable(self) -> bool:
        order = np.array([[tile] for tile in self.start if tile])
        return bool(_can_be_solved(self.side, self.start.index(0), order)[0])

    @property
    def state_count(self) -> int:
        """How many boards can be reached: half of all."""
        return math.factorial(len(self.start)) // 2

    def _require_solvable(self) -> None:
        if not self.is_solvable:
            raise self._no_path()

    def _no_path(self) -> NoRouteError:
        return NoRouteError(
            f"The board {quoted(self.start)} is unsolvable: no move changes its parity, which is "
            "not the goal's. Swap any two tiles other than the blank."
        )

    def _build(self) -> Built:
        if self.side > MAX_BUILT_SIDE:
            raise InputError(
                f"A {self.side} by {self.side} puzzle has {self.state_count:.1e} states, and only "
                f"boards up to {MAX_BUILT_SIDE} by {MAX_BUILT_SIDE} are built. Solve it with the "
                "algorithm 'ida', which builds nothing."
            )
        return _build(self.side)

    def _start_index(self) -> int:
        return _index_of(self.start)

    def _states(self, indexes: Array) -> list[Board]:
        return list(map(tuple, _boards(self.side)[:, indexes].T.tolist()))

    def _named_bound(self, name: str) -> Array:
        by_place = zip(_tile_bounds(self.side, name), _boards(self.side), strict=True)
        return np.asarray(sum(bounds.take(tiles) for bounds, tiles in by_place))

    def _problem(self, heuristic: HeuristicChoice) -> Problem:
        neighbours = _neighbours(self.side)

        def successors(board: Board) -> Iterator[tuple[Board, float]]:
            blank = board.index(0)
            for place in neighbours[blank]:
                moved = list(board)
                moved[blank], moved[place] = moved[place], 0
                yield tuple(moved), 1

        if callable(heuristic):
            return Problem(self.start, successors, self.goal.__eq__, checked(heuristic))
        bounds = _tile_bounds(self.side, heuristic).tolist()
        return Problem(
            self.start,
            successors,
            self.goal.__eq__,
            lambda board: sum(map(operator.getitem, bounds, board)),
        )

    def _trusts(self, bound: Any, path: dict[Any, float]) -> bool:
        return self.side <= MAX_BUILT_SIDE and super()._trusts(bound, path)


def _as_board(tiles: Any) -> Board:
    try:
        board = tuple(map(operator.index, np.ravel(tiles)))
    except (TypeError, ValueError):
        raise InputError(f"{quoted(tiles)} is not a board. Give a list of whole numbers.") from None
    side = math.isqrt(len(board))
    if side * side != len(board) or not 2 <= side <= MAX_SIDE:
        raise InputError(
            f"A board of {len(board):,} places is no square from 2 by 2 to {MAX_SIDE} by "
            f"{MAX_SIDE}. Give 9 numbers, or 16, with 0 for the blank."
        )
    if missing := set(range(len(board))) - set(board):
        raise InputError(
            f"The board {quoted(board)} lacks {min(missing)}. Give each of 0 to {len(board) - 1} "
            "once, with 0 for the blank."
        )
    return board


def _neighbours(side: int) -> list[list[int]]:
    """For each place, those next to it."""
    return [np.flatnonzero(row == 1).tolist() for row in _distances(side)]


def _distances(side: int) -> Array:
    rows, columns = np.divmod(np.arange(side * side), side)
    return np.asarray(abs(rows[:, None] - rows) + abs(columns[:, None] - columns), np.int8)


def _tile_bounds(side: int, name: str) -> Array:
    """By place and tile: what that tile, lying there, adds to the bound."""
    moves = np.roll(_distances(side), 1, axis=1)  # tile t belongs at place t - 1
    moves[:, 0] = 0
    return {"zero": 0 * moves, "misplaced": np.sign(moves), "manhattan": moves}[name]


# Below, an array of boards has a board in each column. An *order* is a board without its blank.
# Boards are numbered by the place of the blank, then by the lexicographic rank of their order.
# Ranks 2k and 2k + 1 differ by one swap, so just one of them is solvable, and it gets number k.


@functools.cache
def _boards(side: int) -> Array:
    """All solvable boards, by number."""
    orders = np.ones((1, 1), np.int8)
    for count in range(2, side * side):
        led_by = range(1, count + 1)
        orders = np.hstack([np.insert(orders + (orders >= first), 0, first, 0) for first in led_by])
    by_row = [orders.compress(_can_be_solved(side, row * side, orders), 1) for row in range(side)]
    return np.hstack([np.insert(by_row[at // side], at, 0, 0) for at in range(side * side)])


@functools.cache
def _build(side: int) -> Built:
    heads, neighbours = [], _neighbours(side)
    for blank, boards in enumerate(np.hsplit(_boards(side), side * side)):
        numbers = [_numbers_after(boards, blank, place) for place in neighbours[blank]]
        heads.append(np.column_stack(numbers).ravel())
    head = np.concatenate(heads)
    move_counts = np.repeat(list(map(len, neighbours)), _boards(side).shape[1] // (side * side))
    graph = Graph.without_turns(
        offsets(move_counts).astype(np.int32), head, np.full(len(head), _MOVE_WEIGHT)
    )
    return Built(graph, _MOVE_WEIGHT, np.array([_index_of((*range(1, side * side), 0))]))


def _numbers_after(boards: Array, blank: int, place: int) -> Array:
    """Move the blank to `place`, on all the boards that have it at `blank`."""
    count = boards.shape[1]
    if abs(place - blank) == 1:  # a move across keeps the order
        return np.arange(place * count, (place + 1) * count, dtype=np.int32)
    sources = [place if at == blank else at for at in range(len(boards)) if at != place]
    return _numbers(place, boards[sources])


def _index_of(board: Board) -> int:
    return int(_numbers(board.index(0), np.array([[tile] for tile in board if tile]))[0])


def _numbers(blank: int, orders: Array) -> Array:
    rank = np.full(orders.shape[1], blank, np.int32)
    for index, smaller in enumerate(_smaller_after(orders)):
        rank = rank * (len(orders) - index) + smaller
    return rank // 2


def _can_be_solved(side: int, blank: int, orders: Array) -> Array:
    """A move down or up carries a tile past `side - 1` others, and a move across past none."""
    inversions = sum(smaller % 2 for smaller in _smaller_after(orders))
    return np.asarray((inversions + (side - 1) * (side - 1 - blank // side)) % 2 == 0)


def _smaller_after(orders: Array) -> Iterator[Array]:
    """For each position in turn, how many later tiles are smaller."""
    for index, tiles in enumerate(orders):
        yield (orders[index + 1 :] < tiles).sum(axis=0, dtype=np.int8)
