import math
import tomllib

import networkx as nx
import numpy as np
import pytest

from routing import InputError, NoRouteError, SearchAbandonedError
from routing.spaces import Grid

ADMISSIBLE = ("zero", "euclidean", "chebyshev", "octile")
DEAD_END = """
S.....#G
.######.
........
"""


def random_grid(seed, neighbours, size=12):
    walls = np.random.default_rng(seed).random((size, size)) < 0.25
    walls[0, 0] = walls[-1, -2] = False
    return Grid(walls, (0, 0), (size - 1, size - 2), neighbours=neighbours)


def as_networkx(grid):
    graph = nx.grid_2d_graph(*grid.walls.shape)
    graph.remove_nodes_from(map(tuple, np.argwhere(grid.walls).tolist()))
    nx.set_edge_attributes(graph, 1, "weight")
    for row, column in list(graph) if grid.neighbours == 8 else ():
        for across in (column - 1, column + 1):
            if all(cell in graph for cell in [(row + 1, across), (row + 1, column), (row, across)]):
                graph.add_edge((row, column), (row + 1, across), weight=math.sqrt(2))
    return graph


def octile_to(goal):
    def bound(cell):
        down, across = abs(cell[0] - goal[0]), abs(cell[1] - goal[1])
        return max(down, across) + (math.sqrt(2) - 1) * min(down, across)

    return bound


@pytest.fixture(scope="module")
def mazes(shared):
    return tomllib.loads((shared / "cases" / "mazes.toml").read_text())


def test_open_field_settles_17_or_68_by_the_tie_break(mazes):
    case = mazes["open_field"]
    grid = Grid.parse(case["grid"])
    for algorithm, settled in case["settled"].items():
        solution = grid.solve(algorithm)
        assert (solution.cost, solution.stats.settled, solution.optimal) == (
            case["cost"],
            settled,
            True,
        )
    solution = grid.solve(ties="g")
    assert (solution.cost, solution.stats.settled, solution.optimal) == (16, 68, True)


def test_detour_matches_the_reference(mazes):
    case = mazes["detour"]
    grid = Grid.parse(case["grid"])
    for algorithm, settled in case["settled"].items():
        solution = grid.solve(algorithm, ties="g" if algorithm == "astar" else "h")
        assert (solution.cost, solution.stats.settled) == (case["cost"], settled)


@pytest.mark.parametrize("neighbours", [4, 8])
@pytest.mark.parametrize("seed", range(15))
def test_every_algorithm_agrees_with_networkx(seed, neighbours):
    grid = random_grid(seed, neighbours)
    graph = as_networkx(grid)
    if not nx.has_path(graph, grid.start, grid.goal):
        with pytest.raises(NoRouteError, match="walls part them"):
            grid.solve("ida" if seed % 2 else "astar")
        return
    least = nx.dijkstra_path_length(graph, grid.start, grid.goal)
    exact = [grid.solve("dijkstra"), grid.solve(ties="g")]
    exact += [grid.solve(bound=bound) for bound in ADMISSIBLE]
    others = {name: grid.solve(name) for name in ("bfs", "dfs", "greedy", "weighted", "beam")}
    for solution in [*exact, *others.values()]:
        assert (solution.path[0], solution.path[-1]) == (grid.start, grid.goal)
        assert solution.cost == pytest.approx(
            nx.path_weight(graph, solution.path, "weight"), rel=1e-12
        )
        assert not solution.optimal or solution.cost == pytest.approx(least, rel=1e-12)
    assert all(solution.optimal for solution in exact)
    assert [name for name in others if others[name].optimal] == ["bfs"] * (neighbours == 4)
    assert others["weighted"].cost <= 2 * least


@pytest.mark.parametrize("neighbours", [4, 8])
def test_ida_agrees_with_astar(neighbours):
    grid = Grid.parse("S..#..\n.#....\n...##.\n.#...G", neighbours=neighbours)
    for bound in (None, octile_to(grid.goal)):
        solution = grid.solve("ida", bound=bound)
        assert solution.optimal
        assert solution.cost == pytest.approx(grid.solve().cost)
        assert nx.is_path(as_networkx(grid), solution.path)


