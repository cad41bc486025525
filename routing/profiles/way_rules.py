"""What a profile makes of the tags of one way."""

from collections.abc import Callable
from typing import NamedTuple

from routing.profiles import preferences, tag_values
from routing.profiles.access import CLOSED, LIMITS, OPEN, TagDict, level_by, level_for_vehicle, tidy
from routing.profiles.profile import FOOT, Profile
from routing.profiles.road_tags import ROUNDABOUTS, WAY_TAGS, has_any

# Bits of a road's flags.
TOLL, MOTORWAY, FERRY, TUNNEL, ROUNDABOUT, LINK, MINOR = (1 << bit for bit in range(7))
FRAGMENT = 1 << 7  # cut off from the main network, which no tag tells
BRIDGE, FAST, FOR_CUSTOMERS, KEEPS_LEFT, KEEPS_RIGHT, STEPS = (1 << bit for bit in range(8, 14))
SHUT = 1 << 14  # closed both ways for the time being

FERRY_ROUTES = WAY_TAGS["route"]
PUSHING_KPH = 4

_DIRECTIONS = "forward", "backward"
_ONEWAY = {
    **dict.fromkeys(["yes", "true", "1"], (True, False)),
    **dict.fromkeys(["-1", "reverse"], (False, True)),
    **dict.fromkeys(["no", "false", "0", "alternating"], (True, True)),
    "reversible": (False, False),  # the open direction depends on the time of day
}
_CYCLE_LANES = ("cycleway", "cycleway:left", "cycleway:right", "cycleway:both")
_SURFACE_KEYS = ("surface", "tracktype", "smoothness", "service")
_ZONE_KEYS = ("maxspeed:type", "source:maxspeed", "zone:maxspeed", "zone:traffic")
_PATHS = ("path", "footway", "cycleway", "steps", "bridleway", "platform", "pier")
_MINOR_CLASSES = ("service", "track", *_PATHS)
# Who gives way to whom, from the least road up. A link ranks with its road.
_RANKS = {
    name: rank
    for rank, names in enumerate(
        [
            "living_street residential unclassified road",
            "tertiary",
            "secondary",
            "primary",
            "trunk",
            "motorway",
        ],
        1,
    )
    for name in names.split()
}
_MOUNTAIN_PATHS = (
    "mountain_hiking", "demanding_mountain_hiking", "alpine_hiking",
    "demanding_alpine_hiking", "difficult_alpine_hiking",  # these two need climbing
)  # fmt: skip
_MOST_ABOVE_CLASS_SPEED = 2  # a limit of 100 on a back lane does not make it a fast road

# fmt: off
_WAY_KEYS = frozenset([
    *WAY_TAGS, *LIMITS, *_SURFACE_KEYS, "access", "oneway", "junction", "maxspeed", "duration",
    "interval", "ferry", "area", "sac_scale", "conveying", "bridge", "motorroad", "expressway",
    "toll", "tunnel", "foot", "bicycle", "motorcar", "goods", "hgv", "hov", "driving_side",
])
# fmt: on


class WayRule(NamedTuple):
    speeds_kph: tuple[float, ...] = (0, 0)
    """Forward and backward, like the next two, with zero where the direction is closed."""
    levels: tuple[int, ...] = (CLOSED, CLOSED)
    is_pushed: tuple[bool, ...] = (False, False)
    flags: int = 0
    duration_s: float = 0
    """Of a whole ferry crossing, if it is tagged, like the time between two."""
    interval_s: float = 0
    incline: float = 0
    rank: int = 0
    shunning: float = 1
    stress: float = 1


def way_key_matters(profile: Profile) -> Callable[[str], bool]:
    stems = {*_WAY_KEYS, *profile.access_keys}
    stems.update(tag.partition("=")[0] for tag in (*profile.access_by_tag, *profile.shunned))
    if not profile.has_motor:
        stems.update(("cycleway", "sidewalk", "incline"))
    return lambda key: key.partition(":")[0] in stems or key in _ZONE_KEYS


def road_class(tags: TagDict) -> str:
    if tags.get("route") in FERRY_ROUTES:
        return tags["route"]
    return next((tags[key] for key, own in WAY_TAGS.items() if has_any(tags, {key: own})), "")


