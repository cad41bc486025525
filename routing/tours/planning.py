"""A tour from start to finish: place the stops, see which can be served, order them, and drive."""

from typing import Any

import numpy as np

from routing.errors import NoRouteError
from routing.query.job import Job
from routing.query.points import as_rows, ids_of
from routing.results.tour import NOT_SERVED, Round, Tour, Unserved
from routing.results.trips import no_route_cause
from routing.results.waypoints import label
from routing.tours.driving import Driver
from routing.tours.needs import Needs, Wishes, read_needs
from routing.tours.ordering import best_plan
from routing.tours.stops import Stops, place_stops

_MOST_PLANS = 3


def tour(job: Job, given: Any, wishes: Wishes) -> Tour:
    """`job` has no time of departure."""
    rows = as_rows(given)
    needs = read_needs(given, len(rows), wishes)
    if min(needs.latest_s.min(), needs.longest_s) < np.inf:
        job.scenario.require_durations()
    at_departure = job.with_options(depart_at=needs.departure)
    stops = place_stops(at_departure, rows, needs)
    _require_ends(job, stops, needs)

    between = [stop for stop in range(len(rows)) if stop not in (needs.start, needs.end)]
    unserved = {stop: why for stop in between if (why := _obstacle(job, stops, needs, stop))}
    open_stops = [stop for stop in between if stop not in unserved]
    if not open_stops and needs.start == needs.end == needs.anywhere:
        raise NoRouteError(f"No stop can be served. The first: {unserved[0].reason}")

    # Where rules change with the time, driving a plan shows what the next must allow for.
    for _ in range(_MOST_PLANS):
        plan = best_plan(stops.cost, stops.duration_s, needs, open_stops)
        planned_cost = stops.cost.copy()
        driver = Driver(job, stops._replace(snaps=stops.snaps.copy()), needs)
        rounds = [driver.round(*item) for item in (plan.visits or {0: []}).items()]
        is_as_planned = np.allclose(stops.cost, planned_cost, rtol=1e-9)
        if is_as_planned or not driver.skipped:
            break

    served = {stop for own in rounds for stop in own.order}
    for stop in set(open_stops) - served:
        unserved[stop] = driver.skipped.get(stop) or _left_over(needs, stop)
    return Tour(
        rounds=rounds,
        unserved=[unserved[stop] for stop in sorted(unserved)],
        optimal=plan.is_optimal and is_as_planned and not driver.skipped,
        depart_at=needs.departure,
        _ends=stops.ends._replace(ids=ids_of(given)),
        _notices=_notices(needs, rounds),
    )


def _require_ends(job: Job, stops: Stops, needs: Needs) -> None:
    for stop in (needs.start, needs.end):
        if error := stops.ends.errors.get(stop):
            raise error
        if stop != needs.anywhere and stops.ends.is_closed[stop]:
            raise NoRouteError(
                f"The tour cannot {'start' if stop == needs.start else 'end'} at "
                f"{label(stops.ends.location(stop))}, which lies on a road that is closed."
            )
    if np.isinf(stops.cost[needs.start, needs.end]):
        start, end = (label(stops.ends.location(stop)) for stop in (needs.start, needs.end))
        raise NoRouteError(f"No route from {start} to {end}: {_no_route_cause(job)}.")


def _obstacle(job: Job, stops: Stops, needs: Needs, stop: int) -> Unserved | None:
    """Why a stop could not be served even if it were the only one."""
    if error := stops.ends.errors.get(stop):
        return Unserved(stop, error.status, str(error))
    if stops.ends.is_closed[stop]:
        return Unserved(stop, NoRouteError.status, "It lies on a road that is closed.")
    for trip, way in (((needs.start, stop), "to it"), ((stop, needs.end), "on from it")):
        if np.isinf(stops.cost[trip]):
            return Unserved(stop, NoRouteError.status, f"No route {way}: {_no_route_cause(job)}.")

    begin_s = max(needs.leave_s + stops.duration_s[needs.start, stop], needs.earliest_s[stop])
    finish_s = begin_s + needs.service_s[stop] + stops.duration_s[stop, needs.end]
    if needs.demand[stop] > needs.capacities.max():
        reason = f"Its demand is {needs.demand[stop]:g}, and no vehicle holds more than "
        reason += f"{needs.capacities.max():g}."
    elif begin_s > needs.latest_s[stop]:
        reason = f"It must be served by {needs.clock(needs.latest_s[stop])}, and cannot be before "
        reason += f"{needs.clock(begin_s)}."
    elif finish_s > needs.deadline_s:
        reason = f"The tour must end by {needs.clock(needs.deadline_s)}, and with this stop alone "
        reason += f"it would end at {needs.clock(finish_s)}."
    else:
        return None
    return Unserved(stop, NOT_SERVED, reason)


def _no_route_cause(job: Job) -> str:
    return no_route_cause(job.scenario.network, job.scenario.weights.has_closures, False, False)


def _left_over(needs: Needs, stop: int) -> Unserved:
    limits = {
        "the capacity": np.isfinite(needs.capacities).any(),
        "the time windows": np.isfinite(needs.latest_s).any(),
        "the longest time": np.isfinite(needs.longest_s),
    }
    if binding := " and ".join(name for name, is_set in limits.items() if is_set):
        reason = f"No way was found to fit it in with the others, within {binding}. Add a vehicle."
        return Unserved(stop, NOT_SERVED, reason)
    return Unserved(stop, NoRouteError.status, "No route joins it to the other stops.")


def _notices(needs: Needs, rounds: list[Round]) -> tuple[str, ...]:
    notices = []
    if len(rounds) < len(needs.capacities):
        notices.append(
            f"The tour needs only {len(rounds)} of the {len(needs.capacities)} vehicles. To share "
            "the work, limit their time (max_minutes, --max-minutes) or their capacity."
        )
    if needs.demand[[needs.start, needs.end]].any():
        notices.append("The demand at a fixed start or end is not counted.")
    if needs.demand.any() and np.isinf(needs.capacities).all():
        notices.append("The stops have a demand, but no capacity was given, so it limits nothing.")
    return tuple(notices)
