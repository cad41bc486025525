"""Stops, alternatives, closures, times, trucks, reachable areas, GPX traces and downloads."""

import json
import re

import pytest

import routing
from routing.io.gpx import MAX_UPLOAD_BYTES
from routing.server import limits
from tests.support.sample_trip import ORIGIN, TARGET, TRIP

expect = pytest.importorskip("playwright.sync_api").expect

STOPS = ["Annankatu 20", "Fabianinkatu 15", "Bulevardi 12"]
STRAIGHT, ROUND = re.compile("^1.11 km"), re.compile("^1.57 km")


def test_stops_are_added_moved_and_removed(example, page):
    for stop in STOPS[:2]:
        example.press("Add stop")
        page.keyboard.type(stop)
        page.keyboard.press("Enter")
        example.settle()
    example.assert_shows(ORIGIN, TARGET, via=STOPS[:2])
    assert example.pins == ["A", "1", "2", "B"]

    example.button("Move Stop 2 up").press("Enter")
    example.assert_shows(ORIGIN, TARGET, via=STOPS[1::-1])
    expect(example.button("Move Stop 1 up")).to_be_focused()
    example.press("Move Stop 2 down")
    example.press("Remove From")
    example.assert_shows(STOPS[1], STOPS[0], via=[TARGET])
    page.reload()
    example.assert_shows(STOPS[1], STOPS[0], via=[TARGET])


def test_a_blank_stop_is_left_out_and_takes_the_next_click(live):
    live.visit(**TRIP, via=["", STOPS[0]])
    live.assert_shows(ORIGIN, TARGET, via=STOPS[:1])
    assert live.pins == ["A", "1", "B"]
    live.tap(*live.pixel_on("route-line", 0.3))
    live.assert_shows(ORIGIN, TARGET, via=live.trip["via"])
    assert live.pins == ["A", "1", "2", "B"]


def test_the_best_order_with_fixed_ends_and_on_a_round_trip(live, page):
    live.visit(**TRIP, via=["Kaivokatu 1", *STOPS[1:]])
    live.field("Stop 1").fill(STOPS[0])
    page.keyboard.press("Escape")
    live.button("Put in the best order").click()
    router, stops = routing.Router.sample(), [ORIGIN, *STOPS, TARGET]
    tour = router.tour(stops, end="last")
    before = router.route(ORIGIN, TARGET, via=STOPS, turn_at_via=True)
    saved_s = round(before.duration_s) - round(tour.duration_s)
    saving = f"Now in the best order: \N{MINUS SIGN}{saved_s // 60} min {saved_s % 60} s"
    expect(live.remarks).to_contain_text(saving)
    stops = [stops[at] for at in tour.order]
    assert live.trip["via"] == stops[1:-1] != STOPS
    live.press("Put in the best order")
    expect(live.remarks).to_contain_text("already in the best order")

    live.open_more()
    page.get_by_label("Round trip").check()
    live.press("Put in the best order")
    stops = [stops[at] for at in router.tour(stops).order]
    live.assert_shows(ORIGIN, ORIGIN, via=stops[1:])
    assert live.pins == ["A", "1", "2", "3", "4"]
    expect(page.locator("#directions button").last).to_have_attribute("data-stop", "A")


def test_no_more_stops_can_be_added_than_a_round_trip_may_have(live):
    live.visit(**TRIP, via=[STOPS[0]] * (limits.MAX_STOPS - 3), round="true")
    expect(live.button("Add stop")).to_be_disabled()
    expect(live.status).to_contain_text("km")


def test_an_alternative_is_chosen_in_the_list_or_on_the_map(example, page):
    best, other = routing.Router.sample().alternatives(ORIGIN, TARGET)
    example.open_more()
    page.get_by_label("Alternatives").check()
    choices = page.get_by_role("radiogroup", name="Routes").get_by_role("radio")
    choices.first.press("ArrowDown")
    example.assert_shows_route(other)
    expect(choices.last).to_be_focused()
    more_s = round(other.duration_s) - round(best.duration_s)
    expect(page.locator("#choices label").last).to_contain_text(f"+{more_s} s")
    page.reload()
    example.assert_shows_route(other)
    saved = json.loads(example.download("GeoJSON")[1])
    assert saved["features"][0]["properties"]["cost"] == pytest.approx(other.cost)

    example.tap(*example.pixel_on("other-route", 0.2))
    example.assert_shows_route(best)


