"""The same trip, routed for each of a day's departures."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.errors import InputError, NoRouteError, quoted
from routing.network.local_time import TripTime, read_moment
from routing.search.graph import FORWARD
from routing.services.departures.result import Departures
from routing.services.result_table import TableDetails
from routing.services.route.timed import RouteOptions, route_at_time
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support.arguments import is_number
from routing.support.cancellation import raise_if_cancelled
from routing.support.progress import progress

_MOST_MINUTES = 12 * 60
_FIGURES = "duration_s", "distance_m", "cost"
_UNCHANGING_NOTICE = (
    "Nothing on this trip depends on the time of day. For traffic, give speeds by the hour "
    "(with_changes, --speeds, --slow-by-hour)."
)


def departures(
    context: QueryContext, stops: Sequence[ResolvedLocation], day: Any, every_minutes: Any
) -> Departures:
    """`context` has no time."""
    if not (is_number(every_minutes) and 1 <= every_minutes <= _MOST_MINUTES):
        raise InputError(
            f"every_minutes is {quoted(every_minutes)}.", f"Give 1 to {_MOST_MINUTES} minutes."
        )
    context.scenario.require_durations()
    start, day_s = _whole_day(context, day)
    at_midnight, offsets_s = context.at(start), np.arange(0, day_s, 60 * every_minutes).tolist()
    rows, notices, errors = [], [], []
    with progress("Routing", len(offsets_s)) as advance:
        for later_s in offsets_s:
            raise_if_cancelled()
            row: dict[str, Any] = {"departure": start.shown(later_s), "status": "ok", "reason": ""}
            try:
                route = route_at_time(at_midnight.departing_after(later_s), stops, RouteOptions())
            except NoRouteError as error:
                errors.append(error)
                row |= {"status": error.status, "reason": str(error)}
            else:
                row |= {name: getattr(route, name) for name in ("arrival", *_FIGURES)}
                notices += route.notices
            rows.append(row)
            advance(1)
    if len(errors) == len(rows):
        raise errors[0]
    table = pd.DataFrame(rows, columns=["departure", "arrival", *_FIGURES, "status", "reason"])
    if table["duration_s"].nunique(dropna=False) == 1:
        notices.append(_UNCHANGING_NOTICE)
    title = f"{label(stops[0])} to {label(stops[-1])}, {start.local():%A %Y-%m-%d}"
    source, distinct = context.scenario.network_view.source, list(dict.fromkeys(notices))
    return Departures(table).with_details(
        TableDetails(source, distinct.copy, extras={"title": title})
    )


def _whole_day(context: QueryContext, day: Any) -> tuple[TripTime, float]:
    """The start of a user's day on the map, and how many seconds it has."""
    moment, zone = read_moment(day, "day"), context.scenario.timeline.zone
    if moment.time() != time():
        raise InputError(f"day is {quoted(day)}.", "Give a date without a time: '2027-03-01'.")
    # With its zone, even a midnight that the clocks skip stands for a moment.
    start, end = (
        TripTime.read(datetime.combine(date, time(), zone), FORWARD, zone)
        for date in (moment.date(), moment.date() + timedelta(days=1))
    )
    shown_zone = start.shown_zone if moment.tzinfo else None
    return start._replace(shown_zone=shown_zone), end.timestamp - start.timestamp
