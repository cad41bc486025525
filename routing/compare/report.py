"""A comparison as one HTML page that needs nothing from the internet."""

from importlib.resources import files

import jinja2
import pandas as pd

from routing.compare import charts, display
from routing.compare.summary import exact_rows
from routing.maps.algorithms import ALGORITHMS


def report_html(
    table: pd.DataFrame, speedup_by_rank: pd.DataFrame, description: str, trip_notices: list[str]
) -> str:
    """Fill in report.html. A chart for which the table has no rows is left out."""
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    rank_chart = landmark_chart = total_chart = None
    if len(speedup_by_rank) and (table["failures"] < table["trips"]).any():
        rank_chart = charts.speedup_against_rank(table, speedup_by_rank)
    if (table["algorithm"] == "alt").any():
        landmark_chart = charts.speedup_against_landmarks(table)
    if len(exact_rows(table)):
        total_chart = charts.total_time_against_queries(table)
    page: str = jinja2.Template(template, autoescape=True).render(
        description=description,
        recommendations=display.recommendations(table),
        headings=display.HEADINGS,
        rows=display.formatted_rows(table),
        footnotes=[*trip_notices, *display.footnotes(table)],
        algorithms={name: ALGORITHMS[name] for name in table["algorithm"]},
        has_ranks=len(speedup_by_rank) > 0,
        rank_chart=rank_chart,
        landmark_chart=landmark_chart,
        total_chart=total_chart,
    )
    return page
