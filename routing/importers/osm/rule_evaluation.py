"""A profile's rules applied to all the ways, nodes and turns of a file, conditions included.

The results are for a trip without a time of departure. An element whose access or speed depends on
the time also gets a *timed rule*: its tags are kept, to be evaluated again for a given departure.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from routing.importers.osm.reader import OsmNodes, OsmWays
from routing.profiles import node_rules, way_rules
from routing.profiles.conditions import (
    OPENING_HOURS_KEYS,
    UNDECIDABLE_KEY,
    AccessAndSpeed,
    ConditionalTags,
    Evaluator,
    has_conditions,
)
from routing.profiles.evaluators import gate_evaluator, way_evaluator
from routing.profiles.profile import Profile
from routing.profiles.road_flags import TOLL
from routing.profiles.road_tags import TagDict
from routing.search.graph import NONE
from routing.support.arrays import Array

WAY_RULE = np.dtype(
    [
        ("kph", "f8", 2),
        ("level", "i1", 2),
        ("is_pushed", "?", 2),
        ("flags", "u2"),
        ("duration_s", "f8"),
        ("interval_s", "f4"),
        ("incline", "f4"),
        ("rank", "i1"),
        ("avoidance_factor", "f4"),
        ("stress_factor", "f4"),
        ("timed_rule", "i4"),
    ]
)
"""The fields of `WayRule` in their order, and the index of the way's timed rule or NONE."""

NODE_RULE = np.dtype(
    [
        ("level", "i1"),
        ("has_signal", "?"),
        ("delay_s", "f4"),
        ("facing", "i1"),
        ("timed_rule", "i4"),
    ]
)
"""The fields of `NodeRule` in their order, and the index of the node's timed rule or NONE."""

_UNREADABLE = "conditions that cannot be read, and count as in force"


class EvaluatedWays(NamedTuple):
    rules: Array
    """A WAY_RULE for each way."""
    class_index: Array
    """For each way, the index of its road class in `class_names`."""
    class_names: list[str]


class _ConditionalResult(NamedTuple):
    by_direction: list[AccessAndSpeed]
    timed_rule: int
    is_unreadable: bool
    """Whether a condition that would change the result could not be read."""


