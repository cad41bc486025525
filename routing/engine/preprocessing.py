"""Optional preprocessing. Each kind declares how it is built, how it is searched, and what for.

To add a kind, subclass `Preprocessing`, list it in `PREPROCESSING`, and give its name a place in
`methods.EXACT_ALGORITHMS`.
"""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from routing.engine.methods import SearchMethod
from routing.errors import InputError, StorageError, one_of
from routing.network.model import Network
from routing.network.weights import Weights, arc_measures, search_graphs
from routing.search.best_first import Bidirectional
from routing.search.heuristics import MAX_LANDMARKS
from routing.search.hierarchy.contraction import contract
from routing.search.hierarchy.core import with_core
from routing.search.hierarchy.customizable import CchTopology, EarlierCustomization, customize
from routing.search.hierarchy.structure import Hierarchy
from routing.search.hub_labels.building import (
    LabelTooLongError,
    build_hub_labels,
    estimated_hub_count,
)
from routing.search.hub_labels.structure import HUB, MAX_LABEL_SIZE, HubLabels
from routing.search.landmarks import STRATEGIES, Landmarks, build_landmarks
from routing.storage.artifacts import Artifact
from routing.support.arguments import checked_count
from routing.support.jit import timed
from routing.support.memory import release_memory, usable_bytes
from routing.support.progress import progress

DEFAULT_LANDMARK_COUNT = 16
DEFAULT_STRATEGY = "avoid"
_MAX_LANDMARK_BYTES = 8 << 30
_BYTES_PER_LANDMARK_AND_STATE = 8
# If a greater share of the edges has changed, customizing every shortcut is quicker than finding
# those that the changes bear on.
_MAX_CHANGED_SHARE = 0.02


@dataclass(frozen=True)
class Preparation:
    """What a preprocessing cost when it was built, even if it now came from the cache."""

    name: str
    time_s: float
    size_bytes: int
    update_s: float
    """The part of the time that any new weights take again."""

    @classmethod
    def of(cls, artifact: Artifact) -> "Preparation":
        info = artifact.info
        time_s = info.get("shared_s", 0) + info["time_s"]
        size_bytes = info.get("shared_bytes", 0) + artifact.size_bytes
        return cls(info["name"], time_s, size_bytes, info.get("update_s", info["time_s"]))


class WeightedNetwork(Protocol):
    """What preprocessing needs of a `Scenario`."""

    weights: Weights

    @property
    def network(self) -> Network: ...

    def cch_topology(self) -> Artifact | None:
        """The shortcuts that suit any weights, or None if the graph is too dense to have them."""

    def customization_template(self, topology: CchTopology) -> EarlierCustomization | None:
        """A hierarchy for similar weights, whose unchanged shortcuts can be copied."""

    def measured_hierarchy(self) -> tuple[Hierarchy, "Preparation"]:
        """The full hierarchy with its measures, which is built if need be, and what that cost."""


@dataclass(frozen=True)
class Preprocessing(ABC):
    """A kind of preprocessing. The fields of a subclass are its settings."""

    algorithm: ClassVar[str]
    """The name by which users ask for it."""
    record_class: ClassVar[Any]
    """The class of what it builds."""
    is_hierarchy: ClassVar[bool] = False
    """Whether it has upward searches, which many-to-many queries and alternatives use too."""
    survives_slowing: ClassVar[bool] = False
    """Whether it stays valid once roads are closed or slowed."""

    @classmethod
    def with_defaults(cls, network: Network) -> "Preprocessing":
        return cls()

    @property
    def name(self) -> str:
        """The algorithm and its settings, such as "alt-16-avoid"."""
        return "-".join(map(str, [self.algorithm, *asdict(self).values()]))

    @property
    def preference(self) -> tuple[int, ...]:
        """Of several variants in the cache, queries use the one for which this is greatest."""
        return ()

    def build(self, scenario: WeightedNetwork) -> Artifact:
        """Build it, and note what that cost."""
        topology = self._topology(scenario)
        record, time_s = timed(lambda: self._build(scenario, topology and topology.to(CchTopology)))
        artifact = Artifact.of(
            record, name=self.name, algorithm=self.algorithm, settings=asdict(self), time_s=time_s
        )
        if topology:
            artifact.info.update(shared_s=topology.info["time_s"], shared_bytes=topology.size_bytes)
        return artifact

    @classmethod
    @abstractmethod
    def method(cls, record: Any, network: Network, weights: Weights) -> SearchMethod:
        """How to search with what was built."""

    @abstractmethod
    def _build(self, scenario: WeightedNetwork, topology: CchTopology | None) -> tuple[Any, ...]:
        """An instance of `record_class`."""

    def _topology(self, scenario: WeightedNetwork) -> Artifact | None:
        """The topology of a customizable hierarchy, if this kind builds on one."""
        return None


