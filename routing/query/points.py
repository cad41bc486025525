"""Many locations, in whatever collection the user has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from routing.approach import Approach
from routing.arrays import Array
from routing.errors import InputError, RoutingError, quoted
from routing.network.model import require_coordinates
from routing.network.spatial import is_lost
from routing.place import Node
from routing.query import locations
from routing.query.coordinate_names import Coordinate, coordinate_named, coordinate_pairs
from routing.query.engine import Engine
from routing.query.job import Job
from routing.query.locations import Location
from routing.results.trips import Ends, is_closed
from routing.results.waypoints import Resolved

if TYPE_CHECKING:
    import pandas

Locations: TypeAlias = "Location | Iterable[Location] | pandas.Series | pandas.DataFrame"

_PLAIN_DEGREES = Coordinate("lat", ()), Coordinate("lon", ())
_NOWHERE = Node(float("nan"))  # stands in for a location that could not be resolved


@dataclass(frozen=True)
class Points:
    resolved: Sequence[Resolved] | Array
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
            from routing.downloads.nominatim import refuse_bulk

            given = (row.location if isinstance(row, Approach) else row for row in rows)
            refuse_bulk({value for value in given if isinstance(value, str)})
        known: dict[str, Resolved | RoutingError] = {}
        resolved = [_resolve(engine, value, row, errors, known) for row, value in enumerate(rows)]
        return cls(resolved, locations.questions(engine, resolved), errors)

    def __len__(self) -> int:
        return len(self.questions)

    def ends(self, job: Job, snaps: Array, rows: Array, ids: Any = None) -> Ends:
        """The outcome, once these `snaps` have been made of these `rows`."""
        scenario, errors = job.scenario, dict(self.errors)
        closed = is_closed(scenario.network, scenario.weights, snaps)
        ends = Ends(scenario.basis, self.resolved, ids, snaps, rows, closed, errors)
        for row in np.unique(rows[is_lost(snaps)]).tolist():
            if row not in errors:
                errors[row] = locations.why_lost(job, ends.location(row))
        return ends


def ids_of(values: Any) -> Any:
    """The index of a Series or DataFrame, or None."""
    return values.index if hasattr(values, "iloc") else None


def as_rows(values: Any) -> list[Any] | Array:
    """A list of locations, or an array with rows of lat, lon."""
    if hasattr(values, "to_crs") and getattr(values, "active_geometry_name", True) is not None:
        return _from_geometry(values)
    if hasattr(values, "columns"):
        return _from_table(values)
    if locations.is_single(values):
        return [values]
    if isinstance(values, set | dict):
        raise InputError(f"{quoted(values)} has no rows. Give a list, an array or a DataFrame.")
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        if values.size and (values.ndim != 2 or values.shape[1] != 2):
            raise InputError(
                f"An array of locations has rows of lat, lon, not the shape {values.shape}."
            )
        return values.reshape(-1, 2).astype(float)
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _resolve(
    engine: Engine,
    value: Any,
    row: int,
    errors: dict[int, RoutingError],
    known: dict[str, Resolved | RoutingError],
) -> Resolved:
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


def _from_geometry(frame: Any) -> Array:
    """A line or an area is entered at a point that lies on it."""
    import shapely

    shapes = (frame.to_crs(4326) if frame.crs else frame).geometry
    points = shapely.point_on_surface(np.asarray(shapes.array))
    points[shapely.is_empty(points)] = None
    return np.column_stack([shapely.get_y(points), shapely.get_x(points)])


def _from_table(table: Any) -> list[Any] | Array:
    import pandas as pd

    names = [str(name).strip().lower() for name in table.columns]
    named = (coordinate_named(str(name)) for name in table.columns)
    coordinates = {column: found for column, found in enumerate(named) if found}
    if "address" in names:  # depot_lat or x may be another place than the address
        coordinates = {c: own for c, own in coordinates.items() if own in _PLAIN_DEGREES}
    if len(pairs := coordinate_pairs(coordinates)) == 1:
        columns = table.iloc[:, list(pairs[0])].apply(pd.to_numeric, errors="coerce")
        return np.asarray(columns.to_numpy(float, na_value=np.nan))
    if len(names) == 1 or names.count("address") == 1:
        return list(table.iloc[:, names.index("address") if len(names) > 1 else 0])
    raise InputError(
        f"Cannot tell the locations from the columns {quoted(list(table.columns))}. "
        "Give one column each named lat and lon, or one named address."
    )
