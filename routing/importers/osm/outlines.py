"""The centres of buildings and the shapes of boundaries."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from routing.importers.osm.opl import MISSING_E7
from routing.importers.osm.reader import OsmFile, OsmRelation, OsmWays
from routing.support.arrays import Array, offsets, positions, rows_of_items
from routing.support.sphere import E7, to_degrees, to_xyz_m

_WAYS_PER_SLICE = 1 << 14


class Outline(NamedTuple):
    """The ways around a relation, as far as the file has them."""

    lines_deg: list[Array]
    """For each way, rows of lat, lon."""
    is_complete: bool
    """Whether the file has all of its ways and their nodes."""

    def shape(self) -> Any:
        """The enclosed area, with latitude as x. None if the rings do not close."""
        if not self.is_complete:
            return None
        lines = [shapely.linestrings(line) for line in self.lines_deg if len(line) > 1]
        area = shapely.build_area(shapely.union_all(lines)) if lines else None
        return None if area is None or area.is_empty else area

    def centre_deg(self) -> Array:
        return to_degrees(to_xyz_m(np.concatenate(self.lines_deg)).sum(axis=0))


def read_outlines(osm: OsmFile, relations: Sequence[OsmRelation]) -> list[Outline]:
    """The outline of each multipolygon or boundary. This takes one more pass over the file."""
    member_ids = [
        np.unique([m.id for m in members if m.kind == "w" and m.role in ("", "outer", "inner")])
        for _, _, members in relations
    ]
    if not any(map(len, member_ids)):
        return [Outline([], False) for _ in relations]
    ways = osm.ways(ids=np.unique(np.concatenate(member_ids)).astype(np.int64))
    return [outline_of(ways, positions(ways.ids, ids)) for ids in member_ids]


def outline_of(ways: OsmWays, rows: Array) -> Outline:
    """The outline that these ways form. A row of -1 is a way that the file lacks."""
    lines = [ways.points_e7[ways.first_node[r] : ways.first_node[r + 1]] for r in rows[rows >= 0]]
    lines_deg = [line[line[:, 0] != MISSING_E7] / E7 for line in lines]
    is_complete = bool((rows >= 0).all()) and sum(map(len, lines_deg)) == sum(map(len, lines))
    return Outline([line for line in lines_deg if len(line)], is_complete)


def without_missing_nodes(ways: OsmWays) -> OsmWays:
    """The ways without the nodes that the file lacks. Ways with none left are dropped."""
    is_known = ways.points_e7[:, 0] != MISSING_E7
    if is_known.all() and np.diff(ways.first_node).all():
        return ways
    sizes = np.bincount(rows_of_items(ways.first_node)[is_known], minlength=len(ways.ids))
    trimmed = OsmWays(
        ways.ids, ways.tags, offsets(sizes), ways.node_ids[is_known], ways.points_e7[is_known]
    )
    return trimmed.take(np.flatnonzero(sizes))


def centres_deg(ways: OsmWays) -> Array:
    """The mean of each way's nodes, as rows of lat, lon. No node may be missing."""
    centres = np.empty((len(ways.ids), 2))
    for start in range(0, len(centres), _WAYS_PER_SLICE):
        bounds = ways.first_node[start : start + _WAYS_PER_SLICE + 1]
        first, last = bounds[:-1], bounds[1:] - 1
        is_closed = (ways.node_ids[first] == ways.node_ids[last]) & (last > first)
        xyz_m = to_xyz_m(ways.points_e7[bounds[0] : bounds[-1]] / E7)
        # A ring repeats its first node at the end, and that node must count only once.
        xyz_m[last[is_closed] - bounds[0]] = 0
        centres[start : start + len(first)] = to_degrees(np.add.reduceat(xyz_m, first - bounds[0]))
    return centres
