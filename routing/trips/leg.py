"""What a search leaves, and several of those as one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing.network.model import Shapes
from routing.network.shapes import STRETCH, lines
from routing.network.trace import Trace
from routing.support.arrays import Array


class Leg(NamedTuple):
    """What one search left. It begins with the fields of `query.scratch.ANSWER`."""

    weight: int
    distance_m: float
    duration_s: float
    penalties: int
    walked_m: float
    """To and from the road, if that counts."""
    stretch_count: int
    point_count: int
    source_count: int
    target_count: int
    settled: int
    relaxed: int
    peak_open: int
    dropped: int
    stretch_bytes: bytes
    points: Array
    time_s: float
    trace: Trace | None

    @property
    def stretches(self) -> Array:
        return np.frombuffer(self.stretch_bytes, STRETCH)


def joined(shapes: Shapes, legs: Sequence[Leg]) -> Leg:
    """One leg that does not stop where these meet. None may have a way to or from the road."""
    parts = np.concatenate([leg.stretches for leg in legs])
    parts = parts[parts["start"] < parts["end"]]
    if len(legs) == 1 or not len(parts):
        return legs[0]
    goes_on = (parts["edge"][1:] == parts["edge"][:-1]) & (parts["start"][1:] > 0)
    starts = np.flatnonzero(np.append(True, ~goes_on))
    stretches = parts[starts]
    stretches["end"] = np.maximum.reduceat(parts["end"], starts)
    for field in ("length_m", "duration_s", "turn_s", "cost"):
        stretches[field] = np.add.reduceat(parts[field], starts)
    points, first = lines(shapes, stretches)
    points = np.delete(points, first[1:-1], axis=0)  # each stretch starts where the last ended
    stretches["point"] = first[:-1] - np.arange(len(stretches))
    sums = ("weight", "distance_m", "duration_s", "penalties", "settled", "relaxed", "time_s")
    return legs[0]._replace(
        **{name: sum(getattr(leg, name) for leg in legs) for name in sums},
        stretch_count=len(stretches),
        point_count=len(points),
        stretch_bytes=stretches.tobytes(),
        points=points,
        trace=None,
    )
