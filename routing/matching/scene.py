"""A match as one scene, for the live page."""

import numpy as np
import shapely

from routing.maps import scenes
from routing.maps.extents import box_around
from routing.maps.packing import pack, pack_points, pack_shapes
from routing.matching.result import Match


def match_scene(match: Match) -> scenes.Scene:
    """The scene of its longest route, with the others and the fixes. It must have a route."""
    longest = max(match.routes, key=lambda route: route.distance_m)
    near_lon = longest.waypoints[0].lon
    fixes = match.points[match.points["status"] != "bad_input"]
    remarks = [
        reason or f"{gap_m:.0f} m from the road"
        for reason, gap_m in zip(fixes["reason"], fixes["snap_distance_m"], strict=True)
    ]
    return scenes.route_scene(longest) | {
        "kind": "match",
        "title": "Matched roads",
        "others": [
            pack_points(own.coordinates, near_lon) for own in match.routes if own is not longest
        ],
        "fixes": pack_shapes(shapely.points(fixes[["lon", "lat"]].to_numpy()), remarks, near_lon),
        "is_matched": pack(np.asarray(fixes["status"] == "ok")),
        "bounds": box_around(np.concatenate([own.coordinates for own in match.routes]), near_lon),
    }
