"""routing best-sites"""

import math
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.analysis import Origins, OutputOptions, Population
from routing.cli.before_and_after import StudyOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.table_options import TwoTableOptions
from routing.support.progress import notice


@with_option_groups
def best_sites(
    origins: Origins,
    candidates: Annotated[
        Path, Argument(metavar="CANDIDATES", help="Possible sites: a table or a tag.")
    ],
    outputs: OutputOptions,
    tables: TwoTableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    study: StudyOptions,
    k: Annotated[int, Option("--k", "-k", metavar="N", help="How many to choose.")] = 1,
    population: Population = None,
    minutes: Annotated[
        float | None,
        Option(metavar="N", help="Cover the most within this time. Default: the least mean time."),
    ] = None,
    existing: Annotated[
        Path | None, Option(metavar="FILE|TAG", help="The places that there are already.")
    ] = None,
    time_limit_s: Annotated[
        float, Option(metavar="SECONDS", help="Then take the best sites so far.")
    ] = 60,
    map_column: Annotated[
        str | None, Option(metavar="NAME", help="Map duration_s. Default: whom the sites serve.")
    ] = None,
) -> None:
    """Choose the sites for new places that serve the origins best."""
    from routing.cli.table_jobs.analysis_jobs import run_best_sites
    from routing.cli.table_jobs.place_tables import PlaceSource
    from routing.io.tables.reading import TableFile

    outputs.check(data, changes, origins, candidates, existing)
    origin_source, candidate_source = tables.sides(origins, candidates)
    answer = run_best_sites(
        origin_source,
        candidate_source or origin_source,
        PlaceSource(TableFile(existing, encoding=tables.encoding)) if existing else None,
        study.applied_to(
            tables.setup(data, changes, outputs.output),
            data,
            changes,
            map_column,
            has_new_places=existing is not None,
        ),
        population,
        k=k,
        minutes=minutes,
        time_limit_s=time_limit_s,
    )
    if study.before_and_after:
        study.write(answer, outputs)
        return
    sites = answer.result
    notice(_summary(sites.totals, sites.proven))
    totals = {name: None if math.isnan(total) else total for name, total in sites.totals.items()}
    outputs.write(answer, partial(sites.map, map_column), proven=sites.proven, totals=totals)


def _summary(totals: dict[str, float], is_proven: bool) -> str:
    from routing.maps.legends import format_figure

    if "covered" in totals:
        covered, before = format_figure(totals["covered"]), format_figure(totals["covered_before"])
        text = f"Covered: {covered} of {format_figure(totals['population'])}, up from {before}."
    else:
        before_minutes = totals["mean_before_s"] / 60
        against = "" if math.isnan(before_minutes) else f", against {before_minutes:.1f} min before"
        text = f"Mean time: {totals['mean_s'] / 60:.1f} min{against}."
    return f"{text} No other choice is better." if is_proven else text
