"""New weights from old ones and a user's speeds and costs.

A value for a part of an edge cuts the edge into sections. The work is then done by item, as
`sections.py` explains, so each section changes just as it would if it were an edge.
"""

from typing import Any

import numpy as np

from routing.errors import InputError
from routing.network.changes.edge_index import EdgeIndex
from routing.network.changes.edge_values import (
    COST,
    SPEED,
    SPEED_LIMIT_HINT,
    EdgeValues,
    read_values,
    without_repeats,
)
from routing.network.changes.edited_durations import with_edited_durations
from routing.network.changes.other_traffic import PROFILE_KEY, is_for_other_traffic, kind_of_traffic
from routing.network.changes.summary import change_notice
from routing.network.closed_parts import joined_parts
from routing.network.model import Network, round_for_exact_sums
from routing.network.sections import NO_SECTIONS, by_edge_and_shares, by_item
from routing.network.weights import (
    Weights,
    edge_costs,
    weigh_like,
    with_closed_parts,
    without_closed_parts,
)
from routing.support.arrays import Array
from routing.support.memory import release_memory

# The penalty for a restricted road is at least this many times the largest rise in an edge's cost,
# so that a user's costs do not turn a private road into a short cut.
_PENALTY_PER_RISE = 10
_BYTES_PER_EDGE = 50  # This is roughly what a set of weights takes.


def with_speeds_and_costs(index: EdgeIndex, old: Weights, speed_kph: Any, cost: Any) -> Weights:
    """New weights with a user's speeds and then costs. Whichever is None changes nothing."""
    release_memory(_BYTES_PER_EDGE * len(old.edge))
    network, costs, least_penalty = index.network, edge_costs(old), 0.0
    # `new` collects all but the weights themselves, which are made from `costs` at the end.
    new, closed_parts = without_closed_parts(old), old.closed_parts
    if speed_kph is not None:
        speeds = read_values(index, old, speed_kph, SPEED)
        speeds = without_repeats(with_edited_durations(network, old, speed_kph, speeds), SPEED)
        can_only_slow = is_for_other_traffic(network, speed_kph, speeds)
        speeds, parts = _split_off_closed_parts(speeds, speeds.by_row == 0)
        closed_parts = joined_parts(closed_parts, parts)
        new, costs, faster_count = _with_speeds(network, new, costs, speeds, can_only_slow)
        if can_only_slow:
            _note_unused_speeds(network, faster_count)
        elif speeds.has_areas and network.about.has_motor:
            _note_raised_speeds(faster_count)
    if cost is not None:
        users_costs = without_repeats(read_values(index, old, cost, COST), COST)
        users_costs, parts = _split_off_closed_parts(users_costs, np.isinf(users_costs.by_row))
        closed_parts, usual_costs = joined_parts(closed_parts, parts), costs
        costs, sections = with_costs_replaced(network, usual_costs, users_costs, new.sections)
        costs[np.isinf(usual_costs)] = np.inf
        is_open = np.isfinite(costs)
        least_penalty = _PENALTY_PER_RISE * (costs[is_open] - usual_costs[is_open]).max(initial=0)
        new = new._replace(sections=sections, has_preferences=True)
    new = with_closed_parts(new, closed_parts)
    weights = weigh_like(network, new, costs, new.duration_s, new.access, least_penalty)
    return weights._replace(unslowed_duration_s=new.unslowed_duration_s)


def with_speeds_at_most(network: Network, old: Weights, speeds: EdgeValues) -> Weights:
    """New weights in which no road is faster than these speeds, which must be above 0."""
    new, costs, _ = _with_speeds(
        network, without_closed_parts(old), edge_costs(old), speeds, can_only_slow=True
    )
    new = with_closed_parts(new, old.closed_parts)
    weights = weigh_like(network, new, costs, new.duration_s, new.access)
    return weights._replace(unslowed_duration_s=new.unslowed_duration_s)


def with_costs_replaced(
    network: Network, old_costs: Array, costs: EdgeValues, sections: Array = NO_SECTIONS
) -> tuple[Array, Array]:
    """By directed edge, a user's cost or else the old one, and the sections for those."""
    sections = costs.edge_parts.cutting(sections).copy()
    parts, row_costs = costs.edge_parts, _costs_by_part(network, costs)
    items = parts._replace(rows=np.arange(len(row_costs))).as_items(sections, len(old_costs))
    new_costs = by_item(sections, "cost", old_costs).copy()
    # A part may have several sections, which share its cost by length.
    lengths = by_item(sections, "length", np.ones(len(old_costs)))[items.edges]
    shares = lengths / np.bincount(items.rows, lengths)[items.rows]
    new_costs[items.edges] = row_costs[items.rows] * shares
    new_costs, sections["cost"] = by_edge_and_shares(sections, new_costs)
    return new_costs, sections


def with_congestion(
    network: Network, old: Weights, edges: Array, costs: Array, duration_s: Array
) -> Weights:
    """New weights in which these open, directed edges have these higher costs and durations."""
    all_costs, all_durations_s = edge_costs(old), old.duration_s.copy()
    least_penalty = _PENALTY_PER_RISE * (costs - all_costs[edges]).max(initial=0)
    all_costs[edges], all_durations_s[edges] = costs, round_for_exact_sums(duration_s)
    return weigh_like(network, old, all_costs, all_durations_s, old.access, least_penalty)


