"""Why a stop is left out of a tour, and what would let it in."""

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import NoRouteError, quoted
from routing.services.tours.insertion import Fit
from routing.services.tours.limits import Breach, amount_text, breaches_on_matrix, minutes_text
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import NOT_SERVED, Unserved
from routing.services.tours.stops import TourStops
from routing.trips.trip_table import no_route_error


def unreachable(
    context: QueryContext, stops: TourStops, problem: TourProblem, stop: int
) -> Unserved | None:
    """Why no vehicle can get to a stop and away from it, or None if one can."""
    if error := stops.points.errors.get(stop):
        return Unserved(stop, error.status, str(error))
    if stops.points.is_closed[stop]:
        return Unserved(stop, NoRouteError.status, "It lies on a road that is closed.")
    if np.isinf(stops.cost[[vehicle.start for vehicle in problem.vehicles], stop]).all():
        return Unserved(stop, NoRouteError.status, str(no_route(context, "No route to it")))
    if np.isinf(stops.cost[stop, [vehicle.end for vehicle in problem.vehicles]]).all():
        return Unserved(stop, NoRouteError.status, str(no_route(context, "No route on from it")))
    return None


def without_partner(problem: TourProblem, stop: int) -> Unserved:
    """The reason for a stop whose pair's other stop cannot be reached."""
    other = "delivery" if stop in problem.delivery_of else "pickup"
    return Unserved(stop, NOT_SERVED, f"Its {other} is left out, and neither is served alone.")


def unservable_alone(stops: TourStops, problem: TourProblem, job: list[int]) -> list[Unserved]:
    """Why a stop or a pair could not be served even if there were no other. Empty if it could."""
    fits = []
    for index, vehicle in enumerate(problem.vehicles):
        fits.append(Fit(index, job, breaches_on_matrix(stops, problem, vehicle, job)))
        if not fits[-1].breaches:
            return []
    fit = min(fits, key=lambda fit: fit.badness)
    return [_left_out(stop, fit, _reason_alone(stops, problem, stop, fit)) for stop in job]


def without_room(stops: TourStops, problem: TourProblem, stop: int, fit: Fit) -> Unserved:
    """The reason for a stop that could be served alone, but not together with the others."""
    limits = dict.fromkeys(_LIMIT_NAMES.get(breach.limit, "") for breach in fit.breaches)
    return _left_out(
        stop,
        fit,
        f"No way was found to fit it in with the other stops, within {' and '.join(limits)}. "
        f"{_remedy(stops, problem, stop, fit)} So would another vehicle.",
    )


def no_route(context: QueryContext, opening: str) -> NoRouteError:
    """The error for a missing route: the `opening` words, and then the likely cause."""
    scenario = context.scenario
    return no_route_error(opening, scenario.network, scenario.weights.has_closures)


_LIMIT_NAMES = {
    "capacity": "the capacity",
    "window": "the time windows",
    "shift": "the time allowed",
    "max_minutes": "the longest day",
    "break": "the times of the breaks",
}


def _left_out(stop: int, fit: Fit, reason: str) -> Unserved:
    if fit.breaches[0].limit == "route":
        return Unserved(stop, NoRouteError.status, "No route joins it to the other stops.")
    return Unserved(stop, NOT_SERVED, reason)


def _reason_alone(stops: TourStops, problem: TourProblem, stop: int, fit: Fit) -> str:
    """The first thing that is in the way of the vehicle that comes nearest, and the remedy."""
    limit, point, value, bound, name = fit.breaches[0]
    if limit == "route":
        return ""
    if limit == "skills":
        needed = frozenset().union(*(problem.skills.get(each, ()) for each in fit.order))
        names = " and ".join(map(quoted, sorted(needed)))
        cause = f"No vehicle has the skills that it needs: {names}."
    elif limit == "capacity":
        cause = (
            f"Its demand is {amount_text(value, name)}, and the capacity of "
            f"{problem.vehicle_label(fit.vehicle)} is {amount_text(bound, name)}."
        )
    elif limit == "window" and point in fit.order:
        subject = "It" if point == stop else "The other stop of its pair"
        cause = (
            f"{subject} must be served by {problem.describe_time(bound)}, "
            f"and cannot be before {problem.describe_time(value)}."
        )
    elif limit in ("window", "shift"):
        cause = (
            f"The round or shift must end by {problem.describe_time(bound)}, "
            f"and with this stop alone it would end at {problem.describe_time(value)}."
        )
    elif limit == "max_minutes":
        cause = (
            f"The longest day is {minutes_text(bound)}, "
            f"and this stop alone takes {minutes_text(value)}."
        )
    else:
        cause = "Even with this stop alone, the driver could not begin the break in time."
    return f"{cause} {_remedy(stops, problem, stop, fit)}"


def _remedy(stops: TourStops, problem: TourProblem, stop: int, fit: Fit) -> str:
    """A sentence with all the changes that make the order of the `fit` keep its limits."""
    late = [each for each in fit.breaches if each.limit == "window" and each.point != stop]
    if len(late) < 3:
        late = []
    changes = [_change(stops, stop, breach) for breach in fit.breaches if breach not in late]
    if late:
        most = minutes_text(max(breach.excess for breach in late))
        changes.append(f"the windows of {len(late)} other stops closing up to {most} later")
    vehicle = problem.vehicle_label(fit.vehicle)
    return f"This would let it in, on {vehicle}: {', and '.join(dict.fromkeys(changes))}."


def _change(stops: TourStops, stop: int, breach: Breach) -> str:
    limit, point, _, _, name = breach
    if limit == "route":
        return "a route"
    if limit == "skills":
        return f"the skill {name}"
    if limit == "capacity":
        return f"{amount_text(breach.excess, name)} more capacity"
    excess = minutes_text(breach.excess)
    if point is not None:
        window = "its window" if point == stop else f"the window of {stops.label(point)}"
        return f"{window} closing {excess} later"
    if limit == "shift":
        return f"ending {excess} later"
    if limit == "max_minutes":
        return f"a day that is {excess} longer"
    return f"a break that may begin {excess} later"
