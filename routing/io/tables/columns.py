"""Which columns of a table say where trips start and end."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import (
    LATITUDE_NAMES,
    LONGITUDE_NAMES,
    Coordinate,
    coordinate_named,
    coordinate_pairs,
    words_of,
)
from routing.io.tables.headers import LANGUAGES, NOT_POSTAL

# The columns that are added to the attributes of a GIS file.
SHAPE = "geometry_lat", "geometry_lon"
LINE_START = "geometry_start_lat", "geometry_start_lon"
LINE_END = "geometry_end_lat", "geometry_end_lon"

_MAX_LISTED_COLUMNS = 40
_AXES = "lat", "lon", "y", "x"
_FIELDS = {
    "lat": LATITUDE_NAMES,
    "lon": LONGITUDE_NAMES,
    "y": ("y", "northing"),
    "x": ("x", "easting"),
    "address": (
        "addr", "fulladdress", "address1", "addressline1", "location", "coordinates", "coords",
        "latlon", "latlng", "wkt",
    ),
    "place": ("place",),
    "point": ("geometry", "geom", "thegeom", "point", "geopoint", "gps", "latlong"),
}  # fmt: skip
_FIELD_BY_NAME = {name: field for field, names in _FIELDS.items() for name in names} | {
    name: field
    for words in LANGUAGES.values()
    for field, names in words._asdict().items()
    for name in names.split()
}
_ADDRESS_WORD = re.compile("|".join(w for ws in LANGUAGES.values() for w in ws.address.split()))
_LOOSE = "some address"  # the field of a name that only contains the word, as "Delivery address"
_BARE = ""  # the field of a column that is named only for its end, such as "from"
_STREET_FIELDS = "address", "street", _BARE, _LOOSE, "place"  # the plainest first


class End(NamedTuple):
    name: str
    option: str
    words: tuple[str, ...]
    digit: str
    """As in lat1 and lon1."""
    line_columns: tuple[str, str]


ORIGIN = End(
    "origin", "--from", ("from", "origin", "orig", "start", "source", "src", "pickup"), "1",
    LINE_START,
)  # fmt: skip
TARGET = End(
    "target", "--to", ("to", "destination", "dest", "dst", "target", "end", "dropoff"), "2",
    LINE_END,
)  # fmt: skip


class Columns(NamedTuple):
    """The columns of one end, by position. Where a row has both, the coordinates count."""

    lat_lon: tuple[int, ...] = ()
    address: tuple[tuple[int, ...], ...] = ()
    """The parts that commas separate, each of the columns that spaces separate."""
    street: tuple[int, ...] = ()
    """Those of the address that say more than a town, a postcode or a house number."""
    numbered: int | None = None
    """The column that must hold the house numbers, if an address in parts has none for them."""
    unconfirmed: tuple[int, ...] = ()
    """Those that were not chosen by a name that is known or was given."""
    may_be_towns: bool = False
    """Whether a row may give only a town, which holds if no row of the table gives more."""

    @property
    def used(self) -> list[int]:
        in_address = (column for part in self.address for column in part)
        return list(dict.fromkeys([*self.lat_lon, *in_address]))


class _Meaning(NamedTuple):
    """Of a column's name."""

    end_word: str
    field: str | None
    owner: tuple[str, ...] = ()
    """As for a `Coordinate`."""


_Group = dict[str, dict[int, _Meaning]]
"""The columns that have the same word for an end, by field."""


