"""The soak of `benchmarks.server`: every service at once, while things go wrong around it.

Each reply is compared with that of a router that took the same speeds through Python, and that
answers one request at a time.
"""

import asyncio
import contextlib
import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode

import httpx
import numpy as np
import orjson
import pandas as pd

import routing
from benchmarks.common import lon_lats
from routing.server.app import create_app
from routing.server.osrm import warm_up
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools

if TYPE_CHECKING:
    from benchmarks.server import Server

_REQUESTS, _PARTS, _CONNECTIONS = 50_000, 10, 32  # Each part begins with new speeds.
_KILLING_PART = 2  # A worker is killed during this part.
_REQUESTS_PER_HANG_UP = 200
_TIMED_MEMBERS = ("stats", "scene")  # These members of our replies tell how long a search took.

Reply = tuple[int, bytes]
"""The status and the body."""


class Request(NamedTuple):
    url: str
    body: bytes = b""

    @property
    def method(self) -> str:
        return "POST" if self.body else "GET"

    def __bytes__(self) -> bytes:
        head = f"{self.method} {self.url} HTTP/1.1\r\nHost: localhost\r\n"
        length = f"Content-Length: {len(self.body)}\r\n" if self.body else ""
        return f"{head}{length}\r\n".encode() + self.body


