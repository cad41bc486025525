"""The last steps of every import: the backward arcs, the spatial index, and fragments."""

from typing import Any

import numpy as np

from routing.arrays import Array, owners
from routing.build.roads import Roads
from routing.network.model import (
    NO_WAY_IN,
    NO_WAY_OUT,
    WALKING_KPH,
    About,
    Arrivals,
    Controls,
    Network,
    Turns,
)
from routing.network.spatial import build_tree
from routing.osm.profiles import Profile
from routing.osm.rules import FRAGMENT
from routing.search.graph import components, reversed_arcs
from routing.sphere import E7, to_xyz_m

_ISLAND_EDGES = 1000  # a component this large is a network in its own right


def about(profile: Profile, *, is_from_osm: bool, **facts: Any) -> About:
    own_kph = None if profile.is_vehicle else profile.speeds_kph.get("footway")
    return About(
        profile=profile.name,
        settings=profile.settings(),
        is_from_osm=is_from_osm,
        is_vehicle=is_from_osm and bool(profile.is_vehicle),
        is_on_foot=not profile.is_vehicle,
        walking_kph=float(own_kph or WALKING_KPH),
        has_tags=True,
        **facts,
    )


def assemble(
    roads: Roads, facts: About, controls: Controls, turns: Turns, positions: Array | None = None
) -> Network:
    """`positions` place the junctions in space, if their coordinates do not."""
    tail = owners(turns.first_arc)
    is_main, is_fragment = _main_networks(roads, turns, tail)
    roads.edges.flags[is_fragment] |= FRAGMENT
    cut_off = NO_WAY_IN * ~_reached(is_main, tail, turns.arc_head)
    cut_off |= NO_WAY_OUT * ~_reached(is_main, turns.arc_head, tail)
    first, tail, arc = reversed_arcs(turns.first_arc, turns.arc_head)
    if positions is None:
        positions = to_xyz_m(roads.junctions.points_e7 / E7)
    return Network(
        about=facts,
        junctions=roads.junctions,
        ways=roads.ways,
        edges=roads.edges,
        shapes=roads.shapes,
        tree=build_tree(roads.shapes),
        controls=controls,
        turns=turns,
        arrivals=Arrivals(first, tail, arc, turns.arc_edge[arc]),
        cut_off=cut_off.astype(np.int8),
        positions=positions[owners(turns.first_state)],
        max_seeds=2 * int(max(np.diff(turns.first_state).max(), np.diff(turns.first_exit).max())),
    )


def _main_networks(roads: Roads, turns: Turns, tail: Array) -> tuple[Array, Array]:
    """Which states lie in a strong component that counts as a main network, and which edges not."""
    component = components(turns.state_count, tail, turns.arc_head, connection="strong")
    # Through copies of states, an edge may lie in several components. The largest counts.
    component = np.argsort(np.argsort(np.bincount(component), kind="stable"))[component]
    inside = np.flatnonzero(component[tail] == component[turns.arc_head])
    edge_component = np.full(len(roads.edges.head), -1)
    np.maximum.at(edge_component, turns.arc_edge[inside], component[tail[inside]])

    on_cycle = np.flatnonzero(edge_component >= 0)
    member, count = edge_component[on_cycle], component.max(initial=0) + 1
    lengths_m = np.bincount(member, np.nan_to_num(roads.edges.length_m[on_cycle]), count)
    is_main = lengths_m > lengths_m.max() / 2
    is_main |= np.bincount(member, minlength=count) >= _ISLAND_EDGES
    is_fragment = np.ones(len(roads.edges.way), bool)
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
