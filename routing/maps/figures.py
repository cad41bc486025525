"""A route and its search as a Matplotlib figure, or as a GIF."""

import math
import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from PIL import Image

from routing.errors import InputError, quoted
from routing.maps import scenes
from routing.maps.algorithms import ALGORITHMS
from routing.maps.basemap import MAX_BASE_EDGES
from routing.maps.extents import outer_corners
from routing.maps.figure_marks import draw_hub_labels, draw_landmarks, lon_lat, stops_lon_lat
from routing.maps.figure_notes import characters_across, write_notes
from routing.maps.protocols import DrawnRoute
from routing.maps.road_ranks import road_ranks, thinned
from routing.maps.scenery import draw_scenery
from routing.maps.searches import drawn_algorithm, first_visits
from routing.network.credit import credit_for
from routing.network.shapes import lines, stretches_of
from routing.network.spatial import edges_in_box
from routing.network.trace import required_trace
from routing.storage.files import FilePath, replacing, require_suffix
from routing.support.arguments import is_number
from routing.support.arrays import Array

_MARGIN_SHARE, _MIN_MARGIN_DEG = 0.08, 0.001
_FRAMES_PER_S, _LAST_FRAME_MS, _MAX_SECONDS = 10, 2000, 60
_COLOURS = "viridis"


class _Panel(Artist):
    """Remembers the route that some axes show, so that a later panel can widen their extent.

    It draws nothing. Being an artist, it goes when the axes are cleared or dropped.
    """

    def __init__(self, route: DrawnRoute) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.route, self.bounds = route, scenes.route_bounds(route)
        self.trip = [(stop.lat, stop.lon) for stop in route.waypoints]
        self._extent: list[float] = []
        self._artists_for_extent: list[Artist] = []

    def show(self, bounds: list[float]) -> None:
        """Fit the axes to a box, and draw anew all that depends on the extent."""
        axes, route = self.axes, self.route
        assert isinstance(axes, Axes)
        if bounds == self._extent:
            return
        for artist in self._artists_for_extent:
            artist.remove()
        earlier = set(axes.get_children())
        draw_roads(route, axes, bounds)
        if route.trace and len(route.trace.landmarks):
            draw_landmarks(route, axes)
        if route.trace and axes.get_legend_handles_labels()[0]:
            axes.legend(
                loc="upper center",
                bbox_to_anchor=(0.5, 0),
                ncols=2,
                markerscale=0.7,
                fontsize="x-small",
                frameon=False,
            )
        self._extent = bounds
        self._artists_for_extent = [
            artist for artist in axes.get_children() if artist not in earlier
        ]


def plot(route: DrawnRoute, axes: Axes | None) -> Figure:
    """Draw a route and its search, on the given axes or on new ones, and return their figure.

    All panels of that figure that show the same trip get one extent, so that they can be compared.
    """
    panel = _Panel(route)
    axes = checked_axes(axes) or _new_axes()
    if route.trace and route.algorithm == "hub":
        draw_hub_labels(route, axes)
    elif route.trace:
        search = _draw_search(route, axes, *_settled_roads(route))
        # An inset takes no room from the map, so all panels are equally large.
        bar = axes.figure.colorbar(search, cax=axes.inset_axes((1.03, 0.2, 0.03, 0.6)))
        bar.set_label("States settled before", fontsize="small")
        bar.ax.tick_params(labelsize="small")
    _draw_route(route, axes)
    _draw_captions(route, axes)
    axes.add_artist(panel)

    figure = root_figure(axes)
    panels = [other for other in figure.findobj(_Panel) if other.trip == panel.trip]
    low, high = outer_corners([other.bounds for other in panels])
    for other in panels:
        other.show([*low, *high])
    return figure


def checked_axes(axes: object) -> Axes | None:
    """A user's argument `axes`."""
    if not isinstance(axes, Axes | None):
        raise InputError(f"axes is {quoted(axes)}.", "Give a Matplotlib Axes, or None.")
    return axes


def root_figure(axes: Axes) -> Figure:
    """The whole figure, even if the axes belong to a part of it."""
    figure = axes.get_figure(root=True)
    assert figure
    return figure


