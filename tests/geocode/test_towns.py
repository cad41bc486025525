"""The offline list of the world's towns."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from routing.errors import AddressNotFoundError
from routing.geocode import towns
from routing.profiles.countries import countries, read_towns_json

CAPITALS = {"PT": (38.72, -9.14), "GB": (51.5, -0.12), "SG": (1.3, 103.85), "BR": (-15.8, -47.9)}


def test_countries_of_far_and_near_points():
    assert countries(*np.transpose(list(CAPITALS.values()))) == list(CAPITALS)
    assert countries([47.14, 47.167, 47.238], [9.521, 9.47, 9.598]) == ["LI", "CH", "AT"]
    assert countries([-16.8, -16.8], [179.99, -179.99]) == ["FJ", "FJ"]
    assert countries([], []) == []


def test_asking_together_is_asking_one_by_one():
    lats, lons = np.random.default_rng(0).uniform((46, 6), (49, 11), (30, 2)).T
    singly = [countries([lat], [lon])[0] for lat, lon in zip(lats, lons, strict=True)]
    assert countries(lats, lons) == singly


def test_every_further_name_belongs_to_something_in_the_list():
    known = tomllib.loads(Path(towns.__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    listed = json.loads(read_towns_json())
    for table, field in (("towns", "city"), ("states", "state")):
        named = {(country, name) for country, names in known[table].items() for name in names}
        assert named - {(town["country_code"], town.get(field)) for town in listed} == set()


def test_the_package_that_holds_the_list_is_not_imported():
    script = (
        "import sys, routing.geocode.towns; from routing.profiles.countries import countries; "
        "countries([0], [0]); print(*sys.modules)"
    )
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True).split()
    assert {"reverse_geocode", "scipy"}.isdisjoint(loaded)


@pytest.fixture(scope="module")
def portland(new_sketch):
    """Streets in the middle of Portland and of Beaverton, on a map that names no town."""
    sketch = new_sketch(lat=45.52, lon=-122.68)
    sketch.street("Southwest Broadway", 0, {12: 100})
    sketch.road("Main Street", (0, 300), (100, 300))
    sketch.road("Main Street", (-9700, -3700), (-9600, -3700))
    return sketch, sketch.geocoder()


@pytest.mark.parametrize(
    "text",
    [
        "SW Broadway, Portland",
        "12 SW Broadway, Portland, OR 97205, USA",
        "SW Broadway Portland Oregon",
    ],
)
def test_a_town_that_the_map_lacks_is_confirmed(portland, text):
    place = portland[1].geocode(text)
    assert (place.street, place.notices) == ("Southwest Broadway", ())


@pytest.mark.parametrize(
    "where",
    ["Seattle, WA", "Seattle", "Portland, ME", "Beaverton", "Lisboa", "Lilliput, Texas", "Canada"],
)
def test_a_town_that_lies_elsewhere_is_refused(portland, where):
    with pytest.raises(AddressNotFoundError, match="lies elsewhere"):
        portland[1].geocode(f"12 SW Broadway, {where}")


@pytest.mark.parametrize(("text", "line"), [("Lilliput", "Lilliput"), ("Paris, Portland", "Paris")])
def test_what_may_be_a_district_is_passed_over(portland, text, line):
    (notice,) = portland[1].geocode(f"SW Broadway, {text}").notices
    assert notice.startswith(f"'{line}' was passed over")


def test_a_town_chooses_between_streets(portland):
    sketch, geocoder = portland
    assert sketch.xy(geocoder.geocode("Main St, Beaverton")) == (-9650, -3700)


def test_a_state_that_is_named_like_its_capital(new_sketch):
    sketch = new_sketch(lat=-23.55, lon=-46.63)
    sketch.road("Rua Augusta", (0, 0), (100, 0))
    geocoder = sketch.geocoder()
    assert geocoder.geocode("Rua Augusta, Bela Vista, São Paulo, Brasil").label == "Rua Augusta"
    with pytest.raises(AddressNotFoundError, match="lies elsewhere"):
        geocoder.geocode("Rua Augusta, Campinas, São Paulo, Brasil")


def test_a_mapped_town_is_not_its_namesake_in_another_state(new_sketch):
    sketch = new_sketch(lat=40.26, lon=-76.88)
    sketch.street("Market Street", 0, {12: 100}, "Harrisburg")
    geocoder = sketch.geocoder()
    assert geocoder.geocode("12 Market St, Harrisburg, PA, USA").precision == "house"
    with pytest.raises(AddressNotFoundError, match="lies elsewhere"):
        geocoder.geocode("12 Market St, Harrisburg, IL")


@pytest.mark.parametrize("region", ["Australia", "UK", "日本", "Texas", "TX", "PA, Canada"])
def test_a_mapped_town_is_not_in_a_far_country_or_state(new_sketch, region):
    sketch = new_sketch(lat=40.26, lon=-76.88)
    sketch.street("Market Street", 0, {12: 100}, "Harrisburg")
    with pytest.raises(AddressNotFoundError, match="lies elsewhere"):
        sketch.geocoder().geocode(f"12 Market St, Harrisburg, {region}")


@pytest.mark.parametrize(
    ("lat", "lon", "town", "region"),
    [(45.46, 9.19, "Milano", "MI, Italia"), (18.45, -66.07, "San Juan", "PR, USA")],
)
def test_a_province_or_a_mother_country_is_accepted(new_sketch, lat, lon, town, region):
    sketch = new_sketch(lat=lat, lon=lon)
    sketch.street("Via Roma", 0, {12: 100}, town)
    assert sketch.geocoder().geocode(f"Via Roma 12, {town}, {region}").precision == "house"


def test_a_far_country_after_an_unlisted_village_is_named(new_sketch):
    sketch = new_sketch(lat=40.26, lon=-76.88)
    sketch.street("Market Street", 0, {12: 100}, "Tinyhollow")
    (notice,) = sketch.geocoder().geocode("12 Market St, Tinyhollow, Spain").notices
    assert notice.endswith("does not seem to lie in 'Spain'.")
