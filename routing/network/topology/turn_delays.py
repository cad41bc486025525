"""The time that is lost at junctions, and the turns that their geometry rules out."""

from typing import NamedTuple

import numpy as np

from routing.network.model import Ways
from routing.network.shapes import departure_bearings_deg
from routing.network.topology.roads import Roads
from routing.profiles.profile import Profile
from routing.profiles.road_flags import FAST, FERRY, KEEPS_LEFT, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array, take_rows

DELAY_STEP_S = 1 / 8  # Delays are multiples of this, which is exact in binary and in milliseconds.
_HAIRPIN_SHARPNESS = 0.75  # That is a turn of 120 degrees.
_DISMOUNTING_S = 10
_ROUNDABOUT_RANK = 9  # It is above that of any road.

# A turn takes a share of the profile's `turn_delay_s`. That share is its sharpness times one of:
_ACROSS_TRAFFIC_FACTOR = np.float32(1.5)  # for a turn that crosses the oncoming lane
_WITH_TRAFFIC_FACTOR = np.float32(0.75)  # for a turn to the other side
# And these are added to it:
_PASSING_SHARE = np.float32(0.1)  # at any junction of streets, unless one comes by a fast road
_GIVING_WAY_SHARE = np.float32(0.5)  # for giving way to a greater road, or to a roundabout


class TurnGeometry(NamedTuple):
    """Where and how sharply some arcs turn. Each field is by arc."""

    edge_in: Array
    """The directed edge that it comes by, or NONE at a plain junction."""
    junction: Array
    edge_out: Array
    """The directed edge that it turns into."""
    sharpness: Array
    """It is 0 for straight on, a half for a right angle, and 1 for going back."""
    is_left: Array

    @classmethod
    def of(cls, roads: Roads, edge_in: Array, junction: Array, edge_out: Array) -> "TurnGeometry":
        bearings = np.radians(departure_bearings_deg(roads.shapes)).astype(np.float32)
        angle = bearings[edge_out] - bearings[edge_in ^ 1]  # It is measured from the way back.
        return cls(edge_in, junction, edge_out, (1 + np.cos(angle)) / 2, np.sin(angle) > 0)


def crosses_the_median(roads: Roads, geometry: TurnGeometry) -> Array:
    """By arc, whether it is a hairpin from one carriageway of a fast road to the other.

    Such a turn is only apparent, where a divided road merges into one line. At a crossroads with a
    slower road it may be real, and does not count.
    """
    edges, edge_in, edge_out = roads.edges, geometry.edge_in, geometry.edge_out
    is_fast = (edges.flags & FAST > 0).repeat(2)
    is_one_way = (edges.is_open[::2] != edges.is_open[1::2]).repeat(2)
    is_carriageway = is_fast & is_one_way
    is_merge = (np.bincount(edges.head, ~is_fast) == 0) | (np.bincount(edges.head) <= 3)
    is_hairpin = (geometry.sharpness > _HAIRPIN_SHARPNESS) & (edge_in != NONE)
    is_link = (edges.flags & LINK > 0).repeat(2)  # A ramp may well bend that sharply off its road.
    return np.asarray(
        is_hairpin
        & is_merge[geometry.junction]
        & is_carriageway[edge_in]
        & is_carriageway[edge_out]
        & (is_link[edge_in] == is_link[edge_out])
    )


def delays_s(roads: Roads, geometry: TurnGeometry, profile: Profile, has_signal: Array) -> Array:
    """By arc, the seconds that its turn takes. `has_signal` is by junction."""
    edges, edge_in, edge_out = roads.edges, geometry.edge_in, geometry.edge_out
    delay_s = _shares_of_turn_delay(roads, geometry, has_signal) * np.float32(profile.turn_delay_s)
    delay_s[edge_out == edge_in ^ 1] = profile.u_turn_delay_s
    delay_s[has_signal[geometry.junction]] += profile.signal_delay_s
    delay_s[edges.is_pushed[edge_out] & edges.is_pushed[edge_in]] = 0
    delay_s[edges.is_pushed[edge_out] & ~edges.is_pushed[edge_in]] += _DISMOUNTING_S
    boarding = _boarding_arcs(roads, geometry)
    delay_s[boarding] += roads.ways.traits["boarding_s"][edges.way[edge_out[boarding] >> 1]]
    delay_s[edge_in == NONE] = 0
    return np.asarray(np.rint(delay_s / DELAY_STEP_S) * np.float32(DELAY_STEP_S))


