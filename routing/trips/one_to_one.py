"""Finding one leg: the Python side of `one_to_one_kernels.py`.

Each function gives None if there is no route. A kernel returns False when a path does not fit into
the scratch memory, which then grows.
"""

import struct
from time import perf_counter

from routing.engine.context import QueryContext
from routing.engine.methods import SearchMethod
from routing.engine.workspace import QueryWorkspace
from routing.errors import SearchAbandonedError
from routing.network.shapes import STRETCH
from routing.network.weights import Weights
from routing.search.graph import INFINITY
from routing.snapping.seeds import DirectWay, seed_both_ends
from routing.support.arrays import Array
from routing.support.jit import work_clock_s
from routing.trips.leg import Leg
from routing.trips.one_to_one_kernels import (
    WITH_CONNECTORS,
    WITH_LINE,
    WITH_TRACE,
    answer_from_seeds,
    answer_given_path,
    answer_trips,
)
from routing.trips.search_trace import read_trace

_ANSWER_FIELDS = struct.Struct("=qddid8i")
_STRETCH_BYTES = STRETCH.itemsize


def options_of(context: QueryContext) -> int:
    """The bits of a kernel's `options` that hold for every trip of a query."""
    return WITH_CONNECTORS if context.connectors else 0


def find_leg(
    workspace: QueryWorkspace,
    method: SearchMethod,
    requests: bytes,
    max_snap_m: float,
    options: int,
) -> Leg | None:
    """Snap two SNAP records, and search between them. The snaps are left in `end_bytes`."""
    workspace.end_bytes[:] = requests
    answer = workspace.route_kernels.get(method.kernel_key)
    answer = answer or workspace.specialize(answer_trips, method, 0, 1, max_snap_m, options)
    start_s = perf_counter()
    while not answer(workspace.scratch, method.setup, 0, 1, max_snap_m, options | WITH_LINE):
        workspace.grow()
    return read_leg(workspace, method, perf_counter() - start_s, options)


def seeds_between(
    workspace: QueryWorkspace, weights: Weights, ends: Array
) -> tuple[Array, Array, DirectWay]:
    """The sources and the targets of a search between two snaps, and the direct way."""
    scratch = workspace.scratch
    source_count, target_count, direct = seed_both_ends(scratch, weights, ends)
    return scratch.sources[:source_count].copy(), scratch.targets[:target_count].copy(), direct


def find_leg_from_seeds(
    workspace: QueryWorkspace,
    method: SearchMethod,
    ends: Array,
    sources: Array,
    targets: Array,
    direct: DirectWay,
    options: int,
) -> Leg | None:
    """Search between two ends that have been snapped, by way of these seeds alone."""
    workspace.end_bytes[:] = ends.tobytes()
    workspace.scratch.sources[: len(sources)] = sources
    workspace.scratch.targets[: len(targets)] = targets
    start_s = work_clock_s()
    while not answer_from_seeds(
        workspace.scratch, method.setup, len(sources), len(targets), direct, options | WITH_LINE
    ):
        workspace.grow()
    return read_leg(workspace, method, work_clock_s() - start_s, options)


def leg_along_path(
    workspace: QueryWorkspace,
    method: SearchMethod,
    weights: Weights,
    weight: int,
    source: int,
    target: int,
    arcs: Array,
    options: int,
) -> Leg:
    """Another leg between the ends of the last: from one of its seeds along arcs to another."""
    while not answer_given_path(workspace.scratch, weights, weight, source, target, arcs, options):
        workspace.grow()
    leg = read_leg(workspace, method, 0, options)
    assert leg
    return leg


def read_leg(
    workspace: QueryWorkspace, method: SearchMethod, time_s: float, options: int
) -> Leg | None:
    """Copy the first trip's answer out of the scratch memory."""
    answer = _ANSWER_FIELDS.unpack_from(workspace.answer_bytes)
    weight, _, _, _, _, stretch_count, point_count, _, _, settled, _, _, dropped = answer
    if weight >= INFINITY:
        if dropped:
            raise SearchAbandonedError.beam_ran_dry(method.path_finder.rule.beam_width, settled)
        return None
    stretches = workspace.stretch_bytes[: stretch_count * _STRETCH_BYTES].tobytes()
    points = workspace.points[:point_count].copy()
    trace = read_trace(workspace.scratch, method) if options & WITH_TRACE else None
    # The named tuple's own constructor, and unpacking into it, are slow for so many fields.
    return tuple.__new__(Leg, answer + (stretches, points, time_s, trace))  # noqa: RUF005
