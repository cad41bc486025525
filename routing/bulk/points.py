"""Many locations, in whatever collection the user has, put on the network together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from routing.arrays import Array
from routing.bulk.workers import Threads
from routing.engine import locations
from routing.engine.core import Engine, Job
from routing.engine.locations import Resolved, Waypoint
from routing.errors import InputError, RoutingError, quoted
from routing.network.model import require_coordinates
from routing.network.spatial import NO_EDGES, snap_all
from routing.place import Node

LATITUDE_NAMES, LONGITUDE_NAMES = ("lat", "latitude"), ("lon", "lng", "long", "longitude")

_SNAPS_PER_BLOCK = 4096
_NOWHERE = Node(object())  # stands in for a location that could not be resolved


@dataclass(frozen=True)
class Points:
    job: Job
    resolved: Sequence[Resolved] | Array
    snaps: Array
    errors: dict[int, RoutingError]
    """By row: why it is not on the network."""

    def __len__(self) -> int:
        return len(self.snaps)

    def at(self, row: int) -> Resolved:
        location = self.resolved[row]
        return tuple(location.tolist()) if isinstance(location, np.ndarray) else location

    def waypoint(self, row: int) -> Waypoint | RoutingError:
        network = self.job.engine.network
        return self.errors.get(row) or Waypoint.of(network, self.at(row), self.snaps[row])

    @cached_property
    def is_found(self) -> Array:
        return ~locations.is_lost(self.snaps)

    def movable(self, rows: Array) -> tuple[Array, Array]:
        """Which of these rows could be moved off a fragment, by index, and where to."""
        engine = self.job.engine
        with engine.scratch.borrow() as scratch:
            view = scratch.view(self.job.changes)
            return locations.onto_main_network(engine, view, self.snaps[rows], self.job.limit_m)


def as_rows(values: Any) -> list[Any] | Array:
    """A list of locations, or an array with rows of lat, lon."""
    if hasattr(values, "to_crs"):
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


def locate(job: Job, rows: list[Any] | Array) -> Points:
    """A row that fails is noted, and does not stop the others."""
    engine = job.engine
    errors: dict[int, RoutingError] = {}
    resolved: Any = rows
    if isinstance(rows, np.ndarray):
        require_coordinates(engine.network)
        snaps = locations.at_points(rows)
        for row in np.flatnonzero(~(np.abs(rows) <= (90, 180)).all(axis=1)).tolist():
            snaps["lat"][row] = np.nan
            _resolve(engine, tuple(rows[row].tolist()), row, errors, {})
    elif set(map(type, rows)) == {Node}:
        snaps = locations.at_junctions(
            engine.network, engine.nodes.find([node.id for node in rows])
        )
    else:
        if engine.is_online:
            from routing.online.nominatim import refuse_bulk

            refuse_bulk({value for value in rows if isinstance(value, str)})
        known: dict[str, Resolved | RoutingError] = {}
        resolved = [_resolve(engine, value, row, errors, known) for row, value in enumerate(rows)]
        snaps = locations.questions(engine, resolved)

    if not np.isnan(snaps["lat"]).all():
        starts = range(0, len(snaps), _SNAPS_PER_BLOCK)
        blocks = ((job, snaps[start : start + _SNAPS_PER_BLOCK]) for start in starts)
        list(Threads(engine).map(_snap_block, blocks))
    points = Points(job, resolved, snaps, errors)
    with engine.scratch.borrow() as scratch:
        view = scratch.view(job.changes)
        for row in np.flatnonzero(~points.is_found).tolist():
            if row not in errors:
                errors[row] = locations.why_lost(engine, view, points.at(row), job.limit_m)
    return points


def _snap_block(engine: Engine, job: Job, snaps: Array) -> None:
    with engine.scratch.borrow() as scratch:
        snap_all(scratch.view(job.changes).snapper, snaps, job.limit_m, NO_EDGES)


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
    lat, lon = (
        [i for i, n in enumerate(names) if n in ns] for ns in (LATITUDE_NAMES, LONGITUDE_NAMES)
    )
    if len(lat) == len(lon) == 1:
        columns = table.iloc[:, lat + lon].apply(pd.to_numeric, errors="coerce")
        return np.asarray(columns.to_numpy(float, na_value=np.nan))
    if len(names) == 1 or names.count("address") == 1:
        return list(table.iloc[:, names.index("address") if len(names) > 1 else 0])
    raise InputError(
        f"Cannot tell the locations from the columns {quoted(list(table.columns))}. "
        "Give one column each named lat and lon, or one named address."
    )
