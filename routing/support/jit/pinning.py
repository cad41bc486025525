"""Handing a kernel many arrays for the price of one.

On every call, numba works out the type of each array in a named tuple and unpacks it, which for a
network takes longer than a search. So a record is laid out once, as a table of addresses, shapes
and numbers, and the kernel gets a pointer to that table. Its type is made from the same arrays,
so numba's dispatch still picks, or compiles, the code that fits them.

The table is made of 64-bit words. The first is a fingerprint of the type. Then a number takes one
word, an array takes its address and then its shape, and a nested record takes those of its fields.
The second half of this file teaches numba, through `numba.extending`, to pass and read such tables.
"""

import functools
import struct
from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    types,
    unbox,
)

from routing.support.digests import text_digest

Record = TypeVar("Record", bound=tuple[Any, ...])
Function = TypeVar("Function", bound=Callable[..., Any])

_WORD = ir.IntType(64)
_INTEGER, _FLOAT = struct.Struct("q"), struct.Struct("d")
# Each call of a kernel makes a string of this name, which takes no time if it has one character.
_ADDRESS_ATTRIBUTE = "_"


def pinned(record: Record) -> Record:
    """A named tuple as kernels take it. They read its fields as usual, and so can Python.

    Kernels see the fields that are C-contiguous arrays, numbers, named tuples of those (pinned or
    not), and plain tuples whose items are all of one type. Only Python sees any other field.
    """
    return cast(Record, record if isinstance(record, _Pinned) else _Pinned(record))


def specialized(kernel: Function, *examples: Any) -> Function:
    """A kernel's code for arguments like these, without the microsecond that dispatch takes.

    They must be pinned records and numbers, since only those are still checked at each call.
    """
    if not all(isinstance(example, _Pinned | int | float) for example in examples):
        raise TypeError("Only a kernel of pinned records and numbers can be specialized.")
    return cast(Function, cast(Any, kernel).compile(tuple(map(numba.typeof, examples))))


class _Pinned:
    """A record together with its table. Holding the record keeps the table's addresses valid."""

    def __init__(self, record: Any) -> None:
        vars(self).update(record._asdict())
        self._record = record
        # numba reads the type of an object from this attribute.
        self._numba_type_, words = _laid_out(record)
        self._table = np.frombuffer(_INTEGER.pack(self._numba_type_.fingerprint) + words, np.int64)
        setattr(self, _ADDRESS_ATTRIBUTE, self._table.ctypes.data)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._record, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Pinned, (self._record,)


class _PinnedType(types.Type):  # type: ignore[misc]
    """The numba type of a pinned record, made from the name, type and offset of each field."""

    def __init__(self, record_name: str, fields: tuple[tuple[str, Any, int], ...]) -> None:
        self.record_name = record_name
        self.record_names = {record_name}.union(
            *(getattr(kind, "record_names", ()) for _, kind, _ in fields)
        )
        """The names of this record's class and of all within it, which the disk cache needs."""
        self.fields = {name: (kind, offset) for name, kind, offset in fields}
        self.word_count = sum(_word_count(kind) for _, kind, _ in fields)
        digest = text_digest(*map(str, fields))
        self.fingerprint = int(digest[:15], 16)
        """The table's first word, by which code that was compiled for another type refuses it."""
        super().__init__(f"{record_name}_{digest}")


_types: dict[tuple[Any, ...], _PinnedType] = {}
"""The types so far, by a record's class and the names of its fields' types, which hash quickly."""


@functools.cache
def _array_layout(dtype: Any, dimensions: int, is_writable: bool, is_aligned: bool) -> Any:
    """The numba type of such an array, and the format of its address and shape in the table."""
    item = numba.from_dtype(dtype)
    kind = types.Array(item, dimensions, "C", readonly=not is_writable, aligned=is_aligned)
    return kind, struct.Struct(f"{1 + dimensions}q")


_tuple_type = functools.cache(types.UniTuple)


