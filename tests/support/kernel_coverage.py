"""A script that checks that the warm-ups of `routing compile` leave nothing to compile.

It runs the warm-ups, and then every feature on each kind of network. It prints, as JSON, the
kernels that no warm-up reached, and those that were later compiled for further argument types.
"""

import asyncio
import gc
import importlib
import json
import pickle
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import networkx
import numpy as np
import pandas
import shapely

import routing
from routing import Node, Router, cli
from routing.cli.warmup import WARMUPS, warm_up_feature
from routing.engine.methods import EXACT_ALGORITHMS
from routing.server.app import create_app
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools
from routing.support.jit.dispatchers import Kernel
from tests.support.graph_files import write_dimacs, write_tntp

ROOT = Path(__file__).parents[2]
STOPS = [(60.1712, 24.9441), (60.1668, 24.9402), (60.1680, 24.9490)]


def kernels():
    """Every kernel of the package, by its full name."""
    for module in pkgutil.walk_packages(routing.__path__, "routing."):
        if module.name != "routing.__main__":
            importlib.import_module(module.name)
    instances = (instance for instance in gc.get_objects() if type(instance) is Kernel)
    by_name = {
        f"{kernel.py_func.__module__}.{kernel.py_func.__name__}": kernel for kernel in instances
    }
    return {name: kernel for name, kernel in by_name.items() if name.startswith("routing.")}


def use_graph_queries(router, stops):
    """Ask the questions that any graph can answer, even one without coordinates."""
    a, via, b = stops
    router.route_many(stops, b)
    router.matrix(stops)
    router.matrix(stops, [a])
    router.nearest_of(stops * 2, stops * 2, k=2)
    for algorithm in (*EXACT_ALGORITHMS, "weighted"):
        router.route(a, b, algorithm)
        router.route(a, b, algorithm, via=[via], trace=True)
    router.route(a, b, "alt", both_ways=False), router.route(a, b, "astar", both_ways=True)
    router.matrix(stops), router.route_many(stops, b), router.costs_from(a), router.costs_to(b)
    router.alternatives(a, b)
    router.check_heuristic("alt", b)


def use_road_queries(router, stops=STOPS):
    """Ask every question that a road network can answer, with arrays of unusual types too."""
    a, _, b = stops
    router.accessibility(stops, stops, np.ones(3, np.float32), [1, 2], decay="linear")
    router.matrix(stops, max_minutes=3)
    router.accessibility(stops, np.tile(stops, (2000, 1)), minutes=2)
    router.flows(stops * 70, stops[::-1] * 70, np.ones(210, np.int32))
    use_graph_queries(router, stops)
    route = router.route(a, b, trace=True)
    route.map(), route.steps, route.explored, pickle.loads(pickle.dumps(route)).steps
    router.route(a, b, depart_at="2027-03-01 08:00")
    hours = router.with_changes(slow=pandas.DataFrame({"hour": [8], "factor": [2]}))
    for when in {"depart_at": "2027-03-01 07:59:50"}, {"arrive_by": "2027-03-01 08:00:10"}:
        hours.route(a, b, via=stops[:1], **when), hours.matrix(stops * 16, **when)
        hours.isochrone(a, 2, **when), hours.alternatives(a, b, **when)
    closure = pandas.DataFrame({"name": ["Bulevardi"], "hour": [8], "speed_kph": [0]})
    closing, when = router.with_changes(speed_kph=closure), {"arrive_by": "2027-03-01 08:01"}
    closing.isochrone(b, 2, **when), closing.isochrone(b, 2, direction="to", **when)
    _ = closing.matrix(stops, max_minutes=0.9, **when).notices
    router.route(routing.Approach(a, heading_deg=90), b, "astar", bound=lambda *_: 0)
    router.route_many(np.array(stops, np.float32), b, geometry=True)
    router.nearest(a, 3), router.nearest(stops, 3), router.edges()
    router.isochrone(stops, 1, direction="to", each=True).map()
    router.flows(stops, stops, np.ones((3, 3), int))
    if router.metric != "distance":
        earlier = router.assign(stops, demand=1000, capacity=900)
        router.assign(stops, demand=2000, capacity=900, start=earlier, close="Unioninkatu")
    router.betweenness(sample=3)
    match = router.match(route.coordinates)
    match.edges, match.routes[0].steps


