"""An OSM file as a network. `network_from_osm` has the steps in order.

It reads the elements, applies the profile's rules, cuts the usable ways into edges, works out their
durations, and resolves turn restrictions. Large tables are deleted as soon as they have served,
since the peak of memory decides how large a file can be built.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.importers.osm.borders import add_areas_near_borders
from routing.importers.osm.driving_side import keeps_left
from routing.importers.osm.durations import edge_durations_s
from routing.importers.osm.ferries import open_ferry_ramps, set_ferry_speeds
from routing.importers.osm.motorway_exits import find_exits
from routing.importers.osm.one_way_gates import gates_as_banned_turns
from routing.importers.osm.opl import MISSING_E7
from routing.importers.osm.reader import OsmWays
from routing.importers.osm.restrictions import resolve_restrictions
from routing.importers.osm.road_elements import (
    RoadElements,
    is_isolated_platform,
    read_road_elements,
    with_ways_across_squares,
)
from routing.importers.osm.rule_evaluation import NODE_RULE, RuleEvaluator
from routing.network.model import (
    Junctions,
    Network,
    Shapes,
    TrafficControls,
    Ways,
    round_for_exact_sums,
)
from routing.network.shapes import build_shapes
from routing.network.topology.assemble import about, build_network
from routing.network.topology.roads import Roads, make_edges, make_junctions, make_tags, make_ways
from routing.network.topology.turns import with_restrictions
from routing.profiles.access import OPEN
from routing.profiles.profile import Profile
from routing.profiles.road_flags import BRIDGE, FERRY, KEEPS_LEFT, KEEPS_RIGHT, TUNNEL
from routing.search.graph import NONE
from routing.support.arrays import (
    Array,
    joined_ranges,
    offsets,
    positions,
    require_int32_count,
    rows_of_items,
)
from routing.support.memory import release_memory, require_memory
from routing.support.sphere import hilbert_order

# The rule of a node without tags.
_PLAIN_NODE = np.array([(OPEN, False, 0, 0, NONE)], NODE_RULE)
# A build takes at least this much memory for each byte of a PBF file, and for each point of a road.
_BYTES_PER_FILE_BYTE, _BYTES_PER_POINT = 2, 120


class _Layout(NamedTuple):
    """The junctions and the geometry of the edges, before those have speeds or access levels."""

    junctions: Junctions
    shapes: Shapes
    ends: Array
    """For each edge, its first and last junction."""
    way: Array
    """For each edge, the row of its way."""
    lengths_m: Array


def network_from_osm(path: Path, profile: Profile, elevation: Sequence[Path] = ()) -> Network:
    """Build a profile's network from an OSM file, with heights from the `elevation` rasters."""
    if path.suffix.lower() == ".pbf":
        _require_memory(path, _BYTES_PER_FILE_BYTE * path.stat().st_size)
    elements = read_road_elements(path, profile)
    evaluator = RuleEvaluator(profile)
    all_way_ids, nodes = elements.ways.ids, elements.nodes
    restrictions, ferry_routes = elements.restrictions, elements.ferry_routes
    osm_ways, way_rules, ways = _usable_ways(elements, evaluator)
    del elements
    require_int32_count(len(osm_ways.node_ids))
    size_bytes = _BYTES_PER_POINT * len(osm_ways.node_ids)
    _require_memory(path, size_bytes)

    # Barriers and signals act on turns, so each of them must be a junction.
    node_rules = evaluator.nodes(nodes)
    is_barrier = (node_rules["level"] != OPEN) | (node_rules["timed_rule"] != NONE)
    layout = _lay_out(osm_ways, nodes.ids[is_barrier | node_rules["has_signal"]], evaluator.skipped)
    if layout is None:
        reason = "Its ways lack their nodes" if len(osm_ways.ids) else "It may be cut short"
        raise InputError(
            f"{path} holds no roads for the {profile.name} profile. {reason}, or it covers another "
            "kind of data.",
            "Try another profile or extract.",
        )
    del osm_ways
    release_memory(size_bytes)

    def rules_at(node_ids: Array) -> Array:
        # A node that was not read has the position -1, which takes the appended rule.
        return np.append(node_rules, _PLAIN_NODE).take(positions(nodes.ids, node_ids))

    if elevation:
        layout = _with_heights(layout, way_rules, elevation)
    way_lengths_m = np.bincount(layout.way, layout.lengths_m, len(way_rules))
    ways.traits["boarding_s"] = set_ferry_speeds(ways.ids, way_rules, way_lengths_m, ferry_routes)
    roads = _make_roads(layout, ways, way_rules, rules_at(layout.shapes.node_ids), profile)
    del layout, way_rules

    junction_rules = rules_at(roads.junctions.ids)
    banned_at_nodes = gates_as_banned_turns(roads, nodes, junction_rules, evaluator)
    controls = TrafficControls.none(0)._replace(
        gate_level=junction_rules["level"],
        gate_rule=junction_rules["timed_rule"],
        has_signal=junction_rules["has_signal"],
    )
    controls = with_restrictions(
        controls, resolve_restrictions(roads, restrictions, evaluator, all_way_ids, banned_at_nodes)
    )
    exits = find_exits(nodes)
    del junction_rules, restrictions, all_way_ids
    release_memory(size_bytes)
    description = about(
        profile,
        is_from_osm=True,
        has_coordinates=True,
        skipped={kind: count for kind, count in evaluator.skipped.items() if count},
        timed_rules=evaluator.timed_rules,
    )
    network = build_network(roads, description, controls, profile)._replace(exits=exits)
    add_areas_near_borders(network, path)
    return network


