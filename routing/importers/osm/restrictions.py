"""Turn restriction relations, resolved to sequences of directed edges.

A relation names a manoeuvre by its members: a `from` way, a `via` node or some `via` ways, and a
`to` way. Edge e is the directed edge 2e forward and 2e + 1 backward, so `d ^ 1` reverses d.
"""

import functools
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from routing.importers.osm.reader import OsmRelation
from routing.importers.osm.rule_evaluation import RuleEvaluator
from routing.network.shapes import departure_bearings_deg
from routing.network.topology.roads import Roads
from routing.network.topology.turns import ALWAYS, EdgePath, Restrictions, Validity
from routing.profiles.access import OPEN
from routing.profiles.turn_rules import restriction_kinds
from routing.search.graph import NONE
from routing.support.arrays import Array, group_offsets, positions
from routing.support.sphere import signed_deg

_MAX_MEMBERS, _MAX_VIA_EDGES = 50, 100
_ANGLE_TOLERANCE_DEG = 45
_ANGLES_DEG = {"straight_on": 0, "right_turn": 90, "left_turn": -90, "u_turn": 180}


class _BrokenRestrictionError(Exception):
    """A relation's members do not describe one manoeuvre."""


def resolve_restrictions(
    roads: Roads,
    relations: list[OsmRelation],
    evaluator: RuleEvaluator,
    all_way_ids: Array,
    banned_at_nodes: dict[Validity, set[EdgePath]],
) -> dict[Validity, Restrictions]:
    """The restrictions that bind the profile, grouped by when they are in force.

    `all_way_ids` are those of all roads in the file, usable or not. They tell a relation whose
    member is missing, which counts as broken, from one on roads that the profile cannot use.
    `banned_at_nodes` are further bans, which come from no relation.
    """
    resolver = _Resolver(roads, all_way_ids)
    banned: defaultdict[Validity, set[EdgePath]] = defaultdict(set, banned_at_nodes)
    required: defaultdict[Validity, set[EdgePath]] = defaultdict(set)
    for relation in relations:
        for kind, gate_tags in restriction_kinds(evaluator.profile, relation.tags).items():
            try:
                paths = resolver.paths(relation, kind)
            except _BrokenRestrictionError:
                evaluator.skipped["broken turn restrictions"] += 1
                continue
            level, timed_rule = evaluator.gate(gate_tags)
            if timed_rule != NONE or level != OPEN:
                when = ALWAYS if timed_rule == NONE else Validity(timed_rule, level)
                paths_by_time = required if kind.startswith("only_") else banned
                paths_by_time[when].update(paths)
    return {
        when: _lookup_tables(banned[when], required[when]) for when in sorted({*banned, *required})
    }


def _lookup_tables(banned_paths: set[EdgePath], required_paths: set[EdgePath]) -> Restrictions:
    """Turn whole paths into tables of which edge may follow the edges just travelled."""
    banned: defaultdict[EdgePath, set[int]] = defaultdict(set)
    for path in banned_paths:
        banned[path[:-1]].add(path[-1])

    # An `only_*` binds at every junction along its path, unless a shorter one is fulfilled by then.
    allowed: defaultdict[EdgePath, set[int]] = defaultdict(set)
    for path in required_paths:
        for length in range(1, len(path)):
            if path[:length] in required_paths:
                break
            allowed[path[:length]].add(path[length])
    return Restrictions(dict(banned), dict(allowed))


