"""A table with a vehicle in each row, read into `Vehicle`s."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.columns import columns_named, quoted_names
from routing.io.tables.stop_columns import duration_unit_s
from routing.io.tables.time_cells import BadValueError, is_blank, window_ends
from routing.io.tables.vehicle_columns import VehicleColumns, find_vehicle_columns
from routing.languages import Sentence
from routing.services.tours.amounts import checked_amount, yes_or_no
from routing.services.tours.problem import MAX_VEHICLES
from routing.services.tours.skills import is_ticked, read_skills, ticked_skills
from routing.services.tours.small_tables import as_frame
from routing.services.tours.stop_values import StopValues, filled_cells, plain_name
from routing.services.tours.vehicles import Break, Vehicle

_TOTAL = re.compile(r"(grand )?total[es]?|sum(me|a)?|soma|somme|gesamt(summe)?|insgesamt", re.I)


class VehicleTable(NamedTuple):
    """What a table of vehicles says."""

    vehicles: list[Vehicle]
    details: list[dict[str, str]]
    """For each vehicle, its filled cells in the columns that planning does not use."""
    notices: list[str]


def read_vehicle_table(
    table: Any, demand_names: Sequence[str], stop_header: Sequence[str]
) -> VehicleTable:
    """The vehicles in a DataFrame or a file.

    A column may be named like a demand, for its capacity, or like a column of the stops, for a
    skill that both tables tick.
    """
    find_columns = partial(find_vehicle_columns, demand_names=demand_names, stop_header=stop_header)
    frame = as_frame(table, find_columns, MAX_VEHICLES)
    header = list(map(str, frame.columns))
    columns = find_columns(header)
    reader = _Columns(frame, columns)
    _require_only_vehicles(frame, reader.cells("name"))
    others = {
        column: reader.values(column) for column in range(len(header)) if column not in columns.used
    }
    skills = reader.values(columns.by_key.get("skills")).converted(read_skills)
    for column, values in list(others.items()):
        if columns_named(stop_header, header[column]) and is_ticked(values):
            for row, skill in ticked_skills(others.pop(column)).items():
                skills[row] = skills.get(row, frozenset()) | skill
    fields = {
        "name": reader.cells("name"),
        "start": reader.places("start"),
        "end": reader.places("end"),
        "shift": reader.windows("shift"),
        "max_minutes": reader.minutes("max_minutes"),
        "capacity": reader.capacities(),
        "skills": skills,
        "breaks": reader.breaks(),
        "reload": {row: _reload(cell) for row, cell in reader.cells("reload").items()},
        "reload_minutes": reader.minutes("reload_minutes"),
    }
    vehicles = []
    for row in range(len(frame)):
        keywords: dict[str, Any] = {
            key: cells[row] for key, cells in fields.items() if row in cells
        }
        vehicles.append(Vehicle(**keywords))
    details = [
        {
            header[column]: plain_name(each.cells[row])
            for column, each in others.items()
            if row in each.cells
        }
        for row in range(len(frame))
    ]
    notice = Sentence(
        "Columns of the vehicles that are not used, but shown on the sheets: {columns}.",
        columns=quoted_names([header[column] for column in others]),
    )
    return VehicleTable(vehicles, details, [notice] if others else [])


def _require_only_vehicles(frame: pd.DataFrame, names: dict[int, Any]) -> None:
    """A row of sums or a footnote would be a vehicle that can carry everything at any time."""
    cell_counts = (~frame.map(is_blank)).sum(axis=1).tolist()
    for row, name in names.items():
        if _TOTAL.fullmatch(plain_name(name).rstrip(":")) or cell_counts[row] == 1 < max(
            cell_counts
        ):
            raise InputError(
                f"Row {frame.index[row]} of the vehicles, {quoted(name)}, seems to be a sum or a "
                "remark.",
                "Delete it. If it is a vehicle, give it a name of its own and a start or a limit.",
            )


class _Columns:
    """Each method gives the values that are not blank, by the position of their row."""

    def __init__(self, frame: pd.DataFrame, columns: VehicleColumns) -> None:
        self._frame, self._columns = frame, columns

    def cells(self, key: str) -> dict[int, Any]:
        return self.values(self._columns.by_key.get(key)).cells

    def places(self, key: str) -> dict[int, Any]:
        lats, lons = (
            self.values(self._columns.by_key.get(f"{key}_{axis}")).as_numbers().cells
            for axis in ("lat", "lon")
        )
        points = {row: (lats.get(row), lons.get(row)) for row in lats | lons}
        return self.cells(key) | points

    def windows(self, key: str) -> dict[int, Any]:
        """From one column of whole windows, or from one for each end."""
        whole = self.values(self._columns.by_key.get(key))
        starts, ends = self.cells(f"{key}_start"), self.cells(f"{key}_end")
        windows = whole.converted(lambda cell: window_ends(cell) if isinstance(cell, str) else cell)
        return windows | {row: (starts.get(row), ends.get(row)) for row in starts | ends}

    def minutes(self, key: str) -> dict[int, float]:
        """The unit is a cell's own, or else that in its column's name."""
        values = self.values(self._columns.by_key.get(key))
        unit_s = duration_unit_s(values.column or "")

        def in_minutes(cell: Any) -> float:
            if unit_s is None and cell:
                raise BadValueError("its unit too, as in '30 min', or in the column's name: (min)")
            return checked_amount(cell) * (unit_s or 0) / 60

        durations_s, numbers = values.split_durations(unit_s)
        minutes = {row: time_s / 60 for row, time_s in durations_s.items()}
        return minutes | numbers.converted(in_minutes)

    def capacities(self) -> dict[int, Any]:
        by_row: dict[int, Any] = {}
        for name, column in self._columns.capacities.items():
            for row, amount in self.values(column).as_numbers().cells.items():
                by_row[row] = by_row.get(row, {}) | {name: amount} if name else amount
        return by_row

    def breaks(self) -> dict[int, Any]:
        by_row = self.cells("breaks")  # A DataFrame may hold lists of `Break`s.
        for suffix in self._columns.break_suffixes:
            minutes, windows = (
                self.minutes(f"break{suffix}_minutes"),
                self.windows(f"break{suffix}"),
            )
            for row in windows.keys() - minutes.keys():
                raise InputError(
                    f"The break of the vehicle in row {self._frame.index[row]} has no length.",
                    f"Give it in a column {quoted(f'break{suffix}_minutes')}, beside the times at "
                    "which it may begin.",
                )
            for row, length in minutes.items():
                by_row[row] = [*by_row.get(row, ()), Break(length, *windows.get(row, ()))]
        return by_row

    def values(self, column: int | None) -> StopValues:
        if column is None:
            return StopValues("vehicles", {})
        filled = filled_cells(self._frame.iloc[:, column].tolist())
        name = str(self._frame.columns[column])
        return StopValues("vehicles", filled, self._frame.index, name, is_of_stops=False)


def _reload(cell: Any) -> Any:
    """Yes, no, or a location."""
    answer = yes_or_no(cell)
    return cell if answer is None else answer
