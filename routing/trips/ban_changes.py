"""The bans that begin or end in the hours before a deadline, and which trips they may bear on.

A trip that must pass a street before a ban begins arrives early. It may be short, although it
departs hours before the deadline. So a search that looks back for just a time limit misses it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.engine.timeline import Period
from routing.network.weights import edge_costs
from routing.profiles.access import CLOSED
from routing.profiles.road_flags import FERRY
from routing.search.graph import BACKWARD, BANNED
from routing.support.arrays import Array
from routing.trips.diversions import undirected_costs_from

EARLY_ARRIVAL_NOTICE = (
    "Some trips must pass a street before a timed ban begins, and so "
    "arrive early. Each counts by its own duration, without the wait for the deadline."
)


class BanChanges(NamedTuple):
    """Where and when trips just get past bans. The arrays have an item for each such place."""

    states: Array
    leads_s: Array
    """How long before the deadline a trip is at that state."""

    @classmethod
    def beginning(
        cls, context: QueryContext, within_s: float = LOOK_AHEAD_S
    ) -> "BanChanges | None":
        """The last chances to pass, or None if the context has no deadline or no ban begins."""
        usual, network = context.scenario.without_time, context.scenario.network
        changes = []
        for earlier, later, lead_s in _period_bounds(context, within_s):
            arcs, closes_edge = _stricter_arcs(usual, earlier, later)
            if len(arcs):
                # A street must have been left, a ferry boarded, and a turn or a gate reached.
                is_ferry = network.edges.flags[network.turns.arc_edge[arcs] >> 1] & FERRY > 0
                heads, tails = network.turns.arc_head[arcs], _tails(usual, arcs)
                waits_s = np.where(closes_edge & is_ferry, network.turns.arc_delay_s[arcs], 0)
                states = np.where(closes_edge & ~is_ferry, heads, tails)
                changes.append(np.column_stack([states, lead_s + waits_s.astype(float)]))
                # But a trip that starts on the street need only have departed.
                edges = network.turns.arc_edge[arcs]
                leaving_s = lead_s - usual.during(later).weights.duration_s[edges]
                is_left = closes_edge & ~is_ferry & (leaving_s > 0)
                changes.append(np.column_stack([heads, leaving_s])[is_left])
        return cls._of(changes)

    @classmethod
    def ending(cls, context: QueryContext, within_s: float) -> "BanChanges | None":
        """The first chances to pass the bans that end within some time before a deadline."""
        usual, changes = context.scenario.without_time, []
        for earlier, later, lead_s in _period_bounds(context, within_s):
            arcs, _ = _stricter_arcs(usual, later, earlier)
            if len(arcs):
                changes.append(np.column_stack([_tails(usual, arcs), np.full(len(arcs), lead_s)]))
        return cls._of(changes)

    @classmethod
    def _of(cls, states_and_leads: list[Array]) -> "BanChanges | None":
        if not states_and_leads:
            return None
        states, leads_s = np.unique(np.vstack(states_and_leads), axis=0).T
        return cls(states.astype(np.int64), leads_s)

    def junctions(self, context: QueryContext) -> Array:
        first_state = context.scenario.network.turns.first_state
        return np.asarray(first_state.searchsorted(self.states, "right") - 1)

    def least_durations_s(self, context: QueryContext) -> Array:
        """By junction, a lower bound on the time between it and the nearest of these places."""
        window = TimeWindow.of(context, LOOK_AHEAD_S)
        return context.scenario.timeline.remembered(
            (window, "durations to bans", self.states.tobytes()),
            lambda: least_durations_s(window.best_case, self.junctions(context)),
            lambda durations_s: durations_s.nbytes,
        )


def least_durations_s(scenario: Scenario, junctions: Array) -> Array:
    """By junction, a lower bound on the time between it and the nearest of these, either way."""
    weights = scenario.weights
    durations_s = np.where(np.isfinite(edge_costs(weights)), weights.duration_s, np.inf)
    return undirected_costs_from(scenario.network, durations_s, junctions)


def _period_bounds(
    context: QueryContext, within_s: float
) -> Iterator[tuple[Period, Period, float]]:
    """Back from a deadline, each two periods that meet, and how long before it they do."""
    deadline, timeline = context.arrival, context.scenario.timeline
    if not deadline or deadline.steady_s >= within_s or not timeline.closes_roads:
        return
    periods = timeline.periods_from(deadline.timestamp, BACKWARD)
    later, bound = next(periods)
    while (lead_s := deadline.timestamp - bound) < within_s:
        earlier, next_bound = next(periods)
        yield earlier, later, lead_s
        later, bound = earlier, next_bound


def _stricter_arcs(usual: Scenario, lenient: Period, strict: Period) -> tuple[Array, Array]:
    """The arcs that one period restricts more than another, and whether it closes their edges."""

    def find() -> tuple[Array, Array]:
        old_penalties, _ = _restrictions(usual, lenient)
        penalties, is_closed = _restrictions(usual, strict)
        arcs = np.flatnonzero(penalties > old_penalties)
        return arcs, is_closed[arcs]

    key = usual, "stricter arcs", lenient, strict
    return usual.timeline.remembered(key, find, lambda arrays: arrays[0].nbytes)


def _restrictions(usual: Scenario, period: Period) -> tuple[Array, Array]:
    """By arc, its penalties, and whether a rule or a speed of 0 closes its edge."""
    access, edge_count = usual.weights_under_rules(period).access, len(usual.weights.edge)
    has_no_speed = np.isinf(usual.timeline.duration_factors(usual.weights, period))
    is_closed = (access.level == CLOSED) | has_no_speed[:edge_count]
    is_closed[usual.weights.sections["edge"][has_no_speed[edge_count:]]] = True
    is_closed = is_closed[usual.network.turns.arc_edge]
    return np.where(is_closed, BANNED, access.penalties), is_closed


def _tails(scenario: Scenario, arcs: Array) -> Array:
    return np.asarray(scenario.network.turns.first_arc.searchsorted(arcs, "right") - 1)
