"""The figures of many trips as a table, with how each departs from what was asked."""

from typing import Any

import numpy as np

from routing.errors import NoRouteError
from routing.languages import Sentence
from routing.network.model import IMPORTED_PROFILE, Network
from routing.place import Place
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.verdicts import NOTHING_TO_REPORT, Verdict, verdict_columns
from routing.snapping.waypoints import without_approach
from routing.support.arrays import Array

RESTRICTED_NOTICE = Sentence(
    "The route passes through a private or destination-only road, or one that is closed at times, "
    "because no other leads there."
)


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


def trip_columns(
    figures: Array,
    is_restricted: Array,
    origins: SnappedPoints,
    origin_snaps: Array,
    targets: SnappedPoints,
    target_snaps: Array,
    has_closures: bool,
) -> dict[str, Any]:
    """The columns of `Router.route_many`, by their names, with a row for each trip.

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
    columns["moved"] = np.array([verdict.moved for verdict in verdicts])[verdict_of_trip]
    columns["restricted"] = is_restricted
    columns["status"], columns["reason"] = verdict_columns(verdicts, verdict_of_trip)

    for role, (points, snaps) in ends.items():
        may_have_places = isinstance(points.locations, list)
        locations = list(map(without_approach, points.locations)) if may_have_places else []
        if Place in set(map(type, locations)):
            for field in ("label", "precision"):
                texts = pd.array(tuple(getattr(place, field, "") for place in locations), "str")
                columns[f"{role}_{field}"] = texts.take(points.point_of_snap[snaps])
    return columns


def _distinct_verdicts(
    has_no_route: Array,
    is_restricted: Array,
    origins: SnappedPoints,
    origin_snaps: Array,
    targets: SnappedPoints,
    target_snaps: Array,
    has_closures: bool,
) -> tuple[Array, list[Verdict]]:
    """For each trip an index into a list of verdicts, and that list.

    Texts are made once for each distinct case, of which even a million trips have few.
    """
    verdict_of_origin, origin_verdicts = origins.distinct_verdicts()
    verdict_of_target, target_verdicts = targets.distinct_verdicts()
    is_notable = has_no_route | is_restricted
    if verdict_of_origin.any() or verdict_of_target.any():
        is_notable |= (verdict_of_origin > 0)[origin_snaps] | (verdict_of_target > 0)[target_snaps]
    notable = np.flatnonzero(is_notable)
    starts, ends = origin_snaps[notable], target_snaps[notable]
    facts = (
        verdict_of_origin[starts],
        verdict_of_target[ends],
        has_no_route[notable],
        is_restricted[notable],
        origins.is_closed[starts],
        targets.is_closed[ends],
    )
    shape = len(origin_verdicts), len(target_verdicts), 2, 2, 2, 2
    cases, case_of_notable = np.unique(np.ravel_multi_index(facts, shape), return_inverse=True)

    verdicts, network = [NOTHING_TO_REPORT], origins.network_view.network
    facts_by_case = np.transpose(np.unravel_index(cases, shape)).tolist()
    for origin, target, fails, restricted, origin_is_closed, target_is_closed in facts_by_case:
        of_ends = origin_verdicts[origin], target_verdicts[target]
        moved = any(verdict.moved for verdict in of_ends)
        if failures := [verdict for verdict in of_ends if verdict.status != "ok"]:
            verdicts.append(failures[0]._replace(moved=moved))
        elif fails:
            error = no_route_error(
                "No route", network, has_closures, origin_is_closed, target_is_closed
            )
            verdicts.append(Verdict(error.status, str(error), moved))
        else:
            notices = [verdict.reason for verdict in of_ends if verdict.reason]
            if restricted:
                notices.append(RESTRICTED_NOTICE)
            verdicts.append(Verdict("ok", " ".join(notices), moved))
    verdict_of_trip = np.zeros(len(has_no_route), np.min_scalar_type(len(verdicts)))
    verdict_of_trip[notable] = case_of_notable + 1
    return verdict_of_trip, verdicts
