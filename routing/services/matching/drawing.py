"""The map of a match: its routes, and each fix with a line to its place on the road."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from routing.errors import NoRouteError
from routing.languages import Wording
from routing.maps import scenes
from routing.maps.basemap import roads_around
from routing.maps.content import PageContent
from routing.maps.extents import box_around
from routing.maps.packing import pack, pack_points, pack_texts
from routing.services.route.result import Route

if TYPE_CHECKING:
    import folium

# A map shows no more than this, so that a browser can still draw it.
_MAX_FIXES, _MAX_LINE_POINTS = 25_000, 500_000


def match_map(
    routes: list[Route],
    points: pd.DataFrame,
    key_columns: Sequence[Hashable],
    notices: list[str],
    tiles: bool,
    wording: Wording,
) -> "folium.Map":
    """A page that shows `match_scene` with the notices, and directions if there is one route."""
    from routing.maps.page import Page

    if not routes:
        raise NoRouteError(" ".join(["Nothing was matched, so there is no map.", *notices]))
    scene = match_scene(routes, points, key_columns)
    roads = roads_around(routes[0].network, scene["bounds"])[0]
    heading = wording.text("Directions")
    itineraries = (
        [scenes.itinerary(routes[0], heading, wording=wording)] if len(routes) == 1 else []
    )
    title = wording.text("GPS fixes, and the roads that they follow")
    caption = routes[0].circumstances.caption(wording)
    return Page(PageContent(title, [scene], roads, itineraries, notices, wording, caption), tiles)


def match_scene(
    routes: list[Route], points: pd.DataFrame, key_columns: Sequence[Hashable] = ()
) -> scenes.Scene:
    """The scene of the longest route, with the other routes and the fixes added to it.

    There must be at least one route. `points` is `Match.points`, which begins with the
    `key_columns` that name each fix's trace.
    """
    point_totals = np.cumsum([len(route.coordinates) for route in routes])
    drawn = routes[: max(1, int(point_totals.searchsorted(_MAX_LINE_POINTS)))]
    fixes = points[points["status"] != "bad_input"].head(_MAX_FIXES)
    longest = max(drawn, key=lambda route: route.distance_m)
    near_lon = longest.waypoints[0].lon
    scene = scenes.route_scene(longest) | _fix_layer(fixes, len(key_columns), near_lon)
    scene.update(
        kind="match",
        title="Matched route",
        optimal=True,
        others=[
            pack_points(route.coordinates, near_lon) for route in drawn if route is not longest
        ],
        bounds=box_around(np.concatenate([route.coordinates for route in drawn]), near_lon),
    )
    if len(routes) > 1:
        scene.update(
            title=f"{len(routes):,} matched routes",
            distance_m=sum(route.distance_m for route in routes),
            duration_s=None,
            waypoints=[],
        )
    if len(drawn) < len(routes) or len(points) > _MAX_FIXES:
        scene["note"] = (
            f"The map shows the first {len(drawn):,} of {len(routes):,} routes, and the first "
            f"{len(fixes):,} of {len(points):,} fixes. {scene['note']}"
        ).strip()
    return scene


def _fix_layer(fixes: pd.DataFrame, key_count: int, near_lon: float) -> scenes.Scene:
    """The members of a scene that draw the fixes, their places on the road and their tooltips."""
    observed = fixes[["lat", "lon"]].to_numpy()
    on_road = fixes[["road_lat", "road_lon"]].to_numpy()
    trace_names = [
        ", ".join(f"{key} {value}" for key, value in zip(fixes.columns, values, strict=False))
        for values in fixes.iloc[:, :key_count].to_numpy(object)
    ]
    times = ["" if pd.isna(time) else str(time) for time in fixes["time"]]
    remarks = [
        reason or f"{distance_m:.0f} m from the road"
        for reason, distance_m in zip(fixes["reason"], fixes["snap_distance_m"], strict=True)
    ]
    return {
        "fixes": pack_points(observed, near_lon),
        "places": pack_points(np.where(np.isnan(on_road), observed, on_road), near_lon),
        "is_matched": pack(np.asarray(fixes["status"] == "ok")),
        "tips": [pack_texts(texts) for texts in (trace_names, times, remarks)],
    }
