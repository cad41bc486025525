"""A tour on paper: a sheet for each driver, and a summary for the dispatcher.

The pages are plain HTML without scripts, from the templates in `templates/`.
"""

import base64
import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from routing.languages import Wording, translatable
from routing.services.tours.problem import StopDetails, Window
from routing.services.tours.sentences import Amount, Listed, Sentence, vehicle_title

if TYPE_CHECKING:
    import jinja2

    from routing.services.tours.result import Load, Round, Tour, Unserved

_KIND_NAMES = {
    "start": translatable("Start"),
    "reload": translatable("Reload"),
    "end": translatable("End"),
}
# Errors are in English only, so a reader of another language gets one of these before them.
_STATUS_SENTENCES = {
    "address_not_found": translatable("The address was not found."),
    "ambiguous_address": translatable("The address fits several places."),
    "off_network": translatable("It is too far from a road."),
    "no_route": translatable("No route joins it to the other stops."),
}
_MAX_TICKS = 14


class SheetFacts(NamedTuple):
    """What the sheets show beyond a tour's public attributes. Stops go by their positions."""

    names: dict[int, str]
    details: dict[int, StopDetails]
    windows: list[tuple[Window, ...]]
    left_out_reasons: dict[int, Sentence | Listed]
    violation_reasons: list[Sentence]
    """One for each of the tour's `violations`."""


def clock_text(depart_at: datetime | None, *times_s: float) -> str:
    """A time, or the span between two, by the clock or else counted from the departure."""

    def text(time_s: float) -> str:
        if not math.isfinite(time_s):  # A graph may have no travel times.
            return ""
        if depart_at:
            return f"{depart_at + timedelta(seconds=time_s + 30):%H:%M}"
        hours, minutes = divmod(round(time_s / 60), 60)
        return f"+{hours}:{minutes:02}"

    return "–".join(dict.fromkeys(map(text, times_s)))


