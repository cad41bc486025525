"""The forward pass of the Viterbi algorithm: for each fix, the best path to each candidate."""

import math

import numpy as np

from routing.network.shapes import wrapped_e7
from routing.search.graph import INFINITY, NONE
from routing.services.matching.candidates import find_candidates
from routing.services.matching.model import RADIUS_SIGMAS, Lattice, distance_from_m, lon_scale_at
from routing.services.matching.transitions import heuristic, search_transitions
from routing.services.matching.turning_points import discount_drift
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed
from routing.support.sphere import E7

# A fix this near to the last scored one tells of little but noise, so it is not scored.
_CLOSE_SIGMAS = 2.0

# A vehicle is waiting if the mean of its next few fixes lies near the last scored fix, and not far
# from the current one.
_WAITING_FIX_COUNT, _MEAN_TO_SCORED_SIGMAS, _MEAN_TO_CURRENT_SIGMAS = 6, 2.5, 4.0

# A path may pass over a few outliers in a row, or over more if they come in a short burst.
_MAX_OUTLIERS, _MAX_OUTLIERS_IN_BURST, _LONGEST_BURST_S = 2, 10, 30.0

_TOP_SPEED_MPS, _TOWN_SPEED_MPS = 70.0, 15.0
_CLOCK_ERROR_S = 1.0

# A transition may be this many times as long as the straight line, plus a detour.
_CIRCUITY = 1.5
_UNTIMED_DETOUR_M, _LONGEST_DETOUR_M = 500.0, 1000.0

# Without times, an outlier is scored as if the vehicle had been unseen for at most this distance.
_LONGEST_UNSEEN_M = 300.0


@kernel
def fill_layers(lattice: Lattice, start: int, stop: int) -> int:
    """Fill the layers of the fixes from row `start` up to `stop`.

    Returns `stop`, or else the row at which `lattice.hypotheses` or `lattice.arcs` became full.
    """
    fixes, layers = lattice.fixes, lattice.layers
    for row in range(start, stop):
        fix, layer = fixes[row], layers[row]
        layer.best, layer.best_score, layer.outlier_score = NONE, np.inf, 0
        layer.scored_fix = row
        layer.first_hypothesis = layer.end_hypothesis = layers[row - 1].end_hypothesis if row else 0
        layer.end_arc = layers[row - 1].end_arc if row else 0
        if not fix.is_first:
            scored_row = layers[row - 1].scored_fix
            scored_fix = fixes[scored_row]
            step_m = distance_from_m(fix, scored_fix.lat, scored_fix.lon, lon_scale_at(fix))
            if fix.weight > 1:
                discount_drift(lattice, row)
            must_score = fix.weight > 1 or _ends_trace(fixes, row)
            if not must_score and (
                step_m < _CLOSE_SIGMAS * fix.sigma_m or _is_waiting(fixes, row, scored_fix, step_m)
            ):
                layer.scored_fix = scored_row
                continue
            elapsed_s = fix.time_s - fixes[row - 1].time_s
            layer.outlier_score = fix.weight * _outlier_score(lattice, elapsed_s, step_m)
        if not _fill_layer(lattice, row):
            return row
    return stop


@inline
def _ends_trace(fixes: Array, row: int) -> bool:
    return bool(row + 1 == len(fixes) or fixes[row + 1].is_first)


@inline
def _is_waiting(fixes: Array, row: int, scored_fix: np.record, step_m: float) -> bool:
    """Whether a fix is only the noise of a vehicle that is still at the last scored fix.

    Of hundreds of such fixes, the wildest would otherwise be scored, and draw a path to and fro.
    """
    fix = fixes[row]
    if step_m > 2 * _MEAN_TO_CURRENT_SIGMAS * fix.sigma_m:
        return False
    north_deg, east_e7, count = 0.0, 0.0, 0
    while count < _WAITING_FIX_COUNT and not _ends_trace(fixes, row + count):
        count += 1
        north_deg += fixes[row + count].lat - fix.lat
        east_e7 += wrapped_e7((fixes[row + count].lon - fix.lon) * E7)
    lat, lon = fix.lat + north_deg / count, fix.lon + east_e7 / count / E7  # the mean of those
    lon_scale = lon_scale_at(fix)
    return bool(
        distance_from_m(scored_fix, lat, lon, lon_scale) < _MEAN_TO_SCORED_SIGMAS * fix.sigma_m
        and distance_from_m(fix, lat, lon, lon_scale) < _MEAN_TO_CURRENT_SIGMAS * fix.sigma_m
    )


@inline
def _outlier_score(lattice: Lattice, elapsed_s: float, step_m: float) -> float:
    """What a path pays for passing over a fix.

    The longer a vehicle was out of sight, the likelier it is that it did go where the fix says.
    """
    parameters = lattice.parameters
    unseen_m = elapsed_s * _TOWN_SPEED_MPS if elapsed_s > 0 else min(step_m, _LONGEST_UNSEEN_M)
    return parameters.outlier + unseen_m * (parameters.per_m + parameters.per_street_m)