@pytest.mark.parametrize("goal", [(299, 299), (113, 299), (299, 1)])
def test_octile_goes_straight_to_the_goal_despite_rounding(goal):
    grid = Grid(np.zeros((300, 300)), (0, 0), goal, neighbours=8)
    for bound in ("octile", octile_to(goal)):
        solution = grid.solve(bound=bound)
        assert (solution.stats.settled, len(solution.path), solution.optimal) == (300, 300, True)
    assert all(grid.check_heuristic(bound).consistent for bound in ADMISSIBLE)


def test_manhattan_overestimates_with_diagonal_moves():
    grid = Grid.parse("S.\n.G", neighbours=8)
    assert not grid.solve(bound="manhattan").optimal
    assert not grid.solve("ida", bound="manhattan").optimal
    assert str(grid.check_heuristic("manhattan")) == (
        "Neither admissible nor consistent. "
        "At (0, 0) the bound is 2, but the least cost from there is 1.4142136."
    )


def test_diagonal_moves_cut_no_corner():
    assert Grid.parse("S#\n.G", neighbours=8).solve().cost == 2


def test_a_beam_that_runs_dry_does_not_deny_the_path():
    with pytest.raises(SearchAbandonedError, match="ran dry"):
        Grid.parse(DEAD_END).solve("beam", beam_width=1)


def test_a_solution_outlives_later_searches():
    grid = Grid.parse("....\nS..G\n....")
    solution = grid.solve()
    grid.solve("dijkstra")
    assert grid.draw(solution) == "ooo.\nS**G\nooo."
    assert solution.closed == solution.path


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Grid([[0, 1], [0]], (0, 0), (0, 0)), "rectangle"),
        (lambda: Grid("S.G", (0, 0), (0, 2)), "Grid.parse"),
        (lambda: Grid([[0, 1]], (0, 0), (0, 1)), "no floor cell"),
        (lambda: Grid([[0, 0]], (0, -1), (0, 1)), "no floor cell"),
        (lambda: Grid([[0, 0]], 0, (0, 1)), "row, column"),
        (lambda: Grid.parse("SG", neighbours=6), "4 or 8"),
        (lambda: Grid.parse("SG").solve("ch"), "Unknown algorithm"),
        (lambda: Grid.parse("SG").solve(bound="misplaced"), "Unknown bound"),
        (lambda: Grid.parse("SG").solve("bfs", ties="g"), "setting of"),
        (lambda: Grid.parse("SG").solve("ida", max_moves=0), "from 1 on"),
        (lambda: Grid.parse("SG").solve("ida", max_moves=True), "whole number"),
        (lambda: Grid.parse("SG").solve("astar", max_moves=9), "setting of the algorithm 'ida'"),
        (lambda: Grid.parse("SG").solve("dijkstra", bound="octile"), "takes no bound"),
        (lambda: Grid.parse("SG").solve("weighted", bound_weight=True), "Give a number"),
        (lambda: Grid.parse("SG").solve("beam", beam_width=2.5), "Give a number"),
        (lambda: Grid.parse("SG").solve(None), "Unknown algorithm"),
        (lambda: Grid.parse("SG").solve(ties=1), "Unknown tie-break"),
        (lambda: Grid.parse("SG").solve(trace="no"), "True or False"),
        (lambda: Grid.parse("SG").check_heuristic(3), "Unknown bound"),
        (lambda: Grid.parse("SG", neighbours="8"), "4 or 8"),
        (lambda: Grid.parse("SG", neighbours=np.array([4, 8])), "4 or 8"),
        (lambda: Grid(None, (0, 0), (0, 1)), "rectangle"),
        (lambda: Grid.from_file(None), "not a file name"),
        (lambda: Grid.parse("SG").draw("astar"), "not a solution"),
        (lambda: Grid.parse("SG").draw(Grid.parse("S..G").solve()), "not a solution of this maze"),
        (lambda: Grid.parse("S#G").draw(Grid.parse("S.G").solve()), "not a solution of this maze"),
        (lambda: Grid.parse("SG").map({"A*": "astar"}), "not a solution"),
        (lambda: Grid.parse("SG").map(None), "Give one solution"),
        (lambda: Grid.parse("SG").solve().save("maze.txt"), "must end in .json"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
