"""A tour on paper: a sheet for each driver, and a summary for the dispatcher.

The pages are plain HTML without scripts, from the templates in `templates/`.
"""

import base64
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from routing.languages import Phrase, Wording, translatable, translated
from routing.network.local_time import TripTime
from routing.services.tours.phrases import Amount, clock_text
from routing.services.tours.problem import StopDetails, Window
from routing.services.tours.time_windows import seconds_since_midnight

if TYPE_CHECKING:
    import jinja2

    from routing.services.tours.result import Load, Round, Tour, Unserved

_KIND_NAMES = {
    "start": translatable("Start"),
    "reload": translatable("Reload"),
    "end": translatable("End"),
}
_MAX_TICKS = 14


class SheetFacts(NamedTuple):
    """What the sheets show beyond a tour's public attributes. Stops go by their positions."""

    names: dict[int, str]
    details: dict[int, StopDetails]
    windows: list[tuple[Window, ...]]
    vehicle_details: list[dict[str, str]]


class TourSheets:
    """Makes the pages of one tour, in one language and one system of units."""

    def __init__(
        self,
        tour: "Tour",
        departure: TripTime | None,
        facts: SheetFacts,
        left_out_labels: dict[int, str],
        wording: Wording,
    ) -> None:
        self._tour, self._facts, self._wording = tour, facts, wording
        self._departure, self._left_out_labels = departure, left_out_labels

    def title(self, vehicle_round: "Round") -> str:
        return translated(vehicle_round.title, self._wording)

    def left_out_notice(self, stop: "Unserved") -> str:
        label = self._left_out_labels[stop.position] or self._stop(stop.position, "")["name"]
        opening = self._wording.text("{stop} is left out.", stop=label)
        return f"{opening} {translated(stop.reason, self._wording)}"

    def violation_notices(self) -> list[str]:
        return [
            f"{self.title(vehicle_round)}: {reason}"
            for vehicle_round in self._tour.rounds
            for reason in self._violations(vehicle_round)
        ]

    def visit_times(self, vehicle_round: "Round") -> list[str]:
        """When each visit and its breaks start and end."""
        texts = [self._clock(visit.arrival_s, visit.departure_s) for visit in vehicle_round.visits]
        title = self._wording.text("Break")
        for rest in vehicle_round.breaks:
            texts[rest.visit] += f" · {title} {self._clock(rest.start_s, rest.end_s)}"
        return texts

    def notes(self, vehicle_round: "Round") -> list[str]:
        """What a driver's GPX file says of itself."""
        heading = self.title(vehicle_round), self._dates([vehicle_round]), self._caption()
        notices = self._texts(vehicle_round.route.notices)
        return [" · ".join(filter(None, heading)), *self._violations(vehicle_round), *notices]

    def driver_page(self, vehicle_round: "Round", has_directions: bool) -> str:
        from routing.maps.round_picture import round_picture

        route = vehicle_round.route
        picture = round_picture(route, list(map(str, range(len(vehicle_round.visits)))))
        in_rows = {notice for point in route.waypoints for notice in point.notices}
        return self._render(
            "driver.html",
            round=self._overview(vehicle_round),
            date=self._dates([vehicle_round]),
            rows=list(self._rows(vehicle_round)),
            has_load=bool(vehicle_round.load),
            picture=base64.b64encode(picture).decode(),
            legs=self._directions(vehicle_round) if has_directions else [],
            violations=self._violations(vehicle_round),
            notices=self._texts(notice for notice in route.notices if notice not in in_rows),
        )

    def summary_page(self, notices: list[str]) -> str:
        tour, wording = self._tour, self._wording
        left_out = [
            self._stop(stop.position, self._left_out_labels[stop.position])
            | {"reason": translated(stop.reason, self._wording)}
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
            notices=self._texts(notices),
        )

    def _render(self, template: str, **values: Any) -> str:
        wording = self._wording
        page: str = (
            _templates()
            .get_template(template)
            .render(values, caption=self._caption(), language=wording.language, text=wording.text)
        )
        return page

    def _caption(self) -> str:
        """The kind of vehicle and the changed roads. The sheets have the times elsewhere."""
        return replace(self._tour.circumstances, departure=None).caption(self._wording)

    def _overview(self, vehicle_round: "Round") -> dict[str, Any]:
        return {
            "title": self.title(vehicle_round),
            "number": vehicle_round.vehicle,
            "cells": self._facts.vehicle_details[vehicle_round.vehicle - 1],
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
                "notices": self._texts(route.waypoints[number].notices),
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
            "cells": dict(zip(cells, self._texts(cells.values()), strict=True)),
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
        rounds = self._tour.rounds
        first_s = min(each.departure_s for each in rounds)
        last_s = max(each.total_s for each in rounds)
        step_s = next(
            60 * minutes
            for minutes in (5, 15, 30, 60, 120, 240, 720, 1440, 7 * 1440, 10**9)
            if last_s - first_s <= 60 * minutes * (_MAX_TICKS - 2)
        )
        if self._departure:
            first_s -= seconds_since_midnight(self._departure.local(first_s)) % step_s
        else:
            first_s -= first_s % step_s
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
        violations = self._tour.violations
        return self._texts(
            each.reason for each in violations if each.vehicle == vehicle_round.vehicle
        )

    def _texts(self, sentences: Iterable[str | Phrase]) -> list[str]:
        return [translated(sentence, self._wording) for sentence in sentences]

    def _dates(self, rounds: list["Round"]) -> str:
        """The day of these rounds, or the first and the last if they pass midnight."""
        if self._departure is None:
            return ""
        times_s = [time_s for each in rounds for time_s in (each.departure_s, each.total_s)]
        times_s = list(filter(math.isfinite, times_s)) or [0]
        days = (self._departure.local(end(times_s)).date() for end in (min, max))
        return " – ".join(map(self._wording.date, dict.fromkeys(days)))

    def _clock(self, *times_s: float) -> str:
        return clock_text(self._departure, *times_s)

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
