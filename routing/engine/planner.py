"""Which search serves a query, and when it pays to build a hierarchy first.

There is one model of cost. *Effort* is counted in the states that Dijkstra's algorithm would
settle in the same time. Each way of answering a query declares its effort and whether it needs a
hierarchy, and the planner adds what building one would take.
"""

import math
from collections.abc import Iterable
from typing import Protocol, TypeVar

from routing.engine.methods import ALGORITHMS, SearchMethod
from routing.engine.preprocessing import PREPROCESSING, Cch, Ch, Hub, Preparation, Preprocessing
from routing.engine.scenario import Scenario
from routing.errors import one_of
from routing.network.weights import search_graphs
from routing.search.algorithms import BEST_FIRST_ALGORITHMS, queue_rule_for
from routing.search.best_first import Bidirectional, Unidirectional
from routing.search.heuristics import STRAIGHT_LINE, ZERO_HEURISTIC
from routing.search.hierarchy.potentials import HierarchyHeuristic
from routing.support.memory import usable_bytes

# Efforts for each state of the network. These ratios are much the same for networks of any size.
ASTAR_EFFORT = 0.3
"""Of one route by A*, between two random points."""
TREE_EFFORT = 2
"""Of a shortest-path tree over the whole network, with the measures of its paths."""
NEAREST_LABEL_EFFORT = 4
"""Of finding one more nearest target for every state."""
PRUNING_EFFORT = 4
"""Of finding the links of a hierarchy that its sweeps need."""
_CUSTOMIZING_EFFORT = 1
_DISSECTING_EFFORT = 30
_CONTRACTING_EFFORT = 150
_LABELLING_EFFORT = 500

# Efforts that do not depend on the network's size.
BUCKET_END_EFFORT = 250
"""Of each origin and each target in a search by buckets."""
BUCKET_TRIP_EFFORT = 0.6
"""Of each trip in a search by buckets."""
SEEDING_EFFORT = 5
"""Of each origin and each target that a shortest-path tree is to meet."""
SWEEP_SOURCE_EFFORT = 400
"""Of each source of a sweep, apart from its rows and its trips."""
SWEEP_ROW_EFFORT = 0.1
"""Of each state and each target that one source's sweep visits."""
SWEEP_TRIP_EFFORT = 0.1
"""Of each trip that a sweep finds."""
SWEEP_INDEX_EFFORT = 3
"""Of putting a state or a target into the order of a sweep."""
LANE_EFFORT = 0.08
"""Of carrying one more end to a state or a target, in a search that several ends share."""
REQUEUING_EFFORT = 3
"""What that adds for each state, if those ends are spread over all the area that each reaches."""
_SINGLE_TRIP_EFFORT = 120
"""Of one separate trip in a hierarchy."""
_UNPACKING_EFFORT = 100
"""Of unpacking one path. Measuring all of a hierarchy's links costs one for each state."""
_LEAST_BUILDING_EFFORT = 500_000
"""A job below this takes no time to speak of, so it is not worth compiling a hierarchy's code."""
_LEAST_LABELLING_EFFORT = 2_000_000
"""Likewise for the code of hub labels."""
_TRIP_EFFORT_SAVED_BY_LABELS = 20
_END_EFFORT_SAVED_BY_LABELS = 100

_TRIPS_TO_REPAY_CORE_TABLE = 5000
_MAX_MEMORY_SHARE_OF_LABELS = 0.1
"""Hub labels that nobody has asked for may take this share of the free memory."""


class Option(Protocol):
    """One way of answering a query."""

    @property
    def needs_hierarchy(self) -> bool: ...

    def effort(self) -> float:
        """Without any preprocessing that it needs. It is infinite if it cannot serve the query."""


AnyOption = TypeVar("AnyOption", bound=Option)


def quickest(scenario: Scenario, options: Iterable[AnyOption]) -> AnyOption:
    """The option of least effort, preprocessing included. Of equal ones, the first.

    What a hierarchy would have saved earlier queries counts towards the effort of building it.
    """
    efforts = {option: option.effort() for option in options}
    unpaid_effort = max(0, _building_effort(scenario) - scenario.effort_without_hierarchy)
    best = min(efforts, key=lambda option: efforts[option] + option.needs_hierarchy * unpaid_effort)
    scenario.effort_without_hierarchy += efforts[best] - min(efforts.values())
    return best


