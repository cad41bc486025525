"""Routes between addresses on OpenStreetMap data. Start with `Router`."""

import importlib
from typing import TYPE_CHECKING, Any

from routing.approach import Approach
from routing.errors import (
    AddressNotFoundError,
    AmbiguousAddressError,
    InputError,
    NoRouteError,
    OffNetworkError,
    RoutingError,
    SearchAbandonedError,
    ServiceError,
    StorageError,
)
from routing.osm.profiles import BIKE, CAR, FOOT, TRUCK, Profile
from routing.place import Node, Place, Waypoint

if TYPE_CHECKING:
    from routing.matching.result import Match
    from routing.results.isochrone import Isochrone
    from routing.results.matrix import Matrix
    from routing.results.route import Route
    from routing.results.steps import Step
    from routing.results.studies import Accessibility, Flows, NearestPlaces, SparseMatrix
    from routing.results.tour import Tour
    from routing.router import Router

__all__ = [
    "BIKE",
    "CAR",
    "FOOT",
    "TRUCK",
    "Accessibility",
    "AddressNotFoundError",
    "AmbiguousAddressError",
    "Approach",
    "Flows",
    "InputError",
    "Isochrone",
    "Match",
    "Matrix",
    "NearestPlaces",
    "NoRouteError",
    "Node",
    "OffNetworkError",
    "Place",
    "Profile",
    "Route",
    "Router",
    "RoutingError",
    "SearchAbandonedError",
    "ServiceError",
    "SparseMatrix",
    "Step",
    "StorageError",
    "Tour",
    "Waypoint",
]

_MODULES = {
    "Isochrone": "results.isochrone",
    "Match": "matching.result",
    "Matrix": "results.matrix",
    "Route": "results.route",
    "Router": "router",
    "Step": "results.steps",
    "Tour": "results.tour",
    **dict.fromkeys(["Accessibility", "Flows", "NearestPlaces", "SparseMatrix"], "results.studies"),
}


def __getattr__(name: str) -> Any:
    """Import numba and NumPy on first use, so that `routing --help` does not wait for them."""
    if name in _MODULES:
        return getattr(importlib.import_module(f"routing.{_MODULES[name]}"), name)
    if name == "spaces":
        return importlib.import_module("routing.spaces")
    raise AttributeError(f"module 'routing' has no attribute {name!r}")
