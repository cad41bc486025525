"""The loads, times and names in a plan's `Sentence`s, as each language writes them."""

import datetime
import math
from typing import NamedTuple

from routing.languages import Sentence, Wording
from routing.network.local_time import TripTime
from routing.services.tours.schedule import TOLERANCE_S

_MAX_DECIMALS = 6


class Amount(NamedTuple):
    """A number or a load, and the name of its kind if it has one."""

    value: float
    name: str = ""

    def text(self, wording: Wording) -> str:
        decimals = len(f"{self.value:.{_MAX_DECIMALS}f}".rstrip("0").partition(".")[2])
        return f"{wording.number(self.value, decimals)} {self.name}".rstrip()


class Minutes(NamedTuple):
    """A duration. It is rounded up, so that a limit which is raised by it is no longer broken."""

    duration_s: float

    def text(self, wording: Wording) -> str:
        whole_s = 60 * math.ceil((self.duration_s - TOLERANCE_S) / 60)
        return wording.duration(whole_s, with_seconds=False)


class Day(NamedTuple):
    """A date. English has it in the ISO form, as all other messages do."""

    date: datetime.date

    def text(self, wording: Wording) -> str:
        return self.date.isoformat() if wording.is_english else wording.date(self.date)


class Moment(NamedTuple):
    """A time by the local clock if the departure is known, or else in minutes."""

    departure: TripTime | None
    time_s: float

    def text(self, wording: Wording) -> str:
        if self.departure is None:
            minutes = Amount(round(self.time_s / 60, 1)).text(wording)
            return wording.text("minute {number}", number=minutes)
        local = self.departure.local(self.time_s)
        # Other languages are for the sheets, which have the date at their top.
        if not wording.is_english and local.date() == self.departure.local().date():
            return f"{local:%H:%M}"
        return f"{Day(local.date()).text(wording)} {local:%H:%M}"


def clock_text(departure: TripTime | None, *times_s: float) -> str:
    """A time, or the span between two, by the local clock or else counted from the departure."""

    def text(time_s: float) -> str:
        if not math.isfinite(time_s):  # A graph may have no travel times.
            return ""
        if departure:
            return f"{departure.local(time_s + 30):%H:%M}"
        hours, minutes = divmod(round(time_s / 60), 60)
        return f"+{hours}:{minutes:02}"

    return "–".join(dict.fromkeys(map(text, times_s)))


def vehicle_title(name: str | None, number: int) -> str:
    """A vehicle's name, or else a `Sentence` with its number."""
    return name or Sentence("Vehicle {number}", number=str(number))
