"""What notices and captions call a road."""

from typing import NamedTuple

import numpy as np

from routing.network.model import Network
from routing.support.arrays import Array


def road_label(network: Network, directed_edge: int) -> str:
    """A road's name, or failing that its number or its OSM id."""
    ways, way = network.ways, network.edges.way[directed_edge >> 1]
    name = ways.texts.at(ways.name[way]) or ways.texts.at(ways.ref[way])
    return name or f"way {ways.first_ids(np.array([way]))[0]}"


class RoadSizes(NamedTuple):
    """How much there is of each road, which is everything that has the same `road_label`."""

    network: Network
    road_of_way: Array
    """By way, a number for its label."""
    open_edge_counts: Array
    """By that number, how many directed edges the profile may use."""

    @classmethod
    def of(cls, network: Network) -> "RoadSizes":
        ways, edges = network.ways, network.edges
        has_text = np.diff(ways.texts.first_byte) > 0
        own_numbers = ways.texts.size + np.arange(len(ways.name))
        choices = ways.name, ways.ref
        road_of_way = np.select([has_text[texts] for texts in choices], choices, own_numbers)
        open_counts = edges.is_open[0::2].astype(int) + edges.is_open[1::2]
        return cls(network, road_of_way, np.bincount(road_of_way[edges.way], open_counts))

    def is_changed_in_part(self, directed_edge: int, changed_edges: Array) -> bool:
        """Whether the road of an edge has an open edge that is not among the changed ones."""
        edges = self.network.edges
        road = self.road_of_way[edges.way[directed_edge >> 1]]
        is_on_road = self.road_of_way[edges.way[changed_edges >> 1]] == road
        changed = set(changed_edges[is_on_road & edges.is_open[changed_edges]].tolist())
        return bool(len(changed) < self.open_edge_counts[road])
