"""The forward pass: for each fix, the best journeys that end at its candidates."""

import math

import numpy as np

from routing.network.shapes import wrapped_e7
from routing.search.graph import INFINITY, NONE
from routing.services.matching.candidates import find_candidates
from routing.services.matching.model import RADIUS_SIGMAS, Lattice, apart_m, shrink_at
from routing.services.matching.transitions import least_score, offer_ways
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed
from routing.support.sphere import E7

_CLOSE_SIGMAS = 2.0  # a fix this near to the last says little but noise about the way between

# In a wait, the middle of the next few fixes is this near to the anchor, and to the fix in hand.
_WAITING_FIXES, _STAYING_SIGMAS, _WAITING_SIGMAS = 6, 2.5, 4.0

# A journey may pass over this many outliers in a row, or more if they take only a moment.
_FEW_OUTLIERS, _MOST_OUTLIERS, _MOMENT_S = 2, 10, 30.0

_TOP_MPS, _TOWN_MPS = 70.0, 15.0
_CLOCK_ERROR_S = 1.0
_WINDING = 1.5  # a way may always be this many times the straight line, and then a detour more
_UNTIMED_DETOUR_M, _LONGEST_DETOUR_M = 500.0, 1000.0
_LONGEST_EXCURSION_M = 300.0


@kernel
def score_fixes(lattice: Lattice, start: int, stop: int) -> int:
    """Fill these rows of the layers. Returns the first that it had no room for, or `stop`."""
    fixes, layers = lattice.fixes, lattice.layers
    for row in range(start, stop):
        fix, layer = fixes[row], layers[row]
        layer.best, layer.anchor, layer.score, layer.skipping = NONE, row, np.inf, 0
        layer.first_token = layer.end_token = layers[row - 1].end_token if row else 0
        layer.end_arc = layers[row - 1].end_arc if row else 0
        if not fix.is_first:
            anchor = layers[row - 1].anchor
            step_m = apart_m(fix, fixes[anchor].lat, fixes[anchor].lon, shrink_at(fix))
            if not _ends_trace(fixes, row) and (
                step_m < _CLOSE_SIGMAS * fix.sigma_m
                or _is_waiting(fixes, row, fixes[anchor], step_m)
            ):
                layer.anchor = anchor
                continue
            layer.skipping = _skipping_score(lattice, fix.time_s - fixes[row - 1].time_s, step_m)
        if not _score_fix(lattice, row):
            return row
    return stop


@inline
def _ends_trace(fixes: Array, row: int) -> bool:
    return bool(row + 1 == len(fixes) or fixes[row + 1].is_first)


@inline
def _is_waiting(fixes: Array, row: int, anchor: np.record, step_m: float) -> bool:
    """Whether a fix is only the noise of a vehicle that stays at its anchor.

    Of hundreds of such fixes, the wildest would otherwise be scored, and draw a path to and fro.
    """
    fix = fixes[row]
    if step_m > 2 * _WAITING_SIGMAS * fix.sigma_m:
        return False
    north_deg, east_e7, count = 0.0, 0.0, 0
    while count < _WAITING_FIXES and not _ends_trace(fixes, row + count):
        count += 1
        north_deg += fixes[row + count].lat - fix.lat
        east_e7 += wrapped_e7((fixes[row + count].lon - fix.lon) * E7)
    lat, lon, shrink = fix.lat + north_deg / count, fix.lon + east_e7 / count / E7, shrink_at(fix)
    return bool(
        apart_m(anchor, lat, lon, shrink) < _STAYING_SIGMAS * fix.sigma_m
        and apart_m(fix, lat, lon, shrink) < _WAITING_SIGMAS * fix.sigma_m
    )


@inline
def _skipping_score(lattice: Lattice, elapsed_s: float, step_m: float) -> float:
    """The longer a vehicle was out of sight, the likelier that it did go where the fix says."""
    model = lattice.model
    excursion_m = elapsed_s * _TOWN_MPS if elapsed_s > 0 else min(step_m, _LONGEST_EXCURSION_M)
    return model.outlier + excursion_m * (model.per_m + model.per_street_m)


