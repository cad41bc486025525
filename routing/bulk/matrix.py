"""Trips from every origin to every target."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from routing.arrays import Array
from routing.bulk.pairs import ASTAR_EFFORT, prepare_if_repaid, search_pairs
from routing.bulk.points import Points, as_rows, locate
from routing.bulk.workers import Threads, workers_for
from routing.engine import trip
from routing.engine.core import Engine, Job
from routing.engine.locations import Waypoint
from routing.errors import InputError, RoutingError
from routing.network.changes import Changes
from routing.network.many import answer_row, answer_rows, write_climb_notes, write_seed_notes
from routing.progress import notice, progress
from routing.search.graph import SEED
from routing.search.tables import BEST, Buckets

MAX_CELLS = 100_000_000  # 2.4 GB
MAX_TARGETS = 200_000

_CELLS_PER_BLOCK = 100_000
_CLIMBS_PER_BLOCK, _TREES_PER_BLOCK = 256, 8
_NOTES_PER_TARGET = 200  # a first guess
_FEW_TARGETS = 3  # up to here, separate searches are quicker than one of the whole graph


@dataclass(frozen=True)
class Matrix:
    """A row for each origin and a column for each target, with NaN where there is no route."""

    cost: Array
    distance_m: Array
    duration_s: Array
    rows: range
    """Which origins these are: all of them, unless this is one of `Router.matrix_blocks`."""
    _origins: Points
    _targets: Points

    def __repr__(self) -> str:
        return f"<Matrix: {self.cost.shape[0]:,} origins x {self.cost.shape[1]:,} targets>"

    def origin(self, index: int) -> Waypoint | RoutingError:
        """What the n-th origin was matched to and where it meets the road, or why it does not."""
        return self._origins.waypoint(index)

    def target(self, index: int) -> Waypoint | RoutingError:
        return self._targets.waypoint(index)


class _Ends(NamedTuple):
    """The snaps to search: the points on the network, then any of those moved off fragments."""

    snaps: Array
    found: Array
    """The points that the first snaps stand for."""
    movable: Array
    """The first snaps that the others are moved from."""

    @classmethod
    def of(cls, points: Points, rows: range) -> "_Ends":
        found = np.flatnonzero(points.is_found[rows.start : rows.stop])
        movable, moved = points.movable(rows.start + found)
        return cls(np.concatenate([points.snaps[rows.start + found], moved]), found, movable)


class _Columns(NamedTuple):
    ends: _Ends
    width: int
    buckets: Buckets | None
    """None if there are so few targets that each is searched for on its own."""
    climbs: bool


def matrix(job: Job, origins: Any, targets: Any, client: Any) -> Matrix:
    sides = _sides(origins, targets)
    shape = len(sides[0]), len(sides[1])
    try:
        if shape[0] * shape[1] > MAX_CELLS:
            raise MemoryError
        answers = np.empty((3, *shape))
    except MemoryError:
        raise InputError(
            f"A matrix of {shape[0]:,} x {shape[1]:,} needs {shape[0] * shape[1] * 24e-9:,.1f} GB, "
            f"and the limit is {MAX_CELLS:,} cells or this machine's memory. Stream it with "
            "Router.matrix_blocks or `routing matrix`."
        ) from None
    points = _locate(job, sides)
    for rows, block in _blocks(job, *points, client):
        answers[:, rows.start : rows.stop] = block
    return Matrix(answers[0], answers[1], answers[2], range(shape[0]), *points)


def matrix_blocks(job: Job, origins: Any, targets: Any, client: Any) -> Iterator[Matrix]:
    points = _locate(job, _sides(origins, targets))
    return (Matrix(b[0], b[1], b[2], rows, *points) for rows, b in _blocks(job, *points, client))


def _sides(origins: Any, targets: Any) -> list[Any]:
    sides = [as_rows(origins)]
    sides.append(sides[0] if targets is None or targets is origins else as_rows(targets))
    if len(sides[1]) > MAX_TARGETS:
        raise InputError(
            f"A matrix may have {MAX_TARGETS:,} targets, not {len(sides[1]):,}. Split them."
        )
    return sides


def _locate(job: Job, sides: list[Any]) -> tuple[Points, Points]:
    origins = locate(job, sides[0])
    targets = origins if sides[1] is sides[0] else locate(job, sides[1])
    if errors := origins.errors or targets.errors:
        notice(f"Not every location is on the network. The first: {next(iter(errors.values()))}")
    return origins, targets


def _blocks(
    job: Job, origins: Points, targets: Points, client: Any
) -> Iterator[tuple[range, Array]]:
    if job.changes is None or len(targets) <= _FEW_TARGETS:
        prepare_if_repaid(job, len(origins) * min(1, len(targets) * ASTAR_EFFORT))
    columns = _columns(job, targets)
    workers = workers_for(job.engine, client)
    most_rows = _CLIMBS_PER_BLOCK if columns.climbs else _TREES_PER_BLOCK
    size = max(1, min(most_rows, _CELLS_PER_BLOCK // max(1, len(targets))))
    parts = [range(len(origins))[start : start + size] for start in range(0, len(origins), size)]
    shared = workers.share(columns)
    blocks = ((job.changes, _Ends.of(origins, rows), len(rows), shared) for rows in parts)
    with progress("Routing", len(origins)) as advance:
        for rows, block in zip(parts, workers.map(_answer_block, blocks), strict=True):
            yield rows, block
            advance(len(rows))


def _columns(job: Job, targets: Points) -> _Columns:
    ends = _Ends.of(targets, range(len(targets)))
    climbs = job.changes is None and job.engine.prepared.hierarchy is not None
    if not len(ends.snaps) or (not climbs and len(targets) <= _FEW_TARGETS):
        return _Columns(ends, len(targets), None, False)
    starts = range(0, len(ends.snaps), _CLIMBS_PER_BLOCK)
    blocks = ((job.changes, ends.snaps[s : s + _CLIMBS_PER_BLOCK], s, climbs) for s in starts)
    buckets = Buckets.of(list(Threads(job.engine).map(_notes, blocks)))
    return _Columns(ends, len(targets), buckets, climbs)


def _notes(
    engine: Engine, changes: Changes | None, snaps: Array, first: int, climbs: bool
) -> Array:
    with engine.scratch.borrow() as scratch:
        roads, buffers = scratch.view(changes).roads, scratch.buffers
        if not climbs:
            notes = np.empty(len(snaps) * len(scratch.targets), SEED)
            return notes[: write_seed_notes(roads, snaps, first, notes)].copy()
        hierarchy, count = engine.prepared.ensure_hierarchy(), len(snaps) * _NOTES_PER_TARGET
        while True:
            notes = np.empty(count, SEED)
            count = write_climb_notes(roads, hierarchy, buffers, snaps, first, notes)
            if count <= len(notes):
                return notes[:count]


def _answer_block(
    engine: Engine, changes: Changes | None, origins: _Ends, row_count: int, columns: _Columns
) -> Array:
    targets = columns.ends
    answers = _search(engine, changes, origins.snaps, columns)
    answers = answers.reshape(3, len(origins.snaps), len(targets.snaps))

    # As for a single route: where a trip fails, move one end off its fragment, or both.
    found = [np.arange(len(ends.found)) for ends in (origins, targets)]
    for sides in trip.MOVES:
        cells, substitutes = list(found), list(found)
        for side in sides:
            ends = (origins, targets)[side]
            cells[side], substitutes[side] = (
                ends.movable,
                np.arange(len(ends.found), len(ends.snaps)),
            )
        row, column = np.nonzero(np.isnan(answers[0][np.ix_(*cells)]))
        is_apart = trip.may_move(origins.snaps[cells[0][row]], targets.snaps[cells[1][column]])
        row, column = row[is_apart], column[is_apart]
        answers[:, cells[0][row], cells[1][column]] = answers[
            :, substitutes[0][row], substitutes[1][column]
        ]

    answers = answers[:, : len(origins.found), : len(targets.found)]
    if answers.shape[1:] == (row_count, columns.width):
        return answers
    block = np.full((3, row_count, columns.width), np.nan)
    block[:, origins.found[:, None], targets.found] = answers
    return block


def _search(engine: Engine, changes: Changes | None, origins: Array, columns: _Columns) -> Array:
    targets, buckets = columns.ends.snaps, columns.buckets
    if buckets is None:
        pairs = np.repeat(origins, len(targets)), np.tile(targets, len(origins))
        return search_pairs(engine, changes, *pairs, geometry=False)[0]

    answers, best = np.empty((3, len(origins) * len(targets))), np.empty(len(targets), BEST)
    scale = float(engine.network.meaning.weight_per_cost)
    with engine.scratch.borrow() as scratch:
        view, buffers = scratch.view(changes), scratch.buffers
        if columns.climbs:
            hierarchy = engine.prepared.ensure_hierarchy()
            answer_rows(
                view.roads, hierarchy, buffers, origins, targets, buckets, best, scale, answers
            )
            return answers
        for row in range(len(origins)):
            origin = origins[row : row + 1]
            settled = len(scratch.measured_tree(view, origin)[1])
            answer_row(
                view.roads, buffers, settled, origin, targets, buckets, best, scale, answers, row
            )
    return answers
