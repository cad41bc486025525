"""The edges that a user means by ids, names, shapes or rows of `Router.edges`."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex, Pieces
from routing.network.model import Network
from routing.search.graph import components
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.support.sphere import E7, to_xyz_m

EDGE_INDEX = "edge"
"""The name of the index of `Router.edges`."""

_Finder = Callable[[EdgeIndex, list[Any]], Pieces]

_SAME_STREET_M = 500  # parts of a street may be this far apart


def select(index: EdgeIndex, roads: Any) -> Pieces:
    """Its rows count the items of `roads`."""
    if (labels := _edge_labels(roads)) is not None:
        edges = checked_edges(index.network, labels, getattr(roads, "way_id", None))
        return Pieces.whole(edges, np.arange(len(labels)))
    items = listed(roads)
    by_finder: dict[_Finder, list[int]] = {}
    for row, item in enumerate(items):
        if isinstance(item, bool | np.bool_):
            raise InputError("True and False stand for no roads. Pick rows of Router.edges.")
        finder = _of_names if isinstance(item, str) else _of_shapes
        is_id = isinstance(item, Integral) or (isinstance(item, float) and item.is_integer())
        by_finder.setdefault(_of_ways if is_id else finder, []).append(row)
    parts = []
    for find, rows in by_finder.items():
        found = find(index, [items[row] for row in rows])
        if len(rows) == len(items):
            return found
        parts.append(found._replace(rows=np.array(rows)[found.rows]))
    return Pieces.joined(parts)


def listed(value: Any) -> list[Any]:
    if hasattr(value, "to_crs"):  # a GeoSeries or GeoDataFrame
        return list((value.to_crs(4326) if value.crs else value).geometry)
    if "way_id" in getattr(value, "columns", ()):
        return list(value["way_id"])
    if hasattr(value, "columns"):
        raise InputError(
            f"A table with the columns {quoted(list(value.columns))} stands for no roads. Give "
            "rows of Router.edges with their index, or one column of way ids or street names."
        )
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def are_edge_rows(value: Any) -> bool:
    return _edge_labels(value) is not None


def checked_edges(network: Network, labels: Any, way_ids: Any = None) -> Array:
    """The directed edges behind labels of the index of `Router.edges`, and of its `way_id`."""
    edges, is_open = np.asarray(labels), network.edges.is_open
    is_edge = np.zeros(len(edges), bool)
    if edges.dtype.kind in "iu":
        is_edge = (edges >= 0) & (edges < len(is_open)) & is_open.take(edges, mode="clip")
    if way_ids is not None and is_edge.all():
        is_edge = network.ways.first_ids(network.edges.way[edges >> 1]) == np.asarray(way_ids)
    if not is_edge.all():
        raise InputError(
            f"These are no rows of this router's edges(): {named_rows(labels, ~is_edge)}. Keep its "
            "index, and take it from a router for the same data and profile."
        )
    return edges.astype(np.int64)


def named_rows(labels: Any, is_at_fault: Array) -> str:
    rows = np.flatnonzero(is_at_fault)
    names = (labels[row] for row in rows[:5].tolist())
    names = (name.item() if isinstance(name, np.generic) else name for name in names)
    return ", ".join(map(quoted, names)) + (f" and {len(rows) - 5:,} more" if len(rows) > 5 else "")


def _edge_labels(value: Any) -> Any:
    """Of rows of `Router.edges`, their index, or a mask over them. None for anything else."""
    if not hasattr(value, "iloc"):
        return value if getattr(value, "names", None) == [EDGE_INDEX] else None
    if value.index.name != EDGE_INDEX:
        return None
    if hasattr(value, "columns") or hasattr(value, "to_crs"):
        return value.index
    is_mask = value.dropna().infer_objects().dtype.kind == "b"
    return value.index[value.to_numpy(bool, na_value=False)] if is_mask else None


def _of_ways(index: EdgeIndex, ids: list[int]) -> Pieces:
    return index.of_ways(np.array([own if abs(own) < 2**63 else 0 for own in ids], np.int64))


def _of_names(index: EdgeIndex, names: list[str]) -> Pieces:
    found = [index.named(name) for name in names]
    for name, edges in zip(names, found, strict=True):
        if not len(edges):
            raise InputError(
                f"No road of this {index.network.about.profile} network is called {quoted(name)}. "
                "Give its name or number as the map has it, without a town."
            )
        if (count := _place_count(index.network, edges)) > 1:
            notice(
                f"Roads in {count} separate places are called {quoted(name)}, and all are changed. "
                "For one of them, give its way ids or a polygon."
            )
    rows = np.arange(len(names)).repeat([len(edges) for edges in found])
    return Pieces.both_ways(np.concatenate(found), rows)


def _place_count(network: Network, edges: Array) -> int:
    from scipy.spatial import KDTree

    junctions, ends = np.unique(network.edges.head.reshape(-1, 2)[edges], return_inverse=True)
    points = to_xyz_m(network.junctions.points_e7[junctions] / E7)
    near = KDTree(points).query_pairs(_SAME_STREET_M, output_type="ndarray")
    tail, head = np.vstack([ends.reshape(-1, 2), near]).T
    return int(components(len(junctions), tail, head, connection="weak").max()) + 1


def _of_shapes(index: EdgeIndex, shapes: list[Any]) -> Pieces:
    from routing.network.changes.shape_selection import edges_of_shapes

    return edges_of_shapes(index.network, shapes)
