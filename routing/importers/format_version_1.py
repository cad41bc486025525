"""Networks saved in format version 1, which held the topology and one metric's weights as one.

They lack the ways' tags, the ids of nodes between junctions, bridges, and the profile's settings.
"""

import numpy as np

from routing.network.model import (
    WALKING_KPH,
    About,
    Controls,
    Edges,
    Junctions,
    Network,
    Shapes,
    Turns,
    Ways,
)
from routing.network.shapes import NO_HEIGHTS, NO_NODE_IDS
from routing.network.topology.assemble import assemble
from routing.network.topology.roads import Roads, make_tags, plain_directions, plain_traits
from routing.network.weights import Weights, arc_measures, weigh
from routing.search.graph import INFINITY, NONE
from routing.search.hierarchy.contraction import linked
from routing.search.hierarchy.query import Hierarchy, measured
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array, Texts, owners


def migrated(parts: dict[str, Artifact]) -> dict[str, Artifact]:
    """The same parts, in their current versions."""
    network, weights = _split(parts["network"])
    current = parts | {"network": Artifact.of(network), "weights": Artifact.of(weights)}
    for name, part in parts.items():
        if name == "ch":
            hierarchy = _hierarchy(part.arrays, arc_measures(network, weights))
            current[name] = Artifact.of(hierarchy, **part.info, algorithm="ch", settings={})
        elif name.startswith("alt-"):
            _, count, strategy = name.split("-")
            part.info.update(algorithm="alt", settings={"count": int(count), "strategy": strategy})
    return current


def _hierarchy(old: dict[str, Array], measures: Array) -> Hierarchy:
    links, shortcuts = old["links"], old["halves"]
    hierarchy = linked(old["rank"], old["first_link"], links, shortcuts, len(measures))
    # A shortcut was numbered after its halves.
    order = np.argsort(links["arc"]).astype(np.int32)
    return measured(hierarchy, measures, order)._replace(core_costs=old["core_costs"])


def _split(old: Artifact) -> tuple[Network, Weights]:
    def array(name: str) -> Array:
        return old.arrays[name]

    def arrays(group: str, names: str) -> dict[str, Array]:
        return {name: array(f"{group}.{name}") for name in names.split()}

    def texts(name: str) -> Texts:
        return Texts(**arrays(name, "first_byte utf8"))

    meaning = {name.removeprefix("meaning."): value for name, value in old.info.items()}
    edge_weight, penalty = array("costs.weight"), meaning["penalty"]
    no_tags = make_tags(np.zeros_like(array("ways.first_id")), np.zeros(0, np.int32), [])
    roads = Roads(
        Junctions(
            **arrays("junctions", "ids by_id points_e7"), key_reprs=texts("junctions.key_reprs")
        ),
        Ways(
            **arrays("ways", "first_id ids name ref road_class"),
            texts=texts("ways.texts"),
            tags=no_tags,
            traits=plain_traits(len(array("ways.name"))),
        ),
        Edges(
            **arrays("edges", "way street_key head"),
            **arrays("costs", "length_m duration_s"),
            **plain_directions(edge_weight < INFINITY),
            flags=array("edges.flags").astype(np.uint16),
        ),
        Shapes(
            **arrays("shapes", "first_point points_e7 fractions"),
            node_ids=NO_NODE_IDS,
            heights_m=NO_HEIGHTS,
        ),
    )
    # An arc weighed its edge, its delay and its penalties. No delay is as heavy as a penalty.
    turn_weight = array("forward.weight") - edge_weight[array("turns.arc_edge")]
    penalties = (turn_weight // (penalty or INFINITY)).astype(np.int8)
    state_edge = np.full(len(array("positions")), NONE, np.int32)
    turns = Turns(
        **arrays("turns", "first_state first_exit is_plain exits exit_state entry_state"),
        **arrays("turns", "arc_edge arc_delay_s"),
        first_arc=array("forward.first_out"),
        arc_head=array("forward.head"),
        state_edge=state_edge,
        is_twin=state_edge != NONE,
        timed_arcs=state_edge[:0],
        timed_arc_rule=state_edge[:0],
        timed_arc_level=penalties[:0],
    )
    about = About(
        profile=meaning["profile"],
        settings=None,
        is_from_osm=penalty > 0,
        is_vehicle=meaning["is_vehicle"],
        is_on_foot=not meaning["is_vehicle"] if penalty else meaning["profile"] == "foot",
        walking_kph=WALKING_KPH,
        street_kph=WALKING_KPH,
        has_coordinates=meaning["has_coordinates"],
        has_tags=False,
        skipped=meaning["skipped"],
        timed_rules=[],
    )
    positions = np.zeros((len(turns.is_plain), 3))
    positions[owners(turns.first_state)] = array("positions")
    network = assemble(
        roads, about, Controls.none(len(positions)), turns, roads.edges.level, positions, penalties
    )

    # The preprocessing holds these very weights, so they must not be rounded anew.
    weights = weigh(network, meaning["metric"], edge_weight / meaning["weight_per_cost"])
    rescaled = meaning["weight_per_cost"] / weights.per_cost
    return network, weights._replace(
        edge=edge_weight,
        per_cost=float(meaning["weight_per_cost"]),
        per_walked_m=weights.per_walked_m * rescaled,
        per_distance=meaning["weight_per_distance"],
    )
