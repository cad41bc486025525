"""Finding each pair's shortest path at the present costs, in a customizable hierarchy.

Each origin and each target has one upward search, whose states are its *search space*. A pair's
path goes through the best state that their spaces share. It is unpacked only if it is cheaper than
the paths that the pair has.

Searches add whole numbers, but a network's own weights would be too coarse for a small gap. So the
costs are scaled anew in each iteration, as finely as the dearest path allows.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import Scratch
from routing.network.model import Turns
from routing.network.weights import Weights, search_graphs
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE, cheapest_seed
from routing.search.hierarchy.customizable import CchTopology, customize
from routing.search.hierarchy.structure import Hierarchy, link_between
from routing.search.hierarchy.unpacking import unpack
from routing.search.hierarchy.upward import mark_stalled, upward_search
from routing.search.workspace import reverse_path
from routing.services.assignment.pairs import EndSeeds, Pairs, SnappedDemand, add_ends
from routing.services.assignment.paths import PathList, PathSets, path_cost, paths_of
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, pinned, signed, unsigned

# A path in use weighs at most about the first, and no edge more than the second. So one penalty
# outweighs any congestion, and a path can have two thousand of them before it reaches INFINITY.
_PATH_WEIGHT, _MAX_EDGE_WEIGHT, _PENALTY = 1 << 47, 1 << 49, 1 << 50

_ENTRY = np.dtype([("weight", "i8"), ("rank", "u4"), ("parent", "i4"), ("link", "i8")])
"""A state of a search space: the entry that it was reached from, and the link between them.

A state at which the search began has the parent NONE, and its seed in the place of the link.
"""

_ENTRIES_PER_SPACE, _EDGES_PER_PATH = 200, 64  # These are first guesses.

_unpack = helper(unpack)


class TurnCosts(NamedTuple):
    """By arc, the two parts of its turn's weight."""

    cost: Array
    penalties: Array
    is_banned: Array

    @classmethod
    def of(cls, weights: Weights) -> "TurnCosts":
        is_banned = weights.turn >= INFINITY
        penalties, weight = np.divmod(np.where(is_banned, 0, weights.turn), weights.penalty)
        return pinned(cls(weight / weights.per_cost, penalties.astype(np.int8), is_banned))


class CongestedHierarchy(NamedTuple):
    """All that the searches of one iteration share."""

    hierarchy: Hierarchy
    weight_per_cost: float
    edge_costs: Array
    turn_costs: TurnCosts
    origins: EndSeeds
    targets: EndSeeds

    @classmethod
    def of(
        cls,
        context: QueryContext,
        topology: CchTopology,
        demand: SnappedDemand,
        edge_costs: Array,
        turn_costs: TurnCosts,
        max_edge_total: float,
    ) -> "CongestedHierarchy":
        """Each pair must have a path whose edges cost `max_edge_total` or less, if it has any."""
        sides = demand.origins, demand.targets
        max_path_cost = max_edge_total + turn_costs.cost.sum()
        max_path_cost += sum(side.fixed_cost.max(initial=0) for side in sides)
        weight_per_cost = _PATH_WEIGHT / (max_path_cost or 1)

        def weigh(costs: Array, penalties: Array | int) -> Array:
            weights = np.minimum(costs * weight_per_cost + 0.5, _MAX_EDGE_WEIGHT).astype(np.int64)
            weights += penalties * np.int64(_PENALTY)
            return weights

        for side in sides:
            costs = side.fixed_cost + side.share * edge_costs[side.edge]
            side.seeds["cost"] = weigh(costs, side.seeds["penalties"])
        scenario = context.scenario
        # If edges could weigh nothing, a shortest path might include a round trip over them.
        edge_weights = np.maximum(weigh(edge_costs, 0), 1)
        edge_weights[scenario.weights.edge >= INFINITY] = INFINITY
        turn_weights = weigh(turn_costs.cost, turn_costs.penalties)
        turn_weights[turn_costs.is_banned] = INFINITY
        graph = search_graphs(scenario.network, scenario.weights)[0]
        graph = graph._replace(turn_weight=turn_weights, edge_weight=edge_weights)
        hierarchy = customize(topology, graph)
        return pinned(cls(hierarchy, weight_per_cost, edge_costs, turn_costs, *sides))


