"""The one best-first loop. Dijkstra, A*, ALT and their relatives differ only in its key."""

from typing import NamedTuple

import numpy as np

from routing.search.frontier import (
    CLOSED,
    UNSEEN,
    Frontier,
    clear,
    drop_worst,
    least_key,
    open_count,
    pop,
    push,
    reach,
    reached_count,
)
from routing.search.graph import INFINITY, NONE, Graph, arc_weight, cheapest_seed, lightest_arc
from routing.search.heuristics import (
    BACKWARD,
    FORWARD,
    LANDMARKS,
    ZERO_HEURISTIC,
    Heuristic,
    HeuristicTarget,
    estimate,
    set_target,
)
from routing.search.workspace import Workspace, record
from routing.support.arrays import Array
from routing.support.jit import inline, prefetch, signed, unsigned

# The order of the open list, where g is the cost so far and h the bound.
BY_SUM = 0  # g + h
BY_WEIGHTED_SUM = 1  # g + w h
BY_BOUND = 2  # h
OLDEST_FIRST = 3
NEWEST_FIRST = 4
BY_BALANCED_SUM = 5  # g + (h - the other side's h) / 2, doubled: from both ends at once


class Rule(NamedTuple):
    order: int = BY_SUM
    bound_weight: float = 1.0
    beam_width: int = INFINITY
    """The most states that the open list may hold."""


DIJKSTRA = Rule()


class Unidirectional(NamedTuple):
    """A search from the sources alone."""

    graph: Graph
    heuristic: Heuristic = ZERO_HEURISTIC
    rule: Rule = DIJKSTRA


class Bidirectional(NamedTuple):
    """A search from both ends."""

    graphs: tuple[Graph, Graph]
    """Forward and backward."""
    heuristic: Heuristic = ZERO_HEURISTIC


class SearchResult(NamedTuple):
    cost: int
    """Of the path found, or the limit that was given if none is cheaper."""
    source: int
    """The seeds at which the path starts and ends, or NONE."""
    target: int
    arc_count: int
    settled: int
    relaxed: int
    peak_open: int
    dropped: int
    """Open states that a beam gave up."""


