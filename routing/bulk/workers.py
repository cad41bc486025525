"""Who runs the blocks of a job: this machine's threads, or a Dask cluster. The code is the same."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from routing.engine.core import Engine
from routing.errors import InputError, quoted

Result = TypeVar("Result")

_BLOCKS_AHEAD_PER_THREAD = 2  # enough to keep every thread busy, and few enough to bound memory


class Threads:
    def __init__(self, engine: Engine) -> None:
        self.engine: Any = engine
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        self.thread_count = len(cores) if cores else os.cpu_count() or 1

    def share(self, value: Any) -> Any:
        """Stands for a large value that many blocks need."""
        return value

    def map(
        self, task: Callable[..., Result], blocks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """The results of `task(engine, *block)`, in order."""
        blocks = list(blocks)
        if len(blocks) == 1:
            yield task(self.engine, *blocks[0])
            return
        with ThreadPoolExecutor(self.thread_count) as pool:
            yield from self._in_order(pool.submit, task, blocks)

    def _in_order(
        self, submit: Callable[..., Any], task: Callable[..., Result], blocks: Iterable[Any]
    ) -> Iterator[Result]:
        pending: deque[Any] = deque()
        try:
            for block in blocks:
                pending.append(submit(task, self.engine, *block))
                if len(pending) > _BLOCKS_AHEAD_PER_THREAD * self.thread_count:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())
        finally:
            for future in pending:
                future.cancel()

    def _result(self, future: Any) -> Any:
        return future.result()


def workers_for(engine: Engine, client: Any) -> Threads:
    if client is None:
        return Threads(engine)
    if not hasattr(client, "register_plugin"):
        raise InputError(f"{quoted(client)} is not a dask.distributed.Client.")

    from routing.bulk.cluster import Cluster

    return Cluster(engine, client)


@contextmanager
def connected(scheduler: str | None) -> Iterator[Any]:
    """A client of the Dask scheduler at this address, or None if there is no address."""
    if scheduler is None:
        yield None
        return
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Run: pip install 'osm-routing[cluster]'")

    from routing.bulk.cluster import connect

    with connect(scheduler) as client:
        yield client
