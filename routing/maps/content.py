"""What a saved page holds: its scenes, and one base map around them whose shapes they share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from routing.errors import InputError
from routing.maps import scenes
from routing.maps.algorithms import full_name
from routing.maps.basemap import roads_around
from routing.maps.scenes import Scene
from routing.maps.searches import first_visits
from routing.maps.subjects import DrawnIsochrone, DrawnRoute
from routing.network.model import Network
from routing.network.spatial import NO_EDGES

MAX_COMPARED_EDGES = 400_000
"""In all the searches of one page."""

_MOST_NAMED_STOPS = 2  # in a title


class Content(NamedTuple):
    title: str
    scenes: list[Scene]
    roads: Scene | None
    itineraries: Sequence[Scene] = ()
    notices: Sequence[str] = ()


def comparison_content(routes: Mapping[str, DrawnRoute]) -> Content:
    if not isinstance(routes, Mapping):
        raise InputError("Give the routes by their titles, such as {'A*': route}.")
    if not routes:
        raise InputError("There is no route to draw. Give at least one.")
    first = next(iter(routes.values()))
    roads, base_edges = roads_around(first.network, *map(scenes.route_bounds, routes.values()))
    caps = _shares_of_cap(routes)
    drawn = []
    for title, route in routes.items():
        # Another network numbers its edges in another way.
        borrowed = base_edges if route.network.shapes is first.network.shapes else NO_EDGES
        scene = scenes.route_scene(route, caps[title], borrowed)
        is_plain = len(routes) == 1 and route.trace is None and title == route.algorithm
        drawn.append(scene | {"title": "Route" if is_plain else full_name(str(title))})
    # Searches side by side are there to be watched, and not to be driven.
    is_study = len(routes) > 1 and any(route.trace for route in routes.values())
    itineraries = [
        scenes.itinerary(route, scene["title"] if len(routes) > 1 else "Directions")
        for scene, route in zip(drawn, routes.values(), strict=True)
        if not is_study
    ]
    return Content(
        _titled(_trip_words(first), *(route.network for route in routes.values())),
        drawn,
        roads,
        itineraries,
        _notices(routes),
    )


def tour_content(
    routes: Mapping[str, DrawnRoute], times: Sequence[Sequence[str]], notices: Sequence[str]
) -> Content:
    """`times` has, for each route, what to say of each of its waypoints."""
    first = next(iter(routes.values()))
    title = f"Tour from {first.waypoints[0].label}"
    return comparison_content(routes)._replace(
        title=_titled(title, first.network),
        itineraries=list(map(scenes.itinerary, routes.values(), routes, times)),
        notices=notices,
    )


def isochrone_content(isochrone: DrawnIsochrone, title: str | None = None) -> Content:
    roads, base_edges = roads_around(isochrone.network, scenes.isochrone_bounds(isochrone))
    scene = scenes.isochrone_scene(isochrone, base_edges)
    count = len(isochrone.origins)
    where = isochrone.origin.label if count == 1 else f"{count:,} places"
    title = str(title or f"{isochrone.direction.title()} {where}")
    return Content(title, [scene], roads, notices=isochrone.notices)


def study_content(
    scene: Scene, network: Network | None, title: str, own_title: str | None
) -> Content:
    """The user's own title stands as it is."""
    roads = None
    if network is not None:
        roads = roads_around(network, scene["bounds"])[0]
        title = _titled(title, network)
    return Content(str(own_title or title), [scene], roads)


def _trip_words(route: DrawnRoute) -> str:
    origin, *via, target = (point.label for point in route.waypoints)
    if len(via) > _MOST_NAMED_STOPS:
        via = [f"{len(via)} stops"]
    return " → ".join([origin, *via, target])


def _notices(routes: Mapping[str, DrawnRoute]) -> list[str]:
    """One that holds for only some of the routes begins with their titles."""
    titles: dict[str, dict[str, None]] = {}
    for title, route in routes.items():
        for notice in route.notices:
            titles.setdefault(notice, {})[full_name(str(title))] = None
    return [
        notice if len(own) == len(routes) else f"{', '.join(own)}: {notice}"
        for notice, own in titles.items()
    ]


def _titled(ends: str, *networks: Network) -> str:
    """With the way of travelling in front, if all the panels share a known one."""
    mode, *others = {scenes.MODES.get(network.about.profile) for network in networks}
    return f"{mode}: {ends}" if mode and not others else ends


def _shares_of_cap(routes: Mapping[str, DrawnRoute]) -> dict[str, int]:
    """How many edges each search may draw. Small ones leave their share to the large ones."""
    sizes = {
        title: len(first_visits(route.trace)) if route.trace else 0
        for title, route in routes.items()
    }
    caps: dict[str, int] = {}
    room = MAX_COMPARED_EDGES
    for title in sorted(sizes, key=sizes.__getitem__):
        caps[title] = min(scenes.MAX_EXPLORED_EDGES, room // (len(sizes) - len(caps)))
        room -= min(caps[title], sizes[title])
    return caps
