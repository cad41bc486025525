"""Brandes's two passes on a hierarchy, for a batch of sources at a time.

Each source of a batch is a *lane*. A *row* holds, for one vertex and every lane, the cost of the
shortest paths, their number, and the flow that passes. Loops over lanes become vector instructions.

1. From the sources, the links that lead up are followed in the order of rank.
2. As in PHAST, each vertex then takes its costs and counts from the links that lead down to it.
   That is done on entering it, in a depth-first walk of the elimination tree.
3. On leaving a vertex, all the flow through it is known, and is sent back along those links.
4. Last, the flow is sent back along the links of step 1.

The sources of a batch lie close together, so most vertices are reached by one and the same link in
every lane. Such a vertex needs no row. It *borrows* that of the vertex before it, and adds one
number to all its costs. That saves most of the work.
"""

from typing import NamedTuple

import numpy as np

from routing.search.graph import NONE
from routing.services.betweenness.sweep_order import SweepOrder
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import helper, inline, kernel, pinned, signed, unsigned

LANES = 64
_COST, _PATHS, _FLOW = 0, LANES, 2 * LANES  # These are where the parts of a row begin.
_PARTIAL_SUMS = 8

_LABEL = np.dtype(
    [
        ("least", "f8"),  # The least cost in any lane, or infinity if no lane reaches the vertex.
        ("most", "f8"),  # The greatest cost in any lane.
        ("offset", "f8"),  # What to add to the costs in `row`.
        ("targets", "f8"),  # The flow that passes in each lane, and has yet to be added to `row`.
        ("sent", "f8"),  # The flow that passes in all lanes together, and is in `row` already.
        ("row", "u4"),  # The depth of the vertex whose row it uses.
        ("link", "i4"),  # The link by which it borrows that row, or NONE.
        ("visit", "u4"),
        ("lanes", "u4"),  # How many lanes reach it.
    ]
)
"""What the walk knows of the vertex at one depth."""


class _Batch(NamedTuple):
    """The memory of one thread."""

    rows: Array
    """A row for each depth, and then one for each vertex that step 1 reaches."""
    labels: Array
    """By depth: a _LABEL."""
    upward_row: Array
    """By rank: its row for step 1, or NONE."""
    reached_upward: Array
    """The ranks that have such a row, in ascending order."""
    home: Array
    """By lane: the target at its source's own junction, to which nothing flows."""
    is_home: Array
    """By rank: whether it is that for any lane."""
    amounts: Array
    """By lane: working memory."""
    is_used: Array
    """By item of `SweepOrder.links`: whether step 2 took paths from it into a row."""
    link_flows: Array
    """By item of `SweepOrder.links`: its flow, summed over the batches so far."""


def link_flows(order: SweepOrder, sources: Array, homes: Array) -> Array:
    """By item of `order.links`: its flow from these sources to every target but their `homes`.

    Both are ranks. It is quickest if sources that follow each other lie close together.
    """
    size, flows = len(order.first_up) - 1, np.zeros(len(order.links))
    labels, amounts = np.zeros(order.height, _LABEL), np.zeros(LANES)
    is_used = np.zeros(len(flows), bool)
    reached_upward, pinned_order = np.empty(size, np.int32), pinned(order)
    for start in range(0, len(sources), LANES):
        raise_if_cancelled()
        lane_sources, lane_homes = sources[start : start + LANES], homes[start : start + LANES]
        upward_row, is_home = np.full(size, NONE, np.int32), np.zeros(size, bool)
        home = np.full(LANES, NONE)
        home[: len(lane_homes)], is_home[lane_homes] = lane_homes, True
        count = _assign_upward_rows(pinned_order, lane_sources, upward_row, reached_upward)
        rows = np.empty((order.height + count, 3 * LANES))
        batch = _Batch(
            rows, labels, upward_row, reached_upward[:count], home, is_home, amounts, is_used, flows
        )
        _sweep(pinned_order, pinned(batch), lane_sources)
    return flows


@kernel
def _assign_upward_rows(
    order: SweepOrder, sources: Array, row: Array, reached_upward: Array
) -> int:
    """Fill in `upward_row` and `reached_upward`. Returns how many vertices step 1 reaches."""
    for source in sources:
        row[source] = 0
    count = 0
    for vertex in range(len(row)):
        if row[vertex] != NONE:
            row[vertex], reached_upward[count] = order.height + count, vertex
            count += 1
            for link in range(order.first_up[vertex], order.first_up[vertex + 1]):
                row[order.links[link].other] = 0
    return count


