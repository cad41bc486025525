"""What may be used, and at what penalty, given the levels of edges, gates and timed turns."""

from typing import NamedTuple

import numpy as np

from routing.network.model import BANNED, NO_WAY_IN, NO_WAY_OUT, Access, Edges, Turns
from routing.profiles.access import CLOSED, OPEN
from routing.profiles.way_rules import FRAGMENT, SHUT
from routing.search.graph import NONE, components
from routing.support.arrays import Array, owners

_ISLAND_EDGES = 1000  # a component this large is a network in its own right


class Levels(NamedTuple):
    edges: Array
    """By directed edge."""
    gates: Array
    """By junction."""
    timed_arcs: Array
    """By row of `Turns.timed_arcs`."""


def access_under(
    edges: Edges, turns: Turns, levels: Levels, penalties: Array | None = None
) -> Access:
    """`levels` include the pockets. `penalties` are by arc, if the levels do not tell them."""
    penalties = arc_penalties(turns, levels) if penalties is None else penalties
    tail, head, edge = owners(turns.first_arc), turns.arc_head, turns.arc_edge
    if not (is_usable := penalties != BANNED).all():
        tail, head, edge = tail[is_usable], head[is_usable], edge[is_usable]
    is_main, is_fragment = _main_networks(edges, turns.state_count, tail, head, edge)
    has_way_in, has_way_out = _reached(is_main, tail, head), _reached(is_main, head, tail)
    cut_off = NO_WAY_IN * ~has_way_in | NO_WAY_OUT * ~has_way_out
    is_shut = np.minimum(levels.edges[::2], levels.edges[1::2]) == CLOSED
    flags = edges.flags | is_fragment * np.uint16(FRAGMENT) | is_shut * np.uint16(SHUT)
    return Access(levels.edges, edges.is_pushed, flags, penalties, cut_off.astype(np.int8))


def arc_penalties(turns: Turns, levels: Levels) -> Array:
    """How many levels each arc steps down, or BANNED. See `zones.py`."""
    level_out = levels.edges[turns.arc_edge]
    sizes = np.diff(turns.first_arc)
    entry = turns.state_edge.repeat(sizes)
    level_in = np.where(entry == NONE, level_out, levels.edges[entry])
    gate = levels.gates.repeat(np.diff(turns.first_state)).repeat(sizes)
    gate[turns.arc_edge == entry ^ 1] = OPEN  # it turns back before the gate
    penalties = np.maximum(np.maximum(level_in, gate) - level_out, 0)
    penalties -= turns.is_twin.repeat(sizes) * np.maximum(level_in - level_out, 0)
    np.maximum.at(penalties, turns.timed_arcs, levels.timed_arcs)
    penalties[(level_out == CLOSED) | (gate == CLOSED)] = BANNED
    penalties[turns.timed_arcs[levels.timed_arcs == CLOSED]] = BANNED
    return np.asarray(penalties)


def _main_networks(
    edges: Edges, state_count: int, tail: Array, head: Array, edge: Array
) -> tuple[Array, Array]:
    """Which states lie in a strong component that counts as a main network, and which edges not."""
    component = components(state_count, tail, head, connection="strong")
    # Through copies of states, an edge may lie in several components. The largest counts.
    component = np.argsort(np.argsort(np.bincount(component), kind="stable"))[component]
    inside = np.flatnonzero(component[tail] == component[head])
    edge_component = np.full(len(edges.head), -1)
    np.maximum.at(edge_component, edge[inside], component[tail[inside]])

    on_cycle = np.flatnonzero(edge_component >= 0)
    member, count = edge_component[on_cycle], component.max(initial=0) + 1
    lengths_m = np.bincount(member, np.nan_to_num(edges.length_m[on_cycle]), count)
    is_main = lengths_m > lengths_m.max() / 2
    is_main |= np.bincount(member, minlength=count) >= _ISLAND_EDGES
    is_fragment = np.ones(len(edges.way), bool)
    is_fragment[on_cycle[is_main[member]] >> 1] = False
    return is_main[component], is_fragment


def _reached(is_start: Array, tail: Array, head: Array) -> Array:
    """By state: whether it is a start, or some path leads to it from one."""
    from scipy.sparse import csgraph, csr_array

    root, outward = len(is_start), np.flatnonzero(~is_start[head])
    tails = np.where(is_start[tail[outward]], root, tail[outward])  # all starts as one
    links = csr_array((np.ones(len(tails)), (tails, head[outward])), shape=(root + 1, root + 1))
    is_reached = is_start.copy()
    is_reached[csgraph.breadth_first_order(links, root, return_predecessors=False)[1:]] = True
    return is_reached
