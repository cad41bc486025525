"""The two records that nearly every kernel of a query takes: its memory, and how to search."""

from typing import Any, NamedTuple

import numpy as np

from routing.network.model import Network
from routing.network.segment_grid import SegmentGrid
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
"""The figures of one trip. `trips.leg.Leg` begins with the same fields, and explains them."""


class Scratch(NamedTuple):
    """A network, and all the memory that one thread's kernels write to. They allocate none."""

    network: Network
    grid: SegmentGrid
    """The network's grid, which is empty until that pays."""
    search: Workspace
    """The labels, the queue and the path of a search."""
    stack: Array
    """The boxes of the spatial index that snapping has yet to visit."""
    sources: Array
    """The SEED records at which a search starts."""
    targets: Array
    """The SEED records at which it may end."""
    ends: Array
    """A row for each trip of a batch, with the SNAP records of its origin and its target."""
    answers: Array
    """An ANSWER record for each row of `ends`."""
    arcs: Array
    """The arcs of the last path that was found."""
    stretches: Array
    """The same path as STRETCH records: whole edges, and the parts of edges at its two ends."""
    points: Array
    """Rows of lat, lon: the lines of the trips, one after the other."""


class SearchSetup(NamedTuple):
    """Some weights, and a way to search under them."""

    weights: Weights
    path_finder: Any
    """A `search.paths.PathFinder`. A kernel is compiled once for each class of path finder."""
