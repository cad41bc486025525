"""Taking over the paths of an earlier solution, in a scenario that may have other roads or demand.

Each path is traced again from its origin's seeds, and is given up if it is no longer permitted. A
pair's other paths keep their shares of its demand.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.model import Turns
from routing.search.graph import INFINITY, NONE
from routing.services.assignment.pairs import EndSeeds, PairBlock, Pairs, SnappedDemand, add_ends
from routing.services.assignment.paths import PathList, PathSets
from routing.services.assignment.shortest_paths import TurnCosts
from routing.services.flows.demand import TripDemand
from routing.support.arrays import Array, joined_ranges, offsets, positions, take_rows
from routing.support.jit import helper, inline, kernel, pinned, signed


class UsedPaths(NamedTuple):
    """What a result keeps, so that another assignment can start from it."""

    blocks: list[tuple[TripDemand, PathSets]]
    edge_labels: Array
    """By directed edge. New links renumber the edges, but leave the labels of the others."""


class _Roads(NamedTuple):
    turns: Turns
    turn_costs: TurnCosts
    edge_weights: Array
    origins: EndSeeds
    targets: EndSeeds


def inherited_paths(
    context: QueryContext, demand: SnappedDemand, turn_costs: TurnCosts, earlier: UsedPaths
) -> list[PathSets]:
    """For each block of the demand, its direct ways and the earlier paths that still serve."""
    scenario = context.scenario
    labels = scenario.network_view.edge_labels
    if earlier.edge_labels is labels.by_edge:
        new_edge = np.arange(len(earlier.edge_labels), dtype=np.int32)
    else:
        new_edge = labels.find(earlier.edge_labels).astype(np.int32)
    roads = pinned(
        _Roads(
            scenario.network.turns,
            turn_costs,
            scenario.weights.edge,
            demand.origins,
            demand.targets,
        )
    )
    earlier_keys = [_pair_keys(trips) for trips, _ in earlier.blocks]
    all_sets = []
    for group in demand.groups:
        for block in group.blocks:
            paths, edges = _paths_of_same_pairs(block, earlier, earlier_keys)
            edges = new_edge[edges]
            count = _keep_permitted(roads, block.pairs, group.targets, paths, edges)
            inherited = PathList(paths[:count], edges)
            all_sets.append(PathSets.of(len(block.pairs.demand), block.direct_ways, inherited))
    return all_sets


def _pair_keys(trips: TripDemand) -> Array:
    """A number for each pair. Within a block they rise."""
    return np.asarray(trips.origins << 32 | trips.targets)


def _paths_of_same_pairs(
    block: PairBlock, earlier: UsedPaths, earlier_keys: list[Array]
) -> PathList:
    """Copies of the earlier paths that had flow, scaled to the block's demand."""
    keys, no_paths = _pair_keys(block.trips), PathList.with_room(0, 0)
    all_paths, all_edges, edge_count = [no_paths.paths], [no_paths.edges], 0
    for old_keys, (old_trips, old_sets) in zip(earlier_keys, earlier.blocks, strict=True):
        if old_keys[0] > keys[-1] or old_keys[-1] < keys[0]:
            continue
        old_pairs = positions(old_keys, keys)
        pairs = np.flatnonzero(old_pairs != NONE)
        first_path, rows = take_rows(old_sets.first_path, old_pairs[pairs])
        paths, pair_of_path = old_sets.paths[rows], pairs.repeat(np.diff(first_path))
        paths["flow"] *= block.trips.amounts[pair_of_path] / old_trips.amounts[paths["pair"]]
        paths["pair"] = pair_of_path
        paths = paths[(paths["flow"] > 0) & ~paths["is_direct"]]
        first_edge = edge_count + offsets(paths["stop"] - paths["start"])
        all_edges.append(old_sets.edges[joined_ranges(paths["start"], np.diff(first_edge))])
        paths["start"], paths["stop"], edge_count = first_edge[:-1], first_edge[1:], first_edge[-1]
        all_paths.append(paths)
    paths = np.concatenate(all_paths, dtype=no_paths.paths.dtype)
    return PathList(paths[np.argsort(paths["pair"], kind="stable")], np.concatenate(all_edges))


@kernel
def _keep_permitted(roads: _Roads, pairs: Pairs, targets: Array, paths: Array, edges: Array) -> int:
    """Move the paths that can still be travelled to the front, and count them."""
    count, first_seed = 0, roads.origins.first_seed
    for path in paths:
        origin, target = pairs.origin[path.pair], targets[pairs.target[path.pair]]
        for seed in range(first_seed[origin], first_seed[origin + 1]):
            if _trace(roads, seed, target, path, edges[path.start : path.stop]):
                paths[count] = path
                count += 1
                break
    return count


@helper
def _trace(roads: _Roads, origin_seed: int, target: int, path: np.record, edges: Array) -> bool:
    """Whether the edges lead from this seed to the target. If so, set the path's fixed costs."""
    origins, targets = roads.origins, roads.targets
    first_seed, end_seed = targets.first_seed[target], targets.first_seed[target + 1]
    if first_seed == end_seed:
        return False
    # Either all the seeds of a target have an edge, or none has.
    start = signed(origins.edge[origin_seed] != NONE)
    stop = len(edges) - signed(targets.edge[first_seed] != NONE)
    if start > stop or (start and edges[0] != origins.edge[origin_seed]):
        return False
    state, cost = signed(origins.seeds[origin_seed].state), 0.0
    penalties = signed(origins.seeds[origin_seed].penalties)
    for edge in edges[start:stop]:
        arc = _open_arc(roads, state, signed(edge))
        if arc == NONE:
            return False
        cost += roads.turn_costs.cost[arc]
        penalties += roads.turn_costs.penalties[arc]
        state = signed(roads.turns.arc_head[arc])
    for seed in range(first_seed, end_seed):
        if targets.seeds[seed].state == state and (
            stop == len(edges) or targets.edge[seed] == edges[stop]
        ):
            path.fixed_cost, path.penalties = cost, penalties + targets.seeds[seed].penalties
            add_ends(path, origins, origin_seed, targets, seed)
            return True
    return False


@inline
def _open_arc(roads: _Roads, state: int, edge: int) -> int:
    """The arc from a state into an edge, or NONE if there is none that may be taken."""
    turns = roads.turns
    for arc in range(signed(turns.first_arc[state]), signed(turns.first_arc[state + 1])):
        if turns.arc_edge[arc] == edge:
            is_open = roads.edge_weights[edge] < INFINITY and not roads.turn_costs.is_banned[arc]
            return arc if is_open else NONE
    return NONE
