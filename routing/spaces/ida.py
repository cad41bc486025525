"""IDA*: depth-first searches under a rising limit on g + h, which keep only the current path."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from routing.errors import SearchAbandonedError
from routing.search.algorithms import Stats

MAX_MOVES = 2_000_000

# Sums of the same real costs differ in their last bits. Each must not get a pass of its own.
_FLOAT_NOISE = 1e-12


class Problem(NamedTuple):
    start: Any
    successors: Callable[[Any], Iterable[tuple[Any, float]]]
    is_goal: Callable[[Any], bool]
    bound: Callable[[Any], float]


def ida(problem: Problem, max_moves: int) -> tuple[dict[Any, float], Stats]:
    """The states of a path, in order, each with the cost up to it. Empty if there is no path."""
    start, successors, is_goal, bound = problem
    start_s = time.perf_counter()
    settled = tried = deepest = 0
    path: dict[Any, float] = {}  # as a dict, it is both the stack and the test for a cycle
    next_limit = bound(start)
    while next_limit < math.inf and not path:
        limit, next_limit = next_limit * (1 + _FLOAT_NOISE), math.inf
        # For each state of the path, and for the move into the start: g, and the untried moves.
        forks = [(0.0, iter([(start, 0.0)]))]
        while forks:
            cost_here, moves = forks[-1]
            for state, move_cost in moves:
                tried += 1
                if tried > max_moves:
                    raise SearchAbandonedError(
                        f"IDA* gave up after trying {max_moves:,} moves, at paths that cost up to "
                        f"{limit:g}. A path may exist all the same: raise max_moves, or use a "
                        "stronger bound."
                    )
                if state in path:
                    continue
                cost = cost_here + move_cost
                if (total := cost + bound(state)) > limit:
                    next_limit = min(next_limit, total)
                    continue
                path[state] = cost
                settled, deepest = settled + 1, max(deepest, len(path))
                if is_goal(state):
                    forks.clear()
                else:
                    forks.append((cost, iter(successors(state))))
                break
            else:
                forks.pop()
                if path:
                    path.popitem()
    return path, Stats(settled, tried, deepest, time.perf_counter() - start_s)
