"""A user's time of departure or arrival, and the clock of the map's own zone."""

import contextlib
import functools
import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.model import Network
from routing.search.graph import FORWARD
from routing.support.arrays import Array
from routing.support.sphere import E7
from routing.support.time_text import datetime_readings

_EPOCH, _NAIVE_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1970, 1, 1)


class TripTime(NamedTuple):
    """The moment at which the trips of a query depart, or by which they arrive."""

    timestamp: float
    """In seconds since 1970, in UTC."""
    direction: int
    """FORWARD for a departure. BACKWARD for an arrival, from which searches run back in time."""
    zone: tzinfo
    """That of the map."""
    shown_zone: tzinfo | None
    """The zone that the times of results carry, which is None unless the user's time had one."""
    steady_s: float = np.inf
    """For how long after a departure, or before an arrival, no speed and no rule changes."""

    @classmethod
    def read(cls, value: Any, direction: int, zone: tzinfo | None) -> "TripTime":
        """From `depart_at` or `arrive_by`. The `zone` is None for a graph without coordinates.

        Raises:
            InputError: It is no date and time, has two readings, or is skipped by the clocks.
        """
        keyword = "depart_at" if direction == FORWARD else "arrive_by"
        moment = read_moment(value, keyword)
        if zone is None:
            return cls(moment.replace(tzinfo=UTC).timestamp(), direction, UTC, moment.tzinfo)
        if moment.tzinfo:
            return cls(moment.timestamp(), direction, zone, zone)
        offset = zone.utcoffset(moment)
        assert offset is not None
        if offset != zone.utcoffset(moment.replace(fold=1 - moment.fold)):
            _check_clock_change(value, keyword, moment, zone)
        return cls((moment - _NAIVE_EPOCH - offset).total_seconds(), direction, zone, None)

    def later(self, later_s: float) -> "TripTime":
        """The moment so many seconds later, to the microsecond that a datetime can hold."""
        return self._replace(timestamp=round(self.timestamp + later_s, 6))

    def local(self, later_s: float = 0) -> datetime:
        """What the map's clocks show so many seconds later."""
        moment = _EPOCH + timedelta(seconds=self.timestamp) + timedelta(seconds=later_s)
        return moment.astimezone(self.zone).replace(tzinfo=None)

    def shown(self, later_s: float = 0) -> datetime:
        """As `local`, in the form in which the user gave the time."""
        return self.local(later_s).replace(tzinfo=self.shown_zone)

    def local_departure(self, duration_s: float) -> datetime:
        """When a trip of this duration departs."""
        return self.local(0 if self.direction == FORWARD else -duration_s)


def read_moment(value: Any, keyword: str) -> datetime:
    """Text or any kind of date as a plain datetime, which keeps its zone if it has one.

    Raises:
        InputError: It is no date and time, or has two readings.
    """
    parsed = value
    if isinstance(value, np.datetime64):
        parsed = value.astype("datetime64[us]").item()
    elif isinstance(value, str) and (readings := sorted(set(datetime_readings(value).values()))):
        if len(readings) > 1:
            choices = " or ".join(f"'{reading:%Y-%m-%d %H:%M}'" for reading in readings)
            raise InputError(
                f"{keyword} is {quoted(value)}.", f"Give {choices}, whichever it means."
            )
        parsed = readings[0]
    elif isinstance(value, str):  # The rest of ISO 8601, such as 20270301T0800 or a zone.
        with_two_digit_hour = re.sub(r"[ T]+(\d:)", r" 0\1", value.strip())
        with contextlib.suppress(ValueError):
            parsed = datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "Z", with_two_digit_hour))
    if isinstance(parsed, date) and not isinstance(parsed, datetime):
        parsed = datetime.combine(parsed, time())
    if not isinstance(parsed, datetime) or not 1900 < parsed.year < 9000:
        raise InputError(
            f"{keyword} is {quoted(value)}.", "Give a date and time: '2027-03-01 08:00'."
        )
    return parsed if type(parsed) is datetime else datetime.combine(parsed.date(), parsed.timetz())


def map_zone(network: Network) -> tzinfo | None:
    """The time zone in the middle of a network, or None if it has no coordinates."""
    points_e7 = network.junctions.points_e7
    if not (network.about.has_coordinates and len(points_e7)):
        return None
    # The middle of the bounds may lie at sea or abroad, but that of the junctions is on a road.
    middle = np.argpartition(points_e7[:, 1], len(points_e7) // 2)[len(points_e7) // 2]
    return _zone_at(*(points_e7[middle] / E7).tolist())


def zones_with_other_clocks(time: TripTime, points_deg: Array) -> list[str]:
    """The zones at some rows of lat, lon whose clocks differ from the map's at this time."""
    moment = _EPOCH + timedelta(seconds=time.timestamp)
    zones = {_zone_at(lat, lon) for lat, lon in points_deg.tolist()}
    offset = moment.astimezone(time.zone).utcoffset()
    return sorted(str(zone) for zone in zones if moment.astimezone(zone).utcoffset() != offset)


@functools.lru_cache(64)
def _zone_at(lat: float, lon: float) -> tzinfo:
    import opening_hours

    # This package has the zones' borders, and tells its times in the zone of its place.
    hours = opening_hours.OpeningHours("10:00-12:00", coords=(lat, lon), auto_country=False)
    opening = hours.next_change(datetime(2000, 1, 1))
    return (opening and opening.tzinfo) or UTC


def _check_clock_change(value: Any, keyword: str, moment: datetime, zone: tzinfo) -> None:
    """Refuse a time that the clocks skip, or show twice. A datetime's `fold` says which it is."""
    first, second = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.timestamp() > second.timestamp():
        raise InputError(
            f"{keyword} is {quoted(value)}, a time that the clocks of {zone} skip on that day.",
            "Give an earlier or a later one.",
        )
    if not isinstance(value, datetime):
        choices = " or ".join(f"'{each.isoformat(' ', 'minutes')}'" for each in (first, second))
        raise InputError(
            f"{keyword} is {quoted(value)}, a time that the clocks of {zone} show twice that day.",
            f"Give {choices}, whichever it means.",
        )
