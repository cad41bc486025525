"""Coordinates in the forms that people paste: plain pairs, degrees and minutes, WKT and links."""

import re
import unicodedata
from urllib.parse import unquote

from routing.errors import InputError, quoted

_MAX_CHARACTERS = 4000  # links to map services run long
# The signs that word processors and web pages put for minus, degrees, minutes and seconds.
_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("º˚", "°")
    | dict.fromkeys("′’‘´", "'")
    | dict.fromkeys("″”“", '"')
)

_DECIMAL = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e-\d+)?"
_LAT, _LON = f"(?P<lat>{_DECIMAL})", f"(?P<lon>{_DECIMAL})"
_LAT_NAME, _LON_NAME = r"\bm?lat(?:itude)?\W{1,4}?", r"\bm?(?:lon|lng|long|longitude)\W{1,4}?"

# The first pattern that fits is used, so those for a marker come before the centre of the view.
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
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_BETWEEN = r"(?: ?[,;/] ?| )"
_PAIRS = (
    rf"(?P<a>{_ANGLE}){_BETWEEN}(?P<b>{_ANGLE})",
    rf"(?P<a>{_SPACED_ANGLE} ?[nsew]){_BETWEEN}?(?P<b>{_SPACED_ANGLE} ?[nsew])",
    rf"(?P<a>[nsew] ?{_SPACED_ANGLE}){_BETWEEN}?(?P<b>[nsew] ?{_SPACED_ANGLE})",
)


def parse_coordinates(text: str) -> tuple[float, float] | None:
    """Latitude and longitude in degrees, or None if the text is not coordinates.

    Raises:
        InputError: The text has the form of coordinates, but they are impossible.
    """
    if len(text) > _MAX_CHARACTERS:
        return None
    plain = " ".join(unicodedata.normalize("NFKC", text.translate(_SIGNS)).lower().split())
    point = _from_notation(plain) or _from_pair(plain.strip("()[]{}<>@ "), text)
    if point is None:
        return None
    lat, lon = point
    if abs(lat) <= 90 and abs(lon) <= 180:
        return point
    hint = "Latitude runs from -90 to 90 and longitude from -180 to 180."
    if abs(lon) <= 90 and abs(lat) <= 180:
        hint = f"If latitude and longitude are mixed up, swap them to {lon}, {lat}."
    raise InputError(f"The coordinates {quoted(text)} are out of range.", hint)


def _from_notation(text: str) -> tuple[float, float] | None:
    """Read a link, WKT or labelled numbers, all of which say which number is the latitude."""
    if re.match(r"geo:|https?://|[\w.]+\.[a-z]+/", text):
        attempts = (re.search(pattern, unquote(text)) for pattern in _IN_LINKS)
    elif "point" in text or "lat" in text:
        attempts = (re.fullmatch(pattern, text) for pattern in _LABELLED)
    else:
        return None
    match = next(filter(None, attempts), None)
    return (float(match["lat"]), float(match["lon"])) if match else None


def _from_pair(text: str, original: str) -> tuple[float, float] | None:
    """Read two angles, perhaps with compass letters. Errors quote the `original` text."""
    if not re.fullmatch(r"""[-+\d.,;:/ °'"nsew]{3,80}""", text):
        return None
    match = _match_pair(text) or _match_pair(_DECIMAL_COMMA.sub(".", text))
    if match is None:
        return None
    first, first_compass = _angle(match["a"], original)
    second, second_compass = _angle(match["b"], original)
    if not first_compass:
        # Two bare whole numbers, such as "114 55", are more likely a postcode.
        return None if re.fullmatch(r"\d+[ /]\d+", text) else (first, second)
    if (first_compass in "ns") == (second_compass in "ns"):
        raise InputError(
            f"The coordinates {quoted(original)} need one of N or S and one of E or W."
        )
    return (first, second) if first_compass in "ns" else (second, first)


def _match_pair(text: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, text) for pattern in _PAIRS)), None)


def _angle(text: str, original: str) -> tuple[float, str]:
    """The signed degrees of one angle, and its compass letter if it has one."""
    compass = next((letter for letter in (text[0], text[-1]) if letter in "nsew"), "")
    parts = [abs(float(part)) for part in re.findall(_DECIMAL, text)]
    if any(part >= 60 for part in parts[1:]):
        raise InputError(
            f"In the coordinates {quoted(original)}, minutes and seconds must be below 60."
        )
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    is_negative = compass in ("s", "w") or text.lstrip("nsew ").startswith("-")
    return -degrees if is_negative else degrees, compass
