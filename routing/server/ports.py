"""The socket that the server listens on, and how its workers share it."""

import contextlib
import errno
import os
import socket
import sys
from typing import Any

from routing.errors import InputError, quoted
from routing.support.progress import notice

USUAL_PORT = 5000
_NEXT_PORTS = 20  # tried before any free one, so that a bookmark is likely to work tomorrow
_TAKEN = errno.EADDRINUSE, errno.EACCES  # Windows says the latter of a reserved port


def reserved(host: str, port: int | None) -> socket.socket:
    """A socket that is bound, and does not listen yet. With no port, the usual one or another."""
    ports = [*range(USUAL_PORT, USUAL_PORT + _NEXT_PORTS), 0] if port is None else [port]
    for own in ports:
        try:
            bound = _bound(host or "127.0.0.1", own)
        except (OSError, TypeError, UnicodeError) as error:
            if own != ports[-1] and getattr(error, "errno", None) in _TAKEN:
                continue
            raise InputError(
                f"Cannot listen on {quoted(host)}, port {own}: "
                f"{getattr(error, 'strerror', error)}. Choose another with --port or --host."
            ) from None
        break
    if own != ports[0]:
        notice(f"Port {USUAL_PORT} is taken, so the server uses {bound.getsockname()[1]}.")
    return bound


def url_of(bound: socket.socket) -> str:
    address, port = bound.getsockname()[:2]
    return f"http://{f'[{address}]' if ':' in address else address}:{port}"


def for_workers(bound: socket.socket, worker_count: int) -> Any:
    """What to send to each worker, where it arrives as a socket.

    On a shared socket one worker may take every connection. Linux deals them out to several.
    """
    if sys.platform == "linux" and worker_count > 1:
        # The port is shared only now that it is ours, so a port in use was still refused.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        return _SocketEach(bound)
    _allow_reuse(bound, True)
    bound.listen()  # here too, so that connections wait while the only worker is replaced
    return bound


class _SocketEach:
    def __init__(self, bound: socket.socket) -> None:
        self._place = bound.family, bound.getsockname()

    def __reduce__(self) -> tuple[Any, ...]:
        return _beside_others, self._place


def _beside_others(family: socket.AddressFamily, address: Any) -> socket.socket:
    own = _new_socket(family)
    _allow_reuse(own, True)
    own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    own.bind(address)
    return own


def _bound(host: str, port: int) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        bound = _new_socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        on_failure.enter_context(bound)
        # Reuse is allowed only if need be and only for a moment, or a second server could bind
        # the same port while this one loads.
        try:
            bound.bind((host, port))
        except OSError:
            _allow_reuse(bound, True)
            bound.bind((host, port))
            _allow_reuse(bound, False)
        on_failure.pop_all()
    return bound


def _new_socket(family: socket.AddressFamily) -> socket.socket:
    # Only with the protocol named does asyncio send small replies at once (TCP_NODELAY).
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)


def _allow_reuse(own: socket.socket, is_allowed: bool) -> None:
    """Of a port on which an earlier server's connections linger."""
    if os.name == "posix":  # on Windows it would let two servers share the port
        own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, is_allowed)