def _require_memory(path: Path, size_bytes: int) -> None:
    require_memory(size_bytes, f"Building a network of {path.name}")


def _usable_ways(elements: RoadElements, evaluator: RuleEvaluator) -> tuple[OsmWays, Array, Ways]:
    """The ways that the profile may use: as they were read, their rules, and as they are stored."""
    evaluated = evaluator.ways(elements.ways)
    rows = np.flatnonzero(evaluated.rules["kph"].any(axis=1))
    osm_ways = elements.ways.take(rows)
    if not evaluator.profile.has_motor:
        connected = np.flatnonzero(~is_isolated_platform(osm_ways))
        osm_ways, source_rows = with_ways_across_squares(osm_ways.take(connected), elements.squares)
        rows = rows[connected[source_rows]]
    way_rules, tags = evaluated.rules.take(rows), osm_ways.tags
    ways = make_ways(
        np.arange(len(osm_ways.ids) + 1),
        osm_ways.ids,
        make_tags(tags.first, tags.codes, tags.pairs),
        tags.column("name"),
        tags.column("ref"),
        (evaluated.class_index[rows], evaluated.class_names),
    )
    ways.traits["shunning"] = way_rules["avoidance_factor"]
    ways.traits["stress"] = way_rules["stress_factor"]
    ways.traits["timed_rule"] = way_rules["timed_rule"]
    ways.traits["rank"] = way_rules["rank"]
    return osm_ways, way_rules, ways


def _lay_out(ways: OsmWays, cut_at_ids: Array, skipped: Counter[str]) -> _Layout | None:
    """Cut the ways into edges, and number those and their junctions. None if there is no edge.

    Both are numbered along a Hilbert curve, so that what is near on the map is near in memory.
    """
    rows, start, end = _cut_into_edges(ways, cut_at_ids, skipped)
    if not len(start):
        return None
    end_rows = rows[np.concatenate([start, end])]
    junction_ids, first_end, junction_of_end = np.unique(
        ways.node_ids[end_rows], return_index=True, return_inverse=True
    )
    junctions_e7 = ways.points_e7[end_rows[first_end]]
    junction_order = hilbert_order(junctions_e7)
    ends = np.argsort(junction_order)[junction_of_end].reshape(2, -1).T

    edge_order = np.argsort(ends[:, 0], kind="stable")
    start, point_counts = start[edge_order], (end - start + 1)[edge_order]
    point_rows = rows[joined_ranges(start, point_counts)]
    shapes, lengths_m = build_shapes(
        offsets(point_counts), ways.points_e7[point_rows], ways.node_ids[point_rows]
    )
    way = np.searchsorted(ways.first_node, rows[start], side="right") - 1
    # Rounding up keeps a very short edge from looking fast, which would weaken the A* bound.
    lengths_m = np.ceil(lengths_m * 1000) / 1000
    junctions = make_junctions(junction_ids[junction_order], junctions_e7[junction_order])
    return _Layout(junctions, shapes, ends[edge_order], way, lengths_m)


