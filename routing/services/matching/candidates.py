"""The candidates of a fix: the points of road at which the vehicle may have been."""

import math

import numpy as np

from routing.network.spatial import leaf_segments, leaves_near, project_onto_segment
from routing.search.graph import INFINITY
from routing.services.matching.model import (
    MAX_CANDIDATES,
    RADIUS_SIGMAS,
    Lattice,
    emission_score,
    lon_scale_at,
)
from routing.support.jit import helper, inline, signed


@helper
def find_candidates(lattice: Lattice, fix: np.record) -> int:
    """Write a fix's candidates to `lattice.candidates`, and return how many there are.

    A candidate lies wherever an open edge stops approaching the fix. So an edge that bends back, as
    at a hairpin, gives one each time that it passes.
    """
    network, shapes, leaves = lattice.network, lattice.network.shapes, lattice.tree_leaves
    lon_scale, radius_m, count = lon_scale_at(fix), RADIUS_SIGMAS * fix.sigma_m, signed(0)
    leaf_count = leaves_near(network.tree, lattice.tree_stack, fix, lon_scale, radius_m, leaves)
    for index in range(leaf_count):
        edge, start, end = leaf_segments(network, leaves[index])
        if min(lattice.edge_weights[2 * edge], lattice.edge_weights[2 * edge + 1]) >= INFINITY:
            continue
        first_point, last_point = shapes.first_point[edge], shapes.first_point[edge + 1] - 1
        was_approaching = (
            start == first_point or project_onto_segment(shapes, start - 1, fix, lon_scale)[1] == 1
        )
        for segment in range(start, end):
            # The segment is nearest to the fix at this share of its length, from 0 to 1.
            distance_m2, share = project_onto_segment(shapes, segment, fix, lon_scale)
            is_approaching, is_last = share == 1, segment + 1 == last_point
            is_nearest = is_last if is_approaching else share > 0 or was_approaching
            was_approaching = is_approaching
            if is_nearest and distance_m2 <= radius_m**2:
                before, after = np.float64(shapes.fractions[segment]), shapes.fractions[segment + 1]
                fraction = before + share * (after - before)
                score = emission_score(fix, math.sqrt(distance_m2))
                count = _add_candidate(lattice, edge, fraction, score, count)
    return count


@inline
def _add_candidate(lattice: Lattice, edge: int, fraction: float, score: float, count: int) -> int:
    """Return the new count. Once the array is full, a candidate can only replace the worst one."""
    candidates, slot = lattice.candidates, count
    if count == MAX_CANDIDATES:
        slot = 0
        for other in range(count):
            if candidates[other].emission_score > candidates[slot].emission_score:
                slot = other
        if candidates[slot].emission_score <= score:
            return count
    candidates[slot].edge, candidates[slot].fraction = edge, fraction
    candidates[slot].emission_score = score
    return max(count, slot + 1)
