"""Look-ups among sorted keys, which touch only the pages that they need."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from routing.geocode.index import BYTE_WEIGHTS, Lexicon
from routing.geocode.words import Word, joined, misreads_letter
from routing.support.arrays import Array, Texts, group_offsets, offsets, spans, take_rows

_MAX_COMPLETIONS = 400
_REMEMBERED_KEYS = 1024
_LETTER_WEIGHTS = np.append(BYTE_WEIGHTS[ord("a") : ord("z") + 1], 0)


def build_lexicon(key_sets: Sequence[Mapping[str, int]], key_set: Array, targets: Array) -> Lexicon:
    """File each target under all the keys of its key set."""
    keys = sorted({key for keys in key_sets for key in keys})
    row_of = {key: row for row, key in enumerate(keys)}
    rows = np.array([row_of[key] for keys in key_sets for key in keys], np.int64)
    looseness = np.array([value for keys in key_sets for value in keys.values()], np.uint8)
    sizes = np.array([len(keys) for keys in key_sets], np.int64)
    _, items = take_rows(offsets(sizes), key_set)
    rows, looseness, targets = rows[items], looseness[items], np.repeat(targets, sizes[key_set])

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
    """Finds keys, as row numbers of a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._rows = range(lexicon.keys.size)
        self._at_or_after = _searcher(lexicon.keys)

    def key(self, row: int) -> str:
        return self._lexicon.keys.at(row)

    def find(self, key: str) -> list[int]:
        row, found = self._at_or_after(key)
        return [row] if found == key else []

    def begins_a_key(self, prefix: str) -> bool:
        return self._at_or_after(prefix)[1].startswith(prefix)

    def phrases(self, words: Sequence[Word], start: int) -> Iterator[tuple[int, list[int]]]:
        """Each end at which the words from `start` on spell keys, with those keys."""
        for end, prefixes in self._prefixes(words, start):
            rows = [
                row
                for parts, row, is_whole in prefixes
                if is_whole and not misreads_letter(words[start:end], parts)
            ]
            if rows:
                yield end, rows

    def completions(self, words: Sequence[Word], start: int) -> list[int]:
        """The first keys that begin with all the words from `start` on."""
        rows: list[int] = []
        for end, prefixes in self._prefixes(words, start):
            for parts, row, _ in prefixes if end == len(words) else ():
                stop, _ = self._at_or_after(joined(parts) + "\U0010ffff")
                rows += range(row, min(stop, row + _MAX_COMPLETIONS))
        return rows

    def one_edit_away(self, key: str) -> list[int]:
        """The keys with one letter more, fewer, changed or moved, among a few others."""
        weights = BYTE_WEIGHTS[np.frombuffer(key.encode(), np.uint8)]
        removed = np.array([0, *set(weights.tolist())])
        wanted = ((weights.sum() - removed)[:, None] + _LETTER_WEIGHTS).ravel()
        starts = self._lexicon.byte_sums.searchsorted(wanted)
        sizes = self._lexicon.byte_sums.searchsorted(wanted, "right") - starts
        if not sizes.any():
            return []
        return sorted(set(self._lexicon.key_of_sum[spans(starts, sizes)].tolist()))

    def around(self, key: str, count: int) -> range:
        """The keys that sort next to this one."""
        row, _ = self._at_or_after(key)
        return self._rows[max(row - count, 0) : row + count]

    def targets(self, rows: Sequence[int]) -> tuple[Array, Array]:
        """What these keys lead to, and how loosely."""
        first = self._lexicon.first_target
        items: slice | Array
        if len(rows) == 1:
            items = slice(first[rows[0]], first[rows[0] + 1])
        else:
            _, items = take_rows(first, np.array(rows, np.int64))
        return self._lexicon.targets[items], self._lexicon.looseness[items]

    def targets_of(self, words: Sequence[Word]) -> Array:
        """What the keys lead to that all of these words spell."""
        rows = dict(self.phrases(words, 0)).get(len(words))
        return self.targets(rows)[0] if rows else self._lexicon.targets[:0]

    def _prefixes(
        self, words: Sequence[Word], start: int
    ) -> Iterator[tuple[int, list[tuple[tuple[str, ...], int, bool]]]]:
        """Word by word, the readings that begin a key, its row, and whether they are all of it."""
        alive: list[tuple[str, ...]] = [()]
        for end in range(start + 1, len(words) + 1):
            prefixes = []
            for parts in [(*head, tail) for head in alive for tail in words[end - 1].readings]:
                key = joined(parts)
                row, found = self._at_or_after(key)
                if found.startswith(key):
                    prefixes.append((parts, row, found == key))
            if not prefixes:
                return
            yield end, prefixes
            alive = [parts for parts, _, _ in prefixes]


def _searcher(keys: Texts) -> Callable[[str], tuple[int, str]]:
    """The function that gives the first key at or after a text, with its row."""
    rows = range(keys.size)
    # A binary search through these is several times as fast as through the arrays.
    first_byte, utf8 = keys.first_byte.data, keys.utf8.data

    def bytes_at(row: int) -> bytes:
        return utf8[first_byte[row] : first_byte[row + 1]].tobytes()

    @lru_cache(_REMEMBERED_KEYS)  # one look-up reads its words again, and then those of its label
    def at_or_after(text: str) -> tuple[int, str]:
        row = bisect_left(rows, text.encode(), key=bytes_at)
        return row, bytes_at(row).decode() if row < len(rows) else ""

    return at_or_after
