"""A DIMACS graph as a network. Its weights are the costs, and have no unit unless a user says."""

from pathlib import Path

import numpy as np

from routing.errors import InputError
from routing.importers.dimacs.reader import read_arcs, read_coordinates
from routing.importers.graph_files import GraphFiles
from routing.importers.straight_links import Links, Nodes, network_artifacts, roads_of_links
from routing.importers.units import check_units, metres_in, seconds_in
from routing.search.graph import MAX_TOTAL_WEIGHT
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array

_UNITS_PER_DEGREE = 1_000_000
# If the weights added up to more than this, `to_whole_weights` would have to round them.
_MAX_SUM_OF_WEIGHTS = MAX_TOTAL_WEIGHT // 4


def network_from_dimacs(files: GraphFiles) -> dict[str, Artifact]:
    """Read a graph, and give its network and weights.

    Either unit says what the weights are, and the costs are then in seconds or in metres.
    """
    path, node_file, metric, time_unit, length_unit = files
    check_units(time_unit, length_unit)
    if time_unit and length_unit:
        raise InputError(
            f"The weights of {path.name} cannot be both times and lengths.",
            "Give time_unit or length_unit.",
        )
    if metric and not (time_unit if metric == "time" else length_unit):
        option = "time_unit" if metric == "time" else "length_unit"
        raise InputError(
            f"{path.name} does not say that its weights are a {metric}, or in what unit.",
            f"Leave the metric out to minimise them as they are, or give {option}.",
        )
    arcs = read_arcs(path)
    if arcs.weight.sum() > _MAX_SUM_OF_WEIGHTS:
        raise InputError(
            f"The weights of {path.name} add up to more than {_MAX_SUM_OF_WEIGHTS:.1e}, which is "
            "the limit for exact sums.",
            "Divide them all by one number.",
        )
    xy = read_coordinates(node_file, arcs.node_count) if node_file else None
    if xy is not None:
        xy /= _UNITS_PER_DEGREE
    nodes = Nodes(np.arange(1, arcs.node_count + 1), xy, xy is not None and _are_degrees(xy))

    unit_s, unit_m = seconds_in(time_unit), metres_in(length_unit)
    duration_s = arcs.weight * unit_s if unit_s else None
    length_m = arcs.weight * unit_m if unit_m else None
    metric = "time" if unit_s else "distance" if unit_m else "weight"
    costs = arcs.weight * (unit_s or unit_m or 1)
    links = Links(arcs.tail, arcs.head, costs, length_m, duration_s)
    notices = _figure_notices(path, node_file, nodes, links), _map_notices(path, node_file, nodes)
    roads = roads_of_links(nodes, links)
    del arcs, xy, nodes, duration_s, length_m, costs, links  # This lowers the peak of memory.
    return network_artifacts(roads, metric, *notices)


def _are_degrees(xy: Array) -> bool:
    """Generated graphs have small whole numbers, which would all lie in the sea at 0, 0."""
    farthest_x, farthest_y = (np.abs(axis).max() for axis in xy.T)
    return bool(farthest_x <= 180 and farthest_y <= 90 and max(farthest_x, farthest_y) > 1)


def _figure_notices(
    path: Path, node_file: Path | None, nodes: Nodes, links: Links
) -> dict[str, str]:
    notices = {}
    if links.duration_s is None and links.length_m is None:
        notices["durations"] = (
            f"{path.name} does not say what its weights measure, so they are costs without a unit, "
            "and durations are unknown. Say with --time-unit or --length-unit (time_unit, "
            "length_unit)."
        )
    if node_file and nodes.is_on_earth and links.length_m is None:
        notices["distances"] = (
            f"Distances are straight lines between the nodes of {node_file.name}."
        )
    return notices


def _map_notices(path: Path, node_file: Path | None, nodes: Nodes) -> list[str]:
    if nodes.is_on_earth:
        return []
    cause = f"No .co file lies beside {path.name}"
    if node_file:
        cause = f"The coordinates in {node_file.name} are not millionths of a degree"
    return [f"{cause}, so there are no maps."]
