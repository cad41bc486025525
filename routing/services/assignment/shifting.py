"""Gradient projection: moving flow from each pair's dearer paths to its cheapest.

Each move is a Newton step on the difference between the costs of two paths. The costs of their
edges are brought up to date at once, so the next pair already sees them.
"""

from typing import NamedTuple

import numpy as np

from routing.services.assignment.delays import Traffic, set_flow
from routing.services.assignment.paths import PathSets, path_cost, paths_of
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, pinned, signed

_TERM = np.dtype([("edge", "u4"), ("uses", "i4"), ("share", "f8")])
"""An edge's part in the difference between two paths.

`uses` is how much more often the cheaper path travels the edge than the dearer does, and `share` is
how much more of the edge's cost it pays.
"""

_END_TERMS = 4  # The first terms take off what the two paths skip of their first and last edges.
# A step is taken back in part if it reverses the difference by more than this share of it.
_MAX_OVERSHOOT = 0.5
_MAX_CORRECTIONS = 60


class ShiftMemory(NamedTuple):
    uses: Array
    """By directed edge, as in a term. All are 0 between shifts."""
    terms: Array

    @classmethod
    def of_size(cls, edge_count: int) -> "ShiftMemory":
        return pinned(cls(np.zeros(edge_count, np.int32), np.zeros(edge_count + _END_TERMS, _TERM)))


@kernel
def shift_flows(
    sets: PathSets, traffic: Traffic, memory: ShiftMemory, least_excess: float
) -> float:
    """Shift flow for each pair whose `excess` was `least_excess` or more.

    Returns the sum of all pairs' `excess`.
    """
    total_excess = 0.0
    for pair in range(len(sets.excess)):
        paths = paths_of(sets, pair)
        if len(paths) > 1 and sets.excess[pair] >= least_excess:
            shared_start, shared_end = (
                signed(sets.shared_start[pair]),
                signed(sets.shared_end[pair]),
            )
            cheapest, least_cost, total_cost, demand = 0, np.inf, 0.0, 0.0
            for index in range(len(paths)):
                cost = path_cost(sets, paths[index], traffic.cost, shared_start, shared_end)
                total_cost += paths[index].flow * cost
                demand += paths[index].flow
                if cost < least_cost:
                    cheapest, least_cost = index, cost
            sets.excess[pair] = max(0.0, total_cost - demand * least_cost)
            for index in range(len(paths)):
                if index != cheapest and paths[index].flow > 0:
                    _shift(sets, pair, paths[index], paths[cheapest], traffic, memory)
        total_excess += sets.excess[pair]
    return total_excess


@helper
def _shift(
    sets: PathSets,
    pair: int,
    dearer: np.record,
    cheaper: np.record,
    traffic: Traffic,
    memory: ShiftMemory,
) -> None:
    """Move flow between two paths of a pair, until they cost about the same or one is empty."""
    terms = memory.terms[: _write_terms(sets, pair, dearer, cheaper, memory)]
    fixed_saving = dearer.fixed_cost - cheaper.fixed_cost
    first_saving, slope = _saving_and_slope(terms, fixed_saving, traffic)
    if not first_saving > 0:
        return
    moved, step = 0.0, min(dearer.flow, first_saving / slope) if slope > 0 else dearer.flow
    for _ in range(_MAX_CORRECTIONS):
        for term in terms[_END_TERMS:]:
            set_flow(traffic, signed(term.edge), traffic.flow[term.edge] + term.uses * step)
        moved += step
        # An edge with little flow has hardly any slope, so the step may have been far too long.
        saving, slope = _saving_and_slope(terms, fixed_saving, traffic)
        if saving >= -_MAX_OVERSHOOT * first_saving:
            break
        step = saving / slope
        if not -moved < step < 0:
            step = -moved / 2
    dearer.flow -= moved
    cheaper.flow += moved


@inline
def _saving_and_slope(terms: Array, fixed_saving: float, traffic: Traffic) -> tuple[float, float]:
    """What a trip saves on the cheaper path, and how much less that gets with each that moves."""
    saving, slope = fixed_saving, 0.0
    for term in terms:
        saving -= term.share * traffic.cost[term.edge]
        slope += term.share * term.uses * traffic.slope[term.edge]
    return saving, slope


@inline
def _write_terms(
    sets: PathSets, pair: int, dearer: np.record, cheaper: np.record, memory: ShiftMemory
) -> int:
    """Write the terms for two paths, and count them. Edges that both travel have none."""
    uses, terms = memory.uses, memory.terms
    shared_start, shared_end = sets.shared_start[pair], sets.shared_end[pair]
    of_dearer = sets.edges[dearer.start + shared_start : dearer.stop - shared_end]
    of_cheaper = sets.edges[cheaper.start + shared_start : cheaper.stop - shared_end]
    for edge in of_cheaper:
        uses[np.uint32(edge)] += 1
    for edge in of_dearer:
        uses[np.uint32(edge)] -= 1
    _write_end_terms(sets, dearer, 1.0, uses, terms[:2])
    _write_end_terms(sets, cheaper, -1.0, uses, terms[2:])
    count = _END_TERMS + _write_edge_terms(of_cheaper, uses, terms[_END_TERMS:])
    return count + _write_edge_terms(of_dearer, uses, terms[count:])


@inline
def _write_edge_terms(edges: Array, uses: Array, terms: Array) -> int:
    """Turn the `uses` of these edges into terms, and count those."""
    count = 0
    for edge in edges:
        difference, uses[np.uint32(edge)] = uses[np.uint32(edge)], 0
        if difference:
            term = terms[count]
            term.edge, term.uses, term.share = edge, difference, difference
            count += 1
    return count


@inline
def _write_end_terms(
    sets: PathSets, path: np.record, sign: float, uses: Array, terms: Array
) -> None:
    first, last = terms[0], terms[1]
    if path.stop > path.start:
        first.edge, last.edge = sets.edges[path.start], sets.edges[path.stop - 1]
    first.uses, first.share = uses[first.edge], sign * path.skipped_first
    last.uses, last.share = uses[last.edge], sign * path.skipped_last