class SearchSpaces(NamedTuple):
    """Target t has the entries `first_entry[t]:first_entry[t + 1]`, in the order of their ranks."""

    first_entry: Array
    entries: Array

    @classmethod
    def of(
        cls, context: QueryContext, congested: CongestedHierarchy, targets: Array
    ) -> "SearchSpaces":
        state_count = len(congested.hierarchy.rank)
        first_entry = np.zeros(len(targets) + 1, np.int64)
        entries = np.empty(state_count + _ENTRIES_PER_SPACE * len(targets), _ENTRY)
        entry_of_rank, done = np.empty(state_count, np.int32), 0
        with context.scenario.engine.workspace() as workspace:
            arguments = workspace.scratch, congested, targets, entry_of_rank, first_entry
            while (done := _search_from_targets(*arguments, entries, done)) < len(targets):
                entries.resize(2 * len(entries), refcheck=False)
        return pinned(cls(first_entry, entries))


class BlockSearch(NamedTuple):
    """What searching has shown for a block of pairs."""

    cheaper_paths: PathList
    total_cost: float
    """What all its trips pay."""
    excess_cost: float
    """How much less they would pay if each had its shortest path, at the same costs."""


class _Memory(NamedTuple):
    origin_space: Array
    entry_of_rank: Array
    """By rank, its entry in `origin_space`, if it has one."""
    weight_of_rank: Array
    """By rank, the weight of that entry, or else INFINITY."""
    counts: Array
    """How many paths have been written, and how many edges."""
    sums: Array
    """The `total_cost` and the `excess_cost` so far."""


def search_block(
    context: QueryContext,
    congested: CongestedHierarchy,
    spaces: SearchSpaces,
    pairs: Pairs,
    sets: PathSets,
    least_saving: float,
) -> BlockSearch:
    """Find the paths that save over this share of the cost of their pair's cheapest one."""
    pair_count, state_count = len(pairs.demand), len(congested.hierarchy.rank)
    memory = pinned(
        _Memory(
            np.empty(state_count, _ENTRY),
            np.empty(state_count, np.int32),
            np.full(state_count, INFINITY),
            counts=np.zeros(2, np.int64),
            sums=np.zeros(2),
        )
    )
    paths, edges = PathList.with_room(pair_count, _EDGES_PER_PATH * pair_count)
    done = 0
    with context.scenario.engine.workspace() as workspace:
        arguments = workspace.scratch, congested, spaces, pairs, sets, least_saving, memory
        while (done := _search_pairs(*arguments, paths, edges, done)) < pair_count:
            edges.resize(2 * len(edges), refcheck=False)
    path_count, edge_count = memory.counts
    return BlockSearch(PathList(paths[:path_count], edges[:edge_count]), *memory.sums.tolist())


@kernel
def _search_from_targets(
    scratch: Scratch,
    congested: CongestedHierarchy,
    targets: Array,
    entry_of_rank: Array,
    first_entry: Array,
    entries: Array,
    start: int,
) -> int:
    """Write the targets' spaces from `start` on. Returns the first for which room may be short."""
    for target in range(start, len(targets)):
        room = entries[first_entry[target] :]
        if len(room) < len(entry_of_rank):
            return target
        first_entry[target + 1] = first_entry[target] + _write_search_space(
            scratch, congested, signed(BACKWARD), targets[target], entry_of_rank, room
        )
    return len(targets)


@helper
def _write_search_space(
    scratch: Scratch,
    congested: CongestedHierarchy,
    direction: int,
    snap: int,
    entry_of_rank: Array,
    entries: Array,
) -> int:
    """Write an entry for each state that a snap's search does not stall, and count them."""
    hierarchy, frontier, trace = (
        congested.hierarchy,
        scratch.search.frontiers[0],
        scratch.search.trace,
    )
    side = congested.origins if direction == FORWARD else congested.targets
    first_seed = side.first_seed[snap]
    seeds = side.seeds[first_seed : side.first_seed[snap + 1]]
    settled = upward_search(
        hierarchy, frontier, direction, seeds, len(hierarchy.rank), trace
    ).settled
    mark_stalled(hierarchy, frontier, direction, trace[:settled])
    count = 0
    for step in trace[:settled]:
        rank, label = signed(step.state), frontier.labels[step.state]
        if label.estimate:  # The state is stalled.
            continue
        entry, entry_of_rank[rank] = entries[count], count
        entry.rank, entry.weight = rank, label.cost
        if label.parent == NONE:
            entry.parent, entry.link = NONE, first_seed + cheapest_seed(seeds, rank, hierarchy.rank)
        else:
            entry.parent = entry_of_rank[label.parent]
            entry.link = link_between(hierarchy, signed(label.parent), direction, rank)
        count += 1
    return count


