"""The ASGI application: which part answers a request, and what becomes of unexpected errors."""

import traceback
from collections.abc import Collection

from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from routing.server import page
from routing.server.api import problems
from routing.server.api.endpoints import endpoints
from routing.server.guard import Guard
from routing.server.osrm import OSRM_PATHS, OsrmApi
from routing.server.replies import SERVER_FAILED, RefusalError, send_refusal
from routing.server.routers import Routers
from routing.server.thread_pools import ThreadPools, current_receive
from routing.support.progress import logger


def create_app(
    routers: Routers, pools: ThreadPools, is_local: bool, origins: Collection[str]
) -> ASGIApp:
    """The application of one worker. `is_local` and `origins` are as for `Guard`."""
    osrm_api = OsrmApi(routers, pools)
    fastapi_app = FastAPI(
        title="routing",
        version="1",
        description="What the live page asks for. OSRM's API is served beside these.",
        docs_url=None,  # Both of FastAPI's documentation pages load from outside hosts.
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=problems.HANDLERS,
    )
    fastapi_app.include_router(endpoints(routers, pools))
    fastapi_app.include_router(page.endpoints())

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        current_receive.set(receive)
        is_osrm = OSRM_PATHS.match(scope["path"])
        try:
            if is_osrm:
                await osrm_api.answer(scope, receive, send)
            else:
                await fastapi_app(scope, receive, send)
        except Exception as error:
            _log_without_values(error)
            if is_osrm:  # FastAPI sends its own reply before it passes an error on.
                await send_refusal(send, RefusalError("InternalError", *SERVER_FAILED, status=500))

    return Guard(dispatch, is_local, origins)


def _log_without_values(error: Exception) -> None:
    """An error's message may quote an address, so the log gets only its type and its stack."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, frames.rstrip())
