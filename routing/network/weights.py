"""What travelling costs. A metric, a closure and a user's speeds are each just other weights.

A *cost* is a float in the unit of the metric: seconds or metres, with the profile's preferences. A
*weight* is a cost scaled to a whole number, which is what searches add. An arc weighs the sum of
its turn's weight and its directed edge's. `weigh` makes the weights of a network.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.closed_parts import CLOSED_PART, NO_CLOSED_PARTS, directed_parts, joined_parts
from routing.network.model import Access, Network, round_for_exact_sums
from routing.network.sections import NO_SECTIONS, SECTION, scaled, shares_between
from routing.search.graph import (
    BANNED,
    INFINITY,
    MAX_TOTAL_WEIGHT,
    MEASURE,
    Graph,
    to_whole_weights,
)
from routing.storage.artifacts import Artifact, stored
from routing.support.arrays import Array, Float64s, Int64s

METRICS = ("time", "distance")

AVOIDED = 1 << 15
"""The bit in `Access.flags` of an edge that a user avoids, in whole or in part.

The ends of trips move off what is avoided.
"""

PUSHING_FACTORS = {"s": 2, "m": 4}
"""By unit of cost, the factor for pushing a bicycle, which should only save a real detour."""

_WEIGHT_PER_COST = 1000.0  # On OSM roads, a weight is in milliseconds or millimetres.
_PENALTY_COSTS = {"time": 10 * 3600, "distance": 100_000}  # These exceed any sensible detour.
_MAX_PENALTIES_PER_PATH = 1000
# The seconds or metres between locations and the road may dwarf the costs of a small imported
# graph. Its weights are scaled so that this much more cannot overflow.
_MAX_WALKING_COST = 500_000
_UNITS = {"time": "s", "travel_time": "s", "distance": "m", "length": "m"}
_NO_DURATIONS: Array = np.zeros(0)


def _from_version_1(old: Artifact) -> Artifact:
    """Version 1 had only whole edges, and did not tell a slowed edge from one with a new speed."""
    arrays = {
        "closed_parts": NO_CLOSED_PARTS,
        "unslowed_duration_s": _NO_DURATIONS,
        "sections": NO_SECTIONS,
    }
    per_waited_s = old.info["per_cost"] if _UNITS.get(old.info["metric"]) == "s" else 0.0
    return old._replace(arrays=old.arrays | arrays, info=old.info | {"per_waited_s": per_waited_s})


@stored(version=2, migrate=_from_version_1)
class Weights(NamedTuple):
    """The weights of all edges and turns of a network, which are never written to.

    They are whole numbers, so that exact algorithms agree to the last unit.
    """

    metric: str
    """The name of what is minimised: time, distance, or an attribute of an imported graph."""
    per_cost: float
    """The weight of one second, metre or other unit of the metric."""
    penalty: int
    """The weight of one of `Access.penalties`. It is INFINITY in a graph without access rules."""
    edge: Int64s
    """By directed edge, its weight, or INFINITY if it is closed, in whole or in part."""
    duration_s: Float64s
    """By directed edge, the time that it really takes, with a user's speeds but no preference."""
    turn: Int64s
    """By arc, the weight of its turn: the delay and any penalties, or INFINITY if it is banned."""
    arrival_turn: Int64s
    """The same as `turn`, in the order of `Network.arrivals`."""
    per_walked_m: float
    """The weight of a metre between a location and the road. It is NaN if there is no `unit`."""
    per_waited_s: float
    """The weight of a second's wait. It is 0 unless the metric is a time."""
    per_distance: float
    """No arc weighs less than this times the straight line between its ends. A* relies on that."""
    access: Access
    """The network's access, or that at some time of departure. Its flags include AVOIDED."""
    has_closures: bool = False
    """Whether some edge that is open in the network is closed here."""
    has_preferences: bool = False
    """Whether some edge costs more or less than its plain duration or length."""
    closed_parts: Annotated[Array, CLOSED_PART] = NO_CLOSED_PARTS
    """Where the edges are closed that trips may still start or end on."""
    unslowed_duration_s: Float64s = _NO_DURATIONS
    """As `duration_s`, but without a user's factors. It is empty if nothing has been slowed."""
    sections: Annotated[Array, SECTION] = NO_SECTIONS
    """How the duration and the cost are spread along the edges where that is not even."""

    @property
    def unit(self) -> str:
        """The unit of cost: "s", "m", or "" if the metric is neither a time nor a length."""
        return _UNITS.get(self.metric, "")

    @property
    def duration_before_slowing_s(self) -> Array:
        """By directed edge, the time that it takes at the profile's speed, or at a user's."""
        return self.unslowed_duration_s if len(self.unslowed_duration_s) else self.duration_s


