"""From what a user wants avoided, closed or slowed to the edges that this means."""

import functools
import math
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from routing.arrays import Array, group_offsets, owners, spans, take_rows
from routing.errors import InputError, one_of, quoted
from routing.network.model import Network, require_coordinates, summable
from routing.network.shapes import lines, linestrings, stretches_of
from routing.network.spatial import edges_in_box
from routing.network.weights import Weights
from routing.osm.rules import FERRY, MOTORWAY, TOLL
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT

AVOIDABLE = {"tolls": TOLL, "motorways": MOTORWAY, "ferries": FERRY}
MAX_SLOWING = 1000

_SINGULARS = {"toll": "tolls", "motorway": "motorways", "ferry": "ferries"}


class Changes(NamedTuple):
    """Costs only rise, so every lower bound stays true."""

    avoided_flags: int
    edges: Array
    """Each at most once."""
    factors: Array
    """By how much each edge's duration is multiplied. Infinity closes it."""

    @property
    def key(self) -> Hashable:
        return self.avoided_flags, self.edges.tobytes(), self.factors.tobytes()

    def applied_to(self, network: Network, old: Weights) -> Weights:
        edge, duration_s = old.edge.copy().reshape(-1, 2), old.duration_s.reshape(-1, 2)
        is_closed = np.isinf(self.factors)
        if not is_closed.all():
            slowed, factors = self.edges[~is_closed], self.factors[~is_closed, None]
            duration_s = duration_s.copy()
            duration_s[slowed] = summable(duration_s[slowed] * factors)
            added = (edge[slowed] < INFINITY) * edge[slowed] * (factors - 1) * (old.unit != "m")
            if added.sum() > MAX_TOTAL_WEIGHT / 2:
                raise InputError(
                    "So much slowing would overflow the costs. Close these ways instead."
                )
            edge[slowed] += np.rint(added).astype(np.int64)
        edge[self.edges[is_closed]] = INFINITY
        if self.avoided_flags:
            edge[np.flatnonzero(network.edges.flags & self.avoided_flags)] = INFINITY
        return old._replace(
            edge=edge.ravel(),
            duration_s=duration_s.ravel(),
            avoided_flags=old.avoided_flags | self.avoided_flags,
            has_closures=bool(old.has_closures or self.avoided_flags or is_closed.any()),
        )


class EdgeFinder:
    def __init__(self, network: Network) -> None:
        self._network = network

    def changes(self, avoid: Any, close: Any, slow: Any) -> Changes | None:
        """None if nothing changes."""
        names = (_SINGULARS.get(str(name).strip().lower(), name) for name in _listed(avoid))
        flags = sum({AVOIDABLE[one_of("kind of road", name, AVOIDABLE)] for name in names})
        parts = [(np.zeros(0, np.int64), np.zeros(0))]
        closures = _listed(close)
        if way_ids := [item for item in closures if isinstance(item, Integral)]:
            parts.append(self._of_ways(way_ids, [math.inf] * len(way_ids)))
        if areas := [item for item in closures if not isinstance(item, Integral)]:
            parts.append(self._in_areas(areas))
        if slow is not None:
            parts.append(self._slowed(slow))
        edges, factors = (np.concatenate(column) for column in zip(*parts, strict=True))
        flags &= self._flags_in_use if flags else 0
        if not len(edges):
            return Changes(flags, edges, factors) if flags else None
        order = np.argsort(-factors)  # where an edge is changed twice, the greater change holds
        distinct, first = np.unique(edges[order], return_index=True)
        return Changes(flags, distinct, factors[order[first]])

    def _slowed(self, factors: Any) -> tuple[Array, Array]:
        if not isinstance(factors, Mapping) or not all(isinstance(k, Integral) for k in factors):
            raise InputError(f"slow is {quoted(factors)}. Give factors by way id: {{4711: 2.5}}.")
        for way_id, factor in factors.items():
            if not (isinstance(factor, Real) and 1 <= float(factor) <= MAX_SLOWING):
                raise InputError(
                    f"Way {way_id} cannot be slowed by {quoted(factor)}. "
                    f"Give a factor from 1 to {MAX_SLOWING}, or close the way."
                )
        return self._of_ways(list(factors), list(factors.values()))

    def _of_ways(self, way_ids: list[Any], factors: list[float]) -> tuple[Array, Array]:
        sorted_ids, way_of_id, first_edge, edges_by_way = self._way_index
        wanted = np.array([way_id if abs(way_id) < 2**63 else 0 for way_id in way_ids], np.int64)
        start = sorted_ids.searchsorted(wanted)
        matches = sorted_ids.searchsorted(wanted, side="right") - start
        if not matches.all():
            raise InputError(
                f"Way {quoted(way_ids[matches.argmin()])} is not a road of this "
                f"{self._network.about.profile} network. Check the id."
            )
        first, rows = take_rows(first_edge, way_of_id[spans(start, matches)])
        by_way = np.array(factors, float).repeat(matches)
        return edges_by_way[rows], by_way.repeat(first[1:] - first[:-1])

    def _in_areas(self, areas: list[Any]) -> tuple[Array, Array]:
        import shapely

        edges = np.concatenate([self._touching(_checked_area(area)) for area in areas])
        if not len(edges):
            swapped = shapely.transform(areas, lambda xy: xy[:, ::-1])
            advice = "Check its place and its CRS."
            if any(len(self._touching(area)) for area in swapped):
                advice = "Swap lat and lon? A polygon's x is the longitude, and swapped it fits."
            raise InputError(
                f"The area to close touches no road of this {self._network.about.profile} "
                f"network. {advice}"
            )
        return edges, np.full(len(edges), math.inf)

    def _touching(self, area: Any) -> Array:
        import shapely

        require_coordinates(self._network)
        west, south, east, north = area.bounds
        edges = edges_in_box(self._network.tree, south, west, north, east)
        shapes = linestrings(
            *lines(self._network.shapes, stretches_of(2 * edges)), (west + east) / 2
        )
        return edges[shapely.intersects(shapely.make_valid(area), shapes)]  # type: ignore[no-any-return]

    @functools.cached_property
    def _flags_in_use(self) -> int:
        return int(np.bitwise_or.reduce(self._network.edges.flags))

    @functools.cached_property
    def _way_index(self) -> tuple[Array, Array, Array, Array]:
        ways, edge_way = self._network.ways, self._network.edges.way
        first_edge = group_offsets(edge_way, len(ways.name))
        way = owners(ways.first_id)
        used = np.flatnonzero(np.diff(first_edge)[way])
        order = used[np.argsort(ways.ids[used], kind="stable")]
        return ways.ids[order], way[order], first_edge, np.argsort(edge_way, kind="stable")


def _checked_area(area: Any) -> Any:
    import shapely

    if not isinstance(area, shapely.Polygon | shapely.MultiPolygon) or area.is_empty:
        raise InputError(f"Cannot close {quoted(area)}. Give way ids or shapely polygons.")
    if not np.abs(area.bounds).max() <= 360:
        raise InputError(f"Cannot close {quoted(area)}: x and y must be longitude and latitude.")
    return area


def _listed(value: Any) -> list[Any]:
    if hasattr(value, "to_crs"):  # a GeoSeries or GeoDataFrame
        return list((value.to_crs(4326) if value.crs else value).geometry)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]
