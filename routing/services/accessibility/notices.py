"""What the figures of `Router.accessibility` leave out, or take for granted."""

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.search.graph import FORWARD
from routing.services.accessibility.catchments import Catchments
from routing.services.accessibility.decay import Curve
from routing.services.assumptions import RIM, rim_points, speed_notices
from routing.services.timed_rule_check import TimedRuleCheck, max_cost_within
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.support.progress import notice


def report_places_off_network(places: SnappedPoints) -> None:
    """The result has no row that could tell of them."""
    if not places.errors:
        return
    first = places.errors[min(places.errors)]
    if len(places.errors) == len(places):  # Zeros would pass for an answer.
        cause = f"None of the places is on the network. The first: {first.cause}"
        raise type(first)(cause, first.hint)
    notice(
        f"Places that are not on the network, and count for nobody: {len(places.errors):,} of "
        f"{len(places):,}. The first: {first}"
    )


def competition_notices(catchments: Catchments, people: Array, demand: Array) -> list[str]:
    """Of the people and the places that take no part. `demand` is by limit and by place."""
    notices = []
    if absent := people[list(catchments.origins.errors)].sum():
        notices.append(
            f"Population that is not on the network: {absent:,.9g} of {people.sum():,.9g}. It "
            "competes for no place, which raises the figures of the others."
        )
    is_unused = demand <= 0
    is_unused[:, list(catchments.places.errors)] = False  # These have a notice already.
    if counts := _counts_by_limit(is_unused, catchments.limits_s):
        notices.append(f"Places that nobody reaches, and that count for nobody: {counts}.")
    return notices


def assumptions(catchments: Catchments, amounts: Array, has_competition: bool) -> list[str]:
    """These take further searches. `amounts` are the places' weights."""
    catchments, notices = catchments._replace(executor=ThreadExecutor()), []
    if counts := _counts_at_rim(catchments):
        notices.append(
            f"Origins that reach {RIM}: {counts}. Their sums lack whatever lies beyond it."
        )
    if has_competition and (counts := _counts_at_rim(catchments.swapped())):
        notices.append(
            f"Places within reach of {RIM}: {counts}. Nobody from beyond it competes for them."
        )
    view = catchments.origins.network_view
    return notices + _timed_rule_notices(catchments, amounts) + speed_notices(view)


def _counts_at_rim(catchments: Catchments) -> str:
    rim, limits_s = rim_points(catchments.context), catchments.limits_s
    if rim is None:
        return ""
    to_rim = catchments._replace(places=rim, decay=Curve.step(limits_s))
    (reached,) = to_rim.sums(np.ones((1, 1, len(rim))))
    return _counts_by_limit(reached > 0, limits_s)


def _counts_by_limit(is_counted: Array, limits_s: Array) -> str:
    """`is_counted` is by limit and by point. The text is empty if none is."""
    return ", ".join(
        f"{row.sum():,} of {len(row):,} within {limit_s / 60:g} min"
        for row, limit_s in zip(is_counted, limits_s, strict=True)
        if row.any()
    )


def _timed_rule_notices(catchments: Catchments, amounts: Array) -> list[str]:
    if catchments.direction != FORWARD:  # The check needs figures for the starts of the trips.
        catchments, amounts = catchments.swapped(), np.ones((1, 1, len(catchments.origins)))

    def figures_of(rules: QueryContext, some_origins: SnappedPoints) -> Array:
        sums = catchments._replace(context=rules, origins=some_origins).sums(amounts)
        return -sums.reshape(-1, len(some_origins)).T

    context, limit_s = catchments.context, catchments.limits_s[-1]
    max_cost = max_cost_within(context, limit_s)
    check = TimedRuleCheck(context, catchments.origins, catchments.places, figures_of, max_cost)
    return check.notices(limit_s)
