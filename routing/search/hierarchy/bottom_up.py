"""An order of a hierarchy's ranks in which every link leads to a later one.

Hub labels and sweeps work through all states in such an order. With an elimination tree, the ranks
are one themselves. Classic contraction numbers the states below its core by where they lie in
memory instead, so they must be sorted topologically.
"""

import numpy as np

from routing.search.hierarchy.structure import Hierarchy
from routing.support.arrays import Array
from routing.support.jit import kernel


def ranks_bottom_up(hierarchy: Hierarchy) -> Array:
    order = np.arange(len(hierarchy.rank))
    if not len(hierarchy.parent):
        links_from_below = np.bincount(hierarchy.other, minlength=len(order))
        ready = np.flatnonzero(links_from_below == 0)
        stack = np.resize(ready, len(order))
        _sort(hierarchy.first_link, hierarchy.other, links_from_below, stack, len(ready), order)
    return order


@kernel
def _sort(
    first_link: Array, other: Array, links_from_below: Array, stack: Array, depth: int, order: Array
) -> None:
    """Kahn's algorithm. The stack holds the ranks whose lower neighbours are all in the order."""
    for place in range(len(order)):
        depth -= 1
        rank = order[place] = stack[depth]
        for link in range(first_link[2 * rank], first_link[2 * rank + 2]):
            links_from_below[other[link]] -= 1
            if not links_from_below[other[link]]:
                stack[depth] = other[link]
                depth += 1
