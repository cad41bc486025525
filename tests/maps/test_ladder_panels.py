"""Hub labels, the other directions and true keys, on pages and in figures."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from routing.maps import comparison_map
from routing.maps.algorithms import ALGORITHMS
from routing.spaces import Grid


def meeting_hub(route):
    """The forward and the backward record of the hub with the least total cost."""
    hubs = route.trace.hierarchy.states
    pairs = [
        (start, end)
        for start in hubs[hubs["side"] == 0]
        for end in hubs[(hubs["side"] == 1) & (hubs["rank"] == start["rank"])]
    ]
    return min(pairs, key=lambda pair: (round(pair[0]["g"] + pair[1]["g"], 6), pair[0]["rank"]))


def marks(axes):
    return {collection.get_label(): collection.get_offsets() for collection in axes.collections}


def test_f_is_the_key_that_each_algorithm_orders_by(town):
    greedy, weighted = (
        town.route("greedy").explored,
        town.route("weighted", bound_weight=3).explored,
    )
    assert list(greedy["f"]) == list(greedy["h"])
    assert list(weighted["f"]) == pytest.approx(list(weighted["g"] + 3 * weighted["h"]))


@pytest.mark.parametrize(
    ("algorithm", "options"), [("greedy", {}), ("weighted", {"bound_weight": 3}), ("astar", {})]
)
def test_no_open_cell_has_a_lower_key_than_the_one_that_is_settled(algorithm, options):
    solution = Grid.parse("S...#...\n.##.#.#.\n....#.#G\n.#......").solve(
        algorithm, trace=True, **options
    )
    rows, (g_factor, h_factor) = solution.trace, solution.key_factors
    keys, settled = g_factor * rows["g"] + h_factor * rows["h"], rows["settled"]
    for step in range(solution.stats.settled):
        is_open = (rows["opened"] <= step) & ((settled >= step) | (settled < 0))
        assert keys[settled == step] == keys[is_open].min()


def test_panels_of_one_trip_share_their_extent_and_other_trips_keep_theirs(town):
    panels = Figure().subplots(1, 4)
    ends = town.at(3, 2.5), town.at(3, 4.5)
    for axes, name in zip(panels, ("astar-ch", "dijkstra", "hub"), strict=False):
        town.router.route(*ends, name, trace=True).plot(axes)
    town.router.route(town.at(0, 0.5), town.at(0, 1.5)).plot(panels[3])
    extents = [(axes.get_xlim(), axes.get_ylim()) for axes in panels]
    assert extents[0] == extents[1] == extents[2] != extents[3]
    alone = town.router.route(*ends, "astar-ch", trace=True).plot().axes[0]
    assert np.ptp(alone.get_ylim()) < np.ptp(panels[0].get_ylim())
    assert len(panels[0].collections) == len(alone.collections)
    assert " ".join(panels[0].get_xlabel().split()) == ALGORITHMS["astar-ch"].idea


def test_a_figure_of_alt_has_every_landmark_within_its_frame(town):
    route = town.router.route(town.at(3, 2.5), town.at(3, 3.5), "alt", both_ways=False, trace=True)
    axes = route.plot().axes[0]
    points = np.concatenate([rows for label, rows in marks(axes).items() if "andmark" in label])
    assert len(points) == len(route.trace.landmarks) == 16
    assert all(axes.viewLim.contains(*point) for point in points)
    assert "Lies beyond the frame" in [text.get_text() for text in axes.get_legend().texts]
    assert axes.get_title().startswith("One-way ALT")


def test_a_figure_of_hub_labels_has_both_and_the_hub_where_they_meet(town):
    route = town.route("hub")
    hubs, drawn = route.trace.hierarchy.states, marks(route.plot().axes[0])
    for side, end in enumerate("AB"):
        points = hubs["point"][hubs["side"] == side][:, ::-1]
        assert np.allclose(drawn[f"Hub of {end} ({len(points)})"], points)
    assert np.allclose(drawn["Cheapest in both"], [meeting_hub(route)[0]["point"][::-1]])
    via = town.route("hub", via=[town.at(5, 0.5)])
    assert len(marks(via.plot().axes[0])["Cheapest in both"]) == 2


def test_the_page_shows_the_hub_where_the_labels_meet(town, screen, page):
    route = town.route("hub")
    screen.open(route.map())
    assert screen.headings()[0].startswith(f"Hub labels {route.stats.settled} hubs read")
    _, costs, verdict = screen.hover(meeting_hub(route)[0]["point"].tolist())
    total = re.fullmatch(r"Cost: \S+ s from A \+ \S+ s to B = (\S+) s", costs).group(1)
    assert float(total) == pytest.approx(route.cost, abs=0.11)
    assert verdict == "The cheapest in both labels"
    page.get_by_role("button", name="What this shows").click()
    assert {"Cost", "Label", "Hub"} <= set(page.locator("dt").all_inner_texts())


def test_the_page_names_and_explains_the_other_directions(town, screen, page):
    screen.open(town.route("alt", both_ways=False).map())
    assert page.locator("h2").all_inner_texts() == ["One-way ALT"]
    screen.open(comparison_map({"astar-2way": town.route("astar", both_ways=True)}))
    page.get_by_role("button", name="What this shows").click()
    assert {"Two-way A*", "Two bounds"} <= set(page.locator("dt").all_inner_texts())


@pytest.mark.parametrize(
    ("algorithm", "pattern"),
    [
        ("greedy", r"h \S+ s = f (\S+) s, whatever g is .*"),
        ("weighted", r"g \S+ s \+ 2 × h \S+ s = f (\S+) s"),
    ],
)
def test_hovering_gives_the_true_key(town, screen, algorithm, pattern):
    route = town.route(algorithm)
    screen.open(route.map())
    road = route.explored.iloc[3]
    middle = road.geometry.interpolate(0.5, normalized=True)
    shown = re.fullmatch(pattern, screen.hover((middle.y, middle.x))[1]).group(1)
    assert float(shown) == pytest.approx(road.f, abs=0.16)
