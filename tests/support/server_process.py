"""Fixtures that run the real `routing serve` on a free loopback port."""

import contextlib
import re
import signal
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from tests.support.requirements import skip_outside_ci

# A test's options come after these, and so override them.
_USUAL_OPTIONS = "--port", 0, "--workers", 1


class Server:
    """A running server. `url` has no slash at its end."""

    def __init__(self, *arguments):
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115  (`stop` closes it)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "routing", "serve", *map(str, (*_USUAL_OPTIONS, *arguments))],
            cwd=Path(__file__).parents[2],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self.output = None
        announced = re.search(r"http://\S+", self.process.stdout.readline())
        if not announced:
            raise RuntimeError(f"The server did not start:\n{self.stop()}")
        self.url = announced[0]

    def workers(self):
        """The worker processes that are alive, as `psutil.Process` objects."""
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if is_running(child) and _is_worker(child)]

    def log(self):
        """What the server has written to standard error so far."""
        return Path(self._log.name).read_text()

    def stop(self):
        """Press Ctrl-C. Returns all that the server wrote, except the line with its URL."""
        if self.output is None:
            self.process.send_signal(signal.SIGINT)
            try:
                printed = self.process.communicate(timeout=30)[0]
            finally:
                self.process.kill()
            with self._log:
                self._log.seek(0)
                self.output = printed + self._log.read()
        return self.output


def is_running(process):
    """Whether a process is alive. In a container, one that has ended may linger as a zombie."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _is_worker(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return "--multiprocessing-fork" in process.cmdline()


def wait_for(condition):
    """Call `condition` until it returns a true value, and return that. Fails after two minutes."""
    deadline_s = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "The condition never became true."
        time.sleep(0.05)
    return value


@pytest.fixture(scope="session")
def serve():
    """`serve(*options)` gives a `Server`. Tests that pass the same options share one."""
    if not all(map(find_spec, ("fastapi", "orjson", "uvicorn"))):
        skip_outside_ci("needs the server extra")
    servers = {}

    def shared_server(*arguments):
        if arguments not in servers or servers[arguments].output is not None:
            servers[arguments] = Server(*arguments)
        return servers[arguments]

    yield shared_server
    for output in [server.stop() for server in servers.values()]:
        assert "A request failed" not in output, output


@contextlib.contextmanager
def running_server(*arguments):
    """A `Server` that no other test shares, and that stops at the end of the `with` block."""
    server = Server(*arguments)
    try:
        yield server
    finally:
        server.stop()
