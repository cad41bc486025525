"""The fixes at which a trace turns back, which the model must not take for noise.

Few of a dense trace's fixes are scored, and each metre of road costs something. Left at that, the
best path turns back early, or leaves out a short dead end.
"""

from routing.network.shapes import wrapped_e7
from routing.services.matching.candidates import find_candidates
from routing.services.matching.model import RADIUS_SIGMAS, Lattice, distance_from_m, lon_scale_at
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed
from routing.support.sphere import E7

# A trace turns back if it covers this distance twice, in directions that are nearly opposite.
_DEPTH_SIGMAS, _LEAST_COSINE = 2.5, 0.8
# A vehicle has fixes on its way in and out, while a burst of outliers jumps there.
_LONGEST_STEP_SHARE = 0.7
# Fixes may seem a little steadier than they are by chance, so a small weight is not given.
_MIN_WEIGHT, _MAX_WEIGHT = 2.0, 6.0
_EXTRA_FIXES_FOR_NOISE = 6
# Drift is measured on every few fixes, up to this many rows from a turning point.
_DRIFT_ROWS, _DRIFT_STRIDE = 32, 4


@kernel
def weigh_turning_points(fixes: Array) -> None:
    """Raise the `weight` of each fix at which a trace turns back."""
    # Corners are sought in a thinned trace, whose last two fixes are `before` and `corner`.
    before, corner, row = signed(0), signed(0), signed(0)
    while row < len(fixes):
        if fixes[row].is_first:
            before = corner = row
        elif _apart_m(fixes, corner, row) >= _DEPTH_SIGMAS / 2 * fixes[row].sigma_m:
            if before != corner and _cosine_at(fixes, corner, before, row) > 0:
                tip = _furthest_between(fixes, before, row)
                way_in, way_out = _first_away(fixes, tip, -1), _first_away(fixes, tip, 1)
                if way_in + 1 < tip < way_out - 1:
                    _weigh(fixes, way_in, way_out)
                row = corner = max(row, way_out)  # so that a long wait is looked through only once
            before, corner = corner, row
        row += 1


@helper
def discount_drift(lattice: Lattice, tip: int) -> None:
    """Lower the weight of a turning point if the fixes around it stray from the roads.

    Fixes that drift away and back are as steady as those of a vehicle that turns.
    """
    fixes, total_score, count = lattice.fixes, 0.0, 0
    weight, fixes[tip].weight = fixes[tip].weight, 1
    first, last = tip, tip
    while first > tip - _DRIFT_ROWS and not fixes[first].is_first:
        first -= 1
    while last < min(tip + _DRIFT_ROWS, len(fixes) - 1) and not fixes[last + 1].is_first:
        last += 1
    for row in range(first, last + 1, _DRIFT_STRIDE):
        least_score = 0.5 * RADIUS_SIGMAS**2
        for index in range(find_candidates(lattice, fixes[row])):
            least_score = min(
                least_score, lattice.candidates[index].emission_score / fixes[row].weight
            )
        total_score, count = total_score + least_score, count + 1
    # Fixes that are just as accurate as they are said to be have a mean score of a half.
    weight = min(weight, 0.5 * count / max(total_score, 1e-9))
    if weight >= _MIN_WEIGHT:
        fixes[tip].weight = weight


@inline
def _weigh(fixes: Array, way_in: int, way_out: int) -> None:
    """Weigh the furthest fix between two others, if the trace turns back there.

    It counts for as much as the fixes around it are steadier than their accuracy says.
    """
    tip = _furthest_between(fixes, way_in, way_out)
    depth_m = min(_apart_m(fixes, tip, way_in), _apart_m(fixes, tip, way_out))
    last_inside_m = min(_apart_m(fixes, tip, way_in + 1), _apart_m(fixes, tip, way_out - 1))
    if (
        depth_m < _DEPTH_SIGMAS * fixes[tip].sigma_m
        or last_inside_m < (1 - _LONGEST_STEP_SHARE) * depth_m
        or _cosine_at(fixes, tip, way_in, way_out) < _LEAST_COSINE
    ):
        return
    noise_m2 = _noise_m2(fixes, way_in - _EXTRA_FIXES_FOR_NOISE, way_out + _EXTRA_FIXES_FOR_NOISE)
    weight = fixes[tip].sigma_m ** 2 / max(noise_m2, 1.0)
    if weight >= _MIN_WEIGHT:
        fixes[tip].weight = min(weight, _MAX_WEIGHT)


@inline
def _first_away(fixes: Array, tip: int, direction: int) -> int:
    """The nearest row in one direction that is far enough from `tip`, or else its trace's end."""
    row = tip
    while _apart_m(fixes, tip, row) < _DEPTH_SIGMAS * fixes[tip].sigma_m:
        later_row = max(row, row + direction)
        if later_row == len(fixes) or fixes[later_row].is_first:
            break
        row += direction
    return row


@helper
def _furthest_between(fixes: Array, first: int, last: int) -> int:
    """The row between two others whose distances from those have the greatest sum."""
    furthest, most_m = first + 1, 0.0
    for row in range(first + 1, last):
        distance_m = _apart_m(fixes, first, row) + _apart_m(fixes, last, row)
        if distance_m > most_m:
            furthest, most_m = row, distance_m
    return furthest


@inline
def _noise_m2(fixes: Array, first: int, last: int) -> float:
    """The variance of the fixes along one axis, by how far each lies off its neighbours."""
    total_m2, count = 0.0, 0
    for row in range(max(first, 1), min(last + 1, len(fixes) - 1)):
        before, fix, after = fixes[row - 1], fixes[row], fixes[row + 1]
        if not (fix.is_first or after.is_first):
            lon = before.lon + wrapped_e7((after.lon - before.lon) * E7) / E7 / 2
            lat = (before.lat + after.lat) / 2
            total_m2 += distance_from_m(fix, lat, lon, lon_scale_at(fix)) ** 2
            count += 1
    return total_m2 / (3 * count)  # each of two axes adds 1.5 times the variance


@helper
def _cosine_at(fixes: Array, corner: int, first: int, last: int) -> float:
    """The cosine of the angle at one fix between two others, which is 1 where they lie one way."""
    first_m, last_m = _apart_m(fixes, corner, first), _apart_m(fixes, corner, last)
    return (first_m**2 + last_m**2 - _apart_m(fixes, first, last) ** 2) / (2 * first_m * last_m)


@helper
def _apart_m(fixes: Array, row: int, other_row: int) -> float:
    fix, other = fixes[row], fixes[other_row]
    return distance_from_m(fix, other.lat, other.lon, lon_scale_at(fix))
