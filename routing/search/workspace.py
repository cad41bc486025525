"""The memory that a search writes to. It is made once, and serves one search at a time."""

from typing import NamedTuple

import numpy as np

from routing.search.frontier import Frontier, reached_count
from routing.search.graph import MEASURE
from routing.search.heuristics import HeuristicTarget
from routing.support.arrays import Array
from routing.support.jit import inline, pinned

STEP = np.dtype([("state", "i4"), ("side", "i4"), ("reached", "i4")])
"""One row of a trace, which lists the states in the order in which they were settled.

`side` is the direction that settled the state, and `reached` is how many states that direction
had reached once the state's arcs were relaxed.
"""

HUB_WAY = np.dtype([("saving", "i8"), ("seed", "u2"), ("position", "u2"), ("mark", "u4")])
"""The cheapest way from the sources to a hub: the seed, and the hub's position in its label.

`saving` is INFINITY less its cost, so that memory which is all zeros stands for no way at all.
`mark` is the number of the last pass that counted this hub.
"""

NO_TRACE = np.zeros(0, STEP)
"""A trace with no room, for a search whose steps nobody needs."""


class Workspace(NamedTuple):
    """All the arrays that a search needs, since compiled code allocates none."""

    frontiers: tuple[Frontier, Frontier]
    """By direction. A search from one end uses only the first."""
    heuristic_target: HeuristicTarget
    is_target: Array
    """By state: whether the search may end there. All are false between searches."""
    path: Array
    """The arcs, or a hierarchy's links, of the last path found."""
    trace: Array
    """Enough STEP rows for any search."""
    measures: Array
    """By state: the MEASURE of the way there, for the searches that add those up."""
    hub_ways: Array
    """By rank: a HUB_WAY record. Every `saving` is 0 between searches. A last one counts passes."""

    @classmethod
    def of_size(cls, state_count: int) -> "Workspace":
        """A workspace for a graph with so many states, `pinned` so that kernels can take it.

        It is quick to make, since zeroed memory costs nothing until it is touched.
        """
        max_steps = 2 * state_count + 2  # Both directions may visit every state.
        forward, backward = Frontier.of_size(state_count), Frontier.of_size(state_count)
        return pinned(
            cls(
                frontiers=(forward, backward),
                heuristic_target=HeuristicTarget.blank(backward),
                is_target=np.zeros(state_count, bool),
                path=np.zeros(max_steps, np.int32),
                trace=np.zeros(max_steps, STEP),
                measures=np.zeros(state_count, MEASURE),
                hub_ways=np.zeros(state_count + 1, HUB_WAY),
            )
        )


@inline
def reverse_path(path: Array, count: int) -> None:
    """Reverse the first `count` items of a path. Following parents lists them last to first."""
    for index in range(count // 2):
        mirror = count - 1 - index
        path[index], path[mirror] = path[mirror], path[index]


@inline
def record_step(trace: Array, step: int, frontier: Frontier, direction: int, state: int) -> None:
    """Write that `state` was settled in this `step`, if the trace has room for it."""
    if step < len(trace):
        row = trace[step]
        row.state, row.side, row.reached = state, direction, reached_count(frontier)