def weigh(
    network: Network,
    metric: str,
    costs: Array | None = None,
    duration_s: Array | None = None,
    least_penalty: float = 0,
    access: Access | None = None,
) -> Weights:
    """Make the weights of a network.

    Args:
        network: The network.
        metric: The name of what is minimised.
        costs: By directed edge, its cost, where infinity closes it. By default, its duration or
            length with the profile's preferences.
        duration_s: By directed edge, the time that it takes. By default, the network's.
        least_penalty: The lowest cost that a penalty for a restricted road may have.
        access: What may be used. By default, what a trip without a time may.

    Raises:
        InputError: The costs are so large that a sum of weights could overflow.
    """
    edges, turns, unit = network.edges, network.turns, _UNITS.get(metric, "")
    duration_s = edges.duration_s if duration_s is None else duration_s
    access = access or network.access
    has_preferences = False
    if costs is None:
        plain_costs = duration_s if unit == "s" else edges.length_m
        costs = _with_preferences(network, plain_costs, unit)
        has_preferences = not np.array_equal(costs, plain_costs, equal_nan=True)

    edge_weights = np.full(len(costs), INFINITY)
    turn_weights = np.zeros(len(turns.arc_edge), np.int64)
    is_open = edges.is_open & np.isfinite(costs)
    if network.about.is_from_osm:
        per_cost = _WEIGHT_PER_COST
        scaled_costs = costs[is_open] * per_cost
        penalty_cost = max(least_penalty, _PENALTY_COSTS[metric])
        heaviest_path = scaled_costs.sum() + _MAX_PENALTIES_PER_PATH * penalty_cost * per_cost
        if heaviest_path > MAX_TOTAL_WEIGHT / 4:
            raise InputError(
                f"Costs of up to {costs[is_open].max():g} are too large to be added exactly.",
                "Close such roads instead.",
            )
        edge_weights[is_open] = np.rint(scaled_costs)
        penalty = round(penalty_cost * per_cost)
        np.multiply(access.penalties, np.int64(penalty), out=turn_weights)
        if unit == "s":
            turn_weights += (turns.arc_delay_s * per_cost).astype(np.int64)
        turn_weights[access.penalties == BANNED] = INFINITY
    else:
        walking_cost = _MAX_WALKING_COST if unit else 0
        edge_weights[is_open], per_cost = to_whole_weights(costs[is_open], walking_cost)
        penalty = INFINITY

    cost_per_walked_m = {"s": 3.6 / network.about.walking_kph, "m": 1}.get(unit, math.nan)
    return Weights(
        metric=metric,
        per_cost=per_cost,
        penalty=penalty,
        edge=edge_weights,
        duration_s=duration_s,
        turn=turn_weights,
        arrival_turn=turn_weights[network.arrivals.arc],
        per_walked_m=cost_per_walked_m * per_cost,
        per_waited_s=per_cost if unit == "s" else 0.0,
        per_distance=_least_weight_per_distance(network, edge_weights),
        access=access,
        has_closures=bool((is_open != edges.is_open).any()),
        has_preferences=has_preferences,
    )


