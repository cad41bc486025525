"""Routes as GPX, GeoJSON or GeoPackage files."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from routing.guidance.directions import Directions
from routing.languages import Wording, wording_for
from routing.network.circumstances import notes_of_several
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import geopandas

    from routing.io.gpx import TurnPoint
    from routing.services.route.result import Route


def save_routes(
    routes: Sequence["Route"],
    path: FilePath,
    *,
    language: str | None = None,
    units: str | None = None,
    notes: Sequence[str] | None = None,
) -> None:
    """As `Route.save`, for several in one file. By default, its `notes` are the routes' own."""
    from routing.io.gis.suffixes import feature_driver
    from routing.io.gis.writing import write_features
    from routing.io.gpx import write_gpx

    wording = wording_for(language, units)
    has_directions = language is not None or units is not None
    routes[0]._network_view.require_writable(path)
    credit = routes[0]._network_view.credit
    if notes is None:
        by_number = {f"#{number}": route for number, route in enumerate(routes, 1)}
        caption, notices = notes_of_several(by_number, wording)
        notes = [caption, *notices] if caption else notices
    if feature_driver(path) == "GPX":
        tracks = [(route.waypoints, route.coordinates, route.heights_m) for route in routes]
        turns = [_turn_points(route, wording) for route in routes] if has_directions else []
        write_gpx(tracks, path, turns, wording, credit=credit, notes=notes)
        return
    frame = routes_frame(routes)
    if has_directions:
        frame["directions"] = [str(Directions(route.steps, wording)) for route in routes]
    write_features(frame, path, credit, notes)


def _turn_points(route: "Route", wording: Wording) -> list["TurnPoint"]:
    from routing.io.gpx import TurnPoint

    directions = Directions(route.steps, wording)
    rows = zip(route.steps, directions, directions.distances, strict=True)
    return [TurnPoint(step.lat, step.lon, sentence, distance) for step, sentence, distance in rows]


def routes_frame(routes: Sequence["Route"]) -> "geopandas.GeoDataFrame":
    """As `Route.to_geodataframe`, with a row for each of several."""
    import pandas as pd

    return pd.concat([route.to_geodataframe() for route in routes], ignore_index=True)
