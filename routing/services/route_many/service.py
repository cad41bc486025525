"""Trips between the n-th origin and the n-th target."""

from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.engine.scratch import ANSWER
from routing.engine.workspace import MAX_TRIPS
from routing.errors import InputError
from routing.io.tables.locations import as_rows, ids_of
from routing.network.model import require_coordinates
from routing.network.shapes import linestrings
from routing.network.spatial import SNAP
from routing.search.graph import INFINITY
from routing.services.route.service import figures_of, route_or_none
from routing.snapping.points import Points
from routing.support.arrays import Array
from routing.support.progress import progress
from routing.support.sphere import hilbert_order
from routing.trips.one_to_one import CONNECTORS, LINE
from routing.trips.trip_table import RESTRICTED, trip_frame

if TYPE_CHECKING:
    import pandas

_SLOW_TRIPS_PER_BLOCK, _LINES_PER_BLOCK = 32, 256
_RAW_SNAP = np.dtype((np.void, SNAP.itemsize))  # NumPy moves these ten times faster than records


def route_many(
    context: QueryContext, origins: Any, targets: Any, geometry: bool, workers: ThreadExecutor
) -> "pandas.DataFrame":
    scenario, sides = context.scenario, [as_rows(origins), as_rows(targets)]
    sizes = [len(rows) for rows in sides]
    count = sizes[1] if sizes[0] == 1 else sizes[0]
    if sizes[1] not in (1, count):
        raise InputError(
            f"There are {sizes[0]:,} origins and {sizes[1]:,} targets. Give as many of each, or a "
            "single one. For every origin to every target, use matrix."
        )
    if geometry:
        require_coordinates(scenario.network)
    points = [Points.of(scenario.engine, rows) for rows in sides]
    rows = [np.arange(count) % size for size in sizes]  # a single location serves every row
    snaps = np.empty((count, 2), SNAP)
    for side in range(2):
        snaps.view(_RAW_SNAP)[:, side] = points[side].questions.view(_RAW_SNAP)
    answers, lines = _answer(context, workers, snaps, geometry)

    figures = _figures(context, answers)
    ends = [points[side].ends(context, snaps[:, side], rows[side]) for side in range(2)]
    remarks, each = RESTRICTED * (answers["penalties"] > 0), np.arange(count)
    if context.departure:
        for row in np.flatnonzero(in_doubt(context, workers, snaps, figures)).tolist():
            route = route_or_none(
                context, *(ends[side].location(rows[side][row]) for side in range(2))
            )
            figures[:, row] = figures_of(route)
            remarks[row] = RESTRICTED * bool(route and route.restricted)
            if geometry:
                lines[row] = route and route.geometry
    frame = trip_frame(
        figures, remarks, ends[0], each, ends[1], each, scenario.weights.has_closures
    )
    for ids in (ids_of(targets), ids_of(origins)):
        if ids is not None and len(ids) == count:
            frame.index = ids
    if not geometry:
        return frame

    import geopandas

    return geopandas.GeoDataFrame(frame, geometry=lines, crs=4326)


def in_doubt(
    context: QueryContext, workers: ThreadExecutor, snaps: Array, known: Array | None = None
) -> Array:
    """The `needs_time_check` trips. `known` are their figures under the rules at departure."""
    from routing.trips.timed_rules import needs_time_check

    def figures(own: QueryContext) -> Array:
        return _figures(own, _answer(own, workers, snaps.copy(), False)[0])

    cost, _, duration_s = figures(context) if known is None else known
    return needs_time_check(context, cost, duration_s, lambda own: figures(own)[0])


def _figures(context: QueryContext, answers: Array) -> Array:
    costs = answers["weight"] / context.scenario.weights.per_cost
    figures = np.array([costs, answers["length"], answers["duration"]])
    figures[:, answers["weight"] >= INFINITY] = np.nan
    return figures


def answer_block(
    context: QueryContext, algorithm: str, snaps: Array, geometry: bool
) -> tuple[Array, ...]:
    """The ends as they were snapped, the answers, and the lines if asked for."""
    wants = CONNECTORS * context.connectors | LINE * geometry
    with context.scenario.engine.workspace() as query:
        snaps, answers, runs = query.pairs(
            context.scenario.method(algorithm), snaps, context.max_snap_m, wants
        )
    lines = np.full(len(snaps) * geometry, None)
    if geometry:
        lines[answers["point_count"] > 0] = np.concatenate([linestrings(*run) for run in runs])
    return snaps, answers, lines


def _answer(
    context: QueryContext, workers: ThreadExecutor, snaps: Array, geometry: bool
) -> tuple[Array, Array]:
    """The answers and the lines. Each row of `snaps` is left as that trip's ends were snapped."""
    method, count = context.scenario.method_for_trips(len(snaps)), len(snaps)
    size = _LINES_PER_BLOCK if geometry else MAX_TRIPS
    size = size if method.uses_hierarchy else _SLOW_TRIPS_PER_BLOCK
    # Trips that start near each other share the processor's cache. Junctions are in such an order.
    origins = snaps[:, 0]
    if np.isnan(origins["lat"]).all():
        shift = max(0, len(context.scenario.network.junctions.ids).bit_length() - 16)
        order = np.argsort((origins["junction"] >> shift).astype(np.uint16), kind="stable")  # radix
    else:
        order = hilbert_order(
            np.nan_to_num(np.column_stack([origins["lat"], origins["lon"]]), nan=0)
        )
    parts = [order[start : start + size] for start in range(0, count, size)]
    raw, answers = snaps.view(_RAW_SNAP), np.empty(count, (np.void, ANSWER.itemsize))
    lines = np.full(count * geometry, None)
    blocks = ((method.name, raw[part].view(SNAP), geometry) for part in parts)
    with progress("Routing", count) as advance:
        for part, found in zip(parts, workers.map(answer_block, context, blocks), strict=True):
            raw[part], answers[part] = found[0].view(raw.dtype), found[1].view(answers.dtype)
            if geometry:
                lines[part] = found[2]
            advance(len(part))
    return answers.view(ANSWER), lines
