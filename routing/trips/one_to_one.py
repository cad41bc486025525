"""The kernels that answer a trip between two points, be it a single route or one of a million."""

import numpy as np

from routing.engine.scratch import Plan, Scratch
from routing.network.model import share_of
from routing.network.shapes import write_line
from routing.network.weights import Weights
from routing.search.best_first import Bidirectional, Unidirectional
from routing.search.graph import INFINITY, NONE, add_measure, set_measure
from routing.search.hierarchy.query import Hierarchy
from routing.search.paths import find_path, write_arcs
from routing.snapping.placement import add_connectors, connector_m, is_one_spot, place_stops
from routing.snapping.seeds import DirectWay, along, measure_part, seed_leg
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, prefetch, signed, singledispatch

# What a caller may want beside the figures.
CONNECTORS, LINE, TRACE = 1, 2, 4


@kernel
def answer_trips(
    scratch: Scratch, plan: Plan, start: int, stop: int, limit_m: float, wants: int
) -> int:
    """Snap, search and draw these rows of `ends`. Returns the first that it had no room for."""
    row = signed(0)
    for trip in range(start, stop):
        place_stops(scratch, plan.weights, scratch.ends[trip], limit_m)
        source_count, target_count, direct = seed_leg(scratch, plan.weights, scratch.ends[trip])
        if not _answer(scratch, plan, trip, source_count, target_count, direct, wants, row):
            return trip
        row += scratch.answers[trip].point_count
    return stop


@kernel
def load_trips(
    scratch: Scratch,
    plan: Plan,
    start: int,
    stop: int,
    limit_m: float,
    demand: Array,
    edge_loads: Array,
) -> int:
    """As `answer_trips`, and add each trip's demand to the edges that it travels."""
    for trip in range(start, stop):
        if answer_trips(scratch, plan, trip, trip + 1, limit_m, signed(LINE)) == trip:
            return trip
        for stretch in scratch.stretches[: scratch.answers[trip].stretch_count]:
            edge_loads[stretch.edge] += demand[trip] * (stretch.start < stretch.end)
    return stop


@kernel
def answer_seeded(
    scratch: Scratch,
    plan: Plan,
    source_count: int,
    target_count: int,
    direct: DirectWay,
    wants: int,
) -> bool:
    """As `answer_trips` for the first row, whose ends and seeds the caller has chosen."""
    return _answer(scratch, plan, signed(0), source_count, target_count, direct, wants, signed(0))


@kernel
def answer_path(
    scratch: Scratch,
    weights: Weights,
    weight: int,
    source: int,
    target: int,
    arcs: Array,
    wants: int,
) -> bool:
    """As `answer_seeded`, for a path that the caller has chosen between two of the seeds."""
    ends, answer = scratch.ends[0], scratch.answers[0]
    if len(arcs) + 2 > len(scratch.stretches):
        return False
    for index in range(len(arcs)):
        scratch.arcs[index] = arcs[index]
    answer.weight, answer.stretch_count, answer.walked_m = weight, 0, 0
    set_measure(answer, scratch.sources[source])
    add_measure(answer, scratch.targets[target])
    _follow(
        scratch, weights, ends, scratch.sources[source], len(arcs), scratch.targets[target], answer
    )
    if wants & CONNECTORS:
        add_connectors(scratch, weights, ends[0], ends[1], answer)
    return _draw(scratch, ends, answer, wants, signed(0))


@helper
def _answer(
    scratch: Scratch,
    plan: Plan,
    trip: int,
    source_count: int,
    target_count: int,
    direct: DirectWay,
    wants: int,
    row: int,
) -> bool:
    """The way by these seeds, or the direct one if that is no dearer. False if it needs room."""
    weights = plan.weights
    space = scratch.space
    ends = scratch.ends[trip]
    answer = scratch.answers[trip]
    sources, targets = scratch.sources[:source_count], scratch.targets[:target_count]
    answer.weight, answer.source_count, answer.target_count = INFINITY, source_count, target_count
    answer.stretch_count = answer.point_count = answer.dropped = answer.walked_m = 0
    if direct.weight == INFINITY and not (_any_is_open(sources) and _any_is_open(targets)):
        return True
    trace = space.trace[: len(space.trace) if wants & TRACE else 0]
    found = find_path(plan.searcher, space, sources, targets, direct.weight, trace)
    answer.weight, answer.settled, answer.relaxed = found.cost, found.settled, found.relaxed
    answer.peak_open, answer.dropped = found.peak_open, found.dropped
    if found.cost == INFINITY:
        return True

    path = space.path[: found.arc_count]
    if found.source == NONE:
        measure_part(scratch.network, weights, direct.edge, direct.end - direct.start, answer)
        _add_stretch(scratch, weights, answer, direct.edge, direct.start, direct.end, signed(NONE))
    else:
        source, target = sources[found.source], targets[found.target]
        set_measure(answer, source)
        add_measure(answer, target)
        if wants & LINE or not _add_link_measures(plan.searcher, path, answer):
            count = write_arcs(plan.searcher, path, scratch.arcs)
            if count == NONE or count + 2 > len(scratch.stretches):
                return False
            _follow(scratch, weights, ends, source, count, target, answer)
    if wants & CONNECTORS:
        add_connectors(scratch, weights, ends[0], ends[1], answer)
    return not wants & LINE or _draw(scratch, ends, answer, wants, row)


