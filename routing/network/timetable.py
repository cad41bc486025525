"""A time of departure: which timed rules hold then, and on the way."""

import contextlib
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import require_tags
from routing.network.model import Network, summable
from routing.network.spatial import bounds_deg
from routing.network.topology.access import Levels, access_under, arc_penalties
from routing.network.topology.zones import with_pockets
from routing.network.weights import AVOIDED, PUSHING, Weights, edge_costs, weigh_like
from routing.profiles.conditions import Conditional, Passing
from routing.profiles.judges import gate_judge, way_judge
from routing.profiles.opening_hours import periods
from routing.profiles.profile import Profile
from routing.search.graph import NONE
from routing.support.arrays import Array, matches

_LOOK_AHEAD = timedelta(days=7)  # no trip is longer
_REMEMBERED = 64
_PASSING = np.dtype([("level", "i1"), ("kph", "f8"), ("is_pushed", "?")])


def moment(value: Any) -> datetime:
    """A user's `depart_at`."""
    given = value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            value = datetime.fromisoformat(re.sub(r"[ T]+(\d:)", r" 0\1", value.strip()))
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time())
    if not isinstance(value, datetime) or not 1900 < value.year < 9000:
        raise InputError(f"depart_at is {quoted(given)}. Give a date and time: '2027-03-01 08:00'.")
    if value.tzinfo:
        raise InputError(
            f"depart_at is {quoted(given)}. Give the map's local time, without a zone."
        )
    return datetime.combine(value.date(), value.time())


class Phases(NamedTuple):
    """The time after a departure, in parts during which no timed rule changes."""

    start_s: Array
    """The first is 0."""
    holding: list[frozenset[str]]


class Passage(NamedTuple):
    """Some directed edges, and the seconds after departure at which each is entered and left."""

    edges: Array
    enter_s: Array
    leave_s: Array
    is_path: bool
    """Unless they are, any turn into one of them may have been taken."""


