"""What notices and captions call a road."""

import numpy as np

from routing.network.model import Network
from routing.support.arrays import Array


def road_label(network: Network, directed_edge: int) -> str:
    """A road's name, or failing that its number or its OSM id."""
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    name = ways.texts.at(ways.name[way]) or ways.texts.at(ways.ref[way])
    return name or f"way {ways.first_ids(np.array([way]))[0]}"


def is_changed_in_part(network: Network, directed_edge: int, changed_edges: Array) -> bool:
    """Whether an open edge with the same `road_label` as this one is not among the changed ones."""
    on_road = _edges_with_same_label(network, directed_edge)
    return not np.isin(on_road[network.edges.is_open[on_road]], changed_edges).all()


def _edges_with_same_label(network: Network, directed_edge: int) -> Array:
    """The directed edges, open or not, whose `road_label` is that of this one."""
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    if ways.texts.at(ways.name[way]):
        is_same = (ways.name == ways.name[way])[network.edges.way]
    elif ways.texts.at(ways.ref[way]):
        is_same = ((ways.name == ways.name[way]) & (ways.ref == ways.ref[way]))[network.edges.way]
    else:
        is_same = network.edges.way == way
    edges = np.flatnonzero(is_same)
    return np.concatenate([2 * edges, 2 * edges + 1])
