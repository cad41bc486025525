"""Calls to the server's application in this process, with no socket."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx

from routing.server.app import create_app
from routing.server.osrm import warm_up
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools


def run_async(coroutine):
    """Like `asyncio.run`, but in a thread, since Playwright keeps a loop in the main thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def client_of(load, *, is_local=True, origins=(), profiles=()):
    """An asynchronous HTTP client of a new application, which gets its routers from `load`."""
    lanes = ThreadPools()
    routers = Routers(RouterSource(load, profiles), lanes.loading, warm_up)
    app = create_app(routers, lanes, is_local, origins)
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost:5000")
