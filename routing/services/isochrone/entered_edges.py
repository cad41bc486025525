"""The kernel that turns the states that a search has settled into the edges that it enters."""

from routing.engine.forced_penalties import ReducedGraph
from routing.engine.scratch import Scratch
from routing.network.model import Network
from routing.network.weights import Weights
from routing.profiles.access import CLOSED
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

# While edges are being listed, this is added to their reduced costs, to keep those above 0.
_OFFSET = 1 << 60


@kernel
def enter_edges(
    scratch: Scratch,
    weights: Weights,
    reduced: ReducedGraph,
    direction: int,
    settled_states: Array,
    limit: int,
    entered: Array,
    edges: Array,
) -> int:
    """List in `edges` the open directed edges next to the settled states, and count them.

    `entered` must be all 0. It gets one more than the weight, without penalties, at which each edge
    is entered, or backward, is left. It stays 0 for a listed edge that no route would use in time.
    """
    graph, labels, network = reduced.graph, scratch.search.frontiers[0].labels, scratch.network
    count, has_negative_costs = signed(0), False
    for state in settled_states:
        cost, potential = labels[state].cost, signed(reduced.potentials[state])
        has_negative_costs |= cost < 0
        for arc in range(graph.first_out[state], graph.first_out[state + 1]):
            edge = signed(graph.edge[arc])
            if graph.turn_weight[arc] < INFINITY and weights.edge[edge] < INFINITY:
                turn = weights.turn[arc] if direction == FORWARD else 0
                entry_cost = cost + turn
                if potential or turn >= weights.penalty:
                    forced = _forced_for_road(network, weights, reduced, direction, edge)
                    entry_cost += (potential - forced) * weights.penalty
                if entry_cost < limit:
                    count = _enter(entered, edges, count, edge, entry_cost)
        # No arc leads into the edge of a state in which trips only start.
        edge = signed(network.turns.state_edge[state])
        if direction == BACKWARD and edge != NONE and _is_open(weights, edge):
            if potential:
                forced = _forced_for_road(network, weights, reduced, direction, edge)
                cost += (potential - forced) * weights.penalty
            if cost < limit:
                count = _enter(entered, edges, count, edge, cost)

    # A route to a road comes from the direction that has the fewer penalties, however slow it is.
    for edge in edges[: count if has_negative_costs else 0]:
        cost, other_cost = entered[edge] - _OFFSET, entered[edge ^ 1] - _OFFSET
        if entered[edge ^ 1] and other_cost // weights.penalty < cost // weights.penalty:
            entered[edge] = 0
    for edge in edges[:count]:
        if entered[edge]:
            cost = entered[edge] - _OFFSET
            entered[edge] = 1 + (cost % weights.penalty if cost < 0 else cost)
    return count


@helper
def _forced_for_road(
    network: Network, weights: Weights, reduced: ReducedGraph, direction: int, edge: int
) -> int:
    """The penalties that are forced for a point on an edge, which either direction may serve."""
    turns, least = network.turns, signed(INFINITY)
    for directed in (edge, edge ^ 1):
        if not _is_open(weights, directed):
            continue
        if direction == BACKWARD:
            least = min(least, signed(reduced.potentials[turns.entry_state[directed]]))
            continue
        tail = network.edges.head[directed ^ 1]
        for state in range(turns.first_state[tail], turns.first_state[tail + 1]):
            for arc in range(turns.first_arc[state], turns.first_arc[state + 1]):
                if turns.arc_edge[arc] == directed and weights.turn[arc] < INFINITY:
                    forced = signed(reduced.potentials[state]) + weights.access.penalties[arc]
                    least = min(least, forced)
    return 0 if least == INFINITY else least


@inline
def _is_open(weights: Weights, edge: int) -> bool:
    return bool(weights.edge[edge] < INFINITY and weights.access.level[edge] < CLOSED)


@inline
def _enter(entered: Array, edges: Array, count: int, edge: int, cost: int) -> int:
    """Returns how many edges are listed, with this one."""
    if entered[edge]:
        entered[edge] = min(entered[edge], cost + _OFFSET)
        return count
    entered[edge], edges[count] = cost + _OFFSET, edge
    return count + 1
