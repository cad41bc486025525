"""Telling quickly which few trips of a search the rules in `trip_rules.py` can bear on.

A trip is *special* if its ends are neighbours, so that it may have a direct way, or if both touch
a fragment, so that they may stay on it. Any other trip runs through the main network: it uses the
moved snap of a point that has one, and the path that the search has found.

Each snap has a few *keys*: the junctions beside it and beside its point's first snap, and one more
if that touches a fragment. A trip can be special only if its ends share a key.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import Scratch
from routing.network.weights import Weights
from routing.search.graph import NONE
from routing.snapping.seeds import write_seeds
from routing.support.arrays import Array, stable_order
from routing.support.jit import helper, inline, kernel, pinned, signed
from routing.trips.many_to_many.blocks import MOVED, TripEnds

KEYS_PER_SNAP = 5
_TOUCHES_FRAGMENT = (1 << 31) - 1


class EndsByKey(NamedTuple):
    """The snaps of one side, listed once for each of their keys."""

    keys: Array
    """In rising order."""
    snaps: Array

    @classmethod
    def of(cls, context: QueryContext, ends: TripEnds, direction: int) -> "EndsByKey":
        """For origins if `direction` is FORWARD, and otherwise for targets."""
        keys, scenario = np.empty((len(ends.snaps), KEYS_PER_SNAP), np.int32), context.scenario
        with scenario.engine.workspace() as workspace:
            weights = scenario.pinned_weights
            _write_all_keys(workspace.scratch, weights, pinned(ends), direction, keys)
        cells = np.flatnonzero(keys != NONE)
        cells = cells[stable_order(keys.ravel()[cells])]
        return cls(keys.ravel()[cells], cells // KEYS_PER_SNAP)


@kernel
def _write_all_keys(
    scratch: Scratch, weights: Weights, ends: TripEnds, direction: int, keys: Array
) -> None:
    for snap in range(len(keys)):
        write_keys(scratch, weights, ends, snap, direction, keys[snap])


@helper
def write_keys(
    scratch: Scratch, weights: Weights, ends: TripEnds, snap: int, direction: int, keys: Array
) -> None:
    """Write the `KEYS_PER_SNAP` keys of a snap, with NONE for those that it lacks."""
    for index in range(KEYS_PER_SNAP):
        keys[index] = NONE
    first_snap = snap - 1 if ends.roles[snap] == MOVED else snap
    for index in range(1 + snap - first_snap):
        record = ends.snaps[first_snap + index]
        keys[2 * index] = record.junction
        if record.junction == NONE and record.edge != NONE:
            keys[2 * index] = scratch.network.edges.head[2 * record.edge]
            keys[2 * index + 1] = scratch.network.edges.head[2 * record.edge + 1]
    record, seeds = ends.snaps[first_snap], scratch.sources
    touches_fragment = record.cut_off != 0
    for index in range(write_seeds(scratch.network, weights, record, direction, seeds)):
        touches_fragment |= weights.access.cut_off[seeds[index].state] != 0
    if touches_fragment:
        keys[KEYS_PER_SNAP - 1] = _TOUCHES_FRAGMENT


@inline
def mark_special(others: EndsByKey, keys: Array, is_special: Array, mark: bool) -> None:
    """Set or clear, in an array by snap of the other side, those that share one of these keys."""
    for key in keys:
        low, high = signed(0), len(others.keys)  # Find the key's first entry by binary search.
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if others.keys[middle] < key else (low, middle)
        while low < len(others.keys) and others.keys[low] == key:
            is_special[others.snaps[low]] = mark
            low += 1
