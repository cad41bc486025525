"""Requests to a server on the `toll_town` fixture of tests/server."""

import contextlib

import httpx

ROUTE = "/route/v1/car/0,0;0.01,0"


LARGE_TABLE = "/table/v1/car/0,0" + ";0.01,0" * 200


def fetch_route(server):
    """The JSON reply to `ROUTE` on a new connection, or None if the connection fails."""
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(server.url + ROUTE, trust_env=False, timeout=300).json()
