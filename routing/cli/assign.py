"""routing assign"""

import math
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from routing.cli.analysis import OutputOptions
from routing.cli.before_and_after import StudyOptions
from routing.cli.demand_options import DemandOptions
from routing.cli.options import NetworkOptions, RoadChangeOptions, with_option_groups
from routing.cli.table_options import TwoTableOptions
from routing.errors import InputError, quoted
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.services.assignment.result import Assignment

_VALUES = "NUMBER|FILE|COLUMN"
_TOTAL_CAPTIONS = {
    "demand": "Demand",
    "vehicle_hours": "Vehicle-hours",
    "delay_hours": "Hours of delay",
    "vehicle_km": "Vehicle-km",
    "cost": "Cost",
    "objective": "Objective",
}


@with_option_groups
def assign(
    trips: DemandOptions,
    outputs: OutputOptions,
    tables: TwoTableOptions,
    data: NetworkOptions,
    changes: RoadChangeOptions,
    study: StudyOptions,
    gap: Annotated[
        float | None,
        Option(
            metavar="NUMBER",
            help="The relative gap to reach. Default: 1e-4, or 1e-6 with --before-and-after.",
        ),
    ] = None,
    max_iterations: Annotated[int, Option(metavar="N", help="Stop after so many.")] = 200,
    capacity: Annotated[
        str | None,
        Option(
            metavar=_VALUES,
            help="Of each direction, for the demand's period. Default: the data's, or else "
            "vehicles an hour by road class and lanes.",
        ),
    ] = None,
    b: Annotated[
        str | None,
        Option("--b", metavar=_VALUES, help="Of the BPR function. Default: the data's, or 0.15."),
    ] = None,
    power: Annotated[
        str | None, Option(metavar=_VALUES, help="Of the BPR function. Default: the data's, or 4.")
    ] = None,
    distance_factor: Annotated[
        float, Option(metavar="COST", help="What a metre costs, or a TNTP file's unit of length.")
    ] = 0,
    toll: Annotated[
        str | None, Option(metavar=_VALUES, help="The prices of roads. Default: the data's.")
    ] = None,
    toll_factor: Annotated[float, Option(metavar="COST", help="What one unit of toll costs.")] = 0,
    map_column: Annotated[
        str | None, Option(metavar="NAME", help="What to map. Default: flow and saturation.")
    ] = None,
) -> None:
    """Put the demand on congested roads, until no trip has a quicker route."""
    if tables.scheduler:
        raise InputError("assign runs on this machine's cores.", "Leave out --scheduler.")
    if study.before_and_after and map_column not in (None, "flow"):
        raise InputError("--before-and-after compares the flow.", "Leave out --map-column.")
    if gap is None:
        gap = 1e-6 if study.before_and_after else 1e-4
    texts = {"capacity": capacity, "b": b, "power": power, "toll": toll}
    values: dict[str, Any] = {name: _number_or_name(name, text) for name, text in texts.items()}

    def assign_demand(router: Any, *arguments: Any, client: None, **keywords: Any) -> Any:
        return router.assign(
            *arguments,
            gap=gap,
            max_iterations=max_iterations,
            distance_factor=distance_factor,
            toll_factor=toll_factor,
            **values,
            **keywords,
        )

    files = [value for value in values.values() if isinstance(value, str)]
    answer, json_members = trips.run(assign_demand, outputs, tables, data, changes, study, *files)
    if study.before_and_after:
        study.write(answer, outputs)
        return
    result = answer.result
    totals = {name: total for name, total in result.totals.items() if math.isfinite(total)}
    notice(_summary(result, totals))
    json_members |= {
        "gap": result.gap,
        "converged": result.converged,
        "iterations": result.iterations,
        "totals": dict.fromkeys(result.totals) | totals,
        "convergence": result.convergence.reset_index().to_dict("records"),
    }
    outputs.write(answer, partial(result.map, map_column), **json_members)


def _number_or_name(keyword: str, text: str | None) -> float | str | None:
    """A number, or else the text as it stands, which names a file or a column."""
    if text is None:
        return None
    try:
        return float(text)
    except ValueError:
        if text.replace(",", "").replace(".", "").isdecimal():
            raise InputError(
                f"--{keyword} is {quoted(text)}.",
                "Write a number without commas, like 1800 or 0.15.",
            ) from None
        return text


def _summary(result: "Assignment", totals: dict[str, float]) -> str:
    from routing.maps.legends import format_figure

    figures = (
        f"{_TOTAL_CAPTIONS[name]}: {format_figure(round(total, 3))}."
        for name, total in totals.items()
    )
    return f"Relative gap: {result.gap:.2g}. Iterations: {result.iterations}. {' '.join(figures)}"