def judge_way(profile: Profile, tags: TagDict) -> WayRule:
    tags = tidy(tags)
    kind = road_class(tags)
    speeds_kph, levels = _ridden(profile, tags, kind)
    is_pushed = [tags.get(profile.access_keys[0]) == "dismount"] * 2
    if profile.can_be_pushed and CLOSED in levels and _may_be_pushed(profile, tags):
        for side, (walking_kph, level) in enumerate(zip(*_ridden(FOOT, tags, kind), strict=True)):
            if levels[side] == CLOSED:
                speeds_kph[side] = min(walking_kph, PUSHING_KPH)
                levels[side], is_pushed[side] = level, True
    if not any(speeds_kph):
        return WayRule()
    flags, is_ferry = way_flags(profile, tags), kind in FERRY_ROUTES
    return WayRule(
        speeds_kph=tuple(speeds_kph),
        levels=tuple(levels),
        is_pushed=tuple(own and profile.is_vehicle and not is_ferry for own in is_pushed),
        flags=flags,
        duration_s=is_ferry * (tag_values.duration_s(tags.get("duration", "")) or 0),
        interval_s=is_ferry * (tag_values.duration_s(tags.get("interval", "")) or 0),
        incline=tag_values.incline(tags.get("incline", "")) or 0,
        rank=_RANKS.get(kind.removesuffix("_link"), 0),
        shunning=preferences.shunning(profile, tags),
        stress=preferences.stress(
            profile, tags, kind, _limit_kph(profile, tags, "forward"), bool(flags & FAST)
        ),
    )


def way_flags(profile: Profile, tags: TagDict) -> int:
    kind = road_class(tags)
    toll_keys = [*(f"toll:{key}" for key in profile.access_keys), "toll"]
    toll = next((tags[key] for key in toll_keys if key in tags), "no")
    is_expressway = "yes" in (tags.get("motorroad"), tags.get("expressway"))
    is_fast = is_expressway or kind.startswith(("motorway", "trunk"))
    if limit_kph := tag_values.speed_limit_kph(tags.get("maxspeed", "")):
        is_fast = limit_kph >= preferences.FAST_KPH or kind.startswith("motorway")
    said = (tags.get(key, "") for key in (*profile.access_keys, "access"))
    return (
        TOLL * (toll != "no")
        | MOTORWAY * kind.startswith("motorway")
        | FERRY * (kind in FERRY_ROUTES)
        | TUNNEL * (tags.get("tunnel", "no") not in ("no", "building_passage"))
        | BRIDGE * (tags.get("bridge", "no") != "no")
        | ROUNDABOUT * (tags.get("junction") in ROUNDABOUTS)
        | LINK * kind.endswith("_link")
        | MINOR * (kind in _MINOR_CLASSES)
        | STEPS * (kind in ("steps", "elevator"))
        | FAST * (is_fast and kind not in _MINOR_CLASSES)
        | FOR_CUSTOMERS * next(filter(None, said), "").startswith("customer")
        | KEEPS_LEFT * (tags.get("driving_side") == "left")
        | KEEPS_RIGHT * (tags.get("driving_side") == "right")
    )


def _ridden(profile: Profile, tags: TagDict, kind: str) -> tuple[list[float], list[int]]:
    """The speed and the level in each direction, for those who travel as the profile does."""
    speeds_kph, levels = [0.0, 0.0], [CLOSED, CLOSED]
    class_kph = profile.speeds_kph.get(kind) or profile.speeds_if_permitted_kph.get(kind)
    if not class_kph:
        return speeds_kph, levels
    keys, default = [*profile.access_keys, "access"], OPEN
    if not _is_open_by_default(profile, tags):
        keys, default = _keys_that_open(profile, tags), CLOSED
    for side, is_open in enumerate(_directions(profile, tags)):
        direction = _DIRECTIONS[side]
        level = level_by(tags, (k for key in keys for k in (f"{key}:{direction}", key)), default)
        level = max(level, level_for_vehicle(profile, tags, direction))
        if is_open and level != CLOSED:
            speeds_kph[side], levels[side] = _speed_kph(profile, tags, class_kph, direction), level
    return speeds_kph, levels


def _may_be_pushed(profile: Profile, tags: TagDict) -> bool:
    """Not where the vehicle is banned by name, nor up a mountain, nor against fast traffic."""
    return (
        level_by(tags, profile.access_keys[:1], OPEN) != CLOSED
        and level_for_vehicle(profile, tags) != CLOSED
        and tags.get("sac_scale") not in _MOUNTAIN_PATHS
        and "conveying" not in tags
        and not way_flags(profile, tags) & (FAST | FERRY | ROUNDABOUT)
    )


