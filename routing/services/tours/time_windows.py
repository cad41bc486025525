"""When each stop's time window opens and closes, and on which day a time by the clock lies."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from routing.io.tables.time_cells import BadValueError, CellTime, ClockTime, TimeReader
from routing.services.tours.problem import MAX_DAYS
from routing.services.tours.stop_values import StopValues
from routing.support.time_text import DAY_S

_MORNING_S, _NOON_S, _EVENING_S = 6 * 3600, 12 * 3600, 18 * 3600
# A window that opened so shortly before a departure after midnight is one of the same night.
_SAME_NIGHT_S = 6 * 3600


class TimeWindows(NamedTuple):
    """Seconds since the departure, by the position of each stop that has such a time."""

    opens_s: dict[int, float]
    closes_s: dict[int, float]
    notices: list[str]


def read_time_windows(
    earliest: StopValues, latest: StopValues, departure: datetime | None
) -> TimeWindows:
    """The windows that the keywords `earliest` and `latest` give."""
    windows = TimeWindows({}, {}, [])
    if not (earliest.cells or latest.cells):
        return windows
    cells = [*earliest.cells.values(), *latest.cells.values()]
    reader = TimeReader(cells, near=departure, within=timedelta(days=MAX_DAYS))

    def read(cell: object) -> ClockTime | float:
        return _unless_by_clock_s(reader.read(cell), departure)

    openings, closings = earliest.converted(read), latest.converted(read)
    departure_s = _since_midnight_s(departure) if departure else 0
    next_day_count = 0
    for stop in sorted(openings.keys() | closings.keys()):
        opening, closing = openings.get(stop), closings.get(stop)
        opens_s, closes_s = _window_s(opening, closing, departure_s)
        if opens_s is not None:
            windows.opens_s[stop] = opens_s
        if closes_s is not None:
            windows.closes_s[stop] = closes_s
        first, first_s = (closing, closes_s) if opening is None else (opening, opens_s)
        if isinstance(first, ClockTime) and first_s is not None:
            next_day_count += first_s + departure_s > DAY_S
    if departure and next_day_count:
        windows.notices.append(
            f"Stops whose times are taken to be after midnight, on "
            f"{departure + timedelta(days=1):%Y-%m-%d}: {next_day_count:,}."
        )
    return windows


def within_horizon_s(time_s: float) -> float:
    """The same time, unless it is too far from the departure to plan for."""
    if abs(time_s) > MAX_DAYS * DAY_S:
        raise BadValueError(f"a time within {MAX_DAYS} days of the departure")
    return time_s


def _unless_by_clock_s(moment: CellTime, departure: datetime | None) -> ClockTime | float:
    """The seconds since the departure. A time by the clock stays, as it has no day yet."""
    if isinstance(moment, timedelta):
        return within_horizon_s(moment.total_seconds())
    if departure is None:
        raise BadValueError("the time of departure too (depart_at, --depart-at)")
    if isinstance(moment, ClockTime):
        return moment
    return within_horizon_s((moment - departure).total_seconds())


def _since_midnight_s(moment: datetime) -> float:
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
