"""Speeds by the hour, beside OSRM's routes without a time and Valhalla's matrices with one.

python -m benchmarks.hours FILE [memory] [routes] [matrices]

Without further words, all parts run. `benchmarks.taxis` measures the speeds that are learnt.
"""

import contextlib
import gc
import json
import sys
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import osrm
import pandas as pd

from benchmarks.common import (
    median_s,
    osrm_dataset,
    random_points,
    random_trips,
    show,
    side_by_side,
)
from benchmarks.valhalla_speed import valhalla_actor
from routing import NoRouteError, Router

MONDAY = datetime(2027, 3, 1)
TRIPS, WEEK_TRIPS, MATRIX_SIDE, PEER_MATRIX_SIDE = 3000, 500, 300, 50
MOST_SLOWING = 0.7
# By hour, the share of the greatest slowing that a road may have.
TRAFFIC = [0.1] * 6 + [0.4, 0.8, 1, 0.8] + [0.5] * 6 + [0.7, 1, 0.9, 0.6, 0.4, 0.3, 0.2, 0.1]
# The second is the hardest case, since no hour tells anything about the next.
TRAFFIC_BY_NAME = {"Two rush hours": TRAFFIC, "Every hour as bad as the rush": [1] * 24}


def hourly_speeds(
    router: Router, traffic: list[float] = TRAFFIC, *, by_weekday: bool = False
) -> pd.DataFrame:
    """A wide table in which each edge loses a random share of its speed, anew in each hour."""
    usual_kph, rng = router.edges(geometry=False)["speed_kph"], np.random.default_rng(0)
    days = ["Mon ", "Tue ", "Wed ", "Thu ", "Fri ", "Sat ", "Sun "] if by_weekday else [""]
    return pd.DataFrame(
        {
            f"{day}{hour:02}:00": usual_kph
            * (1 - MOST_SLOWING * share * rng.random(len(usual_kph)))
            for day in days
            for hour, share in enumerate(traffic)
        }
    )


def timed_trips(router: Router, count: int, days: int, seed: int) -> list[tuple]:
    seconds = np.random.default_rng(seed).uniform(0, days * 86400, count).round().tolist()
    trips = random_trips(router, count, seed)
    return [(*trip, MONDAY + timedelta(seconds=s)) for trip, s in zip(trips, seconds, strict=True)]


def route(router: Router, origin, target, departure):
    with contextlib.suppress(NoRouteError):
        answer = router.route(origin, target, depart_at=departure)
        return answer.distance_m, answer.duration_s, answer.coordinates


def routes(source: Path, usual: Router) -> None:
    peer = osrm.OSRM(storage_config=str(osrm_dataset(source)), use_shared_memory=False)

    def theirs(origin, target, _):
        asked = osrm.RouteParameters(coordinates=[origin[::-1], target[::-1]], overview="full")
        with contextlib.suppress(RuntimeError):  # no route
            answer = peer.Route(asked)["routes"][0]
            return answer["distance"], answer["duration"], answer["geometry"]

    for name, traffic in TRAFFIC_BY_NAME.items():
        router = usual.with_changes(speed_kph=hourly_speeds(usual, traffic))
        jobs = {"ours": partial(route, router), "osrm": theirs}
        print(name)
        for seed, title in enumerate(
            [f"first {TRIPS:,} routes, with preprocessing", "later routes"]
        ):
            times = side_by_side(jobs, timed_trips(usual, TRIPS, 1, seed))
            show(f"  {title}", times["ours"], "OSRM, without a time", times["osrm"])


def matrices(source: Path, usual: Router) -> None:
    router = usual.with_changes(speed_kph=hourly_speeds(usual))
    points = random_points(router, MATRIX_SIDE, seed=1)
    # Some trips in a large city take over an hour, so this period has six.
    one_period = hourly_speeds(usual)[["08:00"]].rename(columns={"08:00": "06:00-12:00"})
    morning = usual.with_changes(speed_kph=one_period)
    within_s = median_s(lambda: morning.matrix(points, depart_at=MONDAY + timedelta(hours=7)))
    name = f"{MATRIX_SIDE} x {MATRIX_SIDE}"
    show(
        f"{name} within a period",
        within_s,
        "ours without hours",
        median_s(lambda: usual.matrix(points)),
    )

    searches = [usual.route(*trip, "dijkstra").stats for trip in random_trips(usual, 100)]
    state_s = sum(stats.time_s for stats in searches) / sum(stats.settled for stats in searches)
    trees_s = MATRIX_SIDE * usual.network.turns.state_count * state_s
    few, peer = points[:PEER_MATRIX_SIDE], valhalla_actor(source)
    locations = [{"lat": lat, "lon": lon} for lat, lon in few.tolist()]
    asked = {"sources": locations, "targets": locations, "costing": "auto"}
    usual_s = usual.matrix(points).duration_s
    # The later in the trips the speeds change, the further a tree has to grow.
    for share in (0.1, 0.5, 0.9):
        minutes = max(1, round(np.nanquantile(usual_s, share) / 60))
        departure = MONDAY + timedelta(hours=8, minutes=-minutes)
        print(f"Departing {minutes} minutes before the speeds change")
        across = partial(router.matrix, points, depart_at=departure)
        show(f"  {name}", median_s(across, runs=3), "a tree for each origin", trees_s)
        start_s = time.process_time()
        across()
        show("  its CPU time", time.process_time() - start_s, "the same trees", trees_s)
        asked["date_time"] = {"type": 1, "value": departure.isoformat(timespec="minutes")}
        start_s = time.perf_counter()
        peer.matrix(json.dumps(asked))
        peer_s = time.perf_counter() - start_s
        ours_s = median_s(partial(router.matrix, few, depart_at=departure), runs=3)
        show(f"  {len(few)} x {len(few)}", ours_s, "Valhalla, date_time", peer_s)


def resident_mb() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def memory(source: Path, usual: Router) -> None:
    table, trips = hourly_speeds(usual, by_weekday=True), timed_trips(usual, WEEK_TRIPS, 7, 0)
    route(usual, *trips[0])
    before_mb = resident_mb()
    router = usual.with_changes(speed_kph=table)
    print(f"A week of hourly speeds adds {resident_mb() - before_mb:.0f} MB")
    for trip in trips:
        route(router, *trip)
    print(f"  and {resident_mb() - before_mb:.0f} MB after {len(trips):,} routes through the week")


def main(source: Path, words: list[str]) -> None:
    usual = Router.from_file(source)
    usual.prepare("ch")
    print(f"{source.name}: {usual.network.turns.state_count:,} states")
    parts = {"memory": memory, "routes": routes, "matrices": matrices}
    for word in words or parts:
        parts[word](source, usual)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
