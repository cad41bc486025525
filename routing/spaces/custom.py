"""A state space that the user defines by functions."""

import math
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from routing.errors import InputError, NoRouteError, quoted
from routing.search.graph import Graph, to_whole_weights
from routing.spaces.ida import SearchProblem
from routing.spaces.space import (
    HeuristicChoice,
    Space,
    SpaceGraph,
    SpaceHeuristics,
    checked_heuristic,
)
from routing.support.arguments import checked_count, checked_flag
from routing.support.arrays import Array

MAX_STATES = 200_000
_MAX_MOVES_PER_STATE = 25  # on average, for the largest space allowed
_USE_HASHABLE = "A state must be hashable: use a tuple for a list, or a frozenset for a set."


class StateSpace(Space):
    """A space of your own.

    Every algorithm but "ida" first builds what can be reached, and checks the bound on it.
    """

    def __init__(
        self,
        start: Hashable,
        successors: Callable[[Any], Iterable[tuple[Any, float]]],
        is_goal: Callable[[Any], bool],
        bound: Callable[[Any], float] | None = None,
        *,
        admissible: bool = False,
        max_states: int = MAX_STATES,
    ) -> None:
        """Nothing is searched or built until `solve`.

        Args:
            start: Any hashable value, like every state.
            successors: Gives, for a state, pairs of a next state and the cost of moving there.
            is_goal: Tells whether a state is a goal.
            bound: The heuristic. It gives, for a state, at most the cost from there to a goal.
            admissible: Your promise that the bound never overestimates. "ida" cannot check that,
                so without it the result of "ida" is not `optimal`.
            max_states: How many states may be built.

        Raises:
            InputError: The start is not hashable, or another argument is of the wrong type.
        """
        if not _is_hashable(start):
            raise InputError(f"The start is {quoted(start)}.", _USE_HASHABLE)
        functions: dict[str, object] = {"successors": successors, "is_goal": is_goal}
        if bound is not None:
            functions["bound"] = bound
        for name, function in functions.items():
            if not callable(function):
                raise InputError(f"{name} is {quoted(function)}.", "Give a function of a state.")
        self.start, self._successors, self._is_goal = start, successors, is_goal
        self._heuristics = SpaceHeuristics("zero" if bound is None else bound, ["zero"])
        self._is_declared_admissible = checked_flag("admissible", admissible)
        self._max_states = checked_count("max_states", max_states)

    def _moves(self, state: Any) -> Iterator[tuple[Any, float]]:
        """The user's successors of a state, each checked as it is read."""
        moves = self._successors(state)
        if not isinstance(moves, Iterable):
            raise _bad_move(state, moves, "Give a list of (state, cost) pairs, or an empty one.")
        for move in moves:
            if not (isinstance(move, tuple | list) and len(move) == 2):
                raise _bad_move(state, move, "Give (state, cost) pairs.")
            successor, cost = move
            is_real = type(cost) in (int, float) or isinstance(cost, Real)
            if not (is_real and 0 <= cost <= sys.float_info.max):
                raise _bad_move(state, move, "A cost must be a finite number, zero or more.")
            if not _is_hashable(successor):
                raise _bad_move(state, move, _USE_HASHABLE)
            yield successor, cost

    def _build(self) -> SpaceGraph:
        states, index = [self.start], {self.start: 0}
        first_out, head, goals = [0], [], []
        costs: list[float] = []
        max_moves = _MAX_MOVES_PER_STATE * max(self._max_states, MAX_STATES)
        for number, state in enumerate(states):  # The list grows meanwhile, breadth first.
            if self._is_goal(state):
                goals.append(number)  # No best path leads on from a goal.
            else:
                for successor, cost in self._moves(state):
                    head.append(index.setdefault(successor, len(states)))
                    costs.append(cost)
                    if len(index) > len(states):
                        states.append(successor)
                    if len(states) > self._max_states or len(head) > max_moves:
                        raise InputError(
                            f"This space has more than {self._max_states:,} states or "
                            f"{max_moves:,} moves.",
                            "Raise max_states, or solve it with the algorithm 'ida', which builds "
                            "nothing.",
                        )
            first_out.append(len(head))
        self._states_by_index, self._costs = states, np.array(costs, float)
        weight, weight_per_cost = to_whole_weights(self._costs)
        graph = Graph.without_turns(np.array(first_out, np.int32), np.array(head, np.int32), weight)
        is_rounded = bool((self._costs % 1).any())
        return SpaceGraph(graph, weight_per_cost, np.array(goals, int), is_rounded)

    def _start_index(self) -> int:
        return 0

    def _states(self, indexes: Array) -> list[Any]:
        return [self._states_by_index[index] for index in indexes.tolist()]

    def _built_in_estimates(self, name: str) -> Array:
        return np.zeros(self.state_count)

    def _path_cost(self, arcs: Array) -> float:
        return math.fsum(self._costs[arcs])

    def _as_search_problem(self, heuristic: HeuristicChoice) -> SearchProblem:
        estimate = checked_heuristic(heuristic) if callable(heuristic) else lambda _: 0.0
        return SearchProblem(self.start, self._moves, self._is_goal, estimate)

    def _is_known_admissible(
        self, heuristic: Callable[[Any], float], path: dict[Any, float]
    ) -> bool:
        """Believe the user's promise, unless the path itself refutes it."""
        cost = max(path.values())
        totals = (so_far + heuristic(state) for state, so_far in path.items())
        is_refuted = any(total > cost and not math.isclose(total, cost) for total in totals)
        return (
            self._is_declared_admissible
            and heuristic is self._heuristics.default
            and not is_refuted
        )

    def _no_path_error(self) -> NoRouteError:
        return NoRouteError(
            f"No path from {quoted(self.start)}: no state that it leads to is a goal.",
            "Check the goal test and the successors.",
        )


def _is_hashable(state: Any) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def _bad_move(state: Any, value: Any, hint: str) -> InputError:
    return InputError(f"The successors of {quoted(state)} hold {quoted(value)}.", hint)
