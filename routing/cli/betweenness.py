"""routing betweenness"""

from typing import Annotated

from typer import Option

from routing.cli.analysis import OutputOptions
from routing.cli.before_and_after import StudyOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups


@with_option_groups
def betweenness(
    outputs: OutputOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    study: StudyOptions,
    sample: Annotated[
        int | None,
        Option(metavar="N", help="Estimate it from so many random origins. Default: exact."),
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same sample.")] = 0,
) -> None:
    """Count the best routes between all junctions that use each road."""
    from routing.cli.table_jobs.analysis_jobs import run_betweenness
    from routing.cli.table_jobs.common import JobSetup

    outputs.check(data, changes)
    setup = JobSetup(data.load, changes.keywords(), outputs.output)
    answer = run_betweenness(
        study.applied_to(setup, data, changes), sample, seed, outputs.has_shapes
    )
    if study.before_and_after:
        study.write(answer, outputs)
    else:
        outputs.write(answer, answer.result.map)
