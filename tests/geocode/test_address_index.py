"""How the things in an OSM file become places."""

import subprocess
import sys
from pathlib import Path

import pytest

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError
from routing.geocode.geocoder import Geocoder
from routing.geocode.indexing import build_index
from routing.storage.artifacts import Artifact

ROOT = Path(__file__).parents[2]


def test_buildings_and_multipolygons(sketch):
    sketch.box(0, 0, 20, 40, building="yes", addr_street="Elm Road", addr_housenumber=1)
    outline = [("way", sketch.box(100, 0, 120, 20), "outer")]
    sketch.relation(outline, type="multipolygon", addr_street="Elm Road", addr_housenumber=3)
    geocoder = sketch.geocoder()
    assert sketch.xy(geocoder.geocode("1 Elm Road")) == (10, 20)
    assert sketch.xy(geocoder.geocode("3 Elm Road")) == pytest.approx((110, 10), abs=3)


def test_a_house_with_two_numbers(sketch):
    sketch.house(0, 0, "Vodičkova", "704/36", addr_streetnumber=36)
    geocoder = sketch.geocoder()
    assert {geocoder.geocode(f"Vodickova {n}").precision for n in ("704/36", 36)} == {"house"}


def test_houses_without_a_street_tag(sketch):
    sketch.node(0, 0, addr_place="Oberau", addr_housenumber=7)
    sketch.node(9000, 0, addr_city="Unterau", addr_housenumber=7)
    member = ("node", sketch.node(500, 0, addr_housenumber=9), "house")
    sketch.relation([member], type="associatedStreet", name="Rue Haute")
    geocoder = sketch.geocoder()
    assert sketch.xy(geocoder.geocode("Oberau 7")) == (0, 0)
    assert sketch.xy(geocoder.geocode("Unterau 7")) == (9000, 0)
    assert sketch.xy(geocoder.geocode("9 rue Haute")) == (500, 0)
    assert geocoder.geocode("Oberau 8").precision == "place"


@pytest.mark.parametrize(
    ("scheme", "first", "last", "wanted", "xy"),
    [
        ("even", 2, 10, 8, (100, 50)),
        ("all", 5, 1, 4, (50, 0)),
        ("alphabetic", 7, "7d", "7a", (50, 0)),
    ],
)
def test_interpolation_follows_its_line(sketch, scheme, first, last, wanted, xy):
    start, end = sketch.house(0, 0, "Elm Road", first), sketch.house(100, 100, "Elm Road", last)
    sketch.way(start, (100, 0), end, addr_interpolation=scheme)
    place = sketch.geocoder().geocode(f"{wanted} Elm Road")
    assert (sketch.xy(place), place.precision) == (xy, "interpolated")


def test_an_address_mapped_several_times_is_one_place(sketch):
    sketch.box(0, 0, 40, 40, addr_street="Elm Road", addr_housenumber="1a")
    sketch.house(0, 20, "Elm Rd", "1 A", "Ashby", shop="bakery", name="Crumbs")
    sketch.house(90, 20, "Elm Road", "1A", "Ashby")
    assert sketch.xy(sketch.geocoder().geocode("1a Elm Road")) == (20, 20)


def test_twins_in_one_town_get_labels_that_tell_them_apart(sketch):
    for x, tags in [(0, {"addr_postcode": "1000"}), (4000, {"addr_suburb": "Docks"}), (8000, {})]:
        sketch.house(x, 0, "Elm Road", 1, "Ashby", **tags)
    geocoder = sketch.geocoder()
    with pytest.raises(AmbiguousAddressError) as caught:
        geocoder.geocode("1 Elm Road, Ashby")
    assert {p.label: sketch.xy(geocoder.geocode(p.label)) for p in caught.value.candidates} == {
        "1 Elm Road, 1000 Ashby": (0, 0),
        "1 Elm Road, Docks, Ashby": (4000, 0),
        "1 Elm Road, Ashby @0.00000,0.07195": (8000, 0),
    }


