"""The socket that the server listens on, and how its workers share it."""

import contextlib
import errno
import os
import socket
import sys
from typing import Any, NamedTuple

from routing.errors import InputError, quoted
from routing.support.progress import notice

DEFAULT_PORT = 5000
# So many ports are tried in order before any free one, so that a bookmark is likely to work again.
_PORTS_IN_ORDER = 20
_PORT_TAKEN = errno.EADDRINUSE, errno.EACCES  # Windows says the latter of a reserved port.


def reserve(host: str, port: int | None) -> socket.socket:
    """A socket that is bound, and does not listen yet.

    Without a `port` it takes the default one, or another if that is taken.
    """
    default_ports = [*range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_IN_ORDER), 0]
    candidates = default_ports if port is None else [port]
    for candidate in candidates:
        try:
            bound = _bind(host or "127.0.0.1", candidate)
        except (OSError, TypeError, UnicodeError) as error:
            if candidate != candidates[-1] and getattr(error, "errno", None) in _PORT_TAKEN:
                continue
            reason = getattr(error, "strerror", error)
            raise InputError(
                f"Cannot listen on {quoted(host)}, port {candidate}: {reason}.",
                "Choose another with --port or --host.",
            ) from None
        break
    if candidate != candidates[0]:
        notice(f"Port {DEFAULT_PORT} is taken, so the server uses {bound.getsockname()[1]}.")
    return bound


def url_of(bound: socket.socket) -> str:
    address, port = bound.getsockname()[:2]
    host = f"[{address}]" if ":" in address else address
    return f"http://{host}:{port}"


class SharedPort(NamedTuple):
    """The server's port, in a form that can be sent to a worker process."""

    family: socket.AddressFamily
    address: Any
    listener: socket.socket | None
    """The socket that all workers accept from, or None if each opens one for itself."""

    def listen(self) -> socket.socket:
        """The listening socket for the worker that calls this."""
        if self.listener:
            return self.listener
        listener = _new_socket(self.family)
        _allow_address_reuse(listener, True)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        listener.bind(self.address)
        listener.listen()
        return listener


def share(bound: socket.socket, worker_count: int) -> SharedPort:
    """Open the reserved port to the workers.

    If they all accept from one socket, one of them may take every connection. So on Linux, which
    deals connections out evenly among the sockets of a port, each worker gets a socket of its own.
    """
    if sys.platform == "linux" and worker_count > 1:
        # This is set only now that the port is ours, so that a port in use was still refused.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        return SharedPort(bound.family, bound.getsockname(), None)
    _allow_address_reuse(bound, True)
    bound.listen()  # Connections then wait while the only worker is being replaced.
    return SharedPort(bound.family, bound.getsockname(), bound)


def _bind(host: str, port: int) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        bound = _new_socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        on_failure.enter_context(bound)
        # Reuse is allowed only if need be and only for a moment, or a second server could bind
        # the same port while this one loads.
        try:
            bound.bind((host, port))
        except OSError:
            _allow_address_reuse(bound, True)
            bound.bind((host, port))
            _allow_address_reuse(bound, False)
        on_failure.pop_all()
    return bound


def _new_socket(family: socket.AddressFamily) -> socket.socket:
    # Only with the protocol named does asyncio send small replies at once (TCP_NODELAY).
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)


def _allow_address_reuse(tcp_socket: socket.socket, is_allowed: bool) -> None:
    """Set whether the socket may bind a port on which an earlier server's connections linger."""
    if os.name == "posix":  # On Windows it would let two servers share the port.
        tcp_socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, is_allowed)
