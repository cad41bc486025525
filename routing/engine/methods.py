"""The search algorithms by name, and what one is once it has been set up for some weights."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import SearchSetup
from routing.errors import InputError
from routing.network.model import Network
from routing.network.weights import Weights, search_graphs
from routing.search.algorithms import BEST_FIRST_ALGORITHMS
from routing.search.best_first import Bidirectional, Unidirectional
from routing.search.hierarchy.structure import Hierarchy
from routing.search.hub_labels.structure import HubLabels
from routing.search.paths import PathFinder
from routing.support.arrays import Array
from routing.support.jit import pinned

EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "astar-ch", "ch", "cch", "hub")
ALGORITHMS = tuple(dict.fromkeys(["auto", *EXACT_ALGORITHMS, *BEST_FIRST_ALGORITHMS]))

BOTH_WAYS_BY_DEFAULT = {"dijkstra": False, "astar": False, "alt": True}
"""The algorithms that can search either from the origin alone or from both ends."""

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
    kernel_key: str
    """The classes of the path finder and its parts. Methods with the same share their code."""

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
        is_exact = name in EXACT_ALGORITHMS
        parts = (getattr(path_finder, field, None) for field in ("graph", "heuristic"))
        kernel_key = " ".join(type(record).__name__ for record in (path_finder, *parts))
        return cls(name, is_exact, grows_with_distance, path_finder, setup, landmarks, kernel_key)

    @property
    def both_ways(self) -> bool:
        """Whether it searches from the target too."""
        return not isinstance(self.path_finder, Unidirectional)

    @property
    def hierarchy(self) -> Hierarchy | None:
        """The hierarchy whose links its paths are made of, if they are not made of arcs."""
        if isinstance(self.path_finder, HubLabels):
            return self.path_finder.hierarchy
        return self.path_finder if isinstance(self.path_finder, Hierarchy) else None

    def in_directions(self, network: Network, both_ways: bool | None) -> "SearchMethod":
        """The same search from both ends, or from the origin alone. None leaves it as it is.

        Raises:
            InputError: The algorithm has no such choice.
        """
        if both_ways is None:
            return self
        if self.name not in BOTH_WAYS_BY_DEFAULT:
            raise InputError(
                f"both_ways is a setting of 'dijkstra', 'astar' and 'alt', not of '{self.name}'.",
                "Name one of those as the algorithm.",
            )
        weights, heuristic = self.setup.weights, self.path_finder.heuristic
        graphs = search_graphs(network, weights)
        path_finder = (
            Bidirectional(graphs, heuristic) if both_ways else Unidirectional(graphs[0], heuristic)
        )
        return self.of(self.name, weights, path_finder, self.landmarks)

    def with_path_finder(self, path_finder: PathFinder) -> "SearchMethod":
        """The same algorithm on another path finder of the same class."""
        setup = pinned(SearchSetup(self.setup.weights, path_finder))
        return self._replace(path_finder=path_finder, setup=setup)
