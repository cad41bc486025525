"""What the name of one column says: which part of a location it holds, and for which end."""

import re
from typing import NamedTuple

from routing.io.tables.coordinate_names import (
    LATITUDE_NAMES,
    LONGITUDE_NAMES,
    coordinate_named,
    words_of,
)
from routing.io.tables.headers import LANGUAGES, NOT_POSTAL

_NAMES_BY_FIELD = {
    "lat": LATITUDE_NAMES,
    "lon": LONGITUDE_NAMES,
    "y": ("y", "northing"),
    "x": ("x", "easting"),
    "address": (
        "addr", "fulladdress", "address1", "addressline1", "location", "coordinates", "coords",
        "latlon", "latlng", "wkt",
    ),
    "place": ("place",),
    "node": ("node", "nodeid"),
    "point": ("geometry", "geom", "thegeom", "point", "geopoint", "gps", "latlong"),
}  # fmt: skip
_FIELD_BY_NAME = {name: field for field, names in _NAMES_BY_FIELD.items() for name in names} | {
    name: field
    for headers in LANGUAGES.values()
    for field, names in headers._asdict().items()
    for name in names.split()
}
_ADDRESS_WORD = re.compile(
    "|".join(word for headers in LANGUAGES.values() for word in headers.address.split())
)
CONTAINS_ADDRESS = "contains address"  # the field of a name such as "Delivery address"
END_ONLY = ""  # the field of a column that is named only for its end, such as "from"


class EndMarks(NamedTuple):
    """What marks a column as the origin's, or as the target's."""

    words: tuple[str, ...]
    digit: str
    """As in lat1 and lon1."""


ORIGIN_MARKS = EndMarks(("from", "origin", "orig", "start", "source", "src", "pickup"), "1")
TARGET_MARKS = EndMarks(("to", "destination", "dest", "dst", "target", "end", "dropoff"), "2")
_END_WORDS = ORIGIN_MARKS.words + TARGET_MARKS.words


class ColumnMeaning(NamedTuple):
    """What a column's name says."""

    end_word: str
    """The word for the end, or empty if it has none."""
    field: str | None
    """A key of `_NAMES_BY_FIELD`, a part of an address, or None for no part of a location."""
    qualifiers: tuple[str, ...] = ()
    """The other words in the name of a coordinate."""


def meaning_of(name: str) -> ColumnMeaning:
    """Read a name as a word for the end of the trip and a word for the field."""
    words = words_of(name)
    # Several parts may share a column, as in "Strasse/Nr" and "PLZ, Ort".
    texts = re.split(r"[/,&+]| and | und | et ", re.sub(r"\(.*?\)", "", name[:100].lower()))
    parts = [_FIELD_BY_NAME.get("".join(words_of(text))) for text in texts]
    if len(parts) > 1 and all(parts) and parts[0] in ("street", "postcode", "town"):
        return ColumnMeaning("", "street" if "street" in parts else parts[0])
    letters = "".join(words)
    if letters in _FIELD_BY_NAME:
        return ColumnMeaning("", _FIELD_BY_NAME[letters])
    for end in (ORIGIN_MARKS, TARGET_MARKS):
        if letters.removesuffix("s") in end.words:
            return ColumnMeaning(letters.removesuffix("s"), END_ONLY)
        for word in end.words:
            for rest in (letters.removeprefix(word), letters.removesuffix(word)):
                if rest in _FIELD_BY_NAME:
                    return ColumnMeaning(word, _FIELD_BY_NAME[rest])
        field = _FIELD_BY_NAME.get(letters.removesuffix(end.digit))
        if field in ("lat", "lon"):
            return ColumnMeaning(end.digit, field)
    end_word = next((word for word in words if word in _END_WORDS), "")
    if coordinate := coordinate_named(name):
        return ColumnMeaning(end_word, coordinate.axis, coordinate.qualifiers)
    if _ADDRESS_WORD.search(letters) and NOT_POSTAL.isdisjoint([*words, *words_of(name.lower())]):
        return ColumnMeaning(end_word, CONTAINS_ADDRESS)
    return ColumnMeaning("", None)
