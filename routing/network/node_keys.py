"""What users call junctions: OSM ids, or whatever the nodes of an imported graph were."""

import ast
import contextlib
import struct
from collections.abc import Hashable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from routing.errors import InputError
from routing.network.model import Junctions
from routing.search.graph import NONE
from routing.support.arrays import Array

_NO_ID = -(2**63)


class NodeKeys:
    def __init__(self, junctions: Junctions, keys: dict[int, Hashable] | None = None) -> None:
        """`keys`, by junction id, spares reading them back from their `repr`."""
        self._junctions = junctions
        self.given = keys

    def of(self, junctions: Array) -> list[Hashable]:
        ids: list[int] = self._junctions.ids[junctions].tolist()
        return list(ids) if self._keys is None else [self._keys[index] for index in ids]

    def column(self, junctions: Array) -> Any:
        """As `of`, for a table, which takes ids as an array in a fifth of the memory."""
        return self._junctions.ids[junctions] if self._keys is None else self.of(junctions)

    def of_one(self, junction: int) -> Hashable:
        own: int = self._junctions.ids.item(junction)
        return own if self._keys is None else self._keys[own]

    def find(self, keys: Sequence[Hashable]) -> Array:
        """The junction of each key, or NONE."""
        if self._keys is None:
            with contextlib.suppress(struct.error, TypeError):  # some key is no 64-bit integer
                return self._with_ids(np.frombuffer(struct.pack(f"{len(keys)}q", *keys), np.int64))
        return self._with_ids(np.fromiter(map(self._id, keys), np.int64, len(keys)))

    def find_one(self, key: Hashable) -> int:
        ids, by_id, _, _ = self._junctions
        wanted = self._id(key)
        junction: int = by_id.item(ids.searchsorted(wanted, sorter=by_id) % len(ids))
        return junction if ids.item(junction) == wanted else NONE

    def subset(self, junctions: Junctions) -> "NodeKeys":
        """For an excerpt, whose ids are some of these."""
        if self._keys is None:
            return NodeKeys(junctions)
        return NodeKeys(junctions, {index: self._keys[index] for index in junctions.ids.tolist()})

    def require_storable(self) -> None:
        with contextlib.suppress(ValueError, SyntaxError):
            if self.given is None or self._read_keys() == self.given:
                return
        raise InputError(
            "This graph cannot be saved, because not all of its nodes are numbers, strings or "
            "tuples of those. Relabel them with networkx.convert_node_labels_to_integers."
        )

    @cached_property
    def _keys(self) -> dict[int, Hashable] | None:
        return self.given or self._read_keys() or None

    @cached_property
    def _id_table(self) -> Any:
        """Hashing finds many ids ten times faster than `by_id` does. It gives NONE for no such."""
        import pandas as pd

        return pd.Index(self._junctions.ids)

    @cached_property
    def _index(self) -> dict[Hashable, int]:
        return {key: index for index, key in (self._keys or {}).items()}

    def _with_ids(self, ids: Array) -> Array:
        return np.asarray(self._id_table.get_indexer(ids))

    def _read_keys(self) -> dict[int, Hashable]:
        texts = self._junctions.key_reprs
        return {index: ast.literal_eval(texts.at(index)) for index in range(texts.size)}

    def _id(self, key: Any) -> int:
        if self._keys is not None:
            return self._index.get(key, _NO_ID) if isinstance(key, Hashable) else _NO_ID
        is_whole = type(key) is int or isinstance(key, Integral)
        return int(key) if is_whole and _NO_ID < key < -_NO_ID else _NO_ID
