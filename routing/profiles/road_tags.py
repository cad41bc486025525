"""Which OSM elements roads are made from, and how a table of tags is matched against an element.

The OSM importer and the Overpass query both use these lists, so a download holds all that is read.
"""

from collections.abc import Mapping
from typing import TypeVar

TagDict = Mapping[str, str]
"""The tags of one OSM element."""

ValuesByKey = dict[str, tuple[str, ...]]
"""For each key, the values that match. An empty tuple matches every value."""

_Entry = TypeVar("_Entry")

WAY_TAGS: ValuesByKey = {
    "highway": (),
    "route": ("ferry", "shuttle_train"),
    "railway": ("platform",),
    "public_transport": ("platform",),
    "man_made": ("pier",),
}
"""The tags that make a way a road."""

RELATION_TAGS: dict[str, ValuesByKey] = {
    "route": {"route": WAY_TAGS["route"]},
    "multipolygon": {key: values for key, values in WAY_TAGS.items() if key != "route"},
}
"""For each `type` of relation, the tags that make its member ways roads."""

DIRECTIONS = ("forward", "backward")
"""The suffixes of keys that hold only in the order of a way's nodes, or only against it."""

ROUNDABOUTS = ("roundabout", "circular")
"""The values of `junction` that mark a roundabout."""

RESTRICTION = "restriction"
"""The `type` of a turn restriction, which may be followed by a colon and a vehicle."""


def matches_filter(tags: TagDict, tag_filter: ValuesByKey) -> bool:
    """Whether any of an element's tags is one that the filter lists."""
    return any(
        tags.get(key) and (not values or tags[key] in values) for key, values in tag_filter.items()
    )


def matching_entries(table: Mapping[str, _Entry], tags: TagDict) -> list[_Entry]:
    """The values that a profile's table has for an element's tags.

    The table's keys are tags, such as "surface=sand". One such as "ford=*" matches every value
    but "no", unless the table also has that very value.
    """
    entries = []
    for key, value in tags.items():
        if f"{key}={value}" in table:
            entries.append(table[f"{key}={value}"])
        elif f"{key}=*" in table and value != "no":
            entries.append(table[f"{key}=*"])
    return entries


def normalize(tags: TagDict) -> dict[str, str]:
    """The same tags, with their values in lower case and without surrounding spaces."""
    return {key: value.strip().lower() for key, value in tags.items()}
