"""A network under one set of weights, with the preprocessing for those."""

import threading
from collections.abc import Hashable
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, one_of, quoted
from routing.jit import pinned
from routing.network.model import Network
from routing.network.weights import Weights, graphs, weigh
from routing.query.changes import Changes
from routing.query.engine import Engine
from routing.query.methods import ALGORITHMS, Method
from routing.query.preprocessing import KINDS, Alt, Ch, Preprocessing
from routing.results.basis import Basis
from routing.search.best_first import OneWay, TwoWay
from routing.search.bounds import CHORD, NO_BOUND
from routing.search.customizable import Skeleton
from routing.search.family import FAMILY, rule_for
from routing.search.graph import INFINITY
from routing.storage.cache import Shelf
from routing.storage.parts import Part

MAX_SNAP_M = 1000.0

_REMEMBERED_CHANGES = 4
# Effort is counted in searches of the whole graph. These ratios are much the same for any size.
_ASTAR_EFFORT, _LANDMARKS_EFFORT, _HIERARCHY_EFFORT = 0.3, 40, 150


class Prepared(NamedTuple):
    part: Part
    built: Any


class Scenario:
    def __init__(
        self, engine: Engine, weights: Weights, shelf: Shelf, floor: "Scenario | None" = None
    ) -> None:
        """`floor` is one in which no edge weighs more than here."""
        self.engine, self.weights, self.floor = engine, weights, floor
        self._shelf = shelf
        self._prepared: dict[str, Prepared | None] = {}
        self._methods: dict[str, Method] = {}
        self._recent: dict[Hashable, Scenario] = {}
        self._lock = threading.Lock()
        source = engine.source.path if engine.source else None
        self.basis = Basis(engine.network, engine.nodes, weights.metric, weights.per_cost, source)

    @classmethod
    def of(cls, engine: Engine, shelf: Shelf) -> "Scenario":
        for name, part in list(shelf.parts.items()):
            kind = KINDS.get(part.info.get("algorithm", ""))
            if kind and not part.is_current(kind.record):
                del shelf.parts[name]  # another release saved it, and it can be built again
        return cls(engine, shelf.parts["weights"].to(Weights), shelf)

    @property
    def network(self) -> Network:
        return self.engine.network

    @cached_property
    def unchanged(self) -> "Scenario":
        """One in which no road is closed."""
        if self.floor and not self.floor.weights.has_closures:
            return self.floor
        return Scenario(self.engine, weigh(self.network, self.weights.metric), Shelf({}))

    @cached_property
    def pinned_weights(self) -> Weights:
        return pinned(self.weights)

    def skeleton(self) -> Skeleton | None:
        return self.engine.skeleton()

    def parts(self) -> dict[str, Part]:
        """With these, `of` makes the same scenario again."""
        found = (self.prepared(algorithm) for algorithm in KINDS)
        preprocessing = {own.part.info["name"]: own.part for own in found if own}
        return {"weights": Part.of(self.weights), **preprocessing}

    def changed(self, changes: Changes) -> "Scenario":
        """With some roads closed or slowed. The last few are remembered."""
        with self._lock:
            scenario = self._recent.pop(changes.key, None)
        if scenario is None:
            weights = changes.applied_to(self.network, self.weights)
            scenario = Scenario(self.engine, weights, Shelf({}), self.floor or self)
        with self._lock:
            self._recent[changes.key] = scenario
            if len(self._recent) > _REMEMBERED_CHANGES:
                del self._recent[next(iter(self._recent))]
        return scenario

    @cached_property
    def by_time(self) -> "Scenario":
        """The same roads and speeds, where the cost of a way is nothing but its duration."""
        old = self.weights
        if old.unit == "s" and not old.has_preferences:
            return self
        is_open = old.edge < INFINITY
        if np.isnan(old.duration_s[is_open]).any():
            raise InputError(
                "This graph lacks travel times. Give its edges travel_time, in seconds."
            )
        costs = np.where(is_open, old.duration_s, np.inf)
        weights = weigh(self.network, "time", costs, old.duration_s)
        return Scenario(self.engine, weights._replace(avoided_flags=old.avoided_flags), Shelf({}))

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

    def trial(self, recipe: Preprocessing) -> tuple[Method, Part]:
        """Preprocessing that is neither kept nor used by later queries."""
        part = self._shelf.find(recipe.name) or recipe.build(self)
        return recipe.method(part.to(recipe.record), self.network, self.weights), part

    def method(
        self, algorithm: str, bound_weight: float | None = None, beam_width: int | None = None
    ) -> Method:
        """What a name stands for. Naming a kind of preprocessing prepares it if need be."""
        if bound_weight is not None or beam_width is not None:
            return self._new_method(algorithm, bound_weight, beam_width)
        try:
            return self._methods[algorithm]
        except (KeyError, TypeError):
            method = self._methods[algorithm] = self._new_method(algorithm, None, None)
            return method

    def method_for_trips(self, count: int) -> Method:
        """The quickest for so many trips, preprocessing included."""
        if count * _ASTAR_EFFORT > _HIERARCHY_EFFORT:
            return self.method(Ch.algorithm)
        if self.floor and count * _ASTAR_EFFORT > _LANDMARKS_EFFORT:
            return self.method(Alt.algorithm)
        return self.method("auto")

    def method_for_rows(self, count: int) -> Method:
        """Likewise for a matrix whose shorter side has so many ends."""
        if count > _HIERARCHY_EFFORT or self.prepared(Ch.algorithm):
            return self.method(Ch.algorithm)
        return self.method("bidirectional")

    def _new_method(
        self, algorithm: str, bound_weight: float | None, beam_width: int | None
    ) -> Method:
        network, weights = self.network, self.weights
        name = one_of("algorithm", algorithm, ALGORITHMS)
        if name == "auto":
            name = next(filter(self.prepared, KINDS), "astar")
        rule = rule_for(name, bound_weight, beam_width)
        if kind := KINDS.get(name):
            builder = self.floor if self.floor and kind.survives_slowing else self
            prepared = self.prepared(name) or builder.prepare(kind())
            return kind.method(prepared.built, network, weights)
        if name == "bidirectional":
            return Method.of(name, weights, TwoWay(graphs(network, weights)))
        bound = NO_BOUND
        if FAMILY[name].uses_bound:
            bound = bound._replace(
                kind=CHORD, scale=weights.per_distance, positions=network.positions
            )
        return Method.of(name, weights, OneWay(graphs(network, weights)[0], bound, rule))


