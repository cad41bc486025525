"""Searches of a maze, as the scenes that `static/grid.js` draws."""

from collections.abc import Mapping

import numpy as np

from routing.errors import InputError
from routing.maps.algorithms import algorithm_fields, full_name
from routing.maps.content import PageContent
from routing.maps.packing import pack
from routing.maps.protocols import DrawnSolution
from routing.maps.scenes import Scene
from routing.maps.searches import search_columns, settling_order
from routing.support.arrays import Array
from routing.support.maze_cells import cell_numbers

MAX_CELLS = 1_000_000

# The viewer is a map, so the maze lies at the equator, where a degree is as wide as it is high.
_CELL_DEG = 0.0007  # some 90 pixels in the closest first view


def require_drawable(walls: Array) -> None:
    """Raise an InputError for a maze that is too large for a page."""
    if walls.size > MAX_CELLS:
        raise InputError(f"A map shows at most {MAX_CELLS:,} cells. This maze has {walls.size:,}.")


def grid_content(walls: Array, solutions: Mapping[str, DrawnSolution]) -> PageContent:
    """A panel for each solution of a maze. The keys are the panels' titles."""
    require_drawable(walls)
    if not isinstance(solutions, Mapping) or not all(
        hasattr(solution, "reached") for solution in solutions.values()
    ):
        raise InputError(
            "That is neither a solution nor a mapping of titles to solutions.",
            "Give one solution, or several by their titles, such as {'A*': solution}.",
        )
    if not solutions:
        raise InputError("There is no solution to draw.", "Give at least one.")
    scenes = [
        _scene(walls, solution) | {"title": full_name(str(title))}
        for title, solution in solutions.items()
    ]
    return PageContent(f"A maze of {walls.shape[0]:,} by {walls.shape[1]:,} cells", scenes, None)


def _scene(walls: Array, solution: DrawnSolution) -> Scene:
    height, width = walls.shape
    search = None
    if solution.trace is not None:
        order = settling_order(solution.trace["settled"])
        search = search_columns(
            solution.trace[order], [solution.stats.settled], solution.cost, solution.key_factors
        )
        search["cells"] = pack(cell_numbers(walls, solution.reached)[order])
    north, east = height * _CELL_DEG / 2, width * _CELL_DEG / 2
    return algorithm_fields(solution.algorithm) | {
        "kind": "grid",
        "is_abstract": True,
        "optimal": solution.optimal,
        "cost": solution.cost,
        "cost_unit": "",
        "settled": solution.stats.settled,
        "relaxed": solution.stats.relaxed,
        "height": height,
        "width": width,
        "walls": pack(np.flatnonzero(walls)),
        "path": pack(cell_numbers(walls, solution.path)),
        "bounds": [-north, -east, north, east],
        "search": search,
        "note": "" if search else "This solution has no record of its search to replay.",
    }
