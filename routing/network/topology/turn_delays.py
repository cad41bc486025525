"""The time that is lost at junctions."""

from typing import NamedTuple

import numpy as np

from routing.network.shapes import departure_bearings_deg
from routing.network.topology.roads import Roads
from routing.profiles.profile import Profile
from routing.profiles.way_rules import FAST, FERRY, KEEPS_LEFT, LINK, MINOR, MOTORWAY, ROUNDABOUT
from routing.search.graph import NONE
from routing.support.arrays import Array

_DELAY_GRAIN_S = 1 / 8  # exact both in binary and in milliseconds
_HAIRPIN = 0.75  # the sharpness of 120 degrees
_DISMOUNTING_S = 10

# As shares of the profile's `turn_delay_s`.
_ACROSS_TRAFFIC = 0.5  # more for a turn that crosses the oncoming lane, and less for the other
_PASSING = 0.1  # any junction with a street, for those who are not on a fast road
_GIVING_WAY = 0.5  # to a greater road, or a roundabout


class Corners(NamedTuple):
    """By arc."""

    entry: Array
    """The directed edge that it comes by, or NONE at a plain junction."""
    junction: Array
    edge: Array
    sharpness: Array
    """0 straight on, a half at a right angle, 1 going back."""
    is_left: Array

    @classmethod
    def of(cls, roads: Roads, entry: Array, junction: Array, edge: Array) -> "Corners":
        bearings = np.radians(departure_bearings_deg(roads.shapes)).astype(np.float32)
        angle = bearings[edge] - bearings[entry ^ 1]
        return cls(entry, junction, edge, (1 + np.cos(angle)) / 2, np.sin(angle) > 0)


def crosses_the_median(roads: Roads, corners: Corners) -> Array:
    """The hairpins from one carriageway of a fast road to the other, where nothing else joins."""
    edges, (entry, junction, edge, sharpness, _) = roads.edges, corners
    is_fast = (edges.flags & FAST > 0).repeat(2)
    is_carriageway = is_fast & (edges.is_open != edges.is_open.reshape(-1, 2)[:, ::-1].ravel())
    is_on_the_road = (np.bincount(edges.head, ~is_fast) == 0) | (np.bincount(edges.head) <= 3)
    is_hairpin = (sharpness > _HAIRPIN) & (entry != NONE) & is_on_the_road[junction]
    is_link = (edges.flags & LINK > 0).repeat(2)  # a ramp may well bend that sharply off its road
    return np.asarray(
        is_hairpin
        & is_carriageway[entry]
        & is_carriageway[edge]
        & (is_link[entry] == is_link[edge])
    )


def delays_s(roads: Roads, corners: Corners, profile: Profile, has_signal: Array) -> Array:
    edges, (entry, junction, edge, sharpness, is_left) = roads.edges, corners
    traits = roads.ways.traits
    flags_in, flags_out = edges.flags[entry >> 1], edges.flags[edge >> 1]
    is_across = is_left != (flags_in & KEEPS_LEFT > 0)
    share = sharpness * np.where(
        is_across, np.float32(1 + _ACROSS_TRAFFIC), np.float32(1 - _ACROSS_TRAFFIC / 2)
    )
    share *= (np.bincount(edges.head) > 2)[junction]

    rank = np.where(edges.flags & ROUNDABOUT, np.int8(9), traits["rank"][edges.way]).repeat(2)
    greatest = np.zeros(len(has_signal), np.int8)
    np.maximum.at(greatest, edges.head, rank)
    streets = np.bincount(edges.head, (edges.flags & MINOR == 0).repeat(2))
    gives_way = (
        (rank[entry] < greatest[junction]) & ~has_signal[junction] & (streets >= 2)[junction]
    )
    is_free = (flags_in | flags_out) & MOTORWAY > 0
    share += ~is_free * (
        np.float32(_GIVING_WAY) * gives_way
        + np.float32(_PASSING) * ((streets > 2)[junction] & (flags_in & FAST == 0))
    )

    delay_s = share * np.float32(profile.turn_delay_s)
    delay_s[edge == entry ^ 1] = profile.u_turn_delay_s
    delay_s[has_signal[junction]] += profile.signal_delay_s
    delay_s[edges.is_pushed[edge] & edges.is_pushed[entry]] = 0
    delay_s[edges.is_pushed[edge] & ~edges.is_pushed[entry]] += _DISMOUNTING_S
    boards = np.flatnonzero(flags_out & ~flags_in & FERRY)
    delay_s[boards] += traits["boarding_s"][edges.way[edge[boards] >> 1]]
    delay_s[entry == NONE] = 0
    return np.asarray(np.rint(delay_s / _DELAY_GRAIN_S) * np.float32(_DELAY_GRAIN_S))
