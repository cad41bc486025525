"""Replies in JSON, and refusals."""

from typing import Any

import orjson
from starlette.types import Send

Json = dict[str, Any]

_JSON_TYPE = (b"content-type", b"application/json; charset=UTF-8")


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


async def send_json(send: Send, status: int, body: bytes, *headers: tuple[bytes, bytes]) -> None:
    all_headers = [_JSON_TYPE, (b"content-length", b"%d" % len(body)), *headers]
    await send({"type": "http.response.start", "status": status, "headers": all_headers})
    await send({"type": "http.response.body", "body": body})
