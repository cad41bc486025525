"""Finding roads by position: the nearest one to a point, and those in a box."""

import math

import numpy as np

from routing.errors import InputError
from routing.network.model import BoxTree, Network, Shapes
from routing.network.shapes import point_between, wrapped_e7
from routing.profiles.way_rules import KEEPS_LEFT, SHUT
from routing.search.graph import NONE
from routing.support.arrays import Array, spans
from routing.support.jit import helper, inline, kernel, prefetch, signed, unsigned
from routing.support.sphere import DEGREE_M, E7, hilbert_order, signed_deg

SNAP = np.dtype(
    [
        # The question. A latitude of NaN asks nothing, and the answer stays as it is.
        ("lat", "f8"),
        ("lon", "f8"),
        ("street_key", "i4"),  # the street to prefer, or 0
        ("is_building", "i4"),  # so that it is on no road, however near
        # The answer. Both `edge` and `junction` are NONE if no road is near enough.
        ("edge", "i4"),
        ("junction", "i4"),  # NONE in mid-edge
        ("fraction", "f8"),
        ("road_lat", "f8"),
        ("road_lon", "f8"),
        ("distance_m", "f8"),
        ("moved_off", "i4"),  # 0, or the flags of the nearer road that was passed over
        ("cut_off", "i4"),  # as for a state
        # More of the question: the wishes of an `Approach`, which are 0 if there are none.
        ("heading_deg", "f4"),
        ("tolerance_deg", "f4"),  # above 0 if there is a heading
        ("side", "i2"),  # KERB or OPPOSITE
        ("takes_any_road", "i2"),
        # Their answer: the directions of `edge` that go against them. See `is_barred`.
        ("barred", "i4"),
    ]
)
"""A point, and where it meets the network."""

KERB, OPPOSITE = 1, -1
BOTH_WAYS = 3

ON_THE_SPOT_M = 0.05  # a few times the precision of OSM's coordinates
EVEN_SHUT = SHUT
NO_EDGES = np.zeros(0, np.int32)

_INSIDE_M = 0.01
_FAN_OUT = 8
_LEAF_SEGMENTS = 8
_UNIT_M = DEGREE_M / E7
_VISIT = np.dtype([("gap", "f8"), ("level", "i4"), ("index", "i4")])


