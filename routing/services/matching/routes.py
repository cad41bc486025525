"""The traversals that the kernels found, measured and cut into `Route`s."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from routing.engine.network_view import NetworkView
from routing.network.model import round_for_exact_sums
from routing.network.sections import NO_SECTIONS, shares_between
from routing.network.shapes import lines, stretches_of
from routing.network.spatial import SNAP
from routing.network.weights import Weights, durations_and_costs
from routing.search.graph import BANNED, NONE
from routing.services.matching.backtracking import ISOLATED, ROUTE_START, U_TURN
from routing.services.route.result import Route
from routing.support.arrays import Array, joined_ranges, offsets, rows_of_items
from routing.trips.leg import Leg

_U_TURN_NOTICE = "The trace turns back in the road."


class RunningTotals(NamedTuple):
    """How much of a measure, such as length, has added up since the start of the first route."""

    before_traversal: Array
    """The total before each traversal, and one more after the last."""
    at_fix: Array


class MatchedRoutes(NamedTuple):
    """All routes of a match, one after another in the same arrays."""

    network_view: NetworkView
    weights: Weights
    traversals: Array
    first_traversal: Array
    """Route i has the traversals from `first_traversal[i]` up to `first_traversal[i + 1]`."""
    fixes: Array
    """The FIX records that lie on a route, in the order of travel."""
    placements: Array
    """A PLACEMENT for each of `fixes`."""
    first_fix: Array
    """Like `first_traversal`, for `fixes` and `placements`."""

    @classmethod
    def of(
        cls,
        network_view: NetworkView,
        weights: Weights,
        traversals: Array,
        fixes: Array,
        placements: Array,
    ) -> "MatchedRoutes":
        """The routes in the kernels' output, without the traversals of no length at their ends.

        A route that has no length at all is dropped, and its fixes are marked as ISOLATED in the
        caller's `placements`.
        """
        # Find each route's first and last traversal that has a length, and renumber those routes.
        old_route = np.cumsum(traversals["arc"] == ROUTE_START) - 1
        moving = np.flatnonzero(traversals["start"] < traversals["end"])
        first = moving[np.diff(old_route[moving], prepend=NONE) != 0]
        last = moving[np.diff(old_route[moving], append=NONE) != 0]
        new_route = np.full(len(old_route), NONE)
        new_route[old_route[first]] = np.arange(len(first))

        matched = np.flatnonzero(placements["traversal"] >= 0)
        fix_route = new_route[old_route[placements["traversal"][matched]]]
        placements["traversal"][matched[fix_route == NONE]] = ISOLATED
        matched, fix_route = matched[fix_route != NONE], fix_route[fix_route != NONE]

        # A fix on a traversal that is dropped moves to the end of the nearest one that stays.
        placements, first_traversal = placements.take(matched), offsets(last - first + 1)
        traversal = placements["traversal"].clip(first[fix_route], last[fix_route])
        is_early, is_late = placements["traversal"] < traversal, placements["traversal"] > traversal
        placements["fraction"][is_early] = traversals["start"][traversal[is_early]]
        placements["fraction"][is_late] = traversals["end"][traversal[is_late]]
        placements["traversal"] = traversal - first[fix_route] + first_traversal[fix_route]
        traversals = traversals.take(joined_ranges(first, last - first + 1))
        traversals["arc"][first_traversal[:-1]] = ROUTE_START
        first_fix = offsets(np.bincount(fix_route, minlength=len(first)))
        fixes = fixes.take(matched)
        return cls(network_view, weights, traversals, first_traversal, fixes, placements, first_fix)

    def stretches(self, traversals: Array) -> Array:
        """A STRETCH record for each traversal, with the router's duration and cost for it."""
        network, weights = self.network_view.network, self.weights
        edge, share = traversals["edge"], traversals["end"] - traversals["start"]
        stretches = stretches_of(edge, traversals["start"], traversals["end"])
        stretches["turn_s"] = _of_turn_into(traversals, network.turns.arc_delay_s)
        stretches["length_m"] = round_for_exact_sums(share * network.edges.length_m[edge])
        moving_s, stretches["cost"] = durations_and_costs(weights, stretches)
        stretches["duration_s"] = moving_s + stretches["turn_s"]
        return stretches

    def running_totals(
        self, along: Array, at_entry: Array | float = 0, sections: Array = NO_SECTIONS
    ) -> RunningTotals:
        """Add up a measure over all routes.

        Each traversal has `at_entry` of it where it starts, and `along` spread over its length.
        For a duration, `sections` are those of the weights.
        """
        traversals, fix_traversal = self.traversals, self.placements["traversal"]
        edge, start = traversals["edge"][fix_traversal], traversals["start"][fix_traversal]
        done, extent = (
            shares_between(sections, "duration", edge, start, end)
            for end in (self.placements["fraction"], traversals["end"][fix_traversal])
        )
        share_done = done / np.where(extent > 0, extent, 1)
        before = np.append(0, np.cumsum(along + at_entry))
        at_fix = (before[:-1] + at_entry)[fix_traversal] + share_done * along[fix_traversal]
        return RunningTotals(before, at_fix)

    def routes_through(self, stops: Array, first_stop: Array) -> list[Route]:
        """The routes, with a waypoint at each of `stops`, which are indexes of `fixes`.

        Route i has the stops from `first_stop[i]` up to `first_stop[i + 1]`.
        """
        if not len(stops):
            return []
        starts_leg = np.ones(len(stops), bool)
        starts_leg[first_stop[1:] - 1] = False
        origins = np.flatnonzero(starts_leg)
        legs, has_u_turn = self._legs(
            self.placements[stops[origins]], self.placements[stops[origins + 1]]
        )
        snaps, routes = self._snaps(stops), []
        points = list(zip(snaps["lat"].tolist(), snaps["lon"].tolist(), strict=True))
        for index, (start, end) in enumerate(pairwise(first_stop.tolist())):
            route_legs = slice(start - index, end - index - 1)  # one fewer than its stops
            notices = (_U_TURN_NOTICE,) if any(has_u_turn[route_legs]) else ()
            route_points, snap_bytes = points[start:end], snaps[start:end].tobytes()
            routes.append(
                Route(
                    self.network_view,
                    "match",
                    False,
                    route_points,
                    snap_bytes,
                    legs[route_legs],
                    notices,
                )
            )
        return routes

    def _legs(self, origins: Array, targets: Array) -> tuple[list[Leg], Sequence[bool]]:
        """The leg between each pair of placements, and whether each has a U-turn."""
        traversals, first = self._traversals_between(origins, targets)
        weights, stretches, leg = self.weights, self.stretches(traversals), rows_of_items(first)
        leg_starts = first[:-1]
        # A turn that a timed rule bans was made all the same, so it counts as a restricted one.
        penalties = _of_turn_into(traversals, weights.access.penalties).astype(np.int64)
        penalties[penalties == BANNED] = 1
        weight = durations_and_costs(weights, stretches)[1] * weights.per_cost
        weight += penalties * float(weights.penalty)
        if weights.unit == "s":
            weight += stretches["turn_s"] * weights.per_cost

        # Within a leg, a stretch starts at the point where the one before ends. Keep that once.
        points, first_point = lines(self.network_view.network.shapes, stretches)
        is_kept = np.ones(len(points), bool)
        is_kept[first_point[:-1]] = False
        is_kept[first_point[leg_starts]] = True
        points = points.compress(is_kept, axis=0)
        stretch_point = first_point[:-1] - np.arange(len(stretches)) + leg
        first_leg_point = [*stretch_point[leg_starts].tolist(), len(points)]
        stretches["point"] = stretch_point - stretch_point[leg_starts][leg]

        def sum_by_leg(values: Array) -> list[Any]:
            return np.add.reduceat(values, leg_starts).tolist()  # type: ignore[no-any-return]

        # There may be a leg for every fix, so they are made by position, which is the quickest way.
        walked_m, search_counts, search_time_s, trace = 0.0, (0,) * 6, 0.0, None
        legs = [
            Leg._make(
                (leg_weight, distance_m, duration_s, penalty_count, walked_m, end - start,
                 end_point - start_point, *search_counts, stretches[start:end].tobytes(),
                 points[start_point:end_point], search_time_s, trace)
            )
            for leg_weight, distance_m, duration_s, penalty_count, (start, end),
                (start_point, end_point) in zip(
                sum_by_leg(np.rint(weight).astype(np.int64)),
                sum_by_leg(stretches["length_m"]),
                sum_by_leg(stretches["duration_s"]),
                sum_by_leg(penalties),
                pairwise(first.tolist()),
                pairwise(first_leg_point),
                strict=True,
            )
        ]  # fmt: skip
        return legs, np.logical_or.reduceat(traversals["arc"] == U_TURN, leg_starts).tolist()

    def _traversals_between(self, origins: Array, targets: Array) -> tuple[Array, Array]:
        """The traversals between each pair of placements, and the offsets that part the pairs."""
        low, high = origins["traversal"], targets["traversal"]
        # A placement on a junction would leave the traversal on its other side with no length.
        skips_first = (origins["fraction"] == self.traversals["end"][low]) & (low < high)
        low = np.where(skips_first, low + 1, low)
        skips_last = (targets["fraction"] == self.traversals["start"][high]) & (low < high)
        high = np.where(skips_last, high - 1, high)
        traversals = self.traversals.take(joined_ranges(low, high - low + 1))
        first = offsets(high - low + 1)

        # Shorten the outer traversals. The turn into one belongs to the leg that travels its start.
        starts, ends = first[:-1][~skips_first], first[1:][~skips_last] - 1
        start_fractions = origins["fraction"][~skips_first]
        traversals["arc"][starts[start_fractions > traversals["start"][starts]]] = ROUTE_START
        traversals["start"][starts] = start_fractions
        traversals["end"][ends] = targets["fraction"][~skips_last]
        traversals["arc"][ends[traversals["start"][ends] == traversals["end"][ends]]] = ROUTE_START
        return traversals, first

    def _snaps(self, stops: Array) -> Array:
        """The placements of some fixes as SNAP records, whose edges are undirected."""
        placements, snaps = self.placements[stops], np.zeros(len(stops), SNAP)
        edge, fraction = self.traversals["edge"][placements["traversal"]], placements["fraction"]
        snaps["lat"], snaps["lon"] = self.fixes["lat"][stops], self.fixes["lon"][stops]
        snaps["road_lat"], snaps["road_lon"] = placements["lat"], placements["lon"]
        snaps["edge"], snaps["fraction"] = edge >> 1, np.where(edge & 1, 1 - fraction, fraction)
        # An edge starts at the head of its opposite.
        junction = self.network_view.network.edges.head[np.where(fraction == 0, edge ^ 1, edge)]
        snaps["junction"] = np.where((fraction == 0) | (fraction == 1), junction, NONE)
        snaps["distance_m"] = placements["distance_m"]
        return snaps


def _of_turn_into(traversals: Array, value_by_arc: Array) -> Array:
    """For each traversal, the value of the arc that leads into it, or 0 if none does."""
    values, has_arc = np.zeros(len(traversals), value_by_arc.dtype), traversals["arc"] >= 0
    values[has_arc] = value_by_arc[traversals["arc"][has_arc]]
    return values
