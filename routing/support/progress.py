"""Notices and progress bars. Both go to standard error, so results stay clean."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

logger = logging.getLogger("routing")

_lock = threading.Lock()
_display: "Progress | None" = None
"""A terminal has room for one, so every bar that is open is a line of it."""


def notice(message: str) -> None:
    """Tell the user something. Python shows warnings unless logging is set up otherwise."""
    with _lock, _display_lifted():
        logger.warning(message)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal. Yields the function that advances it.

    A bar with the description of one that is open is a part of that job. It moves that bar on,
    until the job's own next advance says how far it has really come.
    """
    if not sys.stderr.isatty() or not logger.isEnabledFor(logging.WARNING):
        yield lambda _: None
        return

    from rich.markup import escape

    with _lock:
        display, text = _open_display(), escape(description)
        whole = next((task.id for task in display.tasks if task.description == text), None)
        task = display.add_task(text, total=total) if whole is None else whole
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        if whole is None:
            display.update(task, completed=done)
        else:
            with suppress(KeyError):  # it was another thread's job, which has ended
                display.advance(task, amount)

    try:
        yield advance
    finally:
        with _lock:
            if whole is None:
                display.remove_task(task)
            if not display.tasks:
                display.stop()


def _open_display() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    global _display
    if _display is None or not _display.tasks:
        console = Console(stderr=True)
        _display = Progress(
            console=console, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        _display.start()
    return _display


@contextmanager
def _display_lifted() -> Iterator[None]:
    """Take the bars off the terminal for a moment, so that they do not draw over a notice."""
    if _display is None or not _display.tasks:
        yield
        return
    # Hidden first, or on starting again it would erase as many lines as it had before.
    for task in _display.task_ids:
        _display.update(task, visible=False)
    _display.stop()
    try:
        yield
    finally:
        for task in _display.task_ids:
            _display.update(task, visible=True)
        _display.start()
