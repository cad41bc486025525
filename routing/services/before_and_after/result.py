"""The result of `routing.before_and_after`."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import pandas as pd

from routing.errors import InputError, quoted
from routing.services.geo_result_table import GeoResultFrame
from routing.services.result_table import MappedTable, ResultFrame, TableDetails

if TYPE_CHECKING:
    import folium

    from routing.maps.changes import Mark
    from routing.maps.scenes import Scene
    from routing.services.before_and_after.road_changes import RoadChanges

_PANELS = ("before", "after", "difference")


class Report(Protocol):
    """Sums up one kind of table. It holds no network, so a pickled result keeps it."""

    @property
    def title(self) -> str: ...

    def summary(self, table: pd.DataFrame) -> pd.DataFrame: ...

    def totals(self, table: pd.DataFrame) -> pd.DataFrame: ...

    def findings(self, table: pd.DataFrame) -> list[str]: ...


class Subject(Protocol):
    """What the page needs beside the table."""

    @property
    def road_changes(self) -> "RoadChanges": ...

    def place_marks(self) -> "list[Mark]": ...

    def scenes(self, table: pd.DataFrame, report: Any) -> "list[Scene]":
        """A scene for each of before, after and the difference."""


class Differences(NamedTuple):
    """What comparing two results gives, and a `BeforeAndAfter` is made of."""

    table: pd.DataFrame
    report: Report
    subject: Subject
    changes: list[str]
    tolerance: float
    notices: list[str]


class BeforeAndAfter(MappedTable, GeoResultFrame):
    """A GeoDataFrame of `before`, `after`, `difference` and `outcome`. See `before_and_after`."""

    @property
    def changes(self) -> list[str]:
        """What differs between the two, as a sentence for each kind of change."""
        return list(self._details.extra("changes"))

    @property
    def summary(self) -> pd.DataFrame:
        """Who gains and who loses: by `outcome`, how many, their `share` and `mean_difference`.

        It counts the `origins` that are left in this table, and their `population`, or else all
        `pairs` and their `demand`. Shares and means are weighted by the population or the demand.
        """
        return self._savable(self._report.summary(self._whole_columns()))

    @property
    def totals(self) -> pd.DataFrame:
        """The `before`, `after` and `difference` of the `mean`, or of `vehicle_hours` and so on."""
        return self._savable(self._report.totals(self._whole_columns()))

    @property
    def findings(self) -> list[str]:
        """The `changes`, the `totals` and the `summary` in sentences, as the page gives them."""
        return [*self.changes, *self._report.findings(self._whole_columns())]

    @property
    def pairs(self) -> pd.DataFrame | None:
        """For flows and assignments, each pair's time `before` and `after`, and its `outcome`."""
        pairs = getattr(self._report, "pairs", None)
        return None if pairs is None else self._savable(pairs.copy())

    @property
    def tolerance(self) -> float:
        """The greatest difference that counts as no change."""
        return float(self._details.extra("tolerance"))

    @property
    def _report(self) -> Report:
        report: Report = self._details.extra("report")
        return report

    def _whole_columns(self) -> pd.DataFrame:
        if lacking := [name for name in (*_PANELS, "outcome") if name not in self.columns]:
            raise InputError(
                f"This table no longer has the columns {quoted(lacking)}.",
                "Keep all columns when you choose rows.",
            )
        return self

    def _notes(self) -> list[str]:
        try:
            findings = self.findings
        except InputError:  # A table that has lost columns or details can still be saved.
            findings = []
        return [*findings, *super()._notes()]

    def _savable(self, table: pd.DataFrame) -> ResultFrame:
        return ResultFrame(table).with_details(TableDetails(self._details.source))

    def _draw(self, column: Any, title: str | None, tiles: bool) -> "folium.Map":
        from routing.maps.differences import before_and_after_page
        from routing.maps.thematic import MapContext
        from routing.network.model import require_coordinates

        if column is not None and column not in _PANELS:
            raise InputError(
                f"Cannot draw {quoted(column)}.",
                f"Choose from: {', '.join(_PANELS)}, or give none for all three. To compare "
                "another figure, give its column to before_and_after.",
            )
        subject: Subject = self._subject()
        networks = subject.road_changes.after.network, subject.road_changes.before.network
        for network in networks:
            require_coordinates(network)
        if "geometry" not in self.columns or (len(self) and self.geometry.isna().all()):
            raise InputError("This table has no shapes to draw.", "Leave out geometry=False.")
        scenes = subject.scenes(self._whole_columns(), self._report)
        marks, notes = subject.road_changes.marks()
        sentences = [" ".join([*self.changes, *notes]), *self._report.findings(self)]
        # What holds for all figures comes before the many notices about single rows.
        sentences += self.assumptions
        return before_and_after_page(
            scenes if column is None else [scenes[_PANELS.index(column)]],
            [*marks, *subject.place_marks()],
            f"{self._report.title}, before and after",
            MapContext(networks[0], title, sentences, tiles),
            networks[1],
        )
