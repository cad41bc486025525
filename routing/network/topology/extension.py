"""A network with a user's new links. Its edges keep their numbers, and its turn rules still hold.

Where a link joins an edge midway, that edge is cut into *pieces*. The first piece keeps the edge's
number. The further pieces are numbered after the old edges, and the links after those.

Each piece has a label of its own, and the edge's old label stands for all of them. A new junction
has the usual delays, and an old `only_*` restriction also bans turning into a link.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.closed_parts import parts_on_pieces
from routing.network.heights import heights_at_m
from routing.network.model import (
    Edges,
    Junctions,
    Network,
    Shapes,
    TrafficControls,
    Ways,
    WayTags,
    both_directions,
    round_for_exact_sums,
)
from routing.network.sections import sections_on_pieces, shares_between
from routing.network.shapes import NO_NODE_IDS, build_shapes, lines, stretches_of
from routing.network.topology.assemble import build_network
from routing.network.topology.attributes import ways_of_attributes
from routing.network.topology.roads import Roads, make_edges
from routing.network.weights import (
    AVOIDED,
    Weights,
    edge_costs,
    weigh_like,
    with_closed_parts,
    without_closed_parts,
)
from routing.profiles import road_flags, way_rules
from routing.profiles.profile import CAR, Profile
from routing.search.graph import NONE
from routing.support.arrays import Array, Texts, matching_pairs, offsets, rows_of_items
from routing.support.sphere import E7

_LEAST_PIECE_M = 0.5  # A link that ends closer than this to a junction joins that junction.


class NewLinks(NamedTuple):
    """The roads to add. Every field but `snaps` is by link."""

    lines: list[Array]
    """Its points, as rows of lat, lon."""
    ends: Array
    """Its start and its end, as indexes into `snaps`."""
    snaps: Array
    """A SNAP record for each distinct end. One that is on no road joins only other links."""
    tags: list[dict[str, str]]
    speed_kph: Array
    """Its speed, or NaN for the speed that its tags give."""
    cost: Array
    """Its cost, or NaN for its duration or its length."""
    labels: Any
    """What the user calls it, for messages."""


class _Cuts(NamedTuple):
    """The pieces of the edges that links join midway. Every field is by piece."""

    stretches: Array
    """The part of the old edge that it covers, as a STRETCH record."""
    ends: Array
    """The junctions at its start and its end."""
    numbers: Array
    """Its number as an edge of the new network."""


class _CutRoads(NamedTuple):
    """The old roads once they are cut, and where each of their edges comes from."""

    edges: Edges
    shapes: Shapes
    old_edge: Array
    """By edge, the edge of the old network that it is, or is a piece of."""
    starts: Array
    """Like `ends`, by directed edge, the share of the old directed edge at which it does so."""
    ends: Array


def extended(network: Network, weights: Weights, links: NewLinks) -> tuple[Network, Weights, Array]:
    """The network with these links, and weights for it that keep the user's earlier changes.

    Also returns, by directed edge and then by section, the old one that it is a piece of, or NONE.
    """
    profile = Profile.from_settings(network.about.settings) if network.about.settings else CAR
    junction_of_end, new_points, cuts = _join_ends(network, links.snaps)
    junctions = _with_new_junctions(network.junctions, new_points)
    cut = _cut_roads(network, weights.sections, junctions, cuts)
    added = _link_roads(network, junctions, links, junction_of_end[links.ends], profile)
    link_shapes = added.shapes
    if len(cut.shapes.heights_m):
        link_shapes = _with_even_slopes(link_shapes, cut.shapes)

    link_edges = added.edges._replace(way=added.edges.way + np.int32(len(network.ways.name)))
    roads = Roads(
        junctions,
        _joined_ways(network.ways, added.ways),
        Edges._make(map(np.concatenate, zip(cut.edges, link_edges, strict=True))),
        _joined_shapes(cut.shapes, link_shapes),
    )
    controls = _controls_after_cutting(network.controls, len(junctions.ids), cuts)
    larger = build_network(
        roads, network.about, controls, profile if network.about.is_from_osm else None
    )._replace(exits=network.exits)
    new = _extended_weights(larger, without_closed_parts(weights), cut, links, link_edges)
    old_edges = both_directions(cut.old_edge)
    parts = parts_on_pieces(weights.closed_parts, old_edges, cut.starts, cut.ends)
    sections, old_sections = sections_on_pieces(weights.sections, old_edges, cut.starts, cut.ends)
    old_items = [old_edges, np.full(len(link_edges.head), NONE), len(weights.edge) + old_sections]
    new = with_closed_parts(new._replace(sections=sections), parts)
    return larger, new, np.concatenate(old_items)


def _extended_weights(
    network: Network, old: Weights, cut: _CutRoads, links: NewLinks, link_edges: Edges
) -> Weights:
    """Weights for the larger network. Each piece has its share of its edge's cost and duration."""
    old_directed = both_directions(cut.old_edge)
    cost_share, duration_share, unslowed_share = (
        shares_between(old.sections, field, old_directed, cut.starts, cut.ends)
        for field in ("cost", "duration", "unslowed_duration")
    )
    costs = edge_costs(old)[old_directed]
    costs[np.isfinite(costs)] *= cost_share[np.isfinite(costs)]
    costs = np.append(costs, _link_costs(links, link_edges, old))
    duration_s = _shares(old.duration_s[old_directed], duration_share)
    duration_s = np.append(duration_s, link_edges.duration_s)
    flags = network.access.flags.copy()
    flags[: len(cut.old_edge)] |= old.access.flags[cut.old_edge] & AVOIDED
    new = weigh_like(network, old, costs, duration_s, network.access._replace(flags=flags))
    if len(old.unslowed_duration_s):
        unslowed_s = _shares(old.unslowed_duration_s[old_directed], unslowed_share)
        new = new._replace(unslowed_duration_s=np.append(unslowed_s, link_edges.duration_s))
    return new._replace(has_preferences=old.has_preferences or bool(np.isfinite(links.cost).any()))


