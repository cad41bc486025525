"""A tour's problem in PyVRP's terms and whole numbers.

PyVRP has shifts, several loads, pairs, reloads and a price for working time. The rest is modelled:

- A break is left out of the vehicle's clock: see `break_clock.py`.
- A stop with several windows is a group of clients of which at most one is served. So is a stop
  whose window reads differently on the clocks of two vehicles.
- A skill is one more kind of load, for which only the vehicles that have the skill have room. The
  same keeps each client of a group to the vehicles whose clock it was made for.
- Each stop has a prize that grows with its priority, and that outweighs any detour.
- An even share is a price for overtime beyond the mean working time.
"""

import math
from collections import Counter, defaultdict
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyvrp

from routing.services.tours.break_clock import TURN_COUNT, BreakClock
from routing.services.tours.problem import MAX_DAYS, FleetVehicle, Orders, TourProblem, Window
from routing.services.tours.schedule import TOLERANCE_S, calls_of, departure_window
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

# Each of these costs outweighs the one before, and no sum of them overflows.
_MIN_VEHICLE_COST = 20  # Of two plans whose costs differ only by rounding, the smaller fleet wins.
_MAX_DETOUR_COST = 10**7
_PRIZE = 3 * _MAX_DETOUR_COST
_MAX_PRIORITY_FACTOR = 256
_NO_ROUTE_PRIZES = 2000

_TYPICAL_STOP_S = 600  # This is for the way to a stop and its service together.
_OVERTIME_FACTOR = 4
_TICKS_PER_S = 10
_NEVER_S = 10 * MAX_DAYS * DAY_S
_LOAD_DIGITS = 6


class _Option(NamedTuple):
    """One way to serve a stop or a pair, which is one client or shipment to PyVRP."""

    stops: list[int]
    windows: tuple[Window, ...]
    """One for each of the stops, by the clock of the `kinds`."""
    kinds: frozenset[int]
    """The kinds of vehicle that may serve it so."""