@kernel
def _sweep(order: SweepOrder, batch: _Batch, sources: Array) -> None:
    _search_upward(order, batch, sources)
    open_count = 0
    for visit in range(len(order.visits) + 1):
        depth = signed(order.visits[visit].depth) if visit < len(order.visits) else 0
        while open_count > depth:
            open_count -= 1
            _leave(order, batch, open_count)
        if visit < len(order.visits):
            _enter(order, batch, visit)
            open_count += 1
    _send_back_to_sources(order, batch)


@helper
def _search_upward(order: SweepOrder, batch: _Batch, sources: Array) -> None:
    """Step 1: the upward search from every source."""
    rows, upward_row = batch.rows, batch.upward_row
    for vertex in batch.reached_upward:
        _clear(rows[upward_row[vertex]])
    for lane in range(len(sources)):
        row = rows[upward_row[sources[lane]]]
        row[_COST + lane], row[_PATHS + lane] = 0.0, 1.0
    for vertex in batch.reached_upward:
        for link in order.links[order.first_up[vertex] : order.first_up[vertex + 1]]:
            tail, head = rows[upward_row[vertex]], rows[upward_row[link.other]]
            _relax(tail, head, link.weight, link.paths, order.tolerance)


@inline
def _enter(order: SweepOrder, batch: _Batch, index: int) -> None:
    """Step 2, for one visit."""
    visit, labels = order.visits[unsigned(index)], batch.labels
    label = labels[visit.depth]
    least, best = np.inf, visit.first
    for link in range(visit.first, visit.end):
        cost = labels[order.links[link].other].least + order.links[link].weight
        if cost < least:
            least, best = cost, link
    label.least, label.visit, label.targets, label.sent = least, index, 0.0, 0.0
    if batch.upward_row[visit.vertex] != NONE or batch.is_home[visit.vertex]:
        _fill_row(order, batch, visit, signed(best))
    elif least < np.inf:
        if _is_only_way(order, batch, visit, best):
            lender = labels[order.links[best].other]
            label.row, label.lanes, label.link = lender.row, lender.lanes, best
            label.offset = lender.offset + order.links[best].weight
            label.most = lender.most + order.links[best].weight
        else:
            _fill_row(order, batch, visit, signed(best))


@inline
def _is_only_way(order: SweepOrder, batch: _Batch, visit: np.record, best: int) -> bool:
    """Whether the link `best` is one path, and in every lane shorter than the visit's others."""
    if order.links[best].paths != 1:
        return False
    lender = batch.labels[order.links[best].other]
    limit = lender.offset + order.links[best].weight + order.tolerance
    most = lender.most + order.links[best].weight + order.tolerance
    for link in range(visit.first, visit.end):
        rival = batch.labels[order.links[link].other]
        if link == best or rival.least + order.links[link].weight >= most:
            continue
        margin = rival.offset + order.links[link].weight - limit
        if rival.row == lender.row:
            if margin <= 0:
                return False
        elif _wins_a_lane(batch.rows[rival.row], margin, batch.rows[lender.row]):
            return False
    return True


@inline
def _wins_a_lane(row: Array, margin: float, other: Array) -> bool:
    """Whether the costs of `row`, plus the margin, are below those of `other` in any lane."""
    count = 0
    for lane in range(LANES):
        count += row[_COST + lane] + margin < other[_COST + lane]
    return count > 0


@helper
def _fill_row(order: SweepOrder, batch: _Batch, visit: np.record, best: int) -> None:
    """Give a vertex a row of its own. The link `best` goes first, to rule most others out."""
    label, row, tolerance = batch.labels[visit.depth], batch.rows[visit.depth], order.tolerance
    _clear(row)
    most = np.inf
    if label.least < np.inf:
        link = order.links[best]
        tail = batch.labels[link.other]
        _relax(batch.rows[tail.row], row, tail.offset + link.weight, link.paths, tolerance)
        most = tail.most + link.weight + tolerance
    if batch.upward_row[visit.vertex] != NONE:
        _relax(batch.rows[batch.upward_row[visit.vertex]], row, 0.0, 1.0, tolerance)
    for index in range(visit.first, visit.end):
        link = order.links[index]
        tail = batch.labels[link.other]
        weight = tail.offset + link.weight
        batch.is_used[index] = index == best and tail.least < np.inf
        if index == best or tail.least + link.weight >= most:
            continue
        if _wins_a_lane(batch.rows[tail.row], weight - tolerance, row):
            _relax(batch.rows[tail.row], row, weight, link.paths, tolerance)
            batch.is_used[index] = True
    # Costs are never negative, so they sort as their bits do, which compiles to quicker code.
    bits, lanes = row.view(np.int64), 0
    least_bits = most_bits = bits[_COST]
    for lane in range(LANES):
        least_bits, most_bits = (
            min(least_bits, bits[_COST + lane]),
            max(most_bits, bits[_COST + lane]),
        )
        lanes += row[_COST + lane] < np.inf
    label.least, label.most = (
        np.int64(least_bits).view(np.float64),
        np.int64(most_bits).view(np.float64),
    )
    label.row, label.offset, label.link, label.lanes = visit.depth, 0.0, NONE, lanes


