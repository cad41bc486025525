"""Roads as an importer delivers them, before turns are resolved."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from routing.arrays import Array, Texts
from routing.network.model import Costs, Edges, Junctions, Shapes, Ways, street_key


@dataclass(frozen=True)
class Roads:
    junctions: Junctions
    ways: Ways
    edges: Edges
    shapes: Shapes
    costs: Costs

    @property
    def tail(self) -> Array:
        """By directed edge: the junction that it starts from."""
        return self.edges.head.reshape(-1, 2)[:, ::-1].ravel()


def make_junctions(ids: Array, points_e7: Array, keys: Iterable[object] = ()) -> Junctions:
    return Junctions(ids, np.argsort(ids), points_e7, Texts.pack(repr(_plain(key)) for key in keys))


def _plain(key: object) -> object:
    """NumPy's scalars equal Python's, but only Python's can be read back from their `repr`."""
    if type(key) is tuple:
        return tuple(map(_plain, key))
    return key.item() if isinstance(key, np.generic) else key


def make_ways(first_id: Array, ids: Array, *columns: tuple[Array, list[str]]) -> Ways:
    """`columns` are the names, refs and road classes, each as indexes into a list of texts."""
    indexes, texts = [], list[str]()
    for column, values in columns:
        used, inverse = np.unique(column, return_inverse=True)
        indexes.append((inverse + len(texts)).astype(np.int32))
        texts += [values[index] for index in used.tolist()]
    name, ref, road_class = indexes
    return Ways(first_id.astype(np.int32), ids, name, ref, road_class, Texts.pack(texts))


def make_edges(start: Array, end: Array, way: Array, ways: Ways, way_flags: Array) -> Edges:
    keys = np.array([street_key(ways.texts.at(i)) for i in range(ways.texts.size)], np.int32)
    head = np.column_stack([end, start]).ravel().astype(np.int32)
    return Edges(head, way.astype(np.int32), way_flags[way].astype(np.uint8), keys[ways.name[way]])
