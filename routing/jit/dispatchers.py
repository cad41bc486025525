"""What the decorators make of a function: it finds its compiled code on disk, or compiles it."""

import gc
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import serialize, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from routing.jit.caching import Entry, source_stamp
from routing.jit.compiler import HelperCompiler, KernelCompiler, remembering_call_types
from routing.jit.notices import announce_compiling

# Kernels allocate nothing: callers own all scratch memory. That lets numba drop reference
# counting (`_nrt`), which would otherwise dominate both small calls and compile time.
OPTIONS = {"nopython": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


class _Cached(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], compiler: Any, **options: bool) -> None:
        super().__init__(function, {}, OPTIONS | options, compiler)
        self._compiler_class = compiler
        # Taken on import: an upgrade may replace the files before the first call.
        self._stamp = source_stamp(function.__code__.co_filename)

    def compile(self, arguments: tuple[Any, ...]) -> Any:
        """The code for arguments of these types."""
        with global_compiler_lock:
            if arguments not in self.overloads:
                processor = self.targetctx.codegen().magic_tuple()
                settings = self.targetoptions, bool(numba.config.BOUNDSCHECK)
                variant = [*map(str, arguments)], processor, settings
                entry = Entry(self.py_func, self._stamp, *variant)
                if saved := entry.read():
                    result = self._compiler_class.restored(self.targetctx, pickle.loads(saved))
                else:
                    result = self._compile_anew(arguments)
                    entry.write(serialize.dumps(self._compiler_class.to_save(result)))
                self.add_overload(result)
            return self.overloads[arguments].entry_point

    def _compile_anew(self, arguments: tuple[Any, ...]) -> Any:
        return self._compiler.compile(arguments, None)


class Helper(_Cached):
    """Only compiled code can call it."""

    def __init__(self, function: Callable[..., Any], is_inlined: bool) -> None:
        super().__init__(function, HelperCompiler, no_cpython_wrapper=True, forceinline=is_inlined)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Or it would be compiled again for each constant that it is called with.
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, result: Any) -> None:
        """It has no entry point, so its description is what callers find its code by."""
        self.targetctx.insert_user_function(result.fndesc, result.fndesc, [result.library])
        self.overloads[result.signature.args] = result._replace(entry_point=result.fndesc)


class Choice(Helper):
    """One of several helpers, by the class of the pinned record that is its first argument."""

    def __init__(self, helpers: Mapping[type, Helper]) -> None:
        self._by_name = {record.__name__: helper for record, helper in helpers.items()}
        super().__init__(next(iter(helpers.values())).py_func, is_inlined=True)

    def compile(self, arguments: tuple[Any, ...]) -> Any:
        chosen = self._by_name[arguments[0].record_name]
        key = chosen.compile(arguments)
        self.overloads[arguments] = chosen.overloads[arguments]
        return key


class Kernel(_Cached):
    """Python can call it. To other kernels it is a helper."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, KernelCompiler, nogil=True)
        self._as_helper = Helper(function, is_inlined=False)

    @property
    def _numba_type_(self) -> Any:
        return self._as_helper._numba_type_

    def _compile_anew(self, arguments: tuple[Any, ...]) -> Any:
        announce_compiling(self.py_func.__module__)
        with _no_garbage_collection(), remembering_call_types():
            return super()._compile_anew(arguments)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """The compiler makes millions of objects, and sifting them takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
