"""Ways from dictionaries of attributes, as the edges of a NetworkX graph have them."""

import functools
from numbers import Integral, Real
from typing import Any

import numpy as np

from routing.network.model import Ways, WayTags
from routing.network.topology.roads import make_tags, make_ways
from routing.profiles import way_rules
from routing.profiles.profile import Profile
from routing.support.arrays import Array, offsets

_RULE_KEYS = ("highway", "route", "maxspeed", "surface", "toll", "tunnel", "bridge", "junction")
# The numbers under these keys become the ids, lengths and costs of edges, and so are no tags.
_NUMERIC_KEYS = ("osmid", "length", "travel_time", "speed_kph", "weight", "reversed", "oneway")


def ways_of_attributes(attributes: list[dict[str, Any]], profile: Profile) -> tuple[Ways, Array]:
    """A way for each dictionary of attributes, and the flags of each way."""

    def column(key: str) -> tuple[Array, list[str]]:
        """By way, its value of an attribute as an index into a list of texts, and that list."""
        index: dict[str, int] = {}
        texts = (as_text(data.get(key)) for data in attributes)
        return np.array([index.setdefault(text, len(index)) for text in texts], int), list(index)

    ids = [way_ids(data) for data in attributes]
    first_id = offsets(np.array([len(row) for row in ids], int))
    flat_ids = np.array([way_id for row in ids for way_id in row], np.int64)
    flags_of = functools.cache(lambda tags: way_rules.way_flags(profile, dict(tags)))
    way_flags = np.array([flags_of(rule_tags(data)) for data in attributes], int)
    columns = map(column, ("name", "ref", "highway"))
    return make_ways(first_id, flat_ids, _text_tags(attributes), *columns), way_flags


def _text_tags(attributes: list[dict[str, Any]]) -> WayTags:
    """As tags, every attribute that is text, a list of texts, or a number with no other use."""
    pairs: dict[tuple[str, str], int] = {}
    codes, first = [], [0]
    for data in attributes:
        for key, value in data.items():
            is_texts = type(value) is list and value and type(value[0]) is str
            # Only NaN differs from itself.
            if is_texts or (
                key not in _NUMERIC_KEYS and isinstance(value, Real) and value == value
            ):
                value = as_text(value)
            if type(value) is str and key != "geometry":
                codes.append(pairs.setdefault((str(key), value), len(pairs)))
        first.append(len(codes))
    return make_tags(np.array(first), np.array(codes, np.int32), list(pairs))


def _items(value: Any) -> list[Any]:
    """The texts and numbers in an attribute, apart from NaN.

    Where an attribute differs along an edge, OSMnx gives an unordered list of its values.
    """
    values = value if isinstance(value, list | tuple | set) else [value]
    return [item for item in values if isinstance(item, str | Real) and item == item]


def as_text(value: Any) -> str:
    """An attribute as an OSM tag would have it, with semicolons between several values."""
    return "" if value is None else ";".join(sorted(map(str, _items(value))))


def way_ids(data: dict[str, Any]) -> list[int]:
    """The ids of the OSM ways that an edge with these attributes stands for."""
    items = _items(data.get("osmid"))
    return [int(item) for item in items if isinstance(item, Integral) and abs(int(item)) < 2**63]


def rule_tags(data: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    """The tags that decide an edge's speed and flags, in a form that can key a cache.

    Of several values only the first counts, except for speed limits.
    """
    tags = ((key, as_text(data[key])) for key in _RULE_KEYS if key in data)
    return tuple(
        (key, text if key == "maxspeed" else text.split(";")[0]) for key, text in tags if text
    )
