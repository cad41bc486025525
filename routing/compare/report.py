"""A comparison as one HTML page that needs nothing from the internet."""

from importlib.resources import files

import jinja2
import pandas as pd

from routing.compare import display
from routing.compare.figures import available_charts, svg_element
from routing.compare.summary import family_names
from routing.compare.variants import USER_BOUND
from routing.maps.algorithms import ALGORITHMS


def report_html(
    table: pd.DataFrame, speedup_by_rank: pd.DataFrame, description: str, trip_notices: list[str]
) -> str:
    """Fill in report.html. A chart for which the table has no rows is left out."""
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    charts = available_charts(table, speedup_by_rank)
    page: str = jinja2.Template(template, autoescape=True).render(
        description=description,
        recommendations=display.recommendations(table),
        alt_gains=display.alt_gains(table),
        headings=display.HEADINGS,
        rows=display.formatted_rows(table),
        footnotes=[*trip_notices, *display.footnotes(table)],
        algorithms={
            name: ALGORITHMS[name] for name in family_names(table).replace(USER_BOUND, "astar")
        },
        has_ranks=len(speedup_by_rank) > 0,
        charts={name: svg_element(chart) for name, chart in charts.items()},
    )
    return page
