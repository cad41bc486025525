"""A network with more links. Its edges keep their numbers, and its turn rules still hold."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.heights import heights_at_m
from routing.network.model import (
    Controls,
    Edges,
    Junctions,
    Network,
    Shapes,
    Ways,
    WayTags,
    both_directions,
    summable,
)
from routing.network.shapes import NO_NODE_IDS, build_shapes, lines, stretches_of
from routing.network.topology.assemble import with_turns
from routing.network.topology.attributes import ways_of_attributes
from routing.network.topology.roads import Roads, make_edges
from routing.network.weights import AVOIDED, Weights, edge_costs, weigh_like
from routing.profiles import way_rules
from routing.profiles.profile import CAR, Profile
from routing.search.graph import NONE
from routing.support.arrays import Array, Texts, matches, offsets, owners
from routing.support.sphere import E7

_LEAST_PIECE_M = 0.5  # a link that ends closer than this to a junction joins that


class Links(NamedTuple):
    lines: list[Array]
    """Rows of lat, lon."""
    ends: Array
    """By link: its first and last row of `snaps`."""
    snaps: Array
    """Where each end joins a road. One that is on none joins only other links."""
    tags: list[dict[str, str]]
    speed_kph: Array
    """By link, like `cost`. NaN leaves it to the tags."""
    cost: Array
    labels: Any


class _Cuts(NamedTuple):
    """The pieces of the edges that links join midway. Each edge's first piece keeps its number."""

    stretches: Array
    ends: Array
    numbers: Array


def extended(network: Network, weights: Weights, links: Links) -> tuple[Network, Weights]:
    profile = Profile(**network.about.settings) if network.about.settings else CAR
    junction_of_end, new_points, cuts = _join(network, links.snaps)
    junctions = _more_junctions(network, new_points)
    old_count, piece_of = len(network.edges.way), cuts.stretches["edge"] >> 1
    is_further = cuts.numbers >= old_count

    # Rows for the old edges, then for the pieces. `kept` puts first pieces in their edges' places.
    kept = np.append(np.arange(old_count), old_count + np.flatnonzero(is_further))
    kept[cuts.numbers[~is_further]] = old_count + np.flatnonzero(~is_further)
    source = np.append(np.arange(old_count), piece_of)[kept]
    piece_share = cuts.stretches["end"] - cuts.stretches["start"]
    share = np.append(np.ones(old_count), piece_share)[kept].repeat(2)
    directed = both_directions(source)
    old = network.edges
    heads = np.vstack([old.head.reshape(-1, 2), cuts.ends[:, ::-1]])[kept]
    pieces = Edges(
        old.way[source], old.flags[source], old.street_key[source],
        heads.ravel().astype(np.int32), old.is_open[directed], old.level[directed],
        old.is_pushed[directed],
        _part(old.length_m[directed], share), _part(old.duration_s[directed], share),
    )  # fmt: skip
    shapes = _joined_shapes(network.shapes, _piece_shapes(network, junctions, cuts)).take(kept)

    ends = junction_of_end[links.ends]
    link_shapes, length_m = _link_shapes(network, junctions, links.lines, ends)
    if len(shapes.heights_m):
        link_shapes = _with_even_slopes(link_shapes, shapes)
    lowest_id = min(0, network.ways.ids.min(initial=0))
    attributes = [tags | {"osmid": lowest_id - row} for row, tags in enumerate(links.tags, 1)]
    ways, way_flags = ways_of_attributes(attributes, profile)
    judged = [way_rules.judge_way(profile, tags) for tags in links.tags]
    ways.traits["rank"] = [rule.rank for rule in judged]
    added = make_edges(
        ends, np.arange(len(ends)), ways, way_flags, **_directions(links, judged, length_m, profile)
    )
    if (old.flags & way_rules.KEEPS_LEFT > 0).mean() > 0.5:
        added.flags[:] |= way_rules.KEEPS_LEFT
    added = added._replace(way=added.way + np.int32(len(network.ways.name)))
    edges = Edges._make(map(np.concatenate, zip(pieces, added, strict=True)))
    roads = Roads(
        junctions, _joined_ways(network.ways, ways), edges, _joined_shapes(shapes, link_shapes)
    )
    controls = _carried_over(network.controls, len(junctions.ids), cuts)
    larger = with_turns(
        roads, network.about, controls, profile if network.about.is_from_osm else None
    )._replace(exits=network.exits)

    costs = np.append(edge_costs(weights)[directed] * share, _link_costs(links, added, weights))
    duration_s = np.append(_part(weights.duration_s[directed], share), added.duration_s)
    flags = larger.access.flags.copy()
    flags[: len(source)] |= weights.access.flags[source] & AVOIDED
    new = weigh_like(larger, weights, costs, duration_s, larger.access._replace(flags=flags))
    has_preferences = weights.has_preferences or bool(np.isfinite(links.cost).any())
    return larger, new._replace(has_preferences=has_preferences)


