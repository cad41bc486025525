"""Telling the format of a GPS log from its first bytes, since loggers name their files freely."""

import re

START_BYTES = 2000

_PATTERN_BY_FORMAT = {
    "FIT": rb"(?s)\A.{8}\.FIT",
    "TCX": rb"<(\w+:)?TrainingCenterDatabase\b",
    "KMZ": rb"(?s)\APK\x03\x04.*\.kml",
    "KML": rb"<(\w+:)?kml\b",
    "NMEA": rb"(?m)^\$(G[A-Z]|BD)[A-Z]{3},",
    "gzip": rb"\A\x1f\x8b",
}


def trace_format(content: bytes) -> str | None:
    """The name of a log's format, or None for GPX, for a table and for anything else."""
    start = content[:START_BYTES]
    names = (name for name, pattern in _PATTERN_BY_FORMAT.items() if re.search(pattern, start))
    return next(names, None)
