"""The paths that some pairs use, each as a list of directed edges.

A path's cost is that of its edges, plus what no flow changes: turns, waits and connectors. A trip
may begin or end in mid-edge. It then pays for only a share of that edge, but counts in its flow as
a whole trip, as it does in `Router.flows`.
"""

from typing import NamedTuple

import numpy as np

from routing.services.assignment.delays import Traffic
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, pinned, signed, unsigned, view

PATH = np.dtype(
    [
        ("flow", "f8"),
        ("fixed_cost", "f8"),
        # The shares of the cost of its first and its last edge that the path does not travel.
        ("skipped_first", "f8"),
        ("skipped_last", "f8"),
        # Its edges are `edges[start:stop]`.
        ("start", "i4"),
        ("stop", "i4"),
        ("pair", "i4"),
        # How often it passes through a restricted road. That is no part of its cost.
        ("penalties", "i2"),
        # A direct way is kept even without flow, since no search would find it again.
        ("is_direct", "?"),
    ],
    align=True,
)


class PathList(NamedTuple):
    """Some PATH records in the order of their pairs, and their edges."""

    paths: Array
    edges: Array

    @classmethod
    def with_room(cls, path_count: int, edge_count: int) -> "PathList":
        return cls(np.zeros(path_count, PATH), np.empty(edge_count, np.int32))


class PathSets(NamedTuple):
    """The paths of a block of pairs, which are numbered from 0 within it."""

    paths: Array
    edges: Array
    first_path: Array
    """Pair p has the paths `first_path[p]:first_path[p + 1]`. One without a route has none."""
    shared_start: Array
    """By pair, how many edges all its paths begin with. Comparing the paths can skip those."""
    shared_end: Array
    """By pair, how many further edges they all end with."""
    excess: Array
    """By pair, how much more its trips paid than on its cheapest path, when last compared."""

    @classmethod
    def of(cls, pair_count: int, old: PathList, new: PathList) -> "PathSets":
        """The `new` paths, and the `old` ones that are still of use."""
        room = PathList.with_room(len(old.paths) + len(new.paths), len(old.edges) + len(new.edges))
        sets = cls(
            room.paths,
            room.edges,
            first_path=np.zeros(pair_count + 1, np.int32),
            shared_start=np.zeros(pair_count, np.int32),
            shared_end=np.zeros(pair_count, np.int32),
            excess=np.zeros(pair_count),
        )
        edge_count = _merge(pinned(sets), old.paths, old.edges, new.paths, new.edges)
        sets.paths.resize(sets.first_path[-1], refcheck=False)
        sets.edges.resize(edge_count, refcheck=False)
        return pinned(sets)

    @property
    def as_list(self) -> PathList:
        return PathList(self.paths, self.edges)


@view
def paths_of(sets: PathSets, pair: int) -> Array:
    return sets.paths[sets.first_path[pair] : sets.first_path[pair + 1]]


@inline
def path_cost(
    sets: PathSets, path: np.record, costs: Array, shared_start: int, shared_end: int
) -> float:
    """The cost of a path, without so many edges at its start and at its end."""
    edges, cost = sets.edges, path.fixed_cost
    for index in range(unsigned(path.start + shared_start), unsigned(path.stop - shared_end)):
        cost += costs[np.uint32(edges[index])]
    if path.stop > path.start:
        cost -= path.skipped_first * costs[edges[path.start]]
        cost -= path.skipped_last * costs[edges[path.stop - 1]]
    return cost  # type: ignore[no-any-return]


@kernel
def add_flows(sets: PathSets, flows: Array) -> None:
    """Add the flow of each path to the `flows` of its edges."""
    for path in sets.paths:
        flow = path.flow
        for edge in sets.edges[path.start : path.stop]:
            flows[np.uint32(edge)] += flow


@kernel
def load_remaining_demand(sets: PathSets, demand: Array, traffic: Traffic) -> None:
    """Put each pair's demand that is on none of its paths on the cheapest of them."""
    for pair in range(len(demand)):
        paths = paths_of(sets, pair)
        remaining, least_cost, cheapest = demand[pair], np.inf, 0
        for index in range(len(paths)):
            remaining -= paths[index].flow
            if len(paths) > 1:
                cost = path_cost(sets, paths[index], traffic.cost, signed(0), signed(0))
                if cost < least_cost:
                    least_cost, cheapest = cost, index
        if len(paths):
            paths[cheapest].flow = max(0.0, paths[cheapest].flow + remaining)


@kernel
def _merge(
    sets: PathSets, old_paths: Array, old_edges: Array, new_paths: Array, new_edges: Array
) -> int:
    """Fill the sets with the new paths and the old ones in use. Returns how many edges they have.

    Of a pair's paths, only those with the fewest penalties are kept.
    """
    old_index = new_index = path_count = edge_count = 0
    for pair in range(len(sets.excess)):
        first_new, least_penalties = new_index, np.iinfo(np.int16).max
        while new_index < len(new_paths) and new_paths[new_index].pair == pair:
            least_penalties = min(least_penalties, new_paths[new_index].penalties)
            new_index += 1
        first_old = old_index
        while old_index < len(old_paths) and old_paths[old_index].pair == pair:
            least_penalties = min(least_penalties, old_paths[old_index].penalties)
            old_index += 1
        for path in old_paths[first_old:old_index]:
            if path.penalties == least_penalties and (path.flow > 0 or path.is_direct):
                edge_count = _append(sets, path_count, edge_count, path, old_edges)
                path_count += 1
        for path in new_paths[first_new:new_index]:
            if path.penalties == least_penalties:
                edge_count = _append(sets, path_count, edge_count, path, new_edges)
                path_count += 1
        sets.first_path[pair + 1] = path_count
        _count_shared_edges(sets, pair)
    return edge_count


@inline
def _append(sets: PathSets, index: int, start: int, path: np.record, edges: Array) -> int:
    """Copy a path to this `index`, and its edges from `start` on. Returns where those stop."""
    source = edges[path.start : path.stop]
    copy = sets.edges[start : start + len(source)]
    for place in range(len(source)):
        copy[place] = source[place]
    sets.paths[index] = path
    sets.paths[index].start, sets.paths[index].stop = start, start + len(source)
    return start + len(source)


@inline
def _count_shared_edges(sets: PathSets, pair: int) -> None:
    paths, edges = paths_of(sets, pair), sets.edges
    if len(paths) < 2:
        return
    first = paths[0]
    shortest = at_start = at_end = signed(first.stop - first.start)
    for path in paths[1:]:
        shortest = min(shortest, path.stop - path.start)
        count, limit = 0, min(at_start, shortest)
        while count < limit and edges[path.start + count] == edges[first.start + count]:
            count += 1
        at_start, count, limit = count, 0, min(at_end, shortest)
        while count < limit and edges[path.stop - 1 - count] == edges[first.stop - 1 - count]:
            count += 1
        at_end = count
    sets.shared_start[pair], sets.shared_end[pair] = at_start, min(at_end, shortest - at_start)
