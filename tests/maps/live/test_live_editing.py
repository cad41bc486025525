"""Lists of stops, their order, undoing, half-given times, and repeating what failed."""

import pytest

import routing
from tests.support.sample_trip import ORIGIN, TARGET, TRIP

expect = pytest.importorskip("playwright.sync_api").expect

STOPS = ["Annankatu 20", "Fabianinkatu 15", "Bulevardi 12"]
ORDER_BUTTON = "Put in the best order"


def test_a_list_is_pasted_and_a_spreadsheet_dropped(desktop, page):
    desktop.visit(**TRIP)
    desktop.paste("To", "\r\n".join(STOPS) + "\r\n")
    desktop.assert_shows(ORIGIN, STOPS[-1], via=STOPS[:-1])

    desktop.drop("Monday.csv", b"Kunde;Strasse;Nr\nAnna;Bulevardi;12\nBo;Annankatu;20\n")
    desktop.assert_shows(STOPS[2], STOPS[0])
    expect(desktop.remarks).to_contain_text("not the columns 'Kunde'")
    desktop.press("Undo")
    assert desktop.stops == [ORIGIN, *STOPS]

    for count, refusal in ((22, "makes 25 stops"), (25, "more than 24 stops")):
        desktop.paste("From", "Kamppi 1\n" * count)
        expect(desktop.alert).to_contain_text(refusal)
        assert desktop.stops == [ORIGIN, *STOPS]


def test_a_double_click_removes_one_stop_which_can_be_had_back(live, page):
    live.visit(**TRIP, via=STOPS)
    box = live.button("Remove Stop 1").bounding_box()
    live.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, count=2)
    expect(page.locator("#undo")).to_contain_text(f"{STOPS[0]} is removed.")
    assert live.stops == [ORIGIN, *STOPS[1:], TARGET]
    live.press("Undo")
    assert live.stops == [ORIGIN, *STOPS, TARGET]
    expect(live.button("Undo")).to_have_count(0)

    # The button that slides under the last stop's is "Clear".
    live.button("Remove To").scroll_into_view_if_needed()
    box = live.button("Remove To").bounding_box()
    live.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, count=2)
    expect(page.locator("#undo")).to_contain_text(f"{TARGET} is removed.")
    assert live.stops == [ORIGIN, *STOPS]


def test_tab_takes_the_chosen_suggestion(desktop, page):
    desktop.visit(**TRIP)
    desktop.field("From").fill("annanka")
    page.get_by_role("option", name="Annankatu, Helsinki").wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    desktop.assert_shows("Annankatu, Helsinki", TARGET)
    expect(desktop.field("To")).to_be_focused()


def test_the_saving_of_an_order_is_that_of_the_route_shown(desktop):
    desktop.visit(**TRIP, via=STOPS, algorithm="greedy")
    desktop.press(ORDER_BUTTON)
    before_m, after_m = (
        round(routing.Router.sample().route(ORIGIN, TARGET, "greedy", **keywords).distance_m)
        for via in (STOPS, desktop.trip["via"])
        for keywords in [{"via": via, "turn_at_via": True}]
    )
    saved_m = before_m - after_m
    saving = f"{saved_m / 1000:.2f} km" if saved_m >= 1000 else f"{saved_m} m"
    expect(desktop.remarks).to_contain_text(f"\N{MINUS SIGN}{saving}. That order is for the best")


def test_the_best_route_is_among_the_alternatives_of_an_inexact_one(desktop, page):
    ends = "Annankatu 15", "Siltavuorenpenger"
    best = routing.Router.sample().route(*ends)
    assert routing.Router.sample().route(*ends, "greedy").cost > best.cost
    desktop.visit(**{"from": ends[0], "to": ends[1]}, algorithm="greedy", alternatives="true")
    page.locator("#choices label", has_text="Best:").click()
    desktop.assert_shows_route(best)


def test_ordering_says_what_it_makes_of_an_empty_end(desktop):
    stops = [ORIGIN, TARGET, *STOPS]
    desktop.visit(**{"from": ORIGIN}, via=stops[1:])
    desktop.press(ORDER_BUTTON)
    tour = routing.Router.sample().tour(stops, end="any")
    assert desktop.stops == [stops[position] for position in tour.order]
    expect(desktop.remarks).to_contain_text("B was empty")

    desktop.go_to(via=stops, to=ORIGIN)
    desktop.press(ORDER_BUTTON)
    expect(desktop.alert).to_contain_text("the start, which is empty")
    assert desktop.stops == ["", *stops, ORIGIN]


def test_a_date_without_a_time_is_asked_about(desktop, page):
    desktop.visit(**TRIP)
    desktop.open_more()
    page.get_by_label("Depart at").focus()
    page.keyboard.type("03012027")
    desktop.field("From").focus()
    refusal = "Give both a date and a time"
    expect(desktop.alert).to_contain_text(f"Depart at: {refusal}")
    desktop.press("Route")
    expect(desktop.alert).to_contain_text(f"Depart at: {refusal}")
    assert desktop.instructions == []
    desktop.press("Any time")
    desktop.assert_shows(ORIGIN, TARGET)

    desktop.go_to(**TRIP, arrive_by="2027-03-01")
    expect(desktop.alert).to_contain_text(f"Arrive by: {refusal}")


def test_a_file_that_cannot_be_read_is_no_fault_of_the_server(desktop, page, tmp_path):
    desktop.visit(**TRIP)
    # A real folder, unlike a File that a script makes, fails only once it is read.
    (tmp_path / "ride.gpx").mkdir()
    x, y = desktop.pixel(0.5, 0.5)
    data = {"items": [], "files": [str(tmp_path / "ride.gpx")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        desktop.devtools.send(
            "Input.dispatchDragEvent", {"type": kind, "x": x, "y": y, "data": data}
        )
    expect(desktop.alert).to_contain_text("ride.gpx cannot be read")
    desktop.assert_shows(ORIGIN, TARGET)


def test_trying_again_repeats_what_failed(desktop, page):
    desktop.visit(**TRIP, via=STOPS)
    page.route("**/api/tour*", lambda route: route.fulfill(status=502, body="Bad Gateway"), times=1)
    desktop.press(ORDER_BUTTON)
    expect(desktop.alert).to_contain_text("could not answer (502)")
    desktop.press("Try again")
    expect(desktop.remarks).to_contain_text("Now in the best order")
    expect(desktop.alert).to_be_empty()
