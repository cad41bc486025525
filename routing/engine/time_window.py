"""A few periods in a row, made ready for a search whose trips run from one into the next."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.methods import SearchMethod
from routing.engine.scenario import Scenario
from routing.engine.scratch import SearchSetup
from routing.engine.timeline import MAX_WINDOW_S, Period
from routing.network.sections import shares_between
from routing.network.weights import (
    Weights,
    edge_costs,
    search_graphs,
    weigh_like,
    without_closed_parts,
)
from routing.profiles.access import CLOSED
from routing.profiles.road_flags import FERRY
from routing.search.best_first import Unidirectional
from routing.search.graph import BANNED, FORWARD, NONE
from routing.search.hierarchy.customizable import CchTopology, customize
from routing.search.hierarchy.timed_potentials import TimedPotentials, lower_floats, without_weights
from routing.search.time_dependent import TIMED_SECTION, TimedGraph
from routing.support.arrays import Array
from routing.support.jit import pinned

LOOK_AHEAD_S = 6 * 3600
"""A trip that has no route at its departure may still pass the bans that end within this time."""

_CUSTOMIZATIONS_PER_HEURISTIC = 3


class TimeWindow:
    """Some periods in the order of a search, which is back in time for an arrival.

    Its *clock* counts seconds in that order, and is 0 where the first period ends. So a query
    starts at minus its `steady_s`, and all queries in that period can share the window.
    """

    def __init__(
        self,
        usual: Scenario,
        direction: int,
        periods: tuple[Period, ...],
        ends_s: tuple[float, ...],
    ) -> None:
        self.direction = direction
        self.end_s = ends_s[-1] if ends_s[-1] < MAX_WINDOW_S else np.inf
        """By the clock, when the last period ends."""
        self._usual, self._ends_s = usual, ends_s
        self._periods = list(dict.fromkeys(periods))
        self._row_of_period = np.array(list(map(self._periods.index, periods)), np.int32)
        self._methods: dict[Hashable, SearchMethod] = {}
        self._is_guided = False

    @classmethod
    def of(cls, context: QueryContext, duration_s: float) -> "TimeWindow":
        """The window, of two periods or more, for a context's trips that take up to this long."""
        time, usual = context.time, context.scenario.without_time
        assert time
        key = usual, time.direction, *usual.timeline.periods_covering(time, duration_s)
        return usual.timeline.remembered(key, lambda: cls(*key), cls.size_bytes)

    @classmethod
    def of_period(cls, context: QueryContext) -> "TimeWindow":
        """A window in which the period of a context's time lasts for ever."""
        usual, period = context.scenario.without_time, context.scenario.period
        assert context.time
        assert period
        key = usual, context.time.direction, (period,), (np.inf,)
        return usual.timeline.remembered(key, lambda: cls(*key), cls.size_bytes)

    def size_bytes(self) -> int:
        """About how much memory it has taken so far, beyond what its neighbours share."""
        built, arrays = vars(self), []
        if graph := built.get("graph"):
            arrays += [graph.factors, graph.added_penalties, graph.levels]
        if graph and len(graph.levels):
            arrays += [self.weights.edge, self.weights.turn, self.weights.arrival_turn]
        if potentials := built.get("_potentials"):
            arrays.append(potentials.least_weight)
        if potentials and self.period_count == 2 and potentials.weight_per_s:
            arrays.append(potentials.first_weight)
        best_case_bytes = self.best_case.size_bytes() if "best_case" in built else 0
        return best_case_bytes + sum(int(array.nbytes) for array in arrays)

    def covers(self, context: QueryContext, duration_s: Any) -> Any:
        """Whether a trip of this duration, or each of an array, ends within the window."""
        return duration_s - context.steady_s <= self.end_s

    @cached_property
    def changes_access(self) -> bool:
        """Whether a rule changes in it, or a speed of 0 begins or ends."""
        is_closed = np.isinf(self.graph.factors)
        return self._has_rule_changes or bool((is_closed != is_closed[0]).any())

    @cached_property
    def is_earliest_best(self) -> bool:
        """Whether weights are durations, and getting to a state earlier can never be worse."""
        is_by_time = self.weights.unit == "s" and not self.weights.has_preferences
        return is_by_time and not self.changes_access

    @cached_property
    def weights(self) -> Weights:
        """The weights of the usual speeds and the most lenient rules, which `graph` starts from."""
        return pinned(self._weights_with_access(np.min))

    @cached_property
    def best_case(self) -> Scenario:
        """A scenario in which no trip costs more than it can in the window."""
        weights = self.weights._replace()
        return self._scenario(weights, self.graph.factors.min(axis=0))

    def worst_case(self) -> Scenario:
        """A scenario with the lowest speeds and the strictest rules of the window."""

        def make() -> Scenario:
            return self._scenario(self._weights_with_access(np.max), self.graph.factors.max(axis=0))

        return self._usual.timeline.remembered((self, "worst case"), make, Scenario.size_bytes)

    @cached_property
    def graph(self) -> TimedGraph:
        usual, network, weights = self._usual, self._usual.network, self.weights
        graph = search_graphs(network, weights)[self.direction]
        factors = [usual.timeline.duration_factors(usual.weights, each) for each in self._periods]
        levels = penalties = np.zeros((0, 0), np.int8)
        if self._has_rule_changes:
            levels, penalties = self._levels_and_penalties()
            penalties = np.where(penalties == BANNED, penalties, penalties - penalties.min(axis=0))
        first_section, sections = _timed_sections(weights)
        return TimedGraph(
            first_out=graph.first_out,
            head=graph.head,
            edge=graph.edge,
            turn_weight=weights.turn,
            edge_weight=weights.edge,
            open_weight=without_closed_parts(weights).edge,
            direction=self.direction,
            reversed_arc=network.arrivals.arc,
            arc_edge=network.turns.arc_edge,
            delay_s=network.turns.arc_delay_s,
            duration_s=weights.duration_s,
            length_m=network.edges.length_m,
            end_s=np.array([*self._ends_s[:-1], np.inf]),
            row=self._row_of_period,
            factors=np.array(factors),
            first_section=first_section,
            sections=sections,
            costs_follow_speeds=usual.timeline.costs_follow_speeds(weights),
            added_penalties=penalties,
            penalty=weights.penalty,
            levels=levels,
            closed_level=CLOSED,
            is_ferry=network.edges.flags[: levels.shape[1] // 2] & FERRY > 0,
            is_exempt=network.turns.is_twin,
        )

    def method(self, algorithm: str = "auto", *settings: Any) -> SearchMethod:
        """A search of the window by this algorithm, with the `settings` of `planner.method_named`.

        An algorithm that searches from both ends cannot know the time at the far one. So A* takes
        its place, with a hierarchy for its heuristic if the algorithm has one.
        """
        if algorithm == "auto":
            if not self._is_guided and self._usual.timeline.has_room_for_heuristics:
                self._is_guided = self._usual.engine.has_cch_topology
            algorithm = "astar-ch" if self._is_guided else "astar"
        if algorithm in ("astar-ch", "ch", "cch", "hub") and not any(settings):
            return self._guided_method or self.method("astar")
        if algorithm in ("alt", "bidirectional"):
            algorithm = "astar" if algorithm == "alt" else "dijkstra"
        if (key := (algorithm, *settings)) not in self._methods:
            self._methods[key] = self.following_time(self.best_case_method(algorithm, *settings))
        return self._methods[key]

    def note_unguided_search(self, settled: int) -> None:
        """Count the work of "auto" without a hierarchy. It takes one once that would have paid."""
        effort = settled / _CUSTOMIZATIONS_PER_HEURISTIC
        self._is_guided = self._is_guided or planner.is_hierarchy_due(self.best_case, effort)

    def best_case_method(self, algorithm: str, *settings: Any) -> SearchMethod:
        return planner.method_named(self.best_case, algorithm, *settings)

    def following_time(self, method: SearchMethod) -> SearchMethod:
        """A search of the `best_case` from one end, made to search the window instead."""
        path_finder = method.path_finder._replace(graph=self.graph)
        timed = SearchMethod.of(method.name, self.weights, path_finder)
        return timed._replace(is_exact=method.is_exact)

    @cached_property
    def tree(self) -> SearchSetup:
        """The setup for growing a shortest-path tree through the window."""
        return self._tree_on(self.graph)

    def tree_until(self, last_clock_s: float) -> SearchSetup:
        """As `tree`, but it expands no state that it reaches later."""
        return self._tree_on(self.graph._replace(last_clock_s=last_clock_s))

    def scenarios(self) -> list[Scenario]:
        """That of each period, in their order."""
        return [self._usual.during(self._periods[row]) for row in self._row_of_period.tolist()]

    @property
    def period_count(self) -> int:
        return len(self._ends_s)

    def periods_with_other_rules(self) -> list[Scenario]:
        """A scenario for each set of rules in the window, but for those that it starts with."""
        by_rules = {period.rules: period for period in self._periods}
        del by_rules[self._periods[0].rules]
        return list(map(self._usual.during, by_rules.values()))

    @cached_property
    def lenient_tree(self) -> SearchSetup:
        """As `tree`, where whatever is open at some time in the window is open throughout."""
        factors, no_rules = self.graph.factors, np.zeros((0, 0), np.int8)
        factors = np.where(np.isinf(factors), factors.min(axis=0), factors)
        return self._tree_on(
            self.graph._replace(factors=factors, added_penalties=no_rules, levels=no_rules)
        )

    def penalties_at_start(self) -> Array:
        """By arc, its penalties in the first period."""
        return self._usual.weights_under_rules(self._periods[0]).access.penalties.copy()

    def frozen(self, factors: Array, penalties: Array, levels: Array) -> Scenario:
        """A scenario with factors as in `graph`, levels by directed edge, and penalties by arc."""
        weights = self.weights._replace()
        if self._has_rule_changes:
            weights = self._with_access(weights, levels, penalties)
        return self._scenario(weights, factors)

    def _tree_on(self, graph: TimedGraph) -> SearchSetup:
        return pinned(SearchSetup(self.weights, Unidirectional(graph)))

    @cached_property
    def _guided_method(self) -> SearchMethod | None:
        if self._potentials is None:
            return None
        return SearchMethod.of(
            "astar-ch", self.weights, Unidirectional(self.graph, self._potentials)
        )

    @cached_property
    def _potentials(self) -> TimedPotentials | None:
        """The heuristic of "astar-ch", or None if the graph is too dense for a hierarchy."""
        artifact = self._usual.engine.cch_topology()
        if artifact is None:
            return None
        topology, rows = artifact.to(CchTopology), self._row_of_period
        least = first = later = self._least_link_weights(topology, rows)
        # Where a ban may end, an inconsistent heuristic would make the route depend on the order
        # of the search, and so differ from that of a tree.
        tells_time = len(self._periods) > 1 and self.is_earliest_best
        if tells_time:
            first = self._least_link_weights(topology, rows[:1])
            later = self._least_link_weights(topology, rows[1:])
        return TimedPotentials(
            links=without_weights(topology),
            direction=self.direction,
            least_weight=least,
            first_weight=first,
            later_weight=later,
            weight_per_s=self.weights.per_cost if tells_time else 0.0,
            penalty=self.weights.penalty,
        )

    def _least_link_weights(self, topology: CchTopology, rows: Array) -> Array:
        """By link of the hierarchy, its weight under the best speeds of these rows of `graph`."""
        usual, periods = self._usual, frozenset(self._periods[row] for row in rows)
        key = usual, self._periods[0].rules, periods
        link_weights = usual.timeline.link_weights.get(key)
        if link_weights is None:
            factors = self.graph.factors[np.unique(rows)].min(axis=0)
            weights = usual.timeline.with_factors(self.weights._replace(), factors)
            hierarchy = customize(topology, search_graphs(usual.network, weights)[FORWARD])
            link_weights = usual.timeline.link_weights[key] = lower_floats(hierarchy.weight)
        return link_weights

    @property
    def _has_rule_changes(self) -> bool:
        return len({period.rules for period in self._periods}) > 1

    def _scenario(self, weights: Weights, factors: Array) -> Scenario:
        weights = self._usual.timeline.with_factors(weights, factors)
        return Scenario(self._usual.engine, weights, parent=self._usual)

    def _weights_with_access(self, choose: Any) -> Weights:
        """The first period's, with the least or the greatest of all periods' levels."""
        first = self._usual.weights_under_rules(self._periods[0])
        if not self._has_rule_changes:
            return first
        levels, penalties = self._levels_and_penalties()
        return self._with_access(first, choose(levels, axis=0), choose(penalties, axis=0))

    def _with_access(self, old: Weights, levels: Array, penalties: Array) -> Weights:
        access = old.access._replace(level=levels, penalties=penalties)
        return weigh_like(self._usual.network, old, edge_costs(old), old.duration_s, access)

    def _levels_and_penalties(self) -> tuple[Array, Array]:
        """A row for each distinct period: by directed edge its level, and by arc its penalties."""
        network, turns = self._usual.network, self._usual.network.turns
        accesses = [self._usual.weights_under_rules(period).access for period in self._periods]
        levels = np.array([access.level for access in accesses])
        penalties = np.array([access.penalties for access in accesses])
        # One may be on a closed edge legally: on the first of a trip, or aboard a ferry after its
        # hours. Leaving that is free, but for a gate.
        edge_in = turns.state_edge.repeat(np.diff(turns.first_arc))
        is_off_closed_edge = (levels[:, edge_in] == CLOSED) & (edge_in != NONE)
        rows, arcs = np.nonzero(is_off_closed_edge & (penalties != BANNED))
        gate_levels = network.controls.gate_level[network.edges.head[edge_in[arcs]]]
        penalties[rows, arcs] = np.maximum(gate_levels - levels[rows, turns.arc_edge[arcs]], 0)
        return levels, penalties


def _timed_sections(weights: Weights) -> tuple[Array, Array]:
    """The fields `first_section` and `sections` of a `TimedGraph`."""
    sections, timed = weights.sections, np.zeros(len(weights.sections), TIMED_SECTION)
    edges = sections["edge"]
    if not len(sections):
        return np.zeros(0, np.int64), timed
    edge_s = weights.duration_s[edges]
    shares = shares_between(sections, "duration", edges, np.zeros(len(edges)), sections["end"])
    with np.errstate(invalid="ignore"):  # A closed direction may take for ever.
        timed["end_s"], section_s = edge_s * shares, edge_s * sections["duration"]
    timed["start_s"] = np.where(sections["start"] > 0, np.roll(timed["end_s"], 1), -np.inf)
    np.divide(sections["cost"], section_s, out=timed["cost_per_s"], where=section_s > 0)
    return edges.searchsorted(np.arange(len(weights.edge) + 1)), timed
