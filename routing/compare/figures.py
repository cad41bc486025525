"""A comparison's charts as Matplotlib figures, and those as files."""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from functools import partial

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from routing.compare import charts
from routing.compare.summary import exact_rows

Chart = Callable[[Axes], None]

_PANEL_WIDTH_IN, _PANEL_HEIGHT_IN = 5.2, 4.5
_CAPTION_CHARACTERS_PER_PANEL = 90
_PNG_DPI = 300
# Text stays text in a PDF and an SVG, and is never set in Type 3 fonts, which journals refuse.
# Without a date or random ids, the same figure always gives the same file.
_FILE_SETTINGS = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "routing"}
_NO_METADATA = {
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
}


def available_charts(table: pd.DataFrame, speedup_by_rank: pd.DataFrame) -> dict[str, Chart]:
    """By name, the charts for which the table has rows."""
    available: dict[str, Chart] = {}
    if len(charts.answered_rows(table)):
        available["preprocessing"] = partial(charts.query_time_against_preprocessing, table=table)
        if len(speedup_by_rank):
            available["rank"] = partial(
                charts.speedup_against_rank, table=table, speedup_by_rank=speedup_by_rank
            )
    if (table["algorithm"] == "alt").any():
        available["landmarks"] = partial(charts.speedup_against_landmarks, table=table)
    if len(exact_rows(table)):
        available["total"] = partial(charts.total_time_against_queries, table=table)
    return available


def figure_of(panels: Sequence[Chart], caption: Sequence[str] = ()) -> Figure:
    """The charts in rows of two, above the sentences of the caption in small print."""
    column_count = min(2, len(panels))
    row_count = math.ceil(len(panels) / column_count)
    size_in = column_count * _PANEL_WIDTH_IN, row_count * _PANEL_HEIGHT_IN
    # A bare Figure needs no display, and leaves a notebook's pyplot state alone.
    figure = Figure(figsize=size_in, layout="constrained")
    for number, draw in enumerate(panels):
        axes = figure.add_subplot(row_count, column_count, number + 1)
        draw(axes)
        if len(panels) > 1:
            axes.set_title(f"({'abcd'[number]})", loc="left", fontsize="medium")
    if caption:
        width = column_count * _CAPTION_CHARACTERS_PER_PANEL
        text = "\n".join(textwrap.fill(sentence, width) for sentence in caption)
        figure.supxlabel(text, fontsize="x-small", color="#555555", parse_math=False)
    return figure


def file_bytes(figure: Figure, suffix: str) -> bytes:
    """The figure as a .pdf, .svg or .png file."""
    stream, file_format = io.BytesIO(), suffix.removeprefix(".")
    with matplotlib.rc_context(_FILE_SETTINGS):  # type: ignore[arg-type]
        metadata = _NO_METADATA.get(file_format)
        figure.savefig(stream, format=file_format, dpi=_PNG_DPI, metadata=metadata)
    return stream.getvalue()


def svg_element(chart: Chart) -> str:
    """One chart as an <svg> element to put in a page."""
    svg = file_bytes(figure_of([chart]), ".svg").decode()
    return svg[svg.index("<svg") :]
