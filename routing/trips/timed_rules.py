"""Whether a path that was found under fixed weights keeps the timed rules on its way."""

from functools import partial

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.network.timetable import TimedEdges
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.leg import Leg
from routing.trips.one_to_one import find_leg, options_of


def is_as_legal(context: QueryContext, passage: TimedEdges, legal_passage: TimedEdges) -> bool:
    """Whether a passage meets no stricter rule than one that is known to be legal."""
    assert context.departure
    timetable = context.scenario.engine.timetable
    if not len(timetable):
        return True
    periods = timetable.periods_after(context.departure.local())
    levels_of = partial(timetable.strictest_levels_passed, periods)
    return bool((levels_of(passage) <= levels_of(legal_passage)).all())


def passage_of(stretches: Array, duration_s: float) -> TimedEdges:
    """When a leg or a route of these STRETCH records and this whole duration is on each edge."""
    leave_s = np.cumsum(stretches["duration_s"])
    connectors_s = duration_s - stretches["duration_s"].sum()
    enter_s = leave_s - stretches["duration_s"] + stretches["turn_s"]
    return TimedEdges(stretches["edge"], enter_s, leave_s + connectors_s, is_path=True)


def leg_between(context: QueryContext, requests: bytes) -> Leg | None:
    """The leg between two SNAP records under a context's weights, or None if there is none."""
    raise_if_cancelled()
    scenario, options = context.scenario, options_of(context)
    method = planner.method_named(scenario, "auto")
    with scenario.engine.workspace() as workspace:
        leg = find_leg(workspace, method, requests, context.max_snap_m, options)
    if leg is not None and method.grows_with_distance:
        planner.note_automatic_search(scenario, leg.settled)
    return leg
