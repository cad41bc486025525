"""Where a stop that is left out comes nearest to fitting into the finished rounds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from routing.services.tours.driving import DrivenRound
from routing.services.tours.limits import Breach, breaches_on_matrix
from routing.services.tours.problem import FleetVehicle, TourProblem
from routing.services.tours.schedule import Call, calls_of, departure_window
from routing.services.tours.stops import TourStops
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled

# Scheduling a round is slow, so only the gaps that look best by a rough estimate are tried.
_GAPS_PER_VEHICLE, _MAX_TRIALS = 2, 6
_MAX_HOPELESS_TRIALS = 3  # A gap that is too late even by the estimate serves only to explain.


class Fit(NamedTuple):
    """A vehicle's order with one more stop or pair, and the limits that it then breaks."""

    vehicle: int
    order: list[int]
    breaches: list[Breach]

    @property
    def badness(self) -> tuple[int, float]:
        """The kinds of limit that it breaks, and then by how much in minutes or per cent."""
        limits = {breach.limit for breach in self.breaches}
        excess = sum(
            100 * breach.excess / breach.value if breach.limit == "capacity" else breach.excess / 60
            for breach in self.breaches
        )
        return len(limits) + 100 * bool(limits & {"route", "skills"}), excess


def nearest_fit(
    stops: TourStops, problem: TourProblem, rounds: dict[int, DrivenRound], job: list[int]
) -> Fit:
    """The best place for a stop, or for a pickup and its delivery, without moving other stops."""
    raise_if_cancelled()
    needed = problem.skills_needed(job)
    candidates, tried_idle_kinds = [], set()
    for index, vehicle in enumerate(problem.vehicles):
        kind = vehicle._replace(name=None)
        if not needed <= vehicle.skills or (index not in rounds and kind in tried_idle_kinds):
            continue
        if index not in rounds:
            tried_idle_kinds.add(kind)
        order = rounds[index].order if index in rounds else []
        candidates += [
            (estimate, index, longer)
            for estimate, longer in _candidates(stops, problem, vehicle, order, job)
        ]

    fits: list[Fit] = []
    for (_, late_s), index, order in sorted(candidates)[:_MAX_TRIALS]:
        if late_s > 0 and len(fits) >= _MAX_HOPELESS_TRIALS:
            continue
        broken = breaches_on_matrix(stops, problem, problem.vehicles[index], order)
        fits.append(Fit(index, order, broken))
        if not broken:
            break
    return min(fits, key=lambda fit: fit.badness)


def _candidates(
    stops: TourStops, problem: TourProblem, vehicle: FleetVehicle, order: list[int], job: list[int]
) -> Iterator[tuple[tuple[int, float], list[int]]]:
    """A few orders with the job in them, each with an estimate like `Fit.badness`."""
    from_depot = [
        stop
        for stop in (*order, job[0])
        if stop not in problem.delivery_of and stop not in problem.pickup_of
    ]
    is_full = bool((problem.demand[from_depot].sum(axis=0) > vehicle.capacity).any())
    gaps = _ranked_gaps(stops, problem, vehicle, order, job[0])
    for late_s, gap in gaps[:_GAPS_PER_VEHICLE]:
        longer = [*order[:gap], job[0], *order[gap:]]
        if len(job) == 2:
            later_gaps = _ranked_gaps(stops, problem, vehicle, longer, job[1])
            late_s, later_gap = next(each for each in later_gaps if each[1] > gap)
            longer.insert(later_gap, job[1])
        yield (is_full + (late_s > 0), late_s), longer
    if order and is_full and vehicle.reload is not None:
        yield (0, 0), [*order, vehicle.reload, *job]


def _ranked_gaps(
    stops: TourStops, problem: TourProblem, vehicle: FleetVehicle, order: list[int], stop: int
) -> list[tuple[float, int]]:
    """For each place in the order, how late the round would be with the stop there, and its index.

    Breaks are not counted. The least late come first, and of those the shortest detours.
    """
    calls, duration_s = calls_of(problem, vehicle, order), stops.duration_s
    points = np.array([call.point for call in calls])
    legs_s, to_s, from_s = (
        np.nan_to_num(trips_s, nan=0, posinf=1e9)
        for trips_s in (
            duration_s[points[:-1], points[1:]],
            duration_s[points[:-1], stop],
            duration_s[stop, points[1:]],
        )
    )
    first_departures_s, last_arrivals_s = _time_bounds(vehicle, calls, legs_s)
    late_s = np.full(len(legs_s), np.inf)
    for opens_s, closes_s in problem.windows[stop]:
        begin_s = np.maximum(first_departures_s + to_s, opens_s)
        next_arrival_s = begin_s + problem.service_s[stop] + from_s
        in_window_s = (begin_s - closes_s).clip(0) + (next_arrival_s - last_arrivals_s).clip(0)
        late_s = np.minimum(late_s, in_window_s)
    late_s[np.isinf(stops.cost[points[:-1], stop] + stops.cost[stop, points[1:]])] = np.inf
    gaps = np.lexsort((to_s + from_s - legs_s, late_s))
    return list(zip(late_s[gaps].tolist(), gaps.tolist(), strict=True))


def _time_bounds(vehicle: FleetVehicle, calls: list[Call], legs_s: Array) -> tuple[Array, Array]:
    """For each leg, the first time at which it can begin, and the last at which it may end."""
    opens_s, closes_s, service_s = np.array(
        [(call.windows[0].opens_s, call.windows[-1].closes_s, call.service_s) for call in calls]
    ).T
    opens_s[0] = departure_window(vehicle, calls[0]).opens_s - service_s[0]
    closes_s[-1] = min(closes_s[-1], vehicle.shift.closes_s - service_s[-1])
    busy_s = np.append(0, (service_s[:-1] + legs_s).cumsum())  # This is until each call begins.
    first_begin_s = np.maximum.accumulate(opens_s - busy_s) + busy_s
    last_begin_s = np.minimum.accumulate((closes_s - busy_s)[::-1])[::-1] + busy_s
    return (first_begin_s + service_s)[:-1], last_begin_s[1:]
