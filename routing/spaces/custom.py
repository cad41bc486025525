"""A state space that the user defines by functions."""

import math
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from numbers import Real
from typing import Any

import numpy as np

from routing.errors import InputError, NoRouteError, quoted
from routing.search.graph import Graph, to_whole_weights
from routing.spaces.ida import Problem
from routing.spaces.space import Built, Choice, HeuristicChoice, Space, checked, require_limit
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
            is_goal: Tells whether a state is one.
            bound: Gives a least cost from a state to a goal.
            admissible: Your word for the bound. "ida" cannot check it, so only with that is its
                result `optimal`.
            max_states: How many may be built.
        """
        if not _is_hashable(start):
            raise InputError(f"The start is {quoted(start)}. {_USE_HASHABLE}")
        functions = {"successors": successors, "is_goal": is_goal}
        for name, function in (functions | ({"bound": bound} if bound else {})).items():
            if not callable(function):
                raise InputError(f"{name} is {quoted(function)}. Give a function of a state.")
        require_limit("max_states", max_states)
        self.start, self._successors, self._is_goal = start, successors, is_goal
        self._bounds = Choice(bound or "zero", ["zero"])
        self._is_declared_admissible, self._max_states = admissible, max_states

    def _moves(self, state: Any) -> Iterator[tuple[Any, float]]:
        moves = self._successors(state)
        if not isinstance(moves, Iterable):
            raise _bad_move(state, moves, "Give a list of (state, cost) pairs, or an empty one.")
        for move in moves:
            if not (isinstance(move, tuple | list) and len(move) == 2):
                raise _bad_move(state, move, "Give (state, cost) pairs.")
            following, cost = move
            is_number = type(cost) in (int, float) or isinstance(cost, Real)
            if not (is_number and 0 <= cost <= sys.float_info.max):
                raise _bad_move(state, move, "A cost must be a finite number, zero or more.")
            if not _is_hashable(following):
                raise _bad_move(state, move, _USE_HASHABLE)
            yield following, cost

    def _build(self) -> Built:
        states, index = [self.start], {self.start: 0}
        first_out, head, goals = [0], [], []
        costs: list[float] = []
        max_moves = _MAX_MOVES_PER_STATE * max(self._max_states, MAX_STATES)
        for number, state in enumerate(states):  # breadth first: the list grows meanwhile
            if self._is_goal(state):
                goals.append(number)  # no best path leads on from here
            else:
                for following, cost in self._moves(state):
                    head.append(index.setdefault(following, len(states)))
                    costs.append(cost)
                    if len(index) > len(states):
                        states.append(following)
                    if len(states) > self._max_states or len(head) > max_moves:
                        raise InputError(
                            f"This space has more than {self._max_states:,} states or "
                            f"{max_moves:,} moves. Raise max_states, or solve it with the "
                            "algorithm 'ida', which builds nothing."
                        )
            first_out.append(len(head))
        self._found, self._costs = states, np.array(costs, float)
        weight, weight_per_cost = to_whole_weights(self._costs)
        graph = Graph.without_turns(np.array(first_out, np.int32), np.array(head, np.int32), weight)
        is_rounded = bool((self._costs % 1).any())
        return Built(graph, weight_per_cost, np.array(goals, int), is_rounded)

    def _start_index(self) -> int:
        return 0

    def _states(self, indexes: Array) -> list[Any]:
        return [self._found[index] for index in indexes.tolist()]

    def _named_bound(self, name: str) -> Array:
        return np.zeros(self.state_count)

    def _path_cost(self, arcs: Array) -> float:
        return math.fsum(self._costs[arcs])

    def _problem(self, heuristic: HeuristicChoice) -> Problem:
        bound = checked(heuristic) if callable(heuristic) else lambda _: 0.0
        return Problem(self.start, self._moves, self._is_goal, bound)

    def _trusts(self, bound: Callable[[Any], float], path: dict[Any, float]) -> bool:
        """Take the user's word, unless the path itself refutes it."""
        cost = max(path.values())
        totals = (so_far + bound(state) for state, so_far in path.items())
        is_refuted = any(total > cost and not math.isclose(total, cost) for total in totals)
        return self._is_declared_admissible and bound is self._bounds.default and not is_refuted

    def _no_path(self) -> NoRouteError:
        return NoRouteError(
            f"No path from {quoted(self.start)}: no state that it leads to is a goal. "
            "Check the goal test and the successors."
        )


def _is_hashable(state: Any) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True


def _bad_move(state: Any, given: Any, advice: str) -> InputError:
    return InputError(f"The successors of {quoted(state)} hold {quoted(given)}. {advice}")
