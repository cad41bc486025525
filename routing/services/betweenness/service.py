"""Edge betweenness: exact, or estimated from a sample of the junctions."""

from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.errors import InputError
from routing.network.changes.edge_values import listed_edges
from routing.search.graph import NONE
from routing.search.hierarchy.customizable import CchTopology, TooDenseError
from routing.services.assumptions import fixed_time_notices
from routing.services.betweenness.junction_graph import JunctionGraph, junction_graph
from routing.services.betweenness.path_counts import arc_flows, counted_hierarchy
from routing.services.betweenness.result import Betweenness
from routing.services.betweenness.sweep import LANES, link_flows
from routing.services.betweenness.sweep_order import sweep_order
from routing.services.export.edges import open_edges
from routing.support.arguments import checked_count
from routing.support.arrays import Array
from routing.support.memory import require_memory
from routing.support.progress import notice, progress

MAX_PAIRS = 10**12
"""The limit on origins times junctions. It allows an exact answer for a million junctions."""

_SOURCES_PER_BLOCK = 4 * LANES
_BYTES_PER_ARC = 500


def betweenness(context: QueryContext, sample: Any, seed: Any, with_lines: bool) -> Betweenness:
    """The table of `Router.betweenness`."""
    scenario = context.scenario
    network, weights = scenario.network, scenario.weights
    junction_count = len(network.junctions.ids)
    origins = _origins(junction_count, sample, seed)
    require_memory(_BYTES_PER_ARC * len(weights.turn), "The betweenness of this network")
    try:
        topology = scenario.cch_topology()
        if topology is None:
            raise TooDenseError
        graph = junction_graph(network, weights, topology.to(CchTopology).rank)
        flows = _flows_from(context, graph, origins)
    except TooDenseError:
        raise InputError(
            "This graph is too densely connected for betweenness, which needs the narrow cuts "
            "that roads have.",
            "Use a library for general graphs, such as igraph.",
        ) from None
    if not np.isfinite(flows).all():
        raise InputError(
            "More than 1e308 routes tie between some junctions, which is too many to count.",
            "Use a smaller graph, or weights that differ.",
        )
    has_edge = graph.edge != NONE
    by_edge = np.bincount(graph.edge[has_edge], flows[has_edge], len(weights.edge))
    notices = _notices(context, graph, len(origins), seed)
    for message in notices:
        notice(message)
    return Betweenness.of(
        open_edges(scenario.network_view, weights, (), with_lines=with_lines),
        by_edge[listed_edges(weights)] * (junction_count / len(origins)),
        context.network_view,
        notices,
    )


def _origins(junction_count: int, sample: Any, seed: Any) -> Array:
    """The junctions whose routes are counted."""
    seed = checked_count("seed", seed, 0)
    if sample is None and seed:
        raise InputError("seed chooses a sample, and none is asked for.", "Give sample too.")
    count = junction_count if sample is None else checked_count("sample", sample)
    if min(count, junction_count) * junction_count > MAX_PAIRS:
        raise InputError(
            f"Counting the routes from {min(count, junction_count):,} junctions to "
            f"{junction_count:,} would take too long.",
            f"Give a sample of at most {MAX_PAIRS // junction_count:,}, such as 1000.",
        )
    if count >= junction_count:
        return np.arange(junction_count)
    return np.random.default_rng(seed).choice(junction_count, count, replace=False)


def _flows_from(context: QueryContext, graph: JunctionGraph, origins: Array) -> Array:
    """By arc: how many of the routes from these junctions to all others use it."""
    with progress("Counting routes", len(origins)) as advance:
        hierarchy = counted_hierarchy(graph)
        rank = hierarchy.topology.rank
        order = sweep_order(hierarchy, rank[graph.target])
        # Junctions that the walk visits one after the other lie close together.
        position = np.zeros(len(rank), np.int64)
        position[order.visits["vertex"]] = np.arange(len(order.visits))
        origins = origins[np.argsort(position[rank[graph.target[origins]]])]
        sources, homes = rank[graph.source[origins]], rank[graph.target[origins]]

        def sweep(_: QueryContext, rows: range) -> tuple[Array, int]:
            return link_flows(order, sources[rows], homes[rows]), len(rows)

        # The blocks and their order are fixed, so sums round alike on any number of threads.
        blocks = ((rows,) for rows in ranges(len(origins), _SOURCES_PER_BLOCK))
        total = np.zeros(len(order.links))
        for block_flows, count in ThreadExecutor().map(sweep, context, blocks):
            total += block_flows
            advance(count)
        flows = np.zeros(len(hierarchy.weight))
        flows[order.hierarchy_link] = total
        return arc_flows(hierarchy, flows)


def _notices(
    context: QueryContext, graph: JunctionGraph, origin_count: int, seed: int
) -> list[str]:
    junction_count, notices = len(graph.source), []
    if origin_count < junction_count:
        notices.append(
            f"This betweenness is an estimate: it counts the routes from a sample of "
            f"{origin_count:,} of the {junction_count:,} junctions (seed {seed}), scaled up to all."
        )
    if graph.free_edge_count:
        notices.append(
            f"Edges that form cycles of no cost: {graph.free_edge_count:,}. Of routes that tie, "
            "only those with the fewest such edges count."
        )
    return notices + fixed_time_notices(context)
