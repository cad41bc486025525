"""When a vehicle leaves, and where it takes its breaks, for a given order of visits.

`best_schedule` makes those two choices on a matrix of durations. `timeline` then follows them with
any durations, such as those of the real routes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from routing.services.tours.problem import BreakRule, FleetVehicle, TourProblem, Window
from routing.support.arrays import Array

TOLERANCE_S = 1e-3
"""For rounding errors in sums of durations."""

# A round is put off by at most this much only to miss a break, or else morning rounds would all
# be driven after lunch.
_MAX_DELAY_TO_MISS_BREAK_S = 3600
# Drivers rather finish a stop first, so a break on arrival must save at least this much.
_MIN_SAVING_OF_BREAK_ON_ARRIVAL_S = 300


class Call(NamedTuple):
    """A point of a round, with what holds there for this vehicle."""

    point: int
    windows: tuple[Window, ...]
    service_s: float


class BreakSlot(NamedTuple):
    """Where in a round a break is taken."""

    rule: BreakRule
    call: int
    is_on_arrival: bool
    """Whether it comes before the service at that call, and not after it."""


class Schedule(NamedTuple):
    """The choices that fix all the times of a round."""

    departure_s: float
    slots: tuple[BreakSlot, ...]


class VisitTimes(NamedTuple):
    """The times of a visit or a break."""

    arrival_s: float
    begin_s: float
    end_s: float


class RoundTimes(NamedTuple):
    """The times of a round. A break on arrival lies within its visit's wait."""

    calls: list[Call]
    visits: list[VisitTimes]
    """One for each call."""
    breaks: list[tuple[BreakSlot, VisitTimes]]

    @property
    def departure_s(self) -> float:
        return self.visits[0].end_s

    @property
    def end_s(self) -> float:
        return self.visits[-1].end_s


class _Label(NamedTuple):
    """One way to do the first part of a round.

    Leaving at any time up to `last_departure_s`, the vehicle is ready for the rest after `busy_s`,
    but not before `first_ready_s`. So one label stands for all times of departure.
    """

    late_s: float
    """By how much it misses windows in all. It is 0 if the order can be driven."""
    first_ready_s: float
    last_departure_s: float
    busy_s: float
    next_break: int
    slots: tuple[BreakSlot, ...]

    @property
    def departure_s(self) -> float:
        """The first departure that waits no longer than it must."""
        return min(self.last_departure_s, self.first_ready_s - self.busy_s)

    @property
    def working_s(self) -> float:
        return self.first_ready_s - self.departure_s

    def after(self, travel_s: float, window: Window, duration_s: float) -> "_Label":
        """The label after travelling to something that begins in the window, and doing it."""
        begin_s, busy_s = max(self.first_ready_s + travel_s, window.opens_s), self.busy_s + travel_s
        late_s = begin_s - window.closes_s
        return _Label(
            self.late_s + (late_s if late_s > TOLERANCE_S else 0),
            begin_s + duration_s,
            min(self.last_departure_s, max(begin_s, window.closes_s) - busy_s),
            busy_s + duration_s,
            self.next_break,
            self.slots,
        )


def calls_of(problem: TourProblem, vehicle: FleetVehicle, order: list[int]) -> list[Call]:
    """The start, the points of the order, and the end."""
    calls = [
        Call(point, problem.windows[point], problem.service_s.item(point))
        if point != vehicle.reload
        else Call(point, (Window(),), vehicle.reload_s)
        for point in (vehicle.start, *order, vehicle.end)
    ]
    if vehicle.end == vehicle.start:  # The window's end then says when to be back.
        closes_s = max(window.closes_s for window in calls[0].windows)
        calls[0] = calls[0]._replace(windows=(Window(calls[0].windows[0].opens_s),))
        calls[-1] = Call(vehicle.end, (Window(0, closes_s),), 0)
    return calls


def departure_window(vehicle: FleetVehicle, start: Call) -> Window:
    """When a vehicle may leave, which is after the service at its start."""
    opens_s = max(vehicle.shift.opens_s, start.windows[0].opens_s) + start.service_s
    return Window(opens_s, max(opens_s, start.windows[-1].closes_s + start.service_s))


def best_schedule(vehicle: FleetVehicle, calls: list[Call], duration_s: Array) -> Schedule:
    """The schedule with the least working time. If none keeps the limits, the one least late."""
    points = [call.point for call in calls]
    # A graph may have no durations, or a leg no route.
    legs_s = np.nan_to_num(duration_s[points[:-1], points[1:]], nan=0, posinf=0).tolist()
    label = _best_label(vehicle, calls, legs_s, may_rest_on_arrival=False)
    if vehicle.breaks:
        other = _best_label(vehicle, calls, legs_s, may_rest_on_arrival=True)
        other_s = other.working_s + _MIN_SAVING_OF_BREAK_ON_ARRIVAL_S
        if (other.late_s, other_s) < (label.late_s, label.working_s):
            label = other
    return Schedule(label.departure_s, label.slots)


def timeline(
    calls: list[Call], schedule: Schedule, travel_s: Callable[[int, float], float]
) -> RoundTimes:
    """Follow a schedule. `travel_s` takes the index of a call, and when the leg to it begins."""
    now_s = schedule.departure_s
    loading_s = now_s - calls[0].service_s
    times = RoundTimes(calls, [VisitTimes(loading_s, loading_s, now_s)], [])

    def after_breaks(now_s: float, call: int, is_on_arrival: bool) -> float:
        for slot in schedule.slots:
            if (slot.call, slot.is_on_arrival) == (call, is_on_arrival):
                begin_s = max(now_s, slot.rule.window.opens_s)
                times.breaks.append(
                    (slot, VisitTimes(now_s, begin_s, begin_s + slot.rule.duration_s))
                )
                now_s = begin_s + slot.rule.duration_s
        return now_s

    for index, call in enumerate(calls[1:], 1):
        arrival_s = now_s + travel_s(index, now_s)
        now_s = after_breaks(arrival_s, index, is_on_arrival=True)
        begin_s = max(now_s, window_at(call.windows, now_s).opens_s)
        times.visits.append(VisitTimes(arrival_s, begin_s, begin_s + call.service_s))
        now_s = after_breaks(begin_s + call.service_s, index, is_on_arrival=False)
    return times


