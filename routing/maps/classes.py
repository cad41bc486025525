"""How much each class of road matters on a map, and which roads go when there are too many."""

import numpy as np

from routing.network.model import Network
from routing.support.arrays import Array

# From the most prominent down. `ROAD_STYLES` in static/basemap.js has an entry for each rank.
_CLASSES_BY_RANK = (
    "motorway trunk",
    "primary",
    "secondary",
    "tertiary",
    "ferry shuttle_train",
    "residential unclassified living_street pedestrian",
    "service track path footway cycleway bridleway steps corridor platform elevator",
)
_RANKS = {name: rank for rank, names in enumerate(_CLASSES_BY_RANK) for name in names.split()}
_UNKNOWN_RANK = _RANKS["residential"]


def ranks_of(network: Network, edges: Array) -> Array:
    """0 for motorways, and more for lesser roads."""
    texts = network.ways.texts
    classes = network.ways.road_class[network.edges.way[edges]]
    rank_by_text = np.zeros(texts.size, np.int8)
    for text in np.flatnonzero(np.bincount(classes)).tolist():
        rank_by_text[text] = _RANKS.get(texts.at(text).removesuffix("_link"), _UNKNOWN_RANK)
    return rank_by_text[classes]


def thinned(ranks: Array, limit: int, *, fill: bool = False) -> Array:
    """The indexes, in order, of at most `limit` roads.

    Whole ranks go, from the least up, so that what is left still joins up. An even sample of the
    next rank takes up the room with `fill`, or if next to nothing would be left.
    """
    first_dropped = np.searchsorted(np.cumsum(np.bincount(ranks)), limit, side="right")
    is_kept = ranks < first_dropped
    room = limit - int(is_kept.sum())
    sampled = np.flatnonzero(ranks == first_dropped)
    if len(sampled) and (fill or room > 0.9 * limit):
        is_kept[sampled[np.arange(room) * len(sampled) // room]] = True
    return np.flatnonzero(is_kept)


def thinning_note(opening: str, drawn: int, total: int, limit: int) -> str:
    if drawn == total:
        return ""
    return f"{opening} {drawn:,} of {total:,} edges, main roads first (the cap is {limit:,})."
