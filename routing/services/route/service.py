"""A route through two or more locations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.methods import SearchMethod
from routing.engine.preprocessing import KINDS, Preparation
from routing.engine.workspace import QueryWorkspace
from routing.errors import InputError, NoRouteError, RoutingError
from routing.io.tables.locations import is_single
from routing.network.spatial import SNAP
from routing.services.route.result import Leg, Route
from routing.snapping import locations
from routing.snapping.locations import question, resolve
from routing.snapping.placement import place_stops
from routing.snapping.waypoints import ResolvedLocation, label
from routing.trips.one_to_one import CONNECTORS, TRACE
from routing.trips.trip_table import is_closed, no_route_cause
from routing.trips.via_points import Legs, legs_through

MAX_STOPS = 500

_TURNED = "The road does not lead on from a via point, so the route turns back there."


def stops(engine: Engine, origin: Any, via: Any, target: Any) -> list[ResolvedLocation]:
    if via is None or (type(via) is tuple and not via):
        return _resolved(engine, (origin, target))
    if hasattr(via, "columns"):
        raise InputError("via is a table. Give a list of locations, such as its geometry column.")
    via = [via] if is_single(via) else list(islice(via, MAX_STOPS))
    if len(via) + 2 > MAX_STOPS:
        raise InputError(f"A route may have at most {MAX_STOPS} points. Split it into several.")
    return _resolved(engine, (origin, *via, target))


def _resolved(engine: Engine, stops: Sequence[Any]) -> list[ResolvedLocation]:
    resolved = []
    try:
        for stop in stops:
            resolved.append(resolve(engine, stop))
    except RoutingError as error:
        error.about_stops(len(resolved))
        raise
    return resolved


def best_route(
    context: QueryContext,
    stops: Sequence[ResolvedLocation],
    algorithm: str = "auto",
    bound_weight: float | None = None,
    beam_width: int | None = None,
    is_traced: bool = False,
    turn_at_via: bool = False,
    bound: Any = None,
) -> Route:
    """As `route`, by the name of an algorithm, and minding the rules that change on the way."""
    if context.departure:
        from routing.trips.timed_rules import passage_of, reroute_until_legal

        options = algorithm, bound_weight, beam_width, is_traced, turn_at_via, bound
        return reroute_until_legal(
            context, lambda own: best_route(own, stops, *options), passage_of
        )
    if bound is not None:
        from routing.services.route.custom_heuristics import with_own_bound

        method = context.scenario.method(
            "astar" if algorithm == "auto" else algorithm, bound_weight, beam_width
        )
        return route(context, with_own_bound(context, method, bound, stops), stops, is_traced)
    if is_traced and algorithm == "auto":
        algorithm = "astar"  # or what a map shows would depend on what is in the cache
    method = context.scenario.method(algorithm, bound_weight, beam_width)
    found = route(context, method, stops, is_traced, turn_at_via)
    if not method.uses_hierarchy and algorithm == "auto":
        context.scenario.note_search(found.stats.settled)
    return found


def route_or_none(
    context: QueryContext, origin: ResolvedLocation, target: ResolvedLocation
) -> Route | None:
    try:
        return best_route(context, (origin, target))
    except NoRouteError:
        return None


def figures_of(route: Route | None) -> tuple[float, float, float]:
    return (route.cost, route.distance_m, route.duration_s) if route else (np.nan,) * 3


def route(
    context: QueryContext,
    method: SearchMethod,
    stops: Sequence[ResolvedLocation],
    is_traced: bool = False,
    turn_at_via: bool = False,
    preparation: Preparation | None = None,
) -> Route:
    """`preparation` is for the trace of a method whose preprocessing is not the scenario's."""
    scenario, _, connectors, _ = context
    engine, wants = scenario.engine, CONNECTORS * connectors | (TRACE if is_traced else 0)
    if len(stops) > 2:
        legs, snaps, notices = _through(context, method, stops, wants, turn_at_via)
    else:
        with engine.workspace() as query:
            leg, snaps = first_leg(context, query, method, stops, wants)
        legs, notices = [leg], ()
    if is_traced and method.name in KINDS:
        if not preparation and (prepared := scenario.prepared(method.name)):
            preparation = Preparation.of(prepared.part)
        legs = [_with_preparation(leg, preparation) for leg in legs]
    return Route(scenario.network_view, method.name, method.is_exact, stops, snaps, legs, notices)


def _with_preparation(leg: Leg, cost: Preparation | None) -> Leg:
    if not (leg.trace and cost):
        return leg
    trace = replace(leg.trace, preparation_s=cost.time_s, preparation_bytes=cost.size_bytes)
    return leg._replace(trace=trace)


def first_leg(
    context: QueryContext,
    query: QueryWorkspace,
    method: SearchMethod,
    stops: Sequence[ResolvedLocation],
    wants: int,
) -> tuple[Leg, bytes]:
    """Between two stops, with their snaps, which the query keeps too."""
    engine = context.scenario.engine
    query.first_ends[:] = question(engine, stops[0]) + question(engine, stops[1])
    leg, snaps = query.route(method, context.max_snap_m, wants), query.first_ends.tobytes()
    if leg is None:
        raise _failure(context, stops, snaps)
    return leg, snaps


def _through(
    context: QueryContext,
    method: SearchMethod,
    stops: Sequence[ResolvedLocation],
    wants: int,
    turn_at_via: bool,
) -> tuple[list[Leg], bytes, tuple[str, ...]]:
    """The legs, the snaps of the stops, and any notices."""
    scenario, snaps = context.scenario, locations.questions(context.scenario.engine, stops)
    may_turn = turn_at_via or not scenario.network.about.is_vehicle
    with scenario.engine.workspace() as query:
        place_stops(query.scratch, scenario.pinned_weights, snaps, context.max_snap_m)
        locations.require_found(context, stops, snaps)
        way = legs_through(Legs(query, scenario, method, snaps, wants), may_turn)
        if len(way.legs) < len(stops) - 1:
            last = slice(len(way.legs), len(way.legs) + 2)
            raise _failure(context, stops[last], snaps[last].tobytes(), last.start)
        if way.unwanted_turns and scenario.weights.has_closures:
            # Turning back may be cheaper than driving on was, and no closure may make a trip so.
            usual = scenario.unchanged
            legs = Legs(query, usual, usual.method("auto"), snaps, 0)
            if legs_through(legs, may_turn).unwanted_turns < way.unwanted_turns:
                raise NoRouteError(
                    "No route leads on from a via point, because of the roads that are closed or "
                    "avoided. Let it turn back there (turn_at_via, --turn-at-via)."
                )
    return way.legs, snaps.tobytes(), (_TURNED,) if way.unwanted_turns else ()


def _failure(
    context: QueryContext, ends: Sequence[ResolvedLocation], snapped: bytes, first: int = 0
) -> NoRouteError:
    scenario, snaps = context.scenario, np.frombuffer(snapped, SNAP)
    locations.require_found(context, ends, snaps)
    origin_is_closed, target_is_closed = is_closed(scenario.network, scenario.weights, snaps)
    cause = no_route_cause(
        scenario.network, scenario.weights.has_closures, origin_is_closed, target_is_closed
    )
    advice = " A heading or a side may be what forbids it." if snaps["barred"].any() else ""
    error = NoRouteError(f"No route from {label(ends[0])} to {label(ends[1])}: {cause}.{advice}")
    if origin_is_closed or target_is_closed:
        return error.about_stops(first if origin_is_closed else first + 1)
    return error.about_stops(first, first + 1)
