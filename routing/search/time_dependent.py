"""A graph whose weights change while a trip is under way, for the one best-first loop.

Each label carries a *clock*: the time at which its path gets to that state. An arc weighs what it
does at that time. A vehicle changes its speed when a period ends, even in mid-edge, so leaving
later never arrives earlier. That is why the first label to be settled is the best one, as it is
with fixed weights. Nobody waits for a ban to end.

A backward search starts from the time of arrival. Its clock and its periods run back in time.

Dreyfus, "An Appraisal of Some Shortest-Path Algorithms", 1969. Ichoua, Gendreau and Potvin,
"Vehicle Dispatching with Time-Dependent Travel Times", 2003.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from routing.search.best_first import QueueRule, cheapest_end, expand, parent_arc, relax
from routing.search.frontier import UNSEEN, Frontier
from routing.search.graph import BANNED, FORWARD, INFINITY, NONE, cheapest_seed, set_measure
from routing.search.workspace import Workspace
from routing.support.arrays import Array
from routing.support.jit import helper, inline, prefetch, signed, unsigned

TIMED_SECTION = np.dtype(
    [
        ("start_s", "f8"),  # The first of an edge starts at minus infinity, to take in any wait.
        ("end_s", "f8"),
        ("cost_per_s", "f8"),  # the share of its edge's cost that each of its seconds has
    ]
)
"""A part of an edge that has factors of its own. Its bounds are usual seconds along the edge."""


class TimedGraph(NamedTuple):
    """A `Graph` through some periods. The clocks are the durations of the workspace's measures."""

    first_out: Array
    head: Array
    edge: Array
    """Like the two fields before it, as in the `Graph` of this direction."""
    turn_weight: Array
    """By arc, the least that its turn weighs. This and all that follows has the forward arcs."""
    edge_weight: Array
    """By edge, its weight at the usual speed."""
    open_weight: Array
    """The same, but finite also for an edge that is closed only in part."""
    direction: int
    reversed_arc: Array
    """By arc of the backward graph, the forward arc."""
    arc_edge: Array
    delay_s: Array
    """By arc, the time that its turn takes."""
    duration_s: Array
    """By edge, the time that it takes at the usual speed."""
    length_m: Array
    end_s: Array
    """By period, the clock at which it ends. The last never does."""
    row: Array
    """By period, its row in `factors`, `added_penalties` and `levels`."""
    factors: Array
    """By row and edge, how many times its usual duration it takes. Infinity closes it.

    A column for each of `sections` follows. An edge that has sections has the least of theirs.
    """
    first_section: Array
    """By edge, where its `sections` begin. It is empty if no edge has any."""
    sections: Array
    costs_follow_speeds: bool
    added_penalties: Array
    """By row and arc, its penalties beyond those in `turn_weight`. Empty if no rule changes."""
    penalty: int
    levels: Array
    """By row and edge, how strictly it is restricted. Empty if no rule changes."""
    closed_level: int
    is_ferry: Array
    """By pair of opposite edges, whether it need be open only until it is boarded."""
    is_exempt: Array
    """By state, whether it belongs to trips that start on a restricted road, and may leave it."""
    last_clock_s: float = math.inf
    """No state is expanded that is reached later."""


class Passage(NamedTuple):
    """What it takes to pass a turn and an edge, or a part of one, at some time."""

    weight: int
    """It is INFINITY if that is not possible then."""
    clock_s: float
    """The clock afterwards."""
    penalties: int
    factor: float
    """The mean of the edge's factors on the way."""


@inline
def forward_arc(graph: TimedGraph, arc: int) -> int:
    return signed(arc) if graph.direction == FORWARD else signed(graph.reversed_arc[arc])


@inline
def period_at(graph: TimedGraph, clock_s: float) -> int:
    period = signed(0)
    while clock_s >= graph.end_s[unsigned(period)]:
        period += 1
    return period


