"""The options that give `flows` and `assign` their trips."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from routing.cli.analysis import OutputOptions
from routing.cli.before_and_after import StudyOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions
from routing.cli.table_options import PLACES_HELP, TwoTableOptions
from routing.errors import InputError
from routing.storage.files import require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    from collections.abc import Callable

    from routing.cli.table_jobs.analysis_outputs import AnalysisOutput


@dataclass(frozen=True)
class DemandOptions:
    """The trips that `flows` and `assign` put on the roads."""

    origins: Annotated[
        Path | None, Argument(metavar="ORIGINS", help=f"{PLACES_HELP} Or TNTP trips, alone.")
    ] = None
    targets: Annotated[
        Path | None, Argument(metavar="[TARGETS]", help="A table or a tag. Default: the origins.")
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
