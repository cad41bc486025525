"""The roads that can be reached from some locations within a time, or lead to them, and when."""

from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.engine.scratch import Plan, Scratch
from routing.errors import InputError, NoRouteError, RoutingError, one_of
from routing.io.tables.locations import as_rows, ids_of
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, require_coordinates
from routing.network.shapes import stretches_of
from routing.network.spatial import ON_THE_SPOT_M
from routing.profiles.access import CLOSED
from routing.search.best_first import Unidirectional
from routing.search.graph import INFINITY, NONE, arc_weight
from routing.search.heuristics import BACKWARD, FORWARD
from routing.search.paths import run
from routing.services.isochrone.result import Isochrone, Reach, checked_minutes
from routing.snapping import locations
from routing.snapping.points import Points
from routing.snapping.waypoints import ResolvedLocation, label, waypoint
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed
from routing.support.progress import progress
from routing.trips.trip_table import is_closed

_ORIGINS_PER_BLOCK = 8
_SCANS_PER_SORTED = 20  # sorting a number takes as long as looking at so many


def isochrone(
    context: QueryContext,
    given: Any,
    minutes: Any,
    direction: str,
    each: bool,
    workers: ThreadExecutor,
) -> Isochrone:
    limits = checked_minutes(minutes)
    side = ("from", "to").index(one_of("direction", direction, ("from", "to")))
    context = context._replace(scenario=context.scenario.by_time)
    require_coordinates(context.scenario.network)
    snaps, places, rows, failures = _placed(context, given, side)
    reach = reach_of(context, side, snaps, 60 * limits[-1])
    ids, areas = ids_of(given), None
    if each:
        blocks = [
            (side, snaps[at : at + _ORIGINS_PER_BLOCK], limits)
            for at in range(0, len(snaps), _ORIGINS_PER_BLOCK)
        ]
        areas = []
        with progress("Drawing areas", len(snaps)) as advance:
            # The rules that change on the way are not sent to a cluster.
            for block in (ThreadExecutor() if context.departure else workers).map(
                areas_of, context, blocks
            ):
                areas += block
                advance(len(block))
    network_view = context.scenario.network_view
    origins = [
        waypoint(network_view, place, snap) for place, snap in zip(places, snaps, strict=True)
    ]
    names = (lambda own: own) if ids is None else ids.__getitem__
    by_origin = list(zip(map(names, rows), areas, strict=True)) if areas else None
    return Isochrone(
        network_view,
        reach,
        limits,
        origins,
        {names(row): error for row, error in failures.items()},
        by_origin,
    )


def areas_of(
    context: QueryContext, side: int, snaps: Array, minutes: list[float]
) -> list[list[Any]]:
    reaches = (
        reach_of(context, side, snaps[at : at + 1], 60 * minutes[-1]) for at in range(len(snaps))
    )
    return [reach.areas(context.scenario.network, minutes) for reach in reaches]


def _placed(
    context: QueryContext, given: Any, side: int
) -> tuple[Array, list[ResolvedLocation], list[int], dict[int, RoutingError]]:
    """The snaps, locations and rows of those that can be used, and why the others cannot."""
    points = Points.of(context.scenario.engine, as_rows(given))
    snaps = locations.place(context, points.questions)
    # As for a trip to or from the main network.
    if len(cut_off := np.flatnonzero(snaps["cut_off"] & (NO_WAY_OUT, NO_WAY_IN)[side])):
        snaps[cut_off] = locations.place(context, snaps[cut_off], moves=True)
    ends = points.ends(context, snaps, np.arange(len(snaps)))
    failures = ends.errors
    shut_in = is_closed(context.scenario.network, context.scenario.weights, snaps, side)
    for row in np.flatnonzero(shut_in).tolist():
        failures[row] = NoRouteError(
            f"Nothing can be reached: {label(ends.location(row))} lies on a road that is closed."
        )
    if not (rows := [row for row in range(len(snaps)) if row not in failures]):
        raise failures.get(0) or InputError("There are no locations. Give at least one.")
    return snaps.take(rows), list(map(ends.location, rows)), rows, failures


