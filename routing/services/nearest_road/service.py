"""Where locations meet the road: as waypoints for one, and as a table for many."""

from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import Scratch
from routing.network.weights import AVOIDED
from routing.place import Waypoint
from routing.search.graph import NONE
from routing.snapping.locations import resolve
from routing.snapping.placement import snap_to_best_road
from routing.snapping.snapped_points import SnappedPoints, snap_one
from routing.snapping.waypoints import waypoint
from routing.support.arrays import Array
from routing.support.jit import kernel, signed

if TYPE_CHECKING:
    from routing.services.nearest_road.result import NearestRoads


def nearest_waypoints(context: QueryContext, location: Any, count: int) -> list[Waypoint]:
    """Where a trip from here would start, and then the next best points on other edges."""
    resolved = resolve(context.scenario.engine, location)
    snaps, _ = _with_next_best(context, snap_one(context, resolved), count)
    return [waypoint(context.scenario.network_view, resolved, snap) for snap in snaps]


def nearest_roads(context: QueryContext, locations: Any, count: int) -> "NearestRoads":
    """The same for many locations."""
    from routing.services.nearest_road.result import NearestRoads

    points = SnappedPoints.of(context, locations)
    return NearestRoads.of(points, *_with_next_best(context, points.snaps[: len(points)], count))


def _with_next_best(context: QueryContext, snaps: Array, count: int) -> tuple[Array, Array]:
    """Each snap followed by up to `count - 1` others, and for each the position of its first."""
    scenario = context.scenario
    count = min(count, max(1, len(scenario.network.edges.way)))
    if count == 1:
        return snaps, np.arange(len(snaps))
    snaps, is_found = snaps.repeat(count), np.zeros(len(snaps) * count, bool)
    with scenario.engine.workspace() as workspace:
        flags, taken_edges = scenario.weights.access.flags, np.empty(count, np.int32)
        _snap_to_next_best(
            workspace.scratch, flags, snaps, context.max_snap_m, taken_edges, is_found
        )
    return snaps[is_found], np.flatnonzero(is_found) // count


@kernel
def _snap_to_next_best(
    scratch: Scratch,
    flags: Array,
    snaps: Array,
    max_snap_m: float,
    taken_edges: Array,
    is_found: Array,
) -> None:
    """The snaps come in runs as long as `taken_edges`. The first of each is snapped already."""
    for first in range(0, len(snaps), len(taken_edges)):
        is_found[first] = True
        for rank in range(1, len(taken_edges) if snaps[first].edge != NONE else 0):
            taken_edges[rank - 1] = snaps[first + rank - 1].edge
            if not snap_to_best_road(
                scratch, flags, snaps[first + rank], max_snap_m, signed(AVOIDED), taken_edges[:rank]
            ):
                break
            is_found[first + rank] = True
