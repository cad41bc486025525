"""routing accessibility"""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from routing.cli.analysis import Origins, OutputOptions, Places, Population, parse_names
from routing.cli.before_and_after import StudyOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.table_options import TwoTableOptions, parse_limits
from routing.errors import InputError, quoted
from routing.support.progress import notice

if TYPE_CHECKING:
    import pandas


@with_option_groups
def accessibility(
    origins: Origins,
    places: Places,
    outputs: OutputOptions,
    tables: TwoTableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    study: StudyOptions,
    weights: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="The places' columns to sum. Default: each place is 1."),
    ] = None,
    minutes: Annotated[
        list[str] | None, Option(metavar="15,30", help="Time limits. Default: 15.")
    ] = None,
    population: Population = None,
    competition: Annotated[
        bool, Option("--competition", help="Share each place among those who reach it (2SFCA).")
    ] = False,
    direction: Annotated[
        str, Option(metavar="from|to", help="Travel from the origins, or to them.")
    ] = "from",
    decay: Annotated[
        str,
        Option(
            metavar="NAME",
            help="step, linear, exponential, gaussian or power; or shares up to some minutes, "
            "like 5=1,15=0.4.",
        ),
    ] = "step",
    half_life_minutes: Annotated[
        float | None,
        Option(metavar="MINUTES", help="For exponential or gaussian: when a place counts half."),
    ] = None,
    sigma_minutes: Annotated[
        float | None, Option(metavar="MINUTES", help="For gaussian: its standard deviation.")
    ] = None,
    exponent: Annotated[
        float | None, Option(metavar="B", help="For power: the b of minutes ^ -b. Default: 1.")
    ] = None,
    map_column: Annotated[
        str | None, Option(metavar="NAME", help="The sum to map, like jobs_30. Default: the first.")
    ] = None,
) -> None:
    """Sum the opportunities that each origin has within some times."""
    import pyarrow

    from routing.cli.table_jobs.analysis_jobs import run_accessibility
    from routing.io.tables.writing import records

    outputs.check(data, changes, origins, places)
    origin_source, target_source = tables.sides(origins, places)
    answer, summary = run_accessibility(
        origin_source,
        target_source or origin_source,
        study.applied_to(tables.setup(data, changes, outputs.output), data, changes, map_column),
        parse_names(weights),
        population,
        competition=competition,
        minutes=parse_limits("--minutes", minutes or ["15"]),
        direction=direction,
        decay=_parse_bands(decay) if "=" in decay else decay,
        half_life_minutes=half_life_minutes,
        sigma_minutes=sigma_minutes,
        exponent=exponent,
    )
    if study.before_and_after:
        study.write(answer, outputs)
        return
    if population is not None:
        _report(summary)
    summary_rows = records(pyarrow.Table.from_pandas(summary.reset_index(names="column")))
    outputs.write(answer, partial(answer.result.map, map_column), summary=summary_rows)


def _parse_bands(text: str) -> dict[float, float]:
    bands = [band.split("=") for band in text.split(",")]
    try:
        share_by_minutes = {float(minutes): float(share) for minutes, share in bands}
    except ValueError:
        share_by_minutes = {}
    if len(share_by_minutes) != len(bands):
        raise InputError(
            f"--decay {quoted(text)} is not a list of time bands.",
            "Give each band once, as its last minute and its share, like 5=1,15=0.4.",
        )
    return share_by_minutes


def _report(summary: "pandas.DataFrame") -> None:
    from routing.maps.legends import format_figure

    for name, row in summary[summary["population"] > 0].iterrows():
        notice(
            f"{name}, over a population of {format_figure(row['population'])}: mean "
            f"{format_figure(row['mean'])}, median {format_figure(row['median'])}, and "
            f"{row['share_with_none']:.1%} have none."
        )
