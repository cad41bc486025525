"""A heuristic for A* on a `TimedGraph`: a hierarchy whose links weigh what they do when passed.

As in `potentials.py`, the estimate is the cost to the target in a hierarchy. If each link had its
least weight over all periods, that would be too low all along the trip, and A* would stray far.

But a best path is at each of its states as early as it can be. So the cost from the source under
the first period's weights tells whether a state is passed before that period ends, or after. A link
between two states that are passed before has the first period's weight, and one between two that
are passed after has that of the later periods. Only a link that spans the change has the least.

The estimates are admissible on a best path, but not consistent, so A* may reopen a few states.
In the heuristic's labels, `cost` is the cost to the target, and `estimate` that from the source.

Each period has weights of its own, which are seldom in the processor's cache. So they are
prefetched as soon as it is known which will be read.
"""

from typing import Any, NamedTuple

import numpy as np

from routing.search.frontier import UNSEEN, Frontier, clear, reached_count
from routing.search.graph import INFINITY
from routing.search.heuristics import HeuristicTarget, estimate, set_target
from routing.search.hierarchy.ancestors import list_ancestors
from routing.search.hierarchy.customizable import CchTopology
from routing.search.hierarchy.structure import HALVES, NO_MEASURES, Hierarchy, links_of
from routing.support.arrays import Array
from routing.support.jit import helper, inline, prefetch, signed, singledispatch, unsigned

# The weights along a path and its clock are rounded differently, but by far less than this.
_MARGIN_S = 1.0
# The columns of `HeuristicTarget.points` that hold the weights at which the first period is sure
# not to have ended, and sure to have ended.
_SURELY_BEFORE, _SURELY_AFTER = 0, 1
_LINKS_PER_CACHE_LINE = 16
_LEAST_ROUNDED_FLOAT = 2**24  # A float of 32 bits holds any smaller whole number exactly.


class TimedPotentials(NamedTuple):
    """A customizable hierarchy with three sets of weights, which are from `lower_floats`."""

    links: Hierarchy
    """Its own weights are empty."""
    direction: int
    """BACKWARD if the graph that is searched has its arcs reversed."""
    least_weight: Array
    """By link, its weight if every edge were at its best in all the periods."""
    first_weight: Array
    """By link, its weight in the first period."""
    later_weight: Array
    """As `least_weight`, for all periods but the first."""
    weight_per_s: float
    """It is 0 if weights do not tell the time. Then the three weights of a link must be equal."""
    penalty: int
    """The weight of a penalty. A path that weighs more does not tell the time either."""


def without_weights(topology: CchTopology) -> Hierarchy:
    no_weights, no_halves = np.zeros(0, np.int64), np.zeros(0, HALVES)
    return Hierarchy(
        topology.rank,
        topology.parent,
        topology.first_link,
        topology.other,
        no_weights,
        no_halves,
        NO_MEASURES,
        np.zeros((0, 0), np.int64),
    )


def lower_floats(weights: Array) -> Array:
    """Weights in half the memory, none of which has grown by rounding."""
    floats = weights.astype(np.float32)
    large = np.flatnonzero(floats >= _LEAST_ROUNDED_FLOAT)
    too_high = large[floats[large].astype(np.int64) > weights[large]]
    floats[too_high] = np.nextafter(floats[too_high], np.float32(0))
    return floats


@singledispatch
def set_sources(heuristic: Any, target: HeuristicTarget, sources: Array, clock_s: float) -> None:
    """Tell a heuristic where and when a timed search sets out. Most have no use for that."""


@set_sources.register(TimedPotentials)
def _search_up_from_sources(
    potentials: TimedPotentials, target: HeuristicTarget, sources: Array, clock_s: float
) -> None:
    frontier, limits, per_s = target.frontier, target.points[0], potentials.weight_per_s
    clear(frontier)
    limits[_SURELY_BEFORE] = min((-clock_s - _MARGIN_S) * per_s, potentials.penalty)
    limits[_SURELY_AFTER] = (-clock_s + _MARGIN_S) * per_s
    for seed in sources[: len(sources) if per_s else 0]:
        rank = signed(potentials.links.rank[seed.state])
        _list_and_prefetch(potentials, frontier, rank)
        frontier.labels[rank].estimate = min(frontier.labels[rank].estimate, seed.cost)
    for index in range(reached_count(frontier) - 1, -1, -1):
        rank = signed(frontier.reached[index])
        cost = frontier.labels[rank].estimate
        if cost < INFINITY:
            for link in links_of(potentials.links, rank, potentials.direction):
                higher = frontier.labels[potentials.links.other[link]]
                higher.estimate = min(higher.estimate, cost + signed(potentials.first_weight[link]))


@set_target.register(TimedPotentials)
def _search_up_from_targets(
    potentials: TimedPotentials, target: HeuristicTarget, direction: int, ends: Array
) -> None:
    """`set_sources` must have been called."""
    frontier, limits, labels = target.frontier, target.points[0], target.frontier.labels
    for seed in ends:
        rank = signed(potentials.links.rank[seed.state])
        _list_and_prefetch(potentials, frontier, rank)
        labels[rank].cost = min(labels[rank].cost, seed.cost)
    # No best path weighs more than this, so a state that is further along needs no good estimate.
    most_weight = signed(2 * INFINITY)
    if potentials.weight_per_s:
        _set_costs_from_source(potentials, target, signed(0))
        furthest = _weight_to_furthest(potentials, frontier, ends)
        if furthest < limits[_SURELY_BEFORE]:
            most_weight = furthest + signed(_MARGIN_S * potentials.weight_per_s)
    if not potentials.weight_per_s or most_weight < INFINITY:
        limits[_SURELY_BEFORE] = limits[_SURELY_AFTER] = np.inf
    else:
        _prefetch_other_weights(potentials, target, signed(0))

    for index in range(reached_count(frontier) - 1, -1, -1):
        rank = signed(frontier.reached[index])
        cost = labels[rank].cost
        if cost < INFINITY and labels[rank].estimate + cost <= most_weight:
            is_before = labels[rank].estimate < limits[_SURELY_BEFORE]
            for link in links_of(potentials.links, rank, 1 - potentials.direction):
                higher = labels[potentials.links.other[link]]
                is_after = not is_before and _is_after(potentials, limits, higher.estimate)
                weight = _weight_then(potentials, link, is_before, is_after)
                higher.cost = min(higher.cost, cost + weight)
    _set_costs_to_target(potentials, target, signed(0), most_weight)


