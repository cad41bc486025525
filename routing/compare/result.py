"""The result of `Router.compare`: a DataFrame that can also write itself as a report or a map."""

import json
from typing import TYPE_CHECKING, Any

import pandas as pd

from routing.compare.display import row_notices
from routing.compare.latex import latex_table
from routing.compare.summary import exact_rows, family_names
from routing.errors import InputError, one_of, quoted
from routing.network.circumstances import TRAVEL_MODES
from routing.services.reporting import notes_of
from routing.services.result_table import MappedTable, ResultFrame
from routing.storage.files import FilePath, as_path, replacing, require_writable
from routing.support.arguments import checked_flag, is_number

if TYPE_CHECKING:
    import folium
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TABLE_SUFFIXES = ".xlsx", ".parquet"
FIGURE_SUFFIXES = ".pdf", ".svg", ".png"
_SUFFIXES = ".csv", ".json", ".html", ".tex", *FIGURE_SUFFIXES, *_TABLE_SUFFIXES
CHART_NEEDS = {
    "preprocessing": "an algorithm that found a route",
    "rank": "an algorithm that found a route, on a network that is not tiny",
    "landmarks": "the algorithm alt",
    "total": "an exact algorithm",
}
"""By the name of each chart, what a comparison must have for it."""
_REPORT_COLUMNS = (
    "algorithm", "landmarks", "strategy", "preprocessing_s", "preprocessing_bytes", "update_s",
    "median_ms", "p95_ms", "mean_ms", "settled", "speedup", "optimal", "max_excess_percent",
    "restricted_trips", "trips", "failures", "break_even_queries",
)  # fmt: skip


