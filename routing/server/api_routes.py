"""Our endpoints for routes: traced, with alternatives, in the best order, and as files."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.errors import InputError, NoRouteError, OffNetworkError, RoutingError
from routing.maps import scenes
from routing.place import Place
from routing.router import Router
from routing.server.problems import StopError, blaming
from routing.server.queries import (
    AlternativesQuery,
    Ends,
    FileFormat,
    RouteFileQuery,
    TourQuery,
    TraceQuery,
)
from routing.server.replies import FILE_RESPONSES, Json, RefusalError, file_reply, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import Lanes
from routing.services.route.result import Route

Asked = TypeVar("Asked", bound=Ends)

_NO_TIME_MINUTES = 0.01


class Drawn(BaseModel):
    route: dict[str, Any] = Field(description="Route.to_dict(), less the coordinates.")
    scene: dict[str, Any] = Field(description="The line and any search, packed for the page.")


class Traced(Drawn):
    unclosed: Drawn | None = Field(None, description="With close: the same trip without that.")


class Alternatives(BaseModel):
    routes: list[Drawn] = Field(description="The best first.")


class Ordered(BaseModel):
    order: list[int] = Field(description="Positions among from, via and to.")
    optimal: bool = Field(description="Whether it is proven that no order costs less.")
    distance_m: float | None
    duration_s: float | None


class _Trip:
    """The stops and conditions of a request, as `Router` takes them."""

    def __init__(self, routers: Routers, router: Router, query: Ends) -> None:
        self.router, self.keywords = router, query.keywords(router)
        self.places: list[Place] = []
        for position, text in enumerate(query.stops):
            with blaming(position):
                self.places.append(routers.chosen.geocode(text))  # one index serves every profile

    def route(self, query: TraceQuery, **keywords: Any) -> Route:
        origin, *via, target = self.places
        keywords = self.keywords | keywords
        return self.router.route(
            origin, target, query.algorithm, via=via, turn_at_via=query.turn_at_via, **keywords
        )

    def alternatives(self, count: int) -> list[Route]:
        return self.router.alternatives(self.places[0], self.places[-1], count, **self.keywords)

    @contextlib.contextmanager
    def naming_the_fault(self) -> Iterator[None]:
        """If the trip fails, raise the error of the first stop, or else leg, that fails alone."""
        try:
            yield
        except (OffNetworkError, NoRouteError):
            for position, place in enumerate(self.places):
                # A route from a closed road to the same spot exists, but no isochrone does. A
                # graph without travel times has none at all.
                with blaming(position), contextlib.suppress(InputError):
                    way = "to" if position else "from"
                    self.router.isochrone(place, _NO_TIME_MINUTES, direction=way, **self.keywords)
            for position, (origin, target) in enumerate(pairwise(self.places)):
                with blaming(position, position + 1):
                    self.router.route(origin, target, **self.keywords)
            raise


def endpoints(routers: Routers, lanes: Lanes) -> APIRouter:
    api = APIRouter()

    async def answer(query: Asked, work: Callable[[_Trip, Asked], Response]) -> Response:
        router = await query.router(routers)

        def reply() -> Response:
            trip = _Trip(routers, router, query)
            with trip.naming_the_fault():
                return work(trip, query)

        return await lanes.long.run(reply)

    @api.get("/api/trace", response_model=Traced)
    async def trace(query: Annotated[TraceQuery, Query()]) -> Response:
        """A route with directions, and the search that found it."""
        return await answer(query, _traced)

    @api.get("/api/alternatives", response_model=Alternatives)
    async def alternatives(query: Annotated[AlternativesQuery, Query()]) -> Response:
        """The best route, and others that a person might take."""
        return await answer(query, _alternatives)

    @api.get("/api/tour", response_model=Ordered)
    async def tour(query: Annotated[TourQuery, Query()]) -> Response:
        """The cheapest order of the stops, from the first."""
        return await answer(query, _ordered)

    @api.get("/api/route.{format}", response_class=Response, responses=FILE_RESPONSES)
    async def route_file(format: FileFormat, query: Annotated[RouteFileQuery, Query()]) -> Response:
        """A route, as Route.save writes it."""

        def saved(trip: _Trip, asked: RouteFileQuery) -> Response:
            return file_reply(f"route.{format}", _chosen_route(trip, asked).save)

        return await answer(query, saved)

    return api


def _traced(trip: _Trip, query: TraceQuery) -> Response:
    reply = _drawn(trip.route(query, trace=True))
    if query.close:
        with contextlib.suppress(RoutingError):  # a beam may run dry on just this one
            reply["unclosed"] = _drawn(trip.route(query, close=None))
    return json_reply(reply)


def _alternatives(trip: _Trip, query: AlternativesQuery) -> Response:
    return json_reply({"routes": [_drawn(route) for route in trip.alternatives(query.count)]})


def _ordered(trip: _Trip, query: TourQuery) -> Response:
    tour = trip.router.tour(trip.places, end=query.end, **trip.keywords)
    if tour.unserved:
        position, status, reason = tour.unserved[0]
        raise StopError(RefusalError(status, reason, 422), position)
    return json_reply({name: getattr(tour, name) for name in Ordered.model_fields})


def _chosen_route(trip: _Trip, query: RouteFileQuery) -> Route:
    if not query.alternative:
        return trip.route(query)
    routes = [] if query.via else trip.alternatives(query.alternative + 1)
    if len(routes) <= query.alternative:
        raise InputError(f"This trip has no alternative {query.alternative}.")
    return routes[query.alternative]


def route_figures(route: Route) -> Json:
    """The coordinates are left out, since a scene has them in far fewer bytes."""
    return {name: value for name, value in route.to_dict().items() if name != "coordinates"}


def _drawn(route: Route) -> Json:
    return {"route": route_figures(route), "scene": scenes.route_scene(route)}
