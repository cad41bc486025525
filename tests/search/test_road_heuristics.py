import networkx as nx
import numpy as np
import pytest

from routing import InputError, Node, Router
from routing.support import sphere


def great_circle_m(point, target):
    return sphere.distance_m(np.array(point), np.array(target)).item()


@pytest.mark.parametrize("profile", ["car", "foot"])
@pytest.mark.parametrize("bound", ["astar", "alt"])
@pytest.mark.parametrize("target", [None, "Unioninkatu 34"])
def test_built_in_bounds_are_consistent(profile, bound, target):
    check = Router.sample(profile).check_heuristic(bound, target)
    assert (check.admissible, check.consistent, check.counter_example) == (True, True, None)


@pytest.mark.parametrize("target", [None, "Unioninkatu 34"])
def test_the_great_circle_bounds_distance_despite_rounding(target):
    router = Router.sample(metric="distance")
    assert router.check_heuristic(great_circle_m, target).consistent
    assert not router.check_heuristic(lambda *ends: 1.1 * great_circle_m(*ends), target).admissible


def test_metres_are_no_bound_on_seconds():
    check = Router.sample().check_heuristic(great_circle_m, "Unioninkatu 34")
    assert not check.admissible
    assert check.counter_example.startswith("The target is (60.169")


def test_without_coordinates_a_bound_takes_nodes():
    router = Router.from_networkx(nx.path_graph("abc"))
    assert router.check_heuristic(lambda node, target: abs(ord(node) - ord(target))).consistent
    check = router.check_heuristic(lambda node, _: {"a": 2.5}.get(node, 0), Node("c"))
    assert check.counter_example == (
        "The target is node 'c'. At node 'a' the bound is 2.5, but the least cost from there is 2."
    )


@pytest.mark.parametrize(("bound", "message"), [("ch", "Unknown bound"), (lambda *_: "", "number")])
def test_a_bad_bound_names_its_fault(bound, message):
    with pytest.raises(InputError, match=message):
        Router.sample().check_heuristic(bound)
