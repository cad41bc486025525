"""Growing a time-dependent tree a period at a time, each in the hierarchy of that period.

Within a period the weights are fixed. The states that the tree has reached since it began are the
seeds of one upward search, and the ways come down from there, with no priority queue. Only the arcs
on which the period ends are relaxed one by one, and their heads are the seeds of the next. So the
tree has labels just for those states, and for those that are asked for. Weights must be durations.

In the hierarchy's labels, `parent` is the rank that a way comes from, and `estimate` the link. For
a seed, `parent` is NONE, and `estimate` is its state.
"""

from typing import NamedTuple

from routing.search.best_first import Unidirectional, expand
from routing.search.frontier import UNSEEN, clear, reach, reached_count
from routing.search.graph import (
    BACKWARD,
    FORWARD,
    INFINITY,
    NONE,
    Graph,
    add_measure,
    arc_weight,
    set_measure,
)
from routing.search.hierarchy.ancestors import list_ancestors
from routing.search.hierarchy.structure import Hierarchy, links_of
from routing.search.workspace import Workspace
from routing.support.jit import helper, inline, signed, unsigned


class FixedPeriod(NamedTuple):
    """The weights of one period."""

    hierarchy: Hierarchy
    """It has an elimination tree and measures."""
    graph: Graph
    direction: int
    """That of the search, and of `graph`."""
    penalty: int


@inline
def is_later(period: FixedPeriod, cost: int, weight: int) -> bool:
    """Whether a path of this cost takes longer than a weight stands for."""
    return (cost if cost < period.penalty else cost % period.penalty) > weight


@helper
def enter_period(
    period: FixedPeriod, workspace: Workspace, start_clock_s: float, start_weight: int
) -> None:
    """Search up from the tree's states that are reached after the period has begun.

    That moment is given both as a clock and as the weight of a path, since each is rounded.
    """
    tree, upper = workspace.frontiers[FORWARD], workspace.frontiers[BACKWARD]
    hierarchy, direction = period.hierarchy, period.direction
    clear(upper)
    for state in tree.reached[: reached_count(tree)]:
        cost, clock_s = tree.labels[state].cost, workspace.measures[state].duration
        if clock_s > start_clock_s or is_later(period, cost, start_weight):
            list_ancestors(hierarchy.parent, upper, signed(hierarchy.rank[state]))
            label = upper.labels[hierarchy.rank[state]]
            label.cost, label.parent, label.estimate = cost, NONE, state
    for index in range(reached_count(upper) - 1, -1, -1):
        rank = signed(upper.reached[index])
        cost = upper.labels[rank].cost
        if cost < INFINITY:
            for link in links_of(hierarchy, rank, direction):
                higher = upper.labels[hierarchy.other[link]]
                if cost + hierarchy.weight[link] < higher.cost:
                    higher.cost = cost + hierarchy.weight[link]
                    higher.parent, higher.estimate = rank, link
    _come_down(period, workspace, signed(0))


@helper
def leave_period(
    period: FixedPeriod, timed: Unidirectional, workspace: Workspace, end_weight: int
) -> None:
    """After `enter_period`, relax the arcs on which the period ends, in the timed graph."""
    upper, hierarchy, graph = workspace.frontiers[BACKWARD], period.hierarchy, period.graph
    first = reached_count(upper)
    for rank in range(len(hierarchy.rank) - 1, -1, -1):
        list_ancestors(hierarchy.parent, upper, rank)
    _come_down(period, workspace, first)
    for state in range(len(hierarchy.rank)):
        cost = upper.labels[unsigned(hierarchy.rank[state])].cost
        if cost >= INFINITY or is_later(period, cost, end_weight):
            continue
        ends_period = False
        for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
            weight = arc_weight(graph, arc)
            ends_period |= weight < INFINITY and is_later(period, cost + weight, end_weight)
        if ends_period:
            label_in_period(period, workspace, state, end_weight)
            expand(timed.graph, workspace, timed.heuristic, timed.rule, state, signed(INFINITY))


@helper
def label_in_period(period: FixedPeriod, workspace: Workspace, state: int, end_weight: int) -> None:
    """After `enter_period`, give a state the label of its best way, if that ends in the period."""
    tree, upper = workspace.frontiers[FORWARD], workspace.frontiers[BACKWARD]
    hierarchy = period.hierarchy
    rank = signed(hierarchy.rank[state])
    _come_down(period, workspace, list_ancestors(hierarchy.parent, upper, rank))
    label, way = tree.labels[state], upper.labels[rank]
    if way.cost >= (INFINITY if label.slot == UNSEEN else label.cost):
        return
    if is_later(period, way.cost, end_weight):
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


@helper
def _come_down(period: FixedPeriod, workspace: Workspace, first: int) -> None:
    """Find the best ways down to the ranks that are listed from `first` on."""
    upper, hierarchy, direction = workspace.frontiers[BACKWARD], period.hierarchy, period.direction
    for rank in upper.reached[first : reached_count(upper)]:
        label = upper.labels[rank]
        least, best_link = label.cost, signed(NONE)
        for link in links_of(hierarchy, signed(rank), 1 - direction):
            cost = upper.labels[hierarchy.other[link]].cost + hierarchy.weight[link]
            best_link = signed(link) if cost < least else best_link
            least = min(cost, least)
        if best_link != NONE:
            label.cost, label.parent, label.estimate = least, hierarchy.other[best_link], best_link
