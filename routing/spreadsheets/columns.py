"""Which columns of a table say where trips start and end."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from anyascii import anyascii

from routing.errors import InputError, quoted
from routing.query.points import LATITUDE_NAMES, LONGITUDE_NAMES
from routing.spreadsheets.headers import LANGUAGES, NOT_POSTAL

_MAX_LISTED_COLUMNS = 40
_FIELDS = {
    "lat": LATITUDE_NAMES,
    "lon": LONGITUDE_NAMES,
    "y": ("y",),
    "x": ("x",),
    "address": (
        "addr", "fulladdress", "address1", "addressline1", "location", "coordinates", "coords",
        "latlon", "latlng", "wkt",
    ),
    "place": ("place",),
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


class End(NamedTuple):
    name: str
    option: str
    words: tuple[str, ...]
    digit: str
    """As in lat1 and lon1."""


ORIGIN = End(
    "origin", "--from", ("from", "origin", "orig", "start", "source", "src", "pickup"), "1"
)
TARGET = End(
    "target", "--to", ("to", "destination", "dest", "dst", "target", "end", "dropoff"), "2"
)


class Columns(NamedTuple):
    """The columns of one end, by position. Where a row has both, the coordinates count."""

    lat_lon: tuple[int, ...] = ()
    address: tuple[tuple[int, ...], ...] = ()
    """The parts that commas separate, each of the columns that spaces separate."""
    numbered: int | None = None
    """The column that must hold the house numbers, if an address in parts has none for them."""

    @property
    def used(self) -> list[int]:
        in_address = (column for part in self.address for column in part)
        return list(dict.fromkeys([*self.lat_lon, *in_address]))


def find_columns(
    header: Sequence[str], end: End, named: str | None, *, is_alone: bool = False
) -> Columns:
    """`is_alone` says that the table need hold no other end, so that plain names will do."""
    if named is not None:
        return _named(header, named)
    groups = _groups(header)
    own = [groups[word] for word in (*end.words, end.digit)]
    plain = groups[""]
    # A street alone may be the "via" of from, via and to.
    is_clear = plain.keys() & {"address", "lat"} or ("street" in plain and len(plain) > 1)
    # Beside from_lat or address, a column named just "start" or "source" is something else.
    preferences = [
        [group for group in own if set(group) != {_BARE}],
        [plain] if is_alone and is_clear else [],
        own,
        [plain] if is_alone else [],
    ]
    for fitting in preferences:
        choices = [choice for group in fitting for choice in _choices(group)]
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
        f"{usual}. Or choose the columns with {end.option}-columns{'' if is_alone else fixed}."
    )


def listed(names: Sequence[str]) -> str:
    more = ", …" if len(names) > _MAX_LISTED_COLUMNS else ""
    return ", ".join(map(quoted, names[:_MAX_LISTED_COLUMNS])) + more or "(none)"


def _named(header: Sequence[str], text: str) -> Columns:
    names = [text] if _positions(header, text) else text.split(",")
    chosen = []
    for name in map(str.strip, names):
        found = _positions(header, name)
        if not found and re.fullmatch(r"[1-9][0-9]{0,5}", name) and int(name) <= len(header):
            found = [int(name) - 1]
        if len(found) != 1:
            raise InputError(
                f"there are {len(found)} columns named {quoted(name)} among {listed(header)}. "
                "Give a name that occurs once, or the column's number."
            )
        chosen += found
    fields = [_meaning(header[column])[1] for column in chosen]
    if fields in (["lon", "lat"], ["x", "y"]):
        return Columns(lat_lon=(chosen[1], chosen[0]))
    if fields in (["lat", "lon"], ["y", "x"]):
        return Columns(lat_lon=tuple(chosen))
    # Any other two are coordinates in the rows where both hold numbers.
    return Columns(tuple(chosen) if len(chosen) == 2 else (), (tuple(chosen),))


def _positions(header: Sequence[str], name: str) -> list[int]:
    wanted = name.strip().casefold()
    return [index for index, cell in enumerate(header) if cell.strip().casefold() == wanted]


def _meaning(name: str) -> tuple[str, str | None]:
    """The word for an end that a column's name has, if any, and the field that the rest names."""
    text = re.sub(r"\(.*?\)|\[.*?]", "", anyascii(name[:100]).lower())
    # Several parts in one column, as in "Strasse/Nr" and "PLZ, Ort".
    parts = [_FIELD_BY_NAME.get(_letters(p)) for p in re.split(r"[/,&+]| and | und | et ", text)]
    if len(parts) > 1 and all(parts) and parts[0] in ("street", "postcode", "town"):
        return "", "street" if "street" in parts else parts[0]
    letters = _letters(text)
    if letters in _FIELD_BY_NAME:
        return "", _FIELD_BY_NAME[letters]
    for end in (ORIGIN, TARGET):
        if letters.removesuffix("s") in end.words:
            return letters.removesuffix("s"), _BARE
        for word in end.words:
            for rest in (letters.removeprefix(word), letters.removesuffix(word)):
                if rest in _FIELD_BY_NAME:
                    return word, _FIELD_BY_NAME[rest]
        if (field := _FIELD_BY_NAME.get(letters.removesuffix(end.digit))) in ("lat", "lon"):
            return end.digit, field
    words = re.findall("[a-z0-9]+", text)
    if _ADDRESS_WORD.search(letters) and NOT_POSTAL.isdisjoint(words):
        return next((word for word in words if word in ORIGIN.words + TARGET.words), ""), _LOOSE
    return "", None


def _letters(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text)


def _groups(header: Sequence[str]) -> dict[str, dict[str, list[int]]]:
    """The columns of each field, for each word that names an end."""
    groups: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for column, name in enumerate(header):
        word, field = _meaning(name)
        if field is not None:
            groups[word].setdefault(field, []).append(column)
    return groups


def _choices(group: dict[str, list[int]]) -> list[Columns]:
    """The ways to read a group of columns. More than one means that a name occurs twice."""

    def of(*fields: str) -> list[int]:
        return next((group[field] for field in fields if field in group), [])

    lats, lons = (of("lat"), of("lon")) if of("lat") and of("lon") else (of("y"), of("x"))
    pairs = [(lat, lon) for lat in lats[:2] for lon in lons[:2]]

    area = (*of("postcode")[:1], *of("town")[:1])
    addresses = []
    for main in of("address", "street", _BARE, _LOOSE, "place"):
        is_street = main in of("street")
        # A column named only "number" may count the rows, unless it stands beside the street.
        beside = [n for n in of("number") if is_street and (n == main + 1 or n == main - 1 > 0)]
        house = (of("house") or beside)[-1:]
        numbered = main if (is_street or area) and not house else None
        addresses.append(Columns((), ((main, *house), area), numbered))
    # Half a pair of coordinates is a mistake, which routing to the town would hide.
    if area and not addresses and (pairs or not of("lat", "lon")):
        addresses = [Columns((), (area,), area[-1])]

    only = addresses[0] if len(addresses) == 1 else Columns()
    return [only._replace(lat_lon=pair) for pair in pairs] or addresses
