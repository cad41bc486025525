"""Set `routing serve` beside osrm-routed, and soak it. Needs wrk and osrm-bindings.

python -m benchmarks.server FILE [--only shapes|speed|soak] [--workers N] [--seconds N]
python -m benchmarks.server FILE --against CHECKOUT

The second form measures only the speed, beside the server of another checkout of this project.

All load stays on loopback. Each server gets every core, and shares them with wrk.
"""

import argparse
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psutil

import routing
from benchmarks.common import lon_lats, osrm_dataset, random_trips
from benchmarks.soak import Soak

_CONNECTIONS = 32
_TRIPS = 2000
_ROUNDS = 3
_START_S = 600
_OPTIONS = ("", "?overview=full", "?steps=true")
# Each of these makes a valid URL invalid.
_FAULTY_ENDINGS = (
    "?x=1", "?radiuses=1", "?radiuses=0;0", "?exclude=x", "?sources=2", ";200,0", ";x",
    "?bearings=1;", "?bearings=400,1;", "?approaches=x;", "?snapping=x", "?waypoints=1;0",
)  # fmt: skip

_WRK_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
"""


class Server(NamedTuple):
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def cpu_s(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._family())

    def memory_mb(self) -> float:
        """The memory in use, without mapped files, whose pages can be dropped at any time."""
        usages = [process.memory_info() for process in self._family()]
        return sum(usage.rss - usage.shared for usage in usages) / 1e6

    def workers(self) -> list[psutil.Process]:
        children = self.process.children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]

    def _family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children()]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("file", type=Path)
    options.add_argument("--only", choices=["shapes", "speed", "soak"])
    options.add_argument("--workers", type=int, help="also the number of OSRM's threads")
    options.add_argument("--seconds", type=int, default=3, help="for each round of load")
    options.add_argument("--against", type=Path, help="another checkout, in place of OSRM")
    arguments = options.parse_args()
    file, workers, only = arguments.file, arguments.workers, arguments.only

    router = routing.Router.from_file(file)
    router.prepare("ch")
    points = random_trips(router, _TRIPS)
    trips = list(map(lon_lats, points))
    serve = [sys.executable, "-m", "routing", "serve", "--osm", file.resolve()]
    serve += ["--workers", workers] if workers else []
    if arguments.against:
        with running(serve) as ours, running(serve, arguments.against) as peer:
            compare_speed(ours, peer, "other checkout", trips, arguments.seconds)
        return
    if only != "soak":
        with running(serve) as ours, running(_osrm_routed(file, workers)) as peer:
            if only != "speed":
                compare_shapes(ours, peer, trips)
                compare_snapping(ours, peer, trips)
            if only != "shapes":
                compare_speed(ours, peer, "osrm-routed", trips, arguments.seconds)
    if only in (None, "soak"):
        with tempfile.TemporaryDirectory() as folder:
            speeds = Path(folder, "speeds.csv")
            soak = Soak(router, points, speeds)
            with running([*serve, "--speeds", speeds]) as ours:
                sys.exit(not soak.run(ours))


def _osrm_routed(file: Path, threads: int | None) -> list[object]:
    import osrm

    program = Path(osrm.__file__).parent / "bin/osrm-routed"
    command = [program, osrm_dataset(file), "--ip", "127.0.0.1", "-l", "NONE"]
    return [*command, "-t", threads] if threads else command


@contextmanager
def running(command: list[object], folder: Path | None = None) -> Iterator[Server]:
    """Start a server on a free port, in this working folder, and wait until it is idle."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen(
        [*map(str, command), "--port", str(port)],
        cwd=folder,
        env=os.environ | {"DISABLE_ACCESS_LOGGING": "1"},  # This makes OSRM as quiet as we are.
        stdout=subprocess.DEVNULL,
    )
    try:
        server, deadline = Server(port, psutil.Process(process.pid)), time.monotonic() + _START_S
        while not _answers(server):
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{command} did not start.")
            time.sleep(0.2)
        while _is_busy(server) and time.monotonic() < deadline:
            pass  # Other workers may still be starting.
        yield server
    finally:
        process.terminate()
        process.wait()


def _is_busy(server: Server) -> bool:
    before_s = server.cpu_s()
    time.sleep(0.5)
    return server.cpu_s() - before_s > 0.05


def _answers(server: Server) -> bool:
    try:
        return bool(httpx.get(f"{server.url}/health", trust_env=False))
    except httpx.TransportError:
        return False


