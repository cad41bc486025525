"""A profile's rules for ways and gates, in the form in which conditional tags are evaluated."""

from routing.profiles import node_rules, way_rules
from routing.profiles.access import CLOSED, TagDict
from routing.profiles.conditions import Judge, Passing
from routing.profiles.profile import Profile


def way_judge(profile: Profile) -> Judge:
    def judge(tags: TagDict) -> list[Passing]:
        rule = way_rules.judge_way(profile, tags)
        return list(map(Passing, rule.levels, rule.speeds_kph, rule.is_pushed))

    return judge


def gate_judge(profile: Profile) -> Judge:
    """Both its directions have the speed 1 if it can be passed."""

    def judge(tags: TagDict) -> list[Passing]:
        level = node_rules.judge_node(profile, tags).level
        return [Passing(level, float(level != CLOSED))] * 2

    return judge
