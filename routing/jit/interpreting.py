"""Running kernels as plain Python, where one small job would not repay compiling them."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_is_interpreting = ContextVar("is_interpreting", default=False)


@contextmanager
def interpreting() -> Iterator[None]:
    """Within this, `interpretable` kernels are not compiled, and run some hundred times slower."""
    token = _is_interpreting.set(True)
    try:
        yield
    finally:
        _is_interpreting.reset(token)


def interpretable(kernel: Function) -> Function:
    """For a kernel that only Python calls. A test must show that it gives the same either way.

    NumPy's scalars are not widened as numba's are, and two of its booleans add up to True.
    """

    @functools.wraps(cast(Any, kernel).py_func)
    def run(*arguments: Any) -> Any:
        if _is_interpreting.get():
            return in_python(kernel)(*map(_with_attributes, arguments))
        return kernel(*arguments)

    return cast(Function, run)


@functools.cache
def in_python(compiled: Function) -> Function:
    """A kernel or a helper as it was written, and calling its own helpers likewise."""
    source = cast(Any, compiled).py_func
    names = dict(source.__globals__)
    for name in source.__code__.co_names:
        if isinstance(names.get(name), Dispatcher):
            names[name] = in_python(names[name])
        elif isinstance(names.get(name), _Intrinsic):  # the only one is `prefetch`, a mere hint
            names[name] = lambda *_: None
    return cast(Function, FunctionType(source.__code__, names))


def _with_attributes(value: Any) -> Any:
    """Kernels read the fields of records as attributes."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        return value.view((np.record, value.dtype))
    return value
