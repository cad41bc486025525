"""Which columns of a table say where trips start and end.

`column_meanings.py` reads each name, such as `from_lat`. Columns with the same word for the end
form a group, and each group offers some ways to read a location. `find_columns` prefers one of
them, or refuses to guess.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from routing.errors import InputError, quoted
from routing.io.tables.column_meanings import (
    CONTAINS_ADDRESS,
    END_ONLY,
    ORIGIN_MARKS,
    TARGET_MARKS,
    ColumnMeaning,
    meaning_of,
)
from routing.io.tables.coordinate_names import (
    CoordinateName,
    coordinate_named,
    coordinate_pairs,
)

# The columns of degrees that are added to the attributes of a GIS file.
SHAPE = "geometry_lat", "geometry_lon"
LINE_START = "geometry_start_lat", "geometry_start_lon"
LINE_END = "geometry_end_lat", "geometry_end_lon"

_MAX_LISTED_COLUMNS = 40
_AXES = "lat", "lon", "y", "x"
# The fields that can hold a street, with the most certain first.
_STREET_FIELDS = "address", "street", END_ONLY, CONTAINS_ADDRESS, "place"


class TripEnd(NamedTuple):
    """The origin or the target, and how tables and messages speak of it."""

    name: str
    option: str | None
    """The command's option for this end. It is None in Python, where hints name no option."""
    words: tuple[str, ...]
    """The words that mark a column as this end's."""
    digit: str
    """The digit that does so, as in lat1 and lon1."""
    line_columns: tuple[str, str]
    """The columns of this end of a GIS file's lines."""


ORIGIN = TripEnd("origin", "--from", *ORIGIN_MARKS, LINE_START)
TARGET = TripEnd("target", "--to", *TARGET_MARKS, LINE_END)


class LocationColumns(NamedTuple):
    """The positions of one end's columns. Where a row has both kinds, the coordinates count."""

    lat_lon: tuple[int, ...] = ()
    address: tuple[tuple[int, ...], ...] = ()
    """The parts of the address, which commas will join. Spaces join the columns of one part."""
    street: tuple[int, ...] = ()
    """The columns of the address that say more than a town, a postcode or a house number."""
    with_house_numbers: int | None = None
    """The column that must hold the house numbers, if an address in parts has none for them."""
    unconfirmed: tuple[int, ...] = ()
    """The columns whose names are neither known nor given by the user, and so may be data."""
    may_be_towns: bool = False
    """Whether a row may give only a town, which holds if no row of the table gives more."""
    is_node: bool = False
    """Whether the one column of the `address` holds the ids of nodes."""

    @property
    def used(self) -> list[int]:
        """All the columns, each once."""
        in_address = (column for part in self.address for column in part)
        return list(dict.fromkeys([*self.lat_lon, *in_address]))

    @property
    def certain_lat_lon(self) -> tuple[int, ...]:
        """The columns of coordinates, unless they may as well be two parts of an address."""
        return () if self.lat_lon in self.address else self.lat_lon

    def among(self, selected: Sequence[int]) -> "LocationColumns":
        """The same columns in a table that has only the `selected` ones, in that order."""

        def renumbered(columns: Iterable[int]) -> tuple[int, ...]:
            return tuple(map(selected.index, columns))

        numbers = self.with_house_numbers
        return self._replace(
            lat_lon=renumbered(self.lat_lon),
            address=tuple(map(renumbered, self.address)),
            street=renumbered(self.street),
            with_house_numbers=None if numbers is None else selected.index(numbers),
            unconfirmed=renumbered(self.unconfirmed),
        )


_Group = dict[str, dict[int, ColumnMeaning]]
"""The columns that have the same word for an end, by field and then by position."""


