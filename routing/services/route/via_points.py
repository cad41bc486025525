"""Legs that join up at their via points as one route must, with no banned turn between them.

The cheapest way to a via point may arrive facing the wrong way for the rest. So this keeps the best
path to each heading at each point, which is dynamic programming over the stops.

With `turn_at_via` the points are stops, so each leg is a trip of its own.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from routing.engine.methods import SearchMethod
from routing.engine.workspace import QueryWorkspace
from routing.search.graph import INFINITY, NONE, seeds
from routing.snapping.seeds import NO_DIRECT_WAY, DirectWay
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.leg import Leg
from routing.trips.one_to_one import find_leg_from_seeds, seeds_between
from routing.trips.timed_legs import find_timed_leg_from_seeds


class LegSearch(NamedTuple):
    """How the legs between some snapped stops are searched. Leg i starts at stop i."""

    workspace: QueryWorkspace
    method: SearchMethod
    snaps: Array
    options: int
    start_s: float | None = None
    """The clock at the departure, if the method is that of a `TimeWindow`."""

    def seeds(self, leg: int) -> tuple[Array, Array, DirectWay]:
        return seeds_between(self.workspace, self.method.setup.weights, self.snaps[leg : leg + 2])

    def find(
        self, before: list[Leg], sources: Array, targets: Array, direct: DirectWay
    ) -> Leg | None:
        """The leg that follows those `before` it."""
        raise_if_cancelled()
        ends = self.snaps[len(before) : len(before) + 2]
        arguments = self.workspace, self.method, ends, sources, targets, direct, self.options
        if self.start_s is None:
            return find_leg_from_seeds(*arguments)
        clock_s = self.start_s + sum(leg.duration_s for leg in before)
        return find_timed_leg_from_seeds(*arguments, clock_s)


class PartialRoute(NamedTuple):
    """The legs so far. Of two such, the one with fewer forced turns is better at any weight."""

    forced_turns: int
    """How often it turns back at a via point, where the user did not allow that."""
    weight: int
    legs: list[Leg]

    def beats(self, other: "PartialRoute") -> bool:
        return (self.forced_turns, self.weight) < (other.forced_turns, other.weight)


class _Heading(NamedTuple):
    """How a via point is left."""

    edge: int
    """The directed edge. On a junction it is NONE, for any edge that the state permits."""
    state: int
    """The state that comes next. NONE stands for that of a trip that starts on the edge."""


_ANY_HEADING = _Heading(NONE, NONE)


def legs_through_stops(search: LegSearch, turn_at_via: bool) -> PartialRoute:
    """The best route through all stops. If there is none, it has legs as far as any leads."""
    leg_count, junctions = len(search.snaps) - 1, search.snaps["junction"][1:-1]
    network = search.workspace.scratch.network
    is_plain = network.turns.is_plain[junctions[junctions != NONE]]
    # A walker may turn back at a via point, though that must not get them past a barrier.
    may_turn = not network.about.is_vehicle
    # The only junctions of an imported graph that are not plain are zones, where a trip may stop.
    if turn_at_via or (may_turn and (is_plain.all() or not network.about.is_from_osm)):
        return _independent_legs(search)
    if may_turn:
        return _best_route(search, forced_per_turn=0)
    without_turning = _best_route(search, forced_per_turn=None)
    if len(without_turning.legs) == leg_count:
        return without_turning
    return _best_route(search, forced_per_turn=1)


def _independent_legs(search: LegSearch) -> PartialRoute:
    """The best leg from each stop to the next, whatever way the last one came."""
    legs: list[Leg] = []
    for index in range(len(search.snaps) - 1):
        if (leg := search.find(legs, *search.seeds(index))) is None:
            break
        legs.append(leg)
    return PartialRoute(0, sum(leg.weight for leg in legs), legs)


def _best_route(search: LegSearch, forced_per_turn: int | None) -> PartialRoute:
    """Turning back at a stop counts as so many forced turns. With None it is never done."""
    best, last = {_ANY_HEADING: PartialRoute(0, 0, [])}, len(search.snaps) - 2
    for index in range(last + 1):
        onward: dict[_Heading, PartialRoute] = {}
        for heading, (turns, weight, legs) in best.items():
            for arrival, leg in _legs_from(search, legs, heading):
                if leg is None:
                    continue
                route = PartialRoute(turns, weight + leg.weight, [*legs, leg])
                options = {_ANY_HEADING if index == last else arrival: route}
                if (
                    forced_per_turn is not None
                    and _ANY_HEADING not in options
                    and leg.stretch_count
                ):
                    way_back = _Heading(int(leg.stretches["edge"][-1]) ^ 1, NONE)
                    options[way_back] = route._replace(forced_turns=turns + forced_per_turn)
                for next_heading, option in options.items():
                    if next_heading not in onward or option.beats(onward[next_heading]):
                        onward[next_heading] = option
        if not onward:
            break
        best = onward
    return next(iter(best.values()))


def _legs_from(
    search: LegSearch, before: list[Leg], heading: _Heading
) -> list[tuple[_Heading, Leg | None]]:
    """The best leg from a stop and a heading, for each heading with which it may arrive."""
    index = len(before)
    sources, targets, direct = search.seeds(index)
    turns, no_seeds = search.workspace.scratch.network.turns, targets[:0]
    if direct.weight == 0 and direct.start == direct.end:  # Both stops are the same point.
        return [(heading, search.find(before, no_seeds, no_seeds, direct))]

    if heading.edge != NONE:
        sources = sources[sources["tag"] == heading.edge]
        if heading.state != NONE:
            sources["state"] = heading.state
    elif heading != _ANY_HEADING:
        sources = seeds([heading.state])
        sources["tag"] = NONE  # The leg starts on the junction, with no edge before it.

    rows_by_arrival = defaultdict(list)
    for row, (state, arc) in enumerate(targets[["state", "tag"]].tolist()):
        if index == len(search.snaps) - 2:
            arrival = _ANY_HEADING
        elif arc == NONE:
            arrival = _Heading(NONE, state)
        else:
            arrival = _Heading(int(turns.arc_edge[arc]), int(turns.arc_head[arc]))
        rows_by_arrival[arrival].append(row)
    legs = [
        (arrival, search.find(before, sources, targets[np.array(rows)], NO_DIRECT_WAY))
        for arrival, rows in rows_by_arrival.items()
    ]
    if direct.weight < INFINITY and (heading == _ANY_HEADING or heading.edge == direct.edge):
        direct_leg = search.find(before, no_seeds, no_seeds, direct)
        legs.append((_Heading(direct.edge, heading.state), direct_leg))
    return legs
