"""The cheapest order of the stops, and which vehicle serves each.

A small travelling salesman problem is solved exactly, by the Held-Karp algorithm. Anything larger,
and anything with time windows or too much demand for one vehicle, goes to PyVRP.

The matrices in this module have the start in row 0, the end in row 1, and then the *clients*: the
stops whose order is to be chosen.
"""

import math
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.services.tours.problem import MAX_DAYS, TourProblem
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.time_text import DAY_S

if TYPE_CHECKING:
    import pyvrp

_START, _END, _FIRST_CLIENT = 0, 1, 2
_MAX_EXACT_CLIENTS = 12

# The solver stops after a number of iterations and never by the clock, so a busy machine gives the
# same tour. These were tuned on Porto, where several short runs come nearer to the optimum than one
# long run.
_TOTAL_ITERATIONS, _MAX_RUNS = 5000, 8
_RUN_ITERATIONS_PER_CLIENT, _MIN_RUN_ITERATIONS = 10, 300
_LATE_ACCEPTANCE_HISTORY = 30
_NEIGHBOUR_COUNT = 15

# PyVRP counts in whole numbers. Each of these costs outweighs the one before, and no sum overflows.
_VEHICLE_COST = 20  # of two plans whose costs differ only by rounding, the smaller fleet wins
_MAX_TRIP_COST = 10**7
_CLIENT_PRIZE = 3 * _MAX_TRIP_COST  # what is lost by leaving a client out
_VIOLATION_PENALTY = 2 * _CLIENT_PRIZE  # for each tick too late, or unit of load too much
_NO_ROUTE_COST = 2000 * _CLIENT_PRIZE

_TICKS_PER_S = 10
_NEVER_S = 10 * MAX_DAYS * DAY_S
_LOAD_DIGITS = 6


class TourPlan(NamedTuple):
    """A solution on the matrices, before any of it has been routed."""

    clients_by_vehicle: dict[int, list[int]]
    """For each vehicle that is used, the positions of its clients in the order of their visits."""
    is_optimal: bool


def best_plan(cost: Array, duration_s: Array, problem: TourProblem, clients: list[int]) -> TourPlan:
    """Serve as many of the `clients` as possible, at the least cost.

    The clients are positions among the stops, by which `cost` and `duration_s` are indexed too.
    """
    if not clients:
        return TourPlan({}, is_optimal=True)
    stops = [problem.start, problem.end, *clients]
    cost, duration_s = cost[np.ix_(stops, stops)], duration_s[np.ix_(stops, stops)]
    has_deadlines = bool(min(problem.deadline_s, *problem.latest_s[clients]) < math.inf)
    fits_one_vehicle = problem.demand[clients].sum() <= problem.capacities.max()
    is_unconstrained = fits_one_vehicle and not has_deadlines
    if is_unconstrained and len(problem.capacities) == 1 and len(clients) <= _MAX_EXACT_CLIENTS:
        order = _held_karp(cost)
        if order is not None:
            return TourPlan({0: [clients[index] for index in order]}, is_optimal=True)

    if not find_spec("pyvrp"):
        raise InputError(
            "This tour needs PyVRP, which is not installed. Without it, a tour is for one vehicle "
            f"that can serve all of up to {_MAX_EXACT_CLIENTS} stops, with no deadlines.",
            "Run: pip install 'pyvrp>=0.14,<0.15'. On an Intel Mac, that needs a C++ compiler.",
        )
    can_serve_all = bool(
        is_unconstrained
        and np.isfinite(cost[_FIRST_CLIENT:, _FIRST_CLIENT:]).all()
        and len(set(problem.capacities)) == 1
    )
    data = _pyvrp_problem(
        cost, duration_s if has_deadlines else None, problem, clients, can_serve_all
    )
    clients_by_vehicle = {
        route.vehicle_type(): [clients[visit.idx] for visit in route if visit.is_client()]
        for route in _solve(data, problem.seed).routes()
    }
    return TourPlan(_on_first_vehicles(clients_by_vehicle, problem.capacities), is_optimal=False)


