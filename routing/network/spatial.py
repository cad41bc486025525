"""Finding roads by position: the nearest one to a point, and those in a box.

The index is a packed R-tree. A *segment* is the straight piece of an edge from one of its points to
the next, and a *leaf* is a run of up to eight segments. The leaves are sorted along a Hilbert
curve, so that neighbours stay together. Box `i` of each higher level bounds the boxes `8i` to
`8i + 7` of the level below, so the tree needs no pointers.

Near a point the Earth is taken as flat. Its units are 1e-7 degrees of latitude, and a difference of
longitude is multiplied by `cos_lat`, the cosine of the point's latitude. Distances are compared as
their squares.
"""

import math

import numpy as np

from routing.errors import InputError
from routing.network.model import BoxTree, Network, Shapes
from routing.network.shapes import point_between, wrapped_e7
from routing.profiles.road_flags import FRAGMENT, KEEPS_LEFT, TEMPORARILY_CLOSED
from routing.search.graph import NONE
from routing.support.arrays import Array, positions_in_rows
from routing.support.jit import helper, inline, kernel, prefetch, signed, unsigned
from routing.support.sphere import DEGREE_M, E7, hilbert_order, signed_deg

SNAP = np.dtype(
    [
        # The location to put on a road. If `lat` is NaN, the result has been filled in already.
        ("lat", "f8"),
        ("lon", "f8"),
        ("street_key", "i4"),  # the `street_key` of the street to prefer, or 0
        ("is_building", "i4"),  # if so, it does not count as on a road, however near
        # The result. Both `edge` and `junction` are NONE if no road is near enough.
        ("edge", "i4"),
        ("junction", "i4"),  # the junction that it lands on, or NONE in mid-edge
        ("fraction", "f8"),  # how far along the edge it lands
        ("road_lat", "f8"),
        ("road_lon", "f8"),
        ("distance_m", "f8"),  # from the location to the road
        ("moved_off", "i4"),  # 0, or the flags of the nearer road that was passed over
        ("cut_off", "i4"),  # the bits NO_WAY_OUT and NO_WAY_IN, as in `Access.cut_off`
        # What an `Approach` requires. All of these are 0 for any other location.
        ("heading_deg", "f4"),
        ("tolerance_deg", "f4"),  # above 0 if there is a heading
        ("side", "i2"),  # KERB or OPPOSITE
        ("takes_any_road", "i2"),
        # A bit for each direction of `edge` that does not meet those. See `is_barred`.
        ("barred", "i4"),
    ]
)
"""A location, and the point of the network that it is snapped to."""

KERB, OPPOSITE = 1, -1
_FORWARD_BARRED, _BACKWARD_BARRED = 1, 2
BOTH_BARRED = _FORWARD_BARRED | _BACKWARD_BARRED

SAME_POINT_M = 0.05
"""Points that are this close count as one. It is a few times the precision of OSM's coordinates."""

INCLUDE_TEMPORARILY_CLOSED = TEMPORARILY_CLOSED
"""Among the excluded flags of `snap_within`, this lets in the edges that are TEMPORARILY_CLOSED."""

NO_EDGES = np.zeros(0, np.int32)

FAN_OUT = 8
"""How many boxes of the level below one box of the tree bounds."""

UNIT_M = DEGREE_M / E7

_CORNER_MARGIN_M = 0.01
_LEAF_SEGMENTS = 8
_STACK_ENTRY = np.dtype([("squared_distance", "f8"), ("level", "i4"), ("index", "i4")])
"""A box that is still to be visited, by its level in the tree and its index there."""


