"""Reading a request in OSRM's forms. What cannot be honoured is refused here, by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn
from urllib.parse import unquote

import orjson

from routing.errors import quoted
from routing.server import limits, polyline
from routing.server.osrm.options import READERS_BY_SERVICE, read_option, require_at_most
from routing.server.replies import RefusalError

_URL = re.compile(r"/(\w+)/v([0-9]+)/([\w.~:-]+)(?:/(.*))?", re.DOTALL)
# What follows the profile: coordinates, any format, and any options. A polyline may itself hold
# "?", so the options start only after its bracket. The first alternative for the coordinates is
# the usual case of the last, and much quicker.
_TAIL = re.compile(
    r"([-+0-9.,;]++|polyline6?\([^)]*\)|[^?]*?)(?:\.(json|flatbuffers))?(?:\?(.*))?\Z",
    re.DOTALL | re.ASCII,
)
_POLYLINE = re.compile(r"polyline(6?)\(([^)]*)\)")
_NUMERALS = re.compile(r"[-+0-9.eE,;]+")

_MAX_POINTS = {
    "route": limits.MAX_ROUTE_POINTS,
    "match": limits.MAX_ROUTE_POINTS,
    "table": limits.MAX_TABLE_POINTS,
    "nearest": limits.MAX_TABLE_POINTS,
    "trip": limits.MAX_TRIP_POINTS,
}
_UNSUPPORTED_SERVICES = ("tile",)


@dataclass
class OsrmQuery:
    """A request that has been read. Fields from `radiuses` on are named after OSRM's options."""

    service: str
    profile: str
    points: list[tuple[float, float]]
    """The coordinates as lat, lon, which is the other way round from the URL."""
    radiuses: Sequence[float | None] = ()
    bearings: Sequence[tuple[int, int] | None] = ()
    """For each coordinate, any heading and its tolerance, in degrees."""
    approaches: Sequence[Literal["kerb", "opposite"] | None] = ()
    snapping: str = "default"
    exclude: Sequence[str] = ()
    """The kinds of road to avoid, by the names that `Router` has for them."""
    generate_hints: bool = True
    skip_waypoints: bool = False
    annotations: Sequence[str] = ()

    steps: bool = False
    geometries: str = "polyline"
    overview: str = "simplified"
    continue_straight: bool | None = None
    waypoints: Sequence[int] = ()
    """Empty if none were named, so that every coordinate is one."""

    sources: Sequence[int] = ()
    """Positions among the coordinates. In a table, this and `destinations` are never empty."""
    destinations: Sequence[int] = ()
    fallback_speed: float | None = None
    fallback_coordinate: str = "input"
    scale_factor: float = 1

    alternatives: int = 0
    number: int = 1

    timestamps: Sequence[int] = ()
    gaps: str = "split"

    roundtrip: bool = True
    source: str = "any"
    destination: str = "any"


def parse(url: str, body: bytes | None = None) -> OsrmQuery:
    """Read a request. `url` is the path with any query string, and a POST has its JSON in `body`.

    Raises:
        RefusalError: The request is malformed, over a limit, or for something that we lack.
    """
    parts = _URL.fullmatch(unquote(url))
    # The coordinates are in the URL or in the body, and never in both.
    if not parts or bool(parts[4]) == (body is not None):
        form = "/{lon,lat;lon,lat}" if body is None else ", with the rest in the body"
        raise RefusalError("InvalidUrl", f"The URL's form is /{{service}}/v1/{{profile}}{form}.")
    service, version, profile, tail = parts.groups()
    if service in _UNSUPPORTED_SERVICES:
        _refuse_unsupported(f"the {service} service")
    if service not in READERS_BY_SERVICE:
        raise RefusalError(
            "InvalidService", f"{quoted(service)} is none of: {', '.join(READERS_BY_SERVICE)}."
        )
    if version != "1":
        raise RefusalError("InvalidVersion", "The only version is v1.")

    coordinates, options = _split_tail(tail) if body is None else _split_body(body)
    query = OsrmQuery(service, profile, _read_points(service, coordinates))
    for name, text in options:
        value = read_option(service, name, text, len(query.points))
        if hasattr(query, name):  # `hints` and `tidy` are checked, but have no effect.
            setattr(query, name, value)
    if service == "table":
        _complete_table(query)
    return query


