"""Putting demand on the paths of a hierarchy, without unpacking any of them.

A path leads up from its origin to a meeting state, and from there down to its target. Its demand
is put on the meeting state and on the bucket entry of the target. It is then pushed down the two
upward searches on to their links. At the very end, each shortcut hands its load to its halves.
"""

from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.services.flows.demand import DemandMatrix, TripDemand
from routing.services.flows.kernels import BlockDemand, Loads, load_targets, unload_shortcuts
from routing.support.arrays import Array, group_offsets
from routing.support.jit import pinned
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.bucket_kernels import BucketIndex
from routing.trips.many_to_many.reducer import Reducer


class PathLoads(Reducer):
    """Gives for each block its `Loads`, and its demand that found no route."""

    needs_paths = True

    def __init__(self, demand: DemandMatrix | None) -> None:
        self._demand = demand

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker gets only each block's share of the demand, as its input."""
        return PathLoads, (None,)

    def block_input(
        self, origins: TripEnds, targets: TripEnds, index: BucketIndex
    ) -> tuple[Array, str, int]:
        assert self._demand
        amounts = self._demand.block(origins.points, targets.points)
        return amounts, index.algorithm, len(index.buckets.costs)

    def start(
        self, context: QueryContext, block: Block, max_trips: int, block_input: Any
    ) -> BlockDemand:
        amounts, algorithm, entry_count = block_input
        amounts = np.require(amounts, requirements=["C", "A", "W"])
        loads = _no_loads(context, algorithm, entry_count)
        return BlockDemand(amounts, np.zeros(amounts.shape, bool), loads)

    def finish(self, accumulator: BlockDemand, block: Block) -> tuple[Loads, TripDemand]:
        amounts, is_routed, loads = accumulator
        rows, columns = np.nonzero(~is_routed & (amounts > 0))
        origins, targets = block.origins.points[rows], block.targets.points[columns]
        return loads, TripDemand(origins, targets, amounts[rows, columns])


class HierarchyLoads:
    """The sum of the blocks' loads, on its way down to the edges."""

    def __init__(self, context: QueryContext) -> None:
        self._context = context
        self.edges = np.zeros(len(context.scenario.weights.edge))
        self._algorithm: str | None = None
        self._links: Array | float = 0.0
        self._entries: Array | float = 0.0

    def add(self, index: BucketIndex, loads: Loads) -> None:
        self._algorithm = index.algorithm
        self.edges += loads.edges
        self._links += loads.links
        self._entries += loads.entries

    def finish_pass(self, index: BucketIndex, targets: TripEnds) -> None:
        """Push the loads of a pass's bucket entries down to their targets."""
        buckets, entry_loads, self._entries = index.buckets, np.asarray(self._entries), 0.0
        entries = np.flatnonzero(entry_loads)
        entries = entries[np.argsort(buckets.ends[entries], kind="stable")]
        first_entry = group_offsets(buckets.ends[entries], len(targets.snaps))
        states = buckets.states[entries]
        context, scenario = self._context, self._context.scenario
        with scenario.engine.workspace() as workspace:
            load_targets(
                workspace.scratch,
                planner.measured_method(scenario, index.algorithm).setup,
                context.connectors,
                targets.snaps,
                first_entry,
                states,
                entry_loads[entries],
                self._as_loads(),
            )

    def finish(self) -> Array:
        """The load of each directed edge."""
        if self._algorithm:
            scenario = self._context.scenario
            hierarchy = planner.measured_method(scenario, self._algorithm).path_finder
            unload_shortcuts(pinned(hierarchy), scenario.network.turns.arc_edge, self._as_loads())
        return self.edges

    def _as_loads(self) -> Loads:
        states = np.zeros(self._context.scenario.network.turns.state_count)
        return pinned(Loads(self.edges, np.asarray(self._links), np.zeros(0), states))


def _no_loads(context: QueryContext, algorithm: str, entry_count: int) -> Loads:
    hierarchy = planner.measured_method(context.scenario, algorithm).path_finder
    return Loads(
        edges=np.zeros(len(context.scenario.weights.edge)),
        links=np.zeros(len(hierarchy.other)),
        entries=np.zeros(entry_count),
        states=np.zeros(len(hierarchy.rank)),
    )
