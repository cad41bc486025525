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
SIZES = ("height_m", "width_m", "length_m", "weight_t", "axle_load_t")

_MAX_DELAY_S = 3600
_VERDICTS = ("yes", "destination", "private", "no")


@dataclass(frozen=True)
class Profile:
    """A way of travelling. Start from `CAR`, `TRUCK`, `BIKE` or `FOOT`; see docs/profiles.md."""

    name: str
    access_keys: tuple[str, ...]
    """The OSM keys for this way of travelling, most specific first. `access` follows them."""
    speeds_kph: Mapping[str, float]
    """By `highway` or `route` value: the roads that are open unless a tag closes them."""
    speeds_if_permitted_kph: Mapping[str, float]
    """Roads that are closed unless a tag such as `bicycle=yes` opens them."""
    surface_caps_kph: Mapping[str, float] = field(default_factory=dict)
    """By `surface`, `tracktype`, `smoothness` or `service` value: the most that it allows."""
    barriers_passed: Mapping[str, bool] = field(default_factory=dict)
    """By `barrier` value, with "*" for all others: whether it is passed if no tag says."""
    share_of_limit: float | None = None
    """The share of a tagged speed limit that is driven. With None, a limit only caps the speed."""
    is_vehicle: bool = True
    """Vehicles obey one-way streets, and turn back only at dead ends."""
    turn_delay_s: float = 0
    """For the sharpest turn at a junction. What else a junction takes is in proportion."""
    u_turn_delay_s: float = 0
    signal_delay_s: float = 0
    node_delays_s: Mapping[str, float] = field(default_factory=dict)
    """By tag, such as "highway=stop" or "traffic_calming=*", like the next two."""
    access_by_tag: Mapping[str, str] = field(default_factory=dict)
    """What a way or node counts as at best: "destination", "private" or "no"."""
    shunned: Mapping[str, float] = field(default_factory=dict)
    """How many times its length or duration a road costs."""
    traffic: Mapping[str, float] = field(default_factory=dict)
    """By `highway` value: how much its traffic is minded. 1 doubles a cyclist's cost."""
    calmness: float = 0.5
    """How much `traffic` counts, from 0 for the fastest route to 1 for the calmest."""
    can_be_pushed: bool = False
    """Whether it may go on foot where it may not be ridden."""
    max_speed_kph: float | None = None
    sideways_m_s2: float | None = None
    """The acceleration with which bends are taken. With None, they do not slow it."""
    height_m: float | None = None
    """Like the other sizes, None fits everywhere."""
    width_m: float | None = None
    length_m: float | None = None
    weight_t: float | None = None
    axle_load_t: float | None = None

    def __post_init__(self) -> None:
        if isinstance(self.access_keys, str) or not self.access_keys:
            raise InputError("access_keys must name some OSM keys, such as ('bicycle', 'vehicle').")
        for table in ("speeds_kph", "speeds_if_permitted_kph", "surface_caps_kph"):
            for key, speed_kph in getattr(self, table).items():
                _check(f"{table}[{quoted(key)}]", speed_kph, MIN_SPEED_KPH, MAX_SPEED_KPH)
        for delay in ("turn_delay_s", "u_turn_delay_s", "signal_delay_s"):
            _check(delay, getattr(self, delay), 0, _MAX_DELAY_S)
        for table, least, most in (
            ("node_delays_s", 0, _MAX_DELAY_S), ("shunned", 1, 1000), ("traffic", 0, 100),
        ):  # fmt: skip
            for key, value in getattr(self, table).items():
                _check(f"{table}[{quoted(key)}]", value, least, most)
        for verdict in self.access_by_tag.values():
            if verdict not in _VERDICTS:
                raise InputError(f"access_by_tag has {quoted(verdict)}. Give one of {_VERDICTS}.")
        _check("calmness", self.calmness, 0, 1)
        for name, lowest, highest in (
            ("share_of_limit", 0.1, 2), ("max_speed_kph", MIN_SPEED_KPH, MAX_SPEED_KPH),
            ("sideways_m_s2", 0.1, 20), ("height_m", 0.1, 10), ("width_m", 0.1, 10),
            ("length_m", 0.1, 100), ("weight_t", 0.01, 500), ("axle_load_t", 0.01, 50),
        ):  # fmt: skip
            if getattr(self, name) is not None:
                _check(name, getattr(self, name), lowest, highest)

    @property
    def has_motor(self) -> bool:
        return "motor_vehicle" in self.access_keys

    def replace(self, **changes: Any) -> "Profile":
        """A copy with these `changes`. Tables are merged, and an entry of None is removed.

        Raises:
            InputError: A setting is unknown, or out of its range.
        """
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
FIXED_BARRIERS = frozenset(f"{_WALLS} stile turnstile full-height_turnstile kissing_gate".split())
"""No key opens these."""
_UNFIT_FOR_ALL = {
    **_each("impassable=yes entrance=emergency exit=emergency", "no"),
    **_each("ice_road=yes winter_road=yes seasonal=winter surface=ice", "destination"),
}

