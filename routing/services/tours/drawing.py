"""The interactive map of a tour."""

import html
from typing import TYPE_CHECKING

import folium

from routing.languages import Wording, translated
from routing.maps.content import tour_content
from routing.maps.extents import outer_corners
from routing.maps.page import Page
from routing.maps.scenes import Scene
from routing.place import Waypoint
from routing.services.tours.sheets import TourSheets
from routing.snapping.snapped_points import SnappedPoints

if TYPE_CHECKING:
    from routing.services.tours.result import Tour


def tour_map(
    tour: "Tour",
    stops: SnappedPoints,
    sheets: TourSheets,
    other_notices: list[str],
    wording: Wording,
    tiles: bool,
) -> folium.Map:
    """`other_notices` are those about neither a broken limit nor a stop that is left out."""
    routes = {sheets.title(each): each.route for each in tour.rounds}
    times = list(map(sheets.visit_times, tour.rounds))
    left_out = {stop.position: sheets.left_out_notice(stop) for stop in tour.unserved}
    notices = [*sheets.violation_notices(), *left_out.values()]
    notices += [translated(notice, wording) for notice in other_notices]
    # The drivers' sheets have whole minutes, and the map must not seem to disagree with them.
    working_s = [60 * round(each.working_s / 60, 0) for each in tour.rounds]
    content = tour_content(routes, times, working_s, notices, wording)
    rings = [
        ((point.lat, point.lon), notice)
        for position, notice in left_out.items()
        if isinstance(point := stops.waypoint(position), Waypoint)
    ]
    scenes = _with_rings_in_view(content.scenes, [place for place, _ in rings])
    page = Page(content._replace(scenes=scenes, caption=tour.circumstances.caption(wording)), tiles)
    for place, notice in rings:
        text = _escaped_tooltip(notice)
        folium.CircleMarker(place, 9, tooltip=text, color="#c00000", fill=True).add_to(page)
    return page


def _with_rings_in_view(scenes: list[Scene], places: list[tuple[float, float]]) -> list[Scene]:
    """The first panel has the rings, so it also shows those that lie among the other rounds."""
    first, *others = scenes
    (south, west), (north, east) = outer_corners([scene["bounds"] for scene in scenes])
    boxes = [[lat, lon] * 2 for lat, lon in places if south <= lat <= north and west <= lon <= east]
    low, high = outer_corners([first["bounds"], *boxes])
    return [first | {"bounds": [*map(float, low), *map(float, high)]}, *others]


def _escaped_tooltip(text: str) -> str:
    """Escape a tooltip, which Folium passes through Jinja, a JavaScript template and HTML."""
    return html.escape(text).translate({ord(mark): f"&#{ord(mark)};" for mark in "`${}\\"})
