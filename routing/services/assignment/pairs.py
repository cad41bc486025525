"""The pairs that have a demand, and all about their ends that no flow changes.

This is worked out once: which snaps each pair uses, the seeds of those, and any direct way.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ranges
from routing.engine.scenario import Scenario
from routing.engine.scratch import Scratch
from routing.engine.workspace import collect_seeds
from routing.network.sections import duration_and_cost_shares, shares_between
from routing.network.weights import Weights
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.services.assignment.paths import PathList
from routing.services.flows.demand import TripDemand
from routing.snapping.seeds import direct_way
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array, offsets, rows_of_items
from routing.support.jit import inline, kernel, pinned, signed
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.trip_rules import complete_trip, is_used, write_end_seeds

_PAIRS_PER_BLOCK = 8192
_TARGETS_PER_GROUP = 4096  # The upward searches of so many targets are held at a time.
_SEEDS_PER_SNAP = 4  # This is a first guess.


class EndSeeds(NamedTuple):
    """The open seeds of all origins, or of all targets. Every field but the first is by seed."""

    first_seed: Array
    """Snap s has the seeds `first_seed[s]:first_seed[s + 1]`."""
    seeds: Array
    """SEED records, whose costs each iteration sets anew."""
    edge: Array
    """The directed edge between the seed's state and the end of the trip, or NONE."""
    share: Array
    """The share of that edge's cost that the trip travels."""
    fixed_cost: Array
    """What the seed costs apart from that edge and from its penalties."""


class Pairs(NamedTuple):
    """A block of pairs, in the order of their origins."""

    origin: Array
    """By pair, the origin's snap, as `EndSeeds` numbers it."""
    target: Array
    """By pair, the index of the target's snap among the `targets` of its group."""
    demand: Array


class PairBlock(NamedTuple):
    pairs: Pairs
    trips: TripDemand
    """The same pairs, by their positions among the user's origins and targets."""
    direct_ways: PathList


class PairGroup(NamedTuple):
    """The pairs that lead to some of the targets."""

    targets: Array
    """The snaps of those, as `EndSeeds` numbers them."""
    blocks: list[PairBlock]


class SnappedDemand(NamedTuple):
    origins: EndSeeds
    targets: EndSeeds
    groups: list[PairGroup]

    @classmethod
    def of(
        cls,
        context: QueryContext,
        origins: SnappedPoints,
        targets: SnappedPoints,
        trips: TripDemand,
    ) -> "SnappedDemand":
        """`trips` must have each pair once, in the order of their origins."""
        starts, ends = TripEnds.of(origins, FORWARD), TripEnds.of(targets, BACKWARD)
        fixed_weights, block = (
            _without_edge_weights(context),
            Block.of(context, FORWARD, starts, ends),
        )
        groups, group_of_trip = [], trips.targets // _TARGETS_PER_GROUP
        for group in np.flatnonzero(np.bincount(group_of_trip)):
            rows = np.flatnonzero(group_of_trip == group)
            group_trips = TripDemand._make(column[rows] for column in trips)
            groups.append(_pair_group(context, fixed_weights, block, group_trips))
        return cls(
            _end_seeds(context, fixed_weights, FORWARD, starts.snaps),
            _end_seeds(context, fixed_weights, BACKWARD, ends.snaps),
            groups,
        )

    @property
    def blocks(self) -> list[PairBlock]:
        return [block for group in self.groups for block in group.blocks]


@inline
def add_ends(
    path: np.record, origins: EndSeeds, origin_seed: int, targets: EndSeeds, target_seed: int
) -> None:
    """Add the fixed costs of two seeds to a PATH, and set what it skips of their edges."""
    path.fixed_cost += origins.fixed_cost[origin_seed] + targets.fixed_cost[target_seed]
    path.skipped_first = (
        0.0 if origins.edge[origin_seed] == NONE else 1 - origins.share[origin_seed]
    )
    path.skipped_last = 0.0 if targets.edge[target_seed] == NONE else 1 - targets.share[target_seed]


def _without_edge_weights(context: QueryContext) -> Weights:
    """Pinned weights in which open edges weigh nothing, so seeds have just their fixed cost."""
    weights = context.scenario.weights
    closed_parts = weights.closed_parts.copy()
    closed_parts["open_weight"] = np.where(closed_parts["open_weight"] < INFINITY, 0, INFINITY)
    edge_weights = np.where(weights.edge < INFINITY, 0, INFINITY)
    weights = weights._replace(edge=edge_weights, closed_parts=closed_parts)
    return Scenario(context.scenario.engine, weights, parent=context.scenario).pinned_weights


