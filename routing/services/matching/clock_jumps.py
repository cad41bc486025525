"""Clocks that are set in mid-trace, as when a receiver finds the date or summer time begins.

The fixes on both sides of such a jump keep good time among themselves, so one side can be shifted
to join the other. `travel_order.py` deals with single times that are wrong.
"""

import numpy as np

from routing.services.matching.times.cells import EARLIEST_UNIX_TIME_S, HOUR_S
from routing.support import sphere
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

# So many steps on each side of a jump must be regular, and they say what a usual step is.
_STEPS_BESIDE = 5
# A jump is at least this long, and this many times as long as any step beside it.
_MIN_JUMP_S, _MIN_JUMP_STEPS = 30, 5
# A vehicle is under way if it makes more than this in a step, and goes on so across the jump.
_MOVING_MPS, _MAX_STEP_RATIO = 0.7, 3
# A gap of over a year in which the vehicle moves less than this is a jump, even if it was standing.
_SAME_PLACE_M, _YEAR_S = 300, 365 * DAY_S
_MAX_ZONE_HOURS = 14


def clock_errors_s(fix_trace: Array, points: Array, time_s: Array) -> Array:
    """By fix, in the order of the rows, how far its clock is ahead of its trace's main one."""
    errors_s = np.zeros(len(time_s))
    timed = np.flatnonzero(~np.isnan(time_s))
    timed = timed[np.argsort(fix_trace[timed], kind="stable")]
    traces, time_s = fix_trace[timed], time_s[timed]
    step_s = np.where(np.diff(traces) == 0, np.diff(time_s), np.nan)
    steps, beside = _odd_steps(step_s)
    if not len(steps):
        return errors_s

    def lengths_m(at: Array) -> Array:
        return sphere.distance_m(points[timed[at]], points[timed[at + 1]])

    usual_s = np.median(step_s[beside], axis=1)
    usual_m = np.median(lengths_m(beside.ravel()).reshape(beside.shape), axis=1)
    jump_s, is_certain = _jumps_s(step_s[steps], lengths_m(steps), usual_s, usual_m)
    for trace in np.unique(traces[steps[is_certain]]):
        start, end = traces.searchsorted([trace, trace + 1])
        certain = np.flatnonzero(is_certain & (traces[steps] == trace))
        usual_step_s = np.median(usual_s[certain])
        tolerance_s = 2 * max(1, abs(usual_step_s))
        # A step that undoes a certain jump is one too, though by itself it may look like a stop.
        jumps = start + np.flatnonzero(np.abs(step_s[start : end - 1]) > _MIN_JUMP_S)
        sizes_s = step_s[jumps] - usual_step_s
        is_jump = (np.abs(sizes_s[:, None] + jump_s[certain]) <= tolerance_s).any(axis=1)
        certain_rows = jumps.searchsorted(steps[certain])
        is_jump[certain_rows], sizes_s[certain_rows] = True, jump_s[certain]
        first_fixes = np.append(start, jumps[is_jump] + 1)
        counts = np.diff(first_fixes, append=end)
        offsets_s = np.append(0, sizes_s[is_jump].cumsum())
        is_same_clock = np.abs(offsets_s[:, None] - offsets_s) <= tolerance_s
        is_set = time_s[first_fixes] > EARLIEST_UNIX_TIME_S
        main = np.lexsort((is_same_clock @ counts, is_set))[-1]
        run_errors_s = np.where(is_same_clock[main], 0, offsets_s - offsets_s[main])
        errors_s[timed[start:end]] = run_errors_s.repeat(counts)
    return errors_s


def _odd_steps(step_s: Array) -> tuple[Array, Array]:
    """The long steps that lie among regular ones of their trace, and a row of those for each."""
    size_s = np.abs(step_s)
    steps = 1 + np.flatnonzero(size_s[1:] > np.maximum(_MIN_JUMP_S, _MIN_JUMP_STEPS * size_s[:-1]))
    steps = steps[(steps >= _STEPS_BESIDE) & (steps < len(step_s) - _STEPS_BESIDE)]
    beside = steps[:, None] + np.r_[-_STEPS_BESIDE:0, 1 : _STEPS_BESIDE + 1]
    is_regular = (_MIN_JUMP_STEPS * size_s[beside] < size_s[steps, None]).all(axis=1)
    is_regular &= (step_s[beside] >= 0).all(axis=1) | (step_s[beside] <= 0).all(axis=1)
    return steps[is_regular], beside[is_regular]


def _jumps_s(step_s: Array, step_m: Array, usual_s: Array, usual_m: Array) -> tuple[Array, Array]:
    """By odd step, how far the clock would have jumped, and whether no stop can explain that."""
    jump_s = step_s - usual_s
    hours = np.rint(jump_s / HOUR_S)
    is_whole_hours = np.abs(jump_s - HOUR_S * hours) <= np.abs(usual_s) / 2
    is_whole_hours &= np.abs(hours) <= _MAX_ZONE_HOURS
    is_under_way = (usual_m > _MOVING_MPS * np.abs(usual_s)) & (usual_s != 0)
    is_under_way &= (step_m < _MAX_STEP_RATIO * usual_m) & (usual_m < _MAX_STEP_RATIO * step_m)
    is_certain = is_under_way & (is_whole_hours | (step_s * usual_s < 0))
    is_in_place = step_m < np.maximum(_SAME_PLACE_M, _MAX_STEP_RATIO * usual_m)
    is_certain |= is_in_place & (np.abs(jump_s) > _YEAR_S)
    return np.where(is_whole_hours, HOUR_S * hours, jump_s), is_certain
