"""The memory of one search direction: a label for each state, and the priority queue.

A state is *unseen* until the search reaches it, *open* while it is in the queue, and *closed* once
it has left. The queue, which is also called the open list, is a 4-ary heap. Its root is slot 3, so
that four siblings share a cache line: the children of slot s begin at 4s - 8, and its parent is
s // 4 + 2. Of states with equal keys, the one with the smaller estimate leaves first.
"""

from typing import NamedTuple

import numpy as np

from routing.support.arrays import Array
from routing.support.jit import inline, signed, unsigned

LABEL = np.dtype([("cost", "i8"), ("estimate", "i8"), ("parent", "i4"), ("slot", "i4")])
"""What a search knows of a state: the textbook's g and h, and the state that it came from.

Only `slot` is valid while the state is unseen. Searches that have no heuristic may keep a value of
their own in `estimate`.
"""

_ENTRY = np.dtype([("key", "i8"), ("state", "u4")], align=True)

# A label's slot is its place in the heap, or one of these.
UNSEEN = 0
CLOSED = 1
_ROOT = 3

_NO_ENTRY = (1 << 63) - 1  # pads the heap, so that every parent has four children to compare
_HEAP_END, _REACHED_COUNT = 0, 1  # the entries of `Frontier.counts`


class Frontier(NamedTuple):
    """The labels and the queue of one search direction."""

    labels: Array
    """By state: its LABEL."""
    heap: Array
    """By slot: an open state and its key."""
    reached: Array
    """The states that have a label, in the order in which they got it."""
    counts: Array
    """The first free slot of the heap, and the number of states in `reached`."""

    @classmethod
    def of_size(cls, state_count: int) -> "Frontier":
        """A frontier for a graph with so many states. Each search must `clear` it first."""
        return cls(
            np.zeros(state_count, LABEL),
            np.empty(state_count + _ROOT + 8, _ENTRY),
            np.empty(state_count, np.uint32),
            np.zeros(2, np.uint32),
        )

    @property
    def reached_states(self) -> Array:
        """The part of `reached` that the last search filled."""
        return self.reached[: self.counts[_REACHED_COUNT]]


@inline
def clear(frontier: Frontier) -> None:
    """Make every state unseen. It takes time only for those that the last search reached."""
    for index in range(reached_count(frontier)):
        frontier.labels[frontier.reached[index]].slot = UNSEEN
    frontier.counts[_REACHED_COUNT] = 0
    empty_heap(frontier)


@inline
def empty_heap(frontier: Frontier) -> None:
    """Reset a heap whose memory may have served for something else. No state may be open."""
    frontier.counts[_HEAP_END] = _ROOT
    for slot in range(_ROOT, _ROOT + 4):
        frontier.heap[slot].key = _NO_ENTRY


@inline
def reached_count(frontier: Frontier) -> int:
    return signed(frontier.counts[_REACHED_COUNT])


@inline
def open_count(frontier: Frontier) -> int:
    return signed(frontier.counts[_HEAP_END]) - _ROOT


@inline
def open_state(frontier: Frontier, index: int) -> int:
    """One of the open states, by an index below `open_count`. They are in no particular order."""
    return signed(frontier.heap[_ROOT + index].state)


@inline
def least_key(frontier: Frontier) -> int:
    """The key of the state that `pop` would return. If none is open, it is above every key."""
    return frontier.heap[_ROOT].key  # type: ignore[no-any-return]


@inline
def reach(frontier: Frontier, state: int) -> None:
    """Mark an unseen state as reached. It counts as closed until `push` opens it."""
    frontier.reached[frontier.counts[_REACHED_COUNT]] = state
    frontier.counts[_REACHED_COUNT] += 1
    frontier.labels[state].slot = CLOSED


@inline
def push(frontier: Frontier, state: int, key: int) -> None:
    """Open a state that has been reached, or lower its key."""
    slot = signed(frontier.labels[state].slot)
    if slot == CLOSED:
        slot = signed(frontier.counts[_HEAP_END])
        frontier.counts[_HEAP_END] += 1
        frontier.heap[slot + 4].key = _NO_ENTRY
    _sift_up(frontier, slot, key, state)


@inline
def pop(frontier: Frontier) -> int:
    """Close the open state with the least key, and return it."""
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
    """Close the open state with the greatest key, and return it."""
    heap, last = frontier.heap, open_count(frontier) + _ROOT - 1
    worst = last
    for slot in range((last >> 2) + 3, last):  # The greatest key is at a leaf.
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
    """Shorten the heap by one entry. Returns that entry's slot, key and state."""
    frontier.counts[_HEAP_END] -= 1
    end = frontier.counts[_HEAP_END]
    key, state = frontier.heap[end].key, frontier.heap[end].state
    frontier.heap[end].key = _NO_ENTRY
    return signed(end), key, signed(state)


@inline
def _least_sibling(frontier: Frontier, first: int) -> int:
    """Which of the four slots from `first` on holds the state that should leave first."""
    heap = frontier.heap
    a, b = heap[unsigned(first)].key, heap[unsigned(first + 1)].key
    c, d = heap[unsigned(first + 2)].key, heap[unsigned(first + 3)].key
    left, right = min(a, b), min(c, d)
    # Comparisons are added and joined by `|`, since branches on them could not be predicted.
    best = first + 2 + (d < c) if right < left else first + (b < a)
    least = min(left, right)
    is_tied = (left == right) | (max(a, b) == least) | (max(c, d) == least)
    if is_tied:
        for slot in range(first, first + 4):
            if heap[slot].key == least and _wins_tie(frontier, heap[slot].state, heap[best].state):
                best = slot
    return best  # type: ignore[no-any-return]


@inline
def _sift_up(frontier: Frontier, slot: int, key: int, state: int) -> None:
    """Put an entry into `slot`, or as far above it as its key belongs."""
    while slot > _ROOT:
        parent_slot = (slot >> 2) + 2
        entry = frontier.heap[unsigned(parent_slot)]
        if entry.key < key or (entry.key == key and not _wins_tie(frontier, state, entry.state)):
            break
        _put(frontier, slot, entry.key, entry.state)
        slot = parent_slot
    _put(frontier, slot, key, unsigned(state))


@inline
def _wins_tie(frontier: Frontier, state: int, rival: int) -> bool:
    return frontier.labels[state].estimate < frontier.labels[rival].estimate  # type: ignore[no-any-return]


@inline
def _put(frontier: Frontier, slot: int, key: int, state: int) -> None:
    entry = frontier.heap[unsigned(slot)]
    entry.key, entry.state = key, state
    frontier.labels[state].slot = slot
