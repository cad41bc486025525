"""Threads for the work that would hold up the event loop."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from routing.server.limits import MAX_WAITING_JOBS
from routing.server.replies import RefusalError

Result = TypeVar("Result")


class Lane:
    """A few threads with a queue of bounded length."""

    def __init__(self, name: str, thread_count: int) -> None:
        self._threads = ThreadPoolExecutor(thread_count, name)
        self._most_jobs = thread_count + MAX_WAITING_JOBS
        self.jobs: set[Future[Any]] = set()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if len(self.jobs) >= self._most_jobs:
            raise RefusalError("busy", "The server has too much to do. Try again shortly.", 429)
        job = self._threads.submit(work, *arguments)
        self.jobs.add(job)
        job.add_done_callback(self.jobs.discard)
        return await asyncio.wrap_future(job)


class Lanes:
    """Each kind of work has its own queue, so that a short job never waits for a long one."""

    def __init__(self) -> None:
        # Every thread at work holds scratch memory in proportion to the network, so there are few.
        self.short = Lane("short", 2)
        self.long = Lane("long", min(8, max(2, os.cpu_count() or 1)))
        self.loading = Lane("loading", 1)

    @property
    def is_busy(self) -> bool:
        return any(lane.jobs for lane in (self.short, self.long, self.loading))
