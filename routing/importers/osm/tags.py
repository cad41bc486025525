"""The tags of many OSM elements, held as columns."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.support.arrays import Array, offsets, rows_of_items, take_rows

_OPL_ESCAPE = re.compile(r"%([0-9a-f]+)%")


def unescape(text: str) -> str:
    """Undo the escapes of OPL, osmium's one-line-per-element text format."""
    return _OPL_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "%" in text else text


def to_numpy(column: Any) -> Array:
    """An Arrow column of numbers as an array. Arrow's own method imports pandas, in 0.3 s."""
    return np.from_dlpack(column.combine_chunks() if hasattr(column, "chunks") else column)


@dataclass(frozen=True)
class Tags:
    """Element i has the tags `pairs[code]`, for the codes in `codes[first[i]:first[i + 1]]`."""

    first: Array
    codes: Array
    pairs: Sequence[tuple[str, str]]

    @classmethod
    def parse(cls, fields: Iterable[Any]) -> "Tags":
        """Read Arrow arrays of OPL fields such as `Thighway=primary,name=High%20%Street`."""
        column = pa.chunked_array(list(fields), pa.string())
        lists = pc.split_pattern(pc.utf8_slice_codeunits(column, 1), ",")
        encoded = pc.list_flatten(lists).dictionary_encode().combine_chunks()
        halves = (text.partition("=") for text in encoded.dictionary.to_pylist())
        pairs = [(unescape(key), unescape(value)) for key, _, value in halves]
        return cls(offsets(to_numpy(pc.list_value_length(lists))), to_numpy(encoded.indices), pairs)

    @classmethod
    def of(cls, elements: Iterable[Mapping[str, str]]) -> "Tags":
        """Pack a dictionary of tags for each element."""
        pairs: dict[tuple[str, str], int] = {}
        rows = [[pairs.setdefault(pair, len(pairs)) for pair in tags.items()] for tags in elements]
        codes = np.array([code for row in rows for code in row], np.int32)
        return cls(offsets(np.array([len(row) for row in rows], int)), codes, list(pairs))

    def followed_by(self, other: "Tags") -> "Tags":
        """The tags of these elements, and then those of the other's."""
        first = np.append(self.first, self.first[-1] + other.first[1:])
        if other.pairs is self.pairs:
            return Tags(first, np.append(self.codes, other.codes), self.pairs)
        codes = np.append(self.codes, other.codes + len(self.pairs))
        return Tags(first, codes, [*self.pairs, *other.pairs])

    def __len__(self) -> int:
        return len(self.first) - 1

    def __getitem__(self, row: int) -> dict[str, str]:
        codes = self.codes[self.first[row] : self.first[row + 1]].tolist()
        return {key: value for key, value in map(self.pairs.__getitem__, codes) if key}

    def take(self, rows: Array) -> "Tags":
        first, items = take_rows(self.first, rows)
        return Tags(first, self.codes[items], self.pairs)

    def column(self, key: str) -> tuple[Array, list[str]]:
        """For each element an index into a list of the values of `key`, and that list.

        Index 0 is the empty string, and stands for an element without this key.
        """
        codes = self._codes_by_key.get(key, [])
        index_of_code = np.zeros(len(self.pairs), np.int32)
        index_of_code[codes] = np.arange(1, len(codes) + 1)
        indexes = index_of_code[self.codes]
        present = np.flatnonzero(indexes)
        column = np.zeros(len(self), np.int32)
        column[self._owners[present]] = indexes[present]
        return column, ["", *(self.pairs[code][1] for code in codes)]

    def has(self, key: str, *values: str) -> Array:
        """Whether each element has one of these values, where "" stands for no such tag."""
        column, texts = self.column(key)
        return np.asarray(np.array([text in values for text in texts])[column])

    def distinct(self, key_filter: Callable[[str], bool]) -> tuple[Array, list[dict[str, str]]]:
        """For each element an index into a list of the distinct sets of tags, and that list.

        Only keys that pass the filter count. A country has few such sets, so that a slow rule in
        Python can be applied to each set instead of to each element.
        """
        keys = set(filter(key_filter, self._codes_by_key))
        codes = [code for key in sorted(keys) for code in self._codes_by_key[key]]
        # The sum of one random 64-bit number per tag identifies a set of tags.
        tag_hashes = np.zeros(len(self.pairs), np.uint64)
        tag_hashes[codes] = np.random.default_rng(0).integers(
            2**64, size=len(codes), dtype=np.uint64
        )
        set_hashes = np.zeros(len(self), np.uint64)
        np.add.at(set_hashes, self._owners, tag_hashes[self.codes])
        _, examples, column = np.unique(set_hashes, return_index=True, return_inverse=True)
        return column, [{k: v for k, v in self[row].items() if k in keys} for row in examples]

    @cached_property
    def _owners(self) -> Array:
        """For each entry of `codes`, the element that it belongs to."""
        return rows_of_items(self.first)

    @cached_property
    def _codes_by_key(self) -> dict[str, list[int]]:
        codes: dict[str, list[int]] = {}
        for code, (key, _) in enumerate(self.pairs):
            codes.setdefault(key, []).append(code)
        return codes
