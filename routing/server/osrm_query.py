"""Reading a request in OSRM's forms. What cannot be honoured is refused here, by name."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn
from urllib.parse import unquote

import orjson

from routing.errors import quoted
from routing.server import limits, polyline
from routing.server.replies import RefusalError

_URL = re.compile(r"/(\w+)/v([0-9]+)/([\w.~:-]+)(?:/(.*))?", re.DOTALL)
# A polyline may itself hold "?", so the options start only after its bracket. The first
# choice is the usual case of the last, and much quicker.
_TAIL = re.compile(
    r"([-+0-9.,;]++|polyline6?\([^)]*\)|[^?]*?)(?:\.(json|flatbuffers))?(?:\?(.*))?\Z",
    re.DOTALL | re.ASCII,
)
_POLYLINE = re.compile(r"polyline(6?)\(([^)]*)\)")
_NUMERALS = re.compile(r"[-+0-9.eE,;]+")
_WHOLE_NUMBERS = re.compile(r"[0-9]{1,15}(;[0-9]{1,15})*")

_MOST_POINTS = {
    "route": limits.MAX_ROUTE_POINTS,
    "match": limits.MAX_ROUTE_POINTS,
    "table": limits.MAX_TABLE_POINTS,
    "nearest": limits.MAX_TABLE_POINTS,
    "trip": limits.MAX_TRIP_POINTS,
}
_ABSENT_SERVICES = ("tile",)
_EXCLUDABLE = {"toll": "tolls", "motorway": "motorways", "ferry": "ferries"}
_SEGMENT_ANNOTATIONS = ("distance", "duration", "speed", "weight", "datasources", "nodes")
_TABLE_ANNOTATIONS = ("duration", "distance")
_APPROACHES = {"": None, "unrestricted": None, "curb": "kerb", "opposite": "opposite"}


@dataclass
class Query:
    """A request. Fields from `radiuses` on are named after OSRM's options."""

    service: str
    profile: str
    points: list[tuple[float, float]]
    """Lat, lon: the other way round from the URL."""
    radiuses: Sequence[float | None] = ()
    bearings: Sequence[tuple[int, int] | None] = ()
    """A heading and its tolerance."""
    approaches: Sequence[Literal["kerb", "opposite"] | None] = ()
    snapping: str = "default"
    exclude: Sequence[str] = ()
    """As `Router` names what to avoid."""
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
    """Like `destinations`, filled in for every table."""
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


def parse(url: str, body: bytes | None = None) -> Query:
    """`url` is the path with any query string. A POST has its JSON in `body`."""
    parts = _URL.fullmatch(unquote(url))
    if not parts or bool(parts[4]) == (body is not None):
        form = "/{lon,lat;lon,lat}" if body is None else ", with the rest in the body"
        raise RefusalError("InvalidUrl", f"The URL's form is /{{service}}/v1/{{profile}}{form}.")
    service, version, profile, tail = parts.groups()
    if service in _ABSENT_SERVICES:
        _lacks(f"the {service} service")
    if service not in _READERS:
        raise RefusalError(
            "InvalidService", f"{quoted(service)} is none of: {', '.join(_READERS)}."
        )
    if version != "1":
        raise RefusalError("InvalidVersion", "The only version is v1.")

    coordinates, options = _split_tail(tail) if body is None else _split_body(body)
    query = Query(service, profile, _points(service, coordinates))
    for name, text in options:
        _set_option(query, name, text)
    if service == "table":
        _complete_table(query)
    return query


def _split_tail(tail: str) -> tuple[str, list[tuple[str, str]]]:
    coordinates, suffix, options = _TAIL.match(tail).groups()  # type: ignore[union-attr]
    if suffix == "flatbuffers":
        _lacks("the format flatbuffers")
    pairs = [pair.partition("=")[::2] for pair in options.split("&") if pair] if options else []
    return coordinates, pairs


def _split_body(body: bytes) -> tuple[str, list[tuple[str, str]]]:
    """Spell the members as a URL would, so that one set of rules reads both."""
    try:
        members = orjson.loads(body)
    except orjson.JSONDecodeError:
        members = None
    if not isinstance(members, dict) or "coordinates" not in members:
        raise RefusalError("InvalidQuery", "The body must be a JSON object with coordinates.")
    if (form := members.pop("format", "json")) == "flatbuffers":
        _lacks("the format flatbuffers")
    if form != "json":
        raise RefusalError("InvalidQuery", f"format cannot be {quoted(form)}.")
    coordinates = _spelt(members.pop("coordinates"), ";,")
    return coordinates, [
        (name, _spelt(value, "," if name in ("annotations", "exclude") else ";,"))
        for name, value in members.items()
    ]


