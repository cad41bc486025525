"""Running the application: what the supervisor does once, and what each worker then does."""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE

from routing.errors import RoutingError
from routing.profiles.profile import Profile
from routing.router import Router
from routing.server import ports
from routing.server.guard import checked_origin, is_loopback
from routing.server.handover import Editions, Origin
from routing.server.osrm import warm_up
from routing.server.protocol import Protocol
from routing.server.reloading import ChangeFiles, Reloader
from routing.server.routers import Routers, Source
from routing.server.supervisor import GRACE_S, Supervisor
from routing.server.thread_pools import Lanes
from routing.support.memory import usable_bytes
from routing.support.progress import logger, notice
from routing.support.threads import core_count

# The event loop waits this long for the GIL after each kernel, while a thread runs Python.
_GIL_TURN_S = 0.0005
_HUNG_AFTER_S = 30
_WORKERS_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": 1,  # or each would start a thread for each core, and use none
    # Left to itself, glibc comes to keep the freed arrays of large tables, in every thread.
    "MALLOC_MMAP_THRESHOLD_": 1 << 20,
    "MALLOC_TRIM_THRESHOLD_": 4 << 20,
}

# A worker's own memory once it has used every service: libraries, and scratch for its searches.
_WORKER_BYTES, _WORKER_BYTES_PER_STATE = 300_000_000, 200
_WORKERS_SHARE_OF_MEMORY = 0.5
_MOST_WORKERS_FOR_SAMPLE = 2


class Offer(NamedTuple):
    """What the user asked to have served."""

    load: Callable[[], Router]
    """Without the changes."""
    profile: str | Profile | None
    metric: str | None
    profiles: tuple[str, ...]
    """Those that the data also serves."""
    example: tuple[str, str] | None
    """Two addresses to try, if the data is the sample."""
    changes: ChangeFiles | None


def serve(
    offer: Offer,
    host: str,
    port: int | None,
    origins: Sequence[str],
    worker_count: int | None,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. `announce` is given the URL once requests can be answered."""
    origins = [checked_origin(origin) for origin in origins]
    with contextlib.ExitStack() as stack:
        bound = stack.enter_context(ports.reserved(host, port))  # first: loading can take minutes
        is_local = is_loopback(bound.getsockname()[0])
        if not is_local:
            notice("Anyone who can reach this machine can use the server: it has no login.")
        source, state_count = _build(offer, stack)
        worker_count = worker_count or usual_worker_count(state_count, bool(offer.example))
        for name, value in _WORKERS_ENVIRONMENT.items():
            os.environ.setdefault(name, str(value))
        config = uvicorn.Config(
            _Worker(source, is_local, origins),
            factory=True,
            workers=worker_count,
            http=Protocol,
            interface="asgi3",
            lifespan="off",
            ws="none",
            access_log=False,  # URLs hold addresses
            log_config=None,
            log_level=logging.CRITICAL,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_S,
            timeout_worker_healthcheck=_HUNG_AFTER_S,
        )
        listener = ports.for_workers(bound, worker_count)
        Supervisor(config, listener, lambda: announce(ports.url_of(bound))).run()


def usual_worker_count(state_count: int, is_sample: bool) -> int:
    """One for each core, as far as they fit."""
    wanted = min(core_count(), _MOST_WORKERS_FOR_SAMPLE) if is_sample else core_count()
    each_bytes = _WORKER_BYTES + _WORKER_BYTES_PER_STATE * state_count
    fitting = max(1, int(_WORKERS_SHARE_OF_MEMORY * usable_bytes() / each_bytes))
    if fitting < wanted:
        notice(f"Using {fitting} of {wanted} cores, to spare memory. --workers sets another count.")
    return min(wanted, fitting)


def _build(offer: Offer, stack: contextlib.ExitStack) -> tuple[Source, int]:
    """Build and compile all that a worker needs to start. Also gives the number of states."""
    reading = offer.changes and offer.changes.read()
    router, editions = offer.load(), None
    if offer.changes and reading:
        editions, stopping = Editions(), threading.Event()
        stack.callback(editions.remove)
        stack.callback(stopping.set)
        reloader = Reloader(offer.changes, router, editions)
        reloader.publish(reading)
        threading.Thread(target=reloader.watch, args=[stopping], daemon=True).start()
    Routers(Source(lambda: router, editions=editions), Lanes().loading, warm_up)
    if router.geocodes_online:
        from routing.io.downloads import nominatim

        nominatim.credit_once()  # here, since workers give no notices
    origin = Origin.of(router, offer.profile, offer.metric)
    source = Source(origin.load, offer.profiles, offer.example, editions)
    return source, router.network.turns.state_count


@dataclass(frozen=True)
class _Worker:
    """Is sent to each worker process, where uvicorn calls it for the application."""

    source: Source
    is_local: bool
    origins: Sequence[str]

    def __call__(self) -> ASGIApp:
        from routing.server.app import create_app  # the supervisor has no use for FastAPI

        logger.setLevel(logging.ERROR)  # notices quote locations, and no one awaits a progress bar
        threading.Thread(target=self._stop_with_supervisor, daemon=True).start()
        lanes = Lanes()
        try:
            routers = Routers(self.source, lanes.loading, warm_up)
        except (RoutingError, OSError, MemoryError) as error:
            logger.error("Worker %d cannot load the network: %s", os.getpid(), error)
            sys.exit(STARTUP_FAILURE)  # so that it is not started again and again
        app = create_app(routers, lanes, self.is_local, self.origins)
        sys.setswitchinterval(_GIL_TURN_S)
        gc.freeze()  # or every full collection would walk all of numba's objects
        routers.reopen_changes()  # those that were frozen could never be freed once in a cycle
        return app

    def _stop_with_supervisor(self) -> None:
        """In case that is killed, and can neither stop its workers nor tidy up."""
        supervisor = multiprocessing.parent_process()
        assert supervisor
        supervisor.join()
        if self.source.editions:
            self.source.editions.remove()
        signal.raise_signal(signal.SIGTERM)
