"""Points along named roads, and the junctions where differently named roads meet."""

import numpy as np

from routing.importers.osm.reader import OsmWays
from routing.search.graph import components
from routing.support.arrays import Array, positions, positions_in_rows, rows_of_items
from routing.support.sphere import E7, to_degrees, to_xyz_m

_SAMPLE_SPACING_M = 150
_MAX_SAMPLES_PER_WAY = 500  # a misplaced node can make a way span the globe


def sample_points(ways: OsmWays) -> tuple[Array, Array, Array]:
    """Evenly spaced points on the ways.

    Returns, for each point, the row of its way, its lat and lon, and the metres it stands for.
    """
    if not len(ways.ids):
        return np.zeros(0, np.int64), np.zeros((0, 2)), np.zeros(0)
    xyz_m = to_xyz_m(ways.points_e7 / E7)
    steps_m = np.linalg.norm(np.diff(xyz_m, axis=0, prepend=xyz_m[:1]), axis=1)
    steps_m[ways.first_node[:-1]] = 1  # any gap will do between one way and the next
    along_m = np.cumsum(steps_m)
    start_m = along_m[ways.first_node[:-1]]
    length_m = along_m[ways.first_node[1:] - 1] - start_m
    counts = np.clip(np.ceil(length_m / _SAMPLE_SPACING_M), 1, _MAX_SAMPLES_PER_WAY).astype(int)
    way = np.repeat(np.arange(len(counts)), counts)
    spacing_m = (length_m / counts)[way]
    at_m = start_m[way] + (positions_in_rows(counts) + 0.5) * spacing_m
    points = np.stack([np.interp(at_m, along_m, axis) for axis in xyz_m.T], axis=-1)
    return way, to_degrees(points), spacing_m


def junctions(roads: OsmWays, name: Array, roundabouts: OsmWays) -> tuple[Array, Array, Array]:
    """The nodes at which roads of different names meet. `name` has a number for each road.

    Returns an entry for each name at each such node: the row of a road with that name, the lat and
    lon, and a number that the entries of one junction share.
    """
    way = rows_of_items(roads.first_node)
    node = _merge_roundabouts(roads.node_ids, roundabouts)
    order = np.lexsort((name[way], node))
    is_new_node = _starts_run(node[order])
    is_new_name = is_new_node | _starts_run(name[way[order]])
    order, node_number = order[is_new_name], np.cumsum(is_new_node)[is_new_name]
    is_shared = np.bincount(node_number)[node_number] > 1
    order, junction = order[is_shared], np.cumsum(_starts_run(node_number[is_shared])) - 1
    return way[order], roads.points_e7[order] / E7, junction


def _merge_roundabouts(node_ids: Array, roundabouts: OsmWays) -> Array:
    """Replace the ids of all nodes on a roundabout by a single one, since its roads meet there."""
    ring_ids, ring_node = np.unique(roundabouts.node_ids, return_inverse=True)
    if not len(ring_ids):
        return node_ids
    way_start = ring_node[roundabouts.first_node[rows_of_items(roundabouts.first_node)]]
    ring = components(len(ring_ids), ring_node, way_start, connection="weak")
    ring_id = ring_ids[np.unique(ring, return_index=True)[1]][ring]
    rows = positions(ring_ids, node_ids)
    return np.where(rows >= 0, ring_id[rows], node_ids)


def _starts_run(values: Array) -> Array:
    """Whether each value is the first, or differs from the one before it."""
    return np.asarray(np.diff(values, prepend=values[:1] - 1) != 0)