def _join(network: Network, snaps: Array) -> tuple[Array, Array, _Cuts]:
    """The junction of each end, the lat and lon of those that are new, and the edges cut."""
    edges = network.edges
    junction = snaps["junction"].astype(np.int64)
    points: list[tuple[float, float]] = []
    first_new = len(network.junctions.ids)
    stops: dict[int, list[tuple[float, int]]] = {}
    for end in np.argsort(snaps["fraction"]).tolist():
        snap, edge = snaps[end], int(snaps["edge"][end])
        if junction[end] != NONE:
            continue
        if edge != NONE:
            own = stops.setdefault(edge, [(0, edges.head[2 * edge + 1]), (1, edges.head[2 * edge])])
            gap, nearest = min((abs(at - snap["fraction"]), stop) for at, stop in own)
            if gap * edges.length_m[2 * edge] < _LEAST_PIECE_M:
                junction[end] = nearest
                continue
            own.insert(-1, (snap["fraction"], first_new + len(points)))
        junction[end] = first_new + len(points)
        points.append(snap[["lat", "lon"] if edge == NONE else ["road_lat", "road_lon"]].item())

    rows = [(edge, *a, *b) for edge, own in stops.items() if len(own) > 2 for a, b in pairwise(own)]
    edge_of, start, tail, end_at, head = np.array(rows).reshape(-1, 5).T
    numbers = np.where(start == 0, edge_of, len(edges.way) + np.cumsum(start > 0) - 1).astype(int)
    stretches = stretches_of(2 * edge_of.astype(int), start, end_at)
    cuts = _Cuts(stretches, np.column_stack([tail, head]).astype(int), numbers)
    return junction, np.reshape(points, (-1, 2)), cuts


def _more_junctions(network: Network, points_deg: Array) -> Junctions:
    """They get negative ids, or in a graph whose nodes are no numbers the keys ("added", n)."""
    old, numbers = network.junctions, np.arange(len(points_deg))
    ids, reprs = min(0, old.ids.min()) - 1 - numbers, old.key_reprs
    if reprs.size:
        ids = reprs.size + numbers
        reprs = _joined_texts(reprs, Texts.pack(repr(("added", n)) for n in ids.tolist()))
    ids = np.append(old.ids, ids)
    points_e7 = np.vstack([old.points_e7, np.rint(points_deg * E7).astype(np.int32)])
    return Junctions(ids, np.argsort(ids).astype(np.int32), points_e7, reprs)


def _piece_shapes(network: Network, junctions: Junctions, cuts: _Cuts) -> Shapes:
    shapes, node_ids = network.shapes, [np.zeros(0, np.int64)]
    points, first = lines(shapes, cuts.stretches)
    if len(shapes.node_ids):
        for stretch, ends in zip(cuts.stretches, cuts.ends, strict=True):
            edge = stretch["edge"] >> 1
            inner = np.arange(shapes.first_point[edge] + 1, shapes.first_point[edge + 1] - 1)
            fractions = shapes.fractions[inner].astype(float)
            inner = inner[(stretch["start"] < fractions) & (fractions < stretch["end"])]
            node_ids.append(np.insert(junctions.ids[ends], 1, shapes.node_ids[inner]))
    pieces = build_shapes(first, np.rint(points * E7).astype(np.int32), np.concatenate(node_ids))[0]
    if not len(shapes.heights_m):
        return pieces
    own = cuts.stretches[owners(first)]
    fractions = own["start"] + pieces.fractions * (own["end"] - own["start"])
    return pieces._replace(
        heights_m=heights_at_m(shapes, own["edge"] >> 1, fractions).astype(np.float32)
    )


def _with_even_slopes(links: Shapes, roads: Shapes) -> Shapes:
    """Between the heights of the roads that they join."""
    known = np.flatnonzero(np.isin(roads.node_ids, links.node_ids) & (roads.node_ids != 0))
    points, same = matches(links.node_ids, roads.node_ids[known])
    ends_m, link = np.full(len(links.fractions), np.nan, np.float32), owners(links.first_point)
    ends_m[points] = roads.heights_m[known[same]]
    first_m, last_m = ends_m[links.first_point[link]], ends_m[links.first_point[link + 1] - 1]
    return links._replace(heights_m=first_m + links.fractions * (last_m - first_m))


