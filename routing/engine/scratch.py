"""What one query at a time may write to. The network itself is only ever read."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from routing.arrays import Array
from routing.network.changes import Changes, apply_changes
from routing.network.ends import RoadGraph, seed_leg
from routing.network.many import Buffers, measure_tree
from routing.network.model import Network
from routing.network.spatial import Snapper
from routing.search.graph import INFINITY, SEED, Graph
from routing.search.workspace import Workspace


class View(NamedTuple):
    """A network with the costs that one query sees."""

    roads: RoadGraph
    graphs: tuple[Graph, Graph]
    snapper: Snapper

    @classmethod
    def of(cls, network: Network) -> "View":
        snapper = Snapper.of(network.tree, network.shapes, network.edges, network.costs.weight)
        return cls(RoadGraph.of(network), (network.forward, network.backward), snapper)


class Scratch:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.workspace = Workspace(network.forward.size)
        self.sources = np.zeros(network.max_seeds + 1, SEED)
        self.targets = np.zeros(network.max_seeds + 1, SEED)
        self._unchanged = View.of(network)
        self._applied: Changes | None = None
        self._dirty_edges = np.zeros(0, np.int64)

    def view(self, changes: Changes | None) -> View:
        """Changes go into a private copy of the costs, which is mended rather than made anew."""
        if changes is None:
            return self._unchanged
        if changes is not self._applied:
            self._applied = None
            self._apply(Changes(self._dirty_edges, np.ones(len(self._dirty_edges))))
            self._dirty_edges = changes.edges
            self._apply(changes)
            self._applied = changes
        return self._changed

    def measured_tree(
        self, view: View, origin: Array, limit: int = INFINITY
    ) -> tuple[Array, Array]:
        """Search all round from one snap. Returns its seeds, and the states settled, as a trace.

        Their lengths and durations are left in the buffers.
        """
        buffers, graph = self.buffers, view.roads.graph
        sources = self.sources[
            : seed_leg(view.roads, origin.repeat(2), 0, self.sources, self.targets)[0]
        ]
        found = self.workspace.search(graph, sources, sources[:0], limit=limit, trace=buffers.trace)
        steps = buffers.trace[: found.settled]
        measure_tree(view.roads, buffers.frontiers[0].labels, sources, steps, buffers.measures)
        return sources, steps

    @cached_property
    def buffers(self) -> Buffers:
        space, measures = self.workspace, np.zeros((self.network.forward.size, 2))
        return Buffers(
            space.frontiers, self.sources, self.targets, space.path, space.new_trace(), measures
        )

    @cached_property
    def _changed(self) -> View:
        network, costs = self.network, self.network.costs
        return View.of(
            network._replace(
                costs=costs._replace(
                    weight=costs.weight.copy(), duration_s=costs.duration_s.copy()
                ),
                forward=network.forward._replace(weight=network.forward.weight.copy()),
                backward=network.backward._replace(weight=network.backward.weight.copy()),
            )
        )

    def _apply(self, changes: Changes) -> None:
        network, changed = self.network, self._changed
        apply_changes(
            self._unchanged.roads, changed.roads, changed.graphs[1].weight,
            network.backward_arc, changes, network.meaning.weight_is_length,
        )  # fmt: skip


class ScratchPool:
    """Lends each concurrent query its own scratch memory."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._idle: list[Scratch] = []

    def borrow(self) -> "Loan":
        try:
            return Loan(self._idle.pop(), self._idle)
        except IndexError:
            return Loan(Scratch(self._network), self._idle)


class Loan:
    __slots__ = ("_idle", "_scratch")

    def __init__(self, scratch: Scratch, idle: list[Scratch]) -> None:
        self._scratch, self._idle = scratch, idle

    def __enter__(self) -> Scratch:
        return self._scratch

    def __exit__(self, *_: object) -> None:
        self._idle.append(self._scratch)
