"""uvicorn's supervisor, which keeps the workers running, with what a user should hear of it."""

import signal
import socket
import time
from collections.abc import Callable

import uvicorn
from uvicorn.supervisors import Multiprocess
from uvicorn.supervisors.multiprocess import SIGNALS

from routing.errors import ServiceError
from routing.support.progress import notice

GRACE_S = 1
"""For requests that are under way when the server is told to stop."""

_START_POLL_S = 0.05
_STOPPING_SIGNALS = "INT", "TERM", "BREAK", "HUP"


class Supervisor(Multiprocess):
    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, on_ready: Callable[[], None]
    ) -> None:
        usual = {number: signal.getsignal(number) for number in SIGNALS}
        super().__init__(config, [listener])
        # uvicorn takes them all, which would defeat nohup and the shell's job control.
        for number, name in SIGNALS.items():
            is_nohup = name == "HUP" and usual[number] == signal.SIG_IGN
            if is_nohup or name not in _STOPPING_SIGNALS:
                signal.signal(number, usual[number])
        self._on_ready, self._has_failed = on_ready, False

    def run(self) -> None:
        super().run()
        if self._has_failed:
            raise ServiceError("A worker could not start. If memory is short, try fewer --workers.")

    def init_processes(self) -> None:
        # They inherit this, so that Ctrl-C during their imports does not print a traceback each.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        super().init_processes()
        signal.signal(signal.SIGINT, handler)
        self._close_far_ends()
        while not self.should_exit.wait(_START_POLL_S):
            if all(own.is_ready(self.config.timeout_worker_healthcheck) for own in self.processes):
                return self._on_ready()
            self.handle_signals()
            if not self.should_exit.is_set() and any(
                own.exitcode is not None for own in self.processes
            ):
                self._has_failed = True
                self.should_exit.set()
        return None

    def keep_subprocess_alive(self) -> None:
        if self.should_exit.is_set():
            return
        before = list(self.processes)
        super().keep_subprocess_alive()
        self._has_failed = self.should_exit.is_set()
        self._close_far_ends()
        for old, new in zip(before, self.processes, strict=True):
            if new is not old:
                notice(f"Worker {old.pid} {_fate(old.exitcode)}. Worker {new.pid} replaces it.")

    def join_all(self) -> None:
        deadline_s = time.monotonic() + 2 * GRACE_S
        for process in self.processes:
            process.process.join(max(0, deadline_s - time.monotonic()))
            process.kill()  # harmless, because the cache is written under temporary names
        super().join_all()

    def handle_hup(self) -> None:
        """The terminal has closed."""
        self.should_exit.set()

    def _close_far_ends(self) -> None:
        """Or asking a worker that is just dying whether it lives would wait for the timeout."""
        for process in self.processes:
            process.child_conn.close()


def _fate(exit_code: int | None) -> str:
    if exit_code and exit_code < 0:
        return f"was ended by signal {-exit_code}"
    return f"ended with status {exit_code}"
