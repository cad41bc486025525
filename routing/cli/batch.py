"""routing batch"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import Data, RoadChanges, with_option_groups

_COLUMNS_HELP = "columns, if their names are unusual: lat,lon or the parts of an address."

FromColumns = Annotated[str | None, Option(metavar="NAMES", help=f"The origins' {_COLUMNS_HELP}")]
ToColumns = Annotated[str | None, Option(metavar="NAMES", help=f"The targets' {_COLUMNS_HELP}")]
Sheet = Annotated[
    str | None,
    Option(
        "--sheet",
        "--layer",
        metavar="NAME",
        help="The sheet of a workbook, or the layer of a GIS file.",
    ),
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether a row names the columns. Without one, give the columns by number.",
        show_default=False,
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of a CSV file or a Shapefile, such as cp1250.")
]
Semicolons = Annotated[
    bool, Option("--semicolons", help="Write CSV with semicolons and decimal commas, for Excel.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Search on the Dask cluster at this address.")
]


@with_option_groups
def batch(
    table: Annotated[
        Path, Argument(metavar="INPUT", help="CSV, xlsx, Parquet or a GIS file, a trip a row.")
    ],
    data: Data,
    changes: RoadChanges,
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
    semicolons: Semicolons = False,
    scheduler: Scheduler = None,
) -> None:
    """Add the distance and time to each row of a table."""
    from routing.spreadsheets.batch import Side, run_batch
    from routing.spreadsheets.jobs import Setup
    from routing.spreadsheets.reading import Source

    data.check_outputs(output, changes=changes)
    run_batch(
        Source(table, sheet, encoding, header),
        Side(from_columns, origin),
        Side(to_columns, target),
        Setup(data.load, changes.keywords(), output, scheduler, ";" if semicolons else ","),
    )