@inline
def _leave(order: SweepOrder, batch: _Batch, depth: int) -> None:
    """Step 3, for the vertex at this depth."""
    label = batch.labels[unsigned(depth)]
    if label.least == np.inf:
        return
    visit = order.visits[label.visit]
    label.targets += visit.is_target
    if label.link == NONE:
        _share_flow(order, batch, visit)
    else:
        batch.link_flows[unsigned(label.link)] += label.sent + label.targets * label.lanes
        lender = batch.labels[order.links[unsigned(label.link)].other]
        lender.targets += label.targets
        lender.sent += label.sent


@helper
def _share_flow(order: SweepOrder, batch: _Batch, visit: np.record) -> None:
    """Step 3, for a vertex that has a row of its own."""
    row, targets = batch.rows[visit.depth], batch.labels[visit.depth].targets
    if batch.is_home[visit.vertex]:
        for lane in range(LANES):
            row[_FLOW + lane] -= batch.home[lane] == visit.vertex
    _divide_by_paths(row, targets)
    if batch.upward_row[visit.vertex] != NONE:
        upward = batch.rows[batch.upward_row[visit.vertex]]
        _send_back(upward, row, -order.tolerance, 1.0, batch.amounts)
    for index in range(visit.first, visit.end):
        link = order.links[index]
        tail = batch.labels[link.other]
        if batch.is_used[index]:
            weight = tail.offset + link.weight - order.tolerance
            flow = _send_back(batch.rows[tail.row], row, weight, link.paths, batch.amounts)
            tail.sent += flow
            batch.link_flows[index] += flow


@helper
def _send_back_to_sources(order: SweepOrder, batch: _Batch) -> None:
    """Step 4: send the flow back down the upward searches."""
    for vertex in batch.reached_upward[::-1]:
        row = batch.rows[batch.upward_row[vertex]]
        for index in range(order.first_up[vertex], order.first_up[vertex + 1]):
            link = order.links[index]
            head, weight = batch.rows[batch.upward_row[link.other]], link.weight - order.tolerance
            batch.link_flows[index] += _send_back(row, head, weight, link.paths, batch.amounts)
        _divide_by_paths(row, 0.0)


@inline
def _clear(row: Array) -> None:
    for lane in range(LANES):
        row[_COST + lane], row[_PATHS + lane], row[_FLOW + lane] = np.inf, 0.0, 0.0


@inline
def _relax(tail: Array, head: Array, weight: float, paths: float, tolerance: float) -> None:
    """In each lane, let the paths along a link replace those to its head, or join them."""
    for lane in range(LANES):
        cost, known = tail[_COST + lane] + weight, head[_COST + lane]
        new_paths, known_paths = tail[_PATHS + lane] * paths, head[_PATHS + lane]
        new_paths = new_paths if cost <= known + tolerance else 0.0
        known_paths = known_paths if known <= cost + tolerance else 0.0
        head[_COST + lane], head[_PATHS + lane] = min(cost, known), known_paths + new_paths


@inline
def _divide_by_paths(row: Array, targets: float) -> None:
    """Add `targets` to a row's flows, and turn them into flows for each path."""
    for lane in range(LANES):
        row[_FLOW + lane] = (row[_FLOW + lane] + targets) / max(row[_PATHS + lane], 1.0)


@inline
def _send_back(tail: Array, head: Array, weight: float, paths: float, amounts: Array) -> float:
    """Add a link's share of its head's flow to its tail's. Returns that share, over all lanes.

    The head's flows are for each path, and `weight` has had the tolerance taken off.
    """
    for lane in range(LANES):
        amount = tail[_PATHS + lane] * paths * head[_FLOW + lane]
        amounts[lane] = amount if tail[_COST + lane] + weight <= head[_COST + lane] else 0.0
    for lane in range(LANES):
        tail[_FLOW + lane] += amounts[lane]
    # A single running sum would have to wait for each addition in turn.
    total = 0.0
    for first in range(_PARTIAL_SUMS):
        partial = 0.0
        for lane in range(LANES // _PARTIAL_SUMS):
            partial += amounts[first + _PARTIAL_SUMS * lane]
        total += partial
    return total
