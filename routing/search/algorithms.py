"""The best-first algorithms by name, and what a search reports of its work."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from routing.errors import InputError, quoted
from routing.search.best_first import (
    BY_HEURISTIC,
    BY_SUM,
    BY_WEIGHTED_SUM,
    NEWEST_FIRST,
    OLDEST_FIRST,
    QueueRule,
)

DEFAULT_BOUND_WEIGHT, DEFAULT_BEAM_WIDTH = 2.0, 200
_MAX_BOUND_WEIGHT, _MAX_BEAM_WIDTH = 1000, 1_000_000


class BestFirstAlgorithm(NamedTuple):
    """An algorithm that the loop in `best_first.py` runs."""

    rule: QueueRule
    uses_heuristic: bool
    """Whether its key depends on a heuristic."""


BEST_FIRST_ALGORITHMS = {
    "dijkstra": BestFirstAlgorithm(QueueRule(BY_SUM), False),
    "astar": BestFirstAlgorithm(QueueRule(BY_SUM), True),
    "bfs": BestFirstAlgorithm(QueueRule(OLDEST_FIRST), False),
    "dfs": BestFirstAlgorithm(QueueRule(NEWEST_FIRST), False),
    "greedy": BestFirstAlgorithm(QueueRule(BY_HEURISTIC), True),
    "weighted": BestFirstAlgorithm(QueueRule(BY_WEIGHTED_SUM, DEFAULT_BOUND_WEIGHT), True),
    # With a weight of 1 its key is that of A*. But in this order no closed state is reopened, so
    # one that the beam has dropped stays dropped.
    "beam": BestFirstAlgorithm(QueueRule(BY_WEIGHTED_SUM, 1.0, DEFAULT_BEAM_WIDTH), True),
}


@dataclass(frozen=True, slots=True)
class Stats:
    """The work of a search."""

    settled: int
    """How many states were taken from the open list."""
    relaxed: int
    """How many arcs were looked at."""
    peak_open: int
    """The greatest size of the open list."""
    time_s: float
    """The time in compiled code. For a route that is snapping, the search and tracing its line."""


def queue_rule_for(name: str, bound_weight: float | None, beam_width: int | None) -> QueueRule:
    """The rule of an algorithm, with the user's settings.

    An algorithm that is not in `BEST_FIRST_ALGORITHMS` gets the rule of A*.

    Raises:
        InputError: A setting is out of range, or belongs to another algorithm.
    """
    rule = BEST_FIRST_ALGORITHMS.get(name, BEST_FIRST_ALGORITHMS["astar"]).rule
    if bound_weight is not None:
        require_setting_applies("bound_weight", "weighted", name)
        _require_in_range("bound_weight", bound_weight, Real, _MAX_BOUND_WEIGHT)
        rule = rule._replace(bound_weight=float(bound_weight))
    if beam_width is not None:
        require_setting_applies("beam_width", "beam", name)
        _require_in_range("beam_width", beam_width, Integral, _MAX_BEAM_WIDTH)
        rule = rule._replace(beam_width=int(beam_width))
    return rule


def key_factors(rule: QueueRule) -> tuple[float, float]:
    """What g and h are multiplied by in f, the key by which a rule orders the open list."""
    return (0, 1) if rule.order == BY_HEURISTIC else (1, rule.bound_weight)


def require_setting_applies(setting: str, owner: str, algorithm: str) -> None:
    """Refuse a `setting` of the algorithm `owner` that was given for another `algorithm`."""
    if algorithm != owner:
        raise InputError(
            f"{setting} is a setting of the algorithm '{owner}', not of '{algorithm}'."
        )


def _require_in_range(setting: str, value: Any, number_type: type[Any], most: int) -> None:
    if isinstance(value, bool) or not (isinstance(value, number_type) and 1 <= value <= most):
        raise InputError(f"{setting} is {quoted(value)}.", f"Give a number from 1 to {most:,}.")