@helper
def _follow(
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
    start = along(ends[0], signed(source.tag)) if ends[0].junction == NONE else 0.0
    _add_stretch(scratch, weights, answer, signed(source.tag), start, 1.0, signed(NONE))
    stretches, length_m, duration_s = scratch.stretches[answer.stretch_count :], 0.0, 0.0
    cost_per_weight = 1 / weights.per_cost
    for index in range(arc_count):  # as `_add_stretch`, which for whole edges is twice the work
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
        _add_stretch(scratch, weights, answer, last, 0.0, along(ends[1], last), signed(target.tag))


@inline
def _add_stretch(
    scratch: Scratch,
    weights: Weights,
    answer: np.record,
    edge: int,
    start: float,
    end: float,
    arc: int,
) -> None:
    """`arc` is the turn into it, if there is one."""
    if edge != NONE:
        network, stretch = scratch.network, scratch.stretches[answer.stretch_count]
        stretch.edge, stretch.start, stretch.end = edge, start, end
        stretch.turn_s = 0 if arc == NONE else network.turns.arc_delay_s[arc]
        stretch.length_m = share_of(network.edges.length_m[edge], end - start)
        stretch.duration_s = share_of(weights.duration_s[edge], end - start) + stretch.turn_s
        stretch.cost = weights.edge[edge] * (end - start) / weights.per_cost
        answer.stretch_count += 1


@helper
def _draw(scratch: Scratch, ends: Array, answer: np.record, wants: int, first_row: int) -> bool:
    """Write a leg's line from a row of the points on, if there is room."""
    shapes, points = scratch.network.shapes, scratch.points[first_row:]
    origin, target, most_rows = ends[0], ends[1], 4
    for index in range(answer.stretch_count):
        edge = scratch.stretches[index].edge >> 1
        prefetch(shapes.points_e7, 2 * shapes.first_point[edge])
        most_rows += shapes.first_point[edge + 1] - shapes.first_point[edge]
    if most_rows > len(points):
        return False

    row = 0  # the last one written
    points[0, 0], points[0, 1] = origin.lat, origin.lon
    if wants & CONNECTORS and is_one_spot(origin, target):
        answer.stretch_count = 0
    else:
        if answer.walked_m and connector_m(origin):
            row += 1
        points[row, 0], points[row, 1] = origin.road_lat, origin.road_lon
    for index in range(answer.stretch_count):
        scratch.stretches[index].point = row
        row = write_line(shapes, scratch.stretches[index], points, row) - 1
    if answer.walked_m and connector_m(target):
        row += 1
        points[row, 0], points[row, 1] = target.lat, target.lon
    if row == 0:  # a line needs two points, even where it has no length
        row, points[1, 0], points[1, 1] = 1, points[0, 0], points[0, 1]
    answer.point_count = row + 1
    return True


@inline
def _any_is_open(seeds: Array) -> bool:
    least = INFINITY
    for index in range(len(seeds)):
        least = min(least, seeds[index].cost)
    return least < INFINITY


def _add_up_links(hierarchy: Hierarchy, links: Array, answer: np.record) -> bool:
    if not len(hierarchy.measures):
        return False
    for link in links:
        add_measure(answer, hierarchy.measures[link])
    return True


def _has_no_links(_: Unidirectional | Bidirectional, arcs: Array, answer: np.record) -> bool:
    return False


@singledispatch
def _add_link_measures(record: object) -> None:
    pass


_add_link_measures.register(Hierarchy)(_add_up_links)
_add_link_measures.register(Unidirectional)(_has_no_links)
_add_link_measures.register(Bidirectional)(_has_no_links)
"""A hierarchy knows the figures of a path without unpacking it. Returns whether it did."""
