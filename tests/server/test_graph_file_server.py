"""Serving a DIMACS graph."""

import asyncio

import httpx

from routing import Router
from routing.server.app import create_app
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools
from tests.support.graph_files import write_dimacs


def test_osrm_s_usual_profile_and_nodes_as_text_are_served(tmp_path):
    positions = [(9_500_000, 47_100_000), (9_500_000, 47_101_000)]
    graph = write_dimacs(tmp_path / "street.gr", 2, [(1, 2, 70), (2, 1, 80)], positions)
    pools, source = ThreadPools(), RouterSource(lambda: Router.from_file(graph, time_unit="s"))
    app = create_app(Routers(source, pools.loading, lambda _: None), pools, False, [])

    async def get(path):
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return (await client.get(path)).json()

    async def durations_s():
        osrm = await get("/route/v1/driving/9.5,47.1;9.5,47.101")
        trace = await get("/api/trace?from=node 2&to=1")
        return osrm["routes"][0]["duration"], trace["route"]["duration_s"]

    assert asyncio.run(durations_s()) == (70, 80)
