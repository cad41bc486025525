"""The kernels of `nearest_search.py`."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.forced_penalties import ReducedGraph, reduce_end_seeds
from routing.engine.scratch import Scratch
from routing.network.weights import Weights
from routing.search.frontier import UNSEEN, clear, open_count, pop, push, reach
from routing.search.graph import (
    BACKWARD,
    FORWARD,
    INFINITY,
    SEED,
    add_measure,
    arc_weight,
    set_measure,
)
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, pinned, signed, unsigned
from routing.trips.many_to_many.blocks import TRIP, Block
from routing.trips.many_to_many.end_index import EndIndex, measure_arc, snaps_beside
from routing.trips.many_to_many.reducer import add_trip
from routing.trips.many_to_many.trip_rules import complete_trip, is_used, write_end_seeds

# The columns of `NearestLabels.counts`.
_FOUND, _SETTLED = 0, 1


class NearestLabels(NamedTuple):
    """For each state, the paths to its k nearest targets, by their reduced weights."""

    reduced: ReducedGraph
    targets: EndIndex
    labels: Array
    """A row of k SEED records for each state, the cheapest first. A tag is a target's snap."""
    counts: Array
    """For each state, how many labels it has, and how many of those are final."""

    @classmethod
    def empty(cls, reduced: ReducedGraph, targets: EndIndex, k: int) -> "NearestLabels":
        state_count = len(reduced.potentials)
        labels, counts = np.empty((state_count, k), SEED), np.zeros((state_count, 2), np.int32)
        return pinned(cls(reduced, targets, labels, counts))


class ReachedTargets(NamedTuple):
    """Memory for the targets that one origin's labels lead to."""

    best_paths: Array
    """By target's snap, a SEED record whose tag says whether it has been reached."""
    snaps: Array
    """Those that have been."""
    trips: Array
    """The TRIP records to them."""
    keys: Array
    """For each of those, its weight without penalties, or its reduced weight if that is more."""

    @classmethod
    def empty(cls, snap_count: int) -> "ReachedTargets":
        snaps, keys = np.empty((2, snap_count), np.int64)
        return pinned(cls(np.zeros(snap_count, SEED), snaps, np.empty(snap_count, TRIP), keys))


@kernel
def start_labels(scratch: Scratch, nearest: NearestLabels) -> None:
    clear(scratch.search.frontiers[0])
    for seed in nearest.targets.seeds_by_snap:
        _relax(scratch, nearest, signed(seed.state), seed.cost, signed(seed.tag), seed)


@kernel
def spread_labels(
    scratch: Scratch, weights: Weights, nearest: NearestLabels, max_steps: int
) -> bool:
    """Dijkstra's search backward, which settles a state once for each of its labels.

    Returns False if it is not finished after so many steps.
    """
    frontier, graph = scratch.search.frontiers[0], nearest.reduced.graph
    measure = scratch.answers[0]
    for _ in range(max_steps):
        if not open_count(frontier):
            return True
        state = pop(frontier)
        counts, labels = nearest.counts[state], nearest.labels[state]
        label = labels[counts[_SETTLED]]
        counts[_SETTLED] += 1
        if counts[_SETTLED] < counts[_FOUND]:
            push(frontier, state, labels[counts[_SETTLED]].cost)
        for arc in range(signed(graph.first_out[state]), signed(graph.first_out[state + 1])):
            head, cost = signed(graph.head[arc]), label.cost + arc_weight(graph, arc)
            if cost < INFINITY and nearest.counts[head, _SETTLED] < len(labels):
                measure_arc(scratch.network, weights, signed(BACKWARD), arc, measure)
                add_measure(measure, label)
                _relax(scratch, nearest, head, cost, signed(label.tag), measure)
    return False


@inline
def _relax(
    scratch: Scratch, nearest: NearestLabels, state: int, cost: int, target: int, measure: np.record
) -> None:
    """Keep a path from a state to a target, if it is among that state's k best so far."""
    labels, counts = nearest.labels[state], nearest.counts[state]
    frontier = scratch.search.frontiers[0]
    slot = signed(counts[_FOUND])
    for index in range(counts[_FOUND]):
        slot = index if labels[index].tag == target else slot
    if slot == counts[_FOUND] and slot < len(labels):
        counts[_FOUND] += 1
    else:
        # It must beat the label of the same target, or else the most costly one.
        slot = min(slot, len(labels) - 1)
        if cost >= labels[slot].cost:
            return
    while slot > counts[_SETTLED] and labels[slot - 1].cost > cost:
        labels[slot] = labels[slot - 1]
        slot -= 1
    labels[slot].cost, labels[slot].tag = cost, target
    set_measure(labels[slot], measure)
    if slot == counts[_SETTLED]:
        if frontier.labels[state].slot == UNSEEN:
            reach(frontier, state)
        push(frontier, state, cost)


