"""Running the application: the socket, the worker processes, and stopping."""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection

import uvicorn

from routing.errors import InputError, RoutingError, quoted
from routing.progress import logger
from routing.server.app import create_app
from routing.server.guard import checked_origin, is_loopback
from routing.server.lanes import Lanes
from routing.server.osrm import warm_up
from routing.server.routers import Routers, Source

_GRACE_S = 1  # for requests that are under way when the server is told to stop
# The event loop waits this long for the GIL after each kernel, while a thread runs Python.
_GIL_TURN_S = 0.0005


def serve(
    source: Source,
    host: str,
    port: int,
    origins: Sequence[str],
    worker_count: int,
    announce: Callable[[str], None],
) -> None:
    """Serve until interrupted. `announce` is given the URL once requests can be answered."""
    origins = [checked_origin(origin) for origin in origins]
    with _bound_socket(host, port) as listener:  # first, since loading can take minutes
        address, port = listener.getsockname()[:2]
        if not is_loopback(address):
            logger.warning("Anyone who can reach this machine can use the server: it has no login.")
        worker = _Worker(source, listener, origins)
        helpers = _start_helpers(worker_count - 1, source, listener, origins, worker.source_digest)
        with _explaining_failure(host, port):  # another server may have started meanwhile
            listener.listen(worker.server.config.backlog)
        with contextlib.suppress(KeyboardInterrupt):
            announce(f"http://{f'[{address}]' if ':' in address else address}:{port}")
            worker.run()
        for helper in helpers:
            helper.close()
        for process in multiprocessing.active_children():
            process.join(2 * _GRACE_S)
        worker.abandon_jobs()


class _Worker:
    """One process's share of the serving."""

    def __init__(self, source: Source, listener: socket.socket, origins: Sequence[str]) -> None:
        self._lanes, self._listener = Lanes(), listener
        routers = Routers(source, self._lanes.loading, warm_up)
        self.source_digest = routers.chosen.source_digest
        config = uvicorn.Config(
            create_app(routers, self._lanes, is_loopback(listener.getsockname()[0]), origins),
            interface="asgi3",
            lifespan="off",
            ws="none",
            access_log=False,  # URLs hold addresses
            log_config=None,
            log_level=logging.CRITICAL,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_S,
        )
        self.server = uvicorn.Server(config)

    def run(self) -> None:
        logger.setLevel(logging.ERROR)  # notices quote locations, and no one awaits a progress bar
        sys.setswitchinterval(_GIL_TURN_S)
        gc.freeze()  # or every full collection would walk all of numba's objects
        self.server.run([self._listener])

    def abandon_jobs(self) -> None:
        """End the process if a thread is at work: Python would wait, and kernels cannot be stopped.

        Nothing is damaged, because the cache is written under temporary names.
        """
        if self._lanes.is_busy:
            os._exit(0)


def _bound_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Only with the protocol named does asyncio send small replies at once (TCP_NODELAY).
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":  # on Windows it would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    with _explaining_failure(host, port):
        listener.bind((host or "127.0.0.1", port))
    return listener


@contextlib.contextmanager
def _explaining_failure(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, TypeError, UnicodeError) as error:
        raise InputError(
            f"Cannot listen on {quoted(host)}, port {port}: {getattr(error, 'strerror', error)}. "
            "Choose another with --port or --host."
        ) from None


def _start_helpers(
    count: int, source: Source, listener: socket.socket, origins: Sequence[str], digest: str | None
) -> list[Connection]:
    """Start more workers and wait until they are ready. Each stops when its pipe is closed."""
    context = multiprocessing.get_context("spawn")  # forking is unsafe once threads have run
    pipes = []
    for _ in range(count):
        ours, theirs = context.Pipe()
        context.Process(target=_help, args=(source, listener, origins, theirs), daemon=True).start()
        theirs.close()
        pipes.append(ours)
    try:
        if any(pipe.recv() != digest for pipe in pipes):
            raise RoutingError("The data changed while the workers were starting. Start again.")
    except EOFError:
        raise RoutingError("A worker process failed to start. Try fewer --workers.") from None
    return pipes


def _own_socket(listener: socket.socket) -> socket.socket:
    """On a shared socket one worker may take every connection. Linux deals them out to several.

    The port is shared only now that it is ours, so a port in use is still refused.
    """
    if sys.platform != "linux":
        return listener
    own = socket.socket(listener.family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    for each in (listener, own):
        each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    own.bind(listener.getsockname())
    return own


def _help(
    source: Source, listener: socket.socket, origins: Sequence[str], pipe: Connection
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # until it serves, the first process stops it
    logger.setLevel(logging.ERROR)
    worker = _Worker(source, _own_socket(listener), origins)

    def stop_with_first_process() -> None:
        pipe.poll(None)
        worker.server.should_exit = True

    threading.Thread(target=stop_with_first_process, daemon=True).start()
    pipe.send(worker.source_digest)
    worker.run()
    worker.abandon_jobs()
