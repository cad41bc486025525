"""Where a trace falls silent, and whether the road itself explains that.

A planned route has no points along a straight, and a receiver has none in a tunnel. A trace is
split only at the other gaps, where nothing says which way the vehicle went.
"""

from typing import Any

import numpy as np
import pandas as pd

from routing.engine.context import QueryContext
from routing.profiles.road_flags import FERRY, TUNNEL
from routing.services.matching.matcher import match_fixes
from routing.services.matching.routes import MatchedRoutes
from routing.support import sphere
from routing.support.arrays import Array, joined_ranges, offsets, rows_of_items

# A step between two fixes is a gap if it is this many times its trace's median step, within these
# limits. Steps are measured in seconds where the fixes have times, and otherwise in metres.
_TIMED_GAP_STEPS, _MIN_GAP_S, _MAX_GAP_S = 5, 60, 300
_UNTIMED_GAP_STEPS, _MIN_GAP_M, _MAX_GAP_M = 10, 1000, 5000

# A vehicle that has moved less than this during a gap was parked, so its trace is not split.
_PARKED_WITHIN_M = 100

# No road is sought across a gap that is longer than any tunnel, or that was crossed at a crawl.
_LONGEST_BRIDGED_M, _SLOWEST_BRIDGED_MPS = 30_000, 0.3
# The road across a gap is found from this many fixes on each side, since the nearest may be wild.
_FIXES_BESIDE_GAP = 3

# A road is straight if it is at most this many times as long as the line between its ends.
_STRAIGHT_CIRCUITY = 1.02
# A receiver may take this far to find the satellites again after a tunnel.
_REACQUISITION_M = 500
# A silence that lasts this many times as long as the drive would, and a wait more, hides an errand.
_MAX_SLOWNESS, _WAIT_S = 2, 60


def mark_gaps(
    context: QueryContext, fixes: Array, fix_trace: Array, max_gap_s: float | None
) -> None:
    """Set `is_first` after each gap in time, and `longest_step_m` for each fix without a time.

    A gap in time is certain. What looks like a gap in space may be an outlier, so there the kernels
    decide. A gap that the road explains is left unmarked, unless it is over the user's `max_gap_s`.
    """
    starts_trace = fixes["is_first"].copy()
    step_s = np.where(starts_trace, np.nan, np.diff(fixes["time_s"], prepend=np.nan))
    gap_s: Any = max_gap_s or _MIN_GAP_S
    if max_gap_s is None and (step_s > gap_s).any():
        gap_s = np.clip(_TIMED_GAP_STEPS * _median_step(step_s, fix_trace), _MIN_GAP_S, _MAX_GAP_S)
    after_gap = np.flatnonzero(step_s > gap_s)
    after_gap = after_gap[_steps_into_m(fixes, after_gap) > _PARKED_WITHIN_M]
    fixes["is_first"][after_gap] = True
    if max_gap_s is not None:
        after_gap = after_gap[:0]

    fixes["longest_step_m"] = np.inf
    untimed = np.flatnonzero(~(step_s > 0) & ~starts_trace)
    if len(untimed):
        step_m = np.where(starts_trace, 0, _steps_into_m(fixes, np.arange(len(fixes))))
        gap_m = np.clip(
            _UNTIMED_GAP_STEPS * _median_step(step_m, fix_trace), _MIN_GAP_M, _MAX_GAP_M
        )
        fixes["longest_step_m"][untimed] = gap_m[untimed]
        after_jump = untimed[step_m[untimed] > gap_m[untimed]]
        # The next fixes must not cross the gap either, by taking the first for an outlier.
        next_rows = np.add.outer(after_jump, range(1, _FIXES_BESIDE_GAP)).clip(max=len(fixes) - 1)
        fixes["longest_step_m"][next_rows] = gap_m[next_rows]
        after_gap = np.append(after_gap, after_jump)
    if len(after_gap):
        _bridge_explained_gaps(context, fixes, np.sort(after_gap))


def _steps_into_m(fixes: Array, rows: Array) -> Array:
    before, after = (
        np.column_stack([fixes["lat"][ends], fixes["lon"][ends]]) for ends in (rows - 1, rows)
    )
    return sphere.distance_m(before, after)


