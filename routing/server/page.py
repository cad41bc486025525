"""The files of the web page."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from routing.maps.static_files import bundle

_STATIC_DIR = Path(__file__).with_name("static")

_CONTENT_SECURITY_POLICY = (
    "default-src 'self'",
    "img-src 'self' data: https://tile.openstreetmap.org",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_SECURITY_POLICY),
    # The URL holds the trip. OSM's tile server requires a Referer, and gets only the origin.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# Python's table of media types comes from the system, where .js is sometimes plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}


def endpoints() -> APIRouter:
    """The page and its files. A request only chooses among listed files, and never forms a path."""
    page = APIRouter(include_in_schema=False)

    @page.api_route("/", methods=["GET", "HEAD"])
    async def index() -> FileResponse:
        return await static("index.html")

    @page.get("/static/{name:path}")
    async def static(name: str) -> FileResponse:
        files = {
            path.relative_to(_STATIC_DIR).as_posix(): path for path in _STATIC_DIR.rglob("*.*")
        }
        if name not in files:
            raise HTTPException(404)
        media_type = _MEDIA_TYPES.get(files[name].suffix)
        return FileResponse(files[name], headers=_HEADERS, media_type=media_type)

    @page.get("/assets/drawing{suffix}")
    async def drawing_code(suffix: str) -> Response:
        if suffix not in _MEDIA_TYPES:
            raise HTTPException(404)
        return Response(bundle(suffix), headers=_HEADERS, media_type=_MEDIA_TYPES[suffix])

    return page
