"""Whatever is typed or mapped, only a RoutingError may escape."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.errors import RoutingError
from routing.geocode.coordinates import parse_coordinates
from routing.geocode.parsing.typos import is_likely_typo

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def mixtures(fragments):
    """Meaningful fragments with some noise among them, which reach deeper than noise alone."""
    fragment = st.sampled_from(fragments.split("|"))
    parts = st.one_of(fragment, fragment, fragment, st.text(st.characters(), max_size=3))
    return st.builds(str.join, st.sampled_from(["", " "]), st.lists(parts, max_size=9))


ADDRESSES = mixtures(
    "Hauptstraße|Altdorf|N|Main|St|5th|Ave|12|a|0|99999999999|9490|,|&|/|-|#|@1.0,2.0|Apt|Adler|"
    "테헤란로|7길|甲|一|丁目|号|º|XV|near|Tel|+|1/2|лит|İ|ул.|Пушкина|к|²|½|٣|\ud800|\0"
)
COORDINATES = mixtures(
    "47|9.5|-|+|,|;|.|°|'|\"|N|E|S|W|e-999|٣|geo:|POINT(|)|lat|lon|https://a.b/@|%ff"
)


@seeded
@given(COORDINATES)
def test_coordinates(text):
    with suppress(RoutingError):
        lat, lon = parse_coordinates(text) or (0, 0)
        assert abs(lat) <= 90
        assert abs(lon) <= 180


@seeded
@given(st.floats(-90, 90), st.floats(-180, 180))
def test_printed_coordinates_are_read_back(lat, lon):
    assert parse_coordinates(str((lat, lon))) == (lat, lon)


@pytest.mark.slow
@seeded
@given(ADDRESSES)
def test_queries(world, text):
    _, geocoder = world
    places = geocoder.suggest(text)
    with suppress(RoutingError):
        places.append(geocoder.geocode(text))
    for place in places:
        assert geocoder.geocode(place.label) == place


@settings(seeded, max_examples=15)
@given(st.lists(st.tuples(ADDRESSES, ADDRESSES, ADDRESSES), max_size=12))
def test_tag_values(new_sketch, rows):
    sketch = new_sketch()
    for x, row in enumerate(rows):
        street, number, other = ("".join(filter(str.isprintable, text)) for text in row)
        sketch.house(x, 0, street, number, other, addr_postcode=number, name=other, shop="yes")
        sketch.road(street, (x, 0), (x + 1, 9), name_en=other, ref=number)
        sketch.node(x, 5, addr_full=street + other)
        sketch.node(x, 7, addr_quarter=street, addr_block_number=number)
    sketch.geocoder().suggest("a")


@pytest.mark.parametrize(
    ("typed", "meant", "expected"),
    [
        ("bregstrasse", "bergstrasse", True),
        ("bergstrase", "bergstrasse", True),
        ("bahnofstrasse", "bahnhofstrasse", True),
        ("russel", "russell", True),
        ("raod", "road", True),
        ("burgstrasse", "bergstrasse", False),
        ("oststrasse", "poststrasse", False),
        ("kirschweg", "kirchweg", False),
        ("water", "walter", False),
        ("garrison", "harrison", False),
        ("roberta", "roberto", False),
        ("rua", "rue", False),
        ("worth", "north", False),
    ],
)
def test_likely_typos(typed, meant, expected):
    assert is_likely_typo(typed, meant) == expected
