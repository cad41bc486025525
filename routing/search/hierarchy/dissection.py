"""Nested dissection by inertial flow: cut a graph in two where few links cross, and so on down.

A *cell* is a part of the graph that is yet to be cut. Its vertices are sorted along a few compass
directions. For each, a maximum flow from the first quarter to the last finds the narrowest cut
between them, and the best of those cuts is taken. Ranking each cut above both its halves gives the
order that a customizable hierarchy needs.

Schild and Sommer, "On Balanced Separators in Road Networks", 2015.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from routing.support.arrays import Array, group_offsets
from routing.support.jit import inline, kernel, pinned, signed
from routing.support.threads import in_parallel

CELL = np.dtype([("start", "i4"), ("end", "i4")])
"""A cell, as the range of places that its vertices have in `Dissection.place`."""

_SLOT = np.dtype([("other", "u4"), ("twin", "u4"), ("capacity", "i4"), ("residual", "i4")])
"""A link as one of its ends lists it. `twin` is the same link's slot at its `other` end."""

_VERTEX = np.dtype([("role", "i4"), ("came_by", "i4")])
"""A vertex's role in the flow, and the slot by which the last search reached it."""

_FREE, _SOURCE, _SINK, _REACHED = range(4)  # the roles
_TERMINAL_SHARE = 0.25  # So many of a cell's vertices are sources, and as many are sinks.
_VERTICES_PER_BLOCK = 20_000  # A thread takes the cells of about so many vertices at a time.


class Dissection(NamedTuple):
    """The nested cells of a graph."""

    place: Array
    """By vertex: its place in an order that keeps every cell together."""
    cells: Array
    """By link: the smallest cell that holds both its ends."""


class _Work(NamedTuple):
    """The graph as adjacency arrays, and all else that dissection writes to."""

    first_slot: Array
    """By vertex: its first slot."""
    slots: Array
    """Each link, once for each of its ends. One that has been cut has no capacity."""
    cut_in: Array
    """By slot: the cell in which it was cut."""
    sorted_by: Array
    """A row for each direction: the vertices of each cell, in their order along it."""
    vertices: Array
    """By vertex: its _VERTEX record."""
    is_first_half: Array
    """By vertex: its side of the best cut of its cell so far."""
    queue: Array
    """For breadth-first searches. Cells are split in parallel, so each uses only its own range."""


def dissect(
    tail: Array, head: Array, capacity: Array, directions: Array, advance: Callable[[float], None]
) -> Dissection:
    """Split an undirected graph until every cell is a single vertex.

    Args:
        tail, head: By link: its two ends.
        capacity: By link: how much it counts in a cut.
        directions: A row for each direction, with each vertex's position along it.
        advance: It is called now and then with the number of cells split meanwhile. In all, that
            is one fewer than the vertices.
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
    while True:  # Each round splits all the cells of one level.
        cells = cells[cells[:, 1] - cells[:, 0] > 1]
        if not len(cells):
            break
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
    """Split each cell in two, and write to `middles` where its second half begins."""
    for index in range(len(cells)):
        start, end = cells[index, 0], cells[index, 1]
        if not _split_by_components(work, start, end):
            least_ratio = np.inf
            for direction in range(len(work.sorted_by) if end - start > 2 else 1):
                least_ratio = _try_cut(work, start, end, direction, least_ratio)
        middles[index] = _divide(work, start, end)


@inline
def _split_by_components(work: _Work, start: int, end: int) -> bool:
    """If a cell is not connected, deal its components into two halves. Returns whether it did."""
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
    """Find the minimum cut along a direction, and keep it if its ratio is below `least_ratio`.

    A cut's ratio is its capacity divided by the product of its halves' sizes, so that narrow and
    even cuts win. Returns the least ratio so far.
    """
    members = work.sorted_by[direction, start:end]
    vertices = work.vertices
    queue = work.queue[start:end]
    size, first_slot, slots = len(members), work.first_slot, work.slots
    terminal_count = max(1, int(size * _TERMINAL_SHARE))
    for index in range(size):
        vertex = members[index]
        vertices[vertex].role = (
            _SOURCE if index < terminal_count else _FREE if index < size - terminal_count else _SINK
        )
        for slot in slots[first_slot[vertex] : first_slot[vertex + 1]]:
            slot.residual = slot.capacity
    # Only the sources at the border of their quarter need searching from. They head the queue.
    border_count = 0
    for vertex in members[:terminal_count]:
        is_inside = True
        for slot in slots[first_slot[vertex] : first_slot[vertex + 1]]:
            is_inside &= slot.capacity == 0 or vertices[slot.other].role == _SOURCE
        queue[border_count] = vertex
        border_count += not is_inside

    flow, queued = 0, border_count
    while True:
        for vertex in queue[border_count:queued]:
            vertices[vertex].role = _FREE
        queued, gained = _augment(work, queue, border_count)
        flow += gained
        if flow >= least_ratio * size * size / 4:  # Even equal halves could not win.
            return least_ratio
        if not gained:
            break
    # The flow is now a maximum, so what the last search reached is one side of a minimum cut.
    first_size = terminal_count + queued - border_count
    ratio = flow / (first_size * (size - first_size))
    if ratio < least_ratio:
        for vertex in members:
            role = vertices[vertex].role
            work.is_first_half[vertex] = role in (_SOURCE, _REACHED)
    return min(ratio, least_ratio)


@inline
def _augment(work: _Work, queue: Array, border_count: int) -> tuple[int, int]:
    """Search breadth first from the sources, and send flow along the path to each sink that is met.

    Returns the length of the queue, which holds all that was reached, and the flow gained.
    """
    vertices, slots = work.vertices, work.slots
    done, queued, gained = 0, border_count, 0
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
                gained += _send_flow(work, signed(slot.other))
    return queued, gained


@inline
def _send_flow(work: _Work, sink: int) -> int:
    """Send as much flow to a sink as its path's residual capacity allows. Returns that amount."""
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
    is_first, second_half, middle = work.is_first_half, work.queue[start:end], start
    for vertex in work.sorted_by[0, start:end]:
        for index in range(work.first_slot[vertex], work.first_slot[vertex + 1]):
            slot = work.slots[index]
            if slot.capacity and is_first[slot.other] != is_first[vertex]:
                slot.capacity = 0
                work.cut_in[index].start, work.cut_in[index].end = start, end
    for direction in range(len(work.sorted_by)):
        members, middle, second_size = work.sorted_by[direction], start, 0
        for index in range(start, end):
            vertex = members[index]
            # Writing to both halves, and counting for one, saves a branch that cannot be predicted.
            members[middle] = second_half[second_size] = vertex
            middle, second_size = middle + is_first[vertex], second_size + 1 - is_first[vertex]
        for index in range(second_size):
            members[middle + index] = second_half[index]
    return middle
