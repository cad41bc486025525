"""How hot loops are compiled. No other package touches numba.

A *kernel* is a compiled function that Python calls. It releases the GIL and allocates nothing: its
caller owns all the memory that it writes to. Kernels call *helpers*, which Python cannot call.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from routing.support.jit.clock import timed, work_clock_s
from routing.support.jit.disk_cache import CANNOT_SAVE, is_all_saved
from routing.support.jit.dispatchers import OPTIONS, Helper, Kernel
from routing.support.jit.generic_functions import singledispatch
from routing.support.jit.intrinsics import local_record, prefetch, select
from routing.support.jit.notices import before_first_compiling
from routing.support.jit.pinning import pinned, specialized

__all__ = [
    "CANNOT_SAVE",
    "before_first_compiling",
    "helper",
    "inline",
    "is_all_saved",
    "kernel",
    "local_record",
    "pinned",
    "prefetch",
    "select",
    "signed",
    "singledispatch",
    "specialized",
    "timed",
    "unsigned",
    "view",
    "work_clock_s",
]

Function = TypeVar("Function", bound=Callable[..., Any])

signed: Callable[[Any], int] = cast(Any, np.int64)
"""Casts to int64 in kernels. numba compiles a helper anew for each type of integer that it is
given, so indexes and constants are passed as this one type."""

unsigned: Callable[[Any], int] = cast(Any, np.uint64)
"""Casts to uint64 in kernels, which spares an index numba's test for counting from the end.
Never add the result to a signed integer: numba would make a float of the sum."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, when it is first used. The code is saved on disk."""
    return cast(Function, Kernel(function))


def inline(function: Function) -> Function:
    """Compile a short helper, whose code is copied into each of its callers."""
    return cast(Function, Helper(function, is_inlined=True))


def helper(function: Function) -> Function:
    """Compile a long helper, which stays a function because copies would slow compiling."""
    return cast(Function, Helper(function, is_inlined=False))


def view(function: Function) -> Function:
    """Compile a helper that returns a slice of an array.

    Without reference counts, numba lets a function return only an array that it was given. So this
    one is inlined before its types are checked.
    """
    return cast(Function, numba.jit(inline="always", **OPTIONS)(function))
