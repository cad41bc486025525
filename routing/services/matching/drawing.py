"""A match's map: the scene of its longest route, with the other routes and the fixes."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from routing.errors import NoRouteError
from routing.maps import scenes
from routing.maps.basemap import roads_around
from routing.maps.content import PageContent
from routing.maps.extents import box_around
from routing.maps.packing import pack, pack_points, pack_texts
from routing.services.route.result import Route

if TYPE_CHECKING:
    import folium

MAX_FIXES, MAX_LINE_POINTS = 25_000, 500_000
"""In one scene."""


def match_map(
    routes: list[Route],
    points: pd.DataFrame,
    keys: Sequence[Hashable],
    notices: list[str],
    tiles: bool,
) -> "folium.Map":
    """The first arguments are those of `match_scene`."""
    from routing.maps.page import Page

    if not routes:
        raise NoRouteError(" ".join(["Nothing was matched, so there is no map.", *notices]))
    scene = match_scene(routes, points, keys)
    roads = roads_around(routes[0].network, scene["bounds"])[0]
    itineraries = [scenes.itinerary(routes[0], "Directions")] if len(routes) == 1 else []
    title = "GPS fixes, and the roads that they follow"
    return Page(PageContent(title, [scene], roads, itineraries, notices), tiles)


def match_scene(
    routes: list[Route], points: pd.DataFrame, keys: Sequence[Hashable] = ()
) -> scenes.Scene:
    """Of one route or more. `points` are those of the match, whose first columns are the `keys`."""
    sizes = np.cumsum([len(route.coordinates) for route in routes])
    drawn = routes[: max(1, int(sizes.searchsorted(MAX_LINE_POINTS)))]
    fixes = points[points["status"] != "bad_input"].head(MAX_FIXES)
    longest = max(drawn, key=lambda route: route.distance_m)
    near_lon = longest.waypoints[0].lon
    scene = scenes.route_scene(longest) | _fixes(fixes, len(keys), near_lon)
    scene.update(
        kind="match",
        title="Matched route",
        optimal=True,
        others=[pack_points(own.coordinates, near_lon) for own in drawn if own is not longest],
        bounds=box_around(np.concatenate([own.coordinates for own in drawn]), near_lon),
    )
    if len(routes) > 1:
        scene.update(
            title=f"{len(routes):,} matched routes",
            distance_m=sum(route.distance_m for route in routes),
            duration_s=None,
            waypoints=[],
        )
    if len(drawn) < len(routes) or len(points) > MAX_FIXES:
        scene["note"] = (
            f"The map shows the first {len(drawn):,} of {len(routes):,} routes, and the first "
            f"{len(fixes):,} of {len(points):,} fixes. {scene['note']}"
        ).strip()
    return scene


def _fixes(fixes: pd.DataFrame, key_count: int, near_lon: float) -> scenes.Scene:
    given, placed = fixes[["lat", "lon"]].to_numpy(), fixes[["road_lat", "road_lon"]].to_numpy()
    traces = [
        ", ".join(f"{key} {value}" for key, value in zip(fixes.columns, values, strict=False))
        for values in fixes.iloc[:, :key_count].to_numpy(object)
    ]
    times = ["" if pd.isna(time) else str(time) for time in fixes["time"]]
    remarks = [
        reason or f"{gap_m:.0f} m from the road"
        for reason, gap_m in zip(fixes["reason"], fixes["snap_distance_m"], strict=True)
    ]
    return {
        "fixes": pack_points(given, near_lon),
        "places": pack_points(np.where(np.isnan(placed), given, placed), near_lon),
        "is_matched": pack(np.asarray(fixes["status"] == "ok")),
        "tips": [pack_texts(texts) for texts in (traces, times, remarks)],
    }
