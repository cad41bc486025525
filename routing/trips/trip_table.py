"""The figures of many trips as a table, with how each departs from what was asked."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.errors import NoRouteError, RoutingError
from routing.languages import Sentence
from routing.network.model import IMPORTED_PROFILE, Network
from routing.place import Place, Waypoint
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.waypoints import without_approach
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas

RESTRICTED_NOTICE = Sentence(
    "The route passes through a private or destination-only road, or one that is closed at times, "
    "because no other leads there."
)


class _Verdict(NamedTuple):
    status: str
    reason: str
    moved: bool


def no_route_error(
    opening: str,
    network: Network,
    has_closures: bool,
    origin_is_closed: bool = False,
    target_is_closed: bool = False,
) -> NoRouteError:
    """The error for a trip without a route. `opening` is such as "No route from A to B"."""
    if origin_is_closed or target_is_closed:
        end = "origin" if origin_is_closed else "target"
        return NoRouteError(f"{opening}: the {end} lies on a road that is closed.")
    if has_closures:
        return NoRouteError(
            f"{opening}: the roads that are closed or avoided may part them.",
            "Close or avoid fewer.",
        )
    if network.about.profile == IMPORTED_PROFILE:
        return NoRouteError(
            f"{opening}: no path of the graph leads there.", "Check the directions of its edges."
        )
    return NoRouteError(
        f"{opening}: no road that is open to the {network.about.profile} profile leads there "
        "within this data.",
        "Try another profile, or a larger extract.",
    )


def trip_frame(
    figures: Array,
    is_restricted: Array,
    origins: SnappedPoints,
    origin_snaps: Array,
    targets: SnappedPoints,
    target_snaps: Array,
    has_closures: bool,
) -> "pandas.DataFrame":
    """A row for each trip, with the columns of `Router.route_many`.

    Args:
        figures: Three rows: the trips' costs, lengths and durations, with NaN for no route.
        is_restricted: By trip, whether it passes through a restricted road.
        origins, targets: The points between which the trips run.
        origin_snaps, target_snaps: By trip, the snaps of those points that it uses.
        has_closures: Whether the user has closed or avoided any road.
    """
    import pandas as pd

    ends = {"origin": (origins, origin_snaps), "target": (targets, target_snaps)}
    columns: dict[str, Any] = dict(zip(("cost", "distance_m", "duration_s"), figures, strict=True))
    for role, (points, snaps) in ends.items():
        columns[f"{role}_snap_m"] = points.distance_m[snaps]

    has_no_route = np.isnan(figures[0])
    is_restricted = is_restricted & ~has_no_route
    verdict_of_trip, verdicts = _distinct_verdicts(
        has_no_route, is_restricted, origins, origin_snaps, targets, target_snaps, has_closures
    )
    statuses, reasons, moved = zip(*verdicts, strict=True)
    columns["moved"] = np.array(moved)[verdict_of_trip]
    columns["restricted"] = is_restricted
    columns["status"] = pd.array(statuses, "str").take(verdict_of_trip)
    columns["reason"] = pd.array(reasons, "str").take(verdict_of_trip)

    for role, (points, snaps) in ends.items():
        may_have_places = isinstance(points.locations, list)
        locations = list(map(without_approach, points.locations)) if may_have_places else []
        if Place in set(map(type, locations)):
            for field in ("label", "precision"):
                texts = pd.array(tuple(getattr(place, field, "") for place in locations), "str")
                columns[f"{role}_{field}"] = texts.take(points.point_of_snap[snaps])
    return pd.DataFrame(columns, copy=False)


def _distinct_verdicts(
    has_no_route: Array,
    is_restricted: Array,
    origins: SnappedPoints,
    origin_snaps: Array,
    targets: SnappedPoints,
    target_snaps: Array,
    has_closures: bool,
) -> tuple[Array, list[_Verdict]]:
    """For each trip an index into a list of verdicts, and that list.

    Texts are made once for each distinct case, of which even a million trips have few.
    """
    outcome_of_origin, origin_outcomes = origins.distinct_outcomes()
    outcome_of_target, target_outcomes = targets.distinct_outcomes()
    is_notable = has_no_route | is_restricted
    is_notable |= (outcome_of_origin > 0)[origin_snaps] | (outcome_of_target > 0)[target_snaps]
    notable = np.flatnonzero(is_notable)
    starts, ends = origin_snaps[notable], target_snaps[notable]
    facts = (
        outcome_of_origin[starts],
        outcome_of_target[ends],
        has_no_route[notable],
        is_restricted[notable],
        origins.is_closed[starts],
        targets.is_closed[ends],
    )
    shape = len(origin_outcomes), len(target_outcomes), 2, 2, 2, 2
    cases, case_of_notable = np.unique(np.ravel_multi_index(facts, shape), return_inverse=True)

    verdicts, network = [_Verdict("ok", "", False)], origins.network_view.network
    facts_by_case = np.transpose(np.unravel_index(cases, shape)).tolist()
    for origin, target, fails, restricted, origin_is_closed, target_is_closed in facts_by_case:
        outcomes = origin_outcomes[origin], target_outcomes[target]
        waypoints = [outcome for outcome in outcomes if isinstance(outcome, Waypoint)]
        error = next((outcome for outcome in outcomes if isinstance(outcome, RoutingError)), None)
        if fails and not error:
            error = no_route_error(
                "No route", network, has_closures, origin_is_closed, target_is_closed
            )
        notices = [text for point in waypoints for text in point.notices]
        if restricted:
            notices.append(RESTRICTED_NOTICE)
        status, reason = (error.status, str(error)) if error else ("ok", " ".join(notices))
        verdicts.append(_Verdict(status, reason, any(point.moved for point in waypoints)))
    verdict_of_trip = np.zeros(len(has_no_route), int)
    verdict_of_trip[notable] = case_of_notable + 1
    return verdict_of_trip, verdicts
