"""Making a plan keep its limits on the real routes.

The solver plans on matrices for one time of day, and with breaks at fixed moments. So a round may
turn out too late once it is driven, and then loses a stop. It may also turn out to have room.
"""

from contextlib import suppress

import numpy as np

from routing.errors import NoRouteError
from routing.languages import Sentence, translatable
from routing.services.tours.driving import DrivenRound, NoLegError, RoundDriver
from routing.services.tours.insertion import nearest_fit
from routing.services.tours.limits import Breach, breaches_on_matrix, describe
from routing.services.tours.phrases import Moment
from routing.services.tours.problem import Orders, TourProblem
from routing.services.tours.stops import TourStops
from routing.services.tours.unserved import Exclusion, without_room

_MAX_TRIED_REMOVALS = 12


class DrivenPlan:
    """The rounds of a plan on the real routes, and the stops that it had to do without."""

    def __init__(self, driver: RoundDriver, stops: TourStops, problem: TourProblem) -> None:
        self._driver, self._stops, self._problem = driver, stops, problem
        self.rounds: dict[int, DrivenRound] = {}
        self.unserved: dict[int, Exclusion] = {}
        self.dropped: set[int] = set()
        """The stops that were taken out of the rounds for which they had been planned."""

    @property
    def cost(self) -> float:
        """The value of the problem's objective."""
        prices = self._problem.objective
        return sum(
            prices.per_vehicle
            + prices.per_route_cost * driven.route.cost
            # A graph may lack times or lengths, which then have no price.
            + prices.per_working_s * np.nan_to_num(driven.times.end_s - driven.times.departure_s)
            + prices.per_m * np.nan_to_num(driven.route.distance_m)
            for driven in self.rounds.values()
        )

    def drive(self, orders: Orders, *, may_break_limits: bool = False) -> None:
        """Add these rounds, without the stops that are out of reach or that break a limit."""
        for vehicle, order in orders.items():
            while order:
                try:
                    driven = self._driver.drive(vehicle, order)
                except NoLegError as failure:
                    order = self._without_unreachable(vehicle, order, failure)
                    continue
                if may_break_limits or not driven.breaches:
                    self.rounds[vehicle] = driven
                    break
                order = self._shortened(vehicle, order, driven.breaches)

    def drive_without_clients(self) -> None:
        """Add the first vehicle's way from its start to its end, which cannot be left out."""
        problem, vehicle = self._problem, self._problem.vehicles[0]
        try:
            driven = self._driver.drive(0, [])
        except NoLegError as failure:
            cause = self._no_leg_reason(failure)
            raise NoRouteError(cause).about_stops(*failure.points) from None
        if driven.breaches:
            ends = dict.fromkeys([vehicle.start, vehicle.end])
            error = NoRouteError(describe(driven.breaches[0], self._stops, problem))
            raise error.about_stops(*(end for end in ends if end != problem.dummy_stop))
        self.rounds[0] = driven

    def place_or_explain(self, clients: list[int]) -> None:
        """Put each client that has no round into one that has room, or else note why none has."""
        problem = self._problem
        served = {stop for driven in self.rounds.values() for stop in driven.order}
        waiting = [stop for stop in clients if stop not in served and stop not in problem.pickup_of]
        for stop in sorted(waiting, key=lambda stop: -problem.priority[stop]):
            job = problem.with_partner(stop)
            fit = nearest_fit(self._stops, problem, self.rounds, job)
            if not fit.breaches:
                fit = fit._replace(breaches=[Breach("route", None)])
                with suppress(NoLegError):
                    driven = self._driver.drive(fit.vehicle, fit.order)
                    fit = fit._replace(breaches=driven.breaches)
            for member in job:
                if not fit.breaches:
                    self.rounds[fit.vehicle] = driven
                    self.unserved.pop(member, None)
                elif member not in self.unserved:
                    self.unserved[member] = without_room(self._stops, problem, member, fit)

    def _without_unreachable(
        self, vehicle: int, order: list[int], failure: NoLegError
    ) -> list[int]:
        reload = self._problem.vehicles[vehicle].reload
        clients = [point for point in order if point != reload]
        stop = ([clients[-1]] + [point for point in failure.points if point in clients])[-1]
        for member in self._problem.with_partner(stop):
            if member in order:
                reason = self._no_leg_reason(failure)
                self.unserved[member] = Exclusion(NoRouteError.status, reason)
                self.dropped.add(member)
        return self._without(vehicle, order, stop)

    def _no_leg_reason(self, failure: NoLegError) -> Sentence:
        origin, target = map(self._stops.label, failure.points)
        message = translatable("No route leads from {origin} to {target} at {time}.")
        time = Moment(self._problem.departure, failure.time_s)
        return Sentence(message, origin=origin, target=target, time=time)

    def _shortened(self, vehicle: int, order: list[int], broken: list[Breach]) -> list[int]:
        """The order with so few stops that it keeps the limits on the matrices, as they are now."""
        problem = self._problem
        while broken and order:
            trials = []
            for stop in self._likely_culprits(vehicle, order, broken[0]):
                shorter = self._without(vehicle, order, stop)
                left = breaches_on_matrix(self._stops, problem, problem.vehicles[vehicle], shorter)
                excess = sum(breach.excess for breach in left)
                trials.append(((problem.priority[stop], bool(left), excess), stop, shorter, left))
            _, stop, order, broken = min(trials, key=lambda trial: trial[0])
            self.dropped.update(problem.with_partner(stop))
        return order

    def _likely_culprits(self, vehicle_index: int, order: list[int], breach: Breach) -> list[int]:
        """The stop that is late, and those before it that matter least and take longest."""
        problem, duration_s = self._problem, self._stops.duration_s
        vehicle = problem.vehicles[vehicle_index]
        points = np.array([vehicle.start, *order, vehicle.end])
        before, stops, after = points[:-2], points[1:-1], points[2:]
        taken_s = duration_s[before, stops] + problem.service_s[stops] + duration_s[stops, after]
        late = [stop for stop in order if stop == breach.point]
        count = order.index(late[0]) if late else len(order)
        ranking = np.lexsort((-taken_s[:count], problem.priority[stops[:count]]))
        earlier = [stop for stop in stops[ranking].tolist() if stop != vehicle.reload]
        return late + earlier[:_MAX_TRIED_REMOVALS]

    def _without(self, vehicle: int, order: list[int], stop: int) -> list[int]:
        """The order without a stop, its partner, and any reload that is then of no use."""
        reload, job = self._problem.vehicles[vehicle].reload, self._problem.with_partner(stop)
        shorter: list[int] = []
        for point in order:
            is_idle_reload = point == reload and shorter[-1:] in ([], [reload])
            if point not in job and not is_idle_reload:
                shorter.append(point)
        return shorter[:-1] if shorter[-1:] == [reload] else shorter