class SolverModel:
    """Makes PyVRP's `data` for some clients, and reads its solutions."""

    def __init__(
        self,
        problem: TourProblem,
        clients: list[int],
        trip_cost: Array,
        duration_s: Array | None,
        *,
        rests_in_turns: bool = False,
    ) -> None:
        """Without `duration_s`, time does not matter, and `trip_cost` is the whole objective.

        With `rests_in_turns`, vehicles that are alike do not all take a break at the same moment.
        """
        self._problem, self.is_timed = problem, duration_s is not None
        self._alike_vehicles: dict[FleetVehicle, list[int]] = defaultdict(list)
        counts: Counter[tuple[FleetVehicle, int | None]] = Counter()
        for index, vehicle in enumerate(problem.vehicles):
            kind = vehicle._replace(name=None)
            counts[kind, index % TURN_COUNT if rests_in_turns and kind.breaks else None] += 1
            self._alike_vehicles[kind].append(index)
        self._kinds, self._counts = [kind for kind, _ in counts], list(counts.values())
        reloads = {kind.reload for kind in self._kinds if kind.reload is not None}
        self._depots = sorted(problem.ends | reloads)
        points = [*self._depots, *clients]
        self._location = {point: index for index, point in enumerate(points)}

        windows = [window for client in clients for window in problem.windows[client]]
        self._clocks = [BreakClock.of(kind, windows, turn) for kind, turn in counts]
        self._single_options = [
            option
            for client in clients
            if problem.with_partner(client) == [client]
            for option in self._options_of_stop(client)
        ]
        self._pair_options = [
            self._option_of_pair(client) for client in clients if client in problem.delivery_of
        ]

        trip_cost = trip_cost[np.ix_(points, points)]
        has_route = np.isfinite(trip_cost)
        ticks: Any = np.zeros(trip_cost.shape, np.int64)
        if duration_s is not None:
            ticks[has_route] = _ticks_rounded_up(duration_s[np.ix_(points, points)][has_route])
        self._scale, self._cost_per_tick = self._scales(trip_cost[has_route].max(), ticks.max())
        self._prizes = self._prizes_by_stop(clients)
        top_prize = max(self._prizes.values())
        self.penalty = 4 * top_prize
        """A price for a tick too late, or a unit of load too much, that no gain makes up for."""
        costs: Any = np.full(trip_cost.shape, _NO_ROUTE_PRIZES * top_prize)
        costs[has_route] = np.rint(trip_cost[has_route] * self._scale)
        for matrix in (costs, ticks):
            np.fill_diagonal(matrix, 0)
        self.can_serve_all = bool(has_route.all()) and self._is_unconstrained(clients)
        """Whether any order is feasible. Otherwise each client is optional."""
        self.data = self._data(costs, ticks, self._prizes)

    def orders(self, solution: pyvrp.Solution) -> Orders:
        """A solution's rounds, each on the first free vehicle of its kind."""
        free_vehicles = {kind: iter(indexes) for kind, indexes in self._alike_vehicles.items()}
        orders = {}
        for route in solution.routes():
            vehicle = next(free_vehicles[self._kinds[route.vehicle_type()]])
            orders[vehicle] = list(map(self._point_of, list(route)[1:-1]))
        return dict(sorted(orders.items()))

    def served_stops(self, solution: pyvrp.Solution) -> set[int]:
        points = {point for order in self.orders(solution).values() for point in order}
        return points.difference(self._depots)

    def without_left_out(
        self, solution: pyvrp.Solution
    ) -> tuple[pyvrp.ProblemData, pyvrp.Solution]:
        """New data in which only this solution's stops have a prize, and the solution for them."""
        served = self.served_stops(solution)
        prizes = {stop: prize * (stop in served) for stop, prize in self._prizes.items()}
        data = self._data(self.data.distance_matrix(0), self.data.duration_matrix(0), prizes)
        return data, carried_over(solution, data)

    def mild_penalties(self, tolerance: float) -> tuple[list[float], float, float]:
        """Prices for a unit of each load too much, for a tick too late, and for distance.

        To exceed a limit by `tolerance` times a typical stop's load or time costs one prize.
        """
        amounts = np.array(
            [client.delivery for client in self.data.clients()]
            + [shipment.amount for shipment in self.data.shipments()]
        )
        mean_amounts = amounts.sum(axis=0) / np.count_nonzero(amounts, axis=0).clip(1)
        price = max(self._prizes.values()) / tolerance
        per_tick = price / (_TYPICAL_STOP_S * _TICKS_PER_S)
        return (price / mean_amounts.clip(1)).tolist(), per_tick, self.penalty

    def with_even_share(self, solution: pyvrp.Solution) -> tuple[pyvrp.ProblemData, pyvrp.Solution]:
        """New data that charge for work beyond this solution's mean, and the solution for them."""
        types = self.data.vehicle_types()
        longest = [
            min(kind.shift_duration, kind.tw_late - kind.tw_early)
            for kind in types
            for _ in range(kind.num_available)
        ]
        # What vehicles with short shifts cannot do of their share falls to the others.
        left, share = solution.duration(), 0
        for count, ticks in zip(range(len(longest), 0, -1), sorted(longest), strict=True):
            share = left // count
            left -= min(share, ticks)
        data = self.data.replace(
            vehicle_types=[
                kind.replace(
                    shift_duration=min(share, kind.shift_duration),
                    max_overtime=max(0, kind.shift_duration - share),
                    unit_overtime_cost=_OVERTIME_FACTOR * max(1, self._balance_cost_per_tick),
                    fixed_cost=0,
                )
                for kind in types
            ]
        )
        return data, carried_over(solution, data)

    def _point_of(self, activity: pyvrp.Activity) -> int:
        if activity.is_depot():
            return self._depots[activity.idx]
        if activity.is_client():
            return self._single_options[activity.idx].stops[0]
        return self._pair_options[activity.idx].stops[activity.is_delivery()]

    def _able_kinds(self, stops: list[int]) -> list[int]:
        """The indexes of the kinds of vehicle that have the skills for these stops."""
        needed = self._problem.skills_needed(stops)
        return [index for index, kind in enumerate(self._kinds) if needed <= kind.skills]

    def _options_of_stop(self, stop: int) -> list[_Option]:
        able_kinds = self._able_kinds([stop])
        kinds_by_window: dict[Window, set[int]] = defaultdict(set)
        for window in self._problem.windows[stop]:
            off_duty = {kind for kind in able_kinds if not self._is_on_duty(kind, window)}
            for kind in set(able_kinds) - off_duty:
                kinds_by_window[self._clocks[kind].window(window)].add(kind)
        options = []
        for window, kinds in kinds_by_window.items():
            # A vehicle that is off duty then need not be kept away, which saves a kind of load.
            harmless = {
                kind
                for kind in able_kinds
                if not _overlap(self._clocks[kind].window(self._kinds[kind].shift), window)
            }
            options.append(_Option([stop], (window,), frozenset(kinds | harmless)))
        return options

    def _option_of_pair(self, pickup: int) -> _Option:
        """PyVRP has no groups of shipments, so each stop gets one window that suits all clocks."""
        stops = self._problem.with_partner(pickup)
        kinds_by_windows = {
            windows: [
                kind
                for kind in self._able_kinds(stops)
                if all(self._is_on_duty(kind, window) for window in windows)
            ]
            for windows in product(*(self._problem.windows[stop] for stop in stops))
            if windows[0].opens_s <= windows[1].closes_s
        }
        widest = max(
            (windows for windows, kinds in kinds_by_windows.items() if kinds),
            key=lambda windows: sorted(closes_s - opens_s for opens_s, closes_s in windows),
        )
        kinds, shared = kinds_by_windows[widest], []
        for window in widest:
            readings = [self._clocks[kind].window(window) for kind in kinds]
            opens_s, closes_s = zip(*readings, strict=True)
            shared.append(Window(max(opens_s), min(closes_s)))
        return _Option(stops, tuple(shared), frozenset(kinds))

    def _is_on_duty(self, kind: int, window: Window) -> bool:
        return _overlap(self._kinds[kind].shift, window)

    def _is_unconstrained(self, clients: list[int]) -> bool:
        problem = self._problem
        has_room = all(
            (problem.demand[clients].sum(axis=0) <= kind.capacity).all() for kind in self._kinds
        )
        return has_room and not (problem.has_deadlines or problem.skills or problem.delivery_of)

    def _scales(self, max_trip_cost: float, max_trip_ticks: int) -> tuple[float, int]:
        """What a unit of the objective is in whole numbers, and what a tick of work then costs."""
        problem, objective = self._problem, self._problem.objective
        per_s = objective.per_working_s if self.is_timed else 0
        rests_s = max(clock.total_s for clock in self._clocks)
        longest_detour_s = 2 * max_trip_ticks / _TICKS_PER_S + max(problem.service_s) + rests_s
        longest_detour_s += max(windows[-1].opens_s for windows in problem.windows)
        detour_cost = 2 * max_trip_cost + per_s * longest_detour_s + objective.per_vehicle
        scale = _MAX_DETOUR_COST / (detour_cost or 1)
        self._balance_cost_per_tick = round(
            _MAX_DETOUR_COST / _TICKS_PER_S / (longest_detour_s + 1)
        )
        cost_per_tick = round(scale * per_s / _TICKS_PER_S)
        if cost_per_tick:  # The other prices follow the rounding, so their ratios stay as given.
            scale = cost_per_tick * _TICKS_PER_S / per_s
        # Where time has no price, it still decides between plans that cost the same.
        return scale, max(cost_per_tick, self.is_timed)

    def _prizes_by_stop(self, clients: list[int]) -> dict[int, int]:
        """Each level of priority is worth the same multiple of the one below."""
        levels, level_of_client = np.unique(self._problem.priority[clients], return_inverse=True)
        factors = np.geomspace(1, _MAX_PRIORITY_FACTOR, len(levels))
        prize = _PRIZE * (1 + _OVERTIME_FACTOR * self._problem.balance)
        prizes = (prize * factors[level_of_client]).astype(np.int64)
        return dict(zip(clients, prizes.tolist(), strict=True))

    def _data(self, costs: Any, ticks: Any, prizes: dict[int, int]) -> pyvrp.ProblemData:
        options = [*self._single_options, *self._pair_options]
        amounts, capacities = self._loads(options)
        indexes_by_stop = defaultdict(list)
        for index, option in enumerate(self._single_options):
            indexes_by_stop[option.stops[0]].append(index)
        groups = [indexes for indexes in indexes_by_stop.values() if len(indexes) > 1]
        group_of = {index: group for group, indexes in enumerate(groups) for index in indexes}
        clients = [
            pyvrp.Client(
                delivery=amounts[index],
                prize=prizes[option.stops[0]],
                required=self.can_serve_all and index not in group_of,
                group=group_of.get(index),
                **self._visit(option, 0),
            )
            for index, option in enumerate(self._single_options)
        ]
        shipments = [
            pyvrp.Shipment(
                amount=amounts[index],
                prize=sum(prizes[stop] for stop in option.stops),
                required=False,
                **self._visit(option, 0, "pickup_"),
                **self._visit(option, 1, "delivery_"),
            )
            for index, option in enumerate(self._pair_options, len(clients))
        ]
        reload_s = {kind.reload: kind.reload_s for kind in self._kinds}
        return pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0) for _ in costs],  # Only the matrices place them.
            clients=clients,
            depots=[
                pyvrp.Depot(index, service_duration=self._ticks(reload_s.get(point, 0)))
                for index, point in enumerate(self._depots)
            ],
            vehicle_types=[self._vehicle_type(*kind) for kind in enumerate(capacities)],
            distance_matrices=[costs],
            duration_matrices=[ticks],
            groups=[pyvrp.ClientGroup(indexes, required=False) for indexes in groups],
            shipments=shipments,
        )

    def _visit(self, option: _Option, index: int, prefix: str = "") -> dict[str, Any]:
        """PyVRP's keywords for the place and times of one stop of an option."""
        stop = option.stops[index]
        keywords = {"location": self._location[stop]}
        if self.is_timed:
            keywords["service_duration"] = self._ticks(self._problem.service_s[stop])
            keywords |= _time_window(option.windows[index])
        return {prefix + name: value for name, value in keywords.items()}

    def _vehicle_type(self, index: int, capacity: list[int]) -> pyvrp.VehicleType:
        kind, clock, objective = self._kinds[index], self._clocks[index], self._problem.objective
        times: dict[str, Any] = {}
        if self.is_timed:
            start, end = calls_of(self._problem, kind, [])
            leaving = clock.window(departure_window(kind, start))
            deadline_s = min(end.windows[-1].closes_s, kind.shift.closes_s - end.service_s)
            times = _time_window(Window(leaving.opens_s, clock.reading(deadline_s)))
            times["start_late"] = min(times["tw_late"], _time_window(leaving)["tw_late"])
            times["start_late"] = max(times["start_late"], times["tw_early"])
            longest_s = max(0, kind.max_working_s - clock.total_s - end.service_s)
            times["shift_duration"] = _time_window(Window(0, longest_s))["tw_late"]
        fixed_cost = objective.per_vehicle + objective.per_working_s * clock.total_s
        return pyvrp.VehicleType(
            num_available=self._counts[index],
            capacity=capacity,
            start_depot=self._location[kind.start],
            end_depot=self._location[kind.end],
            fixed_cost=max(_MIN_VEHICLE_COST, round(fixed_cost * self._scale)),
            unit_duration_cost=self._cost_per_tick,
            reload_depots=[] if kind.reload is None else [self._location[kind.reload]],
            **times,
        )

    def _loads(self, options: list[_Option]) -> tuple[list[list[int]], list[list[int]]]:
        """The amounts of each option, and the capacities of each kind of vehicle."""
        demand = self._problem.demand[[option.stops[0] for option in options]]
        capacity = np.array([kind.capacity for kind in self._kinds])
        amount_columns, capacity_columns = [], []
        for demands, capacities in zip(demand.T, capacity.T, strict=True):
            if demands.sum() > capacities.min():
                capacities = capacities.clip(0, demands.sum())
                # A power of ten keeps decimals exact, and rounding down lets thirds fill a vehicle.
                scale = 10.0 ** (_LOAD_DIGITS - math.floor(math.log10(capacities.max() or 1)))
                amount_columns.append(np.floor((demands * scale).round(3)))
                capacity_columns.append(np.floor((capacities * scale).round(3)))

        is_barred = np.array(
            [[kind not in option.kinds for option in options] for kind in range(len(self._kinds))]
        )
        for barred_options in np.unique(is_barred[is_barred.any(axis=1)], axis=0):
            amount_columns.append(barred_options)
            capacity_columns.append(len(options) * (is_barred != barred_options).any(axis=1))
        amounts = np.array(amount_columns, np.int64).reshape(len(amount_columns), len(options))
        room = np.array(capacity_columns, np.int64).reshape(len(amount_columns), len(self._kinds))
        return amounts.T.tolist(), room.T.tolist()

    def _ticks(self, duration_s: float) -> int:
        return int(_ticks_rounded_up(duration_s)) if self.is_timed else 0


