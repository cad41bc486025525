"""The kernel of `sweep_search.py`."""

from typing import Any, NamedTuple

from routing.engine.scratch import Scratch, SearchSetup
from routing.search.graph import FORWARD, NONE, set_measure
from routing.search.hierarchy.buckets import measured_upward_search
from routing.search.phast import (
    LANES,
    Sweep,
    SweepPaths,
    clear_paths,
    start_lane,
    sweep_lanes,
    sweep_one,
)
from routing.support.arrays import Array
from routing.support.jit import kernel, local_record, signed, unsigned
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.special_trips import (
    EndsByKey,
    mark_special,
    write_keys,
)
from routing.trips.many_to_many.trip_rules import hand_over, write_end_seeds


class SweepIndex(NamedTuple):
    algorithm: str
    sweep: Sweep
    """Its targets are the snaps of the pass's `others`."""
    by_key: EndsByKey


@kernel
def reduce_by_sweep(
    scratch: Scratch,
    setup: SearchSetup,
    block: Block,
    index: SweepIndex,
    paths: SweepPaths,
    first: int,
    width: int,
    keys: Array,
    is_special: Array,
    accumulator: Any,
) -> None:
    """Sweep from `width` snaps, which is 1 or LANES, and hand over their trips.

    They are the block's searched snaps from the `first` on, or as many as are left. `is_special`
    has a False for each snap of the other side, and `keys` is memory for those of each lane.
    """
    weights, direction, trip = setup.weights, block.direction, local_record(block.trip)
    snaps, sweep = block.ends[direction].snaps[first : first + width], index.sweep
    clear_paths(paths)
    for lane in range(len(snaps)):
        seed_count = write_end_seeds(
            scratch, weights, snaps[lane], direction, block.connectors != 0, block.seeds
        )
        seeds = block.seeds[:seed_count]
        state_count = measured_upward_search(setup.path_finder, scratch.search, direction, seeds)
        start_lane(sweep, paths, width, lane, scratch.search, state_count)
        write_keys(scratch, weights, block.ends[direction], first + lane, direction, keys[lane])
        mark_special(index.by_key, keys[lane], is_special, True)
    if width == LANES:
        sweep_lanes(sweep, paths)
    else:
        sweep_one(sweep, paths, signed(0), len(paths.cost))

    outer_end = direction if width == 1 else 1 - direction
    for other in range(len(is_special)):
        first_cell = signed(sweep.row_of_target[other]) * width
        for lane in range(len(snaps)):
            searched, cell = first + lane, unsigned(first_cell + lane)
            trip.origin = searched if direction == FORWARD else other
            trip.target = other if direction == FORWARD else searched
            trip.weight, trip.bucket_entry = paths.cost[cell], NONE
            set_measure(trip, paths.measures[cell])
            hand_over(scratch, weights, block, trip, is_special[other], outer_end, accumulator)
    for lane in range(len(snaps)):
        mark_special(index.by_key, keys[lane], is_special, False)
