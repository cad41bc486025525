"""A route through two or more locations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from routing.errors import InputError, NoRouteError
from routing.network.spatial import SNAP
from routing.query import locations
from routing.query.ends import place_stops
from routing.query.engine import Engine
from routing.query.job import Job
from routing.query.legs import CONNECTORS, TRACE
from routing.query.locations import question, resolve
from routing.query.methods import Method
from routing.query.preprocessing import KINDS, Preparation
from routing.query.query import Query
from routing.query.via import Legs, legs_through
from routing.results.route import Leg, Route
from routing.results.trips import is_closed, no_route_cause
from routing.results.waypoints import Resolved, label

MAX_STOPS = 500

_TURNED = "The road does not lead on from a via point, so the route turns back there."


def stops(engine: Engine, origin: Any, via: Any, target: Any) -> list[Resolved]:
    if via is None or (type(via) is tuple and not via):
        return [resolve(engine, origin), resolve(engine, target)]
    if hasattr(via, "columns"):
        raise InputError("via is a table. Give a list of locations, such as its geometry column.")
    via = [via] if locations.is_single(via) else list(islice(via, MAX_STOPS))
    if len(via) + 2 > MAX_STOPS:
        raise InputError(f"A route may have at most {MAX_STOPS} points. Split it into several.")
    return [resolve(engine, stop) for stop in (origin, *via, target)]


def best_route(
    job: Job,
    stops: Sequence[Resolved],
    algorithm: str = "auto",
    bound_weight: float | None = None,
    beam_width: int | None = None,
    is_traced: bool = False,
    turn_at_via: bool = False,
    bound: Any = None,
) -> Route:
    """As `route`, by the name of an algorithm, and minding the rules that change on the way."""
    if job.departure:
        from routing.query.departure import lawful, passage_of

        options = algorithm, bound_weight, beam_width, is_traced, turn_at_via, bound
        return lawful(job, lambda own: best_route(own, stops, *options), passage_of)
    if bound is not None:
        from routing.query.audit import with_own_bound

        method = job.scenario.method(
            "astar" if algorithm == "auto" else algorithm, bound_weight, beam_width
        )
        return route(job, with_own_bound(job, method, bound, stops), stops, is_traced)
    if is_traced and algorithm == "auto":
        algorithm = "astar"  # or what a map shows would depend on what is in the cache
    method = job.scenario.method(algorithm, bound_weight, beam_width)
    found = route(job, method, stops, is_traced, turn_at_via)
    if not method.climbs and algorithm == "auto":
        job.scenario.note_search(found.stats.settled)
    return found


def route_or_none(job: Job, origin: Resolved, target: Resolved) -> Route | None:
    try:
        return best_route(job, (origin, target))
    except NoRouteError:
        return None


def figures_of(route: Route | None) -> tuple[float, float, float]:
    return (route.cost, route.distance_m, route.duration_s) if route else (np.nan,) * 3


def route(
    job: Job,
    method: Method,
    stops: Sequence[Resolved],
    is_traced: bool = False,
    turn_at_via: bool = False,
    preparation: Preparation | None = None,
) -> Route:
    """`preparation` is for the trace of a method whose preprocessing is not the scenario's."""
    scenario, _, connectors, _ = job
    engine, wants = scenario.engine, CONNECTORS * connectors | (TRACE if is_traced else 0)
    if len(stops) > 2:
        legs, snaps, notices = _through(job, method, stops, wants, turn_at_via)
    else:
        with engine.query() as query:
            leg, snaps = first_leg(job, query, method, stops, wants)
        legs, notices = [leg], ()
    if is_traced and method.name in KINDS:
        if not preparation and (prepared := scenario.prepared(method.name)):
            preparation = Preparation.of(prepared.part)
        legs = [_with_preparation(leg, preparation) for leg in legs]
    return Route(scenario.basis, method.name, method.is_exact, stops, snaps, legs, notices)


def _with_preparation(leg: Leg, cost: Preparation | None) -> Leg:
    if not (leg.trace and cost):
        return leg
    trace = replace(leg.trace, preparation_s=cost.time_s, preparation_bytes=cost.size_bytes)
    return leg._replace(trace=trace)


def first_leg(
    job: Job, query: Query, method: Method, stops: Sequence[Resolved], wants: int
) -> tuple[Leg, bytes]:
    """Between two stops, with their snaps, which the query keeps too."""
    engine = job.scenario.engine
    query.first_ends[:] = question(engine, stops[0]) + question(engine, stops[1])
    leg, snaps = query.route(method, job.limit_m, wants), query.first_ends.tobytes()
    if leg is None:
        raise _failure(job, stops, snaps)
    return leg, snaps


def _through(
    job: Job, method: Method, stops: Sequence[Resolved], wants: int, turn_at_via: bool
) -> tuple[list[Leg], bytes, tuple[str, ...]]:
    """The legs, the snaps of the stops, and any notices."""
    scenario, snaps = job.scenario, locations.questions(job.scenario.engine, stops)
    may_turn = turn_at_via or not scenario.network.about.is_vehicle
    with scenario.engine.query() as query:
        place_stops(query.scratch, scenario.pinned_weights, snaps, job.limit_m)
        locations.require_found(job, stops, snaps)
        way = legs_through(Legs(query, scenario, method, snaps, wants), may_turn)
        if len(way.legs) < len(stops) - 1:
            last = slice(len(way.legs), len(way.legs) + 2)
            raise _failure(job, stops[last], snaps[last].tobytes())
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


def _failure(job: Job, ends: Sequence[Resolved], snapped: bytes) -> NoRouteError:
    scenario, snaps = job.scenario, np.frombuffer(snapped, SNAP)
    locations.require_found(job, ends, snaps)
    origin_is_closed, target_is_closed = is_closed(scenario.network, scenario.weights, snaps)
    cause = no_route_cause(
        scenario.network, scenario.weights.has_closures, origin_is_closed, target_is_closed
    )
    advice = " A heading or a side may be what forbids it." if snaps["barred"].any() else ""
    return NoRouteError(f"No route from {label(ends[0])} to {label(ends[1])}: {cause}.{advice}")
