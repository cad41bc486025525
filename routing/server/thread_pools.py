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

client: ContextVar[Receive | None] = ContextVar("client", default=None)
"""Tells when the sender of the current request hangs up. None in work that requests share."""


class Lane:
    """A few threads with a queue of bounded length."""

    def __init__(self, name: str, thread_count: int) -> None:
        self._threads = ThreadPoolExecutor(thread_count, name)
        self._most_jobs = thread_count + MAX_WAITING_JOBS
        self.jobs: set[Future[Any]] = set()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """The work is dropped if the `client` leaves. Any body must have been read before."""
        if len(self.jobs) >= self._most_jobs:
            raise RefusalError("busy", "The server has too much to do. Try again shortly.", 429)
        abandoned = threading.Event()
        job = self._threads.submit(run_cancellable, abandoned, work, *arguments)
        self.jobs.add(job)
        job.add_done_callback(self.jobs.discard)
        result = asyncio.wrap_future(job)
        if (receive := client.get()) is None:
            return await result

        departure: asyncio.Future[Any] = asyncio.create_task(_departure(receive))
        try:
            await asyncio.wait([result, departure], return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise RefusalError("client_left", "The client has hung up.", 499)
            return result.result()
        finally:
            departure.cancel()
            result.cancel()  # if it is still in the queue
            abandoned.set()  # if it is under way


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Lanes:
    """Each kind of work has its own queue, so that a short job never waits for a long one."""

    def __init__(self) -> None:
        # Every thread at work holds scratch memory in proportion to the network, so there are few.
        self.short = Lane("short", 2)
        self.long = Lane("long", min(8, max(2, core_count())))
        self.loading = Lane("loading", 1)