def search(
    searcher: Unidirectional,
    space: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """Find a path cheaper than `limit`, and write its arcs to the workspace's `path`.

    With no targets, label every state that is nearer than `limit`. `trace` takes as many steps as
    it has room for.
    """
    graph, bound, rule = searcher.graph, searcher.heuristic, searcher.rule
    frontier, aim, is_target, path = (
        space.frontiers[0],
        space.heuristic_target,
        space.is_target,
        space.path,
    )
    side = signed(FORWARD)
    set_target(bound, aim, side, targets)
    _start(frontier, bound, aim, rule, side, sources, limit)
    for index in range(len(targets)):
        is_target[targets[index].state] = True

    best, target = limit, NONE
    settled = relaxed = dropped = 0
    peak_open = open_count(frontier)
    keys_are_costs = rule.order <= BY_WEIGHTED_SUM
    while open_count(frontier) and (
        least_key(frontier) < best if keys_are_costs else best == limit
    ):
        state = pop(frontier)
        cost = frontier.labels[state].cost
        if is_target[state]:
            seed = cheapest_seed(targets, state, None)
            if cost + targets[seed].cost < best:
                best, target = cost + targets[seed].cost, seed
        if cost < best:
            relaxed += _expand(graph, frontier, bound, aim, rule, side, state, best)
            while open_count(frontier) > rule.beam_width:
                drop_worst(frontier)
                dropped += 1
            peak_open = max(peak_open, open_count(frontier))
        record(trace, settled, frontier, side, state)
        settled += 1

    for index in range(len(targets)):
        is_target[targets[index].state] = False
    source, arc_count = NONE, 0
    if target != NONE:
        first, arc_count = _path_to(graph, frontier, signed(targets[target].state), path)
        source = cheapest_seed(sources, first, None)
        if rule.order != BY_SUM:  # a label may have kept its cost although a cheaper way turned up
            best = sources[source].cost + targets[target].cost
            for arc in path[:arc_count]:
                best += arc_weight(graph, signed(arc))
    return SearchResult(best, source, target, arc_count, settled, relaxed, peak_open, dropped)


def bidirectional_search(
    searcher: Bidirectional,
    space: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """As `search`, from both ends until the two searches prove that they have met best."""
    graphs, bound = searcher.graphs, searcher.heuristic
    frontiers, aim, path = space.frontiers, space.heuristic_target, space.path
    rule = Rule(BY_BALANCED_SUM, 1.0, INFINITY)
    ahead, behind = frontiers
    for side in range(2):
        set_target(bound, aim, side, targets if side == FORWARD else sources)
    for side in range(2):
        _start(frontiers[side], bound, aim, rule, side, targets if side else sources, limit)

    best, meeting = limit, NONE
    for index in range(len(sources)):
        best, meeting = _meet(ahead, behind, signed(sources[index].state), best, meeting)
    settled = relaxed = 0
    peak_open = open_count(ahead) + open_count(behind)
    while (
        open_count(ahead)
        and open_count(behind)
        and least_key(ahead) // 2 + least_key(behind) // 2 < best
    ):
        side = FORWARD if open_count(ahead) <= open_count(behind) else BACKWARD
        graph, frontier = graphs[side], frontiers[side]
        state = pop(frontier)
        if frontier.labels[state].cost + frontier.labels[state].estimate < best:
            relaxed += _expand(graph, frontier, bound, aim, rule, side, state, best)
            for arc in range(graph.first_out[state], graph.first_out[state + 1]):
                best, meeting = _meet(ahead, behind, signed(graph.head[arc]), best, meeting)
        peak_open = max(peak_open, open_count(ahead) + open_count(behind))
        record(trace, settled, frontier, side, state)
        settled += 1

    source, target, arc_count = NONE, NONE, 0
    if meeting != NONE:
        first, arc_count = _path_to(graphs[FORWARD], ahead, meeting, path)
        while behind.labels[meeting].parent != NONE:
            following = signed(behind.labels[meeting].parent)
            path[arc_count] = lightest_arc(graphs[FORWARD], meeting, following)
            arc_count, meeting = arc_count + 1, following
        source, target = cheapest_seed(sources, first, None), cheapest_seed(targets, meeting, None)
    return SearchResult(best, source, target, arc_count, settled, relaxed, peak_open, 0)


@inline
def _start(
    frontier: Frontier,
    bound: Heuristic,
    aim: HeuristicTarget,
    rule: Rule,
    side: int,
    ends: Array,
    limit: int,
) -> None:
    clear(frontier)
    for index in range(len(ends)):
        end = ends[index]
        if end.cost < limit:
            _offer(frontier, bound, aim, rule, side, signed(end.state), end.cost, signed(NONE))


@inline
def _expand(
    graph: Graph,
    frontier: Frontier,
    bound: Heuristic,
    aim: HeuristicTarget,
    rule: Rule,
    side: int,
    state: int,
    limit: int,
) -> int:
    """Relax a state's arcs, and count them."""
    first, end = graph.first_out[unsigned(state)], graph.first_out[unsigned(state + 1)]
    cost_here = frontier.labels[unsigned(state)].cost
    for arc in range(unsigned(first), unsigned(end)):
        cost = cost_here + arc_weight(graph, arc)
        if cost < limit:
            head = signed(np.uint32(graph.head[arc]))
            _offer(frontier, bound, aim, rule, side, head, cost, state)
            _look_at_arcs(graph, head)
            if bound.kind == LANDMARKS:
                _look_ahead(graph, frontier, bound.landmark_rows, head)
    return end - first  # type: ignore[no-any-return]


@inline
def _look_at_arcs(graph: Graph, state: int) -> None:
    """Start loading them now, so that they are there when the state is settled."""
    first = graph.first_out[unsigned(state)]
    prefetch(graph.head, first)
    prefetch(graph.turn_weight, first)
    prefetch(graph.edge, first)


@inline
def _look_ahead(graph: Graph, frontier: Frontier, landmark_rows: Array, state: int) -> None:
    """ALT moves on too quickly for the cache. Asking early saves a fifth of its time."""
    width = landmark_rows.shape[1]
    for arc in range(graph.first_out[state], graph.first_out[state + 1]):
        prefetch(frontier.labels, graph.head[arc])
        prefetch(landmark_rows, graph.head[arc] * width)
        prefetch(landmark_rows, graph.head[arc] * width + width - 1)


@inline
def _offer(
    frontier: Frontier,
    bound: Heuristic,
    aim: HeuristicTarget,
    rule: Rule,
    side: int,
    state: int,
    cost: int,
    parent: int,
) -> None:
    """Take this way to a state, if it is the first or, where the rule cares, a cheaper one."""
    label = frontier.labels[state]
    if label.slot == UNSEEN:
        reach(frontier, state)
        label.estimate = estimate(bound, aim, side, state)
    elif cost >= label.cost or rule.order == OLDEST_FIRST or rule.order == NEWEST_FIRST:
        return
    elif label.slot == CLOSED and rule.order != BY_SUM:
        return  # only A* reopens, which keeps it exact under a bound that is not consistent
    label.cost, label.parent = cost, parent

    if rule.order == BY_SUM:
        key = cost + label.estimate
    elif rule.order == BY_BALANCED_SUM:
        key = 2 * cost + label.estimate - estimate(bound, aim, 1 - side, state)
    elif rule.order == BY_WEIGHTED_SUM:
        key = cost + int(min(rule.bound_weight * label.estimate, INFINITY / 2))
    elif rule.order == BY_BOUND:
        key = label.estimate
    else:
        key = reached_count(frontier) * (1 if rule.order == OLDEST_FIRST else -1)
    push(frontier, state, key)


@inline
def _meet(
    ahead: Frontier, behind: Frontier, state: int, best: int, meeting: int
) -> tuple[int, int]:
    there, back = ahead.labels[state], behind.labels[state]
    if there.slot != UNSEEN and back.slot != UNSEEN and there.cost + back.cost < best:
        return there.cost + back.cost, state
    return best, meeting


@inline
def _path_to(graph: Graph, frontier: Frontier, state: int, path: Array) -> tuple[int, int]:
    """Write the arcs that lead to a state. Returns the first state, and the number of arcs."""
    count = 0
    while frontier.labels[state].parent != NONE:
        parent = signed(frontier.labels[state].parent)
        path[count] = lightest_arc(graph, parent, state)
        count, state = count + 1, parent
    for index in range(count // 2):
        path[index], path[count - 1 - index] = path[count - 1 - index], path[index]
    return state, count
