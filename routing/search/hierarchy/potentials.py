"""A perfect heuristic for A*: the exact cost to the target, taken from a hierarchy.

One upward search from the target gives the cost of coming down to it from the states above. The
cost from any other state is the least, over its upward links, of the link's weight and the cost
from that link's end. That is worked out only for the states that A* asks about, and remembered.

Strasser and Zeitz, "A Fast and Tight Heuristic for A* in Road Networks", 2021.
"""

from typing import NamedTuple

from routing.search.graph import BACKWARD, FORWARD
from routing.search.heuristics import HeuristicTarget, estimate, set_target
from routing.search.hierarchy.structure import Hierarchy
from routing.search.hierarchy.upward import ensure_label, upward_search
from routing.search.workspace import NO_TRACE
from routing.support.arrays import Array
from routing.support.jit import signed

# In a label's `estimate`, this says that its cost is final. An upward search leaves 0 or 1 there.
_IS_EXACT = 2


class HierarchyHeuristic(NamedTuple):
    """A heuristic for a search from the sources alone, in place of a `Heuristic`."""

    hierarchy: Hierarchy
    """Its weights may be lower than those of the graph that is searched, but no higher."""
    no_trace: Array = NO_TRACE
    """Kernels cannot read a global array, and the heuristic's search is no part of any trace."""


@set_target.register(HierarchyHeuristic)
def _search_up_from_target(
    heuristic: HierarchyHeuristic, heuristic_target: HeuristicTarget, direction: int, ends: Array
) -> None:
    hierarchy, frontier = heuristic.hierarchy, heuristic_target.frontier
    upward_search(
        hierarchy, frontier, signed(BACKWARD), ends, len(hierarchy.rank), heuristic.no_trace
    )


@estimate.register(HierarchyHeuristic)
def _exact_cost(
    heuristic: HierarchyHeuristic, heuristic_target: HeuristicTarget, direction: int, state: int
) -> int:
    """The recursion runs on a stack, in the idle heap: a rank, and its next link as the key."""
    hierarchy, frontier = heuristic.hierarchy, heuristic_target.frontier
    labels, stack, start = frontier.labels, frontier.heap, signed(hierarchy.rank[state])
    ensure_label(frontier, start)
    stack[0].state, stack[0].key = start, hierarchy.first_link[2 * start + FORWARD]
    depth = 0 if labels[start].estimate == _IS_EXACT else 1
    while depth:
        rank, link = signed(stack[depth - 1].state), stack[depth - 1].key
        label, end = labels[rank], signed(hierarchy.first_link[2 * rank + FORWARD + 1])
        while link < end:
            higher = signed(hierarchy.other[link])
            ensure_label(frontier, higher)
            if labels[higher].estimate != _IS_EXACT:
                stack[depth - 1].key = link
                stack[depth].state = higher
                stack[depth].key = hierarchy.first_link[2 * higher + FORWARD]
                depth += 1
                break
            label.cost = min(label.cost, hierarchy.weight[link] + labels[higher].cost)
            link += 1
        if link == end:
            label.estimate = _IS_EXACT
            depth -= 1
    return signed(labels[start].cost)
