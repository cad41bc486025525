"""The iterations that lead to equilibrium.

The *relative gap* measures how far from it a solution is: the share of the total cost that would be
saved if every trip had its shortest path, at the costs as they stand.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.search.hierarchy.customizable import CchTopology
from routing.services.assignment.delays import Traffic, set_flows
from routing.services.assignment.pairs import SnappedDemand
from routing.services.assignment.paths import PathList, PathSets, add_flows, load_remaining_demand
from routing.services.assignment.shifting import ShiftMemory, shift_flows
from routing.services.assignment.shortest_paths import (
    BlockSearch,
    CongestedHierarchy,
    SearchSpaces,
    TurnCosts,
    search_block,
)
from routing.services.assignment.warm_start import UsedPaths, inherited_paths
from routing.support.arrays import Array
from routing.support.progress import progress

MAX_PATH_EDGES = 400_000_000
"""How many edges the first paths of all pairs may have together. Each takes 4 bytes."""

_MAX_COST = 1e150  # Sums of flows times costs stay finite below this.
_LEAST_SAVING_AT_START = 1e-6  # This keeps rounding from finding an inherited path again.
_EDGES_FOR_ESTIMATE = 20_000_000  # So many show how long the paths of the other pairs will be.
# A new path must save this share of the last gap, or it is not worth its memory and time yet.
_LEAST_SAVING_PER_GAP = 0.05
# Flow is shifted until the paths at hand account for only this share of the last gap.
_EXCESS_LEFT = 0.05
_MAX_SHIFT_ROUNDS = 40
# Between two rounds over all pairs, so many visit only the pairs that had much to gain.
_PARTIAL_ROUNDS = 3


class Iteration(NamedTuple):
    gap: float
    total_cost: float


class Equilibrium(NamedTuple):
    """The solution after the last iteration, which may have stopped short of equilibrium."""

    traffic: Traffic
    path_sets: list[PathSets]
    """By block of the demand."""
    iterations: list[Iteration]
    inherited_nothing: bool
    """Whether there was an earlier solution, but none of its paths could be used."""


def find_equilibrium(
    context: QueryContext,
    demand: SnappedDemand,
    curves: Array,
    gap: float,
    max_iterations: int,
    earlier: UsedPaths | None,
) -> Equilibrium:
    """Iterate until the relative gap is at most `gap`. `curves` are by directed edge."""
    solver, iterations = _Solver(context, demand, curves, earlier), []
    inherited_nothing = earlier is not None and not solver.traffic.flow.any()
    with progress("Finding the equilibrium", 1) as advance:
        solver.load_all_demand()
        least_saving, shown = 0.0, 0.0
        while True:
            iteration = solver.add_cheaper_paths(max(least_saving, _LEAST_SAVING_PER_GAP * gap))
            iterations.append(iteration)
            if iteration.gap <= gap or len(iterations) == max_iterations:
                break
            solver.shift(_EXCESS_LEFT * iteration.gap * iteration.total_cost)
            least_saving = _LEAST_SAVING_PER_GAP * iteration.gap
            # The gap falls by about the same factor in each iteration.
            done = max(shown, math.log(iteration.gap) / math.log(gap))
            advance(done - shown)
            shown = done
    # Shifting leaves traces of rounding on the edges that have lost all their flow.
    solver.sum_flows()
    return Equilibrium(solver.traffic, solver.path_sets, iterations, inherited_nothing)


class _Solver:
    """The paths and the traffic so far, and the steps that improve them."""

    def __init__(
        self, context: QueryContext, demand: SnappedDemand, curves: Array, earlier: UsedPaths | None
    ) -> None:
        topology = context.scenario.cch_topology()
        if topology is None:
            raise InputError(
                "This graph is far more densely connected than roads are, so trips cannot be "
                "assigned to it.",
                "If it is a road network, give its nodes' coordinates.",
            )
        self._context, self._demand, self._blocks = context, demand, demand.blocks
        self._topology = topology.to(CchTopology)
        self._turn_costs = TurnCosts.of(context.scenario.weights)
        self._shift_memory = ShiftMemory.of_size(len(curves))
        self.traffic = Traffic.without_flow(curves)
        if earlier is None:
            no_paths = PathList.with_room(0, 0)
            self.path_sets = [
                PathSets.of(len(block.pairs.demand), block.direct_ways, no_paths)
                for block in self._blocks
            ]
        else:
            self.path_sets = inherited_paths(context, demand, self._turn_costs, earlier)
            self.sum_flows()

    def load_all_demand(self) -> None:
        """Put the demand that has no path yet on its shortest one."""
        pair_count = sum(len(block.pairs.demand) for block in self._blocks)
        pairs_done = edge_count = 0
        with progress("Routing", pair_count) as advance:
            searches = self._searches(self.traffic.cost.sum(), least_saving=_LEAST_SAVING_AT_START)
            for index, search in enumerate(searches):
                demand, sets = self._blocks[index].pairs.demand, self._add_paths(index, search)
                load_remaining_demand(sets, demand, self.traffic)
                pairs_done += len(demand)
                edge_count += len(sets.edges)
                if edge_count > _EDGES_FOR_ESTIMATE:
                    _require_room(pair_count, edge_count / pairs_done)
                advance(len(demand))
        self.sum_flows()

    def add_cheaper_paths(self, least_saving: float) -> Iteration:
        """Measure the gap, give the pairs their shortest paths, and drop the unused ones."""
        total_cost = excess_cost = 0.0
        max_edge_total = self.traffic.cost[self.traffic.flow > 0].sum()
        for index, search in enumerate(self._searches(max_edge_total, least_saving)):
            self._add_paths(index, search)
            total_cost += search.total_cost
            excess_cost += search.excess_cost
        return Iteration(excess_cost / total_cost if total_cost > 0 else 0.0, total_cost)

    def shift(self, max_excess: float) -> None:
        """Shift flow until trips pay at most so much more than on their pairs' cheapest paths."""
        choice_count = sum(
            np.count_nonzero(np.diff(sets.first_path) > 1) for sets in self.path_sets
        )
        for _ in range(_MAX_SHIFT_ROUNDS):
            excess = self._shift_once(least_excess=0.0)
            if excess <= max_excess:
                return
            for _ in range(_PARTIAL_ROUNDS):
                self._shift_once(least_excess=excess / choice_count)

    def sum_flows(self) -> None:
        """Work out the traffic from the paths."""
        flows = np.zeros(len(self.traffic.flow))
        for sets in self.path_sets:
            add_flows(sets, flows)
        set_flows(self.traffic, flows)

    def _shift_once(self, least_excess: float) -> float:
        arguments = self.traffic, self._shift_memory, least_excess
        return sum(shift_flows(sets, *arguments) for sets in self.path_sets)

    def _searches(self, max_edge_total: float, least_saving: float) -> Iterator[BlockSearch]:
        """The search of each block, at the present costs."""
        if not max_edge_total < _MAX_COST:
            raise InputError(
                "The delays are too large to be computed.",
                "Check that the demand and the capacities are for the same period, and the power.",
            )
        context, demand, path_sets = self._context, self._demand, iter(self.path_sets)
        congested = CongestedHierarchy.of(
            context, self._topology, demand, self.traffic.cost, self._turn_costs, max_edge_total
        )
        for group in demand.groups:
            spaces = SearchSpaces.of(context, congested, group.targets)
            blocks = (
                (congested, spaces, block.pairs, next(path_sets), least_saving)
                for block in group.blocks
            )
            yield from ThreadExecutor().map(search_block, context, blocks)

    def _add_paths(self, index: int, search: BlockSearch) -> PathSets:
        old = self.path_sets[index]
        self.path_sets[index] = PathSets.of(len(old.excess), old.as_list, search.cheaper_paths)
        return self.path_sets[index]


def _require_room(pair_count: int, edges_per_path: float) -> None:
    if pair_count * edges_per_path > MAX_PATH_EDGES:
        raise InputError(
            f"The routes of {pair_count:,} pairs have about {edges_per_path:,.0f} edges each, and "
            f"{MAX_PATH_EDGES:,} in all is the most.",
            "Merge zones, or leave out the pairs with next to no demand.",
        )