def reach_of(context: QueryContext, side: int, snaps: Array, limit_s: float) -> Reach:
    if context.departure:
        return _lawful_reach(context, side, snaps, limit_s)
    scenario, network, weights = (
        context.scenario,
        context.scenario.network,
        context.scenario.weights,
    )
    walks = context.connectors & (snaps["distance_m"] > ON_THE_SPOT_M)
    walk_s = walks * snaps["distance_m"] * 3.6 / network.about.walking_kph
    plan = scenario.method("bidirectional").plan
    limit = int(min(limit_s * weights.per_cost + 1, INFINITY))
    # Zeroed memory costs nothing until it is touched.
    entered, edges = np.zeros(len(weights.edge), np.int64), np.empty(len(weights.edge), np.int64)
    with scenario.engine.workspace() as query:
        each = [
            query.seeds(scenario.pinned_weights, snaps[at : at + 1].repeat(2))[:2][side]
            for at in range(len(snaps))
        ]
        seeds = each[0] if len(each) == 1 else np.concatenate(each)
        origin = np.arange(len(snaps)).repeat(list(map(len, each)))
        seeds["cost"] += np.rint(walk_s * weights.per_cost).astype(np.int64)[origin]
        space = query.scratch.space
        found = run(
            Unidirectional(plan.searcher.graphs[side]), space, seeds, seeds[:0], limit, space.trace
        )
        count = _enter_edges(query.scratch, plan, side, found.settled, limit, entered, edges)
    is_dense = count * _SCANS_PER_SORTED > len(entered)
    edges = np.flatnonzero(entered > 0) if is_dense else np.sort(edges[:count])

    first_edges, starts, origin = _first_stretches(context, side, snaps, seeds, origin)
    # An edge that leaves the very junction of an origin may have been entered on a way back.
    whole = first_edges[starts == 0]
    entered[whole[entered[whole] > walk_s.max() * weights.per_cost]] = 0
    edges = edges[entered[edges] > 0]
    # Inward, each is drawn from its far end, so that it too is cut where the time runs out.
    travelled = np.append(first_edges, edges)
    stretches = stretches_of(travelled ^ side)
    stretches["start"][: len(first_edges)] = starts
    share = 1 - stretches["start"]
    stretches["length_m"] = network.edges.length_m[travelled] * share
    stretches["duration_s"] = weights.duration_s[travelled] * share
    start_s = np.append(walk_s[origin], (entered[edges] - 1) / weights.per_cost)
    roads = np.column_stack([snaps["road_lat"], snaps["road_lon"]])
    spots = np.where(walks[:, None], np.column_stack([snaps["lat"], snaps["lon"]]), roads)
    return Reach(spots, roads, walk_s, stretches, start_s, side == BACKWARD)


def _first_stretches(
    context: QueryContext, side: int, snaps: Array, seeds: Array, origin: Array
) -> tuple[Array, Array, Array]:
    """The edges that the locations lie on, the share of each that is not travelled, and whose."""
    if side == FORWARD:
        is_open = (seeds["tag"] != NONE) & (seeds["cost"] < INFINITY)
        edges, origin = seeds["tag"][is_open], origin[is_open]
    else:
        weights, origin = (
            context.scenario.weights,
            np.flatnonzero(snaps["junction"] == NONE).repeat(2),
        )
        edges = 2 * snaps["edge"][origin] + np.arange(len(origin)) % 2
        is_open = (weights.edge[edges] < INFINITY) & (weights.access.level[edges] < CLOSED)
        is_open &= snaps["barred"][origin] >> (edges & 1) & 1 == 0
        edges, origin = edges[is_open], origin[is_open]
    fractions = snaps["fraction"][origin]
    return (
        edges,
        np.where((edges ^ side) & 1, 1 - fractions, fractions)
        * (snaps["junction"][origin] == NONE),
        origin,
    )


def _lawful_reach(context: QueryContext, side: int, snaps: Array, limit_s: float) -> Reach:
    from routing.network.timetable import Passage
    from routing.trips.timed_rules import reroute_until_legal

    def passage(reach: Reach) -> Passage:
        enter_s = reach.start_s
        leave_s = np.minimum(reach.start_s + reach.stretches["duration_s"], limit_s)
        if side == BACKWARD:  # when a road is passed depends on where the trip began
            enter_s, leave_s = np.zeros_like(enter_s), limit_s - enter_s
        return Passage(reach.stretches["edge"] ^ side, enter_s, leave_s, is_path=False)

    return reroute_until_legal(context, lambda own: reach_of(own, side, snaps, limit_s), passage)


@kernel
def _enter_edges(
    scratch: Scratch, plan: Plan, side: int, settled: int, limit: int, entered: Array, edges: Array
) -> int:
    """List the open directed edges next to the settled states, and count them.

    `entered` gets one more than the least cost at which each is entered, or backward, is left.
    """
    graph, labels, count = plan.searcher.graphs[side], scratch.space.frontiers[0].labels, signed(0)
    turns, weights = scratch.network.turns, plan.weights
    for step in scratch.space.trace[:settled]:
        cost = labels[step.state].cost
        for arc in range(graph.first_out[step.state], graph.first_out[step.state + 1]):
            at = cost + (graph.turn_weight[arc] if side == FORWARD else 0)
            if arc_weight(graph, arc) < INFINITY and at < limit:
                count = _enter(entered, edges, count, signed(graph.edge[arc]), at)
        # No arc leads into the edge of a state in which trips only start.
        edge = signed(turns.state_edge[step.state])
        if (
            side == BACKWARD
            and edge != NONE
            and weights.edge[edge] < INFINITY
            and weights.access.level[edge] < CLOSED
        ):
            count = _enter(entered, edges, count, edge, cost)
    return count


@inline
def _enter(entered: Array, edges: Array, count: int, edge: int, cost: int) -> int:
    if entered[edge]:
        entered[edge] = min(entered[edge], cost + 1)
        return count
    entered[edge], edges[count] = cost + 1, edge
    return count + 1
