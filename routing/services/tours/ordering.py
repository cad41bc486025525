"""The cheapest order of the stops, and which vehicle serves each.

A small travelling salesman problem is solved exactly, by the Held-Karp algorithm. Anything larger,
and anything with limits to keep, goes to PyVRP.
"""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.services.tours.problem import Orders, TourProblem
from routing.services.tours.stops import TourStops
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.progress import progress

if TYPE_CHECKING:
    import pyvrp

    from routing.services.tours.solver_model import SolverModel

_START, _END, _FIRST_CLIENT = 0, 1, 2  # These are the rows of the matrix of `_held_karp`.
_MAX_EXACT_CLIENTS = 12

# Of two plans with nearly the same working time, the one that drives less is better than the one
# that waits less. So a second of driving counts this much more.
_DRIVING_SURCHARGE = 0.02

# The solver stops after a number of iterations and never by the clock, so a busy machine gives the
# same tour. These were tuned on Porto, where several short runs come nearer to the optimum than one
# long run.
_TOTAL_ITERATIONS, _MAX_RUNS = 5000, 8
_RUN_ITERATIONS_PER_CLIENT, _MIN_RUN_ITERATIONS = 10, 300
# With times, an iteration is slower and long runs pay more, so there are fewer and longer ones.
_TIMED_TOTAL_ITERATIONS, _TIMED_ITERATIONS_PER_CLIENT, _MAX_TIMED_ITERATIONS = 2500, 22, 8000
_LATE_ACCEPTANCE_HISTORY = 30
_NEIGHBOUR_COUNT = 15
_BALANCING_RUNS = 4
# A run that may break limits on its way is followed by a strict one, this many times shorter. The
# first may end without a plan that keeps them, if some stop misses its window by just a second.
_STRICT_RUN_DIVISOR = 8
_TOLERANCE_FOR_MORE_STOPS, _TOLERANCE_FOR_LESS_WORK = 0.3, 10
# While limits may be broken, repairs take long, so an iteration moves fewer stops than PyVRP's 25.
_MAX_RELAXED_PERTURBATIONS = 10
_ITERATIONS_PER_PENALTY_UPDATE, _PENALTY_DECREASE, _TARGET_FEASIBLE_SHARE = 30, 0.8, 0.4


class TourPlan(NamedTuple):
    """A solution on the matrices, before any of it has been routed."""

    orders: Orders
    is_optimal: bool


def best_plan(
    stops: TourStops, problem: TourProblem, clients: list[int], *, rests_in_turns: bool = False
) -> TourPlan:
    """Serve as many of the `clients` as possible, by their priority, at the least cost.

    `rests_in_turns` is as for `SolverModel`.
    """
    if not clients:
        return TourPlan({}, is_optimal=True)
    vehicle, has_solver = problem.vehicles[0], bool(find_spec("pyvrp"))
    may_wait = problem.has_openings or any(vehicle.breaks for vehicle in problem.vehicles)
    is_travelling_salesman = (
        len(problem.vehicles) == 1
        and not (problem.has_deadlines or problem.delivery_of)
        and (problem.demand[clients].sum(axis=0) <= vehicle.capacity).all()
    )
    # Held-Karp does not see waiting, but its order is better than none.
    is_exact = not (may_wait and problem.objective.per_working_s)
    is_small = len(clients) <= _MAX_EXACT_CLIENTS
    if is_travelling_salesman and is_small and (is_exact or not has_solver):
        points = [vehicle.start, vehicle.end, *clients]
        order = _held_karp(trip_costs(stops, problem)[np.ix_(points, points)])
        if order is not None:
            return TourPlan({0: [clients[index] for index in order]}, is_exact)

    if not has_solver:
        raise InputError(
            "This tour needs PyVRP, which is not installed. Without it, a tour is for one vehicle "
            f"that can serve all of up to {_MAX_EXACT_CLIENTS} stops, with no deadlines.",
            "Run: pip install 'pyvrp>=0.14,<0.15'. On an Intel Mac, that needs a C++ compiler.",
        )
    from routing.services.tours.solver_model import SolverModel

    if problem.has_deadlines or problem.balance or not is_exact:
        trip_cost = trip_costs(stops, problem, driving_share=_DRIVING_SURCHARGE)
        model = SolverModel(
            problem, clients, trip_cost, stops.duration_s, rests_in_turns=rests_in_turns
        )
    else:
        model = SolverModel(problem, clients, trip_costs(stops, problem), None)
    return TourPlan(model.orders(_solve(model, problem, len(clients))), is_optimal=False)


def trip_costs(stops: TourStops, problem: TourProblem, driving_share: float = 1) -> Array:
    """What each trip adds to the objective, with this share of the price of its driving time."""
    objective, costs = problem.objective, np.where(np.isinf(stops.cost), np.inf, 0)
    for price, matrix in (
        (objective.per_route_cost, stops.cost),
        (objective.per_m, stops.distance_m),
        (objective.per_working_s * driving_share, stops.duration_s),
    ):
        if price:
            costs += price * matrix
    return costs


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


