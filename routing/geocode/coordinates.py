"""Coordinates in the forms that people paste."""

import re
import unicodedata
from urllib.parse import unquote

from routing.errors import InputError, quoted

_MAX_CHARACTERS = 4000  # links to map services run long
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("º˚", "°")
    | dict.fromkeys("′’‘´", "'")
    | dict.fromkeys("″”“", '"')
)

_DECIMAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e-\d+)?"
_LAT, _LON = f"(?P<lat>{_DECIMAL})", f"(?P<lon>{_DECIMAL})"
_LAT_NAME, _LON_NAME = r"\bm?lat(?:itude)?\W{1,4}?", r"\bm?(?:lon|lng|long|longitude)\W{1,4}?"

# Within a link, a marker counts for more than the centre of the view.
_IN_LINKS = (
    rf"!3d{_LAT}!4d{_LON}",
    rf"[?&]mlat={_LAT}&mlon={_LON}",
    rf"[?&](?:q|query|destination|daddr)=(?:loc:)?{_LAT},[ +]*{_LON}",
    rf"/(?:place|search)/{_LAT},[ +]*{_LON}",
    rf"[?&]lat={_LAT}&(?:lon|lng)={_LON}",
    rf"(?:@|^geo:|[?&](?:ll|center|coordinate)=){_LAT}, ?{_LON}",
    rf"#(?:map=)?[\d.]+/{_LAT}/{_LON}",
)
_LABELLED = (
    rf"(?:srid=4326; ?)?point ?z? ?\( ?{_LON} {_LAT}(?: {_DECIMAL})? ?\)",
    rf"\W*{_LAT_NAME}{_LAT}\W+{_LON_NAME}{_LON}\W*",
    rf"\W*{_LON_NAME}{_LON}\W+{_LAT_NAME}{_LAT}\W*",
)

_SIXTIETHS = r"\d{1,2}(?:\.\d+)?"
_ANGLE = rf"""{_DECIMAL}(?: ?°(?: ?{_SIXTIETHS} ?'(?: ?{_SIXTIETHS} ?(?:"|'')?)?)?)?"""
_SPACED_ANGLE = rf"(?:{_ANGLE}|\d+°?(?:[ :]{_SIXTIETHS}){{1,2}})"
_BETWEEN = r"(?: ?[,;/] ?| )"
_PAIRS = (
    rf"(?P<a>{_ANGLE}){_BETWEEN}(?P<b>{_ANGLE})",
    rf"(?P<a>{_SPACED_ANGLE} ?[nsew]){_BETWEEN}?(?P<b>{_SPACED_ANGLE} ?[nsew])",
    rf"(?P<a>[nsew] ?{_SPACED_ANGLE}){_BETWEEN}?(?P<b>[nsew] ?{_SPACED_ANGLE})",
)


def parse_coordinates(text: str) -> tuple[float, float] | None:
    """Latitude and longitude, or None if the text is not coordinates."""
    if len(text) > _MAX_CHARACTERS:
        return None
    plain = " ".join(unicodedata.normalize("NFKC", text.translate(_SIGNS)).lower().split())
    point = _from_notation(plain) or _from_pair(plain.strip("()[]{}<>@ "), text)
    if point is None:
        return None
    lat, lon = point
    if abs(lat) <= 90 and abs(lon) <= 180:
        return point
    advice = "Latitude runs from -90 to 90 and longitude from -180 to 180."
    if abs(lon) <= 90 and abs(lat) <= 180:
        advice = f"If latitude and longitude are mixed up, swap them to {lon}, {lat}."
    raise InputError(f"The coordinates {quoted(text)} are out of range. {advice}")


def _from_notation(text: str) -> tuple[float, float] | None:
    """Read the forms that say which number is which."""
    if re.match(r"geo:|https?://|[\w.]+\.[a-z]+/", text):
        found = (re.search(pattern, unquote(text)) for pattern in _IN_LINKS)
    elif "point" in text or "lat" in text:
        found = (re.fullmatch(pattern, text) for pattern in _LABELLED)
    else:
        return None
    match = next(filter(None, found), None)
    return (float(match["lat"]), float(match["lon"])) if match else None


def _from_pair(text: str, typed: str) -> tuple[float, float] | None:
    if not re.fullmatch(r"""[-+\d.,;:/ °'"nsew]{3,80}""", text):
        return None
    for spelling in (text, re.sub(r"(?<=\d),(?=\d)", ".", text)):  # then with decimal commas
        if match := next(filter(None, (re.fullmatch(pair, spelling) for pair in _PAIRS)), None):
            break
    else:
        return None
    first, first_side = _angle(match["a"], typed)
    second, second_side = _angle(match["b"], typed)
    if not first_side:
        # Two bare whole numbers, such as "114 55", are more likely a postcode.
        return None if re.fullmatch(r"\d+[ /]\d+", text) else (first, second)
    if (first_side in "ns") == (second_side in "ns"):
        raise InputError(f"The coordinates {quoted(typed)} need one of N or S and one of E or W.")
    return (first, second) if first_side in "ns" else (second, first)


def _angle(text: str, typed: str) -> tuple[float, str]:
    """Signed degrees, and the compass letter if there is one."""
    side = next((letter for letter in (text[0], text[-1]) if letter in "nsew"), "")
    parts = [abs(float(part)) for part in re.findall(_DECIMAL, text)]
    if any(part >= 60 for part in parts[1:]):
        raise InputError(
            f"In the coordinates {quoted(typed)}, minutes and seconds must be below 60."
        )
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    is_negative = side in ("s", "w") or text.lstrip("nsew ").startswith("-")
    return -degrees if is_negative else degrees, side
