"""Our endpoints for reachable areas."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.io.gis_files import areas_as_geojson
from routing.maps import scenes
from routing.server.queries import IsochroneQuery
from routing.server.replies import FILE_RESPONSES, file_reply, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import Lanes
from routing.services.isochrone.result import Isochrone


class Areas(BaseModel):
    """GeoJSON: a feature for each limit, with the properties minutes and area_km2."""

    type: Literal["FeatureCollection"]
    features: list[dict[str, Any]]
    origin: dict[str, Any] = Field(description="Where the origin meets the road.")
    scene: dict[str, Any] | None = Field(None, description="If it was asked for.")


def endpoints(routers: Routers, lanes: Lanes) -> APIRouter:
    api = APIRouter()

    async def answer(query: IsochroneQuery, reply: Callable[[Isochrone], Response]) -> Response:
        bands = query.bands_minutes()
        router = await query.router(routers)

        def reach() -> Isochrone:
            origin = routers.chosen.geocode(query.origin)
            keywords = query.keywords(router)
            return router.isochrone(origin, bands, direction=query.direction, **keywords)

        return await lanes.long.run(lambda: reply(reach()))

    @api.get("/api/isochrone", response_model=Areas)
    async def isochrone(query: Annotated[IsochroneQuery, Query()]) -> Response:
        """The areas that can be reached from a place within some times, or that reach it."""

        def areas(reach: Isochrone) -> Response:
            drawn = {"scene": scenes.isochrone_scene(reach)} if query.scene else {}
            return json_reply({**areas_as_geojson(reach.polygons), "origin": reach.origin, **drawn})

        return await answer(query, areas)

    @api.get("/api/isochrone.geojson", response_class=Response, responses=FILE_RESPONSES)
    async def isochrone_file(query: Annotated[IsochroneQuery, Query()]) -> Response:
        """The same areas, as Isochrone.save writes them."""
        return await answer(query, lambda reach: file_reply("isochrone.geojson", reach.save))

    return api
