"""Giving up work that nobody waits for any more, as when a client of the server hangs up.

A kernel cannot be interrupted. So long work is done in slices, and checks between them.
"""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar

Result = TypeVar("Result")

_CHECK_EVERY_S = 0.1

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def run_cancellable(abandoned: Event, work: Callable[..., Result], *arguments: Any) -> Result:
    """Return `work(*arguments)`. Once `abandoned` is set, it raises at its next check."""
    token = _abandoned.set(abandoned)
    try:
        return work(*arguments)
    finally:
        _abandoned.reset(token)


def raise_if_cancelled() -> None:
    """Raise `CancelledError` if the work was abandoned. Outside `run_cancellable` it never is."""
    abandoned = _abandoned.get()
    if abandoned and abandoned.is_set():
        raise CancelledError


def wait_unless_cancelled(future: Future[Any]) -> None:
    """Wait until another thread has done its work, or raise as `raise_if_cancelled` does."""
    raise_if_cancelled()
    while not future.done() and not wait([future], _CHECK_EVERY_S).done:
        raise_if_cancelled()
