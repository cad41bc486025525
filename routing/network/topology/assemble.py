"""The last steps of every import: the turns, the backward arcs, the spatial index, and access."""

from typing import Any

import numpy as np

from routing.network.model import WALKING_KPH, Network, NetworkInfo, TrafficControls, Turns
from routing.network.spatial import build_tree
from routing.network.topology.access import AccessLevels, access_under
from routing.network.topology.derived import arrivals_of, state_positions
from routing.network.topology.restricted_roads import with_enclaves_restricted
from routing.network.topology.roads import Roads
from routing.network.topology.turns import build_turns
from routing.profiles.profile import Profile
from routing.support.arrays import Array


def about(profile: Profile, *, is_from_osm: bool, **facts: Any) -> NetworkInfo:
    """The description of a network for this profile. `facts` are the fields that remain."""
    footway_kph = None if profile.is_vehicle else profile.speeds_kph.get("footway")
    return NetworkInfo(
        profile=profile.name,
        settings=profile.settings(),
        is_from_osm=is_from_osm,
        is_vehicle=is_from_osm and bool(profile.is_vehicle),
        is_on_foot=not profile.is_vehicle,
        walking_kph=float(footway_kph or WALKING_KPH),
        street_kph=float(profile.speeds_kph.get("residential", WALKING_KPH)),
        has_tags=True,
        **facts,
    )


def build_network(
    roads: Roads,
    facts: NetworkInfo,
    controls: TrafficControls,
    profile: Profile | None,
    positions: Array | None = None,
) -> Network:
    """Build the network of some roads and their controls.

    Without a `profile`, every junction is plain. `positions` are as for `assemble`.
    """
    levels = with_enclaves_restricted(roads.edges, roads.edges.level, controls.gate_level)
    turns = build_turns(roads, controls, levels, profile)
    return assemble(roads, facts, controls, turns, levels, positions)


def assemble(
    roads: Roads,
    facts: NetworkInfo,
    controls: TrafficControls,
    turns: Turns,
    levels: Array,
    positions: Array | None = None,
    penalties: Array | None = None,
) -> Network:
    """Complete a network whose turns have been built.

    Args:
        roads: The junctions, ways, edges and shapes.
        facts: The description of the network.
        controls: The gates, signals and turn restrictions.
        turns: The search graph.
        levels: By directed edge, its access level, with enclaves restricted.
        positions: By junction, a point in space. By default it follows from the lat and lon.
        penalties: By arc, its penalties. By default they follow from the levels.
    """
    all_levels = AccessLevels(levels, controls.gate_level, turns.timed_arc_level)
    # A trip may reach a point in mid-edge through any state at either end, and may leave a junction
    # by any of its exits.
    most_per_junction = max(np.diff(turns.first_state).max(), np.diff(turns.first_exit).max())
    access = access_under(roads.edges, turns, all_levels, penalties)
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
        max_seeds=2 * int(most_per_junction),
    )
