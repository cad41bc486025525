"""Our durations and OSRM's against real taxi trips.

python -m benchmarks.taxis FILE TRIPS.csv

TRIPS.csv has the columns trip, time (UTC), lat and lon. The profile was tuned on the odd trips.
The speeds by the hour are learnt from those too, and the even ones are held back.
"""

import sys
from pathlib import Path

import numpy as np
import osrm
import pandas as pd

from benchmarks.common import osrm_dataset
from routing import Router
from routing.support.sphere import distance_m

_WAITING_M, _JUMP_M, _SHORTEST_M, _MOST_DETOUR = 30, 700, 1000, 1.3
NIGHT_ENDS_H, RUSH_BEGINS_H = 6, 7
ORIGIN, TARGET = ["lat", "lon"], ["to_lat", "to_lon"]


def real_trips(file: Path) -> pd.DataFrame:
    """Without the waiting at both ends, and without those that jump or are short."""
    rows = []
    for trip, fixes in pd.read_csv(file, parse_dates=["time"]).groupby("trip"):
        points, times = fixes[ORIGIN].to_numpy(), fixes["time"].tolist()
        steps_m = distance_m(points[:-1], points[1:])
        moving = np.flatnonzero(steps_m > _WAITING_M)
        if len(moving) and steps_m.max() <= _JUMP_M:
            start, end = moving[0], moving[-1] + 1
            real = steps_m[start:end].sum(), (times[end] - times[start]).total_seconds()
            rows.append(
                (trip, times[start], times[start].hour, *points[start], *points[end], *real)
            )
    trips = pd.DataFrame(
        rows, columns=["trip", "departure", "hour", *ORIGIN, *TARGET, "real_m", "real_s"]
    )
    return trips[trips["real_m"] >= _SHORTEST_M]


def with_routes(trips: pd.DataFrame, router: Router, peer: osrm.OSRM) -> pd.DataFrame:
    """Without errands, which are much longer than the route."""
    ends = trips[ORIGIN].to_numpy(), trips[TARGET].to_numpy()
    ours = router.route_many(*ends)

    def peer_s(*points: np.ndarray) -> float:
        question = osrm.RouteParameters(coordinates=[tuple(p[::-1].tolist()) for p in points])
        return peer.Route(question)["routes"][0]["duration"]

    trips = trips.assign(ours_s=ours["duration_s"].to_numpy(), osrm_s=list(map(peer_s, *ends)))
    return trips[trips["real_m"].to_numpy() <= _MOST_DETOUR * ours["distance_m"].to_numpy()]


def report(name: str, trips: pd.DataFrame) -> None:
    times_s = trips[["ours_s", "osrm_s"]]
    ratio = times_s.div(trips["real_s"], axis=0).median()
    error_s = times_s.sub(trips["real_s"], axis=0).abs().median()
    print(
        f"{name:22}{len(trips):4} trips; median share of real time: ours {ratio['ours_s']:.2f}, "
        f"OSRM {ratio['osrm_s']:.2f}; median error: ours {error_s['ours_s']:.0f} s, "
        f"OSRM {error_s['osrm_s']:.0f} s ({error_s['ours_s'] / error_s['osrm_s']:.2f})"
    )


def with_learnt_hours(trips: pd.DataFrame, router: Router, traces: Path) -> pd.DataFrame:
    """The even trips, as one router times them that has learnt its hours from the odd ones."""
    fixes, trips = pd.read_csv(traces), trips[trips["trip"] % 2 == 0]
    speeds = router.match(fixes[fixes["trip"] % 2 == 1], by="trip").speeds_kph(by="hour")
    hours = router.with_changes(speed_kph=speeds)
    rows = zip(trips[ORIGIN].to_numpy(), trips[TARGET].to_numpy(), trips["departure"], strict=True)
    return trips.assign(ours_s=[hours.route(a, b, depart_at=at).duration_s for a, b, at in rows])


def main(source: Path, traces: Path) -> None:
    peer = osrm.OSRM(storage_config=str(osrm_dataset(source)), use_shared_memory=False)
    router = Router.from_file(source)
    trips = with_routes(real_trips(traces), router, peer)
    night = trips[trips["hour"] < NIGHT_ENDS_H]
    report("night, tuned on", night[night["trip"] % 2 == 1])
    report("night, held back", night[night["trip"] % 2 == 0])
    report("rush hour", trips[trips["hour"] >= RUSH_BEGINS_H])
    trips = with_learnt_hours(trips, router, traces)
    print("With speeds learnt by the hour, held back:")
    report("night", trips[trips["hour"] < NIGHT_ENDS_H])
    report("rush hour", trips[trips["hour"] >= RUSH_BEGINS_H])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
