"""A *connector* is the straight way between a location and its road. On foot it counts."""

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.model import rounded_share
from routing.network.spatial import BOTH_BARRED, SAME_POINT_M
from routing.network.weights import Weights
from routing.search.graph import INFINITY
from routing.support.jit import inline, signed


@inline
def add_connectors(
    scratch: Scratch, weights: Weights, origin: np.record, target: np.record, answer: np.record
) -> None:
    """Add the connectors of both ends to the ANSWER of a trip."""
    if answer.weight < INFINITY and not is_same_point(origin, target):
        on_road_m = answer.length
        answer.weight += add_connector(scratch, weights, origin, answer)
        answer.weight += add_connector(scratch, weights, target, answer)
        answer.walked_m = answer.length - on_road_m


@inline
def add_connector(scratch: Scratch, weights: Weights, snap: np.record, measure: np.record) -> int:
    """Add one connector's length and duration to a measure. Returns its weight."""
    length_m = rounded_share(connector_length_m(snap), 1.0)
    measure.length += length_m
    measure.duration += rounded_share(length_m, 3.6 / scratch.network.about.walking_kph)
    return signed(np.rint(length_m * weights.per_walked_m))


@inline
def connector_length_m(snap: np.record) -> float:
    return snap.distance_m if snap.distance_m > SAME_POINT_M else 0.0


@inline
def is_same_point(origin: np.record, target: np.record) -> bool:
    """Whether a trip ends where it starts, so that nobody need walk to the road and back."""
    is_same = origin.lat == target.lat and origin.lon == target.lon and origin.edge == target.edge
    # A heading may put one of them elsewhere on that edge, or forbid the other's direction.
    is_same = is_same and origin.fraction == target.fraction
    return bool(is_same and origin.barred | target.barred != BOTH_BARRED)
