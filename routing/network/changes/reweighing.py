"""New weights from old ones and a user's changes."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex
from routing.network.changes.edge_values import COST, FACTOR, SPEED, read_values, without_repeats
from routing.network.changes.selection import are_edge_rows, listed, select
from routing.network.model import Network, both_directions, summable
from routing.network.weights import AVOIDED, Weights, edge_costs, weigh_like
from routing.profiles.way_rules import FERRY, MOTORWAY, TOLL
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT
from routing.support.arrays import Array
from routing.support.memory import release_memory

AVOIDABLE = {"tolls": TOLL, "motorways": MOTORWAY, "ferries": FERRY}

_KINDS = AVOIDABLE | {"toll": TOLL, "motorway": MOTORWAY, "ferry": FERRY}
_NO_EDGES: Array = np.zeros(0, np.int64)
_NO_FACTORS: Array = np.zeros(0)
_PENALTY_PER_RISE = 10
_BYTES_PER_EDGE = 50


class EdgeOverrides(NamedTuple):
    """Directed edges that are avoided, closed or slowed. No cost falls, so every bound holds."""

    avoided_flags: int
    avoided: Array
    closed: Array
    slowed: Array
    factors: Array
    """By how much the duration of each that is slowed is multiplied."""

    @classmethod
    def read(
        cls, index: EdgeIndex, weights: Weights, avoid: Any, close: Any, slow: Any
    ) -> "EdgeOverrides | None":
        """None if nothing changes."""
        flags, avoided = (0, _NO_EDGES) if avoid is None else _avoided(index, avoid)
        closed = _NO_EDGES if close is None else select(index, close).edges
        slowed, factors = _NO_EDGES, _NO_FACTORS
        if slow is not None:
            pieces, by_row, *_ = read_values(index, weights, slow, FACTOR)
            pieces, is_repeat = pieces.by_place(by_row)
            pieces = pieces.take(~is_repeat)  # where a road is slowed twice, the greater holds
            slowed, edge = np.unique(pieces.edges, return_inverse=True)
            factors = 1 + np.bincount(edge, (by_row[pieces.rows] - 1) * pieces.shares)
        if flags or len(avoided) or len(closed) or len(slowed):
            return cls(flags, avoided, closed, slowed, factors)
        return None

    @property
    def key(self) -> Hashable:
        return self.avoided_flags, *(array.tobytes() for array in self[1:])

    def applied_to(self, old: Weights) -> Weights:
        """Only the arrays that change are copied, so that one route can afford it."""
        edge, duration_s, flags = old.edge.copy(), old.duration_s, old.access.flags
        if len(self.slowed):
            duration_s = duration_s.copy()
            duration_s[self.slowed] = summable(duration_s[self.slowed] * self.factors)
        if len(self.slowed) and old.unit != "m":
            added = (edge[self.slowed] < INFINITY) * edge[self.slowed] * (self.factors - 1)
            if added.sum() > MAX_TOTAL_WEIGHT / 2:
                raise InputError(
                    "So much slowing would overflow the costs. Close these roads instead."
                )
            edge[self.slowed] += np.rint(added).astype(np.int64)
        edge[self.closed] = INFINITY
        if avoids := bool(self.avoided_flags or len(self.avoided)):
            flagged = both_directions(np.flatnonzero(flags & self.avoided_flags))
            avoided, flags = np.append(self.avoided, flagged), flags.copy()
            edge[avoided] = INFINITY
            flags[avoided[edge[avoided ^ 1] == INFINITY] >> 1] |= AVOIDED
        has_closures = old.has_closures or avoids or len(self.closed) > 0
        return old._replace(
            edge=edge,
            duration_s=duration_s,
            access=old.access._replace(flags=flags),
            has_closures=has_closures,
        )


def with_values(index: EdgeIndex, old: Weights, speed_kph: Any, cost: Any) -> Weights:
    """What is None stays as it is."""
    release_memory(_BYTES_PER_EDGE * len(old.edge))
    network, length_m = index.network, index.network.edges.length_m
    costs, duration_s = edge_costs(old), old.duration_s
    is_open = old.edge < INFINITY
    least_penalty = 0.0
    if speed_kph is not None:
        speeds = without_repeats(read_values(index, old, speed_kph, SPEED), SPEED)
        edges, rows, _, shares = speeds.pieces
        speeds_kph = speeds.by_row
        if np.isnan(length_m[edges]).any():
            raise InputError("Speeds need lengths. Give the graph's edges a length, in metres.")
        is_moving = speeds_kph[rows] > 0
        times_s = 3.6 * length_m[edges] * shares / np.where(is_moving, speeds_kph[rows], np.inf)
        duration_s = _replaced(old.duration_s, edges, shares, times_s)
        duration_s = summable(duration_s.round(3) if network.about.is_from_osm else duration_s)
        if old.unit == "s" and old.has_preferences:  # a preference stays the same share of the time
            is_timed = is_open & (old.duration_s > 0)
            costs *= np.divide(duration_s, old.duration_s, out=np.ones(len(costs)), where=is_timed)
        elif old.unit == "s":
            costs[edges] = duration_s[edges]
        costs[edges[~is_moving]] = np.inf
    if cost is not None:
        prices = without_repeats(read_values(index, old, cost, COST), COST)
        edges, rows, _, shares = prices.pieces
        parts = 1 if prices.is_by_pair else _parts_of_rows(network, edges, rows, shares)
        usual = costs
        costs = _replaced(usual, edges, shares, prices.by_row[rows] * parts)
        is_priced = is_open & np.isfinite(usual) & np.isfinite(costs)
        least_penalty = _PENALTY_PER_RISE * (costs[is_priced] - usual[is_priced]).max(initial=0)
        costs[np.isinf(usual)] = np.inf
    costs[~is_open] = np.inf
    new = weigh_like(network, old, costs, duration_s, old.access, least_penalty)
    return new._replace(has_preferences=old.has_preferences or cost is not None)


def _replaced(old: Array, edges: Array, shares: Array, values: Array) -> Array:
    """Totals by edge, of which these shares now have these values."""
    rest = 1 - np.bincount(edges, shares, len(old))
    kept = np.multiply(old, rest, np.zeros(len(old)), where=rest > 1e-4)
    return np.asarray(kept + np.bincount(edges, values, len(old)))


def _parts_of_rows(network: Network, edges: Array, rows: Array, shares: Array) -> Array:
    """A cost is for all that its row stands for, each way, so that is shared out by length."""
    if np.bincount(rows).max(initial=0) <= 1:
        return np.ones(len(rows))
    weight = shares * np.nan_to_num(network.edges.length_m[edges]) + 1e-9
    group = 2 * rows + (edges & 1)
    return np.asarray(weight / np.bincount(group, weight)[group])


def _avoided(index: EdgeIndex, avoid: Any) -> tuple[int, Array]:
    """The flags of the kinds of road, and the directed edges of all else."""
    if are_edge_rows(avoid):
        return 0, select(index, avoid).edges
    flags, others = 0, []
    for item in listed(avoid):
        if isinstance(item, str) and item.strip().lower() in _KINDS:
            flags |= _KINDS[item.strip().lower()]
        elif isinstance(item, str) and not len(index.named(item)):
            raise InputError(
                f"Cannot avoid {quoted(item)}: no road is called that, and it is none of "
                f"{', '.join(AVOIDABLE)}."
            )
        else:
            others.append(item)
    if flags:
        flags &= index.flags_in_use
    return flags, select(index, others).edges if others else _NO_EDGES