class Soak:
    """The requests, and their expected replies under each of two tables of speeds."""

    def __init__(self, router: routing.Router, trips: list[Any], speeds_file: Path) -> None:
        self._file, self._requests = speeds_file, _mixed_requests(router, trips)
        stops = [origin for origin, _ in trips]
        self._slow_requests = itertools.cycle(
            Request(f"/{service}/v1/car/{lon_lats(stops[:count])}")
            for service, count in (("table", 1000), ("trip", 200), ("route", 500))
        )
        way_ids = router.edges(geometry=False)["way_id"].unique()
        self._speeds = [
            pd.DataFrame({"way_id": way_ids, "speed_kph": speeds_kph})
            for speeds_kph in np.random.default_rng(0).integers(10, 90, (2, len(way_ids)))
        ]
        self._expected = [
            asyncio.run(_replies(router.with_changes(speed_kph=table), self._requests))
            for table in self._speeds
        ]
        # The last edition that was written, and the last that the server reported. Odd and even
        # editions have the two tables of speeds.
        self._written = self._confirmed = 0
        self._counts: Counter[str] = Counter()
        self._write_speeds()

    def run(self, server: "Server") -> bool:
        """Soak the server, print a row for each part, and return whether every reply was right."""
        print(f"\nSoak over {_CONNECTIONS} connections, from {server.memory_mb():.1f} MB")
        print("requests   wrong  hang-ups  cut off  edition  own MB")
        requests = itertools.cycle(random.Random(0).sample(self._requests, len(self._requests)))
        for part in range(1, _PARTS + 1):
            part_requests = itertools.islice(requests, _REQUESTS // _PARTS)
            asyncio.run(self._part(server, part_requests, kills=part == _KILLING_PART))
            print(
                "{answered:8,}{wrong:8}{hang-ups:10}{cut off:9}".format_map(self._counts),
                f"{self._confirmed:8}{server.memory_mb():8.1f}",
                flush=True,
            )
        return not self._counts["wrong"]

    async def _part(self, server: "Server", requests: Iterator[Request], kills: bool) -> None:
        asking = [self._ask(server.port, requests, kills) for _ in range(_CONNECTIONS)]
        await asyncio.gather(self._disturb(server, kills), *asking)

    async def _disturb(self, server: "Server", kills: bool) -> None:
        """Write new speeds, perhaps kill a worker, and wait until the speeds are in use."""
        self._write_speeds()
        if kills:
            await asyncio.sleep(0.2)
            server.workers()[0].kill()
        async with httpx.AsyncClient(base_url=server.url, trust_env=False) as client:
            while self._confirmed < self._written:
                await asyncio.sleep(0.1)
                with contextlib.suppress(httpx.TransportError):
                    self._confirmed = (await client.get("/api/info")).json()["changes"]["edition"]

    def _write_speeds(self) -> None:
        self._written += 1
        draft = self._file.with_suffix(".new")
        self._speeds[self._written % 2].to_csv(draft, index=False)
        draft.replace(self._file)

    async def _ask(self, port: int, requests: Iterator[Request], may_be_cut: bool) -> None:
        """Send requests on one connection, and check each reply.

        It uses a bare socket, since an HTTP library is slower than the server and leaves it idle.
        """
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            oldest = self._confirmed
            try:
                reply = await _exchange(reader, writer, request)
            except (OSError, asyncio.IncompleteReadError) as error:
                if not may_be_cut:
                    print(f"Wrong: {request.url[:100]} was cut off by {type(error).__name__}")
                self._counts["cut off" if may_be_cut else "wrong"] += 1
                may_be_cut = False
                writer.close()
                await asyncio.sleep(0.2)  # The dying worker's socket may still take connections.
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                reply = await _exchange(reader, writer, request)
            editions = range(oldest, self._written + 1)
            if all(reply != self._expected[edition % 2][request] for edition in editions):
                self._counts["wrong"] += 1
                print(f"Wrong: {request.url[:100]} gave {reply[0]} {reply[1][:100]!r}")
            self._counts["answered"] += 1
            if self._counts["answered"] % _REQUESTS_PER_HANG_UP == 0:
                await self._hang_up(port)
        writer.close()

    async def _hang_up(self, port: int) -> None:
        with contextlib.suppress(OSError):
            _, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(bytes(next(self._slow_requests)))
            await asyncio.sleep(0.02)
            writer.close()
            self._counts["hang-ups"] += 1


def _mixed_requests(router: routing.Router, trips: list[Any]) -> list[Request]:
    stops = [point for trip in trips for point in trip]
    options = ("", "?overview=full", "?steps=true")
    urls = [f"/route/v1/car/{lon_lats(trip)}{options[n % 3]}" for n, trip in enumerate(trips)]
    uploads = []
    for n, trip in enumerate(trips[:10]):
        few, fixes = lon_lats(stops[6 * n : 6 * n + 6]), router.route(*trip).coordinates[:90:3]
        urls += [f"/nearest/v1/car/{lon_lats([stop])}?number=3" for stop in stops[n:100:10]]
        urls += [f"/{service}/v1/car/{few}" for service in ("route", "table", "trip")]
        urls += [f"/match/v1/car/{lon_lats(fixes)}", f"/route/v1/car/{lon_lats(trip)};0,89"]
        urls += [f"/route/v1/car/{lon_lats(trip)}?{o}" for o in ("exclude=toll", "alternatives=2")]
        points = "".join(f'<trkpt lat="{lat}" lon="{lon}"/>' for lat, lon in fixes)
        uploads.append(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>".encode())
    for trip in trips[:2]:
        (lat, lon), road = trip[0], router.nearest(trip[0])[0].road or "a"
        origin, target, *via = ("{},{}".format(*stop) for stop in (*trip, *stops[-2:]))
        ends = {"from": origin, "to": target}
        parameters_by_endpoint = {
            "suggest": {"q": road[:6]},
            "geocode": {"q": road},
            "locate": {"q": origin},
            "closure": {"close": origin},
            "roads": {"south": lat, "west": lon, "north": lat + 0.005, "east": lon + 0.005},
            "trace": ends | {"algorithm": "ch"},
            "alternatives": ends,
            "tour": ends | {"via": via},
            "route.gpx": ends,
            "isochrone": {"from": origin, "minutes": "1,2"},
        }
        urls += [
            f"/api/{name}?{urlencode(values, True)}"
            for name, values in parameters_by_endpoint.items()
        ]
    return [*map(Request, urls), *(Request("/api/match", gpx) for gpx in uploads[:2])]


async def _replies(router: routing.Router, requests: list[Request]) -> dict[Request, Reply]:
    """The reply to each request, from an application in this process."""
    pools, replies = ThreadPools(), {}
    app = create_app(Routers(RouterSource(lambda: router), pools.loading, warm_up), pools, True, ())
    transport = httpx.ASGITransport(app)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        for request in requests:
            reply = await client.request(request.method, request.url, content=request.body)
            assert reply.status_code < 500, request.url
            replies[request] = _comparable(request, reply.status_code, reply.content)
    return replies


async def _exchange(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, request: Request
) -> Reply:
    writer.write(bytes(request))
    head = await reader.readuntil(b"\r\n\r\n")
    body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
    return _comparable(request, int(head.split()[1]), body)


def _comparable(request: Request, status: int, body: bytes) -> Reply:
    """A reply without the members that differ from run to run."""
    if request.url.startswith("/api/") and body.startswith(b"{"):
        return status, orjson.dumps(_untimed(orjson.loads(body)))
    return status, body


def _untimed(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            name: _untimed(member) for name, member in value.items() if name not in _TIMED_MEMBERS
        }
    return list(map(_untimed, value)) if isinstance(value, list) else value
