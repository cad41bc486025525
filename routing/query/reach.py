"""The roads that can be entered within a time, and when."""

import numpy as np

from routing.arrays import Array
from routing.errors import NoRouteError
from routing.jit import kernel, pinned
from routing.network.model import NO_WAY_OUT, Network, require_coordinates
from routing.network.shapes import stretches_of
from routing.network.spatial import ON_THE_SPOT_M
from routing.network.weights import Weights
from routing.query import locations
from routing.query.job import Job
from routing.query.locations import Location
from routing.results.isochrone import Reach
from routing.results.trips import is_closed
from routing.results.waypoints import label, waypoint
from routing.search.graph import INFINITY, NONE, Graph, arc_weight
from routing.search.paths import run
from routing.search.workspace import Workspace


def reach_from(job: Job, origin: Location, limit_s: float) -> Reach:
    job = job._replace(scenario=job.scenario.by_time)
    if job.departure:
        return _lawful_reach(job, origin, limit_s)
    scenario, network, weights = job.scenario, job.scenario.network, job.scenario.weights
    location = locations.resolve(scenario.engine, origin)
    require_coordinates(network)
    snaps = locations.snap_one(job, location)
    snap = snaps[0]
    if snap["cut_off"] & NO_WAY_OUT:  # as for a trip to the main network
        locations.place(job, snaps, moves=True)
    if _is_shut_in(network, weights, snaps):
        raise NoRouteError(
            f"Nothing can be reached: {label(location)} lies on a road that is closed."
        )
    walks = job.connectors and snap["distance_m"] > ON_THE_SPOT_M
    walk_s = snap["distance_m"] * 3.6 / network.about.walking_kph if walks else 0.0

    searcher, entered = scenario.method("dijkstra").searcher, np.full(len(weights.edge), INFINITY)
    limit = int(min(max(0, limit_s - walk_s) * weights.per_cost + 1, INFINITY))
    with scenario.engine.query() as query:
        space = query.scratch.space
        sources = query.seeds(scenario.pinned_weights, snaps.repeat(2))[0]
        found = run(searcher, space, sources, sources[:0], limit, space.trace)
        _enter_edges(pinned(searcher.graph), space, found.settled, entered)

    first_edges = sources["tag"][(sources["tag"] != NONE) & (sources["cost"] < INFINITY)]
    first_starts = np.zeros(len(first_edges))
    if snap["junction"] == NONE:
        first_starts = np.where(first_edges & 1, 1 - snap["fraction"], snap["fraction"])
    else:
        entered[first_edges] = INFINITY
    edges = np.flatnonzero(entered < limit)
    stretches = stretches_of(np.append(first_edges, edges))
    stretches["start"][: len(first_edges)] = first_starts
    share = 1 - stretches["start"]
    stretches["length_m"] = network.edges.length_m[stretches["edge"]] * share
    stretches["duration_s"] = weights.duration_s[stretches["edge"]] * share
    start_s = walk_s + np.append(np.zeros(len(first_edges)), entered[edges] / weights.per_cost)
    start = (snap["lat"], snap["lon"]) if walks else (snap["road_lat"], snap["road_lon"])
    point = waypoint(network, location, snap)
    return Reach(point, (float(start[0]), float(start[1])), float(walk_s), stretches, start_s)


def _lawful_reach(job: Job, origin: Location, limit_s: float) -> Reach:
    from routing.query.departure import lawful
    from routing.query.timetable import Passage

    def passage(reach: Reach) -> Passage:
        leave_s = np.minimum(reach.start_s + reach.stretches["duration_s"], limit_s)
        return Passage(reach.stretches["edge"], reach.start_s, leave_s, is_path=False)

    return lawful(job, lambda own: reach_from(own, origin, limit_s), passage)


def _is_shut_in(network: Network, weights: Weights, snaps: Array) -> bool:
    junction, turns = snaps["junction"][0], network.turns
    if junction == NONE:
        return bool(is_closed(weights, snaps)[0])
    exits = turns.exits[turns.first_exit[junction] : turns.first_exit[junction + 1]]
    return len(exits) > 0 and bool((weights.edge[exits] == INFINITY).all())


@kernel
def _enter_edges(graph: Graph, space: Workspace, settled: int, entered: Array) -> None:
    """Note the least cost at which each open directed edge is entered from a settled state."""
    labels = space.frontiers[0].labels
    for step in space.trace[:settled]:
        for arc in range(graph.first_out[step.state], graph.first_out[step.state + 1]):
            edge = graph.edge[arc]
            if arc_weight(graph, arc) < INFINITY:
                entered[edge] = min(entered[edge], labels[step.state].cost + graph.turn_weight[arc])