def method_named(
    scenario: Scenario,
    algorithm: str,
    bound_weight: float | None = None,
    beam_width: int | None = None,
    both_ways: bool | None = None,
) -> SearchMethod:
    """The algorithm of this name, set up for a scenario. Any preprocessing that it needs is built.

    "auto" is the quickest exact one that has been prepared, or else A*.
    """
    if bound_weight is not None or beam_width is not None:
        method = _set_up(scenario, algorithm, bound_weight, beam_width)
        return method.in_directions(scenario.network, both_ways)
    if both_ways is not None:
        method = method_named(scenario, algorithm)
        if (key := (method.name, both_ways)) not in scenario.methods:
            scenario.methods[key] = method.in_directions(scenario.network, both_ways)
        return scenario.methods[key]
    try:
        return scenario.methods[algorithm]
    except (KeyError, TypeError):  # A name of the wrong type is refused in `_set_up`.
        method = scenario.methods[algorithm] = _set_up(scenario, algorithm, None, None)
        return method


def preparation_of(scenario: Scenario, algorithm: str) -> Preparation | None:
    """What the preprocessing cost that an algorithm has been set up with, if it needs any."""
    if algorithm == "astar-ch":
        algorithm = hierarchy_method(scenario).name
    prepared = scenario.prepared(algorithm) if algorithm in PREPROCESSING else None
    return prepared and Preparation.of(prepared.artifact)


def note_automatic_search(scenario: Scenario, settled: int) -> None:
    """Count the work of a route for which "auto" had no hierarchy, and build one when it is due.

    That is when such routes have cost as much as building does. So the whole takes at most twice
    as long as if the number of routes had been known beforehand.
    """
    if is_hierarchy_due(scenario, settled):
        hierarchy_method(scenario)


def is_hierarchy_due(scenario: Scenario, effort: float) -> bool:
    """Count some more effort that a hierarchy would have saved, and say if it has paid by now."""
    scenario.effort_without_hierarchy += effort
    return scenario.effort_without_hierarchy > _building_effort(scenario)


def method_for_pairs(scenario: Scenario, trip_count: int) -> SearchMethod:
    """The quickest exact algorithm for so many separate trips, preprocessing included."""
    state_count = scenario.network.turns.state_count
    if labels := labels_for_pairs(scenario, trip_count):
        return labels
    if trip_count * ASTAR_EFFORT * state_count <= _building_effort(scenario):
        return method_named(scenario, "auto")
    method = hierarchy_method(scenario, trip_count)
    if trip_count * _UNPACKING_EFFORT > state_count:
        return measured_method(scenario, method.name)
    return method


def labels_for_pairs(scenario: Scenario, trip_count: int) -> SearchMethod | None:
    """Hub labels, if they serve so many separate trips. The trips count towards building them."""
    if _labels_serve(scenario, trip_count * _TRIP_EFFORT_SAVED_BY_LABELS):
        return method_named(scenario, Hub.algorithm)
    return None


def method_for_buckets(scenario: Scenario, end_count: int, needs_paths: bool) -> SearchMethod:
    """A measured hierarchy for so many origins and targets, or hub labels if those serve."""
    if not needs_paths and _labels_serve(scenario, end_count * _END_EFFORT_SAVED_BY_LABELS):
        return method_named(scenario, Hub.algorithm)
    return measured_method(scenario, hierarchy_method(scenario).name)


def prefers_pairs(trip_count: int, origin_count: int, target_count: int) -> bool:
    """Whether so many of the trips between some points are quicker to find singly than all are."""
    return trip_count * _SINGLE_TRIP_EFFORT <= origin_count * target_count * BUCKET_TRIP_EFFORT


def tree_method(scenario: Scenario) -> SearchMethod:
    """Dijkstra's algorithm with both the forward and the backward graph, for growing trees."""
    return method_named(scenario, "bidirectional")


def hierarchy_method(scenario: Scenario, trip_count: int = 0) -> SearchMethod:
    """A hierarchy, of the kind that suits so many trips.

    The table of a full hierarchy takes longer to fill than the rest. It is worth that for many
    trips, and for weights that will be cached.
    """
    engine = scenario.engine
    can_customize = engine.has_cch_topology or (
        scenario.network.about.has_coordinates and engine.cch_topology()
    )
    are_weights_temporary = scenario.is_temporary or scenario.wants_hierarchy
    if (
        can_customize
        and (are_weights_temporary or scenario.prepared(Cch.algorithm))
        and trip_count < _TRIPS_TO_REPAY_CORE_TABLE
        and not scenario.prepared(Ch.algorithm)
    ):
        return method_named(scenario, Cch.algorithm)
    return method_named(scenario, Ch.algorithm)


