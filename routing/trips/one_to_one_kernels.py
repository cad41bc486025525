"""The kernels that answer a trip between two points, be it a single route or one of a million.

`answer_trips` takes a trip through four steps, with no return to Python between them:

1. `snap_stops` puts both ends on the road.
2. `seed_both_ends` turns them into the sources and targets of a search.
3. `find_path` searches, by whichever algorithm the `SearchSetup` holds.
4. The path becomes *stretches* of road and a line, from which all else about a route derives.
"""

import numpy as np

from routing.engine.scratch import Scratch, SearchSetup
from routing.network.model import rounded_share
from routing.network.sections import duration_and_cost_shares
from routing.network.shapes import write_line
from routing.network.weights import Weights
from routing.search.graph import INFINITY, NONE, add_measure, set_measure
from routing.search.paths import add_path_measures, find_path, write_arcs
from routing.snapping.boarding import boarding_wait_s
from routing.snapping.connectors import add_connectors, connector_length_m, is_same_point
from routing.snapping.placement import snap_stops
from routing.snapping.seeds import (
    DirectWay,
    edge_weight_between,
    measure_direct_way,
    seed_both_ends,
    share_along,
)
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, prefetch, signed

# The bits of `options`: what a caller may ask for beside the figures.
WITH_CONNECTORS, WITH_LINE, WITH_TRACE = 1, 2, 4


@kernel
def answer_trips(
    scratch: Scratch, setup: SearchSetup, start: int, stop: int, max_snap_m: float, options: int
) -> int:
    """Snap, search and measure these rows of `scratch.ends`, and write `scratch.answers`.

    Returns `stop`, or the first row whose path or line did not fit into the scratch memory.
    """
    line_row = signed(0)
    for trip in range(start, stop):
        snap_stops(scratch, setup.weights, scratch.ends[trip], max_snap_m)
        source_count, target_count, direct = seed_both_ends(
            scratch, setup.weights, scratch.ends[trip]
        )
        if not _search_and_measure(
            scratch, setup, trip, source_count, target_count, direct, options, line_row
        ):
            return trip
        line_row += scratch.answers[trip].point_count
    return stop


@kernel
def load_trips(
    scratch: Scratch,
    setup: SearchSetup,
    start: int,
    stop: int,
    max_snap_m: float,
    demand: Array,
    edge_loads: Array,
) -> int:
    """As `answer_trips`, and add each trip's demand to the edges that it travels."""
    for trip in range(start, stop):
        if answer_trips(scratch, setup, trip, trip + 1, max_snap_m, signed(WITH_LINE)) == trip:
            return trip
        for stretch in scratch.stretches[: scratch.answers[trip].stretch_count]:
            if stretch.start < stretch.end:
                edge_loads[stretch.edge] += demand[trip]
    return stop


@kernel
def answer_from_seeds(
    scratch: Scratch,
    setup: SearchSetup,
    source_count: int,
    target_count: int,
    direct: DirectWay,
    options: int,
) -> bool:
    """As `answer_trips` for the first row, whose ends and seeds the caller has chosen."""
    return _search_and_measure(
        scratch, setup, signed(0), source_count, target_count, direct, options, signed(0)
    )


@kernel
def answer_given_path(
    scratch: Scratch,
    weights: Weights,
    weight: int,
    source: int,
    target: int,
    arcs: Array,
    options: int,
) -> bool:
    """As `answer_from_seeds`, for a path that the caller has chosen between two of the seeds."""
    ends, answer = scratch.ends[0], scratch.answers[0]
    if len(arcs) + 2 > len(scratch.stretches):
        return False
    for index in range(len(arcs)):
        scratch.arcs[index] = arcs[index]
    answer.weight, answer.stretch_count, answer.walked_m = weight, 0, 0
    set_measure(answer, scratch.sources[source])
    add_measure(answer, scratch.targets[target])
    write_stretches(
        scratch, weights, ends, scratch.sources[source], len(arcs), scratch.targets[target], answer
    )
    if options & WITH_CONNECTORS:
        add_connectors(scratch, weights, ends[0], ends[1], answer)
    return write_leg_line(scratch, ends, answer, options, signed(0))


@helper
def _search_and_measure(
    scratch: Scratch,
    setup: SearchSetup,
    trip: int,
    source_count: int,
    target_count: int,
    direct: DirectWay,
    options: int,
    line_row: int,
) -> bool:
    """Find the best path between the seeds, or take the direct way if that costs no more.

    Returns False if the path or its line does not fit into the scratch memory.
    """
    weights = setup.weights
    workspace = scratch.search
    ends = scratch.ends[trip]
    answer = scratch.answers[trip]
    sources, targets = scratch.sources[:source_count], scratch.targets[:target_count]
    answer.weight, answer.source_count, answer.target_count = INFINITY, source_count, target_count
    answer.stretch_count = answer.point_count = answer.dropped = answer.walked_m = 0
    if direct.weight == INFINITY and not (_any_is_open(sources) and _any_is_open(targets)):
        return True
    trace = workspace.trace[: len(workspace.trace) if options & WITH_TRACE else 0]
    result = find_path(setup.path_finder, workspace, sources, targets, direct.weight, trace)
    answer.weight, answer.settled, answer.relaxed = result.cost, result.settled, result.relaxed
    answer.peak_open, answer.dropped = result.peak_open, result.dropped
    if result.cost == INFINITY:
        return True

    path = workspace.path[: result.arc_count]
    if result.source == NONE:
        measure_direct_way(scratch.network, weights, direct, answer)
        add_stretch(scratch, weights, answer, direct.edge, direct.start, direct.end, signed(NONE))
    else:
        source, target = sources[result.source], targets[result.target]
        set_measure(answer, source)
        add_measure(answer, target)
        if options & WITH_LINE or not add_path_measures(setup.path_finder, path, answer):
            count = write_arcs(setup.path_finder, path, scratch.arcs)
            if count == NONE or count + 2 > len(scratch.stretches):
                return False
            write_stretches(scratch, weights, ends, source, count, target, answer)
    if options & WITH_CONNECTORS:
        add_connectors(scratch, weights, ends[0], ends[1], answer)
    return not options & WITH_LINE or write_leg_line(scratch, ends, answer, options, line_row)


