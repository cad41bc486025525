"""The supervisor: it starts the workers, replaces any that dies or freezes, and stops them all.

It has a pipe to each worker. The worker sends a heartbeat through it every second, which says
whether it is ready for requests. The supervisor sends nothing, and closes its end to make the
worker stop. So the workers also stop if the supervisor is killed.
"""

import contextlib
import multiprocessing
import signal
import time
from collections.abc import Callable

from routing.errors import ServiceError
from routing.server.processes.worker import GRACE_S, WorkerSettings, run_worker
from routing.support.progress import notice

_POLL_S = 0.1
_FROZEN_AFTER_S = 30


class _WorkerProcess:
    """A worker as the supervisor sees it. Making one starts it."""

    def __init__(self, settings: WorkerSettings) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, workers_end = context.Pipe()
        self.process = context.Process(target=run_worker, args=(settings, workers_end))
        self.is_ready = False
        # Silence is counted in polls and not by the clock. Otherwise every worker would seem
        # frozen after the whole server had been suspended with Ctrl-Z.
        self._silent_polls = 0

        # The worker inherits this, so that Ctrl-C during its imports prints no traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
            workers_end.close()

    def read_heartbeats(self) -> None:
        self._silent_polls += 1
        with contextlib.suppress(EOFError, OSError):  # The worker has ended.
            while self.pipe.poll():
                self.is_ready |= self.pipe.recv()
                self._silent_polls = 0

    @property
    def is_frozen(self) -> bool:
        return self._silent_polls * _POLL_S > _FROZEN_AFTER_S

    def kill(self) -> int:
        """End the process if it still runs, and return its exit code.

        That damages no file, because the cache is written under temporary names.
        """
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return self.process.exitcode or 0


class Supervisor:
    """Keeps a number of workers running, until a signal tells it to stop."""

    def __init__(self, settings: WorkerSettings, worker_count: int) -> None:
        self._settings, self._worker_count = settings, worker_count
        self._workers: list[_WorkerProcess] = []
        self._should_stop = False

    def run(self, on_ready: Callable[[], None]) -> None:
        """Supervise, in the main thread. `on_ready` is called once every worker can answer.

        Raises:
            ServiceError: A worker could not start.
        """
        for number in _stopping_signals():
            signal.signal(number, self._request_stop)
        try:
            for _ in range(self._worker_count):
                self._workers.append(_WorkerProcess(self._settings))
            self._wait_until_ready(on_ready)
            while self._poll():
                self._replace_failed_workers()
        finally:
            self._stop_workers()

    def _request_stop(self, *_: object) -> None:
        self._should_stop = True

    def _poll(self) -> bool:
        """Wait a moment, read the heartbeats, and return whether the server should go on."""
        time.sleep(_POLL_S)
        for worker in self._workers:
            worker.read_heartbeats()
        return not self._should_stop

    def _wait_until_ready(self, on_ready: Callable[[], None]) -> None:
        while self._poll():
            if all(worker.is_ready for worker in self._workers):
                on_ready()
                return
            if not all(worker.process.is_alive() for worker in self._workers):
                raise _start_failure()

    def _replace_failed_workers(self) -> None:
        for position, worker in enumerate(self._workers):
            if worker.process.is_alive() and not worker.is_frozen:
                continue
            exit_code = worker.kill()
            if exit_code > 0 and not worker.is_ready:
                raise _start_failure()  # The next one would fail in the same way.
            replacement = self._workers[position] = _WorkerProcess(self._settings)
            if exit_code < 0:
                fate = f"was ended by signal {-exit_code}"
            else:
                fate = f"ended with status {exit_code}"
            notice(
                f"Worker {worker.process.pid} {fate}. Worker {replacement.process.pid} replaces it."
            )

    def _stop_workers(self) -> None:
        for worker in self._workers:
            worker.pipe.close()
        deadline_s = time.monotonic() + 2 * GRACE_S
        for worker in self._workers:
            if worker.is_ready:  # Any other has no requests to finish.
                worker.process.join(max(0, deadline_s - time.monotonic()))
            worker.kill()


def _stopping_signals() -> list[signal.Signals]:
    """Ctrl-C, a plain `kill`, Ctrl-Break on Windows, and the closing of the terminal."""
    names = "SIGINT", "SIGTERM", "SIGBREAK"
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    # Under nohup, SIGHUP is ignored from the start, and must stay so.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    return numbers


def _start_failure() -> ServiceError:
    return ServiceError("A worker could not start.", "If memory is short, try fewer --workers.")
