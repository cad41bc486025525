"""Checking a heuristic on a road network, and searching with a user's own."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.methods import SearchMethod
from routing.engine.scenario import Scenario
from routing.errors import InputError, one_of, quoted
from routing.network.weights import search_graphs
from routing.search.admissibility import (
    HeuristicCheck,
    check_estimates,
    checked_estimate,
    estimates_as_weights,
)
from routing.search.algorithms import BEST_FIRST_ALGORITHMS
from routing.search.graph import INFINITY
from routing.search.heuristics import TABLE, ZERO_HEURISTIC, HeuristicTarget, estimate_all
from routing.snapping.locations import requests_at_junctions, resolve, snap_requests
from routing.snapping.off_network import require_on_network
from routing.snapping.placement import snap_stops
from routing.snapping.snapped_points import snap_one
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support.arrays import Array, rows_of_items
from routing.support.jit import pinned
from routing.support.sphere import E7
from routing.trips.one_to_one import seeds_between

CustomHeuristic = Callable[[Any, Any], float]

_RANDOM_TARGETS = 5


def check_heuristic(
    context: QueryContext, heuristic: str | CustomHeuristic, target: Any
) -> HeuristicCheck:
    """The worst verdict over the targets: the one given, or else a few random junctions."""
    engine = context.scenario.engine
    if not callable(heuristic):
        heuristic = one_of("bound", heuristic, ("astar", "alt"))
    if target is None:
        count = len(engine.network.junctions.ids)
        junctions = np.random.default_rng(0).choice(
            count, min(count, _RANDOM_TARGETS), replace=False
        )
        snaps = requests_at_junctions(engine.network, junctions)
    else:
        snaps = snap_one(context, resolve(engine, target))
    checks = [
        _check(context.scenario, heuristic, snaps[[row, row]])[0] for row in range(len(snaps))
    ]
    return min(checks, key=lambda check: (check.admissible, check.consistent))


def with_custom_heuristic(
    context: QueryContext, method: SearchMethod, heuristic: Any, stops: Sequence[ResolvedLocation]
) -> SearchMethod:
    """A method for one trip. It stays exact only if the heuristic is nowhere too high."""
    if not callable(heuristic):
        raise InputError(
            f"bound is {quoted(heuristic)}.", "Give a function of a point and the target."
        )
    if not (
        method.name in BEST_FIRST_ALGORITHMS and BEST_FIRST_ALGORITHMS[method.name].uses_heuristic
    ):
        names = ", ".join(
            name for name, member in BEST_FIRST_ALGORITHMS.items() if member.uses_heuristic
        )
        raise InputError(f"'{method.name}' takes no bound.", f"These do: {names}.")
    if method.both_ways:
        raise InputError("A bound leads only to the target.", "Leave out both_ways.")
    if len(stops) > 2:
        raise InputError("A bound aims at one target.", "Leave out the via points.")
    scenario, snaps = context.scenario, snap_requests(context.scenario.engine, stops)
    with scenario.engine.workspace() as workspace:
        snap_stops(workspace.scratch, scenario.pinned_weights, snaps, context.max_snap_m)
    require_on_network(context, stops, snaps)
    check, estimates = _check(scenario, heuristic, snaps)
    path_finder = method.path_finder._replace(
        heuristic=ZERO_HEURISTIC._replace(kind=TABLE, table=estimates)
    )
    return SearchMethod.of(method.name, scenario.weights, path_finder)._replace(
        is_exact=method.is_exact and check.admissible
    )


def _check(
    scenario: Scenario, heuristic: str | CustomHeuristic, ends: Array
) -> tuple[HeuristicCheck, Array]:
    """The verdict on a heuristic towards the second of two ends, and its estimates by state."""
    engine, network, weights = scenario.engine, scenario.network, scenario.weights
    with engine.workspace() as workspace:
        targets = seeds_between(workspace, scenario.pinned_weights, ends)[1]
    targets = targets[targets["cost"] < INFINITY]
    estimates = np.zeros(network.turns.state_count, np.int64)
    if not len(targets):  # No road leads there, so no estimate can be too high.
        return HeuristicCheck(True, True), estimates
    junction_of, scale = rows_of_items(network.turns.first_state), weights.per_cost
    if network.about.has_coordinates:
        goal = ends[["road_lat", "road_lon"]][1].item()
    else:
        goal = _points(engine, ends["junction"])[1]

    if callable(heuristic):
        points = _points(engine, np.arange(len(network.junctions.ids)))
        costs = np.array(
            [checked_estimate(heuristic(point, goal), point) for point in points], float
        )
        estimates = estimates_as_weights(costs, scale)[junction_of]
    else:
        built_in = planner.method_named(scenario, heuristic).path_finder.heuristic
        estimate_all(pinned(built_in), pinned(HeuristicTarget.blank()), targets, estimates)

    def describe(state: int) -> str:
        return _label(engine, _points(engine, junction_of[[state]])[0])

    graph = search_graphs(network, weights)[0]
    check = check_estimates(
        graph, targets, estimates, scale, describe, is_rounded=callable(heuristic)
    )
    if check.consistent:
        return check, estimates
    example = f"The target is {_label(engine, goal)}. {check.counter_example}"
    return dataclasses.replace(check, counter_example=example), estimates


def _points(engine: Engine, junctions: Array) -> list[Any]:
    """What a user's heuristic is given: (lat, lon), or the node if the graph has no coordinates."""
    if not engine.network.about.has_coordinates:
        return engine.nodes.of(junctions)
    return [
        (lat, lon) for lat, lon in (engine.network.junctions.points_e7[junctions] / E7).tolist()
    ]


def _label(engine: Engine, point: Any) -> str:
    if engine.network.about.has_coordinates:
        return f"({label(point)})"
    return f"node {quoted(point)}"
