"""The hidden Markov model: what makes a journey likely, and the records that its kernels share.

A score is a negative log likelihood. A journey pays for each fix by its distance, as Gaussian
noise, and for each road by its length and usual duration. Unlike the usual comparison of a path
with the straight line, that adds up along the path. So one search from all the candidates of a fix
finds the best way to all those of the next. A fix that is scored is an *anchor*. Those that stay
close to the last anchor are not, and are put on the route afterwards.

The router's weights only say what is closed. Their preferences and penalties are advice on where
to go, and this vehicle has already gone.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.network.model import Network
from routing.network.shapes import wrapped_e7
from routing.search.frontier import Frontier
from routing.support.arrays import Array
from routing.support.jit import inline
from routing.support.sphere import DEGREE_M, E7

FIX = np.dtype(
    [
        ("lat", "f8"),
        ("lon", "f8"),
        ("time_s", "f8"),  # NaN if it is unknown
        ("sigma_m", "f4"),
        ("longest_step_m", "f4"),  # from the fix before: any further is a gap
        ("is_first", "?"),  # of a trace, or after a gap in time
    ],
    align=True,
)

CANDIDATE = np.dtype([("fraction", "f8"), ("score", "f8"), ("edge", "i4")], align=True)
"""A point of an edge that is nearer to a fix than the points beside it."""

TOKEN = np.dtype(
    [
        ("score", "f8"),
        ("fraction", "f8"),
        ("edge", "i4"),  # directed, as is the fraction
        ("state", "i4"),  # at the end of the edge, which remembers the turns that led here
        ("fix", "i4"),
        ("parent", "i4"),  # the token before, or NONE where a route starts
        ("first_arc", "i4"),  # the way from there, as rows of `Lattice.arcs`
        ("arc_count", "i4"),
        ("has_turned", "?"),  # whether that way starts with a U-turn
    ],
    align=True,
)
"""The best journey that ends at a candidate, in one direction."""

LAYER = np.dtype(
    [
        ("score", "f8"),  # of its best token
        ("skipping", "f8"),  # what it costs to take the fix for an outlier
        ("best", "i4"),  # a token, or NONE
        ("first_token", "i4"),
        ("end_token", "i4"),
        ("end_arc", "i4"),
        ("anchor", "i4"),  # the last fix that was scored: this one, unless it is close to that
    ],
    align=True,
)
"""The tokens of one fix."""

MAX_CANDIDATES = 96
RADIUS_SIGMAS = 5.0
"""How far from a fix its road may be."""

_SLOWEST = 3.0  # times a street's duration: so that steps, tracks and ferries can be matched


class Model(NamedTuple):
    """Scores. They were tuned on simulated drives and real taxis in Porto."""

    street_mps: float
    per_m: float = 0.01
    per_street_m: float = 0.025
    """For the time that a metre of residential street takes."""
    u_turn: float = 10.0
    permitted_u_turn: float = 5.0
    """At a dead end, or at any junction on foot."""
    outlier: float = 10.0
    split: float = 30.0
    beam: float = 10.0
    """A token that is this much worse than the best of its fix is dropped."""


class Lattice(NamedTuple):
    """What the kernels read and write for one block of fixes."""

    network: Network
    edge_weights: Array
    model: Model
    fixes: Array
    layers: Array
    """By fix."""
    tokens: Array
    arcs: Array
    """Each token's in reverse order."""
    candidates: Array
    """Of the fix in hand."""
    offers: Array
    """Its tokens so far: two for each candidate."""
    offered_from: Array
    """By offer, the state that its edge is entered from and the arc, until its way is stored."""
    stack: Array
    leaves: Array
    """Like `stack`, for the spatial index."""
    frontier: Frontier
    arc_into: Array
    """By state, in the search in hand."""


@inline
def time_score(model: Model, duration_s: float) -> float:
    return duration_s * model.street_mps * model.per_street_m


@inline
def edge_score(lattice: Lattice, edge: int) -> float:
    edges, model = lattice.network.edges, lattice.model
    length_m = edges.length_m[edge]
    street_m = edges.duration_s[edge] * model.street_mps
    if not street_m <= _SLOWEST * length_m:  # or the duration is unknown
        street_m = _SLOWEST * length_m
    return length_m * model.per_m + street_m * model.per_street_m  # type: ignore[no-any-return]


@inline
def noise_score(fix: np.record, distance_m: float) -> float:
    return 0.5 * (distance_m / fix.sigma_m) ** 2  # type: ignore[no-any-return]


@inline
def shrink_at(fix: np.record) -> float:
    """The length of a degree of longitude, over that of one of latitude."""
    return math.cos(math.radians(fix.lat))


@inline
def apart_m(fix: np.record, lat: float, lon: float, shrink: float) -> float:
    east = wrapped_e7((lon - fix.lon) * E7) * (shrink / E7)
    return math.sqrt((lat - fix.lat) ** 2 + east**2) * DEGREE_M
