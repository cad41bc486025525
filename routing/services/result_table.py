"""What the results that are DataFrames share: notices, saving and maps.

pandas hands a table's class and its `_details` on to whatever is sorted, filtered or copied from
it, so those keep their notices and their map. A merge or a concatenation has no details.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from routing.engine.network_view import DataSource
from routing.errors import InputError, quoted
from routing.network.circumstances import Circumstances
from routing.network.credit import OSM_CREDIT
from routing.services.assumptions import LazyNotices
from routing.services.reporting import abridged, notes_of
from routing.storage.files import FilePath, as_path, require_writable
from routing.support.arguments import checked_flag, checked_text
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium

# A table that has lost its details may still hold OSM's data, whose licence asks for the credit.
_UNKNOWN_SOURCE = DataSource(None, OSM_CREDIT)


@dataclass
class TableDetails:
    """What a result knows beyond its rows."""

    source: DataSource = _UNKNOWN_SOURCE
    notices: Callable[[], list[str]] = list
    """Gives the notices that no row tells of. They are worked out only when asked for."""
    subject: Any = None
    """Whatever the result's map needs. It is left behind on pickling, as it holds the network."""
    extras: dict[str, Any] = field(default_factory=dict)
    """Further attributes of the result."""
    assumptions: LazyNotices = field(default_factory=LazyNotices)

    def extra(self, name: str) -> Any:
        """One of the `extras`. Raises an `InputError` if the table has lost it."""
        if (value := self.extras.get(name)) is None:
            raise InputError(
                "This table has lost that part of its result, since it has been pickled, merged or "
                "joined.",
                "Use the result as it was returned.",
            )
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return TableDetails, (self.source, self.notices().copy, None, self.extras, self.assumptions)


class ResultTable:
    """The methods of every result that is a DataFrame. `to_dict` is pandas' own."""

    _details = TableDetails()

    @property
    def notices(self) -> list[str]:
        """Where the result departs from what was asked, with a summary of its column `reason`."""
        of_changes = self.circumstances.changes.notices
        notices = *self._details.notices(), *_row_notices(self), *of_changes, *self.assumptions
        return list(dict.fromkeys(notices))

    @property
    def circumstances(self) -> Circumstances:
        """The vehicle, the time and the changed roads that the result is for."""
        return self._details.source.circumstances or Circumstances()

    @property
    def assumptions(self) -> list[str]:
        """Those of the `notices` that say what all figures take for granted, like level ground."""
        return self._details.assumptions()

    def to_frame(self) -> pd.DataFrame:
        """The same rows, as a plain DataFrame or GeoDataFrame."""
        return pd.DataFrame(self)

    def save(self, path: FilePath) -> None:
        """Write the table to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .csv, .xlsx or .parquet; .geojson or .gpkg for a
                result that has places or lines; or .html for one that has a map.

        Raises:
            InputError: The suffix is another, or the file cannot or must not be replaced.
            StorageError: The disk is full or failing.
        """
        from routing.io.tables.writing import save_frame

        require_writable(path, self._details.source.path)
        suffix = as_path(path).suffix.lower()
        if suffix == ".html" and isinstance(self, MappedTable):
            self.map().save(path)
        else:
            frame = self._with_shapes() if suffix in (".geojson", ".gpkg") else self.to_frame()
            save_frame(frame, path, credit_of(self), self._notes())

    def with_details(self, details: TableDetails) -> Self:
        self._details = details
        return self

    def _notes(self) -> list[str]:
        """The lines that its files carry beside the rows."""
        return notes_of(self)

    def _with_shapes(self) -> pd.DataFrame:
        """The table for a GIS file."""
        return self.to_frame()


class ResultFrame(ResultTable, pd.DataFrame):  # type: ignore[misc]
    """A result without a geometry column. geo_result_table.py has the other kind."""

    _metadata: ClassVar[list[str]] = ["_details"]

    @property
    def _constructor(self) -> type[Self]:
        return type(self)


