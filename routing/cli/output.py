"""Printing results for people and for programs."""

import json
import logging
import re
import sys
from collections import deque
from collections.abc import Iterable
from typing import Any

from routing.languages import ENGLISH, Wording, translatable, translated
from routing.place import Waypoint
from routing.support.progress import notice

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_NOTICES_REMEMBERED = 100

# These are the values of `Waypoint.precision`, listed so that the catalogues have them.
PRECISIONS = (
    translatable("house"),
    translatable("interpolated"),
    translatable("street"),
    translatable("place"),
    translatable("crossing"),
    translatable("coordinates"),
    translatable("node"),
)


def printable(text: str) -> str:
    """Text without control characters, so that a name from OSM cannot drive the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


class PrintableFormatter(logging.Formatter):
    """Makes notices and errors `printable`."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


class RepeatedNoticeFilter(logging.Filter):
    """Shows a notice once, since a result repeats some of what loading has said."""

    def __init__(self) -> None:
        super().__init__()
        self._recent: deque[str] = deque(maxlen=_NOTICES_REMEMBERED)

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING and record.getMessage() in self._recent:
            return False
        self._recent.append(record.getMessage())
        return True


def print_lines(*lines: str) -> None:
    """Print each as one line, with ? for any character that the terminal cannot show."""
    text = "\n".join(printable(line.replace("\n", " ")).rstrip() for line in lines)
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def show_notices(notices: Iterable[str], wording: Wording) -> None:
    """Show a result's notices in the reader's language, as far as the catalogues have them."""
    for message in notices:
        notice(translated(message, wording))


def written_notice(path: object, wording: Wording) -> str:
    return wording.text("Wrote {path}.", path=path)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def format_waypoint(point: Waypoint, wording: Wording = ENGLISH) -> str:
    return wording.text(
        # Translators: {precision} says what was matched, such as "house" or "street".
        "{place} ({precision}, {distance} from the road)",
        place=point.label,
        precision=wording.text(point.precision),
        distance=wording.short_distance(point.snap_distance_m),
    )
