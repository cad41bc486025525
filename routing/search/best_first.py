"""The one best-first loop. Dijkstra's algorithm, A*, ALT and their relatives differ in its key.

The loop takes the state with the least key from the queue, which *settles* that state, and then
*relaxes* each of its arcs. Read `search`, `relax` and `queue_key` first. As in the textbook, g is
the cost from the source to a state, and h the heuristic's estimate of the cost that remains.

Dijkstra, "A Note on Two Problems in Connexion with Graphs", 1959. Hart, Nilsson and Raphael,
"A Formal Basis for the Heuristic Determination of Minimum Cost Paths", 1968. The search from both
ends is the "consistent approach" of Goldberg and Harrelson, "Computing the Shortest Path:
A* Search Meets Graph Theory", 2005.
"""

from typing import Any, NamedTuple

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
from routing.search.graph import (
    BACKWARD,
    FORWARD,
    INFINITY,
    NONE,
    Graph,
    arc_weight,
    cheapest_seed,
    lightest_arc,
)
from routing.search.heuristics import (
    LANDMARKS,
    ZERO_HEURISTIC,
    Heuristic,
    HeuristicTarget,
    estimate,
    set_target,
)
from routing.search.workspace import Workspace, record_step, reverse_path
from routing.support.arrays import Array
from routing.support.jit import inline, prefetch, signed, singledispatch, unsigned

# The orders in which states may leave the queue.
BY_SUM = 0  # g + h: A*, and with h = 0 Dijkstra's algorithm
BY_WEIGHTED_SUM = 1  # g + w h: weighted A*
BY_HEURISTIC = 2  # h: greedy best-first search
OLDEST_FIRST = 3  # breadth-first search
NEWEST_FIRST = 4  # depth-first search
BY_AVERAGE_POTENTIAL = 5  # g + (h - the other direction's h) / 2: A* from both ends


class QueueRule(NamedTuple):
    """How a search orders its queue, and how long it lets that grow."""

    order: int = BY_SUM
    bound_weight: float = 1.0
    """The w of weighted A*."""
    beam_width: int = INFINITY
    """The most states that the queue may hold."""


DIJKSTRA = QueueRule()


class Unidirectional(NamedTuple):
    """A search from the sources alone. By default it is Dijkstra's algorithm."""

    graph: Any
    """A `Graph`, or a `TimedGraph`."""
    heuristic: Any = ZERO_HEURISTIC
    """A `Heuristic`, or a `HierarchyHeuristic`."""
    rule: QueueRule = DIJKSTRA


class Bidirectional(NamedTuple):
    """A search from both ends."""

    graphs: tuple[Graph, Graph]
    """By direction: the graph, and the same with its arcs reversed."""
    heuristic: Heuristic = ZERO_HEURISTIC


class SearchResult(NamedTuple):
    """What a search found, and the work that it took. The path itself is in the workspace."""

    cost: int
    """The cost of the path, or the search's `limit` if it found no cheaper one."""
    source: int
    """The index of the seed at which the path starts, or NONE if there is no path."""
    target: int
    """The index of the seed at which the path ends, or NONE."""
    arc_count: int
    """How many entries of the workspace's `path` were written."""
    settled: int
    """How many states were taken from the queue."""
    relaxed: int
    """How many arcs were looked at."""
    peak_open: int
    """The greatest length of the queue."""
    dropped: int
    """How many open states a beam gave up."""


