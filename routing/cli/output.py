"""Printing results for people and for programs."""

import json
import logging
import math
import re
import sys
from typing import Any

from routing.place import Waypoint

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text without control characters, so that a name from OSM cannot drive the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


class PrintableFormatter(logging.Formatter):
    """Makes notices and errors `printable`."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def print_lines(*lines: str) -> None:
    """Print each as one line, with ? for any character that the terminal cannot show."""
    text = "\n".join(printable(line.replace("\n", " ")).rstrip() for line in lines)
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def format_waypoint(point: Waypoint) -> str:
    return f"{point.label} ({point.precision}, {point.snap_distance_m:.0f} m from the road)"


def format_distance(metres: float) -> str:
    if math.isnan(metres):
        return "unknown"
    return f"{metres:.0f} m" if metres < 999.5 else f"{metres / 1000:.2f} km"


def format_duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "unknown"
    minutes, rest_s = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest_s} s" if minutes else f"{rest_s} s"
