"""What may be used, and at what penalty, given the levels of edges, gates and timed turns."""

from typing import NamedTuple

import numpy as np

from routing.network.model import NO_WAY_IN, NO_WAY_OUT, Access, Edges, Turns
from routing.profiles.access import CLOSED, OPEN
from routing.profiles.road_flags import FRAGMENT, TEMPORARILY_CLOSED
from routing.search.graph import BANNED, NONE, components
from routing.support.arrays import Array, rows_of_items

_LEAST_ISLAND_EDGES = 1000  # A component this large is a main network in its own right.


class AccessLevels(NamedTuple):
    """The access level of everything that has one, at one time or for a trip without a time."""

    edges: Array
    """By directed edge."""
    gates: Array
    """By junction."""
    timed_arcs: Array
    """By item of `Turns.timed_arcs`."""


def access_under(
    edges: Edges, turns: Turns, levels: AccessLevels, penalties: Array | None = None
) -> Access:
    """The access that follows from these levels, in which enclaves must be restricted already.

    The `penalties`, by arc, are worked out from the levels unless they are given.
    """
    penalties = arc_penalties(turns, levels) if penalties is None else penalties
    tail, head, edge = rows_of_items(turns.first_arc), turns.arc_head, turns.arc_edge
    is_usable = penalties != BANNED
    if not is_usable.all():
        tail, head, edge = tail[is_usable], head[is_usable], edge[is_usable]
    is_main, is_fragment = _main_networks(edges, turns.state_count, tail, head, edge)

    cut_off = np.zeros(turns.state_count, np.int8)
    cut_off[~_is_reachable(is_main, tail, head)] |= NO_WAY_IN
    cut_off[~_is_reachable(is_main, head, tail)] |= NO_WAY_OUT
    flags = edges.flags.copy()
    flags[is_fragment] |= FRAGMENT
    flags[np.minimum(levels.edges[::2], levels.edges[1::2]) == CLOSED] |= TEMPORARILY_CLOSED
    return Access(levels.edges, edges.is_pushed, flags, penalties, cut_off)


def arc_penalties(turns: Turns, levels: AccessLevels) -> Array:
    """By arc, how many access levels it steps down, or BANNED. See `restricted_roads.py`."""
    arc_counts = np.diff(turns.first_arc)
    edge_in = turns.state_edge.repeat(arc_counts)
    level_out = levels.edges[turns.arc_edge]
    level_in = np.where(edge_in == NONE, level_out, levels.edges[edge_in])
    gate_level = levels.gates.repeat(np.diff(turns.first_state)).repeat(arc_counts)
    gate_level[turns.arc_edge == edge_in ^ 1] = OPEN  # A U-turn does not pass the gate.
    penalties = np.maximum(np.maximum(level_in, gate_level) - level_out, 0)

    # A twin leaves the road that it is on free of charge, but still pays for a stricter gate.
    is_from_twin = turns.is_twin.repeat(arc_counts)
    penalties[is_from_twin] -= np.maximum(level_in[is_from_twin] - level_out[is_from_twin], 0)
    np.maximum.at(penalties, turns.timed_arcs, levels.timed_arcs)
    penalties[(level_out == CLOSED) | (gate_level == CLOSED)] = BANNED
    penalties[turns.timed_arcs[levels.timed_arcs == CLOSED]] = BANNED
    return np.asarray(penalties)


def _main_networks(
    edges: Edges, state_count: int, tail: Array, head: Array, edge: Array
) -> tuple[Array, Array]:
    """By state, whether it is in a main network, and by edge, whether it is a fragment.

    A main network is a strongly connected component that has over half the length of the longest,
    or that has many edges. `tail`, `head` and `edge` describe the arcs that can be taken.
    """
    component = components(state_count, tail, head, connection="strong")
    # An edge may have states in several components. With those numbered by size, the largest wins.
    component = np.argsort(np.argsort(np.bincount(component), kind="stable"))[component]
    inner_arcs = np.flatnonzero(component[tail] == component[head])
    edge_component = np.full(len(edges.head), NONE)
    np.maximum.at(edge_component, edge[inner_arcs], component[tail[inner_arcs]])

    on_cycle = np.flatnonzero(edge_component != NONE)
    cycle_component, component_count = edge_component[on_cycle], component.max(initial=0) + 1
    cycle_lengths_m = np.nan_to_num(edges.length_m[on_cycle])
    lengths_m = np.bincount(cycle_component, cycle_lengths_m, component_count)
    is_main = lengths_m > lengths_m.max() / 2
    is_main |= np.bincount(cycle_component, minlength=component_count) >= _LEAST_ISLAND_EDGES
    is_fragment = np.ones(len(edges.way), bool)
    is_fragment[on_cycle[is_main[cycle_component]] >> 1] = False
    return is_main[component], is_fragment


def _is_reachable(is_start: Array, tail: Array, head: Array) -> Array:
    """By state, whether it is a start, or some path of these arcs leads to it from one."""
    from scipy.sparse import csgraph, csr_array

    # All the starts are merged into one more state, the root.
    root, outward = len(is_start), np.flatnonzero(~is_start[head])
    tails = np.where(is_start[tail[outward]], root, tail[outward])
    links = csr_array((np.ones(len(tails)), (tails, head[outward])), shape=(root + 1, root + 1))
    is_reached = is_start.copy()
    is_reached[csgraph.breadth_first_order(links, root, return_predecessors=False)[1:]] = True
    return is_reached
