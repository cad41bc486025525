"""Preprocessing for ALT: choose landmarks, and store every state's distance from and to them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from routing.search.graph import INFINITY, NONE, Graph, seeds
from routing.search.heuristics import LANDMARKS, ZERO_HEURISTIC, Heuristic
from routing.search.paths import costs_from, grow_tree
from routing.search.workspace import Workspace
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s
from routing.support.jit import kernel

STRATEGIES = ("avoid", "farthest", "random")

_CAP = (1 << 30) - 1
"""Stands for any greater distance, and for no path. A capped distance still gives a true bound."""


@stored(version=1)
class Landmarks(NamedTuple):
    states: Int32s
    """One row per landmark slot. Each large component has a landmark of its own in every slot."""
    rows: Int32s
    unit: int
    """The cost that one unit of `rows` stands for. It is 1 unless int32 cannot hold the costs."""

    @property
    def heuristic(self) -> Heuristic:
        return ZERO_HEURISTIC._replace(
            kind=LANDMARKS, scale=float(self.unit), landmark_rows=self.rows
        )


def build_landmarks(
    graphs: tuple[Graph, Graph],
    count: int,
    strategy: str,
    advance: Callable[[float], None],
    penalty: int = INFINITY,
) -> Landmarks:
    """Choose `count` landmarks for each large region of the graph. The choice is repeatable.

    What lies behind an arc as heavy as `penalty` only seems far away, and gets no landmark.
    """
    size = graphs[0].size
    rng = np.random.default_rng(0)
    regions = _regions(graphs[0], penalty)
    workspaces = Workspace.of_size(size), Workspace.of_size(size)
    rows = np.zeros((size, 2 * count), np.int32)
    states = np.zeros((count, len(regions)), np.int32)

    def random_states() -> Array:
        return np.array([rng.choice(region) for region in regions])

    with ThreadPoolExecutor(2) as pool:

        def distances(chosen: Array) -> list[Array]:
            return list(pool.map(costs_from, graphs, workspaces, [seeds(chosen)] * 2))

        # No path between two states of a region is longer than their way through a third.
        there, back = distances(random_states())
        longest = int(there[there < INFINITY].max()) + int(back[back < INFINITY].max())
        unit = 1 << (longest // _CAP).bit_length()
        # Rounding the weights down, rather than the distances, keeps the bound consistent.
        graphs = (_coarse(graphs[0], unit), _coarse(graphs[1], unit))
        round_trip = there + back

        for slot in range(count):
            if strategy == "random":
                chosen = random_states()
            elif strategy == "avoid" and slot:
                chosen = _avoid(
                    graphs[0], workspaces[0], regions, random_states(), rows, states[:slot]
                )
            else:
                chosen = np.array([region[round_trip[region].argmax()] for region in regions])
            there, back = distances(chosen)
            round_trip = np.minimum(round_trip, there + back) if slot else there + back
            states[slot] = chosen
            rows[:, slot], rows[:, count + slot] = -np.minimum(there, _CAP), np.minimum(back, _CAP)
            advance(1)
    return Landmarks(states, rows, unit)


def _coarse(graph: Graph, unit: int) -> Graph:
    if unit == 1:
        return graph
    weights = graph.arc_weights()
    return graph.reweighed(np.where(weights < INFINITY, weights // unit, INFINITY))


def _regions(graph: Graph, penalty: int) -> list[Array]:
    """The states of each strong component that is worth its own landmarks.

    Distances are measured from all regions' landmarks at once. That gives a true bound whatever
    links the regions, and where nothing does, each has every slot to itself at no extra cost.
    """
    component = graph.components(below_weight=penalty)
    sizes = np.bincount(component)
    large = np.argsort(-sizes, kind="stable")[: max(1, min(64, np.count_nonzero(sizes >= 1000)))]
    return [np.flatnonzero(component == number) for number in large]


def _avoid(
    graph: Graph,
    workspace: Workspace,
    regions: list[Array],
    roots: Array,
    rows: Array,
    taken: Array,
) -> Array:
    """Goldberg and Werneck's rule: go to the end of the branch whose bounds are weakest."""
    order = np.ascontiguousarray(grow_tree(graph, workspace, seeds(roots)))
    eligible = np.zeros(graph.size, bool)
    eligible[np.concatenate(regions)] = True
    weakness = np.zeros(graph.size)
    weakness[taken] = -np.inf  # a branch that holds a landmark is served already
    root_of, heir = np.full((2, graph.size), NONE, np.int32)
    _weigh_branches(order, workspace.frontiers[0].labels, rows, eligible, root_of, weakness, heir)

    chosen = []
    for region in regions:
        state = region[weakness[region].argmax()]
        while heir[state] != NONE:
            state = heir[state]
        chosen.append(state)
    return np.array(chosen)


@kernel
def _weigh_branches(
    order: Array,
    labels: Array,
    rows: Array,
    eligible: Array,
    root_of: Array,
    weakness: Array,
    heir: Array,
) -> None:
    """Sum, over each branch of a tree, how far the bound falls short. Note its weakest twig."""
    for state in order:
        parent = labels[state].parent
        root = root_of[state] = state if parent == NONE else root_of[parent]
        bound = np.int32(0)
        for column in range(rows.shape[1]):
            bound = max(bound, np.int32(rows[root, column] - rows[state, column]))
        weakness[state] += labels[state].cost - bound
    for index in range(len(order) - 1, -1, -1):
        state = order[index]
        parent = labels[state].parent
        if parent != NONE and eligible[state]:
            weakness[parent] += weakness[state]
            if heir[parent] == NONE or weakness[state] > weakness[heir[parent]]:
                heir[parent] = state
