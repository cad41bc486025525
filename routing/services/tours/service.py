"""What `Router.tour` does: snap the stops, see which can be served, order them, and drive."""

from dataclasses import replace
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import InputError, NoRouteError
from routing.io.tables.locations import as_rows, ids_of
from routing.languages import ENGLISH
from routing.services.tours.driving import RoundDriver
from routing.services.tours.edited_order import order_notices, read_orders
from routing.services.tours.mending import DrivenPlan
from routing.services.tours.options import TourOptions, read_problem
from routing.services.tours.ordering import best_plan
from routing.services.tours.problem import Orders, TourProblem
from routing.services.tours.result import Tour, Unserved
from routing.services.tours.rounds import round_of, violations_of
from routing.services.tours.sheets import SheetFacts
from routing.services.tours.stops import TourStops, snap_stops
from routing.services.tours.unserved import (
    Exclusion,
    no_route,
    not_in_order,
    unreachable,
    unservable_alone,
    without_partner,
)
from routing.support.arrays import Array

_MAX_PLANS = 3


def tour(context: QueryContext, locations: Any, options: TourOptions) -> Tour:
    """The best tour of some locations. The departure is in `options`, and not in `context`."""
    rows = as_rows(locations)
    weighs_time = context.scenario.weights.unit == "s"
    problem = read_problem(locations, len(rows), options, weighs_time=weighs_time)
    orders = None if options.order is None else read_orders(options.order, locations, problem)
    problem = problem._replace(notices=(*order_notices(options.order), *problem.notices))
    if problem.has_deadlines or problem.balance or problem.objective.per_working_s:
        context.scenario.require_durations()
    stops = snap_stops(context.with_options(depart_at=problem.departure), rows, problem)
    if problem.objective.per_m and np.isnan(stops.distance_m).any():
        raise InputError("This graph has no lengths.", "Leave out cost_per_km (--cost-per-km).")
    _require_depots(context, stops, problem)

    clients = sorted(set(range(len(rows))) - problem.ends)
    unserved = {
        stop: obstacle
        for stop in clients
        if (obstacle := unreachable(context, stops, problem, stop))
    }
    if orders is None:
        unserved |= _unservable(stops, problem, clients, unserved)
        clients = [stop for stop in clients if stop not in unserved]
        plan, is_optimal = _planned(context, stops, problem, clients)
    else:
        plan, is_optimal = _as_ordered(context, stops, problem, orders, clients, unserved), False
    unserved = plan.unserved | unserved

    if not (plan.rounds or problem.has_described_vehicles):
        if problem.ends == {problem.dummy_stop}:
            first_reason = unserved[0].reason.text(ENGLISH)
            error = NoRouteError(f"No stop can be served. The first: {first_reason}")
            raise error.about_stops(*sorted(unserved))
        plan.drive_without_clients()
    driven_rounds = sorted(plan.rounds.items())
    broken = [each for driven in driven_rounds for each in violations_of(stops, problem, *driven)]
    return Tour(
        rounds=[round_of(problem, *each) for each in driven_rounds],
        unserved=[
            Unserved(stop, status, reason.text(ENGLISH))
            for stop, (status, reason) in sorted(unserved.items())
        ],
        violations=[violation for violation, _ in broken],
        optimal=is_optimal,
        depart_at=problem.departure,
        _stops=replace(stops.points, ids=ids_of(locations)),
        _notices=_notices(problem, len(plan.rounds), is_planned=orders is None),
        _sheet_facts=SheetFacts(
            problem.names,
            problem.details,
            problem.windows,
            {stop: exclusion.reason for stop, exclusion in unserved.items()},
            [reason for _, reason in broken],
        ),
    )


def _unservable(
    stops: TourStops, problem: TourProblem, clients: list[int], out_of_reach: dict[int, Exclusion]
) -> dict[int, Exclusion]:
    """The clients that can be reached, but that could not be served even without the others."""
    unserved: dict[int, Exclusion] = {}
    for job in (problem.with_partner(stop) for stop in clients if stop not in problem.pickup_of):
        reachable = [stop for stop in job if stop not in out_of_reach]
        if reachable == job:
            unserved |= unservable_alone(stops, problem, job)
        else:
            unserved |= {stop: without_partner(problem, stop) for stop in reachable}
    return unserved


