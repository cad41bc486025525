"""Delivery plans beside VROOM's, by way of pyvroom, on the same matrix.

python -m benchmarks.fleets FILE [STOPS ...] [--seed FIRST] [--days COUNT]

The days have windows, shifts, a break and two capacities. VROOM searches at its highest level on
one thread, and its time is that of solving alone. Ours is the whole of `Router.tour`, with its
matrix and routes.

VROOM minimises driving, and makes every driver stay for the break. So its orders are also shown as
`Router.tour` times them, by the rules that our own plans have.

By default there are six days of 120 stops and one of 500, for which VROOM alone needs two minutes.
The search was tuned on seeds below 20, so the default seeds begin at 100.
"""

import argparse
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import vroom

from benchmarks.common import random_points
from routing import Break, Router, Tour, Vehicle

DAYS_BY_SIZE = {120: 6, 500: 1}
STOPS_PER_VAN = 24, 30, 40  # The days take turns with these. With the last, not all stops fit.
MIDNIGHT, HOUR_S = datetime(2027, 3, 1), 3600
SHIFT_HOURS, BREAK_HOURS, BREAK_MINUTES = (7, 17), (12, 14), 30
CAPACITY = {"parcels": 90, "kg": 600}


class Day(NamedTuple):
    """The first of the points is the depot, and the others are the rows of the stops."""

    points: np.ndarray
    stops: pd.DataFrame
    van_count: int


class Outcome(NamedTuple):
    working_h: float
    driving_h: float
    left_out: int
    cpu_s: float


def main(source: Path, sizes: list[int], first_seed: int, day_count: int | None) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    our_tour(router, random_day(router, 10, 0))  # This loads PyVRP and the kernels.
    print(f"{source.name}: ours / VROOM's, and in brackets VROOM's orders as we time them")
    print(f"{'stops':>5}{'seed':>5}{'vans':>5}{'working hours':>24}{'driving hours':>16}", end="")
    print(f"{'left out':>10}{'CPU seconds':>16}")
    for size in sizes:
        outcomes = []
        for seed in range(first_seed, first_seed + (day_count or DAYS_BY_SIZE.get(size, 1))):
            day = random_day(router, size, seed)
            start_s = time.process_time()
            tour = our_tour(router, day)
            cpu_s = time.process_time() - start_s
            ours = Outcome(
                tour.working_s / HOUR_S, tour.duration_s / HOUR_S, len(tour.unserved), cpu_s
            )
            peer, orders = vroom_plan(router, day)
            retimed_h = our_tour(router, day, orders).working_s / HOUR_S
            outcomes.append((ours, peer))
            print(
                f"{size:5}{seed:5}{day.van_count:5}{ours.working_h:9.1f} /{peer.working_h:5.1f} "
                f"({retimed_h:5.1f}){ours.driving_h:9.1f} /{peer.driving_h:5.1f}"
                f"{ours.left_out:5} /{peer.left_out:3}{ours.cpu_s:9.1f} /{peer.cpu_s:5.1f}",
                flush=True,
            )
        print_summary(size, outcomes)


def print_summary(size: int, outcomes: list[tuple[Outcome, Outcome]]) -> None:
    """Our figures as a share of VROOM's. A plan that serves more stops has more work to do."""
    ours, peer = (Outcome(*np.transpose(side)) for side in zip(*outcomes, strict=True))
    working = ours.working_h / peer.working_h
    shares = {
        "working hours": working,
        "working hours per stop": working * (size - peer.left_out) / (size - ours.left_out),
        "driving hours": ours.driving_h / peer.driving_h,
        "CPU time": ours.cpu_s / peer.cpu_s,
    }
    for name, share in shares.items():
        mean, worst = share.mean() - 1, share.max() - 1
        print(f"{size} stops, {name}: {mean:+.1%} on average, {worst:+.1%} at worst")
    more, fewer = (ours.left_out > peer.left_out).sum(), (ours.left_out < peer.left_out).sum()
    print(f"{size} stops, days with more left out: {more}, with fewer: {fewer}")


