"""Mazes on a grid. A state is a cell, as (row, column) from (0, 0) at the top left."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.errors import InputError, NoRouteError, quoted
from routing.search.graph import NONE, Graph
from routing.spaces.ida import SearchProblem
from routing.spaces.maze_text import Cell, parse_maze, read_text, require_size
from routing.spaces.solution import Solution
from routing.spaces.space import (
    HeuristicChoice,
    Space,
    SpaceGraph,
    SpaceHeuristics,
    checked_heuristic,
)
from routing.storage.files import FilePath
from routing.support.arguments import is_number
from routing.support.arrays import Array, offsets
from routing.support.maze_cells import cell_numbers

if TYPE_CHECKING:
    import folium

# The ratio of these weights is the root of 2 to 18 digits. So the octile heuristic comes out as
# exactly the weight of a free path, and ties on f are true ties.
_STRAIGHT_WEIGHT, _DIAGONAL_WEIGHT = 543_339_720, 768_398_401
# Straight moves first. Each kind is in reading order, which decides between cells that tie fully.
_MOVES = ((-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))

# Each takes the numbers of rows and of columns between some cells and the goal.
_HEURISTICS: dict[str, Callable[[Array, Array], Array]] = {
    "zero": lambda down, across: np.zeros_like(down),
    "manhattan": np.add,
    "euclidean": np.hypot,
    "chebyshev": np.maximum,
    "octile": lambda down, across: abs(down - across) + math.sqrt(2) * np.minimum(down, across),
}


class Grid(Space):
    """A maze of square cells, with one start and one goal.

    A straight move costs 1. A diagonal one costs the root of 2, and may not cut a corner.
    """

    def __init__(self, walls: Any, start: Cell, goal: Cell, *, neighbours: int = 4) -> None:
        """A maze from an array.

        Args:
            walls: Two-dimensional, and true where a cell is blocked.
            start, goal: Pairs of row and column.
            neighbours: 4, or 8 to allow diagonal moves.

        Raises:
            InputError: The walls are no rectangle, or the start or the goal is no floor cell.
        """
        self.walls = _as_walls(walls)
        self.start, self.goal = self._floor_cell("start", start), self._floor_cell("goal", goal)
        if not (is_number(neighbours) and neighbours in (4, 8)):
            raise InputError(f"A cell cannot have {quoted(neighbours)} neighbours.", "Give 4 or 8.")
        self.neighbours = int(neighbours)
        self._heuristics = SpaceHeuristics("manhattan", _HEURISTICS)
        if neighbours == 8:
            self._heuristics = SpaceHeuristics("octile", _HEURISTICS, inadmissible=["manhattan"])

    @classmethod
    def parse(cls, text: str, *, neighbours: int = 4) -> "Grid":
        """A maze from a drawing.

        Args:
            text: '#' is a wall, '.' or a space is floor, 'S' is the start and 'G' the goal.
            neighbours: 4, or 8 to allow diagonal moves.

        Raises:
            InputError: The text is no maze. The message says where it goes wrong.
        """
        return cls(*parse_maze(text), neighbours=neighbours)

    @classmethod
    def from_file(cls, path: FilePath, *, neighbours: int = 4) -> "Grid":
        """As `parse`, for the text in the file at `path`, and with the same `neighbours`."""
        return cls.parse(read_text(path), neighbours=neighbours)

    def __repr__(self) -> str:
        height, width = self.walls.shape
        trip = f"{self.start} to {self.goal}"
        return f"<Grid: {height} by {width}, {trip}, {self.neighbours} neighbours>"

    def draw(self, solution: Solution | None = None) -> str:
        """The maze as text, with a `solution`'s path as '*', closed cells 'x' and open 'o'.

        Raises:
            InputError: The solution is not one of this maze.
        """
        picture = np.where(self.walls, b"#", b".")
        if solution is not None:
            _require_solution(solution)
            for mark, cells in (("x", solution.closed), ("o", solution.open), ("*", solution.path)):
                if cells:
                    picture.flat[cell_numbers(self.walls, cells)] = mark
        picture[self.start], picture[self.goal] = "S", "G"
        return "\n".join(row.tobytes().decode() for row in picture)

    def map(self, solutions: Solution | Mapping[str, Solution]) -> "folium.Map":
        """A page that replays a search cell by cell, or several side by side.

        Args:
            solutions: From `solve` with `trace=True`; without, only the path is drawn. The keys
                of a mapping are the titles of its panels.

        Raises:
            InputError: The maze has over a million cells, or a solution is another maze's.
        """
        from routing.maps.grids import grid_content
        from routing.maps.page import Page

        if isinstance(solutions, Solution):
            solutions = {solutions.algorithm: solutions}
        if isinstance(solutions, Mapping):  # `grid_content` refuses anything else.
            for solution in solutions.values():
                _require_solution(solution)
        return Page(grid_content(self.walls, solutions), tiles=False)

    def _floor_cell(self, role: str, cell: Any) -> Cell:
        """Check the user's start or goal, which is its `role`."""
        try:
            row, column = map(operator.index, cell)
        except (TypeError, ValueError):
            raise InputError(f"The {role} is {quoted(cell)}.", "Give (row, column).") from None
        height, width = self.walls.shape
        if not (0 <= row < height and 0 <= column < width) or self.walls[row, column]:
            raise InputError(
                f"The {role} {row, column} is no floor cell of the {height} by {width} grid."
            )
        return row, column

    @cached_property
    def _cells(self) -> tuple[Array, ...]:
        """The row and the column of each state."""
        return np.nonzero(~self.walls)

    @cached_property
    def _index(self) -> Array:
        """The state of each cell, or NONE."""
        index = np.full(self.walls.shape, NONE, np.int32)
        index[~self.walls] = np.arange(len(self._cells[0]))
        return index

    def _build(self) -> SpaceGraph:
        (height, width), is_floor = self.walls.shape, ~self.walls
        padded = np.pad(self._index, 1, constant_values=NONE)

        def beside(down: int, across: int) -> Array:
            """By state: the state so far down and across from it, or NONE."""
            return padded[1 + down :, 1 + across :][:height, :width][is_floor]

        heads = {move: beside(*move) for move in _MOVES[: self.neighbours]}
        for down, across in _MOVES[4 : self.neighbours]:  # A diagonal move may cut no corner.
            heads[down, across][(heads[down, 0] == NONE) | (heads[0, across] == NONE)] = NONE
        head = np.column_stack(list(heads.values()))
        weight = np.broadcast_to(
            [_DIAGONAL_WEIGHT if all(move) else _STRAIGHT_WEIGHT for move in heads], head.shape
        )
        is_move = head != NONE
        graph = Graph.without_turns(
            offsets(is_move.sum(axis=1)).astype(np.int32), head[is_move], weight[is_move]
        )
        return SpaceGraph(graph, _STRAIGHT_WEIGHT, np.array([self._index[self.goal]]))

    def _start_index(self) -> int:
        return int(self._index[self.start])

    def _states(self, indexes: Array) -> list[Cell]:
        rows, columns = self._cells
        return list(zip(rows[indexes].tolist(), columns[indexes].tolist(), strict=True))

    def _built_in_estimates(self, name: str) -> Array:
        rows, columns = self._cells
        return _HEURISTICS[name](abs(rows - self.goal[0]), abs(columns - self.goal[1]))

    def _as_search_problem(self, heuristic: HeuristicChoice) -> SearchProblem:
        # This raises if the goal is walled off, which IDA* would learn only by trying every path.
        self.solve("bfs")
        graph, index = self._built.graph, self._index

        def successors(cell: Cell) -> Iterator[tuple[Cell, float]]:
            state = index[cell]
            arcs = slice(graph.first_out[state], graph.first_out[state + 1])
            costs = (graph.arc_weights(arcs) / _STRAIGHT_WEIGHT).tolist()
            return zip(self._states(graph.head[arcs]), costs, strict=True)

        if callable(heuristic):
            return SearchProblem(
                self.start, successors, self.goal.__eq__, checked_heuristic(heuristic)
            )
        estimates = self._built_in_estimates(heuristic)[index]
        return SearchProblem(self.start, successors, self.goal.__eq__, estimates.item)

    def _no_path_error(self) -> NoRouteError:
        return NoRouteError(
            f"No path from {self.start} to {self.goal}: walls part them.",
            "Open a gap between them.",
        )


def _require_solution(value: object) -> None:
    if not isinstance(value, Solution):
        raise InputError(f"{quoted(value)} is not a solution.", "Give what `solve` returned.")


def _as_walls(rows: Any) -> Array:
    """The user's walls as a read-only array of booleans."""
    try:
        walls = np.asarray(rows)
    except ValueError:  # The rows differ in length.
        walls = np.zeros(0)
    if walls.ndim != 2 or walls.dtype.kind not in "biuf":
        raise InputError(
            "The walls must be a rectangle of booleans.",
            "For a maze drawn as text, use Grid.parse.",
        )
    require_size(*walls.shape)
    walls = walls.astype(bool)
    walls.flags.writeable = False  # The graph is built from them only once.
    return walls
