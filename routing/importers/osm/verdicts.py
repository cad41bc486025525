"""A profile's verdict on the ways and nodes of a file, conditions included."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from routing.importers.osm import reader
from routing.profiles import node_rules, way_rules
from routing.profiles.access import TagDict
from routing.profiles.conditions import OPENING_KEYS, Conditional, Judge, Passing, has_conditions
from routing.profiles.judges import gate_judge, way_judge
from routing.profiles.profile import Profile
from routing.search.graph import NONE
from routing.support.arrays import Array

WAY_RULE = np.dtype(
    [
        ("kph", "f8", 2), ("level", "i1", 2), ("is_pushed", "?", 2), ("flags", "u2"),
        ("duration_s", "f8"), ("interval_s", "f4"), ("incline", "f4"), ("rank", "i1"),
        ("shunning", "f4"), ("stress", "f4"), ("timed_rule", "i4"),
    ]
)  # fmt: skip
"""The fields of `way_rules.WayRule` for a trip without a time, and its timed rule or NONE."""
NODE_RULE = np.dtype(
    [
        ("level", "i1"),
        ("has_signal", "?"),
        ("delay_s", "f4"),
        ("facing", "i1"),
        ("timed_rule", "i4"),
    ]
)

_UNREADABLE = "conditions that cannot be read, and count as in force"


class _Verdict(NamedTuple):
    passings: list[Passing]
    timed_rule: int
    is_unreadable: bool
    """Whether a condition that matters could not be read."""


class Judging:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.skipped: Counter[str] = Counter()
        self.timed_rules: list[dict[str, str]] = []
        """The tags of whatever depends on the time."""
        self._gates: dict[frozenset[tuple[str, str]], _Verdict] = {}

    def ways(self, ways: reader.Ways) -> tuple[Array, tuple[Array, list[str]]]:
        """Each way's rule, and its road class."""
        matters = way_rules.way_key_matters(self.profile)
        tag_set, tag_sets = ways.tags.distinct(lambda key: matters(key) or key in OPENING_KEYS)
        judged = self._each(self._way, tag_set, tag_sets, WAY_RULE)
        return judged, (tag_set, [way_rules.road_class(tags) for tags in tag_sets])

    def nodes(self, found: reader.Nodes) -> Array:
        stems = {*node_rules.node_key_stems(self.profile), *OPENING_KEYS}
        tag_set, tag_sets = found.tags.distinct(lambda key: key.partition(":")[0] in stems)
        return self._each(self._node, tag_set, tag_sets, NODE_RULE)

    def gate(self, tags: TagDict, count: int = 1) -> tuple[int, int]:
        """The level of a node or a turn for a trip without a time, and its timed rule or NONE."""
        key = frozenset(tags.items())
        if key not in self._gates:
            self._gates[key] = self._verdict(gate_judge(self.profile), tags)
        passings, timed_rule, is_unreadable = self._gates[key]
        self.skipped[_UNREADABLE] += count * is_unreadable
        return passings[0].level, timed_rule

    def _each(
        self,
        judge: Callable[..., tuple[object, ...]],
        tag_set: Array,
        tag_sets: list[dict[str, str]],
        dtype: np.dtype,
    ) -> Array:
        counts = np.bincount(tag_set, minlength=len(tag_sets)).tolist()
        return np.array(list(map(judge, tag_sets, counts)), dtype).take(tag_set)

    def _way(self, tags: TagDict, count: int) -> tuple[object, ...]:
        judge = partial(way_rules.judge_way, self.profile)
        if not has_conditions(tags):
            return *judge(tags), NONE
        passings, timed_rule, is_unreadable = self._verdict(way_judge(self.profile), tags)
        self.skipped[_UNREADABLE] += count * is_unreadable
        # What kind of road it is can be told only while it is open.
        conditional = Conditional(self.profile, tags)
        moments = ([], *([time] for time in conditional.times), conditional.times)
        found = (judge(conditional.tags(times, for_trip_ends=True)) for times in moments)
        usual = next((rule for rule in found if any(rule.speeds_kph)), way_rules.WayRule())
        levels, speeds_kph, is_pushed = zip(*passings, strict=True)
        rule = usual._replace(levels=levels, speeds_kph=speeds_kph, is_pushed=is_pushed)
        return *rule, timed_rule

    def _node(self, tags: TagDict, count: int) -> tuple[object, ...]:
        rule = node_rules.judge_node(self.profile, tags)
        level, timed_rule = self.gate(tags, count) if has_conditions(tags) else (rule.level, NONE)
        return *rule._replace(level=level), timed_rule

    def _verdict(self, judge: Judge, tags: TagDict) -> _Verdict:
        conditional = Conditional(self.profile, tags)
        passings = conditional.at_any_time(judge)
        without, with_unreadable = conditional.tags([]), conditional.tags([], unreadable=True)
        is_unreadable = conditional.is_unreadable and judge(without) != judge(with_unreadable)
        usual = conditional.verdict(judge, [])
        moments = (*([time] for time in conditional.times), conditional.times)
        if all(conditional.verdict(judge, times) == usual for times in moments):
            return _Verdict(passings, NONE, is_unreadable)
        self.timed_rules.append(dict(tags))
        return _Verdict(passings, len(self.timed_rules) - 1, is_unreadable)
