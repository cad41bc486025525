"""Ferries: how long a crossing takes, the wait for it, and the ramps that lead to it."""

from collections.abc import Sequence

import numpy as np

from routing.importers.osm.reader import Relation
from routing.network.model import Edges
from routing.profiles import tag_values
from routing.profiles.access import DESTINATION, OPEN
from routing.profiles.profile import MAX_SPEED_KPH, MIN_SPEED_KPH
from routing.profiles.way_rules import FERRY, FOR_CUSTOMERS
from routing.search.graph import components
from routing.support.arrays import Array, positions

# A river ferry has the profile's speed, and one that goes to sea is quicker.
_SHORT_M, _LONG_M, _SEA_KPH = 2000, 30_000, 28
_LONG_S, _DRIFTING_KPH = 3 * 3600, 1
_WAITS_S = 60, 1800  # without an `interval`, half the crossing, but between these
_LONGEST_WAIT_S = 3600  # whoever takes a rarer ferry knows its timetable


def time_crossings(
    way_ids: Array, rules: Array, lengths_m: Array, routes: Sequence[Relation]
) -> Array:
    """Set the ferries' speeds in `rules`. Returns each way's waiting time.

    A crossing is a way with a `duration`, or else the ways of a route relation together.
    """
    is_ferry = rules["flags"] & FERRY > 0
    crossing_m = lengths_m.copy()
    duration_s, interval_s = rules["duration_s"].copy(), rules["interval_s"].copy()
    # The shortest route that holds a way has the last word, as the likeliest to be non-stop.
    for route in sorted(routes, key=lambda route: ("duration" in route.tags, -len(route.members))):
        rows = positions(way_ids, np.unique(route.way_ids))
        is_whole, rows = (rows >= 0).all(), rows[rows >= 0]
        rows = rows[is_ferry[rows]]
        whole_m, untimed = lengths_m[rows].sum(), rows[rules["duration_s"][rows] == 0]
        crossing_m[untimed] = whole_m
        # In an extract that cuts it, the duration would be spread over too short a way.
        duration_s[untimed] = is_whole * (
            tag_values.duration_s(route.tags.get("duration", "")) or 0
        )
        if tagged_s := tag_values.duration_s(route.tags.get("interval", "")):
            interval_s[rows] = tagged_s

    rows = np.flatnonzero(is_ferry)
    crossing_m, duration_s, interval_s = crossing_m[rows], duration_s[rows], interval_s[rows]
    # A short crossing that seems to take hours was tagged as mm:ss, not hh:mm.
    duration_s[(duration_s >= _LONG_S) & (3.6 * crossing_m < _DRIFTING_KPH * duration_s)] /= 60
    usual_kph = rules["kph"][rows].max(axis=1, initial=0)
    seagoing = np.interp(crossing_m, (_SHORT_M, _LONG_M), (0, 1))
    kph = usual_kph + seagoing * np.maximum(_SEA_KPH - usual_kph, 0)
    np.divide(3.6 * crossing_m, duration_s, out=kph, where=duration_s > 0)
    kph = kph.clip(MIN_SPEED_KPH, MAX_SPEED_KPH)
    rules["kph"][rows] = np.where(rules["kph"][rows] > 0, kph[:, None], 0)
    boarding_s = np.zeros(len(way_ids), np.float32)
    guessed_s = (3.6 * crossing_m / kph / 2).clip(*_WAITS_S)
    boarding_s[rows] = np.where(
        interval_s > 0, np.minimum(interval_s / 2, _LONGEST_WAIT_S), guessed_s
    )
    return boarding_s


def open_ramps(edges: Edges) -> None:
    """Whoever takes a ferry is its customer, so the customers' roads that lead to one are open."""
    ends, ferries = edges.head.reshape(-1, 2), np.flatnonzero(edges.flags & FERRY)
    ramps = np.flatnonzero(edges.flags & FOR_CUSTOMERS)
    if len(ferries) and len(ramps):
        yard = components(ends.max() + 1, *ends[ramps].T, connection="weak")
        ramps = ramps[np.isin(yard[ends[ramps, 0]], yard[ends[ferries]])]
        levels = edges.level.reshape(-1, 2)
        levels[ramps] = np.where(levels[ramps] == DESTINATION, OPEN, levels[ramps])