def find_columns(
    header: Sequence[str], end: End, named: str | None, *, is_alone: bool = False
) -> Columns:
    """`is_alone` says that the table need hold no other end, so that plain names will do."""
    if named is not None:
        return _named(header, named)
    groups = _groups(header)
    own = [groups[word] for word in (*end.words, end.digit)]
    plain = groups[""]
    # Beside from_lat or address, a column named just "start" or "source" is something else.
    explicit = [choice for group in own if set(group) != {_BARE} for choice in _choices(group)]
    bare = [choice for group in own for choice in _choices(group)]
    unmarked = _choices(plain) if is_alone else []
    # A street alone may be the "via" of from, via and to.
    is_clear = "address" in plain or ("street" in plain and len(plain) > 1) or _pairs(plain)
    line_end = _of_shapes(header, end.line_columns, [])
    shape = _of_shapes(header, SHAPE, unmarked)
    # The first that the table has counts. What names only a town gives way to coordinates.
    preferences = [
        explicit if any(map(_is_exact, explicit)) else [],
        line_end,
        shape if is_alone else [],
        unmarked if _pairs(plain) else [],
        explicit,
        unmarked if is_clear else [],
        bare,
        unmarked,
        shape,
    ]
    choices = next(filter(None, preferences), [])
    if choices and not _is_exact(choices[0]):  # coordinates might be this end's, and say more
        choices = choices + [Columns(pair) for pair in _pairs(plain)]
    if len(choices) == 1:
        return choices[0]
    if choices:
        rivals = sorted({column for choice in choices for column in choice.used})
        raise InputError(
            f"the {end.name}s could be in more than one of the columns "
            f"{listed([header[column] for column in rivals])}. "
            f"Choose with {end.option}-columns, by name or by number."
        )
    word, pre = ("address", "") if is_alone else (end.words[0], f"{end.words[0]}_")
    usual = f"{word}; or {pre}street, {pre}number and {pre}town; or {pre}lat and {pre}lon"
    fixed = f", or give one location for all rows with {end.option}"
    raise InputError(
        f"cannot find the {end.name}s among the columns {listed(header)}. The header should name "
        f"{usual}. Or choose the columns with {end.option}-columns{'' if is_alone else fixed}. "
        "If the table has no header, give their numbers and --no-header."
    )


def columns_named(header: Sequence[str], name: str) -> list[int]:
    """In any letter case."""
    wanted = name.strip().casefold()
    return [index for index, cell in enumerate(header) if cell.strip().casefold() == wanted]


def is_latitude(name: str) -> bool:
    return _meaning(name).field == "lat"


def is_known_name(name: str) -> bool:
    return _meaning(name).field is not None


def listed(names: Sequence[str]) -> str:
    more = ", …" if len(names) > _MAX_LISTED_COLUMNS else ""
    return ", ".join(map(quoted, names[:_MAX_LISTED_COLUMNS])) + more or "(none)"


def _is_exact(columns: Columns) -> bool:
    return bool(columns.lat_lon or columns.street)


def _of_shapes(
    header: Sequence[str], names: tuple[str, str], addresses: list[Columns]
) -> list[Columns]:
    """The places of a GIS file's shapes. An address stands in for a shape that is missing."""
    last = {name: column for column, name in enumerate(header)}
    if not all(name in last for name in names):
        return []
    fallback = addresses[0] if len(addresses) == 1 and addresses[0].street else Columns()
    return [fallback._replace(lat_lon=tuple(last[name] for name in names), unconfirmed=())]


def _named(header: Sequence[str], text: str) -> Columns:
    names = [text] if columns_named(header, text) else text.split(",")
    chosen, by_number = [], []
    for name in map(str.strip, names):
        found = columns_named(header, name)
        if not found and re.fullmatch(r"[1-9][0-9]{0,5}", name) and int(name) <= len(header):
            found = [int(name) - 1]
            by_number += found
        if len(found) != 1:
            raise InputError(
                f"there are {len(found)} columns named {quoted(name)} among {listed(header)}. "
                "Give a name that occurs once, or the column's number."
            )
        chosen += found
    fields = [_meaning(header[column]).field for column in chosen]
    if fields in (["lon", "lat"], ["x", "y"]):
        return Columns(lat_lon=(chosen[1], chosen[0]))
    if fields in (["lat", "lon"], ["y", "x"]):
        return Columns(lat_lon=tuple(chosen))
    by_field = list(zip(chosen, fields, strict=True))
    street = [column for column, field in by_field if field in _STREET_FIELDS]
    if not street:  # of parts whose names say nothing, the last is likely to be the town
        street = [column for column, field in by_field[:-1] or by_field if field is None]
    return Columns(
        # Any other two are coordinates in the rows where both hold numbers.
        lat_lon=tuple(chosen) if len(chosen) == 2 else (),
        address=(tuple(chosen),),
        street=tuple(street),
        unconfirmed=tuple(c for c, field in by_field if c in by_number and field in (None, _LOOSE)),
    )


