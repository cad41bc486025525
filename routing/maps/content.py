"""What a saved page holds: its scenes, and one base map around them whose shapes they share."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from routing.errors import InputError
from routing.languages import ENGLISH, Wording
from routing.maps import scenes
from routing.maps.algorithms import full_name
from routing.maps.basemap import roads_around
from routing.maps.protocols import DrawnIsochrone, DrawnRoute
from routing.maps.scenes import Scene
from routing.maps.searches import first_visits
from routing.network.circumstances import TRAVEL_MODES, notes_of_several
from routing.network.model import Network
from routing.network.spatial import NO_EDGES
from routing.support.arguments import checked_text

MAX_COMPARED_EDGES = 400_000
"""How many edges all the searches of one page may colour together."""

_MAX_NAMED_STOPS = 2  # a title only counts the via points if there are more


class PageContent(NamedTuple):
    """What `static/saved.js` reads."""

    title: str
    scenes: list[Scene]
    """A scene for each panel."""
    roads: Scene | None
    """The base map, if there is one."""
    itineraries: Sequence[Scene] = ()
    """The directions of each route, as `scenes.itinerary` makes them."""
    notices: Sequence[str] = ()
    wording: Wording = ENGLISH
    """The language of the title and the directions, and the units of all distances."""
    caption: str = ""
    """The vehicle, the time and the changes that the page is for."""
    has_linked_views: bool = True
    """Whether all panels show the same area, so that they can be compared."""


def comparison_content(routes: Mapping[str, DrawnRoute], wording: Wording = ENGLISH) -> PageContent:
    """A panel for each route. The keys are the panels' titles."""
    if not isinstance(routes, Mapping) or not all(
        hasattr(route, "waypoints") for route in routes.values()
    ):
        raise InputError(
            "That is not a mapping of titles to routes.",
            "Give the routes by their titles, such as {'A*': route}.",
        )
    if not routes:
        raise InputError("There is no route to draw.", "Give at least one.")
    (title, route), *others = routes.items()
    if not others and route.trace is None and title == route.algorithm:
        return _routes_content(routes, [wording.text("Route")], wording)
    return _routes_content(routes, [full_name(str(title)) for title in routes], wording)


def _routes_content(
    routes: Mapping[str, DrawnRoute], panel_titles: Sequence[str], wording: Wording
) -> PageContent:
    first = next(iter(routes.values()))
    roads, base_edges = roads_around(first.network, *map(scenes.route_bounds, routes.values()))
    caps = _edge_caps(routes)
    route_scenes = []
    for (title, route), panel_title in zip(routes.items(), panel_titles, strict=True):
        # Another network numbers its edges in another way.
        borrowed = base_edges if route.network.shapes is first.network.shapes else NO_EDGES
        scene = scenes.route_scene(route, caps[title], borrowed)
        route_scenes.append(scene | {"title": panel_title})
    # Searches side by side are there to be watched, and not to be driven.
    compares_searches = len(routes) > 1 and any(route.trace for route in routes.values())
    heading = wording.text("Directions")
    itineraries = [
        scenes.itinerary(route, scene["title"] if len(routes) > 1 else heading, wording=wording)
        for scene, route in zip(route_scenes, routes.values(), strict=True)
        if not compares_searches
    ]
    networks = [route.network for route in routes.values()]
    by_panel_title = dict(zip(panel_titles, routes.values(), strict=True))
    caption, notices = notes_of_several(by_panel_title, wording)
    return PageContent(
        _with_travel_mode(_trip_title(first, wording), *networks, wording=wording),
        route_scenes,
        roads,
        itineraries,
        notices,
        wording,
        caption,
    )


def tour_content(
    routes: Mapping[str, DrawnRoute],
    times: Sequence[Sequence[str]],
    working_s: Sequence[float],
    notices: Sequence[str],
    wording: Wording,
) -> PageContent:
    """A panel and an itinerary for each vehicle, which is headed with its working time.

    `times` has a text for each of a vehicle's waypoints. The itineraries have no captions of their
    own, and so take the page's.
    """
    first = next(iter(routes.values()))
    title = wording.text("Tour from {place}", place=first.waypoints[0].label)
    itineraries = [
        scenes.itinerary(route, name, route_times, wording)
        | {"caption": None}
        | ({} if math.isnan(duration_s) else {"duration_s": duration_s})
        for (name, route), route_times, duration_s in zip(
            routes.items(), times, working_s, strict=True
        )
    ]
    return _routes_content(routes, list(routes), wording)._replace(
        title=_with_travel_mode(title, first.network, wording=wording),
        itineraries=itineraries,
        notices=notices,
        has_linked_views=False,
    )


def isochrone_content(isochrone: DrawnIsochrone, title: str | None = None) -> PageContent:
    """One panel with an isochrone."""
    roads, base_edges = roads_around(isochrone.network, scenes.isochrone_bounds(isochrone))
    scene = scenes.isochrone_scene(isochrone, base_edges)
    count = len(isochrone.origins)
    where = isochrone.origin.label if count == 1 else f"{count:,} places"
    title = _chosen_title(title, f"{isochrone.direction.title()} {where}")
    caption = isochrone.circumstances.caption()
    return PageContent(title, [scene], roads, notices=isochrone.notices, caption=caption)


def thematic_content(
    scene: Scene, network: Network | None, title: str, user_title: str | None
) -> PageContent:
    """One panel with a thematic map. The `user_title`, if any, replaces `title` whole."""
    roads = None
    if network is not None:
        roads = roads_around(network, scene["bounds"])[0]
        title = _with_travel_mode(title, network)
    return PageContent(_chosen_title(user_title, title), [scene], roads)


def _chosen_title(user_title: str | None, default: str) -> str:
    if user_title is None:
        return default
    return checked_text("title", user_title) or default


def _trip_title(route: DrawnRoute, wording: Wording) -> str:
    origin, *via, target = (point.label for point in route.waypoints)
    if len(via) > _MAX_NAMED_STOPS:
        via = [wording.plural("{count} stop", "{count} stops", len(via))]
    return " → ".join([origin, *via, target])


def _with_travel_mode(title: str, *networks: Network, wording: Wording = ENGLISH) -> str:
    """The title behind words such as "By car", if all the networks share a known profile."""
    mode, *others = {TRAVEL_MODES.get(network.about.profile) for network in networks}
    if not mode or others:
        return title
    # Translators: {mode} is "By car" or the like.
    return wording.text("{mode}: {title}", mode=wording.text(mode), title=title)


def _edge_caps(routes: Mapping[str, DrawnRoute]) -> dict[str, int]:
    """How many edges each search may draw. Small ones leave their share to the large ones."""
    sizes = {
        title: len(first_visits(route.trace)) if route.trace else 0
        for title, route in routes.items()
    }
    caps: dict[str, int] = {}
    remaining = MAX_COMPARED_EDGES
    for title in sorted(sizes, key=sizes.__getitem__):
        caps[title] = min(scenes.MAX_EXPLORED_EDGES, remaining // (len(sizes) - len(caps)))
        remaining -= min(caps[title], sizes[title])
    return caps
