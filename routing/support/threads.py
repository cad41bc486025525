"""Running kernels side by side. They release the GIL, so threads are enough."""

import contextlib
import functools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")

_idle_pools: dict[int, list[ThreadPoolExecutor]] = {}
"""By their number of threads. Starting a thread takes as long as a small query does."""

if hasattr(os, "register_at_fork"):  # A forked process has none of its parent's threads.
    os.register_at_fork(after_in_child=_idle_pools.clear)


def core_count() -> int:
    """How many cores this process may use, by its affinity and its container's quota."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    count = len(cores) if cores else os.cpu_count() or 1
    return min(count, _quota_in_cores(_CONTAINER_QUOTA) or count)


@contextlib.contextmanager
def borrowed_threads(count: int) -> Iterator[Callable[..., Future[Any]]]:
    """Yield the `submit` of a pool that nobody else uses meanwhile. So tasks may borrow too.

    At the end, tasks that have not begun are cancelled, and the others are waited for.
    """
    idle_pools = _idle_pools.setdefault(count, [])
    try:
        pool = idle_pools.pop()
    except IndexError:
        pool = ThreadPoolExecutor(count)
    futures: list[Future[Any]] = []

    def submit(task: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # Finished tasks are let go of, since their results may be large.
        futures[:] = [future for future in futures if not future.done()]
        futures.append(pool.submit(task, *arguments))
        return futures[-1]

    try:
        yield submit
    finally:
        wait([future for future in futures if not future.cancel()])
        idle_pools.append(pool)


def in_parallel(task: Callable[..., Result], blocks: Sequence[tuple[Any, ...]]) -> list[Result]:
    """Run `task(*block)` for each block on several threads, and return the results in order."""
    if len(blocks) < 2:
        return [task(*block) for block in blocks]
    thread_count = core_count()
    with borrowed_threads(thread_count) as submit:
        if len(blocks) > thread_count:
            return [future.result() for future in [submit(task, *block) for block in blocks]]
        # Each block has a core. This thread takes one itself, which saves waking another.
        futures = [submit(task, *block) for block in blocks[1:]]
        results = [task(*blocks[0])]
        for block, future in zip(blocks[1:], futures, strict=True):
            # A virtual machine may not wake an idle core until this one rests, so a block that
            # has not begun by now is done here too.
            results.append(task(*block) if future.cancel() else future.result())
        return results


@functools.cache
def _quota_in_cores(quota_file: Path) -> int | None:
    """None if no container sets a quota."""
    with contextlib.suppress(OSError, ValueError):
        quota_us, period_us = map(int, quota_file.read_text().split())
        return math.ceil(quota_us / period_us)
    return None
