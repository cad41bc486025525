"""A route as a GPX 1.1 file: a waypoint for each stop, and a track."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from routing.io.gis_files import OSM_CREDIT
from routing.place import Waypoint
from routing.storage.files import FilePath, replacing
from routing.support.arrays import Array

_NAMESPACE = "http://www.topografix.com/GPX/1/1"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_gpx(
    tracks: Sequence[tuple[Sequence[Waypoint], Array, Array | None]], path: FilePath
) -> None:
    """Each track has its stops, rows of lat, lon, and perhaps heights. GPX fixes the order."""
    root = Element("gpx", version="1.1", creator="osm-routing", xmlns=_NAMESPACE)
    for waypoints in dict.fromkeys(tuple(track[0]) for track in tracks):
        for stop in waypoints:
            _add_text(_add_point(root, "wpt", stop.lat, stop.lon), "name", stop.label)
    for stops, coordinates, heights_m in tracks:
        track = SubElement(root, "trk")
        _add_text(track, "name", f"{stops[0].label} to {stops[-1].label}")
        _add_text(track, "src", OSM_CREDIT)
        segment = SubElement(track, "trkseg")
        for row, (lat, lon) in enumerate(coordinates.tolist()):
            point = _add_point(segment, "trkpt", lat, lon)
            if heights_m is not None:
                _add_text(point, "ele", f"{heights_m[row]:.1f}")
    indent(root)
    with replacing(path) as draft:
        ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)


def _add_point(parent: Element, tag: str, lat: float, lon: float) -> Element:
    # GPX allows a longitude of -180, but not one of 180.
    lon = (round(lon, 7) + 180) % 360 - 180
    return SubElement(parent, tag, lat=f"{lat:.7f}", lon=f"{lon:.7f}")


def _add_text(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = _NOT_IN_XML.sub(" ", text)
