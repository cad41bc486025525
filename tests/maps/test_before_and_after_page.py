"""The page of before and after, and the change on the map of a changed router."""

import numpy as np
import pandas as pd
import pytest
import shapely

from routing import before_and_after
from routing.maps.differences import Figures, difference_classes


@pytest.fixture
def homes(town):
    points = {f"{row}/{column}": town.at(row, column) for row, column in np.ndindex(7, 7)}
    return pd.DataFrame(points.values(), list(points), ["lat", "lon"]).assign(people=10)


def test_one_loss_does_not_give_all_gains_one_colour():
    difference = np.array([-500.0, 0, *range(1, 31)])
    outcomes = np.array(["loses", "unchanged", *["gains"] * 30], object)
    figures = Figures(difference, difference, difference, outcomes, "jobs", 0)
    classes, shades = difference_classes(figures, (1 / 3, 2 / 3))
    assert classes.captions == ["−500", "No change", "+1 to +11", "+12 to +21", "+22 to +30"]
    assert shades == [("worse", 2), ("unchanged", 0), ("better", 0), ("better", 1), ("better", 2)]


def test_the_two_maps_share_their_classes(town, homes, any_screen, page):
    screen, clinic = any_screen, homes.loc[["3/0"]]
    before = town.router.nearest_of(homes, clinic, population="people")
    after = town.router.nearest_of(homes, clinic, slow={"Row 0 Street": 9, "Row 1 Street": 9})
    study = before_and_after(before, after)
    screen.open(study.map())
    assert [heading.split()[0] for heading in screen.headings()] == [
        "Before",
        "After",
        "Difference",
    ]
    assert "Slower: Row 0 Street and Row 1 Street." in page.inner_text(".notices")
    assert "No change" in page.inner_text(".legend")
    assert not screen.overflows_sideways()
    assert study.loc["5/3", "outcome"] == "unchanged"
    assert screen.colour("cells", town.at(5, 3), 0) == screen.colour("cells", town.at(5, 3), 1)
    for panel in range(3):
        assert screen.colour("changes", town.at(0, 2.5), panel)


def test_flows_that_move_to_a_new_link(town, screen, page):
    ends = [town.at(0, 0.5)], [town.at(6, 5.5)]
    link = shapely.LineString([town.at(0, 1)[::-1], town.at(6, 5)[::-1]])
    before = town.router.flows(*ends, 50)
    study = before_and_after(before, town.router.with_changes(add=link).flows(*ends, 50))
    screen.open(study.map("difference"))
    assert "Difference in trips:" in page.inner_text(".legend")
    assert screen.hover(town.at(1.5, 2))[1:] == ["+50 (0 → 50) heading northeast", "New road"]


@pytest.mark.parametrize("method", ["accessibility", "nearest_of", "flows", "assign"])
def test_the_map_of_a_changed_router_shows_the_change(town, homes, screen, page, method):
    result = getattr(town.router, method)(homes[7:], homes[-1:], close="Row 0 Street")
    screen.open(result.map())
    assert "Closed: Row 0 Street" in page.inner_text(".viewer")
    assert "Closed or avoided" in page.inner_text(".legend")
    unit = {"flows": "Trips in each direction:", "assign": "Vehicles an hour in each direction:"}
    assert unit.get(method, "") in page.inner_text(".legend")