class _Resolver:
    """Finds the directed edges that the members of a relation stand for."""

    def __init__(self, roads: Roads, all_way_ids: Array) -> None:
        self._roads = roads
        self._all_way_ids = all_way_ids
        self._head = roads.edges.head
        self._edges_by_way = np.argsort(roads.edges.way, kind="stable")
        self._first_edge = group_offsets(roads.edges.way, len(roads.ways.ids))
        self._bearings_deg = departure_bearings_deg(roads.shapes)
        self._edges_of = functools.cache(self._find_edges)

    def paths(self, relation: OsmRelation, kind: str) -> list[EdgePath]:
        """The manoeuvres that a relation names, without those that use a closed direction."""
        ids = defaultdict(list)
        for member in dict.fromkeys(relation.members):
            ids[member.role.lower(), member.kind].append(member.id)
        from_ways, to_ways = ids["from", "w"], ids["to", "w"]
        via_nodes, via_ways = ids["via", "n"], ids["via", "w"]
        way_ids = [*from_ways, *via_ways, *to_ways]
        if (
            not kind.startswith(("no_", "only_"))
            or not (from_ways and to_ways and (via_ways or len(via_nodes) == 1))
            or len(way_ids) > _MAX_MEMBERS
        ):
            raise _BrokenRestrictionError

        # A member that does not fit is ignored, and the turns that the others describe still count.
        paths, members_meet = [], False
        for from_way in from_ways:
            for to_way in to_ways:
                candidates = list(self._manoeuvres(from_way, via_nodes, via_ways, to_way))
                members_meet |= bool(candidates)
                if len(candidates) > 1 and not via_ways:
                    candidates = self._likeliest(candidates, kind)
                paths += [path for path in candidates if all(map(self._is_open, path))]
        lacks_member = (positions(self._all_way_ids, np.array(way_ids)) < 0).any()
        if not members_meet and (lacks_member or all(map(self._edges_of, way_ids))):
            raise _BrokenRestrictionError
        if kind.startswith("only_") and not paths and any(map(self._edges_of, from_ways)):
            raise _BrokenRestrictionError  # its exit cannot be entered
        return paths

    def _manoeuvres(
        self, from_way: int, via_nodes: list[int], via_ways: list[int], to_way: int
    ) -> Iterator[EdgePath]:
        """Every path from one way through the via node or ways into another."""
        for entry in self._edges_of(from_way):
            via_edges: EdgePath | None = None
            if via_ways:
                via_edges = self._path_through(self._head[entry], via_ways)
            elif self._roads.junctions.ids[self._head[entry]] == via_nodes[0]:
                via_edges = ()
            if via_edges is not None:
                path = (entry, *via_edges)
                for exit_edge in self._leaving(to_way, self._head[path[-1]]):
                    yield *path, exit_edge

    def _path_through(self, junction: int, way_ids: list[int]) -> EdgePath | None:
        """The edges from a junction through all of these ways, which may come in any order.

        None if the ways form no such chain.
        """
        path: list[int] = []
        remaining = list(way_ids)
        while remaining:
            way_id = next((w for w in remaining if len(self._leaving(w, junction)) == 1), None)
            if way_id is None:
                return None
            remaining.remove(way_id)
            onward = self._leaving(way_id, junction)
            while len(onward) == 1 and onward[0] not in path:
                if len(path) == _MAX_VIA_EDGES:
                    raise _BrokenRestrictionError
                path.append(onward[0])
                junction = self._head[path[-1]]
                onward = [d for d in self._leaving(way_id, junction) if d != path[-1] ^ 1]
        return tuple(path)

    def _likeliest(self, paths: list[EdgePath], kind: str) -> list[EdgePath]:
        """The turns whose angle fits their `kind`.

        There is a choice where a member way runs on through the via node instead of ending there.
        """
        named_deg = _ANGLES_DEG.get(kind.partition("_")[2])
        if named_deg is None:
            return paths
        entry, exit_edge = np.array([pair for path in paths for pair in pairwise(path)]).T
        angles_deg = self._bearings_deg[exit_edge] - self._bearings_deg[entry ^ 1] + 180
        errors_deg = np.abs(signed_deg(angles_deg - named_deg))
        return [
            path
            for path, error_deg in zip(paths, errors_deg, strict=True)
            if error_deg < errors_deg.min() + _ANGLE_TOLERANCE_DEG
        ]

    def _find_edges(self, way_id: int) -> list[int]:
        """Both directions of every edge of a way. There are none if the profile cannot use it."""
        way = int(np.searchsorted(self._roads.ways.ids, way_id))
        if way == len(self._roads.ways.ids) or self._roads.ways.ids[way] != way_id:
            return []
        edges = self._edges_by_way[self._first_edge[way] : self._first_edge[way + 1]].tolist()
        return [2 * edge + direction for edge in edges for direction in (0, 1)]

    def _leaving(self, way_id: int, junction: int) -> list[int]:
        """The directed edges of a way that start at a junction."""
        return [edge for edge in self._edges_of(way_id) if self._head[edge ^ 1] == junction]

    def _is_open(self, directed_edge: int) -> bool:
        edges = self._roads.edges
        return bool(edges.is_open[directed_edge] and not edges.is_pushed[directed_edge])