class Comparison(MappedTable, ResultFrame):
    """A row for each algorithm or ALT variant, indexed by name. docs/compare.md has the columns.

    A table that is sorted, filtered or copied from it is a `Comparison` too.
    """

    @property
    def description(self) -> str:
        """The network and the trips, in a line."""
        return str(self._extra("description"))

    @property
    def by_trip(self) -> pd.DataFrame:
        """The `query_ms`, `search_ms`, `settled` and `cost` of each query, by name and trip."""
        return self._extra("by_trip")

    @property
    def speedup_by_rank(self) -> pd.DataFrame:
        """The median speedups, with a row for each Dijkstra rank and a column for each name."""
        return self._extra("speedup_by_rank")

    @property
    def notices(self) -> list[str]:
        """The notices of a single trip's route, and one for each row that could mislead."""
        has_counts = {"failures", "restricted_trips", "trips"} <= set(self.columns)
        of_rows = row_notices(self.to_frame()) if has_counts else []
        of_changes = self.circumstances.changes.notices
        return list(dict.fromkeys([*self._details.notices(), *of_rows, *of_changes]))

    def cheapest(self, queries_per_change: float) -> str:
        """The name of the exact row that takes the least time while the weights keep changing.

        Args:
            queries_per_change: How many queries follow each change of the weights.

        Raises:
            InputError: That is not a number from 0 on, or no row is exact.
        """
        if not (is_number(queries_per_change) and queries_per_change >= 0):
            raise InputError(f"Cannot weigh {quoted(queries_per_change)} queries.", "Give a count.")
        exact = exact_rows(self._with_columns("optimal", "update_s", "mean_ms"))
        if exact.empty:
            raise InputError("None of these rows is exact.", "Keep one that is, such as dijkstra.")
        return str((exact["update_s"] * 1000 + queries_per_change * exact["mean_ms"]).idxmin())

    def to_dict(self, *arguments: Any, **keywords: Any) -> Any:
        """The `description`, `rows` and `notices`, as values that JSON can hold.

        In the rows, what is unknown or infinite is None. With any `arguments` or `keywords`, such
        as "records", or on a table made from only some of the columns, this is `DataFrame.to_dict`.
        """
        if arguments or keywords or not set(_REPORT_COLUMNS) <= set(self.columns):
            return self.to_frame().to_dict(*arguments, **keywords)
        return {
            "description": self._details.extras.get("description"),
            "rows": json.loads(as_json(self)),
            "notices": self.notices,
        }

    def save(self, path: FilePath, *, chart: str | None = None) -> None:
        """Write the table, a report or a figure to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .csv, .json, .xlsx or .parquet for the table, .tex
                for a LaTeX table, .html for a report, or .pdf, .svg or .png for a figure.
            chart: The one chart that a figure shows, as for `chart`. By default it has all.

        Raises:
            InputError: The suffix is another, the file cannot or must not be replaced, or columns
                or rows that the output needs are missing.
            StorageError: The disk is full or failing.
        """
        suffix = output_format(path)
        if chart is not None and suffix not in FIGURE_SUFFIXES:
            raise InputError("chart applies to a figure.", "Write a .pdf, .svg or .png file.")
        if suffix in _TABLE_SUFFIXES:
            super().save(path)
            return
        require_writable(path, self._details.source.path)
        if suffix in FIGURE_SUFFIXES:
            from routing.compare.figures import file_bytes

            content = file_bytes(self.chart(chart), suffix)
        else:
            content = self._text(suffix).encode(errors="replace")
        with replacing(path) as draft:
            draft.write_bytes(content)

    def chart(self, name: str | None = None, axes: "Axes | None" = None) -> "Figure":
        """One chart or all of them, as a Matplotlib figure whose lines differ in print too.

        Args:
            name: "preprocessing" for query time against preprocessing time, "rank" for speedup
                against trip length, "landmarks" for ALT's speedup against their number, or "total"
                for the total time against the number of queries. By default, all that have rows.
            axes: Yours, to draw the named chart on. A new figure also names the network and trips.

        Raises:
            InputError: There is no such chart, or the table lacks the rows or columns for it.
        """
        from routing.compare.figures import available_charts, figure_of
        from routing.maps.figures import checked_axes, root_figure

        name = None if name is None else one_of("chart", name, CHART_NEEDS)
        if checked_axes(axes) and name is None:
            raise InputError("One pair of axes holds one chart.", "Name it.")
        charts = available_charts(self._whole_rows(), self.speedup_by_rank)
        if (needed := name or "preprocessing") not in charts:
            raise InputError(f"The chart {quoted(needed)} needs {CHART_NEEDS[needed]}.")
        if axes:
            charts[needed](axes)
            return root_figure(axes)
        return figure_of([charts[name]] if name else list(charts.values()), self._caption())

    def search_map(self, *, tiles: bool = False) -> "folium.Map":
        """One trip's searches side by side. `map()` gives the same.

        Of the variants of ALT, and of one-way ALT, it shows the one that settled least.

        Args:
            tiles: Show OSM's map beneath.

        Raises:
            InputError: The trips were random, or no row found a route.
        """
        from routing.maps import comparison_map

        tiles, traced_route = checked_flag("tiles", tiles), self._details.subject
        if traced_route is None:
            raise InputError(
                "A map shows one trip.",
                "Compare with an origin and a target, and make the map before pickling or merging.",
            )
        table = self._with_columns("algorithm", "settled", "failures")
        self._require_names()
        answered = table[table["failures"] == 0]
        if answered.empty:
            raise InputError("None of these rows found a route, so there is no search to show.")
        names = answered.groupby(family_names(answered), sort=False)["settled"].idxmin()
        return comparison_map({name: traced_route(name) for name in names}, tiles=tiles)

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        if column is not None or title is not None:
            raise InputError("The map of a comparison takes no column or title.", "Leave them out.")
        return self.search_map(tiles=tiles)

    def _text(self, suffix: str) -> str:
        """The content of a file in one of the formats that are text."""
        if suffix == ".html":
            from routing.compare.report import report_html

            # The report works out the notices about its rows itself.
            notes = self.circumstances.notes(self._details.notices())
            table, notices = self._whole_rows(), _without_bare_travel_mode(notes)
            return report_html(table, self.speedup_by_rank, self.description, notices)
        if suffix == ".tex":
            return latex_table(self._whole_rows(), self._caption())
        return as_json(self) if suffix == ".json" else str(self.to_csv(lineterminator="\n"))

    def _caption(self) -> list[str]:
        """The description and the notes, as whole sentences."""
        notes = _without_bare_travel_mode(notes_of(self))
        return [f"{line.removesuffix('.')}." for line in (self.description, *notes)]

    def _whole_rows(self) -> pd.DataFrame:
        """The plain table, after checking that it has its names, and the columns of a report."""
        table = self._with_columns(*_REPORT_COLUMNS)
        self._require_names()
        return table

    def _extra(self, name: str) -> Any:
        if name not in self._details.extras:
            raise InputError(
                f"This table has no {name}, since it was merged or joined with another.",
                "Use the comparison from before that.",
            )
        return self._details.extras[name]

    def _with_columns(self, *columns: str) -> pd.DataFrame:
        """The plain table, after checking that the user has not dropped any of these columns."""
        if missing := [column for column in columns if column not in self.columns]:
            raise InputError(
                f"This table lacks the columns {', '.join(missing)}.",
                "Sort or filter its rows, but keep its columns.",
            )
        return self.to_frame()

    def _require_names(self) -> None:
        """Check that the index still says which variant each row is."""
        if not (self.index.is_unique and self.index.isin(self.speedup_by_rank.columns).all()):
            raise InputError(
                "The index of this table no longer names its algorithms, once each.",
                "Keep the index when you sort or filter it.",
            )


def output_format(path: FilePath) -> str:
    """The suffix of a file that `Comparison.save` can write. Any other is refused."""
    return one_of("file type", as_path(path).suffix, _SUFFIXES)


def as_json(table: Comparison) -> str:
    """The rows as a JSON list. What is unknown or infinite is null."""
    return str(table.to_frame().reset_index().to_json(orient="records"))


def _without_bare_travel_mode(notes: list[str]) -> list[str]:
    """A note such as "By car" says nothing new, since the description has the profile."""
    return [note for note in notes if note not in TRAVEL_MODES.values()]
