"""Building beside the real OSRM, and our batches, A* and ALT, for cars with turn costs.

python -m benchmarks.osrm_speed FILE
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import (
    build_osrm,
    median_s,
    random_trips,
    run_python,
    show,
    side_by_side,
)
from routing import Router

TRIPS, SLOW_TRIPS = 5000, 500


def main(source: Path) -> None:
    router = Router.from_file(source)
    router.prepare("ch")
    router.prepare("alt")
    print(f"{source.name}: {router.network.turns.state_count:,} states")

    with tempfile.TemporaryDirectory() as folder:
        _, peer_s, peer_mb = build_osrm(source, Path(folder))
        code = f"import routing; routing.Router.from_file({str(source)!r}).prepare('ch')"
        ours_s, ours_mb = sorted(run_python(code, cold=True) for _ in range(3))[1]
        show("File to hierarchy, whole process", ours_s, "extract + contract", peer_s)
        print(f"  peak memory: {ours_mb:.0f} MB against {peer_mb:.0f} MB")
    routes(router)


def routes(router: Router) -> None:
    def ours(algorithm, origin, target):
        route = router.route(origin, target, algorithm)
        return route.distance_m, route.duration_s, route.coordinates

    trips = random_trips(router, TRIPS)
    times = side_by_side({"ours": partial(ours, "ch")}, trips)
    origins, targets = np.array(trips).transpose(1, 0, 2)
    batch_s = median_s(lambda: router.route_many(origins, targets, geometry=True)) / len(trips)
    show("route_many with geometry, per pair", batch_s, "our single routes", times["ours"])
    jobs = {name: partial(ours, name) for name in ("dijkstra", "astar", "alt")}
    times = side_by_side(jobs, trips[:SLOW_TRIPS])
    show("A*", times["astar"], "our Dijkstra", times["dijkstra"])
    show("ALT", times["alt"], "our Dijkstra", times["dijkstra"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
