"""A picture of a vehicle's round for paper, in which no stop's number hides another's."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from routing.maps import scenes
from routing.maps.figure_marks import lon_lat, stops_lon_lat
from routing.maps.figures import draw_credit, draw_roads
from routing.maps.protocols import DrawnRoute
from routing.support.arrays import Array

_SIZE_IN, _DPI = 7.2, 150
_MARK_SPACING_PT = 17
_MAX_RINGS = 8


def round_picture(route: DrawnRoute, marks: Sequence[str]) -> bytes:
    """A PNG file of the route and the roads around it, with a mark for each of its waypoints."""
    figure = Figure(figsize=(_SIZE_IN, _SIZE_IN), dpi=_DPI)
    axes = figure.add_axes((0, 0, 1, 1))
    draw_roads(route, axes, scenes.route_bounds(route))
    draw_credit(route, axes)
    axes.plot(*lon_lat(route, route.coordinates).T, color="#d6261f", linewidth=1.6)
    _draw_marks(axes, stops_lon_lat(route)[: len(marks)], marks)
    picture = BytesIO()
    figure.savefig(picture, format="png", bbox_inches="tight", pad_inches=0.02)
    return picture.getvalue()


def _draw_marks(axes: Axes, stops: Array, marks: Sequence[str]) -> None:
    """Each goes to the nearest free place around its stop, and a line leads from there to it."""
    axes.apply_aspect()
    stops_pt = axes.transData.transform(stops) * 72 / _DPI
    offsets_pt = np.array(
        [
            ring * _MARK_SPACING_PT * np.array([np.cos(angle), np.sin(angle)])
            for ring in range(1, _MAX_RINGS + 1)
            for angle in np.linspace(0, 2 * np.pi, 8 * ring, endpoint=False)
        ]
    )
    axes.plot(*stops.T, "o", color="black", markersize=3)
    taken_pt = stops_pt
    for stop, stop_pt, mark in zip(stops, stops_pt, marks, strict=True):
        gaps_pt = np.linalg.norm((stop_pt + offsets_pt)[:, None] - taken_pt, axis=2).min(axis=1)
        offset_pt = offsets_pt[gaps_pt.clip(max=0.95 * _MARK_SPACING_PT).argmax()]
        taken_pt = np.vstack([taken_pt, stop_pt + offset_pt])
        axes.annotate(
            mark,
            tuple(stop),
            tuple(offset_pt),
            textcoords="offset points",
            ha="center",
            va="center",
            size=8,
            weight="bold",
            bbox={"boxstyle": "circle,pad=0.2", "facecolor": "white", "linewidth": 0.7},
            arrowprops={"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0, "shrinkB": 0},
        )
