"""Answering a request to OSRM's API.

This is plain ASGI, because a framework would cost more for each request than the route does.
"""

import contextlib
import math
import re
from collections.abc import Sequence

from starlette.types import Receive, Scope, Send

from routing.errors import NoRouteError, OffNetworkError, RoutingError, StorageError
from routing.guidance.road_cache import road_cache_of
from routing.guidance.roundabouts import roundabout_exit
from routing.router import Router
from routing.server.limits import MAX_BODY_BYTES
from routing.server.osrm.match import match
from routing.server.osrm.nearest import nearest
from routing.server.osrm.query import OsrmQuery, parse
from routing.server.osrm.route import route
from routing.server.osrm.table import table
from routing.server.osrm.trip import trip
from routing.server.replies import RefusalError, send_json, send_refusal, to_json
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPool, ThreadPools

OSRM_PATHS = re.compile(r"/(?:route|table|nearest|\w+/v[0-9]+)(?:/|$)")
"""Matches the start of the paths that this API answers, if only with an error."""

SERVICES = {"route": route, "table": table, "nearest": nearest, "match": match, "trip": trip}

_PROFILE_ALIASES = {
    "driving": "car",
    "auto": "car",
    "hgv": "truck",
    "cycling": "bike",
    "bicycle": "bike",
    "walking": "foot",
    "walk": "foot",
    "pedestrian": "foot",
}
_ERROR_CODES = {NoRouteError: "NoRoute", OffNetworkError: "NoSegment"}
_ALLOW_HEADER = (b"allow", b"GET, HEAD, POST, OPTIONS")

# Up to these sizes the event loop answers a request itself, since handing it to a thread would
# take about as long.
_MAX_POINTS_WITHOUT_THREAD = 3
_MAX_NEAREST_WITHOUT_THREAD = 10
_MAX_POINTS_OF_SHORT_JOB = 100


class OsrmApi:
    """The part of the application that serves the paths of `OSRM_PATHS`."""

    def __init__(self, routers: Routers, pools: ThreadPools) -> None:
        self._routers, self._pools = routers, pools
        self._has_changes = routers.changes is not None
        # A user's profile may be called like one of the aliases, and then keeps its name.
        self._aliases = {
            alias: profile
            for alias, profile in _PROFILE_ALIASES.items()
            if alias not in routers.profiles
        }

    async def answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        method = scope["method"]
        if method not in ("GET", "HEAD", "POST"):
            refusal = RefusalError("InvalidMethod", "Use GET or POST.", status=405)
            return await send_refusal(send, refusal, _ALLOW_HEADER)
        url = scope["raw_path"]
        if scope["query_string"]:
            url += b"?" + scope["query_string"]
        try:
            body = await _read_body(receive) if method == "POST" else None
            query = parse(url.decode(errors="replace"), body)
            profile = self._aliases.get(query.profile, query.profile)
            router = await self._routers.get(profile, query.exclude)
            notices = self._routers.notices_of(router) if self._has_changes else ()
            if pool := self._pool_for(query):
                reply = await pool.run(_reply_body, router, query, notices)
            else:
                reply = _reply_body(router, query, notices)
        except RefusalError as refusal:
            return await send_refusal(send, refusal)
        except RoutingError as error:
            return await send_refusal(send, _as_refusal(error))
        return await send_json(send, 200, reply)

    def _pool_for(self, query: OsrmQuery) -> ThreadPool | None:
        """The threads for a request, or None if the event loop should answer it itself."""
        count = len(query.points)
        if query.service == "table":
            count = max(count, len(query.sources), len(query.destinations))
        if count > _MAX_POINTS_OF_SHORT_JOB or query.service in ("match", "trip"):
            return self._pools.long
        if (
            query.service == "table"
            or query.alternatives
            or count > _MAX_POINTS_WITHOUT_THREAD
            or query.number > _MAX_NEAREST_WITHOUT_THREAD
        ):
            return self._pools.short
        return None


def warm_up(router: Router) -> None:
    """Load the kernels that the event loop calls, so that it never waits for the compiler."""
    south, west, north, east = router.bounds
    corner, opposite = (south, west), (north, east)
    queries = [
        # The corners may lie on different islands, but a point can always be reached from itself.
        OsrmQuery("route", router.profile, [corner, corner], steps=True),
        OsrmQuery("route", router.profile, [corner, opposite], steps=True),
        OsrmQuery(
            "route", router.profile, [corner, opposite, corner], steps=True, waypoints=(0, 2)
        ),
        OsrmQuery("nearest", router.profile, [corner], number=2),
    ]
    for query in queries:
        query.radiuses = [math.inf] * len(query.points)
        with contextlib.suppress(RoutingError, RefusalError):
            _reply_body(router, query)
    with contextlib.suppress(RoutingError):  # Those routes need not pass a roundabout.
        empty_route = router.route(corner, corner, max_snap_m=math.inf)
        bearings_deg = road_cache_of(empty_route.network).bearings_deg
        roundabout_exit(empty_route.network, bearings_deg, empty_route.leg_stretches[0], 0)


def _reply_body(router: Router, query: OsrmQuery, notices: Sequence[str] = ()) -> bytes:
    reply = SERVICES[query.service](router, query)
    if notices:
        reply["notices"] = [*reply.get("notices", ()), *notices]
    return to_json(reply)


def _as_refusal(error: RoutingError) -> RefusalError:
    if isinstance(error, StorageError):
        return RefusalError("InternalError", error.cause, error.hint, status=503)
    return RefusalError(_ERROR_CODES.get(type(error), "InvalidValue"), error.cause, error.hint)


async def _read_body(receive: Receive) -> bytes:
    body, has_more = b"", True
    while has_more:
        message = await receive()
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            raise RefusalError("TooBig", f"A body may have {MAX_BODY_BYTES:,} bytes.", status=413)
    return body