class MappedTable(ResultTable):
    """A result that can draw itself."""

    def map(
        self,
        column: Any = None,
        *arguments: Any,
        tiles: bool = False,
        title: str | None = None,
        **keywords: Any,
    ) -> Any:
        """A Folium map of the rows or, given a function, what `DataFrame.map` gives.

        Args:
            column: The numbers to show. By default the catchments of `nearest_of`, the first
                column of `accessibility`, the `flow` of `flows` and `assign`, the `betweenness`,
                and whom the `best_sites` serve.
            arguments, keywords: With a function, for `DataFrame.map`.
            tiles: Show OSM's map beneath.
            title: In place of the usual one.

        Raises:
            InputError: There is no such column, or what the map needs has been lost.
        """
        if callable(column) or "func" in keywords:
            function = () if column is None else (column,)
            return self.to_frame().map(*function, *arguments, **keywords)
        if arguments or keywords:
            raise InputError("map() takes a column, and the keywords tiles and title.")
        title = None if title is None else checked_text("title", title)
        page: Any = self._draw(column, title, checked_flag("tiles", tiles))
        page.add_notes(str(self.circumstances), self.notices)
        return page

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        """A `Page` of the rows, to which `map` adds the circumstances and the notices."""
        raise NotImplementedError

    def _subject(self) -> Any:
        if self._details.subject is None:
            raise InputError(
                "This table no longer knows where its origins lie, since it has been pickled, "
                "merged or joined.",
                "Make the map before that, or join the table to your origins and plot those.",
            )
        return self._details.subject


def credit_of(table: ResultTable) -> str | None:
    """The credit that a result's files carry."""
    return table._details.source.credit


def numeric_column(table: pd.DataFrame, column: Any) -> tuple[Hashable, Array]:
    """The label and the values of a column of numbers. "15" finds 15 too."""
    labels = list(table.select_dtypes(["number", "bool"]).columns)
    for label in labels:
        if str(label) == str(column) or (isinstance(column, float) and label == column):
            return label, table[label].to_numpy(float, na_value=np.nan)
    raise InputError(
        f"There is no column of numbers {quoted(column)} to draw.", f"There are: {quoted(labels)}."
    )


class OriginalRows:
    """Tells which rows of a result are left in a table that was sorted or filtered from it.

    The index alone would not do: it may repeat, and after `reset_index` it names other rows. So a
    row is known by its index together with the figures that the user has not changed.
    """

    def __init__(self, index: pd.Index, figures: Mapping[Any, Any]) -> None:
        """`figures` are some of the result's columns of numbers, by their labels."""
        self._index = index
        self._figures = {label: np.array(column, float) for label, column in figures.items()}

    def positions(self, table: pd.DataFrame) -> Array:
        """For each row of a table, its position in the result as that was made."""
        original, current = {}, {}
        numeric = table.select_dtypes("number")
        for column in self._figures:
            if list(numeric.columns).count(column) == 1:
                before = np.nan_to_num(self._figures[column])
                now = np.nan_to_num(numeric[column].to_numpy(float, na_value=np.nan))
                if np.isin(now, before).all():
                    original[column], current[column] = before, now
        frames = pd.DataFrame(original, self._index), pd.DataFrame(current, table.index)
        for with_index in (True, False) if original else (True,):
            keys, wanted = (pd.util.hash_pandas_object(f, index=with_index) for f in frames)
            # Rows that are alike in all of this can be told apart only while all are in place.
            if np.array_equal(keys, wanted) and (with_index or keys.is_unique):
                return np.arange(len(table))
            is_distinct = ~keys.duplicated(keep=False).to_numpy()
            rows = pd.Index(keys[is_distinct]).get_indexer(wanted)
            if (rows >= 0).all():
                return np.asarray(np.flatnonzero(is_distinct)[rows])
        raise InputError(
            "The rows of this table can no longer be matched to their origins.",
            "Keep its index when you sort or filter it, and put new figures into a new column.",
        )


def _row_notices(table: pd.DataFrame) -> list[str]:
    columns = list(table.columns)
    if columns.count("status") != 1 or columns.count("reason") != 1:
        return []
    has_failed, reasons = (table["status"] != "ok").to_numpy(), table["reason"]
    notices = abridged(reason for reason in reasons[~has_failed].dropna().unique() if reason)
    if has_failed.any():
        notices.append(
            f"Rows without an answer: {has_failed.sum():,} of {len(table):,}. "
            f"The first: {reasons[has_failed].iloc[0]}"
        )
    return notices
