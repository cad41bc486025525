"""Our endpoints for GPX files to match."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from routing.errors import NoRouteError
from routing.io.gpx import MAX_UPLOAD_BYTES, read_gpx
from routing.server.api.parameters import FileFormat, MatchDirectionsQuery, MatchQuery
from routing.server.api.routes import route_without_coordinates, saver
from routing.server.api.uploads import read_upload, upload_body
from routing.server.replies import FILE_RESPONSES, attached_files, file_reply, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools

if TYPE_CHECKING:
    from routing.services.matching.result import Match

_GPX_BODY = upload_body("application/gpx+xml")


class MatchReply(BaseModel):
    routes: list[dict[str, Any]] = Field(description="Route.to_dict(), less the coordinates.")
    fix_count: int
    matched_count: int
    notices: list[str]
    scene: dict[str, Any] = Field(description="The routes and the fixes, packed for the page.")
    files: dict[str, str] | None = Field(None, description="With files: GPX and GeoJSON.")


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    api = APIRouter()

    async def answer(
        request: Request, query: MatchQuery, reply: Callable[["Match", list[str]], Response]
    ) -> Response:
        """Match the uploaded file in a thread, and let `reply` describe it with its notices."""
        name = query.name or "The file"
        gpx = await read_upload(request, name, MAX_UPLOAD_BYTES)
        router = await query.router(routers)

        def work() -> Response:
            result = router.match(read_gpx(gpx, name=name), query.accuracy_m, by="trace")
            if not result.routes:
                in_file = f" in {name}" if query.name else ""
                raise NoRouteError(" ".join([f"Nothing was matched{in_file}.", *result.notices]))
            of_routes = [text for route in result.routes for text in route.notices]
            notices = [*result.notices, *of_routes, *routers.notices_of(router)]
            return reply(result, list(dict.fromkeys(notices)))

        return await pools.long.run(work)

    @api.post("/api/match", response_model=MatchReply, openapi_extra=_GPX_BODY)
    async def match(request: Request, query: Annotated[MatchDirectionsQuery, Query()]) -> Response:
        """The roads that the tracks of a GPX file followed."""
        return await answer(request, query, partial(_match_reply, query, query.wording_keywords()))

    @api.post(
        "/api/match.{format}",
        response_class=Response,
        responses=FILE_RESPONSES,
        openapi_extra=_GPX_BODY,
    )
    async def match_file(
        request: Request, format: FileFormat, query: Annotated[MatchQuery, Query()]
    ) -> Response:
        """The same routes, as a file."""

        def save(result: "Match", notices: list[str]) -> Response:
            return file_reply(f"match.{format}", saver(result.routes, notices, {}), notices)

        return await answer(request, query, save)

    return api


def _match_reply(
    query: MatchDirectionsQuery, wording: dict[str, Any], match: "Match", notices: list[str]
) -> Response:
    from routing.services.matching.drawing import match_scene

    members = {
        "routes": [route_without_coordinates(route, wording) for route in match.routes],
        "fix_count": len(match.points),
        "matched_count": (match.points["status"] == "ok").sum(),
        "notices": notices,
        "scene": match_scene(match.routes, match.points),
    }
    if query.files:
        save = saver(match.routes, notices, wording)
        members |= attached_files(["match.gpx", "match.geojson"], save)
    return json_reply(members)
