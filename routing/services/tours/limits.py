"""The limits that a round breaks, and the words for each."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from routing.errors import quoted
from routing.languages import Sentence, translatable
from routing.services.tours.phrases import Amount, Minutes, Moment
from routing.services.tours.problem import FleetVehicle, TourProblem
from routing.services.tours.schedule import (
    TOLERANCE_S,
    RoundTimes,
    calls_of,
    timeline_on_matrix,
    window_at,
)
from routing.services.tours.stops import TourStops
from routing.support.arrays import Array

LOAD_TOLERANCE = 1 + 1e-6
"""A load fits up to this multiple of the capacity, so that three times 0.6666667 fit in 2."""


class Breach(NamedTuple):
    """A limit that a round breaks."""

    limit: str
    """As in `Violation`, or "route" for a leg that has none."""
    point: int | None
    """The point at which it is broken, unless it is the whole round's."""
    value: float = 0
    bound: float = 0
    name: str = ""
    """That of the load or the skill."""

    @property
    def excess(self) -> float:
        return self.value - self.bound


def loads_on_leaving(problem: TourProblem, vehicle: FleetVehicle, points: list[int]) -> Array:
    """What is on board after each point of a round, which includes its start and end.

    What is not picked up on the way is loaded at the start, or at the last reload before its stop.
    """
    changes = np.zeros((len(points), len(problem.load_names)))
    loading_call = 0
    for call, point in enumerate(points[1:-1], 1):
        if point == vehicle.reload:
            loading_call = call
        elif point in problem.delivery_of:
            changes[call] += problem.demand[point]
        else:
            changes[call] -= problem.demand[point]
            if point not in problem.pickup_of:
                changes[loading_call] += problem.demand[point]
    return changes.cumsum(axis=0).round(9).clip(0)


def breaches_on_matrix(
    stops: TourStops, problem: TourProblem, vehicle: FleetVehicle, order: list[int]
) -> list[Breach]:
    """The `breaches` of an order under its best schedule, before any of it has been routed."""
    calls = calls_of(problem, vehicle, order)
    points = [call.point for call in calls]
    if np.isinf(stops.cost[points[:-1], points[1:]]).any():
        return [Breach("route", None)]
    return breaches(problem, vehicle, timeline_on_matrix(vehicle, calls, stops.duration_s))


def breaches(problem: TourProblem, vehicle: FleetVehicle, times: RoundTimes) -> list[Breach]:
    """All the limits that a round with these times breaks."""
    points = [call.point for call in times.calls]
    return [
        *_cargo_breaches(problem, vehicle, points),
        *_time_breaches(vehicle, times),
        *_break_breaches(vehicle, times),
    ]


def _cargo_breaches(
    problem: TourProblem, vehicle: FleetVehicle, points: list[int]
) -> Iterator[Breach]:
    order = points[1:-1]
    for index, stop in enumerate(order):
        if stop in problem.skills and (missing := problem.skills[stop] - vehicle.skills):
            yield Breach("skills", stop, name=", ".join(map(quoted, sorted(missing))))
        if stop in problem.pickup_of and problem.pickup_of[stop] not in order[:index]:
            yield Breach("pair", stop)
        if stop in problem.delivery_of and problem.delivery_of[stop] not in order[index:]:
            yield Breach("pair", stop)
    if min(vehicle.capacity) < math.inf:
        peaks = loads_on_leaving(problem, vehicle, points).max(axis=0).tolist()
        for name, peak, capacity in zip(problem.load_names, peaks, vehicle.capacity, strict=True):
            if peak > capacity * LOAD_TOLERANCE:
                yield Breach("capacity", None, peak, capacity, name)


def _time_breaches(vehicle: FleetVehicle, times: RoundTimes) -> Iterator[Breach]:
    for call, visit in zip(times.calls, times.visits, strict=True):
        closes_s = window_at(call.windows, visit.begin_s).closes_s
        if visit.begin_s > closes_s + TOLERANCE_S:
            yield Breach("window", call.point, visit.begin_s, closes_s)
    if times.end_s > vehicle.shift.closes_s + TOLERANCE_S:
        yield Breach("shift", None, times.end_s, vehicle.shift.closes_s)
    working_s = times.end_s - times.departure_s
    if working_s > vehicle.max_working_s + TOLERANCE_S:
        yield Breach("max_minutes", None, working_s, vehicle.max_working_s)


def _break_breaches(vehicle: FleetVehicle, times: RoundTimes) -> Iterator[Breach]:
    begin_by_rule = {slot.rule: period.begin_s for slot, period in times.breaks}
    for rule in vehicle.breaks:
        opens_s, closes_s = rule.window
        if rule in begin_by_rule:
            if begin_by_rule[rule] > closes_s + TOLERANCE_S:
                yield Breach("break", None, begin_by_rule[rule], closes_s)
        elif times.end_s > opens_s + TOLERANCE_S and times.departure_s < closes_s - TOLERANCE_S:
            yield Breach("break", None, times.end_s, opens_s, "missed")


def describe(breach: Breach, stops: TourStops, problem: TourProblem) -> Sentence:
    """What is wrong, in a sentence in which the vehicle goes without a name."""
    limit, point, value, bound, name = breach
    stop = "" if point is None else stops.label(point)
    if limit == "skills":
        return Sentence(
            "{stop} needs {skills}, which the vehicle does not have.", stop=stop, skills=name
        )
    if limit == "pair" and point in problem.pickup_of:
        return Sentence("The delivery at {stop} does not follow its pickup.", stop=stop)
    if limit == "pair":
        return Sentence("The pickup at {stop} is not followed by its delivery.", stop=stop)
    if limit == "capacity":
        return Sentence(
            "The load is {load}, and the capacity is {capacity}.",
            load=Amount(value, name),
            capacity=Amount(bound, name),
        )
    if limit == "max_minutes":
        return Sentence(
            "The working time is {duration}, and the longest day is {limit}.",
            duration=Minutes(value),
            limit=Minutes(bound),
        )
    if name == "missed":
        return Sentence(
            "The round has no place for the break from {time}.",
            time=Moment(problem.departure, bound),
        )
    message = {
        "window": translatable("{stop} must be served by {time}, and is {duration} too late."),
        "shift": translatable("The round must end by {time}, and ends {duration} too late."),
        "break": translatable("The break must begin by {time}, and begins {duration} too late."),
    }[limit]
    return Sentence(
        message, stop=stop, time=Moment(problem.departure, bound), duration=Minutes(breach.excess)
    )