def build_tree(shapes: Shapes) -> BoxTree:
    leaf_counts = -((1 - np.diff(shapes.first_point)) // _LEAF_SEGMENTS)
    edge = np.repeat(np.arange(len(leaf_counts)), leaf_counts)
    start = shapes.first_point[edge] + spans(0 * leaf_counts, leaf_counts) * _LEAF_SEGMENTS
    end_e7 = shapes.points_e7[np.minimum(start + _LEAF_SEGMENTS, shapes.first_point[edge + 1] - 1)]
    low = np.minimum(np.minimum.reduceat(shapes.points_e7, start), end_e7)
    high = np.maximum(np.maximum.reduceat(shapes.points_e7, start), end_e7)
    order = hilbert_order(low // 2 + high // 2)
    boxes = np.hstack([low, high])[order]
    crosses_180 = boxes[:, 3].astype(np.int64) - boxes[:, 1] > 180 * E7
    boxes[crosses_180, 1], boxes[crosses_180, 3] = -180 * E7, 180 * E7

    levels = [boxes]
    while len(below := levels[-1]) > 1:
        groups = np.arange(0, len(below), _FAN_OUT)
        corners = (
            np.minimum.reduceat(below[:, :2], groups),
            np.maximum.reduceat(below[:, 2:], groups),
        )
        levels.append(np.hstack(corners))
    first_box = np.cumsum([0, *map(len, levels)])
    leaves = np.column_stack([edge, start])[order].astype(np.int32)
    return BoxTree(np.concatenate(levels), first_box, leaves)


def bounds_deg(tree: BoxTree) -> tuple[float, float, float, float]:
    """South, west, north and east of all roads."""
    if not len(tree.leaves):
        raise InputError("This graph has no edges, so it has no bounds.")
    south, west, north, east = (tree.boxes_e7[-1] / E7).tolist()
    return south, west, north, east


def edges_in_box(tree: BoxTree, south: float, west: float, north: float, east: float) -> Array:
    """The edges that may touch a box, sorted. The box may reach past longitude 180."""
    found = np.arange(min(1, len(tree.leaves)))
    for level in reversed(range(len(tree.first_box) - 1)):
        found = found[found < tree.first_box[level + 1] - tree.first_box[level]]
        boxes = tree.boxes_e7[tree.first_box[level] + found] / E7
        gap_deg = signed_deg((boxes[:, 1] + boxes[:, 3] - west - east) / 2)
        overlaps = np.abs(gap_deg) <= (boxes[:, 3] - boxes[:, 1] + east - west) / 2
        found = found[overlaps & (boxes[:, 0] <= north) & (boxes[:, 2] >= south)]
        if level:
            found = (found[:, None] * _FAN_OUT + np.arange(_FAN_OUT)).ravel()
    edges = np.sort(tree.leaves[found, 0])  # np.unique hashes, which takes seconds on a country
    return np.asarray(edges[np.diff(edges, prepend=NONE) != 0])


def new_stack(tree: BoxTree) -> Array:
    """The scratch memory of `snap_within`."""
    return np.zeros(_FAN_OUT * len(tree.first_box), _VISIT)


def is_lost(snaps: Array) -> Array:
    return np.asarray((snaps["edge"] == NONE) & (snaps["junction"] == NONE))


@kernel
def snap_within(
    network: Network,
    flags: Array,
    stack: Array,
    snap: np.record,
    radius_m: float,
    shunned_flags: int,
    street_key: int,
    taken: Array,
) -> bool:
    """Put a snap on the nearest edge that suits, or leave it as it is if there is none.

    `flags` are by edge. One that is SHUT is shunned unless `shunned_flags` has EVEN_SHUT.
    With a `street_key` other than 0, only that street suits. No edge that
    is `taken` does, and no part of one where the snap's wishes bar both directions.
    """
    tree, shapes = network.tree, network.shapes
    # Distances are squared, in units of 1e-7 degrees of latitude, on a plane around the point.
    lat, lon, shrink = snap.lat * E7, snap.lon * E7, math.cos(math.radians(snap.lat))
    best, best_edge, best_point, best_share = (radius_m / _UNIT_M) ** 2 + 1e-6, NONE, NONE, 0.0
    stack[0].gap, stack[0].level, stack[0].index = 0, len(tree.first_box) - 2, 0
    size = min(1, len(tree.leaves))
    while size:
        size -= 1
        level, index = stack[size].level, stack[size].index
        if stack[size].gap >= best:
            continue
        if level == 0:
            edge, start = tree.leaves[index, 0], tree.leaves[index, 1]
            end = min(start + _LEAF_SEGMENTS, shapes.first_point[edge + 1] - 1)
            nearest, nearest_point, nearest_share = best, NONE, 0.0
            for point in range(start, end):
                gap, share = _to_segment(shapes.points_e7, unsigned(point), lat, lon, shrink)
                if gap < nearest and not (
                    snap.tolerance_deg
                    and _barred(network, snap, signed(edge), signed(point)) == BOTH_WAYS
                ):
                    nearest, nearest_point, nearest_share = gap, point, share
            if nearest < best and _suits(network, flags, edge, shunned_flags, street_key, taken):
                best = nearest
                best_edge = edge
                best_point = nearest_point
                best_share = nearest_share
            continue

        below, floor = tree.first_box[level - 1], size
        for child in range(
            index * _FAN_OUT, min((index + 1) * _FAN_OUT, tree.first_box[level] - below)
        ):
            gap = _to_box(tree.boxes_e7[below + child], lat, lon, shrink)
            if gap < best:
                _look_ahead(network, level - 1, child)
                slot = size
                while slot > floor and stack[slot - 1].gap < gap:  # the nearest goes on top
                    stack[slot] = stack[slot - 1]
                    slot -= 1
                stack[slot].gap, stack[slot].level, stack[slot].index = gap, level - 1, child
                size += 1
    if best_edge == NONE:
        return False
    snap.distance_m = math.sqrt(best) * _UNIT_M
    snap.barred = 0
    if snap.tolerance_deg or snap.side:
        snap.barred = _barred(network, snap, signed(best_edge), signed(best_point))
    _place_on_edge(network, snap, signed(best_edge), signed(best_point), best_share, shrink)
    return True


@inline
def is_barred(snap: np.record, directed_edge: int) -> bool:
    """Whether a trip may not be at a snap in this direction of its edge."""
    return bool(snap.barred >> (directed_edge & 1) & 1)


@helper
def _barred(network: Network, snap: np.record, edge: int, point: int) -> int:
    """A bit for each direction of the segment after a point that goes against a snap's wishes."""
    edges, points_e7, barred = network.edges, network.shapes.points_e7, 0
    lat, lon = np.float64(points_e7[point, 0]), np.float64(points_e7[point, 1])
    shrink = math.cos(math.radians(snap.lat))
    rise, run = points_e7[point + 1, 0] - lat, wrapped_e7(points_e7[point + 1, 1] - lon) * shrink
    length = math.sqrt(rise * rise + run * run) + 1e-12
    forward, backward = 2 * edge, 2 * edge + 1
    if snap.tolerance_deg:
        heading = math.radians(snap.heading_deg)
        cosine = (rise * math.cos(heading) + run * math.sin(heading)) / length
        least = math.cos(math.radians(snap.tolerance_deg)) - 1e-6
        barred |= 0 if cosine >= least and edges.is_open[forward] else 1
        barred |= 0 if -cosine >= least and edges.is_open[backward] else 2
    is_two_way = (
        edges.level[forward] == edges.level[backward]
        and edges.is_pushed[forward] == edges.is_pushed[backward]
    )
    if snap.side and is_two_way and not network.about.is_on_foot:
        north, east = snap.lat * E7 - lat, wrapped_e7(snap.lon * E7 - lon) * shrink
        right_m = (east * rise - north * run) / length * _UNIT_M
        wanted = -snap.side if edges.flags[edge] & KEEPS_LEFT else snap.side
        if abs(right_m) > ON_THE_SPOT_M:
            barred |= 2 if right_m * wanted > 0 else 1
    return barred


@inline
def _look_ahead(network: Network, level: int, index: int) -> None:
    """Start loading what a box holds. A snap spends most of its time waiting for memory."""
    tree = network.tree
    if level == 0:
        prefetch(network.shapes.first_point, tree.leaves[index, 0])
        prefetch(network.shapes.points_e7, 2 * tree.leaves[index, 1])
    elif level == 1:
        prefetch(tree.leaves, 2 * _FAN_OUT * index)


@inline
def _suits(
    network: Network, flags: Array, edge: int, shunned: int, street_key: int, taken: Array
) -> bool:
    for index in range(len(taken)):
        if taken[index] == edge:
            return False
    return bool(
        flags[edge] & (shunned ^ SHUT) == 0
        and (street_key == 0 or network.edges.street_key[edge] == street_key)
    )


@inline
def _place_on_edge(
    network: Network, snap: np.record, edge: int, point: int, share: float, shrink: float
) -> None:
    shapes = network.shapes
    before, after = np.float64(shapes.fractions[point]), np.float64(shapes.fractions[point + 1])
    snap.edge, snap.junction, snap.fraction = edge, NONE, before + share * (after - before)
    snap.road_lat, snap.road_lon = point_between(shapes, point, share)
    if snap.barred:  # a corner has no direction, so the snap stays just inside its segment
        margin = min(_INSIDE_M / network.edges.length_m[2 * edge], (after - before) / 2)
        snap.fraction = min(max(snap.fraction, before + margin), after - margin)
        return
    is_late = int(snap.fraction > 0.5)
    end = shapes.first_point[edge + is_late] - is_late
    north = shapes.points_e7[end, 0] - snap.road_lat * E7
    east = wrapped_e7(shapes.points_e7[end, 1] - snap.road_lon * E7) * shrink
    if north * north + east * east < (ON_THE_SPOT_M / _UNIT_M) ** 2:
        snap.junction, snap.fraction = network.edges.head[2 * edge + 1 - is_late], is_late


@inline
def _to_box(box: Array, lat: float, lon: float, shrink: float) -> float:
    north = max(0.0, max(box[0] - lat, lat - box[2]))
    centre, half_width = 0.5 * box[1] + 0.5 * box[3], 0.5 * box[3] - 0.5 * box[1]
    east = max(0.0, abs(wrapped_e7(lon - centre)) - half_width) * shrink
    return north * north + east * east


@inline
def _to_segment(
    points_e7: Array, point: int, lat: float, lon: float, shrink: float
) -> tuple[float, float]:
    """The squared distance to the segment after a point, and how far along it the nearest lies."""
    start_lat, start_lon = np.float64(points_e7[point, 0]), np.float64(points_e7[point, 1])
    north, east = lat - start_lat, wrapped_e7(lon - start_lon) * shrink
    following = point + unsigned(1)
    rise = points_e7[following, 0] - start_lat
    run = wrapped_e7(points_e7[following, 1] - start_lon) * shrink
    share = min(1.0, max(0.0, (north * rise + east * run) / (rise * rise + run * run + 1e-12)))
    north, east = north - share * rise, east - share * run
    return north * north + east * east, share


@inline
def leaves_near(
    tree: BoxTree, stack: Array, point: np.record, shrink: float, radius_m: float, found: Array
) -> int:
    """Write the leaves that may pass near a point, as far as there is room, and count them."""
    lat, lon, limit = point.lat * E7, point.lon * E7, (radius_m / _UNIT_M) ** 2
    stack[0].level, stack[0].index = len(tree.first_box) - 2, 0
    size, count = min(1, len(tree.leaves)), 0
    while size and count < len(found):
        size -= 1
        level, index = stack[size].level, stack[size].index
        if level == 0:
            found[count] = index
            count += 1
            continue
        below = tree.first_box[level - 1]
        end = min((index + 1) * _FAN_OUT, tree.first_box[level] - below)
        for child in range(index * _FAN_OUT, end):
            if _to_box(tree.boxes_e7[below + child], lat, lon, shrink) <= limit:
                stack[size].level, stack[size].index = level - 1, child
                size += 1
    return count


@inline
def leaf_segments(network: Network, leaf: int) -> tuple[int, int, int]:
    """Its edge, and the range of the points at which its segments start."""
    edge, start = network.tree.leaves[leaf, 0], network.tree.leaves[leaf, 1]
    return edge, start, min(start + _LEAF_SEGMENTS, network.shapes.first_point[edge + 1] - 1)


@inline
def project(shapes: Shapes, segment: int, point: np.record, shrink: float) -> tuple[float, float]:
    """The square metres from a point to a segment, and how far along that the nearest lies."""
    lat, lon = point.lat * E7, point.lon * E7
    gap, share = _to_segment(shapes.points_e7, unsigned(segment), lat, lon, shrink)
    return gap * _UNIT_M**2, share
