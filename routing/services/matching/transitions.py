"""One A* search on the turn graph, from all the tokens of a fix to the candidates of a later one.

A label's cost is a score, and its bound the length of its way. The label that a search starts at
has a negative parent, which stands for a *source*: twice the token, plus one after a U-turn.
"""

import numpy as np

from routing.search.frontier import CLOSED, UNSEEN, clear, least_key, open_count, pop, push, reach
from routing.search.graph import INFINITY, NONE
from routing.services.matching.model import (
    RADIUS_SIGMAS,
    Lattice,
    Model,
    apart_m,
    edge_score,
    noise_score,
    shrink_at,
    time_score,
)
from routing.support.jit import helper, inline, signed
from routing.support.sphere import E7

_GRAIN = 1e-4  # of the scores and lengths in labels, which are whole numbers
_FAST_ROAD_SHARE = (
    0.35  # of a street's duration. Faster roads are rare, and the beam allows for them
)
_MOUTH_M = 10.0
_STANDING_NOISE = 0.7  # a standing token has crept to the foremost of its fixes, so lags count less


@inline
def least_score(model: Model, distance_m: float) -> float:
    return distance_m * (model.per_m + _FAST_ROAD_SHARE * model.per_street_m)


@helper
def offer_ways(
    lattice: Lattice,
    earlier: int,
    row: int,
    count: int,
    extra: float,
    longest_m: float,
    best: float,
) -> float:
    """Improve the offers of a row's `count` candidates, by ways from an earlier row's tokens.

    Each way scores `extra` more. Returns the new `best` score, or NaN if there is no room.
    """
    network, frontier, model = lattice.network, lattice.frontier, lattice.model
    turns, fix, shrink = network.turns, lattice.fixes[row], shrink_at(lattice.fixes[row])
    wanted = signed(0)  # a bit for each candidate's edge, which spares most arcs a look at them
    for index in range(count):
        wanted |= signed(1) << (lattice.candidates[index].edge & 63)
        lattice.offered_from[2 * index, 0] = lattice.offered_from[2 * index + 1, 0] = NONE

    clear(frontier)
    layer = lattice.layers[earlier]
    for source in range(2 * layer.first_token, 2 * layer.end_token):
        token, has_turned = lattice.tokens[source >> 1], source & 1
        edge, score = token.edge ^ has_turned, token.score + extra + has_turned * model.u_turn
        if has_turned and not _may_turn(lattice, token):
            continue
        fraction = 1 - token.fraction if has_turned else token.fraction
        state = signed(turns.entry_state[edge] if has_turned else token.state)
        if wanted >> (edge >> 1 & 63) & 1:
            along = _offer_along(lattice, fix, count, source, state, fraction, score, longest_m)
            best = min(best, along)
        score += (1 - fraction) * edge_score(lattice, edge)
        length_m = (1 - fraction) * network.edges.length_m[edge]
        _relax(lattice, fix, shrink, edge, state, -1 - source, score, length_m, longest_m, best)

    while open_count(frontier) and least_key(frontier) * _GRAIN < best + model.beam:
        state = pop(frontier)
        label = frontier.labels[state]
        score, length_m = label.cost * _GRAIN, label.estimate * _GRAIN
        way_back = _edge_into(lattice, state) ^ 1
        for arc in range(signed(turns.first_arc[state]), signed(turns.first_arc[state + 1])):
            edge, head = signed(turns.arc_edge[arc]), signed(turns.arc_head[arc])
            if lattice.edge_weights[edge] >= INFINITY:
                continue
            entered = score + time_score(model, turns.arc_delay_s[arc])
            entered += (edge == way_back) * model.permitted_u_turn
            if wanted >> (edge >> 1 & 63) & 1:
                spare_m = longest_m - length_m
                best = min(best, _offer_entering(lattice, count, state, arc, entered, spare_m))
            passed = entered + edge_score(lattice, edge)
            passed_m = length_m + network.edges.length_m[edge]
            if _relax(lattice, fix, shrink, edge, head, state, passed, passed_m, longest_m, best):
                lattice.arc_into[head] = arc
    return best if _store_ways(lattice, row, count, best + model.beam) else np.nan


@inline
def _edge_into(lattice: Lattice, state: int) -> int:
    parent = lattice.frontier.labels[state].parent
    if parent >= 0:
        return signed(lattice.network.turns.arc_edge[lattice.arc_into[state]])
    source = -1 - parent
    return signed(lattice.tokens[source >> 1].edge ^ (source & 1))


