"""Optional preprocessing. Each kind says how it is built, and how it is then searched."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any, ClassVar, Protocol

from routing.errors import InputError, one_of, quoted
from routing.jit import timed
from routing.memory import release_memory
from routing.network.model import Network
from routing.network.weights import Weights, arc_measures, graphs
from routing.progress import progress
from routing.query.methods import Method
from routing.search.best_first import TwoWay
from routing.search.bounds import MAX_LANDMARKS
from routing.search.contraction import contract
from routing.search.customizable import Skeleton, Template, customize
from routing.search.hierarchy import Hierarchy, with_core
from routing.search.landmarks import STRATEGIES, Landmarks, build_landmarks
from routing.storage.parts import Part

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
    def of(cls, part: Part) -> "Preparation":
        info = part.info
        time_s = info.get("shared_s", 0) + info["time_s"]
        size_bytes = info.get("shared_bytes", 0) + part.size_bytes
        return cls(info["name"], time_s, size_bytes, info["time_s"])


class Ground(Protocol):
    """What preprocessing is built on."""

    weights: Weights

    @property
    def network(self) -> Network: ...

    def skeleton(self) -> Part | None:
        """None if the graph is too dense to have one."""

    def template(self, skeleton: Skeleton) -> Template | None: ...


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

    def build(self, ground: Ground) -> Part:
        shared = self._shared(ground)
        built, time_s = timed(lambda: self._build(ground, shared and shared.to(Skeleton)))
        part = Part.of(
            built, name=self.name, algorithm=self.algorithm, settings=asdict(self), time_s=time_s
        )
        if shared:
            part.info.update(shared_s=shared.info["time_s"], shared_bytes=shared.size_bytes)
        return part

    @classmethod
    @abstractmethod
    def method(cls, built: Any, network: Network, weights: Weights) -> Method: ...

    @abstractmethod
    def _build(self, ground: Ground, skeleton: Skeleton | None) -> tuple[Any, ...]: ...

    def _shared(self, ground: Ground) -> Part | None:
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
    def method(cls, built: Landmarks, network: Network, weights: Weights) -> Method:
        searcher = TwoWay(graphs(network, weights), built.bound)
        return Method.of(cls.algorithm, weights, searcher, built.states)

    def build(self, ground: Ground) -> Part:
        import scipy.sparse.csgraph  # noqa: F401  (importing is no part of the cost)

        return super().build(ground)

    def _build(self, ground: Ground, skeleton: Skeleton | None) -> Landmarks:
        both, weights = graphs(ground.network, ground.weights), ground.weights
        with progress(f"Choosing {self.count} landmarks", self.count) as advance:
            return build_landmarks(both, self.count, self.strategy, advance, weights.penalty)


@dataclass(frozen=True)
class Ch(Preprocessing):
    algorithm, record = "ch", Hierarchy

    @classmethod
    def method(cls, built: Hierarchy, network: Network, weights: Weights) -> Method:
        return Method.of(cls.algorithm, weights, built)

    def _shared(self, ground: Ground) -> Part | None:
        # Roads have narrow cuts. Any other graph does better with only the shortcuts that it needs.
        return ground.skeleton() if ground.network.about.has_coordinates else None

    def _build(self, ground: Ground, skeleton: Skeleton | None) -> Hierarchy:
        network, weights = ground.network, ground.weights
        graph = graphs(network, weights)[0]
        if skeleton:
            hierarchy = customize(skeleton, graph, ground.template(skeleton))
            release_memory(skeleton.fans.nbytes)
            return with_core(hierarchy, skeleton.core_size)
        with progress("Building the contraction hierarchy", graph.size) as advance:
            return contract(graph, arc_measures(network, weights), advance)


@dataclass(frozen=True)
class Cch(Ch):
    """The same hierarchy without the tables that speed it up, which take longer than it does."""

    algorithm = "cch"

    def _shared(self, ground: Ground) -> Part | None:
        if skeleton := ground.skeleton():
            return skeleton
        raise InputError(
            "This graph has no narrow cuts, so a customizable hierarchy would link nearly all its "
            "nodes. Use 'ch' or 'alt'."
        )

    def _build(self, ground: Ground, skeleton: Skeleton | None) -> Hierarchy:
        assert skeleton
        graph = graphs(ground.network, ground.weights)[0]
        return customize(skeleton, graph, ground.template(skeleton))


KINDS: dict[str, type[Preprocessing]] = {kind.algorithm: kind for kind in (Ch, Cch, Alt)}
"""The quickest to search first."""
