"""A route and its search as a Matplotlib figure, or as a GIF."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from PIL import Image

from routing.errors import InputError, quoted
from routing.maps import scenes
from routing.maps.algorithms import full_name
from routing.maps.basemap import MAX_BASE_EDGES
from routing.maps.protocols import DrawnRoute
from routing.maps.road_ranks import road_ranks, thinned
from routing.maps.scenery import draw_scenery
from routing.maps.searches import first_visits
from routing.network.shapes import lines, stretches_of
from routing.network.spatial import edges_in_box
from routing.storage.files import FilePath, replacing, require_suffix
from routing.support import sphere
from routing.support.arguments import is_number
from routing.support.arrays import Array

_MARGIN_SHARE, _MIN_MARGIN_DEG = 0.08, 0.001
_FRAMES_PER_S, _LAST_FRAME_MS, _MAX_SECONDS = 10, 2000, 60
_COLOURS = "viridis"


def plot(route: DrawnRoute, axes: Axes | None) -> Figure:
    """Draw a route and its search, on the given axes or on new ones, and return their figure."""
    if not isinstance(axes, Axes | None):
        raise InputError(f"axes is {quoted(axes)}.", "Give a Matplotlib Axes, or None.")
    axes = axes or _new_axes()
    _draw_roads(route, axes)
    if route.trace is not None:
        search = _draw_search(route, axes, *_settled_roads(route))
        axes.figure.colorbar(search, ax=axes, shrink=0.6, label="States settled before")
    _draw_route(route, axes)
    figure = axes.get_figure(root=True)
    assert figure
    return figure


def animate(route: DrawnRoute, path: FilePath, seconds: float) -> None:
    """Write a GIF of a route's search. Each frame draws only what is new, over the last."""
    require_suffix(path, (".gif",))
    if route.trace is None:
        raise InputError("This route has no record of its search.", "Ask for it with trace=True.")
    if not (is_number(seconds) and 0 < float(seconds) <= _MAX_SECONDS):
        raise InputError(f"seconds is {quoted(seconds)}.", f"Give a number up to {_MAX_SECONDS}.")
    axes = _new_axes()
    canvas: Any = FigureCanvasAgg(axes.get_figure(root=True))  # its methods have no types
    _draw_roads(route, axes)
    _draw_stops(route, axes)
    canvas.draw()

    def picture() -> Image.Image:
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    stretches, steps = _settled_roads(route)
    frames = [picture()]
    frame_count = math.ceil(seconds * _FRAMES_PER_S)
    frame_ends = np.linspace(0, route.trace.step_count, frame_count + 1)[1:-1]
    for rows in np.split(np.arange(len(steps)), steps.searchsorted(frame_ends)):
        axes.draw_artist(_draw_search(route, axes, stretches[rows], steps[rows]))
        frames.append(picture())
    _draw_route(route, axes)
    canvas.draw()
    durations_ms = [1000 // _FRAMES_PER_S] * len(frames) + [_LAST_FRAME_MS]
    with replacing(path) as draft:
        frames[0].save(
            draft,
            "GIF",
            save_all=True,
            append_images=[*frames[1:], picture()],
            duration=durations_ms,
            loop=0,
        )


def _new_axes() -> Axes:
    # A bare Figure needs no display, and leaves a notebook's pyplot state alone.
    return Figure(figsize=(7, 6), layout="constrained").subplots()


def _settled_roads(route: DrawnRoute) -> tuple[Array, Array]:
    """The stretches that the search settled, in order, and the step at which each was."""
    assert route.trace
    rows = first_visits(route.trace)
    steps = route.trace.rows["settled"]
    rows = rows[steps[rows] >= 0]
    return route.trace.stretches[rows], steps[rows]


def _draw_roads(route: DrawnRoute, axes: Axes) -> None:
    """Draw the base map and the title, and fit the axes to the route."""
    low, high = np.reshape(scenes.route_bounds(route), (2, 2))
    lon_scale = max(0.01, math.cos(math.radians(low[0])))
    margin = max(_MIN_MARGIN_DEG, _MARGIN_SHARE * ((high - low) * (1, lon_scale)).max())
    margins = np.array([margin, margin / lon_scale])
    south, west = low - margins
    north, east = high + margins
    draw_scenery(axes, route.network, [south, west, north, east])
    edges = edges_in_box(route.network.tree, south, west, north, east)
    edges = edges[thinned(road_ranks(route.network, edges), MAX_BASE_EDGES)]
    axes.add_collection(
        LineCollection(
            _lines_lon_lat(route, stretches_of(2 * edges)), colors="#c8c8c8", linewidths=0.6
        )
    )
    axes.set(xlim=(west, east), ylim=(south, north), aspect=1 / lon_scale, xticks=[], yticks=[])
    title = f"{full_name(route.algorithm)}: {route.stats.settled:,} states settled"
    axes.set_title(title if route.trace else f"{route.distance_m / 1000:,.1f} km")
    if route.network.about.is_from_osm:
        axes.set_xlabel("© OpenStreetMap contributors", loc="right", fontsize="x-small")


def _draw_search(route: DrawnRoute, axes: Axes, stretches: Array, steps: Array) -> LineCollection:
    assert route.trace
    search = LineCollection(
        _lines_lon_lat(route, stretches),
        array=steps,
        cmap=_COLOURS,
        norm=Normalize(0, route.trace.step_count),
        linewidths=1.2,
    )
    axes.add_collection(search, autolim=False)
    return search


def _draw_route(route: DrawnRoute, axes: Axes) -> None:
    lat, lon = route.coordinates.T
    axes.plot(sphere.near_deg(lon, route.waypoints[0].lon), lat, color="#d6261f", linewidth=2.5)
    _draw_stops(route, axes)


def _draw_stops(route: DrawnRoute, axes: Axes) -> None:
    last = len(route.waypoints) - 1
    for number, stop in enumerate(route.waypoints):
        lon = float(sphere.near_deg(np.array(stop.lon), route.waypoints[0].lon))
        mark = {0: "A", last: "B"}.get(number, str(number))
        disc = {"boxstyle": "circle", "facecolor": "black", "edgecolor": "white"}
        axes.text(
            lon,
            stop.lat,
            mark,
            color="white",
            ha="center",
            va="center",
            fontsize="small",
            bbox=disc,
        )


def _lines_lon_lat(route: DrawnRoute, stretches: Array) -> list[Array]:
    points, first = lines(route.network.shapes, stretches)
    xy = np.column_stack([sphere.near_deg(points[:, 1], route.waypoints[0].lon), points[:, 0]])
    return np.split(xy, first[1:-1]) if len(stretches) else []
