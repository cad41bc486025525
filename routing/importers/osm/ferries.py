"""Ferries: how long a crossing takes, the wait for it, and the ramps that lead to it."""

from collections.abc import Sequence

import numpy as np

from routing.importers.osm.reader import OsmRelation
from routing.network.model import Edges
from routing.profiles import tag_values
from routing.profiles.access import DESTINATION, OPEN
from routing.profiles.profile import MAX_SPEED_KPH, MIN_SPEED_KPH
from routing.profiles.road_flags import FERRY, FOR_CUSTOMERS
from routing.search.graph import components
from routing.support.arrays import Array, positions

# Without a `duration`, a short crossing has the profile's speed, and a long one that of a ship.
_SHORT_CROSSING_M, _LONG_CROSSING_M, _SEA_KPH = 2000, 30_000, 28
# A `duration` this long that implies a speed this low was meant as mm:ss, not as hh:mm.
_SUSPECT_DURATION_S, _SUSPECT_KPH = 3 * 3600, 1
_GUESSED_WAIT_RANGE_S = 60, 1800  # without an `interval`, one waits for half of the crossing
_MAX_WAIT_S = 3600  # whoever takes a rarer ferry knows its timetable


def set_ferry_speeds(
    way_ids: Array, way_rules: Array, lengths_m: Array, routes: Sequence[OsmRelation]
) -> Array:
    """Set the ferries' speeds in `way_rules`, and return the wait for boarding each way, in s.

    The arrays have a row for each way. The wait is 0 where there is no ferry.
    """
    ferries = np.flatnonzero(way_rules["flags"] & FERRY)
    crossing_m, duration_s, interval_s = (
        column[ferries] for column in _crossings(way_ids, way_rules, lengths_m, routes)
    )
    is_mistagged = (duration_s >= _SUSPECT_DURATION_S) & (
        3.6 * crossing_m < _SUSPECT_KPH * duration_s
    )
    duration_s[is_mistagged] /= 60

    profile_kph = way_rules["kph"][ferries].max(axis=1, initial=0)
    sea_share = np.interp(crossing_m, (_SHORT_CROSSING_M, _LONG_CROSSING_M), (0, 1))
    kph = profile_kph + sea_share * np.maximum(_SEA_KPH - profile_kph, 0)
    np.divide(3.6 * crossing_m, duration_s, out=kph, where=duration_s > 0)
    kph = kph.clip(MIN_SPEED_KPH, MAX_SPEED_KPH)
    way_rules["kph"][ferries] = np.where(way_rules["kph"][ferries] > 0, kph[:, None], 0)

    boarding_s = np.zeros(len(way_ids), np.float32)
    guessed_s = (3.6 * crossing_m / kph / 2).clip(*_GUESSED_WAIT_RANGE_S)
    boarding_s[ferries] = np.where(
        interval_s > 0, np.minimum(interval_s / 2, _MAX_WAIT_S), guessed_s
    )
    return boarding_s


def _crossings(
    way_ids: Array, way_rules: Array, lengths_m: Array, routes: Sequence[OsmRelation]
) -> tuple[Array, Array, Array]:
    """For each way: the length, tagged duration and tagged interval of the crossing it is part of.

    A way with its own `duration` is a whole crossing. Otherwise the ways of a route relation make
    one together. What is not tagged is 0.
    """
    is_ferry = way_rules["flags"] & FERRY > 0
    crossing_m = lengths_m.copy()
    duration_s, interval_s = way_rules["duration_s"].copy(), way_rules["interval_s"].copy()
    # Of several routes over one way the last counts. That is the shortest one with a duration, as
    # it is the likeliest to be non-stop.
    for route in sorted(routes, key=lambda route: ("duration" in route.tags, -len(route.members))):
        rows = positions(way_ids, np.unique(route.way_ids))
        is_whole = (rows >= 0).all()
        rows = rows[rows >= 0]
        rows = rows[is_ferry[rows]]
        untimed = rows[way_rules["duration_s"][rows] == 0]
        crossing_m[untimed] = lengths_m[rows].sum()
        # If the extract cuts the route, its duration would be spread over too short a distance.
        route_s = tag_values.duration_s(route.tags.get("duration", "")) if is_whole else None
        duration_s[untimed] = route_s or 0
        if route_interval_s := tag_values.duration_s(route.tags.get("interval", "")):
            interval_s[rows] = route_interval_s
    return crossing_m, duration_s, interval_s


def open_ferry_ramps(edges: Edges) -> None:
    """Open the roads for customers that lead to a ferry, since all who take it are customers."""
    ends, ferries = edges.head.reshape(-1, 2), np.flatnonzero(edges.flags & FERRY)
    for_customers = np.flatnonzero(edges.flags & FOR_CUSTOMERS)
    if len(ferries) and len(for_customers):
        component = components(ends.max() + 1, *ends[for_customers].T, connection="weak")
        ramps = for_customers[np.isin(component[ends[for_customers, 0]], component[ends[ferries]])]
        levels = edges.level.reshape(-1, 2)
        levels[ramps] = np.where(levels[ramps] == DESTINATION, OPEN, levels[ramps])