@estimate.register(TimedPotentials)
def _cost_to_target(
    potentials: TimedPotentials, target: HeuristicTarget, direction: int, state: int
) -> int:
    frontier, rank = target.frontier, signed(potentials.links.rank[unsigned(state)])
    if frontier.labels[unsigned(rank)].slot == UNSEEN:
        first = _list_and_prefetch(potentials, frontier, rank)
        if target.points[0, _SURELY_BEFORE] < np.inf:
            _set_costs_from_source(potentials, target, first)
            _prefetch_other_weights(potentials, target, first)
        _set_costs_to_target(potentials, target, first, signed(INFINITY))
    return signed(frontier.labels[unsigned(rank)].cost)


@inline
def _weight_to_furthest(potentials: TimedPotentials, frontier: Frontier, ends: Array) -> int:
    """The most that a way through any one of these seeds weighs in the first period."""
    furthest = signed(0)
    for seed in ends:
        weight = frontier.labels[potentials.links.rank[seed.state]].estimate + seed.cost
        furthest = max(furthest, weight if weight < INFINITY else 0)
    return furthest


@helper
def _set_costs_from_source(
    potentials: TimedPotentials, target: HeuristicTarget, first: int
) -> None:
    """Work out the cost from the source for the ranks that are listed from `first` on."""
    frontier, labels = target.frontier, target.frontier.labels
    for rank in frontier.reached[first : reached_count(frontier)]:
        cost = labels[rank].estimate
        for link in links_of(potentials.links, signed(rank), 1 - potentials.direction):
            higher = labels[potentials.links.other[link]]
            cost = min(cost, higher.estimate + signed(potentials.first_weight[link]))
        labels[rank].estimate = cost


@helper
def _set_costs_to_target(
    potentials: TimedPotentials, target: HeuristicTarget, first: int, most_weight: int
) -> None:
    """Likewise for the cost to the target, but not for ranks further than this from the source."""
    frontier, limits, labels = target.frontier, target.points[0], target.frontier.labels
    other, surely_before = potentials.links.other, signed(min(limits[_SURELY_BEFORE], INFINITY))
    for rank in frontier.reached[first : reached_count(frontier)]:
        if labels[rank].estimate > most_weight:
            continue
        cost, is_after = labels[rank].cost, _is_after(potentials, limits, labels[rank].estimate)
        links = links_of(potentials.links, signed(rank), potentials.direction)
        if is_after or surely_before == INFINITY:  # All its links are passed in the same periods.
            weights = potentials.later_weight if is_after else potentials.first_weight
            for link in links:
                cost = min(cost, labels[other[link]].cost + signed(weights[link]))
        else:
            for link in links:
                higher = labels[other[link]]
                weight = _weight_then(potentials, link, higher.estimate < surely_before, False)
                cost = min(cost, higher.cost + weight)
        labels[rank].cost = cost


@inline
def _is_after(potentials: TimedPotentials, limits: Array, cost_from_source: int) -> bool:
    return bool(limits[_SURELY_AFTER] < cost_from_source < potentials.penalty)


@inline
def _weight_then(
    potentials: TimedPotentials, link: int, ends_before: bool, starts_after: bool
) -> int:
    if starts_after:
        return signed(potentials.later_weight[link])
    return signed(potentials.first_weight[link] if ends_before else potentials.least_weight[link])


@helper
def _list_and_prefetch(potentials: TimedPotentials, frontier: Frontier, rank: int) -> int:
    """As `list_ancestors`, and start loading their links with the first period's weights."""
    links = potentials.links
    first = list_ancestors(links.parent, frontier, rank)
    for new in frontier.reached[first : reached_count(frontier)]:
        for link in _link_of_each_cache_line(links, 2 * signed(new), signed(2)):
            prefetch(links.other, link)
            prefetch(potentials.first_weight, link)
    return first


@inline
def _prefetch_other_weights(
    potentials: TimedPotentials, target: HeuristicTarget, first: int
) -> None:
    """Start loading what else `_set_costs_to_target` will read."""
    frontier = target.frontier
    for rank in frontier.reached[first : reached_count(frontier)]:
        is_after = _is_after(potentials, target.points[0], frontier.labels[rank].estimate)
        weights = potentials.later_weight if is_after else potentials.least_weight
        first_list = 2 * signed(rank) + potentials.direction
        for link in _link_of_each_cache_line(potentials.links, first_list, signed(1)):
            prefetch(weights, link)


@inline
def _link_of_each_cache_line(links: Hierarchy, first_list: int, list_count: int) -> range:
    start = signed(links.first_link[unsigned(first_list)])
    end = signed(links.first_link[unsigned(first_list + list_count)])
    return range(start, end + _LINKS_PER_CACHE_LINE - 1, _LINKS_PER_CACHE_LINE)
