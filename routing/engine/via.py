"""Legs that pass through their via points without turning back there."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.engine.legs import NO_DIRECT, Leg, Searcher
from routing.search.graph import INFINITY, NONE, seeds


class _Heading(NamedTuple):
    """How a via point is passed."""

    edge: int
    """The directed edge, or NONE on a junction."""
    state: int
    """The state that comes next."""


_ANY = _Heading(NONE, NONE)


def continuing_legs(searcher: Searcher, snaps: Array) -> list[Leg] | None:
    """The cheapest way through all points, keeping the best way to each heading at each one."""
    best: dict[_Heading, tuple[int, list[Leg]]] = {_ANY: (0, [])}
    for index in range(len(snaps) - 1):
        options: dict[_Heading, tuple[int, list[Leg]]] = {}
        for heading, (weight, legs) in best.items():
            for arrival, leg in _legs_from(searcher, snaps, index, heading):
                arrival = _ANY if index == len(snaps) - 2 else arrival
                if leg and weight + leg.weight < options.get(arrival, (INFINITY, []))[0]:
                    options[arrival] = weight + leg.weight, [*legs, leg]
        best = options
    return best[_ANY][1] if best else None


def _legs_from(
    searcher: Searcher, snaps: Array, index: int, heading: _Heading
) -> list[tuple[_Heading, Leg | None]]:
    sources, targets, direct = searcher.seed(snaps, index)
    roads, nothing = searcher.view.roads, targets[:0]
    if direct.cost == 0 and direct.start == direct.end:  # the same point twice
        return [(heading, searcher.between(snaps, index, nothing, nothing, direct))]

    if heading.edge != NONE:
        sources = sources[sources["tag"] == heading.edge]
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
        state = int(roads.turns.entry_state[direct.edge]) if heading == _ANY else heading.state
        leg = searcher.between(snaps, index, nothing, nothing, direct)
        found.append((_Heading(direct.edge, state), leg))
    return found