@helper
def _fill_layer(lattice: Lattice, row: int) -> bool:
    """Find the hypotheses of one fix. Returns False if an array of the lattice is full.

    Transitions come from the last scored fix, or from an earlier one if the fixes in between are
    taken for outliers. If there is no transition at all, a new route starts here.
    """
    fixes, layers, parameters = lattice.fixes, lattice.layers, lattice.parameters
    fix, candidate_count = fixes[row], find_candidates(lattice, fixes[row])
    if layers[row].first_hypothesis + 2 * candidate_count > len(lattice.hypotheses):
        return False
    for slot in range(2 * candidate_count):
        lattice.pending[slot].score = np.inf

    best_score, outlier_score, split_score = np.inf, 0.0, np.inf
    earlier_row, lon_scale = row, lon_scale_at(fix)
    for outlier_count in range(_MAX_OUTLIERS_IN_BURST + 1 if candidate_count else 0):
        if fixes[earlier_row].is_first:
            break
        # The vehicle left the earlier scored fix at the last of the fixes that were close to it.
        elapsed_s = fix.time_s - fixes[earlier_row - 1].time_s
        earlier_row = signed(layers[earlier_row - 1].scored_fix)
        if outlier_count > _MAX_OUTLIERS and not elapsed_s <= _LONGEST_BURST_S:
            break
        step_m = distance_from_m(fix, fixes[earlier_row].lat, fixes[earlier_row].lon, lon_scale)
        earlier_score = layers[earlier_row].best_score + outlier_score
        if split_score == np.inf:
            step_score = step_m * (parameters.per_m + parameters.per_street_m)
            split_score = earlier_score + step_score + parameters.split
        unseen_s = fix.time_s - fixes[row - 1].time_s
        longest_m = _longest_transition_m(fix, step_m, elapsed_s, unseen_s)
        if longest_m and earlier_score + heuristic(parameters, step_m) < best_score:
            best_score = search_transitions(
                lattice, earlier_row, row, candidate_count, outlier_score, longest_m, best_score
            )
            if math.isnan(best_score):
                return False
        outlier_score += layers[earlier_row].outlier_score
    if best_score == np.inf:
        start_score = 0.0 if split_score == np.inf else split_score
        best_score = _start_route(lattice, candidate_count, start_score)
    _keep_hypotheses(lattice, row, candidate_count, best_score + parameters.beam)
    return True


@inline
def _longest_transition_m(
    fix: np.record, step_m: float, elapsed_s: float, unseen_s: float
) -> float:
    """How far a vehicle can have gone between two fixes, or 0 if they cannot be joined.

    The fixes are `step_m` and `elapsed_s` apart. Only `unseen_s`, the time since the very last fix,
    allows for a detour. Otherwise a drive down a road that the map forbids would be explained as
    some outliers and a drive round the block. Times that are unknown are NaN.
    """
    noise_m = RADIUS_SIGMAS * fix.sigma_m
    if step_m > fix.longest_step_m:
        return 0.0
    if not elapsed_s > 0:
        return _CIRCUITY * step_m + noise_m + _UNTIMED_DETOUR_M  # type: ignore[no-any-return]
    furthest_m = _TOP_SPEED_MPS * (elapsed_s + _CLOCK_ERROR_S) + noise_m
    detour_s = unseen_s if unseen_s > 0 else elapsed_s
    detour_m = min(_TOWN_SPEED_MPS * detour_s, _LONGEST_DETOUR_M + step_m)
    return min(furthest_m, _CIRCUITY * step_m + noise_m + detour_m) if step_m < furthest_m else 0.0


@inline
def _start_route(lattice: Lattice, candidate_count: int, start_score: float) -> float:
    """Start a hypothesis at each candidate, in each open direction. Returns the best score."""
    best_score = np.inf
    for slot in range(2 * candidate_count):
        candidate, pending = lattice.candidates[slot >> 1], lattice.pending[slot]
        edge = 2 * candidate.edge + (slot & 1)
        if lattice.edge_weights[edge] < INFINITY:
            pending.score, pending.edge = start_score + candidate.emission_score, edge
            pending.fraction = 1 - candidate.fraction if slot & 1 else candidate.fraction
            pending.state, pending.parent = lattice.network.turns.entry_state[edge], NONE
            pending.arc_count, pending.has_u_turn = 0, False
            best_score = min(best_score, pending.score)
    return best_score


@inline
def _keep_hypotheses(lattice: Lattice, row: int, candidate_count: int, worst_score: float) -> None:
    """Move the pending hypotheses that are within the beam into the fix's layer."""
    layer = lattice.layers[row]
    for slot in range(2 * candidate_count):
        pending = lattice.pending[slot]
        if pending.score <= worst_score:
            pending.fix = row
            lattice.hypotheses[layer.end_hypothesis] = pending
            if pending.score < layer.best_score:
                layer.best, layer.best_score = layer.end_hypothesis, pending.score
            layer.end_hypothesis += 1
