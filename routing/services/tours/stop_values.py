"""The cells that a keyword of `Router.tour` gives each stop, from a column, a list or one value."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.columns import columns_named, quoted_names
from routing.io.tables.coordinate_names import coordinate_named
from routing.io.tables.frames import location_columns
from routing.io.tables.numbers import BadNumberError, read_numbers
from routing.io.tables.stop_columns import find_stop_columns
from routing.io.tables.time_cells import BadValueError, is_blank, windows_in, written_duration_s
from routing.io.tables.unused_columns import stop_setting_notices
from routing.languages import Sentence
from routing.services.tours.phrases import Amount
from routing.services.tours.problem import StopDetails
from routing.support.arguments import is_number

_STARTS_WITH_TIME = re.compile(r"\s*(\S+[ T])?\d\d?(:\d\d|h\d\d| ?[ap]\.?m\b)", re.IGNORECASE)

Value = TypeVar("Value")


class StopValues(NamedTuple):
    """What one keyword gives, and what its errors need to say where a value came from."""

    keyword: str
    cells: dict[int, Any]
    """The values that are not blank, by the position of their stop."""
    row_names: pd.Index | None = None
    """The index of the stops, if they have one."""
    column: str | None = None
    """The name of the column that they come from, if they do."""
    is_found_by_name: bool = False
    """Whether the column was taken for its usual name, and not chosen by the user."""
    is_one_value: bool = False
    is_of_stops: bool = True
    """Whether the rows are stops, and not vehicles. Errors then carry the stop's position."""
    as_written: dict[int, Any] | None = None
    """The cells for errors to quote, if the `cells` are only parts of them."""

    @property
    def is_absent(self) -> bool:
        """Whether nothing at all was given or found. A blank column still counts as one."""
        return self.is_one_value and not self.cells

    def converted(
        self, convert: Callable[[Any], Value], values: dict[int, Any] | None = None
    ) -> dict[int, Value]:
        """Convert the cells, or `values` that were made from them. A failure names its cell."""
        results = {}
        for stop, value in (self.cells if values is None else values).items():
            try:
                results[stop] = convert(value)
            except BadValueError as expected:
                raise self.error(stop, str(expected)) from None
        return results

    def as_numbers(self) -> "StopValues":
        """With numbers for the texts, which are read together since they share a decimal mark."""
        texts = {stop: cell for stop, cell in self.cells.items() if isinstance(cell, str)}
        if not texts:
            return self
        stops = list(texts)
        row_names = stops if self.row_names is None else self.row_names[stops]
        try:
            numbers = read_numbers(list(texts.values()), self._title, row_names)
        except BadNumberError as error:
            if self.is_one_value:
                raise self.error(stops[0], "a plain number") from None
            raise self._about(stops[error.position], error.cause, error.hint) from None
        return self._replace(cells=self.cells | dict(zip(stops, numbers.tolist(), strict=True)))

    def split_durations(self, unit_s: float | None) -> tuple[dict[int, float], "StopValues"]:
        """The seconds in the cells that are written as durations, and the other cells as numbers.

        `unit_s` is the unit in the column's name, if it has one.
        """
        parsed_s = self.converted(lambda cell: written_duration_s(cell, unit_s))
        durations_s = {row: time_s for row, time_s in parsed_s.items() if time_s is not None}
        others = {row: cell for row, cell in self.cells.items() if row not in durations_s}
        return durations_s, self._replace(cells=others).as_numbers()

    def error(self, stop: int, expected: str) -> InputError:
        """The error for a stop's cell. `expected` is a phrase that says what to give instead."""
        cell = quoted((self.as_written or self.cells)[stop])
        if self.is_one_value:
            hint = f"Give {expected}, or the name of a column of the stops."
            return InputError(f"{self.keyword} is {cell}.", hint)
        where = (
            f"at position {stop}" if self.row_names is None else f"in row {self.row_names[stop]}"
        )
        hint = f"Give {expected}."
        if self.is_found_by_name:
            hint += f" To do without the column, give {self.keyword} as ''."
        return self._about(stop, f"{self._title} is {cell} {where}.", hint)

    def _about(self, stop: int, cause: str, hint: str) -> InputError:
        error = InputError(cause, hint)
        return error.about_stops(stop) if self.is_of_stops else error

    @property
    def _title(self) -> str:
        if self.column is None:
            return self.keyword
        return f"Column {quoted(self.column)}" + ("" if self.is_of_stops else " of the vehicles")


