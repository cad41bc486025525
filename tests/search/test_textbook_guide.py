"""The searches that docs/textbook-search.md builds are right, and its other claims hold."""

import contextlib
import importlib
import io
import random
import re
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pytest

GUIDE = (Path(__file__).parents[2] / "docs" / "textbook-search.md").read_text("utf-8")


@pytest.fixture(scope="module")
def guide():
    """The names that the guide's plain Python defines, and what it prints as `output`."""
    names, output = {}, io.StringIO()
    before_output = GUIDE.partition("```text")[0]
    with contextlib.redirect_stdout(output):
        for code in re.findall(r"^```python\n(.*?)^```", before_output, re.MULTILINE | re.DOTALL):
            exec(code, names)
    return SimpleNamespace(**names, output=output.getvalue())


@pytest.mark.parametrize("name", ["Dijkstra", "A*", "ALT"])
def test_each_search_gives_networkx_cost_along_a_real_path(guide, name):
    roads, rng = guide.roads.copy(), random.Random(1)
    for _ in range(100):
        source, target = rng.choices(guide.nodes, k=2)
        search = guide.searches[name](source, target)
        path = guide.path_to(search, target)
        expected = pytest.approx(nx.dijkstra_path_length(roads, source, target, "travel_time"))
        assert search.cost[target] == expected
        assert nx.path_weight(roads, path, "travel_time") == expected
        assert (path[0], path[-1]) == (source, target)


@pytest.mark.parametrize("name", ["straight_line_heuristic", "landmark_heuristic"])
def test_each_heuristic_is_consistent(guide, name):
    heuristic = getattr(guide, name)
    for target in random.Random(2).sample(guide.nodes, 5):
        assert heuristic(target, target) == 0
        for tail, head, seconds in guide.roads.edges(data="travel_time"):
            assert heuristic(tail, target) <= seconds + heuristic(head, target) + 1e-9


def test_the_guide_shows_what_its_code_prints_and_each_search_settles_less(guide):
    assert f"```text\n{guide.output}```" in GUIDE
    dijkstra, astar, alt = map(int, re.findall(r"settling (\d+)", guide.output))
    assert dijkstra > astar > alt


def test_the_compiled_code_has_every_name_that_the_guide_points_to():
    rows = re.findall(r"^\|.*\|(.*)\| \[(\w+)\.py\]", GUIDE, re.MULTILINE)
    assert len(rows) >= 10
    for cell, module_name in rows:
        module = importlib.import_module(f"routing.search.{module_name}")
        for name in re.findall(r"`(\w+)`", cell):
            assert hasattr(module, name), f"{module_name}.py has no {name}"
