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

from routing.cli.output import print_lines
from routing.errors import ServiceError, StorageError
from routing.support.progress import logger, progress


def compile(only: Annotated[list[str] | None, Option(hidden=True)] = None) -> None:
    """Compile every feature now, so that no first use waits."""
    start_s = time.perf_counter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if only:  # for `with_background_warm_up`
            for name in only:
                _warm_up(name, Path(folder))
        else:
            _warm_up_all(Path(folder))
            print_lines(
                f"Every feature is compiled. That took {time.perf_counter() - start_s:.0f} s."
            )


def with_background_warm_up(command: Callable[..., None], *features: str) -> Callable[..., None]:
    """Wrap a command so that, if it has to compile, another core compiles what it will need later.

    `features` are keys of `warmup.WARMUPS`.
    """

    @functools.wraps(command)
    def with_warm_up(**values: Any) -> None:
        from routing.support.jit import before_first_compiling
        from routing.support.threads import core_count

        with ExitStack() as stack:
            if core_count() > 1:
                stack.enter_context(before_first_compiling(lambda: _start(features, stack)))
            command(**values)

    return with_warm_up


def _start(features: tuple[str, ...], stack: ExitStack) -> None:
    """Compile these features in another process, which is stopped when `stack` closes."""
    from subprocess import DEVNULL, Popen

    python = [sys.executable, "-P"]  # without -P, a routing.py in the user's folder would be run
    words = [*python, "-m", "routing", "compile", *(f"--only={name}" for name in features)]
    process = stack.enter_context(Popen(words, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL))
    stack.callback(process.terminate)
    threading.Thread(target=process.wait, daemon=True).start()  # or it would stay a zombie


def _warm_up_all(folder: Path) -> None:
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
            for _ in workers.map(_warm_up, WARMUPS, repeat(folder)):
                advance(1)
        except BrokenExecutor:
            raise ServiceError(
                "A compiling process was killed, perhaps for lack of memory.",
                "Run the command again: it goes on where it stopped.",
            ) from None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent process stops it
    logger.setLevel(logging.ERROR)


def _warm_up(name: str, folder: Path) -> None:
    from routing.cli.warmup import warm_up_feature
    from routing.support.jit import CANNOT_SAVE, is_all_saved

    warm_up_feature(name, folder)
    if not is_all_saved():
        raise StorageError(CANNOT_SAVE)