def _spelt(value: Any, separators: str) -> str:
    """`separators` join the items of lists, the outermost first."""
    if isinstance(value, list) and separators:
        return separators[0].join(_spelt(item, separators[1:]) for item in value)
    if isinstance(value, list | dict):
        raise RefusalError("InvalidQuery", "The body holds an object, or a list, out of place.")
    return value if isinstance(value, str) else "" if value is None else str(value).lower()


def _points(service: str, text: str) -> list[tuple[float, float]]:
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
            f"Cannot read the coordinates {quoted(text)}. Give lon,lat;lon,lat, or polyline(...).",
        ) from None

    _require_at_most(_MOST_POINTS[service], len(points), "coordinates")
    if len(points) != 1 if service == "nearest" else len(points) < 2:
        needed = "one coordinate" if service == "nearest" else "two coordinates or more"
        raise RefusalError("InvalidOptions", f"The {service} service takes {needed}.")
    for lat, lon in points:
        if not (-90 <= lat <= 90 and -180 <= lon <= 180):
            raise RefusalError(
                "InvalidValue" if service == "route" else "InvalidOptions",
                f"{lon},{lat} is out of range. Longitude comes first, then latitude.",
            )
    return points


def _set_option(query: Query, name: str, text: str) -> None:
    readers = _READERS[query.service]
    if name not in readers:
        raise RefusalError(
            "InvalidQuery",
            f"The {query.service} service has no option {quoted(name)}. "
            f"It has: {', '.join(readers)}.",
        )
    count = len(query.points)
    if name in _PER_COORDINATE and text.count(";") + 1 != count:
        raise RefusalError("InvalidOptions", f"{name} needs {count} items: one per coordinate.")
    try:
        value = readers[name](text, count)
    except (ValueError, KeyError):
        raise RefusalError("InvalidQuery", f"{name} cannot be {quoted(text)}.") from None
    except _OutOfRangeError as error:
        raise RefusalError("InvalidOptions", f"{name} must be {error}.") from None
    if hasattr(query, name):
        setattr(query, name, value)


def _complete_table(query: Query) -> None:
    query.sources = query.sources or range(len(query.points))
    query.destinations = query.destinations or range(len(query.points))
    query.annotations = query.annotations or ["duration"]
    _require_at_most(limits.MAX_TABLE_CELLS, len(query.sources) * len(query.destinations), "cells")


def _require_at_most(most: int, count: int, what: str) -> None:
    if count > most:
        raise RefusalError("TooBig", f"A request may have {most:,} {what}, not {count:,}.")


def _lacks(what: str) -> NoReturn:
    raise RefusalError("NotImplemented", f"This server does not support {what}.")


# Each reader takes an option's text and the number of coordinates. It raises ValueError or
# KeyError for text that it cannot read.
_Reader = Callable[[str, int], Any]


class _OutOfRangeError(Exception):
    """Holds what the value must be."""


def _choice(*words: str, **meanings: Any) -> _Reader:
    values = {word: word for word in words} | meanings
    return lambda text, _: values[text]


def _positive(text: str, _: int) -> float:
    if not 0 < float(text) < math.inf:
        raise _OutOfRangeError("above 0")
    return float(text)


def _radiuses(text: str, _: int) -> list[float | None]:
    radiuses = [float(r) if r else None for r in text.replace("unlimited", "inf").split(";")]
    if not all(radius is None or radius >= 0 for radius in radiuses):
        raise _OutOfRangeError("0 or more, or unlimited")
    return radiuses


def _bearings(text: str, _: int) -> Sequence[tuple[int, int] | None]:
    bearings: list[tuple[int, int] | None] = []
    for item in text.split(";"):
        heading_deg, tolerance_deg = map(int, (item or "0,180").split(","))
        if not (0 <= heading_deg <= 360 and 0 <= tolerance_deg <= 180):
            raise _OutOfRangeError("pairs of a bearing from 0 to 360 and a range from 0 to 180")
        bearings.append((heading_deg, tolerance_deg) if tolerance_deg < 180 else None)
    return bearings if any(bearings) else ()


