"""All trips between two sides that take no longer than some time, in blocks."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from routing.analysis.bounded import find_within
from routing.analysis.meeting import PAIR, PAIRS, SETTLED, Anchored, Met
from routing.arrays import Array
from routing.jit import pinned
from routing.progress import progress
from routing.query import matrix
from routing.query.job import Job
from routing.query.located import Located, Side, ranges
from routing.query.rows import Cells
from routing.query.workers import Threads
from routing.results.trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED
from routing.search.bounds import BACKWARD, FORWARD
from routing.sphere import hilbert_order

_PAIRS_PER_RUN = 20_000  # they stay in the processor's cache
_SAMPLES, _LEAST_BLOCK, _MOST_BLOCK, _BLOCKS_PER_THREAD = 8, 16, 2048, 8
_TARGETS_PER_PASS = 20_000
# What a row of a matrix takes in a hierarchy, counted in the states that a search would settle.
_STATES_PER_ROW, _STATES_PER_CELL = 400, 0.3


class Collector(Protocol):
    """Reduces trips as they are found. It travels to the workers, and so does what it gives."""

    def __call__(self, runs: Iterator[Array]) -> Any:
        """Each run has PAIRs, and is overwritten by the next."""


def collect_within(
    job: Job,
    origins: Located,
    targets: Located,
    limit_s: float,
    collector: Collector,
    workers: Threads,
) -> Iterator[Any]:
    """What the collector makes of each block. No trip passes through a restricted road."""
    job.scenario.require_durations()
    side = FORWARD if len(origins) <= len(targets) else BACKWARD
    searched, others = (origins, targets) if side == FORWARD else (targets, origins)
    if not len(searched):
        return
    shared = anchored(job, 1 - side, others.side), collector
    if first_change_s(job) <= limit_s or _repays_hierarchy(job, side, searched, shared[0], limit_s):
        for pairs in all_pairs(job, origins, targets, workers):
            yield collector(
                iter([pairs[(pairs["duration"] <= limit_s) & (pairs["penalties"] == 0)]])
            )
        return

    snaps = searched.side.snaps[: len(searched)]
    order = hilbert_order(np.column_stack([snaps["road_lat"], snaps["road_lon"]]))
    size = np.clip(
        len(order) // (_BLOCKS_PER_THREAD * workers.thread_count), _LEAST_BLOCK, _MOST_BLOCK
    )
    parts, handle = np.split(order, range(size, len(order), size)), workers.share(shared)
    blocks = ((side, searched.part(part).side, limit_s, handle) for part in parts)
    with progress("Routing", len(order)) as advance:
        for part, collected in zip(parts, workers.map(collect_block, job, blocks), strict=True):
            yield collected
            advance(len(part))


def collect_block(
    job: Job, side: int, searched: Side, limit_s: float, shared: tuple[Anchored, Collector]
) -> Any:
    others, collector = shared
    return collector(_runs(job, side, searched, others, Met.of(others, _PAIRS_PER_RUN), limit_s))


def anchored(job: Job, side: int, ends: Side) -> Anchored:
    seeds = matrix.entries(job, "bidirectional", side, ends.snaps, 0)
    return Anchored.of(job.scenario.network, ends, seeds)


def all_pairs(job: Job, origins: Located, targets: Located, workers: Threads) -> Iterator[Array]:
    """The blocks of their matrix, as PAIRs. One that has no route costs NaN."""
    for columns in ranges(len(targets), _TARGETS_PER_PASS):
        some = targets.part(columns)
        for rows, cells in matrix.blocks(job, origins, some, workers):
            yield _as_pairs(cells, origins.part(rows).side, some.side)


def first_change_s(job: Job) -> float:
    """How long after the departure the weights stop being true."""
    if job.departure is None:
        return np.inf
    return job.scenario.engine.timetable.first_change_s(job.departure)


def _as_pairs(cells: Cells, origins: Side, targets: Side) -> Array:
    pairs = np.empty(cells.remarks.shape, PAIR)
    pairs["cost"], pairs["length"], pairs["duration"] = cells.figures
    pairs["penalties"] = cells.remarks & RESTRICTED > 0
    own, moved = origins.numbers[: len(origins.moved), None], origins.numbers[origins.moved, None]
    pairs["origin"] = np.where(cells.remarks & ORIGIN_MOVED, moved, own)
    own, moved = targets.numbers[: len(targets.moved)], targets.numbers[targets.moved]
    pairs["target"] = np.where(cells.remarks & TARGET_MOVED, moved, own)
    return pairs


def _runs(
    job: Job, side: int, searched: Side, others: Anchored, met: Met, limit_s: float
) -> Iterator[Array]:
    plan, done = job.scenario.method("bidirectional").plan, 0
    fixed = pinned(searched), pinned(others), pinned(met)
    with job.scenario.engine.query() as query:
        while done < len(searched.moved):
            met.counts[PAIRS] = 0
            done = find_within(query.scratch, plan, side, *fixed, done, limit_s, job.connectors)
            yield met.pairs[: met.counts[PAIRS]]


def _repays_hierarchy(
    job: Job, side: int, searched: Located, others: Anchored, limit_s: float
) -> bool:
    """Whether searches get so far that whole rows of a matrix are quicker. A few are tried."""
    if len(searched) <= 2 * _SAMPLES:
        return False
    met, rows = Met.of(others, 0), np.linspace(0, len(searched) - 1, _SAMPLES).astype(int)
    list(_runs(job, side, searched.part(rows).side, others, met, limit_s))
    by_search = met.counts[SETTLED] / _SAMPLES * len(searched)
    other_count = len(others.side.moved)
    by_rows = (
        _STATES_PER_ROW * (len(searched) + other_count)
        + _STATES_PER_CELL * len(searched) * other_count
    )
    return job.scenario.repays_hierarchy(by_search - by_rows)
