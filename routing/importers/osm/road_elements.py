"""The elements of an OSM file that a profile's roads are made from."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.importers.osm import reader
from routing.importers.osm.reader import OsmNodes, OsmRelation, OsmWays
from routing.importers.osm.tags import Tags
from routing.profiles import road_tags
from routing.profiles.node_rules import node_keys
from routing.profiles.profile import Profile
from routing.profiles.turn_rules import restriction_types
from routing.search.graph import components
from routing.support.arrays import Array, offsets, positions, rows_of_items
from routing.support.sphere import E7

_UNINHERITED_KEYS = ("type", "duration")  # these describe a relation, and not its member ways


class RoadElements(NamedTuple):
    ways: OsmWays
    """These include ways that are roads only as members of a ferry route or a square."""
    nodes: OsmNodes
    """Only those with tags that the rules read."""
    restrictions: list[OsmRelation]
    ferry_routes: list[OsmRelation]
    squares: list[OsmRelation]
    """Multipolygons that can be walked across. There are none for motor vehicles."""


def read_road_elements(path: Path, profile: Profile) -> RoadElements:
    with reader.open_osm(path) as osm:
        way_keys = ("highway", "route") if profile.has_motor else road_tags.WAY_TAGS
        # The nodes come first, since a repeated one changes how the ways are read.
        nodes, ways = osm.nodes(node_keys(profile)), osm.ways(way_keys)
        restrictions = osm.relations(restriction_types(profile))
        relation_keys = {key for keys in road_tags.RELATION_TAGS.values() for key in keys}
        ferry_routes, squares = [], []
        for relation in osm.relations(road_tags.RELATION_TAGS, relation_keys):
            relation_type = relation.tags["type"]
            if road_tags.matches_filter(relation.tags, road_tags.RELATION_TAGS[relation_type]):
                if relation_type == "route":
                    ferry_routes.append(relation)
                elif not profile.has_motor:
                    squares.append(relation)
        ways = _with_member_ways(osm, ways, [*squares, *ferry_routes])
    _join_at_antimeridian(ways)
    ways = _with_hours_of_routes(ways, ferry_routes)
    return RoadElements(ways, nodes, restrictions, ferry_routes, squares)


def with_ways_across_squares(ways: OsmWays, squares: list[OsmRelation]) -> tuple[OsmWays, Array]:
    """Add straight ways across squares, be those closed ways or the relations in `squares`.

    Returns all the ways, and for each the row of `ways` that it has its id and tags from.
    """
    source_rows = np.arange(len(ways.ids))
    outlines = _square_outlines(ways, squares) if len(ways.node_ids) else []
    if not outlines:
        return ways, source_rows

    from routing.importers.osm.squares import ways_across

    crossings = np.array(list(ways_across(ways, outlines)), int).reshape(-1, 3)
    square_of_crossing, end_rows = crossings[:, 0], crossings[:, 1:].ravel()
    # A crossing takes the tags of a way in its square's outline, if possible not those of a street.
    is_street = ~ways.tags.has("highway", "", "pedestrian", "footway", "platform")
    row_of_square = np.array([min(rows, key=is_street.__getitem__) for rows in outlines])
    copied_rows = row_of_square[square_of_crossing]
    added = OsmWays(
        ids=ways.ids[copied_rows],
        tags=ways.tags.take(copied_rows),
        first_node=2 * np.arange(len(crossings) + 1),
        node_ids=ways.node_ids[end_rows],
        points_e7=ways.points_e7[end_rows],
    )
    order = np.argsort(np.append(ways.ids, added.ids), kind="stable")
    return _concatenate(ways, added).take(order), np.append(source_rows, copied_rows)[order]


def is_isolated_platform(ways: OsmWays) -> Array:
    """For each way, whether it is a platform or a pier that no road leads to.

    No route could use such a way, but the end of a trip might be snapped to it.
    """
    is_road = ~_is_platform_or_pier(ways.tags)
    way_of_node = rows_of_items(ways.first_node)
    platform_rows = np.flatnonzero(~is_road[way_of_node])
    platform_node_ids, node_number = np.unique(ways.node_ids[platform_rows], return_inverse=True)
    # In this graph the ways are the first vertices, and each platform is linked to its nodes.
    way_count = len(is_road)
    component = components(
        way_count + len(platform_node_ids),
        way_of_node[platform_rows],
        way_count + node_number,
        connection="weak",
    )
    nodes_on_roads = positions(platform_node_ids, ways.node_ids[is_road[way_of_node]])
    reachable = component[way_count + nodes_on_roads[nodes_on_roads >= 0]]
    return np.asarray(~is_road & ~np.isin(component[:way_count], reachable))


def _square_outlines(ways: OsmWays, squares: list[OsmRelation]) -> list[list[int]]:
    """For each square that the file has whole, the rows of the ways around it and its holes."""
    tags = ways.tags
    # A closed platform or pier is an area by default, and a closed road only if it says so.
    is_area = tags.has("area", "yes") | (_is_platform_or_pier(tags) & ~tags.has("area", "no"))
    outlines = [[row] for row in np.flatnonzero(is_area & ways.is_ring()).tolist()]
    member_rows = (positions(ways.ids, np.unique(square.way_ids)) for square in squares)
    return outlines + [rows.tolist() for rows in member_rows if len(rows) and (rows >= 0).all()]


def _is_platform_or_pier(tags: Tags) -> Array:
    """Of the ways that count as roads, only these can have neither `highway` nor `route`."""
    return np.asarray(tags.has("highway", "", "platform") & tags.has("route", ""))


def _with_member_ways(osm: reader.OsmFile, ways: OsmWays, relations: list[OsmRelation]) -> OsmWays:
    """Add the members that are no roads by their own tags. They get the tags of their relation."""
    inherited_tags = {
        way_id: {key: value for key, value in relation.tags.items() if key not in _UNINHERITED_KEYS}
        for relation in relations
        for way_id in relation.way_ids.tolist()
    }
    member_ids = np.array(sorted(inherited_tags), np.int64)
    missing_ids = member_ids[positions(ways.ids, member_ids) < 0]
    if not len(missing_ids):
        return ways
    members = osm.ways(ids=missing_ids)
    tags = Tags.of(inherited_tags[way_id] for way_id in members.ids.tolist())
    all_ways = _concatenate(ways, members._replace(tags=tags))
    return all_ways.take(np.argsort(all_ways.ids, kind="stable"))


def _with_hours_of_routes(ways: OsmWays, ferry_routes: list[OsmRelation]) -> OsmWays:
    """Give a ferry without `opening_hours` those of its routes, if all of those have the same."""
    hours_by_row = defaultdict(set)
    for route in ferry_routes:
        for row in positions(ways.ids, route.way_ids).tolist():
            hours_by_row[row].add(route.tags.get("opening_hours", ""))
    new_tags = {
        row: {"opening_hours": min(hours)} | ways.tags[row]
        for row, hours in hours_by_row.items()
        if row >= 0 and len(hours) == 1 and "" not in hours and "route" in ways.tags[row]
    }
    if not new_tags:
        return ways
    rows = np.arange(len(ways.ids))
    rows[list(new_tags)] = len(ways.ids) + np.arange(len(new_tags))
    return ways._replace(tags=ways.tags.followed_by(Tags.of(new_tags.values())).take(rows))


def _concatenate(a: OsmWays, b: OsmWays) -> OsmWays:
    """The ways of both tables. The caller must put them back in order of id."""
    return OsmWays(
        ids=np.append(a.ids, b.ids),
        tags=a.tags.followed_by(b.tags),
        first_node=offsets(np.append(np.diff(a.first_node), np.diff(b.first_node))),
        node_ids=np.append(a.node_ids, b.node_ids),
        points_e7=np.vstack([a.points_e7, b.points_e7]),
    )


def _join_at_antimeridian(ways: OsmWays) -> None:
    """Give one id to the nodes that lie on longitude 180 or -180 within about a metre.

    No way may cross that meridian, so mappers end one at 180 and start the next at -180.
    """
    rows = np.flatnonzero(np.abs(ways.points_e7[:, 1]) == 180 * E7)
    lat_e5 = np.rint(ways.points_e7[rows, 0] / 100)
    _, first_of_group, group = np.unique(lat_e5, return_index=True, return_inverse=True)
    ways.node_ids[rows] = ways.node_ids[rows[first_of_group]][group]
