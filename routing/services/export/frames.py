"""Parts of a network as GeoDataFrames, and the whole as a graph in OSMnx's conventions."""

from collections.abc import Iterable
from typing import Any

import geopandas as gpd
import numpy as np

from routing.engine.network_view import NetworkView
from routing.network.model import IMPORTED_PROFILE, Network, require_coordinates
from routing.network.shapes import lines, linestrings, stretches_of
from routing.network.weights import Weights
from routing.profiles.access import CLOSED
from routing.search.graph import INFINITY
from routing.services.export.edges import chosen_columns, speeds_kph, tag_columns
from routing.support.arrays import Array
from routing.support.sphere import E7

CRS = "epsg:4326"

_OSMNX_TAGS = ("maxspeed", "lanes", "access", "service", "junction", "bridge", "tunnel", "width")


def stretch_frame(network: Network, stretches: Array, **columns: Any) -> gpd.GeoDataFrame:
    """A row for each stretch of road: the given columns, what it is called, and its line."""
    require_coordinates(network)
    ways, way = network.ways, network.edges.way[stretches["edge"] >> 1]
    names = {"way_id": ways.first_ids(way), "name": ways.texts.take(ways.name[way])}
    shapes = linestrings(*lines(network.shapes, stretches))
    return gpd.GeoDataFrame(columns | names, geometry=shapes, crs=CRS)


def to_networkx(view: NetworkView, weights: Weights, tags: Iterable[str]) -> Any:
    """The graph of `Router.to_networkx`."""
    import networkx as nx

    network, node_keys = view.network, view.nodes
    graph = nx.MultiDiGraph(crs=CRS, simplified=True)
    keys = node_keys.of(np.arange(len(network.junctions.ids)))
    graph.add_nodes_from(zip(keys, _records(_node_columns(network)), strict=True))
    tails, heads, columns = _edge_columns(view, weights, tags)
    graph.add_edges_from(
        zip(node_keys.of(tails), node_keys.of(heads), _records(columns), strict=True)
    )
    return graph


def to_geodataframes(view: NetworkView, weights: Weights, tags: Iterable[str]) -> tuple[Any, Any]:
    """The nodes and edges of `Router.to_geodataframes`."""
    import pandas as pd

    network, node_keys = view.network, view.nodes
    require_coordinates(network)
    columns = _node_columns(network)
    keys = node_keys.of(np.arange(len(network.junctions.ids)))
    index = pd.Index(keys, name="osmid", tupleize_cols=False)
    points = gpd.points_from_xy(columns["x"], columns["y"])
    nodes = gpd.GeoDataFrame(columns, index=index, geometry=points, crs=CRS)

    tails, heads, columns = _edge_columns(view, weights, tags)
    key = pd.DataFrame({"u": tails, "v": heads}).groupby(["u", "v"]).cumcount()
    index = pd.MultiIndex.from_arrays([index[tails], index[heads], key], names=["u", "v", "key"])
    return nodes, gpd.GeoDataFrame(columns, index=index, crs=CRS)


def _node_columns(network: Network) -> dict[str, list[Any]]:
    street_counts = np.bincount(network.edges.head, minlength=len(network.junctions.ids))
    columns = {"street_count": street_counts}
    if network.about.has_coordinates:
        columns["y"], columns["x"] = (network.junctions.points_e7 / E7).T
    return {name: values.tolist() for name, values in columns.items()}


def _edge_columns(
    view: NetworkView, weights: Weights, tags: Iterable[str]
) -> tuple[Array, Array, dict[str, list[Any]]]:
    """The tail, head and attributes of every open directed edge."""
    network = view.network
    # A graph knows no times, so an edge that is open only at some is left out.
    is_open = (weights.edge < INFINITY) & (weights.access.level < CLOSED)
    ways, edge = network.ways, np.flatnonzero(is_open)
    way = network.edges.way[edge >> 1]
    length_m, duration_s = network.edges.length_m[edge], weights.duration_s[edge]
    numbers = {
        "length": length_m,
        "travel_time": duration_s,
        "speed_kph": speeds_kph(length_m, duration_s),
        "oneway": ~is_open[edge ^ 1],
        "reversed": edge & 1 == 1,
    }
    if weights.has_preferences:
        numbers["cost"] = weights.edge[edge] / weights.per_cost
    if network.about.profile == IMPORTED_PROFILE:
        numbers.setdefault(weights.metric, weights.edge[edge] / weights.per_cost)
    columns = {name: values.tolist() for name, values in numbers.items()}

    all_ids, first = ways.ids.tolist(), ways.first_id.tolist()
    ids = (all_ids[first[index] : first[index + 1]] for index in way.tolist())
    columns["osmid"] = [row[0] if len(row) == 1 else row or None for row in ids]
    for name, texts in (("highway", ways.road_class), ("name", ways.name), ("ref", ways.ref)):
        columns[name] = [text or None for text in ways.texts.take(texts[way])]
    usual = _OSMNX_TAGS if network.about.has_tags else ()
    columns = tag_columns(network, way, usual) | chosen_columns(view, edge, tags) | columns
    if network.about.has_coordinates:
        columns["geometry"] = list(linestrings(*lines(network.shapes, stretches_of(edge))))
    return network.edges.head[edge ^ 1], network.edges.head[edge], columns


def _records(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """As OSMnx does, leave out what is not known."""
    return [
        {
            name: value
            for name, value in zip(columns, row, strict=True)
            if value is not None and not (isinstance(value, float) and value != value)
        }
        for row in zip(*columns.values(), strict=True)
    ]
