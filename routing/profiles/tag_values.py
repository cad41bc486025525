"""Parsers for the values of OSM tags: speed limits, sizes, slopes and durations.

Each accepts the spellings that mappers really use, and returns None for text that it cannot read.
"""

import math
import re

MAX_VALUE_LENGTH = 255
"""OSM allows no longer value. Cutting text to it bounds the time that parsing takes."""

_KPH_PER_UNIT = {"mph": 1.609344, "knots": 1.852, "knot": 1.852, "kn": 1.852}
_KPH_PER_UNIT |= dict.fromkeys(["", "km/h", "kmh", "kph", "kmph"], 1)
_PLAUSIBLE_LIMITS_KPH = (3, 200)
_NUMBER_AND_UNIT = re.compile(r"(\d{1,3}(?:\.\d{1,9})?)\s*([a-z/]*)", re.ASCII)
# A country, a region, and then a numbered or a named zone: "de:zone30" or "be-vlg:rural".
_ZONE = re.compile(r"(?:([a-z]{2})(-\w+)?:)?(?:zone:?(\d{1,3})|([a-z_]+))", re.ASCII)
_LIST_SEPARATOR = re.compile(r"[;|]|,(?!\d(?!\d))")  # but "7,5" has a decimal comma

# The limits that zones imply. An entry with a country overrides the general one.
_ZONES_KPH = {
    "none": 140, "walk": 7, "living_street": 10, "bicycle_road": 30, "urban": 50, "rural": 90,
    "trunk": 100, "motorway": 120, "nsl_restricted": 48, "nsl_single": 96, "nsl_dual": 112,
    "de:rural": 100, "at:rural": 100, "de:motorway": 140, "gb:motorway": 112, "uk:motorway": 112,
    **{f"{country}:rural": 80 for country in ("ch", "dk", "fi", "fr", "li", "nl", "no")},
    "be-vlg:rural": 70, "be-bru:rural": 70, "be-bru:urban": 30, "be:trunk": 120,
    "se:rural": 70, "ie:rural": 80, "jp:rural": 60, "ca:rural": 80,
    "nl:motorway": 100, "no:motorway": 110, "se:motorway": 110, "ru:motorway": 110,
    "pl:motorway": 140, "bg:motorway": 140, "fr:trunk": 110, "it:trunk": 110, "cz:trunk": 110,
    **{f"{country}:urban": 60 for country in ("by", "ru", "za")},
    **{f"{country}:motorway": 130 for country in ("at", "cz", "dk", "fr", "hu", "it", "ro")},
}  # fmt: skip

_METRES_PER_UNIT = {
    **dict.fromkeys(["", "m", "metre", "metres", "meter", "meters"], 1), "cm": 0.01, "mm": 0.001,
    **dict.fromkeys(["ft", "foot", "feet"], 0.3048), **dict.fromkeys(["in", "inches"], 0.0254),
}  # fmt: skip
_FEET_AND_INCH_MARKS = {
    "''": "in",
    '"': "in",
    "″": "in",
    "”": "in",
    "'": "ft",
    "′": "ft",
    "’": "ft",
}
_TONNES_PER_UNIT = {
    **dict.fromkeys(["", "t", "to", "ton", "tons", "tonne", "tonnes"], 1), "kg": 0.001,
    "st": 0.90718474, "lt": 1.0160469, **dict.fromkeys(["lb", "lbs"], 0.00045359237),
}  # fmt: skip
_AMOUNT = re.compile(r"(\d{1,6}(?:\.\d{1,9})?)\s*([a-z]*)", re.ASCII)
# One amount, or two as in "11 ft 6 in".
_AMOUNTS = re.compile(rf"{_AMOUNT.pattern}(?:[\s-]*{_AMOUNT.pattern})?", re.ASCII)
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\s*(?:kg|lb))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
# `maxheight=below_default` is too low for some legal vehicles, which are up to 4 m high.
_BELOW_DEFAULT = "3.9 m"

_SLOPE = re.compile(r"([+-]?\d{1,3}(?:\.\d{1,9})?)\s*([%°]?)")
_DEFAULT_SLOPES = {"up": 0.06, "down": -0.06}