@helper
def _score_fix(lattice: Lattice, row: int) -> bool:
    fixes, layers, model = lattice.fixes, lattice.layers, lattice.model
    fix, count = fixes[row], find_candidates(lattice, fixes[row])
    if layers[row].first_token + 2 * count > len(lattice.tokens):
        return False
    for index in range(2 * count):
        lattice.offers[index].score = np.inf

    best, skipping, afresh, earlier, shrink = np.inf, 0.0, np.inf, row, shrink_at(fix)
    for skipped in range(_MOST_OUTLIERS + 1 if count else 0):
        if fixes[earlier].is_first:
            break
        elapsed_s = fix.time_s - fixes[earlier - 1].time_s  # since the vehicle left that anchor
        earlier = signed(layers[earlier - 1].anchor)
        if skipped > _FEW_OUTLIERS and not elapsed_s <= _MOMENT_S:
            break
        step_m = apart_m(fix, fixes[earlier].lat, fixes[earlier].lon, shrink)
        so_far = layers[earlier].score + skipping
        if afresh == np.inf:
            afresh = so_far + step_m * (model.per_m + model.per_street_m) + model.split
        longest_m = _longest_way_m(fix, step_m, elapsed_s, fix.time_s - fixes[row - 1].time_s)
        if longest_m and so_far + least_score(model, step_m) < best:
            best = offer_ways(lattice, earlier, row, count, skipping, longest_m, best)
            if math.isnan(best):
                return False
        skipping += layers[earlier].skipping
    if best == np.inf:
        best = _offer_starts(lattice, count, 0.0 if afresh == np.inf else afresh)
    _keep_offers(lattice, row, count, best + model.beam)
    return True


@inline
def _longest_way_m(fix: np.record, step_m: float, elapsed_s: float, unseen_s: float) -> float:
    """How far a vehicle can have gone between two fixes. 0 if they cannot be joined.

    Only the time since the very last fix, `unseen_s`, allows for a detour. Else a drive down a road
    that the map forbids would become some outliers and a drive round the block.
    """
    noise_m = RADIUS_SIGMAS * fix.sigma_m
    if step_m > fix.longest_step_m:
        return 0.0
    if not elapsed_s > 0:
        return _WINDING * step_m + noise_m + _UNTIMED_DETOUR_M  # type: ignore[no-any-return]
    furthest_m = _TOP_MPS * (elapsed_s + _CLOCK_ERROR_S) + noise_m
    detour_s = unseen_s if unseen_s > 0 else elapsed_s
    detour_m = min(_TOWN_MPS * detour_s, _LONGEST_DETOUR_M + step_m)
    return min(furthest_m, _WINDING * step_m + noise_m + detour_m) if step_m < furthest_m else 0.0


@inline
def _offer_starts(lattice: Lattice, count: int, score: float) -> float:
    """Start a new route at every candidate. Returns the best score."""
    best = np.inf
    for index in range(2 * count):
        candidate, offer = lattice.candidates[index >> 1], lattice.offers[index]
        edge = 2 * candidate.edge + (index & 1)
        if lattice.edge_weights[edge] < INFINITY:
            offer.score, offer.edge = score + candidate.score, edge
            offer.fraction = 1 - candidate.fraction if index & 1 else candidate.fraction
            offer.state, offer.parent = lattice.network.turns.entry_state[edge], NONE
            offer.arc_count, offer.has_turned = 0, False
            best = min(best, offer.score)
    return best


@inline
def _keep_offers(lattice: Lattice, row: int, count: int, worst: float) -> None:
    layer = lattice.layers[row]
    for index in range(2 * count):
        offer = lattice.offers[index]
        if offer.score <= worst:
            offer.fix = row
            lattice.tokens[layer.end_token] = offer
            if offer.score < layer.score:
                layer.best, layer.score = layer.end_token, offer.score
            layer.end_token += 1