def weigh_like(
    network: Network,
    old: Weights,
    costs: Array,
    duration_s: Array,
    access: Access,
    least_penalty: float = 0,
) -> Weights:
    """As `weigh`, in the metric of the `old` weights, and with a penalty no lower than theirs.

    The parts of edges that are closed in those stay closed, and sections keep their shares.
    """
    if network.about.is_from_osm:
        least_penalty = max(least_penalty, old.penalty / old.per_cost)
    new = weigh(network, old.metric, costs, duration_s, least_penalty, access)
    new = new._replace(has_preferences=old.has_preferences, sections=old.sections)
    return with_closed_parts(new, old.closed_parts)


def with_duration_factors(
    network: Network, old: Weights, factors: Array, *, scales_costs: bool
) -> Weights:
    """Weights in which each edge or section takes so many times as long. Infinity closes it.

    `factors` are by item: see `sections.py`. The weights share their turns with the old ones, so
    that a week of them takes little memory.
    """
    if (factors == 1).all():
        return old
    whole, edge_count, edges = without_closed_parts(old), len(old.edge), old.sections["edge"]
    is_closing, closes_section = np.split(np.isinf(factors), [edge_count])
    factors, of_sections = np.split(np.where(np.isinf(factors), 1, factors), [edge_count])
    factors, cost_factors = factors.astype(float), factors.astype(float)
    sections, factors[edges], cost_factors[edges] = scaled(
        old.sections, of_sections, scales_costs=scales_costs
    )
    is_closing[edges] = ~np.isin(edges, edges[~closes_section])
    is_closed, edge_weights = is_closing | (whole.edge == INFINITY), whole.edge.copy()
    if scales_costs:
        new_weights = np.rint(np.where(is_closed, 0, edge_weights) * cost_factors)
        if new_weights.sum() > MAX_TOTAL_WEIGHT:
            raise InputError("So much slowing would overflow the costs.", "Close roads instead.")
        edge_weights = new_weights.astype(np.int64)
    edge_weights[is_closed] = INFINITY
    new = whole._replace(
        edge=edge_weights,
        duration_s=round_for_exact_sums(old.duration_s * factors),
        unslowed_duration_s=old.duration_before_slowing_s,
        per_distance=_least_weight_per_distance(network, edge_weights),
        has_closures=old.has_closures or bool(is_closing.any()),
        sections=sections,
    )
    closed = sections[closes_section & ~is_closing[edges]]
    parts = directed_parts(closed["edge"], closed["start"], closed["end"])
    return with_closed_parts(new, joined_parts(old.closed_parts, parts))


def with_closed_parts(weights: Weights, parts: Array) -> Weights:
    """Close these parts of edges, in weights that have none closed."""
    if not len(parts):
        return weights
    edge_weights, flags = weights.edge.copy(), weights.access.flags.copy()
    parts = parts.copy()
    parts["open_weight"] = weights.edge[parts["edge"]]
    edge_weights[parts["edge"]] = INFINITY
    flags[parts["edge"][parts["is_avoided"]] >> 1] |= AVOIDED
    return weights._replace(
        edge=edge_weights,
        access=weights.access._replace(flags=flags),
        has_closures=True,
        closed_parts=parts,
    )


def without_closed_parts(weights: Weights) -> Weights:
    """The inverse of `with_closed_parts`. Edges that are closed as a whole stay closed."""
    parts = weights.closed_parts
    if not len(parts):
        return weights
    edge_weights, flags = weights.edge.copy(), weights.access.flags.copy()
    edge_weights[parts["edge"]] = parts["open_weight"]
    flags[parts["edge"] >> 1] &= ~np.uint16(AVOIDED)
    access = weights.access._replace(flags=flags)
    return weights._replace(edge=edge_weights, access=access, closed_parts=NO_CLOSED_PARTS)


