"""The roads that can be entered within a time, and when."""

import math
from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.engine import locations
from routing.engine.core import Job
from routing.engine.locations import Location, Waypoint
from routing.engine.scratch import Scratch, View
from routing.errors import InputError
from routing.jit import kernel
from routing.network.ends import RoadGraph
from routing.network.model import FRAGMENT, require_coordinates
from routing.network.shapes import stretches_of
from routing.search.graph import INFINITY, NONE


class Reach(NamedTuple):
    origin: Waypoint
    stretches: Array
    """To the end of each edge, however long that takes."""
    start_s: Array

    def within(self, limit_s: float) -> tuple[Array, Array]:
        """The stretches, cut where the time runs out, and when each is entered."""
        rows = np.flatnonzero(self.start_s < limit_s)
        stretches, start_s = self.stretches.take(rows), self.start_s[rows]
        share = (limit_s - start_s) / np.maximum(stretches["duration_s"], limit_s - start_s)
        stretches["end"] -= (1 - share) * (stretches["end"] - stretches["start"])
        stretches["length_m"] *= share
        stretches["duration_s"] *= share
        return stretches, start_s


def reach_from(job: Job, origin: Location, limit_s: float) -> Reach:
    engine, changes, limit_m = job
    network, location = engine.network, locations.resolve(engine, origin)
    require_coordinates(network)
    if not network.meaning.penalty and np.isnan(network.costs.duration_s).any():  # never for OSM
        raise InputError("This graph lacks travel times. Give its edges travel_time, in seconds.")
    with engine.scratch.borrow() as scratch:
        view = scratch.view(changes)
        snaps = locations.snap(engine, view, [location], limit_m)
        stretches, start_s = _search(scratch, view, snaps, limit_s)
        # As a route would, leave a fragment only if it does not lead to the main network.
        rows, moved = locations.onto_main_network(engine, view, snaps, limit_m)
        if len(rows) and (network.edges.flags[stretches["edge"] >> 1] & FRAGMENT).all():
            whole = _search(scratch, view, snaps, math.inf)[0]
            if (network.edges.flags[whole["edge"] >> 1] & FRAGMENT).all():
                snaps = moved
                stretches, start_s = _search(scratch, view, snaps, limit_s)
    return Reach(Waypoint.of(network, location, snaps[0]), stretches, start_s)


def _search(scratch: Scratch, view: View, snaps: Array, limit_s: float) -> tuple[Array, Array]:
    network, roads, snap = scratch.network, view.roads, snaps[0]
    meaning = network.meaning
    limit = INFINITY
    if meaning.metric in ("time", "travel_time"):
        limit = int(min(limit_s * meaning.weight_per_cost + 1, INFINITY))
    sources, steps = scratch.measured_tree(view, snaps, limit)

    entered_s = np.full(len(roads.head), math.inf)
    labels, measures = scratch.buffers.frontiers[0].labels, scratch.buffers.measures
    _enter_edges(roads, steps, labels, measures, limit, entered_s)
    first_edges = sources["tag"][sources["tag"] != NONE]
    first_starts = np.zeros(len(first_edges))
    if snap["junction"] == NONE:
        first_starts = np.where(first_edges & 1, 1 - snap["fraction"], snap["fraction"])
    else:
        entered_s[first_edges] = math.inf
    edges = np.flatnonzero(entered_s < limit_s)

    stretches = np.concatenate([stretches_of(first_edges, first_starts), stretches_of(edges)])
    share = 1 - stretches["start"]
    stretches["length_m"] = roads.costs.length_m[stretches["edge"]] * share
    stretches["duration_s"] = roads.costs.duration_s[stretches["edge"]] * share
    return stretches, np.concatenate([np.zeros(len(first_edges)), entered_s[edges]])


@kernel
def _enter_edges(
    roads: RoadGraph,
    steps: Array,
    labels: Array,
    measures: Array,
    limit: int,
    entered_s: Array,
) -> None:
    """Note the earliest time at which each directed edge is entered from a settled state."""
    graph, turns = roads.graph, roads.turns
    for step in steps:
        for arc in range(graph.first_out[step.state], graph.first_out[step.state + 1]):
            edge = turns.arc_edge[arc]
            at_entry = labels[step.state].cost + graph.weight[arc] - roads.costs.weight[edge]
            if graph.weight[arc] < INFINITY and at_entry < limit:
                time_s = measures[step.state, 1] + turns.arc_delay_s[arc]
                entered_s[edge] = min(entered_s[edge], time_s)
