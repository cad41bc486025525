"""The things that are built and stored as a whole, and the fields that each declares."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from routing.errors import InputError
from routing.support.arrays import Array

Record = TypeVar("Record", bound=tuple[Any, ...])

_VERSIONS: dict[type, int] = {}


def stored(version: int) -> Callable[[type[Record]], type[Record]]:
    """Mark a named tuple as a kind of part. Its fields are arrays, JSON values and such tuples.

    Each array's annotation declares its dtype. Changing a field's name, type or meaning needs a
    new version, once the old one has been released.
    """

    def mark(kind: type[Record]) -> type[Record]:
        _VERSIONS[kind] = version
        return kind

    return mark


@functools.cache
def declared_fields(kind: type) -> dict[str, Any]:
    """The dtype of each array by its dotted name, and None for each other value."""
    fields: dict[str, Any] = {}
    for name, annotation in _annotations(kind).items():
        if hasattr(annotation, "_fields"):
            fields |= {f"{name}.{key}": dtype for key, dtype in declared_fields(annotation).items()}
        else:
            declared = getattr(annotation, "__metadata__", None)
            fields[name] = np.dtype(declared[0]) if declared else None
    return fields


class Artifact(NamedTuple):
    version: int
    arrays: dict[str, Array]
    info: dict[str, Any]
    """Anything that JSON can hold."""

    @classmethod
    def of(cls, record: tuple[Any, ...], **info: Any) -> "Artifact":
        """Flatten a `stored` record."""
        part = cls(_VERSIONS[type(record)], {}, info)
        dtypes = declared_fields(type(record))
        for name, value in _leaves(record, ""):
            if dtypes[name] is None:
                part.info[name] = value
            else:
                part.arrays[name] = np.ascontiguousarray(value, dtypes[name])
        return part

    def is_current(self, kind: type) -> bool:
        return self.version == _VERSIONS[kind]

    def to(self, kind: type[Record]) -> Record:
        """The inverse of `of`."""
        if self.version > _VERSIONS[kind]:
            raise InputError("This network was saved by a later release. Upgrade osm-routing.")
        for name, dtype in declared_fields(kind).items():
            is_there = name in (self.info if dtype is None else self.arrays)
            if not is_there or (dtype is not None and self.arrays[name].dtype != dtype):
                raise InputError(
                    f"This saved network lacks the field {name}, which its version must have. "
                    "Build it again from its OSM file."
                )
        return self._filled(kind, "")

    @property
    def size_bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, tuple(self)

    def _filled(self, kind: type[Record], prefix: str) -> Record:
        values: list[Any] = []
        for field, annotation in _annotations(kind).items():
            name = prefix + field
            if hasattr(annotation, "_fields"):
                values.append(self._filled(annotation, f"{name}."))
            else:
                values.append(self.arrays[name] if name in self.arrays else self.info[name])
        return kind(*values)


def _received(version: int, arrays: dict[str, Array], info: dict[str, Any]) -> Artifact:
    """Arrays off the wire may be read-only or unaligned, for which kernels would compile anew."""
    return Artifact(
        version, {key: np.require(a, None, ["C", "A", "W"]) for key, a in arrays.items()}, info
    )


@functools.cache
def _annotations(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _leaves(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for field, value in record._asdict().items():
        if hasattr(value, "_fields"):
            yield from _leaves(value, f"{prefix}{field}.")
        else:
            yield prefix + field, value
