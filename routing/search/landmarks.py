"""Preprocessing for ALT: choose landmarks, and store every state's distance from and to them.

`triangle_inequality` in `heuristics.py` turns those distances into a heuristic. A landmark gives a
tight bound where it lies behind the target or before the source, so good ones are at the rim.

Goldberg and Harrelson, "Computing the Shortest Path: A* Search Meets Graph Theory", 2005. The
strategy "avoid" is from Goldberg and Werneck, "Computing Point-to-Point Shortest Paths from
External Memory", 2005.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from routing.search.graph import INFINITY, NONE, Graph, seeds
from routing.search.heuristics import LANDMARKS, ZERO_HEURISTIC, Heuristic, triangle_inequality
from routing.search.paths import costs_from, shortest_path_tree
from routing.search.workspace import Workspace
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s
from routing.support.jit import kernel

STRATEGIES = ("avoid", "farthest", "random")

_MAX_DISTANCE = (1 << 30) - 1
"""Stands for any greater distance, and for no path. A capped distance still gives a true bound."""

_MAX_REGIONS, _MIN_REGION_STATES = 64, 1000


@stored(version=1)
class Landmarks(NamedTuple):
    """The landmarks of a graph, and the distances between them and every state."""

    states: Int32s
    """By landmark number and region: the state. Each region has its own landmark of each number."""
    rows: Int32s
    """By state: its distances, laid out as `Heuristic.landmark_rows` describes."""
    unit: int
    """The cost that one unit of `rows` stands for. It is 1 unless int32 cannot hold the costs."""

    @property
    def heuristic(self) -> Heuristic:
        """The heuristic that makes A* into ALT."""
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

    `graphs` are the forward and the backward one. `advance` is called after each landmark.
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
            """By state: the cost from the nearest of the `chosen`, and that to the nearest."""
            return list(pool.map(costs_from, graphs, workspaces, [seeds(chosen)] * 2))

        # No path between two states of a region is longer than their way through a third.
        costs_out, costs_back = distances(random_states())
        longest = sum(int(costs[costs < INFINITY].max()) for costs in (costs_out, costs_back))
        unit = 1 << (longest // _MAX_DISTANCE).bit_length()
        # Rounding the weights down, rather than the distances, keeps the bound consistent.
        graphs = (_coarse(graphs[0], unit), _coarse(graphs[1], unit))
        round_trip = costs_out + costs_back

        for number in range(count):
            if strategy == "random":
                chosen = random_states()
            elif strategy == "avoid" and number:
                chosen = _choose_by_avoid(
                    graphs[0], workspaces[0], regions, random_states(), rows, states[:number]
                )
            else:  # This is "farthest", which also gives "avoid" its first landmark.
                chosen = np.array([region[round_trip[region].argmax()] for region in regions])
            costs_out, costs_back = distances(chosen)
            round_trip = (
                np.minimum(round_trip, costs_out + costs_back) if number else costs_out + costs_back
            )
            states[number] = chosen
            rows[:, number] = -np.minimum(costs_out, _MAX_DISTANCE)
            rows[:, count + number] = np.minimum(costs_back, _MAX_DISTANCE)
            advance(1)
    return Landmarks(states, rows, unit)


def _coarse(graph: Graph, unit: int) -> Graph:
    """The graph with its weights counted in `unit`s, and rounded down."""
    if unit == 1:
        return graph
    weights = graph.arc_weights()
    return graph.reweighed(np.where(weights < INFINITY, weights // unit, INFINITY))


def _regions(graph: Graph, penalty: int) -> list[Array]:
    """The states of each strong component that is worth its own landmarks.

    Distances are measured from all regions' landmarks at once. That gives a true bound whatever
    links the regions, and where nothing does, each has all the columns to itself at no extra cost.
    """
    component = graph.components(below_weight=penalty)
    sizes = np.bincount(component)
    region_count = max(1, min(_MAX_REGIONS, np.count_nonzero(sizes >= _MIN_REGION_STATES)))
    largest = np.argsort(-sizes, kind="stable")[:region_count]
    return [np.flatnonzero(component == number) for number in largest]


def _choose_by_avoid(
    graph: Graph,
    workspace: Workspace,
    regions: list[Array],
    roots: Array,
    rows: Array,
    earlier_landmarks: Array,
) -> Array:
    """The next landmark of each region: the leaf that ends the branch with the weakest bounds.

    The branches are those of a shortest-path tree from the `roots`. `rows` has the distances of
    the `earlier_landmarks`.
    """
    order = np.ascontiguousarray(shortest_path_tree(graph, workspace, seeds(roots)))
    is_in_region = np.zeros(graph.size, bool)
    is_in_region[np.concatenate(regions)] = True
    weakness = np.zeros(graph.size)
    weakness[earlier_landmarks] = -np.inf  # A branch that holds a landmark needs no other.
    root_of, weakest_child = np.full((2, graph.size), NONE, np.int32)
    _sum_weakness(
        order, workspace.frontiers[0].labels, rows, is_in_region, root_of, weakness, weakest_child
    )

    chosen = []
    for region in regions:
        state = region[weakness[region].argmax()]
        while weakest_child[state] != NONE:
            state = weakest_child[state]
        chosen.append(state)
    return np.array(chosen)


@kernel
def _sum_weakness(
    order: Array,
    labels: Array,
    rows: Array,
    is_in_region: Array,
    root_of: Array,
    weakness: Array,
    weakest_child: Array,
) -> None:
    """Add to each state's `weakness` how far the bounds from the root fall short in its branch.

    `order` has the tree's states, parents first. This also fills `root_of` and `weakest_child`,
    which are by state.
    """
    for state in order:
        parent = labels[state].parent
        root = root_of[state] = state if parent == NONE else root_of[parent]
        bound = triangle_inequality(rows[root], rows[state], rows.shape[1])
        weakness[state] += labels[state].cost - bound
    for index in range(len(order) - 1, -1, -1):
        state = order[index]
        parent = labels[state].parent
        if parent != NONE and is_in_region[state]:
            weakness[parent] += weakness[state]
            if weakest_child[parent] == NONE or weakness[state] > weakness[weakest_child[parent]]:
                weakest_child[parent] = state
