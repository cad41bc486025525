"""Running the blocks of a job on this machine's threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain, islice
from typing import Any, TypeVar

from routing.engine.context import QueryContext
from routing.support.cancellation import raise_if_cancelled
from routing.support.threads import core_count

Result = TypeVar("Result")

_BLOCKS_AHEAD_PER_THREAD = 2  # enough to keep every thread busy, and few enough to bound memory


class ThreadExecutor:
    def __init__(self) -> None:
        self.thread_count = core_count()

    def share(self, value: Any) -> Any:
        """Stands for a large value that many blocks need."""
        return value

    def map(
        self, task: Callable[..., Result], context: QueryContext, blocks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """The results of `task(context, *block)`, in order."""
        raise_if_cancelled()
        blocks = iter(blocks)
        first = list(islice(blocks, 2))
        if len(first) < 2:
            yield from (task(context, *block) for block in first)
            return
        with ThreadPoolExecutor(self.thread_count) as pool:
            # With the caller's context, so that a block also hears when the job is abandoned.
            yield from self._in_order(
                pool.submit(copy_context().run, task, context, *block)
                for block in chain(first, blocks)
            )

    def _in_order(self, futures: Iterable[Any]) -> Iterator[Any]:
        """Each future is made only when there is a thread about to be free for it."""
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
        raise_if_cancelled()
        return future.result()
