"""Artifacts: the things that are built and stored as a whole, such as a network or a hierarchy.

Code works with a *record*, a named tuple marked with `stored`. An `Artifact` is the same data as
flat, named arrays, which is what files, the cache and other processes get.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from routing.errors import InputError
from routing.support.arrays import Array

Record = TypeVar("Record", bound=tuple[Any, ...])

_VERSIONS: dict[type, int] = {}
_MIGRATIONS: dict[type, Callable[["Artifact"], "Artifact"]] = {}


def stored(
    version: int, migrate: Callable[["Artifact"], "Artifact"] | None = None
) -> Callable[[type[Record]], type[Record]]:
    """Mark a named tuple as a record that can be stored.

    Its fields may be arrays, values that JSON can hold, and named tuples of those. Each array's
    annotation declares its dtype. Changing a field's name, type or meaning needs a new `version`,
    once the old one has been released. `migrate` gives an artifact of an earlier version the fields
    of this one.
    """

    def mark(kind: type[Record]) -> type[Record]:
        _VERSIONS[kind] = version
        if migrate:
            _MIGRATIONS[kind] = migrate
        return kind

    return mark


@functools.cache
def declared_fields(kind: type) -> dict[str, Any]:
    """By a dotted name such as "edges.head", each field's dtype, or None if it is no array."""
    fields: dict[str, Any] = {}
    for name, annotation in _annotations(kind).items():
        if hasattr(annotation, "_fields"):
            fields |= {f"{name}.{key}": dtype for key, dtype in declared_fields(annotation).items()}
        else:
            declared = getattr(annotation, "__metadata__", None)
            fields[name] = np.dtype(declared[0]) if declared else None
    return fields


class Artifact(NamedTuple):
    """A `stored` record in the form in which it is written to a file."""

    version: int
    """The version of its kind of record."""
    arrays: dict[str, Array]
    """The record's arrays, by their dotted names."""
    info: dict[str, Any]
    """Its other fields, and notes such as the time that it took to build, as JSON values."""

    @classmethod
    def of(cls, record: tuple[Any, ...], **info: Any) -> "Artifact":
        """Flatten a `stored` record. The keywords are added to `info`."""
        artifact = cls(_VERSIONS[type(record)], {}, info)
        dtypes = declared_fields(type(record))
        for name, value in _flat_fields(record, ""):
            if dtypes[name] is None:
                artifact.info[name] = value
            else:
                artifact.arrays[name] = np.ascontiguousarray(value, dtypes[name])
        return artifact

    def is_current(self, kind: type) -> bool:
        """Whether it has the version that this release gives to this kind of record."""
        return self.version == _VERSIONS[kind]

    def to(self, kind: type[Record]) -> Record:
        """The record of this kind, which shares the arrays. It is the inverse of `of`.

        Raises:
            InputError: It is of a later version, or a field is missing or has another dtype.
        """
        if self.version > _VERSIONS[kind]:
            raise InputError("This network was saved by a later release.", "Upgrade osm-routing.")
        if self.version < _VERSIONS[kind] and kind in _MIGRATIONS:
            return _MIGRATIONS[kind](self)._replace(version=_VERSIONS[kind]).to(kind)
        for name, dtype in declared_fields(kind).items():
            is_present = name in (self.info if dtype is None else self.arrays)
            if not is_present or (dtype is not None and self.arrays[name].dtype != dtype):
                raise InputError(
                    f"This saved network lacks the field {name}, which its version must have.",
                    "Build it again from its OSM file.",
                )
        return self._record(kind, "")

    @property
    def size_bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, tuple(self)

    def _record(self, kind: type[Record], prefix: str) -> Record:
        values: list[Any] = []
        for field, annotation in _annotations(kind).items():
            name = prefix + field
            if hasattr(annotation, "_fields"):
                values.append(self._record(annotation, f"{name}."))
            else:
                values.append(self.arrays[name] if name in self.arrays else self.info[name])
        return kind(*values)


def _unpickled(version: int, arrays: dict[str, Array], info: dict[str, Any]) -> Artifact:
    """An unpickled artifact, with a copy of each array that is read-only or unaligned.

    numba takes those for other types, and would compile every kernel again for them.
    """
    return Artifact(
        version,
        {key: np.require(array, None, ["C", "A", "W"]) for key, array in arrays.items()},
        info,
    )


@functools.cache
def _annotations(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _flat_fields(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """The dotted name and the value of each field that is not itself a named tuple."""
    for field, value in record._asdict().items():
        if hasattr(value, "_fields"):
            yield from _flat_fields(value, f"{prefix}{field}.")
        else:
            yield prefix + field, value
