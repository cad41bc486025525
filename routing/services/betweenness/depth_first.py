"""A depth-first walk through a hierarchy's elimination tree."""

import numpy as np

from routing.search.graph import NONE
from routing.support.arrays import Array
from routing.support.jit import kernel


def depth_first(parent: Array, is_visited: Array) -> tuple[Array, Array]:
    """The vertices to visit, in preorder; and by vertex, how many of its ancestors are visited."""
    depth, position, branch_size = np.zeros((3, len(parent) + 1), np.int64)
    _number_depth_first(parent, is_visited, depth, position, branch_size)
    vertices = np.empty(np.count_nonzero(is_visited), np.int64)
    vertices[position[:-1][is_visited]] = np.flatnonzero(is_visited)
    return vertices, depth


@kernel
def _number_depth_first(
    parent: Array, is_visited: Array, depth: Array, position: Array, branch_size: Array
) -> None:
    """Find each vertex's depth and its position in preorder, counting only those that are visited.

    The last three arrays have a further item, which the parent NONE of the roots picks.
    """
    for vertex in range(len(parent)):
        branch_size[vertex] += is_visited[vertex]
        branch_size[parent[vertex]] += branch_size[vertex]
    next_position = branch_size  # A vertex's size is no longer needed once it has its position.
    next_position[NONE] = 0
    for vertex in range(len(parent) - 1, -1, -1):
        above = parent[vertex]
        depth[vertex] = 0 if above == NONE else depth[above] + is_visited[above]
        position[vertex] = next_position[above]
        next_position[above] += branch_size[vertex]
        next_position[vertex] = position[vertex] + is_visited[vertex]
