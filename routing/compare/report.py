"""A comparison as one HTML page that makes no request."""

from importlib.resources import files

import jinja2
import pandas as pd

from routing.compare import charts, display


def report_html(table: pd.DataFrame, speedup_by_rank: pd.DataFrame, description: str) -> str:
    source = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    has_ranks, has_alt = len(speedup_by_rank), (table["algorithm"] == "alt").any()
    page: str = jinja2.Template(source, autoescape=True).render(
        description=description,
        answer=display.answer(table),
        headings=display.HEADINGS,
        rows=display.cells(table),
        ideas=display.ideas(table),
        notes=display.notes(table),
        rank_chart=has_ranks and charts.speedup_against_rank(table, speedup_by_rank),
        landmark_chart=has_alt and charts.speedup_against_landmarks(table),
        total_chart=charts.total_time_against_queries(table),
    )
    return page
