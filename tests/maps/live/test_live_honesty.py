"""The page says what it matched and what went wrong, and shows no answer to another question."""

import re

import pytest

from routing.maps.algorithms import full_name
from tests.support.sample_trip import ORIGIN, TARGET, TRIP

expect = pytest.importorskip("playwright.sync_api").expect

VADUZ = {"from": "Städtle 38, Vaduz"}


def hold(page, pattern):
    """Leave the matching requests unanswered, in the list that is returned."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


@pytest.mark.parametrize(
    ("target", "match", "notice"),
    [
        ("Landstrasse 9999, Schaan", "Landstrasse, Schaan · a point on the street", "9999 is not"),
        ("Rütistrasse 14", "Rütistrasse 14, Triesenberg · estimated", "is estimated"),
        ("Hölzli", "550 m from the road", "road is 550 m away"),
    ],
)
def test_what_an_address_was_matched_to(live, liechtenstein, page, target, match, notice):
    live.visit(*liechtenstein, **VADUZ, to=target)
    expect(page.locator(".match").last).to_contain_text(match)
    expect(live.remarks).to_have_text(re.compile(f"^B .*{notice}"))
    assert page.locator(".gap").count() == (target == "Hölzli")


@pytest.mark.parametrize("where", ["list", "map"])
def test_candidates_are_offered_in_a_list_and_on_the_map(live, liechtenstein, page, where):
    live.visit(*liechtenstein, **VADUZ, to="Landstrasse 1")
    assert live.pins == ["A", "a", "b"]
    if where == "list":
        live.alert.get_by_role("button", name="Landstrasse 1, Triesen").click()
    else:
        page.locator(".candidate span", has_text="a").click()
    expect(page.locator("#directions li").last).to_contain_text("Arrive at Landstrasse 1")
    assert live.trip["to"] == "Landstrasse 1, Triesen"


@pytest.mark.parametrize(
    ("stop", "words"),
    [
        ("<img src=x> qqq", "'<img src=x> qqq' is not in the map"),
        ("24.94,60.17", "other way round, latitude 60.17"),
        ("60.300000,24.940000", "limit is 1000 m. Move it nearer to a road of this map.$"),
    ],
)
def test_an_error_names_its_pin_and_no_option(live, page, stop, words):
    live.visit(**TRIP, via=["", stop])
    expect(live.alert).to_have_text(re.compile(f"^1 .*{words}"))
    expect(live.field("Stop 2")).to_have_attribute("aria-invalid", "true")
    expect(live.field("To")).to_have_attribute("aria-invalid", "false")
    assert page.locator("#directions li, .route-line, #problem img").count() == 0
    live.enter("Stop 2", "Bulevardi 12")
    live.assert_shows(ORIGIN, TARGET, via=["Bulevardi 12"])
    expect(live.alert).to_be_empty()


def test_the_servers_hint_follows_its_cause(live):
    live.visit(**TRIP, close="91,0")
    expect(live.alert.locator("p")).to_have_text(
        "close is '91,0', which is out of range. Give lat,lon."
    )


def test_a_stop_on_a_closed_road_is_the_one_marked(live, page):
    live.visit(**TRIP, via=["", "Bulevardi 12"], close="Fredrikinkatu")
    expect(live.alert).to_have_text(re.compile("^B .* closed"))
    assert page.locator("#viewer .faulty").all_inner_texts() == ["B"]


def test_a_failed_algorithm_is_not_replaced_by_another(live, liechtenstein, page):
    live.visit(
        *liechtenstein, **{"from": "Malbun", "to": "Ruggell"}, algorithm="beam", beside="alt"
    )
    expect(live.alert).to_have_text(
        f"{full_name('beam')} gave up before it found a route. Choose another algorithm."
    )
    assert page.locator(".panel h2").all_inner_texts() == [full_name("alt")]
    assert (live.status.inner_text(), page.locator("#directions li").count()) == ("", 0)


def test_leaving_an_edited_field_routes_again(example, page):
    example.field("To").fill("Annankatu 20")
    expect(page.locator(".match").last).to_be_empty()
    example.field("From").click()
    example.assert_shows(ORIGIN, "Annankatu 20")


def test_a_slow_look_up_leaves_a_half_typed_field_alone(example, page):
    held = hold(page, re.compile("api/(geocode|locate)"))
    example.field("From").fill("annanka")
    page.get_by_role("option", name="Annankatu, Helsinki").click()
    example.field("To").fill("Bulev")
    while len(held) < 2:
        page.wait_for_timeout(20)
    for route in held:
        route.continue_()
    example.assert_shows("Annankatu, Helsinki", TARGET)
    assert (example.trip["to"], example.field("To").input_value()) == (TARGET, "Bulev")


def test_late_suggestions_leave_the_chosen_one_alone(example, page):
    example.field("To").fill("annank")
    page.get_by_role("listbox").wait_for()
    held = hold(page, "**/api/suggest*")
    page.keyboard.type("a")
    while not held:
        page.wait_for_timeout(20)
    page.keyboard.press("ArrowDown")
    with page.expect_request_finished(lambda request: "suggest" in request.url):
        held[0].continue_()
    page.evaluate("() => new Promise((done) => setTimeout(done, 100))")  # Let the page read it.
    page.keyboard.press("Enter")
    expect(example.field("To")).to_have_value("Annankatu, Helsinki")


def test_new_directions_start_at_their_top(desktop, page):
    desktop.visit(**{"from": "Annankatu 15", "to": "Siltavuorenpenger"}, via=TARGET, profile="foot")
    page.locator("#directions li").last.scroll_into_view_if_needed()
    assert page.evaluate("report.scrollTop") > 0
    desktop.press("Reverse")
    assert page.evaluate("report.scrollTop") == 0


def test_the_directions_are_reached_without_crossing_the_map(example, page):
    if example.is_phone:
        example.press("Directions")
        expect(page.locator("#directions button").first).to_be_in_viewport(ratio=1)
    step = page.locator("#directions button").last
    step.click()
    expect(step).to_be_in_viewport()
    expect(page.locator("#viewer .pin:visible", has_text="B")).to_be_in_viewport()


def test_the_menu_is_dismissed_by_a_tap_its_button_or_escape(example, page):
    before = example.trip
    for dismiss in (
        lambda: example.tap(*example.pixel(0.9, 0.85)),
        page.get_by_role("button", name="Close popup").click,
        lambda: page.keyboard.press("Escape"),
    ):
        example.tap(*example.pixel(0.4, 0.55))
        expect(example.button("To here")).to_be_visible()
        dismiss()
        expect(example.button("To here")).to_have_count(0)
    assert example.trip == before


def test_a_menu_that_is_fading_takes_no_tap(example, page):
    before = example.trip
    example.tap(*example.pixel(0.4, 0.55))
    box = example.button("To here").bounding_box()
    page.clock.install(time=0)
    page.clock.pause_at(60)  # Then the menu is never taken away.
    page.keyboard.press("Escape")
    example.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert example.trip == before


def test_a_double_click_sets_one_end(live):
    live.visit(profile="car")
    live.tap(*live.pixel(0.5, 0.7), count=2)
    assert (live.pins, "to" in live.trip) == (["A"], False)


def test_a_hung_request_can_be_cancelled_and_else_times_out(example, page):
    page.clock.install()
    hold(page, "**/api/trace*")
    with page.expect_request("**/api/trace*"):
        example.button("Swap").click()
    page.clock.fast_forward(5_000)
    expect(example.status).to_contain_text("Still waiting")
    example.press("Cancel")
    expect(example.alert).to_contain_text("cancelled")

    with page.expect_request("**/api/trace*"):
        example.button("Try again").click()
    page.clock.fast_forward(61_000)
    expect(example.alert).to_contain_text("no answer in 60 seconds")
    assert page.locator(".route-line").count() == 0
    page.unroute("**/api/trace*")
    example.press("Try again")
    example.assert_shows(TARGET, ORIGIN)


@pytest.mark.parametrize("lost_during", ["start", "route", "roads"])
def test_the_page_goes_on_when_the_server_is_back(example, page, lost_during):
    page.route("**/api/*", lambda route: route.abort())
    if lost_during == "start":
        page.reload()
    elif lost_during == "route":
        example.button("Route").click()
    else:
        page.locator(".leaflet-container").press("Shift+ArrowLeft")
        page.get_by_role("button", name="Zoom out").click(click_count=3, delay=150)
    expect(example.alert).to_contain_text("The server does not answer")
    page.unroute("**/api/*")
    expect(example.alert).to_be_empty()
    example.assert_shows(ORIGIN, TARGET)
