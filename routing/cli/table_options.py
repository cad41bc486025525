"""The options of the commands that read tables of places."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from routing.cli.options import NetworkOptions, RoadChangeOptions
from routing.errors import InputError, quoted

if TYPE_CHECKING:
    from routing.cli.table_jobs.common import JobSetup
    from routing.cli.table_jobs.place_tables import PlaceSource

PLACES_HELP = "CSV, xlsx, Parquet or a GIS file, a location a row; or a tag, like amenity=school."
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
Crs = Annotated[
    str | None,
    Option(
        "--crs", metavar="CODE", help="Of columns x and y that are not degrees, like EPSG:3067."
    ),
]
Semicolons = Annotated[
    bool, Option("--semicolons", help="Write CSV with semicolons and decimal commas, for Excel.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Search on the Dask cluster at this address.")
]


@dataclass(frozen=True)
class TableOptions:
    """How to read a table of origins, and where to search."""

    from_columns: FromColumns = None
    sheet: Sheet = None
    header: Header = None
    encoding: Encoding = None
    crs: Crs = None
    scheduler: Scheduler = None

    def origins(self, path: Path, id_column: str | None = None) -> "PlaceSource":
        from routing.cli.table_jobs.place_tables import PlaceSource
        from routing.io.tables.reading import TableFile

        source = TableFile(path, self.sheet, self.encoding, self.header)
        return PlaceSource(source, self.from_columns, id_column)

    def setup(
        self,
        data: NetworkOptions,
        changes: RoadChangeOptions,
        output: Path | None,
        semicolons: bool = False,
    ) -> "JobSetup":
        from routing.cli.table_jobs.common import JobSetup

        load = cache(data.load)  # a tag needs the router before the job does
        delimiter = csv_delimiter(semicolons)
        return JobSetup(load, changes.keywords(), output, self.scheduler, delimiter, self.crs)


@dataclass(frozen=True)
class TwoTableOptions(TableOptions):
    """As `TableOptions`, with a table of targets too."""

    to_columns: ToColumns = None
    to_sheet: Annotated[
        str | None,
        Option(
            "--to-sheet",
            "--to-layer",
            metavar="NAME",
            help="The targets' sheet or layer, if it is another.",
        ),
    ] = None

    def sides(
        self, origins: Path, targets: Path | None, id_column: str | None = None
    ) -> "tuple[PlaceSource, PlaceSource | None]":
        """The origins and the targets, which are None if nothing sets them apart."""
        from routing.cli.table_jobs.place_tables import PlaceSource
        from routing.io.tables.reading import TableFile

        # Of two files, --no-header is about those whose columns are given. The other needs names.
        from_header = (
            self.header if self.from_columns or not (targets and self.to_columns) else None
        )
        to_header = self.header if self.to_columns or not (targets and self.from_columns) else None
        to_sheet = self.to_sheet or (None if targets else self.sheet)
        first = TableFile(origins, self.sheet, self.encoding, from_header)
        second = TableFile(targets or origins, to_sheet, self.encoding, to_header)
        are_apart = targets or self.to_columns or self.to_sheet
        return (
            PlaceSource(first, self.from_columns, id_column),
            PlaceSource(second, self.to_columns, id_column) if are_apart else None,
        )


def csv_delimiter(semicolons: bool) -> str:
    """The delimiter of CSV output, with or without --semicolons."""
    return ";" if semicolons else ","


def parse_limits(option: str, texts: list[str]) -> list[float]:
    """The numbers that an option lists, perhaps over several uses."""
    text = ",".join(texts)
    try:
        return [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"{option} {quoted(text)} is not a list of numbers, like 5,10.") from None
