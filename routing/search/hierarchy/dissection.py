"""Nested dissection by inertial flow: cut a graph in two where few links cross, and so on down.

The vertices of a *cell* are sorted along a few directions. For each, a maximum flow from the first
quarter to the last finds the narrowest cut between them, and the best of those cuts is taken.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from routing.support.arrays import Array, group_offsets
from routing.support.jit import inline, kernel, pinned, signed
from routing.support.threads import in_parallel

CELL = np.dtype([("start", "i4"), ("end", "i4")])
"""The vertices at these places of the order."""

_SLOT = np.dtype([("other", "u4"), ("twin", "u4"), ("capacity", "i4"), ("residual", "i4")])
_VERTEX = np.dtype([("role", "i4"), ("came_by", "i4")])
_FREE, _SOURCE, _SINK, _REACHED = range(4)
_TERMINAL_SHARE = 0.25
_VERTICES_PER_BLOCK = 20_000


class Dissection(NamedTuple):
    place: Array
    """By vertex: its place in an order that keeps every cell together."""
    cells: Array
    """By link: the smallest cell that holds both its ends."""


class _Work(NamedTuple):
    first_slot: Array
    slots: Array
    """Each link, as each of its ends sees it. One that has been cut has no capacity."""
    cut_in: Array
    """By slot: the cell in which it was cut."""
    sorted_by: Array
    """A row for each direction: the vertices of each cell, in their order along it."""
    vertices: Array
    is_first_half: Array
    queue: Array
    """Cells are split side by side, and each uses its own places of this."""


def dissect(
    tail: Array, head: Array, capacity: Array, directions: Array, advance: Callable[[float], None]
) -> Dissection:
    """Links are undirected. `directions` has a row of the vertices' positions along each.

    `advance` hears of each cell that is split, of which there is one fewer than vertices.
    """
    size, ends = directions.shape[1], np.concatenate([tail, head])
    order = np.argsort(ends, kind="stable")
    slot_of = np.empty(len(ends), np.int32)
    slot_of[order] = np.arange(len(ends))
    slots = np.zeros(len(ends), _SLOT)
    slots["other"][slot_of] = np.concatenate([head, tail])
    slots["twin"][slot_of] = np.roll(slot_of, len(tail))
    slots["capacity"][slot_of] = np.tile(capacity * (tail != head), 2)
    work = pinned(
        _Work(
            first_slot=group_offsets(ends, size),
            slots=slots,
            cut_in=np.zeros(len(slots), CELL),
            sorted_by=np.argsort(directions, axis=1).astype(np.uint32),
            vertices=np.zeros(size, _VERTEX),
            is_first_half=np.zeros(size, bool),
            queue=np.zeros(size, np.uint32),
        )
    )

    cells = np.array([[0, size]])
    while len(cells := cells[cells[:, 1] - cells[:, 0] > 1]):
        middles = np.zeros(len(cells), np.int64)
        breaks = np.flatnonzero(np.diff(cells[:, 0] // _VERTICES_PER_BLOCK)) + 1
        blocks = zip(np.split(cells, breaks), np.split(middles, breaks), strict=True)
        in_parallel(_split_cells, [(work, *block) for block in blocks])
        advance(len(cells))
        cells = np.column_stack([cells[:, 0], middles, middles, cells[:, 1]]).reshape(-1, 2)

    place = np.empty(size, np.int32)
    place[work.sorted_by[0]] = np.arange(size)
    cut_in = work.cut_in[slot_of[: len(tail)]]
    uncut = np.flatnonzero(cut_in["end"] == 0)
    cut_in["start"][uncut], cut_in["end"][uncut] = place[tail[uncut]], place[tail[uncut]] + 1
    return Dissection(place, cut_in)


@kernel
def _split_cells(work: _Work, cells: Array, middles: Array) -> None:
    for index in range(len(cells)):
        start, end = cells[index, 0], cells[index, 1]
        if not _part_components(work, start, end):
            least_ratio = np.inf
            for direction in range(len(work.sorted_by) if end - start > 2 else 1):
                least_ratio = _try_cut(work, start, end, direction, least_ratio)
        middles[index] = _divide(work, start, end)


@inline
def _part_components(work: _Work, start: int, end: int) -> bool:
    """If a cell falls apart by itself, deal its components into two halves."""
    members, vertices, queue = work.sorted_by[0, start:end], work.vertices, work.queue[start:end]
    for vertex in members:
        vertices[vertex].role = _FREE
    done = queued = best_size = 0
    for root in members:
        if vertices[root].role == _FREE:
            if abs(2 * queued - len(members)) < abs(2 * best_size - len(members)):
                best_size = queued
            vertices[root].role, queue[queued] = _REACHED, root
            queued += 1
        while done < queued:
            for slot in work.slots[work.first_slot[queue[done]] : work.first_slot[queue[done] + 1]]:
                if slot.capacity and vertices[slot.other].role == _FREE:
                    vertices[slot.other].role, queue[queued] = _REACHED, slot.other
                    queued += 1
            done += 1
    for index in range(len(members)):
        work.is_first_half[queue[index]] = index < best_size
    return best_size > 0


@inline
def _try_cut(work: _Work, start: int, end: int, direction: int, least_ratio: float) -> float:
    """Note the narrowest cut along a direction, if it has less capacity for the halves' sizes."""
    members = work.sorted_by[direction, start:end]
    vertices = work.vertices
    queue = work.queue[start:end]
    size, first_slot, slots = len(members), work.first_slot, work.slots
    terminals = max(1, int(size * _TERMINAL_SHARE))
    for index in range(size):
        vertex = members[index]
        vertices[vertex].role = (
            _SOURCE if index < terminals else _FREE if index < size - terminals else _SINK
        )
        for slot in slots[first_slot[vertex] : first_slot[vertex + 1]]:
            slot.residual = slot.capacity
    rim = 0
    for vertex in members[:terminals]:
        is_inside = True
        for slot in slots[first_slot[vertex] : first_slot[vertex + 1]]:
            is_inside &= slot.capacity == 0 or vertices[slot.other].role == _SOURCE
        queue[rim] = vertex
        rim += not is_inside

    flow, queued = 0, rim
    while True:
        for vertex in queue[rim:queued]:
            vertices[vertex].role = _FREE
        queued, gained = _augment(work, queue, rim)
        flow += gained
        if flow >= least_ratio * size * size / 4:  # not even an even cut could win
            return least_ratio
        if not gained:
            break
    first_size = terminals + queued - rim
    ratio = flow / (first_size * (size - first_size))
    if ratio < least_ratio:
        for vertex in members:
            role = vertices[vertex].role
            work.is_first_half[vertex] = role in (_SOURCE, _REACHED)
    return min(ratio, least_ratio)


