"""Comparing on a graph in which straight lines bound nothing."""

import pytest

from routing import Node, Router
from tests.support.graph_files import write_dimacs


@pytest.mark.parametrize("weight", [0, 5])
def test_a_comparison_says_why_astar_saves_nothing(tmp_path, weight):
    positions = [(9_520_000 + 1000 * step, 47_140_000) for step in range(3)]
    path = write_dimacs(tmp_path / "town.gr", 3, [(1, 2, weight), (2, 3, 5)], positions)
    report = Router.from_file(path).compare(Node(1), Node(3), algorithms=["dijkstra", "astar"])
    assert any("no bound" in notice for notice in report.notices) == (weight == 0)
