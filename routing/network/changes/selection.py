"""The edges that a user means by ids, names, shapes or rows of `Router.edges`."""

from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.columns import (
    as_numbers,
    key_columns,
    named_columns,
    normalized_column_name,
)
from routing.network.changes.edge_index import EdgeIndex, EdgeParts
from routing.network.changes.label_search import search_labels
from routing.network.changes.node_pairs import NodePairs, select_node_pairs
from routing.network.changes.summary import change_notice
from routing.network.edge_labels import is_label
from routing.network.model import Network
from routing.search.graph import NONE, components
from routing.support.arrays import Array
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
    if (labels := _edge_labels(roads)) is not None:
        parts = select_labels(index, labels, getattr(roads, "way_id", None))
        return _with_contraflow(index, parts, labels, getattr(roads, "index", labels))
    if keys := _keys_of_edge_rows(roads):
        parts, labels = select_by_keys(index, keys, roads.index), keys.get(EDGE_INDEX)
        return parts if labels is None else _with_contraflow(index, parts, labels, labels)
    items = as_road_list(roads)
    rows_by_finder: dict[_Finder, list[int]] = {}
    for row, item in enumerate(items):
        rows_by_finder.setdefault(_finder_for(index, item), []).append(row)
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
    return _edge_labels(value) is not None or bool(_keys_of_edge_rows(value))


def select_labels(index: EdgeIndex, labels: Any, way_ids: Any = None) -> EdgeParts:
    """The roads that labels stand for, which may be from another profile, scenario or extract.

    Those that are no open roads here are counted in a notice. `way_ids` are by label, if known.

    Raises:
        InputError: A label is no whole number, or none of them is a road of this network.
    """
    network, labels = index.network, _whole_ids(labels, labels)
    edges = index.labels.find(labels)
    parts = EdgeParts.whole(edges, np.arange(len(labels)))
    is_found = edges != NONE
    if is_found.all():
        return parts

    groups = [parts.take(is_found)]
    for ways_reversed in (False, True):
        rows = np.flatnonzero(~is_found & is_label(labels))
        if len(rows):
            stretches = search_labels(network, labels[rows], ways_reversed=ways_reversed)
            stretches = stretches._replace(rows=rows[stretches.rows])
            is_found[stretches.rows] = True
            is_usable = network.edges.is_open[stretches.edges]
            if way_ids is not None and network.about.is_from_osm:  # This rules out a chance fit.
                stated_ids = as_numbers(way_ids)[stretches.rows]
                ways = network.edges.way[stretches.edges >> 1]
                is_usable &= ~(stated_ids > 0) | (stated_ids == network.ways.first_ids(ways))
            groups.append(stretches.take(is_usable))
    parts = EdgeParts.joined(groups)
    if not len(parts.rows):
        hint = "Take them from a router for the same place, and keep all their 15 digits."
        if not is_label(labels).any():
            hint = "An edge's label has 15 digits. Make a table of an earlier release again."
        raise InputError(
            f"These are no rows of this router's edges(), nor parts of its roads: "
            f"{describe_rows(labels, edges == NONE)}.",
            hint,
        )
    index.report_missing(labels, np.bincount(parts.rows, minlength=len(labels)) > 0, "edge")
    return parts


def road_keys(table: Any) -> dict[str, Any]:
    """By role, the columns or levels of the index that name roads. See `key_columns`.

    Labels name their roads by themselves. Where other columns can do that, a column `edge` without
    labels is passed over, such as one from an earlier release, which numbered the edges from 0.
    """
    columns = named_columns(table)
    positions = key_columns([normalized_column_name(column.name) for column in columns])
    keys = {role: columns[position] for role, position in positions.items()}
    if EDGE_INDEX in keys and "u" in keys:
        labels = as_numbers(keys[EDGE_INDEX])
        # Excel writes long numbers to CSV files with only six digits.
        if not is_label(labels).all() or (labels % 10**6 == 0).all():
            del keys[EDGE_INDEX]
    return keys