def _meaning(name: str) -> _Meaning:
    words = words_of(name)
    # Several parts in one column, as in "Strasse/Nr" and "PLZ, Ort".
    texts = re.split(r"[/,&+]| and | und | et ", re.sub(r"\(.*?\)", "", name[:100].lower()))
    parts = [_FIELD_BY_NAME.get("".join(words_of(text))) for text in texts]
    if len(parts) > 1 and all(parts) and parts[0] in ("street", "postcode", "town"):
        return _Meaning("", "street" if "street" in parts else parts[0])
    letters = "".join(words)
    if letters in _FIELD_BY_NAME:
        return _Meaning("", _FIELD_BY_NAME[letters])
    for end in (ORIGIN, TARGET):
        if letters.removesuffix("s") in end.words:
            return _Meaning(letters.removesuffix("s"), _BARE)
        for word in end.words:
            for rest in (letters.removeprefix(word), letters.removesuffix(word)):
                if rest in _FIELD_BY_NAME:
                    return _Meaning(word, _FIELD_BY_NAME[rest])
        if (field := _FIELD_BY_NAME.get(letters.removesuffix(end.digit))) in ("lat", "lon"):
            return _Meaning(end.digit, field)
    end_word = next((word for word in words if word in ORIGIN.words + TARGET.words), "")
    if coordinate := coordinate_named(name):
        return _Meaning(end_word, *coordinate)
    if _ADDRESS_WORD.search(letters) and NOT_POSTAL.isdisjoint([*words, *words_of(name.lower())]):
        return _Meaning(end_word, _LOOSE)
    return _Meaning("", None)


def _groups(header: Sequence[str]) -> dict[str, _Group]:
    groups: dict[str, _Group] = defaultdict(dict)
    of_shapes = {*SHAPE, *LINE_START, *LINE_END}.intersection(header)
    for column, name in enumerate(header):
        meaning = _meaning(name)
        is_of_shapes = name in of_shapes or (of_shapes and meaning.field == "point")
        if meaning.field is not None and not is_of_shapes:
            groups[meaning.end_word].setdefault(meaning.field, {})[column] = meaning
    return groups


def _pairs(group: _Group) -> list[tuple[int, int]]:
    return coordinate_pairs(
        {
            column: Coordinate(axis, meaning.owner)
            for axis in _AXES
            for column, meaning in group.get(axis, {}).items()
        }
    )


def _choices(group: _Group) -> list[Columns]:
    """The ways to read a group of columns. More than one means that they are ambiguous."""

    def of(*fields: str) -> list[int]:
        return next((list(group[field]) for field in fields if field in group), [])

    pairs, area = _pairs(group), (*of("postcode")[:1], *of("town")[:1])
    addresses = []
    for main in of(*_STREET_FIELDS) or ([] if pairs else of("point")):
        is_street = main in of("street")
        # A column named only "number" may count the rows, unless it stands beside the street.
        beside = [n for n in of("number") if is_street and (n == main + 1 or n == main - 1 > 0)]
        house = (of("house") or beside)[-1:]
        addresses.append(
            Columns(
                address=((main, *house), area),
                street=(main,),
                numbered=main if (is_street or area) and not house else None,
                unconfirmed=(main,) if main in of(_LOOSE) else (),
            )
        )
    # Half a pair of coordinates is a mistake, which routing to the town would hide. But "long"
    # may be just a word, as in long_name.
    has_half = "lat" in group or any(not own.owner for own in group.get("lon", {}).values())
    if area and not addresses and (pairs or not has_half):
        addresses = [Columns(address=(area,), numbered=area[-1])]

    only = addresses[0] if len(addresses) == 1 else Columns()
    return [only._replace(lat_lon=pair) for pair in pairs] or addresses
