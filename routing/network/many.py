"""Kernels that answer many trips between snapped points.

Answers are three planes: cost, length and duration, with NaN where there is no route.
"""

import math
from typing import NamedTuple

from routing.arrays import Array
from routing.jit import inline, kernel, signed
from routing.network.ends import Direct, RoadGraph, direct_way, seed_arrival, seed_departure
from routing.network.model import share_of
from routing.search.contraction import IN, OUT
from routing.search.frontier import Frontier
from routing.search.graph import INFINITY, NONE, cheapest_seed, lightest_arc
from routing.search.hierarchy import Hierarchy, query
from routing.search.tables import Buckets, measure_seed, measured_climb, read_buckets


class Buffers(NamedTuple):
    frontiers: tuple[Frontier, Frontier]
    sources: Array
    targets: Array
    path: Array
    trace: Array
    measures: Array
    """By state: a length and a duration."""


@kernel
def answer_pairs(
    roads: RoadGraph,
    hierarchy: Hierarchy,
    buffers: Buffers,
    origins: Array,
    destinations: Array,
    weight_per_cost: float,
    answers: Array,
) -> None:
    for index in range(len(origins)):
        origin, destination = origins[index], destinations[index]
        sources = buffers.sources[: seed_departure(roads, origin, buffers.sources)]
        targets = buffers.targets[: seed_arrival(roads, destination, buffers.targets)]
        direct = direct_way(roads, origin, destination)
        found = query(
            hierarchy, buffers.frontiers, sources, targets, direct.cost, buffers.path,
            buffers.trace[:0],
        )  # fmt: skip
        if found.source == NONE:
            length, duration = _measure_direct(roads, direct)
        else:
            length = sources[found.source].length + targets[found.target].length
            duration = sources[found.source].duration + targets[found.target].duration
            for link in buffers.path[: found.arc_count]:
                length += hierarchy.link_measures[link, 0]
                duration += hierarchy.link_measures[link, 1]
        _answer(answers, index, found.cost, weight_per_cost, length, duration)


@kernel
def measure_tree(
    roads: RoadGraph, labels: Array, sources: Array, trace: Array, measures: Array
) -> None:
    """Write the length and duration of the path to each state that a search settled."""
    for step in trace:
        state, parent = signed(step.state), signed(labels[step.state].parent)
        if parent == NONE:
            measure_seed(measures, state, sources[cheapest_seed(sources, state)])
            continue
        arc = lightest_arc(roads.graph, parent, state)
        edge, delay_s = roads.turns.arc_edge[arc], roads.turns.arc_delay_s[arc]
        measures[state, 0] = measures[parent, 0] + roads.costs.length_m[edge]
        measures[state, 1] = measures[parent, 1] + roads.costs.duration_s[edge] + delay_s


@kernel
def write_seed_notes(roads: RoadGraph, destinations: Array, first_target: int, notes: Array) -> int:
    """Write the destinations' notes for searches without a hierarchy, and count them."""
    count = 0
    for index in range(len(destinations)):
        for _ in range(seed_arrival(roads, destinations[index], notes[count:])):
            notes[count].tag = first_target + index
            count += 1
    return count


@kernel
def write_climb_notes(
    roads: RoadGraph,
    hierarchy: Hierarchy,
    buffers: Buffers,
    destinations: Array,
    first_target: int,
    notes: Array,
) -> int:
    """Write as many of the destinations' notes as there is room for. Returns their full number."""
    count, frontier, measures = 0, buffers.frontiers[1], buffers.measures
    for index in range(len(destinations)):
        ends = buffers.targets[: seed_arrival(roads, destinations[index], buffers.targets)]
        size = measured_climb(hierarchy, frontier, signed(IN), ends, buffers.trace, measures)
        for step in buffers.trace[:size]:
            if count < len(notes):
                note, state = notes[count], step.state
                note.state, note.tag = state, first_target + index
                note.cost = frontier.labels[state].cost
                note.length, note.duration = measures[state, 0], measures[state, 1]
            count += 1
    return count


@kernel
def answer_rows(
    roads: RoadGraph,
    hierarchy: Hierarchy,
    buffers: Buffers,
    origins: Array,
    destinations: Array,
    buckets: Buckets,
    best: Array,
    weight_per_cost: float,
    answers: Array,
) -> None:
    frontier, trace = buffers.frontiers[0], buffers.trace
    for row in range(len(origins)):
        ends = buffers.sources[: seed_departure(roads, origins[row], buffers.sources)]
        size = measured_climb(hierarchy, frontier, signed(OUT), ends, trace, buffers.measures)
        answer_row(
            roads, buffers, size, origins[row : row + 1], destinations, buckets, best,
            weight_per_cost, answers, row,
        )  # fmt: skip


@kernel
def answer_row(
    roads: RoadGraph,
    buffers: Buffers,
    trace_size: int,
    origin: Array,
    destinations: Array,
    buckets: Buckets,
    best: Array,
    weight_per_cost: float,
    answers: Array,
    row: int,
) -> None:
    """Finish a row from the measured forward search that the buffers hold."""
    for way in best:
        way.cost = INFINITY
    read_buckets(buckets, buffers.frontiers[0].labels, buffers.trace[:trace_size], best)
    for column in range(len(best)):
        way, direct = best[column], direct_way(roads, origin[0], destinations[column])
        if direct.cost <= way.cost:
            length, duration = _measure_direct(roads, direct)
        else:
            length = buffers.measures[way.state, 0] + buckets.measures[way.note, 0]
            duration = buffers.measures[way.state, 1] + buckets.measures[way.note, 1]
        cost = min(direct.cost, way.cost)
        _answer(answers, row * len(best) + column, cost, weight_per_cost, length, duration)


@inline
def _measure_direct(roads: RoadGraph, direct: Direct) -> tuple[float, float]:
    if direct.edge == NONE:
        return 0.0, 0.0
    costs, share = roads.costs, direct.end - direct.start
    return share_of(costs.length_m[direct.edge], share), share_of(
        costs.duration_s[direct.edge], share
    )


@inline
def _answer(
    answers: Array, index: int, weight: int, weight_per_cost: float, length: float, duration: float
) -> None:
    scale = 1.0 if weight < INFINITY else math.nan
    answers[0, index] = scale * weight / weight_per_cost
    answers[1, index], answers[2, index] = scale * length, scale * duration
