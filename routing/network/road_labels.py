"""What notices and captions call a road."""

import numpy as np

from routing.network.model import Network


def road_label(network: Network, directed_edge: int) -> str:
    """A road's name, or failing that its number or its OSM id."""
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    name = ways.texts.at(ways.name[way]) or ways.texts.at(ways.ref[way])
    return name or f"way {ways.first_ids(np.array([way]))[0]}"
