"""What a map shows besides roads: water, green, railways and the names of places."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from routing.storage.artifacts import Artifact, stored
from routing.support.arrays import Int8s, Int32s, Int64s, Texts

E6 = 1_000_000
"""Scenery's units in a degree. Its longitudes run on past 180, which finer ones would overflow."""


class Pieces(NamedTuple):
    """Areas and lines, once for each level of detail, and there the most prominent first.

    A shape of many points is cut into several pieces, so that a view needs only those near it.
    """

    first_piece: Int64s
    """By level, from the finest on."""
    kind: Int8s
    """By piece, like the next four. One of `osm.scenery.Shape`."""
    name: Int32s
    """An index into `Scenery.texts`."""
    last_level: Int8s
    """The coarsest level that has its shape."""
    boxes_e6: Int32s
    """Rows of south, west, north, east."""
    first_line: Int64s
    """An area's lines are its outline, anticlockwise, and then its holes, clockwise."""
    first_point: Int64s
    """By line."""
    points_e6: Int32s
    """Rows of lat, lon."""


class Labels(NamedTuple):
    """Names that stand at a point, the most prominent first."""

    kind: Int8s
    """One of `osm.scenery.Label`."""
    name: Int32s
    """An index into `Scenery.texts`."""
    zoom: Int8s
    """The zoom level of a web map from which it is shown."""
    points_e6: Int32s


@stored(version=1)
class Scenery(NamedTuple):
    pieces: Pieces
    labels: Labels
    texts: Texts


class LazyScenery:
    """Scenery that is not read until a map is drawn or the network is saved."""

    def __init__(self, read: Callable[[], Artifact | None]) -> None:
        self._read = read

    @cached_property
    def part(self) -> Artifact | None:
        return self._read()

    def get(self) -> Scenery | None:
        """None if there is none, or only that of a later release."""
        return self.part.to(Scenery) if self.part and self.part.is_current(Scenery) else None

    def __reduce__(self) -> tuple[Any, ...]:
        """It arrives as None: it may be large, and the receiver may not see the sender's disk."""
        return type(None), ()
