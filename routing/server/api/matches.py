"""Our endpoints for GPX files to match."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from routing.errors import NoRouteError
from routing.io.gpx import MAX_UPLOAD_BYTES, UploadTooBigError, read_gpx
from routing.server.api.parameters import FileFormat, MatchDirectionsQuery, MatchQuery
from routing.server.api.routes import route_without_coordinates
from routing.server.replies import FILE_RESPONSES, file_reply, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools
from routing.services.route.result import save_routes

if TYPE_CHECKING:
    from routing.services.matching.result import Match

_GPX_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/gpx+xml": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class MatchReply(BaseModel):
    routes: list[dict[str, Any]] = Field(description="Route.to_dict(), less the coordinates.")
    fix_count: int
    matched_count: int
    notices: list[str]
    scene: dict[str, Any] = Field(description="The routes and the fixes, packed for the page.")


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    api = APIRouter()

    async def answer(
        request: Request, query: MatchQuery, reply: Callable[["Match", list[str]], Response]
    ) -> Response:
        """Match the uploaded file in a thread, and let `reply` describe it with its notices."""
        gpx = await _read_upload(request)
        router = await query.router(routers)

        def work() -> Response:
            result = router.match(read_gpx(gpx), query.accuracy_m, by="trace")
            if not result.routes:
                raise NoRouteError(" ".join(["Nothing was matched.", *result.notices]))
            return reply(result, [*result.notices, *routers.notices_of(router)])

        return await pools.long.run(work)

    @api.post("/api/match", response_model=MatchReply, openapi_extra=_GPX_BODY)
    async def match(request: Request, query: Annotated[MatchDirectionsQuery, Query()]) -> Response:
        """The roads that the tracks of a GPX file followed."""
        return await answer(request, query, partial(_match_reply, query.wording_keywords()))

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
            return file_reply(f"match.{format}", partial(save_routes, result.routes), notices)

        return await answer(request, query, save)

    return api


async def _read_upload(request: Request) -> bytes:
    """The body of a request. One that is too big is refused before all of it is in memory."""
    too_big = UploadTooBigError(f"A GPX file may have {MAX_UPLOAD_BYTES / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise too_big
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_UPLOAD_BYTES:
            raise too_big
    return bytes(body)


def _match_reply(wording: dict[str, Any], match: "Match", notices: list[str]) -> Response:
    from routing.services.matching.drawing import match_scene

    return json_reply(
        {
            "routes": [route_without_coordinates(route, wording) for route in match.routes],
            "fix_count": len(match.points),
            "matched_count": (match.points["status"] == "ok").sum(),
            "notices": notices,
            "scene": match_scene(match.routes, match.points),
        }
    )
