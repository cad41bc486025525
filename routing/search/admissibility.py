"""Whether a bound is admissible and consistent, checked on every state and arc of a graph."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT, Graph
from routing.search.paths import costs_from
from routing.search.workspace import Workspace
from routing.support.arrays import Array, owners

_FLOAT_NOISE = 1e-12  # relative: what a few operations on doubles may add to a bound


@dataclass(frozen=True)
class HeuristicCheck:
    """The verdict on a bound. Printed, it is a sentence."""

    admissible: bool
    """The bound never exceeds the least cost that remains, so A* finds a best path."""
    consistent: bool
    """It is zero at the goal and no step lowers it by more than it costs, so A* never reopens."""
    counter_example: str | None = None

    def __str__(self) -> str:
        if self.consistent:
            return "Admissible and consistent."
        verdict = "Admissible but not" if self.admissible else "Neither admissible nor"
        return f"{verdict} consistent. {self.counter_example}"


def checked_bound(value: Any, state: object) -> float:
    """What a user's bound gave for a state, if it is a number. No cost is below zero."""
    if not ((type(value) in (int, float) or isinstance(value, Real)) and value == value):
        raise InputError(
            f"The bound of {quoted(state)} is {quoted(value)}. It must be a number: at most the "
            "cost that remains."
        )
    return math.inf if value > sys.float_info.max else float(max(value, 0))


def whole_bounds(costs: Array, weight_per_cost: float) -> Array:
    """Bounds in units of cost as whole weights. Infinity, for a dead end, becomes a large one."""
    most = MAX_TOTAL_WEIGHT / weight_per_cost
    whole: Array = np.rint(costs.clip(0, most) * weight_per_cost).astype(np.int64)
    return whole


def audit(
    graph: Graph,
    targets: Array,
    estimates: Array,
    weight_per_cost: float,
    describe: Callable[[int], str],
    *,
    is_rounded: bool,
) -> HeuristicCheck:
    """Judge the `estimates` of the cost from each state to the `targets`, which are seeds.

    A bound that `is_rounded` was made for real costs, of which the weights are roundings. It
    gets the benefit of the doubt: one unit on each arc, and the noise of floats.
    """
    slack = int(is_rounded)
    claimed = estimates - slack * (estimates * _FLOAT_NOISE).astype(np.int64)
    tail, weights = owners(graph.first_out), graph.arc_weights()
    drops = claimed[tail] - estimates[graph.head] - weights - slack
    if (drops <= 0).all() and (claimed[targets["state"]] <= targets["cost"] + slack).all():
        return HeuristicCheck(True, True)  # summed along any path, consistent is admissible

    def cost(weight: int) -> str:
        return "infinite" if weight >= MAX_TOTAL_WEIGHT else f"{weight / weight_per_cost:.8g}"

    backward, workspace = graph.reversed(), Workspace.of_size(graph.size)
    lenient = backward.reweighed(np.minimum(backward.arc_weights() + slack, INFINITY))
    excess = claimed - slack - costs_from(lenient, workspace, targets)
    if excess[state := int(excess.argmax())] > 0:
        remaining = costs_from(backward, workspace, targets)[state]
        return HeuristicCheck(
            False,
            False,
            f"At {describe(state)} the bound is {cost(estimates[state])}, but the least cost "
            f"from there is {cost(remaining)}.",
        )
    arc = int(drops.argmax())
    here, there = int(tail[arc]), int(graph.head[arc])
    return HeuristicCheck(
        True,
        False,
        f"From {describe(here)} to {describe(there)} the bound falls from "
        f"{cost(estimates[here])} to {cost(estimates[there])}, but the step costs only "
        f"{cost(weights[arc])}.",
    )
