"""`functools.singledispatch` for kernels: one name for several helpers."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

from numba.extending import overload

from routing.support.jit.disk_cache import add_record_dependency
from routing.support.jit.dispatchers import OPTIONS

Function = TypeVar("Function", bound=Callable[..., Any])


class GenericFunction(Protocol):
    """What `singledispatch` returns."""

    def __call__(self, record: Any, *arguments: Any) -> Any: ...

    def register(self, record_class: type) -> Callable[[Function], Function]:
        """A decorator for the plain function that serves records of this class."""


def singledispatch(default: Callable[..., Any]) -> GenericFunction:
    """Let kernels call a function whose code depends on the class of its first argument.

    That argument must be `pinned`. The decorated function serves every class for which no other
    has been registered. The choice is made when a kernel is compiled, so it costs no time in a
    search, and using one algorithm never waits for the compilation of another.
    """
    implementations: dict[str, Callable[..., Any]] = {}

    def register(record_class: type) -> Callable[[Function], Function]:
        def add(function: Function) -> Function:
            implementations[record_class.__name__] = function
            add_record_dependency(record_class.__name__, function)
            return function

        return add

    def choose(record: Any, *_: Any) -> Callable[..., Any]:
        return implementations.get(record.record_name, default)

    overload(default, jit_options=OPTIONS | {"forceinline": True}, strict=False)(choose)
    vars(default)["register"] = register
    return cast(GenericFunction, default)
