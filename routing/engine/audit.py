"""Checking a bound on a road network."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from routing.arrays import Array, owners
from routing.engine import algorithms, locations
from routing.engine.algorithms import Method
from routing.engine.core import Engine
from routing.engine.legs import Searcher
from routing.errors import one_of, quoted
from routing.search.audit import HeuristicCheck, audit, checked_bound, whole_bounds
from routing.search.bounds import Aim, estimate_all
from routing.sphere import E7

UserBound = Callable[[Any, Any], float]

_RANDOM_TARGETS = 5


def check_heuristic(engine: Engine, bound: str | UserBound, target: Any) -> HeuristicCheck:
    """The worst verdict over the targets: the one given, or else a few random junctions."""
    if not callable(bound):
        bound = one_of("bound", bound, ("astar", "alt"))
    if target is None:
        count = len(engine.network.junctions.ids)
        chosen = np.random.default_rng(0).choice(count, min(count, _RANDOM_TARGETS), replace=False)
        snaps = locations.at_junctions(engine.network, chosen)
    else:
        with engine.scratch.borrow() as scratch:
            stops = [locations.resolve(engine, target)]
            snaps = locations.snap(engine, scratch.view(None), stops, engine.max_snap_m)
    checks = [_check(engine, bound, snaps[[row, row]]) for row in range(len(snaps))]
    return min(checks, key=lambda check: (check.admissible, check.consistent))


def _check(engine: Engine, bound: str | UserBound, ends: Array) -> HeuristicCheck:
    """`ends` holds the target twice, as a leg from there to there."""
    network = engine.network
    with engine.scratch.borrow() as scratch:
        targets = Searcher(Method("dijkstra"), scratch, scratch.view(None)).seed(ends, 0)[1].copy()
    if not len(targets):  # no road leads there, so no bound can be too high
        return HeuristicCheck(True, True)
    junction_of, scale = owners(network.turns.first_state), network.meaning.weight_per_cost
    if network.meaning.has_coordinates:
        goal = ends[["road_lat", "road_lon"]][0].item()
    else:
        goal = _points(engine, ends["junction"])[0]

    if callable(bound):
        points = _points(engine, np.arange(len(network.junctions.ids)))
        costs = np.array([checked_bound(bound(point, goal), point) for point in points], float)
        estimates = whole_bounds(costs, scale)[junction_of]
    else:
        built_in = algorithms.choose(engine, bound).bound
        estimates = np.zeros(network.forward.size, np.int64)
        estimate_all(built_in, Aim.of(built_in), targets, estimates)

    def describe(state: int) -> str:
        return _label(engine, _points(engine, junction_of[[state]])[0])

    check = audit(network.forward, targets, estimates, scale, describe, is_rounded=callable(bound))
    if check.consistent:
        return check
    example = f"The target is {_label(engine, goal)}. {check.counter_example}"
    return dataclasses.replace(check, counter_example=example)


def _points(engine: Engine, junctions: Array) -> list[Any]:
    """What a user's bound is given: (lat, lon), or the node if the graph has no coordinates."""
    if not engine.network.meaning.has_coordinates:
        return engine.nodes.of(junctions)
    return [
        (lat, lon) for lat, lon in (engine.network.junctions.points_e7[junctions] / E7).tolist()
    ]


def _label(engine: Engine, point: Any) -> str:
    if engine.network.meaning.has_coordinates:
        return f"({locations.label(point)})"
    return f"node {quoted(point)}"
