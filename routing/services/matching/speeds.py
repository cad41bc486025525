"""Speeds for every edge, from the times of matched traces.

What is learnt is a factor: the time that vehicles took over the time that the router expects. It
is found for all roads, then for each class, then for ever smaller squares of the map, and last for
each edge. Each level corrects the one before as far as its observations outweigh a prior.
"""

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.network.changes.edge_values import SPEED
from routing.network.changes.selection import EDGE_INDEX
from routing.network.model import Network
from routing.profiles.road_flags import FERRY
from routing.search.graph import INFINITY
from routing.services.export.edges import speeds_kph
from routing.services.matching.journeys import Journeys
from routing.services.matching.timing import usual_progress
from routing.support.arrays import Array, rows_of_items
from routing.support.sphere import DEGREE_M, E7

# A prior counts as this many seconds of travel that was just as expected.
_OVERALL_PRIOR_S, _CLASS_PRIOR_S, _SQUARE_PRIOR_S = 10, 300, 300
_EDGE_PRIOR_PASSAGES = 2
_SQUARES_M = 4000, 1000, 250

_STANDING_MPS = 1.0
_LONGEST_HOLD_UP_S = 180  # standing for longer is parking, and not traffic
_LEAST_FACTOR = 0.25  # for roads where the turns alone are expected to take all the time


def learn_speeds(journeys: Journeys) -> pd.Series:
    """See `Match.speeds_kph`."""
    network, weights = journeys.network_view.network, journeys.weights
    edges = np.flatnonzero(weights.edge < INFINITY)
    usual_s = weights.duration_s[edges]
    if not np.isfinite(usual_s).all():
        raise InputError("This graph has no durations to correct. Give its edges a travel_time.")
    stretches = journeys.stretches(journeys.passages)
    taken_s, expected_s = _observations(journeys, stretches)
    is_ferry = network.edges.flags[edges >> 1] & FERRY > 0  # which keeps to its timetable
    row = edges.searchsorted(stretches["edge"])
    taken_s, expected_s = (
        np.bincount(row, own, len(edges)) * ~is_ferry for own in (taken_s, expected_s)
    )
    if not expected_s.any():
        raise InputError("There are no speeds to learn: no trace with times was matched.")

    factor = np.ones(len(edges))
    for group, prior_s in _levels(network, edges, usual_s):
        taken, expected = np.bincount(group, taken_s), np.bincount(group, expected_s * factor)
        prior = prior_s * factor if np.ndim(prior_s) else prior_s
        factor *= ((taken + prior) / (expected + prior)).clip(_LEAST_FACTOR)[group]
    factor = np.where(is_ferry, 1, factor.clip(_LEAST_FACTOR))
    speeds = speeds_kph(network.edges.length_m[edges], usual_s * factor).clip(max=SPEED.most)
    return pd.Series(speeds, pd.Index(edges, np.int64, name=EDGE_INDEX), name="speed_kph")


def _observations(journeys: Journeys, stretches: Array) -> tuple[Array, Array]:
    """By passage: the seconds taken and those expected, in moving traffic and without turns.

    New speeds leave the delays of turns as they are, so those must not be learnt again.
    """
    timed = np.flatnonzero(~np.isnan(journeys.fixes["time_s"]))
    if len(timed) < 2:
        return np.zeros(len(stretches)), np.zeros(len(stretches))
    before_s, usual_s = usual_progress(journeys, stretches)
    usual_s = np.maximum.accumulate(usual_s[timed])
    step_s = np.diff(journeys.fixes["time_s"][timed])
    step_m = np.diff(journeys.progress(stretches["length_m"])[1][timed])
    counts = _is_traffic(rows_of_items(journeys.first_fix)[timed], step_s, step_m)

    def by_passage(steps: Array) -> Array:
        so_far = np.append(0, np.cumsum(steps * counts))
        return np.asarray(np.diff(np.interp(before_s, usual_s, so_far)))

    taken_s, seen_s = by_passage(step_s), by_passage(np.diff(usual_s))
    turn_s = seen_s * stretches["turn_s"] / np.maximum(stretches["duration_s"], 1e-9)
    return taken_s - turn_s, seen_s - turn_s


def _is_traffic(route: Array, step_s: Array, step_m: Array) -> Array:
    """By step between fixes: whether it is within a route, and no wait at its ends or long stop."""
    is_within = np.diff(route) == 0
    is_standing = ~is_within | (step_m < _STANDING_MPS * step_s)
    stop = np.cumsum(~is_standing)  # the same for all steps of one stop
    stop_s = np.bincount(stop, np.where(is_within, step_s, np.inf) * is_standing)
    stop_s[[0, -1]] = np.inf
    return np.asarray(~is_standing | (stop_s[stop] <= _LONGEST_HOLD_UP_S))


def _levels(network: Network, edges: Array, usual_s: Array) -> list[tuple[Array, Array | float]]:
    """For each level, the group of every edge and the seconds that its prior counts for."""
    road_class = network.ways.road_class[network.edges.way[edges >> 1]]
    points_deg = network.junctions.points_e7[network.edges.head[edges]] / E7
    north_m = points_deg[:, 0] * DEGREE_M
    east_m = points_deg[:, 1] * DEGREE_M * np.cos(np.radians(points_deg[:, 0].mean()))
    squares = (north_m // side_m * 2**20 + east_m // side_m for side_m in _SQUARES_M)
    return [
        (np.zeros(len(edges), int), _OVERALL_PRIOR_S),
        (pd.factorize(road_class)[0], _CLASS_PRIOR_S),
        *((pd.factorize(square)[0], _SQUARE_PRIOR_S) for square in squares),
        (np.arange(len(edges)), _EDGE_PRIOR_PASSAGES * np.maximum(usual_s, 1e-3)),
    ]
