"""The arguments of `Router.tour`, checked and read into a `TourProblem`."""

from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.io.tables.stop_columns import duration_unit_s
from routing.network.local_time import TripTime
from routing.search.graph import FORWARD
from routing.services.tours.amounts import checked_amount, read_argument
from routing.services.tours.demands import demand_names, read_demands, read_pairs
from routing.services.tours.fleet import read_fleet
from routing.services.tours.problem import MAX_STOPS, Objective, TourProblem, Window
from routing.services.tours.skills import read_needed_skills
from routing.services.tours.stop_values import StopTable, StopValues
from routing.services.tours.time_windows import read_time_windows, within_horizon_s
from routing.support.arguments import checked_count, checked_flag
from routing.support.arrays import Array

# In seconds or metres, this is more than a second vehicle saves on a day's work.
_COST_OF_A_VEHICLE_ALONE = 200_000


class TourOptions(NamedTuple):
    """The keywords of `Router.tour`, as the user gave them."""

    start: Any
    end: Any
    service_minutes: Any
    earliest: Any
    latest: Any
    demand: Any
    vehicles: Any
    capacity: Any
    max_minutes: Any
    seed: Any
    depart_at: Any
    priority: Any = None
    skills: Any = None
    pickup_of: Any = None
    delivery_of: Any = None
    cost_per_hour: Any = None
    cost_per_km: Any = None
    cost_per_vehicle: Any = None
    balance: Any = False
    order: Any = None
    depot: Any = None


def read_problem(
    stops: Any,
    stop_count: int,
    options: TourOptions,
    *,
    weighs_time: bool = True,
    zone: tzinfo | None = None,
) -> TourProblem:
    """The problem that the options describe. They may name columns of `stops`.

    `weighs_time` says whether the router looks for quick routes, rather than short ones. `zone` is
    that of the map.
    """
    departure = (
        None if options.depart_at is None else TripTime.read(options.depart_at, FORWARD, zone)
    )
    header = tuple(map(str, getattr(stops, "columns", ())))
    fleet = read_fleet(options, stops, stop_count, departure, demand_names(header, options.demand))
    ends = {point for vehicle in fleet.vehicles for point in (vehicle.start, vehicle.end)}
    least_count = 1 if fleet.depots else 2
    if not least_count <= stop_count <= MAX_STOPS:
        raise InputError(
            f"A tour takes from {least_count} to {MAX_STOPS:,} stops, not {stop_count:,}."
        )

    table = StopTable(stops, stop_count, fixed_ends=ends)
    point_count = stop_count + len(fleet.depots) + 1
    earliest, latest = table.window_values(options.earliest, options.latest)
    windows = read_time_windows(earliest, latest, departure, fleet.shifts)
    service = table.values("service_minutes", options.service_minutes)
    demands = read_demands(table, options.demand, fleet.capacities, point_count)
    delivery_of = read_pairs(table, options.pickup_of, options.delivery_of, demands.amounts, ends)
    priority = table.values("priority", options.priority).as_numbers().converted(checked_amount)
    fleet_skills = frozenset().union(*(vehicle.skills for vehicle in fleet.vehicles))
    skills = read_needed_skills(table, options.skills, fleet_skills)
    problem = TourProblem(
        stop_count=stop_count,
        depots=fleet.depots,
        vehicles=[
            vehicle._replace(capacity=capacity)
            for vehicle, capacity in zip(fleet.vehicles, demands.capacities, strict=True)
        ],
        has_described_vehicles=fleet.is_described,
        service_s=_by_point(_service_times_s(service), point_count),
        windows=[windows.by_stop.get(point, (Window(),)) for point in range(point_count)],
        demand=demands.amounts,
        load_names=demands.names,
        priority=_by_point(priority, point_count),
        skills={stop: needed for stop, needed in skills.items() if needed and stop not in ends},
        delivery_of=delivery_of,
        pickup_of={delivery: pickup for pickup, delivery in delivery_of.items()},
        objective=Objective(),
        balance=checked_flag("balance", options.balance),
        departure=departure,
        seed=checked_count("seed", options.seed, 0, 2**32 - 1),
        names=table.names(),
        details=table.details(),
        vehicle_details=fleet.details,
        notices=(*table.notices(), *windows.notices, *fleet.notices, *demands.notices),
    )
    # A pair is served whole or not at all, so it counts as its more important stop.
    for pair in map(list, delivery_of.items()):
        problem.priority[pair] = problem.priority[pair].max()
    return problem._replace(objective=_objective(options, problem, weighs_time))


def _by_point(values: dict[int, float], point_count: int) -> Array:
    """The value of each point, or 0 if it has none."""
    array = np.zeros(point_count)
    array[list(values)] = list(values.values())
    return array


def _service_times_s(service: StopValues) -> dict[int, float]:
    """The unit is a cell's own, or else that in its column's name, or else that of the keyword."""
    unit_s = duration_unit_s(service.column or "")
    with_unit, numbers = service.split_durations(unit_s)
    amounts = numbers.converted(checked_amount)
    if unit_s is None and service.is_found_by_name and any(amounts.values()):
        stop = next(stop for stop, amount in amounts.items() if amount)
        raise service.error(
            stop,
            f"its unit too, by naming the column {quoted(f'{service.column} (min)')}, or with (s) "
            "or (h). Or say that it has minutes by giving its name as service_minutes "
            "(--service-minutes)",
        )
    times_s = with_unit | {stop: amount * (unit_s or 60) for stop, amount in amounts.items()}
    return service.converted(lambda time_s: within_horizon_s(checked_amount(time_s)), times_s)


def _objective(options: TourOptions, problem: TourProblem, weighs_time: bool) -> Objective:
    """The user's prices, or else the working time, or else the cost of the routes."""
    prices = {}
    for keyword in ("cost_per_hour", "cost_per_km", "cost_per_vehicle"):
        price = getattr(options, keyword)
        prices[keyword] = 0 if price is None else read_argument(keyword, price, checked_amount)
    top_price = max(prices.values())
    if not top_price:
        has_times = problem.has_deadlines or problem.has_openings or problem.has_described_vehicles
        is_by_time = weighs_time and (has_times or problem.balance)
        return Objective(per_working_s=1) if is_by_time else Objective(per_route_cost=1)

    per_hour, per_km, per_vehicle = (price / top_price for price in prices.values())
    if not (per_hour or per_km):  # Among plans with the fewest vehicles, the usual one is best.
        usual = _objective(options._replace(cost_per_vehicle=None), problem, weighs_time)
        return usual._replace(per_vehicle=_COST_OF_A_VEHICLE_ALONE)
    return Objective(per_working_s=per_hour / 3600, per_m=per_km / 1000, per_vehicle=per_vehicle)