class Job(NamedTuple):
    """What all trips of one call share."""

    scenario: Scenario
    limit_m: float
    """For snapping."""
    connectors: bool

    def with_options(
        self, avoid: Any, close: Any, slow: Any, max_snap_m: float | None, connectors: bool | None
    ) -> "Job":
        """What is None stays as it is."""
        if avoid is close is slow is max_snap_m is connectors is None:
            return self
        scenario, limit_m, walks = self
        if avoid is not None or close is not None or slow is not None:
            changes = scenario.engine.edge_finder.changes(avoid, close, slow)
            scenario = scenario.changed(changes) if changes else scenario
        if max_snap_m is not None:
            if not (isinstance(max_snap_m, Real) and float(max_snap_m) >= 0):
                raise InputError(
                    f"The snap limit is {quoted(max_snap_m)}. Give a distance in metres."
                )
            limit_m = min(float(max_snap_m), 1e9)
        if connectors is not None:
            if not isinstance(connectors, bool | np.bool_):
                raise InputError(f"connectors is {quoted(connectors)}. Give True or False.")
            if connectors and not scenario.weights.unit:
                raise InputError(
                    f"The way to the road cannot be counted in {quoted(scenario.weights.metric)}. "
                    "Leave connectors out, or weigh the graph by travel_time or length."
                )
            walks = bool(connectors)
        return Job(scenario, limit_m, walks)