def _join_ends(network: Network, snaps: Array) -> tuple[Array, Array, _Cuts]:
    """The junction of each end of a link, the lat and lon of the new junctions, and the cuts."""
    edges, old_junction_count = network.edges, len(network.junctions.ids)
    junction_of_end = snaps["junction"].astype(np.int64)
    new_points: list[tuple[float, float]] = []
    # By edge, the fraction and the number of each junction along it, in order.
    joints_by_edge: dict[int, list[tuple[float, int]]] = {}
    for end in np.argsort(snaps["fraction"]).tolist():
        if junction_of_end[end] != NONE:
            continue
        snap, edge = snaps[end], int(snaps["edge"][end])
        new_junction = old_junction_count + len(new_points)
        if edge == NONE:
            junction_of_end[end] = new_junction
            new_points.append((snap["lat"], snap["lon"]))
            continue
        old_joints = [(0.0, edges.head[2 * edge + 1]), (1.0, edges.head[2 * edge])]
        joints = joints_by_edge.setdefault(edge, old_joints)
        gap, nearest = min((abs(at - snap["fraction"]), junction) for at, junction in joints)
        if gap * edges.length_m[2 * edge] < _LEAST_PIECE_M:
            junction_of_end[end] = nearest
        else:
            junction_of_end[end] = new_junction
            new_points.append((snap["road_lat"], snap["road_lon"]))
            joints.insert(-1, (snap["fraction"], new_junction))
    return junction_of_end, np.reshape(new_points, (-1, 2)), _cuts(joints_by_edge, len(edges.way))


def _cuts(joints_by_edge: dict[int, list[tuple[float, int]]], old_edge_count: int) -> _Cuts:
    pieces = [
        (edge, *first_joint, *last_joint)
        for edge, joints in joints_by_edge.items()
        if len(joints) > 2
        for first_joint, last_joint in pairwise(joints)
    ]
    old_edge, start, tail, end, head = np.array(pieces).reshape(-1, 5).T
    numbers = np.where(start == 0, old_edge, old_edge_count + np.cumsum(start > 0) - 1)
    stretches = stretches_of(2 * old_edge.astype(int), start, end)
    return _Cuts(stretches, np.column_stack([tail, head]).astype(int), numbers.astype(int))


