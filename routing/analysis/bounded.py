"""The kernel that finds all ends within a time of another, by a search that stops there."""

from routing.analysis.meeting import PAIRS, SETTLED, Anchored, Met, add_pairs, measure_arc, meet
from routing.arrays import Array
from routing.jit import inline, kernel, signed, unsigned
from routing.query.ends import connector_m, flood
from routing.query.located import Side
from routing.query.scratch import Plan, Scratch
from routing.query.seeds import seed
from routing.search.frontier import UNSEEN, clear, least_key, open_count, pop, push, reach
from routing.search.graph import INFINITY, arc_weight


@kernel
def find_within(
    scratch: Scratch, plan: Plan, side: int, searched: Side, others: Anchored, met: Met,
    start: int, limit_s: float, connectors: bool,
) -> int:  # fmt: skip
    """Add the trips that take no longer, and pass through no restricted road, from a row on.

    Returns the first row for which there was no room.
    """
    network, weights = scratch.network, plan.weights
    for row in range(start, len(searched.moved)):
        if met.counts[PAIRS] + len(met.ways) > len(met.pairs):
            return row
        flood(scratch, weights, searched.snaps[row], side)
        for variant in range(1 if searched.moved[row] == row else 2):
            own = searched.moved[row] if variant else row
            snap = searched.snaps[own]
            walk_s = connectors * connector_m(snap) * 3.6 / network.about.walking_kph
            count = seed(network, weights, snap, side, scratch.sources)
            _search_within(
                scratch, plan, side, scratch.sources[:count], others, met, limit_s - walk_s + 1e-6
            )
            add_pairs(scratch, weights, side, searched, row, own, others, met, limit_s, connectors)
    return len(searched.moved)


@inline
def _search_within(
    scratch: Scratch,
    plan: Plan,
    side: int,
    seeds: Array,
    others: Anchored,
    met: Met,
    limit_s: float,
) -> None:
    """Dijkstra's search, by cost, for as long as a state or an end may yet be reached in time.

    What is cheaper but too slow is searched too, since a route would take that way.
    """
    network, weights, graph = scratch.network, plan.weights, plan.searcher.graphs[side]
    frontier, measures, step = (
        scratch.space.frontiers[0],
        scratch.space.measures,
        scratch.answers[0],
    )
    clear(frontier)
    in_time = horizon = signed(0)
    for own in seeds:
        if (
            own.cost < INFINITY
            and not own.penalties
            and _improves(scratch, signed(own.state), own.cost)
        ):
            in_time += _open(
                scratch, signed(own.state), own.cost, own.length, own.duration, limit_s
            )
            horizon = max(horizon, own.cost)  # no direct way is dearer
    while open_count(frontier) and (in_time or least_key(frontier) < horizon):
        state = pop(frontier)
        cost, here = frontier.labels[state].cost, measures[state]
        in_time -= here.duration <= limit_s
        met.counts[SETTLED] += 1
        for index in range(
            unsigned(others.first_entry[state]), unsigned(others.first_entry[state + 1])
        ):
            entry = others.entries[index]
            if entry.cost < INFINITY and not entry.penalties:
                meet(met, signed(entry.tag), cost + entry.cost, here, entry)
                if here.duration + entry.duration <= limit_s:
                    horizon = max(horizon, cost + entry.cost)
        for arc in range(unsigned(graph.first_out[state]), unsigned(graph.first_out[state + 1])):
            head, onward = signed(graph.head[arc]), cost + arc_weight(graph, arc)
            if (
                _improves(scratch, head, onward)
                and onward < INFINITY
                and graph.turn_weight[arc] < weights.penalty
            ):
                measure_arc(network, weights, side, signed(arc), step)
                in_time += _open(
                    scratch,
                    head,
                    onward,
                    here.length + step.length,
                    here.duration + step.duration,
                    limit_s,
                )


@inline
def _improves(scratch: Scratch, state: int, cost: int) -> bool:
    label = scratch.space.frontiers[0].labels[unsigned(state)]
    return bool((label.slot == UNSEEN) | (cost < label.cost))


@inline
def _open(
    scratch: Scratch, state: int, cost: int, length_m: float, duration_s: float, limit_s: float
) -> int:
    """Returns by how many the open states that are in time grow."""
    frontier, measure = scratch.space.frontiers[0], scratch.space.measures[unsigned(state)]
    label, more = frontier.labels[unsigned(state)], signed(duration_s <= limit_s)
    if label.slot == UNSEEN:
        reach(frontier, state)
    else:
        more -= measure.duration <= limit_s
    label.cost, label.bound = cost, 0
    measure.length, measure.duration, measure.penalties = length_m, duration_s, 0
    push(frontier, state, cost)
    return more
