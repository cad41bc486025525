"""The options of OSRM's services: which service takes which, and how their values are read."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from routing.errors import quoted
from routing.network.changes.reweighing import AVOIDABLE_BY_SINGULAR
from routing.server import limits
from routing.server.replies import RefusalError

_WHOLE_NUMBERS = re.compile(r"[0-9]{1,15}(;[0-9]{1,15})*")
# OSRM's words for the kinds of road to avoid, and those of `Router`.
_SEGMENT_ANNOTATIONS = ("distance", "duration", "speed", "weight", "datasources", "nodes")
_TABLE_ANNOTATIONS = ("duration", "distance")
_APPROACHES = {"": None, "unrestricted": None, "curb": "kerb", "opposite": "opposite"}
_TIME_OPTIONS = ("depart_at", "arrive_by")
_TIME_HINT = (
    "OSRM's API has no time of day. For a route at a given time, ask /api/route.geojson with from, "
    "to, and depart_at or arrive_by."
)


def read_option(service: str, name: str, text: str, point_count: int) -> Any:
    """The value of an option, in a request with this many coordinates.

    Raises:
        RefusalError: The service has no such option, or the text is no value for it.
    """
    readers = READERS_BY_SERVICE[service]
    if name not in readers:
        cause = f"The {service} service has no option {quoted(name)}."
        hint = _TIME_HINT if name in _TIME_OPTIONS else f"It has: {', '.join(readers)}."
        raise RefusalError("InvalidQuery", cause, hint)
    if name in _PER_COORDINATE_OPTIONS and text.count(";") + 1 != point_count:
        raise RefusalError(
            "InvalidOptions", f"{name} needs {point_count} items: one per coordinate."
        )
    try:
        return readers[name](text, point_count)
    except (ValueError, KeyError):
        raise RefusalError("InvalidQuery", f"{name} cannot be {quoted(text)}.") from None
    except _OutOfRangeError as error:
        raise RefusalError("InvalidOptions", f"{name} must be {error}.") from None


def require_at_most(limit: int, count: int, what: str) -> None:
    """Refuse a request that has more than `limit` of something, which `what` names."""
    if count > limit:
        raise RefusalError("TooBig", f"A request may have {limit:,} {what}, not {count:,}.")


# Each reader takes an option's text and the number of coordinates. It raises ValueError or
# KeyError for text that it cannot read.
_OptionReader = Callable[[str, int], Any]


class _OutOfRangeError(Exception):
    """A value can be read but is not allowed. The message completes "... must be"."""


def _choice(*words: str, **meanings: Any) -> _OptionReader:
    """A reader for `words` that stand for themselves, and for others that have `meanings`."""
    values = {word: word for word in words} | meanings
    return lambda text, _: values[text]


def _positive(text: str, _: int) -> float:
    if not 0 < float(text) < math.inf:
        raise _OutOfRangeError("above 0")
    return float(text)


def _radiuses(text: str, _: int) -> list[float | None]:
    items = text.replace("unlimited", "inf").split(";")
    radiuses = [float(item) if item else None for item in items]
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
    if not names <= AVOIDABLE_BY_SINGULAR.keys():
        raise RefusalError(
            "InvalidValue", f"exclude takes any of: {', '.join(AVOIDABLE_BY_SINGULAR)}."
        )
    return sorted(AVOIDABLE_BY_SINGULAR[name] for name in names)


def _annotations(known: Sequence[str]) -> _OptionReader:
    """A reader for a list of some of the `known` annotations. "true" stands for them all."""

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
    require_at_most(limits.MAX_ALTERNATIVES, count, "alternatives")
    return count


def _indexes(text: str, count: int) -> list[int]:
    """Positions among the coordinates. "all" gives an empty list, like a missing option."""
    indexes = [] if text == "all" else [int(index) for index in text.split(";")]
    require_at_most(limits.MAX_TABLE_POINTS, len(indexes), "indexes")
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
    require_at_most(limits.MAX_NEAREST, int(text), "nearest roads")
    return int(text)


_FLAG = _choice(true=True, false=False)
_PER_COORDINATE_OPTIONS: dict[str, _OptionReader] = {
    "radiuses": _radiuses,
    "hints": lambda *_: None,  # In OSRM they only save time, so they can be ignored.
    "bearings": _bearings,
    "approaches": _approaches,
}
_COMMON_OPTIONS = _PER_COORDINATE_OPTIONS | {
    "exclude": _exclude,
    "generate_hints": _FLAG,
    "skip_waypoints": _FLAG,
    "snapping": _choice("default", "any"),
}
_ROUTE_OPTIONS = _COMMON_OPTIONS | {
    "annotations": _annotations(_SEGMENT_ANNOTATIONS),
    "geometries": _choice("polyline", "polyline6", "geojson"),
    "overview": _choice("simplified", "full", "false", "by_legs"),
    "steps": _FLAG,
    "waypoints": _waypoints,
}
READERS_BY_SERVICE: dict[str, dict[str, _OptionReader]] = {
    "route": {
        **_ROUTE_OPTIONS,
        "alternatives": _alternatives,
        "continue_straight": _choice(true=True, false=False, default=None),
    },
    "table": {
        **_COMMON_OPTIONS,
        "annotations": _annotations(_TABLE_ANNOTATIONS),
        "destinations": _indexes,
        "fallback_coordinate": _choice("input", "snapped"),
        "fallback_speed": _positive,
        "scale_factor": _positive,
        "sources": _indexes,
    },
    "nearest": {**_COMMON_OPTIONS, "number": _number},
    "match": {
        **_ROUTE_OPTIONS,
        "gaps": _choice("split", "ignore"),
        "tidy": _FLAG,  # Repeated and close fixes are always coped with.
        "timestamps": _timestamps,
    },
    "trip": {
        **_ROUTE_OPTIONS,
        "destination": _choice("any", "last"),
        "roundtrip": _FLAG,
        "source": _choice("any", "first"),
    },
}
