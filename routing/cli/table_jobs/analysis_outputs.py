"""The table that a command writes for the result of an analysis."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from routing.cli.table_jobs.common import JobContext, JobSummary
from routing.cli.table_jobs.place_tables import (
    PlaceTable,
)
from routing.io.tables.writing import (
    SHAPE_FORMATS,
    TABLE_FORMATS,
    appended,
    arrow_column,
    output_format,
    write_cells,
    write_shapes,
)
from routing.network.credit import OSM_CREDIT
from routing.services.result_table import ResultTable, credit_of
from routing.storage.files import FilePath
from routing.support.arrays import Array

FORMATS = *TABLE_FORMATS, *SHAPE_FORMATS

_SUM_DIGITS = 10


class AnalysisOutput(NamedTuple):
    """A result, and the table that is written for it."""

    result: Any
    """What the `Router` gave."""
    table: pa.Table
    shapes: Any
    """A GeoSeries, by row of the table."""
    summary: JobSummary | None = None

    def write(self, path: FilePath | None, delimiter: str) -> None:
        """Without a path, CSV goes to standard output."""
        # The only other result is a list of places, which are always OSM's.
        is_table = isinstance(self.result, ResultTable)
        credit = credit_of(self.result) if is_table else OSM_CREDIT
        notes = self.result._notes() if is_table else []
        if output_format(path, FORMATS) in SHAPE_FORMATS:
            assert path is not None
            write_shapes(path, self.table, self.shapes, credit, notes)
        else:
            write_cells(path, self.table, delimiter, credit, notes)


def edge_output(job: JobContext, result: Any, *figure_names: str) -> AnalysisOutput:
    """For a result that is `Router.edges` with more columns, of which the named may be rounded."""
    edges = pd.DataFrame(result).drop(columns="geometry").reset_index()
    figures = figure_columns(job, edges, ["length_m", "duration_s", "speed_kph", *figure_names])
    table = pa.table({name: arrow_column(edges[name]) for name in edges} | figures)
    return AnalysisOutput(result, table, result.geometry)


def origin_differences(job: JobContext, study: Any, origins: PlaceTable) -> AnalysisOutput:
    """A comparison's figures beside the user's columns, which have the names and the population."""
    figures = study.drop(columns=["name", "population", "geometry"], errors="ignore")
    table = appended(origins.rows_for(study.index), _difference_columns(job, figures))
    return AnalysisOutput(study, table, origins.shapes.iloc[origins.ids.get_indexer(study.index)])


def plain_differences(job: JobContext, study: Any) -> AnalysisOutput:
    """For a comparison of edges, or its `pairs`."""
    frame = pd.DataFrame(study).reset_index(drop=study.index.name is None)
    columns = _difference_columns(job, frame.drop(columns="geometry", errors="ignore"))
    return AnalysisOutput(study, pa.table(columns), study.get("geometry"))


def _difference_columns(job: JobContext, frame: pd.DataFrame) -> dict[str, pa.Array]:
    return {
        name: sum_column(job, cells.to_numpy()) if cells.dtype == float else arrow_column(cells)
        for name, cells in frame.items()
    }


def figure_columns(job: JobContext, frame: pd.DataFrame, names: Any) -> dict[Any, pa.Array]:
    return {name: job.figure_column(name, frame[name].to_numpy(float)) for name in names}


def sum_column(job: JobContext, sums: Array) -> pa.Array:
    """Sums keep their significant digits, since three decimals would make 0 of a ratio."""
    if job.is_rounded:
        sums = np.array([float(f"{value:.{_SUM_DIGITS}g}") for value in sums.tolist()])
    return pa.array(sums, pa.float64(), from_pandas=True)
