"""What a profile makes of the tags of a node: a barrier, a signal, or something that delays."""

from typing import NamedTuple

from routing.profiles import tag_values
from routing.profiles.access import CLOSED, OPEN, PRIVATE
from routing.profiles.access_rules import (
    SIZE_LIMITS,
    related_classes,
    tagged_access,
    vehicle_access,
)
from routing.profiles.profile import STILES, WALLS, Profile
from routing.profiles.road_tags import DIRECTIONS, TagDict, matching_entries, normalize

# The values of `NodeRule.facing`: which traffic a node delays. FORWARD and BACKWARD are bits, and
# refer to the order of the way's nodes. TO_JUNCTION is the traffic towards the nearer junction.
TO_JUNCTION, FORWARD, BACKWARD, BOTH_WAYS = 0, 1, 2, 3

TRAVEL_DIRECTION_KEY = "direction of travel"
"""The importer adds this key, with one of `DIRECTIONS`, to have a node judged for one direction."""

_FACING_BY_DIRECTION = {"forward": FORWARD, "backward": BACKWARD, "both": BOTH_WAYS}
_DIRECTIONAL_SIGNS = ("stop", "give_way")
# These keys are read, but only on a node that also has one of `node_keys`.
_DETAIL_KEYS = ("direction", "kerb", "bollard", "height", "width", "motorcar", "goods", "hgv")
_MAX_LOWERED_KERB_M = 0.08
_DEFAULT_HEIGHT_RESTRICTOR = "2.2 m"


class NodeRule(NamedTuple):
    """What a node means to one profile."""

    level: int
    """One of the levels in `access.py`."""
    has_signal: bool
    delay_s: float
    """The time that passing it takes. It is 0 at a signal, whose delay is added to turns."""
    facing: int
    """Which traffic is delayed: FORWARD, BACKWARD, BOTH_WAYS or TO_JUNCTION."""


def node_keys(profile: Profile) -> list[str]:
    """The keys of the nodes worth reading. A node with none of them only gives its way a shape."""
    classes = [*profile.access_keys, *related_classes(profile)]
    limits = [key for key, (field, _) in SIZE_LIMITS.items() if getattr(profile, field)]
    variants = ["physical", "conditional", *DIRECTIONS, classes[0], *related_classes(profile)]
    keys = ["barrier", "highway", "crossing", "access", "locked", *classes, *limits]
    keys += [f"{key}:conditional" for key in ("access", *classes)]
    keys += [f"{key}:{variant}" for key in limits for variant in variants]
    keys += [tag.partition("=")[0] for tag in (*profile.node_delays_s, *profile.access_by_tag)]
    return sorted(set(keys))


def node_key_prefixes(profile: Profile) -> frozenset[str]:
    """`process_node` reads a key only if its part before any colon is one of these."""
    return frozenset([*node_keys(profile), *_DETAIL_KEYS])


def process_node(profile: Profile, tags: TagDict) -> NodeRule:
    """Apply a profile to the plain tags of a node. Conditional tags are ignored."""
    tags = normalize(tags)
    if tags.get("barrier") == "height_restrictor":
        tags.setdefault("maxheight", _DEFAULT_HEIGHT_RESTRICTOR)
    if tags.get("barrier", "").endswith(("gate", "entrance")) and "width" in tags:
        tags.setdefault("maxwidth:physical", tags["width"])
    directions = [tags[TRAVEL_DIRECTION_KEY]] if TRAVEL_DIRECTION_KEY in tags else DIRECTIONS
    level = max(_level_towards(profile, tags, direction) for direction in directions)
    # A locked gate is private, but one with `foot=yes` has a gap for walkers beside it.
    if tags.get("locked") == "yes" and tagged_access(tags, profile.access_keys, CLOSED) != OPEN:
        level = max(level, PRIVATE)

    has_signal = tags.get("highway") == "traffic_signals" and profile.signal_delay_s > 0
    delay_s = 0 if has_signal else max(matching_entries(profile.node_delays_s, tags), default=0)
    facing = BOTH_WAYS
    if tags.get("highway") in _DIRECTIONAL_SIGNS:
        facing = _FACING_BY_DIRECTION.get(tags.get("direction", ""), TO_JUNCTION)
    return NodeRule(level, has_signal, delay_s, facing)


def _level_towards(profile: Profile, tags: TagDict, direction: str) -> int:
    """The access level in one direction. As on a way, `KEY:forward` comes before `KEY`."""
    directed_keys = {key: f"{key}:{direction}" for key in (*profile.access_keys, "access")}
    directed = {key: tags[name] for key, name in directed_keys.items() if name in tags}
    return max(
        _barrier_access(profile, {**tags, **directed}), vehicle_access(profile, tags, direction)
    )


def _barrier_access(profile: Profile, tags: TagDict) -> int:
    """The access level that a node's `barrier` and its access tags give."""
    barrier, is_passed = tags.get("barrier"), profile.barriers_passed
    is_roadside_feature = "crossing" in tags or tags.get("highway") not in (None, "elevator")
    if barrier in (None, "kerb") and is_roadside_feature:
        return OPEN  # its access tags are about the crossing or the bus stop, not the road
    kind = barrier
    if barrier and _barrier_subtype(tags) in is_passed:
        kind = _barrier_subtype(tags)
    if kind is None or is_passed.get(kind, is_passed.get("*", True)):
        return tagged_access(tags, [*profile.access_keys, "access"], OPEN)

    # This kind of barrier blocks unless a tag opens it. On a bollard, `access=private` means that
    # some people have a key, but it lets no car over a stile.
    default = CLOSED if barrier in STILES else tagged_access(tags, ["access"], CLOSED)
    if barrier in WALLS:
        # On a wall, `access=yes` tells of a gap, but `access=private` only of its owner.
        default = CLOSED if default == PRIVATE else default
    elif default == OPEN and kind in is_passed:
        default = CLOSED  # `access=yes` is meant for whoever fits through
    return tagged_access(tags, profile.access_keys, default)


def _barrier_subtype(tags: TagDict) -> str:
    """The tag that refines a `barrier`, such as "bollard=rising" or "kerb=raised"."""
    barrier = tags["barrier"]
    height_m = tag_values.length_m(tags.get("kerb:height", tags.get("height", "")))
    if barrier == "kerb" and "kerb" not in tags and height_m and height_m > _MAX_LOWERED_KERB_M:
        return "kerb=raised"
    return f"{barrier}={tags.get(barrier)}"
