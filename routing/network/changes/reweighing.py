"""New weights from old ones and a user's changes.

Avoiding, closing and slowing are `EdgeOverrides`, which are cheap enough for a single query. New
speeds and costs may also lower weights, so `with_speeds_and_costs` weighs the whole network again.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.edge_index import EdgeIndex, EdgeParts
from routing.network.changes.edge_values import (
    COST,
    FACTOR,
    SHARE_TOLERANCE,
    SPEED,
    EdgeValues,
    read_values,
    without_repeats,
)
from routing.network.changes.edited_durations import with_edited_durations
from routing.network.changes.other_traffic import PROFILE_KEY, is_for_other_traffic, kind_of_traffic
from routing.network.changes.selection import are_edge_rows, as_road_list, select
from routing.network.changes.summary import Change, change_notice
from routing.network.closed_parts import NO_CLOSED_PARTS, joined_parts, parts_both_ways
from routing.network.model import Network, both_directions, round_for_exact_sums
from routing.network.tolls import toll_free_directions, tolled_directions
from routing.network.weights import (
    AVOIDED,
    Weights,
    edge_costs,
    weigh_like,
    with_closed_parts,
    without_closed_parts,
)
from routing.profiles.road_flags import FERRY, MOTORWAY, TOLL
from routing.search.graph import INFINITY, MAX_TOTAL_WEIGHT
from routing.support.arrays import Array
from routing.support.memory import release_memory

AVOIDABLE = {"tolls": TOLL, "motorways": MOTORWAY, "ferries": FERRY}
"""The kinds of road that `avoid` knows by name, and their flags."""

_PLURALS = {"toll": "tolls", "motorway": "motorways", "ferry": "ferries"}
_NO_EDGES: Array = np.zeros(0, np.int64)
_NO_FACTORS: Array = np.zeros(0)
# The penalty for a restricted road is at least this many times the largest rise in an edge's cost,
# so that a user's costs do not turn a private road into a short cut.
_PENALTY_PER_RISE = 10
_BYTES_PER_EDGE = 50  # This is roughly what a set of weights takes.


class EdgeOverrides(NamedTuple):
    """Directed edges that are avoided, closed or slowed.

    No weight falls, so a heuristic that was admissible before still is. Avoiding is like closing,
    but the ends of trips move off an avoided road.
    """

    avoided_flags: int
    """Every edge with one of these flags is avoided."""
    avoided: Array
    closed: Array
    slowed: Array
    factors: Array
    """By item of `slowed`, what its duration is multiplied by."""
    parts: Array
    """CLOSED_PART records, for the edges that a shape covers only in part."""
    changes: tuple[Change, ...] = ()
    """The same in words."""

    @classmethod
    def read(
        cls, index: EdgeIndex, weights: Weights, avoid: Any, close: Any, slow: Any
    ) -> "EdgeOverrides | None":
        """The overrides that a user's arguments stand for, or None if they change nothing."""
        kinds, avoid = _split_off_kinds_of_road(index, avoid)
        avoided, avoided_parts = _read_roads(index, avoid, is_avoided=True)
        closed, closed_parts = _read_roads(index, close, is_avoided=False)
        parts = joined_parts(closed_parts, avoided_parts)
        slowed, factors = _NO_EDGES, _NO_FACTORS
        if slow is not None:
            slowed, factors = factors_by_edge(read_values(index, weights, slow, FACTOR))
        edges_by_change = {
            "close": np.append(closed, closed_parts["edge"]),
            "avoid": np.append(avoided, avoided_parts["edge"]),
            "slow": slowed,
        }
        changes = [Change("avoid", kinds)] if kinds else []
        changes += [
            Change.of_edges(kind, index.network, edges)
            for kind, edges in edges_by_change.items()
            if len(edges)
        ]
        flags, tolled = _flags_of_kinds(index, kinds)
        avoided = np.append(avoided, tolled)
        if flags or len(avoided) or len(closed) or len(slowed) or len(parts):
            return cls(flags, avoided, closed, slowed, factors, parts, tuple(changes))
        return None

    @property
    def key(self) -> Hashable:
        """A value that is equal for equal overrides, by which their weights can be remembered."""
        arrays = self.avoided, self.closed, self.slowed, self.factors, self.parts
        return self.avoided_flags, self.changes, *(array.tobytes() for array in arrays)

    def applied_to(self, old: Weights) -> Weights:
        """The new weights. Only the arrays that change are copied, so one route can afford it."""
        parts = joined_parts(old.closed_parts, self.parts)
        new = self._applied_to_whole_edges(without_closed_parts(old))
        if not len(parts):
            return new
        is_wholly_avoided = new.access.flags[parts["edge"] >> 1] & AVOIDED > 0
        return with_closed_parts(new, parts[~is_wholly_avoided])

    def _applied_to_whole_edges(self, old: Weights) -> Weights:
        edge_weights, duration_s, flags = old.edge.copy(), old.duration_s, old.access.flags
        unslowed_duration_s = old.unslowed_duration_s
        if len(self.slowed):
            duration_s, unslowed_duration_s = duration_s.copy(), old.duration_before_slowing_s
            duration_s[self.slowed] = round_for_exact_sums(duration_s[self.slowed] * self.factors)
        if len(self.slowed) and old.unit != "m":
            usual = edge_weights[self.slowed]
            added = np.where(usual < INFINITY, usual * (self.factors - 1), 0)
            if added.sum() > MAX_TOTAL_WEIGHT / 2:
                raise InputError(
                    "So much slowing would overflow the costs.", "Close these roads instead."
                )
            edge_weights[self.slowed] += np.rint(added).astype(np.int64)
        edge_weights[self.closed] = INFINITY

        avoids_any = bool(self.avoided_flags or len(self.avoided))
        if avoids_any:
            flagged = both_directions(np.flatnonzero(flags & self.avoided_flags))
            avoided, flags = np.append(self.avoided, flagged), flags.copy()
            edge_weights[avoided] = INFINITY
            # A trip may still start or end on an edge whose other direction is open.
            is_closed_both_ways = edge_weights[avoided ^ 1] == INFINITY
            flags[avoided[is_closed_both_ways] >> 1] |= AVOIDED
        return old._replace(
            edge=edge_weights,
            duration_s=duration_s,
            unslowed_duration_s=unslowed_duration_s,
            access=old.access._replace(flags=flags) if avoids_any else old.access,
            has_closures=old.has_closures or avoids_any or len(self.closed) > 0,
        )


