"""The things in an OSM file that have some tag, such as `amenity=pharmacy`."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import geopandas
import numpy as np
import pandas as pd
import shapely

from routing.errors import InputError, quoted
from routing.importers.osm import reader
from routing.importers.osm.outlines import centres_deg, read_outlines, without_missing_nodes
from routing.importers.osm.tags import Tags
from routing.support.arrays import Array, rows_of_items
from routing.support.progress import notice
from routing.support.sphere import E7

_FILTER = re.compile(r"\s*([\w:.-]+)\s*=\s*([^=]*[^=\s])\s*")


class _Matches(NamedTuple):
    """The matching elements of one type."""

    element_type: str
    ids: list[int]
    tags: Tags
    points_deg: Array
    """Rows of lat, lon."""
    areas: Array
    """By element, the area that it encloses, with latitude as x, or None."""


def read_places(path: Path, filters: list[Any], columns: list[str]) -> geopandas.GeoDataFrame:
    """A point for each element that matches any of the filters, under an index such as "way/7".

    A way or an area stands at its centre. The table has a column for `name`, for each key in the
    filters, and for each key in `columns`. What is mapped both as a node and as an area comes once.
    """
    if len(filters) == 1 and isinstance(filters[0], list | tuple):
        filters = list(filters[0])
    values_by_key = _parse_filters(filters)
    if not all(isinstance(key, str) and key != "geometry" for key in columns):
        raise InputError(f"columns is {quoted(columns)}.", "Give OSM keys, such as ['capacity'].")
    keys = list(dict.fromkeys(["name", *values_by_key, *columns]))
    parts = _read_matches(path, values_by_key)
    labels = [f"{part.element_type}/{osm_id}" for part in parts for osm_id in part.ids]
    if not labels:
        raise InputError(
            f"Nothing in {path.name} has the tag {' or '.join(map(quoted, filters))}.",
            "Check its spelling, and that the file holds more than roads.",
        )
    table = {
        key: pd.array([text for part in parts for text in _tag_column(part.tags, key)], "string")
        for key in keys
    }
    lat, lon = np.vstack([part.points_deg for part in parts]).T
    places = geopandas.GeoDataFrame(
        table, pd.Index(labels, name="osm"), geometry=geopandas.points_from_xy(lon, lat), crs=4326
    )
    repeats = _repeats(places, parts, list(values_by_key))
    if not len(repeats):
        return places
    notice(
        f"Places that are mapped both as a node and as an area, and come once: {len(repeats):,}."
    )
    return places.drop(places.index[repeats])


def _repeats(places: pd.DataFrame, parts: list[_Matches], keys: list[str]) -> Array:
    """The rows that only repeat another: a node in an area of the same kind, or that area.

    Two different names are two places. If just one of the pair has a name, that one stays.
    """
    areas = np.concatenate([part.areas for part in parts])
    # The nodes are the first rows.
    area, node = shapely.STRtree(shapely.points(parts[0].points_deg)).query(areas, "covers")
    kinds, names = places[keys].fillna("").to_numpy(), places["name"].fillna("").to_numpy()
    is_same_kind = (kinds[node] == kinds[area]).all(axis=1)
    is_node_repeat = is_same_kind & ((names[node] == names[area]) | (names[node] == ""))
    is_area_repeat = is_same_kind & ~is_node_repeat & (names[area] == "")
    return np.union1d(node[is_node_repeat], area[is_area_repeat])


def _read_matches(path: Path, values_by_key: dict[str, set[str]]) -> list[_Matches]:
    """The matching nodes, ways and multipolygons, as far as the file says where they are."""
    with reader.open_osm(path) as osm:
        nodes, ways = osm.nodes(values_by_key), osm.ways(values_by_key)
        ways = without_missing_nodes(ways.take(_matching_rows(ways.tags, values_by_key)))
        relations = osm.relations(["multipolygon"], values_by_key)
        relation_tags = Tags.of(relation.tags for relation in relations)
        relations = [relations[row] for row in _matching_rows(relation_tags, values_by_key)]
        areas = [
            (relation, outline)
            for relation, outline in zip(relations, read_outlines(osm, relations), strict=True)
            if outline.lines_deg
        ]
    rows = _matching_rows(nodes.tags, values_by_key)
    points_deg, no_areas = nodes.points_e7[rows] / E7, np.full(len(rows), None)
    return [
        _Matches("node", nodes.ids[rows].tolist(), nodes.tags.take(rows), points_deg, no_areas),
        _Matches("way", ways.ids.tolist(), ways.tags, centres_deg(ways), _enclosed_areas(ways)),
        _Matches(
            "relation",
            [relation.id for relation, _ in areas],
            Tags.of(relation.tags for relation, _ in areas),
            np.array([outline.centre_deg() for _, outline in areas]).reshape(-1, 2),
            np.array([outline.shape() for _, outline in areas], object),
        ),
    ]


def _enclosed_areas(ways: reader.OsmWays) -> Array:
    """By way, its polygon with latitude as x, or None if it is no ring."""
    ring_rows = np.flatnonzero(ways.is_ring())
    areas, rings = np.full(len(ways.ids), None), ways.take(ring_rows)
    if len(ring_rows):
        outlines = shapely.linearrings(
            rings.points_e7 / E7, indices=rows_of_items(rings.first_node)
        )
        areas[ring_rows] = shapely.polygons(outlines)
    return areas


def _parse_filters(filters: list[Any]) -> dict[str, set[str]]:
    """The values that are asked for under each key. "*" stands for any value but "no"."""
    values_by_key: dict[str, set[str]] = {}
    for text in filters or [""]:
        match = _FILTER.fullmatch(text) if isinstance(text, str) else None
        if not match:
            raise InputError(
                f"{quoted(text)} is not a tag.",
                "Give one like amenity=pharmacy, amenity=school|college or shop=*.",
            )
        values_by_key.setdefault(match[1].lower(), set()).update(_split_values(match[2]))
    return values_by_key


def _split_values(text: str) -> set[str]:
    return {value.strip().lower() for value in re.split("[;|,]", text)}


def _matching_rows(tags: Tags, values_by_key: dict[str, set[str]]) -> Array:
    is_match = np.zeros(len(tags), bool)
    for key, values in values_by_key.items():
        column, texts = tags.column(key)
        text_matches = [
            bool(_split_values(text) & values) or ("*" in values and text not in ("", "no"))
            for text in texts
        ]
        is_match |= np.array(text_matches)[column]
    return np.flatnonzero(is_match)


def _tag_column(tags: Tags, key: str) -> list[str | None]:
    column, texts = tags.column(key)
    return [texts[index] or None for index in column.tolist()]
