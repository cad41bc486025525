"""The ASGI application: which part answers a request, and what becomes of errors."""

import traceback
from collections.abc import Collection

from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from routing.server import api, osrm, page, problems
from routing.server.guard import Guard
from routing.server.replies import RefusalError, send_json
from routing.server.routers import Routers
from routing.server.thread_pools import Lanes, client
from routing.support.progress import logger


class Application:
    def __init__(self, guard: Guard, osrm_api: osrm.OsrmApi) -> None:
        self._guard, self._osrm_api = guard, osrm_api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._guard(scope, receive, send)

    def answer_at_once(self, url: bytes, headers: dict[bytes, bytes]) -> bytes | None:
        """The JSON for a GET that succeeds without waiting. None leaves it to the usual way."""
        return self._osrm_api.answer_at_once(url) if self._guard.is_plain(headers) else None


def create_app(
    routers: Routers, lanes: Lanes, is_local: bool, origins: Collection[str]
) -> Application:
    osrm_api = osrm.OsrmApi(routers, lanes)
    own = FastAPI(
        title="routing",
        version="1",
        description="What the live page asks for. OSRM's API is served beside these.",
        docs_url=None,  # both of FastAPI's documentation pages load from outside hosts
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=problems.HANDLERS,
    )
    own.include_router(api.endpoints(routers, lanes, routers.example))
    own.include_router(page.endpoints())

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        client.set(receive)
        is_osrm = osrm.PATHS.match(scope["path"])
        try:
            await (osrm_api if is_osrm else own)(scope, receive, send)
        except Exception as error:
            _log_without_values(error)
            if is_osrm:  # FastAPI has answered already
                await send_json(send, 500, RefusalError("InternalError", problems.FAILED).body)

    return Application(Guard(dispatch, is_local, origins), osrm_api)


def _log_without_values(error: Exception) -> None:
    """An error's message may quote an address, so the log gets only its type and its place."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, frames.rstrip())
