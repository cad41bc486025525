"""How far an isochrone reaches: for some times, or for some distances."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scenario import Scenario
from routing.errors import InputError
from routing.network.sections import length_shares, with_cost_shares
from routing.network.weights import Weights, edge_costs, weigh, with_closed_parts
from routing.services.time_limits import checked_limits, checked_minutes

DEFAULT_MINUTES = 5, 10, 15
MAX_DISTANCE_M = 500_000

# A search that stops early tells penalties from metres by their size. See `forced_penalties.py`.
_PENALTY_M = 2 * MAX_DISTANCE_M


class IsochroneLimits(NamedTuple):
    """The limits of an isochrone's areas."""

    name: str
    """The keyword that gave them, which is also their column: "minutes" or "distance_m"."""
    values: list[float]
    """In rising order."""

    @classmethod
    def read(cls, minutes: Any, distance_m: Any) -> "IsochroneLimits":
        """From the two keywords of `Router.isochrone`."""
        if distance_m is None:
            return cls("minutes", checked_minutes(DEFAULT_MINUTES if minutes is None else minutes))
        if minutes is not None:
            raise InputError("An isochrone has limits of time or of distance.", "Give only one.")
        return cls("distance_m", checked_limits("distance_m", distance_m, MAX_DISTANCE_M))

    @property
    def are_distances(self) -> bool:
        return self.name == "distance_m"

    @property
    def costs(self) -> list[float]:
        """The limits in seconds or in metres."""
        return self.values if self.are_distances else [60 * minutes for minutes in self.values]

    def scenario_for(self, scenario: Scenario) -> Scenario:
        """The same roads, where the cost of a path is nothing but its duration or its length."""
        if not self.are_distances:
            return scenario.by_time
        variant = scenario.variant("plain lengths", lambda: _plain_lengths(scenario))
        variant.forced_penalties = scenario.forced_penalties
        return variant


def _plain_lengths(scenario: Scenario) -> Weights:
    network, old = scenario.network, scenario.weights
    costs = np.where(np.isfinite(edge_costs(old)), network.edges.length_m, np.inf)
    if np.isnan(costs).any():
        raise InputError("This graph lacks lengths.", "Give its edges length, in metres.")
    weights = weigh(network, "distance", costs, old.duration_s, _PENALTY_M, old.access)
    sections = with_cost_shares(old.sections, length_shares(old.sections))
    return with_closed_parts(weights._replace(sections=sections), old.closed_parts)
