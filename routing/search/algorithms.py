"""The best-first algorithms by name, and what a search reports of its work."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple

from routing.errors import InputError, quoted
from routing.search.best_first import (
    BY_BOUND,
    BY_SUM,
    BY_WEIGHTED_SUM,
    NEWEST_FIRST,
    OLDEST_FIRST,
    Rule,
)

BOUND_WEIGHT, BEAM_WIDTH = 2.0, 200
_MAX_BOUND_WEIGHT, _MAX_BEAM_WIDTH = 1000, 1_000_000


class Member(NamedTuple):
    rule: Rule
    uses_bound: bool


BEST_FIRST_ALGORITHMS = {
    "dijkstra": Member(Rule(BY_SUM), False),
    "astar": Member(Rule(BY_SUM), True),
    "bfs": Member(Rule(OLDEST_FIRST), False),
    "dfs": Member(Rule(NEWEST_FIRST), False),
    "greedy": Member(Rule(BY_BOUND), True),
    "weighted": Member(Rule(BY_WEIGHTED_SUM, BOUND_WEIGHT), True),
    # Its weight is 1. Unlike A*, that order never reopens a state, nor one that the beam dropped.
    "beam": Member(Rule(BY_WEIGHTED_SUM, 1.0, BEAM_WIDTH), True),
}


@dataclass(frozen=True, slots=True)
class Stats:
    """The work of a search."""

    settled: int
    """States taken from the open list."""
    relaxed: int
    """Arcs looked at."""
    peak_open: int
    """The greatest size of the open list."""
    time_s: float
    """Of the compiled work. For a route that is snapping, the search and tracing its line."""


def rule_for(name: str, bound_weight: float | None, beam_width: int | None) -> Rule:
    """The rule of an algorithm, with the user's settings. Those outside the family get A*'s."""
    rule = BEST_FIRST_ALGORITHMS.get(name, BEST_FIRST_ALGORITHMS["astar"]).rule
    if bound_weight is not None:
        _check(name, "weighted", "bound_weight", bound_weight, Real, _MAX_BOUND_WEIGHT)
        rule = rule._replace(bound_weight=float(bound_weight))
    if beam_width is not None:
        _check(name, "beam", "beam_width", beam_width, Integral, _MAX_BEAM_WIDTH)
        rule = rule._replace(beam_width=int(beam_width))
    return rule


def _check(name: str, owner: str, setting: str, value: float, kind: type, most: int) -> None:
    if name != owner:
        raise InputError(f"{setting} is a setting of the algorithm '{owner}', not of '{name}'.")
    if not (isinstance(value, kind) and 1 <= value <= most):
        raise InputError(f"{setting} is {quoted(value)}. Give a number from 1 to {most:,}.")
