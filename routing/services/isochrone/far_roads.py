"""The roads that lie within an isochrone's outline, and yet are far out of reach.

An outline also covers roads that are not reached. Most of those would be reached moments later, and
do no harm. The far bank of a river may be an hour away. To tell the two apart without searching on
in all directions, a short search leads from each such road back to one whose time is known.
"""

from typing import NamedTuple

import numpy as np

from routing.engine.scenario import Scenario
from routing.engine.scratch import Scratch
from routing.network.model import Access, Network
from routing.network.sections import sections_as_searched, shares_between
from routing.network.shapes import stretches_of, wrapped_e7
from routing.network.spatial import FAN_OUT
from routing.network.weights import Weights
from routing.profiles.access import OPEN, PRIVATE
from routing.profiles.road_flags import BRIDGE, FERRY, FRAGMENT, MOTORWAY, TUNNEL
from routing.search.frontier import (
    UNSEEN,
    Frontier,
    clear,
    open_count,
    pop,
    push,
    reach,
    reached_count,
)
from routing.search.graph import INFINITY, NONE, Graph
from routing.services.isochrone.outline import CellGrid, has_cell
from routing.support.arrays import Array, matching_pairs, positions_in_rows
from routing.support.jit import helper, inline, kernel, signed
from routing.support.sphere import E7

# A road is far out of reach if it takes twice the limit, or this much more than the limit.
_MAX_EXCESS_BY_UNIT = {"s": 15 * 60, "m": 5000}
# A trip to the ground beside such a road ends on another, so its time says nothing of that ground.
_IGNORED_FLAGS = BRIDGE | TUNNEL | MOTORWAY | FERRY | FRAGMENT
_MIN_PIECE_M = 20

_FAR_EDGE = np.dtype([("edge", "i8"), ("entered", "i8", 2)])
"""An edge that may be far, and the cost at which each direction is entered, or INFINITY."""


class _Search(NamedTuple):
    """A search from roads back towards the origins. As in `Reach`, edges lead away from those."""

    graph: Graph
    turn_weight: Array
    """That of `Weights`, whichever way the graph runs."""
    penalty: int
    level: Array
    """By directed edge, its access level."""
    is_inward: bool
    limit: int
    far_cost: int
    """Whatever costs more than this is far out of reach."""
    finished: Array
    """By directed edge, a cost at which its end can be reached, or 0 if none is known."""
    is_decided: Array
    """By edge, whether all of it is known to be near, or it has been listed as far."""
    is_far_state: Array
    """By state, whether an earlier search has shown that it leads to nothing near."""


def far_stretches(
    scenario: Scenario,
    stretches: Array,
    start_costs: Array,
    is_inward: bool,
    limit: float,
    grid: CellGrid,
) -> Array:
    """Short STRETCH records for the public roads in or near a grid's area that are far away.

    `stretches`, `start_costs` and `is_inward` are those of a `Reach` in this scenario.
    """
    network, weights = scenario.network, scenario.weights
    measure, by_edge, sections = "duration_s", weights.duration_s, weights.sections
    if weights.unit == "m":
        measure, by_edge, sections = "length_m", network.edges.length_m, sections[:0]
    far_cost = limit + min(limit, _MAX_EXCESS_BY_UNIT[weights.unit])
    search = _new_search(network, weights, is_inward, limit, far_cost)
    _note_reached(search, stretches, stretches[measure].copy(), start_costs, weights.per_cost)
    far_edges = _far_edges(scenario, search, grid)
    if not len(far_edges):
        return stretches[:0]

    # An edge may be so long that only a part of it is far away.
    piece_m = max(_MIN_PIECE_M, grid.cell_m / 2)
    pieces = _pieces(network, far_edges["edge"], piece_m)
    whole = stretches_of((2 * far_edges["edge"][:, None] + (0, 1)).ravel())
    whole[measure] = by_edge[whole["edge"] ^ is_inward]
    partial = np.flatnonzero((stretches["start"] > 0) & (start_costs < limit))
    costs = _least_costs(
        pieces,
        np.append(whole, stretches[partial]),
        measure,
        np.append(far_edges["entered"].ravel() / weights.per_cost, start_costs[partial]),
        sections_as_searched(sections, whole["edge"], is_backward=is_inward),
    )
    return np.asarray(pieces[costs > far_cost])


