"""What a profile makes of the tags of one way. Start reading at `process_way`."""

from collections.abc import Callable
from typing import NamedTuple

from routing.profiles import preferences, road_flags, tag_values
from routing.profiles.access import CLOSED, DESTINATION, OPEN
from routing.profiles.access_rules import (
    SIZE_LIMITS,
    binding_values,
    related_classes,
    tagged_access,
    vehicle_access,
)
from routing.profiles.profile import FOOT, Profile
from routing.profiles.road_tags import (
    DIRECTIONS,
    ROUNDABOUTS,
    WAY_TAGS,
    TagDict,
    matches_filter,
    normalize,
)
from routing.profiles.tolls import has_toll

FERRY_ROUTES = WAY_TAGS["route"]
"""The values of `route` that are treated as ferries."""

_PUSHING_KPH = 4
_MAX_TIMES_CLASS_SPEED = 2  # a limit of 100 km/h on a back lane does not make it a fast road
_LEAST_MAIN_ROAD_WIDTH_M = 2.5

# For each value of `oneway`: whether the way is open forward, and whether backward.
_ONEWAY = {
    **dict.fromkeys(["yes", "true", "1"], (True, False)),
    **dict.fromkeys(["-1", "reverse"], (False, True)),
    **dict.fromkeys(["no", "false", "0", "alternating"], (True, True)),
    "reversible": (False, False),  # the open direction depends on the time of day
}
_CYCLEWAY_KEYS = ("cycleway", "cycleway:left", "cycleway:right", "cycleway:both")
_SURFACE_KEYS = ("surface", "tracktype", "smoothness", "service")
_SPEED_ZONE_KEYS = ("maxspeed:type", "source:maxspeed", "zone:maxspeed", "zone:traffic")
_WIDTH_KEYS = ("width:carriageway", "width", "est_width", "lanes")
_PATH_CLASSES = ("path", "footway", "cycleway", "steps", "bridleway", "platform", "pier")
_MINOR_CLASSES = ("service", "track", *_PATH_CLASSES)
# At a junction, a lower rank gives way to a higher one. A link has the rank of its road.
_RANK_BY_CLASS = {
    **dict.fromkeys(["living_street", "residential", "unclassified", "road"], 1),
    "tertiary": 2,
    "secondary": 3,
    "primary": 4,
    "trunk": 5,
    "motorway": 6,
}
# Values of `sac_scale`: paths that need climbing, and all that are too rough to ride.
_CLIMBING_GRADES = ("demanding_alpine_hiking", "difficult_alpine_hiking")
_MOUNTAIN_GRADES = (
    "mountain_hiking", "demanding_mountain_hiking", "alpine_hiking", *_CLIMBING_GRADES,
)  # fmt: skip

# The rules of every profile read these keys, and their variants with a colon and a suffix.
# fmt: off
_COMMON_KEYS = frozenset([
    *WAY_TAGS, *SIZE_LIMITS, *_SURFACE_KEYS, "access", "oneway", "junction", "maxspeed", "duration",
    "interval", "ferry", "area", "sac_scale", "conveying", "bridge", "motorroad", "expressway",
    "toll", "tunnel", "foot", "bicycle", "motorcar", "goods", "hgv", "hov", "driving_side",
])
# fmt: on


class WayRule(NamedTuple):
    """What a way means to one profile. The defaults describe a way that it cannot use.

    The first three fields are pairs: forward, in the order of the way's nodes, and backward.
    """

    speeds_kph: tuple[float, ...] = (0, 0)
    """A closed direction has the speed 0."""
    levels: tuple[int, ...] = (CLOSED, CLOSED)
    """The access levels, from `access.py`."""
    is_pushed: tuple[bool, ...] = (False, False)
    """Whether a cyclist must dismount."""
    flags: int = 0
    """The bits of `road_flags.py`."""
    duration_s: float = 0
    """The tagged duration of a whole ferry crossing, or 0."""
    interval_s: float = 0
    """The tagged time between two departures of a ferry, or 0."""
    incline: float = 0
    """The tagged rise per metre, going forward."""
    rank: int = 0
    """Its priority at a junction, from 0 for a path or a service road to 6 for a motorway."""
    avoidance_factor: float = 1
    stress_factor: float = 1
    """`preferences.py` explains these two factors."""


