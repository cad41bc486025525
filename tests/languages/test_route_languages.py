"""A route's directions in another language: in Python, in files and on the command line."""

import json
import pickle
from xml.etree import ElementTree

import pytest

from routing import InputError, Router
from routing.support.columns import display_width
from tests.support.sample_trip import ORIGIN, TARGET


@pytest.fixture(scope="module")
def route():
    return Router.sample().route(ORIGIN, TARGET)


def test_directions_are_english_and_metric_by_default(route):
    directions = route.directions()
    assert directions == [step.instruction for step in route.steps]
    assert directions.distances[0] == f"{route.steps[0].distance_m:.0f} m"
    assert directions.distances[-1] == directions.durations[-1] == ""


def test_every_form_of_a_route_has_the_same_sentences(route):
    german = route.directions(language="de")
    assert german[1] == (
        "Biegen Sie rechts auf „Pohjoisesplanadi“ ab. Folgen Sie dann „Lönnrotinkatu“"
    )
    assert [step["instruction"] for step in route.to_dict(language="de")["steps"]] == german
    assert route.to_frame(language="de")["instruction"].tolist() == german
    assert pickle.loads(pickle.dumps(route)).directions("de") == german
    assert route.steps[1].instruction == (
        "Turn right onto Pohjoisesplanadi, then continue on Lönnrotinkatu"
    )


def test_miles_change_the_text_and_leave_the_numbers(route):
    first, second, *_ = route.steps
    assert route.directions(units="imperial").distances[:2] == [
        f"{first.distance_m / 0.3048:.0f} ft",
        f"{second.distance_m / 1609.344:.2f} mi",
    ]
    assert route.to_dict(units="imperial") == route.to_dict()


def test_the_columns_line_up_in_korean(route):
    *rows, _ = str(route.directions("ko")).splitlines()
    assert len({display_width(row) for row in rows}) == 1
    assert display_width("1분 A") == 5


def test_a_file_has_the_directions_if_a_language_is_named(route, tmp_path):
    route.save(tmp_path / "plain.gpx")
    assert ElementTree.parse(tmp_path / "plain.gpx").find("{*}rte") is None

    french = route.directions("fr", "imperial")
    route.save(tmp_path / "route.gpx", language="fr", units="imperial")
    gpx = ElementTree.parse(tmp_path / "route.gpx").getroot()
    assert [child.tag.partition("}")[2] for child in gpx] == [
        "metadata",
        "wpt",
        "wpt",
        "rte",
        "trk",
    ]
    points = gpx.findall("{*}rte/{*}rtept")
    assert [point.findtext("{*}name") for point in points] == french
    assert [point.findtext("{*}desc", "") for point in points] == french.distances

    route.save(tmp_path / "route.geojson", language="fr", units="imperial")
    (feature,) = json.loads((tmp_path / "route.geojson").read_text("utf-8"))["features"]
    assert feature["properties"]["directions"] == str(french)


def test_an_unknown_language_writes_no_file(route, tmp_path):
    with pytest.raises(InputError, match="Give one of en, de"):
        route.save(tmp_path / "route.gpx", language="sw")
    assert not list(tmp_path.iterdir())


def test_a_saved_page_is_translated_also_without_scripts(route):
    page = route.map(language="de", units="imperial").get_root().render()
    plain = page[page.index("<noscript>") : page.index("</noscript>")]
    assert all(sentence in plain for sentence in route.directions("de"))
    assert "Mit dem Auto" in plain
    assert f"Wegbeschreibung ({route.distance_m / 1609.344:.2f} mi)".replace(".", ",") in plain
