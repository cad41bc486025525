"""What a search explored, in terms of roads."""

from dataclasses import dataclass

import numpy as np

from routing.arrays import Array

EXPLORED = np.dtype(
    [
        ("side", "i1"),  # 0 searches forward from the origin, 1 backward from the target
        ("opened", "i4"),  # how many states had been settled when this one joined the open list
        ("settled", "i4"),  # how many before this one, or -1 if it never was
        ("g", "f8"),  # in units of the route's cost, like h
        ("h", "f8"),
    ]
)


@dataclass(frozen=True)
class Trace:
    """A row for each stretch of road that led the search to a state.

    A hierarchy's shortcut gives a row for each edge that it stands for.
    """

    stretches: Array
    rows: Array
    step_count: int
    landmarks: Array
    """Rows of lat, lon."""

    @classmethod
    def joined(cls, traces: list["Trace"]) -> "Trace":
        """The searches of several legs, one after the other."""
        rows, steps = [], 0
        for trace in traces:
            rows.append(shifted := trace.rows.copy())
            shifted["opened"] += steps
            shifted["settled"][shifted["settled"] >= 0] += steps
            steps += trace.step_count
        stretches = np.concatenate([trace.stretches for trace in traces])
        return cls(stretches, np.concatenate(rows), steps, traces[0].landmarks)
