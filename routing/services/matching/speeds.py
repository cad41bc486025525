"""Speeds for every edge, from the times of matched traces.

What is learnt is a factor: the time that vehicles took, divided by the time that the router
expects. It is found for all roads together, then for each class of road, then for ever smaller
squares of the map, and last for each edge. Each of these levels corrects the one before, as far as
its observations outweigh a prior.

The router's delays at turns stay as they are. Where vehicles lost less than those, an edge cannot
make up for it without an absurd speed. So each edge is held to what was seen on it, and all roads
together make up the rest.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.network.changes.edge_values import SPEED
from routing.network.model import Network
from routing.profiles.road_flags import FERRY
from routing.search.graph import INFINITY
from routing.services.export.edges import edge_table_index, speeds_kph
from routing.services.matching.edge_times import expected_progress
from routing.services.matching.routes import MatchedRoutes
from routing.support.arrays import Array, rows_of_items
from routing.support.sphere import DEGREE_M, E7

# A prior counts as this many seconds of travel that took just as long as expected.
_OVERALL_PRIOR_S, _CLASS_PRIOR_S, _SQUARE_PRIOR_S = 10, 300, 300
# An edge's prior counts as this many traversals of it.
_EDGE_PRIOR_TRAVERSALS = 2
_SQUARE_SIDES_M = 4000, 1000, 250

# A vehicle that is slower than this is standing. If it stands for long, it has parked.
_STANDING_MPS, _LONGEST_HOLD_UP_S = 1.0, 180

# Where the delays of turns account for all the time taken, the factor would otherwise fall to 0.
MIN_FACTOR = 0.25

# A step that took less than this share of the expected time has a wrong time or a wrong place.
_LEAST_SHARE_OF_EXPECTED = 0.2
# An edge may be this many times as fast as vehicles were seen on it, since they also took its turn.
_MAX_SPEED_OVER_SEEN = 1.2
# A jump of the fixes shows any speed. So as a multiple of its usual speed, an edge may exceed the
# median edge only by this factor. Above the top speed, only its usual speed is believed.
MAX_RATIO_OVER_MEDIAN, TOP_KPH = 1.5, 130.0
CRAWL_KPH = 3.0
_REFIT_COUNT = 5


class Passages(NamedTuple):
    """The open directed edges, and what each traversal of one took."""

    edges: Array
    is_ferry: Array
    """By row of `edges`. A ferry keeps to its timetable."""
    stretches: Array
    """By traversal, as is all that follows, its STRETCH record."""
    edge_row: Array
    elapsed_s: Array
    due_s: Array
    """What the router expects for the part of it that was observed in traffic."""
    observed_share: Array

    @classmethod
    def of(cls, matched: MatchedRoutes) -> "Passages":
        """Raises an `InputError` if there is nothing to learn from."""
        network, weights = matched.network_view.network, matched.weights
        edges = np.flatnonzero(weights.edge < INFINITY)
        if not np.isfinite(weights.duration_s[edges]).all():
            raise InputError(
                "This graph has no durations to correct.", "Give its edges a travel_time."
            )
        stretches = matched.stretches(matched.traversals)
        is_ferry = (network.edges.flags[edges >> 1] & FERRY) > 0
        edge_row = edges.searchsorted(stretches["edge"])
        elapsed_s, due_s = _elapsed_and_due_s(matched, stretches)
        observed_share = due_s / np.maximum(stretches["duration_s"], 1e-9)
        passages = cls(edges, is_ferry, stretches, edge_row, elapsed_s, due_s, observed_share)
        if not (due_s - passages.turn_s)[~is_ferry[edge_row]].any():
            raise InputError("There are no speeds to learn: no trace with times was matched.")
        return passages

    @property
    def turn_s(self) -> Array:
        """The part of `due_s` that is the delay of a turn, which new speeds do not change."""
        return np.asarray(self.observed_share * self.stretches["turn_s"])


def learn_speeds(matched: MatchedRoutes) -> pd.Series:
    """A speed in km/h for each open directed edge. See `Match.speeds_kph`."""
    network, passages = matched.network_view.network, Passages.of(matched)
    edges, is_ferry, stretches, edge_row, elapsed_s, due_s, observed_share = passages
    usual_s, turn_s = matched.weights.duration_s[edges], passages.turn_s

    def sum_by_edge(values: Array) -> Array:
        return np.where(is_ferry, 0, np.bincount(edge_row, values, len(edges)))

    # A vehicle that was quicker than expected is taken to have saved time at the turn too.
    turn_taken_s = turn_s * np.minimum(1, elapsed_s / np.maximum(due_s, 1e-9))
    taken_s, expected_s = sum_by_edge(elapsed_s - turn_taken_s), sum_by_edge(due_s - turn_s)
    factor = np.ones(len(edges))

    def correction(group: Array, prior_s: Array | float) -> Array:
        """What each edge's factor is multiplied by, given the number of its group at one level."""
        group_taken_s = np.bincount(group, taken_s) + prior_s
        group_expected_s = np.bincount(group, expected_s * factor) + prior_s
        return np.asarray((group_taken_s / group_expected_s).clip(MIN_FACTOR)[group])

    factor *= correction(np.zeros(len(edges), int), _OVERALL_PRIOR_S)
    factor *= correction(road_classes(network, edges), _CLASS_PRIOR_S)
    for square in squares(network, edges):
        factor *= correction(square, _SQUARE_PRIOR_S)
    edge_prior_s = _EDGE_PRIOR_TRAVERSALS * np.maximum(usual_s, 1e-3) * factor
    factor *= correction(np.arange(len(edges)), edge_prior_s)

    length_m = network.edges.length_m[edges]
    usual_kph = speeds_kph(length_m, usual_s).clip(max=SPEED.most)
    seen_m = sum_by_edge(observed_share * stretches["length_m"])
    fastest_kph = _fastest_kph(usual_kph, seen_m, sum_by_edge(elapsed_s))
    slowest_kph = np.minimum(CRAWL_KPH, usual_kph / 2)
    limits = [usual_kph / np.maximum(kph, 1e-9) for kph in (fastest_kph, slowest_kph)]
    total_taken_s = sum_by_edge(elapsed_s - turn_s).sum()
    for _ in range(_REFIT_COUNT):
        total_expected_s = (expected_s * factor.clip(*limits)).sum()
        ratio = (total_taken_s + _OVERALL_PRIOR_S) / (total_expected_s + _OVERALL_PRIOR_S)
        factor *= max(ratio, MIN_FACTOR)

    factor = np.where(is_ferry, 1, factor.clip(*limits))
    speeds = speeds_kph(length_m, usual_s * factor).clip(max=SPEED.most)
    return pd.Series(speeds, edge_table_index(matched.network_view, edges), name="speed_kph")


