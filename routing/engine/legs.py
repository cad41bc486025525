"""One leg of a trip: the search from one snapped point to the next."""

import time
from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.engine import algorithms
from routing.engine.algorithms import Method
from routing.engine.scratch import Scratch, View
from routing.engine.trace import Trace, read_trace
from routing.errors import SearchAbandonedError
from routing.jit import compile_time_s, typed_once
from routing.network.ends import Direct, seed_leg, write_stretches
from routing.network.model import Network, require_coordinates
from routing.network.shapes import STRETCH, write_lines
from routing.search.best_first import Outcome
from routing.search.graph import INFINITY, NONE
from routing.search.workspace import NO_TRACE

NO_DIRECT = Direct(INFINITY, NONE, 0.0, 0.0)

_seed_leg = typed_once(seed_leg)
_write_stretches = typed_once(write_stretches)
_write_lines = typed_once(write_lines)


class Leg(NamedTuple):
    weight: int
    stretches: Array
    most_points: int
    distance_m: float
    duration_s: float
    search: Outcome
    search_time_s: float
    trace: Trace | None


class Searcher(NamedTuple):
    """How the legs of one trip are searched."""

    method: Method
    scratch: Scratch
    view: View
    is_traced: bool = False

    @property
    def is_changed(self) -> bool:
        return self.view is not self.scratch.view(None)

    def seed(self, snaps: Array, leg: int) -> tuple[Array, Array, Direct]:
        """The sources and targets of a leg, which last until the next one is seeded."""
        sources, targets = self.scratch.sources, self.scratch.targets
        source_count, target_count, direct = _seed_leg(
            self.view.roads, snaps, leg, sources, targets
        )
        return sources[:source_count], targets[:target_count], direct

    def leg(self, snaps: Array, leg: int) -> Leg | None:
        return self.between(snaps, leg, *self.seed(snaps, leg))

    def between(
        self, snaps: Array, leg: int, sources: Array, targets: Array, direct: Direct
    ) -> Leg | None:
        """The leg by way of these seeds, or the direct way if that is no dearer."""
        method, scratch, view, is_traced = self
        if not len(targets) and direct.cost == INFINITY:
            return None
        steps = scratch.buffers.trace if is_traced else NO_TRACE
        for _ in range(2):  # a run that had to load its kernel says little of the search's time
            compiled_s, start_s = compile_time_s(), time.perf_counter()
            found, arcs = algorithms.run(
                method, view, scratch.workspace, sources, targets, direct.cost, steps
            )
            search_time_s = time.perf_counter() - start_s
            if compile_time_s() == compiled_s:
                break
        if found.cost == INFINITY:
            if found.dropped:
                raise SearchAbandonedError.beam_ran_dry(method.rule.beam_width, found.settled)
            return None

        weight = found.cost
        if not method.is_exact and found.source != NONE:
            # These searches may keep a label's cost although a cheaper way to it has turned up.
            ends = sources["cost"][found.source] + targets["cost"][found.target]
            weight = int(ends + view.graphs[0].weight[arcs].sum())
        stretches = np.empty(len(arcs) + 2, STRETCH)
        count, most_points, distance_m, duration_s = _write_stretches(
            view.roads, scratch.network.shapes.first_point, snaps, leg,
            sources, found.source, arcs, targets, found.target, direct, stretches,
        )  # fmt: skip
        trace = None
        if is_traced:
            ends = snaps[leg : leg + 2]
            trace = read_trace(
                method, scratch, view, ends, (sources, targets), steps[: found.settled]
            )
        return Leg(
            weight,
            stretches[:count],
            most_points,
            distance_m,
            duration_s,
            found,
            search_time_s,
            trace,
        )


def all_stretches(legs: list[Leg]) -> Array:
    return legs[0].stretches if len(legs) == 1 else np.concatenate([leg.stretches for leg in legs])


def legs_line(network: Network, legs: list[Leg], snaps: Array) -> tuple[Array, Array]:
    """Rows of lat, lon. With them, the row at which each stretch starts, and the last row."""
    require_coordinates(network)
    stretches = all_stretches(legs)
    if not len(stretches):
        return np.array([snaps[["road_lat", "road_lon"]][0].item()] * 2), np.zeros(1, int)
    points = np.empty((sum(leg.most_points for leg in legs), 2))
    first = np.empty(len(stretches) + 1, np.int64)
    count = _write_lines(network.shapes, stretches, True, points, first)
    first[-1] = count - 1
    return points[:count], first
