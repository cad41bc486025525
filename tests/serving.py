"""Fixtures that run the real `routing serve` on a free loopback port."""

import re
import signal
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest


class Server:
    """A running server. `url` has no slash at its end."""

    def __init__(self, *arguments):
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115  (`stop` closes it)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "routing", "serve", "--port", "0", *map(str, arguments)],
            cwd=Path(__file__).parents[1],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self.output = None
        announced = re.search(r"http://\S+", self.process.stdout.readline())
        if not announced:
            raise RuntimeError(f"The server did not start:\n{self.stop()}")
        self.url = announced[0]

    def stop(self):
        """Press Ctrl-C. Returns all that the server wrote, but for its URL."""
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


@pytest.fixture(scope="session")
def serve():
    """`serve(*options)` gives a `Server`. Tests that pass the same options share one."""
    from tests.conftest import skip_outside_ci

    if not all(map(find_spec, ("fastapi", "orjson", "uvicorn"))):
        skip_outside_ci("needs the server extra")
    servers = {}

    def running(*arguments):
        if arguments not in servers or servers[arguments].output is not None:
            servers[arguments] = Server(*arguments)
        return servers[arguments]

    yield running
    for output in [server.stop() for server in servers.values()]:
        assert "A request failed" not in output, output