def _held_karp(cost: Array) -> list[int] | None:
    """The cheapest order of all clients, numbered from 0, or None if no order has routes."""
    between, count = cost[_FIRST_CLIENT:, _FIRST_CLIENT:], len(cost) - _FIRST_CLIENT
    # A subset of the clients is a number with one bit for each. `least[subset, last]` is the cost
    # of the cheapest path from the start that visits just that subset and ends at `last`.
    bits = 1 << np.arange(count)
    least = np.full((1 << count, count), np.inf)
    least[bits, np.arange(count)] = cost[_START, _FIRST_CLIENT:]
    subsets = np.arange(len(least))
    for size in range(1, count):
        of_this_size = subsets[np.bitwise_count(subsets) == size]
        for client, bit in enumerate(bits):
            without = of_this_size[(of_this_size & bit) == 0]
            least[without | bit, client] = (least[without] + between[:, client]).min(axis=1)

    # Walk back from the end, each time to the client that the cheapest path came from.
    order: list[int] = []
    remaining, onward_cost = len(least) - 1, cost[_FIRST_CLIENT:, _END]
    if not np.isfinite(least[remaining] + onward_cost).any():
        return None
    while remaining:
        client = int((least[remaining] + onward_cost).argmin())
        order.append(client)
        remaining, onward_cost = remaining ^ (1 << client), between[:, client]
    return order[::-1]


def _pyvrp_problem(
    cost: Array,
    duration_s: Array | None,
    problem: TourProblem,
    clients: list[int],
    can_serve_all: bool,
) -> "pyvrp.ProblemData":
    """The problem in PyVRP's whole numbers. Without `duration_s`, time does not matter.

    Unless it is certain that all clients can be served, each is optional and has a prize.
    """
    import pyvrp

    has_route = np.isfinite(cost)
    cost_scale = _MAX_TRIP_COST / (cost[has_route].max() or 1)
    whole_costs: Any = np.full(cost.shape, _NO_ROUTE_COST)
    whole_costs[has_route] = np.rint(cost[has_route] * cost_scale)
    duration_ticks: Any = np.zeros_like(whole_costs)
    client_times: list[dict[str, Any]] = [{} for _ in clients]
    shift: dict[str, Any] = {}
    if duration_s is not None:
        duration_ticks[has_route] = _ticks_rounded_up(duration_s[has_route])
        client_times = [
            {"service_duration": int(_ticks_rounded_up(problem.service_s[client]))}
            | _time_window(problem.earliest_s[client], problem.latest_s[client])
            for client in clients
        ]
        shift = _time_window(problem.leave_start_s, problem.deadline_s)
    for matrix in (whole_costs, duration_ticks):
        np.fill_diagonal(matrix, 0)

    demands, capacities = _whole_loads(problem.demand[clients], problem.capacities)
    prize = 0 if can_serve_all else _CLIENT_PRIZE
    return pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0) for _ in cost],  # only the matrices say where they lie
        clients=[
            pyvrp.Client(
                _FIRST_CLIENT + index, demand, prize=prize, required=can_serve_all, **times
            )
            for index, (demand, times) in enumerate(zip(demands, client_times, strict=True))
        ],
        depots=[pyvrp.Depot(_START), pyvrp.Depot(_END)],
        vehicle_types=[
            pyvrp.VehicleType(
                num_available=1,
                capacity=capacity,
                start_depot=_START,
                end_depot=_END,
                fixed_cost=_VEHICLE_COST,
                **shift,
            )
            for capacity in capacities
        ],
        distance_matrices=[whole_costs],
        duration_matrices=[duration_ticks],
    )


