"""The backward pass of the Viterbi algorithm: the likeliest roads, and each fix's place on them."""

import numpy as np

from routing.network.shapes import point_at
from routing.network.spatial import project_onto_segment
from routing.search.graph import NONE
from routing.services.matching.model import RADIUS_SIGMAS, Lattice, distance_from_m, lon_scale_at
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

TRAVERSAL = np.dtype(
    [
        ("start", "f8"),  # as a fraction of the directed edge, like `end`
        ("end", "f8"),
        ("edge", "i4"),  # a directed edge
        ("arc", "i4"),  # the turn into it, or ROUTE_START or U_TURN
    ]
)
"""One pass along an edge, or along a part of it."""
ROUTE_START, U_TURN = -1, -2

PLACEMENT = np.dtype(
    [
        ("lat", "f8"),
        ("lon", "f8"),
        ("distance_m", "f8"),  # from the fix
        ("fraction", "f8"),  # of the traversal's directed edge
        ("traversal", "i4"),  # its index or, if the fix is not matched, one of the reasons below
        ("rival_count", "i4"),  # how many other hypotheses the fix had
    ]
)
"""Where a fix lies on its route."""
OUTLIER, OFF_NETWORK, ISOLATED = -1, -2, -3
"""Why a fix is not matched: its route passes over it, has no road near it, or has no length."""


@kernel
def choose_hypotheses(lattice: Lattice, chosen: Array) -> int:
    """Write to `chosen` each fix's hypothesis on the best path, or NONE if it has none there.

    Returns the most traversals that those can need.
    """
    hypothesis, traversal_count = signed(NONE), 0
    for row in range(len(chosen) - 1, -1, -1):
        if hypothesis == NONE:  # a route ends at the best hypothesis of its last fix
            hypothesis = signed(lattice.layers[row].best)
        chosen[row] = NONE
        if hypothesis != NONE and lattice.hypotheses[hypothesis].fix == row:
            chosen[row] = hypothesis
            traversal_count += lattice.hypotheses[hypothesis].arc_count + 1
            hypothesis = signed(lattice.hypotheses[hypothesis].parent)
    return traversal_count


@kernel
def unpack_hypotheses(lattice: Lattice, chosen: Array, traversals: Array, placements: Array) -> int:
    """Write the traversals of all routes and a placement for each fix, from the `chosen` ones.

    Returns the number of traversals.
    """
    count, last_chosen_row = signed(0), signed(NONE)
    for row in range(len(chosen)):
        layer, placement = lattice.layers[row], placements[row]
        has_candidates = lattice.layers[layer.scored_fix].best != NONE
        placement.traversal = OUTLIER if has_candidates else OFF_NETWORK
        placement.rival_count = max(0, layer.end_hypothesis - layer.first_hypothesis - 1)
        if chosen[row] == NONE:
            if layer.scored_fix == last_chosen_row:
                # If the route goes on, `_place_fixes_between` finds this fix a better place.
                _place(lattice, row, traversals, count - 1, traversals[count - 1].end, placement)
            continue
        hypothesis = lattice.hypotheses[chosen[row]]
        count = _append_transition(lattice, hypothesis, traversals, count)
        _place(lattice, row, traversals, count - 1, hypothesis.fraction, placement)
        if hypothesis.parent != NONE:
            _place_fixes_between(lattice, last_chosen_row, row, traversals, placements)
        last_chosen_row = row
    return count


@inline
def _append_transition(
    lattice: Lattice, hypothesis: np.record, traversals: Array, count: int
) -> int:
    """Extend the `count` traversals, which end at a hypothesis's parent. Returns the new count."""
    if hypothesis.parent == NONE:
        _begin(traversals[count], signed(hypothesis.edge), hypothesis.fraction, signed(ROUTE_START))
        return count + 1
    if hypothesis.has_u_turn:
        before = traversals[count - 1]
        _begin(traversals[count], before.edge ^ 1, 1 - before.end, signed(U_TURN))
        count += 1
    first_arc = hypothesis.first_arc
    for index in range(first_arc + hypothesis.arc_count - 1, first_arc - 1, -1):
        arc = signed(lattice.arcs[index])
        traversals[count - 1].end = 1
        _begin(traversals[count], signed(lattice.network.turns.arc_edge[arc]), 0.0, arc)
        count += 1
    traversals[count - 1].end = hypothesis.fraction
    return count


