"""How hot loops are compiled and cached."""

import contextlib
import functools
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from routing.progress import notice
from routing.storage.digests import PACKAGE_DIR

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing: callers own all scratch memory. That lets numba drop reference
# counting (`_nrt`), which would otherwise dominate both small calls and compile time.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


signed: Callable[[Any], int] = cast(Any, np.int64)
"""In kernels: one type for every index and constant, so that a helper is compiled only once."""
unsigned: Callable[[Any], int] = cast(Any, np.uint64)
"""In kernels: spares an index numba's test for counting from the end. Never add it to a signed."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, once per installation."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder can be written: compile in every run
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper that only kernels call, as a part of each of them."""
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    return cast(Function, compiled)


def view(function: Function) -> Function:
    """As `inline`, for a helper that returns a slice, which a compiled call could not."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """In kernels: `prefetch(array, index)` starts loading an item that will be needed soon.

    The index counts through all dimensions. A wrong one does no harm.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_in_every_cache, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_in_every_cache, is_data])

    return numba.void(array, numba.int64), generate


def typed_once(compiled: Function) -> Function:
    """Call a kernel without numba's look at the types, which takes longer than a short kernel.

    Only for callers that build the arguments themselves, with the same types every time.
    """
    entry_point: Any = None

    def call(*arguments: Any) -> Any:
        nonlocal entry_point
        if entry_point is None:
            entry_point = cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))
        return entry_point(*arguments)

    return cast(Function, call)


def compile_time_s() -> float:
    """How long this process has spent compiling and loading kernels, which timings leave out."""
    return _compile_clock.total_s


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


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's disk cache, but keyed on all kernel sources, and never the cause of a failure."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba looks only at the kernel's own file, and would miss a changed helper.
        self._cache_file._source_stamp = _kernel_sources_digest()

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
def _kernel_sources_digest() -> str:
    sources = (file.read_bytes() for file in sorted(PACKAGE_DIR.rglob("*.py")))
    # Kernels also freeze the constants of sphere.py.
    marks = (b"routing.jit", b"EARTH_RADIUS_M =")
    return xxhash.xxh3_128_hexdigest(b"".join(s for s in sources if any(m in s for m in marks)))


@functools.cache
def _announce_compiling() -> None:
    notice(
        "Compiling, because this feature is used here for the first time. That takes some seconds."
    )