def random_day(router: Router, size: int, seed: int) -> Day:
    """Seven in ten stops have a window of one to three hours."""
    rng = np.random.default_rng([size, seed])
    points = random_points(router, 2 * size, 1000 * size + seed)
    trips = router.route_many(points, np.roll(points, 1, axis=0))
    is_plain = ((trips.status == "ok") & ~trips.moved).to_numpy()
    points = points[is_plain & np.roll(is_plain, -1)][: size + 1]
    opens_s = rng.integers(8, 15, size) * HOUR_S
    closes_s = opens_s + rng.integers(1, 4, size) * HOUR_S
    has_window = rng.random(size) < 0.7
    stops = pd.DataFrame(
        {
            "lat": points[1:, 0],
            "lon": points[1:, 1],
            "earliest": pd.to_timedelta(np.where(has_window, opens_s, 0), "s"),
            "latest": pd.to_timedelta(np.where(has_window, closes_s, 24 * HOUR_S), "s"),
            "service_minutes": rng.integers(3, 9, size),
            "parcels": rng.integers(1, 5, size),
            "kg": rng.integers(1, 31, size),
        }
    )
    return Day(points, stops, -(-size // STOPS_PER_VAN[seed % len(STOPS_PER_VAN)]))


def our_tour(router: Router, day: Day, order: list[list[int]] | None = None) -> Tour:
    leaving, done, *break_times = (timedelta(hours=hour) for hour in SHIFT_HOURS + BREAK_HOURS)
    van = Vehicle(
        tuple(day.points[0]),
        shift=(leaving, done),
        capacity=CAPACITY,
        breaks=[Break(BREAK_MINUTES, *break_times)],
    )
    return router.tour(day.stops, vehicles=[van] * day.van_count, depart_at=MIDNIGHT, order=order)


def vroom_plan(router: Router, day: Day) -> tuple[Outcome, list[list[int]]]:
    """VROOM's figures, and the positions of each van's stops."""
    problem = vroom.Input()
    problem.set_durations_matrix("car", router.matrix(day.points).duration_s.round().astype("u4"))
    shift, break_window = (
        vroom.TimeWindow(first * HOUR_S, last * HOUR_S)
        for first, last in (SHIFT_HOURS, BREAK_HOURS)
    )
    for van in range(day.van_count):
        rest = vroom.Break(van, [break_window], service=60 * BREAK_MINUTES)
        problem.add_vehicle(
            vroom.Vehicle(
                van, 0, 0, capacity=[*CAPACITY.values()], time_window=shift, breaks=[rest]
            )
        )
    for stop in day.stops.itertuples():
        window = vroom.TimeWindow(
            *(int(end.total_seconds()) for end in (stop.earliest, stop.latest))
        )
        problem.add_job(
            vroom.Job(
                stop.Index,
                location=stop.Index + 1,
                default_service=60 * stop.service_minutes,
                delivery=[stop.parcels, stop.kg],
                time_windows=[window],
            )
        )
    start_s = time.process_time()
    solution = problem.solve(exploration_level=5, nb_threads=1)
    cpu_s = time.process_time() - start_s

    rounds = [steps for _, steps in solution.routes.groupby("vehicle_id")]
    working_s = sum(steps.arrival.iloc[-1] - steps.arrival.iloc[0] for steps in rounds)
    orders = [steps.id[steps.type == "job"].astype(int).tolist() for steps in rounds]
    summary = solution.summary
    return Outcome(working_s / HOUR_S, summary.duration / HOUR_S, summary.unassigned, cpu_s), orders


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("stops", type=int, nargs="*", default=list(DAYS_BY_SIZE))
    parser.add_argument("--seed", type=int, default=100, help="that of the first day")
    parser.add_argument("--days", type=int, help="how many of each size")
    arguments = parser.parse_args()
    main(arguments.file, arguments.stops, arguments.seed, arguments.days)
