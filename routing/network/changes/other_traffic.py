"""Whether a table of speeds is a cyclist's or a walker's, or that of the other traffic.

A car's table fits a bicycle's roads too. Taken as it stands, it would make the bicycle as fast as
the car. So the speeds of other traffic can only slow a cyclist or a walker.

The first of these rules that applies says whose speeds they are:

1. A number, an array or a mapping is the traveller's.
2. A table with a column `profile` belongs to that profile.
3. Speeds that were computed from a router's `edges` belong to that router's profile, unless the
   user typed one believable number for all rows.
4. One typed number for all rows is the traveller's.
5. Speeds that equal those which the roads' tags give a faster vehicle belong to that vehicle.
6. Speeds that are much too high for the traveller, and mostly on roads for cars, are refused.
7. Any others are the traveller's.
"""

from typing import Any

import numpy as np

from routing.errors import InputError, one_of
from routing.network.changes.columns import normalized_column_name
from routing.network.changes.edge_values import EdgeValues
from routing.network.changes.selection import describe_rows
from routing.network.model import Network, NetworkInfo
from routing.profiles.profile import BIKE, CAR, FOOT, TRUCK, Profile
from routing.profiles.way_rules import process_way
from routing.support.arrays import Array

PROFILE_KEY = "profile"
"""The column, or the key in a table's `attrs`, that says whose speeds the table has."""

_MAX_SAMPLE = 300
# On a straight road without delays, a profile drives at exactly the speed that the tags give it.
_SAME_SPEED_TOLERANCE = 0.005
# One who is this many times as fast as the profile at its best is probably in another vehicle.
_MOST_TIMES_USUAL_SPEED = 1.5
_TELLING_SHARE = 0.2  # So many of the rows must show a sign for it to count for the whole table.


def kind_of_traffic(about: NetworkInfo) -> str:
    """The built-in profile whose speeds are like this network's: "car", "bike" or "foot"."""
    return CAR.name if about.has_motor else FOOT.name if about.is_on_foot else BIKE.name


def is_for_other_traffic(network: Network, table: Any, speeds: EdgeValues) -> bool:
    """Whether these speeds, which were read from `table`, are not the traveller's own.

    Raises:
        InputError: They are too high for the traveller, and nothing tells whose they are.
    """
    about = network.about
    if about.has_motor or not about.settings or not hasattr(table, "attrs"):
        return False
    traveller, kph = kind_of_traffic(about), speeds.by_row
    if stated := _stated_profiles(table, about):
        return not stated <= {traveller, about.profile.lower()}
    if not len(speeds.edge_parts.edges) or table.attrs.get(PROFILE_KEY) == traveller:
        return False
    most_kph = _MOST_TIMES_USUAL_SPEED * max(about.settings["speeds_kph"].values())
    is_too_fast = kph > most_kph
    is_one_typed_number = (kph == np.round(kph[0], 1)).all()
    if PROFILE_KEY in table.attrs:
        return bool(is_too_fast.any() or not is_one_typed_number)
    if is_one_typed_number:
        return False

    parts = speeds.edge_parts
    sample = parts.take(np.arange(0, len(parts.edges), 1 + len(parts.edges) // _MAX_SAMPLE))
    for profile in (CAR, TRUCK, BIKE) if about.is_on_foot else (CAR, TRUCK):
        tagged_kph = _tagged_speeds_kph(network, sample.edges, profile).max(axis=1)
        is_same = np.isclose(kph[sample.rows], tagged_kph, rtol=_SAME_SPEED_TOLERANCE)
        if (is_same & (tagged_kph > 0)).mean() > _TELLING_SHARE:
            return True
    if is_too_fast.mean() <= _TELLING_SHARE:
        return False
    # Nobody has a car's speeds for footways, unless a shape happens to cover those.
    is_closed_to_cars = ~_tagged_speeds_kph(network, sample.edges, CAR).any(axis=1)
    if about.has_tags and not speeds.has_shapes and is_closed_to_cars.mean() > _TELLING_SHARE:
        return False
    raise InputError(
        f"The rows {describe_rows(speeds.labels, is_too_fast)} of speed_kph are above "
        f"{most_kph:g} km/h, so they may be the speeds of cars, and not of {about.profile}.",
        f"Give a table with a column {PROFILE_KEY}: {traveller} to take them as they stand, or "
        "car to be slowed by them where they are lower.",
    )


def _stated_profiles(table: Any, about: NetworkInfo) -> set[str]:
    """The names in a table's column of profiles, if it has one."""
    choices = list(
        dict.fromkeys([CAR.name, TRUCK.name, BIKE.name, FOOT.name, about.profile.lower()])
    )
    return {
        one_of(f"{PROFILE_KEY} of speed_kph", name, choices)
        for column in getattr(table, "columns", ())
        if normalized_column_name(column) == PROFILE_KEY
        for name in table[column].dropna().unique()
        if name != ""
    }


def _tagged_speeds_kph(network: Network, directed: Array, profile: Profile) -> Array:
    """By edge, the speeds that its way's tags give a profile, forward and backward."""
    tags, speeds_kph = network.ways.tags, []
    for way in network.edges.way[directed >> 1].tolist():
        keys, values = tags.pairs[tags.tag[tags.first[way] : tags.first[way + 1]]].T
        way_tags = dict(zip(tags.texts.take(keys), tags.texts.take(values), strict=True))
        speeds_kph.append(process_way(profile, way_tags).speeds_kph)
    return np.array(speeds_kph, float)
