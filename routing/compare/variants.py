"""What is compared: each algorithm with its settings, which for ALT are its landmarks."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.methods import ALGORITHMS, EXACT_ALGORITHMS, SearchMethod
from routing.engine.preprocessing import PREPROCESSING_USED, Alt, Hub, Preparation, Preprocessing
from routing.engine.scenario import Scenario
from routing.errors import InputError, one_of, quoted
from routing.maps.algorithms import OTHER_DIRECTIONS, with_other_directions
from routing.network.model import Network
from routing.search.algorithms import queue_rule_for
from routing.search.landmarks import STRATEGIES
from routing.services.route.custom_heuristics import with_custom_heuristic
from routing.services.route.result import Route
from routing.services.route.timed import RouteOptions, following_time
from routing.snapping.waypoints import ResolvedLocation

BASELINE = "dijkstra"
"""The row that every other is measured against."""
USER_BOUND = "astar-own"
"""The row of A* with the user's heuristic."""

_DEFAULT_LANDMARK_COUNTS = (4, 8, 16)
_MAX_ALT_VARIANTS = 30
_COMPARABLE_ALGORITHMS = tuple(name for name in with_other_directions(ALGORITHMS) if name != "auto")


class Variant(NamedTuple):
    """An algorithm with its settings. Each gives one row of the comparison."""

    name: str
    algorithm: str
    landmarks: int | None = None
    strategy: str | None = None
    bound_weight: float | None = None
    beam_width: int | None = None
    both_ways: bool | None = None
    """Whether it searches from both ends, if that is not the algorithm's default."""
    bound: Any = None
    """The user's heuristic, if it takes the place of the algorithm's."""
    is_optional: bool = False
    """Whether it is left out if it does not fit in memory, since the user did not ask for it."""

    def prepare(self, scenario: Scenario) -> tuple[SearchMethod, Preparation]:
        """Its search method, and what its preprocessing cost.

        Landmarks and hub labels are not cached, so their memory is freed with the method.
        """
        temporary: Preprocessing | None = Hub() if self.algorithm == Hub.algorithm else None
        if self.landmarks and self.strategy:
            temporary = Alt(self.landmarks, self.strategy)
        if temporary:
            method, artifact = scenario.prepare_temporarily(temporary)
            return method.in_directions(scenario.network, self.both_ways), Preparation.of(artifact)
        kind = PREPROCESSING_USED.get(self.algorithm)
        if kind:  # A* would make do with any hierarchy, and its row should not depend on others.
            planner.method_named(scenario, kind.algorithm)
        method = planner.method_named(
            scenario, self.algorithm, self.bound_weight, self.beam_width, self.both_ways
        )
        if kind and (prepared := scenario.prepared(kind.algorithm)):
            return method, Preparation.of(prepared.artifact)
        return method, Preparation(self.name, 0.0, 0, 0.0)

    def method_for_trip(
        self, context: QueryContext, method: SearchMethod, stops: Sequence[ResolvedLocation]
    ) -> SearchMethod:
        """The `method` from `prepare`, with any heuristic of the user's worked out for a trip."""
        if self.bound is None:
            return method
        return with_custom_heuristic(context, method, self.bound, stops)

    def at_time(
        self,
        context: QueryContext,
        stops: Sequence[ResolvedLocation],
        route: Route,
        is_traced: bool = False,
    ) -> Route:
        """Its route under the context's weights, as `Router.route` has it for any departure."""
        if not context.departure:
            return route
        settings = self.algorithm, self.bound_weight, self.beam_width
        options = RouteOptions(*settings, is_traced, heuristic=self.bound, both_ways=self.both_ways)
        return following_time(context, stops, options, route)


def choose_variants(
    network: Network,
    *,
    algorithms: Any,
    landmarks: Any,
    strategies: Any,
    bound: Any,
    bound_weight: float | None,
    beam_width: int | None,
) -> list[Variant]:
    """The baseline, then the algorithms in the order given, and last the user's heuristic.

    The keywords are those of `Router.compare`. All are checked here, before any slow preprocessing.
    """
    requested = _as_list("algorithms", algorithms, with_other_directions(EXACT_ALGORITHMS))
    names = dict.fromkeys(
        [BASELINE, *(one_of("algorithm", name, _COMPARABLE_ALGORITHMS) for name in requested)]
    )
    settings: dict[str, dict[str, Any]] = {
        "alt": {"landmarks": landmarks, "strategies": strategies},
        "weighted": {"bound_weight": bound_weight},
        "beam": {"beam_width": beam_width},
    }
    choices = {name: OTHER_DIRECTIONS.get(name, (name, None)) for name in names}
    algorithms_used = {algorithm for algorithm, _ in choices.values()}
    for algorithm, values in settings.items():
        for keyword, value in values.items():
            if value is not None and algorithm not in algorithms_used:
                raise InputError(f"{keyword} is a setting of '{algorithm}'.", "Add that algorithm.")
    # These are called only for the errors that they raise.
    queue_rule_for("weighted", bound_weight, None)
    queue_rule_for("beam", None, beam_width)
    if bound is not None and not callable(bound):
        raise InputError(f"bound is {quoted(bound)}.", "Give a function of a point and the target.")

    # These may be iterators, and both forms of ALT need them.
    counts = _as_list("landmarks", landmarks, _DEFAULT_LANDMARK_COUNTS)
    chosen_strategies = _as_list("strategies", strategies, ())
    variants = []
    for name, (algorithm, both_ways) in choices.items():
        if algorithm == "alt":
            variants += _alt_variants(network, counts, chosen_strategies, both_ways)
        else:
            variant = Variant(name, algorithm, both_ways=both_ways, **settings.get(name, {}))
            variants.append(variant._replace(is_optional=name == "hub" and algorithms is None))
    if bound is not None:
        variants.append(Variant(USER_BOUND, "astar", bound=bound))
    return variants


def _alt_variants(
    network: Network, counts: Sequence[Any], strategies: Sequence[Any], both_ways: bool | None
) -> list[Variant]:
    """A variant for each pair of a landmark count and a strategy."""
    is_one_way = both_ways is False
    # One strategy is enough to show what the second direction gains.
    default_strategies = STRATEGIES[:1] if is_one_way else STRATEGIES
    settings = dict.fromkeys(
        Alt.checked(network, count, strategy)
        for strategy in strategies or default_strategies
        for count in counts
    )
    if len(settings) > _MAX_ALT_VARIANTS:
        raise InputError(
            f"Cannot compare more than {_MAX_ALT_VARIANTS} variants of ALT at once.",
            "Give fewer landmark counts or strategies.",
        )
    suffix = "-1way" if is_one_way else ""
    return [
        Variant(alt.name + suffix, alt.algorithm, alt.count, alt.strategy, both_ways=both_ways)
        for alt in settings
    ]


def _as_list(keyword: str, argument: Any, default: Sequence[Any]) -> Sequence[Any]:
    """The one value or several in an argument. An endless iterator is cut off past the limit."""
    if argument is None:
        return default
    if isinstance(argument, str) or not isinstance(argument, Iterable):
        return [argument]
    values = list(islice(argument, _MAX_ALT_VARIANTS + 1))
    if not values:
        raise InputError(f"The list of {keyword} is empty.", "Name at least one, or leave it out.")
    return values
