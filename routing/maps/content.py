"""What a saved page holds: its scenes, and one base map around them whose shapes they share."""

from collections.abc import Mapping
from typing import NamedTuple

from routing.errors import InputError
from routing.maps import scenes
from routing.maps.algorithms import full_name
from routing.maps.basemap import roads_around
from routing.maps.scenes import Scene
from routing.maps.subjects import DrawnIsochrone, DrawnRoute
from routing.network.model import Network
from routing.network.spatial import NO_EDGES

MAX_COMPARED_EDGES = 400_000
"""In all the searches of one page."""

_MODES = {"car": "By car", "bike": "By bike", "foot": "On foot"}


class Content(NamedTuple):
    title: str
    scenes: list[Scene]
    roads: Scene | None
    steps: list[Scene]
    """The directions, if the page has just one route."""


def comparison_content(routes: Mapping[str, DrawnRoute]) -> Content:
    if not routes:
        raise InputError("There is no route to draw. Give at least one.")
    first = next(iter(routes.values()))
    roads, base_edges = roads_around(first.network, *map(scenes.route_bounds, routes.values()))
    caps, drawn = _shares_of_cap(routes), []
    for title, route in routes.items():
        # Another network numbers its edges in another way.
        borrowed = base_edges if route.network.shapes is first.network.shapes else NO_EDGES
        scene = scenes.route_scene(route, caps[title], borrowed)
        drawn.append(scene | {"title": full_name(str(title))})
    ends = f"{first.waypoints[0].label} → {first.waypoints[-1].label}"
    steps = scenes.directions(first) if len(routes) == 1 else []
    return Content(
        _titled(ends, *(route.network for route in routes.values())), drawn, roads, steps
    )


def isochrone_content(isochrone: DrawnIsochrone, title: str | None = None) -> Content:
    roads, base_edges = roads_around(isochrone.network, scenes.isochrone_bounds(isochrone))
    scene = scenes.isochrone_scene(isochrone, base_edges)
    count = len(isochrone.origins)
    where = isochrone.origin.label if count == 1 else f"{count:,} places"
    return Content(title or f"{isochrone.direction.title()} {where}", [scene], roads, [])


def study_content(
    scene: Scene, network: Network | None, title: str, own_title: str | None
) -> Content:
    """The user's own title stands as it is."""
    roads = None
    if network is not None:
        roads = roads_around(network, scene["bounds"])[0]
        title = _titled(title, network)
    return Content(str(own_title or title), [scene], roads, [])


def _titled(ends: str, *networks: Network) -> str:
    """With the way of travelling in front, if all the panels share a known one."""
    mode, *others = {_MODES.get(network.about.profile) for network in networks}
    return f"{mode}: {ends}" if mode and not others else ends


def _shares_of_cap(routes: Mapping[str, DrawnRoute]) -> dict[str, int]:
    """How many edges each search may draw. Small ones leave their share to the large ones."""
    sizes = {
        title: len(scenes.first_visits(route.trace)) if route.trace else 0
        for title, route in routes.items()
    }
    caps: dict[str, int] = {}
    room = MAX_COMPARED_EDGES
    for title in sorted(sizes, key=sizes.__getitem__):
        caps[title] = min(scenes.MAX_EXPLORED_EDGES, room // (len(sizes) - len(caps)))
        room -= min(caps[title], sizes[title])
    return caps