@inline
def _augment(work: _Work, queue: Array, rim: int) -> tuple[int, int]:
    """Search from the sources, and send flow to each sink that is met. Returns both counts."""
    vertices, slots = work.vertices, work.slots
    done, queued, gained = 0, rim, 0
    while done < queued:
        vertex = queue[done]
        done += 1
        for index in range(signed(work.first_slot[vertex]), signed(work.first_slot[vertex + 1])):
            slot = slots[index]
            other = vertices[slot.other]
            if slot.residual and other.role == _FREE:
                other.role, other.came_by, queue[queued] = _REACHED, index, slot.other
                queued += 1
            elif slot.residual and other.role == _SINK:
                other.came_by = index
                gained += _push(work, signed(slot.other))
    return queued, gained


@inline
def _push(work: _Work, sink: int) -> int:
    """Send as much along the way to a sink as earlier pushes have left room for."""
    vertices, slots = work.vertices, work.slots
    amount, vertex = 1 << 30, sink
    while amount and vertices[vertex].role != _SOURCE:
        slot = slots[vertices[vertex].came_by]
        amount, vertex = min(amount, slot.residual), signed(slots[slot.twin].other)
    vertex = sink
    while amount and vertices[vertex].role != _SOURCE:
        slot = slots[vertices[vertex].came_by]
        slot.residual -= amount
        slots[slot.twin].residual += amount
        vertex = signed(slots[slot.twin].other)
    return amount


@inline
def _divide(work: _Work, start: int, end: int) -> int:
    """Cut the links between the halves, and put the first half first. Returns where it ends."""
    is_first, waiting, middle = work.is_first_half, work.queue[start:end], start
    for vertex in work.sorted_by[0, start:end]:
        for index in range(work.first_slot[vertex], work.first_slot[vertex + 1]):
            slot = work.slots[index]
            if slot.capacity and is_first[slot.other] != is_first[vertex]:
                slot.capacity = 0
                work.cut_in[index].start, work.cut_in[index].end = start, end
    for direction in range(len(work.sorted_by)):
        members, middle, later = work.sorted_by[direction], start, 0
        for index in range(start, end):
            vertex = members[index]
            members[middle] = waiting[later] = vertex
            middle, later = middle + is_first[vertex], later + 1 - is_first[vertex]
        for index in range(later):
            members[middle + index] = waiting[index]
    return middle
