"""`Profile`, and the tables of the four built-in ones. docs/osm-tags.md says how they are read."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from routing.errors import InputError, one_of, quoted
from routing.support.arguments import checked_flag, checked_text, is_number

MIN_SPEED_KPH, MAX_SPEED_KPH = 0.1, 300
SIZES = ("height_m", "width_m", "length_m", "weight_t", "axle_load_t")
"""The fields of `Profile` that give a vehicle's size and weight."""

_FLAGS = ("is_vehicle", "can_be_pushed")
_MAX_DELAY_S = 3600
_ACCESS_VALUES = ("yes", "destination", "private", "no")


@dataclass(frozen=True)
class Profile:
    """A way of travelling. Start from `CAR`, `TRUCK`, `BIKE` or `FOOT`; see docs/profiles.md.

    A setting of the wrong type, or out of its range, is an `InputError`.
    """

    name: str
    access_keys: tuple[str, ...]
    """The OSM access keys that apply, most specific first. The key `access` is read last."""
    speeds_kph: Mapping[str, float]
    """The speed for each `highway` or `route` value whose roads are open by default."""
    speeds_if_permitted_kph: Mapping[str, float]
    """The same for roads that are closed unless a tag such as `bicycle=yes` opens them."""
    surface_caps_kph: Mapping[str, float] = field(default_factory=dict)
    """The highest speed for a value of `surface`, `tracktype`, `smoothness` or `service`."""
    barriers_passed: Mapping[str, bool] = field(default_factory=dict)
    """For each `barrier` value, whether it is passed by default. "*" stands for all others."""
    share_of_limit: float | None = None
    """The share of a tagged speed limit that is driven. With None, a limit only caps the speed."""
    is_vehicle: bool = True
    """Vehicles obey one-way streets, and turn back only at dead ends."""
    turn_delay_s: float = 0
    """The delay for the sharpest turn. Gentler turns and giving way take a share of it."""
    u_turn_delay_s: float = 0
    """The delay for turning back."""
    signal_delay_s: float = 0
    """The delay at traffic signals."""
    node_delays_s: Mapping[str, float] = field(default_factory=dict)
    """The delay at a node with some tag, such as "highway=stop" or "traffic_calming=*"."""
    access_by_tag: Mapping[str, str] = field(default_factory=dict)
    """Tags that restrict a way or node, each mapped to "destination", "private" or "no"."""
    shunned: Mapping[str, float] = field(default_factory=dict)
    """Tags of roads to avoid, each with the factor by which such a road's cost is multiplied."""
    traffic: Mapping[str, float] = field(default_factory=dict)
    """For each `highway` value, the stress of its traffic. 1 doubles a cyclist's cost."""
    calmness: float = 0.5
    """How much `traffic` counts, from 0 for the fastest route to 1 for the calmest."""
    can_be_pushed: bool = False
    """Whether the vehicle may be pushed where walking is allowed and riding is not."""
    max_speed_kph: float | None = None
    """The vehicle's top speed, if it has one."""
    sideways_m_s2: float | None = None
    """The sideways acceleration with which bends are taken. With None, bends cost no time."""
    height_m: float | None = None
    """The vehicle's height. Where this or another size is None, its limits are ignored."""
    width_m: float | None = None
    length_m: float | None = None
    weight_t: float | None = None
    axle_load_t: float | None = None

    def __post_init__(self) -> None:
        checked_text("name", self.name)
        keys = self.access_keys  # a list, if the profile was read back from JSON
        if not (isinstance(keys, tuple | list) and keys and all(isinstance(k, str) for k in keys)):
            raise InputError(
                f"access_keys is {quoted(keys)}.",
                "It must name some OSM keys, such as ('bicycle', 'vehicle').",
            )
        for name in _FLAGS:
            checked_flag(name, getattr(self, name))
        for name, limits in _RANGES.items():
            _check_number(name, getattr(self, name), limits)
        for name, limits in _OPTIONAL_RANGES.items():
            if getattr(self, name) is not None:
                _check_number(name, getattr(self, name), limits)
        for name, limits in _TABLE_RANGES.items():
            _check_table(name, getattr(self, name), partial(_check_number, limits=limits))
        _check_table("barriers_passed", self.barriers_passed, checked_flag)
        _check_table("access_by_tag", self.access_by_tag, _check_access_value)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> "Profile":
        """The profile whose `settings()` a network was saved with.

        Args:
            settings: Those of an earlier release may have a number, such as 1, for a flag.

        Raises:
            InputError: A setting is of the wrong type, or out of its range.
        """
        flags: dict[str, Any] = {name: bool(settings[name]) for name in _FLAGS if name in settings}
        barriers = settings.get("barriers_passed", {})
        flags["barriers_passed"] = {kind: bool(is_passed) for kind, is_passed in barriers.items()}
        return cls(**{**settings, **flags})

    @property
    def has_motor(self) -> bool:
        """Whether the rules for motor vehicles apply."""
        return "motor_vehicle" in self.access_keys

    def replace(self, **changes: Any) -> "Profile":
        """A copy with some settings changed.

        Args:
            changes: New values for any of the attributes. A table is merged into the present
                one, and an entry of None is removed from it.

        Raises:
            InputError: A setting is unknown, of the wrong type, or out of its range.
        """
        names = [setting.name for setting in dataclasses.fields(self)]
        new_values = {}
        for keyword, value in changes.items():
            name = one_of("profile setting", keyword, names)
            old_value = getattr(self, name)
            if isinstance(old_value, Mapping) and isinstance(value, Mapping):
                merged = {**old_value, **value}
                value = {key: entry for key, entry in merged.items() if entry is not None}
            new_values[name] = value
        return dataclasses.replace(self, **new_values)

    def settings(self) -> dict[str, Any]:
        """Every setting, as values that JSON can hold and give back unchanged."""
        return dict(json.loads(json.dumps(vars(self), default=_as_json_value)))


