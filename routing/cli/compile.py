"""routing compile"""

import functools
import logging
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from routing.cli.output import say
from routing.errors import ServiceError, StorageError
from routing.support.progress import logger, progress


def compile(only: Annotated[list[str] | None, Option(hidden=True)] = None) -> None:
    """Compile every feature now, so that no first use waits."""
    start_s = time.perf_counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if only:  # for `helped_by`
            for name in only:
                _rehearse(name, Path(folder))
        else:
            _rehearse_all(Path(folder))
            say(f"Every feature is compiled. That took {time.perf_counter() - start_s:.0f} s.")


def helped_by(command: Callable[..., None], *rehearsals: str) -> Callable[..., None]:
    """If the command has to compile, another core meanwhile compiles what it will need later."""

    @functools.wraps(command)
    def helped(**values: Any) -> None:
        from routing.support.jit import before_first_compiling
        from routing.support.threads import core_count

        with ExitStack() as stack:
            if core_count() > 1:
                stack.enter_context(before_first_compiling(lambda: _start(rehearsals, stack)))
            command(**values)

    return helped


def _start(rehearsals: tuple[str, ...], stack: ExitStack) -> None:
    from subprocess import DEVNULL, Popen

    python = [sys.executable, "-P"]  # or a routing.py in the user's folder would be run
    words = [*python, "-m", "routing", "compile", *(f"--only={name}" for name in rehearsals)]
    process = stack.enter_context(Popen(words, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL))
    stack.callback(process.terminate)
    threading.Thread(target=process.wait, daemon=True).start()  # a server would leave it a zombie


def _rehearse_all(folder: Path) -> None:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    from routing.cli.warmup import WARMUPS
    from routing.support.threads import core_count

    spawning = multiprocessing.get_context("spawn")  # forking is unsafe once threads have run
    with (
        ProcessPoolExecutor(core_count(), spawning, _start_worker) as workers,
        progress("Compiling", len(WARMUPS)) as advance,
    ):
        try:
            for _ in workers.map(_rehearse, WARMUPS, repeat(folder)):
                advance(1)
        except BrokenExecutor:
            raise ServiceError(
                "A compiling process was killed, perhaps for lack of memory. Run the command "
                "again: it goes on where it stopped."
            ) from None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first process stops it
    logger.setLevel(logging.ERROR)


def _rehearse(name: str, folder: Path) -> None:
    from routing.cli.warmup import warm_up_feature
    from routing.support.jit import CANNOT_SAVE, is_all_saved

    warm_up_feature(name, folder)
    if not is_all_saved():
        raise StorageError(CANNOT_SAVE)
