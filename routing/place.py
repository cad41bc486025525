"""The kinds of location that a trip can start or end at, and where it meets the road."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal

Precision = Literal["house", "interpolated", "street", "place", "crossing", "coordinates"]


@dataclass(frozen=True, slots=True)
class Place:
    """A point that some text was matched to."""

    lat: float
    lon: float
    label: str
    """What was matched, as the data spells it."""
    precision: Precision
    """house, interpolated, street, place, crossing or coordinates."""
    street: str = ""
    """The street that the place is entered from. A trip prefers to start and end on it."""
    notices: tuple[str, ...] = field(default=(), compare=False)
    """A sentence for each way in which the match departs from what was typed.

    They do not count when places are compared: a place is the same however it was typed.
    """


@dataclass(frozen=True, slots=True)
class Node:
    """A junction, by its OSM id or its key in the imported NetworkX graph."""

    id: Hashable


@dataclass(frozen=True, slots=True)
class Waypoint:
    """Where a trip meets the road. It can be given as a location, and stands for that point."""

    lat: float
    lon: float
    snap_distance_m: float
    """From the point that was asked for."""
    label: str
    precision: str
    road: str
    """The name of the road."""
    moved: bool = False
    """Whether the nearest road was passed over, as cut off from the others or to be avoided."""
    notice: str = ""
    """Why, if it was."""
    notices: tuple[str, ...] = ()
    """All there is to say of this end: the notices of its `Place`, and then `notice`."""
    edge: int | None = field(default=None, compare=False)
    """The road's row of `Router.edges`, in one of its open directions. None for a `Node`."""
    way_id: int | None = field(default=None, compare=False)
    node: Hashable = field(default=None, compare=False)
    """The junction at the nearer end of that edge."""