# The lowest and highest value of each number, of each that may be None, and of tables' entries.
_RANGES: dict[str, tuple[float, float]] = {
    "turn_delay_s": (0, _MAX_DELAY_S),
    "u_turn_delay_s": (0, _MAX_DELAY_S),
    "signal_delay_s": (0, _MAX_DELAY_S),
    "calmness": (0, 1),
}
_OPTIONAL_RANGES = {
    "share_of_limit": (0.1, 2),
    "max_speed_kph": (MIN_SPEED_KPH, MAX_SPEED_KPH),
    "sideways_m_s2": (0.1, 20),
    "height_m": (0.1, 10),
    "width_m": (0.1, 10),
    "length_m": (0.1, 100),
    "weight_t": (0.01, 500),
    "axle_load_t": (0.01, 50),
}
_TABLE_RANGES: dict[str, tuple[float, float]] = {
    "speeds_kph": (MIN_SPEED_KPH, MAX_SPEED_KPH),
    "speeds_if_permitted_kph": (MIN_SPEED_KPH, MAX_SPEED_KPH),
    "surface_caps_kph": (MIN_SPEED_KPH, MAX_SPEED_KPH),
    "node_delays_s": (0, _MAX_DELAY_S),
    "shunned": (1, 1000),
    "traffic": (0, 100),
}


def _check_number(name: str, value: Any, limits: tuple[float, float]) -> None:
    lowest, highest = limits
    if not (is_number(value) and lowest <= value <= highest):
        raise InputError(
            f"{name} is {quoted(value)}.", f"Give a number from {lowest} to {highest}."
        )


def _check_access_value(name: str, value: object) -> None:
    if not (isinstance(value, str) and value in _ACCESS_VALUES):
        raise InputError(f"{name} is {quoted(value)}.", f"Give one of {_ACCESS_VALUES}.")


def _check_table(name: str, table: object, check_entry: Callable[[str, Any], object]) -> None:
    if not (isinstance(table, Mapping) and all(isinstance(key, str) for key in table)):
        raise InputError(
            f"{name} is {quoted(table)}.",
            "It must be a table with text for keys, such as {'primary': 50}.",
        )
    for key, entry in table.items():
        check_entry(f"{name}[{quoted(key)}]", entry)


def _as_json_value(value: Any) -> dict[str, Any] | bool | float:
    """Converts what `json` does not know: tables that are no dict, and NumPy's scalars."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.item() if hasattr(value, "item") else float(value)


def _each(keys: str, value: Any) -> dict[str, Any]:
    """A table that gives one value to each of some keys, which are separated by spaces."""
    return dict.fromkeys(keys.split(), value)


_STREETS = (
    "trunk trunk_link primary primary_link secondary secondary_link tertiary tertiary_link "
    "unclassified residential road service"
)
WALLS = ("wall", "fence", "hedge", "retaining_wall", "city_wall", "guard_rail", "ditch")
"""Barriers that nobody passes, unless their tags tell of a gap."""
STILES = ("stile", "turnstile", "full-height_turnstile", "kissing_gate")
"""Barriers that only walkers fit through, so that the general key `access` never opens them."""
_RESTRICTED_FOR_ALL = {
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
        **dict.fromkeys(WALLS, False),
        **_each("bollard block cycle_barrier stile turnstile kissing_gate", False),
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
        **_RESTRICTED_FOR_ALL,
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
    barriers_passed={"*": True, **dict.fromkeys(sorted(WALLS + STILES), False)},
    turn_delay_s=3,
    u_turn_delay_s=5,
    signal_delay_s=5,
    node_delays_s={
        "highway=stop": 2, "kerb=raised": 5, "barrier=cycle_barrier": 5, "highway=elevator": 45,
    },
    access_by_tag={**_RESTRICTED_FOR_ALL, "smoothness=impassable": "no"},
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
    barriers_passed={"*": True, **dict.fromkeys(WALLS, False)},
    is_vehicle=False,
    node_delays_s={"highway=elevator": 30},
    access_by_tag=_RESTRICTED_FOR_ALL,
    traffic=_each("trunk trunk_link primary primary_link secondary secondary_link", 1),
)  # fmt: skip

PROFILES = {profile.name: profile for profile in (CAR, BIKE, FOOT, TRUCK)}


def as_profile(profile: str | Profile) -> Profile:
    """The built-in profile of this name, or the `Profile` itself."""
    if isinstance(profile, Profile):
        return profile
    return PROFILES[one_of("profile", profile, PROFILES)]
