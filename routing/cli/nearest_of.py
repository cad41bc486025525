"""routing nearest-of"""

from functools import partial
from typing import Annotated

from typer import Option

from routing.cli.analysis import Origins, OutputOptions, Places, Population
from routing.cli.before_and_after import StudyOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.table_options import TwoTableOptions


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
