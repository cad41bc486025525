"""Trips during which a timed rule begins or ends.

Weights stand for one moment, so a search cannot see a ban begin. A trip is therefore searched under
the most lenient rules of the time that it may take. Whatever it then passes while that is banned is
closed, and it is searched again, until it is legal.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.network.timetable import RulePeriods, TimedEdges, Timetable
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.leg import Leg
from routing.trips.one_to_one import find_leg
from routing.trips.one_to_one_kernels import WITH_CONNECTORS

Answer = TypeVar("Answer")

# A trip that has no route at its departure may still pass bans that end within this time.
_LOOK_AHEAD_S = 6 * 3600


class _RulesAhead(NamedTuple):
    """The timed rules from a departure on."""

    at_departure: QueryContext
    """It has the weights of that moment, and no `departure`."""
    timetable: Timetable
    periods_after: RulePeriods

    @classmethod
    def of(cls, context: QueryContext) -> "_RulesAhead":
        assert context.departure
        timetable = context.scenario.engine.timetable
        return cls(
            context._replace(departure=None), timetable, timetable.periods_after(context.departure)
        )

    def levels_within(self, duration_s: float) -> Array:
        """A row for each phase that begins so soon, with each timed element's level of access."""
        return self.timetable.levels_within(self.periods_after, duration_s)

    def context_under(self, levels: Array) -> QueryContext:
        """A context in which the timed elements have these levels."""
        if (levels == self.levels_within(0)[0]).all():
            return self.at_departure
        scenario = self.at_departure.scenario
        variant = scenario.variant(
            ("on the way", levels.tobytes()),
            lambda: self.timetable.weights_under(scenario.weights, levels),
        )
        return self.at_departure._replace(scenario=variant)


def rules_hold_for_s(context: QueryContext) -> float:
    """How long after the departure the context's weights stay true. It may be infinite."""
    if context.departure is None:
        return np.inf
    return context.scenario.engine.timetable.first_change_s(context.departure)


def reroute_until_legal(
    context: QueryContext,
    search: Callable[[QueryContext], Answer],
    passage_of_answer: Callable[[Answer], TimedEdges],
) -> Answer:
    """The answer of `search` that passes everything at a time when it may.

    `search` is given contexts without a departure. Whatever it raises is passed on.
    """
    rules = _RulesAhead.of(context)
    try:
        answer = search(rules.at_departure)
        levels_by_phase = rules.levels_within(passage_of_answer(answer).leave_s.max(initial=0))
        if (levels_by_phase == levels_by_phase[0]).all():
            return answer
    except NoRouteError:
        levels_by_phase = rules.levels_within(_LOOK_AHEAD_S)
    levels = levels_by_phase.min(axis=0)
    while True:
        try:
            answer = search(rules.context_under(levels))
        except NoRouteError as error:
            hint = f"{error.hint} Or a timed ban is in the way: try another time.".strip()
            raise NoRouteError(error.cause, hint).about_stops(*error.stops) from None
        levels_passed = rules.timetable.strictest_levels_passed(
            rules.periods_after, passage_of_answer(answer)
        )
        if (levels_passed <= levels).all():
            return answer
        levels = np.maximum(levels, levels_passed)


def is_as_legal(context: QueryContext, passage: TimedEdges, legal_passage: TimedEdges) -> bool:
    """Whether a passage meets no stricter rule than one that is known to be legal."""
    rules = _RulesAhead.of(context)
    levels_of = partial(rules.timetable.strictest_levels_passed, rules.periods_after)
    return bool((levels_of(passage) <= levels_of(legal_passage)).all())


def passage_of(stretches: Array, duration_s: float) -> TimedEdges:
    """When a leg or a route of these STRETCH records and this whole duration is on each edge."""
    leave_s = np.cumsum(stretches["duration_s"])
    connectors_s = duration_s - stretches["duration_s"].sum()
    enter_s = leave_s - stretches["duration_s"] + stretches["turn_s"]
    return TimedEdges(stretches["edge"], enter_s, leave_s + connectors_s, is_path=True)


def corrected_legs(
    context: QueryContext,
    costs: Array,
    durations_s: Array,
    costs_under: Callable[[QueryContext], Array],
    ends_of_trip: Callable[[int], Array],
) -> dict[int, Leg | None]:
    """Of many trips that were searched under the rules at departure, reroute those in doubt.

    Args:
        context: It has a departure.
        costs, durations_s: By trip, with NaN where there was no route.
        costs_under: Gives the costs of all the trips under other rules.
        ends_of_trip: Gives the two SNAP records of a trip, by its number.

    Returns:
        By the number of each trip that was rerouted, its leg, or None if it has no route.
    """
    in_doubt = _needs_time_check(context, costs, durations_s, costs_under)
    return {
        trip: _legal_leg(context, ends_of_trip(trip).tobytes())
        for trip in np.flatnonzero(in_doubt).tolist()
    }


def _needs_time_check(
    context: QueryContext,
    costs: Array,
    durations_s: Array,
    costs_under: Callable[[QueryContext], Array],
) -> Array:
    """A trip is in no doubt if it costs the same under the strictest and the most lenient rules."""
    rules, has_no_route = _RulesAhead.of(context), np.isnan(costs)
    in_doubt = np.zeros(costs.shape, bool)
    levels_by_phase = rules.levels_within(durations_s[~has_no_route].max(initial=0))
    first_levels = levels_by_phase[0]
    changed_phases = np.flatnonzero((levels_by_phase != first_levels).any(axis=1))
    if len(changed_phases):
        for levels in (levels_by_phase.min(axis=0), levels_by_phase.max(axis=0)):
            if (levels != first_levels).any():
                in_doubt |= costs_under(rules.context_under(levels)) != costs
        in_doubt &= durations_s >= rules.periods_after.start_s[changed_phases[0]]
    if has_no_route.any():
        lenient_levels = rules.levels_within(_LOOK_AHEAD_S).min(axis=0)
        if (lenient_levels != first_levels).any():
            in_doubt |= has_no_route & ~np.isnan(costs_under(rules.context_under(lenient_levels)))
    return in_doubt


def leg_between(context: QueryContext, requests: bytes) -> Leg | None:
    """The leg between two SNAP records under a context's weights, or None if there is none."""
    raise_if_cancelled()
    scenario, options = context.scenario, WITH_CONNECTORS if context.connectors else 0
    method = planner.method_named(scenario, "auto")
    with scenario.engine.workspace() as workspace:
        leg = find_leg(workspace, method, requests, context.max_snap_m, options)
    if leg is not None and method.grows_with_distance:
        planner.note_automatic_search(scenario, leg.settled)
    return leg


def _legal_leg(context: QueryContext, requests: bytes) -> Leg | None:
    def search(static: QueryContext) -> Leg:
        leg = leg_between(static, requests)
        if leg is None:
            raise NoRouteError
        return leg

    try:
        return reroute_until_legal(
            context, search, lambda leg: passage_of(leg.stretches, leg.duration_s)
        )
    except NoRouteError:
        return None