NO_OVERRIDES = EdgeOverrides(0, _NO_EDGES, _NO_EDGES, _NO_EDGES, _NO_FACTORS, NO_CLOSED_PARTS)


def with_speeds_and_costs(index: EdgeIndex, old: Weights, speed_kph: Any, cost: Any) -> Weights:
    """New weights with a user's speeds and then costs. Whichever is None changes nothing."""
    release_memory(_BYTES_PER_EDGE * len(old.edge))
    network, costs = index.network, edge_costs(old)
    was_open, least_penalty = np.isfinite(costs), 0.0
    duration_s, unslowed_duration_s = old.duration_s, old.unslowed_duration_s
    closed_parts = NO_CLOSED_PARTS
    if speed_kph is not None:
        speeds = read_values(index, old, speed_kph, SPEED)
        speeds = without_repeats(with_edited_durations(network, old, speed_kph, speeds), SPEED)
        can_only_slow = is_for_other_traffic(network, speed_kph, speeds)
        speeds, closed_parts = _split_off_closed_parts(speeds, speeds.by_row == 0)
        duration_s = durations_at(network, old.duration_s, speeds)
        if can_only_slow:
            duration_s = _no_faster(network, old.duration_s, duration_s)
        edges = speeds.edge_parts.edges
        if len(unslowed_duration_s):
            unslowed_duration_s = unslowed_duration_s.copy()
            unslowed_duration_s[edges] = duration_s[edges]
        # A preference stays the same share of the time, and a TNTP file's time keeps its unit.
        if (old.unit == "s" and old.has_preferences) or old.metric == "free_flow_time":
            is_timed = was_open & (old.duration_s > 0)
            costs *= np.divide(duration_s, old.duration_s, out=np.ones(len(costs)), where=is_timed)
        elif old.unit == "s":
            costs[edges] = duration_s[edges]
        costs[edges[speeds.by_row[speeds.edge_parts.rows] == 0]] = np.inf
    if cost is not None:
        users_costs = without_repeats(read_values(index, old, cost, COST), COST)
        users_costs, parts = _split_off_closed_parts(users_costs, np.isinf(users_costs.by_row))
        closed_parts = joined_parts(closed_parts, parts)
        usual_costs = costs
        costs = with_costs_replaced(network, usual_costs, users_costs)
        is_open = was_open & np.isfinite(usual_costs) & np.isfinite(costs)
        least_penalty = _PENALTY_PER_RISE * (costs[is_open] - usual_costs[is_open]).max(initial=0)
        costs[np.isinf(usual_costs)] = np.inf
    costs[~was_open] = np.inf
    old = with_closed_parts(without_closed_parts(old), joined_parts(old.closed_parts, closed_parts))
    return weigh_like(network, old, costs, duration_s, old.access, least_penalty)._replace(
        has_preferences=old.has_preferences or cost is not None,
        unslowed_duration_s=unslowed_duration_s,
    )


