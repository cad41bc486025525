"""What is said where a match departs from the text, and that it reaches the user."""

import json

import pytest

import routing
from routing.errors import AddressNotFoundError, AmbiguousAddressError


@pytest.fixture(scope="module")
def village(new_sketch):
    sketch = new_sketch()
    sketch.street("Hagstrasse", 0, {1: 100, 5: 200, 8: 300}, "Eschen", addr_postcode=9492)
    sketch.street("Hegastrasse", 300, {8: 300, 77: 500}, "Eschen", addr_postcode=9492)
    sketch.road("Querweg", (0, 0), (0, 300))
    return sketch, sketch.geocoder()


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("hagstr. 5, 9492 eschen", []),
        ("Hagstrasse 5, Top 2", []),
        ("Hagstrasse 99", ["99 is not in the map data, so it was left out"]),
        ("Hagstrasse 3", ["the position of Hagstrasse 3, Eschen is estimated"]),
        ("Hagstrasse 5/2", ["5/2 was taken to mean Hagstrasse 5, Eschen"]),
        ("Hagstarsse 99", ["'Hagstarsse' was corrected", "left out"]),
        ("Hagstrasse 5, Escehn", ["'Escehn' was corrected to find Hagstrasse 5, Eschen"]),
        ("Hagstrasse 5, 9999 Eschen", ["the postcode 9492, not 9999"]),
        ("Müller & Co. AG, Hagstrasse 5, Eschen", ["'Müller & Co. AG' was passed over"]),
        ("Hagstrasse 5, Tel. 234 56 78", ["'Tel. 234 56 78' was passed over"]),
    ],
)
def test_notices(village, text, phrases):
    notices = village[1].geocode(text).notices
    assert len(notices) == len(phrases)
    assert all(phrase in notice for phrase, notice in zip(phrases, notices, strict=True))


@pytest.mark.parametrize(("number", "street"), [(77, "Hegastrasse"), (5, "Hagstrasse")])
def test_the_house_number_decides_between_corrections(village, number, street):
    assert village[1].geocode(f"Hgastrasse {number}").label == f"{street} {number}, Eschen"


@pytest.mark.parametrize("text", ["Hgastrasse", "Hgastrasse 3", "Hgastrasse 8", "Hgastrasse 99"])
def test_corrections_that_no_house_number_decides_are_ambiguous(village, text):
    with pytest.raises(AmbiguousAddressError) as caught:
        village[1].geocode(text)
    assert [place.street for place in caught.value.candidates] == ["Hagstrasse", "Hegastrasse"]


def test_a_house_number_alone_makes_no_correction(village):
    with pytest.raises(AddressNotFoundError):
        village[1].geocode("Hugastrasse 77")


def test_results_pass_notices_on(village):
    router = routing.Router.from_file(village[0].path)
    sure, unsure = "Hagstrasse 5", "Hegastrasse 999"
    (notice,) = router.geocode(unsure).notices
    assert router.route(sure, unsure).notices == [notice]
    assert router.route(sure, unsure).to_dict()["notices"] == [notice]
    assert router.isochrone(unsure, minutes=[1]).notices == [notice]
    pairs = router.route_many([sure, sure], [sure, unsure])
    for frame in (pairs, router.matrix([sure], [sure, unsure]).to_frame()):
        assert frame[["status", "reason", "moved"]].to_numpy().tolist() == [
            ["ok", "", False],
            ["ok", notice, False],
        ]


def test_the_terminal_shows_notices(village, run):
    result = run("geocode", "Hegastrasse 999", "--osm", village[0].path, "--json")
    (notice,) = json.loads(result.out)["notices"]
    assert notice in result.err
