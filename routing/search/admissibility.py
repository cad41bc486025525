"""Whether a heuristic is admissible and consistent, checked on every state and arc of a graph.

It is *admissible* if it never exceeds the least cost that remains. It is *consistent* if it is zero
at the goal, and h(u) <= weight(u, v) + h(v) on every arc. Users know a heuristic as a `bound`.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT, Graph
from routing.search.paths import costs_from
from routing.search.workspace import Workspace
from routing.support.arrays import Array, rows_of_items

_FLOAT_NOISE = 1e-12  # relative: what a few operations on doubles may add to a bound


@dataclass(frozen=True)
class HeuristicCheck:
    """The verdict on a bound. Printed, it is a sentence."""

    admissible: bool
    """The bound never exceeds the least cost that remains, so A* finds a best path."""
    consistent: bool
    """It is zero at the goal and no step lowers it by more than it costs, so A* never reopens."""
    counter_example: str | None = None
    """A sentence on a state or a step at which the bound fails, if there is one."""

    def to_dict(self) -> dict[str, Any]:
        """`admissible`, `consistent` and `counter_example`, as values that JSON can hold."""
        return asdict(self)

    def __str__(self) -> str:
        if self.consistent:
            return "Admissible and consistent."
        verdict = "Admissible but not" if self.admissible else "Neither admissible nor"
        return f"{verdict} consistent. {self.counter_example}"


def checked_estimate(value: Any, state: object) -> float:
    """What a user's heuristic gave for a state, as a float. A negative value counts as zero.

    Raises:
        InputError: The value is not a number.
    """
    is_real = type(value) in (int, float) or isinstance(value, Real)  # The first test is quicker.
    if not is_real or value != value:  # Only NaN differs from itself.
        raise InputError(
            f"The bound of {quoted(state)} is {quoted(value)}.",
            "It must be a number: at most the cost that remains.",
        )
    return math.inf if value > sys.float_info.max else float(max(value, 0))


def estimates_as_weights(costs: Array, weight_per_cost: float) -> Array:
    """Convert estimates of cost to whole weights. Infinity, for a dead end, becomes a large one."""
    max_cost = MAX_TOTAL_WEIGHT / weight_per_cost
    weights: Array = np.rint(costs.clip(0, max_cost) * weight_per_cost).astype(np.int64)
    return weights


def check_estimates(
    graph: Graph,
    targets: Array,
    estimates: Array,
    weight_per_cost: float,
    describe: Callable[[int], str],
    *,
    is_rounded: bool,
) -> HeuristicCheck:
    """Judge the `estimates` of the cost from each state to the `targets`, which are seeds.

    `describe` names a state for the counter-example. With `is_rounded`, the heuristic was made for
    real costs, of which the weights are roundings. Then it may be too high by one unit on each
    arc, and by the noise of floats.
    """
    slack = int(is_rounded)
    lowered = estimates - slack * (estimates * _FLOAT_NOISE).astype(np.int64)
    tail, weights = rows_of_items(graph.first_out), graph.arc_weights()
    # By arc: how much further the estimate falls along it than its weight allows.
    excess_drops = lowered[tail] - estimates[graph.head] - weights - slack
    if (excess_drops <= 0).all() and (lowered[targets["state"]] <= targets["cost"] + slack).all():
        # Adding up the arcs of a best path shows that a consistent heuristic is admissible.
        return HeuristicCheck(admissible=True, consistent=True)

    def cost_text(weight: int) -> str:
        return "infinite" if weight >= MAX_TOTAL_WEIGHT else f"{weight / weight_per_cost:.8g}"

    backward, workspace = graph.reversed(), Workspace.of_size(graph.size)
    lenient = backward.reweighed(np.minimum(backward.arc_weights() + slack, INFINITY))
    excess = lowered - slack - costs_from(lenient, workspace, targets)
    state = int(excess.argmax())
    if excess[state] > 0:
        remaining = costs_from(backward, workspace, targets)[state]
        return HeuristicCheck(
            admissible=False,
            consistent=False,
            counter_example=f"At {describe(state)} the bound is {cost_text(estimates[state])}, "
            f"but the least cost from there is {cost_text(remaining)}.",
        )
    arc = int(excess_drops.argmax())
    here, there = int(tail[arc]), int(graph.head[arc])
    return HeuristicCheck(
        admissible=True,
        consistent=False,
        counter_example=f"From {describe(here)} to {describe(there)} the bound falls "
        f"from {cost_text(estimates[here])} to {cost_text(estimates[there])}, "
        f"but the step costs only {cost_text(weights[arc])}.",
    )
