"""Where the map data ends although the roads go on.

An extract does not say where it was cut, but its roads show it. A main road seldom just stops, so
one that does, with no road beyond it, has been cut. So have the lesser roads that stop near it. On
a coast or in the mountains no main road stops in this way, and nothing is missing there.
"""

import numpy as np

from routing.network.model import Network
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M, E7, near_deg

_MAIN_CLASSES = ("motorway", "trunk", "primary", "secondary", "tertiary")
# The rim runs on for this far beside a main road that has been cut.
_BESIDE_MAIN_ROAD_M = 1500
# A junction lies in a quadrant of another only if it is at least this far in along both axes.
_MARGIN_M = 100


def rim_junctions(network: Network) -> Array:
    """The dead ends at which a road seems to leave the data."""
    if not network.about.has_coordinates:
        return np.zeros(0, np.int64)
    heads, ways = network.edges.head, network.ways
    into_dead_ends = np.flatnonzero(np.bincount(heads)[heads] == 1)
    dead_ends = heads[into_dead_ends]
    road_classes = ways.road_class[network.edges.way[into_dead_ends >> 1]]
    main_classes = [
        index for index in np.unique(road_classes).tolist() if ways.texts.at(index) in _MAIN_CLASSES
    ]
    if not main_classes:
        return dead_ends[:0]

    points_m = _on_plane_m(network.junctions.points_e7)
    turned_m = points_m @ np.array([[1, 1], [-1, 1]]) / np.sqrt(2)
    is_outermost = _has_empty_quadrant(points_m, dead_ends)
    is_outermost |= _has_empty_quadrant(turned_m, dead_ends)
    cut_main_roads = dead_ends[is_outermost & np.isin(road_classes, main_classes)]
    outermost = dead_ends[is_outermost]
    # There are so few of both that importing SciPy's KDTree would take far longer than this loop.
    outermost_m, is_beside = points_m[outermost], np.zeros(len(outermost), bool)
    for cut_m in points_m[cut_main_roads]:
        is_beside |= np.linalg.norm(outermost_m - cut_m, axis=1) <= _BESIDE_MAIN_ROAD_M
    return np.sort(outermost[is_beside])


def _on_plane_m(points_e7: Array) -> Array:
    """Rows of metres north and east, which are true enough for telling what lies beyond what."""
    lats, lons = points_e7.T / E7
    east_deg = (near_deg(lons, lons[0]) - lons[0]) * np.cos(np.radians(lats.mean()))
    return np.asarray(np.column_stack([lats, east_deg]) * DEGREE_M)


def _has_empty_quadrant(points_m: Array, chosen: Array) -> Array:
    """For some of the points, whether no other lies in one of the four quadrants around it."""
    norths_m, easts_m = points_m.T
    # The points are gathered in strips, with two empty ones at each end.
    strips = ((norths_m - norths_m.min()) / _MARGIN_M).astype(int) + 2
    is_empty = np.zeros(len(chosen), bool)
    for sideways_m in easts_m, -easts_m:
        furthest_m = np.full(strips.max() + 3, -np.inf)
        np.maximum.at(furthest_m, strips, sideways_m)
        to_south_m = np.maximum.accumulate(furthest_m)[strips[chosen] - 2]
        to_north_m = np.maximum.accumulate(furthest_m[::-1])[::-1][strips[chosen] + 2]
        is_empty |= np.minimum(to_south_m, to_north_m) < sideways_m[chosen] + _MARGIN_M
    return is_empty
