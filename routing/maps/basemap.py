"""The map beneath every scene: roads and scenery, for `static/basemap.js`."""

import math

import numpy as np

from routing.maps.extents import box_around, end_points_deg, outer_corners
from routing.maps.packing import pack, pack_lines
from routing.maps.road_ranks import road_ranks, thinned, thinning_note
from routing.maps.scenery import scenery_scene
from routing.maps.scenes import Scene
from routing.network.credit import credit_for
from routing.network.model import Network, require_coordinates
from routing.network.shapes import stretches_of
from routing.network.spatial import edges_in_box
from routing.support.arrays import Array
from routing.support.sphere import DEGREE_M

MAX_BASE_EDGES = 100_000

_WHOLE_NETWORK_EDGES = 25_000  # a network up to this size is drawn whole, wherever the trip is
_MIN_MARGIN_M = 1500


def roads_scene(network: Network, south: float, west: float, north: float, east: float) -> Scene:
    """The base map of one view of the live page, with a note if a closer one would show more."""
    scene = base_map(network, [south, west, north, east])[0]
    if scene["scenery"] and not scene["scenery"]["is_whole"] and not scene["note"]:
        scene["note"] = "Zoom in for finer shores, parks and names."
    return scene


def base_map(network: Network, bounds: list[float]) -> tuple[Scene, Array]:
    """The scene of the roads and scenery in a box, and its edges in the order of its lines."""
    require_coordinates(network)
    edges = edges_in_box(network.tree, *bounds)
    ranks = road_ranks(network, edges)
    drawn = thinned(ranks, MAX_BASE_EDGES)
    drawn = drawn[np.argsort(-ranks[drawn], kind="stable")]  # main roads are painted last
    near_lon = (bounds[1] + bounds[3]) / 2
    stretches = stretches_of(2 * edges[drawn])
    ends_deg = end_points_deg(network, stretches)
    scene = {
        "lines": pack_lines(network, stretches, near_lon, MAX_BASE_EDGES),
        "bounds": box_around(ends_deg, near_lon) if len(drawn) else bounds,
        "rank": pack(ranks[drawn]),
        "scenery": scenery_scene(network, bounds),
        "is_osm_data": credit_for(network) is not None,
        "note": thinning_note("The base map shows", len(drawn), len(edges), MAX_BASE_EDGES),
    }
    return scene, edges[drawn]


def roads_around(network: Network, *boxes: list[float]) -> tuple[Scene, Array]:
    """As `base_map`, for a saved page: around these boxes, with a wide margin to drag into."""
    low, high = outer_corners(boxes)
    # A window is seldom the shape of the trip, so the margin goes by the trip's longer side.
    degree_m = DEGREE_M * np.array([1, max(0.01, math.cos(math.radians(low[0])))])
    margin_deg = max(_MIN_MARGIN_M, ((high - low) * degree_m).max()) / degree_m
    edge_count = len(network.edges.way)
    if edge_count <= _WHOLE_NETWORK_EDGES:
        margin_deg = np.array([180, 180])
    bounds = [*(low - margin_deg), *(high + margin_deg)]
    roads, edges = base_map(network, bounds)
    if len(edges) < edge_count and not roads["note"]:
        roads["note"] = "The base map shows only the roads nearby."
    return roads, edges
