"""The heights along the roads, from rasters of the ground.

The ground is sampled at the nodes and between them, and smoothed along the roads. Where it rises or
dips between two nodes, the road's line gets more points, so that its heights can show that.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from routing.importers.osm.rasters import sample_ground
from routing.network.heights import NO_NODE_ID
from routing.network.model import Shapes
from routing.search.graph import components
from routing.support.arrays import (
    Array,
    int32_offsets,
    joined_ranges,
    offsets,
    positions_in_rows,
    rows_of_items,
)
from routing.support.progress import notice
from routing.support.sphere import E7, signed_deg

# Heights are smoothed over this distance. A road is graded, and does not follow the slopes,
# treetops and roofs that share its cells.
_SMOOTHING_CELLS, _MIN_SMOOTHING_M = 2, 20
_MAX_SAMPLE_GAP_M = _MIN_SMOOTHING_M
# Between two nodes, a rise or dip of less than this share of the smoothing distance is noise. That
# is 2.5 m for cells of one arc second, and 0.8 m for the finest.
_NOISE_PER_SMOOTHING = 0.04
_FIXED_POINT_WEIGHT = 1e9  # smoothing does not move a point with this weight
_FAR_BELOW_ANY_GROUND_M = -1e5


def shapes_with_heights(
    files: Sequence[Path], shapes: Shapes, lengths_m: Array, is_off_ground: Array
) -> Shapes:
    """The same lines with heights, which are NaN where no file reaches, and with any more points.

    `is_off_ground` marks the edges on bridges, in tunnels and on ferries. Those, and the rasters'
    voids, get an even slope between the heights at their ends. The first file with a height counts.
    """
    # By point: the length of the segment after it, and how many samples stand for both.
    edge = rows_of_items(shapes.first_point)
    segments_m = np.diff(shapes.fractions, append=np.float32(0)).clip(0) * lengths_m[edge]
    counts = np.where(is_off_ground[edge], 1, segments_m // _MAX_SAMPLE_GAP_M + 1).astype(int)
    samples = _subdivided(shapes, counts)
    is_kept = np.zeros(len(samples.fractions), bool)
    is_kept[offsets(counts)[:-1]] = True

    # Edges share their nodes, but each sample between those is a node of its own.
    node = np.cumsum(~is_kept) - 1
    node[is_kept] = node[-1] + 1 + np.unique(shapes.node_ids, return_inverse=True)[1]
    heights_m, smoothing_m = _heights_m(files, samples, node, lengths_m, is_off_ground)
    is_kept[_hills_and_dips(heights_m, counts, segments_m, smoothing_m)] = True
    first_point = int32_offsets(np.add.reduceat(is_kept, samples.first_point[:-1], dtype=int))
    samples = samples._replace(heights_m=heights_m.astype(np.float32))
    return Shapes(first_point, *(column[is_kept] for column in samples[1:]))


def _subdivided(shapes: Shapes, counts: Array) -> Shapes:
    """The same lines, with the segment after each point cut into so many equal parts."""
    point, step = (
        np.arange(len(counts)).repeat(counts),
        positions_in_rows(counts),
    )
    following, share = point + (step > 0), step / counts[point]
    start_deg = shapes.points_e7[point] / E7
    offsets_deg = signed_deg(shapes.points_e7[following] / E7 - start_deg)
    points_e7 = np.rint(signed_deg(start_deg + share[:, None] * offsets_deg) * E7)
    before, after = shapes.fractions[point], shapes.fractions[following]
    return shapes._replace(
        first_point=int32_offsets(counts)[shapes.first_point],
        points_e7=points_e7.astype(np.int32),
        fractions=(before + share * (after - before)).astype(np.float32),
        node_ids=np.where(step > 0, NO_NODE_ID, shapes.node_ids[point]),
    )


def _heights_m(
    files: Sequence[Path], shapes: Shapes, node: Array, lengths_m: Array, is_off_ground: Array
) -> tuple[Array, float]:
    """The height of each point, whose `node` is numbered from 0, and the distance smoothed over."""
    points_deg = np.empty((node.max() + 1, 2))
    points_deg[node] = shapes.points_e7 / E7
    heights_m, is_covered, cell_m = sample_ground(files, points_deg)
    if not is_covered.all():
        notice(
            f"The elevation data leaves out {1 - is_covered.mean():.0%} of the roads' points, "
            "which count as level."
        )

    edge = rows_of_items(shapes.first_point)
    is_on_ground = np.bincount(node, ~is_off_ground[edge]) > 0  # by node: on any of its edges
    heights_m[~is_on_ground] = np.nan
    # A segment joins a point to the next one of its edge.
    point = np.flatnonzero((edge[:-1] == edge[1:]) & is_covered[node[:-1]] & is_covered[node[1:]])
    gaps_m = np.maximum(np.diff(shapes.fractions)[point] * lengths_m[edge[point]], 0.5)
    tail, head = node[point], node[point + 1]
    _fill_unknown_heights(heights_m, tail, head, gaps_m)
    smoothing_m = max(_MIN_SMOOTHING_M, _SMOOTHING_CELLS * cell_m)
    return _smoothed(heights_m, tail, head, gaps_m, smoothing_m)[node], smoothing_m


def _hills_and_dips(
    heights_m: Array, counts: Array, segments_m: Array, smoothing_m: float
) -> Array:
    """The samples that the segments' heights cannot do without, by Douglas and Peucker's method."""
    import shapely

    point = np.flatnonzero(counts > 1)
    sizes = counts[point] + 1
    sample = joined_ranges(offsets(counts)[point], sizes)
    along_m = positions_in_rows(sizes) * (segments_m / counts)[point].repeat(sizes)
    # The edge of the data is made a cliff, so that the last known height is kept.
    ground_m = np.nan_to_num(heights_m[sample], nan=_FAR_BELOW_ANY_GROUND_M)
    # The third coordinate takes no part, and tells afterwards which samples are left.
    profiles = shapely.linestrings(along_m, ground_m, sample, indices=rows_of_items(offsets(sizes)))
    simple = shapely.simplify(profiles, _NOISE_PER_SMOOTHING * smoothing_m, preserve_topology=False)
    return np.asarray(shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int))


def _fill_unknown_heights(heights_m: Array, tail: Array, head: Array, gaps_m: Array) -> None:
    """Set each NaN to the mean of its neighbours' heights, the nearer ones counting for more.

    Segment i joins the nodes `tail[i]` and `head[i]`, which are `gaps_m[i]` apart. Nodes that are
    joined to no known height stay NaN.
    """
    from scipy.sparse import csgraph, csr_array, linalg

    size, is_known = len(heights_m), ~np.isnan(heights_m)
    segments = np.flatnonzero(~(is_known[tail] & is_known[head]))
    tail, head, gaps_m = tail[segments], head[segments], gaps_m[segments]
    component = components(size, tail, head, connection="weak")
    has_known_height = np.bincount(component, is_known) > 0
    unknown = np.flatnonzero(~is_known & has_known_height[component])
    if len(unknown):
        closeness = csr_array((1 / gaps_m, (tail, head)), shape=(size, size))
        equations = csr_array(csgraph.laplacian(closeness + closeness.T))[unknown]
        heights_m[unknown] = linalg.spsolve(
            equations[:, unknown].tocsc(), -equations @ np.nan_to_num(heights_m)
        )


def _smoothed(
    heights_m: Array, tail: Array, head: Array, gaps_m: Array, smoothing_m: float
) -> Array:
    """Laplacian smoothing along the segments, which leaves an even slope as it is.

    Think of the road as a taut string that springs pull towards the measured heights. The linear
    system gives how far each node moves until the two forces balance.
    """
    from scipy.sparse import csgraph, csr_array, diags_array, linalg

    has_heights, size = ~np.isnan(heights_m[tail] + heights_m[head]), len(heights_m)
    tail, head, gaps_m = tail[has_heights], head[has_heights], gaps_m[has_heights]
    stiffness = csr_array((smoothing_m**2 / gaps_m, (tail, head)), shape=(size, size))
    ends = np.append(tail, head)
    node_weights = np.bincount(ends, np.tile(gaps_m / 2, 2), size) + 1
    # A dead end is held in place, or the last part of a slope would be flattened.
    node_weights[np.bincount(ends, minlength=size) == 1] = _FIXED_POINT_WEIGHT
    laplacian = csr_array(csgraph.laplacian(stiffness + stiffness.T))
    matrix = laplacian + diags_array(node_weights)
    preconditioner = diags_array(1 / matrix.diagonal())
    forces = -laplacian @ np.nan_to_num(heights_m)
    shifts_m, _ = linalg.cg(matrix, forces, M=preconditioner, rtol=1e-4)
    return np.asarray(heights_m + shifts_m)
