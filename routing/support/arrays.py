"""Small array tools. A `first` array marks rows: row i spans `first[i]:first[i + 1]`."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from routing.errors import InputError

Array = NDArray[Any]

MAX_ITEMS = 2**30 - 1
"""Half of what 32 bits hold, since some indexes count two to an item."""

# For the fields of stored records, which declare their dtypes.
Bools = Annotated[Array, "bool"]
Int8s = Annotated[Array, "i1"]
Int32s = Annotated[Array, "<i4"]
Int64s = Annotated[Array, "<i8"]
UInt8s = Annotated[Array, "u1"]
UInt16s = Annotated[Array, "<u2"]
UInt32s = Annotated[Array, "<u4"]
Float32s = Annotated[Array, "<f4"]
Float64s = Annotated[Array, "<f8"]


def offsets(sizes: Array) -> Array:
    """The `first` array of rows with these sizes."""
    first = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=first[1:])
    return first


def narrow_offsets(sizes: Array) -> Array:
    """As `offsets`, in 32 bits."""
    first = offsets(sizes)
    require_narrow(first[-1])
    return first.astype(np.int32)


def require_narrow(count: int) -> None:
    """Every count that a network's 32-bit indexes depend on passes through here."""
    if count > MAX_ITEMS:
        raise InputError(
            f"This network has {count:,} points, tags or turns, and {MAX_ITEMS:,} is the most. "
            "Use a smaller extract."
        )


def group_offsets(groups: Array, group_count: int) -> Array:
    """The `first` array of items once they are sorted by group."""
    return narrow_offsets(np.bincount(groups, minlength=group_count))


def stable_order(keys: Array) -> Array:
    """Of 32-bit keys. Sorting numbers is several times quicker than asking for their order."""
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def owners(first: Array) -> Array:
    """The row that each item belongs to."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))


def spans(starts: Array, sizes: Array) -> Array:
    """The ranges `start, start + 1, ...` of these sizes, end to end."""
    first = offsets(sizes)
    items: Array = np.repeat(starts - first[:-1], sizes)
    items += np.arange(first[-1])
    return items


def take_rows(first: Array, rows: Array) -> tuple[Array, Array]:
    """The `first` array of the chosen rows, and the indexes of their items."""
    sizes = first[rows + 1] - first[rows]
    return offsets(sizes), spans(first[rows], sizes)


def positions(sorted_values: Array, wanted: Array) -> Array:
    """The index of each wanted value, or -1 where it is absent."""
    if not len(sorted_values):
        return np.full(len(wanted), -1)
    found = np.minimum(np.searchsorted(sorted_values, wanted), len(sorted_values) - 1)
    return np.where(sorted_values[found] == wanted, found, -1)


def matches(wanted: Array, keys: Array) -> tuple[Array, Array]:
    """Every pair of a wanted key and an equal one, by their indexes."""
    order = np.argsort(keys)
    start, end = (keys[order].searchsorted(wanted, side) for side in ("left", "right"))
    return np.arange(len(wanted)).repeat(end - start), order[spans(start, end - start)]


class Texts(NamedTuple):
    """Strings as two plain arrays, so that they can be mapped into memory."""

    first_byte: Int64s
    utf8: UInt8s

    @classmethod
    def pack(cls, strings: Iterable[str]) -> "Texts":
        encoded = [string.encode(errors="replace") for string in strings]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(offsets(sizes), np.frombuffer(bytearray().join(encoded), np.uint8))

    @property
    def size(self) -> int:
        return len(self.first_byte) - 1

    def at(self, index: int) -> str:
        start, end = self.first_byte.item(index), self.first_byte.item(index + 1)
        return self.utf8[start:end].tobytes().decode()

    def excerpt(self, indexes: Array) -> tuple["Texts", Array]:
        """Only the strings at these indexes, and the indexes that they then have."""
        distinct, inverse = np.unique(indexes, return_inverse=True)
        first_byte, rows = take_rows(self.first_byte, distinct)
        return Texts(first_byte, self.utf8[rows]), inverse.reshape(indexes.shape).astype(np.int32)

    def take(self, indexes: Array) -> list[str]:
        distinct, inverse = np.unique(indexes, return_inverse=True)
        strings = [self.at(index) for index in distinct.tolist()]
        return [strings[index] for index in inverse.tolist()]
