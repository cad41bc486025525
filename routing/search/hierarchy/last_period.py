"""Finishing a time-dependent tree in a hierarchy, from where its last period begins.

From then on the weights are fixed. So the tree need grow only until that moment. The states that it
has reached later are the seeds of one upward search, and the ways come down from there to the
states that are asked for. That looks at a small part of the graph, and needs no priority queue.

In the hierarchy's labels, `parent` is the rank that a way comes from, and `estimate` the link. For
a seed, `parent` is NONE, and `estimate` is its state.
"""

from routing.search.frontier import UNSEEN, clear, reach, reached_count
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE, add_measure, set_measure
from routing.search.hierarchy.ancestors import list_ancestors
from routing.search.hierarchy.structure import Hierarchy, links_of
from routing.search.workspace import Workspace
from routing.support.jit import helper, inline, signed


@helper
def continue_in_hierarchy(
    hierarchy: Hierarchy, workspace: Workspace, direction: int, last_clock_s: float
) -> None:
    """Go on from the tree in the workspace, which has expanded no state after that clock.

    The hierarchy has an elimination tree and measures, and the weights that hold from then on.
    """
    tree, upper = workspace.frontiers[FORWARD], workspace.frontiers[BACKWARD]
    clear(upper)
    for state in tree.reached[: reached_count(tree)]:
        if workspace.measures[state].duration > last_clock_s:
            list_ancestors(hierarchy.parent, upper, signed(hierarchy.rank[state]))
            label = upper.labels[hierarchy.rank[state]]
            label.cost, label.parent, label.estimate = tree.labels[state].cost, NONE, state
    for index in range(reached_count(upper) - 1, -1, -1):
        rank = signed(upper.reached[index])
        cost = upper.labels[rank].cost
        if cost < INFINITY:
            for link in links_of(hierarchy, rank, direction):
                higher = upper.labels[hierarchy.other[link]]
                if cost + hierarchy.weight[link] < higher.cost:
                    higher.cost = cost + hierarchy.weight[link]
                    higher.parent, higher.estimate = rank, link
    _come_down(hierarchy, workspace, direction, signed(0))


@helper
def label_by_hierarchy(
    hierarchy: Hierarchy, workspace: Workspace, direction: int, state: int
) -> None:
    """After `continue_in_hierarchy`, give a state in the tree the label of its best way."""
    tree, upper = workspace.frontiers[FORWARD], workspace.frontiers[BACKWARD]
    rank = signed(hierarchy.rank[state])
    _come_down(hierarchy, workspace, direction, list_ancestors(hierarchy.parent, upper, rank))
    label, way = tree.labels[state], upper.labels[rank]
    if way.cost >= (INFINITY if label.slot == UNSEEN else label.cost):
        return
    if label.slot == UNSEEN:
        reach(tree, state)
    label.cost, start = way.cost, way
    while start.parent != NONE:
        start = upper.labels[start.parent]
    # The seed's own measures still stand, since a seed that a best way starts from is not improved.
    set_measure(workspace.measures[state], workspace.measures[start.estimate])
    while way.parent != NONE:
        add_measure(workspace.measures[state], hierarchy.measures[way.estimate])
        way = upper.labels[way.parent]


@inline
def _come_down(hierarchy: Hierarchy, workspace: Workspace, direction: int, first: int) -> None:
    """Find the best ways down to the ranks that are listed from `first` on."""
    upper = workspace.frontiers[BACKWARD]
    for rank in upper.reached[first : reached_count(upper)]:
        label = upper.labels[rank]
        least, best_link = label.cost, signed(NONE)
        for link in links_of(hierarchy, signed(rank), 1 - direction):
            cost = upper.labels[hierarchy.other[link]].cost + hierarchy.weight[link]
            best_link = signed(link) if cost < least else best_link
            least = min(cost, least)
        if best_link != NONE:
            label.cost, label.parent, label.estimate = least, hierarchy.other[best_link], best_link
