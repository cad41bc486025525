"""A profile's rules for ways and gates, as the functions that `ConditionalTags` applies.

A *gate* is a point that has an access level: a node such as a barrier, or a turn.
"""

from routing.profiles import node_rules, way_rules
from routing.profiles.access import CLOSED
from routing.profiles.conditions import AccessAndSpeed, Evaluator
from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict


def way_evaluator(profile: Profile) -> Evaluator:
    """The function that gives a way's access and speed from its plain tags."""

    def evaluate_way(tags: TagDict) -> list[AccessAndSpeed]:
        rule = way_rules.process_way(profile, tags)
        return list(map(AccessAndSpeed, rule.levels, rule.speeds_kph, rule.is_pushed))

    return evaluate_way


def gate_evaluator(profile: Profile) -> Evaluator:
    """The function that gives a gate's access from its plain tags, the same in both directions.

    A gate has no speed, so 1 km/h stands for "can be passed".
    """

    def evaluate_gate(tags: TagDict) -> list[AccessAndSpeed]:
        level = node_rules.process_node(profile, tags).level
        return [AccessAndSpeed(level, kph=0.0 if level == CLOSED else 1.0)] * 2

    return evaluate_gate
