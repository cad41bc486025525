"""The kernels for trips during which a speed or a rule changes.

They search a `TimedGraph`. Its `setup.weights` are those of the usual speeds, so the seeds and the
stretches are first made as for any trip, and then timed. The *near* end of a trip is the one whose
time is known: the origin for a departure, and the target for an arrival.
"""

import math

import numpy as np

from routing.engine.scratch import Scratch, SearchSetup
from routing.network.model import rounded_share
from routing.network.sections import duration_and_cost_shares
from routing.network.weights import Weights
from routing.search.frontier import UNSEEN
from routing.search.graph import FORWARD, INFINITY, NONE
from routing.search.hierarchy.timed_potentials import set_sources
from routing.search.paths import find_path
from routing.search.time_dependent import (
    TimedGraph,
    drive_part,
    lower_far_seeds,
    pass_part,
    pass_seed,
    start_clocks,
    time_seeds,
)
from routing.snapping.boarding import boarding_wait_s
from routing.snapping.connectors import add_connectors, connector_length_m
from routing.snapping.placement import snap_stops
from routing.snapping.seeds import DirectWay, direct_way, seed_both_ends, write_seeds
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed
from routing.trips.one_to_one_kernels import (
    WITH_CONNECTORS,
    WITH_TRACE,
    add_stretch,
    write_leg_line,
    write_stretches,
)


@kernel
def answer_timed_trip(
    scratch: Scratch,
    setup: SearchSetup,
    snapping_weights: Weights,
    max_snap_m: float,
    clock_s: float,
    options: int,
) -> bool:
    """As `answer_trips` for the first row, whose near end is left or reached at this clock."""
    snap_stops(scratch, snapping_weights, scratch.ends[0], max_snap_m)
    source_count, target_count, direct = seed_both_ends(scratch, setup.weights, scratch.ends[0])
    return answer_timed_seeds(scratch, setup, source_count, target_count, direct, clock_s, options)


@kernel
def answer_timed_seeds(
    scratch: Scratch,
    setup: SearchSetup,
    source_count: int,
    target_count: int,
    direct: DirectWay,
    clock_s: float,
    options: int,
) -> bool:
    """As `answer_from_seeds`. The seeds are overwritten."""
    weights, graph, workspace = setup.weights, setup.path_finder.graph, scratch.search
    ends, answer, is_forward = scratch.ends[0], scratch.answers[0], graph.direction == FORWARD
    sources, targets = scratch.sources[:source_count], scratch.targets[:target_count]
    near_seeds, far_seeds = (sources, targets) if is_forward else (targets, sources)
    if options & WITH_CONNECTORS:
        clock_s += connector_s(scratch, ends[graph.direction])
    answer.source_count, answer.target_count = source_count, target_count
    answer.stretch_count = answer.point_count = answer.walked_m = 0

    time_direct_way(scratch, setup, direct, clock_s, answer)
    time_seeds(graph, near_seeds, clock_s)
    start_clocks(workspace, near_seeds)
    lower_far_seeds(graph, far_seeds)
    set_sources(setup.path_finder.heuristic, workspace.heuristic_target, near_seeds, clock_s)
    trace = workspace.trace[: len(workspace.trace) if options & WITH_TRACE else 0]
    limit = answer.weight if len(far_seeds) else signed(0)
    result = find_path(setup.path_finder, workspace, near_seeds, far_seeds, limit, trace)
    answer.settled, answer.relaxed = result.settled, result.relaxed
    answer.peak_open, answer.dropped = result.peak_open, result.dropped
    if result.source != NONE:
        arc_count = result.arc_count
        if arc_count + 2 > len(scratch.stretches):
            return False
        for index in range(arc_count):
            scratch.arcs[index] = workspace.path[index if is_forward else arc_count - 1 - index]
        near, far = near_seeds[result.source], far_seeds[result.target]
        source, target = (near, far) if is_forward else (far, near)
        write_stretches(scratch, weights, ends, source, arc_count, target, answer)
        cost, answer.weight = workspace.frontiers[FORWARD].labels[far.state].cost, INFINITY
        finish_if_cheaper(graph, cost, workspace.measures[far.state], far, clock_s, answer)
    elif answer.weight < INFINITY:
        add_stretch(scratch, weights, answer, direct.edge, direct.start, direct.end, signed(NONE))
    else:
        return True

    time_stretches(graph, weights.sections, scratch.stretches[: answer.stretch_count], clock_s)
    if options & WITH_CONNECTORS:
        add_connectors(scratch, weights, ends[0], ends[1], answer)
    return write_leg_line(scratch, ends, answer, options, signed(0))


