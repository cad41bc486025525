"""The elements of OSM that a map shows besides roads. The reader and downloads both go by these.

The numbers of the kinds are saved with networks, and `maps/static` has a style for each.
"""

from enum import IntEnum

from routing.profiles.access import TagDict


class Shape(IntEnum):
    """In the order of painting. Those up to WATER are areas."""

    WOOD = 0
    PARK = 1
    WATER = 2
    STREAM = 3
    RIVER = 4
    MINOR_RAILWAY = 5
    RAILWAY = 6


class Label(IntEnum):
    CITY = 0
    TOWN = 1
    VILLAGE = 2
    DISTRICT = 3
    STATION = 4
    WATER = 5
    GREEN = 6


Tag = tuple[str, str]


def _tags(key: str, values: str) -> list[Tag]:
    return [(key, value) for value in values.split()]


COASTLINE = "natural", "coastline"

AREAS: dict[Tag, Shape] = {
    **dict.fromkeys(_tags("natural", "water"), Shape.WATER),
    **dict.fromkeys(_tags("waterway", "riverbank dock"), Shape.WATER),
    **dict.fromkeys(_tags("landuse", "reservoir basin"), Shape.WATER),
    **dict.fromkeys(_tags("leisure", "park garden golf_course"), Shape.PARK),
    **dict.fromkeys(_tags("landuse", "cemetery recreation_ground village_green"), Shape.PARK),
    **dict.fromkeys([("landuse", "forest"), ("natural", "wood")], Shape.WOOD),
}
"""Closed ways and multipolygons. The first tag that fits counts."""

LINES: dict[Tag, Shape] = {
    **dict.fromkeys(_tags("waterway", "river canal"), Shape.RIVER),
    **dict.fromkeys(_tags("waterway", "stream"), Shape.STREAM),
    **dict.fromkeys(_tags("railway", "rail narrow_gauge"), Shape.RAILWAY),
    **dict.fromkeys(
        _tags("railway", "light_rail subway tram monorail funicular"), Shape.MINOR_RAILWAY
    ),
}

PLACES: dict[Tag, tuple[Label, int]] = {
    ("place", "city"): (Label.CITY, 4),
    ("place", "town"): (Label.TOWN, 8),
    ("place", "village"): (Label.VILLAGE, 10),
    ("place", "borough"): (Label.DISTRICT, 11),
    ("place", "island"): (Label.DISTRICT, 11),
    ("place", "suburb"): (Label.DISTRICT, 12),
    ("place", "hamlet"): (Label.DISTRICT, 13),
    ("place", "quarter"): (Label.DISTRICT, 14),
    ("place", "neighbourhood"): (Label.DISTRICT, 15),
    ("natural", "bay"): (Label.WATER, 13),
    ("railway", "station"): (Label.STATION, 14),
    ("railway", "halt"): (Label.STATION, 15),
}
"""Named nodes, each with the zoom level from which it is shown."""

WAY_TAGS = (COASTLINE, *AREAS, *LINES)

SHAPE_KEYS = frozenset([*(key for key, _ in WAY_TAGS), "tunnel", "covered", "location", "service"])
"""All that `shape_of` reads."""


def shape_of(tags: TagDict) -> Shape | None:
    """None for what is no scenery, or cannot be seen from above."""
    is_covered = tags.get("tunnel", "no") != "no" or tags.get("covered") == "yes"
    if is_covered or tags.get("location") == "underground":
        return None
    shapes = (shape for (key, value), shape in (AREAS | LINES).items() if tags.get(key) == value)
    shape = next(shapes, None)
    return Shape.MINOR_RAILWAY if shape == Shape.RAILWAY and "service" in tags else shape
