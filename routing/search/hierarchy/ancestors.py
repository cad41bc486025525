"""The ancestors of some states in a hierarchy's elimination tree, listed from the top down.

Links lead only to ancestors. So one pass back through such a list is an upward search, and one pass
along it gives each of its states the best way down to it. Neither needs a priority queue.
"""

from routing.search.frontier import UNSEEN, Frontier, reach, reached_count
from routing.search.graph import INFINITY, NONE
from routing.support.arrays import Array
from routing.support.jit import inline, signed, unsigned


@inline
def list_ancestors(parent: Array, frontier: Frontier, rank: int) -> int:
    """Append a rank and its ancestors to `frontier.reached`, as far as they are not there yet.

    Their labels' `cost` and `estimate` are INFINITY. Returns where the new ones begin.
    """
    first, reached = reached_count(frontier), frontier.reached
    while rank != NONE and frontier.labels[unsigned(rank)].slot == UNSEEN:
        reach(frontier, rank)
        label = frontier.labels[unsigned(rank)]
        label.cost = label.estimate = INFINITY
        rank = signed(parent[unsigned(rank)])
    low, high = first, reached_count(frontier) - 1
    while low < high:
        reached[low], reached[high] = reached[high], reached[low]
        low, high = low + 1, high - 1
    return first
