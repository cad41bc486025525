"""A search as the part of a scene that `static/search.js` and `static/hierarchy.js` read."""

import math
from typing import Any

import numpy as np

from routing.maps.algorithms import variant_name
from routing.maps.packing import is_whole, pack, pack_points
from routing.maps.protocols import DrawnRoute
from routing.network.trace import HierarchyTrace, SearchTrace
from routing.support.arrays import Array

MAX_HIERARCHY_STATES = 20_000
"""If a hierarchy's search settles more states, only those on the path are drawn."""

_COST_DIGITS = 4  # the significant digits of the route's cost, to which g and h are rounded


def first_visits(trace: SearchTrace) -> Array:
    """The rows of a trace that are drawn, in the order in which they were settled.

    They are those in which each side of each leg's search first came to each road.
    """
    rows = first_of_each_road(trace.stretches, 2 * trace.rows["leg"] + trace.rows["side"])
    return rows[settling_order(trace.rows["settled"][rows])]


def settling_order(settled: Array) -> Array:
    """The order that sorts a trace's column `settled`, with the rows that never were at the end."""
    return np.argsort(settled.astype(np.uint32), kind="stable")  # Unsigned, their -1 is greatest.


def drawn_algorithm(route: DrawnRoute) -> str:
    """The name of a route's algorithm, which tells if its search took the other directions."""
    return variant_name(route.algorithm, route.trace.both_ways) if route.trace else route.algorithm


def first_of_each_road(stretches: Array, group: Array | int = 0) -> Array:
    """The indexes, in order, of the stretches that an earlier one of their group does not hide."""
    # Whole stretches of one edge and group share a key, and each partial one has its own.
    unshared = -1 - np.arange(len(stretches))
    shared = (stretches["edge"] >> 1) + (np.asarray(group, np.int64) << 32)
    _, first_indexes = np.unique(np.where(is_whole(stretches), shared, unshared), return_index=True)
    return np.sort(first_indexes)


def search_columns(
    rows: Array, leg_ends: list[int], cost: float, key_factors: tuple[float, float] = (1, 1)
) -> dict[str, Any]:
    """EXPLORED records as packed columns, for a search whose answer has this cost.

    `key_factors` are as in `SearchTrace`.
    """
    cost_resolution = 10.0 ** (math.floor(math.log10(cost or 1)) + 1 - _COST_DIGITS)
    return {
        "step_count": leg_ends[-1],
        "leg_ends": leg_ends,
        "cost_resolution": cost_resolution,
        "key_factors": list(key_factors),
        "opened": pack(rows["opened"]),
        # The number of steps after which a row is settled: more than there are, if it never is.
        "closed": pack(np.where(rows["settled"] < 0, leg_ends[-1], rows["settled"]) + 1),
        "g": pack(np.rint(rows["g"] / cost_resolution)),
        # Columns of zeros are left out.
        "h": _pack_unless_zero(np.rint(rows["h"] / cost_resolution)),
        "side": _pack_unless_zero(rows["side"]),
        "leg": _pack_unless_zero(rows["leg"]),
        "landmark": _pack_unless_zero(rows["landmark"] + 1),  # from 1, as the map numbers them
    }


def hierarchy_columns(
    search: HierarchyTrace, leg_ends: list[int], near_lon: float
) -> dict[str, Any]:
    """The states that a hierarchy's upward searches settled, each with its place and parent."""
    is_drawn = search.states["settled"] >= 0
    if is_drawn.sum() > MAX_HIERARCHY_STATES:
        is_drawn &= search.states["on_path"]
    states = search.states[is_drawn]
    new_rows = np.append(np.cumsum(is_drawn) - 1, -1)  # the last maps a parent of -1 to itself
    return search_columns(states, leg_ends, sum(search.leg_costs)) | {
        "points": pack_points(states["point"], near_lon),
        "parent": pack(new_rows[states["parent"]]),
        **{name: pack(states[name]) for name in ("rank", "edge_count", "on_path")},
        "leg_costs": search.leg_costs,
        "state_count": search.state_count,
        "core_size": search.core_size,
    }


def _pack_unless_zero(integers: Array) -> str | None:
    return pack(integers) if integers.any() else None
