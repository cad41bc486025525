"""routing flows"""

from routing.cli.analysis import OutputOptions
from routing.cli.before_and_after import StudyOptions
from routing.cli.demand_options import DemandOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.table_options import TwoTableOptions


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
