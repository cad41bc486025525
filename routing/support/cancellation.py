"""Giving up work that nobody waits for any more. Kernels cannot be stopped, so it has slices."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar

Result = TypeVar("Result")

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def run_cancellable(abandoned: Event, work: Callable[..., Result], *arguments: Any) -> Result:
    """The work's result. Once the event is set, its next slice raises `CancelledError`."""
    token = _abandoned.set(abandoned)
    try:
        return work(*arguments)
    finally:
        _abandoned.reset(token)


def raise_if_cancelled() -> None:
    """Call it between slices. It does nothing outside `run_cancellable`."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError
