"""Our own endpoints: those about places and roads here, and the others from their modules."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel, Field

from routing.errors import InputError
from routing.io.gpx import MAX_UPLOAD_BYTES
from routing.languages import language_names
from routing.maps import basemap
from routing.maps.algorithms import full_name
from routing.place import Place
from routing.router import Router
from routing.server import limits
from routing.server.api import detours, isochrones, matches, routes, stop_lists
from routing.server.api.closures import read_closure, road_name_or_number
from routing.server.api.parameters import (
    OFFERED_ALGORITHMS,
    ClosureQuery,
    LocationText,
    RoadsQuery,
    StopQuery,
    refuse_unused_parameters,
)
from routing.server.api.problems import ProblemReply, about_stop
from routing.server.api.street_names import suggested_streets
from routing.server.replies import json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools

_PAGE_LIMITS = {
    "stops": limits.MAX_STOPS,
    "closures": limits.MAX_CLOSURES,
    "area_corners": limits.MAX_AREA_CORNERS,
    "gpx_bytes": MAX_UPLOAD_BYTES,
    "stop_list_bytes": limits.MAX_STOP_LIST_BYTES,
}


class ChangesInUse(BaseModel):
    edition: int = Field(description="1 at the start, and one more each time that they are loaded.")
    loaded_at: str = Field(description="In UTC.", examples=["2027-03-01T08:00:00+00:00"])
    sha256: list[str] = Field(
        description="The digest of each file: speeds, then costs, then roads."
    )
    notices: list[str] = Field(description="What is not applied, and to which profile.")


class InfoReply(BaseModel):
    profiles: list[str] = Field(description="The first is the default.")
    algorithms: list[str]
    algorithm_names: dict[str, str] = Field(description="The full name of each algorithm.")
    languages: dict[str, str] = Field(description="Those of directions, each by its code.")
    bounds: list[float] = Field(description="South, west, north, east.")
    example: list[str] | None = Field(description="Two addresses to try.")
    truck: dict[str, float | None] | None = Field(
        description="The usual truck's sizes, if others can be given."
    )
    limits: dict[str, int]
    changes: ChangesInUse | None = Field(description="The files of speeds, costs and roads in use.")


class HealthReply(BaseModel):
    status: Literal["ok"] = "ok"


class LocateReply(BaseModel):
    place: Place
    waypoint: dict[str, Any] = Field(description="Where a trip from there meets the road.")
    road: str = Field(description="The name of that road, or else its number.")


class ClosureReply(BaseModel):
    label: str
    close: str = Field(description="A value that stands for the same road in every profile.")
    points: list[list[float]] = Field(description="Lat, lon: one on a road, or an area's corners.")


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    """All of our own endpoints. Their docstrings go into the OpenAPI document."""
    api = APIRouter(
        dependencies=[Depends(refuse_unused_parameters)],
        responses={"4XX": {"model": ProblemReply, "description": "Refused, or no answer"}},
    )
    geocoding_pool = pools.long if routers.default.geocodes_online else pools.short

    @api.get("/health")
    async def health() -> HealthReply:
        """Answers as soon as the default profile can be routed on."""
        return HealthReply()

    @api.get("/api/info")
    async def info() -> InfoReply:
        """What this server offers."""
        changes = routers.changes
        return InfoReply(
            profiles=routers.profiles,
            algorithms=OFFERED_ALGORITHMS,
            algorithm_names={name: full_name(name) for name in OFFERED_ALGORITHMS},
            languages=language_names(),
            bounds=list(routers.default.bounds),
            example=list(routers.example) if routers.example else None,
            truck=routers.truck_sizes,
            limits=_PAGE_LIMITS,
            changes=ChangesInUse(**changes) if changes else None,
        )

    @api.get("/api/suggest", response_model=list[Place])
    async def suggest(
        q: LocationText, limit: Annotated[int, Query(ge=1, le=limits.MAX_SUGGESTIONS)] = 8
    ) -> Response:
        """Places that fit a half-typed address. They always come from the extract."""
        return await pools.short.run(lambda: json_reply(routers.default.suggest(q, limit)))

    @api.get("/api/geocode", response_model=Place)
    async def geocode(q: LocationText) -> Response:
        """The one place that some text stands for."""
        return await geocoding_pool.run(lambda: json_reply(routers.default.geocode(q)))

    @api.get("/api/locate", response_model=LocateReply)
    async def locate(query: Annotated[StopQuery, Query()]) -> Response:
        """The place that some text stands for, and where it meets the road."""
        router = await query.router(routers)

        def reply() -> Response:
            with about_stop(0):
                place = routers.default.geocode(query.q)
                waypoint = router.nearest(place)[0]
            road = road_name_or_number(router, waypoint)
            return json_reply({"place": place, "waypoint": waypoint, "road": road})

        return await geocoding_pool.run(reply)

    @api.get("/api/closure", response_model=ClosureReply)
    async def closure(query: Annotated[ClosureQuery, Query()]) -> Response:
        """What a value of `close` stands for. It is refused if that is no road."""
        router = await query.router(routers)
        return await pools.long.run(lambda: _closure_reply(router, routers.default, query))

    @api.get("/api/streets")
    async def streets(query: Annotated[StopQuery, Query()]) -> list[str]:
        """The names and numbers of roads that fit half-typed text, as `close` takes them."""
        router = await query.router(routers)
        return await pools.short.run(lambda: suggested_streets(router, routers.default, query.q))

    @api.get("/api/roads", response_model=dict[str, Any])
    async def roads(query: Annotated[RoadsQuery, Query()]) -> Response:
        """The roads in a box, packed for the page. If there are too many, the main ones."""
        network = (await query.router(routers)).network
        box = query.south, query.west, query.north, query.east
        return await pools.long.run(lambda: json_reply(basemap.roads_scene(network, *box)))

    for module in (routes, detours, isochrones, matches, stop_lists):
        api.include_router(module.endpoints(routers, pools))
    return api


def _closure_reply(router: Router, geocoding_router: Router, query: ClosureQuery) -> Response:
    """Describe a closure, after checking that it closes some road."""
    closure = read_closure(router, geocoding_router, query.close, query.within_m)
    try:
        router.with_changes(close=closure.roads)
    except InputError:
        if closure.points:  # The router's message would speak of shapes and their CRS.
            raise InputError(f"No road of this {router.profile} network is there.") from None
        raise
    return json_reply({name: getattr(closure, name) for name in ClosureReply.model_fields})
