"""A network under one set of weights, with the preprocessing for those."""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.engine.engine import Engine
from routing.engine.forced_penalties import ForcedPenalties, ReducedGraph, find_forced_penalties
from routing.engine.methods import SearchMethod
from routing.engine.preprocessing import (
    PREPROCESSING,
    Ch,
    Hub,
    Preparation,
    Preprocessing,
    earlier_customization,
)
from routing.engine.timeline import USUAL, Period, Timeline
from routing.engine.weight_bounds import WeightBounds
from routing.errors import InputError
from routing.network.changes.reweighing import EdgeOverrides
from routing.network.changes.summary import NO_CHANGES, ChangeSummary
from routing.network.hourly_speeds import HourlySpeeds
from routing.network.model import Access, Network
from routing.network.sections import with_cost_shares
from routing.network.weights import (
    Weights,
    arc_measures,
    edge_costs,
    weigh,
    with_closed_parts,
)
from routing.search.graph import INFINITY
from routing.search.hierarchy.customizable import CchTopology, EarlierCustomization
from routing.search.hierarchy.measures import LinkMeasures, with_measures
from routing.search.hierarchy.structure import Hierarchy
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.support.arrays import Array, rows_of_items
from routing.support.digests import content_digest
from routing.support.jit import pinned

if TYPE_CHECKING:
    import geopandas

_REMEMBERED_VARIANTS = 8
# Weighing edges again, as each of a user's changes does, may round them by this much.
_ROUNDING_WEIGHT = 2


class Prepared(NamedTuple):
    """A preprocessing that has been built: as it is stored, and as it is searched."""

    artifact: Artifact
    record: Any