def test_namesakes_in_one_district_are_told_apart_by_a_nearby_street(sketch):
    for x, neighbour in [(0, "Rua do Sol"), (4000, "Rua da Lua")]:
        sketch.road("Rua da Igreja", (x, 0), (x + 100, 0))
        sketch.road("Travessa da Igreja", (x, 20), (x + 100, 20))
        sketch.road(neighbour, (x, 90), (x + 100, 90))
    geocoder = sketch.geocoder()
    with pytest.raises(AmbiguousAddressError) as caught:
        geocoder.geocode("Rua da Igreja")
    assert {p.label: sketch.xy(geocoder.geocode(p.label)) for p in caught.value.candidates} == {
        "Rua da Igreja (near Rua do Sol)": (50, 0),
        "Rua da Igreja (near Rua da Lua)": (4050, 0),
    }
    assert sketch.xy(geocoder.geocode("r. da igreja near rua da lua")) == (4050, 0)


@pytest.mark.parametrize(
    ("full", "texts"),
    [
        ("12 Main Street, Springfield, PA 17011", ["12 Main St", "12 Main Street, Springfield"]),
        ("Suite 4, 12 N Main St, Springfield", ["12 North Main Street, Springfield"]),
        ("Hauptstraße 12a, 9490 Vaduz", ["Hauptstr. 12 a, Vaduz", "Hauptstraße 12a 9490"]),
        ("Hauptstraße 12 9490 Vaduz", ["12 Hauptstraße, Vaduz"]),
        ("Rua 25 de Março, 1200 - Centro, São Paulo - SP", ["Rua 25 de Março 1200, São Paulo"]),
        ("Москва, ул. Тверская, д. 7", ["Тверская улица 7"]),
        ("東京都千代田区丸の内一丁目9番1号", ["千代田区丸の内1-9-1"]),
        ("100台北市中正區重慶南路一段122號", ["台北市重慶南路1段122號"]),
        ("서울특별시 강남구 테헤란로7길 22", ["강남구 테헤란로7길 22"]),
        ("Opposite the Clock Tower, Main Bazaar", []),
    ],
)
def test_an_address_that_is_mapped_as_one_text(sketch, full, texts):
    sketch.node(30, 40, addr_full=full)
    sketch.node(900, 0, addr_full="14 Other Road")
    geocoder = sketch.geocoder()
    assert sketch.xy(geocoder.geocode(full)) == (30, 40)
    for place in map(geocoder.geocode, texts):
        assert (sketch.xy(place), place.precision) == ((30, 40), "house")


def test_a_postcode_alone_is_the_middle_of_its_addresses(sketch):
    for y, street in [(0, "Elm Road"), (300, "Oak Road"), (600, "Ash Road")]:
        sketch.street(street, y, {1: 100, 3: 200}, "Ashby", addr_postcode="LE65 1AH")
    sketch.house(90_000, 0, "Stray Road", 1, addr_postcode="LE65 1AH")
    geocoder = sketch.geocoder()
    for text in ("LE65 1AH", "le651ah", "LE65", "LE65 1AH, UK"):
        place = geocoder.geocode(text)
        assert (sketch.xy(place)[1], place.label, place.precision) == (300, "LE65 1AH", "place")
    with pytest.raises(AddressNotFoundError):
        geocoder.geocode("LE65 9ZZ")


def test_a_postcode_that_two_countries_use_is_ambiguous(sketch):
    for x in (0, 90_000):
        sketch.house(x, 0, "Dorfweg", 1, addr_postcode=6800)
    geocoder = sketch.geocoder()
    with pytest.raises(AmbiguousAddressError) as caught:
        geocoder.geocode("6800")
    positions = {sketch.xy(geocoder.geocode(place.label)) for place in caught.value.candidates}
    assert positions == {(0, 0), (90_000, 0)}