def _with_new_junctions(old: Junctions, points_deg: Array) -> Junctions:
    """New junctions get negative ids, or the keys ("added", n) if the nodes are not integers."""
    numbers = np.arange(len(points_deg))
    ids, reprs = min(0, old.ids.min()) - 1 - numbers, old.key_reprs
    if reprs.size:
        ids = reprs.size + numbers
        reprs = _joined_texts(reprs, Texts.pack(repr(("added", n)) for n in ids.tolist()))
    ids = np.append(old.ids, ids)
    points_e7 = np.vstack([old.points_e7, np.rint(points_deg * E7).astype(np.int32)])
    return Junctions(ids, np.argsort(ids).astype(np.int32), points_e7, reprs)


def _cut_roads(network: Network, sections: Array, junctions: Junctions, cuts: _Cuts) -> _CutRoads:
    old, old_count = network.edges, len(network.edges.way)
    # The tables below have a row for each old edge, and then one for each piece. `rows` picks the
    # edges of the new network from them, with each first piece in the place of its edge.
    is_first_piece = cuts.numbers < old_count
    rows = np.append(np.arange(old_count), old_count + np.flatnonzero(~is_first_piece))
    rows[cuts.numbers[is_first_piece]] = old_count + np.flatnonzero(is_first_piece)

    old_edge = np.append(np.arange(old_count), cuts.stretches["edge"] >> 1)[rows]
    heads = np.vstack([old.head.reshape(-1, 2), cuts.ends[:, ::-1]])[rows]
    old_directed = both_directions(old_edge)
    # The pieces' lengths add up to exactly that of their edge, since its label may depend on that.
    start = np.append(np.zeros(old_count), cuts.stretches["start"])[rows].repeat(2)
    end = np.append(np.ones(old_count), cuts.stretches["end"])[rows].repeat(2)
    is_against = old_directed & 1 == 1
    starts, ends = np.where(is_against, 1 - end, start), np.where(is_against, 1 - start, end)
    time_shares = shares_between(sections, "profile_duration", old_directed, starts, ends)
    old_length_m = old.length_m[old_directed]
    edges = Edges(
        way=old.way[old_edge],
        flags=old.flags[old_edge],
        street_key=old.street_key[old_edge],
        head=heads.ravel().astype(np.int32),
        is_open=old.is_open[old_directed],
        level=old.level[old_directed],
        is_pushed=old.is_pushed[old_directed],
        length_m=_shares(old_length_m, end) - _shares(old_length_m, start),
        duration_s=_shares(old.duration_s[old_directed], time_shares),
    )
    shapes = _joined_shapes(network.shapes, _piece_shapes(network.shapes, junctions, cuts))
    return _CutRoads(edges, shapes.take(rows), old_edge, starts, ends)


def _piece_shapes(shapes: Shapes, junctions: Junctions, cuts: _Cuts) -> Shapes:
    """The shapes of the pieces, with node ids and heights if the old `shapes` have those."""
    points, first_point = lines(shapes, cuts.stretches)
    node_ids = [NO_NODE_IDS]
    if len(shapes.node_ids):
        for stretch, ends in zip(cuts.stretches, cuts.ends, strict=True):
            edge = stretch["edge"] >> 1
            inner = np.arange(shapes.first_point[edge] + 1, shapes.first_point[edge + 1] - 1)
            fractions = shapes.fractions[inner].astype(float)
            inner = inner[(stretch["start"] < fractions) & (fractions < stretch["end"])]
            node_ids.append(np.insert(junctions.ids[ends], 1, shapes.node_ids[inner]))
    points_e7 = np.rint(points * E7).astype(np.int32)
    pieces, _ = build_shapes(first_point, points_e7, np.concatenate(node_ids))
    if not len(shapes.heights_m):
        return pieces
    stretch = cuts.stretches[rows_of_items(first_point)]  # By point, the stretch that it lies on.
    fractions = stretch["start"] + pieces.fractions * (stretch["end"] - stretch["start"])
    heights_m = heights_at_m(shapes, stretch["edge"] >> 1, fractions)
    return pieces._replace(heights_m=heights_m.astype(np.float32))


