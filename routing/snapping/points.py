"""Many locations, in whatever collection the user has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from routing.approach import Approach
from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.errors import RoutingError
from routing.network.model import require_coordinates
from routing.network.spatial import is_lost
from routing.place import Node
from routing.snapping import locations
from routing.snapping.locations import Location
from routing.snapping.waypoints import ResolvedLocation
from routing.support.arrays import Array
from routing.trips.trip_table import Ends, is_closed

if TYPE_CHECKING:
    import pandas

Locations: TypeAlias = "Location | Iterable[Location] | pandas.Series | pandas.DataFrame"

_NOWHERE = Node(float("nan"))  # stands in for a location that could not be resolved


@dataclass(frozen=True)
class Points:
    resolved: Sequence[ResolvedLocation] | Array
    questions: Array
    errors: dict[int, RoutingError]
    """By row: why it could not be resolved."""

    @classmethod
    def of(cls, engine: Engine, rows: list[Any] | Array) -> "Points":
        """A row that fails is noted, and does not stop the others."""
        errors: dict[int, RoutingError] = {}
        if isinstance(rows, np.ndarray):
            require_coordinates(engine.network)
            questions = locations.at_points(rows)
            for row in np.flatnonzero(~(np.abs(rows) <= (90, 180)).all(axis=1)).tolist():
                questions["lat"][row] = np.nan
                _resolve(engine, tuple(rows[row].tolist()), row, errors, {})
            return cls(rows, questions, errors)
        if set(map(type, rows)) == {Node}:
            junctions = engine.nodes.find([node.id for node in rows])
            # As a tuple, which unlike a list is never searched for places.
            return cls(tuple(rows), locations.at_junctions(engine.network, junctions), errors)
        if engine.is_online:
            from routing.io.downloads.nominatim import refuse_bulk

            given = (row.location if isinstance(row, Approach) else row for row in rows)
            refuse_bulk({value for value in given if isinstance(value, str)})
        known: dict[str, ResolvedLocation | RoutingError] = {}
        resolved = [_resolve(engine, value, row, errors, known) for row, value in enumerate(rows)]
        return cls(resolved, locations.questions(engine, resolved), errors)

    def __len__(self) -> int:
        return len(self.questions)

    def ends(self, context: QueryContext, snaps: Array, rows: Array, ids: Any = None) -> Ends:
        """The outcome, once these `snaps` have been made of these `rows`."""
        scenario, errors = context.scenario, dict(self.errors)
        closed = is_closed(scenario.network, scenario.weights, snaps)
        ends = Ends(scenario.network_view, self.resolved, ids, snaps, rows, closed, errors)
        for row in np.unique(rows[is_lost(snaps)]).tolist():
            if row not in errors:
                errors[row] = locations.why_lost(context, ends.location(row))
        return ends


def _resolve(
    engine: Engine,
    value: Any,
    row: int,
    errors: dict[int, RoutingError],
    known: dict[str, ResolvedLocation | RoutingError],
) -> ResolvedLocation:
    """`known` holds the texts looked up so far, since a depot's address comes in every row.

    A value that is an error stands for a location that the caller already failed to make out.
    """
    outcome = known.get(value) if isinstance(value, str) else None
    if isinstance(value, RoutingError):
        outcome = value
    if outcome is None:
        try:
            outcome = locations.resolve(engine, value)
        except RoutingError as error:
            outcome = error.with_traceback(None)
        if isinstance(value, str):
            known[value] = outcome
    if isinstance(outcome, RoutingError):
        errors[row] = outcome
        return _NOWHERE
    return outcome
