"""Runs the rehearsals, then every feature on each kind of network, and prints what was missed."""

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
import shapely

import routing
from routing import Node, Router, cli
from routing.cli.warmup import WARMUPS, warm_up_feature
from routing.engine.methods import EXACT_ALGORITHMS
from routing.server.app import create_app
from routing.server.routers import Routers, Source
from routing.server.thread_pools import Lanes
from routing.support.jit.dispatchers import Kernel

ROOT = Path(__file__).parents[2]
STOPS = [(60.1712, 24.9441), (60.1668, 24.9402), (60.1680, 24.9490)]


def kernels():
    for module in pkgutil.walk_packages(routing.__path__, "routing."):
        if module.name != "routing.__main__":
            importlib.import_module(module.name)
    found = (own for own in gc.get_objects() if type(own) is Kernel)
    names = {f"{own.py_func.__module__}.{own.py_func.__name__}": own for own in found}
    return {name: own for name, own in names.items() if name.startswith("routing.")}


def search(router, stops):
    a, via, b = stops
    router.route_many(stops, b)
    router.matrix(stops)
    router.matrix(stops, [a])
    router.nearest_of(stops * 2, stops * 2, k=2)
    for algorithm in (*EXACT_ALGORITHMS, "weighted"):
        router.route(a, b, algorithm)
        router.route(a, b, algorithm, via=[via], trace=True)
    router.matrix(stops)
    router.alternatives(a, b)
    router.check_heuristic("alt", b)


def drive(router, stops=STOPS):
    a, _, b = stops
    router.accessibility(stops, stops, np.ones(3, np.float32), [1, 2], decay="linear")
    router.matrix(stops, max_minutes=3)
    router.flows(stops * 70, stops[::-1] * 70, np.ones(210, np.int32))
    search(router, stops)
    route = router.route(a, b, trace=True)
    route.map(), route.steps, route.explored, pickle.loads(pickle.dumps(route)).steps
    router.route(a, b, depart_at="2027-03-01 08:00")
    router.route(routing.Approach(a, heading_deg=90), b, "astar", bound=lambda *_: 0)
    router.route_many(np.array(stops, np.float32), b, geometry=True)
    router.nearest(a, 3), router.nearest(stops, 3), router.edges()
    router.isochrone(stops, 1, direction="to", each=True).map()
    router.flows(stops, stops, np.ones((3, 3), int))
    match = router.match(route.coordinates)
    match.edges, match.routes[0].steps


async def serve():
    lanes, points = Lanes(), ";".join(f"{lon},{lat}" for lat, lon in STOPS)
    routers = Routers(Source(Router.sample, ("car", "foot")), lanes.loading, lambda _: None)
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
    drive(car)
    drive(Router.sample("foot"))
    car.save(folder / "saved.routing")
    drive(Router.from_file(folder / "saved.routing"))
    drive(Router.from_networkx(car.to_networkx()))
    link = shapely.LineString([point[::-1] for point in STOPS[:2]])
    drive(
        pickle.loads(
            pickle.dumps(Router.sample("bike").with_changes(add=link, speed_kph={"Kaivokatu": 5}))
        )
    )
    search(Router.from_networkx(networkx.cycle_graph(9)), [Node(0), Node(2), Node(4)])
    for file in ROOT.glob("tests/files/version-1*.routing"):
        old = Router.from_file(file)
        search(old, [Node(node) for node in list(old.to_networkx())[:1] * 3])
    car.tour(STOPS), car.compare(*STOPS[:2], landmarks=2)
    routing.spaces.Grid.parse("S.G").solve("dijkstra")
    routing.spaces.SlidingPuzzle((1, 2, 0, 3)).solve()
    asyncio.run(serve())
    for command in ("matrix", "tour"):
        with suppress(SystemExit):
            cli.main([command, str(ROOT / "data/stops.csv")])


if __name__ == "__main__":
    for name in WARMUPS:
        warm_up_feature(name, Path(sys.argv[1]))
    rehearsed = {name: len(kernel.signatures) for name, kernel in kernels().items()}
    use_everything(Path(sys.argv[1]))
    grown = [name for name, kernel in kernels().items() if len(kernel.signatures) > rehearsed[name]]
    unused = [
        name
        for name, kernel in kernels().items()
        if not (rehearsed[name] or kernel._as_helper.signatures)
    ]
    print(json.dumps({"never rehearsed": unused, "new variants": grown}))
