"""Our endpoints for routes: traced, with alternatives, in the best order, and as files."""

import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.errors import InputError, RoutingError
from routing.languages import wording_for
from routing.maps import scenes
from routing.server.api.parameters import (
    AlternativesQuery,
    FileFormat,
    RouteFileQuery,
    TourQuery,
    TraceQuery,
    TripQuery,
)
from routing.server.api.trips import RequestedTrip
from routing.server.replies import (
    FILE_RESPONSES,
    Json,
    RefusalError,
    attached_files,
    file_reply,
    json_reply,
)
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools
from routing.services.route.files import save_routes
from routing.services.route.result import Route

AnyTripQuery = TypeVar("AnyTripQuery", bound=TripQuery)


class RouteWithScene(BaseModel):
    route: dict[str, Any] = Field(description="Route.to_dict(), less the coordinates.")
    scene: dict[str, Any] = Field(description="The line and any search, packed for the page.")
    files: dict[str, str] | None = Field(None, description="With files: GPX and GeoJSON.")


class TraceReply(RouteWithScene):
    unclosed: RouteWithScene | None = Field(
        None, description="With close: the same trip without that."
    )


class AlternativesReply(BaseModel):
    routes: list[RouteWithScene] = Field(description="The best first.")


class TourReply(BaseModel):
    order: list[int] = Field(description="Positions among from, via and to.")
    optimal: bool = Field(description="Whether it is proven that no order costs less.")
    distance_m: float | None
    duration_s: float | None
    notices: list[str]


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    api = APIRouter()

    async def answer(
        query: AnyTripQuery, work: Callable[[RequestedTrip, AnyTripQuery], Response]
    ) -> Response:
        """Look up the stops and do the `work`, both in a thread."""
        router = await query.router(routers)
        return await pools.long.run(lambda: work(RequestedTrip(routers, router, query), query))

    @api.get("/api/trace", response_model=TraceReply)
    async def trace(query: Annotated[TraceQuery, Query()]) -> Response:
        """A route with directions, and the search that found it."""
        return await answer(query, _trace_reply)

    @api.get("/api/alternatives", response_model=AlternativesReply)
    async def alternatives(query: Annotated[AlternativesQuery, Query()]) -> Response:
        """The best route, and others that a person might take."""
        return await answer(query, _alternatives_reply)

    @api.get("/api/tour", response_model=TourReply)
    async def tour(query: Annotated[TourQuery, Query()]) -> Response:
        """The cheapest order of the stops, from the first."""
        return await answer(query, _tour_reply)

    @api.get("/api/route.{format}", response_class=Response, responses=FILE_RESPONSES)
    async def route_file(format: FileFormat, query: Annotated[RouteFileQuery, Query()]) -> Response:
        """A route, as Route.save writes it."""

        def save(trip: RequestedTrip, _: RouteFileQuery) -> Response:
            wording = query.wording_keywords()
            route = _chosen_route(trip, query)
            notices = [*route.notices, *trip.notices]
            return file_reply(f"route.{format}", saver([route], notices, wording), notices)

        return await answer(query, save)

    return api


def _trace_reply(trip: RequestedTrip, query: TraceQuery) -> Response:
    wording = query.wording_keywords()
    reply = _with_scene(trip, trip.route_of(query, trace=True), wording, with_files=query.files)
    if query.close:
        with contextlib.suppress(RoutingError):  # A beam search may fail on this one alone.
            reply["unclosed"] = _with_scene(trip, trip.route_of(query, close=None), wording)
    return json_reply(reply)


def _alternatives_reply(trip: RequestedTrip, query: AlternativesQuery) -> Response:
    wording = query.wording_keywords()
    routes = trip.alternatives(query.count)
    return json_reply(
        {"routes": [_with_scene(trip, route, wording, with_files=query.files) for route in routes]}
    )


def _tour_reply(trip: RequestedTrip, query: TourQuery) -> Response:
    if query.arrive_by:
        raise InputError("A tour takes no arrive_by.", "Give depart_at.")
    tour = trip.router.tour(trip.places, end=query.end, **trip.keywords)
    if tour.unserved:
        stop = tour.unserved[0]
        raise RefusalError(stop.status, stop.reason, status=422, stops=[stop.position])
    reply = {name: getattr(tour, name) for name in TourReply.model_fields}
    return json_reply(reply | {"notices": [*tour.notices, *trip.notices]})


def _chosen_route(trip: RequestedTrip, query: RouteFileQuery) -> Route:
    """The best route, or the alternative that the request names."""
    if not query.alternative:
        return trip.route_of(query)
    # The search finds other alternatives, and not just more, when it is asked for more.
    routes = [] if query.via else trip.alternatives(max(query.count, query.alternative + 1))
    if len(routes) <= query.alternative:
        raise InputError(f"This trip has no alternative {query.alternative}.")
    return routes[query.alternative]


def saver(
    routes: Sequence[Route], notices: Sequence[str], wording: dict[str, Any]
) -> Callable[[Path], None]:
    """A function like `Route.save`. Its file has these notices, among which are the server's."""
    notes = routes[0].circumstances.notes(notices, wording_for(**wording))
    return partial(save_routes, routes, notes=notes, **wording)


def route_without_coordinates(route: Route, wording: dict[str, Any]) -> Json:
    """`Route.to_dict()` less the coordinates, which a scene holds in far fewer bytes."""
    described = route.to_dict(**wording)
    described.pop("coordinates", None)
    return described | {"circumstances": route.circumstances.caption(wording_for(**wording))}


def _with_scene(
    trip: RequestedTrip, route: Route, wording: dict[str, Any], *, with_files: bool = False
) -> Json:
    notices = [*route.notices, *trip.notices]
    described = route_without_coordinates(route, wording) | {"notices": notices}
    members = {"route": described, "scene": scenes.route_scene(route)}
    if with_files:
        members |= attached_files(["route.gpx", "route.geojson"], saver([route], notices, wording))
    return members
