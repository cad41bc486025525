"""What one search finds between two stops."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing.network.model import Shapes
from routing.network.shapes import STRETCH, lines
from routing.network.trace import SearchTrace
from routing.support.arrays import Array


class Leg(NamedTuple):
    """The way between two stops. It begins with the fields of `engine.scratch.ANSWER`."""

    weight: int
    """Its cost, as a whole number: see `Weights.per_cost`."""
    distance_m: float
    duration_s: float
    penalties: int
    """How many times it is penalised for passing through a restricted road."""
    walked_m: float
    """The part of the distance that lies on connectors, between the locations and the road."""
    stretch_count: int
    point_count: int
    source_count: int
    target_count: int
    """Like `source_count`, the number of seeds."""
    settled: int
    relaxed: int
    peak_open: int
    dropped: int
    """Like the three fields before it, a count of the search's work: see `SearchResult`."""
    stretch_bytes: bytes
    points: Array
    """Its line, as rows of lat, lon."""
    time_s: float
    trace: SearchTrace | None

    @property
    def stretches(self) -> Array:
        """The edges and parts of edges that it travels, as STRETCH records."""
        return np.frombuffer(self.stretch_bytes, STRETCH)

    @property
    def travelled_edges(self) -> Array:
        """The directed edges on which it covers some distance."""
        stretches = self.stretches
        return np.asarray(stretches["edge"][stretches["start"] < stretches["end"]])


def joined(shapes: Shapes, legs: Sequence[Leg]) -> Leg:
    """One leg that does not stop where these meet. None of them may have a connector."""
    parts = np.concatenate([leg.stretches for leg in legs])
    parts = parts[parts["start"] < parts["end"]]
    if len(legs) == 1 or not len(parts):
        return legs[0]
    continues_edge = (parts["edge"][1:] == parts["edge"][:-1]) & (parts["start"][1:] > 0)
    starts = np.flatnonzero(np.append(True, ~continues_edge))
    stretches = parts[starts]
    stretches["end"] = np.maximum.reduceat(parts["end"], starts)
    for field in ("length_m", "duration_s", "turn_s", "cost"):
        stretches[field] = np.add.reduceat(parts[field], starts)
    points, first = lines(shapes, stretches)
    points = np.delete(points, first[1:-1], axis=0)  # A stretch starts where the last ended.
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