class StopTable:
    """The stops as the user gave them, which need not be a table. It notes the columns it reads."""

    def __init__(self, stops: Any, stop_count: int, fixed_ends: set[int]) -> None:
        self._stops, self._stop_count, self._fixed_ends = stops, stop_count, fixed_ends
        self._index = stops.index if isinstance(stops, pd.DataFrame | pd.Series) else None
        self._header = tuple(map(str, stops.columns)) if isinstance(stops, pd.DataFrame) else ()
        self._usual_columns = find_stop_columns(self._header)
        self._used_columns: set[int] = set()
        self._shown_columns: set[int] = set()  # A sheet shows these in a form of its own.
        self._found_columns: list[tuple[str, str]] = []
        self._demand_values: dict[int, StopValues] = {}

    def values(self, keyword: str, argument: Any) -> StopValues:
        """What a keyword gives. If it is None, that is the column with a usual name for it."""
        if argument is None and self._usual_columns.get(keyword):
            return self._found_values(keyword, self._usual_columns[keyword])
        if isinstance(argument, str) and (columns := self._columns_named(argument)):
            return self._column_values(keyword, columns)
        if not pd.api.types.is_list_like(argument):
            # One value for all stops is not meant for a fixed start or end.
            stops = () if is_blank(argument) else range(self._stop_count)
            cells = {stop: argument for stop in stops if stop not in self._fixed_ends}
            return StopValues(keyword, cells, is_one_value=True)
        if isinstance(argument, pd.Series):
            self._used_columns.update(self._columns_named(str(argument.name)))
            if self._index is not None:
                argument = _aligned(keyword, argument, self._index)
        values = list(argument)
        if isinstance(argument, Mapping | set) or len(values) != self._stop_count:
            raise InputError(
                f"{keyword} needs one value, a list of one for each of the {self._stop_count:,} "
                "stops, or the name of their column."
            )
        return StopValues(keyword, filled_cells(values), self._index)

    @property
    def header(self) -> tuple[str, ...]:
        """The names of the columns, of which there are none unless the stops are a table."""
        return self._header

    def texts(self, keyword: str, argument: Any) -> StopValues:
        """As `values`, for a keyword whose one text can only be the name of a column."""
        if isinstance(argument, str) and argument.strip() and not self._columns_named(argument):
            raise InputError(
                f"{keyword} is {quoted(argument)}, which is none of the columns "
                f"{quoted_names(self._header)}.",
                "Give the name of a column of the stops, or a value for each stop.",
            )
        return self.values(keyword, argument)

    def column_as(self, keyword: str, name: str) -> StopValues:
        """A column that is taken for a keyword although the user did not choose it."""
        return self._found_values(keyword, self._columns_named(name))

    def window_values(self, earliest: Any, latest: Any) -> tuple[StopValues, StopValues]:
        """The `values` of both ends of the time windows.

        A column holds whole windows if it has a usual name for that, or is named for both ends.
        """
        window_columns = self._usual_columns["window"]
        window_names = [self._header[column] for column in window_columns]
        is_shared = isinstance(earliest, str) and isinstance(latest, str) and earliest == latest
        ends = []
        for side, (keyword, argument) in enumerate(
            {"earliest": earliest, "latest": latest}.items()
        ):
            if argument is None and window_columns and not self._usual_columns[keyword]:
                values = self._found_values(keyword, window_columns)
            else:
                values = self.values(keyword, argument)
            if values.column in window_names or (is_shared and _has_windows(values)):
                cells = {
                    stop: [window[side] for window in windows]
                    for stop, windows in values.converted(windows_in).items()
                }
                values = values._replace(cells=cells, as_written=values.cells)
            ends.append(values)
        return ends[0], ends[1]

    def names(self) -> dict[int, str]:
        """What the user calls the stops, by their position."""
        if not (columns := self._usual_columns["name"]) or len(self._header) == 1:
            return {}
        cells = self._column_values("name", columns[:1]).cells
        return {stop: str(cell).strip() for stop, cell in cells.items()}

    def details(self) -> dict[int, StopDetails]:
        """The user's own words about each stop."""
        if not self._header:
            return {}
        places = location_columns(self._stops)
        details = {}
        columns = [
            column
            for column, name in enumerate(self._header)
            if not (column in self._shown_columns or coordinate_named(name) or name == "geometry")
            and not name.startswith("routing_")  # The command adds such columns for its own use.
        ]
        # A demand stands beside the load, so both are written with the reader's decimal mark.
        demands = {column: each.as_numbers().cells for column, each in self._demand_values.items()}
        for stop, row in enumerate(self._stops.iloc[:, columns].itertuples(index=False, name=None)):
            texts = {
                column: plain_name(cell)
                for column, cell in zip(columns, row, strict=True)
                if not is_blank(cell) and plain_name(cell)
            }
            details[stop] = StopDetails(
                _address([text for column, text in texts.items() if column in places]),
                {
                    self._header[column]: Amount(float(demands[column][stop]))
                    if column in demands
                    else text
                    for column, text in texts.items()
                    if column not in places
                },
            )
        return details

    def notices(self) -> list[str]:
        """Which columns were taken for their names, and which that concern a tour were not read."""
        if not self._header:
            return []
        uses = [
            # Translators: {keyword} is an English keyword of the program, such as earliest.
            Sentence("{column} as {keyword}", column=quoted(name), keyword=keyword)
            for name, keyword in self._found_columns
        ]
        used = self._used_columns | location_columns(self._stops)
        others = (column for column in range(len(self._header)) if column not in used)
        unused = stop_setting_notices(self._header, used, list(filter(self._has_times, others)))
        notice = Sentence("Columns that are used: {columns}.", columns=Sentence.joined(uses, ", "))
        return [notice, *unused] if uses else unused

    def _columns_named(self, name: str) -> list[int]:
        """Letter case counts only where it tells two columns apart."""
        if not name.strip():
            return []
        exact = [column for column, other in enumerate(self._header) if other == name]
        return exact or columns_named(self._header, name)

    def _found_values(self, keyword: str, columns: list[int]) -> StopValues:
        values = self._column_values(keyword, columns)
        self._found_columns.append((self._header[columns[0]], keyword))
        return values._replace(is_found_by_name=True)

    def _column_values(self, keyword: str, columns: list[int]) -> StopValues:
        names = [self._header[column] for column in columns]
        if len(columns) > 1:
            raise InputError(
                f"More than one column could give {keyword}: {quoted_names(names)}.",
                f"Choose one, by a name that only it has, as {keyword} "
                f"(--{keyword.replace('_', '-')}).",
            )
        self._used_columns.update(columns)
        if keyword in ("earliest", "latest", "service_minutes", "name"):
            self._shown_columns.update(columns)
        cells = filled_cells(self._stops.iloc[:, columns[0]].tolist())
        values = StopValues(keyword, cells, self._index, names[0])
        if keyword == "demand":
            self._demand_values[columns[0]] = values
        return values

    def _has_times(self, column: int) -> bool:
        cells = (cell for cell in self._stops.iloc[:, column] if not is_blank(cell))
        return bool(_STARTS_WITH_TIME.match(str(next(cells, ""))))