def _link_shapes(
    network: Network, junctions: Junctions, drawn: list[Array], ends: Array
) -> tuple[Shapes, Array]:
    """Each line, extended to the junctions that it joins, and its length."""
    parts = []
    for line, (tail, head) in zip(drawn, junctions.points_e7[ends], strict=True):
        inner = np.rint(line * E7).astype(np.int32)
        inner = inner[np.abs(inner - tail).any(axis=1) & np.abs(inner - head).any(axis=1)]
        parts.append(np.vstack([tail, inner, head]))
    first = offsets(np.array([len(part) for part in parts]))
    node_ids = NO_NODE_IDS
    if len(network.shapes.node_ids):
        node_ids = np.zeros(first[-1], np.int64)
        node_ids[first[:-1]], node_ids[first[1:] - 1] = junctions.ids[ends].T
    return build_shapes(first, np.concatenate(parts), node_ids)


def _directions(
    links: Links, judged: list[way_rules.WayRule], length_m: Array, profile: Profile
) -> dict[str, Array]:
    speeds_kph = np.array([rule.speeds_kph for rule in judged], float)
    if not (is_usable := speeds_kph.any(axis=1)).all():
        row = int(is_usable.argmin())
        raise InputError(
            f"The new link {quoted(links.labels.tolist()[row])} is closed to the {profile.name} "
            f"profile, by its tags {quoted(links.tags[row])}. Change them, or leave it out."
        )
    is_open, given_kph = speeds_kph.ravel() > 0, links.speed_kph.repeat(2)
    speeds_kph = np.where(np.isnan(given_kph), speeds_kph.ravel(), given_kph)
    length_m = length_m.repeat(2).round(3)
    duration_s = 3.6 * length_m / np.where(is_open, speeds_kph, np.inf)
    return {
        "is_open": is_open,
        "level": np.array([rule.levels for rule in judged], np.int8).ravel(),
        "is_pushed": np.array([rule.is_pushed for rule in judged]).ravel(),
        "length_m": summable(length_m),
        "duration_s": summable(duration_s.round(3)),
    }


def _link_costs(links: Links, added: Edges, weights: Weights) -> Array:
    usual = {"s": added.duration_s, "m": added.length_m}.get(weights.unit, np.nan)
    costs = np.where(np.isnan(links.cost.repeat(2)), usual, links.cost.repeat(2))
    if np.isnan(costs).any():
        raise InputError(f"Give each new link a cost, in units of {quoted(weights.metric)}.")
    return costs


def _carried_over(old: Controls, junction_count: int, cuts: _Cuts) -> Controls:
    """A restriction starts on its first edge's last piece, and ends on its last edge's first."""
    pieces: dict[int, list[int]] = {}
    for edge, number in zip(cuts.stretches["edge"].tolist(), cuts.numbers.tolist(), strict=True):
        pieces.setdefault(edge, []).append(2 * number)
        pieces.setdefault(edge + 1, []).insert(0, 2 * number + 1)
    first, path_edges = old.first_edge.astype(np.int64), old.path_edges
    paths = np.split(path_edges, first[1:-1]) if len(path_edges) else []
    for row in set(owners(first)[np.isin(path_edges, list(pieces))].tolist()):
        start, *middle, end = (pieces.get(edge, [edge]) for edge in paths[row].tolist())
        paths[row] = np.array([start[-1], *(edge for own in middle for edge in own), end[0]])
    more = (0, junction_count - len(old.gate_level))
    return old._replace(
        gate_rule=np.pad(old.gate_rule, more, constant_values=NONE),
        gate_level=np.pad(old.gate_level, more),
        has_signal=np.pad(old.has_signal, more),
        first_edge=offsets(np.array([len(path) for path in paths], int)).astype(np.int32),
        path_edges=np.concatenate([path_edges[:0], *paths]).astype(np.int32),
    )


def _part(values: Array, share: Array) -> Array:
    return np.where(share == 1, values, summable((values * share).round(3)))


def _joined_shapes(a: Shapes, b: Shapes) -> Shapes:
    columns = map(np.concatenate, zip(a[1:], b[1:], strict=True))
    return Shapes(_joined_first(a.first_point, b.first_point), *columns)


def _joined_ways(a: Ways, b: Ways) -> Ways:
    tags = WayTags(
        _joined_first(a.tags.first, b.tags.first),
        np.append(a.tags.tag, b.tags.tag + len(a.tags.pairs)),
        np.vstack([a.tags.pairs, b.tags.pairs + a.tags.texts.size]),
        _joined_texts(a.tags.texts, b.tags.texts),
    )
    return Ways(
        _joined_first(a.first_id, b.first_id),
        np.append(a.ids, b.ids),
        np.append(a.name, b.name + a.texts.size),
        np.append(a.ref, b.ref + a.texts.size),
        np.append(a.road_class, b.road_class + a.texts.size),
        _joined_texts(a.texts, b.texts),
        tags,
        np.append(a.traits, b.traits),
    )


def _joined_texts(a: Texts, b: Texts) -> Texts:
    return Texts(_joined_first(a.first_byte, b.first_byte), np.append(a.utf8, b.utf8))


def _joined_first(a: Array, b: Array) -> Array:
    return np.append(a, a[-1] + b[1:])
