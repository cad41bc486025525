"""Replies in JSON or as files, and refusals."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from starlette.responses import Response
from starlette.types import Send

Json = dict[str, Any]

_JSON_TYPE = (b"content-type", b"application/json; charset=UTF-8")
_FILE_TYPES = {".gpx": "application/gpx+xml", ".geojson": "application/geo+json"}

FILE_RESPONSES: dict[int | str, Json] = {
    200: {"content": {media_type: {} for media_type in _FILE_TYPES.values()}}
}
"""Describes the replies of `file_reply` in the OpenAPI document."""

SERVER_FAILED = "The server failed.", "See its log."
"""The cause and the hint for an unexpected error, whose own message may quote an address."""


class RefusalError(Exception):
    """Raised to answer a request with an error.

    Args:
        code: The kind of error, for programs.
        cause: What went wrong, as in `RoutingError`.
        hint: What to try, if anything.
        status: The HTTP status.
        members: Further members of the reply's JSON, which may also replace its `message`.
    """

    def __init__(
        self, code: str, cause: str, hint: str = "", *, status: int = 400, **members: Any
    ) -> None:
        message = f"{cause} {hint}" if hint else cause
        super().__init__(message)
        self.code, self.status = code, status
        self._members = {"code": code, "message": message, "cause": cause, "hint": hint} | members

    @property
    def body(self) -> bytes:
        return to_json(self._members)


def to_json(value: Any) -> bytes:
    """The JSON for a value, in which arrays become lists and NaN becomes null."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def json_reply(value: Any) -> Response:
    return Response(to_json(value), media_type="application/json")


def saved_text(name: str, save: Callable[[Path], None]) -> str:
    """What a result's `save` writes under this name."""
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        save(path)
        return path.read_bytes().decode()


def file_reply(name: str, save: Callable[[Path], None], notices: Sequence[str]) -> Response:
    """What a result's `save` writes under this name, as a download. `notices` go in a header."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    if notices:
        headers["Routing-Notices"] = json.dumps(list(notices))  # Unlike orjson, it is ASCII.
    media_type = _FILE_TYPES[Path(name).suffix]
    return Response(saved_text(name, save), headers=headers, media_type=media_type)


def attached_files(names: Sequence[str], save: Callable[[Path], None]) -> Json:
    """The member `files` of a reply. They come from the very result that the reply describes."""
    return {"files": {name: saved_text(name, save) for name in names}}


async def send_json(send: Send, status: int, body: bytes, *headers: tuple[bytes, bytes]) -> None:
    """Send a whole reply through plain ASGI."""
    all_headers = [_JSON_TYPE, (b"content-length", b"%d" % len(body)), *headers]
    await send({"type": "http.response.start", "status": status, "headers": all_headers})
    await send({"type": "http.response.body", "body": body})


async def send_refusal(send: Send, refusal: RefusalError, *headers: tuple[bytes, bytes]) -> None:
    await send_json(send, refusal.status, refusal.body, *headers)
