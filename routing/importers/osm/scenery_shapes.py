"""The scenery of an OSM file: from ways and relations to shapes and labels."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from routing.importers.osm import scenery_tags as wanted
from routing.importers.osm import shores
from routing.importers.osm.levels_of_detail import pieces_of
from routing.importers.osm.reader import MISSING_E7, Nodes, Relation, Ways, open_osm
from routing.importers.osm.scenery_tags import Label, Shape
from routing.importers.osm.tags import Tags
from routing.network.scenery import E6, Labels, Scenery
from routing.support import sphere
from routing.support.arrays import Array, Texts, group_offsets, owners, positions, take_rows

_MOST_LAND_POINTS = 100_000
_LONGEST_NAME = 80
_NAMED_AREA_PX = 45  # the side of a square as large as the least area that is named
_WORLD_PX = 256  # at zoom 0
_LAST_ZOOM = 18
_NO_SHAPE = -1


class _Plane(NamedTuple):
    """Metres east and north, true at one latitude, and unbroken at longitude 180."""

    lat: float
    near_lon: float

    @property
    def degree_m(self) -> Array:
        return np.multiply(sphere.DEGREE_M, [max(0.01, math.cos(math.radians(self.lat))), 1])

    def xy_m(self, points_e7: Array) -> Array:
        lat, lon = (points_e7 / sphere.E7).T
        return np.asarray(
            np.column_stack([sphere.near_deg(lon, self.near_lon), lat]) * self.degree_m
        )

    def points_e6(self, xy_m: Array) -> Array:
        return np.asarray(np.rint(xy_m / self.degree_m * E6)[:, ::-1], np.int32)


class _Features(NamedTuple):
    shapes: Array
    kind: Array
    name: Array
    """Of Python strings."""

    @classmethod
    def of(cls, shapes: Array, kind: Array | int, name: Array | str = "") -> "_Features":
        count = len(shapes)
        return cls(shapes, np.full(count, kind, np.int8), np.full(count, name, object))

    @classmethod
    def joined(cls, *groups: "_Features") -> "_Features":
        return cls(*map(np.concatenate, zip(*groups, strict=True)))

    def take(self, rows: Array) -> "_Features":
        return _Features(*(column[rows] for column in self))


def read_scenery(path: Path) -> Scenery:
    texts = {"": 0}
    features, labels, plane = _read(path, texts)
    names = _numbered(features.name, texts)
    pieces = pieces_of(features.shapes, features.kind, names, plane.points_e6)
    return Scenery(pieces, labels, Texts.pack(texts))


def _read(path: Path, texts: dict[str, int]) -> tuple[_Features, Labels, _Plane]:
    with open_osm(path) as osm:
        ways = osm.ways(tags=wanted.WAY_TAGS)
        relations = osm.relations(["multipolygon"], tags=wanted.AREAS)
        member_ids = np.array([own for area in relations for own in area.way_ids], np.int64)
        members = osm.ways(ids=member_ids) if len(member_ids) else ways.take(member_ids)
        places = osm.nodes(tags=wanted.PLACES)
        on_roads_e7 = osm.nodes(["highway"]).points_e7  # crossings, signals and bus stops

    known_e7 = np.vstack([places.points_e7, on_roads_e7, ways.points_e7, members.points_e7])
    known_e7 = known_e7[known_e7[:, 0] != MISSING_E7]
    if not len(known_e7):
        known_e7 = np.zeros((1, 2), np.int32)
    plane = _Plane(float(np.median(known_e7[:, 0])) / sphere.E7, known_e7[0, 1] / sphere.E7)
    bounds = np.quantile(plane.xy_m(known_e7), [0, 1], axis=0).ravel()
    del known_e7
    on_roads_e7 = on_roads_e7[:: 1 + len(on_roads_e7) // _MOST_LAND_POINTS]
    land = shapely.STRtree(shapely.points(plane.xy_m(on_roads_e7)))

    areas = _Features.joined(
        _way_areas(ways, plane), _relation_areas(relations, members, plane, land)
    )
    coastlines, _ = _runs(ways.take(np.flatnonzero(ways.tags.has(*wanted.COASTLINE))), plane)
    features = _Features.joined(
        _Features.of(shores.sea(coastlines, land, bounds), Shape.WATER),
        _Features.of(areas.shapes, areas.kind),
        _lines(ways, plane),
    )
    return features, _labels(places, areas, plane, texts), plane


def _kinds(tags: Tags) -> Array:
    column, distinct = tags.distinct(wanted.SHAPE_KEYS.__contains__)
    shapes = map(wanted.shape_of, distinct)
    return np.array([_NO_SHAPE if own is None else own for own in shapes], np.int8)[column]


def _is_area(kinds: Array) -> Array:
    return np.asarray((kinds != _NO_SHAPE) & (kinds <= Shape.WATER))


def _names(tags: Tags) -> Array:
    """Empty where there is none, or where it is a description that no map has room for."""
    column, values = tags.column("name")
    names = [" ".join(value.split()) if len(value) <= _LONGEST_NAME else "" for value in values]
    return np.array(names, object)[column]


def _numbered(names: Array, texts: dict[str, int]) -> Array:
    return np.array([texts.setdefault(name, len(texts)) for name in names], np.int32)


def _runs(ways: Ways, plane: _Plane) -> tuple[Array, Array]:
    """A line for each run of nodes that the file has, and the row of its way."""
    way, is_known = owners(ways.first_node), ways.points_e7[:, 0] != MISSING_E7
    run = np.cumsum((np.diff(way, prepend=-1) > 0) | ~is_known)
    rows = np.flatnonzero(is_known & (np.bincount(run, is_known)[run] > 1))
    _, first, line = np.unique(run[rows], return_index=True, return_inverse=True)
    lines = shapely.linestrings(plane.xy_m(ways.points_e7[rows]), indices=line)
    return np.asarray(lines, object), way[rows[first]]


def _way_areas(ways: Ways, plane: _Plane) -> _Features:
    """Nodes that the file lacks are skipped, which cuts an area off about where the file ends."""
    kinds, way = _kinds(ways.tags), owners(ways.first_node)
    is_known = ways.points_e7[:, 0] != MISSING_E7
    rows = np.flatnonzero(_is_area(kinds) & (np.bincount(way, is_known, len(kinds)) > 3))
    first_ids, last_ids = (ways.node_ids[ways.first_node[rows + end] - end] for end in (0, 1))
    rows = rows[first_ids == last_ids]  # an open one is a part of some multipolygon's outline
    nodes = np.flatnonzero(is_known & np.isin(way, rows))
    rings = shapely.linearrings(
        plane.xy_m(ways.points_e7[nodes]), indices=rows.searchsorted(way[nodes])
    )
    shapes = shapely.polygons(rings) if len(rows) else np.zeros(0, object)
    return _Features.of(_valid(shapes), kinds[rows], _names(ways.tags)[rows])


def _relation_areas(
    relations: list[Relation], members: Ways, plane: _Plane, land: shapely.STRtree
) -> _Features:
    tags = Tags.of(relation.tags for relation in relations)
    kinds, shapes = _kinds(tags), np.full(len(relations), None)
    lines, way = _runs(members, plane)
    first_line = group_offsets(way, len(members.ids))
    for row in np.flatnonzero(_is_area(kinds)):
        own = relations[row].members
        rims = {m.id for m in own if m.kind == "w" and m.role in ("", "outer")}
        holes = {m.id for m in own if m.kind == "w" and m.role == "inner"}
        rim_ways, hole_ways = (positions(members.ids, np.array(list(ids))) for ids in (rims, holes))
        rim, hole = (lines[take_rows(first_line, at[at >= 0])[1]] for at in (rim_ways, hole_ways))
        if not len(rim):
            continue  # its holes alone would be taken for it
        area, is_guessed = shores.enclosed(rim)
        if len(hole):
            area = shapely.difference(_valid(area), _valid(shores.enclosed(hole)[0]))
        if not (is_guessed and kinds[row] == Shape.WATER and shores.floods(area, land)):
            shapes[row] = area
    return _Features.of(_valid(shapes), kinds, _names(tags)).take(shapely.area(shapes) > 0)


def _valid(areas: Array) -> Array:
    return np.asarray(shapely.make_valid(areas, method="structure", keep_collapsed=False))


def _lines(ways: Ways, plane: _Plane) -> _Features:
    """Ways that continue one another are joined, so that their size tells how much they matter."""
    kinds = _kinds(ways.tags)
    rows = np.flatnonzero(kinds > Shape.WATER)
    lines, way = _runs(ways.take(rows), plane)
    names = np.where(kinds == Shape.RIVER, _names(ways.tags), "")
    runs = _Features.of(lines, kinds[rows[way]], names[rows[way]])
    if not len(lines):
        return runs
    keys = _numbered(runs.name, {}).astype(np.int64) * len(Shape) + runs.kind
    _, examples, group = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(group, kind="stable")
    merged = shapely.line_merge(shapely.multilinestrings(lines[order], indices=group[order]))
    parts, owner = shapely.get_parts(merged, return_index=True)
    return runs.take(examples[owner])._replace(shapes=parts)


def _labels(places: Nodes, areas: _Features, plane: _Plane, texts: dict[str, int]) -> Labels:
    kinds, zooms = np.zeros((2, len(places.ids)), np.int8)
    for tag, (kind, zoom) in reversed(wanted.PLACES.items()):
        is_so = places.tags.has(*tag)
        kinds[is_so], zooms[is_so] = kind, zoom
    column, values = places.tags.column("population")
    people = np.array([float(own) if own.isdecimal() else 0 for own in values])[column]

    areas = areas.take((areas.name != "") & (shapely.area(areas.shapes) > 0))
    sides_m = np.sqrt(shapely.area(areas.shapes))
    pixel_m = 360 * plane.degree_m[0] / _WORLD_PX
    middles = shapely.centroid(areas.shapes)
    is_astray = ~shapely.contains(areas.shapes, middles)
    middles[is_astray] = shapely.point_on_surface(areas.shapes[is_astray])

    kinds = np.append(kinds, np.where(areas.kind == Shape.WATER, Label.WATER, Label.GREEN))
    zooms = np.append(zooms, np.rint(np.log2(_NAMED_AREA_PX * pixel_m / sides_m)))
    names = np.append(_names(places.tags), areas.name)
    xy_m = np.vstack([plane.xy_m(places.points_e7), shapely.get_coordinates(middles)])
    order = np.lexsort((-np.append(people, sides_m), kinds, zooms))
    order = order[(names[order] != "") & (zooms[order] <= _LAST_ZOOM)]
    return Labels(
        kinds[order], _numbered(names[order], texts), zooms[order], plane.points_e6(xy_m[order])
    )