def _new_search(
    network: Network, weights: Weights, is_inward: bool, max_cost: float, far_from: float
) -> _Search:
    turns, arrivals = network.turns, network.arrivals
    if is_inward:
        graph = Graph(turns.first_arc, turns.arc_head, turns.arc_edge, weights.turn, weights.edge)
    else:
        graph = Graph(
            arrivals.first, arrivals.tail, arrivals.edge, weights.arrival_turn, weights.edge
        )
    limit, far_cost = (
        int(min(cost * weights.per_cost, INFINITY // 2)) for cost in (max_cost, far_from)
    )
    # Zeroed memory costs nothing until it is touched.
    finished, is_far_state = np.zeros(len(weights.edge), np.int64), np.zeros(graph.size, bool)
    is_decided = np.zeros(len(network.edges.way), bool)
    return _Search(
        graph,
        weights.turn,
        weights.penalty,
        weights.access.level,
        is_inward,
        limit,
        far_cost,
        finished,
        is_decided,
        is_far_state,
    )


def _far_edges(scenario: Scenario, search: _Search, grid: CellGrid) -> Array:
    """A _FAR_EDGE record for each public edge that may touch a grid's area, and is not near."""
    network, edges = scenario.network, np.empty(len(scenario.network.tree.leaves), np.int64)
    with scenario.engine.workspace() as workspace:
        scratch = workspace.scratch
        count = _list_edges(network, scenario.weights.access, search, grid, scratch.stack, edges)
        far_edges = np.empty(count, _FAR_EDGE)
        return far_edges[: _find_far_edges(scratch, search, edges[:count], far_edges)]


def _pieces(network: Network, edges: Array, max_length_m: float) -> Array:
    """The edges, cut into STRETCH records of equal length."""
    counts = (network.edges.length_m[2 * edges] // max_length_m).astype(int) + 1
    index, count = positions_in_rows(counts), counts.repeat(counts)
    return stretches_of(2 * edges.repeat(counts), index / count, (index + 1) / count)


def _least_costs(
    pieces: Array, stretches: Array, measure: str, start_costs: Array, sections: Array
) -> Array:
    """At what cost each piece is first passed by some stretches, which run to their edges' ends."""
    piece, row = matching_pairs(pieces["edge"] >> 1, stretches["edge"] >> 1)
    middle, stretch = (pieces["start"] + pieces["end"])[piece] / 2, stretches[row]
    edges, starts = stretch["edge"], stretch["start"]
    middle = np.where(edges & 1, 1 - middle, middle)
    to_middle, to_end = (
        shares_between(sections, "duration", edges, starts, ends)
        for ends in (middle, np.ones(len(row)))
    )
    passed = start_costs[row] + stretch[measure] * to_middle / to_end.clip(1e-9)
    costs = np.full(len(pieces), np.inf)
    np.fmin.at(costs, piece[middle >= starts], passed[middle >= starts])
    return costs


@kernel
def _note_reached(
    search: _Search, stretches: Array, costs: Array, start_costs: Array, per_cost: float
) -> None:
    """Fill in `finished` for the stretches that are entered within the limit."""
    for row in range(len(stretches)):
        if start_costs[row] * per_cost < search.limit:
            cost = (start_costs[row] + costs[row]) * per_cost
            _note_finished(search, signed(stretches[row].edge), signed(min(cost, INFINITY)))


@inline
def _note_finished(search: _Search, edge: int, cost: int) -> None:
    """Note a cost at which the end of a directed edge can be reached."""
    if not search.finished[edge] or cost < search.finished[edge]:
        search.finished[edge] = max(1, cost)
    # The end of a very long edge may be near only because an origin lies on it.
    if max(cost, search.graph.edge_weight[edge ^ search.is_inward]) <= search.far_cost:
        search.is_decided[edge >> 1] = True


@kernel
def _list_edges(
    network: Network, access: Access, search: _Search, grid: CellGrid, stack: Array, edges: Array
) -> int:
    """List the public edges whose leaves in the spatial index overlap the area, and count them."""
    tree = network.tree
    stack[0].level, stack[0].index = len(tree.first_box) - 1, 0  # It stands above the root.
    size, count = 1, 0
    while size:
        size -= 1
        level, first = stack[size].level - 1, stack[size].index * FAN_OUT
        boxes = tree.boxes_e7[tree.first_box[level] : tree.first_box[level + 1]]
        for index in range(first, min(first + FAN_OUT, len(boxes))):
            if level == 0:
                edge = signed(tree.leaves[index, 0])
                if _is_in_doubt(access, search, edge) and _overlaps(grid, boxes[index]):
                    edges[count], count = edge, count + 1
            elif _overlaps(grid, boxes[index]):
                stack[size].level, stack[size].index = level, index
                size += 1
    return count


@inline
def _is_in_doubt(access: Access, search: _Search, edge: int) -> bool:
    """Whether an edge is a public road that is not known to be near."""
    if search.is_decided[edge] or access.flags[edge] & _IGNORED_FLAGS:
        return False
    for directed in range(2 * edge, 2 * edge + 2):
        if access.level[directed] < PRIVATE and search.graph.edge_weight[directed] < INFINITY:
            return True
    return False


@inline
def _overlaps(grid: CellGrid, box_e7: Array) -> bool:
    """Whether a box of south, west, north and east may have a cell of the area in it."""
    corner, cell_deg = grid.corner, grid.cell_deg
    south = (box_e7[0] / E7 - corner[0]) / cell_deg[0]
    north = (box_e7[2] / E7 - corner[0]) / cell_deg[0]
    width_deg = box_e7[3] / E7 - box_e7[1] / E7
    west_deg = wrapped_e7(box_e7[1] - corner[1] * E7) / E7
    west, east = west_deg / cell_deg[1], (west_deg + width_deg) / cell_deg[1]
    if width_deg > 90:  # It may reach the grid the other way round the world.
        west, east = 0.0, float(grid.area.shape[1])
    return has_cell(grid.area, south, west, north + 1, east + 1)


@kernel
def _find_far_edges(scratch: Scratch, search: _Search, edges: Array, far_edges: Array) -> int:
    """Write a record for each of the edges that is not near, and count them."""
    network, frontier, count = scratch.network, scratch.search.frontiers[0], 0
    for edge in edges:
        for directed in range(2 * edge, 2 * edge + 2):
            if not search.is_decided[edge]:
                cost = _entry_cost(network, search, frontier, directed)
                far_edges[count].entered[directed & 1] = cost
        if not search.is_decided[edge]:
            search.is_decided[edge] = True
            far_edges[count].edge, count = edge, count + 1
    return count


@inline
def _entry_cost(network: Network, search: _Search, frontier: Frontier, edge: int) -> int:
    """A cost at which a directed edge can be entered, or INFINITY if it is far."""
    weight = search.graph.edge_weight[edge ^ search.is_inward]
    if weight >= INFINITY:
        return signed(INFINITY)
    cost, is_shut_off = _search_back(network, search, frontier, edge, signed(False))
    if cost > search.far_cost and is_shut_off:  # A route would then take a restricted road.
        cost, _ = _search_back(network, search, frontier, edge, signed(True))
    if cost > search.far_cost:
        # What lies close to a far road is far too. This spares its neighbours the same search.
        for state in frontier.reached[: reached_count(frontier)]:
            is_close = 2 * frontier.labels[state].cost <= search.far_cost - search.limit
            search.is_far_state[state] |= is_close
        return signed(INFINITY)
    _note_finished(search, edge, cost + weight)
    return cost


@helper
def _search_back(
    network: Network, search: _Search, frontier: Frontier, edge: int, may_trespass: int
) -> tuple[int, bool]:
    """Dijkstra's search from a directed edge, until the whole edge has proved near.

    Returns a cost at which it can be entered, and whether the search ran out of roads.
    """
    graph, labels = search.graph, frontier.labels
    weight, max_excess = graph.edge_weight[edge ^ search.is_inward], search.far_cost - search.limit
    least_cost, last, is_shut_off = signed(INFINITY), signed(NONE), True
    _seed(network, search, frontier, edge, may_trespass)
    while open_count(frontier) and least_cost + weight > search.far_cost:
        state = pop(frontier)
        # Any other way from the origins would cost the limit, and then at least as much as this.
        if least_cost <= search.far_cost and search.limit + labels[state].cost > least_cost:
            break
        if search.is_far_state[state] or labels[state].cost > max_excess:
            is_shut_off = False
            continue
        for arc in range(signed(graph.first_out[state]), signed(graph.first_out[state + 1])):
            turned = labels[state].cost + _turn_cost(search, graph.turn_weight[arc], may_trespass)
            cost = turned + graph.edge_weight[graph.edge[arc]]
            finished = search.finished[graph.edge[arc] ^ search.is_inward]
            if cost >= INFINITY:
                continue
            # A restricted road may be near only for trips that start on it.
            is_passable = may_trespass or search.level[graph.edge[arc]] == OPEN
            if finished and is_passable and finished + turned < least_cost:
                least_cost, last = finished + turned, state
            if least_cost + weight <= search.far_cost:
                break
            _relax(frontier, signed(graph.head[arc]), cost, state, arc)
    while least_cost <= search.far_cost and labels[last].parent != NONE:
        # The roads on the way need no search of their own.
        arc, last = labels[last].estimate, signed(labels[last].parent)
        passed = signed(graph.edge[arc] ^ search.is_inward)
        _note_finished(search, passed, least_cost - labels[last].cost)
    return least_cost, is_shut_off


@inline
def _seed(
    network: Network, search: _Search, frontier: Frontier, edge: int, may_trespass: int
) -> None:
    """Start a search at the states between a directed edge and the origins."""
    turns, junction, no_item = network.turns, network.edges.head[edge ^ 1], signed(NONE)
    clear(frontier)
    if search.is_inward:
        _relax(frontier, signed(turns.entry_state[edge ^ 1]), signed(0), no_item, no_item)
        return
    for state in range(turns.first_state[junction], turns.first_state[junction + 1]):
        for arc in range(turns.first_arc[state], turns.first_arc[state + 1]):
            if turns.arc_edge[arc] == edge:
                cost = _turn_cost(search, search.turn_weight[arc], may_trespass)
                if cost < INFINITY:
                    _relax(frontier, signed(state), cost, no_item, no_item)


@inline
def _turn_cost(search: _Search, weight: int, may_trespass: int) -> int:
    """The time that a turn takes. One with a penalty counts as banned, unless it may be taken."""
    if weight < search.penalty:
        return weight
    return weight % search.penalty if may_trespass and weight < INFINITY else INFINITY


@inline
def _relax(frontier: Frontier, state: int, cost: int, parent: int, arc: int) -> None:
    """Label a state, if this cost is lower. Its `estimate` holds the arc by which it came."""
    label = frontier.labels[state]
    if label.slot == UNSEEN:
        reach(frontier, state)
    elif label.cost <= cost:
        return
    label.cost, label.parent, label.estimate = cost, parent, arc
    push(frontier, state, cost)