@helper
def write_stretches(
    scratch: Scratch,
    weights: Weights,
    ends: Array,
    source: np.record,
    arc_count: int,
    target: np.record,
    answer: np.record,
) -> None:
    """Write the stretches from a source along the arcs to a target, and add up the arcs."""
    turns = scratch.network.turns
    start = share_along(ends[0], signed(source.tag)) if ends[0].junction == NONE else 0.0
    add_stretch(scratch, weights, answer, signed(source.tag), start, 1.0, signed(NONE))
    stretches, length_m, duration_s = scratch.stretches[answer.stretch_count :], 0.0, 0.0
    cost_per_weight = 1 / weights.per_cost
    # This does for whole edges what `add_stretch` does, in half the time.
    for index in range(arc_count):
        arc, stretch = np.uint32(scratch.arcs[index]), stretches[index]
        edge = np.uint32(turns.arc_edge[arc])
        prefetch(scratch.network.shapes.first_point, edge >> 1)
        stretch.edge, stretch.start, stretch.end = edge, 0, 1
        stretch.turn_s, stretch.cost = turns.arc_delay_s[arc], weights.edge[edge] * cost_per_weight
        stretch.length_m = scratch.network.edges.length_m[edge]
        stretch.duration_s = weights.duration_s[edge] + stretch.turn_s
        length_m, duration_s = length_m + stretch.length_m, duration_s + stretch.duration_s
    answer.length, answer.duration = answer.length + length_m, answer.duration + duration_s
    answer.stretch_count += arc_count
    for index in range(arc_count if answer.weight >= weights.penalty else 0):
        answer.penalties += weights.access.penalties[scratch.arcs[index]]
    if target.tag != NONE:
        last = signed(turns.arc_edge[target.tag])
        add_stretch(
            scratch, weights, answer, last, 0.0, share_along(ends[1], last), signed(target.tag)
        )


@inline
def add_stretch(
    scratch: Scratch,
    weights: Weights,
    answer: np.record,
    edge: int,
    start: float,
    end: float,
    arc: int,
) -> None:
    """Append a part of a directed edge, unless that is NONE. `arc` is the turn into it, or NONE."""
    if edge != NONE:
        network, stretch = scratch.network, scratch.stretches[answer.stretch_count]
        stretch.edge, stretch.start, stretch.end = edge, start, end
        if arc == NONE:
            stretch.turn_s = boarding_wait_s(network, edge, start)
        else:
            stretch.turn_s = network.turns.arc_delay_s[arc]
        stretch.length_m = rounded_share(network.edges.length_m[edge], end - start)
        time_share, cost_share = duration_and_cost_shares(weights.sections, edge, start, end)
        stretch.duration_s = rounded_share(weights.duration_s[edge], time_share) + stretch.turn_s
        edge_weight = edge_weight_between(weights, edge, start, end)
        stretch.cost = edge_weight * cost_share / weights.per_cost
        answer.stretch_count += 1


@helper
def write_leg_line(
    scratch: Scratch, ends: Array, answer: np.record, options: int, first_row: int
) -> bool:
    """Write a leg's line into `scratch.points`, from a row on. Returns False if it does not fit."""
    shapes, points = scratch.network.shapes, scratch.points[first_row:]
    origin, target, max_rows = ends[0], ends[1], 4
    for index in range(answer.stretch_count):
        edge = scratch.stretches[index].edge >> 1
        prefetch(shapes.points_e7, 2 * shapes.first_point[edge])
        max_rows += shapes.first_point[edge + 1] - shapes.first_point[edge]
    if max_rows > len(points):
        return False

    row = 0  # This is always the last row that has been written.
    points[0, 0], points[0, 1] = origin.lat, origin.lon
    if options & WITH_CONNECTORS and is_same_point(origin, target):
        answer.stretch_count = 0
    else:
        if answer.walked_m and connector_length_m(origin):
            row += 1
        points[row, 0], points[row, 1] = origin.road_lat, origin.road_lon
    for index in range(answer.stretch_count):
        scratch.stretches[index].point = row
        row = write_line(shapes, scratch.stretches[index], points, row) - 1
    if answer.walked_m and connector_length_m(target):
        row += 1
        points[row, 0], points[row, 1] = target.lat, target.lon
    if row == 0:  # A line needs two points, even where it has no length.
        row, points[1, 0], points[1, 1] = 1, points[0, 0], points[0, 1]
    answer.point_count = row + 1
    return True


@inline
def _any_is_open(seeds: Array) -> bool:
    least = INFINITY
    for index in range(len(seeds)):
        least = min(least, seeds[index].cost)
    return least < INFINITY
