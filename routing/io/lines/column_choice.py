"""Which column of a table of lines gives what: the one that the user names, or a usual one."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.network.changes.columns import normalized_column_name
from routing.network.topology.attributes import as_text
from routing.support.arrays import Array

_SPEED_NAMES = "speed avgspeed speedlimit speedlim spdlimit spdlim postedspeed postspeed maxspeed"
# By role, the usual names, in lower case and without separators. The first that a table has counts.
# A plus joins the names of two columns that go together.
_USUAL_NAMES = {
    "speed_kph": " ".join(
        name + unit for name in [*_SPEED_NAMES.split(), ""] for unit in ("kph", "kmh", "kmph")
    ),
    "speed_mph": " ".join(f"{name}mph" for name in [*_SPEED_NAMES.split(), ""]),
    "speed": _SPEED_NAMES,
    "oneway": "oneway onewaydir onewaycode dirtravel traveldir traveldirection trafficdir trafdir "
    "flowdir direction dir",
    "name": "fullname fullstreetname fullstname fullstreet streetname stname strname roadname "
    "rdname fename name street strassenname nom nome nombre naam",
    "road_class": "highway roadclass fclass rdclass funcclass roadtype mtfcc class",
    "cost": "cost+reversecost cost",
    "level": "fzlev+tzlev fzlevel+tzlevel fromzlev+tozlev fromzlevel+tozlevel felev+telev "
    "fromelev+toelev fromlevel+tolevel flevel+tlevel zlevel zlev level layer",
}
# Many agencies split "N Main St W" into columns. These are the usual names of its parts, in order.
_NAME_PREFIXES = ("stpredir predir prefixdir dirprefix stprefix prefix fedirp", "stpretyp pretype")
_NAME_SUFFIXES = (
    "stpostyp posttype posttyp suftype suffixtype sttype fetype stsuffix suffix",
    "stposdir postdir sufdir suffixdir dirsuffix fedirs",
)
_MOST_COLUMNS = {"name": 6, "cost": 2, "level": 2}
# A column with such a name plainly concerns routing, so the user is told if it has no effect.
_BEARS_ON_ROUTES = re.compile(
    r"speed|spd|kph|kmh|mph|oneway|cost|zlev|traveltime|minutes|impedance|toll|bridge|tunnel"
    r"|access|restrict|closed|^(dir|direction|dirtravel|traveldir|trafdir|layer|level)$"
)


class LineTable:
    """A table of lines with the user's options, and a record of what was made of its columns.

    Attributes:
        used: The names of the columns that were chosen, by role.
        notices: What was assumed.
    """

    def __init__(self, frame: Any, options: Mapping[str, Any]) -> None:
        self.frame, self.options = frame, options
        self.used: dict[str, list[str]] = {}
        self.notices: list[str] = []
        self._texts: dict[str, tuple[Array, list[str]]] = {}
        self._columns = {
            str(name): cells for name, cells in frame.items() if cells.dtype.name != "geometry"
        }

    def __len__(self) -> int:
        return len(self.frame)

    def choose(self, role: str, fits: Callable[[str], bool] = lambda _: True) -> list[str]:
        """The columns for a role, which are then counted as used. There may be none.

        A column with a usual name is passed over if it is empty, or unless it `fits`.
        """
        names = self._named(role) if role in self.options else self._usual(_USUAL_NAMES[role], fits)
        if names:
            self.used[role] = names
        return names

    def choose_name_parts(self) -> list[str]:
        """As `choose` for the names. A usual column brings those of the parts that it lacks."""
        names = self.choose("name")
        if not names or "name" in self.options:
            return names
        codes, texts = self.texts(names[0])

        def is_lacking(column: str) -> bool:
            part_codes, parts = self.texts(column)
            is_included = [
                f" {parts[part_code]} ".casefold() in f" {texts[code]} ".casefold()
                for code, part_code in set(zip(codes.tolist(), part_codes.tolist(), strict=True))
                if parts[part_code]
            ]
            return 2 * sum(is_included) < len(is_included)

        if "full" not in _squeezed(names[0]):
            before, after = (
                [column for usual in kinds for column in self._usual(usual, is_lacking)]
                for kinds in (_NAME_PREFIXES, _NAME_SUFFIXES)
            )
            self.used["name"] = names = before + names + after
        return names

    def cells(self, column: str) -> Any:
        return self._columns[column]

    def texts(self, column: str) -> tuple[Array, list[str]]:
        """By feature, an index into a list of the column's distinct texts, and that list."""
        if column in self._texts:
            return self._texts[column]
        cells = self._columns[column]
        if cells.dtype == object:  # OSMnx writes a list where an edge has several values.
            cells = cells.map(_as_one_value)
        codes, values = pd.factorize(cells)
        texts = [*map(_as_cell_text, values.tolist()), ""]  # A blank's code, -1, picks the last.
        merged, distinct = pd.factorize(np.array(texts, object))
        self._texts[column] = merged[codes], distinct.tolist()
        return self._texts[column]

    def describe(self, row: int) -> str:
        """What messages call a feature."""
        index = self.frame.index
        if index.is_unique and not index.equals(pd.RangeIndex(len(index))):
            return f"the feature {quoted(index[row : row + 1].tolist()[0])}"
        return f"feature {row} (counted from 0)"

    def refuse_any(self, column: str, is_bad: Array, problem: str, hint: str) -> None:
        """Raise an `InputError` for the first feature whose cell `is_bad`, if there is one."""
        if not is_bad.any():
            return
        row, count = int(is_bad.argmax()), int(is_bad.sum())
        cell = self._columns[column].iloc[row : row + 1].tolist()[0]
        others = f" Features at fault: {count:,}." if count > 1 else ""
        raise InputError(
            f"The column {quoted(column)} has {quoted(cell)} for {self.describe(row)}, which "
            f"{problem}.{others}",
            f"{hint} To leave a column unused, name another or '' in its option.",
        )

    def unused_columns(self) -> list[str]:
        """The columns that seem to bear on routes, and were not chosen."""
        used = {name for names in self.used.values() for name in names}
        return [
            name
            for name in self._columns
            if name not in used and _BEARS_ON_ROUTES.search(_squeezed(name))
        ]

    def _named(self, role: str) -> list[str]:
        option = self.options[role]
        wanted = list(option) if isinstance(option, list | tuple) else [option]
        most = _MOST_COLUMNS.get(role, 1)
        if len(wanted) > most or not all(isinstance(name, str) for name in wanted):
            plural = f", or a list of up to {most}" if most > 1 else ""
            raise InputError(f"{role} is {quoted(option)}.", f"Give a column's name{plural}.")
        return [self._spelled_as_in_table(role, name) for name in wanted if name]

    def _spelled_as_in_table(self, role: str, wanted: str) -> str:
        if wanted in self._columns:
            return wanted
        names = [name for name in self._columns if name.casefold() == wanted.strip().casefold()]
        if len(names) != 1:
            raise InputError(
                f"The lines have no column {quoted(wanted)} for {role}.",
                f"They have: {', '.join(map(quoted, self._columns)) or 'none'}.",
            )
        return names[0]

    def _usual(self, usual_names: str, fits: Callable[[str], bool]) -> list[str]:
        by_squeezed = {_squeezed(name): name for name in reversed(self._columns)}
        for usual in usual_names.split():
            names = [by_squeezed.get(part, "") for part in usual.split("+")]
            if all(name and self._columns[name].notna().any() and fits(name) for name in names):
                return names
        return []


def _squeezed(name: str) -> str:
    return normalized_column_name(name).replace("_", "")


def _as_one_value(cell: Any) -> Any:
    if isinstance(cell, list | tuple | set | np.ndarray):
        return as_text(list(cell))
    return str(cell) if isinstance(cell, dict) else cell


def _as_cell_text(value: Any) -> str:
    """Whole numbers lose the ".0" that they have in a column with gaps."""
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return " ".join(text.split())
