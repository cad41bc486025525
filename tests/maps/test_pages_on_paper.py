"""Saved maps when they are printed, and where scripts do not run."""

import re

import pytest

import routing
from routing.maps import comparison_map

BEFORE_PRINT, AFTER_PRINT = (f"dispatchEvent(new Event('{at}print'))" for at in ("before", "after"))
VIEW = "[viewer.map.getCenter().lat, viewer.map.getCenter().lng, viewer.map.getZoom()]"


def stops_of(town):
    positions = [(row, column + 0.5) for row in (0, 2, 4, 6) for column in (0, 2, 4)]
    return [
        routing.Place(*town.at(*position), f"Shop <{position}>", "place") for position in positions
    ]


def test_paper_is_light_and_shows_the_whole_trip_and_every_step(town, any_screen, page):
    page.emulate_media(color_scheme="dark")
    route = town.route()
    any_screen.open(route.map())
    was_open, view = page.locator(".directions").is_visible(), page.evaluate(VIEW)
    dark = any_screen.colour("spread", town.at(0.5, 1))

    page.evaluate(BEFORE_PRINT)
    assert page.locator(".viewer").evaluate("(node) => getComputedStyle(node).color") == (
        "rgb(23, 28, 38)"
    )
    assert any_screen.colour("spread", town.at(0.5, 1)) not in (dark, None)
    assert page.evaluate("viewer.map.getBounds().contains(viewer.bounds)")
    assert page.locator(".directions li:visible").count() == len(route.steps)
    assert page.get_by_role("slider").count() == 0

    page.evaluate(AFTER_PRINT)
    assert page.locator(".directions").is_visible() == was_open
    assert page.evaluate(VIEW) == pytest.approx(view, abs=1e-4)
    assert any_screen.colour("spread", town.at(0.5, 1)) == dark


def test_a_printed_tour_is_a_sheet_for_each_driver(town, any_screen, page):
    stops = stops_of(town)
    tour = town.router.tour(stops, vehicles=2, capacity=6, demand=1, depart_at="2027-03-01 08:00")
    any_screen.open(tour.map())
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) >= 1 + len(tour.rounds) == 3

    page.evaluate(BEFORE_PRINT)
    for vehicle_round, sheet in zip(
        tour.rounds, page.locator(".itinerary section").all(), strict=True
    ):
        assert sheet.locator("h3").inner_text().startswith(f"Vehicle {vehicle_round.vehicle} · ")
        listed = [text.splitlines() for text in sheet.locator(".stops li").all_inner_texts()]
        assert [label for label, _ in listed] == [
            point.label for point in vehicle_round.route.waypoints
        ]
        assert listed[0][1] == "08:00" < listed[-1][1]
        assert sheet.locator(".directions li:visible").count() == len(vehicle_round.route.steps)
    assert page.locator(".itinerary").evaluate(
        "(node) => node.scrollHeight <= node.offsetHeight + 1"
    )


@pytest.mark.parametrize("width", [1280, 375])
def test_without_scripts_the_page_says_why_and_gives_directions(town, browser, tmp_path, width):
    origin, via, target = stops_of(town)[::5]
    route = town.router.route(origin, target, via=[via])
    route.map().save(tmp_path / "map.html")
    size = {"width": width, "height": 667}
    with browser.new_context(java_script_enabled=False, viewport=size) as context:
        page = context.new_page()
        page.goto((tmp_path / "map.html").as_uri())
        title = f"By car: {origin.label} → {via.label} → {target.label}"
        assert page.locator("h1").inner_text() == title
        assert page.locator(".notices").inner_text().startswith("The map needs JavaScript")
        shown = page.locator("ol").last.locator("li").all_inner_texts()
        for text, step in zip(shown, route.steps, strict=True):
            assert text.startswith(step.instruction)
        assert page.locator(".folium-map").is_hidden()


def test_paper_is_never_a_close_up_or_a_half_played_search(town, screen, page):
    screen.open(town.route().map())
    page.locator(".directions button").nth(1).click()
    screen.scrub(20)
    view, far_road = page.evaluate(VIEW), town.at(5.5, 4)

    page.evaluate(BEFORE_PRINT)
    assert page.evaluate("viewer.map.getBounds().contains(viewer.bounds)")
    assert screen.colour("spread", far_road)
    assert page.locator(".not-yet-found, .step-mark:visible").count() == 0

    page.evaluate(AFTER_PRINT)
    assert page.evaluate(VIEW) == pytest.approx(view, abs=1e-4)
    assert page.get_by_role("slider").input_value() == "20"
    assert page.locator(".route-line.not-yet-found").count() == 1


def test_each_sheet_of_directions_names_the_vehicle_and_the_date(town, screen, page):
    truck = town.router.with_profile(routing.TRUCK.replace(height_m=3.8))
    ends = town.at(0, 0.5), town.at(6, 5.5)
    routes = {
        hour: truck.route(*ends, depart_at=f"2027-03-01 {hour}") for hour in ("08:00", "17:00")
    }
    screen.open(comparison_map(routes))
    page.evaluate(BEFORE_PRINT)
    captions = page.locator(".circumstances:visible").all_inner_texts()
    assert len(captions) == 1 + len(routes)
    for caption, hour in zip(captions, ["08:00", *routes], strict=True):
        assert caption.startswith("By truck (height 3.8 m, ")
        assert f"Monday, March 1, 2027, {hour}" in caption
