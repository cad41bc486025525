"""Building hub labels from a hierarchy, and telling beforehand how large they will be."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from routing.search.graph import (
    INFINITY,
    NONE,
    seeds,
)
from routing.search.hierarchy.bottom_up import ranks_bottom_up
from routing.search.hierarchy.buckets import measured_upward_search
from routing.search.hierarchy.structure import Hierarchy, links_of
from routing.search.hub_labels.structure import (
    HUB,
    MAX_LABEL_SIZE,
    HubLabels,
    label_of,
)
from routing.search.paths import unpack_links
from routing.search.workspace import Workspace
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, pinned, signed, unsigned

_SAMPLED_STATES = 128
_STATES_PER_SLICE = 10_000  # Between slices, Python can hear Ctrl-C.


class LabelTooLongError(Exception):
    """Some state has more than `MAX_LABEL_SIZE` hubs or links."""


def estimated_hub_count(hierarchy: Hierarchy) -> int:
    """About how many hubs all labels would have, from the upward searches of a few states.

    The hierarchy must have its measures.
    """
    state_count = len(hierarchy.rank)
    sample = seeds(np.random.default_rng(0).integers(state_count, size=_SAMPLED_STATES))
    hub_count = _count_hubs(pinned(hierarchy), Workspace.of_size(state_count), sample)
    return hub_count * state_count // _SAMPLED_STATES


@kernel
def _count_hubs(hierarchy: Hierarchy, workspace: Workspace, sample: Array) -> int:
    count = 0
    for index in range(len(sample)):
        for direction in range(2):
            ends = sample[index : index + 1]
            count += measured_upward_search(hierarchy, workspace, direction, ends)
    return count


class _Candidates(NamedTuple):
    """The hubs that the label being built may get. All but the last array are by rank."""

    cost: Array
    """It is INFINITY for a state that is no candidate."""
    first_link: Array
    """The first link of the cheapest way there."""
    position: Array
    """Its position in the new label, or NONE if it has been left out."""
    ranks: Array
    """The candidates, in the order in which they turned up."""


def build_hub_labels(
    hierarchy: Hierarchy, expected_hub_count: int, advance: Callable[[float], None]
) -> HubLabels:
    """Label the states of a hierarchy that has its measures, from the highest rank down.

    `advance` is called now and then with the number of states that were labelled meanwhile.

    Raises:
        LabelTooLongError: The graph is far denser than any road network.
    """
    state_count = len(hierarchy.rank)
    if np.diff(hierarchy.first_link).max(initial=0) > MAX_LABEL_SIZE:
        raise LabelTooLongError
    hierarchy = hierarchy._replace(core_costs=np.zeros((0, 0), np.int64))
    # Memory costs nothing until it is touched, so a generous guess is better than growing.
    hubs = np.empty(expected_hub_count * 5 // 4 + 2 * MAX_LABEL_SIZE, HUB)
    spans, top_down = (
        np.zeros((state_count, 2, 2), np.int64),
        ranks_bottom_up(hierarchy)[::-1].copy(),
    )
    candidates = _Candidates(np.full(state_count, INFINITY), *np.zeros((3, state_count), np.int32))
    first_arc, arcs = unpack_links(hierarchy, np.arange(len(hierarchy.other), dtype=np.int32))
    done = hub_count = 0
    while done < state_count:
        ranks = top_down[done : done + _STATES_PER_SLICE]
        labels = pinned(HubLabels(hierarchy, spans, hubs, first_arc, arcs))
        labelled_count, hub_count = _label_states(labels, pinned(candidates), ranks, hub_count)
        if hub_count == NONE:
            raise LabelTooLongError
        if labelled_count < len(ranks):
            hubs.resize(len(hubs) * 3 // 2 + 2 * MAX_LABEL_SIZE, refcheck=False)
        advance(labelled_count)
        done += labelled_count
    return HubLabels(hierarchy, spans, hubs[:hub_count], first_arc, arcs)


@kernel
def _label_states(
    labels: HubLabels, candidates: _Candidates, ranks: Array, hub_count: int
) -> tuple[int, int]:
    """Write the labels of these ranks after the `hub_count` hubs so far, while there is room.

    Returns how many ranks that were, and the new count of hubs, or NONE if a label is too long.
    """
    for index in range(len(ranks)):
        if hub_count + 2 * MAX_LABEL_SIZE > len(labels.hubs):
            return index, hub_count
        for direction in range(2):
            size = _build_label(
                labels, candidates, ranks[index], direction, labels.hubs[hub_count:]
            )
            if size == NONE:
                return index, NONE
            span = labels.spans[ranks[index], direction]
            span[0], span[1] = hub_count, hub_count + size
            hub_count += size
    return len(ranks), hub_count


@inline
def _build_label(
    labels: HubLabels, candidates: _Candidates, rank: int, direction: int, label: Array
) -> int:
    """Write a state's label, from those of its higher neighbours. Returns its size, or NONE.

    The neighbours' hubs are the candidates. One is left out if the way up to it is not a best way.
    """
    hierarchy, candidate_count = labels.hierarchy, 0
    for link in links_of(hierarchy, rank, direction):
        weight = hierarchy.weight[link]
        onward = label_of(labels, hierarchy.other[link], direction)
        for position in range(len(onward) if weight < INFINITY else 0):
            hub = onward[position]
            old_cost, old_link = candidates.cost[hub.rank], candidates.first_link[hub.rank]
            if old_cost == INFINITY:
                candidates.ranks[candidate_count] = hub.rank
                candidate_count += 1
            is_better = weight + hub.cost < old_cost
            candidates.first_link[hub.rank] = signed(link) if is_better else signed(old_link)
            candidates.cost[hub.rank] = min(weight + hub.cost, old_cost)
    # If one neighbour gives the best way to every candidate, its label has been checked already.
    needs_check = False
    for candidate in candidates.ranks[:candidate_count]:
        needs_check |= (
            candidates.first_link[candidate] != candidates.first_link[candidates.ranks[0]]
        )
        candidates.position[candidate] = NONE
    if candidate_count >= MAX_LABEL_SIZE:
        return NONE

    label[0].cost, label[0].rank, label[0].parent, label[0].link = 0, rank, 0, 0
    size, first_link = 1, signed(hierarchy.first_link[2 * rank + direction])
    for link in links_of(hierarchy, rank, direction):
        onward = label_of(labels, hierarchy.other[link], direction)
        for position in range(len(onward) if hierarchy.weight[link] < INFINITY else 0):
            hub = onward[position]
            if candidates.first_link[hub.rank] != signed(link):
                continue
            parent, link_in_list = signed(0), signed(link) - first_link
            if position:
                parent = signed(candidates.position[onward[hub.parent].rank])
                link_in_list = signed(hub.link)
            if parent == NONE or (
                needs_check and _has_cheaper_way(labels, candidates, signed(hub.rank), direction)
            ):
                continue
            label[size].cost, label[size].rank = candidates.cost[hub.rank], hub.rank
            label[size].parent, label[size].link = parent, link_in_list
            candidates.position[hub.rank] = size
            size += 1
    for candidate in candidates.ranks[:candidate_count]:
        candidates.cost[candidate] = INFINITY
    return size


@inline
def _has_cheaper_way(labels: HubLabels, candidates: _Candidates, rank: int, direction: int) -> bool:
    """Whether it is cheaper to come down to a candidate from a higher one than to go up to it."""
    opposite, cost = label_of(labels, rank, 1 - direction), candidates.cost[unsigned(rank)]
    for position in range(len(opposite)):
        if candidates.cost[opposite[position].rank] + opposite[position].cost < cost:
            return True
    return False