def test_road_numbers(sketch):
    sketch.way((0, 0), (100, 0), highway="primary", ref="US 26;OR 8", name="Canyon Road")
    sketch.way((100, 0), (150, 0), (220, 0), highway="primary", ref="US 26", name="Clay Street")
    sketch.way((220, 0), (320, 0), highway="primary", ref="US 26")
    sketch.way((150, 0), (150, 100), highway="secondary", ref="CR 12")
    sketch.way((0, 500), (100, 500), highway="motorway", ref="I 5")
    sketch.way((0, 900), (100, 900), highway="secondary", ref="101")
    sketch.way((0, 950), (100, 950), highway="path", ref="T 3")
    sketch.house(20, 10, "Canyon Road", 7)
    geocoder = sketch.geocoder()
    expected = {
        "US-26": ("US 26", (160, 0)),
        "Hwy 26": ("US 26", (160, 0)),
        "State Route 8": ("OR 8", (50, 0)),
        "I-5": ("I 5", (50, 500)),
        "Interstate 5": ("I 5", (50, 500)),
        "Highway 101": ("Route 101", (50, 900)),
        "7 US Highway 26": ("7 Canyon Road", (20, 10)),
        "US 26 & County Road 12": ("Clay Street & CR 12", (150, 0)),
    }
    places = {text: geocoder.geocode(text) for text in expected}
    assert {text: (place.label, sketch.xy(place)) for text, place in places.items()} == expected
    for text in ("T 3", "I-6"):
        with pytest.raises(AddressNotFoundError):
            geocoder.geocode(text)


def test_a_house_number_is_not_the_numeral_that_names_a_district(sketch):
    sketch.house(0, 0, "Elm Road", 1, "Ashby", addr_suburb="V")
    assert "left out" in sketch.geocoder().geocode("Elm Road 5 Ashby").notices[0]


def test_accents_tell_names_apart_when_typed(sketch):
    sketch.house(0, 0, "Ring", 1, "Münster")
    sketch.house(30_000, 0, "Ring", 1, "Munster")
    geocoder = sketch.geocoder()
    assert sketch.xy(geocoder.geocode("Ring 1, Münster")) == (0, 0)
    assert sketch.xy(geocoder.geocode("Ring 1, Munster")) == (30_000, 0)


def test_a_real_name_is_never_taken_for_a_typo(sketch):
    sketch.house(0, 0, "Marienstraße", 1, "Ashby")
    sketch.house(30_000, 0, "Mareinstraße", 1, "Bexley")
    with pytest.raises(AddressNotFoundError):
        sketch.geocoder().geocode("Mareinstraße 1, Ashby")


def test_the_town_comes_from_tags_then_boundary_then_settlement(sketch):
    sketch.boundary("Bounded", 8, -500, -500, 2000, 500)
    sketch.node(2200, 0, place="village", name="Near")
    sketch.node(9000, 0, place="town", name="Far")
    sketch.house(0, 0, "A Road", 1, "Tagged")
    for x, street in [(1900, "B Road"), (2500, "C Road"), (7000, "D Road")]:
        sketch.house(x, 0, street, 1)
    geocoder = sketch.geocoder()
    towns = [geocoder.geocode(f"1 {letter} Road").label.split(", ")[1] for letter in "ABCD"]
    assert towns == ["Tagged", "Bounded", "Near", "Far"]
    assert sketch.xy(geocoder.geocode("1 A Road, Bounded")) == (0, 0)
    with pytest.raises(AddressNotFoundError):
        geocoder.geocode("1 C Road, Far")


def test_a_boundary_that_the_extract_cuts_claims_no_other_town(sketch):
    sketch.house(0, 0, "Elm Road", 1, "Ashby")
    members = [("way", sketch.way((500, 0), (500, 900)), "outer"), ("way", 999, "outer")]
    sketch.relation(members, type="boundary", boundary="administrative", admin_level=8, name="Bex")
    with pytest.raises(AddressNotFoundError):
        sketch.geocoder().geocode("1 Elm Road, Bex")


def test_a_street_result_lies_on_the_street(sketch):
    sketch.road("Horseshoe Lane", (0, 0), (0, 400), (100, 400), (100, 0))
    x, y = sketch.xy(sketch.geocoder().geocode("Horseshoe Lane"))
    assert x in (0, 100) or y == 400


