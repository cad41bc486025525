"""Edges as tables: all of a network's, or those that a route travels."""

from collections.abc import Iterable
from typing import Any

import geopandas
import numpy as np
import pandas as pd

from routing.engine.network_view import NetworkView
from routing.errors import InputError, quoted
from routing.network.changes.edge_index import require_tags
from routing.network.changes.edge_values import listed_edges
from routing.network.changes.other_traffic import PROFILE_KEY, kind_of_traffic
from routing.network.changes.selection import EDGE_INDEX
from routing.network.model import Network
from routing.network.shapes import lines, linestrings, stretches_of
from routing.network.weights import Weights, without_closed_parts
from routing.support.arrays import Array, Texts, rows_of_items
from routing.support.memory import release_memory

_LINES_PER_SLICE, _BYTES_PER_ROW = 1 << 16, 100
# The columns of these tables, of the results that extend them, and of the files that they go into.
_RESERVED_NAMES = (
    "edge", "way_id", "u", "v", "length_m", "duration_s", "turn_s", "speed_kph", "cost",
    "road_class", "name", "geometry", "flow", "betweenness", "fid", "geom", "credit",
)  # fmt: skip


def open_edges(
    network_view: NetworkView, weights: Weights, tags: Iterable[str], *, with_lines: bool = True
) -> geopandas.GeoDataFrame:
    """The table of `Router.edges`."""
    release_memory(_BYTES_PER_ROW * len(weights.edge))
    edges, weights = listed_edges(weights), without_closed_parts(weights)
    length_m, duration_s = network_view.network.edges.length_m[edges], weights.duration_s[edges]
    figures = {
        "length_m": length_m,
        "duration_s": duration_s,
        "speed_kph": speeds_kph(length_m, duration_s),
        "cost": weights.edge[edges] / weights.per_cost,
    }
    geometries = np.full(len(edges), None)
    for start in range(0, len(edges) if with_lines else 0, _LINES_PER_SLICE):
        rows = slice(start, start + _LINES_PER_SLICE)
        geometries[rows] = _lines(network_view.network, stretches_of(edges[rows]))
    return _frame(network_view, edges, figures, tags, geometries)


def travelled_edges(network_view: NetworkView, stretches: Array) -> geopandas.GeoDataFrame:
    """The table of `Route.edges`, for some STRETCH records."""
    turn_s = stretches["turn_s"].astype(float)
    figures = {
        "length_m": stretches["length_m"],
        "duration_s": stretches["duration_s"],
        "turn_s": turn_s,
        "speed_kph": speeds_kph(stretches["length_m"], stretches["duration_s"] - turn_s),
    }
    edges = stretches["edge"].astype(np.int64)
    return _frame(network_view, edges, figures, (), _lines(network_view.network, stretches))


def edge_table_index(network_view: NetworkView, directed: Array) -> pd.Index:
    """The index of a table that has a row for each of these directed edges."""
    return pd.Index(network_view.edge_labels.by_edge[directed], name=EDGE_INDEX, copy=False)


def speeds_kph(length_m: Array, duration_s: Array) -> Array:
    """An edge of no length gets 1, so that dividing by its speed gives no time, and not NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(length_m == 0, 1, 3.6 * length_m / duration_s)


def tag_columns(network: Network, way: Array, keys: Iterable[str]) -> dict[str, list[str | None]]:
    """For each key, the value on each of these ways."""
    keys = [keys] if isinstance(keys, str) else list(keys) if isinstance(keys, Iterable) else [keys]
    if not all(isinstance(key, str) for key in keys):
        raise InputError(f"tags is {quoted(keys)}.", "Give OSM keys, such as ['lit', 'surface'].")
    if not keys:
        return {}
    require_tags(network, "the tags of its ways")
    tags, columns = network.ways.tags, {}
    text_of_key = {tags.texts.at(text): text for text in np.unique(tags.pairs[:, 0]).tolist()}
    way_of_tag, key_text = rows_of_items(tags.first), tags.pairs[tags.tag, 0]
    for key in keys:
        items = np.flatnonzero(key_text == text_of_key.get(key, -1))
        values = np.full(len(tags.first) - 1, None)
        values[way_of_tag[items]] = tags.texts.take(tags.pairs[tags.tag[items], 1])
        columns[key] = values[way].tolist()
    return columns


def chosen_columns(
    network_view: NetworkView, directed: Array, keys: Iterable[str]
) -> dict[str, list[Any]]:
    """As `tag_columns`, where a key may also name a column of the user's lines or TNTP file."""
    network = network_view.network
    columns: dict[str, list[Any]] = tag_columns(network, network.edges.way[directed >> 1], keys)
    if not columns or not (network_view.link_columns or network_view.feature_columns):
        return columns
    carried = _link_columns(network_view, directed) | _feature_columns(network_view, directed)
    for key in columns.keys() - {"name"}:
        if key not in carried:
            raise InputError(
                f"The roads have no column {quoted(key)}.",
                f"They have: {', '.join(map(quoted, carried))}.",
            )
        columns[key] = [None if pd.isna(cell) is True else cell for cell in carried[key].tolist()]
    return columns


def _lines(network: Network, stretches: Array) -> Array:
    if not network.about.has_coordinates:
        return np.full(len(stretches), None)
    return linestrings(*lines(network.shapes, stretches))


def _text_column(texts: Texts, indexes: Array) -> Any:
    rows, distinct = pd.factorize(indexes)
    return pd.array(texts.take(distinct), "str").take(rows)


def _link_columns(network_view: NetworkView, directed: Array) -> dict[str, Array]:
    """The numbers of a TNTP file, under names that clash with no other."""
    if not network_view.link_columns:
        return {}
    columns = network_view.link_columns.of_edges(network_view.network, directed)
    return {f"link_{name}" if name in _RESERVED_NAMES else name: columns[name] for name in columns}


def _feature_columns(network_view: NetworkView, directed: Array) -> dict[str, Any]:
    """The index and the columns of the user's lines, under names that clash with no other."""
    if not (source := network_view.feature_columns):
        return {}
    way = network_view.network.edges.way[directed >> 1]
    columns, taken = {}, set(_RESERVED_NAMES)
    for name, cells in source.of_ways(way, directed & 1).items():
        if name == "name" and source.features.columns.get("name") == [name]:
            continue  # The table has these already.
        while name.casefold() in taken:  # A GeoPackage cannot tell names apart by their case.
            name = f"line_{name}"
        taken.add(name.casefold())
        columns[name] = cells.array
    return columns


def _frame(
    network_view: NetworkView,
    directed: Array,
    figures: dict[str, Array],
    tags: Iterable[str],
    geometries: Array,
) -> geopandas.GeoDataFrame:
    network = network_view.network
    ways, way = network.ways, network.edges.way[directed >> 1]
    columns: dict[str, Any] = {
        "way_id": ways.first_ids(way),
        "u": network_view.nodes.column(network.edges.head[directed ^ 1]),
        "v": network_view.nodes.column(network.edges.head[directed]),
        **figures,
        **_link_columns(network_view, directed),
        "road_class": _text_column(ways.texts, ways.road_class[way]),
        "name": _text_column(ways.texts, ways.name[way]),
    }
    columns |= _feature_columns(network_view, directed)
    for key, values in tag_columns(network, way, tags).items():
        columns.setdefault(key, values)
    index = edge_table_index(network_view, directed)
    geometry = geopandas.array.GeometryArray(geometries, 4326)
    frame = geopandas.GeoDataFrame(columns, index, geometry=geometry, copy=False)
    frame.attrs[PROFILE_KEY] = kind_of_traffic(network.about)
    return frame
