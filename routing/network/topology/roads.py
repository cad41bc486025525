"""Roads as an importer delivers them, before turns are resolved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from routing.network.model import WAY_TRAITS, Edges, Junctions, Shapes, Ways, WayTags, street_key
from routing.profiles.access import CLOSED, OPEN
from routing.search.graph import NONE
from routing.support.arrays import Array, Texts, require_int32_count


@dataclass(frozen=True)
class Roads:
    """The part of a `Network` that describes the map, without the search graph."""

    junctions: Junctions
    ways: Ways
    edges: Edges
    shapes: Shapes


def make_junctions(ids: Array, points_e7: Array, keys: Iterable[object] = ()) -> Junctions:
    """Junctions with these ids and positions. `keys` are an imported graph's nodes, by id."""
    reprs = Texts.pack(repr(_as_python_value(key)) for key in keys)
    return Junctions(ids, np.argsort(ids).astype(np.int32), points_e7, reprs)


def _as_python_value(key: object) -> object:
    """An equal key without NumPy's scalars, which cannot be read back from their `repr`."""
    if type(key) is tuple:
        return tuple(map(_as_python_value, key))
    return key.item() if isinstance(key, np.generic) else key


def make_tags(first: Array, codes: Array, pairs: Sequence[tuple[str, str]]) -> WayTags:
    """Pack the ways' tags, leaving out the `pairs` of a key and a value that no way has.

    Way `w` has the tags `pairs[code]`, for the codes in `codes[first[w]:first[w + 1]]`.
    """
    require_int32_count(len(codes))
    is_used = np.bincount(codes, minlength=len(pairs)) > 0
    index: dict[str, int] = {}
    texts = (text for code in np.flatnonzero(is_used).tolist() for text in pairs[code])
    used = np.array([index.setdefault(text, len(index)) for text in texts], np.int32)
    tag = (np.cumsum(is_used, dtype=np.int32) - 1)[codes]
    return WayTags(first.astype(np.int32), tag, used.reshape(-1, 2), Texts.pack(index))


def make_ways(
    first_id: Array, ids: Array, tags: WayTags, *columns: tuple[Array, list[str]]
) -> Ways:
    """Ways with these ids and tags, and with no special traits.

    The three `columns` are the names, the road numbers and the road classes. Each is an index by
    way into a list of texts, and that list.
    """
    indexes, texts = [], list[str]()
    for column, values in columns:
        used, inverse = np.unique(column, return_inverse=True)
        indexes.append((inverse + len(texts)).astype(np.int32))
        texts += [values[index] for index in used.tolist()]
    name, ref, road_class = indexes
    traits = plain_traits(len(name))
    return Ways(
        first_id.astype(np.int32), ids, name, ref, road_class, Texts.pack(texts), tags, traits
    )


def plain_traits(way_count: int) -> Array:
    """The traits of ways that have no preference, wait or timed rule."""
    traits = np.zeros(way_count, WAY_TRAITS)
    traits["shunning"], traits["stress"], traits["timed_rule"] = 1, 1, NONE
    return traits


def plain_directions(is_open: Array) -> dict[str, Array]:
    """The fields of `Edges` for roads that have no rules of access."""
    level = np.where(is_open, np.int8(OPEN), np.int8(CLOSED))
    return {"is_open": is_open, "level": level, "is_pushed": np.zeros(len(is_open), bool)}


def make_edges(
    ends: Array, way: Array, ways: Ways, way_flags: Array, **by_direction: Array
) -> Edges:
    """Edges between junctions, with the flags and street names of their ways.

    Args:
        ends: By edge, a row of its first and its last junction.
        way: By edge, its way.
        ways: The ways.
        way_flags: By way, its flags.
        **by_direction: The fields of `Edges` from `is_open` on.
    """
    keys = np.array([street_key(ways.texts.at(i)) for i in range(ways.texts.size)], np.int32)
    flags, head = way_flags[way].astype(np.uint16), ends[:, ::-1].ravel().astype(np.int32)
    return Edges(way.astype(np.int32), flags, keys[ways.name[way]], head, **by_direction)
