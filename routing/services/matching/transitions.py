"""The transitions from all the hypotheses of one fix to the candidates of a later fix.

They are found by one A* search on the turn graph. Its labels are those of any other search, but
here a label's `cost` holds a score, and its `estimate` the length of the path to it.

Each hypothesis gives the search two *sources*: number 2 * hypothesis goes straight on, and number
2 * hypothesis + 1 first makes a U-turn. A label that comes straight from a source has the negative
parent -1 - source.

As everywhere, directed edge e runs along undirected edge e >> 1, and against it if e & 1. The
opposite direction is e ^ 1.
"""

import numpy as np

from routing.search.frontier import CLOSED, UNSEEN, clear, least_key, open_count, pop, push, reach
from routing.search.graph import INFINITY, NONE
from routing.services.matching.model import (
    RADIUS_SIGMAS,
    Lattice,
    ModelParameters,
    delay_score,
    distance_from_m,
    edge_score,
    emission_score,
    lon_scale_at,
)
from routing.support.jit import helper, inline, signed
from routing.support.sphere import E7

# Labels hold whole numbers, so they count scores and metres in this unit.
_LABEL_UNIT = 1e-4

# The heuristic supposes that no road takes less than this share of a street's time. Faster roads
# are rare, and the beam is wide enough to allow for them.
_FAST_ROAD_SHARE = 0.35

# A U-turn within this distance of entering a road would be a way round any banned turn.
_NO_U_TURN_WITHIN_M = 10.0

# The hypothesis of a standing vehicle has crept forward to the foremost of its noisy fixes. So
# only this share of the distance by which a later fix lies behind it is scored.
_STANDING_LAG_SHARE = 0.7


@inline
def heuristic(parameters: ModelParameters, distance_m: float) -> float:
    """An optimistic estimate of the transition score for covering a straight-line distance."""
    return distance_m * (parameters.per_m + _FAST_ROAD_SHARE * parameters.per_street_m)


@helper
def search_transitions(
    lattice: Lattice,
    earlier_row: int,
    row: int,
    candidate_count: int,
    outlier_score: float,
    longest_m: float,
    best_score: float,
) -> float:
    """Improve the pending hypotheses of the fix in `row`, by transitions from `earlier_row`.

    Every transition pays `outlier_score` for the fixes that it passes over, and is at most
    `longest_m` long. `best_score` is that of the best pending hypothesis so far.

    Returns the new best score, or NaN if `lattice.arcs` is full.
    """
    network, frontier, parameters = lattice.network, lattice.frontier, lattice.parameters
    turns, fix, lon_scale = network.turns, lattice.fixes[row], lon_scale_at(lattice.fixes[row])
    candidate_bits = signed(0)
    for index in range(candidate_count):
        candidate_bits |= signed(1) << (lattice.candidates[index].edge & 63)
        lattice.pending_entries[2 * index, 0] = lattice.pending_entries[2 * index + 1, 0] = NONE

    # Each source travels to the end of its edge, where the search takes over.
    clear(frontier)
    layer = lattice.layers[earlier_row]
    for source in range(2 * layer.first_hypothesis, 2 * layer.end_hypothesis):
        hypothesis, has_u_turn = lattice.hypotheses[source >> 1], source & 1
        edge, fraction, state = (
            signed(hypothesis.edge),
            hypothesis.fraction,
            signed(hypothesis.state),
        )
        score = hypothesis.score + outlier_score
        if has_u_turn:
            if not _may_turn_back(lattice, hypothesis):
                continue
            edge, fraction, score = edge ^ 1, 1 - fraction, score + parameters.u_turn
            state = signed(turns.entry_state[edge])
        if _may_have_candidate(candidate_bits, edge):
            reached_score = _reach_on_same_edge(
                lattice, fix, candidate_count, source, state, fraction, score, longest_m
            )
            best_score = min(best_score, reached_score)
        score += (1 - fraction) * edge_score(lattice, edge)
        length_m = (1 - fraction) * network.edges.length_m[edge]
        parent = -1 - source
        _relax(lattice, fix, lon_scale, edge, state, parent, score, length_m, longest_m, best_score)

    while open_count(frontier) and least_key(frontier) * _LABEL_UNIT < best_score + parameters.beam:
        state = pop(frontier)
        label = frontier.labels[state]
        score, length_m = label.cost * _LABEL_UNIT, label.estimate * _LABEL_UNIT
        reverse_edge = _edge_into(lattice, state) ^ 1
        for arc in range(signed(turns.first_arc[state]), signed(turns.first_arc[state + 1])):
            edge, head = signed(turns.arc_edge[arc]), signed(turns.arc_head[arc])
            if lattice.edge_weights[edge] >= INFINITY:
                continue
            entry_score = score + delay_score(parameters, turns.arc_delay_s[arc])
            if edge == reverse_edge:
                entry_score += parameters.permitted_u_turn
            if _may_have_candidate(candidate_bits, edge):
                reached_score = _reach_by_arc(
                    lattice, candidate_count, state, arc, entry_score, longest_m - length_m
                )
                best_score = min(best_score, reached_score)
            head_score = entry_score + edge_score(lattice, edge)
            head_m = length_m + network.edges.length_m[edge]
            if _relax(
                lattice,
                fix,
                lon_scale,
                edge,
                head,
                state,
                head_score,
                head_m,
                longest_m,
                best_score,
            ):
                lattice.arc_into[head] = arc
    is_stored = _store_transitions(lattice, row, candidate_count, best_score + parameters.beam)
    return best_score if is_stored else np.nan


