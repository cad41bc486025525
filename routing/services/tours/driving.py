"""From an order of stops to a route and its times.

Each leg starts afresh, as the trips of the plan's matrix do, and under the rules of its own time.
"""

from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Network
from routing.network.spatial import is_unsnapped
from routing.search.graph import NONE
from routing.services.route.result import Route
from routing.services.route.service import route_passage
from routing.services.route.via_points import LegSearch
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import NOT_SERVED, Round, Unserved, Visit
from routing.services.tours.stops import Stops
from routing.snapping.snapped_points import snap_in_place
from routing.snapping.waypoints import label
from routing.trips.leg import Leg
from routing.trips.one_to_one_kernels import WITH_CONNECTORS
from routing.trips.timed_rules import reroute_until_legal

_NOISE_S = 1e-3


class _Trip(NamedTuple):
    leg: Leg
    route: Route


class _SetbackError(Exception):
    """The stop at some index of a round is not reached, or not in time."""

    def __init__(self, index: int, after_s: float, *, is_late: bool) -> None:
        self.index, self.after_s, self.is_late = index, after_s, is_late


class Driver:
    """Drives the rounds of one plan, and writes what it finds of each trip into the matrices."""

    def __init__(self, context: QueryContext, stops: Stops, problem: TourProblem) -> None:
        """`context` has no time of departure."""
        self._context, self._stops, self._problem = context, stops, problem
        self._displaced: dict[int, str] = {}
        self.skipped: dict[int, Unserved] = {}
        """What the plan holds, but a rule that changes on the way rules out."""

    def round(self, vehicle: int, visits: list[int]) -> Round:
        problem, visits = self._problem, list(visits)
        while True:
            order = [
                stop for stop in (problem.start, *visits, problem.end) if stop != problem.anywhere
            ]
            if not order:
                raise NoRouteError("None of the stops can be served.")
            try:
                return self._driven(vehicle, order)
            except _SetbackError as setback:
                leg = order[max(0, setback.index - 1) : setback.index + 1]
                if not setback.is_late and self._displace(leg, setback.after_s):
                    continue
                status, cause = self._cause(leg, setback)
                if not (blamed := [stop for stop in leg if stop in visits]):
                    raise NoRouteError(cause) from None
                visits.remove(blamed[-1])
                self.skipped[blamed[-1]] = Unserved(blamed[-1], status, cause)

    def _driven(self, vehicle: int, order: list[int]) -> Round:
        problem, now_s = self._problem, 0.0
        trips, visits = [], []
        for index, stop in enumerate(order):
            if index:
                try:
                    trips.append(self._trip(order[index - 1], stop, now_s))
                except NoRouteError:
                    raise _SetbackError(index, now_s, is_late=False) from None
                now_s += trips[-1].leg.duration_s
            is_back = index > 0 and stop == problem.start
            wait_s = 0.0 if is_back else max(0.0, problem.earliest_s.item(stop) - now_s)
            leave_s = now_s + wait_s + (0.0 if is_back else problem.service_s.item(stop))
            if now_s > problem.latest_s[stop] + _NOISE_S or leave_s > problem.longest_s + _NOISE_S:
                raise _SetbackError(index, now_s, is_late=True)
            visits.append(Visit(stop, now_s, wait_s, leave_s))
            now_s = leave_s
        if not trips:  # a line needs two ends
            trips.append(self._trip(order[0], order[0], 0))
        load = problem.demand[
            [stop for stop in order if stop not in (problem.start, problem.end)]
        ].sum()
        route = self._joined(order if len(order) > 1 else order * 2, trips)
        return Round(vehicle + 1, visits, route, float(load))

    def _context_at(self, after_s: float) -> QueryContext:
        if self._problem.departure is None:
            return self._context
        then = self._problem.departure + timedelta(seconds=after_s)
        return self._context.with_options(depart_at=then)

    def _trip(self, origin: int, target: int, after_s: float) -> _Trip:
        stops, context = self._stops, self._context_at(after_s)
        snaps = stops.snaps[[origin, target]]
        ends = [stops.points.location(origin), stops.points.location(target)]

        def search(own: QueryContext) -> _Trip:
            scenario = own.scenario
            method = planner.method_named(scenario, "auto")
            with scenario.engine.workspace() as workspace:
                legs = LegSearch(workspace, method, snaps, WITH_CONNECTORS if own.connectors else 0)
                leg = legs.find(0, *legs.seeds(0))
            if leg is None:
                raise NoRouteError
            route = Route(
                scenario.network_view, method.name, True, ends, snaps.tobytes(), [leg], ()
            )
            return _Trip(leg, route)

        trip = (
            reroute_until_legal(context, search, lambda own: route_passage(own.route))
            if context.departure
            else search(context)
        )
        stops.cost[origin, target] = trip.route.cost
        stops.duration_s[origin, target] = trip.route.duration_s
        return trip

    def _displace(self, leg: list[int], after_s: float) -> bool:
        """Serve stops whose road has closed since the departure from one that is open then."""
        context, stops, has_moved = self._context_at(after_s), self._stops, False
        for stop in set(leg) - self._displaced.keys() if context.departure else ():
            snap = snap_in_place(context, stops.snaps[[stop]])
            if snap["cut_off"][0] & (NO_WAY_IN | NO_WAY_OUT):
                snap_in_place(context, snap, to_main_network=True)
            if not is_unsnapped(snap)[0] and snap["edge"][0] != stops.snaps["edge"][stop]:
                stops.snaps[stop], has_moved = snap[0], True
                self._displaced[stop] = (
                    f"The road at {self._name(stop)} is closed at {self._problem.clock(after_s)}, "
                    f"so the tour stops {snap['distance_m'][0]:.0f} m away."
                )
        return has_moved

    def _cause(self, leg: list[int], setback: _SetbackError) -> tuple[str, str]:
        target, when = self._name(leg[-1]), self._problem.clock(setback.after_s)
        if setback.is_late:
            return NOT_SERVED, f"The vehicle would reach {target} at {when}, which is too late."
        return (
            NoRouteError.status,
            f"No route leads from {self._name(leg[0])} to {target} at {when}.",
        )

    def _joined(self, order: list[int], trips: list[_Trip]) -> Route:
        stops, scenario, legs = self._stops, self._context.scenario, [trip.leg for trip in trips]
        notices = [
            self._displaced[stop] for stop in dict.fromkeys(order) if stop in self._displaced
        ]
        notices += [
            f"The stop {self._name(stop)} lies on a junction, and the route leaves it by a turn "
            "that through traffic may not make."
            for stop, (before, after) in zip(order[1:], pairwise(legs), strict=False)
            if stops.snaps["junction"][stop] != NONE and _is_banned(scenario.network, before, after)
        ]
        places, snaps = (
            [stops.points.location(stop) for stop in order],
            stops.snaps[order].tobytes(),
        )
        algorithm = trips[0].route.algorithm
        return Route(scenario.network_view, algorithm, True, places, snaps, legs, tuple(notices))

    def _name(self, stop: int) -> str:
        return label(self._stops.points.location(stop))


def _is_banned(network: Network, before: Leg, after: Leg) -> bool:
    """Whether no turn leads from one leg into the next. Turning back is what a stop allows."""
    if not (network.about.is_vehicle and before.stretch_count and after.stretch_count):
        return False
    turns = network.turns
    came_by, left_by = before.stretches["edge"][-1], after.stretches["edge"][0]
    state = turns.entry_state[came_by]
    onward = turns.arc_edge[turns.first_arc[state] : turns.first_arc[state + 1]]
    return bool(left_by != came_by ^ 1 and not np.isin(left_by, onward))