def _split_tail(tail: str) -> tuple[str, list[tuple[str, str]]]:
    """The text of the coordinates, and the name and text of each option."""
    coordinates, suffix, options = _TAIL.match(tail).groups()  # type: ignore[union-attr]
    if suffix == "flatbuffers":
        _refuse_unsupported("the format flatbuffers")
    if not options:
        return coordinates, []
    settings = (setting.partition("=") for setting in options.split("&") if setting)
    return coordinates, [(name, text) for name, _, text in settings]


def _split_body(body: bytes) -> tuple[str, list[tuple[str, str]]]:
    """As `_split_tail`. The members are spelt as in a URL, so that one set of rules reads both."""
    try:
        members = orjson.loads(body)
    except orjson.JSONDecodeError:
        members = None
    if not isinstance(members, dict) or "coordinates" not in members:
        raise RefusalError("InvalidQuery", "The body must be a JSON object with coordinates.")
    form = members.pop("format", "json")
    if form == "flatbuffers":
        _refuse_unsupported("the format flatbuffers")
    if form != "json":
        raise RefusalError("InvalidQuery", f"format cannot be {quoted(form)}.")
    coordinates = _as_url_text(members.pop("coordinates"), ";,")
    return coordinates, [
        (name, _as_url_text(value, "," if name in ("annotations", "exclude") else ";,"))
        for name, value in members.items()
    ]


def _as_url_text(value: Any, separators: str) -> str:
    """A JSON value as a URL would have it. `separators` join lists, the outermost first."""
    if isinstance(value, list) and separators:
        return separators[0].join(_as_url_text(item, separators[1:]) for item in value)
    if isinstance(value, list | dict):
        raise RefusalError("InvalidQuery", "The body holds an object, or a list, out of place.")
    if value is None:
        return ""
    return value if isinstance(value, str) else str(value).lower()


def _read_points(service: str, text: str) -> list[tuple[float, float]]:
    try:
        if _NUMERALS.fullmatch(text):
            pairs = [pair.split(",") for pair in text.split(";")]
            points = [(float(lat), float(lon)) for lon, lat in pairs]
        elif encoded := _POLYLINE.fullmatch(text):
            points = polyline.decode(encoded[2], 6 if encoded[1] else 5)
        else:
            raise ValueError(text)
    except ValueError:
        raise RefusalError(
            "InvalidQuery",
            f"Cannot read the coordinates {quoted(text)}.",
            "Give lon,lat;lon,lat, or polyline(...).",
        ) from None

    require_at_most(_MAX_POINTS[service], len(points), "coordinates")
    if service == "nearest":
        if len(points) != 1:
            raise RefusalError("InvalidOptions", "The nearest service takes one coordinate.")
    elif len(points) < 2:
        raise RefusalError(
            "InvalidOptions", f"The {service} service takes two coordinates or more."
        )
    for lat, lon in points:
        if not (-90 <= lat <= 90 and -180 <= lon <= 180):
            raise RefusalError(
                "InvalidValue" if service == "route" else "InvalidOptions",
                f"{lon},{lat} is out of range.",
                "Longitude comes first, then latitude.",
            )
    return points


def _complete_table(query: OsrmQuery) -> None:
    """Fill in the options that a table request left out, and check its size."""
    query.sources = query.sources or range(len(query.points))
    query.destinations = query.destinations or range(len(query.points))
    query.annotations = query.annotations or ["duration"]
    require_at_most(limits.MAX_TABLE_CELLS, len(query.sources) * len(query.destinations), "cells")


def _refuse_unsupported(what: str) -> NoReturn:
    raise RefusalError("NotImplemented", f"This server does not support {what}.")
