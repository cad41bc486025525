"""What users call junctions: OSM ids, or whatever the nodes of an imported graph were."""

import array
import ast
import bisect
import contextlib
import re
import struct
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, overload

import numpy as np

from routing.errors import InputError
from routing.network.model import Junctions
from routing.place import Node
from routing.search.graph import NONE
from routing.support.arrays import Array

NODE_NAME = re.compile(r"\s*node\s*[\s:/]\s*(\S.*?)\s*", re.IGNORECASE)
"""A node as text: "node 17", "node:17" or "node/17"."""

_NO_ID = -(2**63)
_NODES_PER_PIECE = 4096
_INTEGER = re.compile(r"-?[0-9]{1,19}")


class NodeColumn(Sequence[Node]):
    """Nodes whose keys are in an array of integers. A `Node` is made only when one is asked for.

    Making one for each row of a table would take longer than routing the rows does.
    """

    def __init__(self, keys: Array) -> None:
        self.keys = keys

    @classmethod
    def of(cls, locations: Sequence[Any]) -> "NodeColumn | None":
        """None unless all these locations are nodes whose keys are integers from 0 up."""
        if type(locations[0]) is not Node:
            return None
        # Of all ways to an array, unsigned longs in pieces that fit the cache are the quickest.
        keys = array.array("L")
        try:
            for start in range(0, len(locations), _NODES_PER_PIECE):
                keys.fromlist([node.id for node in locations[start : start + _NODES_PER_PIECE]])
        except (AttributeError, TypeError, OverflowError):  # Only a node has an id.
            return None
        ids = np.asarray(keys).astype(np.uint64, copy=False).view(np.int64)
        return cls(ids) if ids.min() >= 0 else None

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[Node]:
        return map(Node, self.keys.tolist())

    @overload
    def __getitem__(self, row: int) -> Node: ...
    @overload
    def __getitem__(self, row: slice) -> "NodeColumn": ...
    def __getitem__(self, row: int | slice) -> "Node | NodeColumn":
        return NodeColumn(self.keys[row]) if isinstance(row, slice) else Node(self.keys.item(row))


class NodeKeys:
    """Translates between the numbers of junctions and their *keys*, which users know them by.

    Usually a junction's key is its id. If the nodes of an imported graph are not integers, such as
    strings or tuples, its id is an index into `Junctions.key_reprs` instead.
    """

    def __init__(self, junctions: Junctions, keys: dict[int, Hashable] | None = None) -> None:
        """`keys` are by junction id. They are needed only if their `repr`s cannot be read back."""
        self._junctions = junctions
        self.explicit_keys = keys

    def of(self, junctions: Array) -> list[Hashable]:
        """The keys of these junctions."""
        ids: list[int] = self._junctions.ids[junctions].tolist()
        return list(ids) if self._keys is None else [self._keys[junction_id] for junction_id in ids]

    def column(self, junctions: Array) -> Any:
        """As `of`, but ids come as an array, which takes a table a fifth of the memory."""
        return self._junctions.ids[junctions] if self._keys is None else self.of(junctions)

    def of_one(self, junction: int) -> Hashable:
        """The key of one junction."""
        junction_id: int = self._junctions.ids.item(junction)
        return junction_id if self._keys is None else self._keys[junction_id]

    def find(self, keys: Sequence[Hashable] | Array) -> Array:
        """The junction of each key, or NONE."""
        if self._keys is None and isinstance(keys, np.ndarray) and keys.dtype == np.int64:
            return self._junctions_of_ids(keys)
        if self._keys is None:
            # Packing is quick, and fails if some key is no 64-bit integer.
            with contextlib.suppress(struct.error, TypeError):
                return self._junctions_of_ids(
                    np.frombuffer(struct.pack(f"{len(keys)}q", *keys), np.int64)
                )
        return self._junctions_of_ids(np.fromiter(map(self._id, keys), np.int64, len(keys)))

    def find_one(self, key: Hashable) -> int:
        """The junction of one key, or NONE."""
        ids, by_id = self._junctions.ids, self._junctions.by_id
        wanted_id = self._id(key)
        # NumPy's `searchsorted` would first copy all of `by_id` into 64 bits.
        position = bisect.bisect_left(by_id.data, wanted_id, key=ids.item)
        junction: int = by_id.item(position % len(ids))
        return junction if ids.item(junction) == wanted_id else NONE

    def key_in(self, text: str, *, may_be_bare: bool) -> Hashable | None:
        """The key that a text such as "node 17" names, or None if it names no node.

        With `may_be_bare`, "17" does too. A number counts even if there is no such junction.
        """
        match = NODE_NAME.fullmatch(text)
        if not (match or may_be_bare):
            return None
        name = match[1] if match else text.strip()
        if name in self._keys_by_text:
            return self._keys_by_text[name]
        return int(name) if _INTEGER.fullmatch(name) else None

    def subset(self, junctions: Junctions) -> "NodeKeys":
        """The keys for an excerpt of the network, which has only these junctions."""
        if self._keys is None:
            return NodeKeys(junctions)
        return NodeKeys(
            junctions,
            {junction_id: self._keys[junction_id] for junction_id in junctions.ids.tolist()},
        )

    def require_storable(self) -> None:
        """Raise an `InputError` unless every key can be read back from its `repr`."""
        with contextlib.suppress(ValueError, SyntaxError):
            if self.explicit_keys is None or self._read_keys() == self.explicit_keys:
                return
        raise InputError(
            "This graph cannot be saved, because not all of its nodes are numbers, strings or "
            "tuples of those.",
            "Relabel them with networkx.convert_node_labels_to_integers.",
        )

    @cached_property
    def _keys(self) -> dict[int, Hashable] | None:
        """The keys by id, or None if the ids are the keys."""
        return self.explicit_keys or self._read_keys() or None

    @cached_property
    def _id_table(self) -> Any:
        """A hash table, which finds many ids ten times faster than bisection does."""
        import pandas as pd

        table = pd.Index(self._junctions.ids)
        # pandas fills the table at its first look-up, which is not safe on several threads at once.
        table.get_indexer(np.array([_NO_ID]))
        return table

    @cached_property
    def _ids_by_key(self) -> dict[Hashable, int]:
        return {key: junction_id for junction_id, key in (self._keys or {}).items()}

    @cached_property
    def _keys_by_text(self) -> dict[str, Hashable]:
        return {str(key): key for key in (self._keys or {}).values()}

    def _junctions_of_ids(self, ids: Array) -> Array:
        return np.asarray(self._id_table.get_indexer(ids))

    def _read_keys(self) -> dict[int, Hashable]:
        texts = self._junctions.key_reprs
        return {
            junction_id: ast.literal_eval(texts.at(junction_id))
            for junction_id in range(texts.size)
        }

    def _id(self, key: Any) -> int:
        """The id that a key stands for, or one that no junction has."""
        is_integer = type(key) is int or isinstance(key, Integral)
        if self._keys is not None:
            if is_integer and key not in self._ids_by_key:
                # Files such as GraphML make text of their numbers, and a table's reader does not.
                key = self._keys_by_text.get(str(key), key)
            return self._ids_by_key.get(key, _NO_ID) if isinstance(key, Hashable) else _NO_ID
        return int(key) if is_integer and _NO_ID < key < -_NO_ID else _NO_ID
