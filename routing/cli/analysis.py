"""routing places, nearest-of and flows, and what they share with the other analyses"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from routing.cli.before_and_after import StudyOptions
from routing.cli.options import (
    Json,
    MapFile,
    NetworkOptions,
    RoadChangeOptions,
    Tiles,
    with_option_groups,
)
from routing.cli.output import print_json
from routing.cli.output_files import check_outputs
from routing.cli.table_options import PLACES_HELP, Semicolons, TwoTableOptions
from routing.errors import InputError
from routing.storage.files import require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    from collections.abc import Callable

    from routing.cli.table_jobs.analysis_outputs import AnalysisOutput

Origins = Annotated[Path, Argument(metavar="ORIGINS", help=PLACES_HELP)]
Places = Annotated[Path, Argument(metavar="PLACES", help="Likewise.")]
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
        return ";" if self.semicolons else ","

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


@with_option_groups
def places(
    tags: Annotated[
        list[str], Argument(metavar="TAG...", help="Such as amenity=pharmacy or 'shop=*'.")
    ],
    outputs: OutputOptions,
    data: NetworkOptions,
    columns: Annotated[
        list[str] | None, Option(metavar="KEYS", help="Further OSM keys, such as opening_hours.")
    ] = None,
) -> None:
    """List what has a tag in the OSM data."""
    from routing.cli.table_jobs.analysis_jobs import run_places

    def draw(title: str | None, tiles: bool) -> Any:
        from routing.maps.thematic import places_map

        return places_map(answer.result, title or ", ".join(tags), router.network, tiles=tiles)

    outputs.check(data, None)
    router = data.load()
    answer = run_places(router, tags, parse_names(columns))
    outputs.write(answer, draw)


@with_option_groups
def nearest_of(
    origins: Origins,
    places: Places,
    outputs: OutputOptions,
    tables: TwoTableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    study: StudyOptions,
    k: Annotated[int, Option("--k", "-k", metavar="N", help="How many for each origin.")] = 1,
    population: Population = None,
    map_column: Annotated[
        str | None,
        Option(metavar="NAME", help="Map duration_s, distance_m or cost. Default: catchments."),
    ] = None,
) -> None:
    """Find the nearest places to each origin, by road."""
    from routing.cli.table_jobs.analysis_jobs import run_nearest_of

    outputs.check(data, changes, origins, places)
    origin_source, target_source = tables.sides(origins, places)
    answer = run_nearest_of(
        origin_source,
        target_source or origin_source,
        study.applied_to(tables.setup(data, changes, outputs.output), data, changes, map_column),
        k,
        population,
    )
    if study.before_and_after:
        study.write(answer, outputs)
    else:
        outputs.write(answer, partial(answer.result.map, map_column))


@dataclass(frozen=True)
class DemandOptions:
    """The trips that `flows` and `assign` put on the roads."""

    origins: Annotated[
        Path | None, Argument(metavar="ORIGINS", help=f"{PLACES_HELP} Or TNTP trips, alone.")
    ] = None
    targets: Annotated[
        Path | None, Argument(metavar="[TARGETS]", help="Likewise. Default: the origins.")
    ] = None
    demand: Annotated[
        Path | None,
        Option(
            metavar="FILE|COLUMN|NUMBER",
            help="Rows of origin, target and demand, a grid, or TNTP trips; a column of a table "
            "of trips; or one number for each pair. Default: 1.",
        ),
    ] = None
    id_column: Annotated[
        str | None,
        Option(metavar="NAME", help="What the demand calls places by. Default: id, or the first."),
    ] = None
    unrouted: Annotated[
        Path | None, Option(metavar="FILE", help="Write the demand that found no route.")
    ] = None
    pairs: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="With --before-and-after, write what each pair gains or loses."
        ),
    ] = None

    def run(
        self,
        method: "Callable[..., Any]",
        outputs: OutputOptions,
        tables: TwoTableOptions,
        data: NetworkOptions,
        changes: RoadChangeOptions,
        study: StudyOptions,
        *other_inputs: str,
    ) -> "tuple[AnalysisOutput, dict[str, Any]]":
        """Call a method such as `Router.flows`. Gives its edges, and further members for JSON."""
        from routing.cli.table_jobs.analysis_jobs import run_flows, run_zone_flows
        from routing.io.tables.locations import is_trips_file
        from routing.io.tables.reading import TableFile
        from routing.io.tables.writing import TABLE_FORMATS, records

        origins, targets, demand = self.origins, self.targets, self.demand
        pairs_file = self._pairs_file(study)
        inputs = origins, targets, demand, *map(Path, other_inputs)
        outputs.check(data, changes, *inputs, extra_output=pairs_file)
        if pairs_file:
            require_suffix(pairs_file, TABLE_FORMATS)
        if is_trips_file(origins) and not (targets or demand):
            origins, demand = None, origins
        setup = study.applied_to(tables.setup(data, changes, outputs.output), data, changes)
        if origins:
            answer, pairs_output = run_flows(
                method,
                *tables.sides(origins, targets, self.id_column),
                setup,
                TableFile(demand, encoding=tables.encoding) if demand else None,
                outputs.has_shapes,
            )
        elif demand and is_trips_file(demand):
            answer, pairs_output = run_zone_flows(method, demand, setup, outputs.has_shapes)
        else:
            raise InputError("There are no origins.", "Give a table of them, or a TNTP trips file.")
        if pairs_file:
            pairs_output.write(pairs_file, outputs.delimiter)
            notice(f"Wrote {pairs_file}.")
        lists_unrouted = outputs.json and not study.before_and_after
        return answer, {"unrouted": records(pairs_output.table)} if lists_unrouted else {}

    def _pairs_file(self, study: StudyOptions) -> Path | None:
        """Where the second table goes, which has a row for each of some pairs."""
        if study.before_and_after and self.unrouted:
            raise InputError(
                "--unrouted is for one result.", "Give --pairs, which tells what is cut off."
            )
        if self.pairs and not study.before_and_after:
            raise InputError("--pairs goes with --before-and-after.")
        return self.pairs or self.unrouted


@with_option_groups
def flows(
    trips: DemandOptions,
    outputs: OutputOptions,
    tables: TwoTableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    study: StudyOptions,
) -> None:
    """Put the demand between places on its best routes, and sum it by road."""
    from routing.router import Router

    answer, json_members = trips.run(Router.flows, outputs, tables, data, changes, study)
    if study.before_and_after:
        study.write(answer, outputs)
    else:
        outputs.write(answer, answer.result.map, **json_members)


def parse_names(texts: list[str] | None) -> list[str]:
    return [name.strip() for text in texts or () for name in text.split(",") if name.strip()]
