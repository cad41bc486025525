"""Every query beside another checkout of this project, such as the last release.

python -m benchmarks.regressions OTHER_CHECKOUT FILE [WORD ...]

Each checkout runs in a process of its own, and the two take turns. A figure is the best of the
turns, so that other work on the machine matters least. Words choose the queries whose names have
them. Only the public interface is used.
"""

import gc
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

TURNS, MIN_TURN_S = 7, 0.05
_SCATTER_DEG = 0.0002


def queries(source: str) -> dict[str, Callable[[], Callable[[], object]]]:
    """By name, a function that prepares a query and returns it."""
    from routing import Node, Router

    @cache
    def router(profile="car"):
        loaded = Router.from_file(source, profile)
        if profile == "car":
            loaded.prepare("ch")
        return loaded

    def points(count, seed=0, profile="car"):
        rng, junctions = np.random.default_rng(seed), router(profile).network.junctions.points_e7
        near = junctions[rng.integers(len(junctions), size=count)] / 1e7
        return (near + rng.normal(0, _SCATTER_DEG, near.shape)).round(6)

    @cache
    def trips():
        ends = points(400).reshape(-1, 2, 2)
        routable = router().with_changes(avoid="tolls").route_many(ends[:, 0], ends[:, 1])
        return [tuple(map(tuple, trip)) for trip in ends[routable["status"] == "ok"].tolist()]

    def each_trip(ask, count=200):
        return lambda: partial(lambda chosen: [ask(*trip) for trip in chosen], trips()[:count])

    def with_points(ask, *counts, profile="car"):
        return lambda: partial(
            ask, router(profile), *(points(count, count, profile) for count in counts)
        )

    def from_every_junction(ask, count):
        def prepare():
            origins = router("foot").network.junctions.points_e7 / 1e7
            return partial(ask, router("foot"), origins, points(count, 1, "foot"))

        return prepare

    def node_pairs():
        graph = Router.from_networkx(router().to_networkx())
        graph.prepare("ch")
        ids = np.random.default_rng(0).choice(router().network.junctions.ids, (2, 20_000))
        return partial(graph.route_many, *([Node(node) for node in row] for row in ids.tolist()))

    def new_speeds():
        slower = 0.6 * router().edges(geometry=False)["speed_kph"]
        return lambda: router().with_changes(speed_kph=slower).route(*trips()[0])

    def with_new_closure(ask):
        def prepare():
            ways = router().edges(geometry=False)["way_id"].unique()[:1000].tolist()
            return lambda: ask(ways.insert(0, ways.pop()) or ways[:1])

        return prepare

    def routes_with_new_closures():
        """Many trips, since the work for any one of them depends on where the landmarks fall."""
        ways = router().edges(geometry=False)["way_id"].unique()[:100].tolist()
        closures = list(zip(trips(), ways, strict=False))
        return lambda: [router().route(*trip, "alt", close=[way]) for trip, way in closures]

    def match():
        fixes = max((router().route(*trip).coordinates for trip in trips()[:20]), key=len)
        return lambda: router().match(fixes[:300:3]).routes

    return {
        "route, ch": each_trip(lambda *trip: router().route(*trip).coordinates),
        **{
            f"route, {name}": each_trip(
                lambda *trip, name=name: router().route(*trip, name), 100 if name == "alt" else 20
            )
            for name in ("dijkstra", "astar", "alt")
        },
        "route and directions": each_trip(lambda *trip: router().route(*trip).steps),
        "route at a time": each_trip(partial(router().route, depart_at="2027-03-01 08:00")),
        "route avoiding tolls": each_trip(partial(router().route, avoid="tolls"), 100),
        "routes with new closures": routes_with_new_closures,
        "alternatives": each_trip(router().alternatives, 100),
        "new speeds and a route": new_speeds,
        "isochrone": each_trip(lambda origin, _: router().isochrone(origin, 15).polygons, 5),
        "batch of 10,000": with_points(lambda on, ends: on.route_many(ends, ends[::-1]), 10_000),
        "batch with lines": with_points(
            lambda on, ends: on.route_many(ends, ends[::-1], geometry=True), 2000
        ),
        "20,000 node pairs": node_pairs,
        "matrix, 100 x 100": with_points(Router.matrix, 100),
        "matrix, 1000 x 1000": with_points(Router.matrix, 1000, 1001),
        "matrix with a new closure": with_new_closure(
            lambda close: router().matrix(points(1000), close=close)
        ),
        "matrix, 2000 x 4 with a closure": with_new_closure(
            lambda close: router().matrix(points(2000), points(4), close=close)
        ),
        "flows, 100 x 100": with_points(Router.flows, 100),
        "flows, 1000 x 1000": with_points(Router.flows, 1000, 1001),
        "nearest of 100 by car": with_points(partial(Router.nearest_of, k=3), 10_000, 100),
        "nearest of 200 on foot": from_every_junction(partial(Router.nearest_of, k=3), 200),
        "accessibility by car": with_points(Router.accessibility, 10_000, 100),
        **{
            f"accessibility on foot, {count:,}": from_every_junction(Router.accessibility, count)
            for count in (1000, 5000, 20_000)
        },
        "tour of 20": lambda: partial(router().tour, [origin for origin, _ in trips()[:20]]),
        "matching": match,
        "map of an A* search": lambda: (
            lambda: router().route(*trips()[0], "astar", trace=True).map().get_root().render()
        ),
    }


def serve(source: str) -> None:
    """Print the names of the queries, and then time each one whose name comes in."""
    logging.getLogger("routing").setLevel(logging.ERROR)
    available = queries(source)
    print("|".join(available), flush=True)

    @cache
    def prepared(name: str) -> Callable[[], object]:
        query = available[name]()
        query(), query()
        return query

    for line in sys.stdin:
        query, runs = prepared(line.strip()), 0
        gc.collect()
        start_s = time.perf_counter()
        while time.perf_counter() - start_s < MIN_TURN_S:
            query()
            runs += 1
        print((time.perf_counter() - start_s) / runs, flush=True)


def main(other: Path, source: Path, words: list[str]) -> None:
    workers = [
        subprocess.Popen(
            [sys.executable, "-P", __file__, "--serve", source],
            env=os.environ | {"PYTHONPATH": str(checkout)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for checkout in (other, Path(__file__).parents[1])
    ]

    def time_s(worker: subprocess.Popen, name: str) -> float:
        print(name, file=worker.stdin, flush=True)
        return float(worker.stdout.readline())

    names = [worker.stdout.readline().strip().split("|") for worker in workers][-1]
    print(f"{source.name:36}{'other, ms':>12}{'this, ms':>12}{'change':>9}")
    for name in names:
        if not words or any(word in name for word in words):
            turns = [[time_s(worker, name) for worker in workers] for _ in range(TURNS)]
            other_s, this_s = np.min(turns, axis=0)
            figures = f"{other_s * 1000:12.2f}{this_s * 1000:12.2f}{this_s / other_s - 1:+9.0%}"
            print(f"{name:36}{figures}", flush=True)
    for worker in workers:
        worker.communicate()


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve(sys.argv[2])
    else:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3:])