class Timetable:
    """A network's timed *elements*: some directed edges, then gates, then arcs."""

    def __init__(self, network: Network) -> None:
        if network.about.is_from_osm:
            require_tags(network, "the conditional tags that depart_at needs")
        self._network, turns = network, network.turns
        edge_rule = network.ways.traits["timed_rule"][network.edges.way].repeat(2)
        self._edges = np.flatnonzero((edge_rule != NONE) & network.edges.is_open)
        self._gates = np.flatnonzero(network.controls.gate_rule != NONE)
        rules = (
            edge_rule[self._edges],
            network.controls.gate_rule[self._gates],
            turns.timed_arc_rule,
        )
        # Each rule has a verdict for either direction.
        self._verdict = 2 * np.concatenate(rules).astype(np.int64)
        self._verdict[: len(self._edges)] += self._edges & 1
        self._rules_of_ways = set(rules[0].tolist())
        self._phases: dict[datetime, Phases] = {}
        self._verdicts: dict[frozenset[str], Array] = {}

    def __len__(self) -> int:
        return len(self._verdict)

    def phases(self, departure: datetime) -> Phases:
        if (known := self._phases.get(departure)) is None:
            south, west, north, east = bounds_deg(self._network.tree)
            place = (south + north) / 2, (west + east) / 2 if east - west < 180 else east
            spans_s = [
                ((since - departure).total_seconds(), (until - departure).total_seconds(), own)
                for own in {own for rule in self._conditionals for own in rule.times}
                for since, until in periods(own, place, departure, departure + _LOOK_AHEAD)
            ]
            changes_s = {
                at for span in spans_s for at in span[:2] if 0 < at < _LOOK_AHEAD.total_seconds()
            }
            starts_s = [0.0, *sorted(changes_s)]
            holding = [frozenset(own for a, b, own in spans_s if a <= at < b) for at in starts_s]
            known = _remember(self._phases, departure, Phases(np.array(starts_s), holding))
        return known

    def first_change_s(self, departure: datetime) -> float:
        """When some element first has another level than at departure, or infinity."""
        phases = self.phases(departure)
        rows = self.levels_within(phases, np.inf)
        return float(phases.start_s[(rows != rows[0]).any(axis=1)].min(initial=np.inf))

    def key(self, holding: frozenset[str]) -> bytes:
        """The same for all moments that have the same weights."""
        return self._judged(holding).tobytes()

    def levels_within(self, phases: Phases, duration_s: float) -> Array:
        """A row of `levels` for each phase that begins so soon."""
        count = phases.start_s.searchsorted(duration_s, "right")
        return np.array([self._judged(holding)["level"] for holding in phases.holding[:count]])

    def levels_met(self, phases: Phases, passage: Passage) -> Array:
        """By element: the strictest level that it has while it is passed, or else 0."""
        elements, from_s, until_s = self._elements_along(passage)
        met, rows = np.zeros(len(self), np.int8), self.levels_within(phases, until_s.max(initial=0))
        ends_s = np.append(phases.start_s[1:], np.inf)
        for levels, start_s, end_s in zip(rows, phases.start_s, ends_s, strict=False):
            passed = elements[(from_s < end_s) & ((until_s > start_s) | (from_s >= start_s))]
            met[passed] = np.maximum(met[passed], levels[passed])
        return met

    def _elements_along(self, passage: Passage) -> tuple[Array, Array, Array]:
        """The elements that are passed, and from when until when."""
        network, turns = self._network, self._network.turns
        _, enter_s, leave_s, is_path = passage
        edges = passage.edges.astype(np.int64)
        came_by = np.append(NONE, edges[:-1])
        turn_keys = turns.arc_edge[turns.timed_arcs].astype(np.int64)
        if is_path:
            states = turns.first_arc.searchsorted(turns.timed_arcs, "right") - 1
            turn_keys |= turns.state_edge[states].astype(np.int64) << 32
        kinds = (
            (self._edges, edges, leave_s),
            (
                self._gates,
                np.where(is_path & (came_by == NONE), NONE, network.edges.head[edges ^ 1]),
                enter_s,
            ),
            (turn_keys, edges | came_by << 32 if is_path else edges, enter_s),
        )
        found, first = [], 0
        for keys, passed, until_s in kinds:
            near = np.flatnonzero(np.isin(passed, keys))
            row, element = matches(passed[near], keys)
            found.append((first + element, enter_s[near[row]], until_s[near[row]]))
            first += len(keys)
        elements, from_s, until_s = map(np.concatenate, zip(*found, strict=True))
        return elements, from_s, until_s

    def weights_at(self, old: Weights, holding: frozenset[str]) -> Weights:
        """As if it stayed that time. A speed that the user has changed stays as it is."""
        network, judged = self._network, self._judged(holding)
        spread = self._spread(network.edges.level, judged["level"])
        spread = spread._replace(edges=with_pockets(network.edges, spread.edges, spread.gates))
        access = access_under(network.edges, network.turns, spread)
        access.flags[:] |= old.access.flags & AVOIDED
        edges, costs, duration_s = self._edges, edge_costs(old), old.duration_s.copy()
        own_kph, usual_kph = judged["kph"][: len(edges)], self._usual_kph[: len(edges)]
        changes = (
            (own_kph > 0)
            & (own_kph != usual_kph)
            & (duration_s[edges] == network.edges.duration_s[edges])
        )
        edges, factors = edges[changes], usual_kph[changes] / own_kph[changes]
        duration_s[edges] = summable((duration_s[edges] * factors).round(3))
        costs[edges] *= factors if old.unit == "s" else 1
        is_pushed = network.edges.is_pushed.copy()
        is_pushed[self._edges] = judged["is_pushed"][: len(self._edges)]
        costs[is_pushed < network.edges.is_pushed] /= PUSHING[old.unit]
        return weigh_like(network, old, costs, duration_s, access._replace(is_pushed=is_pushed))

    def weights_under(self, start: Weights, levels: Array) -> Weights:
        """For a trip that starts under some weights, and finds the elements at these levels."""
        penalties = arc_penalties(self._network.turns, self._spread(start.access.level, levels))
        access = start.access._replace(penalties=penalties)
        return weigh_like(self._network, start, edge_costs(start), start.duration_s, access)

    def _spread(self, edge_levels: Array, levels: Array) -> Levels:
        edges, gates = edge_levels.copy(), self._network.controls.gate_level.copy()
        edges[self._edges], gates[self._gates], arcs = np.split(
            levels, np.cumsum([len(self._edges), len(self._gates)])
        )
        return Levels(edges, gates, arcs)

    def _judged(self, holding: frozenset[str]) -> Array:
        if (known := self._verdicts.get(holding)) is None:
            verdicts = (
                own.verdict(judge, holding)
                for own, judge in zip(self._conditionals, self._judges, strict=True)
            )
            known = _remember(self._verdicts, holding, self._by_element(verdicts))
        return known

    def _by_element(self, verdicts: Iterable[list[Passing]]) -> Array:
        return np.array([own for both in verdicts for own in both], _PASSING).take(self._verdict)

    @cached_property
    def _usual_kph(self) -> Array:
        pairs = zip(self._conditionals, self._judges, strict=True)
        return self._by_element(own.at_any_time(judge) for own, judge in pairs)["kph"]

    @cached_property
    def _profile(self) -> Profile:
        return Profile(**self._network.about.settings or {})

    @cached_property
    def _conditionals(self) -> list[Conditional]:
        return [Conditional(self._profile, tags) for tags in self._network.about.timed_rules]

    @cached_property
    def _judges(self) -> list[Any]:
        of_ways, of_gates = way_judge(self._profile), gate_judge(self._profile)
        return [
            of_ways if rule in self._rules_of_ways else of_gates
            for rule in range(len(self._conditionals))
        ]


def _remember(memory: dict[Any, Any], key: Any, value: Any) -> Any:
    if len(memory) >= _REMEMBERED:
        memory.clear()
    return memory.setdefault(key, value)