def with_costs_replaced(network: Network, old_costs: Array, costs: EdgeValues) -> Array:
    """By directed edge, a user's cost, or else the old one."""
    return _with_parts_replaced(old_costs, costs.edge_parts, _costs_by_part(network, costs))


def with_congestion(
    network: Network, old: Weights, edges: Array, costs: Array, duration_s: Array
) -> Weights:
    """New weights in which these open, directed edges have these higher costs and durations."""
    all_costs, all_durations_s = edge_costs(old), old.duration_s.copy()
    least_penalty = _PENALTY_PER_RISE * (costs - all_costs[edges]).max(initial=0)
    all_costs[edges], all_durations_s[edges] = costs, round_for_exact_sums(duration_s)
    return weigh_like(network, old, all_costs, all_durations_s, old.access, least_penalty)


def _no_faster(network: Network, old_duration_s: Array, duration_s: Array) -> Array:
    """By directed edge, the longer of the two durations. A notice counts the unused speeds."""
    if count := np.count_nonzero(duration_s < old_duration_s):
        change_notice(
            "These speeds are those of other traffic, so they can only slow "
            f"{network.about.profile}. Edges that keep their lower speed: {count:,}. To take the "
            f"speeds as they stand, give a table with a column {PROFILE_KEY} that says "
            f"{kind_of_traffic(network.about)}."
        )
    return np.asarray(np.maximum(old_duration_s, duration_s))


def _split_off_closed_parts(values: EdgeValues, closes: Array) -> tuple[EdgeValues, Array]:
    """A shape whose value closes roads does so only where it covers them, as `close` does.

    `closes` is by row. Returns the values without those parts, and CLOSED_PART records of them.
    """
    if not values.has_shapes:
        return values, NO_CLOSED_PARTS
    parts = values.edge_parts
    is_closing = closes[parts.rows]
    closed_share = np.bincount(parts.edges, parts.shares * is_closing)[parts.edges]
    is_split_off = is_closing & (closed_share < 1 - SHARE_TOLERANCE)
    closed = parts.take(is_split_off & (parts.edges & 1 == 0))
    ends = closed.starts + closed.shares
    records = parts_both_ways(closed.edges >> 1, closed.starts, ends, is_avoided=False)
    return values._replace(edge_parts=parts.take(~is_split_off)), records


def durations_at(network: Network, old_duration_s: Array, speeds: EdgeValues) -> Array:
    """By directed edge, its duration at a user's speeds. A part with a speed of 0 takes no time."""
    parts = speeds.edge_parts
    length_m, speeds_kph = network.edges.length_m[parts.edges], speeds.by_row[parts.rows]
    if np.isnan(length_m).any():
        raise InputError("Speeds need lengths.", "Give the graph's edges a length, in metres.")
    times_s = 3.6 * length_m * parts.shares / np.where(speeds_kph > 0, speeds_kph, np.inf)
    duration_s = _with_parts_replaced(old_duration_s, parts, times_s)
    return round_for_exact_sums(duration_s.round(3) if network.about.is_from_osm else duration_s)


