"""Kernels that find each origin's few nearest targets, by one search from all of those."""

from typing import NamedTuple

import numpy as np

from routing.engine.scratch import Plan, Scratch
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.network.weights import Weights
from routing.search.frontier import UNSEEN, clear, open_count, pop, push, reach
from routing.search.graph import INFINITY, add_measure, arc_weight, set_measure
from routing.search.heuristics import BACKWARD, FORWARD
from routing.snapping.placement import flood
from routing.snapping.snapped_points import Side
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed
from routing.trips.meeting import PAIRS, Anchored, Met, add_pairs, measure_arc, meet, seed_from_door


class Nearest(NamedTuple):
    """By state: the ways to its few nearest targets."""

    labels: Array
    """Rows of seeds, the cheapest first, each tagged with its snap."""
    counts: Array
    """Rows of how many there are, and how many of those are final."""


@kernel
def start_labels(scratch: Scratch, targets: Anchored, nearest: Nearest) -> None:
    clear(scratch.space.frontiers[0])
    for entry in targets.seeds_by_state:
        snap, end = signed(entry.tag), targets.end_of_snap[entry.tag]
        # A target moves only for want of a way in.
        if snap == end or targets.side.snaps[end].cut_off & NO_WAY_IN:
            _offer_label(scratch, nearest, signed(entry.state), entry.cost, snap, entry)


@kernel
def spread_labels(scratch: Scratch, plan: Plan, nearest: Nearest, most_steps: int) -> bool:
    """Dijkstra's search backward, settling a state once for each label. False if unfinished."""
    frontier = scratch.space.frontiers[0]
    graph = plan.searcher.graphs[BACKWARD]
    step = scratch.answers[0]
    for _ in range(most_steps):
        if not open_count(frontier):
            return True
        state = pop(frontier)
        counts, labels = nearest.counts[state], nearest.labels[state]
        label = labels[counts[1]]
        counts[1] += 1
        if counts[1] < counts[0]:
            push(frontier, state, labels[counts[1]].cost)
        for arc in range(signed(graph.first_out[state]), signed(graph.first_out[state + 1])):
            head, cost = signed(graph.head[arc]), label.cost + arc_weight(graph, arc)
            if cost < INFINITY and nearest.counts[head, 1] < len(labels):
                measure_arc(scratch.network, plan.weights, signed(BACKWARD), arc, step)
                add_measure(step, label)
                _offer_label(scratch, nearest, head, cost, signed(label.tag), step)
    return False


@inline
def _offer_label(
    scratch: Scratch, nearest: Nearest, state: int, cost: int, snap: int, measure: np.record
) -> None:
    labels = nearest.labels[state]
    counts = nearest.counts[state]
    frontier = scratch.space.frontiers[0]
    slot = signed(counts[0])
    for index in range(counts[0]):
        slot = index if labels[index].tag == snap else slot
    if slot == counts[0] and slot < len(labels):
        counts[0] += 1
    else:  # it must beat its own label, or else the dearest
        slot = min(slot, len(labels) - 1)
        if cost >= labels[slot].cost:
            return
    while slot > counts[1] and labels[slot - 1].cost > cost:
        labels[slot] = labels[slot - 1]
        slot -= 1
    labels[slot].cost, labels[slot].tag = cost, snap
    set_measure(labels[slot], measure)
    if slot == counts[1]:
        if frontier.labels[state].slot == UNSEEN:
            reach(frontier, state)
        push(frontier, state, cost)


@kernel
def read_labels(
    scratch: Scratch, weights: Weights, origins: Side, targets: Anchored, nearest: Nearest,
    met: Met, found: Array, is_sure: Array,
) -> None:  # fmt: skip
    """Fill in each origin's row of `found` with its cheapest trips, as far as it has any.

    It is not sure if a label was of no use to it, and so may have kept a better one out.
    """
    side, count = signed(FORWARD), nearest.labels.shape[1]
    for row in range(len(origins.moved)):
        flood(scratch, weights, origins.snaps[row], side)
        met.counts[PAIRS], unseen = 0, signed(INFINITY)  # the least that one without a label costs
        moves = origins.moved[row] != row and origins.snaps[row].cut_off & NO_WAY_OUT
        for variant in range(2 if moves else 1):
            own = origins.moved[row] if variant else row
            seeds = seed_from_door(scratch, weights, origins.snaps[own], side, targets.connectors)
            for start in scratch.sources[:seeds]:
                size = nearest.counts[start.state, 0] if start.cost < INFINITY else 0
                for label in nearest.labels[start.state, :size]:
                    meet(met, signed(label.tag), start.cost + label.cost, start, label)
                if size == count:
                    unseen = min(unseen, start.cost + nearest.labels[start.state, -1].cost)
            add_pairs(scratch, weights, side, origins, row, own, targets, met)

        pairs = met.pairs[: met.counts[PAIRS]]
        for rank in range(min(count, len(pairs))):
            best = 0
            for index in range(1, len(pairs)):
                best = index if pairs[index].cost < pairs[best].cost else best
            found[row, rank], pairs[best].cost = pairs[best], np.inf
        is_sure[row] = unseen == INFINITY or found[row, -1].cost <= unseen / weights.per_cost
