"""The search algorithms by name, and what each is once it has been set up for some weights."""

from typing import Any, NamedTuple

import numpy as np

from routing.arrays import Array
from routing.jit import pinned
from routing.network.weights import Weights
from routing.query.scratch import Plan
from routing.search.family import FAMILY
from routing.search.hierarchy import Hierarchy
from routing.search.paths import Searcher

EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "ch", "cch")
ALGORITHMS = tuple(dict.fromkeys(["auto", *EXACT_ALGORITHMS, *FAMILY]))

NO_LANDMARKS = np.zeros(0, np.int32)


class Method(NamedTuple):
    name: str
    is_exact: bool
    searcher: Any
    climbs: bool
    """Whether it searches a hierarchy, which takes next to no time however long the trip."""
    plan: Plan
    """Pinned."""
    landmarks: Array
    """Their states, for a map."""

    @classmethod
    def of(
        cls, name: str, weights: Weights, searcher: Searcher, landmarks: Array = NO_LANDMARKS
    ) -> "Method":
        plan = pinned(Plan(weights, searcher))
        return cls(
            name,
            name in EXACT_ALGORITHMS,
            searcher,
            isinstance(searcher, Hierarchy),
            plan,
            landmarks,
        )
