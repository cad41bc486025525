"""Path unpacking: replace each shortcut by its two halves, until only the graph's arcs are left."""

import numpy as np

from routing.search.graph import NONE
from routing.search.hierarchy.structure import Hierarchy
from routing.support.arrays import Array
from routing.support.jit import unsigned


def unpack(hierarchy: Hierarchy, link_path: Array, arcs: Array) -> int:
    """Write to `arcs` the graph's arcs along some links. Returns their number.

    Three quarters of `arcs` serve as working memory. If it is too short, the result is NONE.

    The textbook unpacks by recursion. Here shortcuts are split breadth first and without branches,
    which lets the processor wait for several cache misses at once. So the *pieces* of the path are
    made out of order, and a linked list keeps their order.
    """
    capacity, piece_count = len(arcs) // 4, len(link_path)
    pieces = arcs[capacity:]  # by piece: its link, which in the end is replaced by its arc
    next_piece = arcs[2 * capacity :]  # by piece: the one that follows it on the path
    queue = arcs[3 * capacity :]  # the pieces that still hold a link
    if piece_count >= capacity:
        return NONE
    for index in range(piece_count):
        pieces[index], next_piece[index], queue[index] = link_path[index], index + 1, index

    done, queued = 0, piece_count
    while done < queued:
        if queued + 2 > capacity:
            return NONE
        piece, new_piece = queue[unsigned(done)], piece_count
        halves = hierarchy.halves[unsigned(pieces[unsigned(piece)])]
        is_shortcut, successor = halves.second != NONE, next_piece[unsigned(piece)]
        # A new piece is always written, but it is counted and linked in only for a shortcut.
        pieces[unsigned(piece)], pieces[unsigned(new_piece)] = halves.first, halves.second
        next_piece[unsigned(piece)] = new_piece if is_shortcut else successor
        next_piece[unsigned(new_piece)] = successor
        queue[unsigned(queued)], queue[unsigned(queued + 1)] = piece, new_piece
        done += 1
        queued += 2 * is_shortcut
        piece_count += is_shortcut

    piece = np.int32(0)
    for index in range(piece_count):
        arcs[index], piece = pieces[unsigned(piece)], next_piece[unsigned(piece)]
    return piece_count
