"""The edges that a user means by ids, names, shapes or rows of `Router.edges`."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex, EdgeParts
from routing.network.model import Network
from routing.search.graph import components
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.support.sphere import E7, to_xyz_m

EDGE_INDEX = "edge"
"""The name of the index of `Router.edges`."""

_Finder = Callable[[EdgeIndex, list[Any]], EdgeParts]

_SAME_STREET_M = 500  # The parts of one street may be this far apart.
_MAX_NAMED_ROWS = 5


def select(index: EdgeIndex, roads: Any) -> EdgeParts:
    """The edges that some roads stand for. docs/changes.md lists the forms in which they may come.

    The `rows` of the result are positions in `roads`.
    """
    labels = _edge_labels(roads)
    if labels is not None:
        edges = checked_edges(index.network, labels, getattr(roads, "way_id", None))
        return EdgeParts.whole(edges, np.arange(len(labels)))
    items = as_road_list(roads)
    rows_by_finder: dict[_Finder, list[int]] = {}
    for row, item in enumerate(items):
        rows_by_finder.setdefault(_finder_for(item), []).append(row)
    groups = []
    for find, rows in rows_by_finder.items():
        parts = find(index, [items[row] for row in rows])
        if len(rows) == len(items):
            return parts
        groups.append(parts._replace(rows=np.array(rows)[parts.rows]))
    return EdgeParts.joined(groups)


def as_road_list(value: Any) -> list[Any]:
    """One road or several, in any container, as a list of way ids, names and shapes."""
    if hasattr(value, "to_crs"):  # It is a GeoSeries or a GeoDataFrame.
        return list((value.to_crs(4326) if value.crs else value).geometry)
    if "way_id" in getattr(value, "columns", ()):
        return list(value["way_id"])
    if hasattr(value, "columns"):
        raise InputError(
            f"A table with the columns {quoted(list(value.columns))} stands for no roads.",
            "Give rows of Router.edges with their index, or one column of way ids or street names.",
        )
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def are_edge_rows(value: Any) -> bool:
    """Whether a value is some rows of `Router.edges`, their index, or a mask over them."""
    return _edge_labels(value) is not None


def checked_edges(network: Network, labels: Any, way_ids: Any = None) -> Array:
    """The directed edges that these labels of `Router.edges` stand for.

    Raises:
        InputError: A label is no open edge of this network, or is not of its way in `way_ids`.
    """
    edges, is_open = np.asarray(labels), network.edges.is_open
    is_edge = np.zeros(len(edges), bool)
    if edges.dtype.kind in "iu":
        is_edge = (edges >= 0) & (edges < len(is_open)) & is_open.take(edges, mode="clip")
    if way_ids is not None and is_edge.all():
        is_edge = network.ways.first_ids(network.edges.way[edges >> 1]) == np.asarray(way_ids)
    if not is_edge.all():
        raise InputError(
            f"These are no rows of this router's edges(): {describe_rows(labels, ~is_edge)}.",
            "Keep its index, and take it from a router for the same data and profile.",
        )
    return edges.astype(np.int64)


def describe_rows(labels: Any, is_at_fault: Array) -> str:
    """The labels of the rows at fault, for a message: "0, 1, 2, 3, 4 and 3 more"."""
    rows = np.flatnonzero(is_at_fault)
    names = (labels[row] for row in rows[:_MAX_NAMED_ROWS].tolist())
    names = (name.item() if isinstance(name, np.generic) else name for name in names)
    text, unnamed_count = ", ".join(map(quoted, names)), len(rows) - _MAX_NAMED_ROWS
    return f"{text} and {unnamed_count:,} more" if unnamed_count > 0 else text


def _edge_labels(value: Any) -> Any:
    """The labels in rows of `Router.edges`, in their index or in a mask. None for anything else."""
    if not hasattr(value, "iloc"):
        return value if getattr(value, "names", None) == [EDGE_INDEX] else None
    if value.index.name != EDGE_INDEX:
        return None
    if hasattr(value, "columns") or hasattr(value, "to_crs"):
        return value.index
    is_mask = value.dropna().infer_objects().dtype.kind == "b"
    return value.index[value.to_numpy(bool, na_value=False)] if is_mask else None


def _finder_for(road: Any) -> _Finder:
    """The function that finds roads of this kind. That for shapes refuses whatever is no shape."""
    if isinstance(road, bool | np.bool_):
        raise InputError("True and False stand for no roads.", "Pick rows of Router.edges.")
    if isinstance(road, Integral) or (isinstance(road, float) and road.is_integer()):
        return _of_ways
    return _of_names if isinstance(road, str) else _of_shapes


def _of_ways(index: EdgeIndex, way_ids: list[int]) -> EdgeParts:
    in_range = [way_id if abs(way_id) < 2**63 else 0 for way_id in way_ids]
    return index.of_ways(np.array(in_range, np.int64))


def _of_names(index: EdgeIndex, names: list[str]) -> EdgeParts:
    edges_by_name = [index.named(name) for name in names]
    for name, edges in zip(names, edges_by_name, strict=True):
        if not len(edges):
            raise InputError(
                f"No road of this {index.network.about.profile} network is called {quoted(name)}.",
                "Give its name or number as the map has it, without a town.",
            )
        count = _place_count(index.network, edges)
        if count > 1:
            notice(
                f"Roads in {count} separate places are called {quoted(name)}, and all are changed. "
                "For one of them, give its way ids or a polygon."
            )
    rows = np.arange(len(names)).repeat([len(edges) for edges in edges_by_name])
    return EdgeParts.both_ways(np.concatenate(edges_by_name), rows)


def _place_count(network: Network, edges: Array) -> int:
    """In how many separate places these edges lie."""
    from scipy.spatial import KDTree

    junctions, ends = np.unique(network.edges.head.reshape(-1, 2)[edges], return_inverse=True)
    points = to_xyz_m(network.junctions.points_e7[junctions] / E7)
    close_pairs = KDTree(points).query_pairs(_SAME_STREET_M, output_type="ndarray")
    tail, head = np.vstack([ends.reshape(-1, 2), close_pairs]).T
    return int(components(len(junctions), tail, head, connection="weak").max()) + 1


def _of_shapes(index: EdgeIndex, shapes: list[Any]) -> EdgeParts:
    from routing.network.changes.shape_selection import edges_of_shapes

    return edges_of_shapes(index.network, shapes)
