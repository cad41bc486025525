"""What the tags of an element say about its names, and about what kind of feature it is."""

import re
from collections.abc import Mapping
from typing import Literal

FeatureKind = Literal["road", "town", "district", "station", "landmark", "minor"]
"""The geocoder ranks its matches by these. "minor" is a bus stop, a peak or the like."""

# For each value of `place`: how far from its node it is taken to reach if it has no boundary.
TOWN_REACH_M = {"city": 15_000, "town": 6_000, "village": 3_000, "hamlet": 1_000}
DISTRICT_REACH_M = {"borough": 4_000, "suburb": 2_000, "quarter": 1_000, "neighbourhood": 700}

# Keys such as `name`, `alt_name` and `name:sv`.
_NAME_KEY_PATTERN = re.compile(
    r"(?:(?:alt|short|official|loc|int)_)?name(?::[a-z]{2,3}(?:[-_]\w+)?)?"
)
_NOT_ROADS = {
    "bus_stop", "platform", "proposed", "abandoned", "razed", "services", "rest_area", "elevator"
}  # fmt: skip
_LANDMARK_KEYS = (
    "amenity", "shop", "tourism", "leisure", "office", "craft", "historic", "healthcare",
    "aeroway", "building", "man_made", "club",
)  # fmt: skip
_MINOR_KEYS = (
    "place", "highway", "public_transport", "natural", "landuse", "aerialway", "mountain_pass",
    "addr:housenumber",
)  # fmt: skip
PLACE_KEYS = frozenset([*_LANDMARK_KEYS, *_MINOR_KEYS, "railway"])
"""A named element counts as a place only if it has one of these keys."""
_KIND_KEYS = {*PLACE_KEYS, "information", "boundary", "admin_level"}
# On other ways, a `ref` numbers a hiking trail, a platform or the road that a slip road leads to.
_NUMBERED_ROADS = {
    "motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential"
}  # fmt: skip
_OTHER_NAME_KEYS = ("addr:housename", "addr:full", "ref")


def is_descriptive_key(key: str) -> bool:
    """Whether `names`, `road_numbers`, `feature_kind` or `category` reads this key."""
    return key in _KIND_KEYS or key in _OTHER_NAME_KEYS or bool(_NAME_KEY_PATTERN.fullmatch(key))


def names(tags: Mapping[str, str]) -> list[str]:
    """The main name, then the others. Empty if there is no name with a letter in it."""
    # With no house number to go by, the whole address is at least found as it is written.
    full_address = "" if "addr:housenumber" in tags else tags.get("addr:full", "")
    main = tags.get("name") or tags.get("addr:housename") or full_address
    if not any(map(str.isalpha, main)):
        return []
    others = (
        value for key, value in tags.items() if "name" in key and _NAME_KEY_PATTERN.fullmatch(key)
    )
    all_names = [main, *(name for value in others for name in value.split(";")), full_address]
    return list(dict.fromkeys(filter(None, all_names)))


def road_numbers(tags: Mapping[str, str]) -> list[str]:
    """A road's numbers, such as "A 7". A bare 7 becomes "Route 7", as a name needs a letter."""
    if tags.get("highway") not in _NUMBERED_ROADS:
        return []
    refs = (ref.strip() for ref in tags.get("ref", "").split(";"))
    return [f"Route {ref}" if ref.isdigit() else ref for ref in refs if any(map(str.isdigit, ref))]


def feature_kind(tags: Mapping[str, str], *, is_way: bool) -> FeatureKind | None:
    """An element's kind, or None for what nobody travels to, such as a power line."""
    place = tags.get("place")
    if is_way and "name" in tags and tags.get("highway", "platform") not in _NOT_ROADS:
        return "road"
    if place in ("city", "town", "village"):
        return "town"
    if place == "hamlet" or place in DISTRICT_REACH_M:
        return "district"
    if tags.get("railway") in ("station", "halt"):
        return "station"
    if "information" in tags and tags["information"] != "office":
        return None  # a signpost bears the name of some other place
    if place == "square" or any(key in tags for key in _LANDMARK_KEYS):
        return "landmark"
    if tags.get("railway") == "tram_stop" or any(key in tags for key in _MINOR_KEYS):
        return "minor"
    return None if "name" in tags else "minor"  # then it is known by its house name or address


def category(tags: Mapping[str, str]) -> str:
    """The tag value that best says what a place is, such as "village" or "hotel", or else ""."""
    return next(
        (tags[key] for key in ("place", "railway", "tourism", "amenity") if key in tags), ""
    )


def admin_level(tags: Mapping[str, str]) -> int | None:
    """A boundary's level, from 2 for a country to 11 for a part of a town, or else None."""
    level = tags.get("admin_level", "")
    is_boundary = tags.get("boundary") == "administrative" and re.fullmatch(r"[0-9]{1,2}", level)
    return int(level) if is_boundary else None
