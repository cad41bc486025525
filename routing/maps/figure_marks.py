"""ALT's landmarks and the hubs of two labels, on Matplotlib axes of longitude and latitude."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from routing.maps.protocols import DrawnRoute
from routing.support import sphere
from routing.support.arrays import Array

_LANDMARK_COLOUR = "#7b3fbf"
_LABEL_COLOURS, _LABEL_MARKERS, _LABEL_DASHES = ("#D55E00", "#0072B2"), "^v", ("-", "--")
_FRAME_SHARE = 0.92  # A landmark beyond the frame is shown this far from the middle to the frame.


def lon_lat(route: DrawnRoute, points_deg: Array) -> Array:
    """Rows of lat, lon as rows of x, y, in the copy of the world in which the route starts."""
    lon = sphere.near_deg(points_deg[:, 1], route.waypoints[0].lon)
    return np.column_stack([lon, points_deg[:, 0]])


def stops_lon_lat(route: DrawnRoute) -> Array:
    """The `lon_lat` of each of a route's waypoints."""
    return lon_lat(route, np.array([(stop.lat, stop.lon) for stop in route.waypoints]))


def draw_landmarks(route: DrawnRoute, axes: Axes) -> None:
    """A diamond for each landmark in view, and an arrow at the frame towards each of the others.

    Those that give some state's bound are filled and numbered.
    """
    assert route.trace
    points = lon_lat(route, route.trace.landmarks)
    is_used = np.isin(np.arange(len(points)), route.trace.rows["landmark"])
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    middle = (low + high) / 2
    reach = np.abs(2 * (points - middle) / (high - low)).max(axis=1)
    is_beyond = reach > 1
    points[is_beyond] = (
        middle + (points - middle)[is_beyond] * _FRAME_SHARE / reach[is_beyond, None]
    )
    for rows, face, size, label in (
        (is_used, _LANDMARK_COLOUR, 110, "Landmark that gives a bound"),
        (~is_used, "white", 22, "Other landmark"),
    ):
        if rows.any():
            style = {"facecolors": face, "edgecolors": _LANDMARK_COLOUR, "zorder": 2.5}
            _mark(axes, points[rows], s=size, marker="D", clip_on=False, label=label, **style)
    for index in np.flatnonzero(is_used):
        x, y = points[index]
        axes.text(x, y, str(index + 1), color="white", ha="center", va="center", size="x-small")
    for point in points[is_beyond]:
        tip = middle + (point - middle) / _FRAME_SHARE
        arrow = {"arrowstyle": "->", "color": _LANDMARK_COLOUR, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tip, point, arrowprops=arrow, annotation_clip=False, zorder=2.4)
    if is_beyond.any():
        label = "Lies beyond the frame"
        axes.plot([], [], " ", marker=r"$\rightarrow$", color=_LANDMARK_COLOUR, label=label)


def draw_hub_labels(route: DrawnRoute, axes: Axes) -> None:
    """A spoke from each end to every hub of its label, and a star where the route's two meet."""
    assert route.trace
    assert route.trace.hierarchy
    hubs = route.trace.hierarchy.states
    stops = stops_lon_lat(route)
    points, ends = lon_lat(route, hubs["point"]), stops[hubs["leg"] + hubs["side"]]
    names = ("A", "B") if len(stops) == 2 else ("a leg's start", "a leg's end")
    for side, name in enumerate(names):
        rows, colour = hubs["side"] == side, _LABEL_COLOURS[side]
        spokes = list(np.stack([ends[rows], points[rows]], axis=1))
        lines = LineCollection(
            spokes, colors=colour, linewidths=0.6, linestyles=_LABEL_DASHES[side], alpha=0.6
        )
        axes.add_collection(lines, autolim=False)
        label = f"Hub of {name} ({rows.sum():,})"
        _mark(
            axes, points[rows], s=22, c=colour, marker=_LABEL_MARKERS[side], label=label, zorder=2.2
        )

    keys = hubs["leg"].astype(np.int64) << 32 | hubs["rank"]
    is_shared = (hubs["side"] == 0) & np.isin(keys, keys[hubs["side"] == 1])
    ring = {"facecolors": "none", "edgecolors": "black", "linewidths": 0.8, "zorder": 2.3}
    _mark(axes, points[is_shared], s=80, label=f"In both ({is_shared.sum():,})", **ring)
    on_path = np.flatnonzero(hubs["on_path"])
    if len(on_path):
        legs = (on_path[hubs["leg"][on_path] == leg] for leg in np.unique(hubs["leg"][on_path]))
        meetings = [rows[hubs["rank"][rows].argmax()] for rows in legs]
        star = {"marker": "*", "facecolors": "gold", "edgecolors": "black", "zorder": 2.6}
        _mark(axes, points[meetings], s=260, label="Cheapest in both", **star)


def _mark(axes: Axes, points: Array, **style: Any) -> None:
    axes.scatter(points[:, 0], points[:, 1], **style)