def _costs_by_part(network: Network, costs: EdgeValues) -> Array:
    """A row's cost is for all that it stands for, in each direction, so it is shared by length."""
    parts = costs.edge_parts
    if costs.is_by_node_pair or np.bincount(parts.rows).max(initial=0) <= 1:
        return np.asarray(costs.by_row[parts.rows])
    length_m = parts.shares * np.nan_to_num(network.edges.length_m[parts.edges]) + 1e-9
    row_and_direction = 2 * parts.rows + (parts.edges & 1)
    total_m = np.bincount(row_and_direction, length_m)[row_and_direction]
    return np.asarray(costs.by_row[parts.rows] * (length_m / total_m))


def _with_parts_replaced(old_totals: Array, parts: EdgeParts, values: Array) -> Array:
    """By directed edge, its duration or its cost once these parts of it have these values."""
    edge_count = len(old_totals)
    other_share = 1 - np.bincount(parts.edges, parts.shares, edge_count)
    remainder = np.multiply(
        old_totals, other_share, np.zeros(edge_count), where=other_share > SHARE_TOLERANCE
    )
    return np.asarray(remainder + np.bincount(parts.edges, values, edge_count))


def factors_by_edge(factors: EdgeValues) -> tuple[Array, Array]:
    """The directed edges that are slowed, and the factor on the whole of each."""
    parts, is_repeat = factors.edge_parts.sorted_with_repeats(factors.by_row)
    parts = parts.take(~is_repeat)  # Where a road is slowed twice, the greater factor holds.
    edges, edge_of_part = np.unique(parts.edges, return_inverse=True)
    return edges, 1 + np.bincount(edge_of_part, (factors.by_row[parts.rows] - 1) * parts.shares)


def _read_roads(index: EdgeIndex, roads: Any, *, is_avoided: bool) -> tuple[Array, Array]:
    """The directed edges that some roads stand for as a whole, and the parts of others."""
    if roads is None:
        return _NO_EDGES, NO_CLOSED_PARTS
    if are_edge_rows(roads):
        return select(index, roads).edges, NO_CLOSED_PARTS
    items = as_road_list(roads)
    shapes = [item for item in items if hasattr(item, "geom_type")]
    others = [item for item in items if not hasattr(item, "geom_type")]
    edges = select(index, others).edges if others else _NO_EDGES
    if not shapes:
        return edges, NO_CLOSED_PARTS
    from routing.network.changes.shape_selection import closures_of_shapes

    covered_edges, parts = closures_of_shapes(index.network, shapes, is_avoided=is_avoided)
    return np.append(edges, covered_edges), parts


def _split_off_kinds_of_road(index: EdgeIndex, avoid: Any) -> tuple[tuple[str, ...], Any]:
    """The keys of AVOIDABLE that `avoid` names, and all its other roads."""
    if avoid is None or are_edge_rows(avoid):
        return (), avoid
    kinds, roads = [], []
    for item in as_road_list(avoid):
        word = item.strip().lower() if isinstance(item, str) else ""
        if (kind := _PLURALS.get(word, word)) in AVOIDABLE:
            kinds.append(kind)
        elif isinstance(item, str) and not len(index.named(item)):
            raise InputError(
                f"Cannot avoid {quoted(item)}: no road is called that, and it is none of "
                f"{', '.join(AVOIDABLE)}."
            )
        else:
            roads.append(item)
    return tuple(dict.fromkeys(kinds)), roads


def _flags_of_kinds(index: EdgeIndex, kinds: tuple[str, ...]) -> tuple[int, Array]:
    """The flags in use for these kinds of road, and the directed edges that no flag can tell."""
    flags = sum(AVOIDABLE[kind] for kind in kinds) & index.flags_in_use if kinds else 0
    if flags & TOLL and len(toll_free_directions(index.network)):
        # A flag would stand for both directions.
        return flags & ~TOLL, tolled_directions(index.network)
    return flags, _NO_EDGES
