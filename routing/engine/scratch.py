"""What the kernels of a query are handed: the memory that they write, and how to search."""

from typing import Any, NamedTuple

import numpy as np

from routing.network.model import Network
from routing.network.weights import Weights
from routing.search.graph import MEASURE
from routing.search.workspace import Workspace
from routing.support.arrays import Array

_COUNTS = "stretch_count point_count source_count target_count settled relaxed peak_open dropped"

ANSWER = np.dtype(
    [
        ("weight", "i8"),
        *MEASURE.descr,
        ("walked_m", "f8"),
        *((name, "i4") for name in _COUNTS.split()),
    ]
)
"""Of one leg. `results.leg.Leg` begins with the same fields."""


class Scratch(NamedTuple):
    network: Network
    space: Workspace
    stack: Array
    """For snapping."""
    sources: Array
    targets: Array
    ends: Array
    """By trip: the snaps of its origin and target."""
    answers: Array
    """By trip."""
    arcs: Array
    """Of the last path found, like `stretches`."""
    stretches: Array
    points: Array
    """Rows of lat, lon: the lines of the trips, one after the other."""


class Plan(NamedTuple):
    weights: Weights
    searcher: Any
    """A `search.paths.Searcher`, of whichever kind the kernel is for."""
