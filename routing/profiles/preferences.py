"""How much a traveller minds a road. A factor of 2 makes a detour of twice the time worth it."""

from routing.profiles.access import TagDict, entries
from routing.profiles.profile import Profile

FAST_KPH = 70

_CALM_KPH = 30
_SIDES = ("", ":both", ":left", ":right")
# By `cycleway` value: the share of a road's stress that is left.
_CYCLE_SHELTER = {
    "track": 0,
    "opposite_track": 0,
    "lane": 0.5,
    "opposite_lane": 0.5,
    "share_busway": 0.5,
    "shoulder": 0.7,
}
_CALM_SHARE, _FAST_SHARE = 0.3, 1.5

# For walkers, by what the road says of its pavements: on a fast road, a main road, and any other.
_ON_FOOT = {"yes": (1.2, 1, 1), "separate": (6, 2, 2), "no": (6, 2, 1), "unknown": (4, 1.2, 1)}
_PAVEMENTS = {
    **dict.fromkeys(["yes", "both", "left", "right"], "yes"),
    "separate": "separate",
    **dict.fromkeys(["no", "none"], "no"),
}


def shunning(profile: Profile, tags: TagDict) -> float:
    """For roads that are no short cut by any metric."""
    return max((profile.shunned[tag] for tag in entries(profile.shunned, tags)), default=1)


def stress(
    profile: Profile, tags: TagDict, kind: str, limit_kph: float | None, is_fast: bool
) -> float:
    """For the traffic that a cyclist or a walker must share a road with."""
    if not profile.traffic:
        return 1
    traffic = profile.traffic.get(kind, 0)
    if profile.is_vehicle:
        traffic = max(traffic, 0.5 * is_fast)
        traffic *= min(_CYCLE_SHELTER.get(tags.get(f"cycleway{side}", ""), 1) for side in _SIDES)
        if is_fast:
            traffic *= _FAST_SHARE
        elif limit_kph and limit_kph <= _CALM_KPH:
            traffic *= _CALM_SHARE
    else:
        said = {_PAVEMENTS.get(tags.get(f"sidewalk{side}", "")) for side in _SIDES}
        pavement = next((own for own in _ON_FOOT if own in said), "unknown")
        traffic = _ON_FOOT[pavement][0 if is_fast else 1 if traffic else 2] - 1
    return 1 + 2 * profile.calmness * traffic
