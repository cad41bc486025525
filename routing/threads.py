"""Running kernels side by side. They release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")


def core_count() -> int:
    """How many this process may use."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(cores) if cores else os.cpu_count() or 1


def in_parallel(task: Callable[..., Result], blocks: Sequence[tuple[Any, ...]]) -> list[Result]:
    """The results of `task(*block)`, in order."""
    if len(blocks) < 2:
        return [task(*block) for block in blocks]
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(task, *zip(*blocks, strict=True)))
