"""Drivers' breaks, for a solver that knows none.

The solver plans by a clock that stands still during each break. A round that keeps its windows by
that clock keeps them by the real one too, if the driver rests at the moment when it stands still.
That moment lies well within the break's window, so the break can move to a stop just before or
after it. `schedule.py` chooses the stop, and is free to use the whole window.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from routing.services.tours.problem import FleetVehicle, Window

# These are the moments that are tried, as fractions of a break's window. The first of equals wins.
_FRACTIONS = np.array([4, 3, 5, 2, 6, 1, 7]) / 8
# If drivers take turns to rest, these are the moments of each turn.
_FRACTIONS_BY_TURN = np.array([[4, 3.5, 4.5], [1, 1.5, 2], [7, 6.5, 6]]) / 8
TURN_COUNT = len(_FRACTIONS_BY_TURN)
_MAX_WINDOW_S = 8 * 3600  # A break's window that has no end is taken to be this long.


class BreakClock(NamedTuple):
    """A clock that stands still for a while at each of some moments."""

    pauses: tuple[tuple[float, float], ...]
    """The real time at which each begins, and its length, in seconds."""

    @classmethod
    def of(
        cls, vehicle: FleetVehicle, stop_windows: Iterable[Window], turn: int | None
    ) -> "BreakClock":
        """The clock whose pauses take least away from narrow windows of the stops."""
        opens_s, closes_s = np.array([*stop_windows, Window()]).T
        fractions = _FRACTIONS if turn is None else _FRACTIONS_BY_TURN[turn]
        pauses, free_from_s = [], vehicle.shift.opens_s
        for duration_s, window in vehicle.breaks:
            first_s = max(window.opens_s, free_from_s)
            last_s = min(window.closes_s, vehicle.shift.closes_s - duration_s)
            moments_s = first_s + fractions[:, None] * np.clip(last_s - first_s, 0, _MAX_WINDOW_S)
            lost_s = np.minimum(closes_s + 1, moments_s + duration_s) - np.maximum(
                opens_s, moments_s
            )
            lost_shares = lost_s.clip(0) / (closes_s + 1 - opens_s).clip(1)
            moment_s = moments_s.item((lost_shares**2).sum(axis=1).round(6).argmin())
            pauses.append((moment_s, duration_s))
            free_from_s = moment_s + duration_s
        return cls(tuple(pauses))

    @property
    def total_s(self) -> float:
        return math.fsum(length_s for _, length_s in self.pauses)

    def reading(self, time_s: float) -> float:
        """What the clock shows at a real time."""
        return time_s - sum(
            min(max(time_s - begin_s, 0), length_s) for begin_s, length_s in self.pauses
        )

    def window(self, window: Window) -> Window:
        return Window(*map(self.reading, window))