def _link_roads(
    network: Network, junctions: Junctions, links: NewLinks, ends: Array, profile: Profile
) -> Roads:
    """The links alone, each as one way and one edge between the junctions in its row of `ends`."""
    shapes, length_m = _link_shapes(network, junctions, links.lines, ends)
    lowest_id = min(0, network.ways.ids.min(initial=0))
    attributes = [tags | {"osmid": lowest_id - row} for row, tags in enumerate(links.tags, 1)]
    ways, way_flags = ways_of_attributes(attributes, profile)
    way_flags[[not _has_entrances(tags) for tags in links.tags]] |= road_flags.BRIDGE
    rules = [way_rules.process_way(profile, tags) for tags in links.tags]
    ways.traits["rank"] = [rule.rank for rule in rules]
    by_direction = _link_directions(links, rules, length_m, profile)
    edges = make_edges(ends, np.arange(len(ends)), ways, way_flags, **by_direction)
    # Traffic keeps to the side that it keeps to on most of the old roads.
    if (network.edges.flags & road_flags.KEEPS_LEFT > 0).mean() > 0.5:
        edges.flags[:] |= road_flags.KEEPS_LEFT
    return Roads(junctions, ways, edges, shapes)


def _has_entrances(tags: dict[str, str]) -> bool:
    """Whether trips from beside a link start on it.

    A link passes over whatever it crosses, so a house that started on it would lose its own street.
    Only the user can say that it is a street for houses, or lies on the ground.
    """
    return tags.get("highway") in ("residential", "living_street") or tags.get("bridge") == "no"


def _link_shapes(
    network: Network, junctions: Junctions, drawn_lines: list[Array], ends: Array
) -> tuple[Shapes, Array]:
    """The shapes of the links, extended to the junctions that they join, and their lengths."""
    lines_e7 = []
    for line, (tail, head) in zip(drawn_lines, junctions.points_e7[ends], strict=True):
        inner = np.rint(line * E7).astype(np.int32)
        inner = inner[(inner != tail).any(axis=1) & (inner != head).any(axis=1)]
        lines_e7.append(np.vstack([tail, inner, head]))
    first_point = offsets(np.array([len(line) for line in lines_e7]))
    node_ids = NO_NODE_IDS
    if len(network.shapes.node_ids):
        node_ids = np.zeros(first_point[-1], np.int64)
        node_ids[first_point[:-1]], node_ids[first_point[1:] - 1] = junctions.ids[ends].T
    return build_shapes(first_point, np.concatenate(lines_e7), node_ids)


def _with_even_slopes(links: Shapes, roads: Shapes) -> Shapes:
    """Give each link heights that run evenly between those of the roads at its two ends."""
    joints = np.flatnonzero(np.isin(roads.node_ids, links.node_ids) & (roads.node_ids != 0))
    link_points, joint = matching_pairs(links.node_ids, roads.node_ids[joints])
    ends_m = np.full(len(links.fractions), np.nan, np.float32)
    link = rows_of_items(links.first_point)
    ends_m[link_points] = roads.heights_m[joints[joint]]
    first_m, last_m = ends_m[links.first_point[link]], ends_m[links.first_point[link + 1] - 1]
    return links._replace(heights_m=first_m + links.fractions * (last_m - first_m))


def _link_directions(
    links: NewLinks, rules: list[way_rules.WayRule], length_m: Array, profile: Profile
) -> dict[str, Array]:
    """The fields of `Edges` that are by directed edge, apart from `head`."""
    tagged_kph = np.array([rule.speeds_kph for rule in rules], float)
    is_usable = tagged_kph.any(axis=1)
    if not is_usable.all():
        row = int(is_usable.argmin())
        raise InputError(
            f"The new link {quoted(links.labels.tolist()[row])} is closed to the {profile.name} "
            f"profile, by its tags {quoted(links.tags[row])}.",
            "Change them, or leave it out.",
        )
    is_open, users_kph = tagged_kph.ravel() > 0, links.speed_kph.repeat(2)
    speeds_kph = np.where(np.isnan(users_kph), tagged_kph.ravel(), users_kph)
    length_m = length_m.repeat(2).round(3)
    duration_s = 3.6 * length_m / np.where(is_open, speeds_kph, np.inf)
    return {
        "is_open": is_open,
        "level": np.array([rule.levels for rule in rules], np.int8).ravel(),
        "is_pushed": np.array([rule.is_pushed for rule in rules]).ravel(),
        "length_m": round_for_exact_sums(length_m),
        "duration_s": round_for_exact_sums(duration_s.round(3)),
    }


