"""Parting lines that share a place on the map, but lie on different levels there."""

from itertools import combinations

import numpy as np
import pandas as pd

from routing.importers.lines.plane import norms
from routing.importers.lines.vertices import Lines, Places, any_member
from routing.support.arrays import Array, positions_in_rows

# Two lines that leave a place at under 60 degrees to each other are a fork, not one road.
_FORK_COSINE = 0.5


def vertex_levels(first: Array, end_levels: Array) -> Array:
    """By vertex, the level of the nearer end, given where each feature's vertices begin."""
    counts = np.diff(first)
    if not end_levels.any():
        return np.zeros(first[-1], np.int16)
    is_in_second_half = positions_in_rows(counts) >= counts.repeat(counts) / 2
    start, end = end_levels.astype(np.int16).repeat(counts, axis=0).T
    return np.asarray(np.where(is_in_second_half, end, start))


def parted_by_level(lines: Lines, places: Places, *, are_of_ends: bool) -> tuple[Lines, Places]:
    """Give each level at a place a place of its own.

    Unless the levels `are_of_ends`, each is that of a whole line, such as a bridge. That must still
    join the road at its foot, so a level which merely ends at a place joins the nearest other.
    """
    level = lines.level.copy()
    is_on_other_level = level != level[any_member(lines.place, places.size)][lines.place]
    if not is_on_other_level.any():
        return lines, places
    vertices = np.flatnonzero(np.isin(lines.place, lines.place[is_on_other_level]))
    if not are_of_ends:
        level[vertices] = _levels_after_landing(lines, places, vertices)
    keys = lines.place[vertices] << 16 | level[vertices].astype(np.uint16)
    new_place, distinct = pd.factorize(keys)
    place = lines.place.copy()
    place[vertices] = places.size + new_place
    copies = (np.concatenate([column, column[distinct >> 16]]) for column in places[1:])
    return lines._replace(place=place), Places(places.plane, *copies)


def _levels_after_landing(lines: Lines, places: Places, vertices: Array) -> list[int]:
    """The level on which each of these vertices meets the others at its place."""
    is_first, is_last = np.isin(vertices, lines.first), np.isin(vertices + 1, lines.first)
    neighbours = np.where(is_last, vertices - 1, vertices + 1)
    directions = places.xy[lines.place[neighbours]] - places.xy[lines.place[vertices]]
    directions /= norms(directions)[:, None]
    keys = list(zip(lines.place[vertices].tolist(), lines.level[vertices].tolist(), strict=True))

    directions_by_key: dict[tuple[int, int], list[Array]] = {}
    for key, direction, is_end in zip(keys, directions, is_first | is_last, strict=True):
        directions_by_key.setdefault(key, []).extend(
            [direction] if is_end else [direction, -direction]
        )
    passing_levels: dict[int, list[int]] = {}
    for (place, level), leaving in directions_by_key.items():
        if any(a @ b < _FORK_COSINE for a, b in combinations(leaving, 2)):
            passing_levels.setdefault(place, []).append(level)
    return [
        min(passing_levels.get(place, [0]), key=lambda other: (abs(other - level), abs(other)))
        for place, level in keys
    ]
