"""The page of `routing serve`, in Chromium, against the real server."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

import routing

expect = pytest.importorskip("playwright.sync_api").expect

ORIGIN, TARGET = "Unioninkatu 34", "Fredrikinkatu 32"
COORDINATES = re.compile(r"-?\d+\.\d{6},-?\d+\.\d{6}")


@pytest.fixture
def visit(serve, screen, page):
    """Open the page with a trip in its URL, on the sample unless the server's options are given."""

    def open_page(*options, **trip):
        page.emulate_media(reduced_motion="reduce")  # searches then show their end at once
        page.goto(f"{serve(*options).url}/#{urlencode(trip, doseq=True)}")
        settle(page)

    yield open_page
    assert page.outside_requests == []


@pytest.fixture
def example(visit):
    visit(**{"from": ORIGIN, "to": TARGET})


def settle(page):
    page.wait_for_selector("#viewer[aria-busy=false]")


def trip_in_url(page):
    fragment = parse_qs(page.evaluate("location.hash")[1:])  # page.url lags behind
    return {key: values if key == "beside" else values[0] for key, values in fragment.items()}


def field(page, name):
    return page.get_by_role("combobox", name=name, exact=True)


def assert_shows(page, origin, target, profile="car"):
    settle(page)
    route = routing.Router.sample(profile).route(origin, target, "astar")
    shown = [text.split("\n")[0] for text in page.locator("#directions li").all_inner_texts()]
    assert shown == [step.instruction for step in route.steps]
    metres = route.distance_m
    distance = f"{metres:.0f} m" if metres < 999.5 else f"{metres / 1000:.2f} km"
    assert page.get_by_role("status").inner_text().startswith(distance)


def test_the_first_visit_plays_an_example(serve, screen, page):
    page.goto(serve().url)
    page.get_by_role("button", name="Pause").wait_for()
    assert_shows(page, trip_in_url(page)["from"], trip_in_url(page)["to"])
    assert page.outside_requests == []


def test_typing_with_suggestions_by_keyboard_alone(visit, page):
    visit(profile="car")
    page.keyboard.press("Tab")
    page.keyboard.type("unionink")
    page.get_by_role("option", name="Unioninkatu, Helsinki").wait_for()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Type the destination, or click on the map.")
    assert page.locator("#viewer .pin").all_inner_texts() == ["A"]

    page.keyboard.press("Tab")
    page.keyboard.type(TARGET)
    page.keyboard.press("Enter")
    assert_shows(page, "Unioninkatu, Helsinki", TARGET)
    assert page.get_by_role("listbox").count() == 0


def test_a_suggestion_is_clicked_or_dismissed(example, page):
    field(page, "To").fill("annank")
    page.get_by_role("listbox").wait_for()
    page.keyboard.press("Escape")
    assert page.get_by_role("listbox").count() == 0
    field(page, "To").fill("annanka")
    page.get_by_role("option", name="Annankatu, Helsinki").click()
    page.wait_for_url(re.compile("to=Annankatu"))
    assert_shows(page, ORIGIN, "Annankatu, Helsinki")


def test_clicking_sets_the_ends_and_dragging_moves_one(visit, page):
    visit(profile="car")
    for x, y in ((750, 620), (930, 480)):
        page.mouse.click(x, y)
        settle(page)
    clicked = trip_in_url(page)
    assert_shows(page, clicked["from"], clicked["to"])

    page.locator("#viewer .pin", has_text="B").hover()
    page.mouse.down()
    page.mouse.move(900, 580, steps=4)
    page.mouse.up()
    dragged = trip_in_url(page)
    assert COORDINATES.fullmatch(dragged["to"])
    assert (dragged["from"] == clicked["from"], dragged["to"] == clicked["to"]) == (True, False)
    assert_shows(page, dragged["from"], dragged["to"])


def test_a_click_on_a_whole_trip_asks_which_end_to_move(example, page):
    page.mouse.click(800, 300)
    page.get_by_role("button", name="From here").click()
    assert COORDINATES.fullmatch(trip_in_url(page)["from"])
    assert_shows(page, trip_in_url(page)["from"], TARGET)