def edge_costs(weights: Weights) -> Array:
    """By directed edge, its cost as `weigh` takes it, with infinity if all of it is closed."""
    edge_weights = without_closed_parts(weights).edge
    return np.where(edge_weights < INFINITY, edge_weights / weights.per_cost, np.inf)


def durations_and_costs(weights: Weights, stretches: Array) -> tuple[Array, Array]:
    """What some STRETCH records take and cost without their turns, and but for any closed part."""
    edges, starts, ends = stretches["edge"], stretches["start"], stretches["end"]
    time_shares, cost_shares = (
        shares_between(weights.sections, field, edges, starts, ends)
        for field in ("duration", "cost")
    )
    costs = cost_shares * without_closed_parts(weights).edge[edges] / weights.per_cost
    return round_for_exact_sums(time_shares * weights.duration_s[edges]), costs


def search_graphs(network: Network, weights: Weights) -> tuple[Graph, Graph]:
    """What searches see: the graph of states, and the same with every arc turned round."""
    turns, arrivals = network.turns, network.arrivals
    return (
        Graph(turns.first_arc, turns.arc_head, turns.arc_edge, weights.turn, weights.edge),
        Graph(arrivals.first, arrivals.tail, arrivals.edge, weights.arrival_turn, weights.edge),
    )


def arc_measures(network: Network, weights: Weights) -> Array:
    """By arc, a MEASURE record of its length, its duration with the turn, and its penalties."""
    turns = network.turns
    measures = np.empty(len(turns.arc_edge), MEASURE)
    measures["length"] = network.edges.length_m[turns.arc_edge]
    measures["duration"] = weights.duration_s[turns.arc_edge] + turns.arc_delay_s
    measures["penalties"] = weights.access.penalties
    return measures


def stress_costs(network: Network) -> Array:
    """By directed edge, the seconds that traffic adds to a cyclist's or a walker's cost."""
    # Stress counts by the metre. If it counted by the second, a slow ascent beside traffic would
    # make any rough track seem better.
    stress, edges = network.ways.traits["stress"].astype(float).round(3), network.edges
    extra_stress = (stress - 1)[edges.way].repeat(2)
    return np.asarray(extra_stress * edges.length_m * 3.6 / network.about.street_kph)


def _with_preferences(network: Network, plain_costs: Array, unit: str) -> Array:
    """What directed edges cost, given their durations (unit "s") or their lengths (unit "m")."""
    traits, edges = network.ways.traits, network.edges
    costs = plain_costs * traits["shunning"].astype(float).round(3)[edges.way].repeat(2)
    costs[edges.is_pushed] *= PUSHING_FACTORS.get(unit, 1)
    if unit == "s" and (traits["stress"] != 1).any():
        costs += stress_costs(network)
    return np.asarray(costs)


def _least_weight_per_distance(network: Network, edge_weights: Array) -> float:
    """The greatest factor by which no edge's straight line comes to more than its weight."""
    first_state, ends = network.turns.first_state, network.edges.head.reshape(-1, 2)
    # A junction that nothing leads to has no state, and a heuristic is never asked about it.
    has_state = np.diff(first_state) > 0
    end_states = np.minimum(first_state[ends], len(network.positions) - 1)
    squared_distances = np.zeros(len(ends))
    for axis in network.positions.T if len(network.positions) else ():
        squared_distances += (axis[end_states[:, 0]] - axis[end_states[:, 1]]) ** 2
    edges = np.flatnonzero(has_state[ends[:, 0]] & has_state[ends[:, 1]] & (squared_distances > 0))
    lighter_weights = np.minimum(edge_weights[::2], edge_weights[1::2])[edges]
    ratios = (lighter_weights / np.sqrt(squared_distances[edges]))[lighter_weights < INFINITY]
    # The margin absorbs the rounding of floats.
    return float(ratios.min()) * (1 - 1e-9) if len(ratios) else 0.0
