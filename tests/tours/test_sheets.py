"""The drivers' sheets and the dispatcher's summary, as files and on paper."""

import re
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest

from routing import Break, InputError, Node, Router, Vehicle
from routing.languages import language_codes
from tests.support.drawings import Drawing

LINE = Drawing("a 1  2  3  4  5 b", {"ab": ""})
MARKUP = "<img src=x onerror=window.hit=1>{{ 7 * 7 }}{0}"


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    """An order with a wait, a break, a load that is too great, and seven stops left out."""
    places = [LINE[mark] for mark in "2345555555"]
    stops = pd.DataFrame(places, columns=["lat", "lon"]).assign(
        name=[MARKUP, *(f"Shop {number}" for number in range(1, 10))],
        window=["10:00-10:10", "after 11:00", *[None] * 8],
        phone=["0423 12", MARKUP, *[None] * 8],
        kg=1.5,
    )
    van = Vehicle(LINE["1"], capacity={"kg": 2}, breaks=[Break(30, "10:30", "10:30")])
    return LINE.router(tmp_path_factory.mktemp("line")).tour(
        stops, vehicles=[van] * 3, order=[[0, 1], [], [2]], service_minutes=5,
        depart_at="2027-03-01 08:00",
    )  # fmt: skip


def words(path):
    body = Path(path).read_text("utf-8").partition("<body>")[2]
    return " ".join(re.sub("<[^>]*>", " ", body).split())


@pytest.mark.slow
def test_each_driver_has_a_sheet_and_a_gpx_file(tour, tmp_path):
    folder = tmp_path / "sheets"
    folder.mkdir()
    for name in ("vehicle-2.html", "vehicle-2.gpx", "mine.txt"):
        (folder / name).write_text("from before")
    written = tour.save_sheets(folder, units="imperial")
    names = {f"vehicle-{number}.{suffix}" for number in (1, 3) for suffix in ("html", "gpx")}
    assert {path.name for path in written} == {"summary.html", *names}
    assert set(folder.iterdir()) == {*written, folder / "mine.txt"}

    sheet = words(folder / "vehicle-1.html")
    for expected in (
        "Vehicle 1 Monday, March 1, 2027",
        "The load is 3 kg, and the capacity is 2 kg.",
        "phone: 0423 12 kg: 1.5 10:00–10:10 10:10 10:15 1.5 kg Break 10:30 11:00 2 Shop 1",
        " mi ",
    ):
        assert expected in sheet
    assert "Directions" not in sheet
    summary = words(folder / "summary.html")
    assert "served 3 Stops that are left out 7" in summary
    assert all(f"Shop {number} " in summary for number in range(3, 10))
    points = ElementTree.parse(folder / "vehicle-3.gpx").getroot().findall("{*}wpt")
    assert [point[0].text[:9] for point in points][1] == "1: Shop 2"


@pytest.mark.slow
@pytest.mark.parametrize("language", language_codes()[1:])
def test_sheets_have_no_english(tour, tmp_path, language):
    for path in tour.save_sheets(tmp_path, language=language, directions=True)[:2]:
        text = words(path)
        assert not re.search(r"\b(the|is|and|Vehicle|Arrive|Break|Monday|Columns)\b", text)


def test_paper_keeps_markup_as_text_and_needs_nothing_else(tour, tmp_path, page):
    for path in tour.save_sheets(tmp_path, directions=True)[1::-1]:
        page.goto(path.as_uri())
        assert page.evaluate("window.hit") is None
        assert len(re.findall(rb"/Type /Page\b", page.pdf())) <= 2
        if path.name == "vehicle-1.html":
            assert page.locator(".visits").inner_text().count(MARKUP) == 2
            assert page.locator("img").evaluate("(image) => image.naturalWidth") > 500
            assert page.locator(".steps li").count() == len(tour.rounds[0].route.steps)
    assert page.locator(".timeline rect.break").count() == 1
    assert not page.outside_requests


def test_the_map_has_the_working_time_and_every_stop_that_is_left_out(tour):
    page = tour.map().get_root().render()
    whole_minutes = round(tour.rounds[0].working_s / 60)  # The sheets show no seconds.
    assert f'"duration_s": {60.0 * whole_minutes}' in page
    assert all(f"Shop {number} is left out." in page for number in range(3, 10))


def test_a_graph_without_coordinates_has_no_sheets(tmp_path):
    tour = Router.from_networkx(nx.cycle_graph(3)).tour([Node(0), Node(1)])
    with pytest.raises(InputError, match="coordinates"):
        tour.save_sheets(tmp_path / "sheets")
    assert not (tmp_path / "sheets").exists()


@pytest.mark.slow
def test_the_command_writes_sheets(run):
    Path("stops.csv").write_text("Straße;Nr;Telefon\nUnioninkatu;34;\nAnnankatu;20;012\n", "utf-8")
    assert run("tour", "stops.csv", "--sheets", "out", "--language", "de").code == 0
    assert "1 Annankatu 20 Telefon: 012" in words("out/vehicle-1.html")
    assert "--sheets" in run("tour", "stops.csv", "--directions").refusal
    assert "no folder" in run("tour", "stops.csv", "--sheets", "out/summary.html").refusal
