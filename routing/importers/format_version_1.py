"""Opening networks that were saved in format version 1.

That format held the topology and one metric's weights as a single artifact. It lacks the ways'
tags, the ids of the nodes between junctions, the flag for bridges, and the profile's settings.
"""

from typing import Any

import numpy as np

from routing.network.model import (
    WALKING_KPH,
    Edges,
    Junctions,
    Network,
    NetworkInfo,
    Shapes,
    TrafficControls,
    Turns,
    Ways,
)
from routing.network.shapes import NO_HEIGHTS, NO_NODE_IDS
from routing.network.topology.assemble import assemble
from routing.network.topology.roads import Roads, make_tags, plain_directions, plain_traits
from routing.network.weights import Weights, arc_measures, weigh
from routing.search.graph import INFINITY, NONE
from routing.search.hierarchy.contraction import hierarchy_from_links
from routing.search.hierarchy.measures import with_measures
from routing.search.hierarchy.structure import Hierarchy
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array, Texts, rows_of_items


def migrated(artifacts: dict[str, Artifact]) -> dict[str, Artifact]:
    """The artifacts of such a file, in their current versions."""
    network, weights = _network_and_weights(artifacts["network"])
    current = artifacts | {"network": Artifact.of(network), "weights": Artifact.of(weights)}
    for name, artifact in artifacts.items():
        if name == "ch":
            hierarchy = _hierarchy(artifact.arrays, arc_measures(network, weights))
            current[name] = Artifact.of(hierarchy, **artifact.info, algorithm="ch", settings={})
        elif name.startswith("alt-"):
            _, count, strategy = name.split("-")
            artifact.info.update(
                algorithm="alt", settings={"count": int(count), "strategy": strategy}
            )
    return current


def _hierarchy(old: dict[str, Array], measures: Array) -> Hierarchy:
    """A contraction hierarchy from its old arrays. `measures` are those of the network's arcs."""
    links, shortcuts = old["links"], old["halves"]
    hierarchy = hierarchy_from_links(
        old["rank"], old["first_link"], links, shortcuts, len(measures)
    )
    # A shortcut is numbered after its two halves, so in this order they are measured before it.
    order = np.argsort(links["arc"]).astype(np.int32)
    return with_measures(hierarchy, measures, order)._replace(core_costs=old["core_costs"])


def _network_and_weights(old: Artifact) -> tuple[Network, Weights]:
    info = {name.removeprefix("meaning."): value for name, value in old.info.items()}
    roads, edge_weights = _roads(old), old.arrays["costs.weight"]
    # An arc weighs its edge, its delay and its penalties, and no delay is as heavy as a penalty.
    # An imported graph has a penalty of 0, and no penalties.
    turn_weights = old.arrays["forward.weight"] - edge_weights[old.arrays["turns.arc_edge"]]
    penalties = (turn_weights // (info["penalty"] or INFINITY)).astype(np.int8)
    turns, junction_count = _turns(old), len(roads.junctions.ids)
    positions = np.zeros((junction_count, 3))
    positions[rows_of_items(turns.first_state)] = old.arrays["positions"]
    controls, levels = TrafficControls.none(junction_count), roads.edges.level
    network = assemble(roads, _about(info), controls, turns, levels, positions, penalties)

    # The preprocessing holds these very weights, so they must not be rounded anew.
    weights = weigh(network, info["metric"], edge_weights / info["weight_per_cost"])
    rescaling = info["weight_per_cost"] / weights.per_cost
    return network, weights._replace(
        edge=edge_weights,
        per_cost=float(info["weight_per_cost"]),
        per_walked_m=weights.per_walked_m * rescaling,
        per_distance=info["weight_per_distance"],
    )


def _roads(old: Artifact) -> Roads:
    no_tags = make_tags(np.zeros_like(old.arrays["ways.first_id"]), np.zeros(0, np.int32), [])
    return Roads(
        Junctions(
            **_fields(old, "junctions", "ids by_id points_e7"),
            key_reprs=_texts(old, "junctions.key_reprs"),
        ),
        Ways(
            **_fields(old, "ways", "first_id ids name ref road_class"),
            texts=_texts(old, "ways.texts"),
            tags=no_tags,
            traits=plain_traits(len(old.arrays["ways.name"])),
            added_count=0,
        ),
        Edges(
            **_fields(old, "edges", "way street_key head"),
            **_fields(old, "costs", "length_m duration_s"),
            **plain_directions(old.arrays["costs.weight"] < INFINITY),
            flags=old.arrays["edges.flags"].astype(np.uint16),
        ),
        Shapes(
            **_fields(old, "shapes", "first_point points_e7 fractions"),
            node_ids=NO_NODE_IDS,
            heights_m=NO_HEIGHTS,
        ),
    )


def _turns(old: Artifact) -> Turns:
    """The search graph. The file has no timed rules, nor says what each state stands for."""
    state_count = len(old.arrays["positions"])
    return Turns(
        **_fields(old, "turns", "first_state first_exit is_plain exits exit_state entry_state"),
        **_fields(old, "turns", "arc_edge arc_delay_s"),
        first_arc=old.arrays["forward.first_out"],
        arc_head=old.arrays["forward.head"],
        state_edge=np.full(state_count, NONE, np.int32),
        is_twin=np.zeros(state_count, bool),
        timed_arcs=np.zeros(0, np.int32),
        timed_arc_rule=np.zeros(0, np.int32),
        timed_arc_level=np.zeros(0, np.int8),
    )


def _about(info: dict[str, Any]) -> NetworkInfo:
    is_from_osm = info["penalty"] > 0
    return NetworkInfo(
        profile=info["profile"],
        settings=None,
        is_from_osm=is_from_osm,
        is_vehicle=info["is_vehicle"],
        is_on_foot=not info["is_vehicle"] if is_from_osm else info["profile"] == "foot",
        walking_kph=WALKING_KPH,
        street_kph=WALKING_KPH,
        has_coordinates=info["has_coordinates"],
        has_tags=False,
        skipped=info["skipped"],
        timed_rules=[],
    )


def _fields(old: Artifact, record: str, names: str) -> dict[str, Array]:
    """The arrays of one of the old records, by these names, which are parted by spaces."""
    return {name: old.arrays[f"{record}.{name}"] for name in names.split()}


def _texts(old: Artifact, record: str) -> Texts:
    return Texts(**_fields(old, record, "first_byte utf8"))
