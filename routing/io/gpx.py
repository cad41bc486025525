"""Reading GPS traces from GPX, and writing routes as GPX.

Traces are read with the standard library's XML parser, and not with GDAL, because they also come
from the server's clients. GDAL chooses a format by a file's content, and some of its formats name
other files or URLs to read.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from routing.errors import InputError
from routing.io.trace_formats import trace_format
from routing.io.xml_files import parse_xml
from routing.languages import ENGLISH, Wording
from routing.place import Waypoint
from routing.storage.files import FilePath, existing_file, replacing
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas

MAX_UPLOAD_BYTES = 5_000_000
MAX_UPLOAD_FIXES = 20_000

_NAMESPACE = "http://www.topografix.com/GPX/1/1"
_NUMBER_FIELDS = "ele", "speed", "course", "sat", "hdop", "vdop", "pdop"
_POINT_FIELDS = {"time", "name", "cmt", "desc", "src", "sym", "type", "fix", *_NUMBER_FIELDS}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class UploadTooBigError(InputError):
    """GPX that was given as bytes has more than `MAX_UPLOAD_BYTES` or `MAX_UPLOAD_FIXES`."""

    status = "too_big"


class TurnPoint(NamedTuple):
    """A step of the directions, as a point of a GPX route."""

    lat: float
    lon: float
    instruction: str
    distance: str
    """The way to the next point as text, or nothing."""


def read_gpx(
    source: FilePath | bytes, *, prefers_routes: bool = False, name: str = "The file"
) -> "pandas.DataFrame":
    """The points of a GPX 1.0 or 1.1 file's tracks or, if it has none, those of its routes.

    Args:
        source: A path, or the bytes of an upload, whose size is limited.
        prefers_routes: Whether to read the routes of a file that has tracks too.
        name: What messages call an upload.

    Returns:
        A row for each fix. `lat` and `lon` are NaN where they are no numbers, and `time` is text or
        missing. `trace` numbers the segments of all tracks from 1. `track` and, except in routes,
        `segment` number them from 0 as the file nests them. The usual fields of a point, such as
        `ele` and `hdop`, are columns too.

    Raises:
        InputError: This is no GPX, or it has a DOCTYPE, or it has no track or route.
        UploadTooBigError: An upload is over a limit.
    """
    import pandas as pd

    from routing.io.tables.numbers import read_decimals

    is_upload = isinstance(source, bytes)
    if isinstance(source, bytes):
        if len(source) > MAX_UPLOAD_BYTES:
            raise UploadTooBigError(f"{name} is over the limit of {MAX_UPLOAD_BYTES / 1e6:g} MB.")
        content = source
    else:
        path = existing_file(source)
        name, content = path.name, path.read_bytes()
    if other_format := trace_format(content):
        raise InputError(f"{name} is {other_format}, and not GPX.", "Export it as GPX.")
    root = parse_xml(content, name, "GPX")
    track_fixes, route_fixes = list(_track_fixes(root)), list(_route_fixes(root))
    fixes = (route_fixes or track_fixes) if prefers_routes else (track_fixes or route_fixes)
    if not fixes:
        raise InputError(f"{name} has no track or route.", "Give a GPX file with one.")
    if is_upload and len(fixes) > MAX_UPLOAD_FIXES:
        raise UploadTooBigError(
            f"{name} has {len(fixes):,} points, and the limit is {MAX_UPLOAD_FIXES:,}."
        )
    table = pd.DataFrame(fixes)
    for field in table.columns.intersection(["lat", "lon", *_NUMBER_FIELDS]):
        table[field] = read_decimals(table[field])
    return table


def write_gpx(
    tracks: Sequence[tuple[Sequence[Waypoint], Array, Array | None]],
    path: FilePath,
    turns: Sequence[Sequence[TurnPoint]] = (),
    wording: Wording = ENGLISH,
    *,
    credit: str | None,
    notes: Sequence[str] = (),
) -> None:
    """Write GPX 1.1, with a waypoint for each stop, any routes, and then the tracks.

    Each track is its stops, its rows of lat, lon, and their heights in metres or None. `turns`
    has the directions of each track, or of none. They become GPX routes. The `notes` become the
    lines of the file's description.
    """
    root = Element("gpx", version="1.1", creator="osm-routing", xmlns=_NAMESPACE)
    if notes:
        _add_text(SubElement(root, "metadata"), "desc", "\n".join(notes))
    for waypoints in dict.fromkeys(tuple(stops) for stops, _, _ in tracks):
        for stop in waypoints:
            _add_text(_add_point(root, "wpt", stop.lat, stop.lon), "name", stop.label)
    names = [
        # Translators: This is the name of a route in a GPX file.
        wording.text("{origin} to {target}", origin=stops[0].label, target=stops[-1].label)
        for stops, _, _ in tracks
    ]
    for name, turn_points in zip(names, turns, strict=False):
        route = SubElement(root, "rte")
        _add_text(route, "name", name)
        for turn in turn_points:
            point = _add_point(route, "rtept", turn.lat, turn.lon)
            _add_text(point, "name", turn.instruction)
            if turn.distance:
                _add_text(point, "desc", turn.distance)
    for name, (_, coordinates, heights_m) in zip(names, tracks, strict=True):
        track = SubElement(root, "trk")
        _add_text(track, "name", name)
        if credit:
            _add_text(track, "src", credit)
        segment = SubElement(track, "trkseg")
        for row, (lat, lon) in enumerate(coordinates.tolist()):
            point = _add_point(segment, "trkpt", lat, lon)
            if heights_m is not None:
                _add_text(point, "ele", f"{heights_m[row]:.1f}")
    ElementTree.indent(root)
    with replacing(path) as draft:
        ElementTree.ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def _track_fixes(root: Element) -> Iterator[dict[str, Any]]:
    trace = 0
    for track_number, track in enumerate(root.iterfind("{*}trk")):
        for segment_number, segment in enumerate(track.iterfind("{*}trkseg")):
            trace += 1
            numbers = {"trace": trace, "track": track_number, "segment": segment_number}
            yield from (_fields(point) | numbers for point in segment.iterfind("{*}trkpt"))


def _route_fixes(root: Element) -> Iterator[dict[str, Any]]:
    for route_number, route in enumerate(root.iterfind("{*}rte")):
        numbers = {"trace": route_number + 1, "track": route_number}
        yield from (_fields(point) | numbers for point in route.iterfind("{*}rtept"))


def _fields(point: Element) -> dict[str, Any]:
    """Only known fields are read, so that an upload cannot make any number of columns."""
    fields = {"lat": point.get("lat"), "lon": point.get("lon"), "time": None}
    for child in point:
        name = child.tag.rpartition("}")[2]
        if name in _POINT_FIELDS:
            fields[name] = child.text
    return fields


def _add_point(parent: Element, tag: str, lat: float, lon: float) -> Element:
    # GPX allows a longitude of -180, but not one of 180.
    lon = (round(lon, 7) + 180) % 360 - 180
    return SubElement(parent, tag, lat=f"{lat:.7f}", lon=f"{lon:.7f}")


def _add_text(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = _NOT_IN_XML.sub(" ", text)
