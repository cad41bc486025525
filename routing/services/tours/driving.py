"""From an order of stops to a vehicle's route and the times of its visits.

Each leg is routed by itself, as the trips in the plan's matrices were, but under the timed rules
and the speeds that hold when the vehicle sets out on it.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.languages import Sentence, ShortDistance
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Network
from routing.network.spatial import is_unsnapped
from routing.search.graph import NONE
from routing.services.route.notices import inherit_notices, note_diversions
from routing.services.route.result import Route, only_leg_of
from routing.services.tours.limits import Breach, breaches
from routing.services.tours.phrases import Moment
from routing.services.tours.problem import TourProblem
from routing.services.tours.schedule import (
    TOLERANCE_S,
    RoundTimes,
    best_schedule,
    calls_of,
    timeline,
)
from routing.services.tours.stops import TourStops, context_after
from routing.snapping.placement import snap_stops
from routing.snapping.snapped_points import snap_in_place
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.leg import Leg
from routing.trips.one_to_one import find_leg_from_seeds, options_of, seeds_between
from routing.trips.timed_legs import leg_between_snaps, outlasts_period

_MAX_SCHEDULES = 5


class DrivenRound(NamedTuple):
    """An order with its real route and times."""

    order: list[int]
    times: RoundTimes
    route: Route
    breaches: list[Breach]


class NoLegError(Exception):
    """A leg has no route at the time at which the vehicle sets out on it."""

    def __init__(self, points: list[int], time_s: float) -> None:
        self.points, self.time_s = points, time_s


class RoundDriver:
    """Routes and times the rounds of one plan.

    It writes each leg's real cost and duration into the matrices of the `TourStops`.
    """

    def __init__(self, context: QueryContext, stops: TourStops, problem: TourProblem) -> None:
        """The time of departure is in `problem`, and not in `context`."""
        self._context, self._problem = context, problem
        self._stops = stops._replace(snaps=stops.snaps.copy())
        self._notice_by_moved_stop: dict[int, str] = {}
        self._legs: dict[tuple[object, ...], Route] = {}

    def drive(self, vehicle: int, order: list[int]) -> DrivenRound:
        """The round of the vehicle with this index, which may break limits.

        Raises `NoLegError` if a leg fails even once its stops are moved off roads that have closed.
        """
        while True:
            try:
                return self._drive_in_order(vehicle, order)
            except NoLegError as failure:
                if not self._move_off_closed_roads(failure.points, failure.time_s):
                    raise

    def _drive_in_order(self, vehicle_index: int, order: list[int]) -> DrivenRound:
        """Schedule and route in turn, since each depends on the other, until both agree."""
        problem, stops = self._problem, self._stops
        vehicle = problem.vehicles[vehicle_index]
        calls = calls_of(problem, vehicle, order)
        points = [call.point for call in calls if call.point != problem.dummy_stop]
        first_call = int(vehicle.start == problem.dummy_stop)
        snaps = self._snaps_in_order(points)
        trips = points[:-1], points[1:]
        legs: dict[int, Route] = {}

        def travel_s(call: int, time_s: float) -> float:
            leg = call - 1 - first_call
            if not 0 <= leg < len(points) - 1:  # It leads from or to the dummy stop.
                return 0
            legs[leg] = self._leg(points[leg : leg + 2], snaps[leg : leg + 2], time_s)
            return legs[leg].duration_s

        for attempt in range(_MAX_SCHEDULES):
            times = timeline(calls, best_schedule(vehicle, calls, stops.duration_s), travel_s)
            broken = breaches(problem, vehicle, times)
            planned_s = stops.duration_s[trips]
            real_s = np.array([leg.duration_s for leg in legs.values()])
            stops.cost[trips] = [leg.cost for leg in legs.values()]
            if attempt:  # From now on durations only grow, so that the schedules cannot alternate.
                real_s = np.maximum(real_s, planned_s)
            stops.duration_s[trips] = real_s
            if not (abs(real_s - planned_s) > TOLERANCE_S).any() or (attempt and not broken):
                break

        if len(points) == 1:  # A route needs two ends, so it leads from the only stop to itself.
            points, snaps = points * 2, snaps.repeat(2)
            legs[0] = self._leg(points, snaps, times.departure_s)
        return DrivenRound(order, times, self._whole_route(points, snaps, [*legs.values()]), broken)

    def _leg(self, points: list[int], snaps: Array, time_s: float) -> Route:
        """As `_route_leg`, but a leg that was routed before is not routed again."""
        key = *points, snaps.tobytes(), time_s if self._problem.departure else None
        if key not in self._legs:
            try:
                self._legs[key] = self._route_leg(points, snaps, time_s)
            except NoRouteError:
                raise NoLegError(points, time_s) from None
        return self._legs[key]

    def _snaps_in_order(self, order: list[int]) -> Array:
        """Where a route through these stops meets the road.

        The plan has moved every stop that some order could not enter or leave. This order may
        need fewer moves.
        """
        planned, snaps = self._stops.snaps[order], self._stops.points.snaps[order]
        if len(order) == 1 or not snaps["cut_off"].any():
            return planned
        context = self._context_at(self._problem.first_shift_s)
        with context.scenario.engine.workspace() as workspace:
            weights = context.scenario.pinned_weights
            snap_stops(workspace.scratch, weights, snaps, context.max_snap_m)
        has_closed_road = np.isin(order, list(self._notice_by_moved_stop))
        snaps[has_closed_road] = planned[has_closed_road]
        return snaps

    def _context_at(self, time_s: float) -> QueryContext:
        """The context of a leg that starts this long after the tour's departure."""
        if self._problem.departure is None:
            return self._context
        return context_after(self._context, self._problem.departure, time_s)

    def _route_leg(self, leg_stops: list[int], snaps: Array, time_s: float) -> Route:
        """The trip between two stops, which lie at these snaps, as a route of its own.

        As for any route with a time, the search follows the clock if the weights change on the way.
        """
        raise_if_cancelled()
        context = self._context_at(time_s)
        scenario, flags = context.scenario, options_of(context)
        method = planner.method_named(scenario, "auto")
        with scenario.engine.workspace() as workspace:
            seeds = seeds_between(workspace, scenario.pinned_weights, snaps)
            leg = find_leg_from_seeds(workspace, method, snaps, *seeds, flags)
        weight, duration_s, penalties = (
            (leg.weight, leg.duration_s, leg.penalties) if leg else (math.nan, math.nan, 0)
        )
        if context.departure and outlasts_period(context, weight, duration_s, penalties):
            leg = leg_between_snaps(context, snaps.copy(), duration_s)
        if leg is None:
            raise NoRouteError
        ends = list(map(self._stops.points.location, leg_stops))
        route = Route(scenario.network_view, method.name, True, ends, snaps.tobytes(), [leg], ())
        note_diversions(context, route)
        return route

    def _move_off_closed_roads(self, leg_stops: list[int], time_s: float) -> bool:
        """Snap stops again under the rules of a later time. Returns whether any of them moved.

        A stop moves at most once, so that driving a round again comes to an end.
        """
        context, stops, has_moved = self._context_at(time_s), self._stops, False
        if not context.departure:
            return False
        for stop in set(leg_stops) - self._notice_by_moved_stop.keys():
            snap = snap_in_place(context, stops.snaps[[stop]])
            if snap["cut_off"][0] & (NO_WAY_IN | NO_WAY_OUT):
                snap_in_place(context, snap, to_main_network=True)
            if not is_unsnapped(snap)[0] and snap["edge"][0] != stops.snaps["edge"][stop]:
                stops.snaps[stop], has_moved = snap[0], True
                self._notice_by_moved_stop[stop] = Sentence(
                    "The road at {stop} is closed at {time}, so the tour stops {distance} away.",
                    stop=stops.label(stop),
                    time=Moment(self._problem.departure, time_s),
                    distance=ShortDistance(snap["distance_m"].item(0)),
                )
        return has_moved

    def _whole_route(self, order: list[int], snaps: Array, trips: list[Route]) -> Route:
        """One route with all these legs, and the notices about its stops."""
        stops, scenario = self._stops, self._context.scenario
        legs = list(map(only_leg_of, trips))
        notices = [
            self._notice_by_moved_stop[stop]
            for stop in dict.fromkeys(order)
            if stop in self._notice_by_moved_stop
        ]
        notices += [
            Sentence(
                "The stop {stop} lies on a junction, and the route leaves it by a turn that "
                "through traffic may not make.",
                stop=stops.label(stop),
            )
            for stop, junction, (before, after) in zip(
                order[1:], snaps["junction"][1:], pairwise(legs), strict=False
            )
            if junction != NONE and _is_banned_turn(scenario.network, before, after)
        ]
        places = [stops.points.location(stop) for stop in order]
        # The tour's own scenario has no time. Only those of its legs tell if the hours were used.
        has_unused_hours = self._context_at(0).scenario.network_view.has_unused_hours
        view = scenario.network_view._replace(has_unused_hours=has_unused_hours)
        algorithm = trips[0].algorithm
        route = Route(view, algorithm, True, places, snaps.tobytes(), legs, tuple(notices))
        inherit_notices(route, trips)
        return route


def _is_banned_turn(network: Network, before: Leg, after: Leg) -> bool:
    """Whether no permitted turn leads from one leg into the next. A stop allows turning back."""
    if not (network.about.is_vehicle and before.stretch_count and after.stretch_count):
        return False
    turns = network.turns
    came_by, left_by = before.stretches["edge"][-1], after.stretches["edge"][0]
    state = turns.entry_state[came_by]
    permitted_edges = turns.arc_edge[turns.first_arc[state] : turns.first_arc[state + 1]]
    return bool(left_by != came_by ^ 1 and not np.isin(left_by, permitted_edges))
