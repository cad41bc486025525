"""Threads for the work that would hold up the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any, TypeVar

from starlette.types import Receive

from routing.server.limits import MAX_WAITING_JOBS
from routing.server.replies import RefusalError
from routing.support.cancellation import run_cancellable
from routing.support.threads import core_count

Result = TypeVar("Result")

current_receive: ContextVar[Receive | None] = ContextVar("current_receive", default=None)
"""The ASGI `receive` of the current request, which tells when its client hangs up.

It is None in work that several requests share.
"""


class ThreadPool:
    """A few threads with a queue of bounded length."""

    def __init__(self, name: str, thread_count: int) -> None:
        self._threads = ThreadPoolExecutor(thread_count, name)
        self._max_jobs = thread_count + MAX_WAITING_JOBS
        self.jobs: set[Future[Any]] = set()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Call `work` in a thread, and return its result. It is given up if the client hangs up.

        Watching for that uses up the request's messages, so any body must have been read before.
        """
        if len(self.jobs) >= self._max_jobs:
            raise RefusalError(
                "busy", "The server has too much to do.", "Try again shortly.", status=429
            )
        abandoned = threading.Event()
        job = self._threads.submit(run_cancellable, abandoned, work, *arguments)
        self.jobs.add(job)
        job.add_done_callback(self.jobs.discard)
        result = asyncio.wrap_future(job)
        receive = current_receive.get()
        if receive is None:
            return await result

        hang_up: asyncio.Future[Any] = asyncio.create_task(_wait_for_hang_up(receive))
        try:
            await asyncio.wait([result, hang_up], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise RefusalError("client_left", "The client has hung up.", status=499)
            return result.result()
        finally:
            hang_up.cancel()
            result.cancel()  # This drops a job that is still in the queue.
            abandoned.set()  # This stops a job that is under way, at its next slice.


async def _wait_for_hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class ThreadPools:
    """A pool for each kind of work, so that a short job never waits for a long one."""

    def __init__(self) -> None:
        # Every thread at work holds scratch memory in proportion to the network, so there are few.
        self.short = ThreadPool("short", 2)
        self.long = ThreadPool("long", min(8, max(2, core_count())))
        self.loading = ThreadPool("loading", 1)