class RuleEvaluator:
    """Applies one profile to the elements of one file, and collects their timed rules."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.skipped: Counter[str] = Counter()
        """How many things of each kind could not be used. Later steps of the import add to it."""
        self.timed_rules: list[dict[str, str]] = []
        """The tags of each kind of way, node and turn that depends on the time."""
        self._gate_results: dict[frozenset[tuple[str, str]], _ConditionalResult] = {}

    def ways(self, ways: OsmWays) -> EvaluatedWays:
        is_read = way_rules.way_key_filter(self.profile)
        set_index, tag_sets = ways.tags.distinct(
            lambda key: is_read(key) or key in OPENING_HOURS_KEYS
        )
        rules = _rule_table(self._way_record, set_index, tag_sets, WAY_RULE)
        return EvaluatedWays(rules, set_index, list(map(way_rules.road_class_of, tag_sets)))

    def nodes(self, nodes: OsmNodes) -> Array:
        """A NODE_RULE for each node."""
        prefixes = {*node_rules.node_key_prefixes(self.profile), *OPENING_HOURS_KEYS}
        set_index, tag_sets = nodes.tags.distinct(lambda key: key.partition(":")[0] in prefixes)
        return _rule_table(self._node_record, set_index, tag_sets, NODE_RULE)

    def gate(self, tags: TagDict, count: int = 1) -> tuple[int, int]:
        """The access level and the timed rule (or NONE) of `count` nodes or turns so tagged."""
        key = frozenset(tags.items())
        if key not in self._gate_results:
            self._gate_results[key] = self._evaluate_conditions(gate_evaluator(self.profile), tags)
        result = self._gate_results[key]
        if result.is_unreadable:
            self.skipped[_UNREADABLE] += count
        return result.by_direction[0].level, result.timed_rule

    def gates_differ(self, tags: TagDict, other_tags: TagDict) -> bool:
        """Whether two gates with the same conditions have different levels at any time."""
        gates = ConditionalTags(self.profile, tags), ConditionalTags(self.profile, other_tags)
        evaluator = gate_evaluator(self.profile)
        return any(
            gates[0].evaluate(evaluator, times) != gates[1].evaluate(evaluator, times)
            for times in gates[0].times_to_try()
        )

    def add_timed_rule(self, tags: TagDict) -> int:
        """Keep these tags to be evaluated for each departure, and return the rule's index."""
        self.timed_rules.append(dict(tags))
        return len(self.timed_rules) - 1

    def _way_record(self, tags: TagDict, count: int) -> tuple[object, ...]:
        """The WAY_RULE of `count` ways with these tags."""
        if not has_conditions(tags):
            return *way_rules.process_way(self.profile, tags), NONE
        result = self._evaluate_conditions(way_evaluator(self.profile), tags)
        if result.is_unreadable:
            self.skipped[_UNREADABLE] += count
        levels, speeds_kph, is_pushed = zip(*result.by_direction, strict=True)
        rule = self._rule_while_open(tags)
        rule = rule._replace(levels=levels, speeds_kph=speeds_kph, is_pushed=is_pushed)
        # A toll counts even if it is charged only at some times.
        rule = rule._replace(flags=rule.flags | way_rules.way_flags(self.profile, tags) & TOLL)
        return *rule, result.timed_rule

    def _rule_while_open(self, tags: TagDict) -> way_rules.WayRule:
        """A way's rule at some time when it is open. That of a closed way has no flags or rank."""
        for plain_tags in ConditionalTags(self.profile, tags).possible_tags(for_destination=True):
            rule = way_rules.process_way(self.profile, plain_tags)
            if any(rule.speeds_kph):
                return rule
        return way_rules.WayRule()

    def _node_record(self, tags: TagDict, count: int) -> tuple[object, ...]:
        """The NODE_RULE of `count` nodes with these tags."""
        rule = node_rules.process_node(self.profile, tags)
        if not has_conditions(tags):
            return *rule, NONE
        level, timed_rule = self.gate(tags, count)
        return *rule._replace(level=level), timed_rule

    def _evaluate_conditions(self, evaluator: Evaluator, tags: TagDict) -> _ConditionalResult:
        """Evaluate conditional tags, and add a timed rule if the time or a doubt matters."""
        conditional = ConditionalTags(self.profile, tags)
        is_unreadable = bool(conditional.undecidable_conditions) and (
            evaluator(conditional.plain_tags([]))
            != evaluator(conditional.plain_tags([], with_doubtful=True))
        )
        usual, *others = (
            conditional.evaluate(evaluator, times) for times in conditional.times_to_try()
        )
        timed_rule, may_divert = NONE, _may_divert(conditional, evaluator)
        if may_divert or any(other != usual for other in others):
            timed_rule = self.add_timed_rule(tags)
        if may_divert:
            self.timed_rules[-1][UNDECIDABLE_KEY] = "; ".join(conditional.undecidable_conditions)
        return _ConditionalResult(conditional.at_any_time(evaluator), timed_rule, is_unreadable)


def _may_divert(conditional: ConditionalTags, evaluator: Evaluator) -> bool:
    """Whether an undecidable condition ever makes an element's access stricter than it may be."""
    return bool(conditional.undecidable_conditions) and any(
        best.level < assumed.level
        for times in conditional.times_to_try()
        for best, assumed in zip(
            conditional.at_best(evaluator, times),
            conditional.evaluate(evaluator, times),
            strict=True,
        )
    )


def _rule_table(
    make_record: Callable[[TagDict, int], tuple[object, ...]],
    set_index: Array,
    tag_sets: list[dict[str, str]],
    dtype: np.dtype,
) -> Array:
    """A record for each element, made once for each distinct set of tags. See `Tags.distinct`."""
    counts = np.bincount(set_index, minlength=len(tag_sets)).tolist()
    return np.array(list(map(make_record, tag_sets, counts)), dtype).take(set_index)