def _link_costs(links: NewLinks, link_edges: Edges, weights: Weights) -> Array:
    """By directed edge of the links, the user's cost, or else its duration or its length."""
    plain_costs = {"s": link_edges.duration_s, "m": link_edges.length_m}.get(weights.unit, np.nan)
    users_costs = links.cost.repeat(2)
    costs = np.where(np.isnan(users_costs), plain_costs, users_costs)
    if np.isnan(costs).any():
        raise InputError(
            "A new link has no cost.",
            f"Give each new link a cost, in units of {quoted(weights.metric)}.",
        )
    return costs


def _controls_after_cutting(
    old: TrafficControls, junction_count: int, cuts: _Cuts
) -> TrafficControls:
    """The old controls, with their restrictions led over the pieces of the edges that were cut.

    A restriction starts on its first edge's last piece, and ends on its last edge's first piece.
    """
    pieces: dict[int, list[int]] = {}  # By old directed edge, its pieces in the order of travel.
    for edge, number in zip(cuts.stretches["edge"].tolist(), cuts.numbers.tolist(), strict=True):
        pieces.setdefault(edge, []).append(2 * number)
        pieces.setdefault(edge + 1, []).insert(0, 2 * number + 1)
    first_edge, path_edges = old.first_edge.astype(np.int64), old.path_edges
    paths = np.split(path_edges, first_edge[1:-1]) if len(path_edges) else []
    for row in set(rows_of_items(first_edge)[np.isin(path_edges, list(pieces))].tolist()):
        start, *middle, end = (pieces.get(edge, [edge]) for edge in paths[row].tolist())
        paths[row] = np.concatenate([start[-1:], *middle, end[:1]])
    padding = (0, junction_count - len(old.gate_level))
    return old._replace(
        gate_rule=np.pad(old.gate_rule, padding, constant_values=NONE),
        gate_level=np.pad(old.gate_level, padding),
        has_signal=np.pad(old.has_signal, padding),
        first_edge=offsets(np.array([len(path) for path in paths], int)).astype(np.int32),
        path_edges=np.concatenate([path_edges[:0], *paths]).astype(np.int32),
    )


def _shares(values: Array, share: Array) -> Array:
    """Shares of lengths or durations. Those of edges that were not cut stay exactly as they are."""
    return np.where(share == 1, values, round_for_exact_sums((values * share).round(3)))


def _joined_shapes(a: Shapes, b: Shapes) -> Shapes:
    columns = map(np.concatenate, zip(a[1:], b[1:], strict=True))
    return Shapes(_joined_offsets(a.first_point, b.first_point), *columns)


def _joined_ways(a: Ways, b: Ways) -> Ways:
    tags = WayTags(
        first=_joined_offsets(a.tags.first, b.tags.first),
        tag=np.append(a.tags.tag, b.tags.tag + len(a.tags.pairs)),
        pairs=np.vstack([a.tags.pairs, b.tags.pairs + a.tags.texts.size]),
        texts=_joined_texts(a.tags.texts, b.tags.texts),
    )
    return Ways(
        first_id=_joined_offsets(a.first_id, b.first_id),
        ids=np.append(a.ids, b.ids),
        name=np.append(a.name, b.name + a.texts.size),
        ref=np.append(a.ref, b.ref + a.texts.size),
        road_class=np.append(a.road_class, b.road_class + a.texts.size),
        texts=_joined_texts(a.texts, b.texts),
        tags=tags,
        traits=np.append(a.traits, b.traits),
        added_count=a.added_count + len(b.name),
    )


def _joined_texts(a: Texts, b: Texts) -> Texts:
    return Texts(_joined_offsets(a.first_byte, b.first_byte), np.append(a.utf8, b.utf8))


def _joined_offsets(a: Array, b: Array) -> Array:
    """The `first` array for the rows of one `first` array, followed by those of another."""
    return np.append(a, a[-1] + b[1:])