def _ticks_rounded_up(time_s: Array | float) -> Array:
    """Whole ticks, rounded up so that a vehicle never arrives later than the solver thinks."""
    # Rounding to three decimals first keeps floating-point noise from adding a whole tick.
    ticks = np.round(np.minimum(time_s, _NEVER_S) * _TICKS_PER_S, 3)
    return np.ceil(ticks).astype(np.int64)  # type: ignore[no-any-return]


def _time_window(earliest_s: float, latest_s: float) -> dict[str, int]:
    """PyVRP's keywords for a time window, rounded inwards."""
    late = math.floor(min(latest_s, _NEVER_S) * _TICKS_PER_S)
    return {"tw_early": min(late, int(_ticks_rounded_up(earliest_s))), "tw_late": late}


def _whole_loads(demand: Array, capacities: Array) -> tuple[list[list[int]], list[list[int]]]:
    """Each client's demand and each vehicle's capacity, as PyVRP's lists of load dimensions.

    There is one dimension, or none if no vehicle has a limit.
    """
    if np.isinf(capacities).all():
        return [[] for _ in demand], [[] for _ in capacities]
    # A power of ten keeps decimal loads exact, so that they can fill a vehicle to the brim.
    scale = 10.0 ** (_LOAD_DIGITS - math.floor(math.log10(capacities.max())))
    whole_demand, whole_capacities = (
        np.rint(loads * scale).astype(int)[:, None] for loads in (demand, capacities)
    )
    return whole_demand.tolist(), whole_capacities.tolist()


def _solve(data: "pyvrp.ProblemData", seed: int) -> "pyvrp.Solution":
    """The best solution of several runs of PyVRP's iterated local search."""
    import pyvrp
    from pyvrp.search import NeighbourhoodParams

    iterations = max(_MIN_RUN_ITERATIONS, _RUN_ITERATIONS_PER_CLIENT * data.num_clients)
    iterations = min(iterations, _TOTAL_ITERATIONS)
    run_count = min(_TOTAL_ITERATIONS // iterations, _MAX_RUNS)
    params = pyvrp.SolveParams(
        ils=pyvrp.IteratedLocalSearchParams(history_length=_LATE_ACCEPTANCE_HISTORY),
        # The penalty stays fixed, since a run ends before its first update.
        penalty=pyvrp.PenaltyParams(
            solutions_between_updates=iterations + 1,
            min_penalty=_VIOLATION_PENALTY,
            max_penalty=_VIOLATION_PENALTY,
        ),
        neighbourhood=NeighbourhoodParams(num_neighbours=_NEIGHBOUR_COUNT),
    )
    # Serving nobody breaks no limit, so a run that starts from that has a feasible best solution.
    initial = None if data.client(0).required else pyvrp.Solution(data, [])
    results = (
        pyvrp.solve(
            data,
            stop=_stop_after(iterations),
            seed=run_seed,
            collect_stats=False,
            params=params,
            initial_solution=initial,
        )
        for run_seed in np.random.SeedSequence(seed).generate_state(run_count).tolist()
    )
    return min(results, key=pyvrp.Result.cost).best


def _stop_after(iterations: int) -> "pyvrp.stop.StoppingCriterion":
    """A stopping criterion that also notices when the query is cancelled."""
    from pyvrp.stop import MaxIterations

    is_over = MaxIterations(iterations)

    def should_stop(best_cost: int) -> bool:
        raise_if_cancelled()
        return is_over(best_cost)

    return should_stop


def _on_first_vehicles(
    clients_by_vehicle: dict[int, list[int]], capacities: Array
) -> dict[int, list[int]]:
    """The same plan, with each round moved to the first free vehicle of the same capacity."""
    free_vehicles, renumbered = list(range(len(capacities))), {}
    for vehicle, clients in clients_by_vehicle.items():
        first = next(other for other in free_vehicles if capacities[other] == capacities[vehicle])
        free_vehicles.remove(first)
        renumbered[first] = clients
    return dict(sorted(renumbered.items()))
