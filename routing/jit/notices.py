"""Telling the user what a wait for the compiler is for, and whoever can shorten it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from routing.progress import notice

_PURPOSES = {
    "analysis": "accessibility and nearby places",
    "analysis.labels": "the nearest places",
    "analysis.loads": "flows",
    "matching": "matching GPS traces",
    "network.shapes": "the lines of roads",
    "network.spatial": "finding the nearest road",
    "query": "routes",
    "query.ends": "finding the nearest road",
    "query.reach": "isochrones",
    "query.rows": "matrices",
    "query.snapping": "finding the nearest road",
    "query.vias": "alternative routes",
    "results.directions": "directions",
    "results.outline": "isochrones",
    "search": "shortest paths",
    "search.contraction": "preparing a hierarchy",
    "search.customizable": "preparing a hierarchy",
    "search.dissection": "preparing a hierarchy",
    "search.hierarchy": "preparing a hierarchy",
    "search.landmarks": "choosing landmarks",
    "server": "the server's replies",
    "spreadsheets": "writing tables",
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
