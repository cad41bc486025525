"""Notices about what a result's figures take for granted: speeds, ferries and the map's rim.

`timed_rule_check.py` has those about timed rules.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.engine import Engine
from routing.engine.network_view import NetworkView
from routing.languages import Sentence, translatable
from routing.network.local_time import TripTime, zones_with_other_clocks
from routing.network.model import Network
from routing.network.rim import rim_junctions
from routing.network.road_labels import road_label
from routing.profiles.road_flags import FERRY
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.support.sphere import E7

RIM = "what seems to be the edge of the map data"
"""What notices call the junctions of `rim_of`."""

_LEVEL_GROUND_NOTICE = Sentence(
    "Cycling times assume level ground wherever the map gives no incline. To count slopes, give "
    "heights (elevation, --elevation)."
)

_ASSUMED_SPEED_MESSAGE = translatable(
    "Times assume the {profile} profile's usual speeds where the lines give none."
)

_UNUSED_HOURS_NOTICE = Sentence(
    "No time was given, so these are the usual speeds, and not those by the hour. Give depart_at "
    "or arrive_by (--depart-at, --arrive-by)."
)

_OTHER_ZONES_MESSAGE = translatable(
    "All times, and the hours of all rules and speeds, go by the clocks of {zone}. Some of the "
    "roads lie where the clocks show another time ({others})."
)
_JUNCTIONS_ASKED_FOR_ZONE = 200

_rim_by_engine: WeakKeyDictionary[Engine, Array] = WeakKeyDictionary()


class LazyNotices:
    """Notices that take time to find. That is done once, when they are first read or pickled."""

    def __init__(self, find: Callable[[], list[str]] = list) -> None:
        self._find = find

    def __call__(self) -> list[str]:
        return self._notices.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyNotices, (self._notices.copy,)

    @cached_property
    def _notices(self) -> list[str]:
        notices = self._find()
        self._find = notices.copy  # This lets go of whatever the search needed.
        return notices


def is_by_bicycle(network: Network) -> bool:
    """Whether slopes would change the traveller's speed most, up and down."""
    about = network.about
    return about.is_from_osm and not about.has_motor and not about.is_on_foot


def speed_notices(view: NetworkView) -> list[str]:
    """What the speeds of a result with many trips take for granted."""
    notices = unused_hour_notices(view) + _guessed_speed_notices(view)
    if view.time and view.network.about.has_coordinates:
        points_e7 = view.network.junctions.points_e7
        step = max(1, len(points_e7) // _JUNCTIONS_ASKED_FOR_ZONE)
        notices += time_zone_notices(view.time, points_e7[::step] / E7)
    return notices


def time_zone_notices(time: TripTime, points_deg: Array) -> list[str]:
    """A map has one time zone. This tells if any of some rows of lat, lon lies in another."""
    if not (others := zones_with_other_clocks(time, points_deg)):
        return []
    return [Sentence(_OTHER_ZONES_MESSAGE, zone=str(time.zone), others=", ".join(others))]


def fixed_time_notices(context: QueryContext) -> list[str]:
    """For a result whose trips do not follow the clock, but keep the weights of the context."""
    if context.steady_s == np.inf:
        return unused_hour_notices(context.scenario.network_view)
    moment = "departure" if context.departure else "arrival"
    return [f"The speeds and the rules at the time of {moment} hold for the whole of every trip."]


def unused_hour_notices(view: NetworkView) -> list[str]:
    return [_UNUSED_HOURS_NOTICE] if view.has_unused_hours else []


def _guessed_speed_notices(view: NetworkView) -> list[str]:
    """Notices for lines without speeds, graph files without units, and cycling without heights."""
    if view.figure_notices:
        assert view.weights
        durations_s = view.weights.duration_s[view.network.edges.is_open]
        return graph_file_notices(view, has_durations=not np.isnan(durations_s).any())
    if view.feature_columns and view.feature_columns.features.has_assumed_speed.any():
        return assumed_speed_notices(view, np.flatnonzero(view.network.edges.is_open))
    if not is_by_bicycle(view.network) or len(view.network.shapes.heights_m):
        return []
    return level_edge_notices(view, np.flatnonzero(view.network.edges.is_open))


def graph_file_notices(view: NetworkView, *, has_durations: bool) -> list[str]:
    """What a graph file's figures are, unless the user's speeds or costs have replaced them."""
    is_replaced = {
        "durations": has_durations,
        "costs": bool(view.weights and view.weights.has_preferences),
    }
    notices = view.figure_notices or {}
    return [text for figure, text in notices.items() if not is_replaced.get(figure)]


def level_edge_notices(view: NetworkView, edges: Array) -> list[str]:
    """A notice for a bicycle's times on edges without heights, unless the user set their speeds."""
    is_assumed = _have_usual_speeds(view, edges)
    is_assumed &= view.network.edges.flags[edges >> 1] & FERRY == 0
    return [_LEVEL_GROUND_NOTICE] if is_assumed.any() else []


def assumed_speed_notices(view: NetworkView, edges: Array) -> list[str]:
    """A notice for times on GIS lines that came without a speed, and have not been given one."""
    assert view.feature_columns
    ways = view.network.edges.way[edges >> 1]
    is_assumed = view.feature_columns.have_assumed_speeds(ways, edges & 1)
    if (is_assumed & _have_usual_speeds(view, edges)).any():
        return [Sentence(_ASSUMED_SPEED_MESSAGE, profile=view.network.about.profile)]
    return []


def _have_usual_speeds(view: NetworkView, edges: Array) -> Array:
    """Whether each of these directed edges has the speed that it was loaded with."""
    assert view.weights
    usual_s = view.network.edges.duration_s[edges]
    return np.asarray(view.weights.duration_before_slowing_s[edges] == usual_s)


def ferry_notices(network: Network, edges: Array) -> list[str]:
    """A notice for each ferry among the directed edges of a route."""
    is_ferry = network.edges.flags.take(edges >> 1) & FERRY
    if not np.count_nonzero(is_ferry):
        return []
    names = dict.fromkeys(road_label(network, edge) for edge in edges[is_ferry > 0].tolist())
    return [
        Sentence(
            "The route takes a ferry or shuttle train ({names}). Timetables are not read, so the "
            "wait for it is an estimate, and so is its speed unless the map gives its duration.",
            names=", ".join(names),
        )
    ]


def rim_points(context: QueryContext) -> SnappedPoints | None:
    """The junctions of `rim_of` as the targets of a query, or None if there are none."""
    junctions = rim_of(context.scenario.engine)
    if not len(junctions):
        return None
    return SnappedPoints.of(context, context.scenario.network.junctions.points_e7[junctions] / E7)


def rim_of(engine: Engine) -> Array:
    """The junctions at which roads seem to leave the data."""
    if engine not in _rim_by_engine:
        _rim_by_engine[engine] = rim_junctions(engine.network)
    return _rim_by_engine[engine]
