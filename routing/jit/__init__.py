"""How hot loops are compiled. No other package touches numba."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from routing.jit.caching import CANNOT_KEEP, is_all_kept
from routing.jit.clock import compile_time_s, timed
from routing.jit.dispatchers import OPTIONS, Choice, Helper, Kernel
from routing.jit.interpreting import in_python, interpretable, interpreting
from routing.jit.notices import before_first_compiling
from routing.jit.pinning import bound, pinned

__all__ = [
    "CANNOT_KEEP",
    "before_first_compiling",
    "bound",
    "by_record",
    "compile_time_s",
    "helper",
    "in_python",
    "inline",
    "interpretable",
    "interpreting",
    "is_all_kept",
    "kernel",
    "pinned",
    "prefetch",
    "signed",
    "timed",
    "unsigned",
    "view",
]

Function = TypeVar("Function", bound=Callable[..., Any])

signed: Callable[[Any], int] = cast(Any, np.int64)
"""In kernels: one type for every index and constant, so that a helper is compiled only once."""
unsigned: Callable[[Any], int] = cast(Any, np.uint64)
"""In kernels: spares an index numba's test for counting from the end. Never add it to a signed."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, once per installation."""
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """Compile a helper that only kernels call, as a part of each of them."""
    return cast(Function, Helper(function, is_inlined=True))


def helper(function: Function) -> Function:
    """As `inline`, for a long one, which stays a function: copies would slow compiling."""
    return cast(Function, Helper(function, is_inlined=False))


def view(function: Function) -> Function:
    """As `inline`, for a helper that returns a slice, which a compiled call could not."""
    return cast(Function, numba.jit(inline="always", **OPTIONS)(function))


def by_record(functions: Mapping[type, Any]) -> Callable[..., Any]:
    """In kernels: one name for several helpers, of which the first argument's class picks one.

    That argument must be `pinned`. The choice is made when a kernel is compiled, so using one
    algorithm never waits for the compilation of another.
    """
    return Choice({record: Helper(own, is_inlined=True) for record, own in functions.items()})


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
