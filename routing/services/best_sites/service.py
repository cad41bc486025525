"""Where to put some new places, beside the existing ones."""

import math
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError, NoRouteError, quoted
from routing.io.tables.locations import as_rows
from routing.search.graph import NONE
from routing.services.accessibility.place_weights import read_population
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.best_sites.p_median import Choice, p_median
from routing.services.best_sites.result import BestSites, Plan
from routing.services.mapped_points import MappedPoints
from routing.services.matrix.service import matrix_check
from routing.services.time_limits import checked_minutes
from routing.services.timed_rule_check import longest
from routing.snapping.snapped_points import SnappedPoints, snap_both
from routing.support.arguments import checked_count, is_number
from routing.support.arrays import Array
from routing.support.progress import notice, progress
from routing.trips.many_to_many.all_trips import Cells
from routing.trips.many_to_many.driver import fill_cells

MAX_TRIPS, MAX_SITES = 20_000_000, 1000

# For the mean time, a trip without a route counts as so many times the longest one.
_NO_ROUTE_FACTOR = 100


def best_sites(
    context: QueryContext,
    origins: Any,
    candidates: Any,
    k: int,
    population: Any,
    minutes: Any,
    existing: Any,
    time_limit_s: float,
    executor: ThreadExecutor,
) -> BestSites:
    k, limit_s = checked_count("k", k, most=MAX_SITES), _checked_limit_s(minutes)
    if not (is_number(time_limit_s) and 0 < time_limit_s < math.inf):
        raise InputError(f"time_limit_s is {quoted(time_limit_s)}.", "Give seconds above 0.")
    rows = as_rows(origins, "origin"), as_rows(candidates, "target")
    existing_rows = [] if existing is None else as_rows(existing, "target")
    if not len(rows[0]):
        raise InputError("There is nobody to serve.", "Give at least one origin.")
    residents = read_population(origins, len(rows[0]), population)
    people = np.ones(len(rows[0])) if residents is None else residents.counts
    _require_sizes(len(rows[0]), len(rows[1]), len(existing_rows), k)
    context.scenario.require_durations()
    context = context._replace(scenario=context.scenario.for_questions_about_time)

    homes, sites = snap_both(context, origins, candidates, rows)
    if population is None:
        homes = homes.counted_once(origins, "population")
    times_s, places = _times_s(context, homes, sites, executor), None
    before_s = np.full(len(homes), np.inf)
    if len(existing_rows):
        places = MappedPoints.of(SnappedPoints.of(context, existing, existing_rows), existing)
        before_s = _times_s(context, homes, places.points, executor).min(axis=1)

    usable = np.flatnonzero(np.isfinite(times_s).any(axis=0))
    if len(usable) < k:
        raise NoRouteError(
            f"The origins reach only {len(usable):,} of the candidates, and k is {k:,}.",
            "Check that both lie on the network.",
        )
    with progress("Choosing sites", time_limit_s) as advance:
        problem = _costs_and_weights(times_s[:, usable], before_s, people, limit_s)
        choice = p_median(*problem, k, time_limit_s, advance)
    chosen = usable[choice.columns]
    plan = Plan.of(times_s[:, chosen], before_s, people, limit_s)
    warnings = _warnings(choice, plan, _spare_count(plan, times_s[:, chosen]), time_limit_s)
    for message in warnings:
        notice(message)

    check, longest_s = matrix_check(context, homes, sites), longest(plan.allocated_s)
    return BestSites.of(
        candidates,
        chosen,
        plan,
        MappedPoints.of(homes, origins, "origin", residents),
        MappedPoints.of(sites, candidates),
        places,
        is_proven=not choice.max_saving,
        assumptions=LazyNotices(
            lambda: [*warnings, *check.notices(longest_s), *speed_notices(homes.network_view)]
        ),
    )


def _checked_limit_s(minutes: Any) -> float:
    if minutes is None:
        return math.inf
    limit, *further_limits = checked_minutes(minutes)
    if further_limits:
        raise InputError(f"minutes is {quoted(minutes)}.", "Give one number.")
    return 60 * limit


def _require_sizes(origin_count: int, candidate_count: int, existing_count: int, k: int) -> None:
    if k > candidate_count:
        raise InputError(f"k is {k:,}, but there are only {candidate_count:,} candidates.")
    if origin_count * max(candidate_count, existing_count) > MAX_TRIPS:
        raise InputError(
            f"{origin_count:,} origins times {max(candidate_count, existing_count):,} places are "
            f"over the limit of {MAX_TRIPS:,} trips.",
            "Merge the origins into larger cells, or give fewer candidates.",
        )


def _times_s(
    context: QueryContext, origins: SnappedPoints, places: SnappedPoints, executor: ThreadExecutor
) -> Array:
    """By origin and place, with infinity where there is no route."""
    cells = Cells.empty(context, len(origins), len(places))
    durations_s = fill_cells(cells, context, origins, places, executor).figures[2]
    return np.where(np.isnan(durations_s), np.inf, durations_s)


def _costs_and_weights(
    times_s: Array, before_s: Array, people: Array, limit_s: float
) -> tuple[Array, Array]:
    """The arguments of `p_median`."""
    times_s = np.minimum(times_s, before_s[:, None])
    if limit_s == math.inf:
        no_route_s = _NO_ROUTE_FACTOR * times_s.max(where=np.isfinite(times_s), initial=1)
        return np.minimum(times_s, no_route_s), people
    # Neighbours often have the same sites in time, and are then one row.
    is_late = times_s > limit_s
    packed = np.ascontiguousarray(np.packbits(is_late, axis=1))
    patterns = packed.view(np.dtype((np.void, packed.shape[1]))).ravel()
    _, examples, row_of_origin = np.unique(patterns, return_index=True, return_inverse=True)
    return is_late[examples].astype(float), np.bincount(row_of_origin, people)


def _spare_count(plan: Plan, times_s: Array) -> int:
    """How many sites can be left out, one after the other, at no loss. `times_s` are theirs."""
    gains = (plan.site != NONE) & (plan.people > 0)
    good_enough_s = plan.after_s[gains, None] if plan.limit_s == math.inf else plan.limit_s
    serves = times_s[gains] <= good_enough_s
    site_counts, spare_count = serves.sum(axis=1), 0
    for is_served in serves.T:
        if (site_counts[is_served] > 1).all():
            site_counts -= is_served
            spare_count += 1
    return spare_count


def _warnings(choice: Choice, plan: Plan, spare_count: int, time_limit_s: float) -> list[str]:
    warnings = []
    if choice.max_saving:
        gain = f"cover a further {choice.max_saving:,.6g}"
        if plan.limit_s == math.inf:
            mean_s = choice.max_saving / plan.people[np.isfinite(plan.after_s)].sum()
            gain = f"cut the mean time by {mean_s:,.3g} s"
        warnings.append(
            f"These sites are not proven best within time_limit_s, which is {time_limit_s:g}. "
            f"Others could at most {gain}."
        )
    if spare_count:
        warnings.append(f"Sites that add nothing, so that fewer would do: {spare_count:,}.")
    if stranded := plan.people[np.isinf(plan.after_s)].sum():
        warnings.append(
            f"Population that reaches no site or place, and is in no mean time: {stranded:,.6g}."
        )
    return warnings
