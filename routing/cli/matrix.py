"""routing matrix"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.batch import Encoding, FromColumns, Header, Scheduler, Semicolons, Sheet, ToColumns
from routing.cli.options import Data, RoadChanges, with_option_groups


@with_option_groups
def matrix(
    origins: Annotated[
        Path,
        Argument(metavar="ORIGINS", help="CSV, xlsx, Parquet or a GIS file, a location a row."),
    ],
    data: Data,
    changes: RoadChanges,
    targets: Annotated[
        Path | None, Argument(metavar="[TARGETS]", help="Likewise. Default: the origins.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .csv, .xlsx or .parquet. Default: print CSV."),
    ] = None,
    wide: Annotated[
        str | None,
        Option(metavar="MEASURE", help="Write a grid of distance_m, duration_s or cost."),
    ] = None,
    from_columns: FromColumns = None,
    to_columns: ToColumns = None,
    sheet: Sheet = None,
    to_sheet: Annotated[
        str | None,
        Option(
            "--to-sheet",
            "--to-layer",
            metavar="NAME",
            help="The targets' sheet or layer, if it is another.",
        ),
    ] = None,
    header: Header = None,
    encoding: Encoding = None,
    semicolons: Semicolons = False,
    scheduler: Scheduler = None,
) -> None:
    """Find the distance and time from every origin to every target."""
    from routing.spreadsheets.jobs import Setup
    from routing.spreadsheets.matrix import Places, run_matrix
    from routing.spreadsheets.reading import Source

    data.check_outputs(output, changes=changes)
    # Of two files, --no-header is about those whose columns are given. The other needs its names.
    from_header = header if from_columns or not (targets and to_columns) else None
    to_header = header if to_columns or not (targets and from_columns) else None
    to_sheet_name = to_sheet or (None if targets else sheet)
    target_source = Source(targets or origins, to_sheet_name, encoding, to_header)
    run_matrix(
        Places(Source(origins, sheet, encoding, from_header), from_columns),
        Places(target_source, to_columns) if targets or to_columns or to_sheet else None,
        Setup(data.load, changes.keywords(), output, scheduler, ";" if semicolons else ","),
        wide,
    )
