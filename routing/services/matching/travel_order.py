"""The order in which a trace's fixes were made, and which of their times cannot be right."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np
import pandas as pd

from routing.support import sphere
from routing.support.arrays import Array

# Rows are in order if at most this share of their steps go the other way in time.
_MAX_DISORDER = 0.25
# Times that a year of silence parts from most of their trace come from a clock that was not set.
_LONGEST_SILENCE_S, _UNSET_SHARE = 365 * 86_400, 0.25
# Up to so many rows in a run that is out of order are taken for a glitch of the clock.
_FEW_FIXES = 10
# A detour below the first of these is GPS noise, and a step above the second is a jump.
_NOISE_M, _LONGEST_STEP_M = 20, 300
_TOP_SPEED_MPS = 70


def travel_order(fix_trace: Array, points: Array, time_s: Array) -> tuple[Array, Array]:
    """The indexes that sort fixes by trace and then by time, and which times are impossible.

    A fix whose time is missing or impossible stays behind the one before it in its trace.
    """
    order = np.argsort(fix_trace, kind="stable")
    is_impossible = np.zeros(len(order), bool)
    timed = order[~np.isnan(time_s[order])]
    step_s, is_in_trace = np.diff(time_s[timed]), np.diff(fix_trace[timed]) == 0
    is_odd = is_in_trace & ((step_s < 0) | (step_s > _LONGEST_SILENCE_S))
    sorted_trace = fix_trace[order]
    for trace in np.unique(fix_trace[timed[1:][is_odd]]):
        span = slice(*sorted_trace.searchsorted([trace, trace + 1]))
        rows = order[span].copy()
        if _share_falling(time_s[rows]) > 0.5:  # the newest is first, also among equal times
            rows = rows[::-1]
        is_impossible[rows] = _are_impossible(points[rows], time_s[rows])
        trusted_s = np.where(is_impossible[rows], np.nan, time_s[rows])
        last_timed = np.maximum.accumulate(np.where(np.isnan(trusted_s), 0, np.arange(len(rows))))
        sort_keys = np.nan_to_num(trusted_s[last_timed], nan=-np.inf)
        order[span] = rows[np.argsort(sort_keys, kind="stable")]
    is_impossible[order] |= _are_stale(sorted_trace, points.take(order, axis=0), time_s[order])
    return order, is_impossible


def _share_falling(time_s: Array) -> float:
    """The share of the changes of time that go backwards."""
    step_s = np.diff(time_s[~np.isnan(time_s)])
    return float((step_s < 0).sum() / max(1, (step_s != 0).sum()))


def _are_impossible(points: Array, time_s: Array) -> Array:
    """For the fixes of one trace, as they were given, whether each time is impossible."""
    is_impossible = _are_unset(time_s)
    timed = np.flatnonzero(~np.isnan(time_s) & ~is_impossible)
    if 0 < _share_falling(time_s[timed]) <= _MAX_DISORDER:
        is_impossible[timed] = _do_places_contradict(points[timed], time_s[timed])
    return is_impossible


def _are_unset(time_s: Array) -> Array:
    timed = np.argsort(time_s)[: np.count_nonzero(~np.isnan(time_s))]
    period = np.cumsum(np.diff(time_s[timed], prepend=np.nan) > _LONGEST_SILENCE_S)
    fix_counts, is_unset = np.bincount(period), np.zeros(len(time_s), bool)
    is_unset[timed] = fix_counts[period] < _UNSET_SHARE * fix_counts.max()
    return is_unset


def _do_places_contradict(points: Array, time_s: Array) -> Array:
    """For each fix, whether its time is out of order although its place is not.

    A row that was only delivered late lies where its time puts it, and so keeps that time.
    """
    steady = np.flatnonzero(~_are_spikes(time_s))
    in_order = steady[_longest_rising(time_s[steady])]
    is_contradicted = np.zeros(len(time_s), bool)
    # Padding gives the fixes at either end a neighbour, from which no distance is counted.
    neighbours = np.pad(points[in_order], ((1, 1), (0, 0)), constant_values=np.nan)

    def detour_m(slot: Array | int, first: Array, last: Array) -> Array:
        """What it adds to the trace to put a run of fixes before the one in order at `slot`."""
        before, after = neighbours[slot], neighbours[slot + 1]
        legs = (before, first), (last, after), (before, after)
        to_m, from_m, direct_m = (np.nan_to_num(sphere.distance_m(*leg)) for leg in legs)
        return np.asarray(to_m + from_m - direct_m)

    for slot, (before, after) in enumerate(pairwise([-1, *in_order.tolist(), len(time_s)])):
        if after == before + 1:
            continue
        run = slice(before + 1, after)
        run_points, time_slots = points[run], time_s[in_order].searchsorted(time_s[run])
        by_row_m = detour_m(slot, run_points[0], run_points[-1])
        by_time_m = detour_m(time_slots, run_points, run_points).mean()
        if np.ptp(time_slots) == 0:
            by_time_m = min(by_time_m, detour_m(time_slots[0], run_points[0], run_points[-1]))
        # Where both orders fit, a few rows are a glitch, and many are files joined out of order.
        if len(run_points) <= _FEW_FIXES:
            is_contradicted[run] = by_row_m <= by_time_m + _NOISE_M
        else:
            is_contradicted[run] = by_row_m < min(by_time_m - _NOISE_M, _LONGEST_STEP_M)
    return is_contradicted


def _are_spikes(time_s: Array) -> Array:
    """Whether each time is out of order, and also far from those around it.

    Near an end of the trace, order alone cannot tell which of two times is the wrong one.
    """
    window = 2 * _FEW_FIXES + 1
    usual_s = pd.Series(time_s).rolling(window, min_periods=1, center=True).median().to_numpy()
    is_far = np.abs(time_s - usual_s) > window * max(1, np.median(np.abs(np.diff(time_s))))
    is_early = time_s < np.maximum.accumulate(time_s)
    is_late = time_s > np.minimum.accumulate(time_s[::-1])[::-1]
    return np.asarray(is_far & (is_early | is_late))


def _longest_rising(values: Array) -> Array:
    """The indexes of a longest subsequence that never falls, by patience sorting."""
    pile_tops: list[float] = []
    piles = []
    for value in values.tolist():
        pile = bisect_right(pile_tops, value)
        pile_tops[pile : pile + 1] = [value]
        piles.append(pile)
    indexes, wanted_pile = [], len(pile_tops) - 1
    for index in reversed(range(len(values))):
        if piles[index] == wanted_pile:
            indexes.append(index)
            wanted_pile -= 1
    return np.array(indexes[::-1], int)


def _are_stale(fix_trace: Array, points: Array, time_s: Array) -> Array:
    """For fixes in the order of travel, whether each only repeats a place that was long left.

    In a tunnel some receivers report their last place with new times, and then jump to the exit.
    """
    is_in_trace = fix_trace[1:] == fix_trace[:-1]
    is_repeat = np.zeros(len(points), bool)
    is_repeat[1:] = is_in_trace & (np.diff(points[:, 0]) == 0) & (np.diff(points[:, 1]) == 0)
    last = np.flatnonzero(is_repeat[:-1] & ~is_repeat[1:] & is_in_trace)
    if not len(last):
        return np.zeros(len(points), bool)
    first = np.maximum.accumulate(np.where(is_repeat, 0, np.arange(len(points))))
    jump_m = sphere.distance_m(points[last], points[last + 1])
    least_s = (jump_m - _LONGEST_STEP_M) / _TOP_SPEED_MPS
    exit_s = time_s[last + 1]
    is_jump = (exit_s - time_s[last] < least_s) & (least_s < exit_s - time_s[first[last]])
    return np.asarray(is_repeat & np.isin(first, first[last[is_jump]]))
