"""IDA*: depth-first searches under a rising limit on g + h, which keep only the current path.

Korf, "Depth-First Iterative-Deepening: An Optimal Admissible Tree Search", 1985.
"""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from routing.errors import SearchAbandonedError
from routing.search.algorithms import Stats

MAX_MOVES = 2_000_000

# Sums of the same real costs differ in their last bits. Each must not get a pass of its own.
_FLOAT_NOISE = 1e-12


class SearchProblem(NamedTuple):
    """A state space as functions, so that it need not be built and may be infinite."""

    start: Any
    successors: Callable[[Any], Iterable[tuple[Any, float]]]
    """Gives the states that one move leads to, each with the cost of that move."""
    is_goal: Callable[[Any], bool]
    heuristic: Callable[[Any], float]


def ida(problem: SearchProblem, max_moves: int) -> tuple[dict[Any, float], Stats]:
    """The states of a path, in order, each with the cost up to it. Empty if there is no path.

    Raises:
        SearchAbandonedError: More than `max_moves` moves were tried.
    """
    start, successors, is_goal, heuristic = problem
    start_s = time.perf_counter()
    settled = moves_tried = deepest = 0
    path: dict[Any, float] = {}  # As a dict, it is both a stack and a quick test for a cycle.
    next_limit = heuristic(start)
    while next_limit < math.inf and not path:
        limit, next_limit = next_limit * (1 + _FLOAT_NOISE), math.inf
        # For each state of the path, and for the move into the start: g, and the untried moves.
        stack = [(0.0, iter([(start, 0.0)]))]
        while stack:
            cost_here, moves = stack[-1]
            for state, move_cost in moves:
                moves_tried += 1
                if moves_tried > max_moves:
                    raise SearchAbandonedError(
                        f"IDA* gave up after trying {max_moves:,} moves, at paths that cost up to "
                        f"{limit:g}.",
                        "A path may exist all the same: raise max_moves, or use a stronger bound.",
                    )
                if state in path:
                    continue
                cost = cost_here + move_cost
                estimated_total = cost + heuristic(state)
                if estimated_total > limit:
                    next_limit = min(next_limit, estimated_total)
                    continue
                path[state] = cost
                settled, deepest = settled + 1, max(deepest, len(path))
                if is_goal(state):
                    stack.clear()
                else:
                    stack.append((cost, iter(successors(state))))
                break
            else:  # Every move from here has been tried, so go back one state.
                stack.pop()
                if path:
                    path.popitem()
    return path, Stats(settled, moves_tried, deepest, time.perf_counter() - start_s)