@dataclass(frozen=True)
class Alt(Preprocessing):
    """Landmarks, whose distances give A* a lower bound by the triangle inequality."""

    algorithm, record_class, survives_slowing = "alt", Landmarks, True

    count: int = DEFAULT_LANDMARK_COUNT
    strategy: str = DEFAULT_STRATEGY

    @classmethod
    def with_defaults(cls, network: Network) -> "Alt":
        return cls.checked(network, None, None)

    @classmethod
    def checked(cls, network: Network, count: int | None, strategy: str | None) -> "Alt":
        """A user's settings. None stands for the default, or for as many landmarks as fit."""
        bytes_per_landmark = _BYTES_PER_LANDMARK_AND_STATE * network.turns.state_count
        max_count = max(1, min(MAX_LANDMARKS, _MAX_LANDMARK_BYTES // bytes_per_landmark))
        if count is None:
            count = min(DEFAULT_LANDMARK_COUNT, max_count)
        if strategy is None:
            strategy = DEFAULT_STRATEGY
        return cls(
            checked_count("landmarks", count, most=max_count),
            one_of("landmark strategy", strategy, STRATEGIES),
        )

    @property
    def preference(self) -> tuple[int, ...]:
        return self.count, -STRATEGIES.index(self.strategy)

    @classmethod
    def method(cls, record: Landmarks, network: Network, weights: Weights) -> SearchMethod:
        path_finder = Bidirectional(search_graphs(network, weights), record.heuristic)
        return SearchMethod.of(cls.algorithm, weights, path_finder, record.states)

    def build(self, scenario: WeightedNetwork) -> Artifact:
        # SciPy is imported before the clock starts, since importing is no part of the cost.
        import scipy.sparse.csgraph  # noqa: F401

        return super().build(scenario)

    def _build(self, scenario: WeightedNetwork, topology: CchTopology | None) -> Landmarks:
        both_graphs, penalty = (
            search_graphs(scenario.network, scenario.weights),
            scenario.weights.penalty,
        )
        with progress(f"Choosing {self.count} landmarks", self.count) as advance:
            return build_landmarks(both_graphs, self.count, self.strategy, advance, penalty)


@dataclass(frozen=True)
class Ch(Preprocessing):
    """A contraction hierarchy, with a table of the costs between its highest states."""

    algorithm, record_class, is_hierarchy = "ch", Hierarchy, True

    @classmethod
    def method(cls, record: Hierarchy, network: Network, weights: Weights) -> SearchMethod:
        return SearchMethod.of(cls.algorithm, weights, record, grows_with_distance=False)

    def _topology(self, scenario: WeightedNetwork) -> Artifact | None:
        # Roads have small separators, which nested dissection finds. Any other graph does better
        # with classic contraction, which adds only the shortcuts that its weights need.
        return scenario.cch_topology() if scenario.network.about.has_coordinates else None

    def _build(self, scenario: WeightedNetwork, topology: CchTopology | None) -> Hierarchy:
        network, weights = scenario.network, scenario.weights
        graph = search_graphs(network, weights)[0]
        if topology:
            hierarchy = customize(topology, graph, scenario.customization_template(topology))
            release_memory(topology.fans.nbytes)
            return with_core(hierarchy, topology.core_size)
        with progress("Building the contraction hierarchy", graph.size) as advance:
            return contract(graph, arc_measures(network, weights), advance)


@dataclass(frozen=True)
class Cch(Ch):
    """A customizable hierarchy. It lacks the table, which takes longer to fill than the rest."""

    algorithm = "cch"

    def _topology(self, scenario: WeightedNetwork) -> Artifact | None:
        if topology := scenario.cch_topology():
            return topology
        raise InputError(
            "This graph has no narrow cuts, so a customizable hierarchy would link nearly all its "
            "nodes.",
            "Use 'ch' or 'alt'.",
        )

    def _build(self, scenario: WeightedNetwork, topology: CchTopology | None) -> Hierarchy:
        assert topology
        graph = search_graphs(scenario.network, scenario.weights)[0]
        return customize(topology, graph, scenario.customization_template(topology))


@dataclass(frozen=True)
class Hub(Preprocessing):
    """Hub labels, which hold the result of every upward search in the contraction hierarchy."""

    algorithm, record_class = "hub", HubLabels

    @classmethod
    def method(cls, record: HubLabels, network: Network, weights: Weights) -> SearchMethod:
        return SearchMethod.of(cls.algorithm, weights, record, grows_with_distance=False)

    @staticmethod
    def expected_bytes(scenario: WeightedNetwork) -> int:
        """About how much memory the labels would take. This builds the hierarchy."""
        return estimated_hub_count(scenario.measured_hierarchy()[0]) * HUB.itemsize

    def build(self, scenario: WeightedNetwork) -> Artifact:
        """Its cost includes that of the hierarchy, whether or not that was built before."""
        hierarchy_cost = scenario.measured_hierarchy()[1]
        artifact = super().build(scenario)
        labelling_s = artifact.info["time_s"]
        artifact.info["time_s"] = hierarchy_cost.time_s + labelling_s
        artifact.info["update_s"] = hierarchy_cost.update_s + labelling_s
        return artifact

    def _build(self, scenario: WeightedNetwork, topology: CchTopology | None) -> HubLabels:
        hierarchy, size_bytes = scenario.measured_hierarchy()[0], self.expected_bytes(scenario)
        hint = "Use 'ch', which needs far less."
        if size_bytes > (free_bytes := usable_bytes()):
            raise StorageError(
                f"Hub labels would take about {size_bytes / 1e9:.1f} GB of memory, and "
                f"{free_bytes / 1e9:.1f} GB are free.",
                hint,
            )
        try:
            if scenario.network.max_seeds > MAX_LABEL_SIZE:  # A seed's number has 16 bits too.
                raise LabelTooLongError
            with progress("Building hub labels", len(hierarchy.rank)) as advance:
                return build_hub_labels(hierarchy, size_bytes // HUB.itemsize, advance)
        except LabelTooLongError:
            raise StorageError(
                f"In this graph, a hub label would have over {MAX_LABEL_SIZE:,} hubs.", hint
            ) from None


PREPROCESSING: dict[str, type[Preprocessing]] = {
    kind.algorithm: kind for kind in (Hub, Ch, Cch, Alt)
}
"""By algorithm, the quickest to search first."""

PREPROCESSING_USED = PREPROCESSING | {"astar-ch": Ch}
"""By each algorithm that needs any. A* with a hierarchy has none of its own."""


def chosen_preprocessing(
    network: Network, algorithm: str, landmarks: int | None, strategy: str | None
) -> Preprocessing:
    """What the arguments of `Router.prepare` ask for."""
    kind = PREPROCESSING_USED[one_of("preprocessing", algorithm, sorted(PREPROCESSING_USED))]
    if kind is Alt:
        return Alt.checked(network, landmarks, strategy)
    for setting, value in (("landmarks", landmarks), ("strategy", strategy)):
        if value is not None:
            raise InputError(
                f"{setting} is a setting of 'alt', not of '{kind.algorithm}'.", "Leave it out."
            )
    return kind()


def earlier_customization(
    scenario: WeightedNetwork, topology: CchTopology, old: Weights, hierarchy: Hierarchy
) -> EarlierCustomization | None:
    """A hierarchy for the `old` weights as a template for a scenario, if the two are alike."""
    network, new = scenario.network, scenario.weights
    is_edge_changed = old.edge != new.edge
    if (
        (old.per_cost, old.penalty) != (new.per_cost, new.penalty)
        or np.count_nonzero(is_edge_changed) > _MAX_CHANGED_SHARE * len(is_edge_changed)
        or not np.array_equal(hierarchy.rank, topology.rank)
        or not np.array_equal(hierarchy.first_link, topology.first_link)
    ):
        return None
    is_arc_changed = is_edge_changed[network.turns.arc_edge]
    if old.turn is not new.turn:
        is_arc_changed |= old.turn != new.turn
    return EarlierCustomization(hierarchy, np.flatnonzero(is_arc_changed))
