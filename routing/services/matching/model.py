"""The hidden Markov model: what makes a path likely, and the records that its kernels share.

The observations are the fixes. The hidden states of a fix are its *candidates*: the points of road
near it, in either direction. A *score* is a negative log probability, so scores add up along a
path, and the lowest is the best. A path's score has two kinds of term:

- The *emission* score says how well a candidate explains its fix, if GPS noise is Gaussian.
- The *transition* score grows with the length and the usual duration of the roads between two
  candidates. Newson and Krumm compare that length with the straight line instead. A score that
  adds up road by road has the advantage that one search, from all the candidates of a fix at once,
  finds the best transition to every candidate of the next.

A *hypothesis* is the best path that ends at one candidate in one direction. The Viterbi algorithm
fills a *lattice*, which has a *layer* of hypotheses for each fix. A fix that lies close to the last
scored one gets no hypotheses, and is put on the route afterwards.

The router's weights are used only to tell which roads are closed. Their preferences and penalties
are advice on where to go, and this vehicle has already gone.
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
        ("sigma_m", "f4"),  # the standard deviation of its distance from the road
        ("weight", "f4"),  # how many fixes it counts for, which is over 1 only at a turning point
        ("longest_step_m", "f4"),  # an earlier fix that is further away cannot be joined to it
        ("is_first", "?"),  # whether it starts a trace, or follows a gap in time
    ],
    align=True,
)
"""One observation of the model."""

CANDIDATE = np.dtype([("fraction", "f8"), ("emission_score", "f8"), ("edge", "i4")], align=True)
"""A point of an undirected edge that is nearer to a fix than the points on either side of it."""

HYPOTHESIS = np.dtype(
    [
        ("score", "f8"),  # of the whole path so far
        ("fraction", "f8"),  # how far along `edge` the path ends
        ("edge", "i4"),  # a directed edge
        ("state", "i4"),  # the turn graph's state at the edge's end, which remembers earlier turns
        ("fix", "i4"),  # the row of the fix that it explains
        ("parent", "i4"),  # the hypothesis before it, or NONE where a route starts
        ("first_arc", "i4"),  # where the transition from the parent starts in `Lattice.arcs`
        ("arc_count", "i4"),
        ("has_u_turn", "?"),  # whether that transition starts by turning back in the road
    ],
    align=True,
)
"""The best path that ends at one candidate, in one direction."""

LAYER = np.dtype(
    [
        ("best_score", "f8"),
        ("outlier_score", "f8"),  # what a path pays for passing over this fix
        ("best", "i4"),  # the hypothesis with the best score, or NONE if there is none
        ("first_hypothesis", "i4"),
        ("end_hypothesis", "i4"),  # one past its last
        ("end_arc", "i4"),  # one past the last row of `Lattice.arcs` that is in use so far
        ("scored_fix", "i4"),  # its own row or, if it was too close to score, the last scored one
    ],
    align=True,
)
"""What the lattice holds for one fix."""

MAX_CANDIDATES = 96
RADIUS_SIGMAS = 5.0
"""How far from a fix its road may be, in standard deviations."""

# No road counts as more than this many times slower than a street, so that steps, tracks and
# ferries can be matched.
_MAX_SLOWNESS = 3.0


class ModelParameters(NamedTuple):
    """The model's scores. They were tuned on simulated drives and on real taxis in Porto."""

    street_mps: float
    """The profile's speed on a residential street."""
    per_m: float = 0.01
    """The transition score of a metre of any road."""
    per_street_m: float = 0.025
    """The transition score of the time that a metre of residential street takes."""
    u_turn: float = 10.0
    """For turning back in the middle of a road."""
    permitted_u_turn: float = 5.0
    """For turning back where a route may: at a dead end, or at any junction on foot."""
    outlier: float = 10.0
    """The least that a path pays for passing over a fix."""
    split: float = 30.0
    """For ending one route and starting another."""
    beam: float = 10.0
    """A hypothesis that is this much worse than the best of its layer is dropped."""


class Lattice(NamedTuple):
    """Everything that the kernels read and write for one block of fixes."""

    network: Network
    edge_weights: Array
    """The router's weight of each directed edge, which is INFINITY if it is closed."""
    parameters: ModelParameters
    fixes: Array
    layers: Array
    """A LAYER for each fix."""
    hypotheses: Array
    """The HYPOTHESIS records of all layers, one layer after another."""
    arcs: Array
    """The arcs of the turn graph in each hypothesis's transition, from its last to its first."""
    candidates: Array
    """The CANDIDATE records of the current fix."""
    pending: Array
    """The current fix's hypotheses, which may still improve.

    Candidate i has slot 2 * i for travel along its edge, and 2 * i + 1 for travel against it.
    """
    pending_entries: Array
    """For each slot of `pending`, the state and the arc by which the search entered its edge.

    The state is NONE if the current search has not done so.
    """
    tree_stack: Array
    """Scratch memory for walking the spatial index."""
    tree_leaves: Array
    """The leaves of the spatial index that lie near the current fix."""
    frontier: Frontier
    """The labels and the open list of the search for transitions."""
    arc_into: Array
    """For each state that this search has reached, the arc by which it did."""


@inline
def emission_score(fix: np.record, distance_m: float) -> float:
    """The score for a fix being this far from where the vehicle was."""
    return 0.5 * fix.weight * (distance_m / fix.sigma_m) ** 2  # type: ignore[no-any-return]


@inline
def edge_score(lattice: Lattice, edge: int) -> float:
    """The transition score for travelling the whole of a directed edge."""
    edges, parameters = lattice.network.edges, lattice.parameters
    length_m = edges.length_m[edge]
    street_m = edges.duration_s[edge] * parameters.street_mps  # a street that takes as long
    if not street_m <= _MAX_SLOWNESS * length_m:  # also true if the duration is NaN
        street_m = _MAX_SLOWNESS * length_m
    return length_m * parameters.per_m + street_m * parameters.per_street_m  # type: ignore[no-any-return]


@inline
def delay_score(parameters: ModelParameters, delay_s: float) -> float:
    """The transition score for time spent without moving, as at a turn."""
    return delay_s * parameters.street_mps * parameters.per_street_m


@inline
def lon_scale_at(fix: np.record) -> float:
    """The length of a degree of longitude at a fix, divided by that of a degree of latitude."""
    return math.cos(math.radians(fix.lat))


@inline
def distance_from_m(fix: np.record, lat: float, lon: float, lon_scale: float) -> float:
    """The distance from a fix to a point that is near enough for the Earth to count as flat."""
    east_deg = wrapped_e7((lon - fix.lon) * E7) * (lon_scale / E7)
    return math.sqrt((lat - fix.lat) ** 2 + east_deg**2) * DEGREE_M