@inline
def _may_have_candidate(candidate_bits: int, edge: int) -> bool:
    """A quick test that spares most directed edges a look through the candidates.

    `candidate_bits` has one bit set for each candidate: that of its edge's number, modulo 64.
    """
    return (candidate_bits >> ((edge >> 1) & 63)) & 1 != 0


@inline
def _edge_into(lattice: Lattice, state: int) -> int:
    """The directed edge by which the search reached a state."""
    parent = lattice.frontier.labels[state].parent
    if parent >= 0:
        return signed(lattice.network.turns.arc_edge[lattice.arc_into[state]])
    return _source_edge(lattice, -1 - parent)


@inline
def _source_edge(lattice: Lattice, source: int) -> int:
    """The directed edge on which a source sets out: that of its hypothesis, or the opposite one."""
    return signed(lattice.hypotheses[source >> 1].edge ^ (source & 1))


@inline
def _may_turn_back(lattice: Lattice, hypothesis: np.record) -> bool:
    """Whether the opposite direction is open, and the vehicle has not only just entered."""
    travelled_m = hypothesis.fraction * lattice.network.edges.length_m[hypothesis.edge]
    is_clear_of_junction = travelled_m >= _NO_U_TURN_WITHIN_M or hypothesis.fraction == 1
    return bool(is_clear_of_junction and lattice.edge_weights[hypothesis.edge ^ 1] < INFINITY)


@inline
def _relax(
    lattice: Lattice,
    fix: np.record,
    lon_scale: float,
    edge: int,
    state: int,
    parent: int,
    score: float,
    length_m: float,
    longest_m: float,
    best_score: float,
) -> bool:
    """Label the `state` at the end of `edge`, if this path is better and can still reach the fix.

    Returns whether it did.
    """
    network, label = lattice.network, lattice.frontier.labels[state]
    cost = signed(score / _LABEL_UNIT)
    if label.slot == CLOSED or (label.slot != UNSEEN and label.cost <= cost):
        return False
    points_e7, junction = network.junctions.points_e7, network.edges.head[edge]
    lat, lon = points_e7[junction, 0] / E7, points_e7[junction, 1] / E7
    remaining_m = distance_from_m(fix, lat, lon, lon_scale)
    key = score + heuristic(lattice.parameters, remaining_m)
    if (
        key > best_score + lattice.parameters.beam
        or length_m + remaining_m > longest_m + RADIUS_SIGMAS * fix.sigma_m
    ):
        return False
    if label.slot == UNSEEN:
        reach(lattice.frontier, state)
    label.cost, label.estimate, label.parent = cost, signed(length_m / _LABEL_UNIT), parent
    push(lattice.frontier, state, signed(key / _LABEL_UNIT))
    return True


