import pytest

from routing.downloads.regions import find_region, parse_index
from routing.errors import InputError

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
    ("lodzkie", "Województwo łódzkie<br />(Łódź Voivodeship)", "europe"),
]
REGIONS = parse_index(
    {
        "features": [
            {"properties": {"id": id_, "name": name, "parent": parent, "urls": {"pbf": id_}}}
            for id_, name, parent in ENTRIES
        ]
    }
)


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
        ("Ireland", "Near matches: europe/ireland-and-northern-ireland."),
        ("Vaduz", "no region 'Vaduz'. Regions are"),
    ],
)
def test_a_miss_is_not_a_guess(name, advice):
    with pytest.raises(InputError) as caught:
        find_region(name, REGIONS)
    assert advice in str(caught.value)