def _is_open_by_default(profile: Profile, tags: TagDict) -> bool:
    kind = road_class(tags)
    if kind not in profile.speeds_kph:
        return False
    if not profile.has_motor:
        too_hard = _MOUNTAIN_PATHS if profile.is_vehicle else _MOUNTAIN_PATHS[-2:]
        return tags.get("motorroad") != "yes" and tags.get("sac_scale") not in too_hard
    if kind == "ferry" and tags.get("ferry", "").removesuffix("_link") in (*_RANKS, "service"):
        return True
    if kind == "ferry":  # one that names only walkers or cyclists takes no cars
        names_others = any(level_by(tags, [key], CLOSED) == OPEN for key in ("foot", "bicycle"))
        takes_all = not names_others or "vehicle" in tags or tags.get("access") == "yes"
        return takes_all and tags.get("ferry") not in (*_PATHS, "pedestrian")
    lanes = tags.get("hov:lanes", tags.get("hov", "")).split("|")
    is_car_pool = all(lane == "designated" for lane in lanes)
    return (
        tags.get("service") != "emergency_access" and tags.get("area") != "yes" and not is_car_pool
    )


def _keys_that_open(profile: Profile, tags: TagDict) -> list[str]:
    """`access=yes` puts no car on a footway, and `vehicle=yes` no bicycle on a motorway."""
    if road_class(tags) == "track" and tags.get("access") != "private":
        return [*profile.access_keys, "access"]
    is_for_motors = road_class(tags).startswith("motorway") or tags.get("motorroad") == "yes"
    return [key for key in profile.access_keys if not (is_for_motors and key == "vehicle")]


def _directions(profile: Profile, tags: TagDict) -> tuple[bool, bool]:
    """Whether the way is open along and against the order of its nodes."""
    for key in profile.access_keys:
        if (own := tags.get(f"oneway:{key}")) in _ONEWAY:
            return _ONEWAY[own]
    if not profile.is_vehicle:
        return tags.get("conveying") != "backward", tags.get("conveying") != "forward"

    implied = road_class(tags).startswith("motorway") or tags.get("junction") in ROUNDABOUTS
    forward, backward = _ONEWAY.get(tags.get("oneway", ""), (True, not implied))
    if "bicycle" in profile.access_keys and forward != backward:
        against = "-1" if forward else "yes"
        if any(
            tags.get(lane, "").startswith("opposite")
            or tags.get(f"{lane}:oneway") in (against, "no")
            for lane in _CYCLE_LANES
        ):
            return True, True
    forward_keys, backward_keys = (
        [f"{key}:{direction}" for key in profile.access_keys] for direction in _DIRECTIONS
    )
    return (
        forward or level_by(tags, forward_keys, CLOSED) != CLOSED,
        backward or level_by(tags, backward_keys, CLOSED) != CLOSED,
    )


def _limit_kph(profile: Profile, tags: TagDict, direction: str) -> float | None:
    own = f"maxspeed:{profile.access_keys[0]}"
    keys = (f"{own}:{direction}", own, f"maxspeed:{direction}", "maxspeed", *_ZONE_KEYS)
    return next(
        filter(None, (tag_values.speed_limit_kph(tags[k]) for k in keys if k in tags)), None
    )


def _speed_kph(profile: Profile, tags: TagDict, class_kph: float, direction: str) -> float:
    if road_class(tags) in FERRY_ROUTES:
        return class_kph
    speed_kph = class_kph
    if limit_kph := _limit_kph(profile, tags, direction):
        if profile.share_of_limit:
            share = profile.share_of_limit
            if road_class(tags) == "motorway" and share < 1:
                share = (1 + share) / 2  # with no pavements, parked cars or turning traffic
            speed_kph = min(limit_kph * share, class_kph * _MOST_ABOVE_CLASS_SPEED)
        elif profile.is_vehicle:
            speed_kph = min(limit_kph, class_kph)
    if tags.get(profile.access_keys[0]) == "dismount":
        speed_kph = min(speed_kph, PUSHING_KPH)
    caps = (profile.surface_caps_kph.get(tags.get(key, ""), speed_kph) for key in _SURFACE_KEYS)
    return min(speed_kph, profile.max_speed_kph or speed_kph, *caps)