def test_switching_algorithm_and_profile(example, screen, page):
    for algorithm in ("dijkstra", "ch"):
        field(page, "Algorithm").select_option(algorithm)
        settle(page)
        settled = routing.Router.sample().route(ORIGIN, TARGET, algorithm).stats.settled
        assert screen.headings()[0].startswith(f"{algorithm} {settled:,} settled")
    with page.expect_response(re.compile("api/roads.profile=foot")):
        field(page, "Profile").select_option("foot")
    assert_shows(page, ORIGIN, TARGET, "foot")


def test_side_by_side(example, page):
    page.get_by_text("Side by side with").click()
    for name in ("dijkstra", "greedy"):
        page.get_by_role("checkbox", name=name).check()
    settle(page)
    assert page.locator("h2").all_inner_texts() == ["astar", "dijkstra", "greedy"]
    assert page.locator("#viewer .pin").count() == 6
    assert "% time" in page.locator("header").last.inner_text()
    page.get_by_role("checkbox", name="dijkstra").uncheck()
    settle(page)
    assert page.locator("h2").all_inner_texts() == ["astar", "greedy"]


def test_the_url_restores_the_trip_and_back_undoes_a_change(visit, page):
    trip = {"from": ORIGIN, "to": TARGET, "profile": "foot", "algorithm": "alt", "beside": ["bfs"]}
    visit(**trip)
    assert page.locator("h2").all_inner_texts() == ["alt", "bfs"]
    page.get_by_role("button", name="Swap").click()
    assert trip_in_url(page) == trip | {"from": TARGET, "to": ORIGIN}
    page.go_back()
    expect(field(page, "From")).to_have_value(ORIGIN)
    page.get_by_role("button", name="Clear").click()
    settle(page)
    assert page.locator("#directions li, #viewer .pin, .route-line").count() == 0


def test_unknown_choices_in_the_url_give_way_to_the_defaults(visit, page):
    visit(**{"from": ORIGIN, "to": TARGET, "profile": "boat", "algorithm": "<b>", "beside": "x"})
    assert_shows(page, ORIGIN, TARGET)


@pytest.mark.parametrize(
    ("target", "words"),
    [("<img src=x> qqq", "'<img src=x> qqq' is not in the map"), ("24.94,60.17", "[Ss]wap")],
)
def test_errors_are_plain_words(example, page, target, words):
    field(page, "To").fill(target)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(words))
    assert page.locator("#directions li, .route-line, #problem img").count() == 0
    field(page, "To").fill(TARGET)
    page.keyboard.press("Enter")
    assert_shows(page, ORIGIN, TARGET)
    assert page.get_by_role("alert").count() == 0


def test_a_server_that_has_stopped(example, page):
    page.route("**/api/*", lambda route: route.abort())
    page.get_by_role("button", name="Swap").click()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


def test_an_ambiguous_address_offers_its_candidates(visit, shared, page):
    options = "--osm", shared / "data/liechtenstein.osm.pbf"
    visit(*options, **{"from": "Städtle 38, Vaduz", "to": "Landstrasse 1"})
    page.get_by_role("alert").get_by_role("button", name="Landstrasse 1, Triesen").click()
    expect(page.locator("#directions li").last).to_contain_text("Arrive at Landstrasse 1")
    assert trip_in_url(page)["to"] == "Landstrasse 1, Triesen"


def test_a_network_across_longitude_180_loads_the_roads_in_view(visit, build_town, page):
    town = build_town(west_deg=179.9965)
    with page.expect_request(re.compile("api/roads.profile")) as roads:
        visit("--osm", town.path, profile="car")
    box = {key: value for key, [value] in parse_qs(urlsplit(roads.value.url).query).items()}
    assert 179.98 < float(box["west"]) < 180 < float(box["east"]) < 180.02
    for x in (650, 950):
        page.mouse.click(x, 400)
        settle(page)
    assert trip_in_url(page)["to"].split(",")[1].startswith("-179.99")
    assert page.locator(".route-line").bounding_box()["width"] == pytest.approx(300, abs=60)


def test_at_phone_width(visit, screen, page):
    page.set_viewport_size({"width": 375, "height": 700})
    visit(**{"from": ORIGIN, "to": TARGET, "beside": ["dijkstra", "alt", "ch"]})
    assert not screen.overflows_sideways()
    assert all(panel.bounding_box()["width"] > 170 for panel in page.locator(".panel").all())
    page.locator("#directions button").last.click()
    expect(page.locator("#viewer .pin", has_text="B").first).to_be_in_viewport()
