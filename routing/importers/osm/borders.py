"""Which state's holidays hold on the roads near a border.

The nearest town usually tells the state, but it may lie across a border. An extract seldom has the
whole outline of a state, though it has the part of the border that runs through it. So a road goes
by the nearest town from which no border parts it.
"""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from routing.importers.osm import opl, reader
from routing.network.model import Network
from routing.network.timetable import AREAS_KEY, Timetable
from routing.profiles.countries import areas_of_towns, town_positions, towns_around
from routing.support.arrays import Array, rows_of_items
from routing.support.sphere import E7, to_degrees

_STATE_LEVELS = [("admin_level", level) for level in "234"]
# This many of the nearest towns are tried, until one is on the point's side of every border.
_TOWN_COUNT = 12
# A border may be near a point if this many of its nearest towns are not all in one state.
_TOWNS_THAT_MUST_AGREE = 4


def add_areas_near_borders(network: Network, path: Path) -> None:
    """Add `AREAS_KEY` to a new network's timed rules. The file is read only if that can matter."""
    if not network.about.timed_rules:
        return
    junctions, rules = Timetable(network).regional_junctions_and_rules()
    if not len(junctions):
        return
    points_deg = network.junctions.points_e7[junctions] / E7
    towns = towns_around(points_deg, _TOWN_COUNT)
    areas = [areas_of_towns(row) for row in towns]
    states = [{area[:2] for area in near[:_TOWNS_THAT_MUST_AGREE]} for near in areas]
    rows = [row for row, near in enumerate(states) if len(near) > 1]
    if not rows or not len(borders := _read_borders(path)):
        return

    import shapely

    towns_deg = to_degrees(town_positions().xyz_m[towns[rows]].astype(float))
    sight_lines = np.stack(np.broadcast_arrays(points_deg[rows, None], towns_deg), axis=2)
    crossing, _ = shapely.STRtree(borders).query(
        shapely.linestrings(sight_lines.reshape(-1, 2, 2)), "intersects"
    )
    is_on_same_side = ~np.isin(np.arange(len(rows) * _TOWN_COUNT), crossing).reshape(len(rows), -1)
    areas_by_rule: defaultdict[int, dict[int, tuple[str, str, str]]] = defaultdict(dict)
    for row, is_in_sight in zip(rows, is_on_same_side, strict=True):
        if is_in_sight.any():
            node_id = int(network.junctions.ids[junctions[row]])
            areas_by_rule[int(rules[row])][node_id] = areas[row][is_in_sight.argmax()]
    for rule, area_by_node in areas_by_rule.items():
        network.about.timed_rules[rule][AREAS_KEY] = json.dumps(area_by_node)


def _read_borders(path: Path) -> Array:
    """The segments of the borders of countries and states, with latitude as x."""
    import shapely

    with reader.open_osm(path) as osm:
        relations = osm.relations(["boundary", "multipolygon"], tags=_STATE_LEVELS)
        member_ids = [r.way_ids for r in relations if r.tags.get("boundary") == "administrative"]
        if not member_ids:
            return np.zeros(0, object)
        ways = osm.ways(ids=np.unique(np.concatenate(member_ids)))
    way, is_known = rows_of_items(ways.first_node), ways.points_e7[:, 0] != opl.MISSING_E7
    starts = np.flatnonzero((way[:-1] == way[1:]) & is_known[:-1] & is_known[1:])
    ends_deg = np.stack([ways.points_e7[starts], ways.points_e7[starts + 1]], axis=1) / E7
    return np.asarray(shapely.linestrings(ends_deg)) if len(starts) else np.zeros(0, object)