@inline
def pass_arc(graph: TimedGraph, state: int, out_arc: int, clock_s: float) -> Passage:
    """Follow an arc of the searched graph from a state."""
    arc, edge = forward_arc(graph, out_arc), signed(np.uint32(graph.edge[out_arc]))
    weight, usual_s = graph.edge_weight[unsigned(edge)], graph.duration_s[unsigned(edge)]
    period = period_at(graph, clock_s)
    row = signed(graph.row[unsigned(period)])
    factor = np.float64(graph.factors[unsigned(row), unsigned(edge)])
    later_s = clock_s + graph.delay_s[unsigned(arc)] + usual_s * factor
    if later_s < graph.end_s[unsigned(period)] and not has_sections(graph, edge):
        return _weighed(graph, row, arc, weight, later_s, factor, signed(0))
    entered = signed(graph.head[out_arc]) if graph.direction == FORWARD else state
    return pass_part(graph, arc, edge, weight, 0.0, usual_s, clock_s, not graph.is_exempt[entered])


@helper
def pass_part(
    graph: TimedGraph,
    arc: int,
    edge: int,
    weight: int,
    skipped_s: float,
    usual_s: float,
    clock_s: float,
    is_through_traffic: bool,
) -> Passage:
    """Take a turn, and then drive on its edge for what is `usual_s` and `weight` at usual speeds.

    The turn is judged when the junction is reached, and the edge must be open until it is left.
    `arc` is NONE for a trip that starts on the edge, which need only be open then.
    `skipped_s` is as for `drive_part`.
    """
    delay_s = 0.0 if arc == NONE else np.float64(graph.delay_s[arc])
    first = period_at(graph, clock_s)
    if graph.direction == FORWARD:
        later_s, factor = drive_part(graph, edge, skipped_s, usual_s, clock_s + delay_s)
        boarding_s = clock_s + delay_s
    else:
        boarding_s, factor = drive_part(graph, edge, skipped_s, usual_s, clock_s)
        later_s = boarding_s + delay_s
    if factor == math.inf:
        return Passage(signed(INFINITY), clock_s, signed(0), factor)
    last = first
    while later_s > graph.end_s[last]:
        last += 1
    entering, leaving = (first, last) if graph.direction == FORWARD else (last, first)

    lifted_levels = signed(0)
    if len(graph.levels):
        if arc == NONE:
            leaving = entering
        elif graph.is_ferry[edge >> 1]:
            leaving = period_at(graph, boarding_s)
        strictest = signed(0)
        for period in range(min(entering, leaving), max(entering, leaving) + 1):
            strictest = max(strictest, signed(graph.levels[graph.row[period], edge]))
        if strictest == graph.closed_level:
            return Passage(signed(INFINITY), clock_s, signed(0), factor)
        # Through traffic pays on leaving a restricted road, or else when the restriction ends.
        if is_through_traffic:
            lifted_levels = strictest - graph.levels[graph.row[leaving], edge]
    return _weighed(graph, signed(graph.row[entering]), arc, weight, later_s, factor, lifted_levels)


@inline
def has_sections(graph: TimedGraph, edge: int) -> bool:
    first = graph.first_section
    return bool(len(first) and first[unsigned(edge)] < first[unsigned(edge + 1)])


@inline
def section_on_way(
    graph: TimedGraph, edge: int, step: int, skipped_s: float, usual_s: float
) -> tuple[int, float]:
    """The section that a search meets at some step along an edge, and a part's usual time in it."""
    index = graph.first_section[edge] + step
    if graph.direction != FORWARD:
        index = graph.first_section[edge + 1] - 1 - step
    section = graph.sections[index]
    return index, max(
        0.0, min(skipped_s + usual_s, section.end_s) - max(skipped_s, section.start_s)
    )


@helper
def drive_part(
    graph: TimedGraph, edge: int, skipped_s: float, usual_s: float, clock_s: float
) -> tuple[float, float]:
    """The clock after driving a part of an edge, and the factor on the cost of that part.

    At the usual speeds, the part begins `skipped_s` along the edge, and takes `usual_s`.
    """
    if not has_sections(graph, edge):
        return drive(graph, edge, usual_s, clock_s)
    usual_cost = cost = 0.0
    for step in range(graph.first_section[edge + 1] - graph.first_section[edge]):
        section, part_s = section_on_way(graph, edge, step, skipped_s, usual_s)
        if part_s > 0:
            clock_s, factor = drive(graph, len(graph.duration_s) + section, part_s, clock_s)
            if factor == math.inf:
                return clock_s, factor
            usual_cost += graph.sections[section].cost_per_s * part_s
            cost += graph.sections[section].cost_per_s * part_s * factor
    return clock_s, cost / usual_cost if usual_cost else 1.0


