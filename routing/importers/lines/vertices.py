"""Lines as arrays of vertices.

A *feature* is a row of the user's table, and each of its parts is a *line*. A *place* is a point at
which one or more vertices lie, so lines meet where they share a place. A *segment* runs from a
vertex to the next on its line, and is known by the first of the two.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from routing.importers.lines.plane import Plane, on_ellipsoid_m, surface_distances_m
from routing.support.arrays import Array, offsets, rows_of_items, take_rows
from routing.support.sphere import E7


class Places(NamedTuple):
    """Where the places are. Every field but the `plane` is by place."""

    plane: Plane
    xy: Array
    points_e7: Array
    xyz_m: Array

    @classmethod
    def at(cls, plane: Plane, xy: Array, points_deg: Array) -> "Places":
        points_e7 = np.rint(points_deg * E7).astype(np.int32)
        return cls(plane, xy, points_e7, on_ellipsoid_m(points_deg))

    @property
    def size(self) -> int:
        return len(self.xy)

    def with_points(self, xy: Array) -> tuple["Places", Array]:
        """These places and one more for each of the points, and the numbers of the new ones."""
        added = Places.at(self.plane, xy, self.plane.to_degrees(xy))
        columns = map(np.concatenate, zip(self[1:], added[1:], strict=True))
        return Places(self.plane, *columns), self.size + np.arange(len(xy))


class Lines(NamedTuple):
    """Lines, each with two or more vertices, of which no two in a row share a place."""

    origin: Array
    """By line, the row of its part, its feature or its way, as the import goes on."""
    first: Array
    """By line, where its vertices begin."""
    place: Array
    """By vertex, its place."""
    along_m: Array
    """By vertex, a distance that grows along its line as that was drawn, before any joining."""
    level: Array
    """By vertex, its level, which is 0 on the ground."""

    @classmethod
    def drawn(cls, first: Array, place: Array, level: Array, places: Places) -> "Lines":
        """The lines through these places, without those that have no length."""
        xyz_m = places.xyz_m.take(place, axis=0)
        steps_m = np.append(0, surface_distances_m(xyz_m[:-1], xyz_m[1:]))
        steps_m[first[:-1]] = 0
        lines = cls(np.arange(len(first) - 1), first, place, np.cumsum(steps_m), level)
        return lines.without_repeats()

    @property
    def ends(self) -> Array:
        """By line, a row of its first and its last vertex."""
        return np.column_stack([self.first[:-1], self.first[1:] - 1])

    @property
    def lengths_m(self) -> Array:
        return np.asarray(self.along_m[self.first[1:] - 1] - self.along_m[self.first[:-1]])

    @property
    def segments(self) -> Array:
        """Every vertex that is not the last of its line."""
        starts_segment = np.ones(len(self.place), bool)
        starts_segment[self.first[1:] - 1] = False
        return np.flatnonzero(starts_segment)

    def take(self, rows: Array) -> "Lines":
        """Only these lines."""
        first, vertices = take_rows(self.first, rows)
        return Lines(self.origin[rows], first, *(column[vertices] for column in self[2:]))

    def neighbour_counts(self, place_count: int) -> Array:
        """By place, to how many others a segment leads. Lines on top of each other count once."""
        segments = self.segments
        start, end = self.place[segments], self.place[segments + 1]
        pairs = np.sort(np.minimum(start, end) << 32 | np.maximum(start, end))
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        return np.bincount(np.append(pairs >> 32, pairs & 0xFFFFFFFF), minlength=place_count)

    def with_vertices(self, segments: Array, shares: Array, new_places: Array) -> "Lines":
        """These lines with a vertex at each of the `new_places`, some share along a segment."""
        if not len(segments):
            return self
        order = np.lexsort((shares, segments))
        segments, shares, following = segments[order], shares[order], segments[order] + 1
        along_m = self.along_m[segments]
        along_m = along_m + shares * (self.along_m[following] - along_m)
        levels = self.level[np.where(shares < 0.5, segments, following)]
        return Lines(
            self.origin,
            self.first + segments.searchsorted(self.first),
            np.insert(self.place, following, new_places[order]),
            np.insert(self.along_m, following, along_m),
            np.insert(self.level, following, levels),
        ).without_repeats()

    def without_repeats(self) -> "Lines":
        """Drop each vertex at the place of the one before it, and lines that keep only one."""
        is_kept = np.diff(self.place, prepend=-1) != 0
        is_kept[self.first[:-1]] = True
        counts = np.diff(self.first)
        lines = self
        if not is_kept.all():
            counts = np.bincount(rows_of_items(self.first)[is_kept], minlength=len(counts))
            lines = Lines(self.origin, offsets(counts), *(column[is_kept] for column in self[2:]))
            # A line keeps its whole length and its level at the end, though its last vertex went.
            lines.along_m[lines.first[1:] - 1] = self.along_m[self.first[1:] - 1]
            lines.level[lines.first[1:] - 1] = self.level[self.first[1:] - 1]
        return lines if (counts > 1).all() else lines.take(np.flatnonzero(counts > 1))


def number_places(plane: Plane, xy: Array, points_deg: Array) -> tuple[Array, Places]:
    """The place of each vertex, and those places. Vertices that are stored alike share one."""
    points_e7 = np.rint(points_deg * E7).astype(np.int32)
    place, distinct = pd.factorize(points_e7.view(np.int64).ravel())
    vertex = any_member(place, len(distinct))
    return place, Places.at(plane, xy.take(vertex, axis=0), points_deg.take(vertex, axis=0))


def any_member(groups: Array, group_count: int) -> Array:
    """By group, the index of one of its members, or 0 if it has none."""
    member = np.zeros(group_count, np.int64)
    member[groups] = np.arange(len(groups))
    return member
