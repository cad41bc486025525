"""Why a stop is left out of a tour."""

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import NOT_SERVED, Unserved
from routing.services.tours.stops import TourStops
from routing.trips.trip_table import no_route_error


def unservable(
    context: QueryContext, stops: TourStops, problem: TourProblem, stop: int
) -> Unserved | None:
    """Why a stop could not be served even if it were the only one, or None if it could."""
    if error := stops.points.errors.get(stop):
        return Unserved(stop, error.status, str(error))
    if stops.points.is_closed[stop]:
        return Unserved(stop, NoRouteError.status, "It lies on a road that is closed.")
    if np.isinf(stops.cost[problem.start, stop]):
        return Unserved(stop, NoRouteError.status, str(no_route(context, "No route to it")))
    if np.isinf(stops.cost[stop, problem.end]):
        return Unserved(stop, NoRouteError.status, str(no_route(context, "No route on from it")))

    arrival_s = problem.leave_start_s + stops.duration_s[problem.start, stop]
    begin_s = max(arrival_s, problem.earliest_s[stop])
    finish_s = begin_s + problem.service_s[stop] + stops.duration_s[stop, problem.end]
    if problem.demand[stop] > problem.capacities.max():
        reason = (
            f"Its demand is {problem.demand[stop]:g}, "
            f"and no vehicle holds more than {problem.capacities.max():g}."
        )
    elif begin_s > problem.latest_s[stop]:
        reason = (
            f"It must be served by {problem.describe_time(problem.latest_s[stop])}, "
            f"and cannot be before {problem.describe_time(begin_s)}."
        )
    elif finish_s > problem.deadline_s:
        reason = (
            f"The tour must end by {problem.describe_time(problem.deadline_s)}, "
            f"and with this stop alone it would end at {problem.describe_time(finish_s)}."
        )
    else:
        return None
    return Unserved(stop, NOT_SERVED, reason)


def left_out_by_solver(problem: TourProblem, stop: int) -> Unserved:
    """The reason for a stop that could be served alone, but not together with the others."""
    has_limit = {
        "the capacity": np.isfinite(problem.capacities).any(),
        "the time windows": np.isfinite(problem.latest_s).any(),
        "the longest time": np.isfinite(problem.max_duration_s),
    }
    if limits := " and ".join(name for name, is_set in has_limit.items() if is_set):
        reason = f"No way was found to fit it in with the others, within {limits}. Add a vehicle."
        return Unserved(stop, NOT_SERVED, reason)
    return Unserved(stop, NoRouteError.status, "No route joins it to the other stops.")


def no_route(context: QueryContext, opening: str) -> NoRouteError:
    """The error for a missing route: the `opening` words, and then the likely cause."""
    scenario = context.scenario
    return no_route_error(opening, scenario.network, scenario.weights.has_closures)
