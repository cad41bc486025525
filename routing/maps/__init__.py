"""Maps of routes, searches, isochrones and analyses, as pages that need no network.

A result becomes a page in four steps. `route_map` below is the shortest way through them.

1. `scenes` turns the result into a *scene*: a dict that JSON can hold, with all that one panel of
   the page draws. `packing` writes its long columns as short text, and `searches` and `changes` add
   a traced search and changed roads. `protocols` lists what is read of each kind of result.
2. `content` gathers a page's scenes, title, directions and notices. It adds the roads around them
   from `basemap`, which ranks them with `road_ranks` and gets water and parks from `scenery`.
3. `page` makes a folium map of that, and writes Leaflet and the files of `static/` into it.
4. In the browser, `static/saved.js` hands the scenes to the viewer. `static/drawings.js` explains
   how the scripts go on from there.

The server's live page skips steps 2 and 3: it fetches the same scenes, and runs the same viewer.

Other results have modules of their own. `thematic` has choropleths, catchments and flows, with the
classes of `legends`. `differences` has pages of before and after, and `grids` has mazes. `figures`
and `round_picture` draw with Matplotlib, helped by `figure_marks` and `figure_notes`. Folium is
slow to import, so the modules that need it are imported only when a map is made.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from routing.languages import wording_for
from routing.maps.content import comparison_content, isochrone_content
from routing.maps.protocols import DrawnIsochrone, DrawnRoute
from routing.maps.searches import drawn_algorithm
from routing.maps.static_files import assets

if TYPE_CHECKING:
    import folium

__all__ = ["assets", "comparison_map", "isochrone_map", "route_map"]


def route_map(
    route: DrawnRoute, *, tiles: bool = False, language: str | None = None, units: str | None = None
) -> "folium.Map":
    """A map of a route, and of its search if that was traced.

    Args:
        route: The route to draw.
        tiles: Whether to show OpenStreetMap's own map beneath, which the browser then fetches.
        language: That of the directions, as for `Route.directions`.
        units: Those of distances, likewise.

    Raises:
        InputError: The route's network has no coordinates.
    """
    return comparison_map(
        {drawn_algorithm(route): route}, tiles=tiles, language=language, units=units
    )


def comparison_map(
    routes: Mapping[str, DrawnRoute],
    *,
    tiles: bool = False,
    language: str | None = None,
    units: str | None = None,
) -> "folium.Map":
    """A map of one trip in several panels, with linked views and one clock.

    Args:
        routes: The route for each panel, by the panel's title.
        tiles: Whether to show OpenStreetMap's own map beneath, which the browser then fetches.
        language: That of the directions, as for `Route.directions`.
        units: Those of distances, likewise.

    Raises:
        InputError: `routes` is empty or no mapping of routes, or their network has no coordinates.
    """
    from routing.maps.page import Page

    return Page(comparison_content(routes, wording_for(language, units)), tiles)


def isochrone_map(
    isochrone: DrawnIsochrone, *, tiles: bool = False, title: str | None = None
) -> "folium.Map":
    """A map of an isochrone's areas, with its roads coloured by the time to get there.

    Args:
        isochrone: The isochrone to draw.
        tiles: Whether to show OpenStreetMap's own map beneath, which the browser then fetches.
        title: The page's title. By default it names the origin.

    Raises:
        InputError: The isochrone's network has no coordinates.
    """
    from routing.maps.page import Page

    return Page(isochrone_content(isochrone, title), tiles)
