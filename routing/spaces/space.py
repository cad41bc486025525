"""What all state spaces share: solving them, and checking their bounds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, NoRouteError, SearchAbandonedError, one_of, quoted
from routing.network.trace import explored
from routing.search.admissibility import HeuristicCheck, audit, checked_bound, whole_bounds
from routing.search.algorithms import BEST_FIRST_ALGORITHMS, Stats, rule_for
from routing.search.best_first import Rule, Unidirectional
from routing.search.frontier import CLOSED
from routing.search.graph import INFINITY, Graph, seeds
from routing.search.heuristics import TABLE, ZERO_HEURISTIC, Heuristic
from routing.search.paths import run
from routing.search.workspace import NO_TRACE, Workspace
from routing.spaces.ida import MAX_MOVES, Problem, ida
from routing.spaces.solution import Solution
from routing.support.arrays import Array
from routing.support.jit import pinned, timed

ALGORITHMS = (*BEST_FIRST_ALGORITHMS, "ida")

HeuristicChoice = str | Callable[[Any], float]
"""The name of a built-in bound, or a function of a state."""

# The loop breaks ties on f = g + h by the smaller h. Scaling h a hair up or down settles those
# ties in the key itself, for the smaller h or the smaller g. The hair is wider than the rounding
# of weights, and too fine to reorder states whose f really differs.
_HAIR = 1e-8


class Built:
    """A space as a graph, with what repeated searches on it can share."""

    def __init__(
        self, graph: Graph, weight_per_cost: float, goals: Array, is_rounded: bool = False
    ) -> None:
        self.graph, self.weight_per_cost, self.goals = graph, weight_per_cost, seeds(goals)
        self.is_rounded = is_rounded
        """Whether paths of equal cost may differ in weight."""
        self.bounds: dict[str, Array] = {}
        self.idle_workspaces: list[Workspace] = []


class Choice(NamedTuple):
    """The built-in bounds of a space."""

    default: HeuristicChoice
    names: Collection[str]
    inadmissible: Collection[str] = ()


class Space(ABC):
    _bounds: Choice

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
        max_moves: int = MAX_MOVES,
        trace: bool = False,
    ) -> Solution:
        """A path from the start to a goal.

        Args:
            algorithm: One of docs/algorithms.md that needs no preprocessing, or "ida".
            bound: A built-in's name, or a function of a state.
            ties: Among equal f, "astar" takes the smaller "h", or the smaller "g".
            bound_weight, beam_width: As for `Router.route`.
            max_moves: How many "ida" tries before it gives up.
            trace: Record the search, for `Grid.map`. "ida" keeps no lists, so it has none.

        Raises:
            NoRouteError: There is no path.
            SearchAbandonedError: A beam ran dry, or a limit was met.
        """
        name = one_of("algorithm", algorithm, ALGORITHMS)
        rule, heuristic = rule_for(name, bound_weight, beam_width), self._chosen(bound)
        if (ties := one_of("tie-break", ties, ("h", "g"))) == "g" and name != "astar":
            raise InputError(f"ties is a setting of the algorithm 'astar', not of '{name}'.")
        require_limit("max_moves", max_moves)
        self._require_solvable()
        if name == "ida":
            return self._deepen(heuristic, max_moves)
        return self._search(name, rule, heuristic, ties, trace)

    def check_heuristic(self, bound: HeuristicChoice | None = None) -> HeuristicCheck:
        """Whether a `bound` is admissible and consistent, on every state and move."""
        return self._audit(self._bound_costs(self._chosen(bound)))

    @abstractmethod
    def _build(self) -> Built: ...

    @abstractmethod
    def _start_index(self) -> int: ...

    @abstractmethod
    def _states(self, indexes: Array) -> list[Any]:
        """What the user calls these states of the graph."""

    @abstractmethod
    def _named_bound(self, name: str) -> Array:
        """A built-in bound of every state, in units of cost."""

    @abstractmethod
    def _problem(self, heuristic: HeuristicChoice) -> Problem:
        """The space as IDA* explores it."""

    @abstractmethod
    def _no_path(self) -> NoRouteError: ...

    def _require_solvable(self) -> None:  # noqa: B027 (most spaces cannot tell without a search)
        pass

    def _path_cost(self, arcs: Array) -> float:
        return int(self._built.graph.arc_weights(arcs).sum()) / self._built.weight_per_cost

    def _trusts(self, bound: Callable[[Any], float], path: dict[Any, float]) -> bool:
        """Whether a user's bound, with which IDA* found this path, is known to be admissible."""
        return self.check_heuristic(bound).admissible

    @cached_property
    def _built(self) -> Built:
        return self._build()

    def _chosen(self, bound: HeuristicChoice | None) -> HeuristicChoice:
        if bound is None:
            return self._bounds.default
        return bound if callable(bound) else one_of("bound", bound, self._bounds.names)

    def _bound_costs(self, heuristic: HeuristicChoice) -> Array:
        if callable(heuristic):
            states = self._states(np.arange(self.state_count))
            return np.array(list(map(checked(heuristic), states)), float)
        return self._named_bound(heuristic)

    def _audit(self, costs: Array) -> HeuristicCheck:
        built = self._built
        return audit(
            built.graph,
            built.goals,
            whole_bounds(costs, built.weight_per_cost),
            built.weight_per_cost,
            lambda index: quoted(self._states(np.array([index]))[0]),
            is_rounded=True,
        )

    def _table(self, heuristic: HeuristicChoice, ties: str, judge: bool) -> tuple[Heuristic, bool]:
        """The bound for the loop, and, if asked to `judge`, whether it is admissible."""
        built = self._built
        lean = -_HAIR if ties == "g" else _HAIR * built.is_rounded
        scale = built.weight_per_cost * (1 + lean)
        if callable(heuristic):
            costs = self._bound_costs(heuristic)
            table = whole_bounds(costs, scale)
            is_admissible = judge and self._audit(costs).admissible
        else:
            if (key := f"{heuristic} {ties}") not in built.bounds:
                built.bounds[key] = whole_bounds(self._named_bound(heuristic), scale)
            table, is_admissible = built.bounds[key], heuristic not in self._bounds.inadmissible
        return ZERO_HEURISTIC._replace(kind=TABLE, table=table), is_admissible

    def _search(
        self, name: str, rule: Rule, heuristic: HeuristicChoice, ties: str, is_traced: bool
    ) -> Solution:
        built, start = self._built, self._start_index()
        graph, bound, optimal = built.graph, ZERO_HEURISTIC, name == "dijkstra"
        if BEST_FIRST_ALGORITHMS[name].uses_bound:
            bound, is_admissible = self._table(heuristic, ties, judge=name == "astar")
            optimal = name == "astar" and is_admissible
        elif name == "bfs":
            optimal = bool((graph.edge_weight == graph.edge_weight[:1]).all())

        try:
            workspace = built.idle_workspaces.pop()
        except IndexError:
            workspace = Workspace.of_size(graph.size)
        searcher, sources = pinned(Unidirectional(graph, bound, rule)), seeds([start])
        steps = workspace.trace if is_traced else NO_TRACE
        found, time_s = timed(lambda: run(searcher, workspace, sources, built.goals, trace=steps))
        arcs = workspace.path[: found.arc_count].copy()
        reached = workspace.frontiers[0].reached_states.copy()
        labels = workspace.frontiers[0].labels.take(reached)
        is_closed, trace = labels["slot"] == CLOSED, None
        if is_traced:
            trace = explored(reached, labels, steps[: found.settled], 0, built.weight_per_cost)
        built.idle_workspaces.append(workspace)

        if found.cost == INFINITY:
            if found.dropped:
                raise SearchAbandonedError.beam_ran_dry(rule.beam_width, found.settled)
            raise self._no_path()
        return Solution(
            self._path_cost(arcs),
            self._states(np.append(start, graph.head[arcs])),
            name,
            optimal,
            Stats(found.settled, found.relaxed, found.peak_open, time_s),
            trace,
            lambda: self._states(reached[is_closed]),
            lambda: self._states(reached[~is_closed]),
            lambda: self._states(reached),
        )

    def _deepen(self, heuristic: HeuristicChoice, max_moves: int) -> Solution:
        path, stats = ida(self._problem(heuristic), max_moves)
        if not path:
            raise self._no_path()
        if callable(heuristic):
            optimal = self._trusts(heuristic, path)
        else:
            optimal = heuristic not in self._bounds.inadmissible
        return Solution(next(reversed(path.values())), list(path), "ida", optimal, stats)


def checked(bound: Callable[[Any], float]) -> Callable[[Any], float]:
    return lambda state: checked_bound(bound(state), state)


def require_limit(name: str, value: Any) -> None:
    if not (isinstance(value, Integral) and int(value) >= 1):
        raise InputError(f"{name} is {quoted(value)}. Give a whole number from 1 up.")
