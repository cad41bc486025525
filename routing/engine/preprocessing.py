"""Optional preprocessing. Each kind says how it is built, and how it is then searched."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any, ClassVar, Protocol

from routing.engine.methods import SearchMethod
from routing.errors import InputError, one_of, quoted
from routing.network.model import Network
from routing.network.weights import Weights, arc_measures, graphs
from routing.search.best_first import Bidirectional
from routing.search.heuristics import MAX_LANDMARKS
from routing.search.hierarchy.contraction import contract
from routing.search.hierarchy.customizable import CchTopology, Template, customize
from routing.search.hierarchy.query import Hierarchy, with_core
from routing.search.landmarks import STRATEGIES, Landmarks, build_landmarks
from routing.storage.artifacts import Artifact
from routing.support.jit import timed
from routing.support.memory import release_memory
from routing.support.progress import progress

LANDMARK_COUNT = 16
STRATEGY = "avoid"
_MAX_LANDMARK_BYTES = 8 << 30


@dataclass(frozen=True)
class Preparation:
    """What a preprocessing cost when it was built, even if it now came from the cache."""

    name: str
    time_s: float
    size_bytes: int
    update_s: float
    """The part of the time that any new weights take again."""

    @classmethod
    def of(cls, part: Artifact) -> "Preparation":
        info = part.info
        time_s = info.get("shared_s", 0) + info["time_s"]
        size_bytes = info.get("shared_bytes", 0) + part.size_bytes
        return cls(info["name"], time_s, size_bytes, info["time_s"])


class Ground(Protocol):
    """What preprocessing is built on."""

    weights: Weights

    @property
    def network(self) -> Network: ...

    def cch_topology(self) -> Artifact | None:
        """None if the graph is too dense to have one."""

    def template(self, cch_topology: CchTopology) -> Template | None: ...


@dataclass(frozen=True)
class Preprocessing(ABC):
    """Its fields are its settings."""

    algorithm: ClassVar[str]
    record: ClassVar[Any]
    survives_slowing: ClassVar[bool] = False
    """Whether it still serves once roads are closed or slowed."""

    @classmethod
    def usual(cls, network: Network) -> "Preprocessing":
        return cls()

    @property
    def name(self) -> str:
        return "-".join(map(str, [self.algorithm, *asdict(self).values()]))

    @property
    def merit(self) -> tuple[int, ...]:
        """Of those built before, queries use the one with the most."""
        return ()

    def build(self, ground: Ground) -> Artifact:
        shared = self._shared(ground)
        built, time_s = timed(lambda: self._build(ground, shared and shared.to(CchTopology)))
        part = Artifact.of(
            built, name=self.name, algorithm=self.algorithm, settings=asdict(self), time_s=time_s
        )
        if shared:
            part.info.update(shared_s=shared.info["time_s"], shared_bytes=shared.size_bytes)
        return part

    @classmethod
    @abstractmethod
    def method(cls, built: Any, network: Network, weights: Weights) -> SearchMethod: ...

    @abstractmethod
    def _build(self, ground: Ground, cch_topology: CchTopology | None) -> tuple[Any, ...]: ...

    def _shared(self, ground: Ground) -> Artifact | None:
        """The skeleton, if this builds on it."""
        return None


@dataclass(frozen=True)
class Alt(Preprocessing):
    algorithm, record, survives_slowing = "alt", Landmarks, True

    count: int = LANDMARK_COUNT
    strategy: str = STRATEGY

    @classmethod
    def usual(cls, network: Network) -> "Alt":
        return cls.checked(network, None, STRATEGY)

    @classmethod
    def checked(cls, network: Network, count: int | None, strategy: str) -> "Alt":
        """With no count, the usual one, or as many as a very large network has room for."""
        most = max(1, min(MAX_LANDMARKS, _MAX_LANDMARK_BYTES // (8 * network.turns.state_count)))
        count = min(LANDMARK_COUNT, most) if count is None else count
        if not (isinstance(count, Integral) and 1 <= count <= most):
            raise InputError(
                f"Cannot use {quoted(count)} landmarks. Give a count from 1 to {most}."
            )
        return cls(int(count), one_of("landmark strategy", strategy, STRATEGIES))

    @property
    def merit(self) -> tuple[int, ...]:
        return self.count, -STRATEGIES.index(self.strategy)

    @classmethod
    def method(cls, built: Landmarks, network: Network, weights: Weights) -> SearchMethod:
        searcher = Bidirectional(graphs(network, weights), built.heuristic)
        return SearchMethod.of(cls.algorithm, weights, searcher, built.states)

    def build(self, ground: Ground) -> Artifact:
        import scipy.sparse.csgraph  # noqa: F401  (importing is no part of the cost)

        return super().build(ground)

    def _build(self, ground: Ground, cch_topology: CchTopology | None) -> Landmarks:
        both, weights = graphs(ground.network, ground.weights), ground.weights
        with progress(f"Choosing {self.count} landmarks", self.count) as advance:
            return build_landmarks(both, self.count, self.strategy, advance, weights.penalty)


@dataclass(frozen=True)
class Ch(Preprocessing):
    algorithm, record = "ch", Hierarchy

    @classmethod
    def method(cls, built: Hierarchy, network: Network, weights: Weights) -> SearchMethod:
        return SearchMethod.of(cls.algorithm, weights, built)

    def _shared(self, ground: Ground) -> Artifact | None:
        # Roads have narrow cuts. Any other graph does better with only the shortcuts that it needs.
        return ground.cch_topology() if ground.network.about.has_coordinates else None

    def _build(self, ground: Ground, cch_topology: CchTopology | None) -> Hierarchy:
        network, weights = ground.network, ground.weights
        graph = graphs(network, weights)[0]
        if cch_topology:
            hierarchy = customize(cch_topology, graph, ground.template(cch_topology))
            release_memory(cch_topology.fans.nbytes)
            return with_core(hierarchy, cch_topology.core_size)
        with progress("Building the contraction hierarchy", graph.size) as advance:
            return contract(graph, arc_measures(network, weights), advance)


@dataclass(frozen=True)
class Cch(Ch):
    """The same hierarchy without the tables that speed it up, which take longer than it does."""

    algorithm = "cch"

    def _shared(self, ground: Ground) -> Artifact | None:
        if cch_topology := ground.cch_topology():
            return cch_topology
        raise InputError(
            "This graph has no narrow cuts, so a customizable hierarchy would link nearly all its "
            "nodes. Use 'ch' or 'alt'."
        )

    def _build(self, ground: Ground, cch_topology: CchTopology | None) -> Hierarchy:
        assert cch_topology
        graph = graphs(ground.network, ground.weights)[0]
        return customize(cch_topology, graph, ground.template(cch_topology))


KINDS: dict[str, type[Preprocessing]] = {kind.algorithm: kind for kind in (Ch, Cch, Alt)}
"""The quickest to search first."""