class TourSheets:
    """Words the pages of one tour for one reader."""

    def __init__(
        self, tour: "Tour", facts: SheetFacts, left_out_labels: dict[int, str], wording: Wording
    ) -> None:
        self._tour, self._facts, self._wording = tour, facts, wording
        self._left_out_labels = left_out_labels

    def title(self, vehicle_round: "Round") -> str:
        return vehicle_title(vehicle_round.name, vehicle_round.vehicle).text(self._wording)

    def left_out_notice(self, stop: "Unserved") -> str:
        label = self._left_out_labels[stop.position] or self._stop(stop.position, "")["name"]
        opening = self._wording.text("{stop} is left out.", stop=label)
        return f"{opening} {self._left_out_reason(stop)}"

    def violation_notices(self) -> list[str]:
        return [
            f"{self.title(vehicle_round)}: {reason}"
            for vehicle_round in self._tour.rounds
            for reason in self._violations(vehicle_round)
        ]

    def driver_page(self, vehicle_round: "Round", has_directions: bool) -> str:
        from routing.maps.round_picture import round_picture

        route = vehicle_round.route
        picture = round_picture(route, list(map(str, range(len(vehicle_round.visits)))))
        return self._render(
            "driver.html",
            round=self._overview(vehicle_round),
            date=self._dates([vehicle_round]),
            rows=list(self._rows(vehicle_round)),
            has_load=bool(vehicle_round.load),
            picture=base64.b64encode(picture).decode(),
            legs=self._directions(vehicle_round) if has_directions else [],
            violations=self._violations(vehicle_round),
            notices=route.notices,
        )

    def summary_page(self, notices: list[str]) -> str:
        tour, wording = self._tour, self._wording
        left_out = [
            self._stop(stop.position, self._left_out_labels[stop.position])
            | {"reason": self._left_out_reason(stop)}
            for stop in tour.unserved
        ]
        rounds = list(map(self._overview, tour.rounds))
        total = {
            "stop_count": sum(each["stop_count"] for each in rounds),
            "working": self._duration(tour.working_s),
            "driving": self._duration(tour.duration_s),
            "waiting": self._duration(sum(map(_waiting_s, tour.rounds))),
            "distance": wording.distance(tour.distance_m),
        }
        return self._render(
            "summary.html",
            date=self._dates(tour.rounds),
            rounds=rounds,
            total=total,
            has_load=any(each.load for each in tour.rounds),
            timeline=self._timeline() if tour.working_s > 0 else None,
            left_out=left_out,
            violations=self.violation_notices(),
            notices=notices,
        )

    def _render(self, template: str, **values: Any) -> str:
        wording = self._wording
        page: str = (
            _templates()
            .get_template(template)
            .render(values, language=wording.language, text=wording.text)
        )
        return page

    def _overview(self, vehicle_round: "Round") -> dict[str, Any]:
        return {
            "title": self.title(vehicle_round),
            "number": vehicle_round.vehicle,
            "stop_count": vehicle_round.kinds.count("stop"),
            "hours": self._clock(vehicle_round.departure_s, vehicle_round.total_s),
            "working": self._duration(vehicle_round.working_s),
            "driving": self._duration(vehicle_round.route.duration_s),
            "waiting": self._duration(_waiting_s(vehicle_round)),
            "distance": self._wording.distance(vehicle_round.route.distance_m),
            "load": self._amounts(vehicle_round.load),
        }

    def _rows(self, vehicle_round: "Round") -> Iterator[dict[str, Any]]:
        """A row for each visit, with one for each break before or after it."""
        route, last = vehicle_round.route, len(vehicle_round.visits) - 1
        for number, visit in enumerate(vehicle_round.visits):
            kind, begin_s = vehicle_round.kinds[number], visit.arrival_s + visit.wait_s
            rests = [rest for rest in vehicle_round.breaks if rest.visit == number]
            rows = [
                {"is_break": True, "arrival": self._clock(start_s), "departure": self._clock(end_s)}
                for _, start_s, end_s in rests
            ]
            wait_s = visit.wait_s - sum(end - start for _, start, end in rests if start < begin_s)
            row = self._stop(visit.position, route.waypoints[number].label) | {
                "number": number,
                "kind": self._wording.text(_KIND_NAMES[kind]) if kind in _KIND_NAMES else "",
                "arrival": self._clock(visit.arrival_s) if number or kind == "stop" else "",
                "wait": self._duration(wait_s) if wait_s >= 30 else "",
                "departure": ""
                if kind == "end" and number == last
                else self._clock(visit.departure_s),
                "load": self._amounts(vehicle_round.loads[number]),
            }
            rows.insert(sum(rest.start_s < begin_s for rest in rests), row)
            yield from rows

    def _stop(self, position: int | None, label: str) -> dict[str, Any]:
        """What to call a stop, and all that the user's table says of it."""
        if position is None:
            return {"name": label}
        address, cells = self._facts.details.get(position, ("", {}))
        name = self._facts.names.get(position) if address else label
        row_name = self._wording.text("Row {number}", number=position + 1)
        return {
            "name": name or address or self._facts.names.get(position) or row_name,
            "address": address if name else "",
            "cells": cells,
            "windows": list(filter(None, map(self._window, self._facts.windows[position]))),
        }

    def _window(self, window: Window) -> str:
        if window.closes_s < math.inf and window.opens_s > 0:
            return self._clock(*window)
        if window.closes_s < math.inf:
            return self._wording.text("by {time}", time=self._clock(window.closes_s))
        if window.opens_s > 0:
            return self._wording.text("from {time}", time=self._clock(window.opens_s))
        return ""

    def _directions(self, vehicle_round: "Round") -> list[dict[str, Any]]:
        """For each leg, the visit that it leads to and its steps."""
        route, wording = vehicle_round.route, self._wording
        steps_by_leg: list[list[tuple[str, str]]] = [[]]
        instructions = route.directions(wording.language, wording.units)
        for step, instruction in zip(route.steps, instructions, strict=True):
            is_arrival = step.action == "arrive"
            distance = "" if is_arrival else wording.distance(step.distance_m)
            steps_by_leg[-1].append((instruction, distance))
            if is_arrival:
                steps_by_leg.append([])
        return [
            {"number": number, "label": point.label, "steps": steps}
            for number, (point, steps) in enumerate(
                zip(route.waypoints[1:], steps_by_leg, strict=False), 1
            )
        ]

    def _timeline(self) -> dict[str, Any]:
        """The ticks of the time axis and each round's bars, with times as per cent of the axis."""
        rounds, depart_at = self._tour.rounds, self._tour.depart_at
        first_s = min(each.departure_s for each in rounds)
        last_s = max(each.total_s for each in rounds)
        step_s = next(
            60 * minutes
            for minutes in (5, 15, 30, 60, 120, 240, 720, 1440, 7 * 1440, 10**9)
            if last_s - first_s <= 60 * minutes * (_MAX_TICKS - 2)
        )
        clock_s = (
            3600 * depart_at.hour + 60 * depart_at.minute + depart_at.second if depart_at else 0
        )
        first_s -= (first_s + clock_s) % step_s
        tick_count = math.ceil((last_s - first_s) / step_s)
        per_cent_s = tick_count * step_s / 100
        return {
            "ticks": [
                (100 * tick / tick_count, self._clock(first_s + tick * step_s))
                for tick in range(tick_count + 1)
            ],
            "lanes": [
                [
                    (kind, (start_s - first_s) / per_cent_s, (end_s - start_s) / per_cent_s)
                    for kind, start_s, end_s in _periods(each)
                    if end_s > start_s
                ]
                for each in rounds
            ],
        }

    def _violations(self, vehicle_round: "Round") -> list[str]:
        pairs = zip(self._tour.violations, self._facts.violation_reasons, strict=True)
        return [
            reason.text(self._wording)
            for violation, reason in pairs
            if violation.vehicle == vehicle_round.vehicle
        ]

    def _left_out_reason(self, stop: "Unserved") -> str:
        reason = self._facts.left_out_reasons[stop.position].text(self._wording)
        if not self._wording.is_english and reason == stop.reason:
            opening = _STATUS_SENTENCES.get(stop.status)
            return f"{self._wording.text(opening)} ({reason})" if opening else reason
        return reason

    def _dates(self, rounds: list["Round"]) -> str:
        """The day of these rounds, or the first and the last if they pass midnight."""
        if (depart_at := self._tour.depart_at) is None:
            return ""
        times_s = [time_s for each in rounds for time_s in (each.departure_s, each.total_s)]
        times_s = list(filter(math.isfinite, times_s)) or [0]
        days = ((depart_at + timedelta(seconds=end(times_s))).date() for end in (min, max))
        return " – ".join(map(self._wording.date, dict.fromkeys(days)))

    def _clock(self, *times_s: float) -> str:
        return clock_text(self._tour.depart_at, *times_s)

    def _duration(self, duration_s: float) -> str:
        return self._wording.duration(duration_s, with_seconds=False)

    def _amounts(self, load: "Load") -> list[str]:
        by_name = load if isinstance(load, dict) else {"": load}
        return [Amount(round(each, 3), name).text(self._wording) for name, each in by_name.items()]


def _periods(vehicle_round: "Round") -> Iterator[tuple[str, float, float]]:
    """What a vehicle does when. A later period lies on top of any earlier one that it overlaps."""
    legs = vehicle_round.route.legs
    for leg, (before, visit) in zip(legs, pairwise(vehicle_round.visits), strict=False):
        yield "waiting", before.departure_s, visit.arrival_s + visit.wait_s
        yield "driving", visit.arrival_s - leg.duration_s, visit.arrival_s
    for visit in vehicle_round.visits:
        begin_s = max(visit.arrival_s + visit.wait_s, vehicle_round.departure_s)
        yield "service", begin_s, visit.departure_s
    for rest in vehicle_round.breaks:
        yield "break", rest.start_s, rest.end_s


def _waiting_s(vehicle_round: "Round") -> float:
    busy_s = sum(end - start for kind, start, end in _periods(vehicle_round) if kind != "waiting")
    return max(vehicle_round.working_s - busy_s, 0)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    loader = jinja2.PackageLoader(__package__)
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
