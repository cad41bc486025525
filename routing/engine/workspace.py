"""One thread's memory for queries on a network."""

from collections.abc import Callable
from typing import Any

import numpy as np

from routing.engine.methods import SearchMethod
from routing.engine.scratch import ANSWER, Scratch
from routing.network.model import Network
from routing.network.segment_grid import SegmentGrid
from routing.network.shapes import STRETCH
from routing.network.spatial import SNAP, new_tree_stack
from routing.search.graph import SEED
from routing.search.workspace import Workspace
from routing.support.arrays import Array
from routing.support.jit import pinned, specialized

MAX_TRIPS_PER_BATCH = 2048

_INITIAL_STRETCHES = 1 << 14
_ARCS_PER_STRETCH = 8  # Unpacking a hierarchy's shortcuts needs several times a path's length.
_POINTS_PER_STRETCH = 4


class QueryWorkspace:
    """Owns a `Scratch`. One thread borrows it at a time: `with engine.workspace() as workspace`."""

    def __init__(self, network: Network, grid: SegmentGrid, pool: list["QueryWorkspace"]) -> None:
        self._pool = pool
        self.route_kernels: dict[str, Callable[..., int]] = {}
        """By `SearchMethod.kernel_key`, the kernel for one route, specialized for this memory."""
        self.alternatives_memory: Any = None
        """What `Router.alternatives` needs beside the scratch, once it has been called."""
        self._fixed_fields = (
            network,
            grid,
            Workspace.of_size(network.turns.state_count),
            new_tree_stack(network.tree),
            np.zeros(network.max_seeds + 1, SEED),
            np.zeros(network.max_seeds + 1, SEED),
            np.zeros((MAX_TRIPS_PER_BATCH, 2), SNAP),
            np.zeros(MAX_TRIPS_PER_BATCH, ANSWER),
        )
        self._allocate_path(_INITIAL_STRETCHES)
        # NumPy takes microseconds to copy a record, so a single route moves its records as bytes.
        self.end_bytes = as_bytes(self.scratch.ends[0]).data
        self.answer_bytes = as_bytes(self.scratch.answers).data

    def __enter__(self) -> "QueryWorkspace":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        """Return it to the pool. One that is never returned is simply made again."""
        self._pool.append(self)

    def specialize(
        self, kernel: Callable[..., int], method: SearchMethod, *examples: Any
    ) -> Callable[..., int]:
        """Add to `route_kernels` a kernel that takes the scratch, a setup and such arguments."""
        code = specialized(kernel, self.scratch, method.setup, *examples)
        self.route_kernels[method.kernel_key] = code
        return code

    def grow(self) -> None:
        """Replace `scratch` by one that holds a longer path. The ends and the seeds are kept."""
        self._allocate_path(4 * len(self.scratch.stretches))

    def _allocate_path(self, stretch_count: int) -> None:
        arcs = np.zeros(_ARCS_PER_STRETCH * stretch_count, np.int32)
        stretches = np.zeros(stretch_count, STRETCH)
        self.points = np.zeros((_POINTS_PER_STRETCH * stretch_count, 2))
        self.stretch_bytes = as_bytes(stretches).data
        self.scratch = pinned(Scratch(*self._fixed_fields, arcs, stretches, self.points))


def as_bytes(records: Array) -> Array:
    """A flat view of some records' bytes, which NumPy copies ten times faster than the records."""
    return records.reshape(-1).view(np.uint8)


def collect_seeds(write: Callable[[Array], int], expected_count: int) -> Array:
    """The SEED records that a kernel writes, when their number is not known beforehand.

    `write` fills as much of an array as it can, and returns how many records it has in all.
    """
    seeds = np.empty(expected_count, SEED)
    if (count := write(seeds)) > len(seeds):
        seeds = np.empty(count, SEED)
        write(seeds)
    return seeds[:count]
