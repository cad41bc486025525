"""When windows, shifts and breaks begin and end, and on which day a time by the clock lies."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.time_cells import BadValueError, ClockTime, TimeReader, is_blank
from routing.languages import Sentence
from routing.network.local_time import TripTime
from routing.search.graph import FORWARD
from routing.services.tours.phrases import Amount, Day
from routing.services.tours.problem import MAX_DAYS, Window
from routing.services.tours.stop_values import StopValues
from routing.support.time_text import DAY_S

_MORNING_S, _NOON_S, _EVENING_S = 6 * 3600, 12 * 3600, 18 * 3600
# A window that opened so shortly before a departure after midnight is one of the same night.
_SAME_NIGHT_S = 6 * 3600
# A window that would last this long across midnight more likely has its ends swapped or mistyped.
_TOO_LONG_A_NIGHT_S = 16 * 3600
_MAX_WINDOWS = 10


class TimeWindows(NamedTuple):
    """The windows of the stops that have any, by their position."""

    by_stop: dict[int, tuple[Window, ...]]
    notices: list[str]


class WindowReader:
    """Reads the two ends of windows into seconds since the departure. It raises `BadValueError`.

    The day of a time is chosen by the local clock. Only then is it turned into the seconds that
    really pass, which differ by an hour once the clocks have been changed.
    """

    def __init__(self, cells: list[Any], departure: TripTime | None) -> None:
        """Where one of the `cells` has two readings, the others may settle it."""
        local = departure.local() if departure else None
        self._reader = TimeReader(cells, near=local, within=timedelta(days=MAX_DAYS))
        self._departure = departure
        self._since_midnight_s = seconds_since_midnight(local) if local else 0

    def time(self, cell: Any) -> ClockTime | float | None:
        """The seconds since the departure. A time by the clock stays, as it has no day yet."""
        if is_blank(cell):
            return None
        moment = self._reader.read(cell)
        if isinstance(moment, timedelta):
            return within_horizon_s(moment.total_seconds())
        if self._departure is None:
            raise BadValueError("the time of departure too (depart_at, --depart-at)")
        if isinstance(moment, ClockTime):
            return moment
        within_horizon_s((moment.replace(tzinfo=None) - self._departure.local()).total_seconds())
        return _seconds_until(moment, self._departure)

    def window(
        self,
        opening: ClockTime | float | None,
        closing: ClockTime | float | None,
        shifts: Sequence[Window] = (),
    ) -> Window:
        """The window with these `time`s. Those by the clock lie on a day that suits the shifts."""
        return self._in_real_time(self._by_clock(opening, closing, shifts), opening, closing)

    def shift(self, opening: ClockTime | float | None, closing: ClockTime | float | None) -> Window:
        """As `window`, for the shift to which the other times then belong."""
        by_clock = self._by_clock(opening, closing, ())
        # A departure at midnight is mostly a bare date, whose night shift is still to come.
        if self._since_midnight_s == 0 and isinstance(opening, ClockTime) and by_clock.opens_s < 0:
            by_clock = Window(by_clock.opens_s + DAY_S, by_clock.closes_s + DAY_S)
        return self._in_real_time(by_clock, opening, closing)

    def _by_clock(
        self,
        opening: ClockTime | float | None,
        closing: ClockTime | float | None,
        shifts: Sequence[Window],
    ) -> Window:
        """By how much the local clock has moved on since the departure, at each end."""
        shifts = [Window(*map(self._clock_s, shift)) for shift in shifts]
        first_s = min((shift.opens_s for shift in shifts), default=0)
        ends = [
            self._clock_s(end) - first_s if isinstance(end, float) else end
            for end in (opening, closing)
        ]
        opens_s, closes_s = _window_s(ends[0], ends[1], (self._since_midnight_s + first_s) % DAY_S)
        times_s = [first_s + time_s for time_s in (opens_s, closes_s) if time_s is not None]
        if times_s and not any(isinstance(end, float) for end in ends):
            first_s += _days_to_shift(times_s[0], times_s[-1], shifts) * DAY_S
        return Window(
            -math.inf if opens_s is None else first_s + opens_s,
            math.inf if closes_s is None else first_s + closes_s,
        )

    def _clock_s(self, time_s: float) -> float:
        if self._departure is None or math.isinf(time_s):
            return time_s
        return (self._departure.local(time_s) - self._departure.local()).total_seconds()

    def _in_real_time(self, by_clock: Window, *ends: ClockTime | float | None) -> Window:
        times_s = []
        for clock_s, end in zip(by_clock, ends, strict=True):
            if isinstance(end, ClockTime):
                assert self._departure
                moment = self._departure.local() + timedelta(seconds=round(clock_s, 6))
                times_s.append(_seconds_until(moment, self._departure))
            else:
                times_s.append(clock_s if end is None else end)
        if times_s[0] > times_s[1]:
            raise BadValueError("a window that closes after it opens")
        return Window(*times_s)


def read_time_windows(
    earliest: StopValues, latest: StopValues, departure: TripTime | None, shifts: Sequence[Window]
) -> TimeWindows:
    """The windows that the keywords `earliest` and `latest` give. A cell may list several times."""
    windows = TimeWindows({}, [])
    cells = [*earliest.cells.values(), *latest.cells.values()]
    reader = WindowReader([each for cell in cells for each in _listed(cell)], departure)

    def read(cell: object) -> list[ClockTime | float | None]:
        if len(_listed(cell)) > _MAX_WINDOWS:
            raise BadValueError(f"up to {_MAX_WINDOWS} windows")
        return list(map(reader.time, _listed(cell)))

    openings, closings = earliest.converted(read), latest.converted(read)
    next_day_count = 0
    for stop in sorted(openings.keys() | closings.keys()):
        stop_openings, stop_closings = openings.get(stop, []), closings.get(stop, [])
        ends = list(zip_longest(stop_openings, stop_closings))
        try:
            if len(ends) > 1 and len(stop_openings) != len(stop_closings):
                raise BadValueError("as many times for earliest as for latest")
            stop_windows = [reader.window(opening, closing, shifts) for opening, closing in ends]
        except BadValueError as expected:
            raise (latest if stop_closings else earliest).error(stop, str(expected)) from None
        if stop_windows:
            windows.by_stop[stop] = _merged(stop_windows)
            first, first_s = ends[0][0], stop_windows[0].opens_s
            if first is None:
                first, first_s = ends[0][1], stop_windows[0].closes_s
            if departure and isinstance(first, ClockTime):
                # Midnight itself still belongs to the day that it ends.
                next_day_count += departure.local(first_s - 1).date() > departure.local().date()
    if departure and next_day_count:
        windows.notices.append(
            Sentence(
                "Stops whose times are taken to be after midnight, on {date}: {count}.",
                date=Day(departure.local().date() + timedelta(days=1)),
                count=Amount(next_day_count),
            )
        )
    return windows


def _listed(cell: Any) -> list[Any]:
    return list(cell) if pd.api.types.is_list_like(cell) else [cell]


def _merged(windows: list[Window]) -> tuple[Window, ...]:
    """In order and without overlaps, none of them opening before the departure."""
    merged: list[Window] = []
    for opens_s, closes_s in sorted(windows):
        if merged and opens_s <= merged[-1].closes_s:
            merged[-1] = merged[-1]._replace(closes_s=max(closes_s, merged[-1].closes_s))
        else:
            merged.append(Window(max(0.0, opens_s), closes_s))
    return tuple([window for window in merged if window.closes_s >= 0] or merged[-1:])


def _days_to_shift(first_s: float, last_s: float, shifts: Sequence[Window]) -> int:
    """By how many days to move these times so that they meet a shift. It is 0 if none helps."""
    for days in (0, 1, -1):
        for opens_s, closes_s in shifts:
            has_end = closes_s < math.inf or days == 0
            if has_end and first_s + days * DAY_S <= closes_s and opens_s <= last_s + days * DAY_S:
                return days
    return 0


def within_horizon_s(time_s: float) -> float:
    """The same time, unless it is too far from the departure to plan for."""
    if abs(time_s) > MAX_DAYS * DAY_S:
        raise BadValueError(f"a time within {MAX_DAYS} days of the departure")
    return time_s


def _seconds_until(moment: datetime, departure: TripTime) -> float:
    """The time that really passes. A moment without a zone is by the map's local clock."""
    zone = None if departure.zone is UTC else departure.zone  # It is UTC if the map has none.
    try:
        # As text, a time that the clocks show twice is refused, and not read by its `fold`.
        timestamp = TripTime.read(moment.isoformat(), FORWARD, zone).timestamp
    except InputError:
        raise BadValueError(
            f"another time, or its date and offset, since the clocks change at that hour on "
            f"{moment:%Y-%m-%d}: {quoted(moment.replace(tzinfo=zone).isoformat(' '))}"
        ) from None
    return round(timestamp - departure.timestamp, 6)


