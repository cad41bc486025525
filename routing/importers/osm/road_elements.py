"""The elements of an OSM file that a profile's roads are made from."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.importers.osm import reader
from routing.importers.osm.reader import Nodes, Relation, Ways
from routing.importers.osm.tags import Tags
from routing.profiles import road_tags
from routing.profiles.node_rules import node_keys
from routing.profiles.profile import Profile
from routing.profiles.turn_rules import restriction_types
from routing.search.graph import components
from routing.support.arrays import Array, offsets, owners, positions
from routing.support.sphere import E7

_OWN_KEYS = ("type", "duration")  # a relation's, which its ways do not inherit


class Elements(NamedTuple):
    ways: Ways
    """With those that are roads only as members of a ferry route or a square."""
    nodes: Nodes
    restrictions: list[Relation]
    ferry_routes: list[Relation]
    squares: list[Relation]


def read_elements(path: Path, profile: Profile) -> Elements:
    with reader.open_osm(path) as osm:
        keys_of_ways = ("highway", "route") if profile.has_motor else road_tags.WAY_TAGS
        ways, nodes = osm.ways(keys_of_ways), osm.nodes(node_keys(profile))
        restrictions = osm.relations(restriction_types(profile))
        keys = {key for kind in road_tags.RELATION_TAGS.values() for key in kind}
        others = [
            relation
            for relation in osm.relations(road_tags.RELATION_TAGS, keys)
            if road_tags.has_any(relation.tags, road_tags.RELATION_TAGS[relation.tags["type"]])
        ]
        routes = [own for own in others if own.tags["type"] == "route"]
        squares = [own for own in others if own.tags["type"] != "route" and not profile.has_motor]
        inherited = {
            way_id: {key: value for key, value in relation.tags.items() if key not in _OWN_KEYS}
            for relation in (*squares, *routes)
            for way_id in relation.way_ids.tolist()
        }
        ways = _with_members(osm, ways, inherited)
    return Elements(_joined_at_180(ways), nodes, restrictions, routes, squares)


def with_crossings(ways: Ways, squares: list[Relation]) -> tuple[Ways, Array]:
    """These ways and those across their squares, and for each the row that it is or belongs to."""
    if not len(ways.node_ids):
        return ways, np.arange(len(ways.ids))
    tags = ways.tags
    first = ways.node_ids.take(ways.first_node[:-1], mode="clip")
    last = ways.node_ids.take(ways.first_node[1:] - 1, mode="clip")
    # A platform or a pier is an area if it is closed, and a road only if it says so.
    is_area = tags.has("area", "yes") | (_is_platform_or_pier(tags) & ~tags.has("area", "no"))
    is_area &= (first == last) & (np.diff(ways.first_node) > 3)
    rims = [[row] for row in np.flatnonzero(is_area).tolist()]
    members = (positions(ways.ids, np.unique(square.way_ids)) for square in squares)
    rims += [rows.tolist() for rows in members if len(rows) and (rows >= 0).all()]
    rows = np.arange(len(ways.ids))
    if not rims:
        return ways, rows

    from routing.importers.osm.squares import crossings

    found = np.array(list(crossings(ways, rims)), int).reshape(-1, 3)
    # A crossing is called as its square is, and a rim may be a street of its own.
    is_street = ~tags.has("highway", "", "pedestrian", "footway", "platform")
    namesakes = np.array([min(own, key=is_street.__getitem__) for own in rims])[found[:, 0]]
    ends = found[:, 1:].ravel()
    added = Ways(
        ways.ids[namesakes], ways.tags.take(namesakes), 2 * np.arange(len(found) + 1),
        ways.node_ids[ends], ways.points_e7[ends],
    )  # fmt: skip
    order = np.argsort(np.append(ways.ids, added.ids), kind="stable")
    return _joined(ways, added).take(order), np.append(rows, namesakes)[order]


def is_adrift(ways: Ways) -> Array:
    """The platforms and piers that no road leads to, which would only catch trips' ends."""
    is_road = ~_is_platform_or_pier(ways.tags)
    way = owners(ways.first_node)
    rows = np.flatnonzero(~is_road[way])
    ids, node = np.unique(ways.node_ids[rows], return_inverse=True)
    count = len(is_road)
    group = components(count + len(ids), way[rows], count + node, connection="weak")
    touched = positions(ids, ways.node_ids[is_road[way]])
    return np.asarray(~is_road & ~np.isin(group[:count], group[count + touched[touched >= 0]]))


def _is_platform_or_pier(tags: Tags) -> Array:
    return np.asarray(tags.has("highway", "", "platform") & tags.has("route", ""))


def _with_members(osm: reader.OsmFile, ways: Ways, inherited: dict[int, dict[str, str]]) -> Ways:
    """A member that is no road by its own tags gets those of its relation."""
    ids = np.array(sorted(inherited), np.int64)
    ids = ids[positions(ways.ids, ids) < 0]
    if not len(ids):
        return ways
    members = osm.ways(ids=ids)
    members = members._replace(tags=Tags.of(inherited[own] for own in members.ids.tolist()))
    both = _joined(ways, members)
    return both.take(np.argsort(both.ids, kind="stable"))


def _joined(a: Ways, b: Ways) -> Ways:
    sizes = np.append(np.diff(a.first_node), np.diff(b.first_node))
    node_ids, points_e7 = np.append(a.node_ids, b.node_ids), np.vstack([a.points_e7, b.points_e7])
    return Ways(
        np.append(a.ids, b.ids), a.tags.followed_by(b.tags), offsets(sizes), node_ids, points_e7
    )


def _joined_at_180(ways: Ways) -> Ways:
    """No way may cross that meridian, so mappers end one at 180 and start the next at -180."""
    on_it = np.flatnonzero(np.abs(ways.points_e7[:, 1]) == 180 * E7)
    metres = np.rint(ways.points_e7[on_it, 0] / 100)
    _, first, same = np.unique(metres, return_index=True, return_inverse=True)
    ways.node_ids[on_it] = ways.node_ids[on_it[first]][same]
    return ways
