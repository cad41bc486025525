"""Running kernels side by side. They release the GIL, so threads are enough."""

import contextlib
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def core_count() -> int:
    """How many cores this process may use, by its affinity and its container's quota."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    count = len(cores) if cores else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # Then no container sets a quota.
        quota_us, period_us = map(int, _CONTAINER_QUOTA.read_text().split())
        count = min(count, math.ceil(quota_us / period_us))
    return count


def in_parallel(task: Callable[..., Result], blocks: Sequence[tuple[Any, ...]]) -> list[Result]:
    """Run `task(*block)` for each block on a pool of threads, and return the results in order."""
    if len(blocks) < 2:
        return [task(*block) for block in blocks]
    with ThreadPoolExecutor(core_count()) as pool:
        return list(pool.map(task, *zip(*blocks, strict=True)))
