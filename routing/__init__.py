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
    from routing.compare.result import Comparison
    from routing.engine.preprocessing import Preparation
    from routing.guidance.directions import Directions
    from routing.guidance.lanes import Lane
    from routing.guidance.steps import Arrival, Step
    from routing.network.circumstances import Circumstances
    from routing.router import Router
    from routing.search.admissibility import HeuristicCheck
    from routing.search.algorithms import Stats
    from routing.services.accessibility.result import Accessibility
    from routing.services.alternatives.result import Alternatives
    from routing.services.assignment.result import Assignment
    from routing.services.before_and_after.result import BeforeAndAfter
    from routing.services.before_and_after.service import before_and_after
    from routing.services.best_sites.result import BestSites
    from routing.services.betweenness.result import Betweenness
    from routing.services.departures.result import Departures
    from routing.services.export.line_report import LineReport
    from routing.services.flows.result import Flows
    from routing.services.isochrone.result import Isochrone
    from routing.services.junction_costs.result import JunctionCosts
    from routing.services.matching.result import Match
    from routing.services.matrix.result import Matrix
    from routing.services.matrix.sparse import SparseMatrix
    from routing.services.nearest_places.result import NearestPlaces
    from routing.services.nearest_road.result import NearestRoads
    from routing.services.route.result import Route, RouteLeg
    from routing.services.route_many.result import Trips
    from routing.services.route_many.result_with_lines import TripLines
    from routing.services.tours.result import Round, TakenBreak, Tour, Unserved, Violation, Visit
    from routing.services.tours.vehicles import Break, Vehicle

__all__ = [
    "BIKE",
    "CAR",
    "FOOT",
    "TRUCK",
    "Accessibility",
    "AddressNotFoundError",
    "Alternatives",
    "AmbiguousAddressError",
    "Approach",
    "Arrival",
    "Assignment",
    "BeforeAndAfter",
    "BestSites",
    "Betweenness",
    "Break",
    "Circumstances",
    "Comparison",
    "Departures",
    "Directions",
    "Flows",
    "HeuristicCheck",
    "InputError",
    "Isochrone",
    "JunctionCosts",
    "Lane",
    "LineReport",
    "Match",
    "Matrix",
    "NearestPlaces",
    "NearestRoads",
    "NoRouteError",
    "Node",
    "OffNetworkError",
    "Place",
    "Preparation",
    "Profile",
    "Round",
    "Route",
    "RouteLeg",
    "Router",
    "RoutingError",
    "SearchAbandonedError",
    "ServiceError",
    "SparseMatrix",
    "Stats",
    "Step",
    "StorageError",
    "TakenBreak",
    "Tour",
    "TripLines",
    "Trips",
    "Unserved",
    "Vehicle",
    "Violation",
    "Visit",
    "Waypoint",
    "before_and_after",
]

_MODULES = {
    "Accessibility": "services.accessibility.result",
    "Alternatives": "services.alternatives.result",
    "Arrival": "guidance.steps",
    "Directions": "guidance.directions",
    "Break": "services.tours.vehicles",
    "Comparison": "compare.result",
    "Assignment": "services.assignment.result",
    "Departures": "services.departures.result",
    "BeforeAndAfter": "services.before_and_after.result",
    "before_and_after": "services.before_and_after.service",
    "BestSites": "services.best_sites.result",
    "Betweenness": "services.betweenness.result",
    "Flows": "services.flows.result",
    "JunctionCosts": "services.junction_costs.result",
    "HeuristicCheck": "search.admissibility",
    "Isochrone": "services.isochrone.result",
    "Lane": "guidance.lanes",
    "LineReport": "services.export.line_report",
    "Match": "services.matching.result",
    "Matrix": "services.matrix.result",
    "NearestPlaces": "services.nearest_places.result",
    "NearestRoads": "services.nearest_road.result",
    "Preparation": "engine.preprocessing",
    "Round": "services.tours.result",
    "Circumstances": "network.circumstances",
    "Route": "services.route.result",
    "RouteLeg": "services.route.result",
    "Router": "router",
    "SparseMatrix": "services.matrix.sparse",
    "Stats": "search.algorithms",
    "Step": "guidance.steps",
    "TakenBreak": "services.tours.result",
    "Tour": "services.tours.result",
    "TripLines": "services.route_many.result_with_lines",
    "Trips": "services.route_many.result",
    "Unserved": "services.tours.result",
    "Vehicle": "services.tours.vehicles",
    "Violation": "services.tours.result",
    "Visit": "services.tours.result",
}
"""Where each of the names that are imported on first use is defined."""


def __getattr__(name: str) -> Any:
    """Import numba and NumPy on first use, so that `routing --help` does not wait for them."""
    if name in _MODULES:
        return getattr(importlib.import_module(f"routing.{_MODULES[name]}"), name)
    if name == "spaces":
        return importlib.import_module("routing.spaces")
    raise AttributeError(f"module 'routing' has no attribute {name!r}")