def seconds_since_midnight(moment: datetime) -> float:
    return (moment - datetime.combine(moment, time())).total_seconds()


def _window_s(
    opening: ClockTime | float | None, closing: ClockTime | float | None, departure_s: float
) -> tuple[float | None, float | None]:
    """Both ends in seconds since the departure, which is `departure_s` after its midnight."""
    if not isinstance(closing, ClockTime):
        if not isinstance(opening, ClockTime):
            return opening, closing
        opens_s = opening.since_midnight_s
        opens_s += _day_of(opens_s, None, departure_s) * DAY_S - departure_s
        if closing is not None:  # It opens on the day on which it closes, or on the evening before.
            opens_s += max(0, (closing - opens_s) // DAY_S) * DAY_S
        return opens_s, closing

    closes_s = closing.since_midnight_s or DAY_S  # "By 00:00" means the end of the day.
    if opening is None:
        return None, closes_s + _day_of(None, closes_s, departure_s) * DAY_S - departure_s
    if not isinstance(opening, ClockTime):  # It closes when the clock next shows that time.
        return opening, opening + (closes_s - departure_s - opening) % DAY_S
    opens_s = opening.since_midnight_s
    if closes_s < opens_s:  # As in opening hours, 22:00-02:00 ends on the next day.
        closes_s += DAY_S
        if closes_s - opens_s >= _TOO_LONG_A_NIGHT_S:
            raise BadValueError(
                "an end that comes after the start. If it does lie on the next day, "
                f"{(closes_s - opens_s) / 3600:.3g} hours later, write its date too"
            )
    shift_s = _day_of(opens_s, closes_s, departure_s) * DAY_S - departure_s
    return opens_s + shift_s, closes_s + shift_s


def _day_of(opens_s: float | None, closes_s: float | None, departure_s: float) -> int:
    """The day on which a window opens: 0 for that of the departure, -1 or 1 for one beside it.

    All three count from midnight, and the window has at least one of its ends.
    """
    ends_s = [time_s for time_s in (opens_s, closes_s) if time_s is not None]
    first_s, last_s = ends_s[0], ends_s[-1]
    if opens_s is not None:
        is_still_open = last_s - DAY_S > departure_s
        # A departure at midnight itself is mostly a bare date, and stands for the whole day.
        has_just_opened = departure_s > 0 and departure_s + DAY_S - opens_s < _SAME_NIGHT_S
        if is_still_open or has_just_opened:
            return -1
    if last_s >= departure_s:
        return 0
    is_nearer_tomorrow = first_s + DAY_S - departure_s < departure_s - last_s
    closes_at_night = departure_s >= _NOON_S and closes_s is not None and closes_s <= _MORNING_S
    opens_at_night = departure_s >= _EVENING_S and first_s <= _MORNING_S
    return int(is_nearer_tomorrow or closes_at_night or opens_at_night)
