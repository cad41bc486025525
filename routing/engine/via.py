"""Legs that join up at their via points as one route must, with no banned turn between them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.engine.legs import NO_DIRECT, Leg, Searcher
from routing.search.graph import NONE, seeds


class _Heading(NamedTuple):
    """How a via point is left."""

    edge: int
    """The directed edge, or NONE for whichever the state permits, on a junction."""
    state: int
    """The state that comes next. NONE is that of a trip that starts on the edge."""


class _Way(NamedTuple):
    """The legs so far. Fewer unwanted turns come before less weight."""

    unwanted_turns: int
    weight: int
    legs: list[Leg]


_ANY = _Heading(NONE, NONE)


def joined_legs(searcher: Searcher, snaps: Array, may_turn: bool) -> tuple[list[Leg], int] | None:
    """The cheapest way through all points, and how often it turns back although it may not."""
    way = None if may_turn else _best_way(searcher, snaps, None)
    way = way or _best_way(searcher, snaps, int(not may_turn))
    return (way.legs, way.unwanted_turns) if way else None


def _best_way(searcher: Searcher, snaps: Array, per_turn: int | None) -> _Way | None:
    """Keep the best way to each heading at each point. With `per_turn` None, never turn back."""
    best = {_ANY: _Way(0, 0, [])}
    for index in range(len(snaps) - 1):
        onward: dict[_Heading, _Way] = {}
        for heading, (turns, weight, legs) in best.items():
            for arrival, leg in _legs_from(searcher, snaps, index, heading):
                if leg is None:
                    continue
                way = _Way(turns, weight + leg.weight, [*legs, leg])
                options = {_ANY if index == len(snaps) - 2 else arrival: way}
                if per_turn is not None and _ANY not in options and len(leg.stretches):
                    back = _Heading(int(leg.stretches["edge"][-1]) ^ 1, NONE)
                    options[back] = way._replace(unwanted_turns=turns + per_turn)
                for key, option in options.items():
                    if key not in onward or option[:2] < onward[key][:2]:
                        onward[key] = option
        best = onward
    return best.get(_ANY)


def _legs_from(
    searcher: Searcher, snaps: Array, index: int, heading: _Heading
) -> list[tuple[_Heading, Leg | None]]:
    sources, targets, direct = searcher.seed(snaps, index)
    roads, nothing = searcher.view.roads, targets[:0]
    if direct.cost == 0 and direct.start == direct.end:  # the same point twice
        return [(heading, searcher.between(snaps, index, nothing, nothing, direct))]

    if heading.edge != NONE:
        sources = sources[sources["tag"] == heading.edge]
        if heading.state != NONE:
            sources["state"] = heading.state
    elif heading != _ANY:
        sources = seeds([heading.state])
        sources["tag"] = NONE  # the leg starts on the junction, with no edge before it

    rows_by_arrival = defaultdict(list)
    for row, (state, arc) in enumerate(targets[["state", "tag"]].tolist()):
        if index == len(snaps) - 2:
            arrival = _ANY
        elif arc == NONE:
            arrival = _Heading(NONE, state)
        else:
            arrival = _Heading(int(roads.turns.arc_edge[arc]), int(roads.graph.head[arc]))
        rows_by_arrival[arrival].append(row)
    found = [
        (arrival, searcher.between(snaps, index, sources, targets[np.array(rows)], NO_DIRECT))
        for arrival, rows in rows_by_arrival.items()
    ]
    if direct.edge != NONE and (heading == _ANY or heading.edge == direct.edge):
        leg = searcher.between(snaps, index, nothing, nothing, direct)
        found.append((_Heading(direct.edge, heading.state), leg))
    return found
