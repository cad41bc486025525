"""What travelling costs. A metric, a closure and a user's speeds are each just other weights."""

import math
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.network.model import BANNED, Access, Network
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT, MEASURE, Graph, to_whole_weights
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Float64s, Int64s

METRICS = ("time", "distance")

AVOIDED = 1 << 15
"""The flag, beside those of `osm.rules`, of an edge that trips do not start or end on."""

_WEIGHT_PER_COST = 1000.0  # milliseconds or millimetres
_PENALTIES = {"time": 10 * 3600, "distance": 100_000}  # more than any sensible detour
_WALKING_ROOM = 500_000  # seconds or metres: the ways to the road may dwarf a small graph
_MOST_PENALTIES = 1000  # on one path
PUSHING = {"s": 2, "m": 4}  # so that a bicycle is pushed only to save a real detour
_UNITS = {"time": "s", "travel_time": "s", "distance": "m", "length": "m"}


@stored(version=1)
class Weights(NamedTuple):
    """Whole numbers, so that exact algorithms agree to the last unit. They are never written to."""

    metric: str
    """time, distance, or the weight attribute of an imported graph."""
    per_cost: float
    """The weight of one second, metre or other unit of the metric."""
    penalty: int
    """Of each level that a trip steps down from a restricted road. INFINITY if there is none."""
    edge: Int64s
    """By directed edge, like `duration_s`. A closed one has INFINITY."""
    duration_s: Float64s
    turn: Int64s
    """By arc."""
    arrival_turn: Int64s
    """The same, in the order of `Network.arrivals`."""
    per_walked_m: float
    """Between a location and the road. NaN if the metric does not say."""
    per_distance: float
    """No arc weighs less than this times the straight line between its ends."""
    access: Access
    """The network's, or that of some time. Its flags also say what is AVOIDED."""
    has_closures: bool = False
    has_preferences: bool = False
    """Whether some edges cost other than the metric says."""

    @property
    def unit(self) -> str:
        """s, m, or nothing if the metric is neither a time nor a length."""
        return _UNITS.get(self.metric, "")


def weigh(
    network: Network,
    metric: str,
    costs: Array | None = None,
    duration_s: Array | None = None,
    least_penalty: float = 0,
    access: Access | None = None,
) -> Weights:
    """`costs` and `duration_s`, by directed edge, replace the network's. Infinity closes.

    `least_penalty` is in units of cost.
    """
    edges, turns, unit = network.edges, network.turns, _UNITS.get(metric, "")
    duration_s = edges.duration_s if duration_s is None else duration_s
    access = access or network.access
    has_preferences = False
    if costs is None:
        plain = duration_s if unit == "s" else edges.length_m
        costs = _with_preferences(network, plain, unit)
        has_preferences = not np.array_equal(costs, plain, equal_nan=True)
    edge = np.full(len(costs), INFINITY)
    turn = np.zeros(len(turns.arc_edge), np.int64)
    is_open = edges.is_open & np.isfinite(costs)
    if network.about.is_from_osm:
        per_cost = _WEIGHT_PER_COST
        scaled = costs[is_open] * per_cost
        penalty_cost = max(least_penalty, _PENALTIES[metric])
        if scaled.sum() + _MOST_PENALTIES * penalty_cost * per_cost > MAX_TOTAL_WEIGHT / 4:
            raise InputError(
                f"Costs of up to {costs[is_open].max():g} are too large to be added exactly. "
                "Close such roads instead."
            )
        edge[is_open] = np.rint(scaled)
        penalty = round(penalty_cost * per_cost)
        np.multiply(access.penalties, np.int64(penalty), out=turn)
        if unit == "s":
            turn += (turns.arc_delay_s * per_cost).astype(np.int64)
        turn[access.penalties == BANNED] = INFINITY
    else:
        edge[is_open], per_cost = to_whole_weights(costs[is_open], _WALKING_ROOM * bool(unit))
        penalty = INFINITY
    walked_m = {"s": 3.6 / network.about.walking_kph, "m": 1}.get(unit, math.nan)
    return Weights(
        metric=metric,
        per_cost=per_cost,
        penalty=penalty,
        edge=edge,
        duration_s=duration_s,
        turn=turn,
        arrival_turn=turn[network.arrivals.arc],
        per_walked_m=walked_m * per_cost,
        per_distance=_least_per_distance(network, edge),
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
    """As `weigh`, in the metric of some old weights, and with no lower a penalty."""
    if network.about.is_from_osm:
        least_penalty = max(least_penalty, old.penalty / old.per_cost)
    new = weigh(network, old.metric, costs, duration_s, least_penalty, access)
    return new._replace(has_preferences=old.has_preferences)


def _with_preferences(network: Network, plain: Array, unit: str) -> Array:
    """What directed edges cost, given their durations ("s") or lengths ("m")."""
    traits, edges = network.ways.traits, network.edges
    costs = plain * traits["shunning"].astype(float).round(3)[edges.way].repeat(2)
    costs[edges.is_pushed] *= PUSHING.get(unit, 1)
    if unit == "s" and (traits["stress"] != 1).any():
        # By the metre, or a slow climb beside traffic would make any goat track seem better.
        stress = (traits["stress"].astype(float).round(3) - 1)[edges.way].repeat(2)
        costs += stress * edges.length_m * 3.6 / network.about.street_kph
    return np.asarray(costs)


def edge_costs(weights: Weights) -> Array:
    """As `weigh` takes them."""
    return np.where(weights.edge < INFINITY, weights.edge / weights.per_cost, np.inf)


def _least_per_distance(network: Network, edge_weights: Array) -> float:
    """The greatest scale at which the straight line overestimates no edge."""
    # A junction that nothing leads to has no state, and the bound is never asked about it.
    first_state, head = network.turns.first_state, network.edges.head.reshape(-1, 2)
    states = np.minimum(first_state[head], len(network.positions) - 1)
    squares = np.zeros(len(head))
    for axis in network.positions.T if len(network.positions) else ():
        squares += (axis[states[:, 0]] - axis[states[:, 1]]) ** 2
    has_state = np.diff(first_state) > 0
    apart = np.flatnonzero(has_state[head[:, 0]] & has_state[head[:, 1]] & (squares > 0))
    lighter = np.minimum(edge_weights[::2], edge_weights[1::2])[apart]
    ratios = (lighter / np.sqrt(squares[apart]))[lighter < INFINITY]
    # The margin absorbs the rounding of floats.
    return float(ratios.min()) * (1 - 1e-9) if len(ratios) else 0.0


def graphs(network: Network, weights: Weights) -> tuple[Graph, Graph]:
    """What searches see: the graph of states, and the same with every arc turned round."""
    turns, arrivals = network.turns, network.arrivals
    return (
        Graph(turns.first_arc, turns.arc_head, turns.arc_edge, weights.turn, weights.edge),
        Graph(arrivals.first, arrivals.tail, arrivals.edge, weights.arrival_turn, weights.edge),
    )


def arc_measures(network: Network, weights: Weights) -> Array:
    turns = network.turns
    measures = np.empty(len(turns.arc_edge), MEASURE)
    measures["length"] = network.edges.length_m[turns.arc_edge]
    measures["duration"] = weights.duration_s[turns.arc_edge] + turns.arc_delay_s
    measures["penalties"] = weights.access.penalties
    return measures
