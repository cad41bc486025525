"""The work of clients that hang up."""

import asyncio
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
import uvicorn

from routing import Router
from routing.server.app import create_app
from routing.server.osrm import warm_up
from routing.server.processes.ports import reserve
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPool, ThreadPools
from routing.support.cancellation import raise_if_cancelled, run_cancellable
from tests.support.asgi import run_async
from tests.support.gps_traces import gpx
from tests.support.toll_town import LARGE_TABLE


class SetAfterChecks(threading.Event):
    """An event that counts as set once it has been checked so many times."""

    def __init__(self, count):
        super().__init__()
        self.left = count

    def is_set(self):
        self.left -= 1
        return self.left < 0


@pytest.mark.parametrize(
    ("slices", "work"),
    [
        (10, lambda router, points: router.matrix(np.tile(points, (2, 1)))),
        (10, lambda router, points: router.route(*points[:2], via=points[2:30].tolist())),
        (200, lambda router, points: router.tour(points[:20])),
        (3, lambda router, points: router.match(points)),
    ],
    ids=["table", "route", "tour", "match"],
)
def test_long_work_stops_between_slices(sample_router, slices, work):
    line = sample_router.route("Unioninkatu 34", "Fredrikinkatu 32").coordinates
    points = line[np.linspace(0, len(line) - 1, 1000).astype(int)]
    with pytest.raises(CancelledError):
        run_cancellable(
            SetAfterChecks(slices),
            work,
            sample_router,
            np.random.default_rng(0).permutation(points),
        )
    assert sample_router.route(*line[[0, -1]]).distance_m > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "request_line", "body"),
    [
        ("matrix", f"GET {LARGE_TABLE}", b""),
        ("route", "GET /api/trace?from=0,0&to=0,0.01", b""),
        ("match", "POST /api/match", gpx([(0, 0.001), (0, 0.002)])),
    ],
    ids=["table", "trace", "upload"],
)
def test_six_clients_that_hang_up_leave_the_server_free(
    toll_town, monkeypatch, caplog, method, request_line, body
):
    router, pools, started = Router.from_file(toll_town), ThreadPools(), []
    pools.long = ThreadPool("long", 2)
    app = create_app(Routers(RouterSource(lambda: router), pools.loading, warm_up), pools, True, ())
    server = uvicorn.Server(uvicorn.Config(app, interface="asgi3", lifespan="off", log_config=None))
    body = body if isinstance(body, bytes) else body.encode()
    head = f"{request_line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"

    def endless(*_, **__):
        started.append(1)
        while not server.should_exit:
            raise_if_cancelled()
            threading.Event().wait(0.01)

    async def until(condition):
        async with asyncio.timeout(120):
            while not condition():
                await asyncio.sleep(0.01)

    async def scenario(bound):
        serving = asyncio.create_task(server.serve([bound]))
        try:
            await until(lambda: server.started)
            writers = []
            for count in range(1, 7):
                writers.append((await asyncio.open_connection(*bound.getsockname()))[1])
                writers[-1].write(head.encode() + body)
                await until(lambda count=count: len(pools.long.jobs) == count)
            for staying in (2, 0):
                while len(writers) > staying:
                    writers.pop().close()
                await until(lambda: len(pools.long.jobs) == len(writers))
        finally:
            server.should_exit = True
            await serving

    monkeypatch.setattr(router, method, endless)
    run_async(scenario(reserve("127.0.0.1", 0)))
    assert len(started) == 2  # The jobs in the queue never began.
    assert "failed" not in caplog.text
