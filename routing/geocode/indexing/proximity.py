"""Nearest neighbours and clusters among many points, optionally within groups."""

import numpy as np
from scipy.spatial import KDTree

from routing.search.graph import components
from routing.support.arrays import Array
from routing.support.sphere import to_xyz_m

_GROUP_GAP_M = 1e5  # further than any distance that a caller searches within
_CELLS_PER_REACH = 3


def grouped_xyz_m(points_deg: Array, group: Array) -> Array:
    """Points in space, with a fourth axis that puts different groups far apart.

    One k-d tree over these finds neighbours only within the same group.
    """
    return np.column_stack([to_xyz_m(points_deg), group * _GROUP_GAP_M])


def nearest(sources_m: Array, targets_m: Array, reach_m: float) -> tuple[Array, Array]:
    """For each target, the row of the nearest source within reach or -1, and its distance."""
    if not len(sources_m) or not len(targets_m):
        return np.full(len(targets_m), -1), np.full(len(targets_m), np.inf)
    distances_m, rows = _tree(sources_m).query(targets_m, distance_upper_bound=reach_m)
    return np.where(np.isfinite(distances_m), rows, -1), distances_m


def clusters(points_m: Array, reach_m: float) -> Array:
    """A cluster id for each point. Points share one if steps of about `reach_m` join them."""
    if not len(points_m):
        return np.zeros(0, np.int32)
    # One point for each small cell keeps the number of pairs linear.
    cell, first_in_cell = distinct_rows((points_m // (reach_m / _CELLS_PER_REACH)).astype(np.int64))
    pairs = _tree(points_m[first_in_cell]).query_pairs(reach_m, output_type="ndarray")
    return np.asarray(components(len(first_in_cell), *pairs.T, connection="weak")[cell])


def distinct_rows(table: Array) -> tuple[Array, Array]:
    """An id for each row, which equal rows share, and for each id the first row that has it."""
    # Sorting one hash is many times as fast as sorting rows.
    hashes = np.zeros(len(table), np.uint64)
    for column in table.T:
        hashes = (hashes ^ hashes >> np.uint64(29)) + column.astype(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    _, first_rows, ids = np.unique(hashes, return_index=True, return_inverse=True)
    return ids, first_rows


def _tree(points_m: Array) -> KDTree:
    return KDTree(points_m, balanced_tree=False)
