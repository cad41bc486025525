"""Reading what a search explored out of the scratch memory that it left."""

from typing import NamedTuple

import numpy as np

from routing.engine.methods import SearchMethod
from routing.engine.scratch import Scratch
from routing.network.model import Network
from routing.network.shapes import stretches_of
from routing.network.trace import (
    EXPLORED_STATE,
    HIERARCHY_STATE,
    HierarchyTrace,
    SearchTrace,
    explored_states,
    rows_of,
)
from routing.network.weights import search_graphs
from routing.search.algorithms import key_factors
from routing.search.graph import INFINITY, NONE
from routing.search.hierarchy.structure import Hierarchy
from routing.search.hub_labels.query import load_labels
from routing.search.hub_labels.structure import HubLabels
from routing.search.paths import arcs_between, links_between, unpack_links
from routing.support.arrays import Array, rows_of_items
from routing.support.jit import pinned
from routing.support.sphere import E7


class _Explored(NamedTuple):
    """The states that the search in one direction reached. In a hierarchy they are ranks."""

    states: Array
    labels: Array
    rows: Array
    """An EXPLORED_STATE record for each of the states."""
    arcs: Array
    """The arcs of the graph that lead to the states from their parents, with shortcuts unpacked."""
    arc_owners: Array
    """For each of those arcs, the row of the state that it leads to."""


def read_trace(scratch: Scratch, method: SearchMethod) -> SearchTrace:
    """What the search of the first trip explored, in the order of settling."""
    network, answer = scratch.network, scratch.answers[0]
    steps = scratch.search.trace[: answer["settled"]]
    seeds = scratch.sources[: answer["source_count"]], scratch.targets[: answer["target_count"]]
    if isinstance(method.path_finder, HubLabels):
        _load_hub_labels(scratch, method, seeds)
    direction_count = 2 if method.both_ways else 1
    searches = [
        _read_direction(scratch, method, steps, direction) for direction in range(direction_count)
    ]
    parts = [
        _roads(scratch, method, search, seeds[direction], direction)
        for direction, search in enumerate(searches)
    ]
    stretches, rows = (np.concatenate(column) for column in zip(*parts, strict=True))
    # A state that was never settled has -1, which as an unsigned number goes last.
    order = np.argsort(rows["settled"].astype(np.uint32), kind="stable")
    return SearchTrace(
        stretches.take(order),
        rows.take(order),
        [len(steps)],
        _points(network, _landmarks_for(network, method, seeds[0]["state"])),
        method.hierarchy and _upward_searches(network, method, searches, answer["weight"]),
        both_ways=method.both_ways,
        key_factors=(1, 1) if method.both_ways else key_factors(method.path_finder.rule),
    )


def _load_hub_labels(scratch: Scratch, method: SearchMethod, seeds: tuple[Array, Array]) -> None:
    """A query of hub labels searches nothing. Its labels stand in for the two upward searches."""
    workspace, step_count = scratch.search, 0
    for direction, frontier in enumerate(workspace.frontiers):
        step_count += load_labels(
            pinned(method.path_finder),
            workspace,
            pinned(frontier),
            direction,
            seeds[direction],
            workspace.trace[step_count:],
        )


def _read_direction(
    scratch: Scratch, method: SearchMethod, steps: Array, direction: int
) -> _Explored:
    frontier, weights = scratch.search.frontiers[direction], method.setup.weights
    states = frontier.reached_states.astype(np.int64)
    labels = frontier.labels.take(states)
    rows = explored_states(states, labels, steps, direction, weights.per_cost)
    children = np.flatnonzero(labels["parent"] != NONE)
    ends = labels["parent"][children], states[children]
    if hierarchy := method.hierarchy:
        # An upward search lists states before it reaches them, and has flags in their estimates.
        rows["opened"][children] = rows["settled"][rows_of(states, ends[0])] + 1
        rows["h"] = 0
        first_arc, arcs = unpack_links(hierarchy, links_between(hierarchy, direction, *ends))
        return _Explored(states, labels, rows, arcs, children[rows_of_items(first_arc)])
    if count := len(method.landmarks):
        distances = method.path_finder.heuristic.landmark_rows[states]
        gaps = distances - scratch.search.heuristic_target.landmark_rows[direction, : 2 * count]
        # This finds the landmark that gave each state its estimate.
        widest = gaps.argmin(axis=1) if direction else gaps.argmax(axis=1)
        rows["landmark"] = np.where(rows["h"] > 0, widest % count, NONE)
    tails, heads = reversed(ends) if direction else ends
    arcs = arcs_between(search_graphs(scratch.network, weights)[0], tails, heads)
    return _Explored(states, labels, rows, arcs, children)


