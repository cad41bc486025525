"""The directions in which toll roads are free.

An edge's TOLL flag stands for both of its directions. The few ways that are charged in only one
are found from their tags, when that is first needed.
"""

from weakref import WeakKeyDictionary

import numpy as np

from routing.network.model import Network, both_directions
from routing.profiles.profile import Profile
from routing.profiles.road_flags import TOLL
from routing.profiles.road_tags import DIRECTIONS
from routing.profiles.tolls import has_toll
from routing.support.arrays import Array, rows_of_items, take_rows

_free_edges_by_network: WeakKeyDictionary[Network, Array] = WeakKeyDictionary()


def toll_free_directions(network: Network) -> Array:
    """The directed edges that have the TOLL flag, but no toll. The network must be pinned."""
    if network not in _free_edges_by_network:
        _free_edges_by_network[network] = _find_toll_free_directions(network)
    return _free_edges_by_network[network]


def tolled_directions(network: Network) -> Array:
    """The directed edges on which a toll is charged. The network must be pinned."""
    flagged = both_directions(np.flatnonzero(network.edges.flags & TOLL))
    return flagged[~np.isin(flagged, toll_free_directions(network))]


def _find_toll_free_directions(network: Network) -> Array:
    about, tags = network.about, network.ways.tags
    edges = np.flatnonzero(network.edges.flags & TOLL)
    if not (len(edges) and about.is_from_osm and about.settings):
        return edges[:0]
    ways, way_of_edge = np.unique(network.edges.way[edges], return_inverse=True)
    first_item, items = take_rows(tags.first, ways)
    pairs = tags.pairs[tags.tag[items]]
    directed_keys = [
        key for key in np.unique(pairs[:, 0]).tolist() if _is_directed_toll(tags.texts.at(key))
    ]

    profile, is_free = Profile.from_settings(about.settings), np.zeros((len(ways), 2), bool)
    for way in set(rows_of_items(first_item)[np.isin(pairs[:, 0], directed_keys)].tolist()):
        keys, values = map(tags.texts.take, pairs[first_item[way] : first_item[way + 1]].T)
        way_tags = dict(zip(keys, values, strict=True))
        is_free[way] = [not has_toll(profile, way_tags, direction) for direction in DIRECTIONS]
    return np.asarray(both_directions(edges)[is_free[way_of_edge].ravel()])


def _is_directed_toll(key: str) -> bool:
    return key.startswith("toll:") and any(direction in key for direction in DIRECTIONS)
