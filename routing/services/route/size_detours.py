"""Why a large vehicle cannot take the way that a small one takes.

A network holds only the roads that its vehicle may use, and not the reasons. So the profile's rules
are applied again to the tags along the small vehicle's route, with one size changed at a time.
"""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from routing.network.model import Network
from routing.profiles.access import OPEN
from routing.profiles.conditions import ConditionalTags
from routing.profiles.evaluators import way_evaluator
from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict
from routing.services.route.result import Route
from routing.support.arrays import Array, rows_of_items

# By setting of a profile.
_CAUSES = {
    "height_m": "too high for {road} ({limit:g} m)",
    "width_m": "too wide for {road} ({limit:g} m)",
    "length_m": "too long for {road} ({limit:g} m)",
    "weight_t": "too heavy for {road} ({limit:g} t)",
    "axle_load_t": "too heavy for {road} ({limit:g} t on an axle)",
}
_STEPS_PER_UNIT = 100  # A limit is found to the centimetre, or to 10 kg.


def size_causes(network: Network, route: Route | None, small_route: Route) -> list[str]:
    """What keeps a vehicle off the route of a smaller one, such as "too high for X (3.6 m)".

    Args:
        network: That of the large vehicle.
        route: Its route, or None if it has none.
        small_route: The same trip under a profile that differs only in its sizes.
    """
    small_network = small_route.network
    large, small = (
        Profile.from_settings(each.about.settings or {}) for each in (network, small_network)
    )
    taken_ways = set(route.way_ids if route else ())
    edges = small_route.stretches["edge"]
    ways = small_network.edges.way[edges >> 1]
    causes = []
    # Each way is judged once for each direction in which it is passed.
    for way, direction in dict.fromkeys(zip(ways.tolist(), (edges & 1).tolist(), strict=True)):
        if small_network.ways.first_ids(np.array([way]))[0] in taken_ways:
            continue
        tags = _tags_of(small_network, way)
        for size, limit in _exceeded_limits(large, small, tags, direction):
            causes.append(_CAUSES[size].format(road=_name_of(tags), limit=limit))
    causes += _barrier_causes(network, route, small_route)
    return list(dict.fromkeys(causes))


def _tags_of(network: Network, way: int) -> TagDict:
    tags = network.ways.tags
    pairs = tags.pairs[tags.tag[tags.first[way] : tags.first[way + 1]]].tolist()
    return {tags.texts.at(key): tags.texts.at(value) for key, value in pairs}


def _name_of(tags: TagDict) -> str:
    keys = "tunnel:name", "bridge:name", "name", "ref"
    return next((tags[key] for key in keys if tags.get(key)), "an unnamed road")


def _exceeded_limits(
    large: Profile, small: Profile, tags: TagDict, direction: int
) -> Iterator[tuple[str, float]]:
    """Each size that by itself restricts the large vehicle on a way, and the way's limit for it."""

    def level(profile: Profile) -> int:
        return ConditionalTags(profile, tags).at_any_time(way_evaluator(profile))[direction].level

    def greatest_allowed(size: str) -> float | None:
        def is_restricted(steps: int) -> bool:
            return level(small.replace(**{size: steps / _STEPS_PER_UNIT})) > small_level

        least, most = (
            round((getattr(each, size) or 0) * _STEPS_PER_UNIT) for each in (small, large)
        )
        if most <= least or not is_restricted(most):
            return None
        # Asking the rules spares a second reader for the many ways in which a limit is tagged.
        first_restricted = bisect_left(range(most), True, lo=least + 1, key=is_restricted)
        return (first_restricted - 1) / _STEPS_PER_UNIT

    small_level = level(small)
    if level(large) > small_level:
        limits = ((size, greatest_allowed(size)) for size in _CAUSES)
        yield from ((size, limit) for size, limit in limits if limit)


def _barrier_causes(network: Network, route: Route | None, small_route: Route) -> list[str]:
    """No network keeps the tags of its nodes, so these causes cannot give the limit."""
    small_network = small_route.network
    barriers = np.setdiff1d(_barrier_nodes(network), _barrier_nodes(small_network))
    if route:
        passed = network.edges.head[route.stretches["edge"]]
        barriers = np.setdiff1d(barriers, network.junctions.ids[passed])
    edges = small_route.stretches["edge"] >> 1
    shapes = small_network.shapes.take(edges)
    barred_edges = edges[rows_of_items(shapes.first_point)[np.isin(shapes.node_ids, barriers)]]
    return [
        f"too large or heavy for a barrier on {_name_of(_tags_of(small_network, way))}"
        for way in small_network.edges.way[barred_edges].tolist()
    ]


def _barrier_nodes(network: Network) -> Array:
    return network.junctions.ids[network.controls.gate_level > OPEN]
