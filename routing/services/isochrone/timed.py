"""The weights that an isochrone meets when a speed or a rule changes within its limit.

A time-dependent search tells when each road is passed. Each road is then *frozen* as it is at that
time, and the isochrone is found under those fixed weights like any other.
"""

import math

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import Scratch, SearchSetup
from routing.engine.time_window import TimeWindow
from routing.network.sections import duration_and_cost_shares
from routing.search.frontier import reached_count
from routing.search.graph import BANNED, FORWARD, INFINITY, NONE, SEED
from routing.search.time_dependent import (
    TimedGraph,
    drive,
    forward_arc,
    has_sections,
    pass_arc,
    period_at,
    section_on_way,
)
from routing.snapping.seeds import share_along
from routing.support.arrays import Array
from routing.support.jit import helper, kernel, signed
from routing.trips.timed_kernels import grow_timed_tree, write_timed_seeds

_HALVINGS = 30


def frozen_context(context: QueryContext, snaps: Array, limit_s: float) -> QueryContext:
    """A context without a time, for trips that leave or reach the snaps at this one's time."""
    window, network = TimeWindow.of(context, limit_s), context.scenario.network
    start_s, graph = -context.steady_s, window.graph
    setup = window.tree_until(start_s + limit_s)
    factors, rows = graph.factors[0].astype(float), np.zeros(len(graph.edge_weight), np.int64)
    penalties = window.penalties_at_start()
    with context.scenario.engine.workspace() as workspace:
        scratch, seeds_by_snap = workspace.scratch, []
        for row in range(len(snaps)):
            seeds = np.empty(network.max_seeds + 1, SEED)
            snap = snaps[row : row + 1].copy()
            count = write_timed_seeds(scratch, setup, snap, context.connectors, start_s, seeds)
            seeds_by_snap.append(seeds[:count])
        grow_timed_tree(scratch, setup, np.concatenate(seeds_by_snap), INFINITY)
        entry_costs = np.full(len(rows), INFINITY)
        _freeze(scratch, setup, snaps.copy(), start_s, entry_costs, factors, rows, penalties)
    levels = graph.levels[rows, np.arange(len(rows))] if len(graph.levels) else graph.levels
    return context.under(window.frozen(factors, penalties, levels))


@kernel
def _freeze(
    scratch: Scratch,
    setup: SearchSetup,
    snaps: Array,
    start_s: float,
    entry_costs: Array,
    factors: Array,
    rows: Array,
    penalties: Array,
) -> None:
    """Write each edge's factor and row, and each arc's penalties, as the last tree met them."""
    graph, frontier = setup.path_finder.graph, scratch.search.frontiers[FORWARD]
    for index in range(reached_count(frontier)):
        state = signed(frontier.reached[index])
        cost, clock_s = frontier.labels[state].cost, scratch.search.measures[state].duration
        row = graph.row[period_at(graph, clock_s)]
        if graph.direction != FORWARD and scratch.network.turns.state_edge[state] != NONE:
            edge = signed(scratch.network.turns.state_edge[state])
            if cost < entry_costs[edge]:  # No arc need lead into this edge.
                entry_costs[edge], rows[edge] = cost, row
                _freeze_factors(graph, edge, 1.0, clock_s, factors)
        for out_arc in range(signed(graph.first_out[state]), signed(graph.first_out[state + 1])):
            arc, edge = forward_arc(graph, out_arc), signed(graph.edge[out_arc])
            passage = pass_arc(graph, state, out_arc, clock_s)
            penalties[arc] = passage.penalties
            if passage.weight >= INFINITY and graph.edge_weight[edge] < INFINITY:
                penalties[arc] = BANNED
            entry_s = clock_s + (graph.delay_s[arc] if graph.direction == FORWARD else 0)
            entry_cost = cost + (graph.turn_weight[arc] if graph.direction == FORWARD else 0)
            if penalties[arc] != BANNED and entry_cost < entry_costs[edge]:
                entry_costs[edge], rows[edge] = entry_cost, row
                _freeze_factors(graph, edge, 1.0, entry_s, factors)
    turns = scratch.network.turns
    for snap in snaps:
        if snap.junction != NONE and graph.direction == FORWARD:
            for index in range(
                turns.first_exit[snap.junction], turns.first_exit[snap.junction + 1]
            ):
                edge = signed(turns.exits[index])
                rows[edge] = 0
                _freeze_factors(graph, edge, 1.0, start_s, factors)
        if snap.junction != NONE:
            continue
        for edge in range(2 * snap.edge, 2 * snap.edge + 2):
            sections, rows[edge] = setup.weights.sections, 0
            share, _ = duration_and_cost_shares(sections, edge, 0.0, share_along(snap, edge))
            share = 1 - share if graph.direction == FORWARD else share
            _freeze_factors(graph, edge, share, start_s, factors)


@helper
def _freeze_factors(
    graph: TimedGraph, edge: int, share: float, clock_s: float, factors: Array
) -> None:
    """Write the factors of an edge or its sections, for the share of its time that lies ahead."""
    usual_s = share * graph.duration_s[edge]
    if not has_sections(graph, edge):
        factors[edge] = _factor_within_limit(graph, edge, usual_s, clock_s)
        return
    skipped_s = graph.duration_s[edge] - usual_s if graph.direction == FORWARD else 0.0
    for step in range(graph.first_section[edge + 1] - graph.first_section[edge]):
        section, part_s = section_on_way(graph, edge, step, skipped_s, usual_s)
        if part_s > 0 and clock_s <= graph.last_clock_s:
            column = len(graph.duration_s) + section
            factors[column] = _factor_within_limit(graph, column, part_s, clock_s)
            clock_s += part_s * factors[column]


@helper
def _factor_within_limit(graph: TimedGraph, edge: int, usual_s: float, clock_s: float) -> float:
    """The mean factor of `drive`, as far as one gets by the last clock."""
    end_s, factor = drive(graph, edge, usual_s, clock_s)
    first_factor = np.float64(graph.factors[graph.row[period_at(graph, clock_s)], edge])
    if factor == first_factor or (end_s <= graph.last_clock_s and factor < math.inf):
        return factor
    covered_s, step_s, factor = 0.0, usual_s / 2, first_factor
    for _ in range(_HALVINGS):
        end_s, mean_factor = drive(graph, edge, covered_s + step_s, clock_s)
        if end_s <= graph.last_clock_s and mean_factor < math.inf:
            covered_s, factor = covered_s + step_s, mean_factor
        step_s /= 2
    return factor if end_s >= graph.last_clock_s - 1 else math.inf
