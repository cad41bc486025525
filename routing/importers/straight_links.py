"""A network from arrays of numbered nodes and of straight, directed links between them.

DIMACS and TNTP files both come down to this. As for a NetworkX graph, every turn is allowed and
costs nothing, and two opposite links become one edge.
"""

from typing import NamedTuple

import numpy as np

from routing.importers.networkx_geometry import NO_LINK
from routing.network.link_columns import LinkColumns
from routing.network.model import (
    IMPORTED_PROFILE,
    TrafficControls,
    Ways,
    round_for_exact_sums,
)
from routing.network.shapes import build_shapes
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
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array, Texts, stable_order
from routing.support.sphere import E7, hilbert_order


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


def network_from_links(
    nodes: Nodes,
    links: Links,
    metric: str,
    notices: list[str],
    columns: dict[str, Array] | None = None,
) -> dict[str, Artifact]:
    """Build the artifacts of a network.

    Args:
        nodes: The nodes.
        links: The links.
        metric: The name of the links' costs.
        notices: What the user must know of the network's figures.
        columns: By name, further numbers for each link, which are kept for `Router.edges`.
    """
    node_count = len(nodes.ids)
    points_e7, positions = np.zeros((node_count, 2), np.int32), None
    order = np.arange(node_count) if nodes.xy is None else hilbert_order(nodes.xy)
    if nodes.xy is not None and nodes.is_on_earth:
        points_e7[:] = np.rint(nodes.xy.take(order, axis=0)[:, ::-1] * E7)
    else:
        positions = np.zeros((node_count, 3))
        positions[:, :2] = 0 if nodes.xy is None else nodes.xy[order]
    junction_of_node = np.empty(node_count, np.int32)
    junction_of_node[order] = np.arange(node_count)

    ends, link_of_edge = _paired(junction_of_node[links.tail], junction_of_node[links.head])
    has_link = link_of_edge != NO_LINK
    without_link = np.flatnonzero(~has_link)
    link_of_edge[without_link] = link_of_edge[without_link ^ 1]
    costs = np.where(has_link, links.cost[link_of_edge], np.inf)

    def by_edge(link_values: Array | None) -> Array:
        if link_values is None:
            return np.full(len(costs), np.nan)
        return round_for_exact_sums(link_values[link_of_edge])

    first_point = np.arange(0, len(costs) + 1, 2)
    shapes, straight_m = build_shapes(first_point, points_e7.take(ends.ravel(), axis=0))
    is_straight = links.length_m is None and nodes.is_on_earth
    length_m = (
        round_for_exact_sums(straight_m).repeat(2) if is_straight else by_edge(links.length_m)
    )
    ways = _nameless_ways(len(ends))
    edges = make_edges(
        ends,
        np.arange(len(ends), dtype=np.int32),
        ways,
        np.zeros(len(ends), np.uint16),
        **plain_directions(np.isfinite(costs)),
        length_m=length_m,
        duration_s=by_edge(links.duration_s),
    )
    controls = TrafficControls.none(node_count)
    if nodes.is_zone is not None:
        controls.gate_level[nodes.is_zone[order]] = CLOSED
    description = about(
        CAR, is_from_osm=False, has_coordinates=nodes.is_on_earth, skipped={}, timed_rules=[]
    )._replace(profile=IMPORTED_PROFILE, settings=None)
    roads = Roads(make_junctions(nodes.ids[order], points_e7), ways, edges, shapes)
    network = build_network(roads, description, controls, None, positions)
    artifacts = {
        "network": Artifact.of(network, notices=notices),
        "weights": Artifact.of(weigh(network, metric, costs)),
    }
    if columns:
        values = np.column_stack(list(columns.values()))[link_of_edge]
        artifacts["link-columns"] = Artifact.of(LinkColumns(list(columns), values))
    return artifacts


def _paired(tail: Array, head: Array) -> tuple[Array, Array]:
    """Join opposite links into edges, so that a trip from the middle of one can leave either way.

    Between two junctions, the first link in one direction goes with the first in the other, and so
    on. An edge runs from the lower junction to the higher.

    Returns:
        By edge, a row of its two junctions. And by directed edge, its link or NO_LINK.
    """
    low, high, is_backward = np.minimum(tail, head), np.maximum(tail, head), tail > head
    order = stable_order(2 * high + is_backward)
    order = order[stable_order(low[order])]
    low, high, is_backward = low[order], high[order], is_backward[order]

    # A group has the links between two junctions: first the forward ones, then the backward ones.
    starts_group = np.ones(len(order), bool)
    starts_group[1:] = (low[1:] != low[:-1]) | (high[1:] != high[:-1])
    first_link = np.flatnonzero(starts_group).astype(np.int32)
    group = np.cumsum(starts_group, dtype=np.int32) - 1
    backward_counts = np.bincount(group[is_backward], minlength=len(first_link)).astype(np.int32)
    forward_counts = np.diff(first_link, append=np.int32(len(order))) - backward_counts
    edge_counts = np.maximum(forward_counts, backward_counts)
    first_edge = np.cumsum(edge_counts, dtype=np.int32) - edge_counts

    edge = np.arange(len(order), dtype=np.int32) + (first_edge - first_link)[group]
    edge -= forward_counts[group] * is_backward
    link_of_edge = np.full(2 * edge_counts.sum(), NO_LINK, np.int32)
    link_of_edge[2 * edge + is_backward] = order
    ends = np.column_stack([low[first_link], high[first_link]]).repeat(edge_counts, axis=0)
    return ends, link_of_edge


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
