"""Building, routing and tables beside the real OSRM, for cars with turn costs.

python -m benchmarks.osrm_speed FILE
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import osrm

from benchmarks.common import (
    build_osrm,
    median_s,
    random_points,
    random_trips,
    run_python,
    show,
    side_by_side,
)
from routing import Router

TRIPS, SLOW_TRIPS, TABLE_SIDE = 5000, 500, 1000


def main(source: Path) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    router.prepare("alt")
    print(f"{source.name}: {router.network.turns.state_count:,} states")

    with tempfile.TemporaryDirectory() as folder:
        dataset, peer_s, peer_mb = build_osrm(source, Path(folder))
        peer = osrm.OSRM(storage_config=str(dataset), use_shared_memory=False, algorithm="CH")
        code = f"import routing; routing.Router.from_file({str(source)!r}).prepare('ch')"
        ours_s, ours_mb = sorted(run_python(code, cold=True) for _ in range(3))[1]
        show("File to hierarchy, whole process", ours_s, "extract + contract", peer_s)
        print(f"  peak memory: {ours_mb:.0f} MB against {peer_mb:.0f} MB")
        routes(router, peer)
        tables(router, peer)


def routes(router: Router, peer: osrm.OSRM) -> None:
    def ours(algorithm, origin, target):
        route = router.route(origin, target, algorithm)
        return route.distance_m, route.duration_s, route.coordinates

    def theirs(origin, target):
        asked = osrm.RouteParameters(coordinates=[origin[::-1], target[::-1]], overview="full")
        try:
            route = peer.Route(asked)["routes"][0]
        except RuntimeError:  # no route
            return None
        return route["distance"], route["duration"], route["geometry"]

    trips = random_trips(router, TRIPS)
    times = side_by_side({"ours": partial(ours, "auto"), "osrm": theirs}, trips)
    show("Route with full geometry", times["ours"], "OSRM Route", times["osrm"])
    origins, targets = np.array(trips).transpose(1, 0, 2)
    batch_s = median_s(lambda: router.route_many(origins, targets, geometry=True)) / len(trips)
    show("route_many with geometry, per pair", batch_s, "our single routes", times["ours"])
    jobs = {name: partial(ours, name) for name in ("dijkstra", "astar", "alt")}
    times = side_by_side(jobs, trips[:SLOW_TRIPS])
    show("A*", times["astar"], "our Dijkstra", times["dijkstra"])
    show("ALT", times["alt"], "our Dijkstra", times["dijkstra"])


def tables(router: Router, peer: osrm.OSRM) -> None:
    points = random_points(router, 2 * TABLE_SIDE, seed=1)
    asked = osrm.TableParameters(
        coordinates=[(lon, lat) for lat, lon in points.tolist()],
        sources=list(range(TABLE_SIDE)),
        destinations=list(range(TABLE_SIDE, 2 * TABLE_SIDE)),
        annotations=["duration", "distance"],
    )
    ours_s = median_s(lambda: router.matrix(points[:TABLE_SIDE], points[TABLE_SIDE:]))
    peer_s = median_s(lambda: peer.Table(asked))
    show(f"{TABLE_SIDE} x {TABLE_SIDE} durations and distances", ours_s, "OSRM Table", peer_s)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
