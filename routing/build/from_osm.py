"""OSM tables to a network: cut the usable ways into edges, and time them."""

import dataclasses
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from routing.arrays import Array, offsets, owners, positions, spans
from routing.build.assemble import about, assemble
from routing.build.exits import find_exits
from routing.build.restrictions import resolve_restrictions
from routing.build.roads import Roads, make_edges, make_junctions, make_tags, make_ways
from routing.build.turns import build_turns
from routing.build.zones import with_pockets
from routing.errors import InputError
from routing.network.model import Network, summable
from routing.network.shapes import build_shapes
from routing.osm import reader, rules
from routing.osm.profiles import MAX_SPEED_KPH, MIN_SPEED_KPH, Profile
from routing.sphere import hilbert_order

_WAY_RULE = np.dtype([("kph", "f8", 2), ("level", "i1", 2), ("flags", "u2"), ("duration_s", "f8")])


def network_from_osm(path: Path, profile: Profile) -> Network:
    with reader.open_osm(path) as osm:
        ways = osm.ways(["highway", "route"])
        nodes = osm.nodes(rules.node_keys(profile))
        relations = osm.relations(
            ["restriction", *(f"restriction:{key}" for key in profile.access_keys)]
        )

    skipped: Counter[str] = Counter()
    all_way_ids = ways.ids
    ways, way_rules, classes = _usable_ways(ways, profile)
    node_levels, node_signals = _judge_nodes(nodes, profile)
    cut_at = nodes.ids[(node_levels != rules.OPEN) | node_signals]
    roads = _roads(ways, way_rules, classes, cut_at, skipped)
    if roads is None:
        cause = "Its ways lack their nodes" if len(ways.ids) else "It may be cut short"
        raise InputError(
            f"{path} holds no roads for the {profile.name} profile. {cause}, or it covers another "
            "kind of data. Try another profile or extract."
        )
    del ways

    node = positions(nodes.ids, roads.junctions.ids)
    gate_level = np.append(node_levels, np.int8(rules.OPEN))[node]
    edges = roads.edges._replace(level=with_pockets(roads, gate_level))
    roads = dataclasses.replace(roads, edges=edges)
    restrictions = resolve_restrictions(roads, relations, profile, all_way_ids, skipped)
    controls = restrictions.with_junctions(gate_level, np.append(node_signals, False)[node])
    facts = about(profile, is_from_osm=True, has_coordinates=True, skipped=dict(+skipped))
    network = assemble(roads, facts, controls, build_turns(roads, controls, profile))
    return network._replace(exits=find_exits(nodes))


def _usable_ways(
    ways: reader.Ways, profile: Profile
) -> tuple[reader.Ways, Array, tuple[Array, list[str]]]:
    """The ways that the profile may use, with each one's rule and road class."""
    tag_set, tag_sets = ways.tags.distinct(partial(rules.way_key_matters, profile))
    judged = (rules.judge_way(profile, tags) for tags in tag_sets)
    way_rules = np.array([tuple(rule) for rule in judged], _WAY_RULE)[tag_set]
    rows = np.flatnonzero(way_rules["kph"].any(axis=1))
    classes = [rules.road_class(tags) for tags in tag_sets]
    return ways.take(rows), way_rules[rows], (tag_set[rows], classes)


def _judge_nodes(nodes: reader.Nodes, profile: Profile) -> tuple[Array, Array]:
    """Each node's access level, and whether it has a signal that delays this profile."""
    tag_set, tag_sets = nodes.tags.distinct(rules.node_keys(profile).__contains__)
    judged = np.array([rules.judge_node(profile, tags) for tags in tag_sets], np.int8)
    levels, signals = judged.reshape(-1, 2)[tag_set].T
    return levels, (signals > 0) & (profile.signal_delay_s > 0)


def _roads(
    ways: reader.Ways,
    way_rules: Array,
    classes: tuple[Array, list[str]],
    cut_at: Array,
    skipped: Counter[str],
) -> Roads | None:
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
    names = make_ways(
        np.arange(len(ways.ids) + 1),
        ways.ids,
        make_tags(ways.tags.first, ways.tags.codes, ways.tags.pairs),
        ways.tags.column("name"),
        ways.tags.column("ref"),
        classes,
    )
    edges = make_edges(
        ends[by_junction], way, names, way_rules["flags"], **_directions(lengths_m, way, way_rules)
    )
    return Roads(make_junctions(ids[order], points_e7[order]), names, edges, shapes)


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


def _directions(lengths_m: Array, way: Array, way_rules: Array) -> dict[str, Array]:
    """The fields of `Edges` that tell its two directions apart."""
    speeds_kph = way_rules["kph"].copy()
    timed = np.flatnonzero(way_rules["duration_s"])
    way_lengths_m = np.bincount(way, lengths_m, len(way_rules))
    timetable_kph = 3.6 * way_lengths_m[timed] / way_rules["duration_s"][timed]
    timetable_kph = timetable_kph.clip(MIN_SPEED_KPH, MAX_SPEED_KPH)[:, None]
    speeds_kph[timed] = np.where(speeds_kph[timed] > 0, timetable_kph, 0)

    speeds_kph, lengths_m = speeds_kph[way].ravel(), np.repeat(lengths_m, 2)
    # Rounding up keeps a very short edge from looking fast, which would weaken the A* bound.
    lengths_mm = np.ceil(lengths_m * 1000)
    durations_ms = np.ceil(lengths_mm * 3.6 / np.where(speeds_kph > 0, speeds_kph, np.inf))
    return {
        "is_open": speeds_kph > 0,
        "level": way_rules["level"][way].ravel(),
        "length_m": summable(lengths_mm / 1000),
        "duration_s": summable(durations_ms / 1000),
    }
