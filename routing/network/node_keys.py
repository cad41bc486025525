"""What users call junctions: OSM ids, or whatever the nodes of an imported graph were."""

import ast
import contextlib
from collections.abc import Hashable, Sequence
from functools import cached_property
from numbers import Integral

import numpy as np

from routing.arrays import Array
from routing.errors import InputError
from routing.network.model import Junctions
from routing.search.graph import NONE


class NodeKeys:
    def __init__(self, junctions: Junctions, keys: list[Hashable] | None = None) -> None:
        """`keys`, by junction id, spares reading them back from their `repr`."""
        self._junctions = junctions
        self._given = keys

    def of(self, junctions: Array) -> list[Hashable]:
        ids: list[int] = self._junctions.ids[junctions].tolist()
        return list(ids) if self._keys is None else [self._keys[index] for index in ids]

    def find(self, keys: Sequence[Hashable]) -> Array:
        """The junction of each key, or NONE."""
        ids, by_id, _, _ = self._junctions
        if self._keys is not None:
            indexes = [
                self._index.get(key, NONE) if isinstance(key, Hashable) else NONE for key in keys
            ]
            return np.where(np.array(indexes) == NONE, NONE, by_id[indexes])
        absent = np.iinfo(np.int64).min
        wanted = np.array([key if _is_id(key) else absent for key in keys], np.int64)
        found = by_id.take(ids.searchsorted(wanted, sorter=by_id), mode="clip")
        found[ids[found] != wanted] = NONE
        return found

    def require_storable(self) -> None:
        with contextlib.suppress(ValueError, SyntaxError):
            if self._given is None or self._read_keys() == self._given:
                return
        raise InputError(
            "This graph cannot be saved, because not all of its nodes are numbers, strings or "
            "tuples of those. Relabel them with networkx.convert_node_labels_to_integers."
        )

    @cached_property
    def _keys(self) -> list[Hashable] | None:
        return self._given or self._read_keys() or None

    @cached_property
    def _index(self) -> dict[Hashable, int]:
        return {key: index for index, key in enumerate(self._keys or ())}

    def _read_keys(self) -> list[Hashable]:
        texts = self._junctions.key_reprs
        return [ast.literal_eval(texts.at(index)) for index in range(texts.size)]


def _is_id(key: object) -> bool:
    return (type(key) is int or isinstance(key, Integral)) and -(2**63) < int(key) < 2**63
