"""The things in an OSM file that have some tag, such as `amenity=pharmacy`."""

import re
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.importers.osm import reader
from routing.importers.osm.outlines import located, middles_deg, read_outlines
from routing.importers.osm.tags import Tags
from routing.support.arrays import Array
from routing.support.sphere import E7

_FILTER = re.compile(r"\s*([\w:.-]+)\s*=\s*([^=]*[^=\s])\s*")


def read_places(path: Path, filters: list[Any], columns: list[str]) -> geopandas.GeoDataFrame:
    if len(filters) == 1 and isinstance(filters[0], list | tuple):
        filters = list(filters[0])
    wanted = _wanted(filters)
    if not all(isinstance(key, str) and key != "geometry" for key in columns):
        raise InputError(f"columns is {quoted(columns)}. Give OSM keys, such as ['capacity'].")
    keys = list(dict.fromkeys(["name", *wanted, *columns]))
    with reader.open_osm(path) as osm:
        nodes, ways = osm.nodes(wanted), osm.ways(wanted)
        ways = located(ways.take(_matching(ways.tags, wanted)))
        areas = osm.relations(["multipolygon"], wanted)
        areas = [areas[row] for row in _matching(Tags.of(area.tags for area in areas), wanted)]
        drawn = [
            pair for pair in zip(areas, read_outlines(osm, areas), strict=True) if pair[1].lines_deg
        ]
    rows = _matching(nodes.tags, wanted)
    parts: tuple[tuple[str, Any, Tags, Any], ...] = (
        ("node", nodes.ids[rows], nodes.tags.take(rows), nodes.points_e7[rows] / E7),
        ("way", ways.ids, ways.tags, middles_deg(ways) if len(ways.ids) else []),
        (
            "relation",
            [area.id for area, _ in drawn],
            Tags.of(area.tags for area, _ in drawn),
            [outline.middle_deg() for _, outline in drawn],
        ),
    )
    index = pd.Index([f"{kind}/{own}" for kind, ids, _, _ in parts for own in ids], name="osm")
    if index.empty:
        raise InputError(
            f"Nothing in {path.name} has the tag {' or '.join(map(quoted, filters))}. "
            "Check its spelling, and that the file holds more than roads."
        )
    table = {
        key: pd.array([text for _, _, tags, _ in parts for text in _texts(tags, key)], "string")
        for key in keys
    }
    lat, lon = np.vstack([np.reshape(points, (-1, 2)) for *_, points in parts]).T
    return geopandas.GeoDataFrame(
        table, index, geometry=geopandas.points_from_xy(lon, lat), crs=4326
    )


def _wanted(filters: list[Any]) -> dict[str, set[str]]:
    wanted: dict[str, set[str]] = {}
    for text in filters or [""]:
        if not (match := isinstance(text, str) and _FILTER.fullmatch(text)):
            raise InputError(
                f"{quoted(text)} is not a tag. "
                "Give one like amenity=pharmacy, amenity=school|college or shop=*."
            )
        wanted.setdefault(match[1].lower(), set()).update(_values(match[2]))
    return wanted


def _values(text: str) -> set[str]:
    return {value.strip().lower() for value in re.split("[;|,]", text)}


def _matching(tags: Tags, wanted: dict[str, set[str]]) -> Array:
    is_match = np.zeros(len(tags), bool)
    for key, values in wanted.items():
        column, texts = tags.column(key)
        fits = [
            bool(_values(text) & values) or ("*" in values and text not in ("", "no"))
            for text in texts
        ]
        is_match |= np.array(fits)[column]
    return np.flatnonzero(is_match)


def _texts(tags: Tags, key: str) -> list[str | None]:
    column, texts = tags.column(key)
    return [texts[index] or None for index in column.tolist()]
