"""Trips between the n-th origin and the n-th target."""

from typing import TYPE_CHECKING, Any

import numpy as np

from routing.arrays import Array
from routing.bulk.points import Points, as_rows, locate
from routing.bulk.workers import Threads, workers_for
from routing.engine import algorithms, trip
from routing.engine.core import Engine, Job
from routing.engine.legs import Searcher, legs_line
from routing.engine.locations import Waypoint
from routing.errors import InputError, RoutingError
from routing.network.changes import Changes
from routing.network.many import answer_pairs
from routing.network.shapes import linestring
from routing.place import Place
from routing.progress import progress

if TYPE_CHECKING:
    import pandas

# Effort is counted in searches of the whole graph. These ratios are much the same for any size.
ASTAR_EFFORT, _LANDMARKS_EFFORT, _HIERARCHY_EFFORT = 0.3, 40, 150

_PAIRS_PER_BLOCK, _SLOW_PAIRS_PER_BLOCK = 2048, 32


def prepare_if_repaid(job: Job, effort: float) -> None:
    """Preprocess, if the job would otherwise take longer than that does."""
    if job.changes is None and effort > _HIERARCHY_EFFORT:
        job.engine.prepared.ensure_hierarchy()
    elif job.changes is not None and effort > _LANDMARKS_EFFORT:
        job.engine.prepared.ensure_landmarks()


def route_many(
    job: Job, origins: Any, targets: Any, geometry: bool, client: Any
) -> "pandas.DataFrame":
    sides = [as_rows(origins), as_rows(targets)]
    sizes = [len(rows) for rows in sides]
    count = sizes[1] if sizes[0] == 1 else sizes[0]
    if sizes[1] not in (1, count):
        raise InputError(
            f"There are {sizes[0]:,} origins and {sizes[1]:,} targets. Give as many of each, or a "
            "single one. For every origin to every target, use matrix."
        )
    prepare_if_repaid(job, count * ASTAR_EFFORT)
    ends = [locate(job, rows) for rows in sides]
    rows = [np.arange(count) % size for size in sizes]  # a single location serves every row
    answers, lines, snaps = _answer(job, workers_for(job.engine, client), ends, rows, geometry)
    frame = _frame(job, ends, rows, answers, snaps)
    for given in (targets, origins):
        if hasattr(given, "iloc") and len(given) == count:
            frame.index = given.index
    if not geometry:
        return frame

    import geopandas

    return geopandas.GeoDataFrame(frame, geometry=lines, crs=4326)


def search_pairs(
    engine: Engine, changes: Changes | None, origins: Array, targets: Array, geometry: bool
) -> tuple[Array, Array]:
    """One block: its answers, and its lines if asked for."""
    answers, lines = np.full((3, len(origins)), np.nan), np.full(len(origins), None)
    method = algorithms.choose(engine, "auto", changes is not None)
    scale = float(engine.network.meaning.weight_per_cost)
    with engine.scratch.borrow() as scratch:
        searcher = Searcher(method, scratch, scratch.view(changes))
        if method.hierarchy and not geometry:
            roads = searcher.view.roads
            answer_pairs(roads, method.hierarchy, scratch.buffers, origins, targets, scale, answers)
            return answers, lines
        for row, ends in enumerate(np.column_stack([origins, targets])):
            if leg := searcher.leg(ends, 0):
                answers[:, row] = leg.weight / scale, leg.distance_m, leg.duration_s
                if geometry:
                    lines[row] = linestring(legs_line(engine.network, [leg], ends)[0])
    return answers, lines


def _answer(
    job: Job, workers: Threads, ends: list[Points], rows: list[Array], geometry: bool
) -> tuple[Array, Array, list[Array]]:
    """The answers, the lines, and the snaps that they were found between."""
    snaps = [points.snaps.take(own) for points, own in zip(ends, rows, strict=True)]
    answers, lines = np.full((3, len(rows[0])), np.nan), np.full(len(rows[0]), None)
    is_quick = job.changes is None and job.engine.prepared.hierarchy
    size = _PAIRS_PER_BLOCK if is_quick else _SLOW_PAIRS_PER_BLOCK

    def search(chosen: Array, origins: Array, targets: Array) -> None:
        # Edges and junctions are numbered by position, so this order lets trips share the cache.
        order = np.argsort(np.maximum(origins["edge"][chosen], origins["junction"][chosen]))
        parts = [chosen[order[start : start + size]] for start in range(0, len(chosen), size)]
        blocks = ((job.changes, origins.take(p), targets.take(p), geometry) for p in parts)
        with progress("Routing", len(chosen)) as advance:
            for part, result in zip(parts, workers.map(search_pairs, blocks), strict=True):
                answers[:, part], lines[part] = result
                advance(len(part))

    usable = np.flatnonzero(ends[0].is_found[rows[0]] & ends[1].is_found[rows[1]])
    search(usable, *snaps)

    failed = usable[np.isnan(answers[0, usable])]
    failed = failed[trip.may_move(snaps[0][failed], snaps[1][failed])]
    if not len(failed):
        return answers, lines, snaps
    moved, can_move = [side.copy() for side in snaps], np.zeros((2, len(failed)), bool)
    for side in range(2):
        movable, elsewhere = ends[side].movable(rows[side][failed])
        moved[side][failed[movable]], can_move[side, movable] = elsewhere, True
    for sides in trip.MOVES:
        chosen = failed[can_move[sides].all(axis=0) & np.isnan(answers[0, failed])]
        search(chosen, *(moved[side] if side in sides else snaps[side] for side in range(2)))
        mended = chosen[~np.isnan(answers[0, chosen])]
        for side in sides:
            snaps[side][mended] = moved[side][mended]
    return answers, lines, snaps


def _frame(
    job: Job, ends: list[Points], rows: list[Array], answers: Array, snaps: list[Array]
) -> "pandas.DataFrame":
    import pandas as pd

    network = job.engine.network
    remarks: dict[int, tuple[str, str]] = {}
    for points, own, side in zip(ends, rows, snaps, strict=True):
        is_moved = side["shunned_flags"] != points.snaps["shunned_flags"][own]
        for row in np.flatnonzero(is_moved).tolist():
            moved = Waypoint.of(network, points.at(own[row]), side[row]).notice
            remarks[row] = "ok", f"{remarks.get(row, ('', ''))[1]} {moved}".strip()
    for row in np.flatnonzero(np.isnan(answers[0])).tolist():
        origin, target = rows[0][row], rows[1][row]
        error: RoutingError | None = ends[0].errors.get(origin) or ends[1].errors.get(target)
        if error is None:
            labels = ends[0].at(origin), ends[1].at(target)
            error = trip.no_route(job.engine, *labels, job.changes is not None)
        remarks[row] = error.status, str(error)

    columns: dict[str, Any] = dict(zip(("cost", "distance_m", "duration_s"), answers, strict=True))
    remark = np.zeros(answers.shape[1], int)
    remark[list(remarks)] = np.arange(1, len(remarks) + 1)
    for name, texts in zip(
        ("status", "reason"), zip(("ok", ""), *remarks.values(), strict=True), strict=True
    ):
        columns[name] = pd.array(texts, "str").take(remark)
    for name, points, own in zip(("origin", "target"), ends, rows, strict=True):
        if isinstance(points.resolved, list) and Place in set(map(type, points.resolved)):
            for field in ("label", "precision"):
                texts = tuple(getattr(place, field, "") for place in points.resolved)
                columns[f"{name}_{field}"] = pd.array(texts, "str").take(own)
    return pd.DataFrame(columns, copy=False)
