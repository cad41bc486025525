"""Checking a bound on a road network."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from routing.arrays import Array, owners
from routing.errors import one_of, quoted
from routing.jit import pinned
from routing.network.weights import graphs
from routing.query import locations
from routing.query.engine import Engine
from routing.query.job import Job
from routing.query.scenario import Scenario
from routing.results.waypoints import label
from routing.search.audit import HeuristicCheck, audit, checked_bound, whole_bounds
from routing.search.bounds import Aim, estimate_all
from routing.search.graph import INFINITY
from routing.sphere import E7

UserBound = Callable[[Any, Any], float]

_RANDOM_TARGETS = 5


def check_heuristic(job: Job, bound: str | UserBound, target: Any) -> HeuristicCheck:
    """The worst verdict over the targets: the one given, or else a few random junctions."""
    engine = job.scenario.engine
    if not callable(bound):
        bound = one_of("bound", bound, ("astar", "alt"))
    if target is None:
        count = len(engine.network.junctions.ids)
        chosen = np.random.default_rng(0).choice(count, min(count, _RANDOM_TARGETS), replace=False)
        snaps = locations.at_junctions(engine.network, chosen)
    else:
        snaps = locations.snap_one(job, locations.resolve(engine, target))
    checks = [_check(job.scenario, bound, snaps[[row, row]]) for row in range(len(snaps))]
    return min(checks, key=lambda check: (check.admissible, check.consistent))


def _check(scenario: Scenario, bound: str | UserBound, ends: Array) -> HeuristicCheck:
    """`ends` holds the target twice, as a leg from there to there."""
    engine, network, weights = scenario.engine, scenario.network, scenario.weights
    with engine.query() as query:
        targets = query.seeds(scenario.pinned_weights, ends)[1]
    targets = targets[targets["cost"] < INFINITY]
    if not len(targets):  # no road leads there, so no bound can be too high
        return HeuristicCheck(True, True)
    junction_of, scale = owners(network.turns.first_state), weights.per_cost
    if network.about.has_coordinates:
        goal = ends[["road_lat", "road_lon"]][0].item()
    else:
        goal = _points(engine, ends["junction"])[0]

    if callable(bound):
        points = _points(engine, np.arange(len(network.junctions.ids)))
        costs = np.array([checked_bound(bound(point, goal), point) for point in points], float)
        estimates = whole_bounds(costs, scale)[junction_of]
    else:
        built_in = scenario.method(bound).searcher.bound
        estimates = np.zeros(network.turns.state_count, np.int64)
        estimate_all(pinned(built_in), pinned(Aim.blank()), targets, estimates)

    def describe(state: int) -> str:
        return _label(engine, _points(engine, junction_of[[state]])[0])

    graph = graphs(network, weights)[0]
    check = audit(graph, targets, estimates, scale, describe, is_rounded=callable(bound))
    if check.consistent:
        return check
    example = f"The target is {_label(engine, goal)}. {check.counter_example}"
    return dataclasses.replace(check, counter_example=example)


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
