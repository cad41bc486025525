"""What is compared: an algorithm, or for ALT one count and strategy of landmarks."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.methods import ALGORITHMS, EXACT_ALGORITHMS, SearchMethod
from routing.engine.preprocessing import PREPROCESSING, Alt, Preparation
from routing.engine.scenario import Scenario
from routing.errors import InputError, one_of
from routing.network.model import Network
from routing.search.algorithms import queue_rule_for
from routing.search.landmarks import STRATEGIES
from routing.services.route.custom_heuristics import with_custom_heuristic
from routing.snapping.waypoints import ResolvedLocation

BASELINE, OWN_BOUND = "dijkstra", "astar-own"
LANDMARK_COUNTS = (4, 8, 16)
MAX_VARIANTS = 30

_ALGORITHMS = tuple(name for name in ALGORITHMS if name != "auto")


class Entrant(NamedTuple):
    name: str
    algorithm: str
    landmarks: int | None = None
    strategy: str | None = None
    bound_weight: float | None = None
    beam_width: int | None = None
    bound: Any = None
    """A user's."""

    def aimed(
        self, context: QueryContext, method: SearchMethod, stops: Sequence[ResolvedLocation]
    ) -> SearchMethod:
        """Its method for one trip."""
        return (
            method
            if self.bound is None
            else with_custom_heuristic(context, method, self.bound, stops)
        )

    def prepare(self, scenario: Scenario) -> tuple[SearchMethod, Preparation]:
        """How it searches, and what its preprocessing cost. Only the method holds landmarks."""
        if self.landmarks and self.strategy:
            method, part = scenario.prepare_temporarily(Alt(self.landmarks, self.strategy))
            return method, Preparation.of(part)
        method = planner.method_named(scenario, self.algorithm, self.bound_weight, self.beam_width)
        prepared = scenario.prepared(self.algorithm) if self.algorithm in PREPROCESSING else None
        if prepared:
            return method, Preparation.of(prepared.artifact)
        return method, Preparation(self.name, 0.0, 0, 0.0)


def line_up(
    network: Network,
    names: Any,
    landmarks: Any,
    strategies: Any,
    bound_weight: float | None,
    beam_width: int | None,
) -> list[Entrant]:
    """The baseline, then the algorithms in the order given. Checks all before any is prepared."""
    given = _listed("algorithms", names, EXACT_ALGORITHMS)
    chosen = dict.fromkeys([BASELINE, *(one_of("algorithm", name, _ALGORITHMS) for name in given)])
    settings: dict[str, dict[str, Any]] = {
        "alt": {"landmarks": landmarks, "strategies": strategies},
        "weighted": {"bound_weight": bound_weight},
        "beam": {"beam_width": beam_width},
    }
    for owner, values in settings.items():
        for setting, value in values.items():
            if value is not None and owner not in chosen:
                raise InputError(f"{setting} is a setting of '{owner}'. Add that algorithm.")
    queue_rule_for("weighted", bound_weight, None)
    queue_rule_for("beam", None, beam_width)

    entrants = []
    for name in chosen:
        if name == "alt":
            entrants += _alt_variants(network, landmarks, strategies)
        else:
            entrants.append(Entrant(name, name, **settings.get(name, {})))
    return entrants


def _alt_variants(network: Network, landmarks: Any, strategies: Any) -> list[Entrant]:
    counts = _listed("landmarks", landmarks, LANDMARK_COUNTS)
    variants = dict.fromkeys(
        Alt.checked(network, count, strategy)
        for strategy in _listed("strategies", strategies, STRATEGIES)
        for count in counts
    )
    if len(variants) > MAX_VARIANTS:
        raise InputError(
            f"Cannot compare more than {MAX_VARIANTS} variants of ALT at once. "
            "Give fewer landmark counts or strategies."
        )
    return [Entrant(alt.name, alt.algorithm, alt.count, alt.strategy) for alt in variants]


def _listed(what: str, value: Any, default: Sequence[Any]) -> Sequence[Any]:
    """One value or several. An endless supply is cut off just past what could be used."""
    if value is None:
        return default
    is_one = isinstance(value, str) or not isinstance(value, Iterable)
    if not (values := [value] if is_one else list(islice(value, MAX_VARIANTS + 1))):
        raise InputError(f"The list of {what} is empty. Name at least one, or leave it out.")
    return values
