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
"""A terminal can show only one live display, so every bar that is open is a line of this one."""


def notice(message: str) -> None:
    """Tell the user something. It is logged as a warning, which Python shows by default."""
    with _lock, _display_lifted():
        logger.warning(message)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, and yield the function that advances it by some amount.

    If a bar with this description is open already, the new job is taken as a part of that outer
    one. It moves the outer bar on, until the outer job's next advance says how far it really is.
    """
    if not sys.stderr.isatty() or not logger.isEnabledFor(logging.WARNING):
        yield lambda _: None
        return

    from rich.markup import escape

    with _lock:
        display, text = _open_display(), escape(description)
        outer_task = next((task.id for task in display.tasks if task.description == text), None)
        task = display.add_task(text, total=total) if outer_task is None else outer_task
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        if outer_task is None:
            display.update(task, completed=done)
        else:
            with suppress(KeyError):  # The outer job was another thread's, and has ended.
                display.advance(task, amount)

    try:
        yield advance
    finally:
        with _lock:
            if outer_task is None:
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
    # The bars are hidden first. Otherwise, starting again would erase as many lines as they took.
    for task in _display.task_ids:
        _display.update(task, visible=False)
    _display.stop()
    try:
        yield
    finally:
        for task in _display.task_ids:
            _display.update(task, visible=True)
        _display.start()
