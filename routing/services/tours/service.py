"""What `Router.tour` does: snap the stops, see which can be served, order them, and drive."""

from dataclasses import replace
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import InputError, NoRouteError
from routing.io.tables.locations import as_rows, ids_of
from routing.services.tours.driving import RoundDriver
from routing.services.tours.edited_order import read_orders
from routing.services.tours.hourly_matrices import with_mean_speeds
from routing.services.tours.mending import DrivenPlan
from routing.services.tours.notices import plan_notices
from routing.services.tours.options import TourOptions, read_problem
from routing.services.tours.ordering import best_plan
from routing.services.tours.problem import Orders, TourProblem
from routing.services.tours.result import Tour, Unserved
from routing.services.tours.rounds import round_of, violations_of
from routing.services.tours.sheets import SheetFacts
from routing.services.tours.stops import TourStops, locate_stops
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
    zone = None if options.depart_at is None else context.scenario.timeline.zone
    problem = read_problem(locations, len(rows), options, weighs_time=weighs_time, zone=zone)
    orders = None
    if options.order is not None:
        orders, order_notices = read_orders(options.order, locations, problem)
        problem = problem._replace(notices=(*order_notices, *problem.notices))
    if problem.has_deadlines or problem.balance or problem.objective.per_working_s:
        context.scenario.require_durations()
    stops = locate_stops(context, rows, problem)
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
        stops = with_mean_speeds(context, stops, problem)
        unserved |= _unservable(stops, problem, clients, unserved)
        clients = [stop for stop in clients if stop not in unserved]
        plan, is_optimal = _planned(context, stops, problem, clients)
    else:
        plan, is_optimal = _as_ordered(context, stops, problem, orders, clients, unserved), False
    plan.unserved = unserved = plan.unserved | unserved

    if not (plan.rounds or problem.has_described_vehicles):
        if problem.ends == {problem.dummy_stop}:
            error = NoRouteError(f"No stop can be served. The first: {unserved[0].reason}")
            raise error.about_stops(*sorted(unserved))
        plan.drive_without_clients()
    driven_rounds = sorted(plan.rounds.items())
    notices = plan_notices(stops, problem, plan, is_planned=orders is None)
    return Tour(
        rounds=[round_of(problem, *each) for each in driven_rounds],
        unserved=[Unserved(stop, *exclusion) for stop, exclusion in sorted(unserved.items())],
        violations=[
            each for driven in driven_rounds for each in violations_of(stops, problem, *driven)
        ],
        optimal=is_optimal,
        _departure=problem.departure,
        _stops=replace(stops.points, ids=ids_of(locations)),
        _notices=(*notices, *problem.notices),
        _sheet_facts=SheetFacts(
            problem.names, problem.details, problem.windows, problem.vehicle_details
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

    The matrices have one duration for each trip, whenever it is made. Driving a plan corrects them
    for its own legs, so if that costs the plan a stop, another plan may do better. So may one in
    which the drivers take turns to rest, since a window can then be met during the others' break.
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

    def shortcomings(plan: DrivenPlan) -> tuple[list[float], float]:
        priorities_left_out = sorted(problem.priority[list(plan.unserved)].tolist(), reverse=True)
        return priorities_left_out, 0 if problem.balance else plan.cost

    is_proven = is_optimal and is_as_planned and len(plans) == 1 and not plan.dropped
    return min(plans, key=shortcomings), is_proven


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
    left_out = set(clients).difference(*orders.values())
    whole_jobs = [stop for stop in sorted(left_out) if left_out >= {*problem.with_partner(stop)}]
    plan.unserved |= dict.fromkeys(left_out, not_in_order())
    plan.unserved |= _unservable(stops, problem, whole_jobs, out_of_reach)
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
