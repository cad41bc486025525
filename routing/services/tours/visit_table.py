"""The table of `Tour.to_frame`."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.network.local_time import TripTime
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas

    from routing.services.tours.result import Load, Round, Tour, Violation

_FIRST_COLUMNS = {
    "vehicle": "Int64", "vehicle_name": "str", "visit": "Int64", "kind": "str",
    "position": "Int64", "label": "str", "arrival_s": float, "wait_s": float, "departure_s": float,
    "distance_m": float, "duration_s": float,
}  # fmt: skip
_LAST_COLUMNS = {"snap_m": float, "status": "str", "reason": "str"}


def visit_table(
    tour: "Tour",
    departure: TripTime | None,
    unserved_labels: list[str],
    ids_of: Callable[[Array], Any],
) -> "pandas.DataFrame":
    """`ids_of` gives the user's index of the stops at some positions."""
    import pandas as pd

    rows = [row for each in tour.rounds for row in _round_rows(each, tour.violations)]
    rows += [
        stop._asdict() | {"label": label, "kind": "stop"}
        for stop, label in zip(tour.unserved, unserved_labels, strict=True)
    ]
    loads = {
        name: float
        for each in tour.rounds
        if each.load  # This is false only for a single demand of which the round carries nothing.
        for name in load_columns(each.load)
    }
    types = _FIRST_COLUMNS | loads | _LAST_COLUMNS
    if not any(each.name for each in tour.rounds):
        del types["vehicle_name"]
    frame = pd.DataFrame(rows, columns=list(types)).astype(types)
    if departure:
        for name in ("departure", "arrival"):
            elapsed = pd.to_timedelta(frame[f"{name}_s"].round(), "s")
            moments = _by_the_clock(departure, elapsed)
            frame.insert(frame.columns.get_loc("label") + 1, name, moments)

    is_stop = frame["position"].notna().to_numpy()
    ids = pd.Index(ids_of(frame["position"].dropna().to_numpy(np.int64)))
    if is_stop.all():
        return frame.astype({"position": "int64"}).set_axis(ids)
    stop_ids = iter(ids)
    index = [next(stop_ids) if has_id else None for has_id in is_stop]
    return frame.set_axis(pd.Index(index, object, name=ids.name, tupleize_cols=False))


def _by_the_clock(departure: TripTime, elapsed: "pandas.Series") -> "pandas.Series":
    """As `TripTime.shown`, for a column."""
    moments = datetime.fromtimestamp(departure.timestamp, UTC) + elapsed
    local = moments.dt.tz_convert(departure.zone).dt.tz_localize(None)
    if departure.shown_zone is departure.zone:
        return moments.dt.tz_convert(departure.zone)
    return local.dt.tz_localize(departure.shown_zone)


def load_columns(load: "Load") -> dict[str, float]:
    """A load by the names of its columns."""
    if isinstance(load, dict):
        return {f"load_{name}": amount for name, amount in load.items()}
    return {"load": load}


def _round_rows(vehicle_round: "Round", violations: list["Violation"]) -> list[dict[str, Any]]:
    waypoints, legs, rows = vehicle_round.route.waypoints, vehicle_round.route.legs, []
    vehicle = {"vehicle": vehicle_round.vehicle, "vehicle_name": vehicle_round.name}
    violations = [each for each in violations if each.vehicle == vehicle_round.vehicle]
    for number, visit in enumerate(vehicle_round.visits):
        point, kind = waypoints[number], vehicle_round.kinds[number]
        leg_before = legs[number - 1] if number else None
        # The limits of the whole round are told in its last row.
        is_last = number == len(vehicle_round.visits) - 1
        broken = [
            each.reason
            for each in violations
            if (is_last if each.position is None else each.position == visit.position)
        ]
        rows.append(
            {
                **vehicle,
                **visit._asdict(),
                **load_columns(vehicle_round.loads[number]),
                "visit": number,
                "kind": kind,
                "label": point.label,
                "distance_m": leg_before.distance_m if leg_before else 0.0,
                "duration_s": leg_before.duration_s if leg_before else 0.0,
                "snap_m": point.snap_distance_m,
                "status": "violation" if broken else "ok",
                "reason": " ".join([*broken, *point.notices]),
            }
        )
        rows += [vehicle | row for row in _break_rows(vehicle_round, number, point.label)]
    return rows


def _break_rows(vehicle_round: "Round", visit: int, label: str) -> list[dict[str, Any]]:
    """A break's row has no wait, so its arrival is when it begins."""
    no_travel = {"wait_s": 0.0, "distance_m": 0.0, "duration_s": 0.0, "status": "ok", "reason": ""}
    return [
        {"kind": "break", "label": label, "arrival_s": rest.start_s, "departure_s": rest.end_s}
        | no_travel
        for rest in vehicle_round.breaks
        if rest.visit == visit
    ]
