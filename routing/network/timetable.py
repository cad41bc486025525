"""Which timed rules hold at a time of departure and on the way, and the weights that follow.

A *timed rule* is a set of tags such as `access:conditional=no @ (07:00-19:00)`. Its *conditions*
are the times that it names, as texts in the syntax of opening hours, each with the region whose
holidays, seasons and sun it refers to. An *element* is a directed edge, a gate or an arc that has
such a rule. Given the conditions that hold, each element has a *verdict*: its access level, its
speed, and whether a bicycle is pushed.
"""

import json
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from routing.network.changes.edge_index import require_tags
from routing.network.model import Access, Network
from routing.network.sections import by_item, items_covered
from routing.network.topology.access import AccessLevels, access_under, arc_penalties
from routing.network.topology.restricted_roads import with_enclaves_restricted
from routing.network.weights import AVOIDED, PUSHING_FACTORS, Weights, edge_costs, weigh_like
from routing.profiles.conditions import UNDECIDABLE_KEY, AccessAndSpeed, ConditionalTags
from routing.profiles.evaluators import gate_evaluator, way_evaluator
from routing.profiles.opening_hours import active_periods, depends_on_region
from routing.profiles.profile import Profile
from routing.profiles.public_holidays import HolidayRegion, regions_at
from routing.profiles.road_flags import FERRY
from routing.search.graph import NONE
from routing.support.arrays import Array, matching_pairs

Key = TypeVar("Key")
Value = TypeVar("Value")

Conditions = frozenset[tuple[str, HolidayRegion | None]]
"""Some times, each with the region of its rule. A rule that is the same everywhere has None."""

AREAS_KEY = "areas near borders"
"""The importer adds this key to a timed rule where the nearest town may tell the wrong state.

Its value is a JSON object that has the country, the state and the county under a junction's id.
"""

_LOOK_AHEAD_S = 7 * 24 * 3600  # No trip is longer.
_MAX_REMEMBERED = 64
_VERDICT = np.dtype([("level", "i1"), ("kph", "f8"), ("is_pushed", "?")])
# A section's duration is a share of its edge's, which has been rounded to a millisecond.
_SECTION_ROUNDING_S = 0.002


class RulePeriods(NamedTuple):
    """The time after a departure, cut into periods during which no timed rule changes."""

    start_s: Array
    """By period, the seconds after departure at which it begins. The first is 0."""
    holding: list[Conditions]
    """By period, the conditions that hold during it."""


class TimedEdges(NamedTuple):
    """Some directed edges, and the seconds after departure at which each is entered and left."""

    edges: Array
    enter_s: Array
    leave_s: Array
    is_path: bool
    """Whether each edge follows the one before. If not, any turn into one may have been taken."""

    @classmethod
    def at_any_time(cls, edges: Array) -> "TimedEdges":
        """Edges in no order, for asking only which elements lie on them."""
        return cls(edges, np.zeros(len(edges)), np.zeros(len(edges)), is_path=False)


