"""The arguments that the analyses share, and where their answers go."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from routing.cli.options import Json, MapFile, NetworkOptions, RoadChangeOptions, Tiles
from routing.cli.output import print_json
from routing.cli.output_files import check_outputs
from routing.cli.table_options import PLACES_HELP, Semicolons, csv_delimiter
from routing.storage.files import require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    from collections.abc import Callable

    from routing.cli.table_jobs.analysis_outputs import AnalysisOutput

Origins = Annotated[Path, Argument(metavar="ORIGINS", help=PLACES_HELP)]
Places = Annotated[Path, Argument(metavar="PLACES", help="The places: a table or a tag.")]
Population = Annotated[
    str | None, Option(metavar="NAME", help="The origins' column. Default: each origin is 1.")
]
Title = Annotated[str | None, Option(metavar="TEXT", help="The map's title.")]


@dataclass(frozen=True)
class OutputOptions:
    """Where an answer goes. If nowhere else, it is printed as CSV."""

    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write .csv, .xlsx, .parquet, .gpkg or .geojson."),
    ] = None
    semicolons: Semicolons = False
    json: Json = False
    map_file: MapFile = None
    title: Title = None
    tiles: Tiles = False

    @property
    def delimiter(self) -> str:
        return csv_delimiter(self.semicolons)

    @property
    def has_shapes(self) -> bool:
        """Whether any output needs the rows' shapes."""
        from routing.cli.table_jobs.analysis_outputs import FORMATS
        from routing.io.tables.writing import SHAPE_FORMATS, output_format

        return bool(self.map_file) or output_format(self.output, FORMATS) in SHAPE_FORMATS

    def check(
        self,
        data: NetworkOptions,
        changes: RoadChangeOptions | None,
        *inputs: Path | None,
        extra_output: Path | None = None,
    ) -> None:
        """Refuse, before any work is done, an output that could not be written."""
        from routing.cli.table_jobs.analysis_outputs import FORMATS

        check_outputs(data, changes, [self.output, self.map_file, extra_output], inputs)
        if self.output:
            require_suffix(self.output, FORMATS)

    def write(
        self, answer: "AnalysisOutput", draw: "Callable[..., Any]", **json_members: Any
    ) -> None:
        """Write each output. `draw` makes the map, and `json_members` go beside the rows."""
        from routing.io.tables.writing import records

        # The table comes first, so that a map that cannot be made loses nothing.
        if self.output or not (self.json or self.map_file):
            answer.write(self.output, self.delimiter)
        if self.json:
            notices = getattr(answer.result, "notices", [])  # A list of places has none.
            print_json({"rows": records(answer.table), "notices": notices} | json_members)
        if answer.summary:
            answer.summary.report("Origins", self.output)
        elif self.output:
            notice(f"Wrote {self.output}.")
        if self.map_file:
            draw(tiles=self.tiles, title=self.title).save(self.map_file)
            notice(f"Wrote {self.map_file}.")


def parse_names(texts: list[str] | None) -> list[str]:
    return [name.strip() for text in texts or () for name in text.split(",") if name.strip()]
