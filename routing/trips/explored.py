"""Reading what a search explored out of the scratch memory that it left."""

from typing import NamedTuple

import numpy as np

from routing.engine.methods import SearchMethod
from routing.engine.scratch import Scratch
from routing.network.model import Network
from routing.network.shapes import stretches_of
from routing.network.trace import CLIMBED, EXPLORED, Climb, Trace, explored, rows_of
from routing.network.weights import graphs
from routing.search.best_first import Unidirectional
from routing.search.graph import INFINITY, NONE
from routing.search.hierarchy.query import Hierarchy
from routing.search.paths import arcs_between, links_between, unpacked
from routing.support.arrays import Array, owners
from routing.support.sphere import E7


class _Side(NamedTuple):
    """The states that one side reached, which in a hierarchy are ranks."""

    states: Array
    labels: Array
    rows: Array
    """EXPLORED, by state."""
    arcs: Array
    """Of the graph: those that lead to the states from their parents."""
    arc_owners: Array
    """The row of the state that each leads to."""


def read_trace(scratch: Scratch, method: SearchMethod) -> Trace:
    """The labels of the first trip's search, in the order of settling."""
    network, answer = scratch.network, scratch.answers[0]
    steps = scratch.space.trace[: answer["settled"]]
    seeds = scratch.sources[: answer["source_count"]], scratch.targets[: answer["target_count"]]
    side_count = 1 if isinstance(method.searcher, Unidirectional) else 2
    sides = [_read_side(scratch, method, steps, side) for side in range(side_count)]
    parts = [_roads(scratch, method, own, seeds[side], side) for side, own in enumerate(sides)]
    stretches, rows = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(rows["settled"].astype(np.uint32), kind="stable")  # -1 goes last
    return Trace(
        stretches.take(order),
        rows.take(order),
        [len(steps)],
        _points(network, _landmarks_for(network, method, seeds[0]["state"])),
        _climb(network, method, sides, answer["weight"]) if method.uses_hierarchy else None,
    )


def _read_side(scratch: Scratch, method: SearchMethod, steps: Array, side: int) -> _Side:
    frontier, weights = scratch.space.frontiers[side], method.plan.weights
    states = frontier.reached_states.astype(np.int64)
    labels = frontier.labels.take(states)
    rows = explored(states, labels, steps, side, weights.per_cost)
    children = np.flatnonzero(labels["parent"] != NONE)
    ends = labels["parent"][children], states[children]
    if method.uses_hierarchy:
        # A climb lists its states before it reaches them, and uses their bounds as flags.
        rows["opened"][children] = rows["settled"][rows_of(states, ends[0])] + 1
        rows["h"] = 0
        first_arc, arcs = unpacked(method.searcher, links_between(method.searcher, side, *ends))
        return _Side(states, labels, rows, arcs, children[owners(first_arc)])
    if count := len(method.landmarks):
        distances = method.searcher.heuristic.landmark_rows[states]
        gaps = distances - scratch.space.heuristic_target.landmark_rows[side, : 2 * count]
        widest = gaps.argmin(axis=1) if side else gaps.argmax(axis=1)  # as in `bounds.estimate`
        rows["landmark"] = np.where(rows["h"] > 0, widest % count, NONE)
    tails, heads = reversed(ends) if side else ends
    arcs = arcs_between(graphs(scratch.network, weights)[0], tails, heads)
    return _Side(states, labels, rows, arcs, children)


