"""New speeds and closures beside OSRM's multi-level Dijkstra (MLD), for cars.

python -m benchmarks.changes FILE
"""

import contextlib
import itertools
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import osmium
import osrm

from benchmarks.common import (
    build_osrm,
    median_s,
    osrm_tool,
    random_points,
    random_trips,
    run_measured,
    run_python,
    seconds,
    show,
    side_by_side,
)
from routing import NoRouteError, Router

TRIPS, TABLE_SIDE, GRID_SIDE = 3000, 1000, 80


def main(source: Path) -> None:
    router = Router.from_file(source)
    router.prepare("cch")
    print(f"{source.name}: {router.network.turns.state_count:,} states")
    with tempfile.TemporaryDirectory() as folder:
        dataset, peer_s, _ = build_osrm(source, Path(folder), "partition")
        code = f"import routing; routing.Router.from_file({str(source)!r}).prepare('cch')"
        ours_s = statistics.median(run_python(code, cold=True)[0] for _ in range(3))
        show("File to cch, whole process", ours_s, "extract + partition", peer_s)
        # OSRM is spared reading a file of speeds, and we are not spared taking in a Series.
        peer_s = statistics.median(
            run_measured([osrm_tool("customize"), dataset])[0] for _ in range(3)
        )
        peer = osrm.OSRM(storage_config=str(dataset), use_shared_memory=False, algorithm="MLD")
        speeds(router, peer, peer_s)
        closures(router, peer)
        grid(Path(folder, "grid.osm.pbf"), router)


def speeds(router: Router, peer: osrm.OSRM, customize_s: float) -> None:
    edges, trips = router.edges(), random_trips(router, TRIPS)
    speeds_kph = edges["speed_kph"] * np.random.default_rng(0).uniform(0.3, 1.2, len(edges))
    first_s = median_s(lambda: router.with_changes(speed_kph=speeds_kph).route(*trips[0], "cch"))
    show("New speeds for every edge, to an answer", first_s, "osrm-customize", customize_s)

    changed = router.with_changes(speed_kph=speeds_kph)

    def theirs(origin, target):
        asked = osrm.RouteParameters(coordinates=[origin[::-1], target[::-1]], overview="full")
        with contextlib.suppress(RuntimeError):  # no route
            return peer.Route(asked)["routes"][0]["geometry"]

    times = side_by_side(
        {"ours": lambda *trip: changed.route(*trip).coordinates, "osrm": theirs}, trips
    )
    show("Route with geometry on those speeds", times["ours"], "OSRM MLD Route", times["osrm"])


def closures(router: Router, peer: osrm.OSRM) -> None:
    """Each call closes another way, from the middle of a route, so that none repeats any work."""
    routes = (router.route(*trip).way_ids for trip in random_trips(router, 200, seed=2))
    ways = itertools.cycle(dict.fromkeys(ids[len(ids) // 2] for ids in routes if ids))
    points = random_points(router, 2 * TABLE_SIDE, seed=1)
    asked = osrm.TableParameters(
        coordinates=[(lon, lat) for lat, lon in points.tolist()],
        sources=list(range(TABLE_SIDE)),
        destinations=list(range(TABLE_SIDE, 2 * TABLE_SIDE)),
        annotations=["duration", "distance"],
    )

    def matrix_s(origins, targets):
        return median_s(lambda: router.matrix(origins, targets, close=next(ways)))

    def first_route():
        with contextlib.suppress(NoRouteError):
            router.with_changes(close=next(ways)).route(*points[:2], "cch")

    ours_s, peer_s = matrix_s(*np.split(points, 2)), median_s(lambda: peer.Table(asked), runs=3)
    show(f"{TABLE_SIDE} x {TABLE_SIDE} with a closure", ours_s, "OSRM MLD Table", peer_s)
    show(
        "2000 x 4 with a closure",
        matrix_s(points, points[:4]),
        "4 x 2000",
        matrix_s(points[:4], points),
    )
    print(f"One way closed, to an answer by cch: {seconds(median_s(first_route, runs=15))}")


def grid(file: Path, router: Router) -> None:
    with osmium.SimpleWriter(file) as writer:
        ids = np.arange(1, GRID_SIDE**2 + 1).reshape(GRID_SIDE, GRID_SIDE)
        for (row, column), node in np.ndenumerate(ids):
            writer.add_node(osmium.osm.mutable.Node(id=node, location=(column / 1000, row / 1000)))
        for way, nodes in enumerate([*ids.tolist(), *ids.T.tolist()], 1):
            writer.add_way(
                osmium.osm.mutable.Way(id=way, nodes=nodes, tags={"highway": "residential"})
            )
    times_s = [each.prepare("ch").time_s for each in (Router.from_file(file), router)]
    show(
        f"Hierarchy for a {GRID_SIDE} x {GRID_SIDE} street grid",
        times_s[0],
        "this network",
        times_s[1],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
