"""Which columns of a table give the time windows, service times, demand and names of its stops."""

import re
from functools import lru_cache

from routing.io.tables.coordinate_names import words_of
from routing.io.tables.stop_headers import (
    LANGUAGES,
    LINKING_WORDS,
    SECONDS_BY_UNIT,
    SERVICE_WITH_UNIT,
    SKILLS,
)

CHOSEN_NAME_COLUMN = "routing_name"
"""A command adds this column for the names that the user chose. It counts before all others."""

_LOAD_UNITS = "kg|t|l|m3|lbs?|units|pcs"


def _any_of(field: str) -> str:
    """A pattern for the names that any language has in this field of `StopHeaders`."""
    names = (name for headers in LANGUAGES.values() for name in getattr(headers, field).split())
    return f"(?:{'|'.join(names)})"


def _window_end(side: str, alone: str) -> str:
    window, side, alone, visit = map(_any_of, ("window", side, alone, "visit"))
    return f"{window}{side}(?:time)?|{side}{window}|{visit}?{alone}{visit}?"


@lru_cache(maxsize=1)
def _patterns() -> dict[str, re.Pattern[str]]:
    """By what a tour may know of a stop: the names of its column, without spaces."""
    patterns = {
        "earliest": _window_end("start", "earliest"),
        "latest": _window_end("end", "latest"),
        "window": _any_of("window"),
        "service_minutes": f"{_any_of('service')}|service(?:time)?min(?:ute)?s?",
        "demand": f"{_any_of('demand')}(?:{_LOAD_UNITS})?",
        "name": _any_of("name"),
        "skills": f"(?:{'|'.join(SKILLS.split())})",
    }
    return {key: re.compile(pattern) for key, pattern in patterns.items()}


@lru_cache(maxsize=64)
def find_stop_columns(header: tuple[str, ...]) -> dict[str, list[int]]:
    """The columns that have a usual name for each of these keys.

    The keys are "earliest", "latest", "window", "service_minutes", "demand", "name" and "skills".
    """
    keys = list(map(_key_of, header))
    columns = {
        wanted: [column for column, key in enumerate(keys) if key == wanted]
        for wanted in _patterns()
    }
    if CHOSEN_NAME_COLUMN in header:
        columns["name"] = [header.index(CHOSEN_NAME_COLUMN)]
    return columns


def duration_unit_s(name: str) -> float | None:
    """The seconds in the unit of a column such as "Service time (min)", or None if it has none."""
    words = words_of(re.sub(r"[][()]", " ", name))
    if {"hh", "mm"} <= set(words):
        return SECONDS_BY_UNIT["h"]
    if re.search("min(ute)?s?$", "".join(words)):  # as in serviceminutes
        return SECONDS_BY_UNIT["min"]
    units_s = {SECONDS_BY_UNIT[word] for word in words if word in SECONDS_BY_UNIT}
    return units_s.pop() if len(units_s) == 1 else None


def _key_of(name: str) -> str | None:
    words = [word for word in words_of(name) if word not in LINKING_WORDS]
    if duration_unit_s(name):
        without_unit = "".join(word for word in words if word not in SECONDS_BY_UNIT)
        if without_unit in SERVICE_WITH_UNIT or _patterns()["service_minutes"].fullmatch(
            without_unit
        ):
            return "service_minutes"
    # What is in brackets is mostly a remark, but may be the end, as in "Time window (start)".
    with_brackets = words_of(re.sub(r"[][()]", " ", name))
    for letters in ("".join(with_brackets), "".join(words)):
        for key, pattern in _patterns().items():
            if pattern.fullmatch(letters):
                return key
    return None
