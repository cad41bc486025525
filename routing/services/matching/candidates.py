"""The points of road that a fix may stand for."""

import math

import numpy as np

from routing.network.spatial import leaf_segments, leaves_near, project_onto_segment
from routing.search.graph import INFINITY
from routing.services.matching.model import (
    MAX_CANDIDATES,
    RADIUS_SIGMAS,
    Lattice,
    noise_score,
    shrink_at,
)
from routing.support.jit import helper, inline, signed


@helper
def find_candidates(lattice: Lattice, fix: np.record) -> int:
    """Write the candidates of a fix, and count them. Of too many, the nearest are kept.

    An edge that bends back, as at a hairpin, gives a candidate each time that it passes.
    """
    network, shapes, leaves = lattice.network, lattice.network.shapes, lattice.leaves
    shrink, radius_m, count = shrink_at(fix), RADIUS_SIGMAS * fix.sigma_m, signed(0)
    for index in range(leaves_near(network.tree, lattice.stack, fix, shrink, radius_m, leaves)):
        edge, start, end = leaf_segments(network, leaves[index])
        if min(lattice.edge_weights[2 * edge], lattice.edge_weights[2 * edge + 1]) >= INFINITY:
            continue
        first, last = shapes.first_point[edge], shapes.first_point[edge + 1] - 1
        was_nearing = start == first or project_onto_segment(shapes, start - 1, fix, shrink)[1] == 1
        for segment in range(start, end):
            gap_m2, share = project_onto_segment(shapes, segment, fix, shrink)
            is_nearest = segment + 1 == last if share == 1 else share > 0 or was_nearing
            was_nearing = share == 1
            if is_nearest and gap_m2 <= radius_m**2:
                before, after = np.float64(shapes.fractions[segment]), shapes.fractions[segment + 1]
                fraction = before + share * (after - before)
                count = _add(lattice, edge, fraction, noise_score(fix, math.sqrt(gap_m2)), count)
    return count


@inline
def _add(lattice: Lattice, edge: int, fraction: float, score: float, count: int) -> int:
    candidates, slot = lattice.candidates, count
    if count == MAX_CANDIDATES:
        slot = 0
        for other in range(count):
            if candidates[other].score > candidates[slot].score:
                slot = other
        if candidates[slot].score <= score:
            return count
    candidates[slot].edge, candidates[slot].fraction = edge, fraction
    candidates[slot].score = score
    return max(count, slot + 1)
