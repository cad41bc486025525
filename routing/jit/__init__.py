"""How hot loops are compiled. No other package touches numba."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

from routing.jit.caching import compile_time_s, keep_on_disk, timed
from routing.jit.interpreting import in_python, interpretable, interpreting
from routing.jit.pinning import bound, pinned

__all__ = [
    "bound",
    "by_record",
    "compile_time_s",
    "helper",
    "in_python",
    "inline",
    "interpretable",
    "interpreting",
    "kernel",
    "pinned",
    "prefetch",
    "signed",
    "timed",
    "unsigned",
    "view",
]

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing: callers own all scratch memory. That lets numba drop reference
# counting (`_nrt`), which would otherwise dominate both small calls and compile time.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_HELPER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}


signed: Callable[[Any], int] = cast(Any, np.int64)
"""In kernels: one type for every index and constant, so that a helper is compiled only once."""
unsigned: Callable[[Any], int] = cast(Any, np.uint64)
"""In kernels: spares an index numba's test for counting from the end. Never add it to a signed."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, once per installation."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    keep_on_disk(compiled)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper that only kernels call, as a part of each of them."""
    return cast(Function, numba.njit(**_HELPER_OPTIONS)(function))


def helper(function: Function) -> Function:
    """As `inline`, for a long one with several callers, whose copies would slow compiling."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def view(function: Function) -> Function:
    """As `inline`, for a helper that returns a slice, which a compiled call could not."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def by_record(functions: Mapping[type, Callable[..., Any]]) -> Callable[..., Any]:
    """In kernels: one name for several helpers, of which the first argument's class picks one.

    That argument must be `pinned`. The choice is made when a kernel is compiled, so using one
    algorithm never waits for the compilation of another.
    """
    by_name = {record.__name__: function for record, function in functions.items()}

    def chosen(*_: Any) -> Any:
        raise TypeError("Only kernels can call this.")

    @overload(chosen, jit_options=_HELPER_OPTIONS, strict=False)  # type: ignore[untyped-decorator]
    def choose(*types: Any) -> Any:
        return by_name[types[0].record_name]

    return chosen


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
