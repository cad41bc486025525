"""The scratch memory of one search direction: a label per state, and the open list.

The open list is a 4-ary heap. Its root is slot 3, so that four siblings share a cache line.
Equal keys leave in the order of their labels' bounds.
"""

from typing import NamedTuple

import numpy as np

from routing.support.arrays import Array
from routing.support.jit import inline, signed, unsigned

LABEL = np.dtype([("cost", "i8"), ("estimate", "i8"), ("parent", "i4"), ("slot", "i4")])
_ENTRY = np.dtype([("key", "i8"), ("state", "u4")], align=True)

# A label's slot is its place in the heap, or one of these.
UNSEEN = 0
CLOSED = 1
_ROOT = 3

_NO_ENTRY = (1 << 63) - 1  # pads the heap, so that every parent has four children to compare
_END, _REACHED = 0, 1


class Frontier(NamedTuple):
    labels: Array
    heap: Array
    reached: Array
    """The states that have a label, in the order in which they got it."""
    counts: Array

    @classmethod
    def of_size(cls, state_count: int) -> "Frontier":
        # Zeroed memory costs nothing until it is touched.
        return cls(
            np.zeros(state_count, LABEL),
            np.zeros(state_count + _ROOT + 8, _ENTRY),
            np.zeros(state_count, np.uint32),
            np.zeros(2, np.uint32),
        )

    @property
    def reached_states(self) -> Array:
        return self.reached[: self.counts[_REACHED]]


@inline
def clear(frontier: Frontier) -> None:
    for index in range(reached_count(frontier)):
        frontier.labels[frontier.reached[index]].slot = UNSEEN
    frontier.counts[_REACHED] = 0
    empty_heap(frontier)


@inline
def empty_heap(frontier: Frontier) -> None:
    """It must hold no open state, but its memory may have served for something else."""
    frontier.counts[_END] = _ROOT
    for slot in range(_ROOT, _ROOT + 4):
        frontier.heap[slot].key = _NO_ENTRY


@inline
def reached_count(frontier: Frontier) -> int:
    return signed(frontier.counts[_REACHED])


@inline
def open_count(frontier: Frontier) -> int:
    return signed(frontier.counts[_END]) - _ROOT


@inline
def open_state(frontier: Frontier, index: int) -> int:
    """They are in no order."""
    return signed(frontier.heap[_ROOT + index].state)


@inline
def least_key(frontier: Frontier) -> int:
    return frontier.heap[_ROOT].key  # type: ignore[no-any-return]


@inline
def reach(frontier: Frontier, state: int) -> None:
    """Note an unseen state's first label, without opening it."""
    frontier.reached[frontier.counts[_REACHED]] = state
    frontier.counts[_REACHED] += 1
    frontier.labels[state].slot = CLOSED


@inline
def push(frontier: Frontier, state: int, key: int) -> None:
    """Open a state that has been reached, or lower its key."""
    slot = signed(frontier.labels[state].slot)
    if slot == CLOSED:
        slot = signed(frontier.counts[_END])
        frontier.counts[_END] += 1
        frontier.heap[slot + 4].key = _NO_ENTRY
    _sift_up(frontier, slot, key, state)


@inline
def pop(frontier: Frontier) -> int:
    """Close the open state with the least key."""
    heap = frontier.heap
    top = heap[_ROOT].state
    frontier.labels[top].slot = CLOSED
    end, key, state = _remove_last(frontier)
    if end > _ROOT:
        # The last entry belongs near the leaves. So sink the gap all the way, which needs no
        # unpredictable branch, and let the entry rise from there.
        slot, first = _ROOT, _ROOT + 1
        while first < end:
            child = _least_sibling(frontier, first)
            _put(frontier, slot, heap[unsigned(child)].key, heap[unsigned(child)].state)
            slot, first = child, 4 * child - 8
        _sift_up(frontier, slot, key, state)
    return signed(top)


@inline
def drop_worst(frontier: Frontier) -> int:
    """Close the open state with the greatest key."""
    heap, last = frontier.heap, open_count(frontier) + _ROOT - 1
    worst = last
    for slot in range((last >> 2) + 3, last):  # the leaves
        if heap[slot].key > heap[worst].key:
            worst = slot
    dropped = heap[worst].state
    frontier.labels[dropped].slot = CLOSED
    _, key, state = _remove_last(frontier)
    if worst < last:
        _sift_up(frontier, worst, key, state)
    return signed(dropped)


@inline
def _remove_last(frontier: Frontier) -> tuple[int, int, int]:
    frontier.counts[_END] -= 1
    end = frontier.counts[_END]
    key, state = frontier.heap[end].key, frontier.heap[end].state
    frontier.heap[end].key = _NO_ENTRY
    return signed(end), key, signed(state)


@inline
def _least_sibling(frontier: Frontier, first: int) -> int:
    heap = frontier.heap
    a, b = heap[unsigned(first)].key, heap[unsigned(first + 1)].key
    c, d = heap[unsigned(first + 2)].key, heap[unsigned(first + 3)].key
    left, right = min(a, b), min(c, d)
    best = first + 2 + (d < c) if right < left else first + (b < a)
    least = min(left, right)
    if (left == right) | (max(a, b) == least) | (max(c, d) == least):
        for slot in range(first, first + 4):
            if heap[slot].key == least and _wins_tie(frontier, heap[slot].state, heap[best].state):
                best = slot
    return best  # type: ignore[no-any-return]


@inline
def _sift_up(frontier: Frontier, slot: int, key: int, state: int) -> None:
    while slot > _ROOT:
        above = (slot >> 2) + 2
        entry = frontier.heap[unsigned(above)]
        if entry.key < key or (entry.key == key and not _wins_tie(frontier, state, entry.state)):
            break
        _put(frontier, slot, entry.key, entry.state)
        slot = above
    _put(frontier, slot, key, unsigned(state))


@inline
def _wins_tie(frontier: Frontier, state: int, rival: int) -> bool:
    return frontier.labels[state].estimate < frontier.labels[rival].estimate  # type: ignore[no-any-return]


@inline
def _put(frontier: Frontier, slot: int, key: int, state: int) -> None:
    entry = frontier.heap[unsigned(slot)]
    entry.key, entry.state = key, state
    frontier.labels[state].slot = slot
