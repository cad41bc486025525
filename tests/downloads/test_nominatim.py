import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from routing.errors import AddressNotFoundError, AmbiguousAddressError, ServiceError
from routing.io.downloads.nominatim import geocode
from routing.place import Place

BOUNDS = (47.0, 9.4, 47.3, 9.7)
HOUSE = {"house_number": "38", "road": "Städtle"}


def hit(lat=47.14, lon=9.52, **fields):
    return {"lat": str(lat), "lon": str(lon), "display_name": "38, Städtle, Vaduz", **fields}


def test_the_result_shows_what_was_matched(nominatim):
    nominatim.on("/search", [hit(address=HOUSE)])
    place = geocode("Städtle 38 & more #1", BOUNDS)
    assert place == Place(47.14, 9.52, "38, Städtle, Vaduz", "house", "Städtle")
    (request,) = nominatim.requests
    assert request.fields["q"] == "Städtle 38 & more #1"
    assert request.fields["viewbox"] == "9.4000000,47.0000000,9.7000000,47.3000000"
    assert request.headers["User-Agent"].startswith("osm-routing/")


@pytest.mark.parametrize(
    ("osm_type", "category", "kind", "address", "precision"),
    [
        ("node", "place", "house", HOUSE, "house"),
        ("way", "building", "yes", HOUSE, "house"),
        ("way", "place", "house", HOUSE, "interpolated"),
        ("way", "highway", "residential", {"road": "Städtle"}, "street"),
        ("node", "highway", "bus_stop", {"road": "Städtle"}, "place"),
        ("relation", "boundary", "administrative", {}, "place"),
    ],
)
def test_precision(nominatim, osm_type, category, kind, address, precision):
    nominatim.on("/search", [hit(osm_type=osm_type, category=category, type=kind, address=address)])
    assert geocode("Städtle 38", None).precision == precision


@pytest.mark.parametrize(
    ("bounds", "lat"),
    [(BOUNDS, 47.14), ((-17, 179, -16, -179), -16.8), ((0, 0, 1, 1), 40), (None, 40)],
)
def test_a_hit_within_the_bounds_is_preferred(nominatim, bounds, lat):
    nominatim.on("/search", [hit(40, -75), hit(-16.5, 100), hit(), hit(-16.8, -179.9)])
    assert geocode("Main Street", bounds).lat == lat


def test_hits_are_cached_in_our_folder(nominatim, downloads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert geocode("Testville", BOUNDS) == geocode(" Testville ", BOUNDS)
    assert len(nominatim.requests) == len(list(downloads.glob("nominatim/*.json"))) == 1
    assert not (tmp_path / "cache").exists()


def test_a_damaged_cache_entry_is_replaced(downloads):
    place = geocode("Testville", None)
    next(downloads.glob("nominatim/*.json")).write_text("[{}]")
    assert geocode("Testville", None) == place


def test_another_server_is_asked_afresh(nominatim, monkeypatch):
    geocode("Testville", None)
    nominatim.on("/other/search", [hit(1, 2)])
    monkeypatch.setenv("ROUTING_NOMINATIM_URL", f"{nominatim.url}/other/")
    assert geocode("Testville", None).lon == 2


def test_a_miss_is_not_cached(nominatim):
    nominatim.on("/search", [], [hit()])
    with pytest.raises(AddressNotFoundError, match="nothing for 'Städtle 38'"):
        geocode("Städtle 38", None)
    assert geocode("Städtle 38", None).lat == 47.14


@pytest.mark.parametrize(
    "body", [b"", b"<html>", {"error": "no"}, [{}], [1], [hit(lat="nan")], [hit(lon=200)]]
)
def test_a_malformed_reply_is_explained_and_not_cached(nominatim, downloads, body):
    nominatim.on("/search", body)
    with pytest.raises(ServiceError, match="other than search results"):
        geocode("Städtle 38", None)
    assert not list(downloads.rglob("*.json"))


def test_undecodable_bytes_in_the_text_can_be_sent(nominatim):
    geocode("St\udce4dtle", None)
    assert nominatim.requests[0].fields["q"] == "St?dtle"


def test_threads_take_turns_with_a_pause_before_each_request(nominatim, monkeypatch):
    events = []

    def pause(duration_s):
        events.append(duration_s)
        Event().wait(0.02)  # lets the other threads in, were they not kept out

    monkeypatch.setattr("routing.io.downloads.nominatim_search.sleep", pause)
    nominatim.on("/search", lambda: (events.append("request"), [hit()])[1])
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(geocode, ["a", "a", "b", "b", "c", "c"]))
    assert events == [1, "request"] * 3


def test_osmnx_is_not_used(monkeypatch):
    for name in ["osmnx", *(name for name in sys.modules if name.startswith("osmnx."))]:
        monkeypatch.setitem(sys.modules, name, None)  # importing it now fails
    assert geocode("Testville", None).label == "Testville, Testland"


def street(lat, label, town, importance=0.05):
    address = {"road": "Landstrasse", "town": town}
    return hit(lat, display_name=label, category="highway", address=address, importance=importance)


def test_equally_good_hits_in_two_towns_are_ambiguous(nominatim):
    hits = [street(47.14, "A", "Vaduz"), street(47.15, "B", "Vaduz"), street(47.2, "C", "Schaan")]
    nominatim.on("/search", hits)
    for _ in range(2):
        with pytest.raises(AmbiguousAddressError) as caught:
            geocode("Landstrasse", BOUNDS)
        assert [place.label for place in caught.value.candidates] == ["A", "C"]
    assert len(nominatim.requests) == 1


def test_hits_that_are_the_same_obscure_or_off_the_map_are_no_rivals(nominatim):
    others = [
        street(47.15, "B", "Vaduz", 0.4),
        street(47.2, "C", "Schaan"),
        street(50, "D", "", 0.4),
    ]
    nominatim.on("/search", [street(47.14, "A", "Vaduz", 0.4), *others])
    assert geocode("Landstrasse", BOUNDS).label == "A"
