"""Our endpoints for GPX files to match."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from routing.errors import NoRouteError
from routing.server.api_routes import route_figures
from routing.server.gpx_upload import read_fixes, read_upload
from routing.server.queries import FileFormat, MatchQuery
from routing.server.replies import FILE_RESPONSES, file_reply, json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import Lanes
from routing.services.route.result import save_routes

if TYPE_CHECKING:
    from routing.services.matching.result import Match

_GPX_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/gpx+xml": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class Matched(BaseModel):
    routes: list[dict[str, Any]] = Field(description="Route.to_dict(), less the coordinates.")
    fix_count: int
    matched_count: int
    notices: list[str]
    scene: dict[str, Any] = Field(description="The routes and the fixes, packed for the page.")


def endpoints(routers: Routers, lanes: Lanes) -> APIRouter:
    api = APIRouter()

    async def answer(
        request: Request, query: MatchQuery, reply: Callable[["Match"], Response]
    ) -> Response:
        gpx = await read_upload(request)
        router = await query.router(routers)

        def matched() -> Response:
            found = router.match(read_fixes(gpx), query.accuracy_m, by="segment")
            if not found.routes:
                raise NoRouteError(" ".join(["Nothing was matched.", *found.notices]))
            return reply(found)

        return await lanes.long.run(matched)

    @api.post("/api/match", response_model=Matched, openapi_extra=_GPX_BODY)
    async def match(request: Request, query: Annotated[MatchQuery, Query()]) -> Response:
        """The roads that the tracks of a GPX file followed."""
        return await answer(request, query, _described)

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
        name = f"match.{format}"
        return await answer(
            request, query, lambda found: file_reply(name, partial(save_routes, found.routes))
        )

    return api


def _described(match: "Match") -> Response:
    from routing.services.matching.drawing import match_scene

    return json_reply(
        {
            "routes": [route_figures(route) for route in match.routes],
            "fix_count": len(match.points),
            "matched_count": (match.points["status"] == "ok").sum(),
            "notices": match.notices,
            "scene": match_scene(match.routes, match.points),
        }
    )