def find_columns(
    header: Sequence[str], end: TripEnd, named: str | None = None, *, is_only_end: bool = False
) -> LocationColumns:
    """The columns that hold one end of the trips.

    Args:
        header: The names of all columns.
        end: Which end to find.
        named: The user's choice: names or numbers, with commas between them.
        is_only_end: Whether the table need hold no other end, so that plain names will do.

    Raises:
        InputError: No columns fit, or several do. The cause is written to follow a file's name.
    """
    if named is not None:
        return _named_columns(header, named)
    groups = _groups(header)
    end_groups, plain_group = [groups[word] for word in (*end.words, end.digit)], groups[""]
    # Beside from_lat or address, a column named just "start" or "source" is something else.
    by_end_and_field = [
        choice for group in end_groups if set(group) != {END_ONLY} for choice in _choices(group)
    ]
    by_end = [choice for group in end_groups for choice in _choices(group)]
    by_field = _choices(plain_group) if is_only_end else []
    plain_pairs = _pairs(plain_group)
    # A street alone may be the "via" of from, via and to.
    has_plain_address = "address" in plain_group or (
        "street" in plain_group and len(plain_group) > 1
    )
    on_shape = _shape_choices(header, SHAPE, by_field)
    # The first that the table has counts. What names only a town gives way to coordinates.
    preferences = [
        by_end_and_field if any(map(_is_exact, by_end_and_field)) else [],
        _shape_choices(header, end.line_columns, []),
        on_shape if is_only_end else [],
        by_field if plain_pairs else [],
        by_end_and_field,
        by_field if has_plain_address else [],
        by_end,
        by_field,
        on_shape,
    ]
    choices = next(filter(None, preferences), [])
    if choices and not _is_exact(choices[0]):  # coordinates might be this end's, and say more
        choices = choices + [LocationColumns(pair) for pair in plain_pairs]
    if not choices:
        raise _not_found(header, end, is_only_end)
    if len(choices) > 1:
        raise _ambiguous(header, end, choices)
    return choices[0]


def find_trip_columns(
    header: Sequence[str], named: tuple[str | None, str | None] = (None, None), *,
    has_options: bool = False,
) -> dict[TripEnd, LocationColumns]:  # fmt: skip
    """The columns of both ends, for a table with a trip in each row.

    `named` is the user's choice for each end. `has_options` says that hints may name options.
    """
    by_end = {
        end: find_columns(header, end if has_options else end._replace(option=None), names)
        for end, names in zip((ORIGIN, TARGET), named, strict=True)
    }
    if by_end[ORIGIN] == by_end[TARGET] and named[0] is None:
        with_options = " with --from or --to, or its columns with --from-columns or --to-columns"
        raise InputError(
            "each row has one place, and a trip needs two.",
            f"Give the other{with_options if has_options else ' too'}.",
        )
    return by_end


def find_coordinate_columns(header: Sequence[str]) -> tuple[int, int]:
    """The latitude and the longitude, for a table of GPS fixes."""
    pairs = coordinate_pairs(_coordinate_names(header))
    if len(pairs) != 1:
        raise InputError(
            f"cannot tell the fixes from the columns {quoted_names(header)}.",
            "The header should name one column lat and one lon.",
        )
    return pairs[0]


def find_plain_columns(header: Sequence[str]) -> LocationColumns | None:
    """A single pair of coordinates, or else the column `address`. None if there is neither.

    In a DataFrame these count before all other names, whichever end the table is for.
    """
    coordinates = _coordinate_names(header)
    address = column_named(header, "address")
    if address is not None:  # depot_lat or x may be another place than the address
        plain_degrees = CoordinateName("lat", ()), CoordinateName("lon", ())
        coordinates = {
            column: name for column, name in coordinates.items() if name in plain_degrees
        }
    pairs = coordinate_pairs(coordinates)
    if len(pairs) == 1:
        choices = (choice for group in _groups(header).values() for choice in _choices(group))
        with_address = (choice for choice in choices if choice.lat_lon == pairs[0])
        return next(with_address, LocationColumns(pairs[0]))
    if address is not None:
        return _address_columns(_groups(header)[""], address)
    return None


def find_shape_columns(header: Sequence[str]) -> LocationColumns:
    """The `SHAPE` columns, and the address that stands in for a missing shape, if there is one."""
    return _shape_choices(header, SHAPE, _choices(_groups(header)[""]))[0]


