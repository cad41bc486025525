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

_TAG_KEYS = ("highway", "route", "maxspeed", "surface", "toll", "tunnel", "bridge", "junction")
_FIGURES = ("osmid", "length", "travel_time", "speed_kph", "weight", "reversed", "oneway")


def ways_of_attributes(attributes: list[dict[str, Any]], profile: Profile) -> tuple[Ways, Array]:
    """A way for each edge, and its flags."""

    def column(key: str) -> tuple[Array, list[str]]:
        index: dict[str, int] = {}
        texts = (as_text(data.get(key)) for data in attributes)
        return np.array([index.setdefault(text, len(index)) for text in texts], int), list(index)

    ids = [way_ids(data) for data in attributes]
    first_id = offsets(np.array([len(row) for row in ids], int))
    flat_ids = np.array([way_id for row in ids for way_id in row], np.int64)
    flags = functools.cache(lambda tags: way_rules.way_flags(profile, dict(tags)))
    way_flags = np.array([flags(rule_tags(data)) for data in attributes], int)
    columns = map(column, ("name", "ref", "highway"))
    return make_ways(first_id, flat_ids, _text_tags(attributes), *columns), way_flags


def _text_tags(attributes: list[dict[str, Any]]) -> WayTags:
    """Every attribute that is text, a number or a list of texts, unless it is a column anyway."""
    pairs: dict[tuple[str, str], int] = {}
    codes, first = [], [0]
    for data in attributes:
        for key, value in data.items():
            is_texts = type(value) is list and value and type(value[0]) is str
            if is_texts or (key not in _FIGURES and isinstance(value, Real) and value == value):
                value = as_text(value)
            if type(value) is str and key != "geometry":
                codes.append(pairs.setdefault((str(key), value), len(pairs)))
        first.append(len(codes))
    return make_tags(np.array(first), np.array(codes, np.int32), list(pairs))


def _items(value: Any) -> list[Any]:
    """OSMnx makes an unordered list of the values that differ along an edge."""
    values = value if isinstance(value, list | tuple | set) else [value]
    return [item for item in values if isinstance(item, str | Real) and item == item]  # not NaN


def as_text(value: Any) -> str:
    return "" if value is None else ";".join(sorted(map(str, _items(value))))


def way_ids(data: dict[str, Any]) -> list[int]:
    items = _items(data.get("osmid"))
    return [int(item) for item in items if isinstance(item, Integral) and abs(int(item)) < 2**63]


def rule_tags(data: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    tags = ((key, as_text(data[key])) for key in _TAG_KEYS if key in data)
    return tuple(
        (key, text if key == "maxspeed" else text.split(";")[0]) for key, text in tags if text
    )
