"""A tour from start to finish: place the stops, see which can be served, order them, and drive."""

from dataclasses import replace
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.io.tables.locations import as_rows, ids_of
from routing.services.tours.driving import Driver
from routing.services.tours.ordering import best_plan
from routing.services.tours.problem import TourOptions, TourProblem, read_needs
from routing.services.tours.result import NOT_SERVED, Round, Tour, Unserved
from routing.services.tours.stops import Stops, place_stops
from routing.snapping.waypoints import label
from routing.trips.trip_table import no_route_error

_MOST_PLANS = 3


def tour(context: QueryContext, given: Any, wishes: TourOptions) -> Tour:
    """`context` has no time of departure."""
    rows = as_rows(given)
    problem = read_needs(given, len(rows), wishes)
    if min(problem.latest_s.min(), problem.longest_s) < np.inf:
        context.scenario.require_durations()
    at_departure = context.with_options(depart_at=problem.departure)
    stops = place_stops(at_departure, rows, problem)
    _require_ends(context, stops, problem)

    between = [stop for stop in range(len(rows)) if stop not in (problem.start, problem.end)]
    unserved = {stop: why for stop in between if (why := _obstacle(context, stops, problem, stop))}
    open_stops = [stop for stop in between if stop not in unserved]
    if not open_stops and problem.start == problem.end == problem.anywhere:
        raise NoRouteError(f"No stop can be served. The first: {unserved[0].reason}")

    # Where rules change with the time, driving a plan shows what the next must allow for.
    for _ in range(_MOST_PLANS):
        plan = best_plan(stops.cost, stops.duration_s, problem, open_stops)
        planned_cost = stops.cost.copy()
        driver = Driver(context, stops._replace(snaps=stops.snaps.copy()), problem)
        rounds = [driver.round(*item) for item in (plan.visits or {0: []}).items()]
        is_as_planned = np.allclose(stops.cost, planned_cost, rtol=1e-9)
        if is_as_planned or not driver.skipped:
            break

    served = {stop for own in rounds for stop in own.order}
    for stop in set(open_stops) - served:
        unserved[stop] = driver.skipped.get(stop) or _left_over(problem, stop)
    return Tour(
        rounds=rounds,
        unserved=[unserved[stop] for stop in sorted(unserved)],
        optimal=plan.is_optimal and is_as_planned and not driver.skipped,
        depart_at=problem.departure,
        _ends=replace(stops.points, ids=ids_of(given)),
        _notices=_notices(problem, rounds),
    )


def _require_ends(context: QueryContext, stops: Stops, problem: TourProblem) -> None:
    for stop in (problem.start, problem.end):
        if error := stops.points.errors.get(stop):
            raise error
        if stop != problem.anywhere and stops.points.is_closed[stop]:
            raise NoRouteError(
                f"The tour cannot {'start' if stop == problem.start else 'end'} at "
                f"{label(stops.points.location(stop))}, which lies on a road that is closed."
            )
    if np.isinf(stops.cost[problem.start, problem.end]):
        start, end = (label(stops.points.location(stop)) for stop in (problem.start, problem.end))
        raise _no_route_error(context, f"No route from {start} to {end}")


def _obstacle(
    context: QueryContext, stops: Stops, problem: TourProblem, stop: int
) -> Unserved | None:
    """Why a stop could not be served even if it were the only one."""
    if error := stops.points.errors.get(stop):
        return Unserved(stop, error.status, str(error))
    if stops.points.is_closed[stop]:
        return Unserved(stop, NoRouteError.status, "It lies on a road that is closed.")
    for trip, way in (((problem.start, stop), "to it"), ((stop, problem.end), "on from it")):
        if np.isinf(stops.cost[trip]):
            return Unserved(
                stop, NoRouteError.status, str(_no_route_error(context, f"No route {way}"))
            )

    begin_s = max(problem.leave_s + stops.duration_s[problem.start, stop], problem.earliest_s[stop])
    finish_s = begin_s + problem.service_s[stop] + stops.duration_s[stop, problem.end]
    if problem.demand[stop] > problem.capacities.max():
        reason = f"Its demand is {problem.demand[stop]:g}, and no vehicle holds more than "
        reason += f"{problem.capacities.max():g}."
    elif begin_s > problem.latest_s[stop]:
        reason = (
            f"It must be served by {problem.clock(problem.latest_s[stop])}, and cannot be before "
        )
        reason += f"{problem.clock(begin_s)}."
    elif finish_s > problem.deadline_s:
        reason = (
            f"The tour must end by {problem.clock(problem.deadline_s)}, and with this stop alone "
        )
        reason += f"it would end at {problem.clock(finish_s)}."
    else:
        return None
    return Unserved(stop, NOT_SERVED, reason)


def _no_route_error(context: QueryContext, opening: str) -> NoRouteError:
    return no_route_error(opening, context.scenario.network, context.scenario.weights.has_closures)


def _left_over(problem: TourProblem, stop: int) -> Unserved:
    limits = {
        "the capacity": np.isfinite(problem.capacities).any(),
        "the time windows": np.isfinite(problem.latest_s).any(),
        "the longest time": np.isfinite(problem.longest_s),
    }
    if binding := " and ".join(name for name, is_set in limits.items() if is_set):
        reason = f"No way was found to fit it in with the others, within {binding}. Add a vehicle."
        return Unserved(stop, NOT_SERVED, reason)
    return Unserved(stop, NoRouteError.status, "No route joins it to the other stops.")


def _notices(problem: TourProblem, rounds: list[Round]) -> tuple[str, ...]:
    notices = []
    if len(rounds) < len(problem.capacities):
        notices.append(
            f"The tour needs only {len(rounds)} of the {len(problem.capacities)} vehicles. "
            "To share the work, limit their time (max_minutes, --max-minutes) or their capacity."
        )
    if problem.demand[[problem.start, problem.end]].any():
        notices.append("The demand at a fixed start or end is not counted.")
    if problem.demand.any() and np.isinf(problem.capacities).all():
        notices.append("The stops have a demand, but no capacity was given, so it limits nothing.")
    return tuple(notices)