def _boarding_arcs(roads: Roads, geometry: TurnGeometry) -> Array:
    """The arcs onto a ferry: from a road, or on a quay from a ferry of another line."""
    edges, is_ferry = roads.edges, roads.edges.flags & FERRY > 0
    arcs = np.flatnonzero(is_ferry[geometry.edge_out >> 1])
    if not len(arcs):
        return arcs
    edge_in, edge_out = geometry.edge_in[arcs] >> 1, geometry.edge_out[arcs] >> 1
    is_quay = np.bincount(edges.head, ~is_ferry.repeat(2)) > 0
    is_boarding = ~is_ferry[edge_in]
    for row in np.flatnonzero(is_ferry[edge_in] & is_quay[geometry.junction[arcs]]):
        way_in, way_out = edges.way.item(edge_in[row]), edges.way.item(edge_out[row])
        is_boarding[row] = not _is_same_line(roads.ways, way_in, way_out)
    return np.asarray(arcs[is_boarding])


def _is_same_line(ways: Ways, first: int, second: int) -> bool:
    """Whether one stays aboard from one ferry way to the next, where the boat calls at a quay.

    Ways without a name are of one line if they look like the members of one route relation: they
    have the same wait, and neither has a `duration` of its own.
    """
    first_name, second_name = (ways.texts.at(ways.name.item(way)) for way in (first, second))
    if first == second or (first_name and second_name):
        return first_name == second_name
    tags, waits_s = ways.tags, ways.traits["boarding_s"]
    pairs = tags.pairs[tags.tag[take_rows(tags.first, np.array([first, second]))[1]]]
    has_duration = "duration" in tags.texts.take(pairs[:, 0])
    return bool(waits_s[first] == waits_s[second]) and not has_duration


def _shares_of_turn_delay(roads: Roads, geometry: TurnGeometry, has_signal: Array) -> Array:
    """By arc, how many times the profile's `turn_delay_s` it takes to turn and to give way."""
    edges, junction = roads.edges, geometry.junction
    flags_in, flags_out = edges.flags[geometry.edge_in >> 1], edges.flags[geometry.edge_out >> 1]
    is_across = geometry.is_left != (flags_in & KEEPS_LEFT > 0)
    share = geometry.sharpness * np.where(is_across, _ACROSS_TRAFFIC_FACTOR, _WITH_TRAFFIC_FACTOR)
    share[(np.bincount(edges.head) <= 2)[junction]] = 0  # With two roads, it is only a bend.

    way_rank = roads.ways.traits["rank"][edges.way]
    rank = np.where(edges.flags & ROUNDABOUT, np.int8(_ROUNDABOUT_RANK), way_rank).repeat(2)
    highest_rank = np.zeros(len(has_signal), np.int8)
    np.maximum.at(highest_rank, edges.head, rank)
    street_count = np.bincount(edges.head, (edges.flags & MINOR == 0).repeat(2))
    is_lesser_road = rank[geometry.edge_in] < highest_rank[junction]
    gives_way = is_lesser_road & (~has_signal & (street_count >= 2))[junction]
    passes_street = (street_count > 2)[junction] & (flags_in & FAST == 0)
    caution = _GIVING_WAY_SHARE * gives_way + _PASSING_SHARE * passes_street
    caution[(flags_in | flags_out) & MOTORWAY > 0] = 0
    return np.asarray(share + caution)