def process_way(profile: Profile, tags: TagDict) -> WayRule:
    """Apply a profile to the plain tags of a way. Conditional tags are ignored."""
    tags = normalize(tags)
    road_class = road_class_of(tags)
    speeds_kph, levels = _speeds_and_access(profile, tags, road_class)
    is_pushed = [tags.get(profile.access_keys[0]) == "dismount"] * 2
    if profile.can_be_pushed and CLOSED in levels and _may_be_pushed(profile, tags):
        walking_kph, walking_levels = _speeds_and_access(FOOT, tags, road_class)
        for direction in (0, 1):
            if levels[direction] == CLOSED:
                speeds_kph[direction] = min(walking_kph[direction], _PUSHING_KPH)
                levels[direction] = walking_levels[direction]
                is_pushed[direction] = True
    if not any(speeds_kph):
        return WayRule()

    is_ferry = road_class in FERRY_ROUTES
    if is_ferry or not profile.is_vehicle:
        is_pushed = [False, False]
    ferry_tags = tags if is_ferry else {}
    flags = way_flags(profile, tags)
    limit_kph = _speed_limit_kph(profile, tags, "forward")
    return WayRule(
        speeds_kph=tuple(speeds_kph),
        levels=tuple(levels),
        is_pushed=tuple(is_pushed),
        flags=flags,
        duration_s=tag_values.duration_s(ferry_tags.get("duration", "")) or 0,
        interval_s=tag_values.duration_s(ferry_tags.get("interval", "")) or 0,
        incline=tag_values.incline(tags.get("incline", "")) or 0,
        rank=_rank_of(road_class),
        avoidance_factor=preferences.avoidance_factor(profile, tags),
        stress_factor=preferences.stress_factor(
            profile, tags, road_class, limit_kph, is_fast=bool(flags & road_flags.FAST)
        ),
    )


def way_key_filter(profile: Profile) -> Callable[[str], bool]:
    """A function that tells whether this profile's rules for ways read a key.

    The importer hides all other tags from the rules, so a rule that reads a new key must add it
    here. In return, ways that differ only in other tags, such as their names, are processed once.
    """
    prefixes = {*_COMMON_KEYS, *profile.access_keys}
    prefixes.update(tag.partition("=")[0] for tag in (*profile.access_by_tag, *profile.shunned))
    if not profile.has_motor:
        prefixes.update(("cycleway", "sidewalk", "incline"))
    whole_keys = {*_SPEED_ZONE_KEYS, *(_WIDTH_KEYS if profile.width_m else ())}
    return lambda key: key.partition(":")[0] in prefixes or key in whole_keys


def road_class_of(tags: TagDict) -> str:
    """The value of the tag that makes a way a road, such as "primary" or "ferry", or else ""."""
    if tags.get("route") in FERRY_ROUTES:
        return tags["route"]
    return next(
        (tags[key] for key, values in WAY_TAGS.items() if matches_filter(tags, {key: values})), ""
    )


def way_flags(profile: Profile, tags: TagDict) -> int:
    """The bits of `road_flags.py` that follow from a way's tags."""
    road_class = road_class_of(tags)
    access = next((tags[key] for key in (*profile.access_keys, "access") if tags.get(key)), "")
    is_set = {
        road_flags.TOLL: any(has_toll(profile, tags, direction) for direction in DIRECTIONS),
        road_flags.MOTORWAY: road_class.startswith("motorway"),
        road_flags.FERRY: road_class in FERRY_ROUTES,
        road_flags.TUNNEL: tags.get("tunnel", "no") not in ("no", "building_passage"),
        road_flags.BRIDGE: tags.get("bridge", "no") != "no",
        road_flags.ROUNDABOUT: tags.get("junction") in ROUNDABOUTS,
        road_flags.LINK: road_class.endswith("_link"),
        road_flags.MINOR: road_class in _MINOR_CLASSES,
        road_flags.STEPS: road_class in ("steps", "elevator"),
        road_flags.FAST: _is_fast(tags, road_class),
        road_flags.FOR_CUSTOMERS: access.startswith("customer"),
        road_flags.KEEPS_LEFT: tags.get("driving_side") == "left",
        road_flags.KEEPS_RIGHT: tags.get("driving_side") == "right",
    }
    return sum(flag for flag in is_set if is_set[flag])


def _rank_of(road_class: str) -> int:
    return _RANK_BY_CLASS.get(road_class.removesuffix("_link"), 0)