@kernel
def reduce_by_labels(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    nearest: NearestLabels,
    reached: ReachedTargets,
    max_weight: int,
    max_duration_s: float,
    accumulator: Any,
    is_answered: Array,
) -> None:
    """Hand over the trips that each origin's labels lead to, if its k nearest are among them.

    They may not be, if a label was for a snap that the origin's trip does not use, and so kept a
    better one out. Nor are they, if a timed rule changes first: the two limits say when that is.
    """
    origins, k = block.ends[0], nearest.labels.shape[1]
    for row in range(len(origins.points)):
        # Up to this key, the labels lack no target and have the best path to each.
        trip_count, certain_weight = signed(0), max_weight
        for origin in range(origins.first_snap[row], origins.first_snap[row + 1]):
            trip_count, weight = _read_labels(
                scratch, weights, block, nearest, origin, reached, trip_count
            )
            certain_weight = min(certain_weight, weight)

        certain_count, is_in_time = 0, True
        for index in range(trip_count):
            if reached.keys[index] <= certain_weight:
                certain_count += 1
                is_in_time &= not reached.trips[index].duration >= max_duration_s
        is_answered[row] = is_in_time and (certain_count >= k or certain_weight == INFINITY)
        for index in range(trip_count if is_answered[row] else 0):
            if reached.keys[index] <= certain_weight:
                add_trip(accumulator, block, reached.trips[index])


@helper
def _read_labels(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    nearest: NearestLabels,
    origin: int,
    reached: ReachedTargets,
    trip_count: int,
) -> tuple[int, int]:
    """Append the trips from one snap to `reached.trips`.

    Returns how many trips there are now, and the least reduced weight that any other could have.
    """
    snap, k = block.ends[0].snaps[origin], nearest.labels.shape[1]
    direction, count, least_other_weight = signed(FORWARD), signed(0), signed(INFINITY)
    seed_count = write_end_seeds(
        scratch, weights, snap, direction, block.connectors != 0, block.seeds
    )
    origin_forced_count = reduce_end_seeds(nearest.reduced, block.seeds[:seed_count])
    for seed in block.seeds[:seed_count]:
        label_count = nearest.counts[seed.state, _FOUND] if seed.cost < INFINITY else 0
        labels = nearest.labels[seed.state]
        for label in labels[:label_count]:
            count = _keep_best(
                reached, count, signed(label.tag), seed.cost + label.cost, seed, label
            )
        if label_count == k:
            least_other_weight = min(least_other_weight, seed.cost + labels[k - 1].cost)
    # A target on the same edge may have a direct way, though no label leads to it.
    no_path = block.seeds[0]
    for edge_end in range(2):
        for target in snaps_beside(scratch.network, nearest.targets.by_junction, snap, edge_end):
            count = _keep_best(reached, count, signed(target), signed(INFINITY), no_path, no_path)

    for target in reached.snaps[:count]:
        path = reached.best_paths[target]
        path.tag = False
        if is_used(scratch, weights, block, origin, target, direction):
            trip = reached.trips[trip_count]
            forced = (origin_forced_count + nearest.targets.forced_counts[target]) * weights.penalty
            trip.origin, trip.target = origin, target
            trip.weight = path.cost + forced if path.cost < INFINITY else INFINITY
            set_measure(trip, path)
            complete_trip(scratch, weights, block, trip)
            if trip.weight < INFINITY:
                penalties = min(trip.penalties * weights.penalty, forced)
                reached.keys[trip_count] = trip.weight - penalties
                trip_count += 1
    return trip_count, least_other_weight


@inline
def _keep_best(
    reached: ReachedTargets, count: int, target: int, cost: int, first: np.record, second: np.record
) -> int:
    """Keep a path of two parts, if it is the best so far. Returns how many targets have one."""
    path = reached.best_paths[unsigned(target)]
    if not path.tag:
        reached.snaps[count] = target
        count += 1
    elif cost >= path.cost:
        return count
    path.tag, path.cost = True, cost
    set_measure(path, first)
    add_measure(path, second)
    return count
