"""With a time of departure, a factor applies to the speed that holds at that time."""

import math
import pickle
import random

import networkx
import numpy as np
import pytest
import shapely

from routing import Node, Router
from tests.support.drawings import STEADY_CAR, Drawing

PICTURE = "a---b---c\n\n\n\nd---e---f\n\n\n\ng---h---i"
STREETS = ["ab", "bc", "de", "ef", "gh", "hi", "ad", "dg", "be", "eh", "cf", "fi"]
NODES = "abcdefghi"
BY_DAY, BY_NIGHT = "2027-03-01 12:00", "2027-03-01 23:00"


def durations_s(router, **options):
    matrix = router.matrix([Node(ord(node)) for node in NODES], **options)
    return np.nan_to_num(matrix.duration_s, nan=math.inf, posinf=math.inf)


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(20))
def test_slowing_and_closing_multiply_the_times_of_that_moment(seed, tmp_path):
    rng = random.Random(seed)
    day_kph = {street: rng.choice([10, 20, 30, 40]) for street in STREETS}
    ways = {
        street: f"maxspeed=30 'maxspeed:conditional={kph} @ (07:00-19:00)'"
        for street, kph in day_kph.items()
    }
    drawing = Drawing(PICTURE, ways)
    router = drawing.router(tmp_path, STEADY_CAR)
    first, second = (
        {street: rng.uniform(1, 2) for street in rng.sample(STREETS, 6)} for _ in range(2)
    )
    closed = rng.choice(STREETS)
    slow, more = (
        {drawing.way_id(street): factor for street, factor in factors.items()}
        for factors in (first, second)
    )
    changes = {"slow": more, "close": drawing.way_id(closed)}
    slowed = router.with_changes(slow=slow)
    slowed.save(tmp_path / "slowed.routing")

    for depart_at, limits_kph in (BY_DAY, day_kph), (BY_NIGHT, dict.fromkeys(STREETS, 30)):
        graph = networkx.Graph()
        for street in set(STREETS) - {closed}:
            time_s = 3.6 * drawing.length_m(street) / (0.8 * limits_kph[street])
            graph.add_edge(*street, weight=time_s * first.get(street, 1) * second.get(street, 1))
        expected_s = networkx.floyd_warshall_numpy(graph, list(NODES))
        usual_s = durations_s(router, depart_at=depart_at)
        for variant, options in (
            (slowed, changes),
            (slowed.with_changes(**changes), {}),
            (pickle.loads(pickle.dumps(slowed)), changes),
            (Router.from_file(tmp_path / "slowed.routing"), changes),
        ):
            changed_s = durations_s(variant, depart_at=depart_at, **options)
            np.testing.assert_allclose(changed_s, expected_s, rtol=2e-3)
            assert (changed_s >= usual_s).all()


def test_a_users_speed_replaces_the_timed_limit_before_and_after_slowing(tmp_path):
    drawing = Drawing("a---b", {"ab": "maxspeed=30 'maxspeed:conditional=10 @ (07:00-19:00)'"})
    router, ends = drawing.router(tmp_path, STEADY_CAR), (drawing["a"], drawing["b"])
    for variant, expected_s in (
        (router.with_changes(speed_kph=18).with_changes(slow=2), 80),
        (router.with_changes(slow=2).with_changes(speed_kph=18), 40),
        (router.with_changes(slow=2).with_changes(cost=1), 180),
    ):
        route = variant.route(*ends, depart_at=BY_DAY)
        assert route.duration_s == pytest.approx(expected_s, abs=0.1)


def test_a_factor_still_applies_to_the_timed_limit_after_a_new_link(tmp_path):
    ways = {"ab": "maxspeed=30 'maxspeed:conditional=10 @ (07:00-19:00)'", "bc": ""}
    drawing = Drawing("a-1-b\n    c", ways)
    link = shapely.LineString([drawing["1"][::-1], drawing["c"][::-1]])
    router = drawing.router(tmp_path, STEADY_CAR).with_changes(slow=2).with_changes(add=link)
    route = router.route(drawing["a"], drawing["1"], depart_at=BY_DAY)
    assert route.duration_s == pytest.approx(90, abs=0.1)
