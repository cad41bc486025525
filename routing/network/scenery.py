"""What a map shows besides roads: water, green, railways and the names of places."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from routing.storage.artifacts import Artifact, stored
from routing.support.arrays import Int8s, Int32s, Int64s, Texts

E6 = 1_000_000
"""The scenery's units in a degree. Its longitudes run on past 180, so E7 could overflow."""


class SceneryPieces(NamedTuple):
    """The areas and lines, once for each level of detail, with the most prominent first in each.

    A shape of many points is cut into several pieces, so that a view needs only those near it.
    """

    first_piece: Int64s
    """By level of detail, from the finest on, where its pieces begin."""
    kind: Int8s
    """By piece, what it is, such as water or a railway. See `importers/osm/scenery_tags.py`."""
    name: Int32s
    """By piece, its name, as an index into `Scenery.texts`."""
    last_level: Int8s
    """By piece, the coarsest level that has its shape."""
    boxes_e6: Int32s
    """By piece, its bounds as a row of south, west, north and east."""
    first_line: Int64s
    """By piece, where its lines begin. An area has its outline, anticlockwise, then its holes."""
    first_point: Int64s
    """By line, where its points begin."""
    points_e6: Int32s
    """By point, a row of lat, lon."""


class SceneryLabels(NamedTuple):
    """Names that stand at a point, the most prominent first."""

    kind: Int8s
    """By label, what it names, such as a village. See `importers/osm/scenery_tags.py`."""
    name: Int32s
    """By label, its text, as an index into `Scenery.texts`."""
    zoom: Int8s
    """By label, the zoom level of a web map from which it is shown."""
    points_e6: Int32s
    """By label, a row of lat, lon."""


@stored(version=1)
class Scenery(NamedTuple):
    """The base map of one OSM file, which all profiles share."""

    pieces: SceneryPieces
    labels: SceneryLabels
    texts: Texts


class LazyScenery:
    """Scenery that is not read until a map is drawn or the network is saved."""

    def __init__(self, read: Callable[[], Artifact | None]) -> None:
        self._read = read

    @cached_property
    def artifact(self) -> Artifact | None:
        """The scenery in the form in which it is stored, or None if there is none."""
        return self._read()

    def get(self) -> Scenery | None:
        """The scenery, or None if there is none, or if another release stored it differently."""
        return (
            self.artifact.to(Scenery)
            if self.artifact and self.artifact.is_current(Scenery)
            else None
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """It is unpickled as None, since it is large and its file may be on another machine."""
        return type(None), ()