def _approaches(text: str, _: int) -> Sequence[str | None]:
    sides = [_APPROACHES[item] for item in text.split(";")]
    return sides if any(sides) else ()


def _exclude(text: str, _: int) -> list[str]:
    names = set(text.split(",")) if text else set()
    if not names <= _EXCLUDABLE.keys():
        raise RefusalError("InvalidValue", f"exclude takes any of: {', '.join(_EXCLUDABLE)}.")
    return sorted(_EXCLUDABLE[name] for name in names)


def _annotations(known: Sequence[str]) -> _Reader:
    def read(text: str, _: int) -> Sequence[str]:
        names = {"true": known, "false": ()}.get(text, text.split(","))
        if not set(names) <= set(known):
            raise ValueError(text)
        return [name for name in known if name in names]

    return read


def _alternatives(text: str, _: int) -> int:
    count = {"true": 1, "false": 0}[text] if text.isalpha() else int(text)
    if count < 0:
        raise ValueError(text)
    _require_at_most(limits.MAX_ALTERNATIVES, count, "alternatives")
    return count


def _indexes(text: str, count: int) -> list[int]:
    indexes = [] if text == "all" else [int(index) for index in text.split(";")]
    _require_at_most(limits.MAX_TABLE_POINTS, len(indexes), "indexes")
    if not all(0 <= index < count for index in indexes):
        raise _OutOfRangeError(f"indexes from 0 to {count - 1}")
    return indexes


def _waypoints(text: str, count: int) -> Sequence[int]:
    indexes = [int(index) for index in text.split(";")]
    if indexes[0] != 0 or indexes[-1] != count - 1 or indexes != sorted(set(indexes)):
        raise RefusalError("InvalidValue", f"waypoints must rise from 0 to {count - 1}.")
    return indexes


def _timestamps(text: str, count: int) -> list[int]:
    if not _WHOLE_NUMBERS.fullmatch(text):
        raise ValueError(text)
    times_s = [int(item) for item in text.split(";")]
    if len(times_s) != count:
        raise _OutOfRangeError(f"{count} items: one per coordinate")
    if times_s != sorted(times_s):
        raise RefusalError("InvalidValue", "timestamps must not fall.")
    return times_s


def _number(text: str, _: int) -> int:
    if int(text) < 1:
        raise _OutOfRangeError("1 or more")
    _require_at_most(limits.MAX_NEAREST, int(text), "nearest roads")
    return int(text)


_FLAG = _choice(true=True, false=False)
_PER_COORDINATE: dict[str, _Reader] = {
    "radiuses": _radiuses,
    "hints": lambda *_: None,  # they only save time
    "bearings": _bearings,
    "approaches": _approaches,
}
_SHARED = _PER_COORDINATE | {
    "exclude": _exclude,
    "generate_hints": _FLAG,
    "skip_waypoints": _FLAG,
    "snapping": _choice("default", "any"),
}
_OF_ROUTES = _SHARED | {
    "annotations": _annotations(_SEGMENT_ANNOTATIONS),
    "geometries": _choice("polyline", "polyline6", "geojson"),
    "overview": _choice("simplified", "full", "false", "by_legs"),
    "steps": _FLAG,
}
_READERS: dict[str, dict[str, _Reader]] = {
    "route": {
        **_OF_ROUTES,
        "alternatives": _alternatives,
        "continue_straight": _choice(true=True, false=False, default=None),
        "waypoints": _waypoints,
    },
    "table": {
        **_SHARED,
        "annotations": _annotations(_TABLE_ANNOTATIONS),
        "destinations": _indexes,
        "fallback_coordinate": _choice("input", "snapped"),
        "fallback_speed": _positive,
        "scale_factor": _positive,
        "sources": _indexes,
    },
    "nearest": {**_SHARED, "number": _number},
    "match": {
        **_OF_ROUTES,
        "gaps": _choice("split", "ignore"),
        "tidy": _FLAG,  # repeated and close fixes are always coped with
        "timestamps": _timestamps,
        "waypoints": _waypoints,
    },
    "trip": {
        **_OF_ROUTES,
        "destination": _choice("any", "last"),
        "roundtrip": _FLAG,
        "source": _choice("any", "first"),
    },
}