@helper
def drive(graph: TimedGraph, edge: int, usual_s: float, clock_s: float) -> tuple[float, float]:
    """The clock after driving on an edge for what usually takes this long, and the mean factor.

    `edge` may be any column of `factors`.
    """
    period, share_left, mean_factor = period_at(graph, clock_s), 1.0, 0.0
    while True:
        factor = np.float64(graph.factors[graph.row[period], edge])
        if factor == math.inf:
            return clock_s, math.inf
        needed_s, left_s = share_left * usual_s * factor, graph.end_s[period] - clock_s
        if not needed_s > left_s:
            return clock_s + needed_s, mean_factor + share_left * factor
        share = left_s / (usual_s * factor)
        share_left, mean_factor = share_left - share, mean_factor + share * factor
        clock_s, period = graph.end_s[period], period + 1


@inline
def _weighed(
    graph: TimedGraph,
    row: int,
    arc: int,
    weight: int,
    clock_s: float,
    factor: float,
    added_penalties: int,
) -> Passage:
    turn = signed(0) if arc == NONE else graph.turn_weight[unsigned(arc)]
    if len(graph.added_penalties) and arc != NONE:
        added_penalties += graph.added_penalties[unsigned(row), unsigned(arc)]
    if weight >= INFINITY or turn >= INFINITY or added_penalties >= BANNED:
        return Passage(signed(INFINITY), clock_s, signed(0), factor)
    if graph.costs_follow_speeds:
        weight = signed(np.rint(weight * factor))
    turn += added_penalties * graph.penalty
    penalties = turn // graph.penalty if turn >= graph.penalty else signed(0)
    return Passage(turn + weight, clock_s, penalties, factor)


@inline
def pass_seed(graph: TimedGraph, seed: np.record, is_origin: bool, clock_s: float) -> Passage:
    """Travel between a seed's state and the trip's end. It was made for the graph's own weights.

    The tag of an origin's seed is its edge, and that of a target's is its arc.
    """
    if seed.tag == NONE or seed.cost >= INFINITY:
        return Passage(seed.cost, clock_s, signed(0), 1.0)
    arc, edge, weight, usual_s = signed(NONE), signed(seed.tag), seed.cost, seed.duration
    if not is_origin:
        arc, edge = edge, signed(graph.arc_edge[edge])
        weight, usual_s = weight - graph.turn_weight[arc], usual_s - graph.delay_s[arc]
    skipped_s = graph.duration_s[edge] - usual_s if is_origin else 0.0
    is_far_end = is_origin != (graph.direction == FORWARD)
    if is_far_end and _has_timed_cost(graph, edge):  # `lower_far_seeds` may have changed its cost.
        weight = _usual_weight(graph, edge, skipped_s, usual_s)
    return pass_part(graph, arc, edge, weight, skipped_s, usual_s, clock_s, False)


@helper
def lower_far_seeds(graph: TimedGraph, seeds: Array) -> None:
    """Give the seeds that a search ends at their least costs, since a heuristic reads those."""
    for seed in seeds:
        if seed.tag == NONE or seed.cost >= INFINITY:
            continue
        edge, turn, usual_s = signed(seed.tag), signed(0), seed.duration
        if graph.direction == FORWARD:
            edge, turn = signed(graph.arc_edge[seed.tag]), graph.turn_weight[seed.tag]
            usual_s -= graph.delay_s[seed.tag]
        if _has_timed_cost(graph, edge):
            factor = math.inf
            for row in range(len(graph.factors)):
                factor = min(factor, graph.factors[row, edge])
            skipped_s = 0.0 if graph.direction == FORWARD else graph.duration_s[edge] - usual_s
            least = _usual_weight(graph, edge, skipped_s, usual_s) * factor
            seed.cost = turn + signed(least) if least < INFINITY else INFINITY


@inline
def _has_timed_cost(graph: TimedGraph, edge: int) -> bool:
    return bool(graph.costs_follow_speeds and graph.duration_s[edge] > 0)


@helper
def _usual_weight(graph: TimedGraph, edge: int, skipped_s: float, usual_s: float) -> int:
    """The weight at the usual speeds of a part of an edge, given as for `drive_part`."""
    share = usual_s / graph.duration_s[edge]
    if has_sections(graph, edge):
        share = 0.0
        for step in range(graph.first_section[edge + 1] - graph.first_section[edge]):
            section, part_s = section_on_way(graph, edge, step, skipped_s, usual_s)
            share += graph.sections[section].cost_per_s * part_s
    return signed(np.rint(graph.open_weight[edge] * share))


