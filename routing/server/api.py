"""Our own endpoints, which FastAPI checks and describes."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.errors import InputError, quoted
from routing.maps import basemap, scenes
from routing.place import Place
from routing.query.methods import ALGORITHMS
from routing.results.gis_files import areas_as_geojson
from routing.server import limits
from routing.server.lanes import Lane, Lanes
from routing.server.replies import to_json
from routing.server.routers import Routers

_TEXT: Any = {
    "max_length": limits.MAX_TEXT_CHARACTERS,
    "description": "An address, or lat,lon.",
    "examples": ["Unioninkatu 34", "60.1660,24.9400"],
}
Text = Annotated[str, Query(**_TEXT)]
Origin = Annotated[str, Query(alias="from", **_TEXT)]
Profile = Annotated[
    str | None,
    Query(max_length=50, description="One of /api/info's. Default: the first.", examples=["foot"]),
]
Moment = Annotated[
    str | None,
    Query(max_length=50, description="The map's local time.", examples=["2027-03-01T08:00"]),
]
Algorithm = Annotated[str, Query(max_length=50, json_schema_extra={"enum": list(ALGORITHMS)})]
# A map that is zoomed out, or panned round the world, shows more than there is.
Degrees = Annotated[float, Query(ge=-36_000, le=36_000)]


class Info(BaseModel):
    profiles: list[str] = Field(description="The first is the default.")
    algorithms: list[str]
    bounds: list[float] = Field(description="South, west, north, east.")
    example: list[str] | None = Field(description="Two addresses to try.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Traced(BaseModel):
    route: dict[str, Any] = Field(description="Route.to_dict(), less the coordinates.")
    scene: dict[str, Any] = Field(description="The line and the search, packed for the page.")


class Areas(BaseModel):
    """GeoJSON: a feature for each limit, with the properties minutes and area_km2."""

    type: Literal["FeatureCollection"]
    features: list[dict[str, Any]]
    origin: dict[str, Any] = Field(description="Where the origin meets the road.")


class Problem(BaseModel):
    code: str
    message: str
    candidates: list[Place] = Field([], description="For an address: what may have been meant.")


def endpoints(routers: Routers, lanes: Lanes, example: tuple[str, str] | None) -> APIRouter:
    api = APIRouter(responses={"4XX": {"model": Problem, "description": "Refused, or no answer"}})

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
            bounds=list(routers.chosen.bounds),
            example=list(example) if example else None,
        )

    @api.get("/api/suggest", response_model=list[Place])
    async def suggest(
        q: Text, limit: Annotated[int, Query(ge=1, le=limits.MAX_SUGGESTIONS)] = 8
    ) -> Response:
        """Places that fit a half-typed address. They always come from the extract."""
        return await _answer(lanes.short, lambda: routers.chosen.suggest(q, limit))

    @api.get("/api/geocode", response_model=Place)
    async def geocode(q: Text) -> Response:
        """The one place that some text stands for."""
        lane = lanes.long if routers.chosen.geocodes_online else lanes.short
        return await _answer(lane, lambda: routers.chosen.geocode(q))

    @api.get("/api/trace", response_model=Traced)
    async def trace(
        origin: Origin,
        to: Text,
        profile: Profile = None,
        algorithm: Algorithm = "auto",
        depart_at: Moment = None,
    ) -> Response:
        """A route with directions, and the search that found it."""
        router = await routers.get(profile or None)

        def traced() -> dict[str, Any]:
            geocode = routers.chosen.geocode  # one address index serves every profile
            route = router.route(
                geocode(origin), geocode(to), algorithm, trace=True, depart_at=depart_at or None
            )
            figures = route.to_dict()
            del figures["coordinates"]
            return {"route": figures, "scene": scenes.route_scene(route)}

        return await _answer(lanes.long, traced)

    @api.get("/api/roads", response_model=dict[str, Any])
    async def roads(
        south: Degrees, west: Degrees, north: Degrees, east: Degrees, profile: Profile = None
    ) -> Response:
        """The roads in a box, packed for the page. Of too many, the main ones."""
        network = (await routers.get(profile or None)).network
        return await _answer(
            lanes.long, lambda: basemap.roads_scene(network, south, west, north, east)
        )

    @api.get("/api/isochrone", response_model=Areas)
    async def isochrone(
        origin: Origin,
        minutes: Annotated[
            str, Query(max_length=100, description="Time limits.", examples=["1,2.5"])
        ] = "5,10,15",
        profile: Profile = None,
        depart_at: Moment = None,
        direction: Annotated[
            Literal["from", "to"], Query(description="Whether trips start at the place, or end.")
        ] = "from",
    ) -> Response:
        """The areas that can be reached from a place within some times, or that reach it."""
        bands = _bands_minutes(minutes)
        router = await routers.get(profile or None)

        def areas() -> dict[str, Any]:
            reach = router.isochrone(
                routers.chosen.geocode(origin),
                bands,
                direction=direction,
                depart_at=depart_at or None,
            )
            return {**areas_as_geojson(reach.polygons), "origin": reach.origin}

        return await _answer(lanes.long, areas)

    return api


async def _answer(lane: Lane, work: Callable[[], Any]) -> Response:
    return Response(await lane.run(lambda: to_json(work())), media_type="application/json")


def _bands_minutes(text: str) -> list[float]:
    try:
        bands = [float(word) for word in text.split(",")]
    except ValueError:
        bands = []
    most, longest = limits.MAX_ISOCHRONE_BANDS, limits.MAX_ISOCHRONE_MINUTES
    if not (0 < len(bands) <= most and all(0 < band <= longest for band in bands)):
        raise InputError(
            f"minutes is {quoted(text)}. Give up to {most} numbers, like 5,10, each above 0 and at "
            f"most {longest}."
        )
    return bands