class Timetable:
    """The timed elements of a network. They are numbered: directed edges, then gates, then arcs."""

    def __init__(self, network: Network) -> None:
        if network.about.is_from_osm:
            require_tags(network, "the conditional tags that depart_at needs")
        self._network = network
        rule_by_edge = network.ways.traits["timed_rule"][network.edges.way].repeat(2)
        self._edges = np.flatnonzero((rule_by_edge != NONE) & network.edges.is_open)
        self._gates = np.flatnonzero(network.controls.gate_rule != NONE)
        edge_rules, gate_rules = rule_by_edge[self._edges], network.controls.gate_rule[self._gates]
        self._rule = np.concatenate([edge_rules, gate_rules, network.turns.timed_arc_rule])
        # A rule has one verdict along a way, and one against it. Gates and arcs take the first.
        self._direction = np.zeros(len(self._rule), np.int64)
        self._direction[: len(self._edges)] = self._edges & 1
        self._rules_of_ways = set(edge_rules.tolist())
        self._periods_by_departure: dict[tuple[datetime, float], RulePeriods] = {}
        self._verdicts_by_conditions: dict[Conditions, Array] = {}
        self._access_by_verdicts: dict[bytes, Access] = {}
        self._levels_by_conditions: dict[Conditions | None, tuple[Array, Array]] = {}

    def __len__(self) -> int:
        return len(self._rule)

    def periods_after(self, departure: datetime, duration_s: float = _LOOK_AHEAD_S) -> RulePeriods:
        """The periods that follow a local time, and the conditions that hold in each."""
        key = departure, duration_s
        remembered = self._periods_by_departure.get(key)
        if remembered is not None:
            return remembered
        return _remember(self._periods_by_departure, key, self._find_periods(*key))

    def key(self, holding: Conditions) -> bytes:
        """A value that is equal for all sets of conditions that give the same weights."""
        return self._verdicts(holding).tobytes()

    def levels_within(self, rule_periods: RulePeriods, duration_s: float) -> Array:
        """The level of each element, in a row for each period that begins within this time."""
        count = rule_periods.start_s.searchsorted(duration_s, "right")
        conditions = rule_periods.holding[:count]
        return np.array([self._verdicts(holding)["level"] for holding in conditions])

    def strictest_levels_passed(self, rule_periods: RulePeriods, timed_edges: TimedEdges) -> Array:
        """By element, the strictest level that it has while it is passed, or OPEN if it is not."""
        elements, from_s, until_s, _ = self._elements_along(timed_edges)
        levels_by_period = self.levels_within(rule_periods, until_s.max(initial=0))
        starts_s, ends_s = rule_periods.start_s, np.append(rule_periods.start_s[1:], np.inf)
        strictest = np.zeros(len(self), np.int8)
        for levels, start_s, end_s in zip(levels_by_period, starts_s, ends_s, strict=False):
            passed = elements[(from_s < end_s) & ((until_s > start_s) | (from_s >= start_s))]
            strictest[passed] = np.maximum(strictest[passed], levels[passed])
        return strictest

    def weights_at(self, old: Weights, holding: Conditions) -> Weights:
        """The weights under the access rules of these conditions. `duration_factors` has speeds."""
        network, verdicts, costs = self._network, self._verdicts(holding), edge_costs(old)
        access = self._access_by_verdicts.get(key := verdicts.tobytes())
        if access is None:
            levels = self._levels_with_enclaves(verdicts["level"])
            is_pushed = network.edges.is_pushed.copy()
            is_pushed[self._edges] = verdicts["is_pushed"][: len(self._edges)]
            access = access_under(network.edges, network.turns, levels)
            access = _remember(self._access_by_verdicts, key, access._replace(is_pushed=is_pushed))
        access = access._replace(flags=access.flags | old.access.flags & AVOIDED)
        costs[network.edges.is_pushed & ~access.is_pushed] /= PUSHING_FACTORS[old.unit]
        new = weigh_like(network, old, costs, old.duration_s, access)
        return new._replace(unslowed_duration_s=old.unslowed_duration_s)

    def duration_factors(self, weights: Weights, holding: Conditions) -> tuple[Array, Array]:
        """The items with a timed rule, and how many times its usual duration each takes then.

        It is 1 where the user has set a speed in `weights`. `sections.py` says what items are.
        """
        sections, edge_count, count = weights.sections, len(weights.edge), len(self._edges)
        rule, items = items_covered(
            sections, edge_count, self._edges, np.zeros(count), np.ones(count)
        )
        profile_s = by_item(sections, "profile_duration", self._network.edges.duration_s)[items]
        users_s = by_item(sections, "unslowed_duration", weights.duration_before_slowing_s)[items]
        rounding_s = np.where(items < edge_count, 0, _SECTION_ROUNDING_S)
        timed_kph = self._verdicts(holding)["kph"][rule]
        is_limited = (timed_kph > 0) & np.isclose(users_s, profile_s, rtol=0, atol=rounding_s)
        factors = np.ones(len(items))
        np.divide(self._usual_kph[rule], timed_kph, out=factors, where=is_limited)
        return items, factors

    @cached_property
    def undecidable_elements(self) -> Array:
        """The elements whose access a condition such as `wet` or `winter` restricts."""
        is_undecidable = [UNDECIDABLE_KEY in tags for tags in self._network.about.timed_rules]
        return np.flatnonzero(np.array(is_undecidable, bool)[self._rule])

    def undecidable_condition(self, element: int) -> str:
        """That condition of one of the `undecidable_elements`, as it was written."""
        return str(self._network.about.timed_rules[self._rule[element]][UNDECIDABLE_KEY])

    def assumed_and_best_levels(self, holding: Conditions | None) -> tuple[Array, Array]:
        """By element, its level, and its level if undecidable conditions favour the traveller.

        `holding` is None for a trip without a time.
        """
        remembered = self._levels_by_conditions.get(holding)
        if remembered is not None:
            return remembered
        network = self._network
        if holding is None:
            edges, gates = (
                network.edges.level[self._edges],
                network.controls.gate_level[self._gates],
            )
            assumed = np.concatenate([edges, gates, network.turns.timed_arc_level])
        else:
            assumed = self._verdicts(holding)["level"]

        @cache
        def at_best(rule: int, region: HolidayRegion | None) -> list[AccessAndSpeed]:
            tags = ConditionalTags(self._profile, network.about.timed_rules[rule])
            times = None if holding is None else _active_times(tags, region, holding)
            return tags.at_best(self._judges[rule], times)

        best = assumed.copy()
        for element in self.undecidable_elements.tolist():
            region = None if holding is None else self._regions[element]
            verdict = at_best(self._rule[element], region)[self._direction[element]]
            best[element] = min(verdict.level, assumed[element])
        return _remember(self._levels_by_conditions, holding, (assumed, best))

    @cached_property
    def levels_at_best_time(self) -> Array:
        """By element, its most lenient level at any time, if only the time decides that.

        An element that an undecidable condition may open keeps its level for a trip without a time.
        """
        assumed, if_decided = self.assumed_and_best_levels(None)
        at_best_time = cache(lambda rule: self._rules[rule].at_best_time(self._judges[rule]))
        levels = assumed.copy()
        for element in np.flatnonzero((assumed > 0) & (if_decided == assumed)).tolist():
            verdict = at_best_time(self._rule[element])[self._direction[element]]
            levels[element] = min(verdict.level, assumed[element])
        return levels

    def weights_opened_to(self, start: Weights, levels: Array) -> Weights:
        """The weights in which the elements have these levels, with the enclaves that follow."""
        network = self._network
        network_levels = self._levels_with_enclaves(levels)
        penalties = arc_penalties(network.turns, network_levels)
        access = start.access._replace(level=network_levels.edges, penalties=penalties)
        return weigh_like(network, start, edge_costs(start), start.duration_s, access)

    @cached_property
    def junctions(self) -> Array:
        """By element, the junction at which it is entered."""
        turns = self._network.turns
        of_edges, of_arcs = (
            self._network.edges.head[edges ^ 1]
            for edges in (self._edges, turns.arc_edge[turns.timed_arcs])
        )
        return np.concatenate([of_edges, self._gates, of_arcs])

    def regional_junctions_and_rules(self) -> tuple[Array, Array]:
        """The junction and the rule of each element whose conditions depend on its region."""
        return self.junctions[self._regional_elements], self._rule[self._regional_elements]

    def kind_of(self, element: int) -> str:
        """Whether an element is a "road", a "gate" or a "turn"."""
        if element < len(self._edges):
            return "road"
        return "gate" if element < len(self._edges) + len(self._gates) else "turn"

    def elements_on(self, timed_edges: TimedEdges) -> dict[int, int]:
        """The elements that a path passes, in order, each with the edge that it leads along."""
        elements, _, _, positions = self._elements_along(timed_edges)
        order = np.argsort(positions, kind="stable")
        edges = timed_edges.edges[positions[order]]
        return dict(zip(elements[order].tolist(), edges.tolist(), strict=True))

    def _find_periods(self, departure: datetime, duration_s: float) -> RulePeriods:
        conditions = {
            (time, region) for rule, region in self._local_rules for time in self._rules[rule].times
        }
        end = departure + timedelta(seconds=duration_s)
        intervals = [
            (condition, (since - departure).total_seconds(), (until - departure).total_seconds())
            for condition in conditions
            for since, until in active_periods(*condition, departure, end)
        ]
        bounds_s = {at_s for _, since_s, until_s in intervals for at_s in (since_s, until_s)}
        changes_s = sorted(at_s for at_s in bounds_s if 0 < at_s < duration_s)
        starts_s = [0.0, *changes_s]

        def conditions_at(at_s: float) -> Conditions:
            return frozenset(each for each, since, until in intervals if since <= at_s < until)

        return RulePeriods(np.array(starts_s), [conditions_at(start_s) for start_s in starts_s])

    def _elements_along(self, timed_edges: TimedEdges) -> tuple[Array, Array, Array, Array]:
        """The elements that are passed, when each is entered and left, and its edge's position."""
        turns, enter_s = self._network.turns, timed_edges.enter_s
        edges = timed_edges.edges.astype(np.int64)
        junctions = self._network.edges.head[edges ^ 1]  # Each edge is entered at its tail.
        # A turn is identified by the edge that it leads into, and on a path also by the one before.
        turns_taken, timed_turns = edges, turns.arc_edge[turns.timed_arcs].astype(np.int64)
        if timed_edges.is_path:
            previous_edges = np.append(NONE, edges[:-1])
            states = turns.first_arc.searchsorted(turns.timed_arcs, "right") - 1
            timed_turns |= turns.state_edge[states].astype(np.int64) << 32
            turns_taken = edges | previous_edges << 32
            junctions[:1] = NONE  # The trip starts beyond the first edge's tail.

        # A ferry that has left within its hours also arrives.
        is_ferry = self._network.edges.flags[edges >> 1] & FERRY > 0
        leave_s = np.where(is_ferry, enter_s, timed_edges.leave_s)
        elements, positions, until_s, first_element = [], [], [], 0
        for timed, passed, left_s in (
            (self._edges, edges, leave_s),
            (self._gates, junctions, enter_s),
            (timed_turns, turns_taken, enter_s),
        ):
            candidates = np.flatnonzero(np.isin(passed, timed))
            candidate, element = matching_pairs(passed[candidates], timed)
            elements.append(first_element + element)
            positions.append(candidates[candidate])
            until_s.append(left_s[candidates[candidate]])
            first_element += len(timed)
        position = np.concatenate(positions)
        return np.concatenate(elements), enter_s[position], np.concatenate(until_s), position

    def _network_levels(self, edge_levels: Array, element_levels: Array) -> AccessLevels:
        """The levels of the whole network, with those of the timed elements filled in."""
        edges, gates = edge_levels.copy(), self._network.controls.gate_level.copy()
        edges[self._edges], gates[self._gates], arcs = np.split(
            element_levels, np.cumsum([len(self._edges), len(self._gates)])
        )
        return AccessLevels(edges, gates, arcs)

    def _levels_with_enclaves(self, element_levels: Array) -> AccessLevels:
        """As `_network_levels`, from the network's own levels and with its enclaves restricted."""
        edges = self._network.edges
        levels = self._network_levels(edges.level, element_levels)
        return levels._replace(edges=with_enclaves_restricted(edges, levels.edges, levels.gates))

    def _verdicts(self, holding: Conditions) -> Array:
        """By element, its verdict while these conditions hold."""
        remembered = self._verdicts_by_conditions.get(holding)
        if remembered is not None:
            return remembered
        verdicts = self._by_element(
            self._rules[rule].evaluate(
                self._judges[rule], _active_times(self._rules[rule], region, holding)
            )
            for rule, region in self._local_rules
        )
        return _remember(self._verdicts_by_conditions, holding, verdicts)

    def _by_element(self, verdicts_by_local_rule: Iterable[list[AccessAndSpeed]]) -> Array:
        verdicts = [verdict for pair in verdicts_by_local_rule for verdict in pair]
        return np.array(verdicts, _VERDICT).take(self._verdict_row)

    @cached_property
    def _usual_kph(self) -> Array:
        """By element, its speed for a trip without a time."""
        return self._by_element(
            self._rules[rule].at_any_time(self._judges[rule]) for rule, _ in self._local_rules
        )["kph"]

    @cached_property
    def _regional_elements(self) -> Array:
        needs_region = [any(map(depends_on_region, rule.times)) for rule in self._rules]
        return np.flatnonzero(np.array(needs_region, bool)[self._rule])

    @cached_property
    def _regions(self) -> list[HolidayRegion | None]:
        """By element, its region, or None if its rule is the same everywhere."""
        network, elements = self._network, self._regional_elements
        junctions, area_by_node = self.junctions[elements], {}
        for tags in network.about.timed_rules:
            area_by_node.update(json.loads(tags.get(AREAS_KEY, "{}")))
        areas = [area_by_node.get(str(node)) for node in network.junctions.ids[junctions].tolist()]
        regions = regions_at(network.junctions.points_e7[junctions], areas) if len(elements) else []
        return list(map(dict(zip(elements.tolist(), regions, strict=True)).get, range(len(self))))

    @cached_property
    def _local_rules(self) -> dict[tuple[int, HolidayRegion | None], int]:
        """A number for each distinct pair of an element's rule and its region."""
        pairs = dict.fromkeys(zip(self._rule.tolist(), self._regions, strict=True))
        return {pair: number for number, pair in enumerate(pairs)}

    @cached_property
    def _verdict_row(self) -> Array:
        """By element, its row among the verdicts of `_local_rules`, of which each has two."""
        pairs = zip(self._rule.tolist(), self._regions, strict=True)
        return np.asarray(self._direction + [2 * self._local_rules[pair] for pair in pairs])

    @cached_property
    def _profile(self) -> Profile:
        return Profile.from_settings(self._network.about.settings or {})

    @cached_property
    def _rules(self) -> list[ConditionalTags]:
        return [ConditionalTags(self._profile, tags) for tags in self._network.about.timed_rules]

    @cached_property
    def _judges(self) -> list[Any]:
        """By rule, the function that gives the verdicts on its tags once the time is settled."""
        of_ways, of_gates = way_evaluator(self._profile), gate_evaluator(self._profile)
        rules = range(len(self._network.about.timed_rules))
        return [of_ways if rule in self._rules_of_ways else of_gates for rule in rules]


def _active_times(
    rule: ConditionalTags, region: HolidayRegion | None, holding: Conditions
) -> list[str]:
    return [time for time in rule.times if (time, region) in holding]


def _remember(memo: dict[Key, Value], key: Key, value: Value) -> Value:
    """Put a value in a small cache, which is emptied whenever it is full."""
    if len(memo) >= _MAX_REMEMBERED:
        memo.clear()
    return memo.setdefault(key, value)
