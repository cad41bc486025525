"""Running the blocks of a query side by side: on this machine's threads, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, starmap
from threading import Event
from typing import Any, TypeVar

from routing.engine.context import QueryContext
from routing.errors import InputError, quoted
from routing.support.cancellation import raise_if_cancelled, run_cancellable, wait_unless_cancelled
from routing.support.threads import borrowed_threads, core_count

Result = TypeVar("Result")

# This is enough to keep every thread busy, and few enough to bound the memory of their results.
_BLOCKS_AHEAD_PER_THREAD = 2


class ThreadExecutor:
    """Runs blocks on threads, which is enough because kernels release the GIL."""

    def __init__(self) -> None:
        self.thread_count = core_count()

    def share(self, value: Any) -> Any:
        """Something to put in each block in place of a large value that all of them need."""
        return value

    def map(
        self, task: Callable[..., Result], context: QueryContext, blocks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """The results of `task(context, *block)`, in order."""
        raise_if_cancelled()
        blocks = iter(blocks)
        first_blocks = list(islice(blocks, self.thread_count + 1))
        if len(first_blocks) < 2:
            yield from (task(context, *block) for block in first_blocks)
            return
        has_ended = Event()
        with borrowed_threads(self.thread_count) as submit:
            start = partial(submit, run_cancellable, has_ended, task, context)
            try:
                if len(first_blocks) <= self.thread_count:
                    # Each block has a core. This thread takes one, which saves waking another.
                    futures = list(starmap(start, first_blocks[1:]))
                    yield task(context, *first_blocks[0])
                    yield from map(self._result, futures)
                else:
                    yield from self._in_order(starmap(start, chain(first_blocks, blocks)))
            finally:
                # After an error or a Ctrl-C, the blocks that are running stop at their next slice.
                has_ended.set()

    def _in_order(self, futures: Iterable[Any]) -> Iterator[Any]:
        """Their results. Each future is made only when a thread is about to be free for it."""
        pending: deque[Any] = deque()
        try:
            for future in futures:
                pending.append(future)
                if len(pending) > _BLOCKS_AHEAD_PER_THREAD * self.thread_count:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())
        finally:
            for future in pending:
                future.cancel()

    def _result(self, future: Any) -> Any:
        wait_unless_cancelled(future)
        return future.result()


def executor_for(client: Any) -> ThreadExecutor:
    """The executor for a query's keyword `client`: a Dask client, or None for this machine."""
    if client is None:
        return ThreadExecutor()
    if not hasattr(client, "register_plugin"):
        raise InputError(f"{quoted(client)} is not a dask.distributed.Client.")

    from routing.engine.cluster import ClusterExecutor

    return ClusterExecutor(client)


def ranges(count: int, size: int) -> list[range]:
    """The numbers below `count`, cut into ranges of at most this size."""
    return [range(count)[start : start + size] for start in range(0, count, size)]
