"""The search algorithms by name, and what one is once it has been set up for some weights."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import SearchSetup
from routing.network.weights import Weights
from routing.search.algorithms import BEST_FIRST_ALGORITHMS
from routing.search.paths import PathFinder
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
    path_finder: Any
    """A `search.paths.PathFinder`."""
    setup: SearchSetup
    """The weights and the path finder. It is pinned for kernels, and so are its weights alone."""
    landmarks: Array
    """The states of ALT's landmarks, for a map."""

    @classmethod
    def of(
        cls,
        name: str,
        weights: Weights,
        path_finder: PathFinder,
        landmarks: Array = NO_LANDMARKS,
        *,
        grows_with_distance: bool = True,
    ) -> "SearchMethod":
        setup = pinned(SearchSetup(pinned(weights), path_finder))
        return cls(
            name, name in EXACT_ALGORITHMS, grows_with_distance, path_finder, setup, landmarks
        )

    def with_path_finder(self, path_finder: PathFinder) -> "SearchMethod":
        """The same algorithm on another path finder of the same class."""
        setup = pinned(SearchSetup(self.setup.weights, path_finder))
        return self._replace(path_finder=path_finder, setup=setup)
