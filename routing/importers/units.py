"""Units of time and length, as a user or a file's header names them."""

import re

from routing.errors import InputError, quoted

_SECONDS = {
    "ms": 0.001,
    **dict.fromkeys(["s", "sec", "second"], 1.0),
    **dict.fromkeys(["min", "minute"], 60.0),
    **dict.fromkeys(["h", "hr", "hour"], 3600.0),
}
_METRES = {
    **dict.fromkeys(["m", "metre", "meter"], 1.0),
    **dict.fromkeys(["km", "kilometre", "kilometer"], 1000.0),
    **dict.fromkeys(["ft", "foot", "feet"], 0.3048),
    **dict.fromkeys(["mi", "mile"], 1609.344),
}
_UNIT = re.compile(r"\s*(\d{0,9}\.?\d{1,9})?\s*([a-z]+)\s*")


def seconds_in(unit: object) -> float | None:
    """How many seconds a unit such as "min" or "0.01 h" has, or None if it is no unit of time."""
    return _size(unit, _SECONDS)


def metres_in(unit: object) -> float | None:
    """How many metres a unit such as "ft" or "0.1 m" has, or None if it is no unit of length."""
    return _size(unit, _METRES)


def check_units(time_unit: object, length_unit: object) -> None:
    """Raise an `InputError` unless each of a user's units is None or can be read."""
    if time_unit is not None and seconds_in(time_unit) is None:
        raise InputError(
            f"Unknown time_unit {quoted(time_unit)}.",
            "Give ms, s, min or h, or a multiple such as '0.01 h'.",
        )
    if length_unit is not None and metres_in(length_unit) is None:
        raise InputError(
            f"Unknown length_unit {quoted(length_unit)}.",
            "Give m, km, ft or mi, or a multiple such as '0.1 m'.",
        )


def _size(unit: object, sizes: dict[str, float]) -> float | None:
    match = _UNIT.fullmatch(unit.lower()) if isinstance(unit, str) else None
    if match is None:
        return None
    multiple, name = match.groups("1")
    size = sizes.get(name) or sizes.get(name.removesuffix("s"), 0)
    return float(multiple) * size or None