CAR = Profile(
    name="car",
    access_keys=("motorcar", "motor_vehicle", "vehicle"),
    speeds_kph={
        "motorway": 100, "motorway_link": 55,
        "trunk": 85, "trunk_link": 45,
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
        **_each("mud horrible", 10),
        **_each("parking_aisle drive-through driveway alley", 15),
    },
    barriers_passed={
        "*": False,
        **_each(f"{_WALLS} bollard block cycle_barrier stile turnstile kissing_gate", False),
        **_each("no gate lift_gate swing_gate sliding_gate hampshire_gate bump_gate", True),
        **_each("toll_booth border_control checkpoint cattle_grid entrance sally_port", True),
        **_each("arch height_restrictor kerb bollard=rising", True),
        "kerb=raised": False,
    },
    share_of_limit=0.8,
    turn_delay_s=7,
    u_turn_delay_s=20,
    signal_delay_s=6,
    node_delays_s={
        "highway=stop": 3, "highway=give_way": 1, "highway=crossing": 1,
        "highway=mini_roundabout": 3, "traffic_calming=*": 2, "railway=level_crossing": 5,
        "barrier=toll_booth": 15, "barrier=border_control": 30,
        **_each("barrier=gate barrier=lift_gate barrier=swing_gate bollard=rising", 10),
    },
    access_by_tag={
        **_UNFIT_FOR_ALL,
        **_each("smoothness=very_horrible smoothness=impassable", "no"),
        **_each("smoothness=horrible 4wd_only=yes", "destination"),
    },
    shunned={
        f"service={kind}": 4 for kind in ("parking_aisle", "drive-through", "driveway", "alley")
    },
    sideways_m_s2=2.2,
    height_m=1.7, width_m=1.8, length_m=4.7, weight_t=2, axle_load_t=1.1,
)  # fmt: skip

TRUCK = CAR.replace(
    name="truck",
    access_keys=("hgv", "motor_vehicle", "vehicle"),
    speeds_kph={
        "motorway": 80, "motorway_link": 40, "trunk": 70, "trunk_link": 35,
        "primary": 55, "primary_link": 25, "secondary": 48, "secondary_link": 22,
        "tertiary": 35, "tertiary_link": 18,
        "unclassified": 22, "residential": 20, "road": 18, "service": 10, "living_street": 6,
    },
    shunned={"highway=residential": 1.5, "highway=living_street": 3},
    max_speed_kph=85,
    turn_delay_s=12,
    u_turn_delay_s=90,
    signal_delay_s=10,
    sideways_m_s2=1.5,
    height_m=4, width_m=2.5, length_m=12, weight_t=26, axle_load_t=10,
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
        **_each("footway pedestrian bridleway platform pier corridor", 10),
        "steps": 2, "elevator": 8, "shuttle_train": 30,
    },
    surface_caps_kph={
        **_each("compacted fine_gravel grade2", 14),
        **_each("unpaved gravel sett dirt ground earth grade3 bad", 10),
        **_each("cobblestone unhewn_cobblestone pebblestone grass grade4 very_bad", 7),
        **_each("sand mud rock grade5 horrible very_horrible", 4),
    },
    barriers_passed={"*": True, **dict.fromkeys(sorted(FIXED_BARRIERS), False)},
    turn_delay_s=3,
    u_turn_delay_s=5,
    signal_delay_s=5,
    node_delays_s={
        "highway=stop": 2, "kerb=raised": 5, "barrier=cycle_barrier": 5, "highway=elevator": 45,
    },
    access_by_tag={**_UNFIT_FOR_ALL, "smoothness=impassable": "no"},
    shunned={"highway=steps": 3},
    traffic={
        **_each("motorway motorway_link trunk trunk_link", 1.5),
        **_each("primary primary_link", 0.9),
        **_each("secondary secondary_link", 0.6), **_each("tertiary tertiary_link", 0.3),
    },
    can_be_pushed=True,
)  # fmt: skip

FOOT = Profile(
    name="foot",
    access_keys=("foot",),
    speeds_kph={
        **_each(f"{_STREETS} living_street track path footway pedestrian", 5),
        **_each("cycleway bridleway platform pier corridor", 5),
        "steps": 2.5, "elevator": 2.5, "ferry": 12,
    },
    speeds_if_permitted_kph={**_each("motorway motorway_link busway", 5), "shuttle_train": 30},
    surface_caps_kph=_each("sand mud rock", 3),
    barriers_passed={"*": True, **_each(_WALLS, False)},
    is_vehicle=False,
    node_delays_s={"highway=elevator": 30},
    access_by_tag=_UNFIT_FOR_ALL,
    traffic=_each("trunk trunk_link primary primary_link secondary secondary_link", 1),
)  # fmt: skip

PROFILES = {profile.name: profile for profile in (CAR, BIKE, FOOT, TRUCK)}


def as_profile(profile: str | Profile) -> Profile:
    return (
        profile if isinstance(profile, Profile) else PROFILES[one_of("profile", profile, PROFILES)]
    )
