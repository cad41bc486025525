"""Nodes whose limits or bans differ by direction, such as `maxweight:forward=7.5`.

A junction's gate has one level for all who pass. So such a node loses its gate, and each way
through it becomes a turn restriction with the level of that direction.
"""

from collections import defaultdict

import numpy as np

from routing.importers.osm.reader import OsmNodes
from routing.importers.osm.rule_evaluation import RuleEvaluator
from routing.network.topology.roads import Roads
from routing.network.topology.turns import ALWAYS, EdgePath, Validity
from routing.profiles.access import CLOSED, OPEN
from routing.profiles.node_rules import TRAVEL_DIRECTION_KEY
from routing.profiles.road_tags import DIRECTIONS
from routing.search.graph import NONE
from routing.support.arrays import Array, matching_pairs, positions, rows_of_items


def gates_as_banned_turns(
    roads: Roads, nodes: OsmNodes, junction_rules: Array, evaluator: RuleEvaluator
) -> dict[Validity, set[EdgePath]]:
    """The turns that such nodes ban. Their gates are opened in `junction_rules`.

    Where roads branch, or two ways meet head to head, "forward" has no meaning. The gate then
    stays, with the stricter level.
    """
    names_direction = [
        not set(key.split(":")).isdisjoint(DIRECTIONS) for key, _ in nodes.tags.pairs
    ]
    is_directional = np.array(names_direction, bool)[nodes.tags.codes]
    directional_ids = nodes.ids[rows_of_items(nodes.tags.first)[is_directional]]
    gates = np.flatnonzero(
        (junction_rules["level"] != OPEN) | (junction_rules["timed_rule"] != NONE)
    )
    gates = gates[np.isin(roads.junctions.ids[gates], directional_ids)]
    banned: defaultdict[Validity, set[EdgePath]] = defaultdict(set)
    if not len(gates):
        return banned

    arrivals = np.flatnonzero(np.isin(roads.edges.head, gates))
    gate_of_pair, arrival_of_pair = matching_pairs(gates, roads.edges.head[arrivals])
    for gate, junction in enumerate(gates.tolist()):
        # An even directed edge runs in the order of its way's nodes, so it sorts first.
        entries = sorted(
            arrivals[arrival_of_pair[gate_of_pair == gate]].tolist(), key=lambda d: d & 1
        )
        if [edge & 1 for edge in entries] != [0, 1]:
            continue
        tags = nodes.tags[int(positions(nodes.ids, roads.junctions.ids[[junction]])[0])]
        tags_by_direction = [{**tags, TRAVEL_DIRECTION_KEY: name} for name in DIRECTIONS]
        if not evaluator.gates_differ(*tags_by_direction):
            continue
        junction_rules["level"][junction], junction_rules["timed_rule"][junction] = OPEN, NONE
        for entry, opposite, gate_tags in zip(
            entries, entries[::-1], tags_by_direction, strict=True
        ):
            level, timed_rule = evaluator.gate(gate_tags, count=0)
            if timed_rule == NONE and level not in (OPEN, CLOSED):
                # A turn can have a level between open and closed only by a timed rule.
                timed_rule = evaluator.add_timed_rule(gate_tags)
            if timed_rule != NONE or level != OPEN:
                when = ALWAYS if timed_rule == NONE else Validity(timed_rule, level)
                banned[when].add((entry, opposite ^ 1))
    return banned
