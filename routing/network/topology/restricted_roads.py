"""Private and destination-only roads, which serve the ends of trips but not through traffic.

An arc pays a penalty for each access level that it steps down, as from a private road to a public
one. So it is leaving such a road that is penalised, not entering it. Through traffic does both, and
pays. A trip that ends on one does not, and so is found without first settling everything else.

Two cases need more care: public roads behind a restricted one, and trips that start on one.
"""

import numpy as np

from routing.network.model import Edges, Turns
from routing.profiles.access import CLOSED, DESTINATION, OPEN, PRIVATE
from routing.support.arrays import (
    Array,
    int32_offsets,
    matching_pairs,
    require_int32_count,
    rows_of_items,
    take_rows,
)

_MAX_ENCLAVE_EDGES = 500


def with_enclaves_restricted(edges: Edges, levels: Array, gate_level: Array) -> Array:
    """By directed edge, its level, with each small enclave raised to that of the way into it.

    An *enclave* is made of public roads that only restricted roads or gates lead to. If it stayed
    public, a trip into it would pay the penalty on its last metres, and a search would settle the
    whole network before accepting that.
    """
    edge_level = np.minimum(levels[::2], levels[1::2])
    edge_count = len(edge_level)
    in_use = {*np.flatnonzero(np.bincount(edge_level)), *np.flatnonzero(np.bincount(gate_level))}
    if not in_use & {DESTINATION, PRIVATE}:
        return levels
    # By directed edge: its edge, its head, and the level of passing between the two.
    edge, junction = np.repeat(np.arange(edge_count), 2), edges.head
    end_level = np.maximum(edge_level[edge], gate_level[junction])

    def areas_below(level: int) -> Array:
        """By edge, a number that it shares with all that it is joined to below this level."""
        is_joined = end_level < level
        links = edge[is_joined], edge_count + junction[is_joined]
        return _lowest_connected(edge_count + len(gate_level), *links)[:edge_count]

    region = None  # By edge, its area if every restricted road may be used.
    for level in (PRIVATE, DESTINATION):
        if not (end_level == level).any():
            continue
        region = areas_below(CLOSED) if region is None else region
        area = areas_below(level)
        area_length_m = np.bincount(area, edges.length_m[::2] * (edge_level < level))[area]
        # The longest area of each region is the outside world, and the others are enclaves.
        longest_m = np.zeros(region.max() + 1)
        np.maximum.at(longest_m, region, area_length_m)
        is_small = np.bincount(area)[area] < _MAX_ENCLAVE_EDGES
        is_enclave = (area_length_m < longest_m[region]) & is_small
        levels = np.maximum(levels, np.where(is_enclave[edge], np.int8(level), np.int8(OPEN)))
    return levels


def _lowest_connected(size: int, ends: Array, other_ends: Array) -> Array:
    """By vertex, the lowest one that these undirected links connect it to.

    The notices of a single route need this, and importing SciPy for it takes a seventh of a second.
    """
    root = np.arange(size)
    while len(ends):
        np.minimum.at(root, np.maximum(ends, other_ends), np.minimum(ends, other_ends))
        while not np.array_equal(root_of_root := root[root], root):
            root = root_of_root
        ends, other_ends = root[ends], root[other_ends]
        are_apart = ends != other_ends
        ends, other_ends = ends[are_apart], other_ends[are_apart]
    return root


def with_start_twins(turns: Turns, state_level: Array) -> Turns:
    """Give each state on a restricted road a *twin*: a copy for the trips that start there.

    A twin has the same arcs as its original, but they step down without a penalty. They lead to
    other twins until the trip reaches a public road, or enters a more restricted one. Each twin is
    numbered right after its original, so the states stay in the order of their junctions.
    """
    is_restricted = state_level > OPEN
    new_number = int32_offsets(np.where(is_restricted, 2, 1))  # by old state
    old_state = rows_of_items(new_number)  # by new state
    first_arc, old_arc = take_rows(turns.first_arc, old_state)
    require_int32_count(len(old_arc))
    old_head = turns.arc_head[old_arc]

    twins = new_number[:-1][is_restricted] + 1
    _, twin_arcs = take_rows(first_arc, twins)
    tails, heads = rows_of_items(turns.first_arc)[old_arc[twin_arcs]], old_head[twin_arcs]
    leads_to_twin = is_restricted[heads] & (state_level[heads] <= state_level[tails])
    arc_head = new_number[old_head]
    del old_head
    arc_head[twin_arcs[leads_to_twin]] += 1

    # A trip from a junction counts as starting on only the most open of the roads that leave it.
    junction, exit_level = rows_of_items(turns.first_exit), state_level[turns.exit_state]
    least_level = np.full(len(turns.is_plain), CLOSED, state_level.dtype)
    np.minimum.at(least_level, junction, exit_level)
    starts_in_twin = is_restricted[turns.exit_state] & (exit_level == least_level[junction])
    # A closed direction has no state, so its `entry_state` may lie past the last one.
    entry_state = np.minimum(turns.entry_state, len(state_level) - 1)

    # A timed ban on an arc holds for the twin's copy of that arc too.
    timed_arcs = np.flatnonzero(np.isin(old_arc, turns.timed_arcs))
    timed_copy, timed_row = matching_pairs(old_arc[timed_arcs], turns.timed_arcs)
    return turns._replace(
        first_state=new_number[turns.first_state],
        # Adding True to the number of a state gives that of its twin.
        entry_state=new_number[entry_state] + is_restricted[entry_state],
        exit_state=new_number[turns.exit_state] + starts_in_twin,
        first_arc=first_arc.astype(np.int32),
        state_edge=turns.state_edge[old_state],
        is_twin=np.diff(old_state, prepend=-1) == 0,
        arc_head=arc_head,
        arc_edge=turns.arc_edge[old_arc],
        arc_delay_s=turns.arc_delay_s[old_arc],
        timed_arcs=timed_arcs[timed_copy].astype(np.int32),
        timed_arc_rule=turns.timed_arc_rule[timed_row],
        timed_arc_level=turns.timed_arc_level[timed_row],
    )