def _is_fast(tags: TagDict, road_class: str) -> bool:
    if road_class in _MINOR_CLASSES:
        return False
    if road_class.startswith("motorway"):
        return True
    if limit_kph := tag_values.speed_limit_kph(tags.get("maxspeed", "")):
        return limit_kph >= preferences.FAST_KPH
    is_expressway = "yes" in (tags.get("motorroad"), tags.get("expressway"))
    return is_expressway or road_class.startswith("trunk")


def _speeds_and_access(
    profile: Profile, tags: TagDict, road_class: str
) -> tuple[list[float], list[int]]:
    """The speeds and the access levels, forward and backward, without pushing a bicycle."""
    speeds_kph, levels = [0.0, 0.0], [CLOSED, CLOSED]
    if not _class_speed_kph(profile, road_class):
        return speeds_kph, levels
    if _is_open_by_default(profile, tags, road_class):
        keys, default = [*profile.access_keys, "access"], OPEN
    else:
        keys, default = _keys_that_open(profile, tags, road_class), CLOSED
    width_level = _access_by_width(profile, tags, road_class)
    for direction, is_open in enumerate(_open_directions(profile, tags, road_class)):
        name = DIRECTIONS[direction]
        directed_keys = (variant for key in keys for variant in (f"{key}:{name}", key))
        level = max(
            tagged_access(tags, directed_keys, default),
            vehicle_access(profile, tags, name),
            width_level,
        )
        if is_open and level != CLOSED:
            speeds_kph[direction] = _speed_kph(profile, tags, road_class, name)
            levels[direction] = level
    return speeds_kph, levels


def _access_by_width(profile: Profile, tags: TagDict, road_class: str) -> int:
    """The access level that a way's own width leaves to this vehicle.

    A width is no sign, and mappers sometimes enter the number of lanes or the width of a pavement.
    So one that the class or the lanes contradict is ignored, and a doubtful one cuts nothing off.
    """
    if not profile.width_m or road_class in FERRY_ROUTES:
        return OPEN
    measured_m = tag_values.length_m(tags.get("width:carriageway", tags.get("width", "")))
    width_m = measured_m or tag_values.length_m(tags.get("est_width", ""))
    if not width_m or width_m >= profile.width_m:
        return OPEN
    rank = _rank_of(road_class)
    lanes = tags.get("lanes", "")
    is_main_road = rank >= _RANK_BY_CLASS["primary"] or (lanes.isdecimal() and int(lanes) > 1)
    if is_main_road and width_m < _LEAST_MAIN_ROAD_WIDTH_M:
        return OPEN
    return CLOSED if measured_m and rank < _RANK_BY_CLASS["tertiary"] else DESTINATION


def _may_be_pushed(profile: Profile, tags: TagDict) -> bool:
    """Whether a bicycle may be pushed along a way, provided that one may walk there."""
    is_banned_by_name = tagged_access(tags, profile.access_keys[:1], OPEN) == CLOSED
    unsuitable = road_flags.FAST | road_flags.FERRY | road_flags.ROUNDABOUT
    return not (
        is_banned_by_name
        or vehicle_access(profile, tags) == CLOSED
        or _access_by_width(profile, tags, road_class_of(tags)) == CLOSED
        or tags.get("sac_scale") in _MOUNTAIN_GRADES
        or "conveying" in tags
        or way_flags(profile, tags) & unsuitable
    )


def _is_open_by_default(profile: Profile, tags: TagDict, road_class: str) -> bool:
    """Whether the way is open if it has no access tags."""
    if road_class not in profile.speeds_kph:
        return False
    if not profile.has_motor:
        too_hard = _MOUNTAIN_GRADES if profile.is_vehicle else _CLIMBING_GRADES
        return tags.get("motorroad") != "yes" and tags.get("sac_scale") not in too_hard
    if road_class == "ferry":
        return _is_car_ferry(tags)
    lanes = tags.get("hov:lanes", tags.get("hov", "")).split("|")
    is_car_pool = all(lane == "designated" for lane in lanes)
    return not (
        is_car_pool or tags.get("service") == "emergency_access" or tags.get("area") == "yes"
    )


def _is_car_ferry(tags: TagDict) -> bool:
    """A ferry's `ferry` tag gives the class of the road that it continues, which settles this.

    Without one, a ferry that names only walkers or cyclists takes no cars.
    """
    ferry_class = tags.get("ferry", "")
    if ferry_class.removesuffix("_link") in (*_RANK_BY_CLASS, "service"):
        return True
    if ferry_class in (*_PATH_CLASSES, "pedestrian"):
        return False
    names_others = any(tagged_access(tags, [key], CLOSED) == OPEN for key in ("foot", "bicycle"))
    return not names_others or "vehicle" in tags or tags.get("access") == "yes"


