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
from routing.io.gpx import UploadTooBigError
from routing.place import Place
from routing.server.replies import SERVER_FAILED, RefusalError


class ProblemReply(BaseModel):
    code: str
    message: str = Field(description="The cause, followed by the hint.")
    cause: str = Field(description="What went wrong.")
    hint: str = Field(description="What to try. It may be empty.")
    candidates: list[Place] = Field([], description="For an address: what may have been meant.")
    stops: list[int] = Field([], description="The positions of the stops at fault, from 0.")


@contextlib.contextmanager
def about_stop(position: int) -> Iterator[None]:
    """Mark any error of the enclosed code as being about the stop at this position."""
    try:
        yield
    except RoutingError as error:
        error.about_stops(position)
        raise


async def _reply_to_error(_: Request, error: Exception) -> Response:
    refusal = _as_refusal(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    return Response(refusal.body, refusal.status, headers, "application/json")


def _as_refusal(error: Exception) -> RefusalError:
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, RoutingError):
        members: dict[str, Any] = {"stops": error.stops}
        if hasattr(error, "candidates"):
            members["candidates"] = error.candidates
        status = _http_status(error)
        return RefusalError(error.status, error.cause, error.hint, status=status, **members)
    if isinstance(error, RequestValidationError):
        # A fault's `loc` is like ("query", "via", 3), where the second item names the parameter.
        faults = (f"{fault['loc'][:2][-1]}: {fault['msg']}." for fault in error.errors())
        return RefusalError(InputError.status, " ".join(faults))
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower()
        return RefusalError(
            code, f"{error.detail}.", "See /openapi.json.", status=error.status_code
        )
    return RefusalError("internal_error", *SERVER_FAILED, status=500)


def _http_status(error: RoutingError) -> int:
    if isinstance(error, UploadTooBigError):
        return 413
    if isinstance(error, InputError):
        return 400
    if isinstance(error, ServiceError | StorageError):
        return 503
    return 404 if isinstance(error, AddressNotFoundError) else 422


HANDLERS: dict[Any, Any] = dict.fromkeys(
    (RoutingError, RefusalError, RequestValidationError, HTTPException, Exception), _reply_to_error
)
"""FastAPI's exception handlers, by the type of error."""
