"""A trip's duration through the day, as a table and a chart."""

from typing import TYPE_CHECKING

from routing.errors import InputError
from routing.services.reporting import notes_of
from routing.services.result_table import ResultFrame
from routing.storage.files import FilePath, as_path, replacing, require_writable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CHART_SUFFIXES = ".pdf", ".svg", ".png"


class Departures(ResultFrame):
    """A DataFrame with a row for each departure of one trip. See `Router.departures`."""

    def chart(self, axes: "Axes | None" = None) -> "Figure":
        """The duration against the time of departure, on new `axes` or yours.

        Raises:
            InputError: The table has lost its departures or its durations.
        """
        from matplotlib.figure import Figure

        from routing.maps.figure_notes import write_notes

        if not {"departure", "duration_s"} <= set(self.columns):
            raise InputError("A chart needs the columns departure and duration_s.")
        axes = axes or Figure(figsize=(7, 3.5), layout="constrained").subplots()
        rows = self.sort_values("departure")
        clock = rows["departure"].dt
        axes.plot(clock.hour + clock.minute / 60, rows["duration_s"] / 60, marker=".")
        hours = range(0, 25, 3)
        axes.set_xticks(hours, [f"{hour:02}:00" for hour in hours])
        axes.set(xlim=(0, 24), xlabel="Departure", ylabel="Duration, minutes")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.set_title(self._details.extras.get("title", ""), parse_math=False, wrap=True, size=10)
        axes.grid(alpha=0.3)
        write_notes(axes, notes_of(self))
        figure = axes.get_figure(root=True)
        assert figure
        return figure

    def save(self, path: FilePath) -> None:
        """Write the table or its chart to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .csv, .xlsx or .parquet for the table, or .pdf, .svg
                or .png for the chart.

        Raises:
            InputError: The suffix is another, or the file cannot or must not be replaced.
            StorageError: The disk is full or failing.
        """
        suffix = as_path(path).suffix.lower()
        if suffix not in CHART_SUFFIXES:
            super().save(path)
            return
        require_writable(path, self._details.source.path)
        figure = self.chart()
        with replacing(path) as draft:
            figure.savefig(draft, format=suffix[1:], dpi=150)