def _pair_group(
    context: QueryContext, fixed_weights: Weights, block: Block, trips: TripDemand
) -> PairGroup:
    count = len(trips.amounts)
    origin_snaps, target_snaps = np.empty((2, count), np.int64)
    slices = [slice(rows.start, rows.stop) for rows in ranges(count, _PAIRS_PER_BLOCK)]
    direct_ways, room = [], PathList.with_room(_PAIRS_PER_BLOCK, _PAIRS_PER_BLOCK)
    with context.scenario.engine.workspace() as workspace:
        for rows in slices:
            snaps = origin_snaps[rows], target_snaps[rows]
            points = trips.origins[rows], trips.targets[rows]
            _choose_snaps(workspace.scratch, fixed_weights, block, *points, *snaps)
            way_count = _write_direct_ways(workspace.scratch, fixed_weights, block, *snaps, *room)
            direct_ways.append(PathList(*(array[:way_count].copy() for array in room)))

    is_target = np.bincount(target_snaps) > 0
    target_index = (np.cumsum(is_target) - 1)[target_snaps]
    blocks = [
        PairBlock(
            pinned(Pairs(origin_snaps[rows], target_index[rows], trips.amounts[rows])),
            TripDemand._make(column[rows] for column in trips),
            ways,
        )
        for rows, ways in zip(slices, direct_ways, strict=True)
    ]
    return PairGroup(np.flatnonzero(is_target), blocks)


def _end_seeds(
    context: QueryContext, fixed_weights: Weights, direction: int, snaps: Array
) -> EndSeeds:
    seed_counts = np.zeros(len(snaps), np.int64)
    with context.scenario.engine.workspace() as workspace:
        arguments = workspace.scratch, fixed_weights, direction, context.connectors, snaps
        seeds = collect_seeds(
            lambda seeds: _write_open_seeds(*arguments, seed_counts, seeds),
            _SEEDS_PER_SNAP * len(snaps),
        )
    first_seed, edge = offsets(seed_counts), seeds["tag"].copy()
    has_edge, snap_of_seed = edge != NONE, rows_of_items(first_seed)
    if direction == BACKWARD:  # The tag of a target's seed is an arc.
        edge[has_edge] = context.scenario.network.turns.arc_edge[edge[has_edge]]
    fraction = snaps["fraction"][snap_of_seed].astype(float)
    position = np.where(edge & 1, 1 - fraction, fraction)
    sections = fixed_weights.sections
    share = shares_between(sections, "cost", edge, np.zeros(len(edge)), position)
    share = 1 - share if direction == FORWARD else share
    share[snaps["junction"][snap_of_seed] != NONE] = 1
    fixed_weight = seeds["cost"] - seeds["penalties"].astype(np.int64) * fixed_weights.penalty
    fixed_cost = fixed_weight / fixed_weights.per_cost
    return pinned(EndSeeds(first_seed, seeds, edge, np.where(has_edge, share, 0), fixed_cost))


@kernel
def _write_open_seeds(
    scratch: Scratch,
    weights: Weights,
    direction: int,
    connectors: bool,
    snaps: Array,
    seed_counts: Array,
    seeds: Array,
) -> int:
    """Write as many seeds as fit, and how many each snap has. Returns how many there are in all."""
    count = 0
    for snap in range(len(snaps)):
        first, written = count, scratch.sources
        seed_count = write_end_seeds(scratch, weights, snaps[snap], direction, connectors, written)
        for seed in written[:seed_count]:
            if seed.cost < INFINITY:
                if count < len(seeds):
                    seeds[count] = seed
                count += 1
        seed_counts[snap] = count - first
    return count


@kernel
def _choose_snaps(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    origins: Array,
    targets: Array,
    origin_snaps: Array,
    target_snaps: Array,
) -> None:
    """For each pair of points, write the two snaps between which its trips run."""
    first_start, first_end = block.ends[0].first_snap, block.ends[1].first_snap
    for pair in range(len(origins)):
        origin, target = origins[pair], targets[pair]
        origin_snaps[pair], target_snaps[pair] = first_start[origin], first_end[target]
        for start in range(first_start[origin], first_start[origin + 1]):
            for end in range(first_end[target], first_end[target + 1]):
                if is_used(scratch, weights, block, start, end, signed(FORWARD)):
                    origin_snaps[pair], target_snaps[pair] = start, end


@kernel
def _write_direct_ways(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    origin_snaps: Array,
    target_snaps: Array,
    paths: Array,
    edges: Array,
) -> int:
    """Write a path for each pair that has a direct way, and count those."""
    count, trip = 0, block.trip[0]
    for pair in range(len(origin_snaps)):
        trip.origin, trip.target, trip.weight = origin_snaps[pair], target_snaps[pair], INFINITY
        origin, target = block.ends[0].snaps[trip.origin], block.ends[1].snaps[trip.target]
        way = direct_way(scratch.network, weights, origin, target)
        if way.weight < INFINITY:
            complete_trip(scratch, weights, block, trip)
            path, has_edge = paths[count], trip.direct_edge != NONE
            path.pair, path.is_direct, path.fixed_cost = pair, True, trip.weight / weights.per_cost
            path.start, path.stop, edges[count] = count, count + has_edge, trip.direct_edge
            _, before = duration_and_cost_shares(weights.sections, way.edge, 0.0, way.start)
            _, after = duration_and_cost_shares(weights.sections, way.edge, way.end, 1.0)
            path.skipped_first, path.skipped_last = (before, after) if has_edge else (0.0, 0.0)
            count += 1
    return count
