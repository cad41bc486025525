"""Errors as the replies of our own endpoints."""

import contextlib
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from routing.errors import (
    AddressNotFoundError,
    InputError,
    RoutingError,
    ServiceError,
    StorageError,
)
from routing.place import Place
from routing.server.replies import RefusalError, to_json

FAILED = "The server failed. See its log."


class Problem(BaseModel):
    code: str
    message: str
    candidates: list[Place] = Field([], description="For an address: what may have been meant.")
    stops: list[int] = Field([], description="The positions of the stops at fault, from 0.")


class StopError(Exception):
    """An error, with the stop that caused it or the two between which it arose."""

    def __init__(self, error: RoutingError | RefusalError, *stops: int) -> None:
        super().__init__(str(error))
        self.error, self.stops = error, stops


@contextlib.contextmanager
def blaming(*stops: int) -> Iterator[None]:
    try:
        yield
    except RoutingError as error:
        raise StopError(error, *stops) from None


async def _reply(_: Request, error: Exception) -> Response:
    status, code, message, headers = 500, "internal_error", FAILED, None
    details: dict[str, Any] = {}
    if isinstance(error, StopError):
        details["stops"], error = error.stops, error.error
    if isinstance(error, RoutingError):
        status, code, message = _status_of(error), error.status, str(error)
    elif isinstance(error, RefusalError):
        status, code, message = error.status, error.code, str(error)
    elif isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][:2][-1]}: {fault['msg']}." for fault in error.errors())
        status, code, message = 400, InputError.status, " ".join(faults)
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        code, message = HTTPStatus(status).name.lower(), f"{error.detail}. See /openapi.json."
    if hasattr(error, "candidates"):
        details["candidates"] = error.candidates
    body = to_json({"code": code, "message": message} | details)
    return Response(body, status, headers, "application/json")


def _status_of(error: RoutingError) -> int:
    if isinstance(error, InputError):
        return 400
    if isinstance(error, ServiceError | StorageError):
        return 503
    return 404 if isinstance(error, AddressNotFoundError) else 422


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (RoutingError, RefusalError, StopError, RequestValidationError, HTTPException, Exception),
    _reply,
)
