"""Our endpoints for reachable areas."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from routing.io.gis.writing import areas_as_geojson, write_features
from routing.maps import scenes
from routing.network.credit import credit_for
from routing.server.api.parameters import IsochroneQuery
from routing.server.replies import FILE_RESPONSES, attached_files, file_reply, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools
from routing.services.isochrone.result import Isochrone

_FILE_NAME = "isochrone.geojson"


class IsochroneReply(BaseModel):
    """GeoJSON: a feature for each limit, with its minutes or distance_m, and its area_km2."""

    type: Literal["FeatureCollection"]
    features: list[dict[str, Any]]
    origin: dict[str, Any] = Field(description="Where the origin meets the road.")
    circumstances: str = Field(description="The vehicle, the time and the changes.")
    notices: list[str]
    scene: dict[str, Any] | None = Field(
        None, description="The areas, packed for the page, if asked for."
    )
    files: dict[str, str] | None = Field(None, description="With files: the GeoJSON file.")


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    api = APIRouter()

    async def answer(
        query: IsochroneQuery, reply: Callable[[Isochrone, list[str]], Response]
    ) -> Response:
        """Find the isochrone in a thread, and let `reply` describe it and its notices there."""
        limits = query.limit_keywords()
        router = await query.router(routers)

        def work() -> Response:
            origin = routers.default.geocode(query.origin)
            keywords, notices = query.conditions(routers, router)
            areas = router.isochrone(origin, direction=query.direction, **keywords | limits)
            return reply(areas, [*areas.notices, *notices])

        return await pools.long.run(work)

    @api.get("/api/isochrone", response_model=IsochroneReply)
    async def isochrone(query: Annotated[IsochroneQuery, Query()]) -> Response:
        """The areas that are within some times or distances from a place, or to it."""

        def describe(areas: Isochrone, notices: list[str]) -> Response:
            members = {
                **areas_as_geojson(areas.polygons),
                "origin": areas.origin,
                "circumstances": str(areas.circumstances),
                "notices": notices,
            }
            if query.scene:
                members["scene"] = scenes.isochrone_scene(areas)
            if query.files:
                members |= attached_files([_FILE_NAME], partial(_save, areas, notices))
            return json_reply(members)

        return await answer(query, describe)

    @api.get("/api/isochrone.geojson", response_class=Response, responses=FILE_RESPONSES)
    async def isochrone_file(query: Annotated[IsochroneQuery, Query()]) -> Response:
        """The same areas, as Isochrone.save writes them."""

        def save(areas: Isochrone, notices: list[str]) -> Response:
            return file_reply(_FILE_NAME, partial(_save, areas, notices), notices)

        return await answer(query, save)

    return api


def _save(areas: Isochrone, notices: list[str], path: Path) -> None:
    """As `Isochrone.save`, with these notices, among which are the server's."""
    notes = areas.circumstances.notes(notices)
    write_features(areas.polygons, path, credit_for(areas.network), notes)
