"""Finding a leg during which a speed or a rule changes: the Python side of `timed_kernels.py`.

A query with a time is first answered under the weights of that moment. If the trip is over before
anything changes, that answer stands. Otherwise it is searched again in a `TimeWindow`.
"""

import math
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.methods import SearchMethod
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.engine.workspace import QueryWorkspace
from routing.errors import NoRouteError
from routing.network.weights import Weights, durations_and_costs
from routing.snapping.seeds import DirectWay
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned, work_clock_s
from routing.trips.leg import Leg
from routing.trips.one_to_one import options_of, read_leg, seeds_between
from routing.trips.timed_kernels import answer_timed_seeds, answer_timed_trip, time_stretches

Answer = TypeVar("Answer")


def outlasts_period(context: QueryContext, weight: Any, duration_s: Any, penalties: Any) -> Any:
    """Whether trips with these figures, under the context's weights, may be changed by time.

    The figures may be arrays or numbers. Those of a trip without a route are NaN.
    """
    weights, steady_s = context.scenario.weights, context.steady_s
    is_late = duration_s > steady_s
    if weights.unit == "s" and weights.has_preferences and not context.scenario.has_user_costs:
        # A way that takes longer than the best one may still cost less, once its speed has risen.
        is_late |= weight - penalties * float(weights.penalty) > steady_s * weights.per_cost
    if steady_s < LOOK_AHEAD_S and context.scenario.timeline.closes_roads:
        is_late |= np.isnan(duration_s)
    return is_late


def in_wide_enough_window(
    context: QueryContext,
    expected_s: float,
    search: Callable[[TimeWindow], tuple[Answer, float]],
) -> Answer:
    """The answer of `search` in a window that lasts until its trips have ended.

    `search` also gives the longest duration. Like `expected_s`, that is NaN if there is no route.
    """
    return from_window_on(context, window_for(context, expected_s), search)


def window_for(context: QueryContext, duration_s: float) -> TimeWindow:
    """A window for a trip of this duration, which is NaN if it has no route so far."""
    return TimeWindow.of(context, LOOK_AHEAD_S if math.isnan(duration_s) else duration_s)


def from_window_on(
    context: QueryContext, window: TimeWindow, search: Callable[[TimeWindow], tuple[Answer, float]]
) -> Answer:
    """As `in_wide_enough_window`, with the window to try first."""
    while True:
        answer, duration_s = search(window)
        if math.isnan(duration_s):
            duration_s = LOOK_AHEAD_S if context.scenario.timeline.closes_roads else 0
        if window.covers(context, duration_s):
            return answer
        window = TimeWindow.of(context, duration_s)


def find_timed_leg(
    context: QueryContext,
    workspace: QueryWorkspace,
    method: SearchMethod,
    requests: bytes,
    options: int,
) -> Leg | None:
    """As `find_leg`, by a window's method."""
    workspace.end_bytes[:] = requests
    arguments = context.scenario.pinned_weights, context.max_snap_m, -context.steady_s, options
    answer = workspace.route_kernels.get(method.kernel_key)
    answer = answer or workspace.specialize(answer_timed_trip, method, *arguments)
    start_s = perf_counter()
    while not answer(workspace.scratch, method.setup, *arguments):
        workspace.grow()
    return read_leg(workspace, method, perf_counter() - start_s, options)


def find_timed_leg_from_seeds(
    workspace: QueryWorkspace,
    method: SearchMethod,
    ends: Array,
    sources: Array,
    targets: Array,
    direct: DirectWay,
    options: int,
    clock_s: float,
) -> Leg | None:
    """As `find_leg_from_seeds`, by a window's method, for a leg that starts at this clock."""
    workspace.end_bytes[:] = ends.tobytes()
    start_s = work_clock_s()
    while True:
        scratch = workspace.scratch
        scratch.sources[: len(sources)], scratch.targets[: len(targets)] = sources, targets
        counts = len(sources), len(targets)
        if answer_timed_seeds(scratch, method.setup, *counts, direct, clock_s, options):
            return read_leg(workspace, method, work_clock_s() - start_s, options)
        workspace.grow()


def leg_across_periods(context: QueryContext, requests: bytes, expected_s: float) -> Leg | None:
    """The leg between two SNAP records at a context's time, which takes about so long."""
    raise_if_cancelled()
    options = options_of(context)

    def search(window: TimeWindow) -> tuple[Leg | None, float]:
        method = window.method()
        with context.scenario.engine.workspace() as workspace:
            leg = find_timed_leg(context, workspace, method, requests, options)
            note_timed_search(window, method, workspace)
        return leg, leg.duration_s if leg else math.nan

    return in_wide_enough_window(context, expected_s, search)


def leg_between_snaps(context: QueryContext, ends: Array, expected_s: float) -> Leg:
    """As `leg_across_periods`, for two ends that must stay just where they have been snapped.

    Raises:
        NoRouteError: There is none.
    """
    options = options_of(context)

    def search(window: TimeWindow) -> tuple[Leg | None, float]:
        method = window.method()
        with context.scenario.engine.workspace() as workspace:
            seeds = seeds_between(workspace, window.weights, ends)
            leg = find_timed_leg_from_seeds(
                workspace, method, ends, *seeds, options, -context.steady_s
            )
            note_timed_search(window, method, workspace)
        return leg, leg.duration_s if leg else math.nan

    if leg := in_wide_enough_window(context, expected_s, search):
        return leg
    raise NoRouteError


def note_timed_search(window: TimeWindow, method: SearchMethod, workspace: QueryWorkspace) -> None:
    """Let the window's heuristic have a hierarchy, once searches have paid for it."""
    if method.name == "astar":
        window.note_unguided_search(int(workspace.scratch.answers["settled"][0]))


def retimed_leg(context: QueryContext, leg: Leg, weights: Weights) -> Leg | None:
    """A leg that was found under some weights, with the speeds that it meets from a departure on.

    None if a speed of 0 closes its way.
    """
    if weights is context.scenario.weights and not leg.duration_s > context.steady_s:
        return leg

    def retime(window: TimeWindow) -> tuple[Leg | None, float]:
        old, stretches = leg.stretches, leg.stretches.copy()
        usual_s, stretches["cost"] = durations_and_costs(window.weights, old)
        stretches["duration_s"] = old["turn_s"] + usual_s
        graph, sections = pinned(window.graph), window.weights.sections
        if not time_stretches(graph, sections, stretches, -context.steady_s):
            return None, 0
        duration_s = leg.duration_s + float((stretches["duration_s"] - old["duration_s"]).sum())
        added_weight = (stretches["cost"] - old["cost"]).sum() * window.weights.per_cost
        weight, stretch_bytes = leg.weight + round(added_weight), stretches.tobytes()
        return leg._replace(
            weight=weight, duration_s=duration_s, stretch_bytes=stretch_bytes
        ), duration_s

    return in_wide_enough_window(context, leg.duration_s, retime)
