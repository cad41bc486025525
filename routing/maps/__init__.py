"""Maps of routes, searches and isochrones.

`scenes` turns results into plain data, and the scripts in `static/` draw that data. For a saved
map, `content` chooses the scenes and `page` puts them, with the scripts, into a folium map. Folium
is slow to import, so `page` is loaded only when a map is made, as is `studies`, which has the maps
of an analyst's questions.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from routing.maps.content import comparison_content, isochrone_content
from routing.maps.files import assets
from routing.maps.subjects import DrawnIsochrone, DrawnRoute

if TYPE_CHECKING:
    import folium

__all__ = ["assets", "comparison_map", "isochrone_map", "route_map"]


def route_map(route: DrawnRoute, *, tiles: bool = False) -> "folium.Map":
    """A route, and its search if that was traced. `tiles` shows OSM's map beneath."""
    return comparison_map({route.algorithm: route}, tiles=tiles)


def comparison_map(routes: Mapping[str, DrawnRoute], *, tiles: bool = False) -> "folium.Map":
    """One trip in several panels, with linked views and one clock. The keys are their titles."""
    from routing.maps.page import Page

    return Page(comparison_content(routes), tiles)


def isochrone_map(
    isochrone: DrawnIsochrone, *, tiles: bool = False, title: str | None = None
) -> "folium.Map":
    """The areas of an isochrone, and its roads coloured by the time that it takes to get there."""
    from routing.maps.page import Page

    return Page(isochrone_content(isochrone, title), tiles)
