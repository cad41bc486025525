"""routing costs-from, routing costs-to"""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from routing.cli.analysis import OutputOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.services.junction_costs.result import JunctionCosts

_LOCATION_HELP = "An address, lat,lon, or node:ID."


@with_option_groups
def costs_from(
    origin: Annotated[str, Argument(metavar="FROM", help=_LOCATION_HELP)],
    outputs: OutputOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
) -> None:
    """Find the distance and time from one place to every junction."""
    outputs.check(data, changes)
    _write(data.load().costs_from(origin, **changes.keywords()), outputs)


@with_option_groups
def costs_to(
    target: Annotated[str, Argument(metavar="TO", help=_LOCATION_HELP)],
    outputs: OutputOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
) -> None:
    """Find the distance and time from every junction to one place."""
    outputs.check(data, changes)
    _write(data.load().costs_to(target, **changes.keywords()), outputs)


def _write(costs: "JunctionCosts", outputs: OutputOptions) -> None:
    import pyarrow as pa

    from routing.cli.table_jobs.analysis_outputs import AnalysisOutput
    from routing.io.tables.writing import arrow_column

    for message in costs.notices:
        notice(message)
    rounded = costs.to_frame().round({"distance_m": 3, "duration_s": 3}).reset_index()
    table = pa.table({name: arrow_column(values) for name, values in rounded.items()})
    shapes = costs.to_geodataframe().geometry if outputs.has_shapes else None
    outputs.write(AnalysisOutput(costs, table, shapes), costs.map)