@helper
def time_seeds(graph: TimedGraph, seeds: Array, clock_s: float) -> None:
    """Give the seeds that a search starts from their costs, and their clocks as durations."""
    for seed in seeds:
        passage = pass_seed(graph, seed, graph.direction == FORWARD, clock_s)
        seed.cost, seed.duration, seed.penalties = passage[0], passage[1], passage[2]


@helper
def start_clocks(workspace: Workspace, seeds: Array) -> None:
    """Call this before a search from seeds that have been through `time_seeds`."""
    for seed in seeds:
        cheapest = cheapest_seed(seeds, signed(seed.state), None)
        set_measure(workspace.measures[seed.state], seeds[cheapest])


@expand.register(TimedGraph)
def _relax_timed_arcs(
    graph: TimedGraph, workspace: Workspace, heuristic: Any, rule: QueueRule, state: int, limit: int
) -> int:
    frontier, here = workspace.frontiers[FORWARD], workspace.measures[unsigned(state)]
    first_arc, end_arc = signed(graph.first_out[state]), signed(graph.first_out[state + 1])
    cost_here = frontier.labels[unsigned(state)].cost
    if here.duration > graph.last_clock_s:
        return signed(0)
    for arc in range(first_arc, end_arc):
        passage, head = pass_arc(graph, state, arc, here.duration), signed(graph.head[arc])
        cost, label = cost_here + passage.weight, frontier.labels[unsigned(head)]
        if cost < limit and (label.slot == UNSEEN or cost < label.cost):
            target, direction = workspace.heuristic_target, signed(FORWARD)
            prefetch(graph.first_out, head)
            prefetch(workspace.measures, head)
            relax(frontier, heuristic, target, rule, direction, head, cost, state)
            _prefetch_arcs(graph, frontier, head, passage.clock_s)
            if label.cost == cost:  # Some orders of the queue keep the first way.
                there = workspace.measures[unsigned(head)]
                there.length = here.length + graph.length_m[graph.edge[arc]]
                there.duration = passage.clock_s
                there.penalties = here.penalties + passage.penalties
    return end_arc - first_arc


@inline
def _prefetch_arcs(graph: TimedGraph, frontier: Frontier, state: int, clock_s: float) -> None:
    """Start loading what expanding a state will read. A good heuristic has it expanded next."""
    row = signed(graph.row[unsigned(period_at(graph, clock_s))])
    for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
        edge = signed(graph.edge[arc])
        prefetch(frontier.labels, graph.head[arc])
        prefetch(graph.edge_weight, edge)
        prefetch(graph.duration_s, edge)
        prefetch(graph.length_m, edge)
        prefetch(graph.factors, row * graph.factors.shape[1] + edge)


@cheapest_end.register(TimedGraph)
def _cheapest_timed_end(
    graph: TimedGraph, workspace: Workspace, ends: Array, state: int
) -> tuple[int, int]:
    best, least = signed(NONE), signed(INFINITY)
    for index in range(len(ends)):
        if ends[index].state == state:
            clock_s = workspace.measures[state].duration
            weight = pass_seed(graph, ends[index], graph.direction != FORWARD, clock_s).weight
            if weight < least:
                best, least = index, weight
    return best, least


@parent_arc.register(TimedGraph)
def _timed_parent_arc(graph: TimedGraph, workspace: Workspace, parent: int, state: int) -> int:
    """The arc by which a state got its label. Weights are compared only among parallel arcs."""
    best, clock_s = signed(NONE), workspace.measures[parent].duration
    for arc in range(signed(graph.first_out[parent]), signed(graph.first_out[parent + 1])):
        if graph.head[arc] == state and (
            best == NONE or _is_lighter(graph, parent, arc, best, clock_s)
        ):
            best = arc
    return forward_arc(graph, best)


@helper
def _is_lighter(graph: TimedGraph, state: int, arc: int, rival: int, clock_s: float) -> bool:
    return (
        pass_arc(graph, state, arc, clock_s).weight < pass_arc(graph, state, rival, clock_s).weight
    )
