"""A search as the part of a scene that `static/search.js` and `static/hierarchy.js` read."""

import math
from typing import Any

import numpy as np

from routing.maps.packing import is_whole, pack, pack_points
from routing.network.trace import Climb, Trace
from routing.support.arrays import Array

MAX_CLIMBED_STATES = 20_000
"""Of more, only those on the path are drawn."""

_COST_DIGITS = 4


def first_visits(trace: Trace) -> Array:
    """The rows in which each side of each leg's search first came to each road, as settled."""
    rows = first_of_each_road(trace.stretches, 2 * trace.rows["leg"] + trace.rows["side"])
    return rows[np.argsort(trace.rows["settled"][rows].astype(np.uint32), kind="stable")]


def first_of_each_road(stretches: Array, group: Array | int = 0) -> Array:
    """The indexes, in order, of the stretches that an earlier one of their group does not hide."""
    unshared = -1 - np.arange(len(stretches))
    shared = (stretches["edge"] >> 1) + (np.asarray(group, np.int64) << 32)
    return np.sort(np.unique(np.where(is_whole(stretches), shared, unshared), return_index=True)[1])


def search_columns(rows: Array, leg_ends: list[int], cost: float) -> dict[str, Any]:
    """EXPLORED records, packed, of a search whose answer has this cost."""
    cost_grain = 10.0 ** (math.floor(math.log10(cost or 1)) + 1 - _COST_DIGITS)
    return {
        "step_count": leg_ends[-1],
        "leg_ends": leg_ends,
        "cost_grain": cost_grain,
        "opened": pack(rows["opened"]),
        # The number of steps after which a row is settled: more than there are, if it never is.
        "closed": pack(np.where(rows["settled"] < 0, leg_ends[-1], rows["settled"]) + 1),
        "g": pack(np.rint(rows["g"] / cost_grain)),
        # Columns of zeros are left out.
        "h": _pack_unless_zero(np.rint(rows["h"] / cost_grain)),
        "side": _pack_unless_zero(rows["side"]),
        "leg": _pack_unless_zero(rows["leg"]),
        "landmark": _pack_unless_zero(rows["landmark"] + 1),  # from 1, as the map numbers them
    }


def climb_columns(climb: Climb, leg_ends: list[int], near_lon: float) -> dict[str, Any]:
    """The states that the climbs settled, each with its place and the link that led to it."""
    is_drawn = climb.states["settled"] >= 0
    if is_drawn.sum() > MAX_CLIMBED_STATES:
        is_drawn &= climb.states["on_path"]
    states, new_rows = climb.states[is_drawn], np.append(np.cumsum(is_drawn) - 1, -1)
    return search_columns(states, leg_ends, sum(climb.leg_costs)) | {
        "points": pack_points(states["point"], near_lon),
        "parent": pack(new_rows[states["parent"]]),
        **{name: pack(states[name]) for name in ("rank", "edge_count", "on_path")},
        "leg_costs": climb.leg_costs,
        "state_count": climb.state_count,
        "core_size": climb.core_size,
    }


def _pack_unless_zero(integers: Array) -> str | None:
    return pack(integers) if integers.any() else None