def select_by_keys(index: EdgeIndex, keys: dict[str, Any], row_names: Any) -> EdgeParts:
    """The roads that the columns from `road_keys` name."""
    if EDGE_INDEX in keys:
        return select_labels(index, _whole_ids(keys[EDGE_INDEX], row_names), keys.get("way_id"))
    if "u" not in keys:
        return index.of_ways(_whole_ids(keys["way_id"], row_names))
    tails, heads = (
        (_whole_ids(keys[end], row_names) if index.has_numbered_nodes else keys[end]).tolist()
        for end in ("u", "v")
    )
    others = (as_numbers(keys[role]) if role in keys else None for role in NodePairs._fields[2:])
    return select_node_pairs(index, NodePairs(tails, heads, *others))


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


def _with_contraflow(index: EdgeIndex, parts: EdgeParts, labels: Any, all_labels: Any) -> EdgeParts:
    """Where rows of another network stand for a one-way street, add the opposite direction.

    A car's table has no row for it, though one may walk there or push a bicycle. `all_labels` also
    has those that a mask leaves out, and a direction that is among them stays as it is.
    """
    opposite = parts._replace(edges=parts.edges ^ 1)
    is_added = index.network.edges.is_open[opposite.edges] & index.is_against_oneway(opposite.edges)
    if not is_added.any():
        return parts
    labels, all_labels = _whole_ids(labels, labels), _whole_ids(all_labels, all_labels)
    if (index.labels.find(all_labels) != NONE).all():  # They are this network's own.
        return parts
    is_added &= ~np.isin(labels[parts.rows] ^ 1, all_labels)
    return EdgeParts.joined([parts, opposite.take(is_added)])


def _keys_of_edge_rows(value: Any) -> dict[str, Any]:
    """The `road_keys` of rows of `Router.edges` without their index. Nothing else has any."""
    keys = road_keys(value) if hasattr(value, "columns") else {}
    has_labels = EDGE_INDEX in keys and is_label(as_numbers(keys[EDGE_INDEX])).any()
    return keys if has_labels or {"way_id", "u"} <= set(keys) else {}


def _whole_ids(column: Any, row_names: Any) -> Array:
    """A column of ids as integers. They may come as floats or as text."""
    if (ids := np.asarray(column)).dtype.kind == "i":
        return ids.astype(np.int64, copy=False)
    numbers = as_numbers(column)
    is_whole = (numbers == np.rint(numbers)) & (np.abs(numbers) < 2**53)
    if not is_whole.all():
        raise InputError(
            f"The rows {describe_rows(row_names, ~is_whole)} lack an id, or it is no whole number."
        )
    return numbers.astype(np.int64)


def _finder_for(index: EdgeIndex, road: Any) -> _Finder:
    """The function that finds roads of this kind. That for shapes refuses whatever is no shape."""
    if isinstance(road, bool | np.bool_):
        raise InputError(
            "True and False stand for no roads without the index of Router.edges.",
            "Give the mask as a Series under that index, or give the rows that it picks.",
        )
    if isinstance(road, Integral) or (isinstance(road, float) and road.is_integer()):
        return select_labels if is_label(road) and int(road) > index.greatest_way_id else _of_ways
    return _of_names if isinstance(road, str) else _of_shapes


def _of_ways(index: EdgeIndex, way_ids: list[int]) -> EdgeParts:
    in_range = [way_id if abs(way_id) < 2**63 else 0 for way_id in way_ids]
    return index.of_ways(np.array(in_range, np.int64))


def _of_names(index: EdgeIndex, names: list[str]) -> EdgeParts:
    edges_by_name = [index.named(name) for name in names]
    for name, edges in zip(names, edges_by_name, strict=True):
        if not len(edges):
            similar = index.names_like(name)
            raise InputError(
                f"No road of this {index.network.about.profile} network is called {quoted(name)}.",
                "Give its name or number as the map has it, without a town."
                + (f" Near matches: {', '.join(map(quoted, similar))}." if similar else ""),
            )
        count = _place_count(index.network, edges)
        if count > 1:
            change_notice(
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
