"""Legs that join up at their via points as one route must, with no banned turn between them."""

from collections import defaultdict
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from routing.engine.methods import SearchMethod
from routing.engine.scenario import Scenario
from routing.engine.workspace import QueryWorkspace
from routing.search.graph import INFINITY, NONE, seeds
from routing.snapping.seeds import NO_DIRECT_WAY, DirectWay
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.leg import Leg


class Legs(NamedTuple):
    """How the legs between some snapped stops are searched."""

    query: QueryWorkspace
    scenario: Scenario
    method: SearchMethod
    snaps: Array
    wants: int

    def seeds(self, leg: int) -> tuple[Array, Array, DirectWay]:
        return self.query.seeds(self.scenario.pinned_weights, self.snaps[leg : leg + 2])

    def find(self, leg: int, sources: Array, targets: Array, direct: DirectWay) -> Leg | None:
        raise_if_cancelled()
        ends = self.snaps[leg : leg + 2]
        return self.query.between(self.method, ends, sources, targets, direct, self.wants)


class _Heading(NamedTuple):
    """How a via point is left."""

    edge: int
    """The directed edge, or NONE for whichever the state permits, on a junction."""
    state: int
    """The state that comes next. NONE is that of a trip that starts on the edge."""


class Way(NamedTuple):
    """The legs so far. Fewer unwanted turns come before less weight."""

    unwanted_turns: int
    weight: int
    legs: list[Leg]


_ANY = _Heading(NONE, NONE)


def legs_through(legs: Legs, may_turn: bool) -> Way:
    """The cheapest way through all stops, or one as far as any leads."""
    junctions = legs.snaps["junction"][1:-1]
    if may_turn and legs.scenario.network.turns.is_plain[junctions[junctions != NONE]].all():
        # No rule holds between one leg and the next.
        each = (legs.find(leg, *legs.seeds(leg)) for leg in range(len(legs.snaps) - 1))
        found = [leg for leg in takewhile(bool, each) if leg]
        return Way(0, sum(leg.weight for leg in found), found)
    if not may_turn and len((way := _best_way(legs, None)).legs) == len(legs.snaps) - 1:
        return way
    return _best_way(legs, int(not may_turn))


def _best_way(search: Legs, per_turn: int | None) -> Way:
    """Keep the best way to each heading at each point.

    Turning back counts as `per_turn` unwanted turns. With None it is never done.
    """
    best, last = {_ANY: Way(0, 0, [])}, len(search.snaps) - 2
    for index in range(last + 1):
        onward: dict[_Heading, Way] = {}
        for heading, (turns, weight, legs) in best.items():
            for arrival, leg in _legs_from(search, index, heading):
                if leg is None:
                    continue
                way = Way(turns, weight + leg.weight, [*legs, leg])
                options = {_ANY if index == last else arrival: way}
                if per_turn is not None and _ANY not in options and leg.stretch_count:
                    back = _Heading(int(leg.stretches["edge"][-1]) ^ 1, NONE)
                    options[back] = way._replace(unwanted_turns=turns + per_turn)
                for key, option in options.items():
                    if key not in onward or option[:2] < onward[key][:2]:
                        onward[key] = option
        if not onward:
            break
        best = onward
    return next(iter(best.values()))


def _legs_from(search: Legs, index: int, heading: _Heading) -> list[tuple[_Heading, Leg | None]]:
    sources, targets, direct = search.seeds(index)
    turns, nothing = search.scenario.network.turns, targets[:0]
    if direct.weight == 0 and direct.start == direct.end:  # the same point twice
        return [(heading, search.find(index, nothing, nothing, direct))]

    if heading.edge != NONE:
        sources = sources[sources["tag"] == heading.edge]
        if heading.state != NONE:
            sources["state"] = heading.state
    elif heading != _ANY:
        sources = seeds([heading.state])
        sources["tag"] = NONE  # the leg starts on the junction, with no edge before it

    rows_by_arrival = defaultdict(list)
    for row, (state, arc) in enumerate(targets[["state", "tag"]].tolist()):
        if index == len(search.snaps) - 2:
            arrival = _ANY
        elif arc == NONE:
            arrival = _Heading(NONE, state)
        else:
            arrival = _Heading(int(turns.arc_edge[arc]), int(turns.arc_head[arc]))
        rows_by_arrival[arrival].append(row)
    found = [
        (arrival, search.find(index, sources, targets[np.array(rows)], NO_DIRECT_WAY))
        for arrival, rows in rows_by_arrival.items()
    ]
    if direct.weight < INFINITY and (heading == _ANY or heading.edge == direct.edge):
        leg = search.find(index, nothing, nothing, direct)
        found.append((_Heading(direct.edge, heading.state), leg))
    return found
