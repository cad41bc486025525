"""Announcing that kernels are being compiled: to the user, and to any code that listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from routing.support.progress import notice

_PURPOSES = {
    "engine.forced_penalties": "shortest paths",
    "guidance": "directions",
    "importers": "reading graph files",
    "network.segment_grid": "finding the nearest road",
    "network.shapes": "the lines of roads",
    "network.spatial": "finding the nearest road",
    "search": "shortest paths",
    "search.hierarchy": "preparing a hierarchy",
    "search.hub_labels": "hub labels",
    "search.landmarks": "choosing landmarks",
    "server": "the server's replies",
    "services.alternatives": "alternative routes",
    "services.assignment": "traffic assignment",
    "services.betweenness": "betweenness",
    "services.flows": "flows",
    "services.isochrone": "isochrones",
    "services.junction_costs": "the costs to every junction",
    "services.matching": "matching GPS traces",
    "services.nearest_road": "finding the nearest road",
    "snapping": "finding the nearest road",
    "trips": "routes",
    "trips.many_to_many": "trips between many points",
}
"""By the module of a kernel, or else by its package."""

_announced: set[str] = set()
_listeners: list[Callable[[], None]] = []


@contextmanager
def before_first_compiling(listener: Callable[[], None]) -> Iterator[None]:
    """Within this, the first kernel that is not on disk calls the listener."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.clear()


def announce_compiling(module: str) -> None:
    while _listeners:
        _listeners.pop()()
    name = module.removeprefix("routing.")
    while name and name not in _PURPOSES:
        name = name.rpartition(".")[0]
    purpose = _PURPOSES.get(name, "this feature")
    if not _announced:
        notice(
            f"Compiling the code for {purpose}. That takes seconds, once for each feature and "
            "algorithm. `routing compile` does it for all of them."
        )
    elif purpose not in _announced:
        notice(f"Compiling the code for {purpose}.")
    _announced.add(purpose)