@kernel
def time_stretches(graph: TimedGraph, sections: Array, stretches: Array, clock_s: float) -> bool:
    """Give the stretches of a path, as the usual speeds made them, their real times and costs.

    Returns False if a speed of 0 closes one of them at its time.
    """
    is_forward = graph.direction == FORWARD
    for index in range(len(stretches)):
        stretch = stretches[index if is_forward else len(stretches) - 1 - index]
        usual_s = stretch.duration_s - stretch.turn_s
        start_s = clock_s + stretch.turn_s if is_forward else clock_s
        edge = signed(stretch.edge)
        skipped, _ = duration_and_cost_shares(sections, edge, 0.0, stretch.start)
        end_s, factor = drive_part(graph, edge, skipped * graph.duration_s[edge], usual_s, start_s)
        if factor == math.inf:
            return False
        stretch.duration_s = stretch.turn_s + (end_s - start_s)
        if graph.costs_follow_speeds:
            stretch.cost *= factor
        clock_s += stretch.duration_s
    return True


@kernel
def write_timed_seeds(
    scratch: Scratch,
    setup: SearchSetup,
    snap: Array,
    connectors: bool,
    clock_s: float,
    seeds: Array,
) -> int:
    """Write the seeds of a near end, which is the only item of `snap`, and count them."""
    graph = setup.path_finder.graph
    count = write_seeds(scratch.network, setup.weights, snap[0], graph.direction, seeds)
    time_seeds(graph, seeds[:count], clock_s + connector_s(scratch, snap[0]) * connectors)
    return count


@kernel
def grow_timed_tree(scratch: Scratch, setup: SearchSetup, seeds: Array, limit: int) -> None:
    """Label the states that cost less than the limit, from seeds that have been timed."""
    workspace = scratch.search
    start_clocks(workspace, seeds)
    find_path(setup.path_finder, workspace, seeds, seeds[:0], limit, workspace.trace[:0])


@kernel
def answer_by_timed_tree(
    scratch: Scratch,
    setup: SearchSetup,
    near_snap: Array,
    far_snaps: Array,
    connectors: bool,
    clock_s: float,
    limit: int,
    answers: Array,
) -> None:
    """Write an ANSWER for each far end. Its weight is INFINITY unless it is below the limit.

    The tree must have been grown from the near end, with the same arguments.
    """
    network, weights, graph = scratch.network, setup.weights, setup.path_finder.graph
    workspace, near, is_forward = scratch.search, near_snap[0], graph.direction == FORWARD
    clock_s += connector_s(scratch, near) * connectors
    labels = workspace.frontiers[FORWARD].labels
    for index in range(len(far_snaps)):
        answer, far = answers[index], far_snaps[index]
        origin, target = (near, far) if is_forward else (far, near)
        direct = direct_way(network, weights, origin, target)
        time_direct_way(scratch, setup, direct, clock_s, answer)
        count = write_seeds(network, weights, far, 1 - graph.direction, scratch.targets)
        for seed in scratch.targets[:count]:
            if labels[seed.state].slot != UNSEEN:
                cost, there = labels[seed.state].cost, workspace.measures[seed.state]
                finish_if_cheaper(graph, cost, there, seed, clock_s, answer)
        if answer.weight >= limit:
            answer.weight = INFINITY
        if connectors:
            add_connectors(scratch, weights, origin, target, answer)


@helper
def finish_if_cheaper(
    graph: TimedGraph,
    cost: int,
    there: np.record,
    far_seed: np.record,
    clock_s: float,
    answer: np.record,
) -> None:
    """Write the figures of a path that ends with a seed, if it costs less than the answer does.

    The path set out at this clock, and has a `cost` and the measure `there` at the seed's state.
    """
    passage = pass_seed(graph, far_seed, graph.direction != FORWARD, there.duration)
    if cost + passage.weight < answer.weight:
        answer.weight, answer.length = cost + passage.weight, there.length + far_seed.length
        answer.duration = rounded_share(passage.clock_s - clock_s, 1.0)
        answer.penalties = there.penalties + passage.penalties


@helper
def time_direct_way(
    scratch: Scratch, setup: SearchSetup, direct: DirectWay, clock_s: float, answer: np.record
) -> None:
    """Write the figures of the direct way, whose weight is INFINITY if there is none then."""
    answer.weight, answer.length, answer.duration, answer.penalties = direct.weight, 0, 0, 0
    if direct.edge != NONE and direct.weight < INFINITY:
        network, edge, sections = scratch.network, direct.edge, setup.weights.sections
        skipped, _ = duration_and_cost_shares(sections, edge, 0.0, direct.start)
        share, _ = duration_and_cost_shares(sections, edge, direct.start, direct.end)
        edge_s, wait_s = (
            setup.weights.duration_s[edge],
            boarding_wait_s(network, edge, direct.start),
        )
        skipped_s, usual_s = skipped * edge_s - wait_s, rounded_share(edge_s, share) + wait_s
        graph, no_arc = setup.path_finder.graph, signed(NONE)
        passage = pass_part(graph, no_arc, edge, direct.weight, skipped_s, usual_s, clock_s, False)
        answer.weight, answer.duration = passage.weight, passage.clock_s - clock_s
        answer.length = rounded_share(network.edges.length_m[edge], direct.end - direct.start)


@inline
def connector_s(scratch: Scratch, snap: np.record) -> float:
    return connector_length_m(snap) * 3.6 / scratch.network.about.walking_kph
