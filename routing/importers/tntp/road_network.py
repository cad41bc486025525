"""A TNTP network as a network. Its costs are the free-flow times, in the file's own unit."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.importers.crs import to_degrees_from
from routing.importers.graph_files import GraphFiles
from routing.importers.straight_links import Links, Nodes, network_artifacts, roads_of_links
from routing.importers.tntp.reader import LinkTable, read_links, read_nodes
from routing.importers.units import check_units, metres_in, seconds_in
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array

# Node files name no coordinate system. Those in miles or on a grid count from near 0, 0, or span
# more than a city's degrees would.
_LEAST_DEG_FROM_ZERO, _MAX_SPAN_DEG, _MAX_USUAL_LINK_DEG = 10, 5, 0.1
_NO_MAPS = "so there are no maps"


class _Positions(NamedTuple):
    """What a node file says of a network's nodes, as `Nodes` takes it."""

    xy: Array | None
    is_on_earth: bool
    notices: list[str]


def network_from_tntp(files: GraphFiles, node_crs: str | None) -> dict[str, Artifact]:
    """Read a network file, and give its network, its weights and the columns of its links.

    A user's units count before those that its header states.
    """
    path, node_file, metric, time_unit, length_unit = files
    check_units(time_unit, length_unit)
    if node_crs and not node_file:
        raise InputError(f"No node file lies beside {path.name}.", "Name it with node_file.")
    table = read_links(path)
    columns = dict(table.columns)
    ends = np.array([columns.pop("init_node"), columns.pop("term_node")], np.int64)
    # A zone may have no links. Its number is known only if the file counts its nodes from 1.
    ids = np.union1d(
        ends, np.arange(1, table.zone_count + 1) if ends.min() <= table.zone_count else ends
    )
    tail, head = ids.searchsorted(ends)

    positions = _Positions(None, False, [f"No node file lies beside {path.name}, {_NO_MAPS}."])
    if node_file:
        positions = _positions(node_file, node_crs, ids, tail, head)
    nodes = Nodes(ids, positions.xy, positions.is_on_earth, is_zone=ids < table.first_thru_node)

    time_unit = time_unit or _stated_unit(table, "free_flow_time", seconds_in)
    length_unit = length_unit or _stated_unit(table, "length", metres_in)
    unit_s, unit_m = seconds_in(time_unit), metres_in(length_unit)
    times, lengths = columns["free_flow_time"], columns["length"]
    duration_s = times * unit_s if unit_s else None
    length_m = lengths * unit_m if unit_m else None
    costs = times
    if metric == "distance":
        metric, costs = ("link_length", lengths) if length_m is None else (metric, length_m)
    elif metric == "time" and duration_s is not None:
        costs = duration_s
    else:
        metric = "free_flow_time"
    is_closed = np.isinf(times) | np.isinf(lengths)
    links = Links(tail, head, np.where(is_closed, np.inf, costs), length_m, duration_s)

    unit_notices = _unit_notices(path, metric, time_unit, length_unit, nodes.is_on_earth)
    unused = [f"{name} in {path.name} is not used." for name in table.cost_factors]
    return network_artifacts(
        roads_of_links(nodes, links, columns), metric, unit_notices, positions.notices + unused
    )


def _stated_unit(
    table: LinkTable, column: str, size: Callable[[object], float | None]
) -> str | None:
    """The unit that a header gives a column, if it is one that `size` knows."""
    unit = table.units.get(column)
    return unit if size(unit) else None


def _unit_notices(
    path: Path, metric: str, time_unit: str | None, length_unit: str | None, is_on_earth: bool
) -> dict[str, str]:
    notices = {}
    if not time_unit:
        notices["durations"] = (
            f"{path.name} states no unit of time, so durations are unknown. Give it with "
            "--time-unit (time_unit)."
        )
    elif metric == "free_flow_time":
        notices["costs"] = f"Costs are the free-flow times of {path.name}, in {time_unit}."
    if not length_unit:
        distances = "straight lines between nodes" if is_on_earth else "unknown"
        notices["distances"] = (
            f"{path.name} states no unit of length, so distances are {distances}. Give it with "
            "--length-unit (length_unit)."
        )
    return notices


def _positions(
    node_file: Path, node_crs: str | None, ids: Array, tail: Array, head: Array
) -> _Positions:
    table, name = read_nodes(node_file), node_file.name
    if missing := [node for node in ids.tolist() if node not in table.xy_by_node]:
        cause = f"{name} lacks {len(missing):,} of the nodes, such as node {missing[0]}"
        return _Positions(None, False, [f"{cause}, {_NO_MAPS}."])
    xy = np.array([table.xy_by_node[node] for node in ids.tolist()])
    if node_crs or table.is_in_degrees:
        return _Positions(_as_degrees(node_file, xy, node_crs or "EPSG:4326"), True, [])
    if _look_like_degrees(xy, tail, head):
        return _Positions(xy, True, [f"X and Y in {name} are read as longitude and latitude."])
    hint = "Give it with --node-crs (node_crs)."
    return _Positions(xy, False, [f"{name} names no coordinate system, {_NO_MAPS}. {hint}"])


def _look_like_degrees(xy: Array, tail: Array, head: Array) -> bool:
    return bool(
        (np.abs(xy) <= (180, 90)).all()
        and np.abs(xy).max(axis=1).min() > _LEAST_DEG_FROM_ZERO
        and 0 < np.ptp(xy, axis=0).max() < _MAX_SPAN_DEG
        and np.median(np.hypot(*(xy[tail] - xy[head]).T)) < _MAX_USUAL_LINK_DEG
    )


def _as_degrees(node_file: Path, xy: Array, crs: str) -> Array:
    lon_lat = np.column_stack(to_degrees_from(crs)(*xy.T))
    if not (np.abs(lon_lat) <= (180, 90)).all():
        raise InputError(
            f"The coordinates in {node_file.name} are not in {crs}.", "Give their CRS as node_crs."
        )
    return lon_lat
