"""Checking a bound on a road network, and searching with a user's own."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.methods import SearchMethod
from routing.engine.scenario import Scenario
from routing.errors import InputError, one_of, quoted
from routing.network.weights import graphs
from routing.search.admissibility import HeuristicCheck, audit, checked_bound, whole_bounds
from routing.search.algorithms import BEST_FIRST_ALGORITHMS
from routing.search.graph import INFINITY
from routing.search.heuristics import TABLE, ZERO_HEURISTIC, HeuristicTarget, estimate_all
from routing.snapping import locations
from routing.snapping.placement import place_stops
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support.arrays import Array, owners
from routing.support.jit import pinned
from routing.support.sphere import E7

UserBound = Callable[[Any, Any], float]

_RANDOM_TARGETS = 5


def check_heuristic(context: QueryContext, bound: str | UserBound, target: Any) -> HeuristicCheck:
    """The worst verdict over the targets: the one given, or else a few random junctions."""
    engine = context.scenario.engine
    if not callable(bound):
        bound = one_of("bound", bound, ("astar", "alt"))
    if target is None:
        count = len(engine.network.junctions.ids)
        chosen = np.random.default_rng(0).choice(count, min(count, _RANDOM_TARGETS), replace=False)
        snaps = locations.at_junctions(engine.network, chosen)
    else:
        snaps = locations.snap_one(context, locations.resolve(engine, target))
    checks = [_check(context.scenario, bound, snaps[[row, row]])[0] for row in range(len(snaps))]
    return min(checks, key=lambda check: (check.admissible, check.consistent))


def with_own_bound(
    context: QueryContext, method: SearchMethod, bound: Any, stops: Sequence[ResolvedLocation]
) -> SearchMethod:
    """For one trip. It is exact only if the method is, and the bound is nowhere too high."""
    if not callable(bound):
        raise InputError(f"bound is {quoted(bound)}. Give a function of a point and the target.")
    if not (method.name in BEST_FIRST_ALGORITHMS and BEST_FIRST_ALGORITHMS[method.name].uses_bound):
        names = ", ".join(
            name for name, member in BEST_FIRST_ALGORITHMS.items() if member.uses_bound
        )
        raise InputError(f"'{method.name}' takes no bound. These do: {names}.")
    if len(stops) > 2:
        raise InputError("A bound aims at one target. Leave out the via points.")
    scenario, snaps = context.scenario, locations.questions(context.scenario.engine, stops)
    with scenario.engine.workspace() as query:
        place_stops(query.scratch, scenario.pinned_weights, snaps, context.max_snap_m)
    locations.require_found(context, stops, snaps)
    check, estimates = _check(scenario, bound, snaps)
    searcher = method.searcher._replace(
        heuristic=ZERO_HEURISTIC._replace(kind=TABLE, table=estimates)
    )
    return SearchMethod.of(method.name, scenario.weights, searcher)._replace(
        is_exact=method.is_exact and check.admissible
    )


def _check(scenario: Scenario, bound: str | UserBound, ends: Array) -> tuple[HeuristicCheck, Array]:
    """The verdict on a bound towards the second of two ends, and its estimate for each state."""
    engine, network, weights = scenario.engine, scenario.network, scenario.weights
    with engine.workspace() as query:
        targets = query.seeds(scenario.pinned_weights, ends)[1]
    targets = targets[targets["cost"] < INFINITY]
    estimates = np.zeros(network.turns.state_count, np.int64)
    if not len(targets):  # no road leads there, so no bound can be too high
        return HeuristicCheck(True, True), estimates
    junction_of, scale = owners(network.turns.first_state), weights.per_cost
    if network.about.has_coordinates:
        goal = ends[["road_lat", "road_lon"]][1].item()
    else:
        goal = _points(engine, ends["junction"])[1]

    if callable(bound):
        points = _points(engine, np.arange(len(network.junctions.ids)))
        costs = np.array([checked_bound(bound(point, goal), point) for point in points], float)
        estimates = whole_bounds(costs, scale)[junction_of]
    else:
        built_in = scenario.method(bound).searcher.heuristic
        estimate_all(pinned(built_in), pinned(HeuristicTarget.blank()), targets, estimates)

    def describe(state: int) -> str:
        return _label(engine, _points(engine, junction_of[[state]])[0])

    graph = graphs(network, weights)[0]
    check = audit(graph, targets, estimates, scale, describe, is_rounded=callable(bound))
    if check.consistent:
        return check, estimates
    example = f"The target is {_label(engine, goal)}. {check.counter_example}"
    return dataclasses.replace(check, counter_example=example), estimates


def _points(engine: Engine, junctions: Array) -> list[Any]:
    """What a user's bound is given: (lat, lon), or the node if the graph has no coordinates."""
    if not engine.network.about.has_coordinates:
        return engine.nodes.of(junctions)
    return [
        (lat, lon) for lat, lon in (engine.network.junctions.points_e7[junctions] / E7).tolist()
    ]


def _label(engine: Engine, point: Any) -> str:
    if engine.network.about.has_coordinates:
        return f"({label(point)})"
    return f"node {quoted(point)}"
