"""The record of hub labels, and how to read one."""

from typing import Annotated, NamedTuple

import numpy as np

from routing.search.hierarchy.structure import Hierarchy
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s, Int64s
from routing.support.jit import inline, prefetch, signed, unsigned, view

HUB = np.dtype([("cost", "<i8"), ("rank", "<u4"), ("parent", "<u2"), ("link", "<u2")])
"""One entry of a label: a hub, by its rank, and the cost between it and the label's state.

The way there is stored too. `parent` is the position in the same label of the hub before this one,
and `link` counts along that hub's links to the one that leads here. A label begins with its own
state, and every hub comes after its parent.
"""

MAX_LABEL_SIZE = 1 << 16
"""A position in a label, or in a list of links, has 16 bits."""

_HUBS_PER_CACHE_LINE = 4


@stored(version=2)
class HubLabels(NamedTuple):
    """The labels of all states, for one set of weights."""

    hierarchy: Hierarchy
    """The links that the labels' paths are made of. It has its measures, and no core."""
    spans: Int64s
    """By rank and by direction: where that label begins in `hubs`, and where it ends."""
    hubs: Annotated[Array, HUB]
    first_arc: Int64s
    """By link: where its items of `arcs` begin."""
    arcs: Int32s
    """The graph's arcs along one link after another. Copying them is quicker than unpacking."""


@view
def label_of(labels: HubLabels, rank: int, direction: int) -> Array:
    """The HUB records of a state's forward or backward label."""
    start, end = (
        labels.spans[unsigned(rank), direction, 0],
        labels.spans[unsigned(rank), direction, 1],
    )
    return labels.hubs[unsigned(start) : unsigned(end)]


@inline
def prefetch_label(labels: HubLabels, state: int, direction: int, least_size: int) -> None:
    """Start loading a label. Waiting for it would take longer than reading it does.

    One with fewer than `least_size` hubs is loaded with what follows it. A fixed size spares a
    mispredicted loop, which counts when most labels are in some cache already.
    """
    label = label_of(labels, labels.hierarchy.rank[unsigned(state)], direction)
    for position in range(0, least_size, _HUBS_PER_CACHE_LINE):
        prefetch(label, position)
    for position in range(least_size, len(label), _HUBS_PER_CACHE_LINE):
        prefetch(label, position)


@inline
def link_to_hub(hierarchy: Hierarchy, direction: int, label: Array, hub: np.record) -> int:
    """The link between a hub and its parent."""
    return signed(hierarchy.first_link[2 * label[hub.parent].rank + direction]) + signed(hub.link)
