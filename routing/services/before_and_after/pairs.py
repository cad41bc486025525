"""Comparing the trips of two flows or assignments, pair by pair."""

import numpy as np
import pandas as pd

from routing.search.graph import NONE
from routing.services.before_and_after import outcomes
from routing.services.before_and_after.locations import matching_points
from routing.services.flows.result import RoutedDemand
from routing.services.origin_figures import Measure, time_measure
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array

_COST, _LENGTH, _DURATION = range(3)
_MIN_SHARE = 1e-9  # Sums of the same floats in another order differ by less than this share.


def compare_pairs(
    before: RoutedDemand, after: RoutedDemand, tolerance_share: float
) -> tuple[pd.DataFrame, Measure, pd.DataFrame, list[str]]:
    """`BeforeAndAfter.pairs`, what its figures measure, `BeforeAndAfter.totals`, and notices.

    A trip whose time changes by no more than `tolerance_share` of it counts as unchanged.
    """
    old_origins, origin_labels = _common_points(before.origins, after.origins, "origin")
    old_targets, target_labels = _common_points(before.targets, after.targets, "target")
    (old, old_figures), (new, new_figures) = before.trips(), after.trips()
    old_keys = old_origins[old.origins] * len(target_labels) + old_targets[old.targets]
    new_keys = new.origins.astype(np.int64) * len(target_labels) + new.targets
    keys, rows = np.unique(np.append(old_keys, new_keys), return_inverse=True)
    # Both arrays are by side first, and by pair last.
    demand, figures = np.zeros((2, len(keys))), np.full((2, 3, len(keys)), np.nan)
    old_rows, new_rows = rows[: len(old_keys)], rows[len(old_keys) :]
    demand[0, old_rows], figures[0][:, old_rows] = old.amounts, old_figures
    demand[1, new_rows], figures[1][:, new_rows] = new.amounts, new_figures

    has_route = ~np.isnan(figures[:, _COST])
    measure, values = time_measure("Time of a trip"), figures[:, _DURATION]
    if np.isnan(values[has_route]).any():
        measure, values = Measure("cost", "Cost of a trip", "units of cost"), figures[:, _COST]
    tolerance = np.fmax(measure.precision, max(tolerance_share, _MIN_SHARE) * values[0])
    outcome = outcomes.outcomes_of(values[0], values[1], tolerance, measure)
    outcome[demand[0] == 0], outcome[demand[1] == 0] = outcomes.ONLY_AFTER, outcomes.ONLY_BEFORE
    origins, targets = np.divmod(keys, max(1, len(target_labels)))
    columns = {
        "origin": origin_labels.take(origins),
        "target": target_labels.take(targets),
        "demand_before": demand[0],
        "demand_after": demand[1],
        "measure": measure.name,
        "before": values[0],
        "after": values[1],
        "difference": values[1] - values[0],
        "outcome": pd.array(outcome, "str"),
    }
    weights = after.view.weights
    assert weights
    # Only the penalty for a restricted road raises the cost of a quicker trip by this much.
    is_restricted = np.diff(figures[:, _COST], axis=0)[0] > weights.penalty / weights.per_cost / 2
    doubtful_count = int((is_restricted & (outcome == outcomes.GAINS)).sum())
    notices = outcomes.doubtful_gain_notices(doubtful_count, "Pairs")
    return pd.DataFrame(columns), measure, _totals(demand, figures, has_route), notices


def _totals(demand: Array, figures: Array, has_route: Array) -> pd.DataFrame:
    is_unrouted = (demand > 0) & ~has_route
    # A trip that is cut off counts on neither side. Otherwise losing it would look like a saving.
    is_counted = has_route & ~is_unrouted.any(axis=0)
    sums = (np.where(is_counted[:, None], figures, 0) * demand[:, None]).sum(axis=2)
    totals = {
        "demand": demand.sum(axis=1),
        "unrouted": (demand * is_unrouted).sum(axis=1),
        "vehicle_hours": sums[:, _DURATION] / 3600,
        "vehicle_km": sums[:, _LENGTH] / 1000,
        "cost": sums[:, _COST],
    }
    return outcomes.totals_table({name: tuple(sides) for name, sides in totals.items()})


def _common_points(
    before: SnappedPoints, after: SnappedPoints, role: str
) -> tuple[Array, pd.Index]:
    """Number the points of both sides: first those after, and then those that are only before.

    Returns the number of each point before, and the label of each number.
    """
    old_points, numbers = matching_points(before, after, role), np.full(len(before), NONE, np.int64)
    numbers[old_points[old_points != NONE]] = np.flatnonzero(old_points != NONE)
    only_before = np.flatnonzero(numbers == NONE)
    numbers[only_before] = len(after) + np.arange(len(only_before))
    labels = pd.Index(after.labels(np.arange(len(after))))
    return numbers, labels.append(pd.Index(before.labels(only_before))) if len(
        only_before
    ) else labels
