"""`routing tour`, and the files that it writes."""

import json
from datetime import time
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

DEPART = "--depart-at", "2027-03-01 08:00"
MARKUP = "=`${window.hit=1}`<img src=x onerror=window.hit=1>{{ 7 * 7 }}\\"


@pytest.fixture
def stops(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ("Customer", "Address", "Service minutes", "Earliest", "Latest", "Boxes"),
        ("Depot", "Unioninkatu 34"),
        ("Florist", "Annankatu 20", 10, time(9), time(10), 2),
        (MARKUP, "Fredrikinkatu 32", "2,5", None, "8:30", 3),
        ("Lost", "Nowhere Lane 1", 5, None, None, 1),
        (MARKUP, "Bulevardi 12", 5, None, None, 99),
    ]:
        book.active.append(row)
    book.active["A4"].data_type = book.active["A6"].data_type = "s"
    book.save(tmp_path / "stops.xlsx")
    return "stops.xlsx", *DEPART, "--demand", "Boxes"


def test_a_workbook_comes_back_in_order_with_its_columns_and_times(run, stops):
    done = run("tour", *stops, "--capacity", 10, "--output", "out.xlsx")
    assert "2 served, 2 left out" in done.err
    header, *cells = openpyxl.load_workbook("out.xlsx", data_only=True).active.values
    column = dict(zip(header, zip(*cells, strict=True), strict=True))
    assert column["Customer"] == ("Depot", MARKUP, "Florist", "Depot", "Lost", MARKUP)
    assert column["status"] == ("ok",) * 4 + ("address_not_found", "not_served")
    assert column["departure"][2] == "2027-03-01 09:10:00"
    assert column["departure_s"][1] - column["arrival_s"][1] == pytest.approx(150)


def test_gpx_has_a_track_for_each_vehicle_and_numbered_waypoints(run, stops):
    done = run("tour", *stops, "--capacity", 3, "--vehicles", 2, "--gpx", "out.gpx", "--json")
    assert sorted(vehicle_round["load"] for vehicle_round in json.loads(done.out)["rounds"]) == [
        2,
        3,
    ]
    root = ElementTree.parse("out.gpx").getroot()
    assert [child.tag[-3:] for child in root[1:]] == ["wpt"] * 6 + ["trk"] * 2
    assert root[1][0].text.startswith("1-0: Depot, Unioninkatu 34")
    assert "Lost is left out." in root.findtext("{*}metadata/{*}desc")


def test_the_map_numbers_the_stops_and_keeps_names_as_text(run, stops, page):
    assert run("tour", *stops, "--capacity", 10, "--map", "out.html").code == 0
    page.goto(Path("out.html").resolve().as_uri())
    assert sorted(page.locator(".pin").all_inner_texts()) == ["1", "2", "A", "B"]
    page.locator("path[stroke='#c00000']").dispatch_event("mouseover")
    assert MARKUP in page.locator(".leaflet-tooltip").inner_text()
    assert page.evaluate("window.hit") is None
    assert not page.outside_requests


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--latest", "Until"), "none of the columns"),
        (("--demand", "Address"), "'Unioninkatu 34' in row 1"),
        (("--output", "stops.xlsx"), "stops.xlsx"),
        (("--gpx", "out.kml"), ".gpx"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(run, stops, words, cause):
    assert cause in run("tour", *stops, "--map", "out.html", *words).refusal
    assert not Path("out.html").exists()


def test_a_tour_that_leads_nowhere_has_no_answer(run, stops):
    done = run("tour", *stops, "--capacity", 0.5)
    assert done.code == 1
    assert done.out.count("not_served") == 3
