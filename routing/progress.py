"""Notices and progress bars. Both go to standard error, so results stay clean."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

logger = logging.getLogger("routing")


def notice(message: str) -> None:
    """Tell the user something. Python shows warnings unless logging is set up otherwise."""
    logger.warning(message)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal. Yields the function that advances it."""
    if not sys.stderr.isatty() or not logger.isEnabledFor(logging.WARNING):
        yield lambda _: None
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)
