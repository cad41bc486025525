"""The fixes in a GPX file that a client sent.

`Router.match` reads GPX files too, but through GDAL, which goes by a file's content. Some of the
formats that it knows name other files or URLs to read, and no request may do that.
"""

from typing import TYPE_CHECKING, NoReturn
from xml.etree import ElementTree

from fastapi import Request

from routing.errors import InputError
from routing.server.limits import MAX_GPX_BYTES, MAX_GPX_FIXES
from routing.server.replies import RefusalError

if TYPE_CHECKING:
    import pandas


async def read_upload(request: Request) -> bytes:
    too_big = RefusalError("too_big", f"A GPX file may have {MAX_GPX_BYTES / 1e6:g} MB.", 413)
    if int(request.headers.get("content-length", 0)) > MAX_GPX_BYTES:
        raise too_big
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_GPX_BYTES:
            raise too_big
    return bytes(body)


def read_fixes(gpx: bytes) -> "pandas.DataFrame":
    """`segment`, `lat`, `lon` and any `time` of the tracks' points, or else of the routes'."""
    import pandas as pd

    try:
        root = ElementTree.fromstring(gpx, ElementTree.XMLParser(target=_WithoutEntities()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"This is no GPX file: {error}.") from None
    fixes = _fixes(root, "{*}trk/{*}trkseg", "{*}trkpt") or _fixes(root, "{*}rte", "{*}rtept")
    if not fixes:
        raise InputError("The file has no track or route. Give a GPX file with one.")
    if len(fixes) > MAX_GPX_FIXES:
        message = f"The file has {len(fixes):,} points, and the limit is {MAX_GPX_FIXES:,}."
        raise RefusalError("too_big", message, 413)
    table = pd.DataFrame(fixes, columns=["segment", "lat", "lon", "time"])
    table[["lat", "lon"]] = table[["lat", "lon"]].apply(pd.to_numeric, errors="coerce")
    return table if table["time"].notna().any() else table.drop(columns="time")


def _fixes(root: ElementTree.Element, segments: str, points: str) -> list[tuple[object, ...]]:
    return [
        (number, point.get("lat"), point.get("lon"), point.findtext("{*}time") or None)
        for number, segment in enumerate(root.iterfind(segments), 1)
        for point in segment.iterfind(points)
    ]


class _WithoutEntities(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> NoReturn:
        raise ValueError("it has a DOCTYPE")  # whose entities could make a small file a huge one