@inline
def _may_turn(lattice: Lattice, token: np.record) -> bool:
    """Not in the mouth of a road, which would be a way round any banned turn."""
    entered_m = token.fraction * lattice.network.edges.length_m[token.edge]
    is_clear = entered_m >= _MOUTH_M or token.fraction == 1
    return bool(is_clear and lattice.edge_weights[token.edge ^ 1] < INFINITY)


@inline
def _relax(
    lattice: Lattice,
    fix: np.record,
    shrink: float,
    edge: int,
    state: int,
    parent: int,
    score: float,
    length_m: float,
    longest_m: float,
    best: float,
) -> bool:
    """Label the state at the end of an edge, if this way is better and may lead to the fix."""
    network, label, cost = lattice.network, lattice.frontier.labels[state], signed(score / _GRAIN)
    if label.slot == CLOSED or (label.slot != UNSEEN and label.cost <= cost):
        return False
    points_e7, junction = network.junctions.points_e7, network.edges.head[edge]
    left_m = apart_m(fix, points_e7[junction, 0] / E7, points_e7[junction, 1] / E7, shrink)
    key = score + least_score(lattice.model, left_m)
    if (
        key > best + lattice.model.beam
        or length_m + left_m > longest_m + RADIUS_SIGMAS * fix.sigma_m
    ):
        return False
    if label.slot == UNSEEN:
        reach(lattice.frontier, state)
    label.cost, label.estimate, label.parent = cost, signed(length_m / _GRAIN), parent
    push(lattice.frontier, state, signed(key / _GRAIN))
    return True


@inline
def _offer_along(
    lattice: Lattice,
    fix: np.record,
    count: int,
    source: int,
    state: int,
    fraction: float,
    score: float,
    longest_m: float,
) -> float:
    """To the candidates on a source's own edge. For one behind it, the vehicle stands still."""
    edge, best = lattice.tokens[source >> 1].edge ^ (source & 1), np.inf
    for index in range(count):
        candidate, slot = lattice.candidates[index], 2 * index + (edge & 1)
        if candidate.edge != edge >> 1:
            continue
        end = 1 - candidate.fraction if edge & 1 else candidate.fraction
        ahead_m = (end - fraction) * lattice.network.edges.length_m[edge]
        if not -2 * RADIUS_SIGMAS * fix.sigma_m <= ahead_m <= longest_m:
            continue
        total, offer = score + candidate.score, lattice.offers[slot]
        if end >= fraction:
            total += (end - fraction) * edge_score(lattice, edge)
        else:
            total += noise_score(fix, _STANDING_NOISE * ahead_m)
        if total < offer.score:
            offer.score, offer.edge, offer.fraction = total, edge, max(end, fraction)
            offer.state, offer.parent, offer.has_turned = state, source >> 1, source & 1
            offer.arc_count, best = 0, min(best, total)
    return best


@inline
def _offer_entering(
    lattice: Lattice, count: int, state: int, arc: int, score: float, spare_m: float
) -> float:
    """To the candidates on the edge of an arc."""
    network, best = lattice.network, np.inf
    edge = signed(network.turns.arc_edge[arc])
    for index in range(count):
        candidate, slot = lattice.candidates[index], 2 * index + (edge & 1)
        if candidate.edge != edge >> 1:
            continue
        end = 1 - candidate.fraction if edge & 1 else candidate.fraction
        offer = lattice.offers[slot]
        total = score + end * edge_score(lattice, edge) + candidate.score
        if total < offer.score and end * network.edges.length_m[edge] <= spare_m:
            offer.score, offer.edge, offer.fraction = total, edge, end
            offer.state, best = network.turns.arc_head[arc], min(best, total)
            lattice.offered_from[slot, 0], lattice.offered_from[slot, 1] = state, arc
    return best


@inline
def _store_ways(lattice: Lattice, row: int, count: int, worst: float) -> bool:
    """Copy the ways that this search offered out of its labels, if there is room."""
    layer, labels = lattice.layers[row], lattice.frontier.labels
    for slot in range(2 * count):
        offer = lattice.offers[slot]
        state, arc = lattice.offered_from[slot, 0], lattice.offered_from[slot, 1]
        if state == NONE or offer.score > worst:
            continue
        offer.first_arc = layer.end_arc
        while True:
            if layer.end_arc == len(lattice.arcs):
                return False
            lattice.arcs[layer.end_arc] = arc
            layer.end_arc += 1
            if labels[state].parent < 0:
                break
            state, arc = labels[state].parent, lattice.arc_into[state]
        source = -1 - labels[state].parent
        offer.parent, offer.has_turned = source >> 1, source & 1
        offer.arc_count = layer.end_arc - offer.first_arc
    return True
