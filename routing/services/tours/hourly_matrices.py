"""Matrices to plan on, for a router with speeds by the hour.

The solver knows one duration for each trip. That of the departure would plan the whole day for the
rush hour, or none of it. So each trip gets its mean over the hours in which it may be made. The
finished rounds are then timed exactly, by `driving.py`.
"""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.services.tours.problem import TourProblem
from routing.services.tours.stops import TourStops, context_after, matrices_between
from routing.support.arrays import Array

# Each moment with speeds of its own takes a matrix, so a long day has wider gaps between them.
_GAP_S, _MAX_MOMENTS = 3600, 12
_LONGEST_DAY_S = 12 * 3600  # This counts from the last opening of a window or a shift.


def with_mean_speeds(context: QueryContext, stops: TourStops, problem: TourProblem) -> TourStops:
    """The stops with other costs and durations, if the speeds change during the tour."""
    if problem.departure is None or context.scenario.timeline.speeds is None:
        return stops
    first_s, last_s = problem.first_shift_s, _likely_end_s(stops, problem)
    if not last_s - first_s > context_after(context, problem.departure, first_s).steady_s:
        return stops
    count = min(math.ceil((last_s - first_s) / _GAP_S), _MAX_MOMENTS)
    gap_s = (last_s - first_s) / count
    moments_by_scenario: dict[Scenario, list[float]] = defaultdict(list)
    for moment_s in (first_s + gap_s * (np.arange(count) + 0.5)).tolist():
        scenario = context_after(context, problem.departure, moment_s).scenario
        moments_by_scenario[scenario].append(moment_s)

    opens_s, closes_s = _times_of_trips(problem)
    points = replace(stops.points, snaps=stops.snaps, moved_snap=np.arange(len(stops.snaps)))
    sums, counts = np.zeros((2, *stops.cost.shape)), np.zeros(stops.cost.shape)
    for scenario, moments_s in moments_by_scenario.items():
        cost, duration_s, _ = matrices_between(context.under(scenario), points)
        for moment_s in moments_s:
            is_likely = (opens_s - gap_s / 2 <= moment_s) & (moment_s <= closes_s + gap_s / 2)
            is_likely &= np.isfinite(cost) & np.isfinite(stops.cost)
            sums += np.where(is_likely, [cost, duration_s], 0)
            counts += is_likely
    cost, duration_s = np.where(counts, sums / counts.clip(1), [stops.cost, stops.duration_s])
    return stops._replace(cost=cost, duration_s=duration_s)


def _likely_end_s(stops: TourStops, problem: TourProblem) -> float:
    """A rough guess, from the service times and twice the way to each stop's nearest neighbour."""
    duration_s = np.where(np.eye(len(stops.cost), dtype=bool), np.inf, stops.duration_s)
    nearest_s = duration_s[:-1, :-1].min(axis=0)
    work_s = problem.service_s.sum() + 2 * nearest_s[np.isfinite(nearest_s)].sum()
    shifts = [vehicle.shift for vehicle in problem.vehicles]
    last_opening_s = max(*problem.earliest_s, *(shift.opens_s for shift in shifts))
    end_s = last_opening_s + min(float(work_s), _LONGEST_DAY_S)
    return min(end_s, max(shift.closes_s for shift in shifts))


def _times_of_trips(problem: TourProblem) -> tuple[Array, Array]:
    """From when and until when each trip is made, if the vehicle waits at neither of its ends."""
    opens_s, closes_s = np.array(problem.earliest_s), np.array(problem.latest_s)
    first_s, last_s = np.maximum.outer(opens_s, opens_s), np.minimum.outer(closes_s, closes_s)
    # If the two windows do not meet, the trip lies somewhere between them.
    return np.minimum(first_s, last_s), np.maximum(first_s, last_s)
