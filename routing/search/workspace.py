"""The memory that one search at a time writes to."""

from typing import NamedTuple

import numpy as np

from routing.search.frontier import Frontier, reached_count
from routing.search.graph import MEASURE
from routing.search.heuristics import HeuristicTarget
from routing.support.arrays import Array
from routing.support.jit import inline, pinned

STEP = np.dtype([("state", "i4"), ("side", "i4"), ("reached", "i4")])
"""One row of a trace: the state settled, and how many its side had reached after that."""

NO_TRACE = np.zeros(0, STEP)


class Workspace(NamedTuple):
    frontiers: tuple[Frontier, Frontier]
    heuristic_target: HeuristicTarget
    is_target: Array
    """By state, and all false between searches."""
    path: Array
    """The arcs, or a hierarchy's links, of the last path found."""
    trace: Array
    """Room for the steps of any search."""
    measures: Array
    """By state."""

    @classmethod
    def of_size(cls, state_count: int) -> "Workspace":
        """Pinned. Zeroed memory costs nothing until it is touched."""
        most_steps = 2 * state_count + 2  # two halves of a search may each visit every state
        return pinned(
            cls(
                (Frontier.of_size(state_count), Frontier.of_size(state_count)),
                HeuristicTarget.blank(),
                np.zeros(state_count, bool),
                np.zeros(most_steps, np.int32),
                np.zeros(most_steps, STEP),
                np.zeros(state_count, MEASURE),
            )
        )


@inline
def record(trace: Array, step: int, frontier: Frontier, side: int, state: int) -> None:
    if step < len(trace):
        row = trace[step]
        row.state, row.side, row.reached = state, side, reached_count(frontier)