def elimination_tree_method(scenario: Scenario) -> SearchMethod:
    """A hierarchy that has an elimination tree, which one made by classic contraction lacks."""
    prepared = scenario.prepared(Ch.algorithm)
    has_tree = prepared and len(prepared.record.parent)
    return method_named(scenario, Ch.algorithm if has_tree else Cch.algorithm)


def measured_method(scenario: Scenario, algorithm: str) -> SearchMethod:
    """As `method_named`, but a hierarchy knows the length and duration of each of its links.

    The figures of a trip can then be added up without unpacking its shortcuts.
    """
    method, kind = method_named(scenario, algorithm), PREPROCESSING.get(algorithm)
    hierarchy = method.path_finder
    if kind and kind.is_hierarchy and len(hierarchy.measures) < len(hierarchy.other):
        hierarchy = scenario.with_link_measures(hierarchy)
        method = scenario.methods[algorithm] = method.with_path_finder(hierarchy)
    return method


def _labels_serve(scenario: Scenario, saved_effort: float) -> bool:
    """Whether there are hub labels, or it is time to build them for a job that they would speed up.

    As in `note_automatic_search`, that is when the jobs so far would have repaid them.
    """
    if scenario.prepared(Hub.algorithm):
        return True
    scenario.effort_without_labels += saved_effort
    labelling_effort = _LABELLING_EFFORT * scenario.network.turns.state_count
    if scenario.effort_without_labels <= max(labelling_effort, _LEAST_LABELLING_EFFORT):
        return False
    if Hub.expected_bytes(scenario) > _MAX_MEMORY_SHARE_OF_LABELS * usable_bytes():
        scenario.effort_without_labels = -math.inf
        return False
    return True


def _building_effort(scenario: Scenario) -> float:
    """Of getting a hierarchy for a scenario."""
    state_count = scenario.network.turns.state_count
    if scenario.wants_hierarchy or scenario.prepared_hierarchy():
        return 0
    if scenario.engine.has_cch_topology:
        return _CUSTOMIZING_EFFORT * state_count
    effort = _DISSECTING_EFFORT if scenario.network.about.has_coordinates else _CONTRACTING_EFFORT
    return max(effort * state_count, _LEAST_BUILDING_EFFORT)


def _set_up(
    scenario: Scenario, algorithm: str, bound_weight: float | None, beam_width: int | None
) -> SearchMethod:
    network, weights = scenario.network, scenario.pinned_weights
    name = one_of("algorithm", algorithm, ALGORITHMS)
    if name == "auto":
        if scenario.wants_hierarchy and not scenario.prepared_hierarchy():
            hierarchy_method(scenario)
        name = next(filter(scenario.prepared, PREPROCESSING), "astar")
    rule = queue_rule_for(name, bound_weight, beam_width)
    if kind := PREPROCESSING.get(name):
        return _preprocessed_method(scenario, kind)
    if name == "astar-ch":
        potentials = HierarchyHeuristic(hierarchy_method(scenario).path_finder)
        guided = Unidirectional(search_graphs(network, weights)[0], potentials)
        return SearchMethod.of(name, weights, guided)
    if name == "bidirectional":
        return SearchMethod.of(name, weights, Bidirectional(search_graphs(network, weights)))
    heuristic = ZERO_HEURISTIC
    if BEST_FIRST_ALGORITHMS[name].uses_heuristic:
        heuristic = heuristic._replace(
            kind=STRAIGHT_LINE, scale=weights.per_distance, positions=network.positions
        )
    path_finder = Unidirectional(search_graphs(network, weights)[0], heuristic, rule)
    return SearchMethod.of(name, weights, path_finder)


def _preprocessed_method(scenario: Scenario, kind: type[Preprocessing]) -> SearchMethod:
    # What survives slowing is built for the unchanged roads, so that all their variants share it.
    owner = scenario
    while owner.lower_bound and kind.survives_slowing:
        owner = owner.lower_bound
    prepared = scenario.prepared(kind.algorithm) or owner.prepare(
        kind.with_defaults(scenario.network)
    )
    return kind.method(prepared.record, scenario.network, scenario.pinned_weights)