def build_tree(shapes: Shapes) -> BoxTree:
    """The spatial index of these edges."""
    segment_counts = np.diff(shapes.first_point) - 1
    leaf_counts = (segment_counts + _LEAF_SEGMENTS - 1) // _LEAF_SEGMENTS
    # By leaf: its edge, its first point, and the position of its last.
    edge = np.repeat(np.arange(len(leaf_counts)), leaf_counts)
    index_in_edge = positions_in_rows(leaf_counts)
    start = shapes.first_point[edge] + index_in_edge * _LEAF_SEGMENTS
    end_e7 = shapes.points_e7[np.minimum(start + _LEAF_SEGMENTS, shapes.first_point[edge + 1] - 1)]
    low = np.minimum(np.minimum.reduceat(shapes.points_e7, start), end_e7)
    high = np.maximum(np.maximum.reduceat(shapes.points_e7, start), end_e7)
    order = hilbert_order(low // 2 + high // 2)
    boxes = np.hstack([low, high])[order]
    crosses_180 = boxes[:, 3].astype(np.int64) - boxes[:, 1] > 180 * E7
    boxes[crosses_180, 1], boxes[crosses_180, 3] = -180 * E7, 180 * E7

    levels = [boxes]
    while len(levels[-1]) > 1:
        below = levels[-1]
        groups = np.arange(0, len(below), FAN_OUT)
        corners = (
            np.minimum.reduceat(below[:, :2], groups),
            np.maximum.reduceat(below[:, 2:], groups),
        )
        levels.append(np.hstack(corners))
    first_box = np.cumsum([0, *map(len, levels)])
    leaves = np.column_stack([edge, start])[order].astype(np.int32)
    return BoxTree(np.concatenate(levels), first_box, leaves)


def bounds_deg(tree: BoxTree) -> tuple[float, float, float, float]:
    """The south, west, north and east bounds of all roads."""
    if not len(tree.leaves):
        raise InputError("This graph has no edges, so it has no bounds.")
    south, west, north, east = (tree.boxes_e7[-1] / E7).tolist()
    return south, west, north, east


def edges_in_box(tree: BoxTree, south: float, west: float, north: float, east: float) -> Array:
    """The edges that may touch a box, sorted. The box may reach past longitude 180."""
    # These are the boxes to test on each level. At the top there is the root, if there is any road.
    indexes = np.arange(min(1, len(tree.leaves)))
    for level in reversed(range(len(tree.first_box) - 1)):
        indexes = indexes[indexes < tree.first_box[level + 1] - tree.first_box[level]]
        boxes = tree.boxes_e7[tree.first_box[level] + indexes] / E7
        gap_deg = signed_deg((boxes[:, 1] + boxes[:, 3] - west - east) / 2)
        overlaps = np.abs(gap_deg) <= (boxes[:, 3] - boxes[:, 1] + east - west) / 2
        indexes = indexes[overlaps & (boxes[:, 0] <= north) & (boxes[:, 2] >= south)]
        if level:
            indexes = (indexes[:, None] * FAN_OUT + np.arange(FAN_OUT)).ravel()
    # This is np.unique by sorting. Its own hashing takes seconds on a country.
    edges = np.sort(tree.leaves[indexes, 0])
    return np.asarray(edges[np.diff(edges, prepend=NONE) != 0])


def new_tree_stack(tree: BoxTree) -> Array:
    """The working memory that `snap_within` and `leaves_near` need for walking the tree."""
    return np.zeros(FAN_OUT * len(tree.first_box), _STACK_ENTRY)


def is_unsnapped(snaps: Array) -> Array:
    """By SNAP record, whether it is on no road."""
    return np.asarray((snaps["edge"] == NONE) & (snaps["junction"] == NONE))


def road_points_deg(snaps: Array) -> Array:
    """Where each SNAP record meets the road, as rows of lat, lon."""
    return np.column_stack([snaps["road_lat"], snaps["road_lon"]])


@kernel
def snap_within(
    network: Network,
    flags: Array,
    stack: Array,
    snap: np.record,
    radius_m: float,
    excluded_flags: int,
    street_key: int,
    excluded_edges: Array,
) -> bool:
    """Put a snap on the nearest edge that suits, and return whether there is one.

    The search is depth first. It visits the nearest child of a box first, and skips each box that
    is farther than the best edge so far. A segment that cannot be travelled at the snap's heading
    is passed over. Of equally near edges, that of the last leaf is taken.

    Args:
        network: The network.
        flags: By edge, the flags of `Access`.
        stack: Memory from `new_tree_stack`.
        snap: A SNAP record. It is left as it is if no edge suits.
        radius_m: How far away the edge may be.
        excluded_flags: An edge with any of these does not suit. Nor does one that is
            TEMPORARILY_CLOSED, unless these include `INCLUDE_TEMPORARILY_CLOSED`.
        street_key: Unless it is 0, only edges of this street suit.
        excluded_edges: These edges do not suit.
    """
    tree, shapes = network.tree, network.shapes
    # Here `best`, `nearest` and `squared` are squared distances: to the best edge so far, to the
    # nearest segment of one leaf, and to one segment or box.
    lat, lon, cos_lat = snap.lat * E7, snap.lon * E7, math.cos(math.radians(snap.lat))
    best, best_edge, best_point, best_share = (radius_m / UNIT_M) ** 2 + 1e-6, NONE, NONE, 0.0
    # The bound is a little above the best, so that rounding hides no box with an equally near edge.
    bound, best_leaf = best, NONE
    stack[0].squared_distance, stack[0].level, stack[0].index = 0, len(tree.first_box) - 2, 0
    size = min(1, len(tree.leaves))
    while size:
        size -= 1
        level, index = stack[size].level, stack[size].index
        if stack[size].squared_distance >= bound:
            continue
        if level == 0:
            edge, start = tree.leaves[index, 0], tree.leaves[index, 1]
            if excluded_flags & FRAGMENT and flags[edge] & FRAGMENT:
                continue  # A point that moves off a fragment passes over all its edges.
            end = min(start + _LEAF_SEGMENTS, shapes.first_point[edge + 1] - 1)
            nearest, nearest_point, nearest_share = bound, NONE, 0.0
            for point in range(start, end):
                squared, share = squared_to_segment(
                    shapes.points_e7, unsigned(point), lat, lon, cos_lat
                )
                if squared < nearest and not (
                    snap.tolerance_deg
                    and _barred_directions(network, snap, signed(edge), signed(point))
                    == BOTH_BARRED
                ):
                    nearest, nearest_point, nearest_share = squared, point, share
            is_better = nearest < best or (nearest == best and index > best_leaf != NONE)
            if is_better and _suits(
                network, flags, edge, excluded_flags, street_key, excluded_edges
            ):
                best, bound = nearest, nearest * (1 + 1e-9) + 1e-6
                best_leaf = index
                best_edge = edge
                best_point = nearest_point
                best_share = nearest_share
            continue

        below, first_slot = tree.first_box[level - 1], size
        for child in range(
            index * FAN_OUT, min((index + 1) * FAN_OUT, tree.first_box[level] - below)
        ):
            squared = _squared_to_box(tree.boxes_e7[below + child], lat, lon, cos_lat)
            if squared < bound:
                _prefetch_box(network, level - 1, child)
                slot = size
                # The children are sorted as they are pushed, with the nearest on top.
                while slot > first_slot and stack[slot - 1].squared_distance < squared:
                    stack[slot] = stack[slot - 1]
                    slot -= 1
                stack[slot].squared_distance = squared
                stack[slot].level, stack[slot].index = level - 1, child
                size += 1
    if best_edge == NONE:
        return False
    snap.distance_m = math.sqrt(best) * UNIT_M
    snap.barred = 0
    if snap.tolerance_deg or snap.side:
        snap.barred = _barred_directions(network, snap, signed(best_edge), signed(best_point))
    place_on_edge(network, snap, signed(best_edge), signed(best_point), best_share, cos_lat)
    return True


@inline
def is_barred(snap: np.record, directed_edge: int) -> bool:
    """Whether a snap's heading or side of the road rules out this direction of its edge."""
    return bool(snap.barred >> (directed_edge & 1) & 1)


@helper
def _barred_directions(network: Network, snap: np.record, edge: int, point: int) -> int:
    """The directions of the segment after `point` that a snap's heading or side rules out."""
    edges, points_e7, barred = network.edges, network.shapes.points_e7, 0
    lat, lon = np.float64(points_e7[point, 0]), np.float64(points_e7[point, 1])
    cos_lat = math.cos(math.radians(snap.lat))
    rise, run = points_e7[point + 1, 0] - lat, wrapped_e7(points_e7[point + 1, 1] - lon) * cos_lat
    length = math.sqrt(rise * rise + run * run) + 1e-12
    forward, backward = 2 * edge, 2 * edge + 1
    if snap.tolerance_deg:
        heading = math.radians(snap.heading_deg)
        cosine = (rise * math.cos(heading) + run * math.sin(heading)) / length
        least_cosine = math.cos(math.radians(snap.tolerance_deg)) - 1e-6
        barred |= 0 if cosine >= least_cosine and edges.is_open[forward] else _FORWARD_BARRED
        barred |= 0 if -cosine >= least_cosine and edges.is_open[backward] else _BACKWARD_BARRED
    is_two_way = (
        edges.level[forward] == edges.level[backward]
        and edges.is_pushed[forward] == edges.is_pushed[backward]
    )
    if snap.side and is_two_way and not network.about.is_on_foot:
        north, east = snap.lat * E7 - lat, wrapped_e7(snap.lon * E7 - lon) * cos_lat
        # How far to the right of the forward direction the location lies, and 1 if it should.
        right_m = (east * rise - north * run) / length * UNIT_M
        wanted_sign = -snap.side if edges.flags[edge] & KEEPS_LEFT else snap.side
        if abs(right_m) > SAME_POINT_M:
            barred |= _BACKWARD_BARRED if right_m * wanted_sign > 0 else _FORWARD_BARRED
    return barred


@inline
def _prefetch_box(network: Network, level: int, index: int) -> None:
    """Start loading what a box holds. A snap spends most of its time waiting for memory."""
    tree = network.tree
    if level == 0:
        prefetch(network.shapes.first_point, tree.leaves[index, 0])
        prefetch(network.shapes.points_e7, 2 * tree.leaves[index, 1])
    elif level == 1:
        prefetch(tree.leaves, 2 * FAN_OUT * index)


@inline
def _suits(
    network: Network,
    flags: Array,
    edge: int,
    excluded_flags: int,
    street_key: int,
    excluded_edges: Array,
) -> bool:
    for index in range(len(excluded_edges)):
        if excluded_edges[index] == edge:
            return False
    # Flipping the bit TEMPORARILY_CLOSED excludes such edges by default, and lets them in with
    # `INCLUDE_TEMPORARILY_CLOSED`.
    return bool(
        flags[edge] & (excluded_flags ^ TEMPORARILY_CLOSED) == 0
        and (street_key == 0 or network.edges.street_key[edge] == street_key)
    )


@inline
def place_on_edge(
    network: Network, snap: np.record, edge: int, point: int, share: float, cos_lat: float
) -> None:
    """Put a snap at a share of the segment after `point`, or on the junction if that is there."""
    shapes = network.shapes
    before, after = np.float64(shapes.fractions[point]), np.float64(shapes.fractions[point + 1])
    snap.edge, snap.junction, snap.fraction = edge, NONE, before + share * (after - before)
    snap.road_lat, snap.road_lon = point_between(shapes, point, share)
    if snap.barred:  # A corner has no direction, so the snap stays just inside its segment.
        margin = min(_CORNER_MARGIN_M / network.edges.length_m[2 * edge], (after - before) / 2)
        snap.fraction = min(max(snap.fraction, before + margin), after - margin)
        return
    nearer_end = int(snap.fraction > 0.5)  # 0 for the start of the edge, and 1 for its end
    end = shapes.first_point[edge + nearer_end] - nearer_end
    north = shapes.points_e7[end, 0] - snap.road_lat * E7
    east = wrapped_e7(shapes.points_e7[end, 1] - snap.road_lon * E7) * cos_lat
    if north * north + east * east < (SAME_POINT_M / UNIT_M) ** 2:
        snap.junction, snap.fraction = network.edges.head[2 * edge + 1 - nearer_end], nearer_end


@inline
def _squared_to_box(box: Array, lat: float, lon: float, cos_lat: float) -> float:
    """The squared distance to a box, which is 0 inside it."""
    north = max(0.0, max(box[0] - lat, lat - box[2]))
    centre, half_width = 0.5 * box[1] + 0.5 * box[3], 0.5 * box[3] - 0.5 * box[1]
    east = max(0.0, abs(wrapped_e7(lon - centre)) - half_width) * cos_lat
    return north * north + east * east


@inline
def squared_to_segment(
    points_e7: Array, point: int, lat: float, lon: float, cos_lat: float
) -> tuple[float, float]:
    """The squared distance to the segment after `point`, and the share where it is nearest."""
    start_lat, start_lon = np.float64(points_e7[point, 0]), np.float64(points_e7[point, 1])
    north, east = lat - start_lat, wrapped_e7(lon - start_lon) * cos_lat
    following = point + unsigned(1)
    rise = points_e7[following, 0] - start_lat
    run = wrapped_e7(points_e7[following, 1] - start_lon) * cos_lat
    share = min(1.0, max(0.0, (north * rise + east * run) / (rise * rise + run * run + 1e-12)))
    north, east = north - share * rise, east - share * run
    return north * north + east * east, share


@inline
def leaves_near(
    tree: BoxTree, stack: Array, point: np.record, cos_lat: float, radius_m: float, leaves: Array
) -> int:
    """Fill `leaves` with as many as fit of those that may be near a point, and return how many."""
    lat, lon, limit = point.lat * E7, point.lon * E7, (radius_m / UNIT_M) ** 2
    stack[0].level, stack[0].index = len(tree.first_box) - 2, 0
    size, count = min(1, len(tree.leaves)), 0
    while size and count < len(leaves):
        size -= 1
        level, index = stack[size].level, stack[size].index
        if level == 0:
            leaves[count] = index
            count += 1
            continue
        below = tree.first_box[level - 1]
        end = min((index + 1) * FAN_OUT, tree.first_box[level] - below)
        for child in range(index * FAN_OUT, end):
            if _squared_to_box(tree.boxes_e7[below + child], lat, lon, cos_lat) <= limit:
                stack[size].level, stack[size].index = level - 1, child
                size += 1
    return count


@inline
def leaf_segments(network: Network, leaf: int) -> tuple[int, int, int]:
    """A leaf's edge, and the start and end of the range of points at which its segments begin."""
    edge, start = network.tree.leaves[leaf, 0], network.tree.leaves[leaf, 1]
    return edge, start, min(start + _LEAF_SEGMENTS, network.shapes.first_point[edge + 1] - 1)


@inline
def project_onto_segment(
    shapes: Shapes, segment: int, point: np.record, cos_lat: float
) -> tuple[float, float]:
    """The squared distance in metres to a segment, and the share of it where it is nearest."""
    lat, lon = point.lat * E7, point.lon * E7
    squared, share = squared_to_segment(shapes.points_e7, unsigned(segment), lat, lon, cos_lat)
    return squared * UNIT_M**2, share
