"""The search algorithms by name, and what each is once it has been set up for some weights."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import Plan
from routing.network.weights import Weights
from routing.search.algorithms import BEST_FIRST_ALGORITHMS
from routing.search.hierarchy.query import Hierarchy
from routing.search.paths import Searcher
from routing.support.arrays import Array
from routing.support.jit import pinned

EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "ch", "cch")
ALGORITHMS = tuple(dict.fromkeys(["auto", *EXACT_ALGORITHMS, *BEST_FIRST_ALGORITHMS]))

NO_LANDMARKS = np.zeros(0, np.int32)


class SearchMethod(NamedTuple):
    name: str
    is_exact: bool
    searcher: Any
    uses_hierarchy: bool
    """Whether it searches a hierarchy, which takes next to no time however long the trip."""
    plan: Plan
    """Pinned."""
    landmarks: Array
    """Their states, for a map."""

    @classmethod
    def of(
        cls, name: str, weights: Weights, searcher: Searcher, landmarks: Array = NO_LANDMARKS
    ) -> "SearchMethod":
        plan = pinned(Plan(weights, searcher))
        return cls(
            name,
            name in EXACT_ALGORITHMS,
            searcher,
            isinstance(searcher, Hierarchy),
            plan,
            landmarks,
        )
