"""How a network of lines hangs together: its parts, and the ends that just miss another line."""

import numpy as np

from routing.importers.lines.joining import distinct_ends
from routing.importers.lines.segments import find_gaps
from routing.importers.lines.vertices import Lines, Places
from routing.network.line_features import NEAR_MISS, Connectivity
from routing.network.model import Network
from routing.profiles.road_flags import FRAGMENT
from routing.search.graph import components
from routing.support.arrays import Array, rows_of_items

_LEAST_NEAR_MISS_LIMIT_M = 10.0


def find_connectivity(
    network: Network, edge_lines: Lines, places: Places, features: Array, tolerance_m: float
) -> Connectivity:
    """Examine the roads that are open to the network's profile.

    Args:
        network: The network.
        edge_lines: The lines of its edges, in their order.
        places: The places of those lines.
        features: By edge, the row of its feature.
        tolerance_m: The tolerance with which the lines were joined.
    """
    edges = network.edges
    open_edges = np.flatnonzero(edges.is_open[::2] | edges.is_open[1::2])
    ends, lengths_m = edges.head.reshape(-1, 2)[open_edges], edges.length_m[2 * open_edges]
    part = components(len(network.junctions.ids), *ends.T, connection="weak")[ends[:, 0]]
    part_lengths_m = np.bincount(part, lengths_m)
    is_largest = part == part_lengths_m.argmax()
    is_fragment = network.access.flags[open_edges] & FRAGMENT > 0

    lines, limit_m = edge_lines.take(open_edges), max(_LEAST_NEAR_MISS_LIMIT_M, 2 * tolerance_m)
    line_ends, is_dead_end = distinct_ends(lines, places.size)
    dead_ends = line_ends[is_dead_end]
    gaps = find_gaps(lines, places, dead_ends, np.full(len(dead_ends), limit_m))
    gaps = gaps.shortest_by(gaps.end)
    pairs = rows_of_items(lines.first)[np.column_stack([gaps.end, gaps.segment])]
    near_misses = np.zeros(len(pairs), NEAR_MISS)
    near_misses["lat_e7"], near_misses["lon_e7"] = places.points_e7[lines.place[gaps.end]].T
    near_misses["row"], near_misses["other_row"] = features[open_edges[pairs]].T
    near_misses["gap_m"] = gaps.gap_m
    near_misses["joins_parts"] = np.not_equal(*part[pairs].T)
    return Connectivity(
        part_count=len(np.unique(part)),
        largest_part_share=float(part_lengths_m.max() / lengths_m.sum()),
        one_way_trap_share=float(lengths_m[is_largest & is_fragment].sum() / lengths_m.sum()),
        tolerance_m=tolerance_m,
        near_miss_limit_m=limit_m,
        near_misses=near_misses[np.argsort(gaps.gap_m, kind="stable")],
    )
