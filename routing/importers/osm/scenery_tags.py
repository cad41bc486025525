"""The elements of OSM that a map shows besides roads.

The importer and the Overpass query both use these lists, so a download holds all that is drawn.
The numbers of the kinds are saved with networks, and `maps/static` has a style for each.
"""

from enum import IntEnum

from routing.profiles.road_tags import TagDict


class ShapeKind(IntEnum):
    """The kinds of shape, in the order of painting. Those up to WATER are areas, the rest lines."""

    WOOD = 0
    PARK = 1
    WATER = 2
    STREAM = 3
    RIVER = 4
    MINOR_RAILWAY = 5
    RAILWAY = 6


class LabelKind(IntEnum):
    """The kinds of name on a map. Among those of one zoom level, earlier kinds come first."""

    CITY = 0
    TOWN = 1
    VILLAGE = 2
    DISTRICT = 3
    STATION = 4
    WATER = 5
    GREEN = 6


Tag = tuple[str, str]
"""A key and its value."""


def _tags(key: str, values: str) -> list[Tag]:
    return [(key, value) for value in values.split()]


COASTLINE = "natural", "coastline"

AREAS: dict[Tag, ShapeKind] = {
    **dict.fromkeys(_tags("natural", "water"), ShapeKind.WATER),
    **dict.fromkeys(_tags("waterway", "riverbank dock"), ShapeKind.WATER),
    **dict.fromkeys(_tags("landuse", "reservoir basin"), ShapeKind.WATER),
    **dict.fromkeys(_tags("leisure", "park garden golf_course"), ShapeKind.PARK),
    **dict.fromkeys(_tags("landuse", "cemetery recreation_ground village_green"), ShapeKind.PARK),
    **dict.fromkeys([("landuse", "forest"), ("natural", "wood")], ShapeKind.WOOD),
}
"""The tags of closed ways and multipolygons that are drawn. The first that matches counts."""

LINES: dict[Tag, ShapeKind] = {
    **dict.fromkeys(_tags("waterway", "river canal"), ShapeKind.RIVER),
    **dict.fromkeys(_tags("waterway", "stream"), ShapeKind.STREAM),
    **dict.fromkeys(_tags("railway", "rail narrow_gauge"), ShapeKind.RAILWAY),
    **dict.fromkeys(
        _tags("railway", "light_rail subway tram monorail funicular"), ShapeKind.MINOR_RAILWAY
    ),
}
"""The tags of ways that are drawn as lines."""

PLACES: dict[Tag, tuple[LabelKind, int]] = {
    ("place", "city"): (LabelKind.CITY, 4),
    ("place", "town"): (LabelKind.TOWN, 8),
    ("place", "village"): (LabelKind.VILLAGE, 10),
    ("place", "borough"): (LabelKind.DISTRICT, 11),
    ("place", "island"): (LabelKind.DISTRICT, 11),
    ("place", "suburb"): (LabelKind.DISTRICT, 12),
    ("place", "hamlet"): (LabelKind.DISTRICT, 13),
    ("place", "quarter"): (LabelKind.DISTRICT, 14),
    ("place", "neighbourhood"): (LabelKind.DISTRICT, 15),
    ("natural", "bay"): (LabelKind.WATER, 13),
    ("railway", "station"): (LabelKind.STATION, 14),
    ("railway", "halt"): (LabelKind.STATION, 15),
}
"""The tags of nodes whose names are shown, each with its kind and the first zoom level for it."""

WAY_TAGS = (COASTLINE, *AREAS, *LINES)

SHAPE_KEYS = frozenset([*(key for key, _ in WAY_TAGS), "tunnel", "covered", "location", "service"])
"""All the keys that `shape_of` reads."""


def shape_of(tags: TagDict) -> ShapeKind | None:
    """What an element is drawn as. None if it is no scenery, or cannot be seen from above."""
    is_covered = tags.get("tunnel", "no") != "no" or tags.get("covered") == "yes"
    if is_covered or tags.get("location") == "underground":
        return None
    shapes = (shape for (key, value), shape in (AREAS | LINES).items() if tags.get(key) == value)
    shape = next(shapes, None)
    return ShapeKind.MINOR_RAILWAY if shape == ShapeKind.RAILWAY and "service" in tags else shape