def durations_at(network: Network, lengths_m: Array, speeds: EdgeValues) -> Array:
    """The duration of each of the items that some speeds are for. At a speed of 0, it is 0.

    `lengths_m` are by item.
    """
    items = speeds.edge_parts
    length_m, speeds_kph = lengths_m[items.edges], speeds.by_row[items.rows]
    if np.isnan(length_m).any():
        raise InputError("Speeds need lengths.", "Give the graph's edges a length, in metres.")
    duration_s = 3.6 * length_m / np.where(speeds_kph > 0, speeds_kph, np.inf)
    is_edge = items.edges < len(network.edges.length_m)
    return np.where(is_edge, _rounded_durations(network, duration_s), duration_s)


def _with_speeds(
    network: Network, old: Weights, old_costs: Array, speeds: EdgeValues, can_only_slow: bool
) -> tuple[Weights, Array, int]:
    """The old weights with new durations and sections, and the new costs by directed edge.

    The third result counts the edges for which some speed is higher than the old one.
    """
    sections = speeds.edge_parts.cutting(old.sections).copy()
    speeds = speeds.on_items(sections, len(old_costs))
    items = speeds.edge_parts.edges
    edges = np.append(np.arange(len(old_costs)), sections["edge"])[items]
    all_old_s = by_item(sections, "duration", old.duration_s)
    old_s = all_old_s[items]
    new_s = durations_at(network, by_item(sections, "length", network.edges.length_m), speeds)
    faster_count = len(np.unique(edges[(new_s > 0) & (new_s < old_s)]))
    if can_only_slow:
        new_s = np.maximum(old_s, new_s)

    def by_edge(field: str, old_totals: Array, new_amounts: Array) -> Array:
        amounts = by_item(sections, field, old_totals).copy()
        amounts[items] = new_amounts
        totals, sections[field] = by_edge_and_shares(sections, amounts)
        return totals

    def durations_by_edge(field: str, old_totals_s: Array) -> Array:
        totals_s = old_totals_s.copy()
        totals_s[edges] = _rounded_durations(network, by_edge(field, old_totals_s, new_s)[edges])
        return totals_s

    duration_s = durations_by_edge("duration", old.duration_s)
    unslowed_s = durations_by_edge("unslowed_duration", old.duration_before_slowing_s)
    costs = old_costs.copy()
    # A preference stays the same share of the time, and a TNTP file's time keeps its unit.
    if (old.unit == "s" and old.has_preferences) or old.metric == "free_flow_time":
        usual = by_item(sections, "cost", old_costs)[items]
        is_timed = np.isfinite(usual) & (old_s > 0)
        ratios = np.divide(new_s, old_s, out=np.ones(len(items)), where=is_timed)
        costs = by_edge("cost", old_costs, usual * ratios)
    elif old.unit == "s":
        costs[edges], sections["cost"] = duration_s[edges], sections["duration"]
    costs[edges[speeds.by_row[speeds.edge_parts.rows] == 0]] = np.inf
    costs[np.isinf(old_costs)] = np.inf
    if not len(old.unslowed_duration_s):
        unslowed_s = old.unslowed_duration_s
    new = old._replace(duration_s=duration_s, unslowed_duration_s=unslowed_s, sections=sections)
    return new, costs, faster_count


def _rounded_durations(network: Network, duration_s: Array) -> Array:
    return round_for_exact_sums(duration_s.round(3) if network.about.is_from_osm else duration_s)


def _note_unused_speeds(network: Network, edge_count: int) -> None:
    if edge_count:
        change_notice(
            "These speeds are those of other traffic, so they can only slow "
            f"{network.about.profile}. Edges that keep their lower speed: {edge_count:,}. To take "
            f"the speeds as they stand, give a table with a column {PROFILE_KEY} that says "
            f"{kind_of_traffic(network.about)}."
        )


def _note_raised_speeds(edge_count: int) -> None:
    """One speed for an area is often meant as a limit, but it also holds on yards and tracks."""
    if edge_count:
        change_notice(
            f"Edges that the speed of an area makes faster than they were: {edge_count:,}. "
            + SPEED_LIMIT_HINT
        )


def _split_off_closed_parts(values: EdgeValues, closes: Array) -> tuple[EdgeValues, Array]:
    """A value that closes a part of an edge closes only that, as `close` does.

    `closes` is by row. Returns the values without such parts, and CLOSED_PART records of them.
    """
    parts = values.edge_parts
    _, records = parts.take(closes[parts.rows]).as_closures()
    if len(records):
        is_split_off = closes[parts.rows] & np.isin(parts.edges, records["edge"])
        values = values._replace(edge_parts=parts.take(~is_split_off))
    return values, records


def _costs_by_part(network: Network, costs: EdgeValues) -> Array:
    """A row's cost is for all that it stands for, in each direction, so it is shared by length."""
    parts = costs.edge_parts
    if costs.is_by_node_pair or np.bincount(parts.rows).max(initial=0) <= 1:
        return np.asarray(costs.by_row[parts.rows])
    length_m = parts.shares * np.nan_to_num(network.edges.length_m[parts.edges]) + 1e-9
    row_and_direction = 2 * parts.rows + (parts.edges & 1)
    total_m = np.bincount(row_and_direction, length_m)[row_and_direction]
    return np.asarray(costs.by_row[parts.rows] * (length_m / total_m))
