"""Speed limits and durations, as mappers spell them. Junk gives None."""

import re

_KPH_PER_UNIT = {"mph": 1.609344, "knots": 1.852, "knot": 1.852, "kn": 1.852}
_KPH_PER_UNIT |= dict.fromkeys(["", "km/h", "kmh", "kph", "kmph"], 1)
_PLAUSIBLE_LIMITS_KPH = (3, 200)
_NUMBER_AND_UNIT = re.compile(r"(\d{1,3}(?:\.\d{1,9})?)\s*([a-z/]*)", re.ASCII)
_ZONE = re.compile(r"(?:([a-z]{2})(?:-\w+)?:)?(?:zone:?(\d{1,3})|([a-z_]+))", re.ASCII)
_LIST_SEPARATOR = re.compile(r"[;|]|,(?!\d(?!\d))")  # but "7,5" has a decimal comma

_ZONES_KPH = {
    "none": 140, "walk": 7, "living_street": 10, "bicycle_road": 30, "urban": 50, "rural": 90,
    "trunk": 100, "motorway": 120, "nsl_restricted": 48, "nsl_single": 96, "nsl_dual": 112,
    "de:rural": 100, "at:rural": 100, "de:motorway": 140, "gb:motorway": 112, "uk:motorway": 112,
    **{f"{country}:rural": 80 for country in ("ch", "dk", "fi", "fr", "li", "nl", "no")},
    **{f"{country}:urban": 60 for country in ("by", "ru", "za")},
    **{f"{country}:motorway": 130 for country in ("at", "cz", "dk", "fr", "hu", "it", "ro")},
}  # fmt: skip

_CLOCK_TIME = re.compile(r"(\d{1,3}):([0-5]?\d)(?::([0-5]?\d))?", re.ASCII)
_ISO_TIME = re.compile(r"p(?:(\d{1,2})d)?t?(?:(\d{1,3})h)?(?:(\d{1,4})m)?(?:(\d{1,6})s)?", re.ASCII)
_MINUTES = re.compile(r"(\d{1,4}(?:\.\d{1,9})?)\s*(?:min|mins|minutes)?", re.ASCII)


def speed_limit_kph(text: str) -> float | None:
    """A `maxspeed` value. Of a list, the lowest limit counts."""
    least_kph, most_kph = _PLAUSIBLE_LIMITS_KPH
    limits = (_one_limit_kph(part.strip()) for part in _LIST_SEPARATOR.split(text.lower()))
    return min((kph for kph in limits if least_kph <= kph <= most_kph), default=None)


def _one_limit_kph(text: str) -> float:
    if match := _NUMBER_AND_UNIT.fullmatch(text.replace(",", ".")):
        return float(match[1]) * _KPH_PER_UNIT.get(match[2], 0)
    if match := _ZONE.fullmatch(text):
        country, number, zone = match.groups()
        if number:
            return int(number) * (_KPH_PER_UNIT["mph"] if country in ("gb", "uk", "us") else 1)
        return _ZONES_KPH.get(f"{country}:{zone}", _ZONES_KPH.get(zone, 0))
    return 0


def duration_s(text: str) -> float | None:
    """A `duration` value: minutes, hh:mm, hh:mm:ss or ISO 8601."""
    text = text.strip().lower()
    for pattern, units_s in (
        (_CLOCK_TIME, (3600, 60, 1)),
        (_ISO_TIME, (86400, 3600, 60, 1)),
        (_MINUTES, (60,)),
    ):
        if match := pattern.fullmatch(text):
            parts = zip(match.groups("0"), units_s, strict=True)
            return sum(float(part) * unit_s for part, unit_s in parts) or None
    return None
