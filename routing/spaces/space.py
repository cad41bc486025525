"""What all state spaces share: solving them, and checking their heuristics.

A space numbers its states and builds a `Graph` once, and the best-first loop of `routing.search`
runs on that. Its heuristic is a table with an estimate for every state. Users know a heuristic as
a `bound`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, NoRouteError, SearchAbandonedError, one_of, quoted
from routing.network.trace import explored_states
from routing.search.admissibility import (
    HeuristicCheck,
    check_estimates,
    checked_estimate,
    estimates_as_weights,
)
from routing.search.algorithms import (
    BEST_FIRST_ALGORITHMS,
    Stats,
    key_factors,
    queue_rule_for,
    require_setting_applies,
)
from routing.search.best_first import QueueRule, Unidirectional
from routing.search.frontier import CLOSED
from routing.search.graph import FORWARD, INFINITY, Graph, seeds
from routing.search.heuristics import TABLE, ZERO_HEURISTIC, Heuristic
from routing.search.paths import run_search
from routing.search.workspace import NO_TRACE, Workspace
from routing.spaces.ida import MAX_MOVES, SearchProblem, ida
from routing.spaces.solution import Solution
from routing.support.arguments import checked_count, checked_flag
from routing.support.arrays import Array
from routing.support.jit import pinned, timed

ALGORITHMS = (*BEST_FIRST_ALGORITHMS, "ida")
_ALGORITHMS_WITH_HEURISTIC = (
    *(name for name, algorithm in BEST_FIRST_ALGORITHMS.items() if algorithm.uses_heuristic),
    "ida",
)

HeuristicChoice = str | Callable[[Any], float]
"""The name of a built-in heuristic, or a function of a state."""

# The loop breaks ties on f = g + h by the smaller h. Scaling h up or down by this share settles
# those ties in the key itself, for the smaller h or the smaller g. It is more than the rounding of
# weights, and too little to reorder states whose f really differs.
_TIE_BREAK_SHARE = 1e-8


class SpaceGraph:
    """A space as a graph, with what repeated searches on it can share."""

    def __init__(
        self, graph: Graph, weight_per_cost: float, goals: Array, is_rounded: bool = False
    ) -> None:
        self.graph, self.weight_per_cost, self.goals = graph, weight_per_cost, seeds(goals)
        self.is_rounded = is_rounded
        """Whether paths of equal cost may differ in weight."""
        self.heuristic_tables: dict[tuple[str, str], Array] = {}
        """By a built-in heuristic's name and the tie-break: every state's estimate, as a weight."""
        self.idle_workspaces: list[Workspace] = []


class SpaceHeuristics(NamedTuple):
    """The heuristics that a space offers."""

    default: HeuristicChoice
    names: Collection[str]
    """The names of its built-in heuristics."""
    inadmissible: Collection[str] = ()
    """The names of those that may overestimate in this space."""


class Space(ABC):
    """A state space that can be solved. A subclass supplies `_heuristics` and the abstract methods.

    In their names, an *index* is the number that a state has in the graph.
    """

    _heuristics: SpaceHeuristics

    @property
    def state_count(self) -> int:
        """How many states the built space has."""
        return self._built.graph.size

    def solve(
        self,
        algorithm: str = "astar",
        *,
        bound: HeuristicChoice | None = None,
        ties: str = "h",
        bound_weight: float | None = None,
        beam_width: int | None = None,
        max_moves: int | None = None,
        trace: bool = False,
    ) -> Solution:
        """A path from the start to a goal.

        Args:
            algorithm: One of docs/algorithms.md that needs no preprocessing, or "ida".
            bound: The heuristic: the name of a built-in one, or a function of a state. "dijkstra",
                "bfs" and "dfs" take none.
            ties: Among equal f, "astar" takes the smaller "h", or the smaller "g".
            bound_weight, beam_width: As for `Router.route`.
            max_moves: How many moves "ida" tries before it gives up. The default is 2,000,000.
            trace: Record the search, for `Grid.map`. "ida" keeps no lists, so it has none.

        Raises:
            InputError: An argument is of the wrong type, or does not apply to the algorithm.
            NoRouteError: There is no path.
            SearchAbandonedError: A beam ran dry, or a limit was met.
        """
        name = one_of("algorithm", algorithm, ALGORITHMS)
        rule, heuristic = (
            queue_rule_for(name, bound_weight, beam_width),
            self._chosen_heuristic(bound),
        )
        if bound is not None and name not in _ALGORITHMS_WITH_HEURISTIC:
            raise InputError(
                f"'{name}' takes no bound.", f"These do: {', '.join(_ALGORITHMS_WITH_HEURISTIC)}."
            )
        ties, trace = one_of("tie-break", ties, ("h", "g")), checked_flag("trace", trace)
        if ties == "g":
            require_setting_applies("ties", "astar", name)
        move_limit = MAX_MOVES if max_moves is None else checked_count("max_moves", max_moves)
        self._require_solvable()
        if max_moves is not None:
            require_setting_applies("max_moves", "ida", name)
        if name == "ida":
            return self._solve_by_ida(heuristic, move_limit)
        return self._solve_best_first(name, rule, heuristic, ties, trace)

    def check_heuristic(self, bound: HeuristicChoice | None = None) -> HeuristicCheck:
        """Whether a heuristic is admissible and consistent, on every state and move.

        Args:
            bound: As for `solve`. Without one, the space's default is checked.

        Raises:
            InputError: The bound is unknown or gives no number, or the space is too large to build.
        """
        return self._check_estimates(self._estimates(self._chosen_heuristic(bound)))

    @abstractmethod
    def _build(self) -> SpaceGraph:
        """Number the states, and list their moves."""

    @abstractmethod
    def _start_index(self) -> int: ...

    @abstractmethod
    def _states(self, indexes: Array) -> list[Any]:
        """What the user calls these states of the graph."""

    @abstractmethod
    def _built_in_estimates(self, name: str) -> Array:
        """By index: the estimate of the built-in heuristic of this name, in units of cost."""

    @abstractmethod
    def _as_search_problem(self, heuristic: HeuristicChoice) -> SearchProblem:
        """The space as IDA* explores it."""

    @abstractmethod
    def _no_path_error(self) -> NoRouteError:
        """The error that says, in this space's own terms, that no goal can be reached."""

    def _require_solvable(self) -> None:  # noqa: B027 (most spaces cannot tell without a search)
        """Raise `NoRouteError` if it is plain without a search that there is no path."""

    def _path_cost(self, arcs: Array) -> float:
        return int(self._built.graph.arc_weights(arcs).sum()) / self._built.weight_per_cost

    def _is_known_admissible(
        self, heuristic: Callable[[Any], float], path: dict[Any, float]
    ) -> bool:
        """Whether a user's heuristic, with which IDA* found this path, cannot overestimate."""
        return self.check_heuristic(heuristic).admissible

    @cached_property
    def _built(self) -> SpaceGraph:
        return self._build()

    def _chosen_heuristic(self, bound: HeuristicChoice | None) -> HeuristicChoice:
        if bound is None:
            return self._heuristics.default
        return bound if callable(bound) else one_of("bound", bound, self._heuristics.names)

    def _estimates(self, heuristic: HeuristicChoice) -> Array:
        """By index: the heuristic's estimate, in units of cost."""
        if callable(heuristic):
            states = self._states(np.arange(self.state_count))
            return np.array(list(map(checked_heuristic(heuristic), states)), float)
        return self._built_in_estimates(heuristic)

    def _check_estimates(self, costs: Array) -> HeuristicCheck:
        built = self._built
        return check_estimates(
            built.graph,
            built.goals,
            estimates_as_weights(costs, built.weight_per_cost),
            built.weight_per_cost,
            lambda index: quoted(self._states(np.array([index]))[0]),
            is_rounded=True,
        )

    def _heuristic_table(
        self, heuristic: HeuristicChoice, ties: str, must_check: bool
    ) -> tuple[Heuristic, bool]:
        """The heuristic as the loop reads it, and whether it is known to be admissible.

        Checking a user's function takes time, so that is done only if `must_check`.
        """
        built = self._built
        scale = built.weight_per_cost
        if ties == "g":
            scale *= 1 - _TIE_BREAK_SHARE
        elif built.is_rounded:  # Otherwise ties are exact, and the queue breaks them by h.
            scale *= 1 + _TIE_BREAK_SHARE
        if callable(heuristic):
            costs = self._estimates(heuristic)
            table = estimates_as_weights(costs, scale)
            is_admissible = must_check and self._check_estimates(costs).admissible
        else:
            tables = built.heuristic_tables
            if (heuristic, ties) not in tables:
                tables[heuristic, ties] = estimates_as_weights(
                    self._built_in_estimates(heuristic), scale
                )
            table = tables[heuristic, ties]
            is_admissible = heuristic not in self._heuristics.inadmissible
        return ZERO_HEURISTIC._replace(kind=TABLE, table=table), is_admissible

    def _solve_best_first(
        self, name: str, rule: QueueRule, heuristic: HeuristicChoice, ties: str, is_traced: bool
    ) -> Solution:
        built, start = self._built, self._start_index()
        graph, table, optimal = built.graph, ZERO_HEURISTIC, name == "dijkstra"
        if BEST_FIRST_ALGORITHMS[name].uses_heuristic:
            table, is_admissible = self._heuristic_table(heuristic, ties, name == "astar")
            optimal = name == "astar" and is_admissible
        elif name == "bfs":  # The fewest moves cost least only if all moves cost the same.
            optimal = bool((graph.edge_weight == graph.edge_weight[:1]).all())

        try:
            workspace = built.idle_workspaces.pop()
        except IndexError:
            workspace = Workspace.of_size(graph.size)
        path_finder, sources = pinned(Unidirectional(graph, table, rule)), seeds([start])
        steps = workspace.trace if is_traced else NO_TRACE
        result, time_s = timed(
            lambda: run_search(path_finder, workspace, sources, built.goals, trace=steps)
        )
        # The next search reuses the workspace, so the solution keeps copies.
        arcs = workspace.path[: result.arc_count].copy()
        reached = workspace.frontiers[0].reached_states.copy()
        labels = workspace.frontiers[0].labels.take(reached)
        is_closed, trace = labels["slot"] == CLOSED, None
        if is_traced:
            trace = explored_states(
                reached, labels, steps[: result.settled], FORWARD, built.weight_per_cost
            )
        built.idle_workspaces.append(workspace)

        if result.cost == INFINITY:
            if result.dropped:
                raise SearchAbandonedError.beam_ran_dry(rule.beam_width, result.settled)
            raise self._no_path_error()
        return Solution(
            cost=self._path_cost(arcs),
            path=self._states(np.append(start, graph.head[arcs])),
            algorithm=name,
            optimal=optimal,
            stats=Stats(result.settled, result.relaxed, result.peak_open, time_s),
            trace=trace,
            key_factors=key_factors(rule),
            _list_closed=lambda: self._states(reached[is_closed]),
            _list_open=lambda: self._states(reached[~is_closed]),
            _list_reached=lambda: self._states(reached),
        )

    def _solve_by_ida(self, heuristic: HeuristicChoice, max_moves: int) -> Solution:
        path, stats = ida(self._as_search_problem(heuristic), max_moves)
        if not path:
            raise self._no_path_error()
        if callable(heuristic):
            optimal = self._is_known_admissible(heuristic, path)
        else:
            optimal = heuristic not in self._heuristics.inadmissible
        states = list(path)
        return Solution(path[states[-1]], states, "ida", optimal, stats)


def checked_heuristic(heuristic: Callable[[Any], float]) -> Callable[[Any], float]:
    """Wrap a user's heuristic, so that it raises `InputError` if it gives no number."""
    return lambda state: checked_estimate(heuristic(state), state)
