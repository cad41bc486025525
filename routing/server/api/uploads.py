"""Files that are posted as the body of a request."""

from typing import Any

from fastapi import Request

from routing.io.gpx import UploadTooBigError


def upload_body(*media_types: str) -> dict[str, Any]:
    """Describes such a body in the OpenAPI document."""
    content = {name: {"schema": {"type": "string", "format": "binary"}} for name in media_types}
    return {"requestBody": {"required": True, "content": content}}


async def read_upload(request: Request, name: str, max_bytes: int) -> bytes:
    """The body of a request. One that is too big is refused before all of it is in memory."""
    too_big = UploadTooBigError(f"{name} is over the limit of {max_bytes / 1e6:g} MB.")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise too_big
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > max_bytes:
            raise too_big
    return bytes(body)
