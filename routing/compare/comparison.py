"""The result of a comparison: a DataFrame that can also write itself as a report or a map."""

from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING

import pandas as pd

from routing.compare.summary import contenders, families
from routing.errors import InputError, one_of, quoted
from routing.services.route.result import Route
from routing.storage.files import FilePath, as_path, replacing

if TYPE_CHECKING:
    import folium


class Comparison(pd.DataFrame):  # type: ignore[misc]
    """A row for each algorithm or ALT variant. What is derived from it is a plain DataFrame."""

    # How pandas learns that these are attributes, not columns.
    _metadata = ["description", "by_trip", "speedup_by_rank"]  # noqa: RUF012

    description: str
    """The trips and the network."""
    by_trip: pd.DataFrame
    """By name and trip: `query_ms`, `search_ms`, `settled` and `cost`."""
    speedup_by_rank: pd.DataFrame
    """A row for each Dijkstra rank, and a column for each name."""
    _trace: Callable[[str], Route] | None = None

    def cheapest(self, queries_per_change: float) -> str:
        """The exact row that takes least time for new weights and `queries_per_change` queries."""
        if not (isinstance(queries_per_change, Real) and float(queries_per_change) >= 0):
            raise InputError(f"Cannot weigh {quoted(queries_per_change)} queries. Give a count.")
        exact = contenders(self)
        return str((exact["update_s"] * 1000 + queries_per_change * exact["mean_ms"]).idxmin())

    def save(self, path: FilePath) -> None:
        """Write .csv, .json or a self-contained .html report, as the suffix of `path` says."""
        text = _WRITERS[output_format(path)](self)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace")

    def search_map(self, *, tiles: bool = False) -> "folium.Map":
        """One trip's searches side by side, with the ALT variant that settled least.

        Args:
            tiles: Show OSM's map beneath.
        """
        from routing.maps import comparison_map

        if self._trace is None:
            raise InputError("A map shows one trip. Compare with an origin and a target.")
        answered = self[self["failures"] == 0]
        names = answered.groupby(families(answered), sort=False)["settled"].idxmin()
        return comparison_map({name: self._trace(name) for name in names}, tiles=tiles)


def output_format(path: FilePath) -> str:
    return one_of("file type", as_path(path).suffix, _WRITERS)


def as_json(table: Comparison) -> str:
    """A list of rows. What is unknown or infinite is null."""
    return str(table.reset_index().to_json(orient="records"))


def _as_csv(table: Comparison) -> str:
    return str(table.to_csv(lineterminator="\n"))


def _as_html(table: Comparison) -> str:
    from routing.compare.report import report_html

    return report_html(table, table.speedup_by_rank, table.description)


_WRITERS = {".csv": _as_csv, ".json": as_json, ".html": _as_html}
