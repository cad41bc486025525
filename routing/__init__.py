"""Routes between addresses on OpenStreetMap data. Start with `Router`."""

import importlib
from typing import TYPE_CHECKING, Any

from routing.errors import (
    AddressNotFoundError,
    AmbiguousAddressError,
    InputError,
    NoRouteError,
    OffNetworkError,
    RoutingError,
    SearchAbandonedError,
)
from routing.osm.profiles import BIKE, CAR, FOOT, Profile
from routing.place import Node, Place

if TYPE_CHECKING:
    from routing.route import Route
    from routing.router import Router

__all__ = [
    "BIKE",
    "CAR",
    "FOOT",
    "AddressNotFoundError",
    "AmbiguousAddressError",
    "InputError",
    "NoRouteError",
    "Node",
    "OffNetworkError",
    "Place",
    "Profile",
    "Route",
    "Router",
    "RoutingError",
    "SearchAbandonedError",
]


def __getattr__(name: str) -> Any:
    """Import numba and NumPy on first use, so that `routing --help` does not wait for them."""
    if name in ("Route", "Router"):
        return getattr(importlib.import_module(f"routing.{name.lower()}"), name)
    if name == "spaces":
        return importlib.import_module("routing.spaces")
    raise AttributeError(f"module 'routing' has no attribute {name!r}")