class Scenario:
    """An engine under one set of weights. A closure or a time of day gives another scenario.

    `planner` chooses how a scenario is searched, and keeps its notes in the public attributes.
    """

    def __init__(
        self,
        engine: Engine,
        weights: Weights,
        artifacts: ArtifactCache | None = None,
        parent: "Scenario | None" = None,
        timeline: Timeline | None = None,
        period: Period | None = None,
        changes: ChangeSummary | None = None,
    ) -> None:
        self.engine, self.weights = engine, weights
        self.parent = parent
        """The scenario on the same engine that was changed into this one."""
        self.timeline: Timeline = timeline or (parent.timeline if parent else Timeline(engine))
        """The router's speeds by the hour and its timed rules, which its variants share."""
        self.period = period
        """The period of the parent that this stands for, if `during` has made it."""
        self.lower_bound: Scenario | None = None
        """A scenario in which no edge weighs more than here, so that its landmarks stay valid."""
        self.is_temporary = parent is not None
        """Whether its weights are for a few queries, so that long preprocessing would not pay."""
        self.wants_hierarchy = False
        """Whether even its first route is worth a hierarchy, because its parent had one."""
        self.effort_without_hierarchy = 0.0
        """How much effort a hierarchy would have saved its queries so far."""
        self.effort_without_labels = 0.0
        """How much effort hub labels would have saved its batches and matrices so far."""
        self.methods: dict[Hashable, SearchMethod] = {}
        """The algorithms that have been set up, by the name and the directions asked for."""
        self.edge_table: geopandas.GeoDataFrame | None = None
        """`Router.edges`, once a query has needed it. Nobody may change it."""
        self.changes: ChangeSummary = changes or (parent.changes if parent else NO_CHANGES)
        """How the user has changed the roads, in words."""
        self.network_view = engine.view_under(weights)._replace(
            has_unused_hours=self.timeline.speeds is not None and period is None,
            changes=self.changes,
        )
        self._artifacts = artifacts or ArtifactCache({})
        self._prepared: dict[str, Prepared | None] = {}
        self.last_named_overrides: tuple[object, EdgeOverrides | None] = None, None
        """The roads that a query last avoided and closed by name, and what those stand for."""
        self._variants: dict[Hashable, Scenario] = {}
        self._junction_of_rank: Array | None = None
        self._reduced_graphs: dict[int, ReducedGraph] = {}
        self._lock = threading.Lock()

    @property
    def network(self) -> Network:
        return self.engine.network

    @cached_property
    def pinned_weights(self) -> Weights:
        return pinned(self.weights._replace(access=self._pinned_access))

    @cached_property
    def _pinned_access(self) -> Access:
        """A closure leaves this part of the weights as it is, so it need not be pinned again."""
        if self.parent and self.parent.weights.access is self.weights.access:
            return self.parent._pinned_access
        return pinned(self.weights.access)

    @cached_property
    def has_user_costs(self) -> bool:
        """Whether the user has said what some edges cost. `Router.with_changes` sets it."""
        if self.parent:
            return self.parent.has_user_costs
        saved = self._artifacts.artifacts.get("weights")
        if saved and "has_user_costs" in saved.info:
            return bool(saved.info["has_user_costs"])
        # Format 2 does not record it, but it shows wherever a cost has changed and no speed has.
        weights, network = self.weights, self.network
        if not weights.has_preferences or not network.about.is_from_osm:
            return weights.has_preferences
        is_comparable = (weights.edge < INFINITY) & (weights.duration_s == network.edges.duration_s)
        usual = weigh(network, weights.metric).edge
        return bool((np.abs(weights.edge - usual)[is_comparable] > _ROUNDING_WEIGHT).any())

    @cached_property
    def weight_bounds(self) -> WeightBounds:
        return WeightBounds(self.weights)

    @cached_property
    def forced_penalties(self) -> ForcedPenalties:
        parent, weights = self.parent, self.weights
        # Speeds alone change no penalty.
        is_alike = parent and parent.weights.turn is weights.turn and not weights.has_closures
        if parent and is_alike and not parent.weights.has_closures:
            return parent.forced_penalties

        def find() -> Artifact:
            return Artifact.of(find_forced_penalties(self.network, self.weights))

        return self._artifacts.get("forced-penalties", find).to(ForcedPenalties)

    def reduced_graph(self, direction: int) -> ReducedGraph:
        """The pinned graph for a search that stops early. `forced_penalties.py` explains it."""
        if direction not in self._reduced_graphs:
            graph = ReducedGraph.of(self.network, self.weights, self.forced_penalties, direction)
            self._reduced_graphs[direction] = pinned(graph)
        return self._reduced_graphs[direction]

    def require_durations(self) -> None:
        """Raise an `InputError` if this is an imported graph without travel times."""
        if self.network.about.is_from_osm:
            return
        if np.isnan(self.weights.duration_s[self.weights.edge < INFINITY]).any():
            raise InputError(
                "This graph lacks travel times.",
                "For a DIMACS or TNTP file, give --time-unit (time_unit), such as min or '0.1 s'. "
                "In NetworkX, give the edges travel_time, in seconds. Or set speeds, as in "
                "with_changes(speed_kph=50).",
            )

    # Other weights on the same engine.

    def with_weights(
        self,
        weights: Weights,
        speeds: HourlySpeeds | None = None,
        changes: ChangeSummary | None = None,
    ) -> "Scenario":
        """A scenario that is meant to be kept, and asked many questions."""
        # It keeps only the root alive, so that a loop of changes piles nothing up.
        root = self._root
        timeline, changes = Timeline(self.engine, speeds), changes or self.changes
        child = Scenario(self.engine, weights, parent=root, timeline=timeline, changes=changes)
        child.wants_hierarchy = self.wants_hierarchy or self.prepared_hierarchy() is not None
        child.has_user_costs = self.has_user_costs
        if root.weights.per_cost == weights.per_cost and (weights.edge >= root.weights.edge).all():
            child.lower_bound = root
        return child

    def with_overrides(self, overrides: EdgeOverrides, notices: Sequence[str] = ()) -> "Scenario":
        """A variant in which some roads are avoided, closed or slowed, which gave these notices."""
        scenario = self.variant(
            (overrides.key, *notices),
            lambda: overrides.applied_to(self.weights),
            lambda: self.changes.followed_by(overrides.changes(self.engine.edge_index), notices),
        )
        scenario.lower_bound = self
        return scenario

    def during(self, period: Period) -> "Scenario":
        """The same roads with the speeds and the rules of a period."""

        def make() -> Scenario:
            factors = self.timeline.duration_factors(self.weights, period)
            weights = self.timeline.with_factors(self.weights_under_rules(period), factors)
            scenario = Scenario(self.engine, weights, parent=self, period=period)
            if weights is self.weights:  # So it can share whatever has been prepared.
                scenario._artifacts, scenario._prepared = self._artifacts, self._prepared
                scenario.wants_hierarchy = self.wants_hierarchy
                scenario.is_temporary = self.is_temporary
            return scenario

        return self.timeline.remembered((self, period), make, Scenario.size_bytes)

    def size_bytes(self) -> int:
        """About how much memory a period takes, with its preprocessing, beyond its parent's."""
        if self.parent and self.weights is self.parent.weights:
            return 0
        artifacts = self._artifacts.artifacts.copy().values()
        weight_bytes = self.weights.edge.nbytes + self.weights.duration_s.nbytes
        return int(weight_bytes) + sum(
            array.nbytes
            for artifact in artifacts
            for name, array in artifact.arrays.items()
            if name not in CchTopology._fields  # All hierarchies share those.
        )

    def weights_under_rules(self, period: Period) -> Weights:
        """The weights with a period's bans, but still with the usual speeds."""
        if period.rules == USUAL.rules:
            return self.weights
        return self.timeline.remembered(
            (self, period.rules),
            lambda: self.timeline.weights_under_rules(self.weights, period),
            lambda weights: Artifact.of(weights).size_bytes,
        )

    @property
    def without_time(self) -> "Scenario":
        """The scenario of which this is a period, or else this one."""
        return self.parent if self.parent and self.period else self

    def variant(
        self,
        key: Hashable,
        make_weights: Callable[[], Weights],
        make_changes: Callable[[], ChangeSummary] | None = None,
    ) -> "Scenario":
        """A scenario for one query. The last few are remembered, as the next may be the same."""
        with self._lock:
            scenario = self._variants.pop(key, None)
        if scenario is None:
            changes = make_changes() if make_changes else None
            scenario = Scenario(self.engine, make_weights(), parent=self, changes=changes)
        with self._lock:
            self._variants[key] = scenario
            if len(self._variants) > _REMEMBERED_VARIANTS:
                del self._variants[next(iter(self._variants))]
        return scenario

    def forget_variants(self) -> None:
        """Let go of the variants. They refer back to this scenario, and so would keep it alive."""
        variants, self._variants = self._variants, {}
        self.timeline.forget()
        for variant in list(variants.values()):
            variant.forget_variants()

    @cached_property
    def without_closures(self) -> "Scenario":
        """A scenario in which no road is closed."""
        if self.lower_bound and not self.lower_bound.weights.has_closures:
            return self.lower_bound
        weights = weigh(self.network, self.weights.metric, access=self.weights.access)
        return Scenario(self.engine, weights)

    @property
    def by_time(self) -> "Scenario":
        """The same roads and speeds, where the cost of a path is nothing but its duration."""
        if self.weights.unit == "s" and not self.weights.has_preferences:
            return self
        if self.period:
            return self.without_time.by_time.during(self.period)
        return self._without_preferences

    @property
    def for_questions_about_time(self) -> "Scenario":
        """`by_time`, unless the user has chosen to minimise something else."""
        return self.by_time if self.weights.unit == "s" and not self.has_user_costs else self

    @property
    def for_trips_at_a_time(self) -> "Scenario":
        """Where a motor vehicle has speeds by the hour, `for_questions_about_time`.

        If its preferences were weighed against those speeds, a later departure might switch to a
        quicker way that it shuns, and arrive earlier. See `Timeline.costs_follow_speeds`.
        """
        has_hours = self.timeline.speeds is not None and self.network.about.has_motor
        return self.for_questions_about_time if has_hours else self

    @cached_property
    def _without_preferences(self) -> "Scenario":
        self.require_durations()
        old = self.weights
        costs = np.where(np.isfinite(edge_costs(old)), old.duration_s, np.inf)
        weights = weigh(self.network, "time", costs, old.duration_s, access=old.access)
        weights = with_closed_parts(weights, old.closed_parts)
        sections = with_cost_shares(old.sections, old.sections["duration"])
        weights = weights._replace(unslowed_duration_s=old.unslowed_duration_s, sections=sections)
        scenario = Scenario(self.engine, weights, timeline=self.timeline, changes=self.changes)
        scenario.is_temporary, scenario.forced_penalties = True, self.forced_penalties
        return scenario

    @property
    def _root(self) -> "Scenario":
        return self.parent._root if self.parent else self

    # Preprocessing.

    def prepared(self, algorithm: str) -> Prepared | None:
        """The preprocessing that queries use. At first it is the best one in the cache."""
        kind = PREPROCESSING[algorithm]
        if algorithm not in self._prepared:
            best = max(
                self._artifacts.find_all(algorithm),
                key=lambda artifact: kind(**artifact.info["settings"]).preference,
                default=None,
            )
            self._prepared.setdefault(
                algorithm, best and Prepared(best, best.to(kind.record_class))
            )
        prepared = self._prepared[algorithm]
        if prepared is None and self.lower_bound and kind.survives_slowing:
            return self.lower_bound.prepared(algorithm)
        return prepared

    def prepared_hierarchy(self) -> Prepared | None:
        """The quickest hierarchy that has been built for these weights."""
        for algorithm, kind in PREPROCESSING.items():
            if kind.is_hierarchy and (prepared := self.prepared(algorithm)):
                return prepared
        return None

    def prepare(self, preprocessing: Preprocessing) -> Prepared:
        """Build it, or fetch it from the cache, and use it from now on."""
        artifact = self._artifacts.get(preprocessing.name, lambda: preprocessing.build(self))
        prepared = Prepared(artifact, artifact.to(preprocessing.record_class))
        self._prepared[preprocessing.algorithm] = prepared
        if isinstance(preprocessing, Hub):  # Its routes would spend a third of their time snapping.
            self.engine.expect_points(np.inf)
        for scenario in (self, *self._variants.copy().values()):
            scenario.methods = {}
        return prepared

    def prepare_temporarily(self, preprocessing: Preprocessing) -> tuple[SearchMethod, Artifact]:
        """Preprocessing for a comparison, which is neither kept nor used by later queries."""
        artifact = self._artifacts.find(preprocessing.name) or preprocessing.build(self)
        record = artifact.to(preprocessing.record_class)
        return preprocessing.method(record, self.network, self.weights), artifact

    def measured_hierarchy(self) -> tuple[Hierarchy, Preparation]:
        artifact, hierarchy = self.prepared(Ch.algorithm) or self.prepare(Ch())
        return self.with_link_measures(hierarchy), Preparation.of(artifact)

    def with_link_measures(self, hierarchy: Hierarchy) -> Hierarchy:
        """One of this scenario's hierarchies, with the length and duration of each link."""
        if len(hierarchy.measures) == len(hierarchy.other):
            return hierarchy

        def measure() -> Artifact:
            of_arcs = arc_measures(self.network, self.weights)
            return Artifact.of(LinkMeasures(with_measures(hierarchy, of_arcs).measures))

        # They fit only the links of this very order of states.
        name = f"measures-{content_digest(hierarchy.rank.data)}"
        measures = self._artifacts.get(name, measure).to(LinkMeasures).measures
        return hierarchy._replace(measures=measures)

    def junction_of_rank(self, hierarchy: Hierarchy) -> Array:
        """The junction of each state, by rank, in a hierarchy that has an elimination tree.

        All such hierarchies of a network have the same order, so this is worked out once.
        """
        if self._junction_of_rank is None:
            junctions = np.empty(len(hierarchy.rank), np.int32)
            junctions[hierarchy.rank] = rows_of_items(self.network.turns.first_state)
            self._junction_of_rank = junctions
        return self._junction_of_rank

    def cch_topology(self) -> Artifact | None:
        return self.engine.cch_topology()

    def customization_template(self, topology: CchTopology) -> EarlierCustomization | None:
        """The nearest ancestor's hierarchy on this topology, unless too much has changed since."""
        ancestor: Scenario | None = self
        while ancestor and not (prepared := ancestor.prepared_hierarchy()):
            ancestor = ancestor.parent
        if not ancestor or not prepared:
            return None
        return earlier_customization(self, topology, ancestor.weights, prepared.record)