def test_a_street_is_closed_by_name_and_the_detour_is_priced(example, page):
    example.open_more()
    page.get_by_label("Street to close").fill("Pohjoisesplanadi")
    page.keyboard.press("Enter")
    example.assert_shows(ORIGIN, TARGET, close="Pohjoisesplanadi")
    router = routing.Router.sample()
    usual, detour = (
        router.route(ORIGIN, TARGET, close=street) for street in (None, "Pohjoisesplanadi")
    )
    more_m = round(detour.distance_m) - round(usual.distance_m)
    expect(example.remarks).to_have_text(re.compile(rf"Detour: \+.*, \+{more_m} m"))
    assert page.locator(".unclosed-route").count() == 1
    example.press("Reopen Pohjoisesplanadi")
    example.assert_shows(ORIGIN, TARGET)
    assert page.locator(".unclosed-route").count() == 0


@pytest.mark.parametrize("way", ["menu", "button"])
def test_a_road_is_closed_on_the_map_and_reopened_there(example, page, way):
    if way == "button":
        example.open_more()
        example.press("Close a road")
    example.tap(*example.pixel_on("route-line", 0.35))
    if way == "menu":
        example.press("Close this road")
    expect(page.locator("#closures")).to_contain_text("Pohjoisesplanadi")
    expect(example.remarks).to_contain_text("Detour: +")
    page.locator(".barrier").click()
    example.assert_shows(ORIGIN, TARGET)


def test_an_area_is_drawn_and_closed(example, page):
    example.open_more()
    example.press("Close an area")
    x, y = example.pixel_on("route-line", 0.35)
    for corner in ((x - 30, y - 20), (x + 30, y - 20), (x, y + 30)):
        expect(example.button("Finish")).to_be_disabled()
        example.tap(*corner)
    example.press("Finish")
    assert [area.count(";") for area in example.trip["close"]] == [2]
    page.reload()
    expect(example.remarks).to_contain_text("Detour: +")
    assert page.locator(".closed-area").count() == 1

    example.open_more()
    example.press("Close an area")
    example.tap(*example.pixel(0.5, 0.2))
    page.keyboard.press("Escape")
    expect(example.button("Finish")).to_be_hidden()
    assert page.locator(".closed-area").count() == 1


def test_a_closure_that_is_no_road_or_not_in_the_way(live):
    live.visit(**TRIP, close=["<b>Nowhere", "Annankatu"])
    expect(live.alert).to_contain_text("is called '<b>Nowhere'")
    live.press("Remove this closure")
    expect(live.remarks).to_contain_text("No detour")


def test_a_departure_time(live, low_town, page):
    live.visit(*low_town, **{"from": "0,0", "to": "0,0.01"})
    live.open_more()
    for time, distance in (("08:00", ROUND), ("12:00", STRAIGHT)):
        page.get_by_label("Depart at").fill(f"2027-03-01T{time}")
        expect(live.remarks).to_contain_text(f"Departs Mon {time}, arrives Mon {time[:-1]}")
        expect(live.status).to_have_text(distance)
    assert live.trip["depart_at"] == "2027-03-01T12:00"
    assert page.locator("#trip i, #report i").count() == 0
    live.press("Any time")
    assert "depart_at" not in live.trip


def test_a_time_of_arrival_takes_the_place_of_the_departure(live, low_town, page):
    live.visit(*low_town, **{"from": "0,0", "to": "0,0.01"}, depart_at="2027-03-01T08:00")
    page.get_by_label("Arrive by").fill("2027-03-01T12:00")
    expect(live.remarks).to_contain_text("Departs Mon 11:5")
    expect(live.status).to_have_text(STRAIGHT)
    expect(page.get_by_label("Depart at")).to_have_value("")
    assert (live.trip["arrive_by"], live.trip.get("depart_at")) == ("2027-03-01T12:00", None)
    live.press("No deadline")
    assert "arrive_by" not in live.trip