async def use_server():
    """Send a request to each of the server's services."""
    lanes, points = ThreadPools(), ";".join(f"{lon},{lat}" for lat, lon in STOPS)
    routers = Routers(RouterSource(Router.sample, ("car", "foot")), lanes.loading, lambda _: None)
    trip = "from=Unioninkatu 34&to=Fredrikinkatu 32"
    paths = [
        *(
            f"/{service}/v1/{profile}/{points}?steps=true&annotations=true&{shape}"
            for service in ("route", "match", "trip")
            for profile in ("car", "foot")
            for shape in ("overview=full", "geometries=geojson", "geometries=polyline6")
        ),
        f"/route/v1/car/{points}?waypoints=0;2&steps=true&exclude=toll",
        f"/route/v1/car/{points.partition(';')[2]}?alternatives=2&steps=true",
        f"/table/v1/car/{points}",
        f"/nearest/v1/car/{points.partition(';')[0]}?number=3",
        *(f"/api/{name}?{trip}" for name in ("trace", "alternatives", "route.gpx")),
        "/api/isochrone?from=Unioninkatu 34&scene=true",
    ]
    in_process = httpx.ASGITransport(create_app(routers, lanes, False, []))
    async with httpx.AsyncClient(transport=in_process, base_url="http://localhost") as client:
        for path in paths:
            (await client.get(path)).raise_for_status()


def use_everything(folder):
    car = Router.sample("car", "distance")
    use_road_queries(car)
    use_road_queries(Router.sample("foot"))
    car.save(folder / "saved.routing")
    use_road_queries(Router.from_file(folder / "saved.routing"))
    use_road_queries(Router.from_networkx(car.to_networkx()))
    link = shapely.LineString([point[::-1] for point in STOPS[:2]])
    changed = Router.sample("bike").with_changes(add=link, speed_kph={"Kaivokatu": 5})
    use_road_queries(pickle.loads(pickle.dumps(changed)))
    use_graph_queries(Router.from_networkx(networkx.cycle_graph(9)), [Node(0), Node(2), Node(4)])
    ring = [(1, 2, 7), (2, 3, 5), (3, 1, 1)]
    for file in (
        write_dimacs(folder / "ring.gr", 3, ring),
        write_tntp(folder / "ring.tntp", 3, ring),
    ):
        use_graph_queries(Router.from_file(file), [Node(1), Node(2), Node(3)])
    for file in ROOT.glob("tests/files/version-1*.routing"):
        old_router = Router.from_file(file)
        use_graph_queries(
            old_router, [Node(node) for node in list(old_router.to_networkx())[:1] * 3]
        )
    car.tour(STOPS), car.compare(*STOPS[:2], landmarks=2)
    routing.spaces.Grid.parse("S.G").solve("dijkstra")
    routing.spaces.SlidingPuzzle((1, 2, 0, 3)).solve()
    asyncio.run(use_server())
    for command in ("matrix", "tour"):
        with suppress(SystemExit):
            cli.main([command, str(ROOT / "data/stops.csv")])


if __name__ == "__main__":
    for name in WARMUPS:
        warm_up_feature(name, Path(sys.argv[1]))
    variant_counts = {name: len(kernel.signatures) for name, kernel in kernels().items()}
    use_everything(Path(sys.argv[1]))
    grown = [
        name for name, kernel in kernels().items() if len(kernel.signatures) > variant_counts[name]
    ]
    unused = [name for name, count in variant_counts.items() if not count]
    print(json.dumps({"never warmed up": unused, "new variants": grown}))
