"""What a profile makes of the tags of one way, node or turn restriction."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from routing.osm import values
from routing.osm.profiles import Profile

TagDict = Mapping[str, str]

# Access levels. Those between OPEN and CLOSED serve trip ends only.
OPEN, DESTINATION, PRIVATE, CLOSED = range(4)

# Bits of a road's flags.
TOLL, MOTORWAY, FERRY, TUNNEL, ROUNDABOUT, LINK, MINOR = (1 << bit for bit in range(7))
FRAGMENT = 1 << 7  # cut off from the main network, which no tag tells
BRIDGE = 1 << 8

_LEVELS = {
    word: level
    for level, words in {
        OPEN: "yes designated permissive official public discouraged dismount optional_sidepath",
        DESTINATION: "destination customers customer delivery residents visitors use_sidepath",
        PRIVATE: "private permit employees",
        CLOSED: "no none restricted agricultural forestry emergency military psv bus taxi hov",
    }.items()
    for word in words.split()
}
_ONEWAY = {
    **dict.fromkeys(["yes", "true", "1"], (True, False)),
    **dict.fromkeys(["-1", "reverse"], (False, True)),
    **dict.fromkeys(["no", "false", "0", "alternating"], (True, True)),
    "reversible": (False, False),  # the open direction depends on the time of day
}
_CYCLE_LANES = ("cycleway", "cycleway:left", "cycleway:right", "cycleway:both")
FERRY_ROUTES = ("ferry", "shuttle_train")
_SURFACE_KEYS = ("surface", "tracktype", "smoothness")
_MINOR_CLASSES = ("service", "track", "path", "footway", "cycleway", "steps", "bridleway")
_MOUNTAIN_PATHS = (
    "mountain_hiking", "demanding_mountain_hiking", "alpine_hiking",
    "demanding_alpine_hiking", "difficult_alpine_hiking",  # these two need climbing
)  # fmt: skip
_PUSHING_KPH = 4
_MOST_ABOVE_CLASS_SPEED = 2  # a limit of 100 on a back lane does not make it a fast road

# fmt: off
_WAY_KEYS = frozenset([
    "highway", "route", "access", "oneway", "junction", "maxspeed", "duration", "service", "area",
    "sac_scale", "conveying", "bridge",
    "impassable", "motorroad", "toll", "tunnel", "foot", "bicycle", "cycleway", *_SURFACE_KEYS,
])
# fmt: on


class WayRule(NamedTuple):
    speeds_kph: tuple[float, ...] = (0, 0)
    """Forward and backward, with zero where the direction is closed."""
    levels: tuple[int, ...] = (OPEN, OPEN)
    flags: int = 0
    duration_s: float = 0
    """Of a whole ferry crossing, if it is tagged."""


class NodeRule(NamedTuple):
    level: int
    has_signal: bool


def way_key_matters(profile: Profile, key: str) -> bool:
    stem = key.partition(":")[0]
    return (stem in _WAY_KEYS or stem in profile.access_keys) and not key.endswith(":conditional")


def node_keys(profile: Profile) -> tuple[str, ...]:
    return ("barrier", "highway", "crossing", "access", "locked", *profile.access_keys)


def road_class(tags: TagDict) -> str:
    return tags["route"] if tags.get("route") in FERRY_ROUTES else tags.get("highway", "")


def judge_way(profile: Profile, tags: TagDict) -> WayRule:
    tags = _tidy(tags)
    kind = road_class(tags)
    class_kph = profile.speeds_kph.get(kind) or profile.speeds_if_permitted_kph.get(kind)
    if not class_kph or _is_impassable(profile, tags):
        return WayRule()

    keys, default = [*profile.access_keys, "access"], OPEN
    if not _is_open_by_default(profile, tags):
        keys, default = _keys_that_open(profile, tags), CLOSED

    speeds_kph, levels = [], []
    for direction, is_open in zip(("forward", "backward"), _directions(profile, tags), strict=True):
        level = _level(tags, [k for key in keys for k in (f"{key}:{direction}", key)], default)
        usable = is_open and level != CLOSED
        speeds_kph.append(_speed_kph(profile, tags, class_kph, direction) if usable else 0)
        levels.append(level if usable else CLOSED)
    duration_s = values.duration_s(tags.get("duration", "")) if kind in FERRY_ROUTES else None
    levels = [min(levels) if level == CLOSED else level for level in levels]
    return WayRule(tuple(speeds_kph), tuple(levels), way_flags(profile, tags), duration_s or 0)


def way_flags(profile: Profile, tags: TagDict) -> int:
    kind = road_class(tags)
    toll_keys = [*(f"toll:{key}" for key in profile.access_keys), "toll"]
    toll = next((tags[key] for key in toll_keys if key in tags), "no")
    return (
        TOLL * (toll != "no")
        | MOTORWAY * kind.startswith("motorway")
        | FERRY * (kind in FERRY_ROUTES)
        | TUNNEL * (tags.get("tunnel", "no") not in ("no", "building_passage"))
        | BRIDGE * (tags.get("bridge", "no") != "no")
        | ROUNDABOUT * (tags.get("junction") in ("roundabout", "circular"))
        | LINK * kind.endswith("_link")
        | MINOR * (kind in _MINOR_CLASSES)
    )


def judge_node(profile: Profile, tags: TagDict) -> NodeRule:
    tags = _tidy(tags)
    barrier, barriers = tags.get("barrier"), profile.barriers_passed
    if barrier in (None, "kerb") and ("highway" in tags or "crossing" in tags):
        level = OPEN  # its access tags are about the crossing or the bus stop, not the road
    elif barrier is None or barriers.get(barrier, barriers.get("*", True)):
        level = _level(tags, [*profile.access_keys, "access"], OPEN)
    else:
        # A general `access=yes` opens an unknown barrier, but lets no car over a stile.
        is_opened = barrier not in barriers and _level(tags, ["access"], CLOSED) == OPEN
        level = _level(tags, profile.access_keys, OPEN if is_opened else CLOSED)
    if tags.get("locked") == "yes":
        level = max(level, PRIVATE)
    return NodeRule(level, tags.get("highway") == "traffic_signals")


def restriction_kind(profile: Profile, tags: TagDict) -> str | None:
    """The value, such as `no_left_turn`, that binds this profile. "" if the relation has none."""
    tags = _tidy(tags)
    if set(_words(tags.get("except", ""))) & set(profile.access_keys):
        return None
    keys = [f"restriction:{key}" for key in profile.access_keys]
    if tags["type"] in keys or (tags["type"] == "restriction" and profile.is_vehicle):
        keys.append("restriction")
    kind = next((tags[key] for key in keys if key in tags), None)
    if kind is None:
        return None if any(key.startswith("restriction") for key in tags) else ""
    return None if kind.endswith("_on_red") or kind in ("none", "give_way", "stop") else kind


def _tidy(tags: TagDict) -> TagDict:
    return {key: value.strip().lower() for key, value in tags.items()}


def _words(text: str) -> list[str]:
    return text.replace(";", " ").replace(",", " ").split()


def _level(tags: TagDict, keys: Iterable[str], default: int) -> int:
    """The level that the first key with a known value gives. Of a list, the most open counts."""
    for key in keys:
        if levels := [_LEVELS[word] for word in _words(tags.get(key, "")) if word in _LEVELS]:
            return min(levels)
    return default


def _is_impassable(profile: Profile, tags: TagDict) -> bool:
    if tags.get("impassable") == "yes":
        return True
    return profile.is_vehicle and tags.get("smoothness") == "impassable"


def _is_open_by_default(profile: Profile, tags: TagDict) -> bool:
    kind = road_class(tags)
    if kind not in profile.speeds_kph:
        return False
    if "motor_vehicle" not in profile.access_keys:
        too_hard = _MOUNTAIN_PATHS if profile.is_vehicle else _MOUNTAIN_PATHS[-2:]
        return tags.get("motorroad") != "yes" and tags.get("sac_scale") not in too_hard
    if kind == "ferry":  # one that names only walkers or cyclists takes no cars
        names_others = any(_level(tags, [key], CLOSED) == OPEN for key in ("foot", "bicycle"))
        return not names_others or "vehicle" in tags or tags.get("access") == "yes"
    return tags.get("service") != "emergency_access" and tags.get("area") != "yes"


def _keys_that_open(profile: Profile, tags: TagDict) -> list[str]:
    """`access=yes` puts no car on a footway, and `vehicle=yes` no bicycle on a motorway."""
    if road_class(tags) == "track" and tags.get("access") != "private":
        return [*profile.access_keys, "access"]
    is_for_motors = way_flags(profile, tags) & MOTORWAY or tags.get("motorroad") == "yes"
    return [key for key in profile.access_keys if not (is_for_motors and key == "vehicle")]


def _directions(profile: Profile, tags: TagDict) -> tuple[bool, bool]:
    """Whether the way is open along and against the order of its nodes."""
    for key in profile.access_keys:
        if (own := tags.get(f"oneway:{key}")) in _ONEWAY:
            return _ONEWAY[own]
    if not profile.is_vehicle:
        return tags.get("conveying") != "backward", tags.get("conveying") != "forward"

    implied = way_flags(profile, tags) & (MOTORWAY | ROUNDABOUT)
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
        [f"{key}:{direction}" for key in profile.access_keys]
        for direction in ("forward", "backward")
    )
    return (
        forward or _level(tags, forward_keys, CLOSED) != CLOSED,
        backward or _level(tags, backward_keys, CLOSED) != CLOSED,
    )


def _speed_kph(profile: Profile, tags: TagDict, class_kph: float, direction: str) -> float:
    if road_class(tags) in FERRY_ROUTES:
        return class_kph
    limits = (
        values.speed_limit_kph(tags.get(k, "")) for k in (f"maxspeed:{direction}", "maxspeed")
    )
    speed_kph = class_kph
    if limit_kph := next(filter(None, limits), None):
        if profile.share_of_limit:
            speed_kph = min(limit_kph * profile.share_of_limit, class_kph * _MOST_ABOVE_CLASS_SPEED)
        elif profile.is_vehicle:
            speed_kph = min(limit_kph, class_kph)
    if tags.get(profile.access_keys[0]) == "dismount":
        speed_kph = min(speed_kph, _PUSHING_KPH)
    caps = profile.surface_caps_kph
    return min(speed_kph, *(caps.get(tags.get(key, ""), speed_kph) for key in _SURFACE_KEYS))
