"""A route as a GPX 1.1 file: a waypoint for each stop, and a track."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from routing.arrays import Array
from routing.place import Waypoint
from routing.results.gis_files import OSM_CREDIT
from routing.storage.files import FilePath, replacing

_NAMESPACE = "http://www.topografix.com/GPX/1/1"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_gpx(waypoints: Sequence[Waypoint], coordinates: Array, path: FilePath) -> None:
    """`coordinates` are rows of lat, lon."""
    write_tracks([(waypoints, coordinates)], path)


def write_tracks(tracks: Sequence[tuple[Sequence[Waypoint], Array]], path: FilePath) -> None:
    """As `write_gpx`, for several routes. GPX fixes the order of all elements."""
    root = Element("gpx", version="1.1", creator="osm-routing", xmlns=_NAMESPACE)
    for waypoints, _ in tracks:
        for stop in waypoints:
            _add_text(_add_point(root, "wpt", stop.lat, stop.lon), "name", stop.label)
    for waypoints, coordinates in tracks:
        track = SubElement(root, "trk")
        _add_text(track, "name", f"{waypoints[0].label} to {waypoints[-1].label}")
        _add_text(track, "src", OSM_CREDIT)
        segment = SubElement(track, "trkseg")
        for lat, lon in coordinates.tolist():
            _add_point(segment, "trkpt", lat, lon)
    indent(root)
    with replacing(path) as draft:
        ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def _add_point(parent: Element, tag: str, lat: float, lon: float) -> Element:
    # GPX allows a longitude of -180, but not one of 180.
    lon = (round(lon, 7) + 180) % 360 - 180
    return SubElement(parent, tag, lat=f"{lat:.7f}", lon=f"{lon:.7f}")


def _add_text(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = _NOT_IN_XML.sub(" ", text)