def _keys_that_open(profile: Profile, tags: TagDict, road_class: str) -> list[str]:
    """The access keys that can open a way which is closed by default.

    General keys mostly cannot: `access=yes` puts no car on a footway, and `vehicle=yes` no bicycle
    on a motorway.
    """
    if road_class == "track" and tags.get("access") != "private":
        return [*profile.access_keys, "access"]
    is_for_motors = road_class.startswith("motorway") or tags.get("motorroad") == "yes"
    return [key for key in profile.access_keys if not (is_for_motors and key == "vehicle")]


def _open_directions(profile: Profile, tags: TagDict, road_class: str) -> tuple[bool, bool]:
    """Whether one-way rules let this profile go forward, and whether backward."""
    for key in profile.access_keys:
        if tags.get(f"oneway:{key}") in _ONEWAY:
            return _ONEWAY[tags[f"oneway:{key}"]]
    if not profile.is_vehicle:  # only an escalator is one-way for walkers
        return tags.get("conveying") != "backward", tags.get("conveying") != "forward"

    implies_oneway = road_class.startswith("motorway") or tags.get("junction") in ROUNDABOUTS
    forward, backward = _ONEWAY.get(tags.get("oneway", ""), (True, not implies_oneway))
    for name in related_classes(profile):
        related_forward, related_backward = _ONEWAY.get(
            tags.get(f"oneway:{name}", ""), (True, True)
        )
        forward, backward = forward and related_forward, backward and related_backward
    if "bicycle" in profile.access_keys and forward != backward:
        contraflow = "-1" if forward else "yes"
        if any(
            tags.get(key, "").startswith("opposite")
            or tags.get(f"{key}:oneway") in (contraflow, "no")
            for key in _CYCLEWAY_KEYS
        ):
            return True, True

    def has_exception(direction_name: str) -> bool:  # such as `bicycle:backward=yes`
        keys = [f"{key}:{direction_name}" for key in profile.access_keys]
        return tagged_access(tags, keys, CLOSED) != CLOSED

    return forward or has_exception("forward"), backward or has_exception("backward")


def _class_speed_kph(profile: Profile, road_class: str) -> float:
    """The speed on a road with no other tags, or 0 if the profile never uses this class."""
    return profile.speeds_kph.get(road_class) or profile.speeds_if_permitted_kph.get(road_class, 0)


def _speed_limit_kph(profile: Profile, tags: TagDict, direction_name: str) -> float | None:
    """The lowest limit that binds this vehicle. If none is readable, the road's general one."""
    values = binding_values(profile, tags, "maxspeed", direction_name)
    if limits_kph := list(filter(None, map(tag_values.speed_limit_kph, values))):
        return min(limits_kph)
    for key in (f"maxspeed:{direction_name}", "maxspeed", *_SPEED_ZONE_KEYS):
        if key in tags and (limit_kph := tag_values.speed_limit_kph(tags[key])):
            return limit_kph
    return None


def share_of_limit_on_motorways(share: float) -> float:
    """It is nearer to 1, as a motorway has no pavements, parked cars or turning traffic."""
    return max(share, (1 + share) / 2)


def _speed_kph(profile: Profile, tags: TagDict, road_class: str, direction_name: str) -> float:
    """The speed on the straight and level. The importer allows for bends and slopes."""
    speed_kph = class_kph = _class_speed_kph(profile, road_class)
    if road_class in FERRY_ROUTES:
        return class_kph
    if limit_kph := _speed_limit_kph(profile, tags, direction_name):
        if profile.share_of_limit:
            share = profile.share_of_limit
            if road_class == "motorway":
                share = share_of_limit_on_motorways(share)
            speed_kph = min(limit_kph * share, class_kph * _MAX_TIMES_CLASS_SPEED)
        elif profile.is_vehicle:
            speed_kph = min(limit_kph, class_kph)
    if tags.get(profile.access_keys[0]) == "dismount":
        speed_kph = min(speed_kph, _PUSHING_KPH)
    caps_kph = (profile.surface_caps_kph.get(tags.get(key, ""), speed_kph) for key in _SURFACE_KEYS)
    return min(speed_kph, profile.max_speed_kph or speed_kph, *caps_kph)
