"""The last steps of every import: search graphs, the spatial index, and fragments."""

import numpy as np

from routing.arrays import Array, owners
from routing.network.model import FRAGMENT, Meaning, Network, Turns
from routing.network.roads import Roads
from routing.network.spatial import build_tree
from routing.network.turns import TurnRules, build_turns
from routing.search.bounds import least_cost_per_distance
from routing.search.graph import Graph
from routing.sphere import E7, to_xyz_m

_ISLAND_EDGES = 1000  # a component this large is a network in its own right


def assemble(
    roads: Roads, meaning: Meaning, rules: TurnRules | None = None, positions: Array | None = None
) -> Network:
    """`positions` place the junctions in space, if their coordinates do not."""
    turns, forward = build_turns(roads, rules)
    roads.edges.flags[_fragments(roads, turns, forward)] |= FRAGMENT
    backward, forward_arc = forward.reversed()
    backward_arc = np.empty(len(forward_arc), np.int32)
    backward_arc[forward_arc] = np.arange(len(forward_arc))
    del forward_arc

    if positions is None:
        positions = to_xyz_m(roads.junctions.points_e7 / E7)
    positions = positions[owners(turns.first_state)]
    return Network(
        meaning=meaning,
        junctions=roads.junctions,
        ways=roads.ways,
        edges=roads.edges,
        shapes=roads.shapes,
        costs=roads.costs,
        turns=turns,
        tree=build_tree(roads.shapes),
        forward=forward,
        backward=backward,
        backward_arc=backward_arc,
        positions=positions,
        weight_per_distance=least_cost_per_distance(forward, positions),
        max_seeds=2 * int(max(np.diff(turns.first_state).max(), np.diff(turns.first_exit).max())),
    )


def _fragments(roads: Roads, turns: Turns, graph: Graph) -> Array:
    """By edge: whether it lies outside every strong component that counts as a main network."""
    component = graph.components()
    arc_component = component[graph.head]
    is_inside = component[owners(graph.first_out)] == arc_component
    # Through copies of states, an edge may lie in several components. The largest counts.
    rank = np.argsort(np.argsort(np.bincount(component), kind="stable"))
    edge_component = np.full(len(roads.edges.head), -1)
    np.maximum.at(edge_component, turns.arc_edge[is_inside], rank[arc_component[is_inside]])

    on_cycle = np.flatnonzero(edge_component >= 0)
    member = edge_component[on_cycle]
    lengths_m = np.bincount(member, np.nan_to_num(roads.costs.length_m[on_cycle]))
    is_main = (lengths_m > lengths_m.max(initial=0) / 2) | (np.bincount(member) >= _ISLAND_EDGES)
    is_fragment = np.ones(len(roads.edges.way), bool)
    is_fragment[on_cycle[is_main[member]] >> 1] = False
    return is_fragment
