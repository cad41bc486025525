"""What a search explored, in terms of roads."""

from dataclasses import dataclass

import numpy as np

from routing.arrays import Array, owners
from routing.engine.algorithms import Method
from routing.engine.scratch import Scratch, View
from routing.network.shapes import stretches_of
from routing.search.graph import NONE
from routing.search.trees import tree_arcs
from routing.sphere import E7

EXPLORED = np.dtype(
    [
        ("side", "i1"),  # 0 searches forward from the origin, 1 backward from the target
        ("opened", "i4"),  # how many states had been settled when this one joined the open list
        ("settled", "i4"),  # how many before this one, or -1 if it never was
        ("g", "f8"),  # in units of the route's cost, like h
        ("h", "f8"),
    ]
)


@dataclass(frozen=True)
class Trace:
    """A row for each stretch of road that led the search to a state.

    A hierarchy's shortcut gives a row for each edge that it stands for.
    """

    stretches: Array
    rows: Array
    step_count: int
    landmarks: Array
    """Rows of lat, lon."""

    @classmethod
    def joined(cls, traces: list["Trace"]) -> "Trace":
        """The searches of several legs, one after the other."""
        rows, steps = [], 0
        for trace in traces:
            rows.append(shifted := trace.rows.copy())
            shifted["opened"] += steps
            shifted["settled"][shifted["settled"] >= 0] += steps
            steps += trace.step_count
        stretches = np.concatenate([trace.stretches for trace in traces])
        return cls(stretches, np.concatenate(rows), steps, traces[0].landmarks)


def read_trace(
    method: Method,
    scratch: Scratch,
    view: View,
    ends: Array,
    seeds: tuple[Array, Array],
    steps: Array,
) -> Trace:
    """Collect a search's labels from the workspace, in the order of settling."""
    sides = range(2 if method.both_ways or method.hierarchy else 1)
    parts = [
        _read_side(method, scratch, view, ends[side], seeds[side], steps, side) for side in sides
    ]
    stretches, rows = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = np.argsort(rows["settled"].astype(np.uint32), kind="stable")  # -1 goes last

    network, states = scratch.network, np.zeros(0, int)
    if method.landmarks:
        states = np.unique(method.landmarks.states)
    junctions = np.searchsorted(network.turns.first_state, states, side="right") - 1
    return Trace(
        stretches[order], rows[order], len(steps), network.junctions.points_e7[junctions] / E7
    )


def _read_side(
    method: Method,
    scratch: Scratch,
    view: View,
    end: np.void,
    seeds: Array,
    steps: Array,
    side: int,
) -> tuple[Array, Array]:
    frontier, arc_edge = scratch.workspace.frontiers[side], view.roads.turns.arc_edge
    states = frontier.reached_states.astype(np.int64)
    labels = frontier.labels[states]
    rows = np.zeros(len(states), EXPLORED)
    rows["side"] = side
    rows["opened"], rows["settled"] = _timeline(states, steps, side)
    rows["opened"][labels["parent"] == NONE] = 0
    rows["g"] = labels["cost"] / scratch.network.meaning.weight_per_cost
    if not method.hierarchy:
        rows["h"] = labels["bound"] / scratch.network.meaning.weight_per_cost

    children = np.flatnonzero(labels["parent"] != NONE)
    first_arc, arcs = tree_arcs(
        method.hierarchy or view.graphs[0], side, labels["parent"][children], states[children]
    )
    # A seed that is not a junction is reached along the part of an edge next to the trip's end.
    seeds = seeds[seeds["tag"] != NONE]
    seed_states = method.hierarchy.rank[seeds["state"]] if method.hierarchy else seeds["state"]
    roots = np.flatnonzero(labels["parent"] == NONE)
    root, seed = np.nonzero(states[roots, None] == seed_states)
    edge = arc_edge[seeds["tag"][seed]] if side else seeds["tag"][seed]
    at = np.where(edge & 1, 1 - end["fraction"], end["fraction"]) * (end["junction"] == NONE)
    near_end = stretches_of(edge, 0, at) if side else stretches_of(edge, at, 1)

    stretches = np.concatenate([near_end, stretches_of(arc_edge[arcs])])
    return stretches, rows[np.concatenate([roots[root], children[owners(first_arc)]])]


def _timeline(states: Array, steps: Array, side: int) -> tuple[Array, Array]:
    """For the states of one side, in the order reached: when each was opened and settled."""
    own = np.flatnonzero(steps["side"] == side)
    by_step = np.searchsorted(steps["reached"][own], np.arange(len(states)), side="right")
    opened = np.append(own + 1, 0)[by_step]
    settled = np.full(len(states), -1)
    order = np.argsort(states)
    settled[order[np.searchsorted(states, steps["state"][own], sorter=order)]] = own
    return opened, settled