def _laid_out(value: Any) -> tuple[Any, bytes]:
    """The type of a value in kernels, or None if it has none, and its words in the table."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        if not flags.c_contiguous:
            raise TypeError("Only C-contiguous arrays can be pinned.")
        kind, layout = _array_layout(value.dtype, value.ndim, flags.writeable, flags.aligned)
        return kind, layout.pack(value.ctypes.data, *value.shape)
    if isinstance(value, _Pinned):
        return value._numba_type_, value._table[1:].tobytes()
    if isinstance(value, float):
        return types.float64, _FLOAT.pack(value)
    if isinstance(value, int | np.integer):
        return types.int64, _INTEGER.pack(value)
    if not isinstance(value, tuple):
        return None, b""

    kinds, words = zip(*map(_laid_out, value), strict=True)
    if not hasattr(value, "_fields"):
        if any(kind is not kinds[0] for kind in kinds):
            raise TypeError("A plain tuple can be pinned only if its items are of one kind.")
        return _tuple_type(kinds[0], len(kinds)), b"".join(words)
    key = type(value), *[kind and kind.name for kind in kinds]
    if key not in _types:
        offsets = accumulate((len(field_words) // 8 for field_words in words), initial=0)
        fields = zip(value._fields, kinds, offsets, strict=False)
        typed_fields = tuple((name, kind, offset) for name, kind, offset in fields if kind)
        _types[key] = _PinnedType(type(value).__name__, typed_fields)
    return _types[key], b"".join(words)


def _word_count(kind: Any) -> int:
    """How many words of the table a value of this numba type takes."""
    if isinstance(kind, _PinnedType):
        return kind.word_count
    if isinstance(kind, types.UniTuple):
        return len(kind) * _word_count(kind.dtype)
    return 1 + int(getattr(kind, "ndim", 0))


@register_model(_PinnedType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    """In compiled code, a pinned record is a pointer to the words of its fields."""

    def __init__(self, manager: Any, kind: _PinnedType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@unbox(_PinnedType)  # type: ignore[untyped-decorator]
def _unbox(kind: _PinnedType, instance: Any, boxing: Any) -> Any:
    """Emit the code that turns a `_Pinned` argument into that pointer, and checks its type."""
    python, builder = boxing.pyapi, boxing.builder
    address = python.object_getattr_string(instance, _ADDRESS_ATTRIBUTE)
    table = builder.bitcast(python.long_as_voidptr(address), _WORD.as_pointer())
    python.decref(address)
    with builder.if_then(builder.not_(python.c_api_error())):
        is_other_type = builder.icmp_unsigned("!=", builder.load(table), _WORD(kind.fingerprint))
        with builder.if_then(is_other_type, likely=False):
            python.err_set_string("PyExc_TypeError", "The kernel is for another kind of record.")
    return NativeValue(builder.gep(table, [_WORD(1)]), is_error=python.c_api_error())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    """Tells numba the type of `record.field`."""

    key = _PinnedType

    def generic_resolve(self, kind: _PinnedType, name: str) -> Any:
        return kind.fields[name][0] if name in kind.fields else None


@lower_getattr_generic(_PinnedType)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, kind: _PinnedType, table: Any, name: str) -> Any:
    """Emit the code for `record.field`, which loads it from the table."""

    def word(offset: int, as_type: Any = _WORD) -> Any:
        address = builder.bitcast(builder.gep(table, [_WORD(offset)]), as_type.as_pointer())
        loaded = builder.load(address)
        # The table never changes, which lets loops keep what they read of it in registers.
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    def read(field: Any, offset: int) -> Any:
        if isinstance(field, _PinnedType):
            return builder.gep(table, [_WORD(offset)])
        if isinstance(field, types.UniTuple):
            size = _word_count(field.dtype)
            items = [read(field.dtype, offset + index * size) for index in range(len(field))]
            return context.make_tuple(builder, field, items)
        if not isinstance(field, types.Array):
            return word(offset, context.get_value_type(field))
        array = context.make_array(field)(context, builder)
        shape = [word(offset + 1 + axis) for axis in range(field.ndim)]
        strides = [_WORD(context.get_abi_sizeof(context.get_data_type(field.dtype)))]
        for size in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], size))
        data = word(offset, array.data.type)
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
        )
        return array._getvalue()

    return read(*kind.fields[name])
