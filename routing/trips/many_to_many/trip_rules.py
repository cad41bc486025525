"""What turns the cost between two snaps into a trip, whichever searcher has found it.

A searcher treats all snaps alike. For each pair it asks `is_used`, since a point that may move has
two snaps and a trip uses only one. Then it calls `complete_trip`, and hands the trip over.
`hand_over` does all three.
"""

from typing import Any

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.network.weights import Weights
from routing.search.graph import FORWARD, INFINITY, NONE, set_measure
from routing.snapping.connectors import add_connector, add_connectors
from routing.snapping.placement import explore_fragment, needed_moves
from routing.snapping.seeds import (
    direct_way,
    measure_direct_way,
    write_seeds,
)
from routing.support.arrays import Array
from routing.support.jit import helper, inline, signed, unsigned
from routing.trips.many_to_many.blocks import MOVED, ONLY, STAYING, Block
from routing.trips.many_to_many.reducer import add_trip


@helper
def write_end_seeds(
    scratch: Scratch,
    weights: Weights,
    snap: np.record,
    direction: int,
    connectors: bool,
    seeds: Array,
) -> int:
    """Write the seeds of an end, with its connector if that counts. Returns their number."""
    count = write_seeds(scratch.network, weights, snap, direction, seeds)
    if connectors:
        for seed in seeds[:count]:
            seed.cost = min(INFINITY, seed.cost + add_connector(scratch, weights, snap, seed))
    return count


@inline
def hand_over(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    trip: np.record,
    is_special: bool,
    outer_end: int,
    accumulator: Any,
) -> None:
    """Apply the rules to a trip that a search has found, and give it to the reducer.

    `trip` may be a `local_record`. `special_trips.py` tells whether it `is_special`, and
    `outer_end` is as for `is_used`.
    """
    origins, targets = block.ends
    trip.direct_edge = NONE
    if is_special:
        if not is_used(
            scratch, weights, block, signed(trip.origin), signed(trip.target), outer_end
        ):
            return
        _copy_trip(block.trip[0], trip)
        complete_trip(scratch, weights, block, block.trip[0])
        _copy_trip(trip, block.trip[0])
    elif (origins.roles[unsigned(trip.origin)] | targets.roles[unsigned(trip.target)]) & STAYING:
        return
    add_trip(accumulator, block, trip)


@inline
def _copy_trip(into: np.record, trip: np.record) -> None:
    """Field by field, which lets a local record stay in registers."""
    into.origin, into.target, into.weight = trip.origin, trip.target, trip.weight
    into.bucket_entry, into.direct_edge = trip.bucket_entry, trip.direct_edge
    set_measure(into, trip)


@inline
def is_used(
    scratch: Scratch, weights: Weights, block: Block, origin: int, target: int, outer_end: int
) -> bool:
    """Whether the trip between two points runs between these two of their snaps.

    `outer_end` is FORWARD if the caller's outer loop is over origins, and BACKWARD if over targets.
    It affects only the speed. This overwrites the scratch's seeds and its second frontier.
    """
    origins, targets = block.ends
    if origins.roles[unsigned(origin)] == ONLY and targets.roles[unsigned(target)] == ONLY:
        return True
    return _fits_needed_moves(scratch, weights, block, origin, target, outer_end)


@helper
def complete_trip(scratch: Scratch, weights: Weights, block: Block, trip: np.record) -> None:
    """Replace the path that a search has found, where a direct way beats it."""
    origins, targets = block.ends
    origin, target = origins.snaps[unsigned(trip.origin)], targets.snaps[unsigned(trip.target)]
    trip.direct_edge = NONE
    take_direct_way_if_cheaper(scratch, weights, origin, target, block.connectors != 0, trip)


@helper
def _fits_needed_moves(
    scratch: Scratch, weights: Weights, block: Block, origin: int, target: int, outer_end: int
) -> bool:
    origins, targets = block.ends
    origin_role, target_role = origins.roles[origin], targets.roles[target]
    # The rule looks at where the points were first snapped.
    first_origin = origin - 1 if origin_role == MOVED else origin
    first_target = target - 1 if target_role == MOVED else target
    outer_snap = first_origin if outer_end == FORWARD else first_target
    if block.last_explored[0] != 2 * outer_snap + outer_end:
        block.last_explored[0] = 2 * outer_snap + outer_end
        explore_fragment(scratch, weights, block.ends[outer_end].snaps[outer_snap], outer_end)
    moves = needed_moves(
        scratch, weights, origins.snaps[first_origin], targets.snaps[first_target], outer_end
    )
    origin_fits = origin_role == ONLY or (origin_role == MOVED) == (moves & NO_WAY_OUT != 0)
    target_fits = target_role == ONLY or (target_role == MOVED) == (moves & NO_WAY_IN != 0)
    return bool(origin_fits and target_fits)


@inline
def take_direct_way_if_cheaper(
    scratch: Scratch,
    weights: Weights,
    origin: np.record,
    target: np.record,
    connectors: bool,
    trip: np.record,
) -> None:
    """Replace a trip's figures by those of the direct way between two snaps, if that is best."""
    direct, answer = direct_way(scratch.network, weights, origin, target), scratch.answers[0]
    if direct.weight == INFINITY:
        return
    answer.weight = direct.weight
    measure_direct_way(scratch.network, weights, direct, answer)
    if connectors:
        add_connectors(scratch, weights, origin, target, answer)
    if answer.weight <= trip.weight:
        trip.weight, trip.bucket_entry = answer.weight, NONE
        trip.direct_edge = direct.edge if direct.start < direct.end else signed(NONE)
        set_measure(trip, answer)
