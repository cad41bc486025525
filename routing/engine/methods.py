"""The search algorithms by name, and what one is once it has been set up for some weights."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import SearchSetup
from routing.network.weights import Weights
from routing.search.algorithms import BEST_FIRST_ALGORITHMS
from routing.search.paths import Searcher
from routing.support.arrays import Array
from routing.support.jit import pinned

EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "ch", "cch")
ALGORITHMS = tuple(dict.fromkeys(["auto", *EXACT_ALGORITHMS, *BEST_FIRST_ALGORITHMS]))

NO_LANDMARKS = np.zeros(0, np.int32)


class SearchMethod(NamedTuple):
    """An algorithm that is ready to search under one scenario's weights."""

    name: str
    is_exact: bool
    """Whether it always finds a cheapest path."""
    grows_with_distance: bool
    """Whether a longer trip takes longer to find. In a hierarchy any trip takes microseconds."""
    searcher: Any
    """A `search.paths.Searcher`."""
    setup: SearchSetup
    """The weights and the searcher. It is pinned for kernels, and so are its weights alone."""
    landmarks: Array
    """The states of ALT's landmarks, for a map."""

    @classmethod
    def of(
        cls,
        name: str,
        weights: Weights,
        searcher: Searcher,
        landmarks: Array = NO_LANDMARKS,
        *,
        grows_with_distance: bool = True,
    ) -> "SearchMethod":
        setup = pinned(SearchSetup(pinned(weights), searcher))
        return cls(name, name in EXACT_ALGORITHMS, grows_with_distance, searcher, setup, landmarks)

    def with_searcher(self, searcher: Searcher) -> "SearchMethod":
        """The same algorithm on another searcher of the same class."""
        setup = pinned(SearchSetup(self.setup.weights, searcher))
        return self._replace(searcher=searcher, setup=setup)
