import itertools
import json
import math
import random

import networkx as nx
import pytest

from routing import InputError, NoRouteError, SearchAbandonedError
from routing.spaces import StateSpace


def space_of(graph, goals, bound=None, **options):
    def successors(node):
        return [(head, weight) for _, head, weight in graph.out_edges(node, data="weight")]

    return StateSpace(0, successors, goals.__contains__, bound, **options)


def counting(n):
    """The successors on the endless line of whole numbers."""
    return [(n + 1, 1), (n - 1, 1)]


@pytest.mark.parametrize("seed", range(60))
def test_searches_and_verdicts_agree_with_brute_force(seed):
    rng = random.Random(seed)
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from((n, n + 1, 3.7) for n in range(7))
    for _ in range(12):  # with loops, parallel moves and free moves
        graph.add_edge(rng.randrange(7), rng.randrange(8), weight=rng.randrange(30) / 10)
    remaining = nx.single_source_dijkstra_path_length(graph.reverse(), 7)
    factors = rng.choice([[1], [1, 1, 0.5, 0], [1, 1, 1, 1.5]])
    bound = {node: cost * rng.choice(factors) for node, cost in remaining.items()}
    admissible = all(bound[node] <= remaining[node] for node in graph)
    consistent = all(bound[a] <= w + bound[b] + 1e-9 for a, b, w in graph.edges(data="weight"))

    space = space_of(graph, {7}, bound.get, admissible=admissible)
    check = space.check_heuristic()
    assert (check.admissible, check.consistent) == (admissible, consistent)
    assert (check.counter_example is None) == consistent
    for algorithm in ("dijkstra", "astar", "ida"):
        solution = space.solve(algorithm)
        assert solution.optimal == (admissible or algorithm == "dijkstra")
        assert solution.cost >= nx.path_weight(graph, solution.path, "weight") - 1e-9
        assert not solution.optimal or solution.cost == pytest.approx(remaining[0])
    assert not space.solve("bfs").optimal


def test_an_inconsistent_bound_is_shown_by_its_step():
    space = StateSpace(0, lambda n: [(n + 1, 1)], lambda n: n == 3, [3, 0, 1, 0].__getitem__)
    assert str(space.check_heuristic()) == (
        "Admissible but not consistent. "
        "From 0 to 1 the bound falls from 3 to 0, but the step costs only 1."
    )


@pytest.mark.parametrize("unit", [1, 0.1, 1e-7, 1234.5])
def test_real_costs_keep_the_tie_break_and_the_verdict(unit):
    goal = (59, 23)

    def successors(cell):
        for down, across in itertools.product((-1, 0, 1), repeat=2):
            if 0 <= cell[0] + down < 60 and 0 <= cell[1] + across < 60:
                yield (cell[0] + down, cell[1] + across), unit * math.hypot(down, across)

    def octile(cell):
        less, more = sorted(abs(a - b) for a, b in zip(cell, goal, strict=True))
        return unit * (more + (math.sqrt(2) - 1) * less)

    space = StateSpace((0, 0), successors, goal.__eq__, octile, admissible=True)
    assert space.check_heuristic().consistent
    for algorithm in ("astar", "ida"):
        solution = space.solve(algorithm)
        assert (solution.stats.settled, solution.optimal) == (60, True)
        assert solution.cost == pytest.approx(octile((0, 0)), rel=1e-12)


def test_the_nearest_of_several_goals_wins():
    space = StateSpace(0, counting, {-4, 3}.__contains__)
    assert space.solve("bfs").optimal
    assert space.solve().path == space.solve("ida").path == [0, 1, 2, 3]


@pytest.mark.parametrize("algorithm", ["astar", "bfs", "ida"])
def test_the_start_may_be_the_goal(algorithm):
    solution = StateSpace("here", lambda _: [], lambda _: True).solve(algorithm)
    assert (solution.cost, solution.path, solution.optimal) == (0, ["here"], True)


@pytest.mark.parametrize("algorithm", ["astar", "ida"])
def test_a_finite_space_without_a_goal_ends(algorithm):
    ring = StateSpace(0, lambda n: [((n + 1) % 9, 0), ((n - 1) % 9, 1)], lambda _: False)
    with pytest.raises(NoRouteError):
        ring.solve(algorithm)


def test_an_infinite_space_is_for_ida_at_any_depth():
    space = StateSpace(0, counting, (5000).__eq__, lambda n: abs(5000 - n), max_states=100)
    with pytest.raises(InputError, match="more than 100 states"):
        space.solve()
    solution = space.solve("ida")
    assert (solution.cost, solution.stats.peak_open) == (5000, 5001)
    assert not solution.optimal  # nothing vouches for the bound


def test_ida_gives_up_even_among_endless_successors():
    space = StateSpace(0, lambda _: ((n, 1) for n in itertools.count()), lambda _: False)
    with pytest.raises(SearchAbandonedError, match="500 moves"):
        space.solve("ida", max_moves=500)


def test_a_path_can_refute_a_declared_bound():
    space = StateSpace(0, counting, (3).__eq__, lambda n: 2 * abs(3 - n), admissible=True)
    assert not space.solve("ida").optimal


def test_an_infinite_bound_marks_a_dead_end():
    graph = nx.DiGraph([(0, 1, {"weight": 1}), (0, 2, {"weight": 5}), (1, 3, {"weight": 1})])
    space = space_of(graph, {2}, lambda node: math.inf if node % 2 else 0)
    assert space.check_heuristic().consistent
    assert space.solve().stats.settled == 2


@pytest.mark.parametrize("algorithm", ["astar", "ida"])
@pytest.mark.parametrize(
    ("start", "moves", "bound", "message"),
    [
        ([0], [], None, "hashable"),
        (0, [([1], 1)], None, "hashable"),
        (0, None, None, "pairs"),
        (0, [1], None, "pairs"),
        (0, [(1, -1)], None, "zero or more"),
        (0, [(1, math.nan)], None, "finite"),
        (0, [(1, "2")], None, "finite number"),
        (0, [(1, 1)], "manhattan", "Give a function"),
        (0, [(1, 1)], 0, "Give a function"),
        (0, [(1, 1)], lambda _: None, "bound of 0 is None"),
        (0, [(1, 1)], lambda _: math.nan, "bound of 0 is nan"),
    ],
)
def test_a_broken_definition_names_its_fault(algorithm, start, moves, bound, message):
    with pytest.raises(InputError, match=message):
        StateSpace(start, lambda _: moves, (1).__eq__, bound).solve(algorithm)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"admissible": "no"}, "True or False"),
        ({"max_states": True}, "whole number"),
        ({"max_states": 1e6}, "whole number"),
    ],
)
def test_a_setting_of_the_wrong_type_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        StateSpace(0, counting, (3).__eq__, **options)


def test_a_solution_and_a_verdict_become_plain_data(tmp_path):
    start, goal = frozenset(), frozenset([1])
    space = StateSpace(start, lambda _: [(goal, 2.5)], goal.__eq__)
    solution = space.solve()
    assert solution.to_frame()["state"].to_dict() == {0: start, 1: goal}
    solution.save(tmp_path / "solution.json")
    saved = json.loads((tmp_path / "solution.json").read_text())
    assert saved.keys() == solution.to_dict().keys()
    assert bool(saved["notices"]) != solution.optimal
    assert (saved["cost"], saved["path"]) == (2.5, ["frozenset()", "frozenset({1})"])
    verdict = {"admissible": True, "consistent": True, "counter_example": None}
    assert space.check_heuristic().to_dict() == verdict
