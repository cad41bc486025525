"""A tour's map has a panel for each vehicle, under that vehicle's name."""

import pytest

from routing import Vehicle

VIEWS = """() => viewer.panels.map(({ map }) => {
  const bounds = map.getBounds();
  return [bounds.getSouth(), bounds.getWest(), bounds.getNorth(), bounds.getEast()];
})"""


def tour_in_two_corners(town, names):
    """One van stays in the southwest, and the other in the northeast."""
    depots = town.at(0, 0.5), town.at(6, 5.5)
    vans = [
        Vehicle(name=name, start=depot, end=depot, capacity=1)
        for name, depot in zip(names, depots, strict=True)
    ]
    return town.router.tour([town.at(1, 1.5), town.at(5, 4.5)], vehicles=vans, demand=1)


def shows(view, place):
    south, west, north, east = view
    return south < place[0] < north and west < place[1] < east


def test_a_van_that_is_called_as_an_algorithm_keeps_its_name(town, any_screen, page):
    any_screen.open(tour_in_two_corners(town, ["hub", "alt"]).map())
    assert page.locator(".panel h2").all_inner_texts() == ["hub", "alt"]


def test_each_panel_fits_its_own_round(town, any_screen, page):
    tour = tour_in_two_corners(town, ["South", "North"])
    any_screen.open(tour.map())
    views = page.evaluate(VIEWS)
    for view, each, other in zip(views, tour.rounds, tour.rounds[::-1], strict=True):
        assert all(shows(view, place) for place in each.route.coordinates)
        assert not shows(view, other.route.coordinates[0])
    assert page.locator(".leaflet-control-scale").count() == 2

    any_screen.unfold_directions()
    views = page.evaluate(VIEWS)
    page.locator(".directions").last.get_by_role("button").first.click()
    first, second = page.evaluate(VIEWS)
    middle = (second[0] + second[2]) / 2, (second[1] + second[3]) / 2
    assert first == views[0]
    assert middle == pytest.approx(tuple(tour.rounds[1].route.coordinates[0]), abs=2e-5)
