"""The bounded searcher's index, in which the ends on one edge are looked up together.

A *run* is some consecutive snaps whose seeds are at the same states. Finding an end costs more than
handing over its trips, and where places are dense, an edge has many. A run is known by its first
snap.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.weights import Weights
from routing.profiles.road_flags import FRAGMENT
from routing.search.graph import NONE
from routing.support.arrays import Array, group_offsets, stable_order
from routing.support.jit import inline, kernel, pinned, prefetch, view
from routing.trips.many_to_many.blocks import ONLY, TripEnds
from routing.trips.many_to_many.end_index import EndIndex, seeds_of_snap


class EndRuns(NamedTuple):
    ends: EndIndex
    is_ordinary: Array
    """By snap, whether it meets no penalty. Any other is a run by itself."""
    is_near_fragment: Array
    """By snap, see `near_fragment`. A run's snaps are alike in this, and in their role."""
    run_of_snap: Array
    run_stops: Array
    """By run, the first snap after it."""
    first_seed_at_state: Array
    seeds_by_state: Array
    """Seeds that stand for whole runs, with the least duration and the greatest cost among their
    snaps. A tag is a run."""

    @classmethod
    def of(cls, context: QueryContext, ends: TripEnds, search_direction: int) -> "EndRuns":
        """The pinned index of the ends that such searches look for. See `in_order_of_roads`."""
        index = EndIndex.of(context, 1 - search_direction, ends.snaps, search_direction)
        is_ordinary, is_near_fragment = index.forced_counts == 0, np.empty(len(ends.snaps), bool)
        run_of_snap, run_stops = np.empty((2, len(ends.snaps)), np.int32)
        by_snap = is_ordinary, is_near_fragment, run_of_snap, run_stops
        seeds = np.empty_like(index.seeds_by_snap)
        weights = context.scenario.pinned_weights
        seeds = seeds[: _find_runs(weights, pinned(ends), index, *by_snap, seeds)]
        states = seeds["state"].copy()
        first_seed = group_offsets(states, context.scenario.network.turns.state_count)
        return pinned(cls(index, *by_snap, first_seed, seeds.take(stable_order(states))))


def in_order_of_roads(ends: TripEnds) -> TripEnds:
    """The ends of each edge and of each junction come together, which makes the longest runs."""
    edges, junctions = (ends.snaps[field][ends.first_snap[:-1]] for field in ("edge", "junction"))
    return ends.take(stable_order(np.where(junctions == NONE, 2 * edges + 2, 2 * junctions + 1)))


@inline
def near_fragment(weights: Weights, ends: TripEnds, snap: int, seeds: Array) -> bool:
    """Whether a trip from or to this snap could stay on a fragment.

    A trip that has a path need ask `trip_rules.is_used` only if that holds of both its ends, and
    one of them has been moved. Where a snap that stays on its fragment has a path, it is the right
    one, and where the other end is far from any fragment, the moved one is.
    """
    edge = ends.snaps[snap].edge
    is_near = ends.roles[snap] != ONLY or ends.snaps[snap].cut_off != 0
    is_near |= edge != NONE and weights.access.flags[edge] & FRAGMENT != 0
    for seed in seeds:
        is_near |= weights.access.cut_off[seed.state] != 0
    return bool(is_near)


@view
def seeds_at_state(runs: EndRuns, state: int) -> Array:
    first = runs.first_seed_at_state
    return runs.seeds_by_state[first[state] : first[state + 1]]


@inline
def prefetch_seeds(runs: EndRuns, run: int) -> None:
    """Start loading the seeds of a run's first few snaps. Two seeds about fill a cache line."""
    for position in range(0, 6, 2):
        prefetch(runs.ends.seeds_by_snap, runs.ends.first_seed_of_snap[run] + position)


@kernel
def _find_runs(
    weights: Weights,
    ends: TripEnds,
    index: EndIndex,
    is_ordinary: Array,
    is_near_fragment: Array,
    run_of_snap: Array,
    run_stops: Array,
    run_seeds: Array,
) -> int:
    """Fill in the arrays of `EndRuns`, with the seeds in the order of runs. Counts those seeds."""
    run = start = stop = 0  # The seeds of the present run are `run_seeds[start:stop]`.
    for snap in range(len(run_of_snap)):
        seeds = seeds_of_snap(index, snap)
        for seed in seeds:
            is_ordinary[snap] &= seed.cost < weights.penalty
        is_near_fragment[snap] = near_fragment(weights, ends, snap, seeds)
        may_join = snap > 0 and is_ordinary[snap] and is_ordinary[run]
        may_join = may_join and is_near_fragment[snap] == is_near_fragment[run]
        may_join = may_join and ends.roles[snap] == ends.roles[run]
        if may_join and _have_same_states(seeds, run_seeds[start:stop]):
            for position, seed in enumerate(seeds):
                run_seed = run_seeds[start + position]
                run_seed.cost = max(run_seed.cost, seed.cost)
                run_seed.duration = min(run_seed.duration, seed.duration)
        else:
            run, start, stop = snap, stop, stop + len(seeds)
            for position, seed in enumerate(seeds):
                run_seeds[start + position] = seed
        run_of_snap[snap], run_stops[run] = run, snap + 1
    return stop


@inline
def _have_same_states(seeds: Array, other_seeds: Array) -> bool:
    are_same = len(seeds) == len(other_seeds)
    for position in range(len(seeds) if are_same else 0):
        are_same &= seeds[position].state == other_seeds[position].state
    return are_same
