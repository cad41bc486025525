"""Replies in JSON or as files, and refusals."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
from starlette.responses import Response
from starlette.types import Send

Json = dict[str, Any]

JSON_TYPE = (b"content-type", b"application/json; charset=UTF-8")
_FILE_TYPES = {".gpx": "application/gpx+xml", ".geojson": "application/geo+json"}

FILE_RESPONSES: dict[int | str, Json] = {
    200: {"content": {media_type: {} for media_type in _FILE_TYPES.values()}}
}
"""For OpenAPI."""


class RefusalError(Exception):
    """A request that gets an error for an answer."""

    def __init__(self, code: str, message: str, status: int = 400, **details: str) -> None:
        super().__init__(message)
        self.code, self.status, self._details = code, status, details

    @property
    def body(self) -> bytes:
        return to_json({"code": self.code, "message": str(self)} | self._details)


def to_json(value: Any) -> bytes:
    """Arrays become lists, and NaN becomes null."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def json_reply(value: Any) -> Response:
    return Response(to_json(value), media_type="application/json")


def file_reply(name: str, save: Callable[[Path], None]) -> Response:
    """What a result's `save` writes under this name, as a download."""
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        save(path)
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), headers=headers, media_type=_FILE_TYPES[path.suffix])


async def send_json(send: Send, status: int, body: bytes, *headers: tuple[bytes, bytes]) -> None:
    all_headers = [JSON_TYPE, (b"content-length", b"%d" % len(body)), *headers]
    await send({"type": "http.response.start", "status": status, "headers": all_headers})
    await send({"type": "http.response.body", "body": body})
