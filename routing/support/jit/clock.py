"""How long compiling and loading kernels took, so that timings can leave it out."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

Result = TypeVar("Result")


def compile_time_s() -> float:
    """How long this process has spent compiling and loading kernels, which timings leave out."""
    return _compile_clock.total_s


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result of `work()`, and the seconds that it took apart from compiling."""
    start_s = time.perf_counter() - compile_time_s()
    result = work()
    return result, time.perf_counter() - compile_time_s() - start_s


class _CompileClock(event.Listener):  # type: ignore[misc]
    """A clock that runs while a thread holds numba's compiler lock, which is re-entrant."""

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
