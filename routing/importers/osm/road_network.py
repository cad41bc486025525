"""OSM tables to a network: cut the usable ways into edges, and time them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.importers.osm import reader
from routing.importers.osm.driving_side import keeps_left
from routing.importers.osm.durations import edge_durations_s
from routing.importers.osm.ferries import open_ramps, time_crossings
from routing.importers.osm.motorway_exits import find_exits
from routing.importers.osm.restrictions import resolve_restrictions
from routing.importers.osm.road_elements import Elements, is_adrift, read_elements, with_crossings
from routing.importers.osm.verdicts import NODE_RULE, Judging
from routing.network.model import Controls, Junctions, Network, Shapes, Ways, summable
from routing.network.shapes import build_shapes
from routing.network.topology.assemble import about, with_turns
from routing.network.topology.roads import Roads, make_edges, make_junctions, make_tags, make_ways
from routing.network.topology.turns import with_restrictions
from routing.profiles.access import OPEN
from routing.profiles.profile import Profile
from routing.profiles.way_rules import BRIDGE, FERRY, KEEPS_LEFT, KEEPS_RIGHT, TUNNEL
from routing.search.graph import NONE
from routing.support.arrays import Array, offsets, owners, positions, require_narrow, spans
from routing.support.memory import release_memory, require_memory
from routing.support.sphere import hilbert_order

_PLAIN_NODE = np.array([(OPEN, False, 0, 0, NONE)], NODE_RULE)
# The least memory that a build takes, by the size of a PBF file and by the points of its roads.
_BYTES_PER_FILE_BYTE, _BYTES_PER_POINT = 2, 120


class _Layout(NamedTuple):
    junctions: Junctions
    shapes: Shapes
    ends: Array
    """By edge, like the rest: its first and last junction."""
    way: Array
    lengths_m: Array


def network_from_osm(path: Path, profile: Profile, elevation: Sequence[Path] = ()) -> Network:
    if path.suffix.lower() == ".pbf":
        _require_memory(path, _BYTES_PER_FILE_BYTE * path.stat().st_size)
    elements = read_elements(path, profile)
    judging = Judging(profile)
    all_way_ids, nodes, relations = elements.ways.ids, elements.nodes, elements.restrictions
    ways, way_rules, names = _usable_ways(elements, judging)
    ferry_routes = elements.ferry_routes
    del elements
    require_narrow(len(ways.node_ids))
    size_bytes = _BYTES_PER_POINT * len(ways.node_ids)
    _require_memory(path, size_bytes)
    node_rules = judging.nodes(nodes)
    has_control = (node_rules["level"] != OPEN) | (node_rules["timed_rule"] != NONE)
    layout = _lay_out(ways, nodes.ids[has_control | node_rules["has_signal"]], judging.skipped)
    if layout is None:
        cause = "Its ways lack their nodes" if len(ways.ids) else "It may be cut short"
        raise InputError(
            f"{path} holds no roads for the {profile.name} profile. {cause}, or it covers another "
            "kind of data. Try another profile or extract."
        )
    del ways
    release_memory(size_bytes)

    def rules_at(node_ids: Array) -> Array:
        return np.append(node_rules, _PLAIN_NODE).take(positions(nodes.ids, node_ids))

    if elevation:
        layout = _with_heights(layout, way_rules, elevation)
    way_lengths_m = np.bincount(layout.way, layout.lengths_m, len(way_rules))
    names.traits["boarding_s"] = time_crossings(names.ids, way_rules, way_lengths_m, ferry_routes)
    roads = _roads(layout, names, way_rules, rules_at(layout.shapes.node_ids), profile)
    del layout, way_rules

    gates = rules_at(roads.junctions.ids)
    controls = Controls.none(0)._replace(
        gate_level=gates["level"], gate_rule=gates["timed_rule"], has_signal=gates["has_signal"]
    )
    controls = with_restrictions(
        controls, resolve_restrictions(roads, relations, judging, all_way_ids)
    )
    exits = find_exits(nodes)
    del gates, relations, all_way_ids
    release_memory(size_bytes)
    facts = about(
        profile,
        is_from_osm=True,
        has_coordinates=True,
        skipped=dict(+judging.skipped),
        timed_rules=judging.timed_rules,
    )
    return with_turns(roads, facts, controls, profile)._replace(exits=exits)


def _require_memory(path: Path, size_bytes: int) -> None:
    require_memory(size_bytes, f"Building a network of {path.name}")


def _usable_ways(elements: Elements, judging: Judging) -> tuple[reader.Ways, Array, Ways]:
    """The ways that the profile may use, with each one's rule, and as the network keeps them."""
    way_rules, (tag_set, classes) = judging.ways(elements.ways)
    rows = np.flatnonzero(way_rules["kph"].any(axis=1))
    ways = elements.ways.take(rows)
    if not judging.profile.has_motor:
        kept = np.flatnonzero(~is_adrift(ways))
        ways, originals = with_crossings(ways.take(kept), elements.squares)
        rows = rows[kept[originals]]
    way_rules = way_rules.take(rows)
    names = make_ways(
        np.arange(len(ways.ids) + 1),
        ways.ids,
        make_tags(ways.tags.first, ways.tags.codes, ways.tags.pairs),
        ways.tags.column("name"),
        ways.tags.column("ref"),
        (tag_set[rows], classes),
    )
    for trait in ("shunning", "stress", "timed_rule", "rank"):
        names.traits[trait] = way_rules[trait]
    return ways, way_rules, names


