"""The scenery of an OSM file: from ways and relations to shapes and labels."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from routing.importers.osm import scenery_tags, shores
from routing.importers.osm.levels_of_detail import pieces_of
from routing.importers.osm.opl import MISSING_E7
from routing.importers.osm.reader import OsmNodes, OsmRelation, OsmWays, open_osm
from routing.importers.osm.scenery_tags import LabelKind, ShapeKind
from routing.importers.osm.tags import Tags
from routing.network.scenery import E6, Scenery, SceneryLabels
from routing.support import sphere
from routing.support.arrays import Array, Texts, group_offsets, positions, rows_of_items, take_rows

_MAX_LAND_POINTS = 100_000
_MAX_NAME_LENGTH = 80
_MIN_NAMED_AREA_PX = 45  # an area is named once it is as large as a square with this side
_WORLD_PX = 256  # the width of a web map at zoom level 0
_MAX_ZOOM = 18
_NO_SHAPE = -1


class _Projection(NamedTuple):
    """An equirectangular projection to metres, true at `lat` and unbroken around `near_lon`."""

    lat: float
    near_lon: float

    @property
    def degree_m(self) -> Array:
        """The metres in a degree of longitude, and in one of latitude."""
        return np.multiply(sphere.DEGREE_M, [max(0.01, math.cos(math.radians(self.lat))), 1])

    def xy_m(self, points_e7: Array) -> Array:
        lat, lon = (points_e7 / sphere.E7).T
        return np.asarray(
            np.column_stack([sphere.near_deg(lon, self.near_lon), lat]) * self.degree_m
        )

    def points_e6(self, xy_m: Array) -> Array:
        return np.asarray(np.rint(xy_m / self.degree_m * E6)[:, ::-1], np.int32)


class _Features(NamedTuple):
    """A table with a row for each area or line."""

    shapes: Array
    """Shapely geometries, in metres."""
    kind: Array
    name: Array
    """Python strings, which are empty where there is no name."""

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
    """Read the water, parks, railways and place names of a file, at every level of detail."""
    texts = {"": 0}
    features, labels, projection = _read_features(path, texts)
    names = _text_numbers(features.name, texts)
    pieces = pieces_of(features.shapes, features.kind, names, projection.points_e6)
    return Scenery(pieces, labels, Texts.pack(texts))


def _read_features(
    path: Path, texts: dict[str, int]
) -> tuple[_Features, SceneryLabels, _Projection]:
    """The shapes and the labels. The labels' names are added to `texts`."""
    with open_osm(path) as osm:
        ways = osm.ways(tags=scenery_tags.WAY_TAGS)
        relations = osm.relations(["multipolygon"], tags=scenery_tags.AREAS)
        member_ids = np.array([way_id for area in relations for way_id in area.way_ids], np.int64)
        members = osm.ways(ids=member_ids) if len(member_ids) else ways.take(member_ids)
        places = osm.nodes(tags=scenery_tags.PLACES)
        on_roads_e7 = osm.nodes(["highway"]).points_e7  # crossings, signals and bus stops

    known_e7 = np.vstack([places.points_e7, on_roads_e7, ways.points_e7, members.points_e7])
    known_e7 = known_e7[known_e7[:, 0] != MISSING_E7]
    if not len(known_e7):
        known_e7 = np.zeros((1, 2), np.int32)
    projection = _Projection(
        float(np.median(known_e7[:, 0])) / sphere.E7, known_e7[0, 1] / sphere.E7
    )
    bounds = np.quantile(projection.xy_m(known_e7), [0, 1], axis=0).ravel()
    del known_e7
    # Points on roads are taken to be on land, which shows where water has been guessed wrongly.
    on_roads_e7 = on_roads_e7[:: 1 + len(on_roads_e7) // _MAX_LAND_POINTS]
    land_points = shapely.STRtree(shapely.points(projection.xy_m(on_roads_e7)))

    areas = _Features.joined(
        _way_areas(ways, projection), _relation_areas(relations, members, projection, land_points)
    )
    coastlines, _ = _way_lines(
        ways.take(np.flatnonzero(ways.tags.has(*scenery_tags.COASTLINE))), projection
    )
    features = _Features.joined(
        _Features.of(shores.sea(coastlines, land_points, bounds), ShapeKind.WATER),
        _Features.of(areas.shapes, areas.kind),
        _line_features(ways, projection),
    )
    return features, _labels(places, areas, projection, texts), projection


def _kinds(tags: Tags) -> Array:
    """The kind of shape of each element, or _NO_SHAPE."""
    column, distinct = tags.distinct(scenery_tags.SHAPE_KEYS.__contains__)
    kinds = map(scenery_tags.shape_of, distinct)
    return np.array([_NO_SHAPE if kind is None else kind for kind in kinds], np.int8)[column]


def _is_area(kinds: Array) -> Array:
    return np.asarray((kinds != _NO_SHAPE) & (kinds <= ShapeKind.WATER))


def _names(tags: Tags) -> Array:
    """Each element's name, or "" if it has none or one that is too long for a map."""
    column, values = tags.column("name")
    names = [" ".join(value.split()) if len(value) <= _MAX_NAME_LENGTH else "" for value in values]
    return np.array(names, object)[column]


def _text_numbers(names: Array, texts: dict[str, int]) -> Array:
    """The number of each name in `texts`, to which new ones are added."""
    return np.array([texts.setdefault(name, len(texts)) for name in names], np.int32)


def _way_lines(ways: OsmWays, projection: _Projection) -> tuple[Array, Array]:
    """A line for each run of nodes that the file has, and the row of its way."""
    way, is_known = rows_of_items(ways.first_node), ways.points_e7[:, 0] != MISSING_E7
    run = np.cumsum((np.diff(way, prepend=-1) > 0) | ~is_known)
    rows = np.flatnonzero(is_known & (np.bincount(run, is_known)[run] > 1))
    _, first, line = np.unique(run[rows], return_index=True, return_inverse=True)
    lines = shapely.linestrings(projection.xy_m(ways.points_e7[rows]), indices=line)
    return np.asarray(lines, object), way[rows[first]]


def _way_areas(ways: OsmWays, projection: _Projection) -> _Features:
    """The areas that are closed ways.

    Nodes that the file lacks are skipped, which cuts an area off about where the extract ends.
    """
    kinds, way = _kinds(ways.tags), rows_of_items(ways.first_node)
    is_known = ways.points_e7[:, 0] != MISSING_E7
    has_enough_nodes = np.bincount(way, is_known, len(kinds)) > 3
    # A way that is no ring is a part of some multipolygon's outline.
    rows = np.flatnonzero(_is_area(kinds) & ways.is_ring() & has_enough_nodes)
    nodes = np.flatnonzero(is_known & np.isin(way, rows))
    rings = shapely.linearrings(
        projection.xy_m(ways.points_e7[nodes]), indices=rows.searchsorted(way[nodes])
    )
    shapes = shapely.polygons(rings) if len(rows) else np.zeros(0, object)
    return _Features.of(_valid(shapes), kinds[rows], _names(ways.tags)[rows])


def _relation_areas(
    relations: list[OsmRelation],
    members: OsmWays,
    projection: _Projection,
    land_points: shapely.STRtree,
) -> _Features:
    """The areas that are multipolygons. `members` are their ways."""
    tags = Tags.of(relation.tags for relation in relations)
    kinds, shapes = _kinds(tags), np.full(len(relations), None)
    lines, way = _way_lines(members, projection)
    first_line = group_offsets(way, len(members.ids))

    def member_lines(relation: OsmRelation, *roles: str) -> Array:
        ids = {
            member.id for member in relation.members if member.kind == "w" and member.role in roles
        }
        way_rows = positions(members.ids, np.array(list(ids)))
        _, line_rows = take_rows(first_line, way_rows[way_rows >= 0])
        return np.asarray(lines[line_rows])

    for row in np.flatnonzero(_is_area(kinds)):
        outer, inner = (
            member_lines(relations[row], "", "outer"),
            member_lines(relations[row], "inner"),
        )
        if not len(outer):
            continue  # its holes alone would be taken for the area
        area, is_guessed = shores.enclosed_area(outer)
        if len(inner):
            holes, _ = shores.enclosed_area(inner)
            area = shapely.difference(_valid(area), _valid(holes))
        if not (
            is_guessed and kinds[row] == ShapeKind.WATER and shores.covers_land(area, land_points)
        ):
            shapes[row] = area
    return _Features.of(_valid(shapes), kinds, _names(tags)).take(shapely.area(shapes) > 0)


def _valid(areas: Array) -> Array:
    return np.asarray(shapely.make_valid(areas, method="structure", keep_collapsed=False))


def _line_features(ways: OsmWays, projection: _Projection) -> _Features:
    """Streams, rivers and railways.

    Ways that continue one another are joined, since a line's length decides when it is shown.
    """
    kinds = _kinds(ways.tags)
    rows = np.flatnonzero(kinds > ShapeKind.WATER)
    lines, way = _way_lines(ways.take(rows), projection)
    names = np.where(kinds == ShapeKind.RIVER, _names(ways.tags), "")
    runs = _Features.of(lines, kinds[rows[way]], names[rows[way]])
    if not len(lines):
        return runs
    keys = _text_numbers(runs.name, {}).astype(np.int64) * len(ShapeKind) + runs.kind
    _, examples, group = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(group, kind="stable")
    merged = shapely.line_merge(shapely.multilinestrings(lines[order], indices=group[order]))
    parts, owner = shapely.get_parts(merged, return_index=True)
    return runs.take(examples[owner])._replace(shapes=parts)


def _labels(
    places: OsmNodes, areas: _Features, projection: _Projection, texts: dict[str, int]
) -> SceneryLabels:
    """The names of places and areas, ordered by zoom level, then by kind, then by size."""
    kinds, zooms = np.zeros((2, len(places.ids)), np.int8)
    for tag, (kind, zoom) in reversed(scenery_tags.PLACES.items()):
        has_tag = places.tags.has(*tag)
        kinds[has_tag], zooms[has_tag] = kind, zoom
    column, values = places.tags.column("population")
    population = np.array([float(text) if text.isdecimal() else 0 for text in values])[column]

    areas = areas.take((areas.name != "") & (shapely.area(areas.shapes) > 0))
    sides_m = np.sqrt(shapely.area(areas.shapes))
    pixel_m = 360 * projection.degree_m[0] / _WORLD_PX
    centres = shapely.centroid(areas.shapes)
    is_outside = ~shapely.contains(areas.shapes, centres)
    centres[is_outside] = shapely.point_on_surface(areas.shapes[is_outside])

    kinds = np.append(
        kinds, np.where(areas.kind == ShapeKind.WATER, LabelKind.WATER, LabelKind.GREEN)
    )
    zooms = np.append(zooms, np.rint(np.log2(_MIN_NAMED_AREA_PX * pixel_m / sides_m)))
    names = np.append(_names(places.tags), areas.name)
    xy_m = np.vstack([projection.xy_m(places.points_e7), shapely.get_coordinates(centres)])
    order = np.lexsort((-np.append(population, sides_m), kinds, zooms))
    order = order[(names[order] != "") & (zooms[order] <= _MAX_ZOOM)]
    return SceneryLabels(
        kinds[order],
        _text_numbers(names[order], texts),
        zooms[order],
        projection.points_e6(xy_m[order]),
    )
