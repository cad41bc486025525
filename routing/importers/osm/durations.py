"""How long each edge takes: its way's speed, less what bends, slopes and signs take away."""

import numpy as np

from routing.network.model import Shapes
from routing.profiles import node_rules as nodes
from routing.profiles.profile import Profile
from routing.profiles.way_rules import FERRY, STEPS
from routing.support import sphere
from routing.support.arrays import Array, owners
from routing.support.sphere import E7

_SHORTEST_BEND_M = 12  # a kink between closer nodes is the mapper's, not the road's
_STEEPEST = 0.3  # more is an error of the heights, or steps
_POINTS_PER_SLICE = 1 << 20

# Cyclists: 8% uphill takes 16 km/h to 6.5, and 8% downhill to 31.
_CLIMBING, _COASTING, _MOST_COASTING = 18, 12, 2.2
# Walkers, by Tobler's hiking function: quickest on a slight descent.
_TOBLER_STEEPNESS, _TOBLER_BEST_GRADIENT = 3.5, -0.05
_CLIMBING_STAIRS = 1.4


def edge_durations_s(
    profile: Profile, shapes: Shapes, lengths_m: Array, rules: Array, node_rules: Array
) -> Array:
    """Rows of forward and backward. `rules` are by edge, and `node_rules` by point."""
    with np.errstate(divide="ignore", invalid="ignore"):
        usual_s = np.nan_to_num(3.6 * lengths_m[:, None] / rules["kph"], posinf=0)
    slowing, delay_s = np.ones_like(usual_s), np.zeros_like(usual_s)
    breaks = np.flatnonzero(np.diff(shapes.first_point[:-1] // _POINTS_PER_SLICE)) + 1
    for edges in np.split(np.arange(len(lengths_m)), breaks):
        own, points = shapes.take(edges), slice(*shapes.first_point[[edges[0], edges[-1] + 1]])
        if sideways := profile.sideways_m_s2:
            slowing[edges] = _by_bends(own, lengths_m[edges], rules["kph"][edges], sideways)
        if not profile.has_motor:
            slowing[edges] *= _by_slopes(profile, own, lengths_m[edges], rules[edges])
        delay_s[edges] = _node_delays_s(own, node_rules[points])
    slowing[rules["flags"] & FERRY > 0] = 1
    if profile.max_speed_kph:
        is_ridden = (rules["flags"] & FERRY == 0)[:, None]
        slowing = np.maximum(slowing, is_ridden * rules["kph"] / profile.max_speed_kph)
    return np.asarray((usual_s * slowing + delay_s) * (rules["kph"] > 0))


def _segments(shapes: Shapes) -> tuple[Array, Array]:
    """By point: its edge, and the share of that which lies between it and the next."""
    edge, share = owners(shapes.first_point), np.diff(shapes.fractions, append=np.float32(0))
    share[shapes.first_point[1:] - 1] = 0
    return edge, share


def _by_bends(shapes: Shapes, lengths_m: Array, speeds_kph: Array, sideways_m_s2: float) -> Array:
    edge, share = _segments(shapes)
    points_deg = shapes.points_e7 / E7
    inner = np.flatnonzero((share[1:] > 0) & (share[:-1] > 0)) + 1
    bearings_deg = sphere.bearing_deg(points_deg[:-1], points_deg[1:])
    angle = np.radians(np.abs(sphere.signed_deg(bearings_deg[inner] - bearings_deg[inner - 1])))
    edge, share = edge[inner], (share[inner - 1] + share[inner]) / 2
    radius_m = np.maximum(share * lengths_m[edge], _SHORTEST_BEND_M) / np.maximum(angle, 1e-6)
    most_kph = 3.6 * np.sqrt(sideways_m_s2 * radius_m)
    lost = (share * np.maximum(kph[edge] / most_kph - 1, 0) for kph in speeds_kph.T)
    return 1 + np.column_stack([np.bincount(edge, own, len(lengths_m)) for own in lost])


def _by_slopes(profile: Profile, shapes: Shapes, lengths_m: Array, rules: Array) -> Array:
    edge, share = _segments(shapes)
    gradient = rules["incline"][edge]
    if len(shapes.heights_m):
        rise_m = np.diff(shapes.heights_m, append=np.float32(0))
        measured = rise_m / np.maximum(share * lengths_m[edge], 0.1)
        gradient = np.where(np.isnan(measured), gradient, measured)
    is_steps, columns = rules["flags"][edge] & STEPS > 0, []
    for side, sign in enumerate((1, -1)):
        own = (sign * gradient).clip(-_STEEPEST, _STEEPEST)
        slowing = np.exp(
            _TOBLER_STEEPNESS * (np.abs(own - _TOBLER_BEST_GRADIENT) + _TOBLER_BEST_GRADIENT)
        )
        if profile.is_vehicle:
            riding = np.where(
                own > 0,
                1 + _CLIMBING * own,
                1 / np.minimum(1 + _COASTING * np.abs(own), _MOST_COASTING),
            )
            slowing = np.where(rules["is_pushed"][edge, side], slowing, riding)
        slowing = np.where(is_steps, np.where(own > 0, _CLIMBING_STAIRS, 1), slowing)
        columns.append(1 + np.bincount(edge, share * (slowing - 1), len(lengths_m)))
    return np.column_stack(columns)


def _node_delays_s(shapes: Shapes, node_rules: Array) -> Array:
    """A node at an edge's end delays those who come to it."""
    points = np.flatnonzero(node_rules["delay_s"])
    edge = shapes.first_point.searchsorted(points, "right") - 1
    facing, delay_s = node_rules["facing"][points], node_rules["delay_s"][points]
    nearer = np.where(shapes.fractions[points] > 0.5, nodes.FORWARD, nodes.BACKWARD)
    facing = np.where(facing == nodes.TO_JUNCTION, nearer, facing)
    forward = (facing & nodes.FORWARD > 0) & (points != shapes.first_point[edge])
    backward = (facing & nodes.BACKWARD > 0) & (points != shapes.first_point[edge + 1] - 1)
    count = len(shapes.first_point) - 1
    return np.column_stack([np.bincount(edge, delay_s * own, count) for own in (forward, backward)])