def _median_step(steps: Array, step_trace: Array) -> Array:
    """For each step, the median of those in its trace that are above 0, or 0 if none is."""
    positive_steps = pd.Series(np.where(steps > 0, steps, np.nan))
    return np.asarray(positive_steps.groupby(step_trace).transform("median").fillna(0))


def _bridge_explained_gaps(context: QueryContext, fixes: Array, after_gap: Array) -> None:
    """Match the few fixes around each gap on trial, and unmark it if the road found explains it."""
    breaks = np.union1d(np.flatnonzero(fixes["is_first"]), [*after_gap, len(fixes)])
    step_m = _steps_into_m(fixes, after_gap)
    step_s = fixes["time_s"][after_gap] - fixes["time_s"][after_gap - 1]
    after_gap = after_gap[(step_m < _LONGEST_BRIDGED_M) & ~(step_m < _SLOWEST_BRIDGED_MPS * step_s)]
    if not len(after_gap):
        return
    start = np.maximum(after_gap - _FIXES_BESIDE_GAP, breaks[breaks.searchsorted(after_gap) - 1])
    end = np.minimum(after_gap + _FIXES_BESIDE_GAP, breaks[breaks.searchsorted(after_gap) + 1])
    first_trial_fix = offsets(end - start)[:-1]
    trial_fixes = fixes.take(joined_ranges(start, end - start))
    trial_fixes["is_first"], trial_fixes["longest_step_m"] = False, np.inf
    trial_fixes["is_first"][first_trial_fix] = True
    traversals, placements = match_fixes(context, trial_fixes)
    scenario = context.scenario
    matched = MatchedRoutes.of(
        scenario.network_view, scenario.weights, traversals, trial_fixes, placements
    )

    # These are the positions in `matched.fixes` of the first one after each gap.
    matched_rows = np.flatnonzero(placements["traversal"] >= 0)
    after = matched_rows.searchsorted(first_trial_fix + after_gap - start)
    is_joined = ~np.isin(after, matched.first_fix)
    if not is_joined.any():
        return
    is_explained = _does_road_explain(matched, after[is_joined])
    bridged, end = after_gap[is_joined][is_explained], end[is_joined][is_explained]
    fixes["is_first"][bridged] = False
    fixes["longest_step_m"][joined_ranges(bridged, end - bridged)] = np.inf


def _does_road_explain(matched: MatchedRoutes, after: Array) -> Array:
    """For some of the matched fixes, whether the road from the fix before needs none in between."""
    edges, stretches = matched.network_view.network.edges, matched.stretches(matched.traversals)
    edge, length_m = stretches["edge"] >> 1, stretches["length_m"]

    def across_gap(along: Array, at_entry: Array | float = 0) -> Array:
        totals = matched.running_totals(along, at_entry).at_fix
        return np.asarray(totals[after] - totals[after - 1])

    road_m = across_gap(length_m)
    covered_m = across_gap(length_m * (edges.flags[edge] & (TUNNEL | FERRY) > 0))
    is_covered = (covered_m > 0) & (road_m - covered_m <= np.maximum(covered_m, _REACQUISITION_M))
    is_straight = road_m <= _STRAIGHT_CIRCUITY * _steps_into_m(matched.placements, after)
    keeps_to_road = across_gap(np.zeros(len(edge)), np.diff(edges.way[edge], prepend=-1) != 0) == 0

    # The drive may be as slow as the router expects, or as the fixes beside the gap show.
    time_s, travelled_m = matched.fixes["time_s"], matched.running_totals(length_m).at_fix
    route = rows_of_items(matched.first_fix)[after]
    first, last = matched.first_fix[route], matched.first_fix[route + 1] - 1
    gap_s = time_s[after] - time_s[after - 1]
    beside_m = travelled_m[last] - travelled_m[first] - road_m
    beside_s = time_s[last] - time_s[first] - gap_s
    is_moving = beside_m > _SLOWEST_BRIDGED_MPS * beside_s
    at_pace_s = road_m * beside_s / np.where(is_moving, beside_m, np.inf)
    drive_s = np.fmax(across_gap(np.nan_to_num(stretches["duration_s"])), at_pace_s)
    hides_errand = gap_s > _MAX_SLOWNESS * drive_s + _WAIT_S
    return np.asarray(is_covered | ((is_straight | keeps_to_road) & ~hides_errand))