def test_other_names_belong_to_one_street_only(sketch):
    for x, town, swedish in [(0, "Espoo", "Kyrkogatan"), (30_000, "Lahti", None)]:
        sketch.road("Kirkkokatu", (x, 0), (x + 100, 0), name_sv=swedish)
        sketch.house(x, 10, "Kirkkokatu", 1, town)
    assert sketch.geocoder().geocode("Kyrkogatan 1").label == "Kirkkokatu 1, Espoo"


def test_streets_meet_at_a_roundabout_but_not_on_a_bridge(sketch):
    sketch.way((0, 0), (20, 20), (40, 0), highway="primary", junction="roundabout")
    sketch.way((40, 0), (20, -20), (0, 0), highway="primary", junction="roundabout")
    sketch.road("Elm Road", (-200, 0), (0, 0))
    sketch.road("Oak Road", (20, -20), (20, -200))
    sketch.road("High Road", (-100, -100), (-100, 100), bridge="yes")
    geocoder = sketch.geocoder()
    assert sketch.xy(geocoder.geocode("Elm Road & Oak Road")) in [(0, 0), (20, -20)]
    with pytest.raises(AddressNotFoundError, match="no streets of those names meet"):
        geocoder.geocode("Elm Road & High Road")


def test_longitude_180(new_sketch):
    sketch = new_sketch(lon=180)
    sketch.node(300, 0, place="village", name="Waiyevo")
    sketch.road("Date Line Road", (-50, 0), (70, 0))
    sketch.box(-30, 10, 10, 30, addr_street="Date Line Road", addr_housenumber=1)
    sketch.house(70, 20, "Date Line Road", 5)
    geocoder = sketch.geocoder()
    places = [geocoder.geocode(f"{number} Date Line Road, Waiyevo") for number in ("", 1, 3)]
    assert [sketch.xy(place) for place in places] == [(10, 0), (-10, 20), (30, 20)]
    assert all(abs(place.lon) <= 180 for place in places)


def test_nodes_that_the_file_lacks(sketch):
    sketch.road("Elm Road", (0, 0), (100, 0), 998)
    sketch.road("Lost Road", 998, 999)
    geocoder = sketch.geocoder()
    assert sketch.xy(geocoder.geocode("Elm Road")) == (50, 0)
    assert geocoder.suggest("Lost") == []


@pytest.mark.parametrize("has_a_road", [False, True])
def test_an_extract_without_names(sketch, has_a_road):
    if has_a_road:
        sketch.way((0, 0), (100, 0), highway="residential")
    geocoder = sketch.geocoder()
    assert geocoder.suggest("Elm") == []
    with pytest.raises(AddressNotFoundError, match="no names"):
        geocoder.geocode("1 Elmwood Road")


def test_a_later_layout_is_refused():
    with pytest.raises(InputError, match="Upgrade"):
        Geocoder(Artifact(99, {}, {}))


def test_the_sample_in_finnish_and_swedish():
    geocoder = Geocoder(build_index(ROOT / "data" / "Helsinki.osm.pbf"))
    place = geocoder.geocode("Mannerheimvägen 3, Helsingfors")
    assert (place.label, place.street) == ("Mannerheimintie 3, Helsinki", "Mannerheimintie")
    assert (place.lat, place.lon) == pytest.approx((60.1693, 24.9408), abs=3e-4)


def test_a_whole_country(shared):
    geocoder = Geocoder(build_index((shared / "data" / "liechtenstein.osm.pbf").resolve()))
    place = geocoder.geocode("staedtle 38 vaduz")
    assert (place.lat, place.lon) == pytest.approx((47.1386, 9.5221), abs=3e-4)
    with pytest.raises(AmbiguousAddressError) as caught:
        geocoder.geocode("Landstrasse 5")
    labels = [place.label for place in caught.value.candidates]
    assert labels == ["Landstrasse 5, Schaan", "Landstrasse 5, Vaduz"]


def test_looking_up_needs_none_of_the_heavy_libraries():
    script = "import sys, routing.geocode.geocoder; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert {"pandas", "pyarrow", "scipy", "shapely", "osmium", "numba"}.isdisjoint(loaded)