def columns_named(header: Sequence[str], name: str) -> list[int]:
    """The positions of the columns that have this name, in any letter case."""
    wanted = name.strip().casefold()
    return [index for index, cell in enumerate(header) if cell.strip().casefold() == wanted]


def column_named(header: Sequence[str], name: str) -> int | None:
    """As `columns_named`, but None unless there is just one."""
    columns = columns_named(header, name)
    return columns[0] if len(columns) == 1 else None


def is_latitude(name: str) -> bool:
    return meaning_of(name).field == "lat"


def is_node_column(name: str) -> bool:
    return meaning_of(name).field == "node"


def is_known_name(name: str) -> bool:
    """Whether this is the name of some part of a location."""
    return meaning_of(name).field is not None


def quoted_names(names: Sequence[str]) -> str:
    """Names as a list for a message."""
    more = ", …" if len(names) > _MAX_LISTED_COLUMNS else ""
    return ", ".join(map(quoted, names[:_MAX_LISTED_COLUMNS])) + more or "(none)"


def _not_found(header: Sequence[str], end: TripEnd, is_only_end: bool) -> InputError:
    whole, prefix = ("address", "") if is_only_end else (end.words[0], f"{end.words[0]}_")
    hint = (
        f"The header should name {whole}; or {prefix}street, {prefix}number and {prefix}town; "
        f"{prefix}lat and {prefix}lon; or {prefix}node."
    )
    if end.option:
        fixed = "" if is_only_end else f", or give one location for all rows with {end.option}"
        hint += (
            f" Or choose the columns with {end.option}-columns{fixed}. "
            "If the table has no header, give their numbers and --no-header."
        )
    return InputError(
        f"cannot find the {end.name}s among the columns {quoted_names(header)}.", hint
    )


def _ambiguous(header: Sequence[str], end: TripEnd, choices: list[LocationColumns]) -> InputError:
    rivals = sorted({column for choice in choices for column in choice.used})
    return InputError(
        f"the {end.name}s could be in more than one of the columns "
        f"{quoted_names([header[column] for column in rivals])}.",
        f"Choose with {end.option}-columns, by name or by number."
        if end.option
        else "Leave out the others.",
    )


def _is_exact(columns: LocationColumns) -> bool:
    """Whether they give more than a town."""
    return bool(columns.lat_lon or columns.street)


def _coordinate_names(header: Sequence[str]) -> dict[int, CoordinateName]:
    names = map(coordinate_named, header)
    return {column: name for column, name in enumerate(names) if name is not None}


def _shape_choices(
    header: Sequence[str], names: tuple[str, str], addresses: list[LocationColumns]
) -> list[LocationColumns]:
    """The places of a GIS file's shapes. An address stands in for a shape that is missing."""
    last_column = {name: column for column, name in enumerate(header)}
    if not all(name in last_column for name in names):
        return []
    fallback = addresses[0] if len(addresses) == 1 and addresses[0].street else LocationColumns()
    return [fallback._replace(lat_lon=tuple(last_column[name] for name in names), unconfirmed=())]


