"""How long each edge takes: its length at its way's speed, slowed by bends, slopes and signs.

The arrays that are returned have a row for each edge, with columns for forward and backward.
"""

import numpy as np

from routing.network.heights import only_nodes
from routing.network.model import Shapes
from routing.network.slopes import segment_gradients, segment_shares, slope_factors
from routing.profiles.node_rules import BACKWARD, FORWARD, TO_JUNCTION
from routing.profiles.profile import Profile
from routing.profiles.road_flags import FERRY, STEPS
from routing.support import sphere
from routing.support.arrays import Array
from routing.support.sphere import E7

_MIN_BEND_LENGTH_M = 12  # a kink between closer nodes comes from the mapper, not from the road
_POINTS_PER_SLICE = 1 << 20  # working in slices bounds the memory of temporary arrays


def edge_durations_s(
    profile: Profile, shapes: Shapes, lengths_m: Array, edge_rules: Array, point_rules: Array
) -> Array:
    """The duration of each edge, with 0 for a closed direction.

    `edge_rules` has a WAY_RULE for each edge, and `point_rules` a NODE_RULE for each point.
    """
    speeds_kph = edge_rules["kph"]
    with np.errstate(divide="ignore", invalid="ignore"):
        base_s = np.nan_to_num(3.6 * lengths_m[:, None] / speeds_kph, posinf=0)
    factors, delays_s = np.ones_like(base_s), np.zeros_like(base_s)
    slice_starts = np.flatnonzero(np.diff(shapes.first_point[:-1] // _POINTS_PER_SLICE)) + 1
    for edges in np.split(np.arange(len(lengths_m)), slice_starts):
        lines = shapes.take(edges)
        points = slice(shapes.first_point[edges[0]], shapes.first_point[edges[-1] + 1])
        if profile.sideways_m_s2:
            factors[edges] = _bend_factors(
                only_nodes(lines), lengths_m[edges], speeds_kph[edges], profile.sideways_m_s2
            )
        if not profile.has_motor:
            factors[edges] *= _slope_factors(profile, lines, lengths_m[edges], edge_rules[edges])
        delays_s[edges] = _node_delays_s(lines, point_rules[points])
    if profile.max_speed_kph:  # it also holds downhill
        factors = np.maximum(factors, speeds_kph / profile.max_speed_kph)
    factors[edge_rules["flags"] & FERRY > 0] = 1
    return np.where(speeds_kph > 0, base_s * factors + delays_s, 0)


def _bend_factors(
    shapes: Shapes, lengths_m: Array, speeds_kph: Array, sideways_m_s2: float
) -> Array:
    """The factors by which bends multiply the durations.

    Each inner point of an edge is taken for an arc over half of the segment on either side. That
    arc is driven no faster than the sideways acceleration allows.
    """
    edge, share = segment_shares(shapes)
    points_deg = shapes.points_e7 / E7
    inner = np.flatnonzero((share[1:] > 0) & (share[:-1] > 0)) + 1
    bearings_deg = sphere.bearing_deg(points_deg[:-1], points_deg[1:])
    angle = np.radians(np.abs(sphere.signed_deg(bearings_deg[inner] - bearings_deg[inner - 1])))
    bend_edge, bend_share = edge[inner], (share[inner - 1] + share[inner]) / 2
    arc_m = np.maximum(bend_share * lengths_m[bend_edge], _MIN_BEND_LENGTH_M)
    radius_m = arc_m / np.maximum(angle, 1e-6)
    max_kph = 3.6 * np.sqrt(sideways_m_s2 * radius_m)
    extra_shares = (
        bend_share * np.maximum(kph[bend_edge] / max_kph - 1, 0) for kph in speeds_kph.T
    )
    return 1 + np.column_stack(
        [np.bincount(bend_edge, extra_share, len(lengths_m)) for extra_share in extra_shares]
    )


def _slope_factors(profile: Profile, shapes: Shapes, lengths_m: Array, edge_rules: Array) -> Array:
    """The factors by which slopes multiply the durations. Heights override `incline` tags."""
    edge, share = segment_shares(shapes)
    forward_gradient = edge_rules["incline"][edge]
    if len(shapes.heights_m):
        measured = segment_gradients(shapes, lengths_m)
        forward_gradient = np.where(np.isnan(measured), forward_gradient, measured)
    is_steps = edge_rules["flags"][edge] & STEPS > 0
    columns = []
    for direction, sign in enumerate((1, -1)):
        is_riding = profile.is_vehicle & ~edge_rules["is_pushed"][edge, direction]
        factor = slope_factors(sign * forward_gradient, is_riding, is_steps)
        columns.append(1 + np.bincount(edge, share * (factor - 1), len(lengths_m)))
    return np.column_stack(columns)


def _node_delays_s(shapes: Shapes, point_rules: Array) -> Array:
    """The sum of the delays at each edge's nodes. One at an end delays only arriving traffic."""
    points = np.flatnonzero(point_rules["delay_s"])
    edge = shapes.first_point.searchsorted(points, "right") - 1
    facing, delay_s = point_rules["facing"][points], point_rules["delay_s"][points]
    to_nearer_end = np.where(shapes.fractions[points] > 0.5, FORWARD, BACKWARD)
    facing = np.where(facing == TO_JUNCTION, to_nearer_end, facing)
    delays_forward = (facing & FORWARD > 0) & (points != shapes.first_point[edge])
    delays_backward = (facing & BACKWARD > 0) & (points != shapes.first_point[edge + 1] - 1)
    edge_count = len(shapes.first_point) - 1
    return np.column_stack(
        [
            np.bincount(edge, np.where(is_delayed, delay_s, 0), edge_count)
            for is_delayed in (delays_forward, delays_backward)
        ]
    )
