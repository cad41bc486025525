"""Mazes on a grid. A state is a cell, as (row, column) from (0, 0) at the top left."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.errors import InputError, NoRouteError, quoted
from routing.search.graph import NONE, Graph
from routing.spaces.ida import Problem
from routing.spaces.maze_text import Cell, parse_maze, read_text, require_size
from routing.spaces.solution import Solution
from routing.spaces.space import Built, Choice, HeuristicChoice, Space, checked
from routing.storage.files import FilePath
from routing.support.arrays import Array, offsets

if TYPE_CHECKING:
    import folium

# Their ratio is the root of 2 to 18 digits. So the octile bound comes out as exactly the weight
# of a free path, and ties on f are true ties.
_STRAIGHT, _DIAGONAL = 543_339_720, 768_398_401
# Straight moves first. Each kind is in reading order, which decides between cells that tie fully.
_MOVES = ((-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))

_BOUNDS: dict[str, Callable[[Array, Array], Array]] = {
    "zero": lambda down, across: np.zeros_like(down),
    "manhattan": np.add,
    "euclidean": np.hypot,
    "chebyshev": np.maximum,
    "octile": lambda down, across: abs(down - across) + math.sqrt(2) * np.minimum(down, across),
}


class Grid(Space):
    """A straight move costs 1. A diagonal one costs the root of 2, and may not cut a corner."""

    def __init__(self, walls: Any, start: Cell, goal: Cell, *, neighbours: int = 4) -> None:
        """A maze from an array.

        Args:
            walls: Two-dimensional, and true where a cell is blocked.
            start, goal: Pairs of row and column.
            neighbours: 4, or 8 to allow diagonal moves.
        """
        self.walls = _as_walls(walls)
        self.start, self.goal = self._floor_cell("start", start), self._floor_cell("goal", goal)
        if neighbours not in (4, 8):
            raise InputError(f"A cell cannot have {quoted(neighbours)} neighbours. Give 4 or 8.")
        self.neighbours = int(neighbours)
        self._bounds = Choice("manhattan", _BOUNDS)
        if neighbours == 8:
            self._bounds = Choice("octile", _BOUNDS, inadmissible=["manhattan"])

    @classmethod
    def parse(cls, text: str, *, neighbours: int = 4) -> "Grid":
        """A maze from a drawing.

        Args:
            text: '#' is a wall, '.' or a space is floor, 'S' is the start and 'G' the goal.
            neighbours: 4, or 8 to allow diagonal moves.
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
        """The maze as text, with a `solution`'s path as '*', closed cells 'x' and open 'o'."""
        picture = np.where(self.walls, b"#", b".")
        marks = {"x": solution.closed, "o": solution.open, "*": solution.path} if solution else {}
        for mark, cells in (marks | {"S": [self.start], "G": [self.goal]}).items():
            picture[tuple(np.array(cells, int).reshape(-1, 2).T)] = mark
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
        return Page(grid_content(self.walls, solutions), tiles=False)

    def _floor_cell(self, role: str, cell: Any) -> Cell:
        try:
            row, column = map(operator.index, cell)
        except (TypeError, ValueError):
            raise InputError(f"The {role} is {quoted(cell)}. Give (row, column).") from None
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

    def _build(self) -> Built:
        (height, width), is_floor = self.walls.shape, ~self.walls
        fenced = np.pad(self._index, 1, constant_values=NONE)

        def beside(down: int, across: int) -> Array:
            return fenced[1 + down :, 1 + across :][:height, :width][is_floor]

        heads = {move: beside(*move) for move in _MOVES[: self.neighbours]}
        for down, across in _MOVES[4 : self.neighbours]:
            heads[down, across][(heads[down, 0] == NONE) | (heads[0, across] == NONE)] = NONE
        head = np.column_stack(list(heads.values()))
        weight = np.broadcast_to(
            [_DIAGONAL if all(move) else _STRAIGHT for move in heads], head.shape
        )
        is_move = head != NONE
        graph = Graph.without_turns(
            offsets(is_move.sum(axis=1)).astype(np.int32), head[is_move], weight[is_move]
        )
        return Built(graph, _STRAIGHT, np.array([self._index[self.goal]]))

    def _start_index(self) -> int:
        return int(self._index[self.start])

    def _states(self, indexes: Array) -> list[Cell]:
        rows, columns = self._cells
        return list(zip(rows[indexes].tolist(), columns[indexes].tolist(), strict=True))

    def _named_bound(self, name: str) -> Array:
        rows, columns = self._cells
        return _BOUNDS[name](abs(rows - self.goal[0]), abs(columns - self.goal[1]))

    def _problem(self, heuristic: HeuristicChoice) -> Problem:
        self.solve("bfs")  # raises if walled off, which IDA* would learn only by trying every path
        graph, index = self._built.graph, self._index

        def successors(cell: Cell) -> Iterator[tuple[Cell, float]]:
            arcs = slice(*graph.first_out[index[cell] :][:2])
            costs = (graph.arc_weights(arcs) / _STRAIGHT).tolist()
            return zip(self._states(graph.head[arcs]), costs, strict=True)

        if callable(heuristic):
            return Problem(self.start, successors, self.goal.__eq__, checked(heuristic))
        bounds = self._named_bound(heuristic)[index]
        return Problem(self.start, successors, self.goal.__eq__, bounds.item)

    def _no_path(self) -> NoRouteError:
        return NoRouteError(
            f"No path from {self.start} to {self.goal}: walls part them. Open a gap between them."
        )


def _as_walls(given: Any) -> Array:
    try:
        walls = np.asarray(given)
    except ValueError:  # rows of different lengths
        walls = np.zeros(0)
    if walls.ndim != 2 or walls.dtype.kind not in "biuf":
        raise InputError(
            "The walls must be a rectangle of booleans. For a maze drawn as text, use Grid.parse."
        )
    require_size(*walls.shape)
    walls = walls.astype(bool)
    walls.flags.writeable = False  # the graph is built from them once
    return walls
