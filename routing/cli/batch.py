"""routing batch"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.output_files import check_outputs
from routing.cli.table_options import (
    Crs,
    Encoding,
    FromColumns,
    Header,
    Scheduler,
    Semicolons,
    Sheet,
    ToColumns,
    csv_delimiter,
)


@with_option_groups
def batch(
    table: Annotated[
        Path, Argument(metavar="INPUT", help="CSV, xlsx, Parquet or a GIS file, a trip a row.")
    ],
    data: NetworkOptions,
    changes: RoadChangeOptions,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .csv, .xlsx, .parquet or .gpkg. Default: print CSV."),
    ] = None,
    origin: Annotated[
        str | None, Option("--from", metavar="PLACE", help="One origin for all rows.")
    ] = None,
    target: Annotated[
        str | None, Option("--to", metavar="PLACE", help="One target for all rows.")
    ] = None,
    from_columns: FromColumns = None,
    to_columns: ToColumns = None,
    sheet: Sheet = None,
    header: Header = None,
    encoding: Encoding = None,
    crs: Crs = None,
    semicolons: Semicolons = False,
    scheduler: Scheduler = None,
) -> None:
    """Add the distance and time to each row of a table."""
    from routing.cli.table_jobs.batch_job import EndOptions, run_batch
    from routing.cli.table_jobs.common import JobSetup
    from routing.io.tables.reading import TableFile

    check_outputs(data, changes, [output])
    run_batch(
        TableFile(table, sheet, encoding, header),
        EndOptions(from_columns, origin),
        EndOptions(to_columns, target),
        JobSetup(data.load, changes.keywords(), output, scheduler, csv_delimiter(semicolons), crs),
    )