def _roads(
    scratch: Scratch, method: SearchMethod, own: _Side, seeds: Array, side: int
) -> tuple[Array, Array]:
    """The stretches that led one side to its states, and a row for each."""
    arc_edge, end = scratch.network.turns.arc_edge, scratch.ends[0, side]
    # A seed that is not a junction is reached along the part of an edge next to the trip's end.
    seeds = seeds[(seeds["tag"] != NONE) & (seeds["cost"] < INFINITY)]
    seed_states = method.searcher.rank[seeds["state"]] if method.uses_hierarchy else seeds["state"]
    roots = np.flatnonzero(own.labels["parent"] == NONE)
    root, seed = np.nonzero(own.states[roots, None] == seed_states)
    edge = arc_edge[seeds["tag"][seed]] if side else seeds["tag"][seed]
    at = np.where(edge & 1, 1 - end["fraction"], end["fraction"]) * (end["junction"] == NONE)
    near_end = stretches_of(edge, 0, at) if side else stretches_of(edge, at, 1)

    stretches = np.concatenate([near_end, stretches_of(arc_edge[own.arcs])])
    return stretches, own.rows.take(np.concatenate([roots[root], own.arc_owners]))


def _landmarks_for(network: Network, method: SearchMethod, sources: Array) -> Array:
    """Their states. Each large region has its own, and those of the trip's give its bounds."""
    if method.landmarks.size == len(method.landmarks):
        return method.landmarks.ravel()
    weights = method.plan.weights
    component = graphs(network, weights)[0].components(below_weight=weights.penalty)
    region = np.isin(component[method.landmarks], component[sources]).sum(axis=0).argmax()
    return method.landmarks[:, region]


def _climb(network: Network, method: SearchMethod, sides: list[_Side], weight: int) -> Climb:
    hierarchy = method.searcher
    summits, path_weight = _summits(hierarchy, sides[0], sides[1], weight)
    state_of_rank = np.empty_like(hierarchy.rank)
    state_of_rank[hierarchy.rank] = np.arange(len(hierarchy.rank))
    parts: list[Array] = []
    for own, summit in zip(sides, summits, strict=True):
        states = np.zeros(len(own.states), CLIMBED)
        states[list(EXPLORED.names or ())] = own.rows
        states["point"], states["rank"] = _points(network, state_of_rank[own.states]), own.states
        states["edge_count"] = np.bincount(own.arc_owners, minlength=len(states))
        has_parent = own.labels["parent"] != NONE
        parents = np.where(has_parent, rows_of(own.states, own.labels["parent"]), NONE)
        states["parent"] = parents + has_parent * sum(map(len, parts))
        while summit != NONE:
            states["on_path"][summit], summit = True, parents[summit]
        parts.append(states)
    cost = path_weight / method.plan.weights.per_cost
    return Climb(np.concatenate(parts), [cost], len(hierarchy.rank), len(hierarchy.core_costs))


def _summits(hierarchy: Hierarchy, up: _Side, down: _Side, weight: int) -> tuple[list[int], float]:
    """The row on each side at which the path leaves its climb, and the weight of that path.

    The rows are NONE if the direct way, of the given weight, was better.
    """
    floor = len(hierarchy.rank) - len(hierarchy.core_costs)
    ways_in, ways_out = (
        np.flatnonzero((own.states >= floor) & (own.rows["settled"] >= 0)) for own in (up, down)
    )
    # The climbs either meet in one state, or each ends at an entrance to the core.
    _, *meetings = np.intersect1d(up.states, down.states, return_indices=True)
    leaves = np.append(meetings[0], np.repeat(ways_in, len(ways_out)))
    joins = np.append(meetings[1], np.tile(ways_out, len(ways_in)))
    totals = up.labels["cost"][leaves] + down.labels["cost"][joins].astype(float)
    jumps = slice(len(meetings[0]), None)
    totals[jumps] += hierarchy.core_costs[
        up.states[leaves[jumps]] - floor, down.states[joins[jumps]] - floor
    ]
    if totals.min(initial=np.inf) > weight:
        return [NONE, NONE], float(weight)
    best = totals.argmin()
    return [leaves[best], joins[best]], float(totals[best])


def _points(network: Network, states: Array) -> Array:
    """Rows of lat, lon."""
    junctions = network.turns.first_state.searchsorted(states, "right") - 1
    return np.asarray(network.junctions.points_e7[junctions] / E7)
