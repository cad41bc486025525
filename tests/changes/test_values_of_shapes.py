"""A speed, a cost or a factor for a shape holds only where the shape covers the road."""

import pytest
import shapely

from routing import InputError, NoRouteError
from tests.support.drawings import STEADY_CAR, Drawing

# The street is one edge of 1,000 m, which takes 100 s. Its marks are 200 m apart.
STREET = Drawing("a---1---2---3---4---b", {"ab": ""})


@pytest.fixture
def router(tmp_path):
    return STREET.router(tmp_path, STEADY_CAR)


def zone(west, east):
    lat = STREET[west][0]
    return shapely.box(STREET[west][1], lat - 0.001, STREET[east][1], lat + 0.001)


def line(west, east):
    return shapely.LineString([STREET[west][::-1], STREET[east][::-1]])


@pytest.mark.parametrize("shape", [zone, line])
@pytest.mark.parametrize(
    ("keyword", "values", "cost"),
    [
        ("speed_kph", {"12": 18}, 120),
        ("speed_kph", {"12": 18, "23": 72}, 110),
        ("speed_kph", {"13": 18, "24": 18}, 160),
        ("slow", {"12": 3}, 140),
        ("slow", {"13": 2, "24": 3}, 200),
        ("cost", {"12": 500}, 580),
    ],
)
def test_only_the_covered_part_changes(router, shape, keyword, values, cost):
    changed = router.with_changes(**{keyword: {shape(*ends): values[ends] for ends in values}})
    for origin, target in ("ab", "ba"):
        assert changed.route(STREET[origin], STREET[target]).cost == pytest.approx(cost, abs=0.05)


def test_the_greater_of_a_ways_and_a_zones_factor_holds(router):
    route = router.route(STREET["a"], STREET["b"], slow={1: 2, zone("1", "2"): 5})
    assert route.duration_s == pytest.approx(260, abs=0.05)


@pytest.mark.parametrize("shape", [zone, line])
def test_overlapping_shapes_may_not_disagree(router, shape):
    with pytest.raises(InputError, match="different values"):
        router.with_changes(speed_kph={shape("1", "3"): 18, shape("2", "4"): 20})


@pytest.mark.parametrize("change", [("speed_kph", 0), ("cost", float("inf"))])
def test_a_value_that_closes_does_so_only_in_its_shape(router, change):
    keyword, value = change
    changed = router.with_changes(**{keyword: {zone("3", "4"): value}})
    assert changed.route(STREET["a"], STREET["2"]).duration_s == pytest.approx(40, abs=0.05)
    with pytest.raises(NoRouteError):
        changed.route(STREET["a"], STREET["b"])


def test_values_by_row_reach_a_partly_closed_edge(router):
    closed = router.with_changes(close=zone("3", "4"))
    halved = closed.edges()["speed_kph"] / 2
    for values in (halved, halved.to_numpy()):
        changed = closed.with_changes(speed_kph=values)
        assert changed.route(STREET["a"], STREET["2"]).duration_s == pytest.approx(80, abs=0.05)
        with pytest.raises(NoRouteError):
            changed.route(STREET["a"], STREET["b"])
