"""From the cells of a table to the locations that a `Router` takes."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import AmbiguousAddressError, InputError, RoutingError, quoted
from routing.geocode.coordinates import parse_coordinates
from routing.io.tables.columns import Columns, End, is_known_name, is_latitude, listed
from routing.io.tables.reading import Chunk, Table
from routing.place import Place
from routing.router import Router
from routing.support.arrays import Array
from routing.support.progress import notice

_REMEMBERED_ADDRESSES = 100_000
_DECIMAL = r"^[-+]?\d+(\.\d*)?([eE][-+]?\d{1,2})?$"
_PLAIN_PAIR = r"^(?P<lat>-?\d+\.\d+), ?(?P<lon>-?\d+\.\d+)$"

_NO_VALUE = r"(?i)^(?:-+|\?+|#?n/a|<?na>?|nan|null|none)$"  # what programs write for a blank
# pandas saves whole numbers as 34.0 once their column has a blank.
_FLOAT_TAIL = re.compile(r"(?<![\d.,])(\d+)[.,]00?(?![\d.]|,\d)")
_SCANNED_ROWS = 1000


class Located(NamedTuple):
    locations: Array | list[Any]
    """Rows of lat, lon, or a list in which an error stands for a row that has no location."""
    matches: dict[str, pa.Array]
    """Columns that show what each address was matched to."""

    @property
    def precisions(self) -> list[pa.Array]:
        """The column of those, unless the table has only coordinates."""
        return [column for name, column in self.matches.items() if name.endswith("_precision")]

    @property
    def notices(self) -> dict[int, str]:
        """By row: where its match departs from what was typed."""
        places = enumerate(self.locations if isinstance(self.locations, list) else ())
        return {row: " ".join(p.notices) for row, p in places if isinstance(p, Place) and p.notices}


ToDegrees = Callable[[Array, Array], tuple[Array, Array]]
"""From x and y to longitude and latitude."""


def to_degrees_from(crs: str) -> ToDegrees:
    import pyproj

    try:
        return pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    except pyproj.exceptions.ProjError:
        raise InputError(f"Unknown CRS {quoted(crs)}. Give a code such as EPSG:3067.") from None


class Locator:
    """Looks each address up once in a job, however many chunks it comes in."""

    def __init__(self, router: Router, to_degrees: ToDegrees | None) -> None:
        self._router, self._to_degrees = router, to_degrees
        self._geocode = functools.lru_cache(_REMEMBERED_ADDRESSES)(self._look_up)
        self._sent_online: set[str] = set()
        self._warnings: set[str] = set()

    def fixed(self, text: str, end: End) -> Located:
        """One location for all rows. If it fails, they all would, so that is raised."""
        place = self._router.geocode(text.strip())
        self._router.nearest(place)
        for sentence in place.notices:
            notice(sentence)
        return Located([place], _matches(end, {0: place}, 1))

    def checked(self, table: Table[Any], columns: Columns) -> Columns:
        """Refuse a header that is a row of data, and see whether the table lists only towns."""
        names = [table.schema.names[column] for column in columns.unconfirmed]
        if table.may_lack_header and self._read_as_data(names):
            raise InputError(
                f"The header has {listed(names)}, which reads like a location and not like a "
                "name. If the table has no header, give --no-header and the columns' numbers. "
                "If this is its header, give --header."
            )
        exact = columns.street + _only_degrees(columns)
        return columns._replace(may_be_towns=not (exact and _has_values(table, exact)))

    def _read_as_data(self, names: Sequence[str]) -> bool:
        if not names:
            return False
        if any(re.search(r"\d", name) and not is_known_name(name) for name in names):
            return True
        text = " ".join(names).strip()
        if not text or self._router.geocodes_online:  # somewhere on Earth has any name
            return not text
        return isinstance(self._geocode(text), Place | AmbiguousAddressError)

    def locate(self, chunk: Chunk, columns: Columns, end: End) -> Located:
        points = self._in_degrees(_plain_points(chunk.cells, columns), chunk.cells, columns)
        if columns.street:  # which may stand in for numbers that are not degrees
            points[(np.abs(points) > (90, 180)).any(axis=1)] = np.nan
        rows = np.flatnonzero(np.isnan(points).any(axis=1))
        others = chunk.cells.select(columns.used).take(rows)
        cells = {c: _values(others, i).to_pylist() for i, c in enumerate(columns.used)}
        questions = [_question(cells, row, columns, end) for row in range(len(rows))]
        self._require_policy_kept(questions)
        if columns.numbered is not None:
            asked = zip(cells[columns.numbered], questions, strict=True)
            texts = [text for text, question in asked if isinstance(question, str)]
            self._warn_if_unnumbered(texts, chunk.cells.column_names[columns.numbered], end)
        answers = (self._geocode(q) if isinstance(q, str) else q for q in questions)
        found = dict(zip(rows.tolist(), answers, strict=True)) | chunk.faults

        matches = _matches(end, found, len(points)) if columns.address else {}
        if not found:
            return Located(points, matches)
        pairs = enumerate(zip(*points.T.tolist(), strict=True))
        return Located([found.get(row, pair) for row, pair in pairs], matches)

    def _in_degrees(self, points: Array, cells: pa.Table, columns: Columns) -> Array:
        """A column that is called a latitude holds degrees, whatever the CRS of the others."""
        names = [cells.column_names[column] for column in columns.lat_lon]
        if not names or is_latitude(names[0]):
            return points
        if self._to_degrees is None:
            if (np.abs(points) > 180).all(axis=1).any() and _only_degrees(columns):
                self._warn_once(f"{listed(names)} are not degrees. Name their CRS with --crs.")
            return points
        # Columns whose names do not tell them apart were given as x, y.
        y, x = points.T if _only_degrees(columns) else points.T[::-1]
        lon, lat = self._to_degrees(x, y)
        return np.column_stack([lat, lon])

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.add(warning)
            notice(f"Warning: {warning}")

    def _look_up(self, text: str) -> Place | RoutingError:
        try:
            return self._router.geocode(text)
        except RoutingError as error:
            return error.with_traceback(None)

    def _warn_if_unnumbered(self, texts: list[str], column: str, end: End) -> None:
        # A few streets have a number in their name, so most cells must hold one.
        numbered = sum(bool(re.search(r"\d", text)) for text in texts)
        if 2 * numbered < len(texts):
            self._warn_once(
                f"found no column of house numbers, and few or none in {quoted(column)}, "
                "so these are trips to a street or a town, not to a door. If other columns hold "
                f"the rest of the address, name all its parts with {end.option}-columns."
            )

    def _require_policy_kept(self, questions: list[Any]) -> None:
        if self._router.geocodes_online:
            from routing.io.downloads.nominatim import refuse_bulk

            self._sent_online.update(q for q in questions if isinstance(q, str))
            refuse_bulk(self._sent_online)


def _only_degrees(columns: Columns) -> tuple[int, ...]:
    """The columns of coordinates, unless they may as well be two parts of an address."""
    return () if columns.lat_lon in columns.address else columns.lat_lon


def _has_values(table: Table[Any], columns: Sequence[int]) -> bool:
    return any(
        pc.any(pc.not_equal(_values(chunk.cells, column), "")).as_py()
        for chunk in table.chunks(_SCANNED_ROWS)
        for column in columns
    )


def _values(cells: pa.Table, column: int) -> pa.ChunkedArray:
    """As text, which is empty for a blank."""
    return pc.replace_substring_regex(_text(cells, column).fill_null(""), _NO_VALUE, "")


def _plain_points(cells: pa.Table, columns: Columns) -> Array:
    """The coordinates that are plain decimals, a column at a time. Other rows have NaN."""
    if columns.lat_lon:
        return np.column_stack([_degrees(cells, column) for column in columns.lat_lon])
    pairs = pc.extract_regex(_text(cells, columns.used[0]), _PLAIN_PAIR)
    return np.column_stack([_floats(pc.struct_field(pairs, name)) for name in ("lat", "lon")])


def _degrees(cells: pa.Table, column: int) -> Array:
    if pa.types.is_floating(cells[column].type):
        return _floats(cells[column])
    # No coordinate is large enough for a thousands separator, so a comma is a decimal one.
    text = pc.replace_substring(_text(cells, column), ",", ".")
    return _floats(pc.if_else(pc.match_substring_regex(text, _DECIMAL), text, None))


def _floats(values: pa.ChunkedArray) -> Array:
    return np.asarray(values.cast(pa.float64()).to_numpy())


def _text(cells: pa.Table, column: int) -> pa.ChunkedArray:
    try:
        return pc.utf8_trim_whitespace(cells[column].cast(pa.string()))
    except pa.ArrowException:
        raise InputError(
            f"The column {quoted(cells.column_names[column])} holds {cells[column].type}, which is "
            "neither addresses nor degrees. Choose others with --from-columns or --to-columns."
        ) from None


def _question(
    cells: dict[int, list[str]], row: int, columns: Columns, end: End
) -> str | tuple[float, float] | InputError:
    """What a row without plain coordinates asks for: an address, a point, or nothing usable."""
    degrees = [cells[column][row] for column in columns.lat_lon]
    street = [cells[column][row] for column in columns.street]
    try:
        if degrees and all(degrees) and (point := parse_coordinates("; ".join(degrees))):
            return point
    except InputError as error:
        if not (any(street) and _only_degrees(columns)):
            return error.with_traceback(None)
    parts = [[_whole(cells[column][row]) for column in part] for part in columns.address]
    address = ", ".join(filter(None, (" ".join(filter(None, part)) for part in parts)))
    if len(street) == 1 and address != street[0] and _is_point(street[0]):
        return street[0]  # the town beside it would make it an address
    if address and (any(street) or columns.may_be_towns):
        return address
    if any(degrees) and (_only_degrees(columns) or re.fullmatch(_DECIMAL, address)):
        return InputError(
            f"The {end.name} {quoted(degrees[0])}, {quoted(degrees[1])} is not a latitude and a "
            "longitude. Give both in degrees, such as 60.17 and 24.95."
        )
    if address:
        lacking = "street" if street else "coordinates"
        return InputError(
            f"The {end.name} has no {lacking}, as other rows do, but only {quoted(address)}. "
            f"Fill in its {lacking}."
        )
    return InputError(f"The {end.name} is empty. Give an address or coordinates.")


def _whole(text: str) -> str:
    """Without the decimals that a house number or a postcode got by being saved as a number."""
    if _FLOAT_TAIL.search(text) and not _is_point(text):
        return _FLOAT_TAIL.sub(r"\1", text)
    return text


def _is_point(text: str) -> bool:
    if re.fullmatch(r"\d+,\d+", text):  # one number with a decimal comma
        return False
    try:
        return parse_coordinates(text) is not None
    except InputError:  # coordinates all the same, and the look-up will say what is wrong
        return True


def _matches(end: End, found: dict[int, Any], count: int) -> dict[str, pa.Array]:
    labels: list[str | None] = [None] * count
    precisions: list[str | None] = ["coordinates"] * count
    for row, location in found.items():
        if isinstance(location, Place):
            labels[row], precisions[row] = location.label, location.precision
        elif isinstance(location, RoutingError):
            precisions[row] = None
    return {
        f"{end.name}_label": pa.array(labels, pa.string()),
        f"{end.name}_precision": pa.array(precisions, pa.string()),
    }
