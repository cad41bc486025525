"""The elements of OSM that roads are made from. The reader and downloads both go by these lists."""

from routing.profiles.access import TagDict

WAY_TAGS: dict[str, tuple[str, ...]] = {
    "highway": (),
    "route": ("ferry", "shuttle_train"),
    "railway": ("platform",),
    "public_transport": ("platform",),
    "man_made": ("pier",),
}
"""By key: the values that make a way a road, or none if all do."""

RELATION_TAGS: dict[str, dict[str, tuple[str, ...]]] = {
    "route": {"route": WAY_TAGS["route"]},
    "multipolygon": {key: values for key, values in WAY_TAGS.items() if key != "route"},
}
"""By `type`, likewise."""

ROUNDABOUTS = ("roundabout", "circular")
"""Values of `junction`."""

RESTRICTION = "restriction"
"""The `type` of a turn restriction, which may be followed by a colon and a vehicle."""


def has_any(tags: TagDict, wanted: dict[str, tuple[str, ...]]) -> bool:
    return any(
        tags.get(key) and (not values or tags[key] in values) for key, values in wanted.items()
    )