def animate(route: DrawnRoute, path: FilePath, seconds: float) -> None:
    """Write a GIF of a route's search. Each frame draws only what is new, over the last."""
    require_suffix(path, (".gif",))
    trace = required_trace(route.trace)
    if not (is_number(seconds) and 0 < float(seconds) <= _MAX_SECONDS):
        raise InputError(f"seconds is {quoted(seconds)}.", f"Give a number up to {_MAX_SECONDS}.")
    axes = _new_axes()
    canvas: Any = FigureCanvasAgg(root_figure(axes))  # its methods have no types
    draw_roads(route, axes, scenes.route_bounds(route))
    _draw_captions(route, axes)
    _draw_stops(route, axes)
    canvas.draw()

    def picture() -> Image.Image:
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    stretches, steps = _settled_roads(route)
    frames = [picture()]
    frame_count = math.ceil(seconds * _FRAMES_PER_S)
    frame_ends = np.linspace(0, trace.step_count, frame_count + 1)[1:-1]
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


def draw_roads(route: DrawnRoute, axes: Axes, bounds: list[float]) -> None:
    """Fit the axes to a box, and draw the base map beneath all else."""
    low, high = np.reshape(bounds, (2, 2))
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
            _lines_lon_lat(route, stretches_of(2 * edges)),
            colors="#c8c8c8",
            linewidths=0.6,
            zorder=0.5,
        )
    )
    axes.set(xlim=(west, east), ylim=(south, north), aspect=1 / lon_scale, xticks=[], yticks=[])


def draw_credit(route: DrawnRoute, axes: Axes) -> None:
    """Say where the roads come from, if their licence asks for that."""
    if credit_for(route.network):
        credit = "© OpenStreetMap contributors"
        axes.text(
            0.99, 0.005, credit, transform=axes.transAxes, ha="right", va="bottom", size="xx-small"
        )


def _draw_captions(route: DrawnRoute, axes: Axes) -> None:
    """The title, the credit for the roads, how a search saves work, and the route's notes."""
    draw_credit(route, axes)
    write_notes(axes, route.circumstances.notes(route.notices))
    if not route.trace:
        axes.set_title(f"{route.distance_m / 1000:,.1f} km")
        return
    name, idea = ALGORITHMS[drawn_algorithm(route)]
    work = "hubs read" if route.algorithm == "hub" else "states settled"
    width = characters_across(axes)
    title = f"{name}: {route.stats.settled:,} {work}"
    axes.set_title(title if len(title) <= 0.7 * width else title.replace(": ", ":\n"))
    has_legend = route.algorithm == "hub" or len(route.trace.landmarks)
    axes.set_xlabel(textwrap.fill(idea, width), fontsize="small", labelpad=32 if has_legend else 4)


def _draw_search(route: DrawnRoute, axes: Axes, stretches: Array, steps: Array) -> LineCollection:
    assert route.trace
    search = LineCollection(
        _lines_lon_lat(route, stretches),
        array=steps,
        cmap=_COLOURS,
        norm=Normalize(0, route.trace.step_count),
        # A perfect bound settles only the route, whose line would hide a thin one.
        linewidths=6 if route.algorithm == "astar-ch" else 1.2,
    )
    axes.add_collection(search, autolim=False)
    return search


def _draw_route(route: DrawnRoute, axes: Axes) -> None:
    axes.plot(*lon_lat(route, route.coordinates).T, color="#d6261f", linewidth=2.5, zorder=2.1)
    _draw_stops(route, axes)


def _draw_stops(route: DrawnRoute, axes: Axes) -> None:
    last = len(route.waypoints) - 1
    for number, (lon, lat) in enumerate(stops_lon_lat(route).tolist()):
        mark = {0: "A", last: "B"}.get(number, str(number))
        disc = {"boxstyle": "circle", "facecolor": "black", "edgecolor": "white"}
        axes.text(
            lon,
            lat,
            mark,
            color="white",
            ha="center",
            va="center",
            fontsize="small",
            bbox=disc,
        )


def _lines_lon_lat(route: DrawnRoute, stretches: Array) -> list[Array]:
    points, first = lines(route.network.shapes, stretches)
    return np.split(lon_lat(route, points), first[1:-1]) if len(stretches) else []
