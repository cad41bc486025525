"""What a user may say about a table of lines. This module is quick to import."""

from collections.abc import Sequence
from typing import TypedDict


class LineOptions(TypedDict, total=False):
    """The keywords of `Router.from_lines`, which `Router.from_file` takes for a file of lines."""

    speed_kph: str | float | None
    speed_mph: str | float | None
    oneway: str | bool | None
    name: str | Sequence[str] | None
    road_class: str | None
    cost: str | Sequence[str] | None
    level: str | Sequence[str] | None
    join_crossings: bool | None
    tolerance_m: float | None
    crs: str | int | None


class LineFileOptions(LineOptions, total=False):
    """Those, and how to read the file."""

    layer: str | None
    encoding: str | None
