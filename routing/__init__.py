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
from routing.place import Node, Place, Waypoint
from routing.profiles.profile import BIKE, CAR, FOOT, TRUCK, Profile

if TYPE_CHECKING:
    from routing.guidance.steps import Step
    from routing.router import Router
    from routing.services.isochrone.result import Isochrone
    from routing.services.matching.result import Match
    from routing.services.matrix.result import Matrix
    from routing.services.result_tables import Accessibility, Flows, NearestPlaces, SparseMatrix
    from routing.services.route.result import Route
    from routing.services.tours.result import Tour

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
    "Isochrone": "services.isochrone.result",
    "Match": "services.matching.result",
    "Matrix": "services.matrix.result",
    "Route": "services.route.result",
    "Router": "router",
    "Step": "guidance.steps",
    "Tour": "services.tours.result",
    **dict.fromkeys(
        ["Accessibility", "Flows", "NearestPlaces", "SparseMatrix"], "services.result_tables"
    ),
}


def __getattr__(name: str) -> Any:
    """Import numba and NumPy on first use, so that `routing --help` does not wait for them."""
    if name in _MODULES:
        return getattr(importlib.import_module(f"routing.{_MODULES[name]}"), name)
    if name == "spaces":
        return importlib.import_module("routing.spaces")
    raise AttributeError(f"module 'routing' has no attribute {name!r}")
