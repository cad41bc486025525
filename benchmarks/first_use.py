"""How long the first use of each feature takes: in a new process, with nothing compiled or cached.

python -m benchmarks.first_use [FEATURE ...]
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_DATA = Path(__file__).parents[1] / "data"
_START = """
import routing
router = routing.Router.sample()
stops = a, via, b = [(60.1699, 24.9514), (60.1705, 24.9415), (60.1654, 24.9356)]
"""
_PYTHON = {
    **{
        name: f"router.route(a, b, '{name}')"
        for name in ("dijkstra", "bidirectional", "astar", "alt", "ch", "cch")
    },
    "steps": "router.route(a, b).steps",
    "steps-on-foot": "router.with_profile('foot').route(a, b).steps",
    "via": "router.route(a, b, via=[via])",
    "depart_at": "router.route(a, b, depart_at='2027-03-01 08:00')",
    "closure": "router.route(a, b, close='Kaivokatu')",
    **{f"prepare-{name}": f"router.prepare('{name}')" for name in ("ch", "cch", "alt")},
    "route_many": "router.route_many(stops, b)",
    "matrix": "router.matrix(stops)",
    "large-matrix": "router.matrix(stops * 300)",
    "isochrone": "router.isochrone(a, 2).polygons",
    "nearest_of": "router.nearest_of(stops, stops)",
    "accessibility": "router.accessibility(stops, stops)",
    "flows": "router.flows(stops)",
    "alternatives": "router.alternatives(a, b)",
    "match": "router.match(stops).routes",
    "tour": "router.tour(stops).route",
    "compare": "router.compare(a, b)",
    "maze": "routing.spaces.Grid.parse('S.G').solve()",
}
_COMMANDS = {
    "readme": ["route", "Unioninkatu 34", "Fredrikinkatu 32", "--map", "route.html"],
    "batch-command": ["batch", _DATA / "trips.csv"],
    "matrix-command": ["matrix", _DATA / "stops.csv"],
    "tour-command": ["tour", _DATA / "stops.csv"],
    "compare-command": ["compare"],
    "prepare-command": ["prepare"],
    "compile": ["compile"],
}
_POINTS = "24.9514,60.1699;24.9415,60.1705;24.9356,60.1654"
_TRIP = "from=60.1699,24.9514&to=60.1654,24.9356"
_REQUESTS = [
    f"/route/v1/car/{_POINTS}?steps=true",
    f"/table/v1/car/{_POINTS}",
    f"/match/v1/car/{_POINTS}",
    f"/trip/v1/car/{_POINTS}",
    f"/api/trace?{_TRIP}&algorithm=astar",
    f"/api/alternatives?{_TRIP}",
    "/api/isochrone?from=60.1699,24.9514",
    f"/route/v1/foot/{_POINTS}?steps=true",
]
_ROUTING = [sys.executable, "-m", "routing"]


def main() -> None:
    jobs: dict[str, list[object]] = {
        **{name: [sys.executable, "-c", _START + code] for name, code in _PYTHON.items()},
        **{name: [*_ROUTING, *words] for name, words in _COMMANDS.items()},
    }
    print(f"{'':24}{'wall':>8}{'CPU':>8}")
    for name in sys.argv[1:] or [*jobs, "serve"]:
        with _from_nothing(name) as start:
            if name == "serve":
                _serve(start)
            elif (process := start(jobs[name])).wait():
                sys.exit(f"{name} failed: {process.args}")


@contextmanager
def _from_nothing(name: str) -> Iterator[Callable[[list[object]], subprocess.Popen[str]]]:
    """Yields what starts a process with empty caches, and prints what that took."""
    with tempfile.TemporaryDirectory() as folder:
        empty = {"NUMBA_CACHE_DIR": f"{folder}/code", "ROUTING_CACHE_DIR": f"{folder}/networks"}
        start_s, start_cpu_s = time.perf_counter(), _children_cpu_s()
        yield lambda command: subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | empty,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        wall_s, cpu_s = time.perf_counter() - start_s, _children_cpu_s() - start_cpu_s
        print(f"{name:24}{wall_s:6.1f} s{cpu_s:6.1f} s", flush=True)


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _serve(start: Callable[[list[object]], subprocess.Popen[str]]) -> None:
    """The wait for its start, and then for each kind of request in turn."""
    start_s, server = time.perf_counter(), start([*_ROUTING, "serve", "--port", 0])
    try:
        url = re.findall(r"http://\S+", server.stdout.readline())[0]
        print(f"{'  start':24}{time.perf_counter() - start_s:6.1f} s", flush=True)
        for path in _REQUESTS:
            start_s = time.perf_counter()
            urllib.request.urlopen(url + path).close()
            service = re.split(r"\?|/24", path)[0]
            print(f"  {service:22}{time.perf_counter() - start_s:6.1f} s", flush=True)
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    main()
