"""OSRM's HTTP API, as plain ASGI: a framework would cost more per request than the route does."""

import contextlib
import math
import re

from starlette.types import Receive, Scope, Send

from routing.errors import NoRouteError, OffNetworkError, RoutingError, StorageError
from routing.router import Router
from routing.server import osrm_query
from routing.server.limits import MAX_BODY_BYTES
from routing.server.osrm_match import match
from routing.server.osrm_query import Query
from routing.server.osrm_services import nearest, route, table
from routing.server.osrm_trip import trip
from routing.server.replies import RefusalError, send_json, to_json
from routing.server.routers import Routers
from routing.server.thread_pools import Lane, Lanes

PATHS = re.compile(r"/(?:route|table|nearest|\w+/v[0-9]+)(?:/|$)")
"""Matches the start of the paths that this API answers, if only with an error."""

_PROFILES = {
    "driving": "car",
    "auto": "car",
    "hgv": "truck",
    "cycling": "bike",
    "bicycle": "bike",
    "walking": "foot",
    "walk": "foot",
    "pedestrian": "foot",
}
SERVICES = {"route": route, "table": table, "nearest": nearest, "match": match, "trip": trip}
_CODES = {NoRouteError: "NoRoute", OffNetworkError: "NoSegment"}
_ALLOW = (b"allow", b"GET, HEAD, POST, OPTIONS")

# Up to here, handing a request to a thread takes about as long as answering it.
_TINY_POINTS, _TINY_NUMBER = 3, 10
_SHORT_POINTS = 100
_TINY_PATHS, _TINY_URL_BYTES = (b"/route/", b"/nearest/"), 1000


class OsrmApi:
    def __init__(self, routers: Routers, lanes: Lanes) -> None:
        self._routers, self._lanes = routers, lanes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("GET", "HEAD", "POST"):
            refusal = RefusalError("InvalidMethod", "Use GET or POST.")
            return await send_json(send, 405, refusal.body, _ALLOW)
        url = scope["raw_path"]
        if scope["query_string"]:
            url += b"?" + scope["query_string"]
        try:
            body = await _read_body(receive) if scope["method"] == "POST" else None
            query = osrm_query.parse(url.decode(errors="replace"), body)
            router = await self._routers.get(self._profile(query.profile), query.exclude)
            lane = self._lane(query)
            reply = await lane.run(_answer, router, query) if lane else _answer(router, query)
        except RefusalError as refusal:
            return await send_json(send, refusal.status, refusal.body)
        except StorageError as error:
            return await send_json(send, 503, RefusalError("InternalError", str(error)).body)
        except RoutingError as error:
            code = _CODES.get(type(error), "InvalidValue")
            return await send_json(send, 400, RefusalError(code, str(error)).body)
        return await send_json(send, 200, reply)

    def answer_at_once(self, url: bytes) -> bytes | None:
        """None if the request needs a thread or a network to be loaded, or if it fails."""
        if len(url) > _TINY_URL_BYTES or not url.startswith(_TINY_PATHS):
            return None
        try:
            query = osrm_query.parse(url.decode())
            router = self._routers.at_hand(self._profile(query.profile), query.exclude)
            return None if router is None or self._lane(query) else _answer(router, query)
        except Exception:  # it will fail again where errors are put into words, and logged
            return None

    def _profile(self, name: str) -> str:
        return name if name in self._routers.profiles else _PROFILES.get(name, name)

    def _lane(self, query: Query) -> Lane | None:
        """None for a request that the event loop should answer itself."""
        count = max(len(query.points), len(query.sources), len(query.destinations))
        if count > _SHORT_POINTS or query.service in ("match", "trip"):
            return self._lanes.long
        if (
            query.service == "table"
            or query.alternatives
            or count > _TINY_POINTS
            or query.number > _TINY_NUMBER
        ):
            return self._lanes.short
        return None


def warm_up(router: Router) -> None:
    """Load the kernels that the event loop calls, so that it never waits for the compiler."""
    south, west, north, east = router.bounds
    corner, opposite = (south, west), (north, east)
    # The corners may lie on different islands, but a point can always be reached from itself.
    trips = [corner, corner], [corner, opposite], [corner, opposite, corner]
    queries = [Query("route", router.profile, points, steps=True) for points in trips]
    queries[-1].waypoints = 0, 2
    for query in (*queries, Query("nearest", router.profile, [corner], number=2)):
        query.radiuses = [math.inf] * len(query.points)
        with contextlib.suppress(RoutingError, RefusalError):
            _answer(router, query)


def _answer(router: Router, query: Query) -> bytes:
    return to_json(SERVICES[query.service](router, query))


async def _read_body(receive: Receive) -> bytes:
    body, has_more = b"", True
    while has_more:
        message = await receive()
        body, has_more = body + message.get("body", b""), message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            raise RefusalError("TooBig", f"A body may have {MAX_BODY_BYTES:,} bytes.", 413)
    return body