def _solve(model: "SolverModel", problem: TourProblem, client_count: int) -> "pyvrp.Solution":
    """The best solution of several runs of PyVRP's iterated local search."""
    import pyvrp

    from routing.services.tours.solver_model import carried_over

    iterations, run_count = _run_lengths(client_count, is_timed=model.is_timed)
    balancing_count = _BALANCING_RUNS if problem.balance and len(problem.vehicles) > 1 else 0
    balancing_iterations = max(_MIN_RUN_ITERATIONS, iterations // _BALANCING_RUNS)
    seeds = np.random.SeedSequence(problem.seed).generate_state(run_count + balancing_count)
    # Serving nobody breaks no limit, so a run that starts from that has a feasible best solution.
    initial = None if model.can_serve_all else pyvrp.Solution(model.data, [])
    strict_iterations = iterations // _STRICT_RUN_DIVISOR
    relaxed_count = (run_count + 1) // 2 if problem.has_deadlines else 0
    total = run_count * iterations + relaxed_count * (iterations + strict_iterations)
    total += balancing_count * balancing_iterations
    with progress("Planning the tour", total) as advance:
        run, results = partial(_run, model, advance), []
        for seed in seeds[:relaxed_count].tolist():
            best = run(model.data, initial, iterations, seed, _TOLERANCE_FOR_MORE_STOPS).best
            if len(model.served_stops(best)) < client_count:
                # Penalties stay high while a stop that is left out tempts the search to break a
                # limit. Without such stops they fall, and the rounds of the others get shorter.
                data, served = model.without_left_out(best)
                best = run(data, served, iterations, seed, _TOLERANCE_FOR_LESS_WORK).best
            else:
                advance(iterations)
            results.append(run(model.data, carried_over(best, model.data), strict_iterations, seed))
        for seed in seeds[relaxed_count:run_count].tolist():
            results.append(run(model.data, initial, iterations, seed))
        best = min(results, key=pyvrp.Result.cost).best
        # More vehicles work longer in all, so the mean is found anew for each run.
        for seed in seeds[run_count:].tolist():
            best = run(*model.with_even_share(best), balancing_iterations, seed).best
    return best


def _run_lengths(client_count: int, *, is_timed: bool) -> tuple[int, int]:
    """The number of iterations in a run, and the number of runs."""
    per_client, longest, total = (
        (_TIMED_ITERATIONS_PER_CLIENT, _MAX_TIMED_ITERATIONS, _TIMED_TOTAL_ITERATIONS)
        if is_timed
        else (_RUN_ITERATIONS_PER_CLIENT, _TOTAL_ITERATIONS, _TOTAL_ITERATIONS)
    )
    iterations = min(max(_MIN_RUN_ITERATIONS, per_client * client_count), longest)
    return iterations, min(max(1, total // iterations), _MAX_RUNS)


def _run(
    model: "SolverModel",
    advance: Callable[[float], None],
    data: "pyvrp.ProblemData",
    initial: "pyvrp.Solution | None",
    iterations: int,
    seed: int,
    tolerance: float = 0,
) -> "pyvrp.Result":
    """One run, which moves the progress bar and notices when the query is cancelled.

    On a full day, few moves keep all limits. With a `tolerance`, as for `mild_penalties`, the
    search gets from one good plan to the next by way of plans that are a little late or too heavy.
    Its result still keeps all limits.
    """
    import pyvrp
    from pyvrp import search
    from pyvrp.exceptions import PenaltyBoundWarning
    from pyvrp.stop import MaxIterations

    is_over = MaxIterations(iterations)

    def should_stop(best_cost: int) -> bool:
        raise_if_cancelled()
        advance(1)
        return is_over(best_cost)

    ils_params = pyvrp.IteratedLocalSearchParams(history_length=_LATE_ACCEPTANCE_HISTORY)
    neighbourhood = search.NeighbourhoodParams(num_neighbours=_NEIGHBOUR_COUNT)
    if not tolerance:
        # The penalty stays fixed, since the run ends before its first update.
        fixed = pyvrp.PenaltyParams(
            iterations + 1, min_penalty=model.penalty, max_penalty=model.penalty
        )
        params = pyvrp.SolveParams(ils=ils_params, penalty=fixed, neighbourhood=neighbourhood)
        return pyvrp.solve(
            data, should_stop, seed, collect_stats=False, params=params, initial_solution=initial
        )

    # `pyvrp.solve` would start all penalties at one value, though a tick and a gram differ widely.
    local_search = search.LocalSearch(
        data,
        pyvrp.RandomNumberGenerator(seed=seed),
        search.compute_neighbours(data, neighbourhood),
        search.PerturbationManager(search.PerturbationParams(1, _MAX_RELAXED_PERTURBATIONS)),
    )
    for operator in search.OPERATORS:
        if operator.supports(data):
            local_search.add_operator(operator(data))
    adaptive = pyvrp.PenaltyParams(
        _ITERATIONS_PER_PENALTY_UPDATE,
        penalty_decrease=_PENALTY_DECREASE,
        target_feasible=_TARGET_FEASIBLE_SHARE,
        min_penalty=1 / model.penalty,
        max_penalty=model.penalty,
    )
    penalties = pyvrp.PenaltyManager(model.mild_penalties(tolerance), adaptive)
    assert initial is not None
    algorithm = pyvrp.IteratedLocalSearch(data, penalties, local_search, initial, ils_params)
    # The warning says that there may be no feasible solution, but to serve nobody always is one.
    with warnings.catch_warnings(action="ignore", category=PenaltyBoundWarning):
        return algorithm.run(should_stop, collect_stats=False)
