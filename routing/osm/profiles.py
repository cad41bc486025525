"""Who may use which road, and how fast. docs/profiles.md explains how the tables are read."""

import dataclasses
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from routing.errors import InputError, one_of, quoted

MIN_SPEED_KPH, MAX_SPEED_KPH = 0.1, 300
_MAX_DELAY_S = 3600


@dataclass(frozen=True)
class Profile:
    name: str
    access_keys: tuple[str, ...]
    """The OSM keys for this way of travelling, most specific first. `access` follows them."""
    speeds_kph: Mapping[str, float]
    """By `highway` or `route` value: the roads that are open unless a tag closes them."""
    speeds_if_permitted_kph: Mapping[str, float]
    """Roads that are closed unless a tag such as `bicycle=yes` opens them."""
    surface_caps_kph: Mapping[str, float] = field(default_factory=dict)
    """By `surface`, `tracktype` or `smoothness` value: the most that it allows."""
    barriers_passed: Mapping[str, bool] = field(default_factory=dict)
    """By `barrier` value, with "*" for all others: whether it is passed if no tag says."""
    share_of_limit: float | None = None
    """The share of a tagged speed limit that is driven. With None, a limit only caps the speed."""
    is_vehicle: bool = True
    """Vehicles obey one-way streets, and turn back only at dead ends."""
    turn_delay_s: float = 0
    """For the sharpest turn at a junction. A right angle takes half of it."""
    u_turn_delay_s: float = 0
    signal_delay_s: float = 0

    def __post_init__(self) -> None:
        if isinstance(self.access_keys, str) or not self.access_keys:
            raise InputError("access_keys must name some OSM keys, such as ('bicycle', 'vehicle').")
        for table in ("speeds_kph", "speeds_if_permitted_kph", "surface_caps_kph"):
            for key, speed_kph in getattr(self, table).items():
                _check(f"{table}[{quoted(key)}]", speed_kph, MIN_SPEED_KPH, MAX_SPEED_KPH)
        for delay in ("turn_delay_s", "u_turn_delay_s", "signal_delay_s"):
            _check(delay, getattr(self, delay), 0, _MAX_DELAY_S)
        if self.share_of_limit is not None:
            _check("share_of_limit", self.share_of_limit, 0.1, 2)

    def replace(self, **changes: Any) -> "Profile":
        """A changed copy. Tables are merged, and an entry of None is removed."""
        names = [item.name for item in dataclasses.fields(self)]
        for name, change in changes.items():
            table = getattr(self, one_of("profile setting", name, names))
            if isinstance(table, Mapping):
                if not isinstance(change, Mapping):
                    raise InputError(f"{name} must be a table, such as {{'primary': 50}}.")
                changes[name] = {k: v for k, v in {**table, **change}.items() if v is not None}
        return dataclasses.replace(self, **changes)

    def settings(self) -> dict[str, Any]:
        """Every setting, as values that JSON can hold and give back unchanged."""
        plain = json.dumps(
            vars(self), default=lambda value: (dict if isinstance(value, Mapping) else float)(value)
        )
        return dict(json.loads(plain))


def _check(name: str, value: object, least: float, most: float) -> None:
    if not least <= (float(value) if isinstance(value, Real) else math.nan) <= most:
        raise InputError(f"{name} is {quoted(value)}. Give a number from {least} to {most}.")


def _each(names: str, value: Any) -> dict[str, Any]:
    return dict.fromkeys(names.split(), value)


_STREETS = (
    "trunk trunk_link primary primary_link secondary secondary_link tertiary tertiary_link "
    "unclassified residential road service"
)
_WALLS = "wall fence hedge retaining_wall city_wall guard_rail ditch"

CAR = Profile(
    name="car",
    access_keys=("motorcar", "motor_vehicle", "vehicle"),
    speeds_kph={
        "motorway": 90, "motorway_link": 45,
        "trunk": 85, "trunk_link": 40,
        "primary": 65, "primary_link": 30,
        "secondary": 55, "secondary_link": 25,
        "tertiary": 40, "tertiary_link": 20,
        "unclassified": 25, "residential": 25, "road": 20,
        "service": 15, "living_street": 10,
        "ferry": 12, "shuttle_train": 30,
    },
    speeds_if_permitted_kph={
        "track": 15, "busway": 25, **_each("pedestrian path footway cycleway", 8),
    },
    surface_caps_kph={
        **_each("compacted fine_gravel paving_stones grade1", 60),
        **_each("unpaved gravel pebblestone sett dirt ground grade2 bad", 40),
        **_each("cobblestone unhewn_cobblestone grass grade3", 30),
        **_each("earth sand rock grade4 grade5 very_bad", 20),
        **_each("mud horrible very_horrible", 10),
    },
    barriers_passed={
        "*": False,
        **_each(f"{_WALLS} bollard block cycle_barrier stile turnstile kissing_gate", False),
        **_each("no gate lift_gate swing_gate sliding_gate hampshire_gate bump_gate", True),
        **_each("toll_booth border_control checkpoint cattle_grid entrance sally_port", True),
        **_each("arch height_restrictor kerb", True),
    },
    share_of_limit=0.8,
    turn_delay_s=7,
    u_turn_delay_s=20,
    signal_delay_s=5,
)  # fmt: skip

BIKE = Profile(
    name="bike",
    access_keys=("bicycle", "vehicle"),
    speeds_kph={
        **_each(_STREETS, 16), "cycleway": 18,
        **_each("living_street track path", 12), "ferry": 12,
    },
    speeds_if_permitted_kph={
        **_each("motorway motorway_link busway", 16),
        **_each("footway pedestrian bridleway platform corridor", 10),
        "steps": 2, "shuttle_train": 30,
    },
    surface_caps_kph={
        **_each("compacted fine_gravel grade2", 14),
        **_each("unpaved gravel sett dirt ground earth grade3 bad", 10),
        **_each("cobblestone unhewn_cobblestone pebblestone grass grade4 very_bad", 7),
        **_each("sand mud rock grade5 horrible very_horrible", 4),
    },
    barriers_passed={
        "*": True, **_each(f"{_WALLS} stile turnstile full-height_turnstile kissing_gate", False),
    },
    turn_delay_s=3,
    u_turn_delay_s=5,
    signal_delay_s=5,
)  # fmt: skip

FOOT = Profile(
    name="foot",
    access_keys=("foot",),
    speeds_kph={
        **_each(f"{_STREETS} living_street track path footway pedestrian", 5),
        **_each("cycleway bridleway platform corridor", 5),
        "steps": 2.5, "elevator": 2.5, "ferry": 12,
    },
    speeds_if_permitted_kph={**_each("motorway motorway_link busway", 5), "shuttle_train": 30},
    surface_caps_kph=_each("sand mud rock", 3),
    barriers_passed={"*": True, **_each(_WALLS, False)},
    is_vehicle=False,
)  # fmt: skip

PROFILES = {profile.name: profile for profile in (CAR, BIKE, FOOT)}


def as_profile(profile: str | Profile) -> Profile:
    return (
        profile if isinstance(profile, Profile) else PROFILES[one_of("profile", profile, PROFILES)]
    )
