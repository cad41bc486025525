"""The BPR function: an edge takes `free_flow_time * (1 + b * (flow / capacity) ** power)`."""

from typing import NamedTuple

import numpy as np

from routing.support.arrays import Array
from routing.support.jit import inline, kernel, pinned

BPR_CURVE = np.dtype(
    [
        ("free_cost", "f8"),  # The cost without traffic, with any toll and cost of distance.
        ("delay_at_capacity", "f8"),  # The free-flow time multiplied by b.
        ("capacity", "f8"),
        ("power", "f8"),
    ]
)
"""How an edge's cost rises with its flow. Costs and delays are in the unit of the metric."""

USUAL_B, USUAL_POWER = 0.15, 4.0


def bpr_curves(
    free_cost: Array, free_flow_time: Array, capacity: Array, b: Array, power: Array
) -> Array:
    """BPR_CURVE records. Those of edges whose cost never changes have no limit of capacity."""
    curves, delay_at_capacity = np.empty(len(free_cost), BPR_CURVE), free_flow_time * b
    is_constant = (delay_at_capacity == 0) | (power == 0)
    curves["free_cost"] = free_cost + np.where(is_constant, delay_at_capacity, 0)
    curves["delay_at_capacity"] = np.where(is_constant, 0, delay_at_capacity)
    curves["capacity"] = np.where(is_constant, np.inf, capacity)
    curves["power"] = np.where(is_constant, USUAL_POWER, power)
    return curves


class Traffic(NamedTuple):
    """The flow on each directed edge, and what follows from it."""

    curves: Array
    flow: Array
    cost: Array
    slope: Array
    """The derivative of the cost by the flow. It is taken as 0 on an edge without flow."""

    @classmethod
    def without_flow(cls, curves: Array) -> "Traffic":
        count = len(curves)
        return pinned(cls(curves, np.zeros(count), curves["free_cost"].copy(), np.zeros(count)))


@inline
def set_flow(traffic: Traffic, edge: int, flow: float) -> None:
    curve, flow = traffic.curves[edge], max(flow, 0.0)  # Rounding may leave it just below zero.
    saturation = flow / curve.capacity
    # Two multiplications are many times quicker than a power whose exponent may be any number.
    factor = (saturation * saturation) ** 2 if curve.power == 4 else saturation**curve.power
    delay = curve.delay_at_capacity * factor
    traffic.flow[edge], traffic.cost[edge] = flow, curve.free_cost + delay
    traffic.slope[edge] = curve.power * delay / flow if flow > 0 else 0.0


@kernel
def set_flows(traffic: Traffic, flows: Array) -> None:
    for edge in range(len(flows)):
        set_flow(traffic, edge, flows[edge])
