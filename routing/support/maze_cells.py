"""The numbers of a maze's cells, by which both its text and its map draw a solution."""

import numpy as np

from routing.errors import InputError
from routing.support.arrays import Array


def cell_numbers(walls: Array, cells: list[tuple[int, int]]) -> Array:
    """The number of each (row, column), counting row by row. None of them may be a wall."""
    try:
        numbers = np.ravel_multi_index(tuple(np.transpose(cells)), walls.shape)
    except (TypeError, ValueError):
        numbers = None
    if numbers is None or walls.flat[numbers].any():
        raise InputError("That is not a solution of this maze.", "Draw it on its own grid.")
    return np.asarray(numbers)
