"""Our endpoint that says what a trip's closures, its vehicle's size and its time cost it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.errors import NoRouteError, OffNetworkError, RoutingError
from routing.maps.packing import pack_points
from routing.server.api.parameters import RouteQuery
from routing.server.api.trips import RequestedTrip
from routing.server.replies import Json, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools
from routing.services.route.result import Route
from routing.services.route.service import resolve_stops
from routing.services.route.size_detours import size_causes
from routing.services.route.time_detours import time_causes, timed_ban_causes

_MAX_CAUSES = 3
_SAME_LENGTH_M = 1


class RouteFigures(BaseModel):
    distance_m: float | None
    duration_s: float | None


class Detour(RouteFigures):
    """The best route as it would be without one of the trip's conditions."""

    kind: Literal["closures", "size", "timed_bans", "time"]
    causes: list[str] = Field(examples=[["too high for Stegertunnel (3.6 m)"]])
    line: dict[str, str] | None = Field(description="Packed for the page, if it is another way.")


class DetoursReply(BaseModel):
    route: RouteFigures | None = Field(description="The best route, if there is one.")
    detours: list[Detour] = Field(description="Only conditions that change something are listed.")


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    api = APIRouter()

    @api.get("/api/detours", response_model=DetoursReply)
    async def detours(query: Annotated[RouteQuery, Query()]) -> Response:
        """How the closures, a truck's size and the time change the best route, and why."""
        router = await query.router(routers)
        small_truck = await routers.small_truck() if routers.is_sized_truck(router) else None

        def work() -> Response:
            trip = RequestedTrip(routers, router, query)
            try:
                route = trip.route(turn_at_via=query.turn_at_via)
            except (NoRouteError, OffNetworkError):
                route = None
            detours = list(_for_closures(trip, query, route))
            if small_truck:
                detours += _for_size(RequestedTrip(routers, small_truck, query), trip, query, route)
            if route and route.departure:
                detours += _for_time(trip, query, route)
            return json_reply({"route": route and _figures(route), "detours": detours})

        return await pools.long.run(work)

    return api


def _for_closures(trip: RequestedTrip, query: RouteQuery, route: Route | None) -> Iterator[Json]:
    if route and query.close:
        unclosed = trip.route(turn_at_via=query.turn_at_via, close=None)
        if unclosed.cost != route.cost:
            yield _detour("closures", [], unclosed, route)


def _for_size(
    small_trip: RequestedTrip, trip: RequestedTrip, query: RouteQuery, route: Route | None
) -> Iterator[Json]:
    with suppress(NoRouteError, OffNetworkError):
        small_route = small_trip.route(turn_at_via=query.turn_at_via)
        if route is None or _is_other_way(small_route, route):
            causes = size_causes(trip.router.network, route, small_route)
            if causes:
                yield _detour("size", causes, small_route, route)


def _for_time(trip: RequestedTrip, query: RouteQuery, route: Route) -> Iterator[Json]:
    context = trip.router._context.with_options(**trip.keywords)
    origin, *via, target = trip.places
    stops = resolve_stops(context.scenario.engine, origin, via, target)
    unbanned, causes = timed_ban_causes(context, stops, route, query.turn_at_via)
    if causes:
        yield _detour("timed_bans", causes, unbanned, route)
    with suppress(RoutingError):  # A road that is open only at times may be the only way.
        untimed = trip.route(turn_at_via=query.turn_at_via, depart_at=None, arrive_by=None)
        if causes := time_causes(context, route, untimed):
            yield _detour("time", causes, untimed, route)


def _detour(kind: str, causes: list[str], without: Route, route: Route | None) -> Json:
    line = None
    if route is None or _is_other_way(without, route):
        line = pack_points(without.coordinates, without.waypoints[0].lon)
    if len(causes) > _MAX_CAUSES:
        causes = [*causes[:_MAX_CAUSES], f"and {len(causes) - _MAX_CAUSES} more"]
    return {"kind": kind, "causes": causes, "line": line, **_figures(without)}


def _is_other_way(first: Route, second: Route) -> bool:
    is_as_long = abs(first.distance_m - second.distance_m) < _SAME_LENGTH_M
    return first.way_ids != second.way_ids or not is_as_long


def _figures(route: Route) -> dict[str, Any]:
    return {name: getattr(route, name) for name in RouteFigures.model_fields}
