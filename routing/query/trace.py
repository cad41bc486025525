"""Reading what a search explored out of the scratch memory that it left."""

import numpy as np

from routing.arrays import Array, owners
from routing.network.shapes import stretches_of
from routing.network.trace import EXPLORED, Trace
from routing.network.weights import graphs
from routing.query.methods import Method
from routing.query.scratch import Scratch
from routing.search.best_first import OneWay
from routing.search.graph import INFINITY, NONE
from routing.search.paths import arcs_between, links_between, unpacked
from routing.sphere import E7


def read_trace(scratch: Scratch, method: Method) -> Trace:
    """The labels of the first trip's search, in the order of settling."""
    network, answer = scratch.network, scratch.answers[0]
    steps = scratch.space.trace[: answer["settled"]]
    seeds = scratch.sources[: answer["source_count"]], scratch.targets[: answer["target_count"]]
    sides = range(1 if isinstance(method.searcher, OneWay) else 2)
    parts = [_read_side(scratch, method, seeds[side], steps, side) for side in sides]
    stretches, rows = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(rows["settled"].astype(np.uint32), kind="stable")  # -1 goes last
    junctions = network.turns.first_state.searchsorted(np.unique(method.landmarks), "right") - 1
    landmarks = network.junctions.points_e7[junctions] / E7
    return Trace(stretches.take(order), rows.take(order), len(steps), landmarks)


def _read_side(
    scratch: Scratch, method: Method, seeds: Array, steps: Array, side: int
) -> tuple[Array, Array]:
    frontier, weights, end = (
        scratch.space.frontiers[side],
        method.plan.weights,
        scratch.ends[0, side],
    )
    states, arc_edge = frontier.reached_states.astype(np.int64), scratch.network.turns.arc_edge
    labels = frontier.labels.take(states)
    rows = np.zeros(len(states), EXPLORED)
    rows["side"] = side
    rows["opened"], rows["settled"] = _timeline(states, steps, side)
    rows["opened"][labels["parent"] == NONE] = 0
    rows["g"] = labels["cost"] / weights.per_cost

    children = np.flatnonzero(labels["parent"] != NONE)
    ends = labels["parent"][children], states[children]
    # A seed that is not a junction is reached along the part of an edge next to the trip's end.
    seeds = seeds[(seeds["tag"] != NONE) & (seeds["cost"] < INFINITY)]
    if method.climbs:
        first_arc, arcs = unpacked(method.searcher, links_between(method.searcher, side, *ends))
        children, seed_states = children[owners(first_arc)], method.searcher.rank[seeds["state"]]
    else:
        arcs = arcs_between(graphs(scratch.network, weights)[0], *ends[:: -1 if side else 1])
        rows["h"], seed_states = labels["bound"] / weights.per_cost, seeds["state"]
    roots = np.flatnonzero(labels["parent"] == NONE)
    root, seed = np.nonzero(states[roots, None] == seed_states)
    edge = arc_edge[seeds["tag"][seed]] if side else seeds["tag"][seed]
    at = np.where(edge & 1, 1 - end["fraction"], end["fraction"]) * (end["junction"] == NONE)
    near_end = stretches_of(edge, 0, at) if side else stretches_of(edge, at, 1)

    stretches = np.concatenate([near_end, stretches_of(arc_edge[arcs])])
    return stretches, rows.take(np.concatenate([roots[root], children]))


def _timeline(states: Array, steps: Array, side: int) -> tuple[Array, Array]:
    """For the states of one side, in the order reached: when each was opened and settled."""
    own = np.flatnonzero(steps["side"] == side)
    by_step = np.searchsorted(steps["reached"][own], np.arange(len(states)), side="right")
    opened = np.append(own + 1, 0)[by_step]
    settled = np.full(len(states), -1)
    order = np.argsort(states)
    settled[order[np.searchsorted(states, steps["state"][own], sorter=order)]] = own
    return opened, settled
