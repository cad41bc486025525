"""Our own endpoints: those about places and roads here, and the others from their modules."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.engine.methods import ALGORITHMS
from routing.errors import InputError
from routing.maps import basemap
from routing.maps.algorithms import full_name
from routing.place import Place
from routing.router import Router
from routing.server import api_isochrones, api_matches, api_routes, limits
from routing.server.closures import read_closure
from routing.server.problems import Problem, blaming
from routing.server.queries import ClosureQuery, RoadsQuery, StopQuery, Text
from routing.server.replies import json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import Lanes

_PAGE_LIMITS = {
    "stops": limits.MAX_STOPS,
    "closures": limits.MAX_CLOSURES,
    "area_corners": limits.MAX_AREA_CORNERS,
    "gpx_bytes": limits.MAX_GPX_BYTES,
}


class Changes(BaseModel):
    edition: int = Field(description="1 at the start, and one more each time that they are loaded.")
    loaded_at: str = Field(description="In UTC.", examples=["2027-03-01T08:00:00+00:00"])
    sha256: list[str] = Field(description="Of each file: speeds, then costs, then roads.")


class Info(BaseModel):
    profiles: list[str] = Field(description="The first is the default.")
    algorithms: list[str]
    algorithm_names: dict[str, str] = Field(description="In full.")
    bounds: list[float] = Field(description="South, west, north, east.")
    example: list[str] | None = Field(description="Two addresses to try.")
    truck: dict[str, float | None] | None = Field(description="Its sizes, if others can be given.")
    limits: dict[str, int]
    changes: Changes | None = Field(description="The files of speeds, costs and roads in use.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Located(BaseModel):
    place: Place
    waypoint: dict[str, Any] = Field(description="Where a trip from there meets the road.")


class Closed(BaseModel):
    label: str
    points: list[list[float]] = Field(description="Lat, lon: one on a road, or an area's corners.")


def endpoints(routers: Routers, lanes: Lanes, example: tuple[str, str] | None) -> APIRouter:
    api = APIRouter(responses={"4XX": {"model": Problem, "description": "Refused, or no answer"}})
    geocoding = lanes.long if routers.chosen.geocodes_online else lanes.short

    @api.get("/health")
    async def health() -> Health:
        """Answers as soon as the default profile can be routed on."""
        return Health()

    @api.get("/api/info")
    async def info() -> Info:
        """What this server offers."""
        return Info(
            profiles=routers.profiles,
            algorithms=list(ALGORITHMS),
            algorithm_names={name: full_name(name) for name in ALGORITHMS},
            bounds=list(routers.chosen.bounds),
            example=list(example) if example else None,
            truck=routers.truck_sizes,
            limits=_PAGE_LIMITS,
            changes=Changes(**changes) if (changes := routers.changes) else None,
        )

    @api.get("/api/suggest", response_model=list[Place])
    async def suggest(
        q: Text, limit: Annotated[int, Query(ge=1, le=limits.MAX_SUGGESTIONS)] = 8
    ) -> Response:
        """Places that fit a half-typed address. They always come from the extract."""
        return await lanes.short.run(lambda: json_reply(routers.chosen.suggest(q, limit)))

    @api.get("/api/geocode", response_model=Place)
    async def geocode(q: Text) -> Response:
        """The one place that some text stands for."""
        return await geocoding.run(lambda: json_reply(routers.chosen.geocode(q)))

    @api.get("/api/locate", response_model=Located)
    async def locate(query: Annotated[StopQuery, Query()]) -> Response:
        """That place, and where it meets the road."""
        router = await query.router(routers)

        def located() -> Response:
            with blaming(0):
                place = routers.chosen.geocode(query.q)
                return json_reply({"place": place, "waypoint": router.nearest(place)[0]})

        return await geocoding.run(located)

    @api.get("/api/closure", response_model=Closed)
    async def closure(query: Annotated[ClosureQuery, Query()]) -> Response:
        """What a value of `close` stands for. It is refused if that is no road."""
        return await lanes.long.run(_closed, await query.router(routers), query.close)

    @api.get("/api/roads", response_model=dict[str, Any])
    async def roads(query: Annotated[RoadsQuery, Query()]) -> Response:
        """The roads in a box, packed for the page. Of too many, the main ones."""
        network = (await query.router(routers)).network
        box = query.south, query.west, query.north, query.east
        return await lanes.long.run(lambda: json_reply(basemap.roads_scene(network, *box)))

    for module in (api_routes, api_isochrones, api_matches):
        api.include_router(module.endpoints(routers, lanes))
    return api


def _closed(router: Router, text: str) -> Response:
    roads, label, points = read_closure(router, text)
    try:
        router.with_changes(close=roads)
    except InputError:
        if points:  # the message would speak of shapes and their CRS
            raise InputError(f"No road of this {router.profile} network is there.") from None
        raise
    return json_reply({"label": label, "points": points})