def _roads(
    scratch: Scratch, method: SearchMethod, search: _Explored, seeds: Array, direction: int
) -> tuple[Array, Array]:
    """The stretches that led one direction's search to its states, and a row for each."""
    arc_edge, end = scratch.network.turns.arc_edge, scratch.ends[0, direction]
    # A seed that is not a junction is reached along the part of an edge next to the trip's end.
    seeds = seeds[(seeds["tag"] != NONE) & (seeds["cost"] < INFINITY)]
    seed_states = method.hierarchy.rank[seeds["state"]] if method.hierarchy else seeds["state"]
    roots = np.flatnonzero(search.labels["parent"] == NONE)
    root, seed = np.nonzero(search.states[roots, None] == seed_states)
    edge = arc_edge[seeds["tag"][seed]] if direction else seeds["tag"][seed]
    share = np.where(edge & 1, 1 - end["fraction"], end["fraction"]) * (end["junction"] == NONE)
    near_end = stretches_of(edge, 0, share) if direction else stretches_of(edge, share, 1)

    stretches = np.concatenate([near_end, stretches_of(arc_edge[search.arcs])])
    return stretches, search.rows.take(np.concatenate([roots[root], search.arc_owners]))


def _landmarks_for(network: Network, method: SearchMethod, sources: Array) -> Array:
    """The states of the landmarks that served the trip. Each large region has its own."""
    if method.landmarks.size == len(method.landmarks):
        return method.landmarks.ravel()
    weights = method.setup.weights
    component = search_graphs(network, weights)[0].components(below_weight=weights.penalty)
    region = np.isin(component[method.landmarks], component[sources]).sum(axis=0).argmax()
    return method.landmarks[:, region]


def _upward_searches(
    network: Network, method: SearchMethod, searches: list[_Explored], weight: int
) -> HierarchyTrace:
    hierarchy = method.hierarchy
    assert hierarchy
    turning_points, path_weight = _turning_points(hierarchy, searches[0], searches[1], weight)
    state_of_rank = np.empty_like(hierarchy.rank)
    state_of_rank[hierarchy.rank] = np.arange(len(hierarchy.rank))
    parts: list[Array] = []
    for search, row in zip(searches, turning_points, strict=True):
        states = np.zeros(len(search.states), HIERARCHY_STATE)
        states[list(EXPLORED_STATE.names or ())] = search.rows
        states["point"], states["rank"] = (
            _points(network, state_of_rank[search.states]),
            search.states,
        )
        states["edge_count"] = np.bincount(search.arc_owners, minlength=len(states))
        has_parent = search.labels["parent"] != NONE
        parents = np.where(has_parent, rows_of(search.states, search.labels["parent"]), NONE)
        states["parent"] = parents + has_parent * sum(map(len, parts))
        while row != NONE:
            states["on_path"][row], row = True, parents[row]
        parts.append(states)
    cost = path_weight / method.setup.weights.per_cost
    return HierarchyTrace(
        np.concatenate(parts), [cost], len(hierarchy.rank), len(hierarchy.core_costs)
    )


def _turning_points(
    hierarchy: Hierarchy, forward: _Explored, backward: _Explored, weight: int
) -> tuple[list[int], float]:
    """The row in each direction at which the path leaves the upward search, and its weight.

    The rows are NONE if the direct way, of the given weight, was better.
    """
    core_start = len(hierarchy.rank) - len(hierarchy.core_costs)
    entrances, exits = (
        np.flatnonzero((search.states >= core_start) & (search.rows["settled"] >= 0))
        for search in (forward, backward)
    )
    # The two searches either meet in one state, or each ends at an entrance to the core.
    _, *meetings = np.intersect1d(forward.states, backward.states, return_indices=True)
    leaves = np.append(meetings[0], np.repeat(entrances, len(exits)))
    joins = np.append(meetings[1], np.tile(exits, len(entrances)))
    totals = forward.labels["cost"][leaves] + backward.labels["cost"][joins].astype(float)
    jumps = slice(len(meetings[0]), None)
    totals[jumps] += hierarchy.core_costs[
        forward.states[leaves[jumps]] - core_start, backward.states[joins[jumps]] - core_start
    ]
    if totals.min(initial=np.inf) > weight:
        return [NONE, NONE], float(weight)
    best = totals.argmin()
    return [leaves[best], joins[best]], float(totals[best])


def _points(network: Network, states: Array) -> Array:
    """Where these states lie, as rows of lat, lon."""
    junctions = network.turns.first_state.searchsorted(states, "right") - 1
    return np.asarray(network.junctions.points_e7[junctions] / E7)
