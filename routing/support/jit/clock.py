"""A clock for timings, which leaves out compiling and loading kernels."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

Result = TypeVar("Result")


def work_clock_s() -> float:
    """As `time.perf_counter`, but it stands still while any thread compiles or loads a kernel."""
    return _work_clock.now_s()


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result of `work()`, and the seconds that it took apart from compiling."""
    start_s = work_clock_s()
    result = work()
    return result, work_clock_s() - start_s


class _WorkClock(event.Listener):  # type: ignore[misc]
    """It stops while any thread holds or waits for numba's compiler lock, which is re-entrant."""

    def __init__(self) -> None:
        self._paused_s, self._stopped_at_s, self._depth = 0.0, 0.0, 0
        self._lock = threading.RLock()  # A signal's handler may read the clock too.

    def now_s(self) -> float:
        with self._lock:
            return self._stopped_at_s if self._depth else time.perf_counter() - self._paused_s

    def on_start(self, _: Any) -> None:
        with self._lock:
            self._stopped_at_s = self.now_s()
            self._depth += 1

    def on_end(self, _: Any) -> None:
        with self._lock:
            self._paused_s = time.perf_counter() - self._stopped_at_s
            self._depth -= 1


_work_clock = _WorkClock()
event.register("numba:compiler_lock", _work_clock)
