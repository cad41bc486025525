"""Roads closed or slowed for one query. Costs only rise, so every lower bound stays true."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from routing.arrays import Array, group_offsets, owners, spans, take_rows
from routing.errors import InputError, one_of, quoted
from routing.jit import kernel, signed
from routing.network.ends import RoadGraph
from routing.network.model import Network, share_of
from routing.network.shapes import linestrings, stretches_of
from routing.network.spatial import edges_in_box
from routing.osm.rules import FERRY, MOTORWAY, TOLL
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT

AVOIDABLE = {"tolls": TOLL, "motorways": MOTORWAY, "ferries": FERRY}
MAX_SLOWING = 1000

_SINGULARS = {"toll": "tolls", "motorway": "motorways", "ferry": "ferries"}


class Changes(NamedTuple):
    edges: Array
    """Each at most once."""
    factors: Array
    """By how much each edge's duration is multiplied. Infinity closes it."""


class ChangeReader:
    """Turns what a user asks for into changed edges."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._by_flags: dict[int, Changes] = {}

    def read(self, avoid: Any, close: Any, slow: Any) -> Changes | None:
        """None if nothing changes."""
        if avoid is None and close is None and slow is None:
            return None
        names = (_SINGULARS.get(str(name).strip().lower(), name) for name in _listed(avoid))
        flags = sum({AVOIDABLE[one_of("kind of road", name, AVOIDABLE)] for name in names})
        parts = [self._flagged(flags)] if flags else []
        if closures := _listed(close):
            way_ids = [item for item in closures if isinstance(item, Integral)]
            parts.append(self._of_ways(way_ids, [math.inf] * len(way_ids)))
            parts += [self._in_area(item) for item in closures if not isinstance(item, Integral)]
        if slow is not None:
            parts.append(self._slowed(slow))
        parts = [part for part in parts if len(part.edges)]
        if len(parts) < 2:
            return parts[0] if parts else None
        return _worst(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def _flagged(self, flags: int) -> Changes:
        if flags not in self._by_flags:
            self._by_flags[flags] = _closed(np.flatnonzero(self._network.edges.flags & flags))
        return self._by_flags[flags]

    def _slowed(self, factors: Any) -> Changes:
        if not isinstance(factors, Mapping) or not all(isinstance(k, Integral) for k in factors):
            raise InputError(f"slow is {quoted(factors)}. Give factors by way id: {{4711: 2.5}}.")
        for way_id, factor in factors.items():
            if not (isinstance(factor, Real) and 1 <= float(factor) <= MAX_SLOWING):
                raise InputError(
                    f"Way {way_id} cannot be slowed by {quoted(factor)}. "
                    f"Give a factor from 1 to {MAX_SLOWING}, or close the way."
                )
        changes = self._of_ways(list(factors), list(factors.values()))
        weights = self._network.costs.weight.reshape(-1, 2)[changes.edges]
        if ((weights < INFINITY) * weights * changes.factors[:, None]).sum() > MAX_TOTAL_WEIGHT / 2:
            raise InputError("So much slowing would overflow the costs. Close these ways instead.")
        return changes

    def _of_ways(self, way_ids: list[Any], factors: list[float]) -> Changes:
        sorted_ids, way_of_id, first_edge, edges_by_way = self._way_index
        wanted = np.array([way_id if abs(way_id) < 2**63 else 0 for way_id in way_ids], np.int64)
        start = sorted_ids.searchsorted(wanted)
        matches = sorted_ids.searchsorted(wanted, side="right") - start
        if not matches.all():
            raise InputError(
                f"Way {quoted(way_ids[matches.argmin()])} is not a road of this "
                f"{self._network.meaning.profile} network. Check the id."
            )
        first, rows = take_rows(first_edge, way_of_id[spans(start, matches)])
        by_way = np.array(factors, float).repeat(matches)
        return _worst(edges_by_way[rows], by_way.repeat(first[1:] - first[:-1]))

    def _in_area(self, area: Any) -> Changes:
        import shapely

        if not isinstance(area, shapely.Polygon | shapely.MultiPolygon) or area.is_empty:
            raise InputError(f"Cannot close {quoted(area)}. Give way ids or shapely polygons.")
        west, south, east, north = area.bounds
        if not (abs(south) <= 90 and abs(north) <= 90 and abs(west) <= 360 and abs(east) <= 360):
            raise InputError(
                f"Cannot close {quoted(area)}: x and y must be longitude and latitude."
            )
        edges = edges_in_box(self._network.tree, south, west, north, east)
        lines = linestrings(self._network.shapes, stretches_of(2 * edges), (west + east) / 2)
        return _closed(edges[shapely.intersects(shapely.make_valid(area), lines)])

    @cached_property
    def _way_index(self) -> tuple[Array, Array, Array, Array]:
        ways, edge_way = self._network.ways, self._network.edges.way
        first_edge = group_offsets(edge_way, len(ways.name))
        way = owners(ways.first_id)
        used = np.flatnonzero(np.diff(first_edge)[way])
        order = used[np.argsort(ways.ids[used], kind="stable")]
        return ways.ids[order], way[order], first_edge, np.argsort(edge_way, kind="stable")


def _listed(value: Any) -> list[Any]:
    if hasattr(value, "to_crs"):  # a GeoSeries or GeoDataFrame
        return list((value.to_crs(4326) if value.crs else value).geometry)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def _closed(edges: Array) -> Changes:
    return Changes(edges.astype(np.int64), np.full(len(edges), math.inf))


def _worst(edges: Array, factors: Array) -> Changes:
    """Where an edge is changed twice, the greater change holds."""
    order = np.argsort(-factors)
    distinct, first = np.unique(edges[order], return_index=True)
    return Changes(distinct, factors[order[first]])


@kernel
def apply_changes(
    base: RoadGraph,
    changed: RoadGraph,
    backward_weight: Array,
    backward_arc: Array,
    changes: Changes,
    weight_is_length: bool,
) -> None:
    """Set the costs of some edges in a copy of the base, and those of the arcs into them."""
    turns, graph = base.turns, base.graph
    for index in range(len(changes.edges)):
        factor = changes.factors[index]
        for edge in range(2 * changes.edges[index], 2 * changes.edges[index] + 2):
            weight = before = base.costs.weight[edge]
            if before == INFINITY or math.isinf(factor):
                weight = INFINITY
            else:
                changed.costs.duration_s[edge] = share_of(base.costs.duration_s[edge], factor)
                if not weight_is_length:
                    weight += signed(np.rint(before * (factor - 1)))
            changed.costs.weight[edge] = weight
            tail = base.head[edge ^ 1]
            first_arc = graph.first_out[turns.first_state[tail]]
            for arc in range(first_arc, graph.first_out[turns.first_state[tail + 1]]):
                if turns.arc_edge[arc] == edge:
                    arc_weight = min(INFINITY, graph.weight[arc] - before + weight)
                    changed.graph.weight[arc] = backward_weight[backward_arc[arc]] = arc_weight
