"""The query of hub labels: the cheapest hub that is in the labels of both ends.

The textbook walks along two sorted labels in step. It is quicker to copy the forward label into a
table by rank, and to look up each hub of the backward one there. That also merges the labels of
several seeds, and lets many trips from one origin share the table.
"""

from typing import NamedTuple

import numpy as np

from routing.search.best_first import SearchResult
from routing.search.frontier import Frontier, clear, reached_count
from routing.search.graph import (
    BACKWARD,
    FORWARD,
    INFINITY,
    NONE,
    add_measure,
    set_measure,
)
from routing.search.hierarchy.upward import ensure_label
from routing.search.hub_labels.structure import HubLabels, label_of, link_to_hub, prefetch_label
from routing.search.workspace import Workspace, record_step, reverse_path
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, signed, unsigned, view


class Meeting(NamedTuple):
    """The best hub of a trip, as the seed and the position in its label, at either end."""

    cost: int
    source: int
    source_position: int
    target: int
    """It is NONE if the labels share no hub that is cheap enough."""
    target_position: int


def read_labels(
    labels: HubLabels,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """Find a path cheaper than `limit`, and write its links to the workspace's `path`.

    Each distinct hub counts as a settled state, and each entry that is read as a relaxed arc.
    """
    for direction in range(2):
        for seed in sources if direction == FORWARD else targets:
            prefetch_label(labels, signed(seed.state), direction, 0)
    fill_table(labels, workspace, sources)
    meeting = best_meeting(labels, workspace, targets, limit)
    clear_table(labels, workspace, sources)
    hub_count = entry_count = link_count = 0
    for direction in range(2):
        ends = sources if direction == FORWARD else targets
        hubs_here, entries_here = _count_hubs(labels, workspace.hub_ways, direction, ends)
        hub_count, entry_count = hub_count + hubs_here, entry_count + entries_here
    if meeting.target != NONE:
        link_count = _write_path(labels, sources, targets, meeting, workspace.path)
    return SearchResult(
        meeting.cost, meeting.source, meeting.target, link_count, hub_count, entry_count, 0, 0
    )


@inline
def fill_table(labels: HubLabels, workspace: Workspace, sources: Array) -> None:
    """Note the cheapest way from the sources to each of their hubs, in a table that is clear."""
    for seed in range(len(sources)):
        saving = INFINITY - sources[seed].cost
        label = _label_of_seed(labels, sources[seed], FORWARD)
        for position in range(len(label)):
            way = workspace.hub_ways[label[position].rank]
            if saving - label[position].cost > way.saving:
                way.saving, way.seed, way.position = saving - label[position].cost, seed, position


@inline
def clear_table(labels: HubLabels, workspace: Workspace, sources: Array) -> None:
    for seed in range(len(sources)):
        label = _label_of_seed(labels, sources[seed], FORWARD)
        for position in range(len(label)):
            workspace.hub_ways[label[position].rank].saving = 0


@inline
def best_meeting(labels: HubLabels, workspace: Workspace, targets: Array, limit: int) -> Meeting:
    """The cheapest way below `limit` from the sources in the table to any of the `targets`."""
    best = Meeting(limit, NONE, 0, NONE, 0)
    for seed in range(len(targets)):
        label = _label_of_seed(labels, targets[seed], BACKWARD)
        least_cost, best_position = signed(INFINITY), 0
        for position in range(len(label)):
            hub = label[position]
            cost = INFINITY - workspace.hub_ways[hub.rank].saving + hub.cost
            best_position = position if cost < least_cost else best_position
            least_cost = min(cost, least_cost)
        if least_cost + targets[seed].cost < best.cost:
            way, cost = (
                workspace.hub_ways[label[best_position].rank],
                least_cost + targets[seed].cost,
            )
            best = Meeting(cost, signed(way.seed), signed(way.position), seed, best_position)
    return best


@inline
def _write_path(
    labels: HubLabels, sources: Array, targets: Array, meeting: Meeting, path: Array
) -> int:
    """Write the links of the path through a hub. Returns their number."""
    source, target = sources[meeting.source], targets[meeting.target]
    count = _write_path_down(labels, signed(FORWARD), source, meeting.source_position, path)
    reverse_path(path, count)  # The trip takes those links from the bottom up.
    position = meeting.target_position
    return count + _write_path_down(labels, signed(BACKWARD), target, position, path[count:])


@inline
def _write_path_down(
    labels: HubLabels, direction: int, seed: np.record, position: int, link_path: Array
) -> int:
    """Write the links from a hub in a seed's label down to that seed. Returns their number."""
    label, count = _label_of_seed(labels, seed, direction), 0
    while position:
        link_path[count] = link_to_hub(labels.hierarchy, direction, label, label[position])
        count, position = count + 1, signed(label[position].parent)
    return count


@inline
def measure_path(
    labels: HubLabels, sources: Array, targets: Array, meeting: Meeting, measure: np.record
) -> None:
    """Set a measure to that of the path through a hub, with its two seeds."""
    source, target = sources[meeting.source], targets[meeting.target]
    set_measure(measure, source)
    add_measure(measure, target)
    _add_path_down(labels, signed(FORWARD), source, meeting.source_position, measure)
    _add_path_down(labels, signed(BACKWARD), target, meeting.target_position, measure)


@inline
def _add_path_down(
    labels: HubLabels, direction: int, seed: np.record, position: int, measure: np.record
) -> None:
    """As `_write_path_down`, but it adds up the links' measures."""
    hierarchy, label = labels.hierarchy, _label_of_seed(labels, seed, direction)
    while position:
        hub = label[unsigned(position)]
        link = link_to_hub(hierarchy, direction, label, hub)
        add_measure(measure, hierarchy.measures[unsigned(link)])
        position = signed(hub.parent)


@view
def _label_of_seed(labels: HubLabels, seed: np.record, direction: int) -> Array:
    """The label of a seed's state, or an empty one if the seed is closed."""
    label = label_of(labels, labels.hierarchy.rank[unsigned(seed.state)], direction)
    return label[: len(label) if seed.cost < INFINITY else 0]


@inline
def _count_hubs(labels: HubLabels, ways: Array, direction: int, ends: Array) -> tuple[int, int]:
    """How many distinct hubs the seeds' labels have, and how many entries."""
    ways[-1].mark += 1
    mark, hub_count, entry_count = ways[-1].mark, 0, 0
    for seed in ends:
        label = _label_of_seed(labels, seed, direction)
        entry_count += len(label)
        for position in range(len(label)):
            way = ways[label[position].rank]
            hub_count, way.mark = hub_count + (way.mark != mark), mark
    return hub_count, entry_count


@kernel
def load_labels(
    labels: HubLabels,
    workspace: Workspace,
    frontier: Frontier,
    direction: int,
    ends: Array,
    trace: Array,
) -> int:
    """Leave the seeds' labels in a frontier, as if an upward search had settled just their hubs.

    That is the form in which buckets and maps take them. The hubs' measures are left in the
    workspace, and the hubs are listed in `trace`. Returns their number.
    """
    hierarchy, measures = labels.hierarchy, workspace.measures
    clear(frontier)
    for seed in ends:
        label = _label_of_seed(labels, seed, direction)
        for position in range(len(label)):
            hub = label[position]
            ensure_label(frontier, signed(hub.rank))
            known = frontier.labels[hub.rank]
            if seed.cost + hub.cost < known.cost:
                known.cost = seed.cost + hub.cost
                if position == 0:
                    known.parent = NONE
                    set_measure(measures[hub.rank], seed)
                else:
                    known.parent = label[hub.parent].rank
                    link = link_to_hub(hierarchy, direction, label, hub)
                    set_measure(measures[hub.rank], measures[label[hub.parent].rank])
                    add_measure(measures[hub.rank], hierarchy.measures[unsigned(link)])
    for step in range(reached_count(frontier)):
        record_step(trace, step, frontier, direction, signed(frontier.reached[step]))
    return reached_count(frontier)
