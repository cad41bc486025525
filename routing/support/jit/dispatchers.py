"""numba's dispatcher, which compiles a function for its arguments' types, with our disk cache."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
from numba.core.registry import CPUDispatcher

from routing.errors import InputError
from routing.support.jit.disk_cache import DiskCache
from routing.support.jit.notices import announce_compiling

# Kernels allocate nothing, which lets numba drop reference counting (`_nrt`). That would otherwise
# dominate both the time of small calls and the time to compile.
OPTIONS = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


class Helper(CPUDispatcher):  # type: ignore[misc]
    """A function that only compiled code can call."""

    def __init__(self, function: Callable[..., Any], is_inlined: bool) -> None:
        options = OPTIONS | {"no_cpython_wrapper": True, "forceinline": is_inlined}
        super().__init__(function, targetoptions=options)
        self._cache = DiskCache(function, options)


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function that both Python and compiled code can call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        options = OPTIONS | {"nogil": True}
        super().__init__(function, targetoptions=options)
        self._cache = DiskCache(function, options, lambda: announce_compiling(function.__module__))

    def compile(self, signature: Any) -> Any:
        """Load or compile the code for arguments of these types."""
        if numba.config.DISABLE_JIT:
            raise InputError(
                "The searches cannot run without being compiled, so unset NUMBA_DISABLE_JIT."
            )
        if threading.current_thread() is not threading.main_thread():
            return super().compile(signature)
        # LLVM calls back into Python, where a Ctrl-C would be swallowed and leave the code half
        # made. Signals go only to the main thread, so another one compiles.
        compiler = ThreadPoolExecutor(1)
        try:
            return compiler.submit(super().compile, signature).result()
        finally:
            compiler.shutdown(wait=False)
