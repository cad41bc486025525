"""One thread's queries on a network: its scratch memory, and the calls into compiled code."""

import struct
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from routing.engine.methods import SearchMethod
from routing.engine.scratch import ANSWER, Scratch
from routing.errors import SearchAbandonedError
from routing.network.model import Network
from routing.network.shapes import STRETCH
from routing.network.spatial import SNAP, new_stack
from routing.network.weights import Weights
from routing.search.graph import INFINITY, SEED
from routing.search.workspace import Workspace
from routing.snapping.seeds import DirectWay, seed_leg
from routing.support.arrays import Array, offsets
from routing.support.jit import compile_time_s, pinned, specialized
from routing.trips.explored import read_trace
from routing.trips.leg import Leg
from routing.trips.one_to_one import (
    LINE,
    TRACE,
    answer_path,
    answer_seeded,
    answer_trips,
    load_trips,
)

MAX_TRIPS = 2048
"""In one call."""

_ANSWER_FIELDS = struct.Struct("=qddid8i")
_FIRST_ROOM = 1 << 14  # stretches of one path


class QueryWorkspace:
    """Lent to one thread at a time, as `with engine.workspace() as query`."""

    def __init__(self, network: Network, idle: list["QueryWorkspace"]) -> None:
        self._idle = idle
        self.choosing: Any = None
        """The memory of `alternatives`, once that has been asked for."""
        self._kernels: dict[str, Callable[..., int]] = {}
        self._fixed = (
            network,
            Workspace.of_size(network.turns.state_count),
            new_stack(network.tree),
            np.zeros(network.max_seeds + 1, SEED),
            np.zeros(network.max_seeds + 1, SEED),
            np.zeros((MAX_TRIPS, 2), SNAP),
            np.zeros(MAX_TRIPS, ANSWER),
        )
        self._make_room(_FIRST_ROOM)
        # NumPy takes microseconds to copy a record, so a single route moves its own as bytes.
        self.first_ends = self.scratch.ends[0].view(np.uint8).data
        self._answers = self.scratch.answers
        self._answer_bytes = _as_bytes(self._answers).data

    def __enter__(self) -> "QueryWorkspace":
        return self

    def __exit__(self, *_: object) -> None:
        self._idle.append(self)

    def route(self, method: SearchMethod, limit_m: float, wants: int) -> Leg | None:
        """Between the locations in `first_ends`, which are left there as they were snapped."""
        answer = self._kernels.get(method.name)
        if answer is None:
            answer = specialized(answer_trips, self.scratch, method.plan, 0, 1, limit_m, wants)
            self._kernels[method.name] = answer
        start_s = perf_counter()
        while not answer(self.scratch, method.plan, 0, 1, limit_m, wants | LINE):
            self._grow()
        return self._leg(method, perf_counter() - start_s, wants)

    def seeds(self, weights: Weights, ends: Array) -> tuple[Array, Array, DirectWay]:
        """The sources and targets of a leg between two snaps, and the direct way."""
        source_count, target_count, direct = seed_leg(self.scratch, weights, ends)
        sources, targets = self.scratch.sources[:source_count], self.scratch.targets[:target_count]
        return sources.copy(), targets.copy(), direct

    def between(
        self,
        method: SearchMethod,
        ends: Array,
        sources: Array,
        targets: Array,
        direct: DirectWay,
        wants: int,
    ) -> Leg | None:
        """As `route`, for ends that have been snapped and by way of these seeds alone."""
        self.first_ends[:] = ends.tobytes()
        self.scratch.sources[: len(sources)] = sources
        self.scratch.targets[: len(targets)] = targets
        seeded, start_s = (len(sources), len(targets), direct), perf_counter() - compile_time_s()
        while not answer_seeded(self.scratch, method.plan, *seeded, wants | LINE):
            self._grow()
        return self._leg(method, perf_counter() - compile_time_s() - start_s, wants)

    def along(
        self,
        method: SearchMethod,
        weights: Weights,
        weight: int,
        source: int,
        target: int,
        arcs: Array,
        wants: int,
    ) -> Leg:
        """Another leg between the ends of the last, from one of its seeds to another."""
        while not answer_path(self.scratch, weights, weight, source, target, arcs, wants):
            self._grow()
        leg = self._leg(method, 0, wants)
        assert leg
        return leg

    def pairs(
        self, method: SearchMethod, ends: Array, limit_m: float, wants: int
    ) -> tuple[Array, Array, list[tuple[Array, Array]]]:
        """Rows of two locations: as they were snapped, their answers, and their lines in runs.

        A run has rows of lat, lon and a `first` array, for those of its trips that have a route.
        """
        count, done, runs = len(ends), 0, []
        _as_bytes(self.scratch.ends[:count])[:] = _as_bytes(ends)
        while done < count:
            start, done = done, answer_trips(self.scratch, method.plan, done, count, limit_m, wants)
            if done == start:
                self._grow()
            elif wants & LINE:
                sizes = self._answers["point_count"][start:done]
                runs.append((self._points[: sizes.sum()].copy(), offsets(sizes[sizes > 0])))
        return _copy(self.scratch.ends[:count]), _copy(self._answers[:count]), runs

    def load(
        self, method: SearchMethod, ends: Array, limit_m: float, demand: Array, loads: Array
    ) -> Array:
        """Add each trip's demand to the loads of its edges. Returns the trips' weights."""
        count, done = len(ends), 0
        _as_bytes(self.scratch.ends[:count])[:] = _as_bytes(ends)
        while (
            done := load_trips(self.scratch, method.plan, done, count, limit_m, demand, loads)
        ) < count:
            self._grow()
        return self._answers["weight"][:count].copy()

    def _leg(self, method: SearchMethod, time_s: float, wants: int) -> Leg | None:
        answer = _ANSWER_FIELDS.unpack_from(self._answer_bytes)
        weight, _, _, _, _, stretch_count, point_count, _, _, settled, _, _, dropped = answer
        if weight >= INFINITY:
            if dropped:
                raise SearchAbandonedError.beam_ran_dry(method.searcher.rule.beam_width, settled)
            return None
        stretches = self._stretch_bytes[: stretch_count * STRETCH.itemsize].tobytes()
        trace = read_trace(self.scratch, method) if wants & TRACE else None
        return tuple.__new__(
            Leg, (*answer, stretches, self._points[:point_count].copy(), time_s, trace)
        )

    def _grow(self) -> None:
        self._make_room(4 * len(self.scratch.stretches))

    def _make_room(self, stretch_count: int) -> None:
        arcs, stretches = np.zeros(8 * stretch_count, np.int32), np.zeros(stretch_count, STRETCH)
        self._points = np.zeros((4 * stretch_count, 2))
        self._stretch_bytes = _as_bytes(stretches).data
        self.scratch = pinned(Scratch(*self._fixed, arcs, stretches, self._points))


def _as_bytes(records: Array) -> Array:
    return records.reshape(-1).view(np.uint8)


def _copy(records: Array) -> Array:
    return _as_bytes(records).copy().view(records.dtype).reshape(records.shape)