def _fastest_kph(usual_kph: Array, seen_m: Array, seen_s: Array) -> Array:
    """The most that is believable for each edge: its usual speed, or more if traces showed that."""
    is_seen = (seen_m > 0) & (seen_s > 0)
    if not is_seen.any():
        return usual_kph
    seen_ratio = 3.6 * seen_m / np.where(is_seen, seen_s * usual_kph, np.nan)
    largest_ratio = MAX_RATIO_OVER_MEDIAN * max(1.0, float(np.median(seen_ratio[is_seen])))
    ratio = np.fmin(_MAX_SPEED_OVER_SEEN * seen_ratio, largest_ratio)
    return np.asarray(np.maximum(usual_kph, np.minimum(ratio * usual_kph, TOP_KPH)))


def _elapsed_and_due_s(matched: MatchedRoutes, stretches: Array) -> tuple[Array, Array]:
    """For each traversal, the seconds that it took in traffic, and those that were expected."""
    timed = np.flatnonzero(~np.isnan(matched.fixes["time_s"]))
    if len(timed) < 2:
        return np.zeros(len(stretches)), np.zeros(len(stretches))
    progress_s = expected_progress(matched, stretches)
    fix_progress_s = np.maximum.accumulate(progress_s.at_fix[timed])
    # A step leads from one timed fix to the next.
    step_s = np.diff(matched.fixes["time_s"][timed])
    step_m = np.diff(matched.running_totals(stretches["length_m"]).at_fix[timed])
    is_traffic = _is_traffic(rows_of_items(matched.first_fix)[timed], step_s, step_m)
    due_step_s = np.diff(fix_progress_s)
    # Fixes that share a rounded time are kept, since a later step has all of their time.
    is_traffic &= (step_s == 0) | (step_s >= _LEAST_SHARE_OF_EXPECTED * due_step_s)

    def shared_among_traversals(value_by_step: Array) -> Array:
        totals = np.append(0, np.cumsum(np.where(is_traffic, value_by_step, 0)))
        return np.asarray(np.diff(np.interp(progress_s.before_traversal, fix_progress_s, totals)))

    return shared_among_traversals(step_s), shared_among_traversals(due_step_s)


def _is_traffic(fix_route: Array, step_s: Array, step_m: Array) -> Array:
    """For each step between fixes, whether the vehicle was moving or only briefly held up.

    A wait at either end of a route counts as endless, and so as parking.
    """
    is_between_routes = np.diff(fix_route) != 0
    is_standing = is_between_routes | (step_m < _STANDING_MPS * step_s)
    stop = np.cumsum(~is_standing)  # all steps of one stop get the same number
    standing_s = np.where(is_standing, step_s, 0)
    stop_s = np.bincount(stop, np.where(is_between_routes, np.inf, standing_s))
    stop_s[[0, -1]] = np.inf
    return np.asarray(~is_standing | (stop_s[stop] <= _LONGEST_HOLD_UP_S))


def road_classes(network: Network, edges: Array) -> Array:
    """By directed edge, a number for its class of road, whose name several texts may have."""
    ways = network.ways
    class_of_way = pd.factorize(np.array(ways.texts.take(ways.road_class), object))[0]
    return np.asarray(class_of_way[network.edges.way[edges >> 1]])


def squares(network: Network, edges: Array) -> list[Array]:
    """For each size of square, the number of the square in which each directed edge ends."""
    lat, lon = (network.junctions.points_e7[network.edges.head[edges]] / E7).T
    north_m, east_m = lat * DEGREE_M, lon * DEGREE_M * np.cos(np.radians(lat.mean()))
    squares_per_row = 2**20  # more than fit round the Earth
    return [
        pd.factorize(north_m // side_m * squares_per_row + east_m // side_m)[0]
        for side_m in _SQUARE_SIDES_M
    ]
