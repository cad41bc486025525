"""Two results of one question, compared."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from routing.errors import InputError, quoted
from routing.network.changes.summary import NO_CHANGES
from routing.network.circumstances import each_once
from routing.services.accessibility.place_weights import read_population
from routing.services.accessibility.result import Accessibility
from routing.services.assignment.result import Assignment
from routing.services.assumptions import LazyNotices
from routing.services.before_and_after.edges import compare_edges
from routing.services.before_and_after.origins import compare_origins
from routing.services.before_and_after.result import BeforeAndAfter, Differences
from routing.services.best_sites.result import BestSites
from routing.services.betweenness.result import Betweenness
from routing.services.flows.result import Flows
from routing.services.nearest_places.result import NearestPlaces
from routing.services.origin_figures import OriginFigures
from routing.services.result_table import ResultTable, TableDetails
from routing.support.arguments import is_number

_METHODS: dict[type, str] = {
    Accessibility: "accessibility",
    NearestPlaces: "nearest_of",
    BestSites: "best_sites",
    Flows: "flows",
    Assignment: "assign",
    Betweenness: "betweenness",
}


def before_and_after(
    before: Accessibility | NearestPlaces | BestSites | Flows | Betweenness,
    after: Accessibility | NearestPlaces | BestSites | Flows | Betweenness | None = None,
    column: Any = None,
    *,
    population: Any = None,
    tolerance: float | None = None,
) -> BeforeAndAfter:
    """Compare two results of one question: what differs, and who gains and who loses.

    The change between them is found from the results, and named and drawn on the map. See
    docs/before-and-after.md.

    Args:
        before: A result of `accessibility`, `nearest_of`, `best_sites`, `flows`, `assign` or
            `betweenness`.
        after: One of the same kind, on changed roads or with other places. Leave it out to compare
            the existing places of `best_sites` with the same places and the new sites.
        column: The figure to compare, as for `map`. By default the first sum of `accessibility`,
            and `duration_s` of `nearest_of`.
        population: A column of the origins, or a number for each, by which to weight the summary.
            By default that of the results, if they have one.
        tolerance: A difference of up to this, in the column's unit, counts as no change. By default
            that is only rounding, or for `assign` what its gap leaves uncertain.

    Returns:
        A row for each origin or each edge, with `before`, `after`, their `difference` and the
        `outcome`. It also has the `summary`, the `totals`, and the `notices` of both results.

    Raises:
        InputError: The results differ in their kind, their measure or their origins, have no road
            in common, or have been pickled or merged.
    """
    if tolerance is not None and not (is_number(tolerance) and 0 <= tolerance < math.inf):
        raise InputError(f"tolerance is {quoted(tolerance)}.", "Give a number from 0 up.")
    _require_same_kind(before, after)
    differences = _differences(before, after, column, population, tolerance)
    details = _details(differences, before, before if after is None else after)
    return BeforeAndAfter(differences.table).with_details(details)


def _details(differences: Differences, before: ResultTable, after: ResultTable) -> TableDetails:
    changes = differences.changes
    old, new = (replace(side.circumstances, changes=NO_CHANGES) for side in (before, after))
    if old != new:
        changes = [f"Before: {old}. After: {new}.", *changes]
    extras = {
        "report": differences.report,
        "changes": changes or ["No road has changed."],
        "tolerance": differences.tolerance,
    }
    # The notices about the changes come with all others, each under the name of its side.
    circumstances = replace(new, changes=after.circumstances.changes._replace(notices=()))

    def of_both(read: Callable[[ResultTable], list[str]]) -> list[str]:
        return each_once({"Before": read(before), "After": read(after)})

    return TableDetails(
        after._details.source._replace(circumstances=circumstances),
        LazyNotices(lambda: [*differences.notices, *of_both(_notices_without_assumptions)]),
        differences.subject,
        extras,
        LazyNotices(lambda: of_both(lambda result: result.assumptions)),
    )


def _require_same_kind(before: Any, after: Any) -> None:
    if after is None and not isinstance(before, BestSites):
        raise InputError("There is no result for after.", "Give two results to compare.")
    for name, result in (("before", before), ("after", before if after is None else after)):
        if type(result) not in _METHODS:
            raise InputError(
                f"{name} is a {type(result).__name__}, which cannot be compared.",
                f"Give a result of one of these: {', '.join(_METHODS.values())}.",
            )
        if result._details.subject is None:
            raise InputError(
                f"{name} no longer knows its roads, since it has been pickled, merged or joined.",
                "Compare the results as they were returned. The comparison can be pickled.",
            )
    if after is not None and type(before) is not type(after):
        raise InputError(
            f"before is a result of {_METHODS[type(before)]}, and after is one of "
            f"{_METHODS[type(after)]}.",
            "Ask the same question both times.",
        )


def _differences(
    before: Any, after: Any, column: Any, population: Any, tolerance: float | None
) -> Differences:
    if isinstance(before, Flows | Betweenness):
        figure = "flow" if isinstance(before, Flows) else "betweenness"
        if column not in (None, figure):
            raise InputError(f"column is {quoted(column)}.", f"Edges are compared by {figure}.")
        if population is not None:
            raise InputError(
                f"A population does not apply to {_METHODS[type(before)]}.", "Leave it out."
            )
        return compare_edges(before, after, tolerance)
    if after is None:
        old, new = before._figures(column, with_sites=False), before._figures(column)
    else:
        old, new = before._figures(column), after._figures(column)
    if population is not None:
        old, new = _with_population(old, None), _with_population(new, population)
    return compare_origins(old, new, tolerance)


def _with_population(figures: OriginFigures, population: Any) -> OriginFigures:
    origins = figures.origins
    residents = read_population(origins.table, len(origins.points), population)
    return figures._replace(origins=origins._replace(population=residents))


def _notices_without_assumptions(result: ResultTable) -> list[str]:
    assumptions = result.assumptions
    return [notice for notice in result.notices if notice not in assumptions]
