"""A trip from A to B: typing, clicking, algorithms and the URL."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

import routing
from routing.maps.algorithms import full_name
from tests.support.sample_trip import ORIGIN, TARGET, TRIP

expect = pytest.importorskip("playwright.sync_api").expect

COORDINATES = re.compile(r"-?\d+\.\d{6},-?\d+\.\d{6}")


def titles(page):
    return page.locator(".panel h2").all_inner_texts()


def test_the_first_visit_plays_an_example_under_a_short_form(serve, live, page):
    page.emulate_media(reduced_motion="no-preference")
    page.goto(serve().url)
    page.get_by_role("button", name="Pause").first.wait_for()
    live.assert_shows(ORIGIN, TARGET)
    assert page.locator("#trip :is(input, select, button):visible").count() == 8
    expect(page.locator(".leaflet-container")).to_be_in_viewport(ratio=0.4)


def test_typing_with_suggestions_by_keyboard_alone(live, page):
    live.visit(profile="car")
    page.keyboard.press("Tab")
    page.keyboard.insert_text("unionink")  # A pause in typing would bring an earlier list.
    page.get_by_role("option", name="Unioninkatu, Helsinki").wait_for()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("listbox").get_by_role("option", selected=True)).to_have_count(1)
    page.keyboard.press("Enter")
    expect(live.status).to_have_text("Type the destination, or click on the map.")
    assert live.pins == ["A"]

    page.keyboard.press("Tab")
    page.keyboard.type(TARGET)
    page.keyboard.press("Enter")
    live.assert_shows("Unioninkatu, Helsinki", TARGET)
    assert page.get_by_role("listbox").count() == 0


def test_a_suggestion_is_clicked_or_dismissed(example, page):
    example.field("To").fill("annank")
    page.get_by_role("listbox").wait_for()
    page.keyboard.press("Escape")
    assert page.get_by_role("listbox").count() == 0
    example.field("To").fill("annanka")
    page.get_by_role("option", name="Annankatu, Helsinki").click()
    example.assert_shows(ORIGIN, "Annankatu, Helsinki")


def test_clicking_sets_the_ends_and_dragging_moves_one(live, page):
    live.visit(profile="car")
    live.tap(*live.pixel(0.45, 0.8))
    live.tap(*live.pixel(0.6, 0.6))
    clicked = live.trip
    live.assert_shows(clicked["from"], clicked["to"])

    end = live.pixel(0.6, 0.75)
    pin = page.locator("#viewer .pin", has_text="B").bounding_box()
    live.drag((pin["x"] + 15, pin["y"] + 15), end)
    expect(live.field("To")).not_to_have_value(clicked["to"])
    dragged = live.trip
    assert COORDINATES.fullmatch(dragged["to"])
    assert dragged["from"] == clicked["from"]
    live.assert_shows(dragged["from"], dragged["to"])


def test_a_click_on_a_whole_trip_asks_which_end_to_move(example):
    example.tap(*example.pixel_on("route-line"))
    example.press("From here")
    assert COORDINATES.fullmatch(example.trip["from"])
    example.assert_shows(example.trip["from"], TARGET)


def test_enter_on_the_map_stands_for_a_click(example, page):
    page.locator(".leaflet-container").focus()
    page.keyboard.press("Enter")
    expect(example.button("From here")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert COORDINATES.fullmatch(example.trip["via"][0])
    expect(page.locator(".leaflet-container")).to_be_focused()


def test_switching_algorithm_and_profile(example, screen, page):
    for algorithm in ("dijkstra", "ch"):
        example.field("Algorithm").select_option(algorithm)
        example.settle()
        settled = routing.Router.sample().route(ORIGIN, TARGET, algorithm).stats.settled
        assert titles(page) == [full_name(algorithm)]
        assert f"{settled:,} settled" in screen.headings()[0]
    with page.expect_response(re.compile("api/roads.profile=foot")):
        example.field("Profile").select_option("foot")
    example.assert_shows(ORIGIN, TARGET, "foot")


def test_side_by_side(example, page):
    page.get_by_text("Side by side with").click()
    names = [full_name(name) for name in ("astar", "dijkstra", "greedy")]
    for name in names[1:]:
        page.get_by_role("checkbox", name=name, exact=True).check()
    example.settle()
    assert titles(page) == names
    assert example.pins == ["A", "B"] * 3
    assert all(panel.bounding_box()["width"] > 170 for panel in page.locator(".panel").all())
    page.get_by_role("checkbox", name=names[1], exact=True).uncheck()
    example.settle()
    assert titles(page) == names[::2]


def test_the_url_restores_the_trip_and_back_undoes_a_change(live, page):
    trip = TRIP | {"profile": "foot", "algorithm": "alt", "beside": ["bfs"]}
    live.visit(**trip)
    assert titles(page) == [full_name("alt"), full_name("bfs")]
    live.press("Swap")
    assert live.trip == trip | {"from": TARGET, "to": ORIGIN}
    page.go_back()
    expect(live.field("From")).to_have_value(ORIGIN)
    live.press("Clear")
    assert page.locator("#directions li, #viewer .pin, .route-line").count() == 0


def test_unknown_choices_in_the_url_give_way_to_the_defaults(live):
    live.visit(**TRIP, profile="boat", algorithm="<b>", beside="x", mode="y", choice="length")
    live.assert_shows(ORIGIN, TARGET)


def test_the_page_follows_the_system_theme(example, page):
    for scheme, surface in (("dark", "rgb(22, 28, 40)"), ("light", "rgb(255, 255, 255)")):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", surface)
        expect(example.field("From")).to_have_css("background-color", surface)
    assert example.pins == ["A", "B"]


def test_a_network_across_longitude_180_loads_the_roads_in_view(live, build_town, page):
    town = build_town(west_deg=179.9965)
    with page.expect_request(re.compile("api/roads.profile")) as roads:
        live.visit("--osm", town.path, profile="car")
    box = {key: value for key, [value] in parse_qs(urlsplit(roads.value.url).query).items()}
    assert 179.98 < float(box["west"]) < 180 < float(box["east"]) < 180.02
    for across in (0.3, 0.7):
        live.tap(*live.pixel(across, 0.5))
    assert live.trip["to"].split(",")[1].startswith("-179.99")
    width_px = live.pixel(0.7, 0)[0] - live.pixel(0.3, 0)[0]
    assert page.locator(".route-line").bounding_box()["width"] == pytest.approx(width_px, rel=0.3)
    for pin in page.locator("#viewer .pin").all():
        expect(pin).to_be_in_viewport()


def test_paper_has_the_stops_every_step_and_the_map_but_no_controls(example, page):
    page.emulate_media(color_scheme="dark")
    steps = page.locator("#directions li:visible")
    shown_on_screen = steps.count()

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert steps.count() == len(routing.Router.sample().route(ORIGIN, TARGET).steps)
    assert page.locator("#report").evaluate("(box) => box.scrollHeight <= box.offsetHeight + 1")
    assert [field.input_value() for field in page.locator("input:visible").all()] == [
        ORIGIN,
        TARGET,
    ]
    assert page.locator(":not(.directions li) > button:visible, select:visible").count() == 0
    frame, line = (page.locator(name).bounding_box() for name in (".panel-map", ".route-line"))
    for start, size in (("x", "width"), ("y", "height")):
        assert 0 < line[start] - frame[start] < frame[size] - line[size]
    assert example.pins == ["A", "B"]

    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert steps.count() == shown_on_screen
    expect(example.button("Route")).to_be_visible()


def test_hub_labels_and_the_other_directions_can_be_chosen(live, page):
    beside = ["astar-2way", "alt-1way", "astar-ch"]
    live.visit(**{"from": ORIGIN, "to": TARGET}, algorithm="hub", beside=beside)
    assert titles(page) == ["Hub labels", "Two-way A*", "One-way ALT", "A* with a hierarchy"]
    assert page.locator(".panel .meeting-icon").count() == 1
    one_way = routing.Router.sample().route(ORIGIN, TARGET, "alt", both_ways=False)
    expect(page.locator(".panel .lead").nth(2)).to_have_text(f"{one_way.stats.settled} settled")