def timeline_on_matrix(vehicle: FleetVehicle, calls: list[Call], duration_s: Array) -> RoundTimes:
    """The times of the best schedule, if each leg takes as long as the matrix says."""
    return timeline(
        calls,
        best_schedule(vehicle, calls, duration_s),
        lambda index, _: duration_s.item(calls[index - 1].point, calls[index].point),
    )


def window_at(windows: tuple[Window, ...], time_s: float) -> Window:
    """The first window that has not closed by then, or else the one that closed last."""
    for window in windows:
        if time_s <= window.closes_s + TOLERANCE_S:
            return window
    return max(windows, key=lambda window: window.closes_s)


def _best_label(
    vehicle: FleetVehicle, calls: list[Call], legs_s: list[float], *, may_rest_on_arrival: bool
) -> _Label:
    """A dynamic program along the round, which branches at each window and each place to rest."""
    first_s, last_s = departure_window(vehicle, calls[0])
    # Labels that differ only in departures which are too late anyway then count as equal.
    busy_s = sum(legs_s) + sum(call.service_s for call in calls[1:])
    last_s = max(first_s, min(last_s, vehicle.shift.closes_s - busy_s))
    labels = [_Label(0, first_s, last_s, 0, 0, ())]
    for passed, rule in enumerate(vehicle.breaks, 1):  # Leaving after a break's time misses it.
        first_s = max(first_s, rule.window.closes_s)
        if first_s <= last_s and first_s < math.inf:
            labels.append(_Label(0, first_s, last_s, 0, passed, ()))

    for index, (call, travel_s) in enumerate(zip(calls[1:], legs_s, strict=True), 1):
        is_end = index == len(calls) - 1
        if may_rest_on_arrival and not is_end:
            labels = [label.after(travel_s, Window(), 0) for label in labels]
            labels, travel_s = _with_breaks(labels, vehicle, index, is_on_arrival=True), 0
        labels = [
            label.after(travel_s, window, call.service_s)
            for label in labels
            for window in call.windows
            # As in `timeline`, a vehicle that misses a window waits for the next, if there is one.
            if label.first_ready_s + travel_s <= window.closes_s + TOLERANCE_S
            or window == call.windows[-1]
        ]
        if not is_end:
            labels = _undominated(_with_breaks(labels, vehicle, index, is_on_arrival=False))
    return _best_of([_finished(label, vehicle) for label in labels])


def _with_breaks(
    labels: list[_Label], vehicle: FleetVehicle, call: int, *, is_on_arrival: bool
) -> list[_Label]:
    """The labels, and those that take their next breaks here."""
    for index, rule in enumerate(vehicle.breaks):
        slot = BreakSlot(rule, call, is_on_arrival)
        labels = labels + [
            label.after(0, rule.window, rule.duration_s)._replace(
                next_break=index + 1, slots=(*label.slots, slot)
            )
            for label in labels
            if label.next_break == index
        ]
    return labels


def _undominated(labels: list[_Label]) -> list[_Label]:
    """Of the labels with the same breaks, those that no other is as good as in every way."""
    if len(labels) == 1:
        return labels
    best_by_breaks: dict[tuple[int, int], _Label] = {}
    undominated = []
    # The sort is stable, so of two equal labels the one that rested earlier stays.
    for label in sorted(labels, key=lambda label: (label.late_s, round(label.first_ready_s, 3))):
        breaks = label.next_break, len(label.slots)
        best = best_by_breaks.get(breaks)
        if best is None or (
            label.late_s == best.late_s
            and label.last_departure_s > best.last_departure_s + TOLERANCE_S
        ):
            best_by_breaks[breaks] = label
            undominated.append(label)
    return undominated


def _finished(label: _Label, vehicle: FleetVehicle) -> _Label:
    """With the limits on the round's end. It must come before any break that was not taken."""
    label = label.after(0, Window(0, vehicle.shift.closes_s), 0)
    for rule in vehicle.breaks[label.next_break :]:
        if label.first_ready_s > rule.window.opens_s + TOLERANCE_S:
            # To drop a break is no way to make up for lateness, so it counts as far worse.
            return label._replace(late_s=math.inf)
        label = label.after(0, Window(0, rule.window.opens_s), 0)
    overtime_s = label.working_s - vehicle.max_working_s
    return label._replace(late_s=label.late_s + overtime_s) if overtime_s > TOLERANCE_S else label


def _best_of(labels: list[_Label]) -> _Label:
    def without_breaks(label: _Label) -> tuple[float, float]:
        rest_s = sum(slot.rule.duration_s for slot in label.slots)
        return round(label.working_s - rest_s, 2), label.departure_s

    least_late_s = min(label.late_s for label in labels)
    labels = [label for label in labels if label.late_s <= least_late_s + TOLERANCE_S]
    last_departure_s = min(labels, key=without_breaks).departure_s + _MAX_DELAY_TO_MISS_BREAK_S
    return min(
        (label for label in labels if label.departure_s <= last_departure_s),
        key=lambda label: (round(label.working_s, 2), label.departure_s),
    )
