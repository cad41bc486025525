"""A closure is the road that the user meant, and the page says what changed the route."""

import re

import pytest

from tests.support.detour_towns import MOTORWAY_TOWN
from tests.support.sample_trip import ORIGIN, TARGET, TRIP

expect = pytest.importorskip("playwright.sync_api").expect

EASTWARD = {"from": "0,0", "to": "0,0.03"}


@pytest.fixture(scope="session")
def motorway_town(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "motorway.osm"
    path.write_text(MOTORWAY_TOWN, encoding="utf-8")
    return "--osm", path


def close_road_at(live, x, y):
    live.tap(x, y)
    live.press("Close this road")


def test_a_click_on_the_route_closes_its_carriageway_and_one_in_the_sea_nothing(
    desktop, motorway_town, page
):
    desktop.visit(*motorway_town, **EASTWARD)
    x, y = desktop.pixel_on("route-line")
    close_road_at(desktop, x, y + 100)
    expect(desktop.alert).to_contain_text("No road of this car network is within")
    assert "close" not in desktop.trip
    expect(desktop.status).to_contain_text("3.34 km")

    close_road_at(desktop, x, y - 5)  # That is nearer to the westbound carriageway.
    assert desktop.trip["close"][0].endswith("@1")
    expect(page.locator("#closures span")).to_have_text("A 1")
    expect(desktop.remarks).to_contain_text("Detour: +")
    expect(desktop.alert).to_be_empty()


def test_a_closure_stays_on_its_road_when_the_profile_changes(desktop, motorway_town, page):
    desktop.visit(*motorway_town, **EASTWARD, profile="foot", close="-0.00035,0.015")
    expect(page.locator("#closures span")).to_have_text("Path")
    desktop.field("Profile").select_option("car")
    expect(desktop.remarks).to_contain_text("its road is no part of this car network")
    expect(desktop.status).to_contain_text("3.34 km")
    desktop.field("Profile").select_option("foot")
    expect(desktop.remarks).to_contain_text("Detour: +")
    page.locator("#closures button").click()
    expect(page.locator("#closures li")).to_have_count(0)


def test_a_street_to_close_is_suggested_and_may_be_misspelt(desktop, page):
    desktop.visit(**TRIP)
    desktop.open_more()
    desktop.field("Street to close").fill("pohjoises")
    page.get_by_role("option", name="Pohjoisesplanadi").click()
    desktop.assert_shows(ORIGIN, TARGET, close="Pohjoisesplanadi")
    desktop.press("Reopen Pohjoisesplanadi")

    desktop.enter("Street to close", "pohjoisesplandi")
    desktop.assert_shows(ORIGIN, TARGET, close="Pohjoisesplanadi")
    expect(desktop.remarks).to_contain_text("'pohjoisesplandi' is taken as 'Pohjoisesplanadi'")


def test_a_size_and_a_time_are_priced_with_their_cause(desktop, low_town, page):
    ends = {"from": "0,-0.001", "to": "0,0.011"}
    desktop.visit(*low_town, **ends, depart_at="2027-03-01T08:00")
    expect(desktop.remarks).to_contain_text(
        re.compile(r"\+\d+ s, \+461 m: <i>Low is closed at that time\.")
    )
    desktop.go_to(**ends, depart_at="2027-03-01T12:00", profile="truck")
    expect(desktop.remarks).to_contain_text(
        re.compile(r"\+\d+ s, \+461 m: too high for <i>Low \(3\.5 m\)\.")
    )
    assert page.locator(".unclosed-route").count() == 1
    expect(page.locator(".legend")).to_contain_text("For a small truck")


def test_an_answer_does_not_wait_for_slow_detours(desktop, page):
    desktop.visit(**TRIP)
    held = []
    page.route("**/api/detours*", lambda route: held.append(route))
    with page.expect_request("**/api/detours*"):
        page.evaluate("location.hash += '&close=Pohjoisesplanadi'")
    expect(page.locator("#remarks")).to_have_attribute("aria-busy", "true")
    expect(desktop.button("Download as GPX")).to_be_visible()
    held[0].continue_()
    expect(desktop.remarks).to_contain_text("Detour: +")
    assert page.locator(".unclosed-route").count() == 1
