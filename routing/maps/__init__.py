"""Maps of routes, searches and isochrones.

`scenes` turns results into plain data, the scripts in `static/` draw that data, and `page` puts
both into one folium map. Folium is slow to import, so `page` is loaded only when a map is made.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from routing.errors import InputError
from routing.maps import scenes
from routing.maps.files import assets

if TYPE_CHECKING:
    import folium

    from routing.isochrone import Isochrone
    from routing.route import Route

__all__ = ["assets", "comparison_map", "isochrone_map", "route_map"]


def route_map(route: "Route", *, tiles: bool = False) -> "folium.Map":
    """A route, and its search if that was traced. `tiles` shows OSM's map beneath."""
    return comparison_map({route.algorithm: route}, tiles=tiles)


def comparison_map(routes: "Mapping[str, Route]", *, tiles: bool = False) -> "folium.Map":
    """One trip in several panels, with linked views and one clock. The keys are their titles."""
    from routing.maps.page import Page

    if not routes:
        raise InputError("There is no route to draw. Give at least one.")
    first = next(iter(routes.values()))
    title = f"{first.waypoints[0].label} → {first.waypoints[-1].label}"
    return Page(title, first.network, scenes.comparison_scenes(routes), tiles)


def isochrone_map(isochrone: "Isochrone", *, tiles: bool = False) -> "folium.Map":
    """The areas of an isochrone, and its roads coloured by the time that it takes to get there."""
    from routing.maps.page import Page

    title = f"From {isochrone.origin.label}"
    return Page(title, isochrone.network, [scenes.isochrone_scene(isochrone)], tiles)