def _named_columns(header: Sequence[str], text: str) -> LocationColumns:
    """The columns that the user chose, by names or numbers with commas between them."""
    names = [text] if columns_named(header, text) else text.split(",")
    chosen, chosen_by_number = [], []
    for name in map(str.strip, names):
        matches = columns_named(header, name)
        if not matches and re.fullmatch(r"[1-9][0-9]{0,5}", name) and int(name) <= len(header):
            matches = [int(name) - 1]
            chosen_by_number += matches
        if len(matches) != 1:
            raise InputError(
                f"there are {len(matches)} columns named {quoted(name)} among "
                f"{quoted_names(header)}.",
                "Give a name that occurs once, or the column's number.",
            )
        chosen += matches
    fields = [meaning_of(header[column]).field for column in chosen]
    if fields == ["node"]:
        return _node_column(chosen[0])
    if fields in (["lon", "lat"], ["x", "y"]):
        return LocationColumns(lat_lon=(chosen[1], chosen[0]))
    if fields in (["lat", "lon"], ["y", "x"]):
        return LocationColumns(lat_lon=tuple(chosen))
    with_fields = list(zip(chosen, fields, strict=True))
    street = [column for column, field in with_fields if field in _STREET_FIELDS]
    if not street:  # of parts whose names say nothing, the last is likely to be the town
        street = [column for column, field in with_fields[:-1] or with_fields if field is None]
    return LocationColumns(
        # Any other two are coordinates in the rows where both hold numbers.
        lat_lon=tuple(chosen) if len(chosen) == 2 else (),
        address=(tuple(chosen),),
        street=tuple(street),
        unconfirmed=tuple(
            column
            for column, field in with_fields
            if column in chosen_by_number and field in (None, CONTAINS_ADDRESS)
        ),
    )


def _groups(header: Sequence[str]) -> dict[str, _Group]:
    """The groups by their word for an end. The columns that come from shapes are in none."""
    groups: dict[str, _Group] = defaultdict(dict)
    shape_columns = {*SHAPE, *LINE_START, *LINE_END}.intersection(header)
    for column, name in enumerate(header):
        meaning = meaning_of(name)
        is_from_shapes = name in shape_columns or (shape_columns and meaning.field == "point")
        if meaning.field is not None and not is_from_shapes:
            groups[meaning.end_word].setdefault(meaning.field, {})[column] = meaning
    return groups


def _pairs(group: _Group) -> list[tuple[int, int]]:
    return coordinate_pairs(
        {
            column: CoordinateName(axis, meaning.qualifiers)
            for axis in _AXES
            for column, meaning in group.get(axis, {}).items()
        }
    )


def _columns_of(group: _Group, *fields: str) -> list[int]:
    """The columns of the first of these fields that the group has."""
    return next((list(group[field]) for field in fields if field in group), [])


def _postcode_and_town(group: _Group) -> tuple[int, ...]:
    return *_columns_of(group, "postcode")[:1], *_columns_of(group, "town")[:1]


def _address_columns(group: _Group, street: int) -> LocationColumns:
    """The address that has its street in this column, and its other parts in the group."""
    area = _postcode_and_town(group)
    is_only_street = street in _columns_of(group, "street")
    house = _columns_of(group, "house")
    if not house and is_only_street:
        # A column named only "number" may count the rows, unless it stands beside the street and
        # is not the table's first.
        numbers = _columns_of(group, "number")
        house = [column for column in numbers if abs(column - street) == 1 and column > 0]
    return LocationColumns(
        address=((street, *house[-1:]), area),
        street=(street,),
        with_house_numbers=street if (is_only_street or area) and not house else None,
        unconfirmed=(street,) if street in _columns_of(group, CONTAINS_ADDRESS) else (),
    )


def _node_column(column: int) -> LocationColumns:
    return LocationColumns(address=((column,),), street=(column,), is_node=True)


def _choices(group: _Group) -> list[LocationColumns]:
    """The ways to read a group of columns. More than one means that they are ambiguous."""
    pairs, area = _pairs(group), _postcode_and_town(group)
    streets = _columns_of(group, *_STREET_FIELDS) or ([] if pairs else _columns_of(group, "point"))
    addresses = [_address_columns(group, street) for street in streets]
    if "node" in group and not (addresses or pairs):
        return list(map(_node_column, group["node"]))
    # Half a pair of coordinates is a mistake, which routing to the town would hide. But "long"
    # may be just a word, as in long_name.
    longitudes = group.get("lon", {}).values()
    has_half_pair = "lat" in group or any(not meaning.qualifiers for meaning in longitudes)
    if area and not addresses and (pairs or not has_half_pair):
        addresses = [LocationColumns(address=(area,), with_house_numbers=area[-1])]

    fallback = addresses[0] if len(addresses) == 1 else LocationColumns()
    return [fallback._replace(lat_lon=pair) for pair in pairs] or addresses
