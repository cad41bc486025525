"""routing matrix"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.output_files import check_outputs
from routing.cli.table_options import PLACES_HELP, Semicolons, TwoTableOptions


@with_option_groups
def matrix(
    origins: Annotated[Path, Argument(metavar="ORIGINS", help=PLACES_HELP)],
    tables: TwoTableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    targets: Annotated[
        Path | None, Argument(metavar="[TARGETS]", help="A table or a tag. Default: the origins.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .csv, .xlsx or .parquet. Default: print CSV."),
    ] = None,
    wide: Annotated[
        str | None,
        Option(metavar="MEASURE", help="Write a grid of distance_m, duration_s or cost."),
    ] = None,
    max_minutes: Annotated[
        float | None, Option(metavar="MINUTES", help="Write only the trips that take no longer.")
    ] = None,
    semicolons: Semicolons = False,
) -> None:
    """Find the distance and time from every origin to every target."""
    from routing.cli.table_jobs.matrix_job import run_matrix

    check_outputs(data, changes, [output])
    setup = tables.setup(data, changes, output, semicolons)
    run_matrix(*tables.sides(origins, targets), setup, wide, max_minutes)
