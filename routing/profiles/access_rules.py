"""Who may pass a way or a node, by its access tags and its limits on size and weight."""

from collections.abc import Iterable

from routing.profiles import tag_values
from routing.profiles.access import CLOSED, DESTINATION, OPEN, PRIVATE
from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict, matching_entries

_ACCESS_VALUES = {
    OPEN: "yes designated permissive official public discouraged dismount optional_sidepath",
    DESTINATION: "destination customers customer delivery residents visitors local use_sidepath",
    PRIVATE: "private permit employees",
    CLOSED: "no none restricted agricultural forestry emergency military psv bus taxi hov",
}
_LEVEL_BY_VALUE = {
    value: level for level, values in _ACCESS_VALUES.items() for value in values.split()
}

SIZE_LIMITS = {
    "maxheight": ("height_m", tag_values.length_m),
    "maxwidth": ("width_m", tag_values.length_m),
    "maxlength": ("length_m", tag_values.length_m),
    "maxweight": ("weight_t", tag_values.weight_t),
    "maxweightrating": ("weight_t", tag_values.weight_t),
    "maxgcweight": ("weight_t", tag_values.weight_t),
    "maxaxleload": ("axle_load_t", tag_values.weight_t),
}
"""For each OSM key of a limit: the `Profile` field that it limits, and the parser of its value."""

_HGV_ABOVE_T = 3.5  # any heavier vehicle counts as a heavy goods vehicle


def tagged_access(tags: TagDict, keys: Iterable[str], default: int) -> int:
    """The access level that the first of `keys` with a known value gives, or else `default`.

    Of a list of values, such as `agricultural;destination`, the most open counts.
    """
    for key in keys:
        if key in tags:
            values = tag_values.split_list(tags[key])
            if levels := [_LEVEL_BY_VALUE[value] for value in values if value in _LEVEL_BY_VALUE]:
                return min(levels)
    return default


def vehicle_access(profile: Profile, tags: TagDict, direction: str = "") -> int:
    """The most open level that this vehicle can have here, whatever its own access keys say.

    It comes from the profile's `access_by_tag`, from bans on related classes of vehicle, and from
    limits on size and weight. `direction` is "forward" or "backward", or empty for neither.
    """
    access_values = matching_entries(profile.access_by_tag, tags)
    level = max((_LEVEL_BY_VALUE[value] for value in access_values), default=OPEN)
    is_truck = "hgv" in profile.access_keys
    if is_truck and "hgv" not in tags:  # a truck may not go where no car or van may
        level = max(level, tagged_access(tags, ["goods", "motorcar"], OPEN))
    if not is_truck and (profile.weight_t or 0) > _HGV_ABOVE_T:
        level = max(level, tagged_access(tags, ["hgv"], OPEN))
    for key in {key.partition(":")[0] for key in tags} & SIZE_LIMITS.keys():
        level = max(level, _access_under_limit(profile, tags, key, direction))
    return level


def _access_under_limit(profile: Profile, tags: TagDict, key: str, direction: str) -> int:
    """The access level that one of `SIZE_LIMITS` gives, with its variants such as `KEY:lanes`."""
    field, parse = SIZE_LIMITS[key]
    size = getattr(profile, field)
    if not size:
        return OPEN

    def exceeds(limit_text: str) -> bool:
        limit = parse(limit_text)
        return limit is not None and size > limit

    lane_limits = tags.get(f"{key}:lanes:{direction}", tags.get(f"{key}:lanes", "")).split("|")
    if all(map(exceeds, lane_limits)) or exceeds(tags.get(f"{key}:physical", "")):
        return CLOSED
    legal_keys = f"{key}:{profile.access_keys[0]}", f"{key}:{direction}", f"{key}:legal", key
    if not exceeds(next((tags[legal_key] for legal_key in legal_keys if legal_key in tags), "")):
        return OPEN
    has_exception = "none" in (tags.get(f"{key}:destination"), tags.get(f"{key}:delivery"))
    return DESTINATION if has_exception else CLOSED
