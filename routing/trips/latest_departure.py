"""The latest departure that arrives by some time.

A search back from that time finds the trip that arrives just then. That is the latest, unless a ban
is in its way. Leaving earlier than a ban may then be later than any detour, although it arrives too
early. So near a ban, departures are tried until the latest has been found.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from routing.engine.context import QueryContext
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.errors import NoRouteError
from routing.network.local_time import TripTime
from routing.trips.leg import Leg
from routing.trips.timed_legs import leg_across_periods, outlasts_period
from routing.trips.timed_rules import leg_between

# The latest departure is found to within this time.
_PRECISION_S = 0.01
_FIRST_STEP_BACK_S = 30
# A trip that is on time may arrive so long before its deadline, since its departure is rounded.
_ON_TIME_S = 0.1


class _HasDuration(Protocol):
    @property
    def duration_s(self) -> float: ...


Trip = TypeVar("Trip", bound=_HasDuration)


class TimedLeg(NamedTuple):
    """A leg, and the context whose weights have put its ends on the road."""

    leg: Leg
    context: QueryContext
    lead_s: float = 0
    """How long before a deadline it departs, if departures have been tried."""

    @property
    def duration_s(self) -> float:
        return self.leg.duration_s

    @property
    def is_early(self) -> bool:
        """Whether a ban makes it arrive before its deadline."""
        return arrives_early(self.lead_s, self.duration_s)


def arrives_early(lead_s: float, duration_s: float) -> bool:
    """Whether a trip that departs `lead_s` before its deadline has time to spare."""
    return lead_s > duration_s + _ON_TIME_S


def early_departure_notice(departure: TripTime) -> str:
    return (
        "To pass a street before a timed ban begins, the trip departs at "
        f"{departure.local():%Y-%m-%d %H:%M:%S}, and arrives early."
    )


def leg_at_time(context: QueryContext, requests: bytes, expected_s: float) -> TimedLeg | None:
    """The leg that `Router.route` gives for two SNAP records, if it outlasts the context's weights.

    It takes about `expected_s`, which is NaN if those weights give it no route.
    """
    leg = leg_across_periods(context, requests, expected_s)
    if context.arrival:
        window = TimeWindow.of(context, leg.duration_s if leg else LOOK_AHEAD_S)
        if window.changes_access and (
            leg or leg_between(context.under(window.best_case), requests)
        ):
            try:
                return latest_in_time(
                    partial(_departing_leg, context, requests),
                    leg.duration_s if leg else 0,
                )
            except NoRouteError:
                return None
    return leg and TimedLeg(leg, context)


def _departing_leg(arriving: QueryContext, requests: bytes, lead_s: float) -> TimedLeg:
    context = arriving.departing_after(-lead_s)
    leg = leg_between(context, requests)
    weight, duration_s = (leg.weight, leg.duration_s) if leg else (math.nan, math.nan)
    if outlasts_period(context, weight, duration_s, leg.penalties if leg else 0):
        leg = leg_across_periods(context, requests, duration_s)
    if leg is None:
        raise NoRouteError
    return TimedLeg(leg, context, lead_s)


def latest_in_time(trip_with_lead: Callable[[float], Trip], lead_s: float) -> Trip:
    """The trip of the least *lead*, or time before the deadline, that takes no longer than that.

    The first guess comes from a backward search, and is mostly right. It is not if the route has
    via points, or if a ban makes it arrive early.
    """
    best: Trip | None = None
    too_short_s, enough_s, step_s, bracketed_count = -math.inf, math.inf, _FIRST_STEP_BACK_S, 0
    longest_lead_s = lead_s + LOOK_AHEAD_S
    while True:
        lead_s = rounded_up(lead_s)
        try:
            trip = trip_with_lead(lead_s)
        except NoRouteError:
            if best is None and lead_s >= longest_lead_s:
                raise
            too_short_s, lead_s, step_s = lead_s, min(lead_s + step_s, longest_lead_s), 2 * step_s
        else:
            if trip.duration_s <= lead_s:
                best, enough_s = trip, lead_s
            else:
                too_short_s = lead_s
            lead_s = trip.duration_s
        if best and enough_s - max(too_short_s, best.duration_s) <= _PRECISION_S:
            return best
        if best and too_short_s > -math.inf:
            # Halving every other time ends the search even where the duration jumps.
            bracketed_count += 1
            if bracketed_count % 2 == 0 or not too_short_s < rounded_up(lead_s) < enough_s:
                lead_s = (too_short_s + enough_s) / 2


def rounded_up(seconds: float) -> float:
    """To a millisecond, so that a datetime holds the departure exactly."""
    return math.ceil(seconds * 1000) / 1000
