"""A town as an OSM file: its boundary from Nominatim, and its data from Overpass.

OSMnx's own Overpass client ignores turn restrictions and accepts timed-out replies, so the
request is made here.
"""

from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from routing.errors import InputError, quoted
from routing.importers.osm.reader import open_osm
from routing.importers.osm.xml_marks import read_marks
from routing.io.downloads import store, web_service
from routing.io.downloads.names import slug, tidy
from routing.io.downloads.nominatim_search import ATTRIBUTION, Hit, search
from routing.io.downloads.overpass_query import TIMEOUT_S, boxes_around, query
from routing.io.downloads.web_service import ReplyError, TransientError, WebService, request, save
from routing.support.digests import text_digest
from routing.support.progress import notice

OVERPASS = WebService(
    "Overpass",
    "ROUTING_OVERPASS_URL",
    "https://overpass-api.de/api",
    hint="Try again later, name a smaller place, use --region NAME",
)
MAX_AREA_KM2 = 2500  # the public server is shared, and asks for under 1 GB a day

_MAX_SLUG_CHARACTERS = 60


class _Boundary(NamedTuple):
    label: str
    outline: Any
    """A shapely Polygon or MultiPolygon."""


def place_file(name: str) -> Path:
    """An OSM XML file of a place and a margin around it. Only the first call uses the network.

    Args:
        name: A town or other place that has a boundary, as Nominatim knows it.

    Returns:
        The path of the file in the cache.

    Raises:
        InputError: There is no such place, or it is too large.
        ServiceError: A server cannot be reached, or its reply cannot be used.
    """
    name = tidy("place name", name)
    file = _osm_file(name)
    label_file = file.with_name("label.json")
    if store.is_stored(file):
        _announce(name, store.read_json(label_file) or name)
        return file

    boundary = _find_boundary(name)
    _announce(name, boundary.label)
    boxes = boxes_around(boundary.outline)
    area_km2 = sum(box.area_km2 for box in boxes)
    if area_km2 > MAX_AREA_KM2:
        raise InputError(
            f"The place {quoted(name)} is too large to fetch from Overpass: with its margin it "
            f"spans {area_km2:,.0f} km², and the limit is {MAX_AREA_KM2:,} km².",
            "Use --region NAME (Router.from_region), or name a smaller place.",
        )
    overpass_ql = query(boxes, boundary.outline.representative_point())

    def download(draft: Path) -> None:
        notice(f"Downloading {area_km2:,.0f} km² from Overpass to {file}.")
        OVERPASS.call(f"download the place {quoted(name)}", lambda: _fetch(overpass_ql, draft))
        store.write_json(label_file, boundary.label)

    store.store_once(file, download)
    return file


def _osm_file(name: str) -> Path:
    # Different names can share a slug, which is there only for people who browse the cache.
    stem = slug(name)[:_MAX_SLUG_CHARACTERS]
    return store.folder("places", f"{stem}-{text_digest(name.casefold())[:12]}", f"{stem}.osm")


def _announce(name: str, label: str) -> None:
    """Tell the user which place the name was taken for, since it may be a namesake."""
    notice(f"The place {quoted(name)} is {quoted(label)} ({ATTRIBUTION}).")


def _find_boundary(name: str) -> _Boundary:
    # The outline only decides the boxes, so one that is true to about 100 m will do.
    parameters = {"q": name, "polygon_geojson": "1", "polygon_threshold": "0.001"}
    boundary = search(f"find the place {quoted(name)}", parameters, _first_boundary)
    if boundary is None:
        raise InputError(
            f"Nominatim knows no place with a boundary called {quoted(name)}.",
            "Check the spelling, add the country, name the municipality around it, "
            "or use --region NAME.",
        )
    return boundary


def _first_boundary(hits: list[Hit]) -> _Boundary | None:
    for hit in hits:
        if hit.get("geojson", {}).get("type") in ("Polygon", "MultiPolygon"):
            try:
                outline = shape(hit["geojson"])
            except ShapelyError as error:
                raise ValueError("not an outline") from error
            if not shapely.box(-180, -90, 180, 90).covers(outline.envelope):
                raise ValueError("not an outline on the Earth")
            return _Boundary(str(hit["display_name"]), outline)
    return None


def _fetch(overpass_ql: str, draft: Path) -> None:
    """Write the reply to a query to `draft`, and raise `ReplyError` unless it is complete."""
    url = OVERPASS.url.removesuffix("/interpreter") + "/interpreter"
    # The server is silent while it queues and runs the query.
    response = request(url, form={"data": overpass_ql}, extra_wait_s=TIMEOUT_S)
    save(response, draft, "Overpass")
    _refuse_error_page(draft)
    try:
        # A query that runs out of time or memory still gets status 200, with part of the data.
        if remark := " ".join(read_marks(draft).remarks).strip():
            raise ReplyError(f"did not finish the query: {web_service.quoted_server_text(remark)}")
        with open_osm(draft) as osm:
            road_count = len(osm.ways(["highway"]).ids)
    except (ExpatError, InputError) as error:
        cause = str(error).replace(str(draft), "it").partition(". ")[0]
        raise ReplyError(f"sent a reply that is cut short or not OSM data ({cause})") from None
    if not road_count:
        raise ReplyError("sent no roads for that area")


def _refuse_error_page(reply: Path) -> None:
    """Raise `ReplyError` if the reply is a web page with an error, which may have status 200."""
    with reply.open("rb") as stream:
        text = web_service.error_text(stream.read(web_service.ERROR_PAGE_BYTES))
    if not text:
        return
    quotation = web_service.quoted_server_text(text)
    if "rate_limited" in text:
        raise TransientError(f"is busy: it said {quotation}", web_service.RATE_LIMIT_WAIT_S)
    if "too busy" in text:
        raise TransientError(f"is busy: it said {quotation}")
    raise ReplyError(f"refused the query: {quotation}")
