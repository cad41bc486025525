"""A worker process: it loads the network, and runs uvicorn on the application."""

import contextlib
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple

import uvicorn
from starlette.types import ASGIApp

from routing.errors import RoutingError
from routing.server.osrm import warm_up
from routing.server.processes.ports import SharedPort
from routing.server.processes.write_batching import BatchingProtocol
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools
from routing.support.progress import logger

GRACE_S = 1
"""How long requests that are under way may go on once the server is told to stop."""

_HEARTBEAT_S = 1
# An event loop that was held up closes its idle connections before it reads the requests that have
# come on them since. So this is longer than a worker can be frozen without being replaced.
_KEEP_ALIVE_S = 75
# While another thread runs Python, the event loop waits this long for the GIL after each kernel.
_GIL_SWITCH_INTERVAL_S = 0.0005


class WorkerSettings(NamedTuple):
    """All that a worker needs. It is pickled for each new process."""

    source: RouterSource
    port: SharedPort
    is_local: bool
    """Whether the server listens on a loopback address."""
    origins: Sequence[str]
    """The web sites that may use the API."""


def run_worker(settings: WorkerSettings, supervisor: Connection) -> None:
    """The main function of a worker. `supervisor` is its end of the pipe to that process."""
    # When the terminal closes, the supervisor stops the workers in good order.
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    logger.setLevel(logging.ERROR)  # Notices quote locations, and nobody awaits a progress bar.
    heartbeat = _Heartbeat(supervisor)
    threading.Thread(target=_stop_with_supervisor, args=(heartbeat, settings), daemon=True).start()

    config = uvicorn.Config(
        _load_application(settings),
        http=BatchingProtocol,
        interface="asgi3",
        lifespan="off",
        ws="none",
        access_log=False,  # URLs hold addresses.
        log_config=None,
        log_level=logging.CRITICAL,
        proxy_headers=False,
        server_header=False,
        date_header=False,  # Each header costs time in every reply.
        timeout_keep_alive=_KEEP_ALIVE_S,
        timeout_graceful_shutdown=GRACE_S,
    )
    listener = settings.port.listen()  # From now on, connections wait until uvicorn takes them.
    heartbeat.report_ready()
    uvicorn.Server(config).run(sockets=[listener])


def _load_application(settings: WorkerSettings) -> ASGIApp:
    from routing.server.app import create_app  # The supervisor has no use for FastAPI.

    pools = ThreadPools()
    try:
        routers = Routers(settings.source, pools.loading, warm_up)
    except (RoutingError, OSError, MemoryError) as error:
        logger.error("Worker %d cannot load the network: %s", os.getpid(), error)
        sys.exit(1)
    app = create_app(routers, pools, settings.is_local, settings.origins)
    sys.setswitchinterval(_GIL_SWITCH_INTERVAL_S)
    gc.freeze()  # Otherwise every full collection would walk all of numba's objects.
    # Frozen objects in a cycle are never freed, and an edition must be once the next one comes.
    routers.reopen_changes()
    return app


class _Heartbeat:
    """Tells the supervisor that this process is alive, and whether it is ready for requests."""

    def __init__(self, supervisor: Connection) -> None:
        self._supervisor = supervisor
        self._sending = threading.Lock()
        self._is_ready = False

    def report_ready(self) -> None:
        self._is_ready = True
        self._send()

    def run_until_pipe_closes(self) -> None:
        self._send()
        with contextlib.suppress(OSError):  # On Windows, polling a closed pipe raises.
            while not self._supervisor.poll(_HEARTBEAT_S):
                self._send()

    def _send(self) -> None:
        with self._sending, contextlib.suppress(OSError):
            self._supervisor.send(self._is_ready)


def _stop_with_supervisor(heartbeat: _Heartbeat, settings: WorkerSettings) -> None:
    heartbeat.run_until_pipe_closes()
    if settings.source.editions:
        settings.source.editions.remove()  # A supervisor that was killed could not do this.
    signal.raise_signal(signal.SIGTERM)  # uvicorn takes it as the request for a graceful stop.
