"""Building and searching a `Lexicon`, the sorted table from keys to what they name.

The searches are binary, so they read only a few pages of an index that is mapped into memory.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from routing.geocode.index import BYTE_WEIGHTS, Lexicon
from routing.geocode.text.tokens import Token, lexicon_key, misreads_letter
from routing.support.arrays import Array, Texts, group_offsets, joined_ranges, offsets, take_rows

_MAX_COMPLETIONS = 400
_REMEMBERED_KEYS = 1024
# The weight of each letter that an edit may add, and 0 for adding none.
_LETTER_WEIGHTS = np.append(BYTE_WEIGHTS[ord("a") : ord("z") + 1], 0)

_Prefix: TypeAlias = tuple[tuple[str, ...], int, bool]
"""An expansion of some tokens, the first key that begins with it, and whether it is all of that."""


def build_lexicon(
    key_sets: Sequence[Mapping[str, int]], key_set_of_target: Array, targets: Array
) -> Lexicon:
    """A lexicon in which each target is found by all the keys of its key set.

    Args:
        key_sets: Each maps keys to their looseness. Many targets may share one.
        key_set_of_target: For each of `targets`, a position in `key_sets`.
        targets: The ids to file. An id may occur several times.
    """
    keys = sorted({key for keys in key_sets for key in keys})
    row_of = {key: row for row, key in enumerate(keys)}
    rows = np.array([row_of[key] for keys in key_sets for key in keys], np.int64)
    looseness = np.array([value for keys in key_sets for value in keys.values()], np.uint8)
    sizes = np.array([len(keys) for keys in key_sets], np.int64)
    _, items = take_rows(offsets(sizes), key_set_of_target)
    rows, looseness, targets = (
        rows[items],
        looseness[items],
        np.repeat(targets, sizes[key_set_of_target]),
    )

    # Where a key leads to a target in several ways, only the least loose of them is stored.
    order = np.lexsort((looseness, targets, rows))
    is_closest = (np.diff(rows[order], prepend=-1) | np.diff(targets[order], prepend=-1)) != 0
    order = order[is_closest]
    texts = Texts.pack(keys)
    byte_sums = np.diff(np.append(0, np.cumsum(BYTE_WEIGHTS[texts.utf8]))[texts.first_byte])
    key_of_sum = np.argsort(byte_sums, kind="stable").astype(np.int32)
    return Lexicon(
        texts,
        group_offsets(rows[order], len(keys)),
        targets[order].astype(np.int32),
        looseness[order],
        byte_sums[key_of_sum],
        key_of_sum,
    )


class KeyFinder:
    """Searches a lexicon. Keys are returned as row numbers, which `targets` turns into ids."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._rows = range(lexicon.keys.size)
        self._at_or_after = _binary_search_in(lexicon.keys)

    def key(self, row: int) -> str:
        return self._lexicon.keys.at(row)

    def find(self, key: str) -> list[int]:
        """The row of exactly this key, as a list of one or none."""
        row, next_key = self._at_or_after(key)
        return [row] if next_key == key else []

    def begins_a_key(self, prefix: str) -> bool:
        return self._at_or_after(prefix)[1].startswith(prefix)

    def phrases(self, tokens: Sequence[Token], start: int) -> Iterator[tuple[int, list[int]]]:
        """Each position up to which the tokens from `start` on spell keys, with their rows."""
        for end, prefixes in self._prefixes(tokens, start):
            rows = [
                row
                for parts, row, is_whole in prefixes
                if is_whole and not misreads_letter(tokens[start:end], parts)
            ]
            if rows:
                yield end, rows

    def completions(self, tokens: Sequence[Token], start: int) -> list[int]:
        """The rows of the first few keys that begin with all the tokens from `start` on."""
        rows: list[int] = []
        for end, prefixes in self._prefixes(tokens, start):
            if end < len(tokens):
                continue
            for parts, row, _ in prefixes:
                # No character sorts after this one, so the search passes all keys with the prefix.
                stop, _ = self._at_or_after(lexicon_key(parts) + "\U0010ffff")
                rows += range(row, min(stop, row + _MAX_COMPLETIONS))
        return rows

    def one_edit_away(self, key: str) -> list[int]:
        """The rows of the keys with one letter added, dropped, changed or moved.

        They are found by their `byte_sums`, so the caller must weed out a few chance hits.
        """
        weights = BYTE_WEIGHTS[np.frombuffer(key.encode(), np.uint8)]
        removed_weights = np.array([0, *set(weights.tolist())])
        edited_sums = ((weights.sum() - removed_weights)[:, None] + _LETTER_WEIGHTS).ravel()
        starts = self._lexicon.byte_sums.searchsorted(edited_sums)
        sizes = self._lexicon.byte_sums.searchsorted(edited_sums, "right") - starts
        if not sizes.any():
            return []
        return sorted(set(self._lexicon.key_of_sum[joined_ranges(starts, sizes)].tolist()))

    def around(self, key: str, count: int) -> range:
        """The rows of the `count` keys that sort before this one, and of as many after it."""
        row, _ = self._at_or_after(key)
        return self._rows[max(row - count, 0) : row + count]

    def targets(self, rows: Sequence[int]) -> tuple[Array, Array]:
        """The targets of these keys, and the looseness of each."""
        first = self._lexicon.first_target
        items: slice | Array
        if len(rows) == 1:
            items = slice(first[rows[0]], first[rows[0] + 1])
        else:
            _, items = take_rows(first, np.array(rows, np.int64))
        return self._lexicon.targets[items], self._lexicon.looseness[items]

    def targets_of(self, tokens: Sequence[Token]) -> Array:
        """The targets of the name that consists of exactly these tokens."""
        rows = dict(self.phrases(tokens, 0)).get(len(tokens))
        return self.targets(rows)[0] if rows else self._lexicon.targets[:0]

    def _prefixes(self, tokens: Sequence[Token], start: int) -> Iterator[tuple[int, list[_Prefix]]]:
        """After each token from `start` on, the expansions so far that begin some key."""
        heads: list[tuple[str, ...]] = [()]
        for end in range(start + 1, len(tokens) + 1):
            prefixes = []
            for parts in [(*head, tail) for head in heads for tail in tokens[end - 1].expansions]:
                key = lexicon_key(parts)
                row, next_key = self._at_or_after(key)
                if next_key.startswith(key):
                    prefixes.append((parts, row, next_key == key))
            if not prefixes:
                return
            yield end, prefixes
            heads = [parts for parts, _, _ in prefixes]


def _binary_search_in(keys: Texts) -> Callable[[str], tuple[int, str]]:
    """A function that gives the row and the text of the first key at or after a text."""
    rows = range(keys.size)
    # A binary search through memory views is several times as fast as one through NumPy arrays.
    first_byte, utf8 = keys.first_byte.data, keys.utf8.data

    def bytes_at(row: int) -> bytes:
        return utf8[first_byte[row] : first_byte[row + 1]].tobytes()

    # A look-up searches for the same words several times, and again to check its label.
    @lru_cache(_REMEMBERED_KEYS)
    def at_or_after(text: str) -> tuple[int, str]:
        row = bisect_left(rows, text.encode(), key=bytes_at)
        return row, bytes_at(row).decode() if row < len(rows) else ""

    return at_or_after