def test_a_truck_has_a_size_whose_fields_count_as_one(live, low_town, page):
    live.visit(*low_town, **{"from": "0,0", "to": "0,0.01"}, depart_at="2027-03-01T12:00")
    expect(page.get_by_label("Height, m")).to_be_hidden()
    live.field("Profile").select_option("truck")
    expect(live.status).to_have_text(ROUND)
    page.get_by_label("Height, m").fill("3.2")
    page.get_by_label("Weight, t").fill("18")
    assert "height_m" not in live.trip
    page.get_by_label("Weight, t").blur()
    expect(live.status).to_have_text(STRAIGHT)
    assert (live.trip["height_m"], live.trip["weight_t"]) == ("3.2", "18")

    page.get_by_label("Height, m").fill("32")
    page.keyboard.press("Enter")
    expect(live.alert).to_contain_text(re.compile("Height, m: .* 10"))
    live.field("Profile").select_option("car")
    expect(live.status).to_have_text(STRAIGHT)


def test_a_reachable_area(example, page):
    example.open_more()
    page.get_by_label("Reachable area").check()
    page.get_by_label("Minutes").fill("1,2")
    page.keyboard.press("Enter")
    example.field("Direction").select_option("to")
    reach = routing.Router.sample().isochrone(ORIGIN, [1, 2], direction="to")
    areas_km2, notices = reach.polygons.area_km2, "".join(reach.notices)
    for _ in range(2):
        expect(example.status).to_have_text(f"{areas_km2[1]:.3g} km² in 2 min")
        expect(example.remarks).to_have_text(f"{areas_km2[0]:.3g} km² in 1 min{notices}")
        assert example.pins == ["B"]
        page.reload()
    name, text = example.download("GeoJSON")
    assert (name, len(json.loads(text)["features"])) == ("isochrone.geojson", 2)
    page.get_by_label("A route").check()
    example.assert_shows(ORIGIN, TARGET)


def test_a_route_is_downloaded_and_its_file_dropped_to_be_matched(example, page, tmp_path):
    name, gpx = example.download("GPX")
    assert name == "route.gpx"
    astray = gpx.replace("</trkseg>", '<trkpt lat="60.2" lon="24.9"/></trkseg>')
    example.drop("<i>ride.gpx", astray.encode())
    (tmp_path / "ride.gpx").write_text(astray, encoding="utf-8")
    example.assert_shows_route(routing.Router.sample().match(tmp_path / "ride.gpx").routes[0])
    count = gpx.count("<trkpt")
    expect(example.remarks).to_contain_text(
        f"<i>ride.gpx: {count} of {count + 1} fixes are matched"
    )
    expect(page.locator(".legend")).to_contain_text("Fix that is not matched")
    name, matched = example.download("GPX")
    assert (name, matched.count("<trk>")) == ("match.gpx", 1)
    page.reload()
    expect(example.status).to_contain_text("Choose a GPX file")


def test_a_chosen_file_that_is_no_gpx_or_too_large(live, page):
    live.visit(mode="match")
    for content, words in (
        (b"lat,lon", "a.gpx is no GPX file."),
        (b"<gpx>\n<trk><trks", "a.gpx is cut off at line 2."),
        (bytes(MAX_UPLOAD_BYTES + 1), "a.gpx is over the limit of 5 MB."),
    ):
        with page.expect_file_chooser() as choosing:
            live.button("Choose a GPX file").press("Enter")
        choosing.value.set_files({"name": "a.gpx", "mimeType": "text/plain", "buffer": content})
        expect(live.alert).to_contain_text(words)


@pytest.mark.parametrize(
    ("name", "count", "refusal"),
    [("via", limits.MAX_STOPS - 2, "24 stops"), ("close", limits.MAX_CLOSURES + 1, "20 closures")],
)
def test_a_url_past_the_limits_is_refused_before_any_look_up(live, page, name, count, refusal):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    live.visit(**TRIP, **{name: [f"Street {number}" for number in range(count)]})
    expect(live.alert).to_have_text(f"A trip may have {refusal}.")
    assert not [url for url in asked if "Street" in url]