def carried_over(solution: pyvrp.Solution, data: pyvrp.ProblemData) -> pyvrp.Solution:
    """The same rounds in data with other prices. A solution keeps the costs of its own data."""
    routes = [
        pyvrp.Route(data, list[pyvrp.Activity](route)[1:-1], route.vehicle_type())
        for route in solution.routes()
    ]
    return pyvrp.Solution(data, routes)


def _overlap(first: Window, second: Window) -> bool:
    return max(first.opens_s, second.opens_s) <= min(first.closes_s, second.closes_s) + TOLERANCE_S


def _ticks_rounded_up(time_s: Array | float) -> Array:
    """Whole ticks, rounded up so that a vehicle never arrives later than the solver thinks."""
    # Rounding to three decimals first keeps floating-point noise from adding a whole tick.
    ticks = np.round(np.minimum(time_s, _NEVER_S) * _TICKS_PER_S, 3)
    return np.ceil(ticks).astype(np.int64)  # type: ignore[no-any-return]


def _time_window(window: Window) -> dict[str, int]:
    """PyVRP's keywords for a time window, rounded inwards."""
    late = max(0, math.floor(min(window.closes_s, _NEVER_S) * _TICKS_PER_S))
    return {"tw_early": min(late, int(_ticks_rounded_up(window.opens_s))), "tw_late": late}
