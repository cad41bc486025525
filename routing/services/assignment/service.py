"""The demand between origins and targets, at user equilibrium."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.errors import InputError, quoted
from routing.network.changes.speeds_and_costs import with_congestion
from routing.network.changes.summary import Change
from routing.services.assignment.equilibrium import Equilibrium, find_equilibrium
from routing.services.assignment.figures import congested_edges, totals_of, trip_figures
from routing.services.assignment.pairs import SnappedDemand
from routing.services.assignment.parameters import CostOptions, EdgeParameters
from routing.services.assignment.result import AssignedPaths, Assignment
from routing.services.assignment.warm_start import UsedPaths
from routing.services.assumptions import LazyNotices, fixed_time_notices, speed_notices
from routing.services.flows.demand import TripDemand
from routing.services.flows.pairs import distinct_pairs
from routing.services.flows.result import RoutedDemand
from routing.services.flows.service import edge_table, reported_unrouted, snapped_demand
from routing.support.arguments import checked_count, is_number
from routing.support.arrays import Array
from routing.support.progress import notice


def assign(
    context: QueryContext,
    origins: Any,
    targets: Any,
    demand: Any,
    costs: CostOptions,
    gap: float,
    max_iterations: int,
    start: Any,
    with_lines: bool,
    make_router: Callable[[QueryContext], Any],
) -> Assignment:
    """`make_router` is the class `Router`, which a service cannot import."""
    if not (is_number(gap) and 0 < gap < 1):
        raise InputError(f"gap is {quoted(gap)}.", "Give a number between 0 and 1, such as 1e-4.")
    max_iterations = checked_count("max_iterations", max_iterations)
    earlier = None if start is None else _paths_of(start)
    scenario, edges = context.scenario, edge_table(context, with_lines)
    # The columns of a plain table are several times quicker to take than a GeoDataFrame's.
    table = pd.DataFrame(edges)
    parameters = EdgeParameters.of(scenario, table, costs)
    starts, ends, amounts = snapped_demand(context, origins, targets, demand)
    snapped = SnappedDemand.of(context, starts, ends, distinct_pairs(amounts, len(ends)))

    curves = parameters.curves(len(scenario.weights.edge))
    equilibrium = find_equilibrium(context, snapped, curves, gap, max_iterations, earlier)

    table = congested_edges(table, parameters, equilibrium.traffic, scenario.weights.metric)
    blocks = zip(snapped.blocks, equilibrium.path_sets, strict=True)
    paths = UsedPaths(
        [(block.trips, sets) for block, sets in blocks], scenario.network_view.edge_labels.by_edge
    )
    unrouted = reported_unrouted(context, _without_route(paths), amounts, starts, ends)
    warnings = _warnings(equilibrium, gap)
    for message in warnings:
        notice(message)
    assumptions = [*warnings, *parameters.assumptions, *_time_notices(context)]
    changed = table["cost"].to_numpy(copy=True), table["duration_s"].to_numpy(copy=True)
    solution = AssignedPaths(
        paths, partial(_congested_router, make_router, context, parameters, *changed)
    )
    convergence = pd.DataFrame(equilibrium.iterations).rename(index=lambda row: row + 1)
    by_edge, free_costs = np.zeros((3, len(curves))), np.zeros(len(curves))
    free_costs[parameters.edges] = parameters.free_cost
    by_edge[:, parameters.edges] = table[["cost", "length_m", "duration_s"]].to_numpy().T
    trips = partial(trip_figures, paths, by_edge, scenario.weights.unit, scenario.weights.sections)
    is_hourly = (parameters.capacity_source == "default").any()
    result = Assignment.of(
        table,
        unrouted,
        RoutedDemand(starts, ends, trips, free_costs),
        "vehicles an hour" if is_hourly else "trips",
        LazyNotices(assumptions.copy),
        convergence=convergence.rename_axis("iteration"),
        converged=equilibrium.iterations[-1].gap <= gap,
        totals=totals_of(table, parameters, equilibrium, scenario.weights),
        solution=solution,
    )
    result.attrs = dict(edges.attrs)  # They tell `with_changes` whose speeds these are.
    return result


def _paths_of(start: Any) -> UsedPaths:
    if not isinstance(start, Assignment):
        raise InputError(f"start is {quoted(start)}.", "Give the result of an earlier assign.")
    return AssignedPaths.of(start).paths


def _without_route(paths: UsedPaths) -> TripDemand:
    return TripDemand.joined(
        TripDemand._make(column[np.diff(sets.first_path) == 0] for column in trips)
        for trips, sets in paths.blocks
    )


def _warnings(equilibrium: Equilibrium, gap: float) -> list[str]:
    warnings, reached = [], equilibrium.iterations[-1].gap
    if reached > gap:
        warnings.append(
            f"This is not yet the equilibrium: the relative gap is {reached:.2g}, not {gap:g}, "
            f"after max_iterations, which is {len(equilibrium.iterations):,}."
        )
    if equilibrium.inherited_nothing:
        warnings.append(
            "No route of the earlier solution serves these trips, so start is not used."
        )
    return warnings


def _time_notices(context: QueryContext) -> list[str]:
    notices = speed_notices(context.network_view) + fixed_time_notices(context)
    if context.scenario.timeline.speeds:
        notices.append(
            "The assignment's router has the congested speeds at all times, and no speeds by the "
            "hour."
        )
    return list(dict.fromkeys(notices))


def _congested_router(
    make_router: Callable[[QueryContext], Any],
    context: QueryContext,
    parameters: EdgeParameters,
    costs: Array,
    duration_s: Array,
) -> Any:
    """`costs` and `duration_s` are by row of `Router.edges`."""
    old = context.scenario
    weights = with_congestion(old.network, old.weights, parameters.edges, costs, duration_s)
    has_preferences = weights.has_preferences or parameters.adds_costs
    changes = old.changes.followed_by([Change("congestion")])
    scenario = old.with_weights(weights._replace(has_preferences=has_preferences), changes=changes)
    scenario.has_user_costs |= parameters.adds_costs
    return make_router(context.under(scenario))
