"""An order that the user gives: lists of positions, or a tour's table after it has been edited."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.columns import column_named, quoted_names
from routing.io.tables.frames import location_columns
from routing.io.tables.locations import is_table_path
from routing.io.tables.stop_columns import find_stop_columns
from routing.io.tables.time_cells import is_blank
from routing.languages import Sentence
from routing.services.tours.problem import MAX_STOPS, Orders, TourProblem
from routing.services.tours.small_tables import as_frame
from routing.services.tours.stop_values import plain_name

_RELOAD = "reload"
_MAX_ROWS = 4 * MAX_STOPS  # The table has rows for depots and breaks too.


def read_orders(order: Any, stops: Any, problem: TourProblem) -> tuple[Orders, list[str]]:
    """The rounds that the keyword `order` gives, and notices of which edits count.

    Starts and ends in it are passed over.
    """
    if not (isinstance(order, pd.DataFrame) or is_table_path(order)):
        return _orders(_list_entries(order, problem), problem), []
    frame = as_frame(order, _order_columns, _MAX_ROWS)
    return _orders(_table_entries(frame, stops, problem), problem), _edit_notices(frame, problem)


def _orders(entries: Iterator[tuple[int, Any, str]], problem: TourProblem) -> Orders:
    orders: Orders = {}
    ends, seen = problem.ends, set()
    for vehicle, position, where in entries:
        if isinstance(position, str) and position == _RELOAD:
            point = problem.vehicles[vehicle].reload
            if point is None:
                label = problem.vehicle_label(vehicle)
                raise InputError(f"The order has a reload {where}, and {label} may not reload.")
        else:
            point = _checked_position(position, where, problem)
            if point in ends:
                continue
            if point in seen:
                error = InputError(f"The order has the stop at position {point} again {where}.")
                raise error.about_stops(point)
            seen.add(point)
        orders.setdefault(vehicle, []).append(point)
    return orders


def _edit_notices(frame: pd.DataFrame, problem: TourProblem) -> list[str]:
    """Nothing shows which of two cells was edited, so the notices say which one counts."""
    notices: list[str] = [
        Sentence(
            "The order follows the table's rows and its column 'vehicle'. Changes to other "
            "columns, such as 'visit', 'vehicle_name' or the times, are not used."
        )
    ]
    columns = _order_columns(list(map(str, frame.columns)))
    if "vehicle_name" not in columns:
        return notices
    cells = frame.iloc[:, [columns["vehicle"], columns["vehicle_name"]]].to_numpy(object)
    rows = [
        str(row)
        for row, (vehicle, name) in enumerate(cells, 1)
        if not is_blank(name) and _vehicle_called(vehicle, problem) != _vehicle_named(name, problem)
    ]
    if rows:
        notices.append(
            Sentence(
                "Rows of the order in which 'vehicle_name' differs from 'vehicle', which counts: "
                "{rows}.",
                rows=", ".join(rows),
            )
        )
    return notices


def _checked_position(position: Any, where: str, problem: TourProblem) -> int:
    is_whole = isinstance(position, Integral) and not isinstance(position, bool)
    if not (is_whole and 0 <= position < problem.stop_count):
        raise InputError(
            f"The order has the position {quoted(position)} {where}.",
            f"Give positions among the stops, from 0 to {problem.stop_count - 1}.",
        )
    return int(position)


def _list_entries(order: Any, problem: TourProblem) -> Iterator[tuple[int, Any, str]]:
    """The vehicle of each entry, its position, and the words that say where it stands."""
    if not pd.api.types.is_list_like(order) or isinstance(order, set | dict):
        raise InputError(
            f"order is {quoted(order)}.",
            "Give a list of positions for each vehicle, or a tour's table or its file.",
        )
    lists = list(order)
    if not all(map(pd.api.types.is_list_like, lists)):
        lists = [lists]
    if len(lists) > len(problem.vehicles):
        raise InputError(
            f"The order has {len(lists)} rounds, and there are {len(problem.vehicles)} vehicles."
        )
    for vehicle, positions in enumerate(lists):
        for position in positions:
            yield vehicle, position, f"for {problem.vehicle_label(vehicle)}"


def _table_entries(
    frame: pd.DataFrame, stops: Any, problem: TourProblem
) -> Iterator[tuple[int, Any, str]]:
    """As `_list_entries`. A stop that has no vehicle is left out."""
    columns = _order_columns(list(map(str, frame.columns)))
    cells = {name: frame.iloc[:, column].tolist() for name, column in columns.items()}
    naming_columns = _naming_columns(frame, stops)
    for row, (vehicle, position) in enumerate(
        zip(cells["vehicle"], cells["position"], strict=True)
    ):
        where = f"in row {row + 1}"
        kind = str(cells["kind"][row]).strip().casefold() if "kind" in cells else ""
        is_without_stop = is_blank(position) and kind in ("start", "end", "break")
        if is_blank(vehicle) or is_without_stop or (is_blank(position) and "kind" not in cells):
            continue
        if kind == _RELOAD:
            yield _vehicle_index(vehicle, where, problem), _RELOAD, where
            continue
        text = _without_decimals(position)
        position = _checked_position(int(text) if text.isdecimal() else position, where, problem)
        for name, (edited, original) in naming_columns.items():
            _require_same_text(name, edited[row], original[position], where)
        yield _vehicle_index(vehicle, where, problem), position, where


def _order_columns(header: Sequence[str]) -> dict[str, int]:
    """Where the user's stops have a column of the same name, the command's has route_ in front."""
    columns = {}
    for name in ("vehicle", "vehicle_name", "position", "kind"):
        for written in (name, f"route_{name}"):
            if (column := column_named(header, written)) is not None:
                columns[name] = column
    if not {"vehicle", "position"} <= columns.keys():
        raise InputError(
            f"The order has the columns {quoted_names(header)}.",
            "It needs vehicle and position, as the table of a tour has them.",
        )
    return columns


def _vehicle_index(cell: Any, where: str, problem: TourProblem) -> int:
    if (index := _vehicle_called(cell, problem)) is None:
        raise InputError(
            f"The order has the vehicle {quoted(cell)} {where}.",
            f"Give a vehicle's name, or its number from 1 to {len(problem.vehicles)}.",
        )
    return index


def _vehicle_called(cell: Any, problem: TourProblem) -> int | None:
    """The index of the vehicle with this number, or else with this name."""
    numbers = [str(index + 1) for index in range(len(problem.vehicles))]
    text = _without_decimals(cell)
    return numbers.index(text) if text in numbers else _vehicle_named(cell, problem)


def _without_decimals(cell: Any) -> str:
    """A column of whole numbers that has blanks comes back from pandas with 3.0 for 3."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain_name(cell))


