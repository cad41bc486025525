"""Low-level operations that numba does not offer."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

_INT32, _BYTE_POINTER = ir.IntType(32), ir.IntType(8).as_pointer()
_PREFETCH_TYPE = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, _INT32, _INT32, _INT32])


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """In kernels, `prefetch(array, index)` starts loading an item that will be needed soon.

    The index counts through all dimensions. It is only a hint, so a wrong one does no harm.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), _BYTE_POINTER)
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=_PREFETCH_TYPE)
        for_reading, keep_in_every_cache, is_data = map(_INT32, (0, 3, 1))
        builder.call(function, [address, for_reading, keep_in_every_cache, is_data])

    return numba.void(array, numba.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def select(_context: Any, _condition: Any, if_true: Any, _if_false: Any) -> Any:
    """In kernels, `select(condition, a, b)` is `a if condition else b`, without a branch.

    Given a branch, the compiler may load only the value that is chosen, and then cannot vectorize.
    """

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(*arguments)

    return if_true(numba.boolean, if_true, if_true), generate


@intrinsic  # type: ignore[untyped-decorator]
def local_record(_context: Any, array: Any) -> Any:
    """In kernels, a record like an item of `array`, as a local variable. Its fields start unset.

    If it is handed only to inlined helpers, its fields live in registers, and never in memory.
    """

    def generate(context: Any, builder: Any, signature: Any, _arguments: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_data_type(signature.return_type))

    return array.dtype(array), generate