@inline
def _begin(traversal: np.record, edge: int, fraction: float, arc: int) -> None:
    """Write a traversal that has no length yet."""
    traversal.edge, traversal.arc, traversal.start, traversal.end = edge, arc, fraction, fraction


@helper
def _place(
    lattice: Lattice,
    row: int,
    traversals: Array,
    traversal: int,
    fraction: float,
    placement: np.record,
) -> None:
    """Write the `placement` of the fix in `row`, at a fraction of a traversal's edge."""
    fix, edge = lattice.fixes[row], signed(traversals[traversal].edge)
    placement.traversal, placement.fraction = traversal, fraction
    placement.lat, placement.lon = point_at(
        lattice.network.shapes, edge >> 1, 1 - fraction if edge & 1 else fraction
    )
    placement.distance_m = distance_from_m(fix, placement.lat, placement.lon, lon_scale_at(fix))


@helper
def _place_fixes_between(
    lattice: Lattice, first_row: int, last_row: int, traversals: Array, placements: Array
) -> None:
    """Put the fixes between two placed ones on the roads between those, never going backwards."""
    behind, ahead = placements[first_row], placements[last_row]
    for row in range(first_row + 1, last_row):
        fix, placement = lattice.fixes[row], placements[row]
        is_close = lattice.layers[row].scored_fix == first_row
        radius_m = RADIUS_SIGMAS * fix.sigma_m
        # A waiting vehicle has not yet been round the block, even if the route passes here again.
        lookahead_m = 2 * radius_m if is_close else np.inf
        least_m, nearest, nearest_fraction = np.inf, signed(behind.traversal), behind.fraction
        for index in range(signed(behind.traversal), ahead.traversal + 1):
            traversal = traversals[index]
            start = behind.fraction if index == behind.traversal else traversal.start
            end = ahead.fraction if index == ahead.traversal else traversal.end
            distance_m, fraction = _nearest_point(lattice, fix, signed(traversal.edge), start, end)
            if distance_m < least_m:
                least_m, nearest, nearest_fraction = distance_m, index, fraction
            lookahead_m -= (end - start) * lattice.network.edges.length_m[traversal.edge]
            if lookahead_m < 0:
                break
        if is_close or least_m <= radius_m:
            _place(lattice, row, traversals, nearest, nearest_fraction, placement)
            behind = placement


@inline
def _nearest_point(
    lattice: Lattice, fix: np.record, edge: int, start: float, end: float
) -> tuple[float, float]:
    """The distance from a fix to a part of a directed edge, and the fraction where it is least."""
    shapes, lon_scale = lattice.network.shapes, lon_scale_at(fix)
    low, high = start, end  # as fractions of the undirected edge
    if edge & 1:
        low, high = 1 - end, 1 - start
    least_m, nearest = np.inf, low
    for point in range(shapes.first_point[edge >> 1], shapes.first_point[(edge >> 1) + 1] - 1):
        before, after = np.float64(shapes.fractions[point]), np.float64(shapes.fractions[point + 1])
        if before <= high and after >= low:
            share = project_onto_segment(shapes, point, fix, lon_scale)[1]
            fraction = min(high, max(low, before + share * (after - before)))
            lat, lon = point_at(shapes, edge >> 1, fraction)
            distance_m = distance_from_m(fix, lat, lon, lon_scale)
            if distance_m < least_m:
                least_m, nearest = distance_m, fraction
    directed_fraction = 1 - nearest if edge & 1 else nearest
    return least_m, min(end, max(start, directed_fraction))