def _vehicle_named(cell: Any, problem: TourProblem) -> int | None:
    names = [vehicle.name and _composed(vehicle.name).casefold() for vehicle in problem.vehicles]
    text = _composed(plain_name(cell)).casefold()
    return names.index(text) if text in names else None


def _naming_columns(frame: pd.DataFrame, stops: Any) -> dict[str, tuple[list[Any], list[Any]]]:
    """The cells of both tables in each column of names or addresses that both have."""
    if not isinstance(stops, pd.DataFrame):
        return {}
    header, edited_header = tuple(map(str, stops.columns)), list(map(str, frame.columns))
    shared = {
        column: column_named(edited_header, header[column])
        for column in sorted({*location_columns(stops), *find_stop_columns(header)["name"]})
    }
    return {
        header[column]: (frame.iloc[:, edited].tolist(), stops.iloc[:, column].tolist())
        for column, edited in shared.items()
        if edited is not None
    }


def _require_same_text(column: str, edited: Any, original: Any, where: str) -> None:
    """Positions mean other stops once the stops have been sorted, which their words give away.

    Only letters are compared, since a spreadsheet program may rewrite numbers.
    """
    if not (isinstance(edited, str) and isinstance(original, str)):
        return
    if _letters(edited) != _letters(original):
        raise InputError(
            f"The order has {quoted(edited)} as {quoted(column)} {where}, "
            f"but the stop at that position has {quoted(original)}.",
            "Give the stops in the order in which they were planned, with the same names and "
            "addresses.",
        )


def _letters(text: str) -> list[str]:
    return list(filter(str.isalpha, _composed(text)))


def _composed(text: str) -> str:
    """Some programs save an accent apart from its letter."""
    return unicodedata.normalize("NFC", text)