_CLOCK_TIME = re.compile(r"(\d{1,3}):([0-5]?\d)(?::([0-5]?\d))?", re.ASCII)
_ISO_TIME = re.compile(r"p(?:(\d{1,2})d)?t?(?:(\d{1,3})h)?(?:(\d{1,4})m)?(?:(\d{1,6})s)?", re.ASCII)
_HOURS = re.compile(
    r"(\d{1,3}(?:\.\d{1,9})?)\s*h(?:ours?|rs?)?\s*(?:(\d\d?)\s*(?:min|m)?)?", re.ASCII
)
_MINUTES = re.compile(r"(\d{1,4}(?:\.\d{1,9})?)\s*(?:min|mins|minutes)?", re.ASCII)


def split_list(text: str) -> list[str]:
    """The words of a value such as "agricultural;destination"."""
    return text.replace(";", " ").replace(",", " ").split()


def speed_limit_kph(text: str) -> float | None:
    """A `maxspeed` value. Of a list, the lowest limit counts."""
    min_kph, max_kph = _PLAUSIBLE_LIMITS_KPH
    limits = (_one_limit_kph(part.strip()) for part in _LIST_SEPARATOR.split(text.lower()))
    return min((kph for kph in limits if min_kph <= kph <= max_kph), default=None)


def _one_limit_kph(text: str) -> float:
    """A number with its unit, or a zone. Unreadable text gives 0."""
    if match := _NUMBER_AND_UNIT.fullmatch(text.replace(",", ".")):
        return float(match[1]) * _KPH_PER_UNIT.get(match[2], 0)
    if match := _ZONE.fullmatch(text):
        country, region, number, zone = match.groups("")
        if number:
            return int(number) * (_KPH_PER_UNIT["mph"] if country in ("gb", "uk", "us") else 1)
        names = f"{country}{region}:{zone}", f"{country}:{zone}", zone
        return next((_ZONES_KPH[name] for name in names if name in _ZONES_KPH), 0)
    return 0


def length_m(text: str) -> float | None:
    """A `maxheight`, `maxwidth` or `maxlength` value. Of a list, the lowest counts."""
    text = text.replace("below_default", _BELOW_DEFAULT)
    for mark, unit in _FEET_AND_INCH_MARKS.items():
        text = text.replace(mark, unit)
    return _lowest_amount(text, _METRES_PER_UNIT)


def weight_t(text: str) -> float | None:
    """A `maxweight` or `maxaxleload` value. Of a list, the lowest counts."""
    return _lowest_amount(text, _TONNES_PER_UNIT)


def _lowest_amount(text: str, per_unit: dict[str, float]) -> float | None:
    """The lowest positive amount in a list, each multiplied by the factor of its unit."""
    text = _DECIMAL_COMMA.sub(".", _THOUSANDS_COMMA.sub("", text.lower()))
    amounts = []
    parts = map(str.strip, re.split("[;|]", text[:MAX_VALUE_LENGTH]))
    for part in filter(_AMOUNTS.fullmatch, parts):
        (number, unit), *inches = _AMOUNT.findall(part)
        amount = float(number) * per_unit.get(unit, 0)
        if inches and per_unit.get(unit) == _METRES_PER_UNIT["ft"]:
            amount += float(inches[0][0]) * _METRES_PER_UNIT["in"]
        amounts.append(amount)
    return min(filter(None, amounts), default=None)


def incline(text: str) -> float | None:
    """An `incline` value, as the rise per metre along the way."""
    text = text.strip().lower()
    if not (match := _SLOPE.fullmatch(text.replace(",", "."))):
        return _DEFAULT_SLOPES.get(text)
    number = float(match[1])
    return math.tan(math.radians(number)) if match[2] == "°" else number / 100


def duration_s(text: str) -> float | None:
    """A `duration` value: minutes, "1h30", hh:mm, hh:mm:ss or ISO 8601."""
    text = text.strip().lower()
    for pattern, units_s in (
        (_CLOCK_TIME, (3600, 60, 1)),
        (_ISO_TIME, (86400, 3600, 60, 1)),
        (_HOURS, (3600, 60)),
        (_MINUTES, (60,)),
    ):
        if match := pattern.fullmatch(text):
            parts = zip(match.groups("0"), units_s, strict=True)
            return sum(float(part) * unit_s for part, unit_s in parts) or None
    return None
