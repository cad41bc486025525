"""Small array tools, mostly for rows of varying length.

Such rows lie end to end in one flat array of *items*, as in a compressed sparse row matrix. A
`first` array has one more number than there are rows, and row `i` is the items
`first[i]:first[i + 1]`. So rows of 2, 0 and 3 items have the `first` array [0, 2, 2, 5].
"""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from routing.errors import InputError

Array = NDArray[Any]

MAX_ITEMS = 2**30 - 1
"""Half of what a 32-bit index can count, since there are two directed edges to each edge."""

# The fields of stored records declare their dtypes with these annotations.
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


def int32_offsets(sizes: Array) -> Array:
    """As `offsets`, in 32 bits."""
    first = offsets(sizes)
    require_int32_count(first[-1])
    return first.astype(np.int32)


def require_int32_count(count: int) -> None:
    """Raise an `InputError` if a network has more items than its 32-bit indexes can count."""
    if count > MAX_ITEMS:
        raise InputError(
            f"This network has {count:,} points, tags or turns, and {MAX_ITEMS:,} is the most.",
            "Use a smaller extract.",
        )


def group_offsets(groups: Array, group_count: int) -> Array:
    """The `first` array of items that belong to these groups, once they are sorted by group."""
    return int32_offsets(np.bincount(groups, minlength=group_count))


def stable_order(keys: Array) -> Array:
    """A stable `np.argsort` of 32-bit keys.

    Each key is joined with its index into one number, since sorting is several times quicker.
    Keys that fit in 16 bits are quicker still as they are, since NumPy sorts those by radix.
    """
    if keys.min(initial=0) >= 0 and keys.max(initial=0) < 1 << 16:
        return np.argsort(keys.astype(np.uint16), kind="stable")
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & 0xFFFFFFFF


def rows_of_items(first: Array) -> Array:
    """By item, the row that it belongs to: [0, 2, 2, 5] gives [0, 0, 2, 2, 2]."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))


def joined_ranges(starts: Array, sizes: Array) -> Array:
    """Ranges of these sizes, end to end: the starts [7, 3] and sizes [2, 1] give [7, 8, 3]."""
    first = offsets(sizes)
    items: Array = np.repeat(starts - first[:-1], sizes)
    items += np.arange(first[-1])
    return items


def positions_in_rows(sizes: Array) -> Array:
    """By item, its position in its row, for rows of these sizes: [2, 0, 1] gives [0, 1, 0]."""
    return joined_ranges(np.zeros_like(sizes), sizes)


def take_rows(first: Array, rows: Array) -> tuple[Array, Array]:
    """The `first` array of the chosen rows, and the indexes of their items."""
    sizes = first[rows + 1] - first[rows]
    return offsets(sizes), joined_ranges(first[rows], sizes)


def positions(sorted_values: Array, wanted: Array) -> Array:
    """The index of each wanted value, or -1 where it is absent."""
    if not len(sorted_values):
        return np.full(len(wanted), -1)
    indexes = np.minimum(np.searchsorted(sorted_values, wanted), len(sorted_values) - 1)
    return np.where(sorted_values[indexes] == wanted, indexes, -1)


def matching_pairs(wanted: Array, keys: Array) -> tuple[Array, Array]:
    """Join two arrays: the indexes `i` and `j` of every pair for which `wanted[i] == keys[j]`."""
    order = np.argsort(keys)
    start, end = (keys[order].searchsorted(wanted, side) for side in ("left", "right"))
    return np.arange(len(wanted)).repeat(end - start), order[joined_ranges(start, end - start)]


class Texts(NamedTuple):
    """Strings as two plain arrays, so that they can be mapped into memory."""

    first_byte: Int64s
    """By string, where its bytes begin."""
    utf8: UInt8s
    """The bytes of one string after another."""

    @classmethod
    def pack(cls, strings: Iterable[str]) -> "Texts":
        encoded = [string.encode(errors="replace") for string in strings]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(offsets(sizes), np.frombuffer(bytearray().join(encoded), np.uint8))

    @property
    def size(self) -> int:
        """The number of strings."""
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
        """The strings at these indexes. Each distinct one is decoded only once."""
        distinct, inverse = np.unique(indexes, return_inverse=True)
        strings = [self.at(index) for index in distinct.tolist()]
        return [strings[index] for index in inverse.tolist()]
