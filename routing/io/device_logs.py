"""Reading the logs of sports watches, receivers and phones: FIT, TCX, NMEA, KML and KMZ.

Each reader takes a file's content and its name. It gives a row for each fix, with `lat`, `lon` and
`time`. Where a format can hold several traces, `track` numbers them from 0.
"""

import io
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

from routing.errors import InputError
from routing.io.xml_files import parse_xml

Rows = list[dict[str, Any]]

_DEGREES_PER_SEMICIRCLE = 180 / 2**31
_MAX_UNZIPPED_BYTES = 1_000_000_000


def _read_fit(content: bytes, name: str) -> Rows:
    import fitdecode

    try:
        with fitdecode.FitReader(content, error_handling=fitdecode.ErrorHandling.IGNORE) as frames:
            records = [
                {field.name: field.value for field in frame.fields}
                for frame in frames
                if isinstance(frame, fitdecode.FitDataMessage) and frame.name == "record"
            ]
    except fitdecode.FitError as error:
        raise InputError(f"{name} is a damaged FIT file: {error}.", "Export it again.") from None
    return [
        {
            "lat": record["position_lat"] * _DEGREES_PER_SEMICIRCLE,
            "lon": record["position_long"] * _DEGREES_PER_SEMICIRCLE,
            "time": record.get("timestamp"),
        }
        for record in records
        if None not in (record.get("position_lat"), record.get("position_long"))
    ]


def _read_tcx(content: bytes, name: str) -> Rows:
    """An activity's laps are one trace. Points with only a heart rate are no fixes."""
    root = parse_xml(content.lstrip(), name, "TCX")  # Strava's files begin with spaces
    activities = [*root.iterfind(".//{*}Activity"), *root.iterfind(".//{*}Course")]
    return [
        {
            "lat": point.findtext("{*}Position/{*}LatitudeDegrees"),
            "lon": point.findtext("{*}Position/{*}LongitudeDegrees"),
            "time": point.findtext("{*}Time"),
            "track": number,
        }
        for number, activity in enumerate(activities)
        for point in activity.iterfind(".//{*}Trackpoint[{*}Position]")
    ]


def _read_nmea(content: bytes, name: str) -> Rows:
    """A receiver reports each fix in several kinds of sentence. Only RMC has the date."""
    import pynmea2

    rows_by_kind: dict[str, Rows] = {"RMC": [], "GGA": [], "GLL": []}
    for line in content.decode("ascii", "replace").splitlines():
        if (rows := rows_by_kind.get(line[3:6])) is None:
            continue
        row: dict[str, Any] = {"lat": None, "lon": None, "time": None}
        # A sentence that is damaged or has no fix stays a row without a place, to be counted.
        with suppress(ValueError, TypeError, AttributeError):
            sentence = pynmea2.parse(line)
            if sentence.is_valid and sentence.lat and sentence.lon:
                time = sentence.datetime if line[3:6] == "RMC" else sentence.timestamp
                row = {"lat": sentence.latitude, "lon": sentence.longitude, "time": time}
        rows.append(row)
    return next((rows for rows in rows_by_kind.values() if any(row["time"] for row in rows)), [])


def _read_kml(content: bytes, name: str) -> Rows:
    """The tracks that have a time for each point, which GDAL would read without their times."""
    rows = []
    for number, track in enumerate(parse_xml(content, name, "KML").iterfind(".//{*}Track")):
        times = [when.text for when in track.iterfind("{*}when")]
        places = [(coord.text or "").split() for coord in track.iterfind("{*}coord")]
        for place, time in zip(places, chain(times, repeat(None)), strict=False):
            lon, lat, *_ = *place, None, None
            rows.append({"lat": lat, "lon": lon, "time": time, "track": number})
    return rows


def _read_kmz(content: bytes, name: str) -> Rows:
    """The first KML file in the archive is its document."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = (member for member in archive.infolist() if member.filename.endswith(".kml"))
            document = next(members)
            if document.file_size > _MAX_UNZIPPED_BYTES:
                raise InputError(f"{name} holds over 1 GB of KML.", "Split it.")
            return _read_kml(archive.read(document), name)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, StopIteration):
        raise InputError(f"{name} is a damaged KMZ file.", "Export it again.") from None


READERS: dict[str, Callable[[bytes, str], Rows]] = {
    "FIT": _read_fit,
    "TCX": _read_tcx,
    "NMEA": _read_nmea,
    "KML": _read_kml,
    "KMZ": _read_kmz,
}
"""By the names that `trace_formats.py` gives."""
