"""Map matching beside OSRM's: on simulated drives, and for the durations of real taxi trips.

python -m benchmarks.matching FILE [TRIPS.csv]

A drive is OSRM's route through a via point, at OSRM's speeds, seen through Gaussian noise of 10 m
on each axis. Both matchers are told that accuracy. The error is Newson and Krumm's: the length
that a match adds or misses, over the true length. It is measured on the lines alone, so that it
does not depend on either's graph. The model was tuned on Porto, with another seed.

TRIPS.csv is as for benchmarks.taxis. Each rush-hour trip is routed with speeds learnt from the
rush-hour trips of the other nine tenths.
"""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osrm
import pandas as pd
import shapely

from benchmarks import taxis
from benchmarks.common import osrm_dataset, random_points
from routing import Router
from routing.support.sphere import DEGREE_M

_DRIVE_COUNT, _NOISE_M, _INTERVALS_S = 200, 10, (5, 30)
_DRIVE_LIMITS_S = 180, 1800
_SAME_ROAD_M = 1.0  # OSRM rounds coordinates to a tenth of this
_FOLDS, _RUNS = 10, 3


class Drive(NamedTuple):
    points: np.ndarray
    """Rows of lat, lon."""
    time_s: np.ndarray

    def at(self, time_s: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(time_s, self.time_s, axis) for axis in self.points.T])


def drives(router: Router, peer: osrm.OSRM, count: int, seed: int) -> Iterator[Drive]:
    """OSRM's routes through random triples of points, with the time at each of their points."""
    for stops in random_points(router, 300 * count, seed).reshape(-1, 3, 2):
        request = osrm.RouteParameters(
            coordinates=[(lon, lat) for lat, lon in stops.tolist()],
            geometries="geojson",
            overview="full",
            annotations=["duration"],
        )
        try:
            route = peer.Route(request)["routes"][0]
        except RuntimeError:
            continue
        if not _DRIVE_LIMITS_S[0] <= route["duration"] <= _DRIVE_LIMITS_S[1]:
            continue
        steps_s = [step for leg in route["legs"] for step in leg["annotation"]["duration"]]
        points = line_of(route)
        if len(points) == len(steps_s) + 1:
            yield Drive(points, np.cumsum([0, *steps_s]))
            count -= 1
            if not count:
                return


def line_of(route: Any) -> np.ndarray:
    return np.array([list(point) for point in route["geometry"]["coordinates"]])[:, ::-1]


def observe(driven: list[Drive], interval_s: int, seed: int) -> tuple[pd.DataFrame, list[Any]]:
    """The fixes of all drives, and the true line of each between its first fix and its last."""
    rng, tables, truths = np.random.default_rng(seed), [], []
    for trip, drive in enumerate(driven):
        time_s = np.arange(0, drive.time_s[-1], interval_s)
        points = drive.at(time_s)
        truths.append(np.vstack([drive.points[drive.time_s < time_s[-1]], points[-1]]))
        lat, lon = (points + rng.normal(0, _NOISE_M, points.shape) / degree_m(points)).T
        tables.append(pd.DataFrame({"trip": trip, "time": time_s, "lat": lat, "lon": lon}))
    return pd.concat(tables, ignore_index=True), truths


def degree_m(points: np.ndarray) -> np.ndarray:
    """The metres in a degree of latitude and in one of longitude, at the first point."""
    return DEGREE_M * np.array([1, np.cos(np.radians(points[0, 0]))])


def wrong_share(truths: list[np.ndarray], matched: list[list[np.ndarray]]) -> float:
    """The length that the matches add or miss, as a share of the true length."""
    wrong_m = true_m = 0.0
    for truth, lines in zip(truths, matched, strict=True):
        scale = degree_m(truth)
        true_line = shapely.LineString(truth * scale)
        matched_line = shapely.MultiLineString([line * scale for line in lines])
        true_m += true_line.length
        wrong_m += _length_away_m(true_line, matched_line) + _length_away_m(matched_line, true_line)
    return wrong_m / true_m


