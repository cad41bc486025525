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
    "maxgcweightrating": ("weight_t", tag_values.weight_t),
    "maxaxleload": ("axle_load_t", tag_values.weight_t),
}
"""For each OSM key of a limit: the `Profile` field that it limits, and the parser of its value."""

_HGV_ABOVE_T = 3.5  # any heavier vehicle counts as a heavy goods vehicle


def related_classes(profile: Profile) -> tuple[str, ...]:
    """The classes of vehicle, beside its `access_keys`, whose bans, limits and tolls also bind it.

    A truck may not go where no van or car may, and a heavy car counts as a goods vehicle.
    """
    if "hgv" in profile.access_keys:
        return "goods", "motorcar"
    return ("hgv", "goods") if (profile.weight_t or 0) > _HGV_ABOVE_T else ()


def binding_values(profile: Profile, tags: TagDict, key: str, direction: str) -> list[str]:
    """The values of a key such as `maxweight` or `toll` that bind this vehicle. All must be met.

    The first is that of the most specific variant: a class of vehicle comes before a direction,
    so the order is `KEY:hgv:forward`, `KEY:hgv`, and so on to `KEY:forward` and `KEY`. Unless the
    vehicle's own class is named, the value for one of its `related_classes` binds it too.
    """

    def values_for(classes: Iterable[str]) -> list[str]:
        suffixes = (
            suffix
            for name in classes
            for suffix in (f"{name}:{direction}", f"{direction}:{name}", name)
        )
        return [tags[f"{key}:{suffix}"] for suffix in suffixes if f"{key}:{suffix}" in tags]

    if not any(name.startswith(f"{key}:") for name in tags):
        return [tags[key]] if key in tags else []
    general_keys = f"{key}:{direction}", f"{key}:legal:{direction}", f"{key}:legal", key
    values = values_for(profile.access_keys) + [tags[name] for name in general_keys if name in tags]
    if "hgv" in profile.access_keys and values_for(["hgv"]):
        return values[:1]
    return values[:1] + values_for(related_classes(profile))[:1]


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
    if not (is_truck and ("hgv" in tags or f"hgv:{direction}" in tags)):
        keys = (key for name in related_classes(profile) for key in (f"{name}:{direction}", name))
        level = max(level, tagged_access(tags, keys, OPEN))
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

    def tagged(variant: str) -> str:
        return tags.get(f"{key}:{variant}:{direction}", tags.get(f"{key}:{variant}", ""))

    if all(map(exceeds, tagged("lanes").split("|"))) or exceeds(tagged("physical")):
        return CLOSED
    if not any(map(exceeds, binding_values(profile, tags, key, direction))):
        return OPEN
    classes = *profile.access_keys, *related_classes(profile)
    has_exception = any(
        tagged(variant) == "none"
        for purpose in ("destination", "delivery")
        for variant in (purpose, *(f"{name}:{purpose}" for name in classes))
    )
    return DESTINATION if has_exception else CLOSED