@kernel
def _search_pairs(
    scratch: Scratch,
    congested: CongestedHierarchy,
    spaces: SearchSpaces,
    pairs: Pairs,
    sets: PathSets,
    least_saving: float,
    memory: _Memory,
    paths: Array,
    edges: Array,
    start: int,
) -> int:
    """Search the pairs from `start` on. Returns the first whose path does not fit into `edges`."""
    weight_of_rank, origin_space = memory.weight_of_rank, memory.origin_space[:0]
    for pair in range(start, len(pairs.demand)):
        if pair == start or pairs.origin[pair] != pairs.origin[pair - 1]:
            for entry in origin_space:
                weight_of_rank[entry.rank] = INFINITY
            entry_count = _write_search_space(
                scratch,
                congested,
                signed(FORWARD),
                pairs.origin[pair],
                memory.entry_of_rank,
                memory.origin_space,
            )
            origin_space = memory.origin_space[:entry_count]
            for entry in origin_space:
                weight_of_rank[entry.rank] = entry.weight

        target = pairs.target[pair]
        target_space = spaces.entries[spaces.first_entry[target] : spaces.first_entry[target + 1]]
        least_weight, meeting = INFINITY, 0
        for index in range(unsigned(len(target_space))):
            weight = target_space[index].weight + weight_of_rank[target_space[index].rank]
            if weight < least_weight:
                least_weight, meeting = weight, signed(index)
        penalties = least_weight // _PENALTY
        shortest_cost = least_weight % _PENALTY / congested.weight_per_cost

        least_cost, total_cost, flow, old_penalties = np.inf, 0.0, 0.0, INFINITY // _PENALTY
        for path in paths_of(sets, pair):
            cost = path_cost(sets, path, congested.edge_costs, signed(0), signed(0))
            least_cost, old_penalties = min(least_cost, cost), signed(path.penalties)
            total_cost += path.flow * cost
            flow += path.flow
        if penalties > old_penalties or least_weight == INFINITY:
            shortest_cost = least_cost
        if penalties < old_penalties or shortest_cost < least_cost * (1 - least_saving):
            path = paths[memory.counts[0]]
            path.pair, path.penalties, path.start = pair, penalties, memory.counts[1]
            if not _write_path(scratch, congested, memory, target_space, meeting, path, edges):
                return pair
            memory.counts[0] += 1
            memory.counts[1] = path.stop
        if flow > 0:
            memory.sums[0] += total_cost
            memory.sums[1] += max(0.0, total_cost - flow * min(least_cost, shortest_cost))
    return len(pairs.demand)


@helper
def _write_path(
    scratch: Scratch,
    congested: CongestedHierarchy,
    memory: _Memory,
    target_space: Array,
    meeting: int,
    path: np.record,
    edges: Array,
) -> bool:
    """Complete a path that has its `start`, and write its edges. Returns whether they fit."""
    links, link_count = scratch.search.path, 0
    entry = memory.origin_space[memory.entry_of_rank[target_space[meeting].rank]]
    while entry.parent != NONE:
        links[link_count] = entry.link
        link_count += 1
        entry = memory.origin_space[entry.parent]
    origin_seed = entry.link
    reverse_path(links, link_count)
    entry = target_space[meeting]
    while entry.parent != NONE:
        links[link_count] = entry.link
        link_count += 1
        entry = target_space[entry.parent]
    target_seed = entry.link

    # The arcs are unpacked where their edges belong, and replaced by those one by one. The room
    # that unpacking needs beyond them is more than enough for the edges of the two seeds.
    origins, targets = congested.origins, congested.targets
    stop = path.start + (origins.edge[origin_seed] != NONE)
    arc_count = _unpack(congested.hierarchy, links[:link_count], edges[stop:])
    if arc_count == NONE:
        return False
    arcs = edges[stop : stop + arc_count]
    path.fixed_cost = _replace_arcs_by_edges(scratch.network.turns, congested.turn_costs, arcs)
    path.stop = stop + arc_count + (targets.edge[target_seed] != NONE)
    if origins.edge[origin_seed] != NONE:
        edges[path.start] = origins.edge[origin_seed]
    if targets.edge[target_seed] != NONE:
        edges[path.stop - 1] = targets.edge[target_seed]
    add_ends(path, origins, origin_seed, targets, target_seed)
    return True


@inline
def _replace_arcs_by_edges(turns: Turns, turn_costs: TurnCosts, arcs: Array) -> float:
    """Overwrite each arc with its directed edge, and return the cost of all their turns."""
    cost = 0.0
    for index in range(len(arcs)):
        arc = np.uint32(arcs[index])
        cost += turn_costs.cost[arc]
        arcs[index] = turns.arc_edge[arc]
    return cost
