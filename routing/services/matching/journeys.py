"""What the kernels found, measured and cut into `Route`s."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from routing.engine.network_view import NetworkView
from routing.network.model import BANNED, round_for_exact_sums
from routing.network.shapes import lines, stretches_of
from routing.network.spatial import SNAP
from routing.network.weights import Weights
from routing.search.graph import NONE
from routing.services.matching.paths import STARTS, TURNS_BACK
from routing.services.route.result import Route
from routing.support.arrays import Array, joined_ranges, offsets, rows_of_items
from routing.trips.leg import Leg

ALONE = -3
"""Beside `paths.OUTLIER` and `OFF_ROAD`: the spot of a fix whose route would have no length."""

_TURNED = "The trace turns back in the road."


class Journeys(NamedTuple):
    """All routes of a match, end to end."""

    network_view: NetworkView
    weights: Weights
    passages: Array
    first_passage: Array
    """By route."""
    fixes: Array
    """Those that are on a route, in order."""
    spots: Array
    first_fix: Array
    """By route."""

    @classmethod
    def of(
        cls,
        network_view: NetworkView,
        weights: Weights,
        passages: Array,
        fixes: Array,
        spots: Array,
    ) -> "Journeys":
        """Without the passages of no length at each route's ends. This marks spots as ALONE."""
        route = np.cumsum(passages["arc"] == STARTS) - 1
        moves = np.flatnonzero(passages["start"] < passages["end"])
        first = moves[np.diff(route[moves], prepend=NONE) != 0]
        last = moves[np.diff(route[moves], append=NONE) != 0]
        number = np.full(len(route), NONE)
        number[route[first]] = np.arange(len(first))

        placed = np.flatnonzero(spots["passage"] >= 0)
        own = number[route[spots["passage"][placed]]]
        spots["passage"][placed[own == NONE]] = ALONE
        placed, own = placed[own != NONE], own[own != NONE]

        kept, first_kept = spots.take(placed), offsets(last - first + 1)
        passage = kept["passage"].clip(first[own], last[own])
        is_early, is_late = kept["passage"] < passage, kept["passage"] > passage
        kept["fraction"][is_early] = passages["start"][passage[is_early]]
        kept["fraction"][is_late] = passages["end"][passage[is_late]]
        kept["passage"] = passage - first[own] + first_kept[own]
        passages = passages.take(joined_ranges(first, last - first + 1))
        passages["arc"][first_kept[:-1]] = STARTS
        first_fix = offsets(np.bincount(own, minlength=len(first)))
        return cls(network_view, weights, passages, first_kept, fixes.take(placed), kept, first_fix)

    def stretches(self, passages: Array) -> Array:
        """With the router's own durations and costs."""
        network, weights = self.network_view.network, self.weights
        edge, share = passages["edge"], passages["end"] - passages["start"]
        stretches = stretches_of(edge, passages["start"], passages["end"])
        stretches["turn_s"] = _by_arc(network.turns.arc_delay_s, passages)
        stretches["length_m"] = round_for_exact_sums(share * network.edges.length_m[edge])
        stretches["duration_s"] = (
            round_for_exact_sums(share * weights.duration_s[edge]) + stretches["turn_s"]
        )
        stretches["cost"] = share * weights.edge[edge] / weights.per_cost
        return stretches

    def progress(self, along: Array, at_entry: Array | float = 0) -> tuple[Array, Array]:
        """How much of a measure has added up before each passage and at the end; and at each fix.

        A passage has `at_entry` of it where it starts, and `along` spread over its length.
        """
        passages, own = self.passages, self.spots["passage"]
        start, share = passages["start"][own], (passages["end"] - passages["start"])[own]
        done = (self.spots["fraction"] - start) / np.where(share > 0, share, 1)
        before = np.append(0, np.cumsum(along + at_entry))
        return before, (before[:-1] + at_entry)[own] + done * along[own]

    def routes_through(self, stops: Array, first_stop: Array) -> list[Route]:
        """For each run of `stops`, which are fixes of one route, that route with a leg to each."""
        if not len(stops):
            return []
        is_origin = np.ones(len(stops), bool)
        is_origin[first_stop[1:] - 1] = False
        origins = np.flatnonzero(is_origin)
        legs, turns_back = self._legs(self.spots[stops[origins]], self.spots[stops[origins + 1]])
        snaps, routes = self._snaps(stops), []
        places = list(zip(snaps["lat"].tolist(), snaps["lon"].tolist(), strict=True))
        for index, (start, end) in enumerate(pairwise(first_stop.tolist())):
            own = slice(start - index, end - index - 1)
            notices = (_TURNED,) if any(turns_back[own]) else ()
            stopped = places[start:end], snaps[start:end].tobytes()
            routes.append(Route(self.network_view, "match", False, *stopped, legs[own], notices))
        return routes

    def _legs(self, origins: Array, targets: Array) -> tuple[list[Leg], Sequence[bool]]:
        """The legs between pairs of spots, and whether each has a U-turn."""
        passages, first = self._cut(origins, targets)
        weights, stretches, leg = self.weights, self.stretches(passages), rows_of_items(first)
        # What is banned for now was driven all the same, like a road that is restricted.
        penalties = _by_arc(weights.access.penalties, passages).astype(np.int64)
        penalties[penalties == BANNED] = 1
        weight = (passages["end"] - passages["start"]) * weights.edge[passages["edge"]]
        weight += penalties * float(weights.penalty)
        weight += stretches["turn_s"] * weights.per_cost * (weights.unit == "s")

        # Within a leg, a stretch starts at the point where the one before it ends.
        points, first_point = lines(self.network_view.network.shapes, stretches)
        is_kept = np.ones(len(points), bool)
        is_kept[first_point[:-1]] = False
        is_kept[first_point[first[:-1]]] = True
        row = first_point[:-1] - np.arange(len(stretches)) + leg
        points = points.compress(is_kept, axis=0)
        rows = [*row[first[:-1]].tolist(), len(points)]
        stretches["point"] = row - row[first[:-1]][leg]

        summed = np.rint(weight).astype(np.int64), stretches["length_m"], stretches["duration_s"]
        sums = (np.add.reduceat(own, first[:-1]).tolist() for own in (*summed, penalties))
        no_search = (0,) * 6
        legs = [
            Leg._make(
                (*figures, 0.0, end - start, end_row - start_row, *no_search,
                 stretches[start:end].tobytes(), points[start_row:end_row], 0.0, None)
            )
            for *figures, (start, end), (start_row, end_row) in zip(
                *sums, pairwise(first.tolist()), pairwise(rows), strict=True
            )
        ]  # fmt: skip
        return legs, np.logical_or.reduceat(passages["arc"] == TURNS_BACK, first[:-1]).tolist()

    def _cut(self, origins: Array, targets: Array) -> tuple[Array, Array]:
        """The passages between pairs of spots, and the `first` array that parts them."""
        low, high = origins["passage"], targets["passage"]
        # A spot on a junction leaves the passage on its other side with no length.
        leaves = (origins["fraction"] == self.passages["end"][low]) & (low < high)
        arrives = (targets["fraction"] == self.passages["start"][high]) & (low + leaves < high)
        sizes = high - arrives - low - leaves + 1
        passages, first = self.passages.take(joined_ranges(low + leaves, sizes)), offsets(sizes)
        starts, ends = first[:-1][~leaves], first[1:][~arrives] - 1
        passages["arc"][starts[origins["fraction"][~leaves] > passages["start"][starts]]] = STARTS
        passages["start"][starts] = origins["fraction"][~leaves]
        passages["end"][ends] = targets["fraction"][~arrives]
        passages["arc"][ends[passages["start"][ends] == passages["end"][ends]]] = STARTS
        return passages, first

    def _snaps(self, stops: Array) -> Array:
        spots, snaps = self.spots[stops], np.zeros(len(stops), SNAP)
        edge, fraction = self.passages["edge"][spots["passage"]], spots["fraction"]
        snaps["lat"], snaps["lon"] = self.fixes["lat"][stops], self.fixes["lon"][stops]
        snaps["road_lat"], snaps["road_lon"] = spots["lat"], spots["lon"]
        snaps["edge"], snaps["fraction"] = edge >> 1, np.where(edge & 1, 1 - fraction, fraction)
        junction = self.network_view.network.edges.head[edge ^ (fraction == 0)]
        snaps["junction"] = np.where(fraction % 1 == 0, junction, NONE)
        snaps["distance_m"] = spots["distance_m"]
        return snaps


def _by_arc(values: Array, passages: Array) -> Array:
    """For each passage, the value of the turn into it, or 0."""
    found, has_arc = np.zeros(len(passages), values.dtype), passages["arc"] >= 0
    found[has_arc] = values[passages["arc"][has_arc]]
    return found
