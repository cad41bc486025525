"""What maps read of the things that they draw. Results have these, so maps need not import them."""

from collections.abc import Sequence
from typing import Any, Protocol

from routing.arrays import Array
from routing.network.model import Network
from routing.network.trace import Trace
from routing.place import Waypoint
from routing.search.family import Stats


class DrawnRoute(Protocol):
    algorithm: str
    optimal: bool
    cost: float
    distance_m: float
    duration_s: float

    @property
    def network(self) -> Network: ...
    @property
    def metric(self) -> str: ...
    @property
    def coordinates(self) -> Array: ...
    @property
    def waypoints(self) -> Sequence[Waypoint]: ...
    @property
    def notices(self) -> Sequence[str]: ...
    @property
    def legs(self) -> Sequence[Any]: ...
    @property
    def steps(self) -> Sequence[Any]: ...
    @property
    def stats(self) -> Stats: ...
    @property
    def trace(self) -> Trace | None: ...


class DrawnIsochrone(Protocol):
    @property
    def origin(self) -> Waypoint: ...
    @property
    def network(self) -> Network: ...
    @property
    def notices(self) -> Sequence[str]: ...
    @property
    def polygons(self) -> Any: ...
    @property
    def stretches(self) -> Array: ...
    @property
    def minutes_at_end(self) -> Array: ...
