"""The notices about what an isochrone's search takes for granted."""

import numpy as np

from routing.engine.context import QueryContext
from routing.network.timetable import TimedEdges
from routing.services.assumptions import RIM, rim_of, speed_notices
from routing.services.isochrone.reach import Reach, find_reach, passage_within
from routing.support.arrays import Array
from routing.trips.ban_changes import EARLY_ARRIVAL_NOTICE
from routing.trips.diversions import SOME_TRIPS_AVOID, Doubts

# An edge counts as reached sooner under other rules if it is so by this many seconds or metres.
_MIN_GAIN = 0.01
_LATE_DEPARTURE_NOTICE = (
    "A timed ban ends soon after the departure. The area may include places from which one "
    "arrives in time only by leaving a little later."
)


def assumptions(context: QueryContext, snaps: Array, reach: Reach, limit: float) -> list[str]:
    """The notices for what `find_reach` has found from some snaps, within seconds or metres."""
    passage = passage_within(reach, limit)
    notices = _rim_notices(context, reach, limit)
    if reach.has_early_trips:
        notices.append(EARLY_ARRIVAL_NOTICE)
    if reach.has_late_trips:
        notices.append(_LATE_DEPARTURE_NOTICE)
    for doubts in Doubts.both_kinds(context, passage.leave_s.max(initial=0)):
        notices += _diversion_notices(doubts, snaps, reach, limit)
    if reach.is_by_distance:
        return notices + _later_rule_notices(context, passage)
    return notices + speed_notices(context.network_view)


def _rim_notices(context: QueryContext, reach: Reach, limit: float) -> list[str]:
    rim, stretches = rim_of(context.scenario.engine), reach.stretches
    heads = context.scenario.network.edges.head[stretches["edge"]]
    rows = np.flatnonzero(np.isin(heads, rim, kind="table") & (stretches["end"] == 1))
    least = (reach.start_costs[rows] + stretches[reach.measure][rows]).min(initial=np.inf)
    if least >= limit:
        return []
    how_far = f"{least:,.0f} m" if reach.is_by_distance else f"{least / 60:.1f} min"
    return [f"The area reaches {RIM} at {how_far}, and lacks whatever lies beyond it."]


def _diversion_notices(doubts: Doubts, snaps: Array, reach: Reach, limit: float) -> list[str]:
    if doubts.least_costs(snaps).min() >= limit:
        return []
    if_open = find_reach(doubts.if_open, int(reach.is_inward), snaps, [limit])
    heads = doubts.if_open.scenario.network.edges.head
    edge_count = len(heads)
    gained = np.flatnonzero(
        _entry_costs(if_open, edge_count, limit)
        < _entry_costs(reach, edge_count, limit) - _MIN_GAIN
    )
    # A trip may end on a restricted road, so what is gained begins only with the edge after it.
    is_before_gain = np.isin(heads[if_open.stretches["edge"]], heads[gained ^ 1])
    edges = np.union1d(gained, if_open.stretches["edge"][is_before_gain]) ^ reach.is_inward
    return doubts.notices(TimedEdges.at_any_time(edges), opening=SOME_TRIPS_AVOID)


def _entry_costs(reach: Reach, edge_count: int, limit: float) -> Array:
    """By directed edge, the cost at which it is first entered, or else the limit."""
    costs = np.full(edge_count, float(limit))
    np.minimum.at(costs, reach.stretches["edge"], reach.start_costs)
    return costs


def _later_rule_notices(context: QueryContext, passage: TimedEdges) -> list[str]:
    """A search by distance knows no times, so it cannot follow a ban that begins on the way."""
    if not context.time or not len(context.scenario.engine.timetable):
        return []
    timetable = context.scenario.engine.timetable
    periods = timetable.periods_after(context.time.local_departure(passage.leave_s.max(initial=0)))
    levels = timetable.levels_within(periods, passage.leave_s.max(initial=0))
    has_changed = (levels != levels[0]).any(axis=0)
    ends = context.scenario.network.edges.head[np.append(passage.edges, passage.edges ^ 1)]
    if not np.isin(timetable.junctions[has_changed], ends).any():
        return []
    return [
        "A timed ban within reach begins or ends soon after the departure. An area by distance "
        "keeps the rules of the departure."
    ]
