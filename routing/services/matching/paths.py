"""The backward pass: the roads of the best journeys, and where on them each fix lies."""

import numpy as np

from routing.network.shapes import point_at
from routing.network.spatial import project_onto_segment
from routing.search.graph import NONE
from routing.services.matching.model import RADIUS_SIGMAS, Lattice, apart_m, shrink_at
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed

PASSAGE = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),
        ("edge", "i4"),  # directed, as are the fractions
        ("arc", "i4"),  # the turn into it, or STARTS or TURNS_BACK
    ]
)
STARTS, TURNS_BACK = -1, -2

SPOT = np.dtype(
    [
        ("lat", "f8"),
        ("lon", "f8"),
        ("distance_m", "f8"),
        ("fraction", "f8"),
        ("passage", "i4"),  # or OUTLIER or OFF_ROAD
        ("rivals", "i4"),  # how many other tokens the fix had
    ]
)
"""Where a fix lies on its route."""
OUTLIER, OFF_ROAD = -1, -2


@kernel
def choose_tokens(lattice: Lattice, chosen: Array) -> int:
    """Write each fix's token on the best journey, or NONE. Returns the most passages they need."""
    token, room = signed(NONE), 0
    for row in range(len(chosen) - 1, -1, -1):
        if token == NONE:
            token = signed(lattice.layers[row].best)
        chosen[row] = NONE
        if token != NONE and lattice.tokens[token].fix == row:
            chosen[row], room = token, room + lattice.tokens[token].arc_count + 1
            token = signed(lattice.tokens[token].parent)
    return room


@kernel
def follow_tokens(lattice: Lattice, chosen: Array, passages: Array, spots: Array) -> int:
    """Write the passages of all routes, and a spot for each fix. Returns how many passages."""
    count, last = signed(0), signed(NONE)  # the last row with a token
    for row in range(len(chosen)):
        layer, spot = lattice.layers[row], spots[row]
        spot.passage = OFF_ROAD if lattice.layers[layer.anchor].best == NONE else OUTLIER
        spot.rivals = max(0, layer.end_token - layer.first_token - 1)
        if chosen[row] == NONE:
            if layer.anchor == last:  # in case the route ends there
                _place(lattice, row, passages, count - 1, passages[count - 1].end, spot)
            continue
        token = lattice.tokens[chosen[row]]
        count = _extend(lattice, token, passages, count)
        _place(lattice, row, passages, count - 1, token.fraction, spot)
        if token.parent != NONE:
            _place_between(lattice, last, row, passages, spots)
        last = row
    return count


@inline
def _extend(lattice: Lattice, token: np.record, passages: Array, count: int) -> int:
    """Add the way to a token to the passages, which end at its parent."""
    if token.parent == NONE:
        _begin(passages[count], signed(token.edge), token.fraction, signed(STARTS))
        return count + 1
    if token.has_turned:
        before = passages[count - 1]
        _begin(passages[count], before.edge ^ 1, 1 - before.end, signed(TURNS_BACK))
        count += 1
    for index in range(token.first_arc + token.arc_count - 1, token.first_arc - 1, -1):
        arc, passages[count - 1].end = signed(lattice.arcs[index]), 1
        _begin(passages[count], signed(lattice.network.turns.arc_edge[arc]), 0.0, arc)
        count += 1
    passages[count - 1].end = token.fraction
    return count


@inline
def _begin(passage: np.record, edge: int, fraction: float, arc: int) -> None:
    passage.edge, passage.arc, passage.start, passage.end = edge, arc, fraction, fraction


@helper
def _place(
    lattice: Lattice, row: int, passages: Array, passage: int, fraction: float, spot: np.record
) -> None:
    fix, edge = lattice.fixes[row], signed(passages[passage].edge)
    spot.passage, spot.fraction = passage, fraction
    spot.lat, spot.lon = point_at(
        lattice.network.shapes, edge >> 1, 1 - fraction if edge & 1 else fraction
    )
    spot.distance_m = apart_m(fix, spot.lat, spot.lon, shrink_at(fix))


@helper
def _place_between(lattice: Lattice, first: int, last: int, passages: Array, spots: Array) -> None:
    """Put the fixes between two that have tokens on the way between those, never going back."""
    behind, ahead = spots[first], spots[last]
    for row in range(first + 1, last):
        fix, spot = lattice.fixes[row], spots[row]
        is_close, radius_m = lattice.layers[row].anchor == first, RADIUS_SIGMAS * fix.sigma_m
        # A waiting vehicle has not yet been round the block, even if the way passes here again.
        spare_m = 2 * radius_m if is_close else np.inf
        least_m, nearest, nearest_fraction = np.inf, signed(behind.passage), behind.fraction
        for passage in range(signed(behind.passage), ahead.passage + 1):
            own = passages[passage]
            start = behind.fraction if passage == behind.passage else own.start
            end = ahead.fraction if passage == ahead.passage else own.end
            distance_m, fraction = _nearest_on(lattice, fix, signed(own.edge), start, end)
            if distance_m < least_m:
                least_m, nearest, nearest_fraction = distance_m, passage, fraction
            spare_m -= (end - start) * lattice.network.edges.length_m[own.edge]
            if spare_m < 0:
                break
        if is_close or least_m <= radius_m:
            _place(lattice, row, passages, nearest, nearest_fraction, spot)
            behind = spot


@inline
def _nearest_on(
    lattice: Lattice, fix: np.record, edge: int, start: float, end: float
) -> tuple[float, float]:
    """The distance to a part of a directed edge, and the fraction at which it is nearest."""
    shapes, shrink = lattice.network.shapes, shrink_at(fix)
    low, high = start, end
    if edge & 1:
        low, high = 1 - end, 1 - start
    least_m, nearest = np.inf, low
    for point in range(shapes.first_point[edge >> 1], shapes.first_point[(edge >> 1) + 1] - 1):
        before, after = np.float64(shapes.fractions[point]), np.float64(shapes.fractions[point + 1])
        if before <= high and after >= low:
            share = project_onto_segment(shapes, point, fix, shrink)[1]
            fraction = min(high, max(low, before + share * (after - before)))
            lat, lon = point_at(shapes, edge >> 1, fraction)
            distance_m = apart_m(fix, lat, lon, shrink)
            if distance_m < least_m:
                least_m, nearest = distance_m, fraction
    along = 1 - nearest if edge & 1 else nearest
    return least_m, min(end, max(start, along))
