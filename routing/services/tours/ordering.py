"""The cheapest order of some stops: exactly if they are few and ask for little, else by PyVRP."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.services.tours.problem import MAX_DAYS, TourProblem
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled

if TYPE_CHECKING:
    import pyvrp

_MOST_EXACT_STOPS = 12  # between the ends

# The search stops by its count and never by the clock, so a busy machine gives the same tour.
# Tuned on Porto, where several short searches come nearer to the optimum than one long one.
_ITERATIONS, _MOST_SEARCHES = 5000, 8
_ITERATIONS_PER_STOP, _LEAST_ITERATIONS = 10, 300  # of one search
_HISTORY = 30  # of late acceptance
_NEIGHBOURS = 15

# PyVRP counts in whole numbers. Each of these outweighs the one before, and no sum overflows.
_VEHICLE = 20  # so that of plans that cost the same but for rounding, the smaller fleet wins
_DEAREST_TRIP = 10**7
_PRIZE = 3 * _DEAREST_TRIP  # for serving a stop
_PENALTY = 2 * _PRIZE  # for each tick too late, or unit too heavy
_NO_ROUTE = 2000 * _PRIZE
_TICKS_PER_S = 10
_NEVER_S = 10 * MAX_DAYS * 24 * 3600
_LOAD_DIGITS = 6


class Plan(NamedTuple):
    visits: dict[int, list[int]]
    """By vehicle that has any: its stops, without the fixed ends."""
    is_optimal: bool


def best_plan(cost: Array, duration_s: Array, problem: TourProblem, stops: list[int]) -> Plan:
    """As many of the `stops` as can be served, at the least cost."""
    if not stops:
        return Plan({}, True)
    nodes = [problem.start, problem.end, *stops]
    cost, duration_s = cost[np.ix_(nodes, nodes)], duration_s[np.ix_(nodes, nodes)]
    is_timed = bool(min(problem.deadline_s, *problem.latest_s[stops]) < math.inf)
    is_free = not is_timed and problem.demand[stops].sum() <= problem.capacities.max()
    if is_free and len(problem.capacities) == 1 and len(stops) <= _MOST_EXACT_STOPS:
        order = _held_karp(cost)
        if order is not None:
            return Plan({0: [stops[index] for index in order]}, True)

    fits_all = is_free and np.isfinite(cost[2:, 2:]).all() and len(set(problem.capacities)) == 1
    data = _problem(cost, duration_s if is_timed else None, problem, stops, bool(fits_all))
    visits = {
        route.vehicle_type(): [stops[visit.idx] for visit in route if visit.is_client()]
        for route in _solve(data, problem.seed).routes()
    }
    return Plan(_on_first_vehicles(visits, problem.capacities), False)


def _held_karp(cost: Array) -> list[int] | None:
    """The cheapest path from node 0 to node 1, by the others, which are numbered from 0 again."""
    between, count = cost[2:, 2:], len(cost) - 2
    bits = 1 << np.arange(count)
    # By set of stops, as bits, and by the one of them that is visited last.
    least = np.full((1 << count, count), np.inf)
    least[bits, np.arange(count)] = cost[0, 2:]
    sets = np.arange(len(least))
    for size in range(1, count):
        of_size = sets[np.bitwise_count(sets) == size]
        for stop, bit in enumerate(bits):
            before = of_size[of_size & bit == 0]
            least[before | bit, stop] = (least[before] + between[:, stop]).min(axis=1)

    order: list[int] = []
    remaining, onward = len(least) - 1, cost[2:, 1]
    if not np.isfinite(least[remaining] + onward).any():
        return None
    while remaining:
        order.append(int((least[remaining] + onward).argmin()))
        remaining, onward = remaining ^ 1 << order[-1], between[:, order[-1]]
    return order[::-1]


def _problem(
    cost: Array, duration_s: Array | None, problem: TourProblem, stops: list[int], fits_all: bool
) -> "pyvrp.ProblemData":
    """The matrices begin with the start and the end. Without durations, time does not matter."""
    import pyvrp

    has_route = np.isfinite(cost)
    distances: Any = np.full(cost.shape, _NO_ROUTE)
    distances[has_route] = np.rint(cost[has_route] * (_DEAREST_TRIP / (cost[has_route].max() or 1)))
    durations: Any = np.zeros_like(distances)
    stop_times: list[dict[str, int]] = [{} for _ in stops]
    shift: dict[str, int] = {}
    if duration_s is not None:
        durations[has_route] = _ticks_up(duration_s[has_route])
        stop_times = [
            {"service_duration": int(_ticks_up(problem.service_s[stop]))}
            | _window(problem.earliest_s[stop], problem.latest_s[stop])
            for stop in stops
        ]
        shift = _window(problem.leave_s, problem.deadline_s)
    for matrix in (distances, durations):
        np.fill_diagonal(matrix, 0)

    loads, capacities = _whole_loads(problem.demand[stops], problem.capacities)
    clients = [
        pyvrp.Client(2 + index, load, prize=_PRIZE * (not fits_all), required=fits_all, **times)  # type: ignore[arg-type]
        for index, (load, times) in enumerate(zip(loads, stop_times, strict=True))
    ]
    return pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0) for _ in cost],
        clients=clients,
        depots=[pyvrp.Depot(0), pyvrp.Depot(1)],
        vehicle_types=[pyvrp.VehicleType(1, own, 0, 1, _VEHICLE, **shift) for own in capacities],  # type: ignore[arg-type]
        distance_matrices=[distances],
        duration_matrices=[durations],
    )


def _ticks_up(value_s: Array | float) -> Array:
    """Rounded up, so that a plan is never later than it seems. The noise of floats is not."""
    return np.ceil(np.round(np.minimum(value_s, _NEVER_S) * _TICKS_PER_S, 3)).astype(np.int64)  # type: ignore[no-any-return]


def _window(earliest_s: float, latest_s: float) -> dict[str, int]:
    late = math.floor(min(latest_s, _NEVER_S) * _TICKS_PER_S)
    return {"tw_early": min(late, int(_ticks_up(earliest_s))), "tw_late": late}


def _whole_loads(demand: Array, capacities: Array) -> tuple[list[list[int]], list[list[int]]]:
    """For each stop and each vehicle, a list that is empty if loads do not matter."""
    if np.isinf(capacities).all():
        return [[] for _ in demand], [[] for _ in capacities]
    # A power of ten keeps decimal loads exact, so that they can fill a vehicle to the brim.
    scale = 10.0 ** (_LOAD_DIGITS - math.floor(math.log10(capacities.max())))
    loads, limits = (np.rint(own * scale).astype(int)[:, None] for own in (demand, capacities))
    return loads.tolist(), limits.tolist()


def _solve(data: "pyvrp.ProblemData", seed: int) -> "pyvrp.Solution":
    import pyvrp
    from pyvrp.search import NeighbourhoodParams

    length = min(max(_LEAST_ITERATIONS, _ITERATIONS_PER_STOP * data.num_clients), _ITERATIONS)
    params = pyvrp.SolveParams(
        ils=pyvrp.IteratedLocalSearchParams(history_length=_HISTORY),
        penalty=pyvrp.PenaltyParams(
            solutions_between_updates=length + 1, min_penalty=_PENALTY, max_penalty=_PENALTY
        ),
        neighbourhood=NeighbourhoodParams(num_neighbours=_NEIGHBOURS),
    )
    # To serve nobody breaks no limit, so a search that starts from that ends within them all.
    first = None if data.client(0).required else pyvrp.Solution(data, [])
    seeds = np.random.SeedSequence(seed).generate_state(min(_ITERATIONS // length, _MOST_SEARCHES))
    results = (
        pyvrp.solve(data, _after(length), own, False, params=params, initial_solution=first)
        for own in seeds.tolist()
    )
    return min(results, key=pyvrp.Result.cost).best


def _after(iteration_count: int) -> "pyvrp.stop.StoppingCriterion":
    from pyvrp.stop import MaxIterations

    is_over = MaxIterations(iteration_count)

    def should_stop(best_cost: int) -> bool:
        raise_if_cancelled()
        return is_over(best_cost)

    return should_stop


def _on_first_vehicles(visits: dict[int, list[int]], capacities: Array) -> dict[int, list[int]]:
    """Of vehicles that are alike, those that stay at home are the last."""
    idle, given = list(range(len(capacities))), {}
    for vehicle, stops in visits.items():
        first = next(own for own in idle if capacities[own] == capacities[vehicle])
        idle.remove(first)
        given[first] = stops
    return dict(sorted(given.items()))
