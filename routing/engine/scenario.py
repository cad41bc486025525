"""A network under one set of weights, with the preprocessing for those."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.engine.engine import Engine
from routing.engine.methods import ALGORITHMS, SearchMethod
from routing.engine.network_view import NetworkView
from routing.engine.preprocessing import KINDS, Preprocessing
from routing.errors import InputError, one_of
from routing.network.changes.reweighing import EdgeOverrides
from routing.network.model import Network
from routing.network.weights import Weights, arc_measures, graphs, weigh
from routing.search.algorithms import BEST_FIRST_ALGORITHMS, rule_for
from routing.search.best_first import Bidirectional, Unidirectional
from routing.search.graph import INFINITY
from routing.search.heuristics import CHORD, ZERO_HEURISTIC
from routing.search.hierarchy.customizable import CchTopology, Template
from routing.search.hierarchy.query import LinkMeasures, measured
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.support.arrays import Array, owners
from routing.support.digests import content_digest
from routing.support.jit import pinned

if TYPE_CHECKING:
    import geopandas

_REMEMBERED_CHANGES = 8
_MOST_CHANGED_SHARE = 0.02  # of the edges, for weighing only the links above them

# Effort is counted in searches of the whole graph. These ratios are much the same for any size.
_ASTAR_EFFORT = 0.3
_CUSTOMIZING_EFFORT, _SKELETON_EFFORT, _CONTRACTING_EFFORT = 1, 30, 150
_TRIPS_TO_REPAY_CORE = 5000
_STATES_MEASURED_PER_TRIP = 100  # measuring their links takes as long as unpacking one path
_LEAST_SETTLED = 500_000  # less takes no time to speak of, and is not worth compiling anything for


class Prepared(NamedTuple):
    part: Artifact
    built: Any


class Scenario:
    def __init__(
        self,
        engine: Engine,
        weights: Weights,
        shelf: ArtifactCache | None = None,
        parent: "Scenario | None" = None,
    ) -> None:
        """`parent` is the one that was changed into this, on the same engine."""
        self.engine, self.weights, self._parent = engine, weights, parent
        self.floor: Scenario | None = None
        """One in which no edge weighs more than here."""
        self.is_eager = False
        """Whether its first route is worth a hierarchy."""
        self._settled = 0
        self._shelf = shelf or ArtifactCache({})
        self._prepared: dict[str, Prepared | None] = {}
        self._methods: dict[str, SearchMethod] = {}
        self._recent: dict[Hashable, Scenario] = {}
        self._lock = threading.Lock()
        source = engine.source.path if engine.source else None
        network, is_pushed = engine.network, weights.access.is_pushed
        if network.about.timed_rules and not np.array_equal(is_pushed, network.edges.is_pushed):
            network = pinned(network._replace(edges=network.edges._replace(is_pushed=is_pushed)))
        self.network_view = NetworkView(
            network,
            engine.nodes,
            weights.metric,
            weights.per_cost,
            source,
            levels=weights.access.level,
            weights=weights,
        )

    @classmethod
    def of(cls, engine: Engine, shelf: ArtifactCache) -> "Scenario":
        for name, part in list(shelf.parts.items()):
            kind = KINDS.get(part.info.get("algorithm", ""))
            if kind and not part.is_current(kind.record):
                del shelf.parts[name]  # another release saved it, and it can be built again
        scenario = cls(engine, shelf.parts["weights"].to(Weights), shelf)
        emptied = [name for name, part in shelf.parts.items() if not part.arrays]
        for saved in list(map(shelf.parts.pop, emptied)):
            scenario._build_again(saved)
        return scenario

    def _build_again(self, saved: Artifact) -> None:
        """It keeps the figures of its first build."""
        recipe = KINDS[saved.info["algorithm"]]()
        self._shelf.get(recipe.name, lambda: recipe.build(self)._replace(info=saved.info))
        self.prepare(recipe)

    @property
    def network(self) -> Network:
        return self.engine.network

    @cached_property
    def unchanged(self) -> "Scenario":
        """One in which no road is closed."""
        if self.floor and not self.floor.weights.has_closures:
            return self.floor
        return Scenario(
            self.engine, weigh(self.network, self.weights.metric, access=self.weights.access)
        )

    @cached_property
    def pinned_weights(self) -> Weights:
        return pinned(self.weights)

    def cch_topology(self) -> Artifact | None:
        return self.engine.cch_topology()

    def template(self, cch_topology: CchTopology) -> Template | None:
        """The nearest hierarchy that there is on this skeleton, unless too much has changed."""
        scenario: Scenario | None = self
        while scenario and not (prepared := scenario.prepared("cch") or scenario.prepared("ch")):
            scenario = scenario._parent
        if not scenario or not prepared:
            return None
        old, new = scenario.weights, self.weights
        is_changed = old.edge != new.edge
        if (
            (old.per_cost, old.penalty) != (new.per_cost, new.penalty)
            or np.count_nonzero(is_changed) > _MOST_CHANGED_SHARE * len(is_changed)
            or not np.array_equal(prepared.built.rank, cch_topology.rank)
            or not np.array_equal(prepared.built.first_link, cch_topology.first_link)
        ):
            return None
        is_changed = is_changed[self.network.turns.arc_edge]
        if old.turn is not new.turn:
            is_changed |= old.turn != new.turn
        return Template(prepared.built, np.flatnonzero(is_changed))

    def parts(self) -> dict[str, Artifact]:
        """With these, `of` makes the same scenario again."""
        found = (self.prepared(algorithm) for algorithm in KINDS)
        preprocessing = {own.part.info["name"]: own.part for own in found if own}
        return {"weights": Artifact.of(self.weights), **preprocessing}

    def saved_parts(self) -> dict[str, Artifact]:
        """Also the engine's. A hierarchy that follows from its order is left without arrays."""
        parts = self.engine.parts() | self.parts()
        for name, part in parts.items():
            if "shared_s" in part.info and "order" in parts:
                parts[name] = part._replace(arrays={})
        return parts

    def with_weights(self, weights: Weights) -> "Scenario":
        """One that is meant to be kept, and asked many questions."""
        # It keeps only the root alive, so that a loop of changes piles nothing up.
        is_prepared = self.prepared("ch") or self.prepared("cch")
        child = Scenario(self.engine, weights, parent=self._root)
        child.is_eager = bool(self.is_eager or is_prepared)
        floor = self._root.weights
        if floor.per_cost == weights.per_cost and (weights.edge >= floor.edge).all():
            child.floor = self._root
        return child

    def with_overrides(self, overrides: EdgeOverrides) -> "Scenario":
        scenario = self.derived(overrides.key, lambda: overrides.applied_to(self.weights))
        scenario.floor = self
        return scenario

    def derived(self, key: Hashable, weigh: Callable[[], Weights]) -> "Scenario":
        """For one query. The last few are remembered, since the next may well be the same."""
        with self._lock:
            scenario = self._recent.pop(key, None)
        scenario = scenario or Scenario(self.engine, weigh(), parent=self)
        with self._lock:
            self._recent[key] = scenario
            if len(self._recent) > _REMEMBERED_CHANGES:
                del self._recent[next(iter(self._recent))]
        return scenario

    @cached_property
    def by_time(self) -> "Scenario":
        """The same roads and speeds, where the cost of a way is nothing but its duration."""
        old = self.weights
        if old.unit == "s" and not old.has_preferences:
            return self
        self.require_durations()
        costs = np.where(old.edge < INFINITY, old.duration_s, np.inf)
        weights = weigh(self.network, "time", costs, old.duration_s, access=old.access)
        return Scenario(self.engine, weights)

    @cached_property
    def edges(self) -> "geopandas.GeoDataFrame":
        """As `Router.edges`, and not to be changed."""
        from routing.services.export.edges import open_edges

        return open_edges(self.network_view, self.weights, ())

    def require_durations(self) -> None:
        weights = self.weights
        if (
            not self.network.about.is_from_osm
            and np.isnan(weights.duration_s[weights.edge < INFINITY]).any()
        ):
            raise InputError(
                "This graph lacks travel times. Give its edges travel_time, in seconds."
            )

    def prepared(self, algorithm: str) -> Prepared | None:
        """The preprocessing that queries use. It starts as the best that was built before."""
        kind = KINDS[algorithm]
        if algorithm not in self._prepared:
            parts = self._shelf.find_all(algorithm)
            best = max(parts, key=lambda part: kind(**part.info["settings"]).merit, default=None)
            self._prepared.setdefault(algorithm, best and Prepared(best, best.to(kind.record)))
        own = self._prepared[algorithm]
        if own is None and self.floor and kind.survives_slowing:
            return self.floor.prepared(algorithm)
        return own

    def prepare(self, recipe: Preprocessing) -> Prepared:
        """Build it, or fetch it from the cache, and use it from now on."""
        part = self._shelf.get(recipe.name, lambda: recipe.build(self))
        self._prepared[recipe.algorithm] = prepared = Prepared(part, part.to(recipe.record))
        for scenario in (self, *self._recent.copy().values()):
            scenario._methods = {}
        return prepared

    def trial(self, recipe: Preprocessing) -> tuple[SearchMethod, Artifact]:
        """Preprocessing that is neither kept nor used by later queries."""
        part = self._shelf.find(recipe.name) or recipe.build(self)
        return recipe.method(part.to(recipe.record), self.network, self.weights), part

    def method(
        self, algorithm: str, bound_weight: float | None = None, beam_width: int | None = None
    ) -> SearchMethod:
        """What a name stands for. Naming a kind of preprocessing prepares it if need be."""
        if bound_weight is not None or beam_width is not None:
            return self._new_method(algorithm, bound_weight, beam_width)
        try:
            return self._methods[algorithm]
        except (KeyError, TypeError):
            method = self._methods[algorithm] = self._new_method(algorithm, None, None)
            return method

    def note_search(self, settled: int) -> None:
        """Hears of each search that `auto` chose and that had no hierarchy.

        One is built once such searches have cost as much as that would, so the whole takes at most
        twice as long as if the number of queries had been known.
        """
        self._settled += settled
        if self.repays_hierarchy(self._settled):
            self._hierarchy(0)

    def method_for_trips(self, count: int) -> SearchMethod:
        """The quickest for so many trips, preprocessing included."""
        if count * _ASTAR_EFFORT > self._hierarchy_effort():
            method = self._hierarchy(count)
            is_many = count * _STATES_MEASURED_PER_TRIP > self.network.turns.state_count
            return self.measured_method(method.name) if is_many else method
        return self.method("auto")

    def method_for_rows(self, rows: int, columns: int) -> SearchMethod:
        """Likewise for a matrix."""
        if min(rows, columns) > self._hierarchy_effort():
            return self.measured_hierarchy()
        return self.method("bidirectional")

    def repays_hierarchy(self, saved_states: float) -> bool:
        """Whether a job that it would spare settling so many states is worth one."""
        return bool(saved_states > self._hierarchy_effort() * self.network.turns.state_count)

    @cached_property
    def tree_method(self) -> SearchMethod:
        """A hierarchy that has an elimination tree."""
        prepared = self.prepared("ch")
        return self.method("ch" if prepared and len(prepared.built.parent) else "cch")

    @cached_property
    def junction_of_rank(self) -> Array:
        """In `tree_method`."""
        junctions = np.empty(self.network.turns.state_count, np.int32)
        junctions[self.tree_method.searcher.rank] = owners(self.network.turns.first_state)
        return junctions

    def measured_hierarchy(self) -> SearchMethod:
        return self.measured_method(self._hierarchy(0).name)

    def measured_method(self, algorithm: str) -> SearchMethod:
        """As `method`, but a hierarchy knows the length and duration of its links."""
        method = self.method(algorithm)
        if method.uses_hierarchy and len(method.searcher.measures) < len(method.searcher.other):
            hierarchy = method.searcher

            def measure() -> Artifact:
                of_arcs = arc_measures(self.network, self.weights)
                return Artifact.of(LinkMeasures(measured(hierarchy, of_arcs).measures))

            # They fit only the links of this very order.
            part = self._shelf.get(f"measures-{content_digest(hierarchy.rank.data)}", measure)
            hierarchy = hierarchy._replace(measures=part.to(LinkMeasures).measures)
            method = self._methods[algorithm] = SearchMethod.of(algorithm, self.weights, hierarchy)
        return method

    @property
    def _root(self) -> "Scenario":
        return self._parent._root if self._parent else self

    def _hierarchy_effort(self) -> float:
        if self.is_eager or self.prepared("ch") or self.prepared("cch"):
            return 0
        if self.engine.has_cch_topology:
            return _CUSTOMIZING_EFFORT
        effort = _SKELETON_EFFORT if self.network.about.has_coordinates else _CONTRACTING_EFFORT
        return max(effort, _LEAST_SETTLED / max(1, self.network.turns.state_count))

    def _hierarchy(self, trip_count: int) -> SearchMethod:
        """The kind that suits so many trips. Weights that will be cached get the quicker one."""
        can_customize = self.engine.has_cch_topology or (
            self.network.about.has_coordinates and self.cch_topology()
        )
        is_passing = self._parent or self.is_eager or self.prepared("cch")
        if (
            can_customize
            and is_passing
            and trip_count < _TRIPS_TO_REPAY_CORE
            and not self.prepared("ch")
        ):
            return self.method("cch")
        return self.method("ch")

    def _new_method(
        self, algorithm: str, bound_weight: float | None, beam_width: int | None
    ) -> SearchMethod:
        network, weights = self.network, self.weights
        name = one_of("algorithm", algorithm, ALGORITHMS)
        if name == "auto":
            name = next(filter(self.prepared, KINDS), "astar")
            if self.is_eager and name not in ("ch", "cch"):
                name = self._hierarchy(0).name
        rule = rule_for(name, bound_weight, beam_width)
        if kind := KINDS.get(name):
            builder = self
            while builder.floor and kind.survives_slowing:
                builder = builder.floor
            prepared = self.prepared(name) or builder.prepare(kind.usual(network))
            return kind.method(prepared.built, network, weights)
        if name == "bidirectional":
            return SearchMethod.of(name, weights, Bidirectional(graphs(network, weights)))
        bound = ZERO_HEURISTIC
        if BEST_FIRST_ALGORITHMS[name].uses_bound:
            bound = bound._replace(
                kind=CHORD, scale=weights.per_distance, positions=network.positions
            )
        return SearchMethod.of(
            name, weights, Unidirectional(graphs(network, weights)[0], bound, rule)
        )
