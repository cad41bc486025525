"""Starting the server: what is done once, before there are any workers."""

import contextlib
import os
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from routing.profiles.profile import Profile
from routing.router import Router
from routing.server.guard import checked_origin, is_loopback
from routing.server.osrm import warm_up
from routing.server.processes import ports
from routing.server.processes.editions import Editions, RouterRecipe
from routing.server.processes.reloading import ChangeFiles, Reloader
from routing.server.processes.supervisor import Supervisor
from routing.server.processes.worker import WorkerSettings
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools
from routing.support.memory import usable_bytes
from routing.support.progress import notice
from routing.support.threads import core_count

_WORKERS_ENVIRONMENT = {
    # Otherwise each worker would start a thread for each core, and use none of them.
    "OPENBLAS_NUM_THREADS": 1,
    # Left to itself, glibc comes to keep the freed arrays of large tables, in every thread.
    "MALLOC_MMAP_THRESHOLD_": 1 << 20,
    "MALLOC_TRIM_THRESHOLD_": 4 << 20,
}

# A worker's private memory once it has used every service: its libraries, and the scratch arrays
# of its searches, which grow with the network.
_WORKER_BYTES = 300_000_000
_WORKER_BYTES_PER_STATE = 200
_WORKERS_SHARE_OF_MEMORY = 0.5
_MAX_WORKERS_FOR_SAMPLE = 2


class ServedData(NamedTuple):
    """What the user asked to have served."""

    load: Callable[[], Router]
    """Loads the router, without the user's changes."""
    profile: str | Profile | None
    metric: str | None
    profiles: tuple[str, ...]
    """The profiles that can also be built from the same data."""
    example: tuple[str, str] | None
    """Two addresses to try, if the data is the sample."""
    changes: ChangeFiles | None


def serve(
    data: ServedData,
    host: str,
    port: int | None,
    origins: Sequence[str],
    worker_count: int | None,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. `announce` is given the URL once requests can be answered."""
    origins = [checked_origin(origin) for origin in origins]
    with contextlib.ExitStack() as cleanup:
        # The port comes first, since loading can take minutes and a taken port is an error.
        bound = cleanup.enter_context(ports.reserve(host, port))
        is_local = is_loopback(bound.getsockname()[0])
        if not is_local:
            notice("Anyone who can reach this machine can use the server: it has no login.")
        source, state_count = _prepare_for_workers(data, cleanup)
        worker_count = worker_count or default_worker_count(state_count, bool(data.example))
        for name, value in _WORKERS_ENVIRONMENT.items():
            os.environ.setdefault(name, str(value))
        settings = WorkerSettings(source, ports.share(bound, worker_count), is_local, origins)
        Supervisor(settings, worker_count).run(on_ready=lambda: announce(ports.url_of(bound)))


def default_worker_count(state_count: int, is_sample: bool) -> int:
    """One worker for each core, as far as they fit in memory."""
    wanted = min(core_count(), _MAX_WORKERS_FOR_SAMPLE) if is_sample else core_count()
    worker_bytes = _WORKER_BYTES + _WORKER_BYTES_PER_STATE * state_count
    fitting = max(1, int(_WORKERS_SHARE_OF_MEMORY * usable_bytes() / worker_bytes))
    if fitting < wanted:
        notice(f"Using {fitting} of {wanted} cores, to spare memory. --workers sets another count.")
    return min(wanted, fitting)


def _prepare_for_workers(
    data: ServedData, cleanup: contextlib.ExitStack
) -> tuple[RouterSource, int]:
    """Build and compile all that a worker needs, so that each finds it in the cache.

    Returns where the workers get their routers from, and the number of states in the network.
    """
    # The files are read before the network is built, so that a mistake in them shows at once.
    snapshot = data.changes.read() if data.changes else None
    router, editions = data.load(), None
    if data.changes and snapshot:
        editions, stopping = Editions(), threading.Event()
        cleanup.callback(editions.remove)
        cleanup.callback(stopping.set)
        reloader = Reloader(data.changes, router, editions, data.profiles)
        reloader.publish(snapshot)
        threading.Thread(target=reloader.watch, args=[stopping], daemon=True).start()
    # Each worker does this too. Here it is done only for what it leaves in the cache.
    Routers(RouterSource(lambda: router, editions=editions), ThreadPools().loading, warm_up)
    if router.geocodes_online:
        from routing.io.downloads import nominatim

        nominatim.credit_once()  # The workers give no notices.
    recipe = RouterRecipe.of(router, data.profile, data.metric)
    source = RouterSource(recipe.load, data.profiles, data.example, editions)
    return source, router.network.turns.state_count
