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


def road_ranks(network: Network, edges: Array) -> Array:
    """The rank of each edge: 0 for a motorway, and higher for lesser roads."""
    texts = network.ways.texts
    classes = network.ways.road_class[network.edges.way[edges]]
    rank_by_text = np.zeros(texts.size, np.int8)
    for text in np.flatnonzero(np.bincount(classes)).tolist():
        rank_by_text[text] = _RANKS.get(texts.at(text).removesuffix("_link"), _UNKNOWN_RANK)
    return rank_by_text[classes]


def thinned(ranks: Array, limit: int, *, fill: bool = False) -> Array:
    """The indexes, in order, of at most `limit` of the roads that have these ranks.

    Whole ranks are dropped, the least important first, so that what is left still joins up. An even
    sample of the first dropped rank is added up to the limit if `fill` is set, or if next to
    nothing would be left.
    """
    first_dropped = np.searchsorted(np.cumsum(np.bincount(ranks)), limit, side="right")
    is_kept = ranks < first_dropped
    free_count = limit - int(is_kept.sum())
    sampled = np.flatnonzero(ranks == first_dropped)
    if len(sampled) and (fill or free_count > 0.9 * limit):
        is_kept[sampled[np.arange(free_count) * len(sampled) // free_count]] = True
    return np.flatnonzero(is_kept)


def thinning_note(opening: str, drawn: int, total: int, limit: int) -> str:
    """A sentence that begins with `opening` and says how many edges are drawn, unless all are."""
    if drawn == total:
        return ""
    return f"{opening} {drawn:,} of {total:,} edges, main roads first (the cap is {limit:,})."
