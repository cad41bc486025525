"""The search algorithms by name, and running one of them between two sets of seeds."""

from typing import NamedTuple

from routing.arrays import Array
from routing.engine.core import Engine
from routing.engine.preparation import LandmarkSet
from routing.engine.scratch import View
from routing.errors import InputError, one_of
from routing.search.best_first import Outcome, Rule
from routing.search.bounds import NO_BOUND, Bound
from routing.search.family import FAMILY, rule_for
from routing.search.hierarchy import Hierarchy
from routing.search.workspace import DIJKSTRA, Workspace

EXACT_ALGORITHMS = ("dijkstra", "bidirectional", "astar", "alt", "ch")
ALGORITHMS = tuple(dict.fromkeys(["auto", *EXACT_ALGORITHMS, *FAMILY]))


class Method(NamedTuple):
    name: str
    bound: Bound = NO_BOUND
    rule: Rule = DIJKSTRA
    both_ways: bool = False
    hierarchy: Hierarchy | None = None
    landmarks: LandmarkSet | None = None

    @classmethod
    def alt(cls, landmarks: LandmarkSet) -> "Method":
        return cls("alt", landmarks.bound, both_ways=True, landmarks=landmarks)

    @property
    def is_exact(self) -> bool:
        return self.name in EXACT_ALGORITHMS


def choose(
    engine: Engine,
    algorithm: str,
    costs_changed: bool = False,
    bound_weight: float | None = None,
    beam_width: int | None = None,
) -> Method:
    """The method that a name stands for. Naming `alt` or `ch` prepares it if need be."""
    prepared = engine.prepared
    name = one_of("algorithm", algorithm, ALGORITHMS)
    if name == "auto":
        has_hierarchy = not costs_changed and prepared.hierarchy
        name = "ch" if has_hierarchy else "alt" if prepared.landmarks else "astar"
    rule = rule_for(name, bound_weight, beam_width)
    if name == "ch":
        if costs_changed:
            raise InputError(
                "A contraction hierarchy holds the usual costs, so it cannot avoid, close or slow "
                "roads. Use the algorithm 'auto' or 'alt'."
            )
        return Method(name, hierarchy=prepared.ensure_hierarchy())
    if name == "alt":
        return Method.alt(prepared.ensure_landmarks())
    if name == "bidirectional":
        return Method(name, both_ways=True)
    return Method(name, engine.chord_bound if FAMILY[name].uses_bound else NO_BOUND, rule)


def run(
    method: Method,
    view: View,
    space: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> tuple[Outcome, Array]:
    """Search, and give the arcs of the path found, which last until the workspace is used again."""
    if method.hierarchy:
        return space.search_hierarchy(method.hierarchy, sources, targets, limit, trace)
    if method.both_ways:
        found = space.search_both_ways(view.graphs, sources, targets, method.bound, limit, trace)
    else:
        graph = view.graphs[0]
        found = space.search(graph, sources, targets, method.bound, method.rule, limit, trace)
    return found, space.path[: found.arc_count]
