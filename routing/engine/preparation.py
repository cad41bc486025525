"""Optional preprocessing: building it, finding what was built before, and what it cost."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from routing.engine.store import Store
from routing.errors import InputError, one_of, quoted
from routing.jit import compile_time_s
from routing.network.ends import RoadGraph
from routing.network.model import Network
from routing.progress import progress
from routing.search.bounds import Bound
from routing.search.graph import INFINITY
from routing.search.hierarchy import Hierarchy, build_hierarchy
from routing.search.landmarks import STRATEGIES, Landmarks, build_landmarks
from routing.storage.container import Part

LANDMARK_COUNT, STRATEGY = 16, "avoid"
MAX_LANDMARKS = 256
_MAX_LANDMARK_BYTES = 8 << 30


@dataclass(frozen=True)
class Preparation:
    """What a preprocessing cost when it was built, even if it now came from the cache."""

    name: str
    time_s: float
    size_bytes: int

    @classmethod
    def of(cls, part: Part) -> "Preparation":
        return cls(part.info["name"], part.info["time_s"], part.size_bytes)


@dataclass(frozen=True)
class LandmarkSet:
    part: Part
    states: np.ndarray
    bound: Bound

    @classmethod
    def of(cls, part: Part) -> "LandmarkSet":
        landmarks = part.to(Landmarks)
        return cls(part, landmarks.states, landmarks.bound)


class Prepared:
    """The preprocessing that queries use. It starts as the best that was built before."""

    def __init__(self, store: Store, network: Network) -> None:
        self._store = store
        self._network = network

    @cached_property
    def hierarchy(self) -> Hierarchy | None:
        part = self._store.find("ch")
        return self._store.parts.setdefault("ch", part).to(Hierarchy) if part else None

    @cached_property
    def landmarks(self) -> LandmarkSet | None:
        def merit(name: str) -> tuple[int, int]:
            _, count, strategy = name.split("-")
            return -int(count), STRATEGIES.index(strategy)

        parts = map(self._store.find, sorted(self._store.names("alt-"), key=merit))
        return next((LandmarkSet.of(part) for part in parts if part), None)

    @property
    def parts(self) -> dict[str, Part]:
        parts = [self._store.parts["ch"]] if self.hierarchy else []
        parts += [self.landmarks.part] if self.landmarks else []
        return {part.info["name"]: part for part in parts}

    def ensure_hierarchy(self) -> Hierarchy:
        self.hierarchy = self.hierarchy or self._store.get("ch", self._contract).to(Hierarchy)
        return self.hierarchy

    def ensure_landmarks(self) -> LandmarkSet:
        return self.landmarks or self.use_landmarks(LANDMARK_COUNT, STRATEGY)

    def use_landmarks(self, count: int, strategy: str) -> LandmarkSet:
        name = self.landmarks_name(count, strategy)
        self.landmarks = LandmarkSet.of(self._store.get(name, lambda: self._select(name)))
        return self.landmarks

    def trial_landmarks(self, count: int, strategy: str) -> LandmarkSet:
        """Landmarks that are neither kept nor used by later queries."""
        name = self.landmarks_name(count, strategy)
        return LandmarkSet.of(self._store.find(name) or self._select(name))

    def landmarks_name(self, count: int, strategy: str) -> str:
        most = max(1, min(MAX_LANDMARKS, _MAX_LANDMARK_BYTES // (8 * self._network.forward.size)))
        if not (isinstance(count, Integral) and 1 <= count <= most):
            raise InputError(
                f"Cannot use {quoted(count)} landmarks. Give a count from 1 to {most}."
            )
        return f"alt-{count:d}-{one_of('landmark strategy', strategy, STRATEGIES)}"

    def _select(self, name: str) -> Part:
        network, (_, count, strategy) = self._network, name.split("-")
        graphs, penalty = (network.forward, network.backward), network.meaning.penalty or INFINITY
        with progress(f"Choosing {count} landmarks", int(count)) as advance:
            return _timed(
                name, lambda: build_landmarks(graphs, int(count), strategy, advance, penalty)
            )

    def _contract(self) -> Part:
        roads = RoadGraph.of(self._network)
        with progress("Building the contraction hierarchy", roads.graph.size) as advance:
            return _timed("ch", lambda: build_hierarchy(roads.graph, roads.arc_measures(), advance))


def _timed(name: str, build: Callable[[], Landmarks | Hierarchy]) -> Part:
    import scipy.sparse.csgraph  # noqa: F401  (importing is no part of the cost)

    start_s = time.perf_counter() - compile_time_s()
    built = build()
    return Part.of(built, name=name, time_s=time.perf_counter() - compile_time_s() - start_s)