def _lay_out(ways: reader.Ways, cut_at: Array, skipped: Counter[str]) -> _Layout | None:
    rows, start, end = _cut(ways, cut_at, skipped)
    if not len(start):
        return None
    end_rows = rows[np.concatenate([start, end])]
    ids, example, junction = np.unique(
        ways.node_ids[end_rows], return_index=True, return_inverse=True
    )
    points_e7 = ways.points_e7[end_rows[example]]
    order = hilbert_order(points_e7)
    ends = np.argsort(order)[junction].reshape(2, -1).T

    by_junction = np.argsort(ends[:, 0], kind="stable")
    start, sizes = start[by_junction], (end - start + 1)[by_junction]
    points = rows[spans(start, sizes)]
    shapes, lengths_m = build_shapes(offsets(sizes), ways.points_e7[points], ways.node_ids[points])
    way = np.searchsorted(ways.first_node, rows[start], side="right") - 1
    # Rounding up keeps a very short edge from looking fast, which would weaken the A* bound.
    lengths_m = np.ceil(lengths_m * 1000) / 1000
    junctions = make_junctions(ids[order], points_e7[order])
    return _Layout(junctions, shapes, ends[by_junction], way, lengths_m)


def _cut(ways: reader.Ways, cut_at: Array, skipped: Counter[str]) -> tuple[Array, Array, Array]:
    """The rows of the way nodes that count, and the first and last of those for each edge."""
    way = owners(ways.first_node)
    is_missing = ways.points_e7[:, 0] == reader.MISSING_E7
    starts_way = np.diff(way, prepend=-1) != 0
    is_repeat = ~starts_way & (np.diff(ways.node_ids, prepend=0) == 0)
    # A missing node parts its way into separate runs: the gap is never bridged.
    run = np.cumsum(starts_way | is_missing, dtype=np.int32)
    rows = np.flatnonzero(~is_missing & ~is_repeat)
    rows = rows[np.bincount(run[rows])[run[rows]] > 1]
    run, node_ids = run[rows], ways.node_ids[rows]

    is_clipped = np.bincount(way[is_missing], minlength=len(ways.ids)) > 0
    is_lost = np.bincount(way[rows], minlength=len(ways.ids)) == 0
    skipped["ways cut at missing nodes"] = int(np.count_nonzero(is_clipped))
    skipped["ways with fewer than two nodes"] = int(np.count_nonzero(is_lost & ~is_clipped))

    sorted_ids = np.sort(node_ids)
    shared_ids = sorted_ids[1:][sorted_ids[1:] == sorted_ids[:-1]]
    is_junction = positions(np.sort(np.concatenate([shared_ids, cut_at])), node_ids) >= 0
    is_junction |= (np.diff(run, prepend=-1) != 0) | (np.diff(run, append=-1) != 0)
    cuts = np.flatnonzero(is_junction)
    in_one_run = run[cuts[:-1]] == run[cuts[1:]]
    return rows, cuts[:-1][in_one_run], cuts[1:][in_one_run]


def _with_heights(layout: _Layout, way_rules: Array, files: Sequence[Path]) -> _Layout:
    from routing.importers.osm.elevation import road_heights_m

    is_off_ground = way_rules["flags"][layout.way] & (BRIDGE | TUNNEL | FERRY) > 0
    heights_m = road_heights_m(files, layout.shapes, layout.lengths_m, is_off_ground)
    return layout._replace(shapes=layout.shapes._replace(heights_m=heights_m))


def _roads(
    layout: _Layout, names: Ways, way_rules: Array, point_rules: Array, profile: Profile
) -> Roads:
    junctions, shapes, ends, way, lengths_m = layout
    edge_rules = way_rules.take(way)
    durations_s = edge_durations_s(profile, shapes, lengths_m, edge_rules, point_rules)
    edges = make_edges(
        ends,
        way,
        names,
        way_rules["flags"],
        is_open=edge_rules["kph"].ravel() > 0,
        level=edge_rules["level"].ravel(),
        is_pushed=edge_rules["is_pushed"].ravel(),
        length_m=summable(lengths_m.repeat(2)),
        duration_s=summable(np.ceil(durations_s.ravel() * 1000 - 1e-6) / 1000),
    )
    is_left = keeps_left(junctions.points_e7)[ends[:, 0]] & (edges.flags & KEEPS_RIGHT == 0)
    edges.flags[is_left] |= KEEPS_LEFT
    open_ramps(edges)
    return Roads(junctions, names, edges, shapes)