def compare_shapes(ours: Server, peer: Server, trips: list[str]) -> None:
    """Print the members that only one server's replies have, and the errors that differ."""
    options = ("", "steps=true&annotations=true", "geometries=geojson&overview=by_legs&steps=true")
    paths = [f"/route/v1/driving/{trip}?{o}".rstrip("?") for trip in trips[:50] for o in options]
    trip, point = trips[0], trips[0].partition(";")[0]
    paths += [
        f"/route/v1/driving/{trip};{point}?overview=false&skip_waypoints=true",
        f"/table/v1/driving/{trip}?annotations=distance,duration&fallback_speed=1",
        f"/route/v1/driving/{trip};{point}?waypoints=0;2&steps=true&snapping=any",
        f"/nearest/v1/driving/{point}?number=3",
    ]
    faults = ["/route/v1/driving", f"/route/v2/driving/{trip}", f"/guess/v1/driving/{trip}"]
    for service in ("route", "table"):
        faults += [f"/{service}/v1/driving/{trip}{ending}" for ending in _FAULTY_ENDINGS]
        faults += [f"/{service}/v1/driving/{point}"]
    faults += [f"/nearest/v1/driving/{point}?{o}" for o in ("number=0", "number=101", "radiuses=0")]

    shapes, errors = [], []
    for server in (ours, peer):
        with httpx.Client(base_url=server.url, trust_env=False, timeout=_START_S) as client:
            replies = [(path.split("/")[1], client.get(path).json()) for path in paths]
            shapes.append(
                {m for name, r in replies if r["code"] == "Ok" for m in _members(r, name)}
            )
            errors.append([(r.status_code, r.json()["code"]) for r in map(client.get, faults)])
    print(f"Members of the same name and type in both replies: {len(shapes[0] & shapes[1])}")
    for who, members in (("we have", shapes[0] - shapes[1]), ("OSRM has", shapes[1] - shapes[0])):
        print(f"Only {who}:", *sorted(members) or ["none"], sep="\n  ")
    differing = [row for row in zip(faults, *errors, strict=True) if row[1] != row[2]]
    print(f"Errors with OSRM's status and code: {len(faults) - len(differing)} of {len(faults)}")
    for row in differing:
        print("  {}: ours {}, OSRM's {}".format(*row))


def compare_snapping(ours: Server, peer: Server, trips: list[str]) -> None:
    """Print how often both servers start and end on the same segments, in the same directions."""
    snapping_options = (
        "snapping=default",
        "bearings=0,45;90,45",
        "approaches=curb;curb",
        "approaches=opposite;opposite",
    )
    for option in snapping_options:
        paths = [f"/route/v1/driving/{trip}?annotations=nodes&{option}" for trip in trips[:200]]
        ends = []
        for server in (ours, peer):
            with httpx.Client(base_url=server.url, trust_env=False, timeout=_START_S) as client:
                ends.append([_end_segments(client.get(path).json()) for path in paths])
        pairs = [
            pair
            for trip in zip(*ends, strict=True)
            if all(trip)
            for pair in zip(*trip, strict=True)
        ]
        same, reversed_ = sum(a == b for a, b in pairs), sum(a == b[::-1] for a, b in pairs)
        print(f"{option}: of {len(pairs)} ends, {same} as in OSRM, {reversed_} the other way round")


def _end_segments(reply: Any) -> list[list[int]]:
    """The node ids of the first and the last segment of a route, or nothing if there is none."""
    if reply["code"] != "Ok":
        return []
    nodes = reply["routes"][0]["legs"][0]["annotation"]["nodes"]
    return [nodes[:2], nodes[-2:]]


def _members(value: Any, path: str) -> Iterator[str]:
    """The path and the type of every plain value within some JSON."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _members(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _members(item, f"{path}[]")
    else:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def compare_speed(
    ours: Server, peer: Server, peer_name: str, trips: list[str], seconds: int
) -> None:
    """Print both servers' speeds. They take turns, and each figure is the median of its rounds."""
    print(f"\nRoute requests over {_CONNECTIONS} connections: per second (µs of CPU for each)")
    print(f"{'':16}{'routing':>18}{peer_name:>18}")
    for options in _OPTIONS:
        paths = [f"/route/v1/driving/{trip}{options}" for trip in trips]
        rounds = [
            [_load(server, paths, seconds) for server in (ours, peer)] for _ in range(_ROUNDS)
        ]
        medians = [
            [statistics.median(column) for column in zip(*runs, strict=True)]
            for runs in zip(*rounds, strict=True)
        ]
        cells = "".join(f"{rate:11,.0f} ({cpu_s * 1e6:4.0f})" for rate, cpu_s in medians)
        print(f"{options[1:] or 'default':16}{cells}{medians[0][0] / medians[1][0]:8.2f}x")


def _load(server: Server, paths: list[str], seconds: int) -> tuple[float, float]:
    """Requests per second, and the server's CPU seconds for each."""
    with tempfile.TemporaryDirectory() as folder:
        script, listing = Path(folder, "load.lua"), Path(folder, "paths")
        script.write_text(_WRK_SCRIPT)
        listing.write_text("\n".join(paths))
        command = ["wrk", "-t1", f"-c{_CONNECTIONS}", f"-d{seconds}", "-s", str(script)]
        before_s = server.cpu_s()
        report = subprocess.check_output([*command, server.url, "--", str(listing)], text=True)
    figures = dict(re.findall(r"(Requests/sec|responses): +([\d.]+)", report))
    count = int(re.findall(r"(\d+) requests in", report)[0])
    # A few of our trips have no route in OSRM, whose rules of access differ.
    if int(figures.get("responses", 0)) > count / 20:
        sys.exit(f"Too many requests failed:\n{report}")
    return float(figures["Requests/sec"]), (server.cpu_s() - before_s) / count


if __name__ == "__main__":
    main()
