"""What a tour says of its vehicles, its depot and its clock."""

import math
from collections.abc import Iterator

import numpy as np

from routing.languages import Sentence
from routing.network.spatial import is_unsnapped, road_points_deg
from routing.services.assumptions import time_zone_notices
from routing.services.tours.mending import DrivenPlan
from routing.services.tours.phrases import Amount, Moment
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import NOT_SERVED
from routing.services.tours.stops import TourStops


def plan_notices(
    stops: TourStops, problem: TourProblem, plan: DrivenPlan, *, is_planned: bool
) -> Iterator[str]:
    """What the user gave but the tour does not use, and what may surprise in how it was read."""
    lacks_room = any(each.status == NOT_SERVED for each in plan.unserved.values())
    yield from _first_stop_notices(stops, problem, lacks_room=lacks_room)
    if is_planned and not lacks_room and 0 < len(plan.rounds) < len(problem.vehicles):
        notice = Sentence(
            "The tour needs only {used} of the {count} vehicles.",
            used=Amount(len(plan.rounds)),
            count=Amount(len(problem.vehicles)),
        )
        advice = Sentence("To share the work evenly, use balance (--balance).")
        yield notice if problem.balance else Sentence.joined([notice, advice])
    yield from _demand_notices(problem)
    yield from _clock_notices(problem, plan)
    if problem.departure and stops.points.network_view.network.about.has_coordinates:
        snaps = stops.snaps[~is_unsnapped(stops.snaps)]
        yield from time_zone_notices(problem.departure, road_points_deg(snaps))


def _first_stop_notices(
    stops: TourStops, problem: TourProblem, *, lacks_room: bool
) -> Iterator[str]:
    """A list of customers has no row for the depot, and its first one is then taken for that."""
    if not any(vehicle.start == vehicle.end == 0 for vehicle in problem.vehicles):
        return
    closes_s = problem.latest_s[0]
    ends_the_day = lacks_room and closes_s < math.inf
    if ends_the_day or problem.has_described_vehicles:
        parts = [Sentence("The first stop, {stop}, serves as the depot.", stop=stops.label(0))]
        if ends_the_day:
            time = Moment(problem.departure, closes_s)
            parts.append(Sentence("Its window has the vehicles back by {time}.", time=time))
        advice = Sentence("If it is a customer, say where the depot is (depot, --depot).")
        yield Sentence.joined([*parts, advice])


def _demand_notices(problem: TourProblem) -> Iterator[str]:
    if problem.demand[list(problem.ends)].any():
        yield Sentence("The demand at a fixed start or end is not counted.")
    capacities = np.array([vehicle.capacity for vehicle in problem.vehicles])
    is_unlimited = problem.demand.any(axis=0) & np.isinf(capacities).all(axis=0)
    for name in np.array(problem.load_names)[is_unlimited].tolist():
        if name:
            yield Sentence(
                "The stops have a demand of {name}, but no capacity was given, so it limits "
                "nothing.",
                name=name,
            )
        else:
            yield Sentence(
                "The stops have a demand, but no capacity was given, so it limits nothing."
            )


def _clock_notices(problem: TourProblem, plan: DrivenPlan) -> Iterator[str]:
    if (departure := problem.departure) is None:
        return
    offsets = {
        departure.zone.utcoffset(departure.local(time_s))
        for driven in plan.rounds.values()
        for time_s in (driven.times.departure_s, driven.times.end_s)
        if math.isfinite(time_s)
    }
    if len(offsets) > 1:
        yield Sentence(
            "The clocks change during the tour. Times are by the local clock, and durations are "
            "those that really pass."
        )