def search(
    path_finder: Unidirectional,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """Find a path cheaper than `limit`, and write its arcs to the workspace's `path`.

    `sources` and `targets` are seeds. With no targets, the search labels every state that is
    nearer than `limit`. `trace` takes as many steps as it has room for.
    """
    graph, heuristic, rule = path_finder.graph, path_finder.heuristic, path_finder.rule
    frontier, heuristic_target = workspace.frontiers[FORWARD], workspace.heuristic_target
    is_target, path = workspace.is_target, workspace.path
    direction = signed(FORWARD)
    set_target(heuristic, heuristic_target, direction, targets)
    _open_seeds(frontier, heuristic, heuristic_target, rule, direction, sources, limit)
    for index in range(len(targets)):
        is_target[targets[index].state] = True

    best_cost, target = limit, NONE
    settled = relaxed = dropped = 0
    peak_open = open_count(frontier)
    # Targets have costs of their own, so the first to be settled may not be the best. Where keys
    # are costs, the search goes on while one promises a cheaper path. Others stop at the first.
    keys_are_costs = rule.order == BY_SUM or rule.order == BY_WEIGHTED_SUM
    while open_count(frontier) and (
        least_key(frontier) < best_cost if keys_are_costs else best_cost == limit
    ):
        state = pop(frontier)
        cost = frontier.labels[state].cost
        if is_target[state]:
            seed, seed_cost = cheapest_end(graph, workspace, targets, state)
            if cost + seed_cost < best_cost:
                best_cost, target = cost + seed_cost, seed
        if cost < best_cost:
            relaxed += expand(graph, workspace, heuristic, rule, state, best_cost)
            while open_count(frontier) > rule.beam_width:
                drop_worst(frontier)
                dropped += 1
            peak_open = max(peak_open, open_count(frontier))
        record_step(trace, settled, frontier, direction, state)
        settled += 1

    for index in range(len(targets)):
        is_target[targets[index].state] = False
    source, arc_count = NONE, 0
    if target != NONE:
        first_state, arc_count = _write_path(graph, workspace, signed(targets[target].state))
        source = cheapest_seed(sources, first_state, None)
        # In the other orders, a state's cost may fall without its descendants hearing of it.
        if rule.order != BY_SUM:
            best_cost = sources[source].cost + targets[target].cost
            for arc in path[:arc_count]:
                best_cost += arc_weight(graph, signed(arc))
    return SearchResult(best_cost, source, target, arc_count, settled, relaxed, peak_open, dropped)


# These three are all that `search` asks of a graph's weights. A graph whose weights change with the
# time registers its own, in `time_dependent.py`.


@singledispatch
def expand(
    graph: Graph, workspace: Workspace, heuristic: Any, rule: QueueRule, state: int, limit: int
) -> int:
    """Call `relax_arcs` for a search from the sources alone."""
    frontier, target = workspace.frontiers[FORWARD], workspace.heuristic_target
    return relax_arcs(graph, frontier, heuristic, target, rule, signed(FORWARD), state, limit)


@singledispatch
def cheapest_end(graph: Graph, workspace: Workspace, ends: Array, state: int) -> tuple[int, int]:
    """The index of the cheapest of the seeds `ends` at a settled state, and its cost."""
    seed = cheapest_seed(ends, state, None)
    return seed, ends[seed].cost


@singledispatch
def parent_arc(graph: Graph, workspace: Workspace, parent: int, state: int) -> int:
    """The arc by which a state got its label."""
    return lightest_arc(graph, parent, state)


@inline
def relax_arcs(
    graph: Graph,
    frontier: Frontier,
    heuristic: Heuristic,
    heuristic_target: HeuristicTarget,
    rule: QueueRule,
    direction: int,
    state: int,
    limit: int,
) -> int:
    """Relax each arc of a state that leads on for less than `limit`. Returns how many it has."""
    first_arc, end_arc = graph.first_out[unsigned(state)], graph.first_out[unsigned(state + 1)]
    cost_here = frontier.labels[unsigned(state)].cost
    for arc in range(unsigned(first_arc), unsigned(end_arc)):
        cost = cost_here + arc_weight(graph, arc)
        if cost < limit:
            head = signed(np.uint32(graph.head[arc]))
            relax(frontier, heuristic, heuristic_target, rule, direction, head, cost, state)
            _prefetch_arcs(graph, head)
            _prefetch_neighbours(heuristic, graph, frontier, head)
    return end_arc - first_arc  # type: ignore[no-any-return]


@inline
def relax(
    frontier: Frontier,
    heuristic: Heuristic,
    heuristic_target: HeuristicTarget,
    rule: QueueRule,
    direction: int,
    state: int,
    cost: int,
    parent: int,
) -> None:
    """Take the way to `state` through `parent`, at `cost`, if it is the first or a cheaper one."""
    label = frontier.labels[state]
    if label.slot == UNSEEN:
        reach(frontier, state)
        label.estimate = estimate(heuristic, heuristic_target, direction, state)
    elif cost >= label.cost or rule.order == OLDEST_FIRST or rule.order == NEWEST_FIRST:
        return  # Breadth-first and depth-first search keep the first way, whatever it costs.
    elif label.slot == CLOSED and rule.order != BY_SUM:
        return  # Only A* reopens a state, which keeps it exact if h is not consistent.
    label.cost, label.parent = cost, parent
    push(frontier, state, queue_key(frontier, heuristic, heuristic_target, rule, direction, state))


@inline
def queue_key(
    frontier: Frontier,
    heuristic: Heuristic,
    heuristic_target: HeuristicTarget,
    rule: QueueRule,
    direction: int,
    state: int,
) -> int:
    """The key of a state that has a label. The state with the least key is settled next."""
    g, h = frontier.labels[state].cost, frontier.labels[state].estimate
    key: int
    if rule.order == BY_SUM:
        key = g + h
    elif rule.order == BY_AVERAGE_POTENTIAL:  # It is doubled, so that it stays a whole number.
        key = 2 * g + h - estimate(heuristic, heuristic_target, 1 - direction, state)
    elif rule.order == BY_WEIGHTED_SUM:
        key = g + int(min(rule.bound_weight * h, INFINITY / 2))
    elif rule.order == BY_HEURISTIC:
        key = h
    elif rule.order == OLDEST_FIRST:
        key = reached_count(frontier)
    else:
        key = -reached_count(frontier)
    return key


def bidirectional_search(
    path_finder: Bidirectional,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """As `search`, but forward from the sources and backward from the targets in turn.

    The two directions' heuristics are averaged, so that at any state they add up to zero. Then
    the stopping rule of bidirectional Dijkstra holds: no path that is yet to be found costs less
    than the least keys of both queues together.
    """
    graphs, heuristic, path = path_finder.graphs, path_finder.heuristic, workspace.path
    frontiers, heuristic_target = workspace.frontiers, workspace.heuristic_target
    rule = QueueRule(BY_AVERAGE_POTENTIAL, 1.0, INFINITY)
    forward, backward = frontiers
    for direction in range(2):
        far_ends = targets if direction == FORWARD else sources
        set_target(heuristic, heuristic_target, direction, far_ends)
    for direction in range(2):
        starts = sources if direction == FORWARD else targets
        frontier = frontiers[direction]
        _open_seeds(frontier, heuristic, heuristic_target, rule, direction, starts, limit)

    best_cost, meeting = limit, NONE
    for index in range(len(sources)):
        state = signed(sources[index].state)
        best_cost, meeting = _better_meeting(forward, backward, state, best_cost, meeting)
    settled = relaxed = 0
    peak_open = open_count(forward) + open_count(backward)
    while (
        open_count(forward)
        and open_count(backward)
        and least_key(forward) // 2 + least_key(backward) // 2 < best_cost  # Keys are doubled.
    ):
        direction = FORWARD if open_count(forward) <= open_count(backward) else BACKWARD
        graph, frontier = graphs[direction], frontiers[direction]
        state = pop(frontier)
        if frontier.labels[state].cost + frontier.labels[state].estimate < best_cost:
            relaxed += relax_arcs(
                graph, frontier, heuristic, heuristic_target, rule, direction, state, best_cost
            )
            for arc in range(graph.first_out[state], graph.first_out[state + 1]):
                head = signed(graph.head[arc])
                best_cost, meeting = _better_meeting(forward, backward, head, best_cost, meeting)
        peak_open = max(peak_open, open_count(forward) + open_count(backward))
        record_step(trace, settled, frontier, direction, state)
        settled += 1

    source, target, arc_count = NONE, NONE, 0
    if meeting != NONE:
        first_state, arc_count = _write_path(graphs[FORWARD], workspace, meeting)
        last_state = meeting
        while backward.labels[last_state].parent != NONE:
            next_state = signed(backward.labels[last_state].parent)
            path[arc_count] = lightest_arc(graphs[FORWARD], last_state, next_state)
            arc_count, last_state = arc_count + 1, next_state
        source = cheapest_seed(sources, first_state, None)
        target = cheapest_seed(targets, last_state, None)
    return SearchResult(best_cost, source, target, arc_count, settled, relaxed, peak_open, 0)


@inline
def _open_seeds(
    frontier: Frontier,
    heuristic: Heuristic,
    heuristic_target: HeuristicTarget,
    rule: QueueRule,
    direction: int,
    starts: Array,
    limit: int,
) -> None:
    """Forget the last search, and queue each of the seeds `starts` at its own cost."""
    clear(frontier)
    for index in range(len(starts)):
        state, cost = signed(starts[index].state), starts[index].cost
        if cost < limit:
            relax(frontier, heuristic, heuristic_target, rule, direction, state, cost, signed(NONE))


@inline
def _better_meeting(
    forward: Frontier, backward: Frontier, state: int, best_cost: int, meeting: int
) -> tuple[int, int]:
    """The cost and the meeting state of the best path so far, once that through `state` is seen."""
    to_state, from_state = forward.labels[state], backward.labels[state]
    if (
        to_state.slot != UNSEEN
        and from_state.slot != UNSEEN
        and to_state.cost + from_state.cost < best_cost
    ):
        return to_state.cost + from_state.cost, state
    return best_cost, meeting


@inline
def _write_path(graph: Graph, workspace: Workspace, state: int) -> tuple[int, int]:
    """Write the arcs that lead to a state. Returns the first state, and the number of arcs."""
    frontier, path, count = workspace.frontiers[FORWARD], workspace.path, 0
    while frontier.labels[state].parent != NONE:
        parent = signed(frontier.labels[state].parent)
        path[count] = parent_arc(graph, workspace, parent, state)
        count, state = count + 1, parent
    reverse_path(path, count)
    return state, count


@inline
def _prefetch_arcs(graph: Graph, state: int) -> None:
    """Start loading a state's arcs, so that they are in the cache when it is settled."""
    first_arc = graph.first_out[unsigned(state)]
    prefetch(graph.head, first_arc)
    prefetch(graph.turn_weight, first_arc)
    prefetch(graph.edge, first_arc)


@singledispatch
def _prefetch_neighbours(heuristic: Any, graph: Graph, frontier: Frontier, state: int) -> None:
    """Start loading what the heuristic will need of the states that a state leads to."""


@_prefetch_neighbours.register(Heuristic)
def _prefetch_landmark_rows(
    heuristic: Heuristic, graph: Graph, frontier: Frontier, state: int
) -> None:
    """ALT heads straight into memory that is not in the cache. Asking early saves a fifth."""
    if heuristic.kind != LANDMARKS:
        return
    landmark_rows = heuristic.landmark_rows
    width = landmark_rows.shape[1]
    for arc in range(graph.first_out[state], graph.first_out[state + 1]):
        prefetch(frontier.labels, graph.head[arc])
        prefetch(landmark_rows, graph.head[arc] * width)
        prefetch(landmark_rows, graph.head[arc] * width + width - 1)