def _planned(
    context: QueryContext, stops: TourStops, problem: TourProblem, clients: list[int]
) -> tuple[DrivenPlan, bool]:
    """The best plan on the real routes, and whether it is proven that there is no better.

    The matrices are for the rules and speeds at the departure. Driving a plan corrects them for its
    own legs, so if that costs the plan a stop, another plan may do better. So may one in which the
    drivers take turns to rest, since a stop's window can then be met while others have their break.
    """
    plans: list[DrivenPlan] = []
    may_take_turns = sum(bool(vehicle.breaks) for vehicle in problem.vehicles) > 1
    for _ in range(_MAX_PLANS):
        orders, is_optimal = best_plan(stops, problem, clients, rests_in_turns=len(plans) == 1)
        planned_cost, planned_s = stops.cost.copy(), stops.duration_s.copy()
        plan = DrivenPlan(RoundDriver(context, stops, problem), stops, problem)
        plan.drive(orders)
        plan.place_or_explain(clients)
        plans.append(plan)
        is_as_planned = np.allclose(stops.cost, planned_cost, rtol=1e-9)
        if not is_as_planned and plan.dropped & plan.unserved.keys():
            _slow_down_untried_trips(stops, planned_s)
        elif not (plan.unserved and may_take_turns and len(plans) == 1):
            break

    def priorities_left_out(plan: DrivenPlan) -> list[float]:
        return sorted(problem.priority[list(plan.unserved)].tolist(), reverse=True)

    is_proven = is_optimal and is_as_planned and len(plans) == 1 and not plan.dropped
    return min(plans, key=priorities_left_out), is_proven


def _slow_down_untried_trips(stops: TourStops, planned_s: Array) -> None:
    """Take the trips that were not driven to be as much slower as those that were, on average.

    Otherwise the next plan would only swap the legs that are known to be slow for others as slow.
    """
    is_corrected = np.isfinite(planned_s) & ~np.isclose(stops.duration_s, planned_s)
    if planned_total_s := planned_s[is_corrected].sum():
        factor = stops.duration_s[is_corrected].sum() / planned_total_s
        stops.duration_s[~is_corrected] *= max(1, factor)


def _as_ordered(
    context: QueryContext,
    stops: TourStops,
    problem: TourProblem,
    orders: Orders,
    clients: list[int],
    out_of_reach: dict[int, Exclusion],
) -> DrivenPlan:
    """The user's own order on the real routes, whatever limits it breaks."""
    plan = DrivenPlan(RoundDriver(context, stops, problem), stops, problem)
    reachable_orders = {
        vehicle: [point for point in order if point not in out_of_reach]
        for vehicle, order in orders.items()
        if set(order) & (set(clients) - out_of_reach.keys())
    }
    plan.drive(reachable_orders, may_break_limits=True)
    for stop in set(clients).difference(*orders.values()):
        plan.unserved[stop] = not_in_order()
    return plan


def _require_depots(context: QueryContext, stops: TourStops, problem: TourProblem) -> None:
    """Raise an error if a start, end or reload cannot be used, since no tour can leave it out."""
    for index, vehicle in enumerate(problem.vehicles):
        for verb, point in {"start": vehicle.start, "end": vehicle.end}.items():
            _require_depot(stops, problem, index, verb, point)
        if vehicle.reload is not None:
            _require_depot(stops, problem, index, "reload", vehicle.reload)
        if np.isinf(stops.cost[vehicle.start, vehicle.end]):
            start, end = stops.label(vehicle.start), stops.label(vehicle.end)
            error = no_route(context, f"No route from {start} to {end}")
            ends = vehicle.start, vehicle.end
            raise error.about_stops(*(end for end in ends if end < problem.stop_count))


def _require_depot(
    stops: TourStops, problem: TourProblem, vehicle: int, verb: str, point: int
) -> None:
    positions = [point] if point < problem.stop_count else []
    if error := stops.points.errors.get(point):
        if isinstance(error, InputError):  # Unlike the others, it may not quote the place.
            which = "first" if verb == "start" else "last"
            opening = (
                f"The tour cannot {verb} at its {which} stop."
                if positions
                else f"The {verb} of {problem.vehicle_label(vehicle)} cannot be used."
            )
            error = InputError(f"{opening} {error.cause}", error.hint)
        raise error.about_stops(*positions)
    if point != problem.dummy_stop and stops.points.is_closed[point]:
        raise NoRouteError(
            f"The tour cannot {verb} at {stops.label(point)}, which lies on a road that is closed."
        ).about_stops(*positions)


def _notices(problem: TourProblem, round_count: int, *, is_planned: bool) -> tuple[str, ...]:
    """What the user gave but the tour does not use, and how the rest was read."""
    notices = []
    if is_planned and 0 < round_count < len(problem.vehicles):
        advice = "" if problem.balance else " To share the work evenly, use balance (--balance)."
        notices.append(
            f"The tour needs only {round_count} of the {len(problem.vehicles)} vehicles.{advice}"
        )
    if problem.demand[list(problem.ends)].any():
        notices.append("The demand at a fixed start or end is not counted.")
    capacities = np.array([vehicle.capacity for vehicle in problem.vehicles])
    is_unlimited = problem.demand.any(axis=0) & np.isinf(capacities).all(axis=0)
    for name in np.array(problem.load_names)[is_unlimited].tolist():
        demand = f"a demand of {name}" if name else "a demand"
        notices.append(f"The stops have {demand}, but no capacity was given, so it limits nothing.")
    return (*notices, *problem.notices)
