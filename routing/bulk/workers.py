"""Who runs the blocks of a job: this machine's threads, or a Dask cluster. The code is the same."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, TypeVar

from routing.engine.core import Engine
from routing.errors import InputError, RoutingError, quoted

Result = TypeVar("Result")

_BLOCKS_AHEAD_PER_THREAD = 2  # enough to keep every thread busy, and few enough to bound memory

_sent: "weakref.WeakKeyDictionary[Engine, tuple[Any, Any]]" = weakref.WeakKeyDictionary()
"""For each network, what of it was last sent to which cluster, and its future there."""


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
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


class Cluster(Threads):
    """Sends the network to each worker once. Blocks on a worker that dies are run again."""

    def __init__(self, engine: Engine, client: Any) -> None:
        if not hasattr(client, "scatter"):
            raise InputError(f"{quoted(client)} is not a dask.distributed.Client.")
        self._client = client
        self.thread_count = sum(client.nthreads().values())
        if not self.thread_count:
            raise InputError(
                "The Dask cluster has no workers. Start one with `dask worker ADDRESS`."
            )
        version = (client.id, *engine.prepared.parts)
        sent_version, future = _sent.get(engine, (None, None))
        if sent_version != version or future.status != "finished":
            future = self.share(engine)
            _sent[engine] = version, future
        self.engine = future

    def share(self, value: Any) -> Any:
        return self._client.scatter([value], broadcast=True, hash=False)[0]

    def map(
        self, task: Callable[..., Result], blocks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        from distributed import KilledWorker

        def submit(*arguments: Any) -> Any:
            return self._client.submit(*arguments, pure=False)

        try:
            yield from self._in_order(submit, task, blocks)
        except (CancelledError, KilledWorker, OSError) as error:
            raise RoutingError(
                f"The Dask cluster could not finish the job: {error}. Check its workers, and retry."
            ) from error


def workers_for(engine: Engine, client: Any) -> Threads:
    return Threads(engine) if client is None else Cluster(engine, client)
