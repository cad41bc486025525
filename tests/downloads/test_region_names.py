import pytest

from routing.errors import InputError
from routing.io.downloads.regions import find_region, parse_index

ENTRIES = [
    ("europe", "Europe", None),
    ("north-america", "North America", None),
    ("us", "United States of America", "north-america"),
    ("us/georgia", "us/georgia", "north-america"),
    ("us/new-york", "New York", "us"),
    ("georgia", "Georgia", "europe"),
    ("germany", "Germany", "europe"),
    ("baden-wuerttemberg", "Baden-Württemberg", "germany"),
    ("dach", "Germany, Austria, Switzerland", "europe"),
    ("liechtenstein", "Liechtenstein", "europe"),
    ("ireland-and-northern-ireland", "Ireland and Northern Ireland", "europe"),
    ("britain-and-ireland", "Britain and Ireland", "europe"),
    ("iceland", "Iceland", "europe"),
    ("united-kingdom", "United Kingdom", "europe"),
    ("wales", "Wales", "united-kingdom"),
    ("canada", "Canada", "north-america"),
    ("us/texas", "Texas", "us"),
    ("us/california", "California", "us"),
    ("malaysia-singapore-brunei", "Malaysia, Singapore, and Brunei", None),
    ("lodzkie", "Województwo łódzkie<br />(Łódź Voivodeship)", "europe"),
]
CODES = {
    "germany": {"iso3166-1:alpha2": ["DE"]},
    "canada": {"iso3166-1:alpha2": ["CA"]},
    "us/texas": {"iso3166-2": ["US-TX"]},
    "us/california": {"iso3166-2": ["US-CA"]},
}
PROPERTIES = [
    {"id": id_, "name": name, "parent": parent, "urls": {"pbf": id_}, **CODES.get(id_, {})}
    for id_, name, parent in ENTRIES
]
REGIONS = parse_index({"features": [{"properties": properties} for properties in PROPERTIES]})


@pytest.mark.parametrize(
    ("name", "expected_id"),
    [
        ("LIECHTENSTEIN", "liechtenstein"),
        ("europe", "europe"),
        ("Baden-Württemberg", "baden-wuerttemberg"),
        ("baden wurttemberg", "baden-wuerttemberg"),
        ("baden-wuerttemberg", "baden-wuerttemberg"),
        ("europe/germany/baden-wuerttemberg", "baden-wuerttemberg"),
        ("Baden-Württemberg, Germany", "baden-wuerttemberg"),
        ("new york", "us/new-york"),
        ("us/georgia", "us/georgia"),
        ("Georgia, US", "us/georgia"),
        ("Germany, Austria, Switzerland", "dach"),
        ("Germany", "germany"),
        ("Ireland", "ireland-and-northern-ireland"),
        ("Northern Ireland", "ireland-and-northern-ireland"),
        ("Singapore", "malaysia-singapore-brunei"),
        ("UK", "united-kingdom"),
        ("Wales, UK", "wales"),
        ("USA", "us"),
        ("United States", "us"),
        ("Texas, United States", "us/texas"),
        ("Texas, USA, North America", "us/texas"),
        ("Georgia USA", "us/georgia"),
        ("Georgia, Europe", "georgia"),
        ("north-america/texas", "us/texas"),
        ("DE", "germany"),
        ("US-TX", "us/texas"),
        ("TX", "us/texas"),
        ("CA", "canada"),
        ("CA, US", "us/california"),
        ("wojewodztwo lodzkie", "lodzkie"),
        ("Lodz Voivodeship", "lodzkie"),
    ],
)
def test_spellings(name, expected_id):
    assert find_region(name, REGIONS).id == expected_id


@pytest.mark.parametrize("name", ["Georgia", "georgia"])
def test_an_ambiguous_name_lists_the_choices(name):
    with pytest.raises(InputError, match=r"from: europe/georgia, north-america/us/georgia\.$"):
        find_region(name, REGIONS)


def test_every_path_can_be_typed_back():
    assert [find_region(region.path, REGIONS) for region in REGIONS] == REGIONS


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Lichtenstein", "Near matches: europe/liechtenstein."),
        ("York", "Near matches: north-america/us/new-york."),
        ("Texas, Germany", "no region 'Texas, Germany'"),
        ("Vaduz", "no region 'Vaduz'. Regions are"),
    ],
)
def test_a_miss_is_not_a_guess(name, advice):
    with pytest.raises(InputError) as caught:
        find_region(name, REGIONS)
    assert advice in str(caught.value)
