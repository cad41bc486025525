"""A network from arrays of numbered nodes and of straight, directed links between them.

DIMACS and TNTP files both come down to this. As for a NetworkX graph, every turn is allowed and
costs nothing, and two opposite links become one edge.
"""

from typing import NamedTuple

import numpy as np

from routing.importers.link_pairs import paired_links
from routing.network.figure_notices import FIGURE_NOTICES, FigureNotices
from routing.network.link_columns import LINK_COLUMNS, LinkColumns
from routing.network.model import (
    IMPORTED_PROFILE,
    Shapes,
    TrafficControls,
    Ways,
    round_for_exact_sums,
)
from routing.network.shapes import NO_HEIGHTS, NO_NODE_IDS
from routing.network.topology.assemble import about, build_network
from routing.network.topology.roads import (
    Roads,
    make_edges,
    make_junctions,
    make_tags,
    plain_directions,
    plain_traits,
)
from routing.network.weights import weigh
from routing.profiles.access import CLOSED
from routing.profiles.profile import CAR
from routing.search.graph import NONE
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array, Texts
from routing.support.sphere import E7, distance_m, hilbert_order

_EDGES_PER_SLICE = 1 << 14


class Nodes(NamedTuple):
    """A row for each node."""

    ids: Array
    xy: Array | None
    """Rows of x and y, or None if they are not known."""
    is_on_earth: bool
    """Whether x and y are longitude and latitude. If not, they only guide A*."""
    is_zone: Array | None = None
    """Whether paths may only start or end there."""


class Links(NamedTuple):
    """A row for each link."""

    tail: Array
    """The row of the node that it leaves."""
    head: Array
    cost: Array
    """What routes minimise. Infinity closes the link."""
    length_m: Array | None
    """None for the straight line between its nodes, as far as they are on the Earth."""
    duration_s: Array | None


class LinkRoads(NamedTuple):
    """The roads of some links. Making these first lets a large file's own arrays be freed."""

    roads: Roads
    controls: TrafficControls
    plane_positions: Array | None
    """By junction, a point in space, or None if the roads are on the Earth."""
    costs: Array
    """By directed edge, its cost."""
    columns: LinkColumns | None


def roads_of_links(
    nodes: Nodes, links: Links, columns: dict[str, Array] | None = None
) -> LinkRoads:
    """Join the links into roads. `columns` are further numbers for each link, by their names."""
    node_count = len(nodes.ids)
    points_e7, plane_positions = np.zeros((node_count, 2), np.int32), None
    order = np.arange(node_count) if nodes.xy is None else hilbert_order(nodes.xy)
    if nodes.xy is not None and nodes.is_on_earth:
        points_e7[:] = np.rint(nodes.xy.take(order, axis=0)[:, ::-1] * E7)
    else:
        plane_positions = np.zeros((node_count, 3))
        plane_positions[:, :2] = 0 if nodes.xy is None else nodes.xy[order]
    controls = TrafficControls.none(node_count)
    if nodes.is_zone is not None:
        controls.gate_level[nodes.is_zone[order]] = CLOSED
    junction_of_node = np.empty(node_count, np.int32)
    junction_of_node[order] = np.arange(node_count)

    ends, link_of_edge = paired_links(
        junction_of_node[links.tail], junction_of_node[links.head], node_count
    )
    # A direction without a link is closed, and repeats the other direction's figures.
    without_link = np.flatnonzero(link_of_edge == NONE)
    link_of_edge[without_link] = link_of_edge[without_link ^ 1]
    costs = links.cost[link_of_edge]
    costs[without_link] = np.inf

    def by_edge(link_values: Array | None) -> Array:
        if link_values is None:
            return np.full(len(costs), np.nan)
        return round_for_exact_sums(link_values[link_of_edge])

    shapes, straight_m = _straight_shapes(points_e7.take(ends, axis=0))
    junctions, ways = make_junctions(nodes.ids[order], points_e7), _nameless_ways(len(ends))
    if links.length_m is None and nodes.is_on_earth:
        length_m = round_for_exact_sums(straight_m).repeat(2)
    else:
        length_m = by_edge(links.length_m)
    edges = make_edges(
        ends,
        np.arange(len(ends), dtype=np.int32),
        ways,
        np.zeros(len(ends), np.uint16),
        **plain_directions(np.isfinite(costs)),
        length_m=length_m,
        duration_s=by_edge(links.duration_s),
    )
    table = None
    if columns:
        values = np.column_stack(list(columns.values()))[link_of_edge]
        table = LinkColumns(list(columns), values, length_m)
    return LinkRoads(Roads(junctions, ways, edges, shapes), controls, plane_positions, costs, table)


def network_artifacts(
    links: LinkRoads, metric: str, figure_notices: dict[str, str], notices: list[str]
) -> dict[str, Artifact]:
    """Build the network and its weights, whose costs `metric` names.

    Loading shows all the notices, and results repeat the `figure_notices`.
    """
    is_on_earth = links.plane_positions is None
    description = about(
        CAR, is_from_osm=False, has_coordinates=is_on_earth, skipped={}, timed_rules=[]
    )._replace(profile=IMPORTED_PROFILE, settings=None)
    network = build_network(links.roads, description, links.controls, None, links.plane_positions)
    artifacts = {
        "network": Artifact.of(network, notices=[*figure_notices.values(), *notices]),
        "weights": Artifact.of(weigh(network, metric, links.costs)),
        FIGURE_NOTICES: Artifact.of(FigureNotices(figure_notices)),
    }
    if links.columns:
        artifacts[LINK_COLUMNS] = Artifact.of(links.columns)
    return artifacts


def _straight_shapes(ends_e7: Array) -> tuple[Shapes, Array]:
    """As `build_shapes`, and three times as fast, for rows of the positions of two ends."""
    slices = np.array_split(ends_e7, len(ends_e7) // _EDGES_PER_SLICE + 1)
    lengths_m = np.concatenate([distance_m(ends[:, 0] / E7, ends[:, 1] / E7) for ends in slices])
    first_point = np.arange(0, 2 * len(ends_e7) + 1, 2, dtype=np.int32)
    fractions = np.tile(np.array([0, 1], np.float32), len(ends_e7))
    return Shapes(
        first_point, ends_e7.reshape(-1, 2), fractions, NO_NODE_IDS, NO_HEIGHTS
    ), lengths_m


def _nameless_ways(count: int) -> Ways:
    """Ways without ids, names or tags."""
    no_items, empty_text = np.zeros(count + 1, np.int32), np.zeros(count, np.int32)
    return Ways(
        first_id=no_items,
        ids=np.zeros(0, np.int64),
        name=empty_text,
        ref=empty_text,
        road_class=empty_text,
        texts=Texts.pack([""]),
        tags=make_tags(no_items, np.zeros(0, np.int32), []),
        traits=plain_traits(count),
    )
