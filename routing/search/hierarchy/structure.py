"""The record of a contraction hierarchy, and how to read its links.

Within a hierarchy, a state is known by its *rank*. A *link* is an arc or a shortcut, and is listed
at its lower end. A *shortcut* stands for two other links, its halves, which meet at a state below
both its ends.

Geisberger, Sanders, Schultes and Delling, "Contraction Hierarchies: Faster and Simpler
Hierarchical Routing in Road Networks", 2008.
"""

from typing import Annotated, NamedTuple

import numpy as np

from routing.search.graph import BACKWARD, FORWARD, MEASURE
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s, Int64s, UInt32s
from routing.support.jit import inline, signed, unsigned

OUT, IN = FORWARD, BACKWARD
"""A state's two lists: the links that leave it upward, and those that come down to it.

A forward search follows the first, and a backward one the second, so a direction names its list.
"""

HALVES = np.dtype([("first", "<i4"), ("second", "<i4")])
"""The two links that a shortcut joins. A link that is no shortcut has its arc, and then NONE."""

NO_MEASURES = np.zeros(0, MEASURE)


@stored(version=2)
class Hierarchy(NamedTuple):
    """A contraction hierarchy for one set of weights."""

    rank: Int32s
    """By state of the graph: its rank."""
    parent: Int32s
    """By rank: its parent in the *elimination tree*, or NONE. Links lead only to ancestors.

    The array is empty if the hierarchy was built by classic contraction, which gives no such tree.
    """
    first_link: UInt32s
    """By list: its first link. Rank r has the lists 2r + OUT and 2r + IN."""
    other: UInt32s
    """By link: the rank of its higher end."""
    weight: Int64s
    """By link: its weight, which is INFINITY if it stands for no open path."""
    halves: Annotated[Array, HALVES]
    """By link: what it stands for."""
    measures: Annotated[Array, MEASURE]
    """By link: the sum over its arcs. The array is empty until `measures.py` adds them."""
    core_costs: Int64s
    """The least cost from each state of the core to each other, by rank above the core's lowest.

    The *core* is the few highest ranks. The table is empty if the hierarchy has none.
    """


@inline
def lowest_core_rank(hierarchy: Hierarchy) -> int:
    """The rank at which the core begins. Without a core, it is the number of states."""
    return len(hierarchy.rank) - len(hierarchy.core_costs)


@inline
def links_of(hierarchy: Hierarchy, state: int, direction: int) -> range:
    """The links by which a search in this direction goes up from a state."""
    index = unsigned(2 * state + direction)
    first, end = hierarchy.first_link[index], hierarchy.first_link[index + unsigned(1)]
    return range(unsigned(first), unsigned(end))


@inline
def link_between(hierarchy: Hierarchy, low: int, direction: int, high: int) -> int:
    """The link by which a search in this direction goes from `low` to `high`. It must exist."""
    link = signed(hierarchy.first_link[2 * low + direction])
    while hierarchy.other[link] != high:
        link += 1
    return link
