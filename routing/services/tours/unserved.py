"""Why a stop is left out of a tour, and what would let it in."""

from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import NoRouteError, RoutingError, quoted
from routing.languages import Sentence, Wording, translatable
from routing.services.tours.insertion import Fit
from routing.services.tours.limits import Breach, breaches_on_matrix
from routing.services.tours.phrases import Amount, Minutes, Moment, vehicle_title
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import NOT_SERVED
from routing.services.tours.stops import TourStops
from routing.trips.trip_table import no_route_error

_MAX_NAMED_WINDOWS = 2
_MAX_SIMILAR_ADDRESSES = 3
_SENTENCE_BY_STATUS = {
    "address_not_found": translatable("The address was not found."),
    "ambiguous_address": translatable("The address fits several places."),
    "bad_input": translatable("Its location is missing or cannot be read."),
    "off_network": translatable("It is too far from a road."),
    "no_route": translatable("No route joins it to the other stops."),
}


class Exclusion(NamedTuple):
    """Why a stop is left out. It becomes an `Unserved`."""

    status: str
    reason: Sentence


class _Failure(NamedTuple):
    """Why a stop cannot be found or reached. Errors are in English, so others get their gist."""

    english: str
    status: str
    similar_addresses: list[str]

    def text(self, wording: Wording) -> str:
        if wording.is_english or self.status not in _SENTENCE_BY_STATUS:
            return self.english
        gist = wording.text(_SENTENCE_BY_STATUS[self.status])
        if not self.similar_addresses:
            return gist
        places = "; ".join(self.similar_addresses)
        return " ".join([gist, wording.text("The nearest matches are: {places}.", places=places)])


def unreachable(
    context: QueryContext, stops: TourStops, problem: TourProblem, stop: int
) -> Exclusion | None:
    """Why no vehicle can get to a stop and away from it, or None if one can."""
    if error := stops.points.errors.get(stop):
        return _failed(error)
    if stops.points.is_closed[stop]:
        return Exclusion(NoRouteError.status, Sentence("It lies on a road that is closed."))
    for opening, costs in {
        "No route to it": stops.cost[[vehicle.start for vehicle in problem.vehicles], stop],
        "No route on from it": stops.cost[stop, [vehicle.end for vehicle in problem.vehicles]],
    }.items():
        if np.isinf(costs).all():
            return _failed(no_route(context, opening))
    return None


def without_partner(problem: TourProblem, stop: int) -> Exclusion:
    """The reason for a stop whose pair's other stop cannot be reached."""
    message = (
        translatable("Its delivery is left out, and neither is served alone.")
        if stop in problem.delivery_of
        else translatable("Its pickup is left out, and neither is served alone.")
    )
    return Exclusion(NOT_SERVED, Sentence(message))


def not_in_order() -> Exclusion:
    """The reason for a stop that the user's own order leaves out."""
    return Exclusion(
        NOT_SERVED, Sentence("The order gives it to no vehicle. Put it into a round to let it in.")
    )


def unservable_alone(
    stops: TourStops, problem: TourProblem, job: list[int]
) -> dict[int, Exclusion]:
    """Why a stop or a pair could not be served even if there were no other. Empty if it could."""
    fits = []
    for index, vehicle in enumerate(problem.vehicles):
        fits.append(Fit(index, job, breaches_on_matrix(stops, problem, vehicle, job)))
        if not fits[-1].breaches:
            return {}
    fit = min(fits, key=lambda fit: fit.badness)
    if fit.breaches[0].limit == "route":
        return dict.fromkeys(job, _not_joined())
    return {
        stop: Exclusion(
            NOT_SERVED,
            Sentence.joined([_cause(problem, stop, fit), _remedy(stops, problem, stop, fit)]),
        )
        for stop in job
    }


