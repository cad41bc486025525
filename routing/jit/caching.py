"""Keeping compiled kernels on disk, and how long getting them took."""

import contextlib
import functools
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache, NullCache

from routing.progress import notice
from routing.storage.digests import PACKAGE_DIR, content_digest, text_digest

Result = TypeVar("Result")

_IMPORT = re.compile(rb"^from routing\.([\w.]+) import", re.MULTILINE)


def keep_on_disk(dispatcher: Any) -> None:
    dispatcher._cache = _OpenedOnUse(dispatcher.py_func)


def compile_time_s() -> float:
    """How long this process has spent compiling and loading kernels, which timings leave out."""
    return _compile_clock.total_s


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """A result, and the seconds that it took apart from compiling."""
    start_s = time.perf_counter() - compile_time_s()
    result = work()
    return result, time.perf_counter() - compile_time_s() - start_s


class _CompileClock(event.Listener):  # type: ignore[misc]
    """Runs while a thread holds numba's compiler lock, which is re-entrant."""

    def __init__(self) -> None:
        self.total_s, self._depth, self._start_s = 0.0, 0, 0.0

    def on_start(self, _: Any) -> None:
        self._depth += 1
        if self._depth == 1:
            self._start_s = time.perf_counter()

    def on_end(self, _: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.total_s += time.perf_counter() - self._start_s


_compile_clock = _CompileClock()
event.register("numba:compiler_lock", _compile_clock)


class _OpenedOnUse:
    """Opening a cache takes a millisecond or two, and a process uses few of the kernels."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __getattr__(self, name: str) -> Any:
        return getattr(self._opened, name)

    @functools.cached_property
    def _opened(self) -> Any:
        try:
            return _KernelCache(self._function)
        except RuntimeError:  # no folder can be written: compile in every run
            return NullCache()


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's disk cache, but keyed on all that a kernel imports, and never a cause of failure."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba looks only at the kernel's own file, and would miss a changed helper or constant.
        self._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        loaded = None
        try:
            # The public method first imports all of numba's compiler, which takes 0.25 s.
            loaded = self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
        if loaded is None:
            _announce_compiling()
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


@functools.cache
def _stamp(file: Path) -> str:
    """Changes with a file, and with those of this package that it imports, directly or not."""
    digests, waiting = {}, [file]
    while waiting:
        if (source := waiting.pop()) not in digests:
            digests[source], imported = _read(source)
            waiting += imported
    return text_digest(sorted(digests.values()), bool(numba.config.BOUNDSCHECK))


@functools.cache
def _read(file: Path) -> tuple[str, list[Path]]:
    source = file.read_bytes()
    modules = [PACKAGE_DIR.joinpath(*name.decode().split(".")) for name in _IMPORT.findall(source)]
    files = [path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in modules]
    return content_digest(source), files


@functools.cache
def _announce_compiling() -> None:
    notice(
        "Compiling, because this feature is used here for the first time. That takes some seconds."
    )
