"""The ASGI application: which part answers a request, and what becomes of errors."""

import traceback
from collections.abc import Collection
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from routing.errors import (
    AddressNotFoundError,
    InputError,
    RoutingError,
    ServiceError,
    StorageError,
)
from routing.progress import logger
from routing.server import api, osrm, page
from routing.server.guard import Guard
from routing.server.lanes import Lanes
from routing.server.replies import RefusalError, send_json, to_json
from routing.server.routers import Routers

_FAILED = "The server failed. See its log."


def create_app(routers: Routers, lanes: Lanes, is_local: bool, origins: Collection[str]) -> ASGIApp:
    osrm_api = osrm.OsrmApi(routers, lanes)
    own = FastAPI(
        title="routing",
        version="1",
        description="Geocoding, traced routes and isochrones. OSRM's API is served beside these.",
        docs_url=None,  # both of FastAPI's documentation pages load from outside hosts
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(
            (RoutingError, RefusalError, RequestValidationError, HTTPException, Exception), _problem
        ),
    )
    own.include_router(api.endpoints(routers, lanes, routers.example))
    own.include_router(page.endpoints())

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        is_osrm = osrm.PATHS.match(scope["path"])
        try:
            await (osrm_api if is_osrm else own)(scope, receive, send)
        except Exception as error:
            _log_without_values(error)
            if is_osrm:  # FastAPI has answered already
                await send_json(send, 500, RefusalError("InternalError", _FAILED).body)

    return Guard(dispatch, is_local, origins)


async def _problem(_: Request, error: Exception) -> Response:
    status, code, message, headers = 500, "internal_error", _FAILED, None
    if isinstance(error, RoutingError):
        status, code, message = _status_of(error), error.status, str(error)
    elif isinstance(error, RefusalError):
        status, code, message = error.status, error.code, str(error)
    elif isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        status, code, message = 400, InputError.status, " ".join(faults)
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        code, message = HTTPStatus(status).name.lower(), f"{error.detail}. See /openapi.json."
    body: dict[str, Any] = {"code": code, "message": message}
    if hasattr(error, "candidates"):
        body["candidates"] = error.candidates
    return Response(to_json(body), status, headers, "application/json")


def _status_of(error: RoutingError) -> int:
    if isinstance(error, InputError):
        return 400
    if isinstance(error, ServiceError | StorageError):
        return 503
    return 404 if isinstance(error, AddressNotFoundError) else 422


def _log_without_values(error: Exception) -> None:
    """An error's message may quote an address, so the log gets only its type and its place."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, frames.rstrip())
