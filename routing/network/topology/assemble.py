"""The last steps of every import: the backward arcs, the spatial index, and access."""

from typing import Any

import numpy as np

from routing.network.model import WALKING_KPH, About, Controls, Network, Turns
from routing.network.spatial import build_tree
from routing.network.topology.access import Levels, access_under
from routing.network.topology.derived import arrivals_of, state_positions
from routing.network.topology.roads import Roads
from routing.network.topology.turns import build_turns
from routing.network.topology.zones import with_pockets
from routing.profiles.profile import Profile
from routing.support.arrays import Array


def about(profile: Profile, *, is_from_osm: bool, **facts: Any) -> About:
    own_kph = None if profile.is_vehicle else profile.speeds_kph.get("footway")
    return About(
        profile=profile.name,
        settings=profile.settings(),
        is_from_osm=is_from_osm,
        is_vehicle=is_from_osm and bool(profile.is_vehicle),
        is_on_foot=not profile.is_vehicle,
        walking_kph=float(own_kph or WALKING_KPH),
        street_kph=float(profile.speeds_kph.get("residential", WALKING_KPH)),
        has_tags=True,
        **facts,
    )


def with_turns(
    roads: Roads,
    facts: About,
    controls: Controls,
    profile: Profile | None,
    positions: Array | None = None,
) -> Network:
    """With no profile, every junction is plain."""
    levels = with_pockets(roads.edges, roads.edges.level, controls.gate_level)
    turns = build_turns(roads, controls, levels, profile)
    return assemble(roads, facts, controls, turns, levels, positions)


def assemble(
    roads: Roads,
    facts: About,
    controls: Controls,
    turns: Turns,
    levels: Array,
    positions: Array | None = None,
    penalties: Array | None = None,
) -> Network:
    """`positions` place the junctions in space, if their coordinates do not. See `access_under`."""
    access = access_under(
        roads.edges, turns, Levels(levels, controls.gate_level, turns.timed_arc_level), penalties
    )
    return Network(
        about=facts,
        junctions=roads.junctions,
        ways=roads.ways,
        edges=roads.edges,
        shapes=roads.shapes,
        tree=build_tree(roads.shapes),
        controls=controls,
        turns=turns,
        arrivals=arrivals_of(turns),
        access=access,
        positions=state_positions(roads.junctions, turns, positions),
        max_seeds=2 * int(max(np.diff(turns.first_state).max(), np.diff(turns.first_exit).max())),
    )
