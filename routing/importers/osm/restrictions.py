"""Turn restriction relations, resolved to sequences of directed edges."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from routing.importers.osm.reader import Relation
from routing.importers.osm.verdicts import Judging
from routing.network.shapes import departure_bearings_deg
from routing.network.topology.roads import Roads
from routing.network.topology.turns import ALWAYS, EdgePath, Restrictions, When
from routing.profiles.access import OPEN
from routing.profiles.turn_rules import restriction_kinds
from routing.search.graph import NONE
from routing.support.arrays import Array, group_offsets, positions
from routing.support.sphere import signed_deg

_MAX_MEMBERS, _MAX_VIA_EDGES = 50, 100
_ANGLES_DEG = {"straight_on": 0, "right_turn": 90, "left_turn": -90, "u_turn": 180}


class _BrokenError(Exception):
    """A relation's members do not describe one manoeuvre."""


def resolve_restrictions(
    roads: Roads, relations: list[Relation], judging: Judging, way_ids: Array
) -> dict[When, Restrictions]:
    """`way_ids` are those of all roads in the file, usable or not."""
    resolver = _Resolver(roads, way_ids)
    banned: defaultdict[When, set[EdgePath]] = defaultdict(set)
    required: defaultdict[When, set[EdgePath]] = defaultdict(set)
    for relation in relations:
        for kind, gate in restriction_kinds(judging.profile, relation.tags).items():
            try:
                paths = resolver.paths(relation, kind)
            except _BrokenError:
                judging.skipped["broken turn restrictions"] += 1
                continue
            level, timed_rule = judging.gate(gate)
            if timed_rule != NONE or level != OPEN:
                when = ALWAYS if timed_rule == NONE else When(timed_rule, level)
                (required if kind.startswith("only_") else banned)[when].update(paths)
    return {when: _tables(banned[when], required[when]) for when in sorted({*banned, *required})}


def _tables(banned_paths: set[EdgePath], required: set[EdgePath]) -> Restrictions:
    banned: defaultdict[EdgePath, set[int]] = defaultdict(set)
    for path in banned_paths:
        banned[path[:-1]].add(path[-1])

    # An `only_*` binds at every junction along its path, unless a shorter one is met by then.
    allowed: defaultdict[EdgePath, set[int]] = defaultdict(set)
    for path in required:
        for length in range(1, len(path)):
            if path[:length] in required:
                break
            allowed[path[:length]].add(path[length])
    return Restrictions(dict(banned), dict(allowed))


class _Resolver:
    def __init__(self, roads: Roads, way_ids: Array) -> None:
        self._roads = roads
        self._way_ids = way_ids
        self._head = roads.edges.head
        self._by_way = np.argsort(roads.edges.way, kind="stable")
        self._first_edge = group_offsets(roads.edges.way, len(roads.ways.ids))
        self._bearings_deg = departure_bearings_deg(roads.shapes)
        self._edges = functools.cache(self._find_edges)

    def paths(self, relation: Relation, kind: str) -> list[EdgePath]:
        """The manoeuvres that a relation names, as far as they could be made at all."""
        ids = defaultdict(list)
        for member in dict.fromkeys(relation.members):
            ids[member.role.lower(), member.kind].append(member.id)
        sources, targets = ids["from", "w"], ids["to", "w"]
        via_nodes, via_ways = ids["via", "n"], ids["via", "w"]
        way_ids = [*sources, *via_ways, *targets]
        if (
            not kind.startswith(("no_", "only_"))
            or not (sources and targets and (via_ways or len(via_nodes) == 1))
            or len(way_ids) > _MAX_MEMBERS
        ):
            raise _BrokenError

        # A stray member does not excuse the turns that the others describe.
        paths, members_meet = [], False
        for source in sources:
            for target in targets:
                found = list(self._manoeuvres(source, via_nodes, via_ways, target))
                members_meet |= bool(found)
                if len(found) > 1 and not via_ways:
                    found = self._likeliest(found, kind)
                paths += [path for path in found if all(map(self._is_open, path))]
        is_missing = (positions(self._way_ids, np.array(way_ids)) < 0).any()
        if not members_meet and (is_missing or all(map(self._edges, way_ids))):
            raise _BrokenError
        if kind.startswith("only_") and not paths and any(map(self._edges, sources)):
            raise _BrokenError  # its exit cannot be entered
        return paths

    def _manoeuvres(
        self, source: int, via_nodes: list[int], via_ways: list[int], target: int
    ) -> Iterator[EdgePath]:
        for entry in self._edges(source):
            middle: EdgePath | None = None
            if via_ways:
                middle = self._chain(self._head[entry], via_ways)
            elif self._roads.junctions.ids[self._head[entry]] == via_nodes[0]:
                middle = ()
            if middle is not None:
                path = (entry, *middle)
                for way_out in self._leaving(target, self._head[path[-1]]):
                    yield *path, way_out

    def _chain(self, junction: int, way_ids: list[int]) -> EdgePath | None:
        """The edges that lead from a junction through all of these ways, listed in any order."""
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
                    raise _BrokenError
                path.append(onward[0])
                junction = self._head[path[-1]]
                onward = [d for d in self._leaving(way_id, junction) if d != path[-1] ^ 1]
        return tuple(path)

    def _likeliest(self, paths: list[EdgePath], kind: str) -> list[EdgePath]:
        """Where a way runs on through the via node, the turns that look like the one named."""
        named_deg = _ANGLES_DEG.get(kind.partition("_")[2])
        if named_deg is None:
            return paths
        entry, way_out = np.array([pair for path in paths for pair in pairwise(path)]).T
        angles_deg = self._bearings_deg[way_out] - self._bearings_deg[entry ^ 1] + 180
        errors_deg = np.abs(signed_deg(angles_deg - named_deg))
        return [
            p for p, error in zip(paths, errors_deg, strict=True) if error < errors_deg.min() + 45
        ]

    def _find_edges(self, way_id: int) -> list[int]:
        """Both directions of every edge of a way. There are none if the profile cannot use it."""
        way = int(np.searchsorted(self._roads.ways.ids, way_id))
        if way == len(self._roads.ways.ids) or self._roads.ways.ids[way] != way_id:
            return []
        edges = self._by_way[self._first_edge[way] : self._first_edge[way + 1]].tolist()
        return [2 * edge + direction for edge in edges for direction in (0, 1)]

    def _leaving(self, way_id: int, junction: int) -> list[int]:
        return [edge for edge in self._edges(way_id) if self._head[edge ^ 1] == junction]

    def _is_open(self, directed_edge: int) -> bool:
        edges = self._roads.edges
        return bool(edges.is_open[directed_edge] and not edges.is_pushed[directed_edge])
