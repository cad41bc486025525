"""What a profile makes of the tags of a node: a barrier, a signal, or something that delays."""

from typing import NamedTuple

from routing.profiles import tag_values
from routing.profiles.access import (
    CLOSED,
    LIMITS,
    OPEN,
    PRIVATE,
    TagDict,
    entries,
    level_by,
    level_for_vehicle,
    tidy,
)
from routing.profiles.profile import FIXED_BARRIERS, Profile

FORWARD, BACKWARD, BOTH_WAYS, TO_JUNCTION = 1, 2, 3, 0
"""Who is delayed: those who go along the way, against it, or towards the nearer junction."""

_FACING = {"forward": FORWARD, "backward": BACKWARD, "both": BOTH_WAYS}
_SIGNS = ("stop", "give_way")
_DETAILS = ("direction", "kerb", "bollard", "height")
_HIGHEST_KERB_M = 0.08
_USUAL_BAR_HEIGHT = "2.2 m"


class NodeRule(NamedTuple):
    level: int
    has_signal: bool
    delay_s: float
    facing: int


def node_keys(profile: Profile) -> list[str]:
    """A node that has none of these is just a point of its way."""
    keys = ["barrier", "highway", "crossing", "access", "locked", *profile.access_keys]
    keys += [f"{key}:conditional" for key in ("access", *profile.access_keys)]
    keys += [key for key, (setting, _) in LIMITS.items() if getattr(profile, setting)]
    tables = (*profile.node_delays_s, *profile.access_by_tag)
    return sorted({*keys, *(tag.partition("=")[0] for tag in tables)})


def node_key_stems(profile: Profile) -> frozenset[str]:
    """The keys that matter, less whatever follows a colon."""
    return frozenset([*node_keys(profile), *_DETAILS, "motorcar", "goods", "hgv"])


def judge_node(profile: Profile, tags: TagDict) -> NodeRule:
    tags = tidy(tags)
    if tags.get("barrier") == "height_restrictor":
        tags.setdefault("maxheight", _USUAL_BAR_HEIGHT)
    level, own_keys = _passage(profile, tags), profile.access_keys
    # A locked gate with `foot=yes` has a gap beside it.
    if tags.get("locked") == "yes" and level_by(tags, own_keys, CLOSED) != OPEN:
        level = max(level, PRIVATE)
    level = max(level, level_for_vehicle(profile, tags))
    has_signal = tags.get("highway") == "traffic_signals" and profile.signal_delay_s > 0
    delays_s = [profile.node_delays_s[tag] for tag in entries(profile.node_delays_s, tags)]
    facing = (
        _FACING.get(tags.get("direction", ""), TO_JUNCTION)
        if tags.get("highway") in _SIGNS
        else BOTH_WAYS
    )
    return NodeRule(level, has_signal, 0 if has_signal else max(delays_s, default=0), facing)


def _passage(profile: Profile, tags: TagDict) -> int:
    barrier, barriers = tags.get("barrier"), profile.barriers_passed
    is_beside = "crossing" in tags or tags.get("highway", "elevator") != "elevator"
    if barrier in (None, "kerb") and is_beside:
        return OPEN  # its tags are about the crossing or the bus stop, not the road
    kind = _kind(tags) if barrier and _kind(tags) in barriers else barrier
    if kind is None or barriers.get(kind, barriers.get("*", True)):
        return level_by(tags, [*profile.access_keys, "access"], OPEN)
    # `access=private` on a bollard means that some have a key, but it lets no car over a stile.
    general = CLOSED if barrier in FIXED_BARRIERS else level_by(tags, ["access"], CLOSED)
    if general == OPEN and kind in barriers:
        general = CLOSED  # `access=yes` is about those who fit through
    return level_by(tags, profile.access_keys, general)


def _kind(tags: TagDict) -> str:
    """Such as "bollard=rising" or "kerb=raised"."""
    barrier = tags["barrier"]
    height_m = tag_values.length_m(tags.get("kerb:height", tags.get("height", "")))
    if barrier == "kerb" and "kerb" not in tags and height_m and height_m > _HIGHEST_KERB_M:
        return "kerb=raised"
    return f"{barrier}={tags.get(barrier)}"
