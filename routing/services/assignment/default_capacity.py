"""The capacities of roads that come with none: a rough figure for each lane, by class of road."""

import numpy as np
import pandas as pd

from routing.network.model import Network
from routing.profiles.road_flags import FERRY
from routing.services.export.edges import tag_columns
from routing.support.arrays import Array

LANE_CAPACITIES = {
    "motorway": 2000,
    "trunk": 1800,
    "motorway_link": 1500,
    "trunk_link": 1500,
    "primary": 1200,
    "primary_link": 1200,
    "secondary": 1000,
    "secondary_link": 1000,
    "tertiary": 800,
    "tertiary_link": 800,
    "living_street": 300,
    "service": 300,
    "track": 300,
}
"""Vehicles an hour in one lane. These are round planning figures, and are not calibrated."""

OTHER_LANE_CAPACITY = 600

_MAX_LANES = 20


def default_capacities(network: Network, edges: Array, table: pd.DataFrame) -> Array:
    """Vehicles an hour on these directed edges, of which `table` has the rows of `Router.edges`."""
    road_class = table["road_class"]
    per_lane = road_class.map(LANE_CAPACITIES).to_numpy(float, na_value=OTHER_LANE_CAPACITY)
    is_one_way = ~network.edges.is_open[edges ^ 1]
    both_ways, forward, backward = _stated_lanes(network, edges, table)
    is_backward = edges & 1 == 1
    lanes, opposite = np.where(is_backward, (backward, forward), (forward, backward))
    # Each of these stands in where those before it are unknown.
    for other_count in (
        np.where(is_one_way, both_ways, np.nan),
        both_ways - opposite,
        both_ways / 2,
        np.where(road_class.isin(["motorway", "trunk"]) & is_one_way, 2, 1),
    ):
        lanes = np.where(lanes > 0, lanes, other_count)
    return np.where(network.edges.flags[edges >> 1] & FERRY, np.inf, lanes * per_lane)


def _stated_lanes(network: Network, edges: Array, table: pd.DataFrame) -> list[Array]:
    """By edge, its lanes in all, forward and backward, or NaN where the data does not say."""
    keys = ["lanes", "lanes:forward", "lanes:backward"]
    ways, way_of_edge = np.unique(network.edges.way[edges >> 1], return_inverse=True)
    tags = tag_columns(network, ways, keys) if network.about.has_tags else {}
    counts = [_lane_counts(tags.get(key, [None] * len(ways)))[way_of_edge] for key in keys]
    for name in table.columns:
        if str(name).casefold() == "lanes":  # GIS lines keep their own columns.
            counts[0] = np.where(np.isnan(counts[0]), _lane_counts(table[name]), counts[0])
    return counts


def _lane_counts(cells: object) -> Array:
    numbers = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce")
    counts = numbers.to_numpy(float, na_value=np.nan)
    return np.where((counts > 0) & (counts <= _MAX_LANES), counts, np.nan)
