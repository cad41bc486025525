"""The factors by which a road costs more than its duration or length.

A factor of 2 makes a detour of up to twice the time worth it. The factors shape a route, but never
enter its `duration_s` or `distance_m`.
"""

from typing import NamedTuple

from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict, matching_entries

FAST_KPH = 70
"""A road with at least this speed limit counts as fast."""

_CALM_KPH = 30
_SIDE_SUFFIXES = ("", ":both", ":left", ":right")

# For cyclists: the share of a road's stress that is left by each value of `cycleway`.
_STRESS_LEFT_BY_CYCLEWAY = {
    "track": 0,
    "opposite_track": 0,
    "lane": 0.5,
    "opposite_lane": 0.5,
    "share_busway": 0.5,
    "shoulder": 0.7,
}
_MIN_FAST_ROAD_STRESS = 0.5
_CALM_ROAD_FACTOR, _FAST_ROAD_FACTOR = 0.3, 1.5


class _WalkingFactors(NamedTuple):
    """What a walker's cost is multiplied by, at the default `calmness`."""

    fast_road: float
    main_road: float
    other_road: float


# The key says whether the road has a pavement. Where its sides differ, the first key counts.
_WALKING_FACTORS = {
    "yes": _WalkingFactors(1.2, 1, 1),
    "separate": _WalkingFactors(6, 2, 2),  # the pavement is a way of its own, to be used instead
    "no": _WalkingFactors(6, 2, 1),
    "unknown": _WalkingFactors(4, 1.2, 1),
}
_PAVEMENT_BY_SIDEWALK = {
    **dict.fromkeys(["yes", "both", "left", "right"], "yes"),
    "separate": "separate",
    **dict.fromkeys(["no", "none"], "no"),
}


def avoidance_factor(profile: Profile, tags: TagDict) -> float:
    """The factor for a road that is no proper short cut, such as a parking aisle.

    It comes from `Profile.shunned`, and applies under every metric.
    """
    return max(matching_entries(profile.shunned, tags), default=1)


def stress_factor(
    profile: Profile, tags: TagDict, road_class: str, limit_kph: float | None, is_fast: bool
) -> float:
    """The factor for the motor traffic that a cyclist or a walker must share a road with."""
    if not profile.traffic:
        return 1
    class_stress = profile.traffic.get(road_class, 0)
    if profile.is_vehicle:
        stress = _cycling_stress(tags, class_stress, limit_kph, is_fast)
    else:
        stress = _walking_stress(tags, is_main_road=class_stress > 0, is_fast=is_fast)
    return 1 + 2 * profile.calmness * stress  # the default calmness of 0.5 gives 1 + stress


def _cycling_stress(
    tags: TagDict, class_stress: float, limit_kph: float | None, is_fast: bool
) -> float:
    cycleways = (tags.get(f"cycleway{side}", "") for side in _SIDE_SUFFIXES)
    share_left = min(_STRESS_LEFT_BY_CYCLEWAY.get(cycleway, 1) for cycleway in cycleways)
    if is_fast:
        return max(class_stress, _MIN_FAST_ROAD_STRESS) * share_left * _FAST_ROAD_FACTOR
    if limit_kph and limit_kph <= _CALM_KPH:
        return class_stress * share_left * _CALM_ROAD_FACTOR
    return class_stress * share_left


def _walking_stress(tags: TagDict, is_main_road: bool, is_fast: bool) -> float:
    sides = {_PAVEMENT_BY_SIDEWALK.get(tags.get(f"sidewalk{side}", "")) for side in _SIDE_SUFFIXES}
    pavement = next((pavement for pavement in _WALKING_FACTORS if pavement in sides), "unknown")
    factors = _WALKING_FACTORS[pavement]
    if is_fast:
        return factors.fast_road - 1
    return (factors.main_road if is_main_road else factors.other_road) - 1
