"""What `Router.tour` does: snap the stops, see which can be served, order them, and drive."""

from dataclasses import replace
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import InputError, NoRouteError
from routing.io.tables.locations import as_rows, ids_of
from routing.services.tours.driving import RoundDriver
from routing.services.tours.options import TourOptions, read_problem
from routing.services.tours.ordering import best_plan
from routing.services.tours.problem import TourProblem
from routing.services.tours.result import Round, Tour
from routing.services.tours.stops import TourStops, snap_stops
from routing.services.tours.unserved import left_out_by_solver, no_route, unservable

_MAX_PLANS = 3


def tour(context: QueryContext, locations: Any, options: TourOptions) -> Tour:
    """The cheapest tour of some locations. The departure is in `options`, and not in `context`."""
    rows = as_rows(locations)
    problem = read_problem(locations, len(rows), options)
    if min(problem.latest_s.min(), problem.max_duration_s) < np.inf:
        context.scenario.require_durations()
    stops = snap_stops(context.with_options(depart_at=problem.departure), rows, problem)
    _require_start_and_end(context, stops, problem)

    clients, unserved = [], {}
    for stop in range(len(rows)):
        if stop in (problem.start, problem.end):
            continue
        if obstacle := unservable(context, stops, problem, stop):
            unserved[stop] = obstacle
        else:
            clients.append(stop)
    if not clients and problem.start == problem.end == problem.dummy_stop:
        error = NoRouteError(f"No stop can be served. The first: {unserved[0].reason}")
        raise error.about_stops(*unserved)

    # The matrices are for the rules at the departure. Driving a plan corrects them where a rule has
    # changed by the time of a leg, so if that costs the plan a stop, another plan may do better.
    for _ in range(_MAX_PLANS):
        plan = best_plan(stops.cost, stops.duration_s, problem, clients)
        planned_cost = stops.cost.copy()
        driver = RoundDriver(context, stops._replace(snaps=stops.snaps.copy()), problem)
        clients_by_vehicle = plan.clients_by_vehicle or {0: []}  # with no client, start to end
        rounds = [driver.drive(vehicle, order) for vehicle, order in clients_by_vehicle.items()]
        is_as_planned = np.allclose(stops.cost, planned_cost, rtol=1e-9)
        if is_as_planned or not driver.skipped:
            break

    served = {stop for vehicle_round in rounds for stop in vehicle_round.order}
    for stop in set(clients) - served:
        unserved[stop] = driver.skipped.get(stop) or left_out_by_solver(problem, stop)
    return Tour(
        rounds=rounds,
        unserved=[unserved[stop] for stop in sorted(unserved)],
        optimal=plan.is_optimal and is_as_planned and not driver.skipped,
        depart_at=problem.departure,
        _stops=replace(stops.points, ids=ids_of(locations)),
        _notices=_notices(problem, rounds),
    )


def _require_start_and_end(context: QueryContext, stops: TourStops, problem: TourProblem) -> None:
    """Raise an error if a fixed start or end cannot be used, since no tour can leave those out."""
    for stop, verb in ((problem.start, "start"), (problem.end, "end")):
        if error := stops.points.errors.get(stop):
            if isinstance(error, InputError):  # Unlike the others, it may not quote the stop.
                which = "first" if verb == "start" else "last"
                cause = f"The tour cannot {verb} at its {which} stop. {error.cause}"
                error = InputError(cause, error.hint)
            raise error.about_stops(stop)
        if stop != problem.dummy_stop and stops.points.is_closed[stop]:
            raise NoRouteError(
                f"The tour cannot {verb} at {stops.label(stop)}, "
                "which lies on a road that is closed."
            ).about_stops(stop)
    if np.isinf(stops.cost[problem.start, problem.end]):
        start, end = stops.label(problem.start), stops.label(problem.end)
        error = no_route(context, f"No route from {start} to {end}")
        raise error.about_stops(problem.start, problem.end)


def _notices(problem: TourProblem, rounds: list[Round]) -> tuple[str, ...]:
    """What the user gave but the tour does not use, and how the rest was read."""
    notices = []
    if len(rounds) < len(problem.capacities):
        notices.append(
            f"The tour needs only {len(rounds)} of the {len(problem.capacities)} vehicles. "
            "To share the work, limit their time (max_minutes, --max-minutes) or their capacity."
        )
    if problem.demand[[problem.start, problem.end]].any():
        notices.append("The demand at a fixed start or end is not counted.")
    if problem.demand.any() and np.isinf(problem.capacities).all():
        notices.append("The stops have a demand, but no capacity was given, so it limits nothing.")
    return (*notices, *problem.notices)