def _length_away_m(line: Any, other: Any) -> float:
    return float(line.difference(other.buffer(_SAME_ROAD_M, quad_segs=2)).length)


def cpu_s(job: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the least time of all threads together in a few runs."""
    times_s = []
    for _ in range(_RUNS):
        start_s = time.process_time()
        result = job()
        times_s.append(time.process_time() - start_s)
    return result, min(times_s)


def match_ours(router: Router, fixes: pd.DataFrame) -> list[list[np.ndarray]]:
    """The lines of each trip. The time includes making every route, and placing every fix."""
    match = router.match(fixes, accuracy_m=_NOISE_M, by="trip")
    lines: list[list[np.ndarray]] = [[] for _ in range(fixes["trip"].nunique())]
    for trip, route in zip(match.summary["trip"], match.routes, strict=True):
        lines[trip].append(route.coordinates)
    return lines


def match_osrm(peer: osrm.OSRM, fixes: pd.DataFrame) -> tuple[list[list[np.ndarray]], float]:
    """The lines of each trip, and the time of the calls alone."""
    requests = [
        osrm.MatchParameters(
            coordinates=list(zip(trace["lon"], trace["lat"], strict=True)),
            timestamps=trace["time"].astype(int).tolist(),
            radiuses=[float(_NOISE_M)] * len(trace),
            geometries="geojson",
            overview="full",
        )
        for _, trace in fixes.groupby("trip")
    ]

    def ask(request: Any) -> Any:
        try:
            return peer.Match(request)
        except RuntimeError:
            return {"matchings": []}

    replies, time_s = cpu_s(lambda: list(map(ask, requests)))
    return [list(map(line_of, reply["matchings"])) for reply in replies], time_s


def simulated(router: Router, peer: osrm.OSRM, seed: int = 0) -> None:
    """Print both matchers' error and speed, for each interval between fixes."""
    driven = list(drives(router, peer, _DRIVE_COUNT, seed))
    for interval_s in _INTERVALS_S:
        fixes, truths = observe(driven, interval_s, seed)
        ours, ours_s = cpu_s(lambda fixes=fixes: match_ours(router, fixes))
        theirs, theirs_s = match_osrm(peer, fixes)
        wrong, peer_wrong = wrong_share(truths, ours), wrong_share(truths, theirs)
        print(
            f"{len(driven)} drives, a fix every {interval_s:2} s: length wrong {wrong:.2%}, OSRM "
            f"{peer_wrong:.2%} ({wrong / peer_wrong:.2f}); fixes per second of CPU "
            f"{len(fixes) / ours_s:,.0f}, OSRM {len(fixes) / theirs_s:,.0f} "
            f"({theirs_s / ours_s:.1f}x)"
        )


def rush_hour(router: Router, peer: osrm.OSRM, traces: Path) -> None:
    """Print how well the durations of real trips are predicted, before and after learning."""
    trips = taxis.with_routes(taxis.real_trips(traces), router, peer)
    trips = trips[trips["hour"] >= taxis.RUSH_BEGINS_H]
    taxis.report("rush hour, as it is", trips)
    fixes = pd.read_csv(traces, parse_dates=["time"])
    fixes = fixes[fixes.groupby("trip")["time"].transform("min").dt.hour >= taxis.RUSH_BEGINS_H]
    folds = []
    for fold, held_out in trips.groupby(trips["trip"] % _FOLDS):
        others = router.match(fixes[fixes["trip"] % _FOLDS != fold], by="trip")
        rush = router.with_changes(speed_kph=others.speeds_kph())
        routes = rush.route_many(
            held_out[taxis.ORIGIN].to_numpy(), held_out[taxis.TARGET].to_numpy()
        )
        folds.append(held_out.assign(ours_s=routes["duration_s"].to_numpy()))
    taxis.report("with learnt speeds", pd.concat(folds))


def main(source: Path, traces: Path | None = None) -> None:
    peer = osrm.OSRM(storage_config=str(osrm_dataset(source)), use_shared_memory=False)
    router = Router.from_file(source)
    simulated(router, peer)
    if traces:
        rush_hour(router, peer, traces)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
