"""How much a trip of a given duration can weigh, for searches that stop at a time limit."""

from functools import cached_property

import numpy as np

from routing.network.sections import by_item
from routing.network.weights import Weights, edge_costs
from routing.search.graph import INFINITY
from routing.support.arrays import Array

# Rounding makes a weight differ from a duration by less than this, except on the tiniest edges.
_ROUNDING_FACTOR = 1.01
# If `_surplus_weight` is more than this share of a limit, the bound is too loose to be of use.
_MAX_SURPLUS_SHARE = 0.1


class WeightBounds:
    """Upper bounds for one set of weights. Each is worked out when it is first needed."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    @cached_property
    def max_weight_per_s(self) -> float:
        """The most that a second of travel can weigh. Edges of under a second count as one."""
        weights, durations_s = self._open_weights_and_durations()
        return float((weights / np.maximum(durations_s, 1)).max(initial=0))

    def max_weight_within(self, duration_s: float) -> int:
        """A close bound on the weight of a trip that takes no longer, without its penalties.

        It is INFINITY if weights are not in step with time, as with preferences or a user's costs.
        """
        weight = _ROUNDING_FACTOR * self._weights.per_cost * duration_s
        if self._weights.unit != "s" or not self._surplus_weight <= _MAX_SURPLUS_SHARE * weight:
            return INFINITY
        return int(min(weight + self._surplus_weight, INFINITY))

    @cached_property
    def _surplus_weight(self) -> float:
        """The most by which any trip can outweigh its duration, times `_ROUNDING_FACTOR`."""
        weights, durations_s = self._open_weights_and_durations()
        allowed = _ROUNDING_FACTOR * self._weights.per_cost * durations_s
        surplus = np.maximum(weights - allowed, 0).sum()
        # A trip's ends are rounded too, and a restriction may lead it along an edge again.
        return float(4 * (surplus + 2))

    def _open_weights_and_durations(self) -> tuple[Array, Array]:
        """The weight and the duration of each edge and section that is open, if only in part."""
        weights = self._weights
        costs = by_item(weights.sections, "cost", edge_costs(weights))
        durations_s = by_item(weights.sections, "duration", weights.duration_s)
        is_open = np.isfinite(costs)
        return costs[is_open] * weights.per_cost, durations_s[is_open]
