"""How slopes change the speed of a cyclist or a walker, and where along an edge they do so."""

import numpy as np

from routing.network.model import Network, Shapes
from routing.network.sections import NO_SECTIONS, cut_at, length_shares, totals_and_shares
from routing.network.weights import Weights, edge_costs, stress_costs
from routing.profiles.road_flags import FERRY, STEPS
from routing.support.arrays import Array, rows_of_items

_MAX_GRADIENT = 0.3  # anything steeper is an error in the heights, or steps

# Per unit of gradient, a cyclist's time grows by the first of these uphill, and the speed by the
# second downhill. So 8% uphill takes 16 km/h to 6.6, and 8% downhill to 31.
_UPHILL_SLOWDOWN, _DOWNHILL_SPEEDUP = 18, 12
_MAX_DOWNHILL_SPEED_FACTOR = 2.2
# Walkers follow Tobler's hiking function, which is quickest on a slight descent.
_TOBLER_STEEPNESS, _TOBLER_BEST_GRADIENT = 3.5, -0.05
_UPSTAIRS_FACTOR = 1.4

# An edge gets just enough sections for the time to any point on it to be right within this. A
# section for every segment would take more memory than the rest of the network.
_TOLERANCE_S = 1.0
# With an edge drawn this long, the distance from a line in the plot of its time is just a time.
_PLOTTED_LENGTH = 1e9


def segment_gradients(shapes: Shapes, lengths_m: Array) -> Array:
    """By point, the gradient up to the next one of its edge. It is NaN without heights."""
    rise_m = np.diff(shapes.heights_m, append=np.float32(0))
    edge, share = segment_shares(shapes)
    return np.asarray(rise_m / np.maximum(share * lengths_m[edge], 0.1))


def segment_shares(shapes: Shapes) -> tuple[Array, Array]:
    """For each point: its edge, and the share of that edge between it and the next point."""
    edge, share = rows_of_items(shapes.first_point), np.diff(shapes.fractions, append=np.float32(0))
    share[shapes.first_point[1:] - 1] = 0
    return edge, share


def slope_factors(gradient: Array, is_riding: Array, is_steps: Array) -> Array:
    """The time for a metre at each gradient, as a multiple of that on the level."""
    gradient = gradient.clip(-_MAX_GRADIENT, _MAX_GRADIENT)
    factor = np.where(is_riding, _cycling_factor(gradient), _walking_factor(gradient))
    return np.where(is_steps, np.where(gradient > 0, _UPSTAIRS_FACTOR, 1), factor)


def with_hill_sections(network: Network, weights: Weights) -> Weights:
    """A network's own weights, with sections on the edges whose slope changes along them."""
    shapes = network.shapes
    if network.about.has_motor or not len(shapes.heights_m):
        return weights
    gradient = np.nan_to_num(segment_gradients(shapes, network.edges.length_m[::2]))
    tables = [_hill_sections(network, gradient, direction) for direction in (0, 1)]
    sections = np.concatenate(tables)
    sections = sections[np.argsort(sections["edge"], kind="stable")]
    sections["unslowed_duration"] = sections["profile_duration"] = sections["duration"]
    if weights.unit == "s":  # Stress counts by the metre, and the rest of the cost by the second.
        of_stress = stress_costs(network)[sections["edge"]]
        of_time = np.maximum(edge_costs(weights)[sections["edge"]] - of_stress, 0)
        costs = of_stress * length_shares(sections) + of_time * sections["duration"]
        _, sections["cost"] = totals_and_shares(sections, costs)
    return weights._replace(sections=sections)


def _hill_sections(network: Network, gradient: Array, direction: int) -> Array:
    """The sections of one direction of the edges, with their shares of the duration."""
    import shapely

    shapes, edges = network.shapes, network.edges
    edge, share = segment_shares(shapes)
    directed, flags = 2 * edge.astype(np.int64) + direction, edges.flags[edge]
    is_riding = network.about.is_vehicle & ~edges.is_pushed[directed]
    times = share * slope_factors(
        -gradient if direction else gradient, is_riding, flags & STEPS > 0
    )
    # By point, this is the share of its edge's time that lies before it, along the edge's points.
    passed = np.cumsum(times, dtype=float) - times
    passed -= passed[shapes.first_point[edge]]
    passed /= passed[shapes.first_point[edge + 1] - 1].clip(1e-9)
    edge_s = np.where(flags & FERRY, 0, edges.duration_s[directed])
    is_uneven = np.bincount(edge, np.abs(passed - shapes.fractions) * edge_s > _TOLERANCE_S) > 0
    points = np.flatnonzero(is_uneven[edge])
    if not len(points):
        return NO_SECTIONS

    # The third coordinate takes no part, and tells afterwards which points are left.
    plots = shapely.linestrings(
        shapes.fractions[points].astype(float) * _PLOTTED_LENGTH,
        (passed * edge_s)[points],
        points,
        indices=(np.cumsum(is_uneven) - 1)[edge[points]],
    )
    simple = shapely.simplify(plots, _TOLERANCE_S, preserve_topology=False)
    points = shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int)
    fractions = shapes.fractions[points].astype(float)
    cuts = 1 - fractions if direction else fractions
    sections = cut_at(NO_SECTIONS, directed[points], cuts, cuts)

    # With the edges set apart along one axis, a single interpolation serves them all.
    bounds = np.array([sections["start"], sections["end"]])
    places = 2 * (sections["edge"] >> 1) + (1 - bounds if direction else bounds)
    at_start, at_end = np.interp(places, 2 * edge[points] + fractions, passed[points])
    _, sections["duration"] = totals_and_shares(sections, np.abs(at_end - at_start))
    return sections


def _walking_factor(gradient: Array) -> Array:
    excess = np.abs(gradient - _TOBLER_BEST_GRADIENT) - abs(_TOBLER_BEST_GRADIENT)
    return np.asarray(np.exp(_TOBLER_STEEPNESS * excess))


def _cycling_factor(gradient: Array) -> Array:
    speed_factor = np.minimum(1 + _DOWNHILL_SPEEDUP * np.abs(gradient), _MAX_DOWNHILL_SPEED_FACTOR)
    return np.asarray(np.where(gradient > 0, 1 + _UPHILL_SLOWDOWN * gradient, 1 / speed_factor))