def _cut_into_edges(
    ways: OsmWays, cut_at_ids: Array, skipped: Counter[str]
) -> tuple[Array, Array, Array]:
    """Cut the ways at their ends, at the nodes that they share, and at the nodes `cut_at_ids`.

    Returns `rows`, `start` and `end`. `rows` are the usable rows of `ways.node_ids`, and edge e
    has the nodes `rows[start[e]:end[e] + 1]`.
    """
    way = rows_of_items(ways.first_node)
    is_missing = ways.points_e7[:, 0] == MISSING_E7
    starts_way = np.diff(way, prepend=-1) != 0
    is_repeat = ~starts_way & (np.diff(ways.node_ids, prepend=0) == 0)
    # A missing node parts its way into separate runs: the gap is never bridged.
    run = np.cumsum(starts_way | is_missing, dtype=np.int32)
    rows = np.flatnonzero(~is_missing & ~is_repeat)
    run_sizes = np.bincount(run[rows])
    rows = rows[run_sizes[run[rows]] > 1]
    run, node_ids = run[rows], ways.node_ids[rows]

    lacks_node = np.bincount(way[is_missing], minlength=len(ways.ids)) > 0
    has_no_edge = np.bincount(way[rows], minlength=len(ways.ids)) == 0
    skipped["ways cut at missing nodes"] = int(np.count_nonzero(lacks_node))
    skipped["ways with fewer than two nodes"] = int(np.count_nonzero(has_no_edge & ~lacks_node))

    sorted_ids = np.sort(node_ids)
    shared_ids = sorted_ids[1:][sorted_ids[1:] == sorted_ids[:-1]]
    is_junction = positions(np.sort(np.concatenate([shared_ids, cut_at_ids])), node_ids) >= 0
    is_junction |= (np.diff(run, prepend=-1) != 0) | (np.diff(run, append=-1) != 0)
    cuts = np.flatnonzero(is_junction)
    in_one_run = run[cuts[:-1]] == run[cuts[1:]]
    return rows, cuts[:-1][in_one_run], cuts[1:][in_one_run]


def _with_heights(layout: _Layout, way_rules: Array, files: Sequence[Path]) -> _Layout:
    from routing.importers.osm.elevation import shapes_with_heights

    is_off_ground = way_rules["flags"][layout.way] & (BRIDGE | TUNNEL | FERRY) > 0
    shapes = shapes_with_heights(files, layout.shapes, layout.lengths_m, is_off_ground)
    return layout._replace(shapes=shapes)


def _make_roads(
    layout: _Layout, ways: Ways, way_rules: Array, point_rules: Array, profile: Profile
) -> Roads:
    """The table of roads. `point_rules` has a NODE_RULE for each point of the shapes."""
    junctions, shapes, ends, way, lengths_m = layout
    edge_rules = way_rules.take(way)
    durations_s = edge_durations_s(profile, shapes, lengths_m, edge_rules, point_rules)
    # Durations are rounded up to a millisecond, but not for a mere error of floating point.
    durations_s = np.ceil(durations_s.ravel() * 1000 - 1e-6) / 1000
    edges = make_edges(
        ends,
        way,
        ways,
        way_rules["flags"],
        is_open=edge_rules["kph"].ravel() > 0,
        level=edge_rules["level"].ravel(),
        is_pushed=edge_rules["is_pushed"].ravel(),
        length_m=round_for_exact_sums(lengths_m.repeat(2)),
        duration_s=round_for_exact_sums(durations_s),
    )
    is_left = keeps_left(junctions.points_e7)[ends[:, 0]] & (edges.flags & KEEPS_RIGHT == 0)
    edges.flags[is_left] |= KEEPS_LEFT
    open_ferry_ramps(edges)
    return Roads(junctions, ways, edges, shapes)
