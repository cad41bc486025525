"""Many locations on the road, each with where it moves to for the trips that need that."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.io.tables.locations import as_rows, ids_of
from routing.snapping import locations
from routing.snapping.points import Points
from routing.snapping.waypoints import ResolvedLocation
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.trips.trip_table import Ends

_LEAST_BLOCK, _MOST_BLOCK = 512, 4096  # of snaps


class Side(NamedTuple):
    """Some origins, or some targets, as kernels take them."""

    snaps: Array
    """One for each end, and then some of those moved to the main network."""
    moved: Array
    """By end: its snap for the trips that need it moved, which is its own if it cannot be."""
    numbers: Array
    """By snap: its place among those of `Located.ends`."""


@dataclass(frozen=True)
class Located:
    side: Side
    ends: Ends
    """Of all locations, even if `side` has only some."""

    @classmethod
    def of(cls, context: QueryContext, rows: Any, ids: Any) -> "Located":
        points = Points.of(context.scenario.engine, rows)
        snaps, count = points.questions, len(points)
        threads = ThreadExecutor()
        size = min(max(count // threads.thread_count + 1, _LEAST_BLOCK), _MOST_BLOCK)
        blocks = ((snaps[at : at + size],) for at in range(0, count, size))
        list(threads.map(locations.place, context, blocks))
        cut_off = np.flatnonzero(snaps["cut_off"])
        elsewhere = locations.place(context, snaps.take(cut_off), moves=True)
        can_move = elsewhere["cut_off"] == 0
        moved, movable = np.arange(count), cut_off[can_move]
        moved[movable] = count + np.arange(len(movable))
        if len(movable):  # NumPy joins bytes ten times faster than records
            snaps = np.concatenate(
                [own.view(np.uint8) for own in (snaps, elsewhere[can_move])]
            ).view(snaps.dtype)
        ends = points.ends(context, snaps, np.append(np.arange(count), movable), ids)
        return cls(Side(snaps, moved, np.arange(len(snaps))), ends)

    def __len__(self) -> int:
        return len(self.side.moved)

    def location(self, row: int) -> ResolvedLocation:
        return self.ends.location(self.side.numbers.item(row))

    def part(self, rows: range | Array) -> "Located":
        chosen = np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows
        snaps, moved, numbers = self.side
        own, movable = np.arange(len(chosen)), np.flatnonzero(moved[chosen] != chosen)
        own[movable] = len(chosen) + np.arange(len(movable))
        taken = np.append(chosen, moved[chosen[movable]])
        return Located(Side(snaps.take(taken), own, numbers[taken]), self.ends)


def both_rows(origins: Any, targets: Any) -> tuple[Any, Any]:
    """With no targets, the origins are those too."""
    rows = as_rows(origins)
    return rows, rows if targets is None or targets is origins else as_rows(targets)


def locate(
    context: QueryContext, origins: Any, targets: Any, rows: tuple[Any, Any] | None = None
) -> tuple[Located, Located]:
    """`rows` are `both_rows`, if the caller has them."""
    rows = rows or both_rows(origins, targets)
    first = Located.of(context, rows[0], ids_of(origins))
    second = first if rows[1] is rows[0] else Located.of(context, rows[1], ids_of(targets))
    sides = {"origins": first} if second is first else {"origins": first, "targets": second}
    for name, own in sides.items():
        if errors := own.ends.errors:
            notice(
                f"{len(errors):,} of {len(own):,} {name} failed. The first: {errors[min(errors)]}"
            )
    return first, second


def ranges(count: int, size: int) -> list[range]:
    return [range(count)[start : start + size] for start in range(0, count, size)]
