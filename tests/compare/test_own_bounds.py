"""A student's own heuristic: run, compared and drawn."""

import numpy as np
import pytest
from PIL import Image

from routing import InputError, Router
from routing.support.sphere import distance_m

TRIP = "Unioninkatu 34", "Fredrikinkatu 32"


def straight_m(point, target):
    return 0.999 * float(distance_m(np.array(point), np.array(target)))


@pytest.fixture(scope="module")
def router():
    return Router.sample(metric="distance")


def test_a_bound_is_optimal_only_if_it_is_admissible(router):
    best = router.route(*TRIP, "dijkstra")
    zero, admissible, inflated = (
        router.route(*TRIP, bound=lambda *ends, factor=factor: factor * straight_m(*ends))
        for factor in (0, 1, 5)
    )
    assert (
        zero.stats.settled == best.stats.settled > admissible.stats.settled > inflated.stats.settled
    )
    assert zero.cost == admissible.cost == best.cost
    assert [zero.optimal, admissible.optimal, inflated.optimal] == [True, True, False]


def test_a_bound_is_compared_beside_the_built_in_one(router):
    table = router.compare(*TRIP, algorithms="astar", bound=straight_m)
    assert table.index.tolist() == ["dijkstra", "astar", "astar-own"]
    assert table.loc["astar-own", "settled"] == router.route(*TRIP, bound=straight_m).stats.settled
    assert table["optimal"].all()
    assert "A* with your own bound" in table.search_map().get_root().render()
    table.loc["astar-own", "mean_ms"] = 0  # its time leaves out the work on the bound
    assert table.cheapest(1000) != "astar-own"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bound": 3}, "Give a function"),
        ({"bound": straight_m, "algorithm": "dijkstra"}, "takes no bound"),
        ({"bound": straight_m, "via": ["Kaivokatu 1"]}, "via points"),
        ({"bound": lambda *_: "near"}, "near"),
    ],
)
def test_a_bad_bound_is_refused(router, options, cause):
    with pytest.raises(InputError, match=cause):
        router.route(*TRIP, **options)


def test_the_excess_is_that_of_the_route_and_not_of_a_penalty():
    table = Router.sample().compare(trips=60, algorithms="greedy")
    assert table.loc["greedy", "restricted_trips"] > 0
    assert 0 < table.loc["greedy", "max_excess_percent"] < 500


def test_a_figure_and_a_gif_show_the_search(router, tmp_path):
    route = router.route(*TRIP, "astar", trace=True)
    axes = route.plot().axes[0]
    assert axes.get_title() == f"A*: {route.stats.settled:,} states settled"
    assert axes.lines[0].get_xydata() == pytest.approx(route.coordinates[:, ::-1])
    route.animate(tmp_path / "search.gif", seconds=1)
    with Image.open(tmp_path / "search.gif") as film:
        inked = []
        for frame in range(film.n_frames):
            film.seek(frame)
            inked.append((np.ptp(np.asarray(film.convert("RGB")), axis=2) > 40).sum())
    assert len(inked) == 12
    assert inked[0] == 0 < inked[3] < inked[9]
    with pytest.raises(InputError, match="trace=True"):
        router.route(*TRIP).animate(tmp_path / "other.gif")