def without_room(stops: TourStops, problem: TourProblem, stop: int, fit: Fit) -> Exclusion:
    """The reason for a stop that could be served alone, but not together with the others."""
    if fit.breaches[0].limit == "route":
        return _not_joined()
    limits = {breach.limit for breach in fit.breaches}
    if "capacity" not in limits:
        cause = translatable("No vehicle was found that has time for it beside its other stops.")
    elif len(limits) == 1:
        cause = translatable("No vehicle was found that has both the capacity and the time for it.")
    else:
        cause = translatable("No vehicle was found that has the capacity or the time for it.")
    another = Sentence("So would one more suitable vehicle.")
    return Exclusion(
        NOT_SERVED, Sentence.joined([Sentence(cause), _remedy(stops, problem, stop, fit), another])
    )


def no_route(context: QueryContext, opening: str) -> NoRouteError:
    """The error for a missing route: the `opening` words, and then the likely cause."""
    scenario = context.scenario
    return no_route_error(opening, scenario.network, scenario.weights.has_closures)


def _failed(error: RoutingError) -> Exclusion:
    candidates = getattr(error, "candidates", ())[:_MAX_SIMILAR_ADDRESSES]
    failure = _Failure(str(error), error.status, [place.label for place in candidates])
    return Exclusion(error.status, Sentence.of_phrase(failure))


def _not_joined() -> Exclusion:
    return Exclusion(NoRouteError.status, Sentence("No route joins it to the other stops."))


def _cause(problem: TourProblem, stop: int, fit: Fit) -> Sentence:
    """The first thing that is in the way of the vehicle that comes nearest to serving it alone."""
    limit, point, value, bound, name = fit.breaches[0]
    if limit == "skills":
        needed = problem.skills_needed(fit.order)
        return Sentence(
            "No vehicle has all the skills that it needs: {skills}.",
            skills=", ".join(map(quoted, sorted(needed))),
        )
    if limit == "capacity":
        return Sentence(
            "Its demand is {load}, and the capacity is {capacity}.",
            load=Amount(value, name),
            capacity=Amount(bound, name),
        )
    if limit == "max_minutes":
        return Sentence(
            "This stop alone takes {duration}, and the longest day is {limit}.",
            duration=Minutes(value),
            limit=Minutes(bound),
        )
    if limit == "break":
        return Sentence("Even with this stop alone, the break would be too late.")
    if point == stop:
        message = translatable("It must be served by {limit}, and cannot be before {time}.")
    elif point in fit.order:
        message = translatable(
            "The other stop of its pair must be served by {limit}, and cannot be before {time}."
        )
    else:
        message = translatable(
            "The round or shift must end by {limit}, and with this stop alone it would end at "
            "{time}."
        )
    return Sentence(
        message, limit=Moment(problem.departure, bound), time=Moment(problem.departure, value)
    )


def _remedy(stops: TourStops, problem: TourProblem, stop: int, fit: Fit) -> Sentence:
    """All the changes that make the order of the `fit` keep its limits."""
    late = [each for each in fit.breaches if each.limit == "window" and each.point != stop]
    if len(late) <= _MAX_NAMED_WINDOWS:
        late = []
    changes = [_change(stops, stop, breach) for breach in fit.breaches if breach not in late]
    if late:
        message = translatable("the windows of the later stops closing up to {duration} later")
        changes.append(Sentence(message, duration=Minutes(max(each.excess for each in late))))
    # Translators: {changes} is a list of phrases such as "{load} more capacity".
    return Sentence(
        "This would let it in, on {vehicle}: {changes}.",
        vehicle=vehicle_title(problem.vehicles[fit.vehicle].name, fit.vehicle + 1),
        changes=Sentence.joined(changes, "; "),
    )


def _change(stops: TourStops, stop: int, breach: Breach) -> Sentence:
    limit, point, _, _, name = breach
    if limit == "skills":
        return Sentence("the skill {skills}", skills=name)
    if limit == "capacity":
        return Sentence("{load} more capacity", load=Amount(breach.excess, name))
    duration = Minutes(breach.excess)
    if point is not None and point != stop:
        return Sentence(
            "the window of {stop} closing {duration} later",
            stop=stops.label(point),
            duration=duration,
        )
    message = {
        "window": translatable("its window closing {duration} later"),
        "shift": translatable("ending {duration} later"),
        "max_minutes": translatable("a day that is {duration} longer"),
        "break": translatable("a break that may begin {duration} later"),
    }[limit]
    return Sentence(message, duration=duration)
