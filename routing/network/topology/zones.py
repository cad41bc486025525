"""Private and destination-only roads, which serve trip ends but not through traffic.

It is leaving such a road that is penalised, not entering it. Through traffic does both, and a
trip that ends on one is found without first settling everything else.
"""

import numpy as np

from routing.network.model import Edges, Turns
from routing.profiles.access import CLOSED, DESTINATION, OPEN, PRIVATE
from routing.search.graph import components
from routing.support.arrays import Array, matches, narrow_offsets, owners, require_narrow, take_rows

_MAX_POCKET_EDGES = 500


def with_pockets(edges: Edges, levels: Array, gate_level: Array) -> Array:
    """Directed edges' levels, with each small pocket raised to that of the road or gate before it.

    A pocket is made of public roads that only restricted ones lead to. A trip into it would pay
    the penalty on its last metres, and a search would settle the whole network before accepting it.
    """
    edge_level = np.minimum(levels[::2], levels[1::2])
    edge_count = len(edge_level)
    present = {*np.flatnonzero(np.bincount(edge_level)), *np.flatnonzero(np.bincount(gate_level))}
    if not present & {DESTINATION, PRIVATE}:
        return levels
    edge, junction = np.repeat(np.arange(edge_count), 2), edges.head
    end_level = np.maximum(edge_level[edge], gate_level[junction])

    def areas(below_level: int) -> Array:
        linked = end_level < below_level
        size = edge_count + len(gate_level)
        ends = edge[linked], edge_count + junction[linked]
        return components(size, *ends, connection="weak")[:edge_count]

    outer = None
    for level in (PRIVATE, DESTINATION):
        if not (end_level == level).any():
            continue
        outer = areas(CLOSED) if outer is None else outer
        inner = areas(level)
        length_m = np.bincount(inner, edges.length_m[::2] * (edge_level < level))[inner]
        longest_m = np.zeros(outer.max() + 1)
        np.maximum.at(longest_m, outer, length_m)
        is_pocket = (length_m < longest_m[outer]) & (np.bincount(inner)[inner] < _MAX_POCKET_EDGES)
        levels = np.maximum(levels, np.int8(level) * is_pocket[edge])
    return levels


def with_way_out(turns: Turns, level: Array) -> Turns:
    """Give each restricted state a twin for trips that start there, which leave without penalty.

    `level` is by state. A twin follows its original, so states stay in the order of junctions.
    """
    is_restricted = level > OPEN
    renumbered = narrow_offsets(1 + is_restricted)
    original = owners(renumbered)
    first_arc, arcs = take_rows(turns.first_arc, original)
    require_narrow(len(arcs))
    head = turns.arc_head[arcs]

    twin_arcs = take_rows(first_arc, renumbered[:-1][is_restricted] + 1)[1]
    step_down = level[owners(turns.first_arc)[arcs[twin_arcs]]] - level[head[twin_arcs]]
    stays_twin = twin_arcs[is_restricted[head[twin_arcs]] & (step_down >= 0)]
    head = renumbered[head]
    head[stays_twin] += 1

    # A trip from a junction starts within only the most open of the roads that meet there.
    junction, exit_level = owners(turns.first_exit), level[turns.exit_state]
    least_level = np.full(len(turns.is_plain), CLOSED, level.dtype)
    np.minimum.at(least_level, junction, exit_level)
    starts_within = is_restricted[turns.exit_state] & (exit_level == least_level[junction])
    # A closed direction has no state, and its entry may lie past the last one.
    entry_state = np.minimum(turns.entry_state, len(level) - 1)
    near = np.flatnonzero(np.isin(arcs, turns.timed_arcs))
    copy, row = matches(arcs[near], turns.timed_arcs)
    return turns._replace(
        first_state=renumbered[turns.first_state],
        entry_state=renumbered[entry_state] + is_restricted[entry_state],
        exit_state=renumbered[turns.exit_state] + starts_within,
        first_arc=first_arc.astype(np.int32),
        state_edge=turns.state_edge[original],
        is_twin=np.diff(original, prepend=-1) == 0,
        arc_head=head,
        arc_edge=turns.arc_edge[arcs],
        arc_delay_s=turns.arc_delay_s[arcs],
        timed_arcs=near[copy].astype(np.int32),
        timed_arc_rule=turns.timed_arc_rule[row],
        timed_arc_level=turns.timed_arc_level[row],
    )