@inline
def _reach_on_same_edge(
    lattice: Lattice,
    fix: np.record,
    candidate_count: int,
    source: int,
    state: int,
    fraction: float,
    score: float,
    longest_m: float,
) -> float:
    """Improve the pending hypotheses on the edge where a source sets out from `fraction`.

    A candidate that lies a little behind is taken for noise, and the vehicle stands still.
    Returns the best score among those that improved, or infinity.
    """
    edge, best_score = _source_edge(lattice, source), np.inf
    for index in range(candidate_count):
        candidate, slot = lattice.candidates[index], 2 * index + (edge & 1)
        if candidate.edge != edge >> 1:
            continue
        end = 1 - candidate.fraction if edge & 1 else candidate.fraction
        ahead_m = (end - fraction) * lattice.network.edges.length_m[edge]
        if not -2 * RADIUS_SIGMAS * fix.sigma_m <= ahead_m <= longest_m:
            continue
        total, pending = score + candidate.emission_score, lattice.pending[slot]
        if end >= fraction:
            total += (end - fraction) * edge_score(lattice, edge)
        else:
            total += emission_score(fix, _STANDING_LAG_SHARE * ahead_m)
        if total < pending.score:
            pending.score, pending.edge, pending.fraction = total, edge, max(end, fraction)
            pending.state, pending.parent, pending.has_u_turn = state, source >> 1, source & 1
            pending.arc_count = 0
            best_score = min(best_score, total)
    return best_score


@inline
def _reach_by_arc(
    lattice: Lattice, candidate_count: int, state: int, arc: int, score: float, longest_m: float
) -> float:
    """Improve the pending hypotheses within `longest_m` of the start of an arc's edge.

    Returns the best score among those that improved, or infinity.
    """
    network, best_score = lattice.network, np.inf
    edge = signed(network.turns.arc_edge[arc])
    for index in range(candidate_count):
        candidate, slot = lattice.candidates[index], 2 * index + (edge & 1)
        if candidate.edge != edge >> 1:
            continue
        end = 1 - candidate.fraction if edge & 1 else candidate.fraction
        pending = lattice.pending[slot]
        total = score + end * edge_score(lattice, edge) + candidate.emission_score
        if total < pending.score and end * network.edges.length_m[edge] <= longest_m:
            pending.score, pending.edge, pending.fraction = total, edge, end
            pending.state = network.turns.arc_head[arc]
            lattice.pending_entries[slot, 0], lattice.pending_entries[slot, 1] = state, arc
            best_score = min(best_score, total)
    return best_score


@inline
def _store_transitions(
    lattice: Lattice, row: int, candidate_count: int, worst_score: float
) -> bool:
    """Copy the paths that this search found to `lattice.arcs`, before its labels are reused.

    Returns False if that array is full.
    """
    layer, labels = lattice.layers[row], lattice.frontier.labels
    for slot in range(2 * candidate_count):
        pending = lattice.pending[slot]
        state, arc = lattice.pending_entries[slot, 0], lattice.pending_entries[slot, 1]
        if state == NONE or pending.score > worst_score:
            continue
        pending.first_arc = layer.end_arc
        while True:
            if layer.end_arc == len(lattice.arcs):
                return False
            lattice.arcs[layer.end_arc] = arc
            layer.end_arc += 1
            if labels[state].parent < 0:
                break
            state, arc = labels[state].parent, lattice.arc_into[state]
        source = -1 - labels[state].parent
        pending.parent, pending.has_u_turn = source >> 1, source & 1
        pending.arc_count = layer.end_arc - pending.first_arc
    return True