def plain_name(value: Any) -> str:
    """A name as text. A spreadsheet may have made a number of it, so that 7 arrives as 7.0."""
    return str(int(value)) if is_number(value) and value % 1 == 0 else str(value).strip()


def _address(parts: list[str]) -> str:
    """A number stays with the name beside it, as in "Landstrasse 12, 9494 Schaan"."""
    address = "".join(parts[:1])
    for before, part in pairwise(parts):
        address += ", " if before[0].isdigit() == part[0].isdigit() else " "
        address += part
    return address


def filled_cells(values: list[Any]) -> dict[int, Any]:
    """The values that are not blank, by their position."""
    return {stop: value for stop, value in enumerate(values) if not is_blank(value)}


def _has_windows(values: StopValues) -> bool:
    """Whether any is a window. If none is, they are the exact times of appointments."""
    for cell in values.cells.values():
        with suppress(BadValueError):
            windows_in(cell)
            return True
    return False


def _aligned(keyword: str, values: pd.Series, stop_index: pd.Index) -> pd.Series:
    """The values in the order of the stops, matched by their index."""
    if values.index.equals(stop_index):
        return values
    if not (values.index.is_unique and values.index.isin(stop_index).any()):
        raise InputError(
            f"The index of {keyword} does not name the stops.", "Give it theirs, or a list."
        )
    return values.reindex(stop_index)
