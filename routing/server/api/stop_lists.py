"""Our endpoint that reads the stops of a trip from a spreadsheet, or from pasted lines."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from routing.server import limits
from routing.server.api.parameters import FileName
from routing.server.api.uploads import read_upload, upload_body
from routing.server.replies import json_reply
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools

_TABLE_BODY = upload_body(
    "text/csv", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)


class StopListReply(BaseModel):
    stops: list[str] = Field(description="An address or lat,lon for each row. None is looked up.")
    notices: list[str] = Field(description="The rows and columns that are not used.")


def endpoints(routers: Routers, pools: ThreadPools) -> APIRouter:
    api = APIRouter()

    @api.post("/api/stops", response_model=StopListReply, openapi_extra=_TABLE_BODY)
    async def stops(request: Request, name: Annotated[FileName, Query()] = "") -> Response:
        """The places in a CSV file, a workbook, or text with an address on each line."""
        title = name or "The list"
        content = await read_upload(request, title, limits.MAX_STOP_LIST_BYTES)

        def work() -> Response:
            from routing.io.tables.stop_lists import read_stop_list

            # One stop is kept for the way back of a round trip.
            return json_reply(read_stop_list(content, title, limits.MAX_STOPS - 1)._asdict())

        return await pools.long.run(work)

    return api
