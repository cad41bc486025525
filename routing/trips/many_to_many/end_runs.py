"""The bounded searcher's index, in which the ends on one edge are looked up together.

A *run* is some consecutive snaps whose seeds are at the same states. Finding an end costs more than
handing over its trips, and where places are dense, an edge has many. A run is known by its first
snap.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.search.graph import NONE
from routing.support.arrays import Array, group_offsets, stable_order
from routing.support.jit import inline, kernel, pinned, view
from routing.trips.many_to_many.blocks import ONLY, TripEnds
from routing.trips.many_to_many.end_index import EndIndex, seeds_of_snap


class EndRuns(NamedTuple):
    ends: EndIndex
    is_ordinary: Array
    """By snap, whether it serves every trip and meets no penalty. Any other is a run by itself."""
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
        is_ordinary = (ends.roles == ONLY) & (index.forced_counts == 0)
        run_of_snap, run_stops = np.empty((2, len(ends.snaps)), np.int32)
        by_snap = is_ordinary, run_of_snap, run_stops
        seeds = np.empty_like(index.seeds_by_snap)
        seeds = seeds[: _find_runs(index, context.scenario.weights.penalty, *by_snap, seeds)]
        states = seeds["state"].copy()
        first_seed = group_offsets(states, context.scenario.network.turns.state_count)
        return pinned(cls(index, *by_snap, first_seed, seeds.take(stable_order(states))))


def in_order_of_roads(ends: TripEnds) -> TripEnds:
    """The ends of each edge and of each junction come together, which makes the longest runs."""
    edges, junctions = (ends.snaps[field][ends.first_snap[:-1]] for field in ("edge", "junction"))
    return ends.take(stable_order(np.where(junctions == NONE, 2 * edges + 2, 2 * junctions + 1)))


@view
def seeds_at_state(runs: EndRuns, state: int) -> Array:
    first = runs.first_seed_at_state
    return runs.seeds_by_state[first[state] : first[state + 1]]


@kernel
def _find_runs(
    index: EndIndex,
    penalty: int,
    is_ordinary: Array,
    run_of_snap: Array,
    run_stops: Array,
    run_seeds: Array,
) -> int:
    """Fill in the arrays of `EndRuns`, with the seeds in the order of runs. Counts those seeds."""
    run = start = stop = 0  # The seeds of the present run are `run_seeds[start:stop]`.
    for snap in range(len(run_of_snap)):
        seeds = seeds_of_snap(index, snap)
        for seed in seeds:
            is_ordinary[snap] &= seed.cost < penalty
        may_join = snap > 0 and is_ordinary[snap] and is_ordinary[run]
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
