"""From an order of stops to a vehicle's route and the times of its visits.

Each leg is routed by itself, as the trips in the plan's matrices were, but under the timed rules
that hold when the vehicle sets out on it.
"""

from datetime import timedelta
from itertools import pairwise

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Network
from routing.network.spatial import is_unsnapped
from routing.search.graph import NONE
from routing.services.route.result import Route, inherit_notices, only_leg_of, retimed
from routing.services.route.service import note_diversions, route_passage
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import NOT_SERVED, Round, Unserved, Visit
from routing.services.tours.stops import TourStops
from routing.snapping.placement import snap_stops
from routing.snapping.snapped_points import snap_in_place
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.leg import Leg
from routing.trips.one_to_one import find_leg_from_seeds, seeds_between
from routing.trips.one_to_one_kernels import WITH_CONNECTORS
from routing.trips.timed_rules import reroute_until_legal

_TOLERANCE_S = 1e-3  # for rounding errors in sums of durations


class _LegFailedError(Exception):
    """A leg has no route, or it ends too late."""

    def __init__(self, order: list[int], index: int, time_s: float, *, is_late: bool) -> None:
        """The leg leads to `order[index]`."""
        self.stops = order[max(0, index - 1) : index + 1]
        """The stops at the leg's two ends, or only the first stop if that itself is too late."""
        self.time_s, self.is_late = time_s, is_late


class RoundDriver:
    """Routes and times the rounds of one plan.

    It writes each leg's real cost and duration into the matrices of the `TourStops`.
    """

    def __init__(self, context: QueryContext, stops: TourStops, problem: TourProblem) -> None:
        """The time of departure is in `problem`, and not in `context`."""
        self._context, self._stops, self._problem = context, stops, problem
        self._notice_by_moved_stop: dict[int, str] = {}
        self.skipped: dict[int, Unserved] = {}
        """The stops that are in the plan, but that a change of timed rules has put out of reach."""

    def drive(self, vehicle: int, clients: list[int]) -> Round:
        """The round of a vehicle, numbered from 0, that visits the clients in this order.

        Where a leg fails, its stops are moved off roads that have closed. If that does not help, a
        client is skipped. Either way the round is then driven again.
        """
        problem, clients = self._problem, list(clients)
        while True:
            order = [
                stop
                for stop in (problem.start, *clients, problem.end)
                if stop != problem.dummy_stop
            ]
            if not order:
                raise NoRouteError("None of the stops can be served.").about_stops(*self.skipped)
            try:
                return self._drive_in_order(vehicle, order)
            except _LegFailedError as failure:
                if not failure.is_late and self._move_off_closed_roads(
                    failure.stops, failure.time_s
                ):
                    continue
                status, reason = self._status_and_reason(failure)
                clients_of_leg = [stop for stop in failure.stops if stop in clients]
                if not clients_of_leg:
                    raise NoRouteError(reason).about_stops(*failure.stops) from None
                client = clients_of_leg[-1]
                clients.remove(client)
                self.skipped[client] = Unserved(client, status, reason)

    def _drive_in_order(self, vehicle: int, order: list[int]) -> Round:
        """The round through all these stops. Raises `_LegFailedError` if there is none."""
        problem, now_s = self._problem, 0.0
        legs, visits, snaps = [], [], self._snaps_in_order(order)
        for index, stop in enumerate(order):
            if index > 0:
                try:
                    leg = slice(index - 1, index + 1)
                    legs.append(self._route_leg(order[leg], snaps[leg], now_s))
                except NoRouteError:
                    raise _LegFailedError(order, index, now_s, is_late=False) from None
                now_s += legs[-1].duration_s
            wait_s = service_s = 0.0
            is_back_at_start = index > 0 and stop == problem.start
            if not is_back_at_start:
                wait_s = max(0.0, problem.earliest_s.item(stop) - now_s)
                service_s = problem.service_s.item(stop)
            leave_s = now_s + wait_s + service_s
            if (
                now_s > problem.latest_s[stop] + _TOLERANCE_S
                or leave_s > problem.max_duration_s + _TOLERANCE_S
            ):
                raise _LegFailedError(order, index, now_s, is_late=True)
            visits.append(Visit(stop, now_s, wait_s, leave_s))
            now_s = leave_s

        clients = [stop for stop in order if stop not in (problem.start, problem.end)]
        load = float(problem.demand[clients].sum())
        if len(order) == 1:  # a route needs two ends, so it leads from the only stop to itself
            order, snaps = order * 2, snaps.repeat(2)
            legs = [self._route_leg(order, snaps, 0)]
        return Round(vehicle + 1, visits, self._whole_route(order, snaps, legs), load)

    def _snaps_in_order(self, order: list[int]) -> Array:
        """Where a route through these stops meets the road.

        The plan has moved every stop that some order could not enter or leave. This order may
        need fewer moves.
        """
        planned, snaps = self._stops.snaps[order], self._stops.points.snaps[order]
        if len(order) == 1 or not snaps["cut_off"].any():
            return planned
        context = self._context_at(0)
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
        depart_at = self._problem.departure + timedelta(seconds=time_s)
        return self._context.with_options(depart_at=depart_at)

    def _route_leg(self, leg_stops: list[int], snaps: Array, time_s: float) -> Route:
        """The trip between two stops, which lie at these snaps, as a route of its own."""
        stops, context = self._stops, self._context_at(time_s)
        ends = list(map(stops.points.location, leg_stops))

        def search(attempt: QueryContext) -> Route:
            raise_if_cancelled()
            scenario = attempt.scenario
            method = planner.method_named(scenario, "auto")
            flags = WITH_CONNECTORS if attempt.connectors else 0
            with scenario.engine.workspace() as workspace:
                sources, targets, direct = seeds_between(workspace, scenario.pinned_weights, snaps)
                leg = find_leg_from_seeds(workspace, method, snaps, sources, targets, direct, flags)
            if leg is None:
                raise NoRouteError
            route = Route(
                scenario.network_view, method.name, True, ends, snaps.tobytes(), [leg], ()
            )
            return retimed(context, route)

        route = (
            reroute_until_legal(context, search, route_passage)
            if context.departure
            else search(context)
        )
        note_diversions(context, route, ends)
        origin, target = leg_stops
        stops.cost[origin, target] = route.cost
        stops.duration_s[origin, target] = route.duration_s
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
                self._notice_by_moved_stop[stop] = (
                    f"The road at {stops.label(stop)} is closed at "
                    f"{self._problem.describe_time(time_s)}, "
                    f"so the tour stops {snap['distance_m'][0]:.0f} m away."
                )
        return has_moved

    def _status_and_reason(self, failure: _LegFailedError) -> tuple[str, str]:
        origin, target = self._stops.label(failure.stops[0]), self._stops.label(failure.stops[-1])
        when = self._problem.describe_time(failure.time_s)
        if failure.is_late:
            return NOT_SERVED, f"The vehicle would reach {target} at {when}, which is too late."
        return NoRouteError.status, f"No route leads from {origin} to {target} at {when}."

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
            f"The stop {stops.label(stop)} lies on a junction, and the route leaves it by a turn "
            "that through traffic may not make."
            for stop, junction, (before, after) in zip(
                order[1:], snaps["junction"][1:], pairwise(legs), strict=False
            )
            if junction != NONE and _is_banned_turn(scenario.network, before, after)
        ]
        places = [stops.points.location(stop) for stop in order]
        view, algorithm = scenario.network_view, trips[0].algorithm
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
