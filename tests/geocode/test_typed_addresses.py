"""What people type, against one small world. Places are in metres, as in conftest.py."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError
from routing.geocode.geocoder import MAX_CHARACTERS

HOUSES = {
    (120, 10): [
        "Hauptstraße 12, Altdorf",
        "12 HAUPTSTRASSE ALTDORF",
        "altdorf hauptstr.12",
        "Haupt Str 12, 9490",
        "Hauptstraße Nr. 12 in Altdorf",
        "Hauptstraße 12\nFL-9490 Altdorf\nLiechtenstein",
        "Hauptstraße 12, 1234 Altdorf",
        "Hauptstraße 12, Top 3, Gemeinde Altdorf",
        "Hauptstraße 12, 2. OG, Villavecchia",
        "Huaptstraße 12, Altdorf",
        "Hauptstrßae 12, Altdorf",
        "Hauptstrase 12, Altdorf",
        "Hauptstraße 12, Altdrof",
        "Hauptstraße １２, Altdorf",
    ],
    (140, 10): [
        "Hauptstraße 12a",
        "Hauptstraße 12 A, Altdorf",
        "12/a Hauptstraße",
        "Hauptstr 12 A 5",
    ],
    (200, 10): ["Hauptstraße 20-24", "Hauptstraße 22", "Hauptstraße 20 - 24"],
    (300, 10): ["Hauptstraße 30", "Hauptstraße 32", "Hauptstraße 30, 32, Altdorf"],
    (410, 100): ["Mühlenweg 5", "Muehlenweg 5", "muhlenweg 5", "Mu\u0308hlenweg 5", "Mühlnweg 5"],
    (50, 1210): ["Straße des 17. Juni 135", "135 Str. des 17 Juni, Altdorf"],
    (50, 1610): ["Sankt Luzi Gasse 3", "St. Luzig. 3"],
    (20_120, 10): ["Hauptstraße 12, Neustadt", "Hauptstraße 12 9494", "9494 Hauptstraße 12"],
    (20_500, 10): ["Hauptstraße 99"],
    (40_100, 10): [
        "12 N Main St",
        "12 N. Main St., Springfield, PA 17011-1234, USA",
        "12 Main St N, Springfield, Pennsylvania",
        "12 North Main Street Apt 4B, Springfield",
        "12 N Main St #4",
        "Flat 2, 12 North Main Street",
        "3/12 North Main Street",
        "12 N Main",
        "12 Main Street",
    ],
    (40_900, 10): ["17011 N Main St", "17011 N Main St, 17011"],
    (40_210, 100): ["350 5th Ave", "350 Fifth Avenue", "5th Avenue 350", "350 5 Av, Springfield"],
    (40_100, 710): ["8 E St"],
    (40_100, 910): ["7 Washington Boulevard", "7 Washingtin Blvd"],
    (60_100, 10): [
        "ул. Пушкина, д. 10, кв. 5",
        "Россия, г. Тверь, Пушкина ул., 10",
        "Пушкина 10",
        "ulitsa Pushkina 10, Tver",
        "улица Пукшина 10",
    ],
    (60_200, 10): ["ул Пушкина 10к2", "улица Пушкина, дом 10, корпус 2", "Пушкина 10 корп. 2"],
    (60_300, 10): ["ул Пушкина 10г", "ул Пушкина 10 г, Тверь"],
    (60_100, 310): ["1-й Южный пр-д 4", "1-и Южныи проезд, 4"],
    (80_070, 10): ["테헤란로 7", "서울 강남구 테헤란로7", "7 Teheran-ro"],
    (80_220, 310): [
        "테헤란로7길 22",
        "테헤란로 7길 22",
        "대한민국 서울특별시 강남구 테헤란로 7길 22, 3층",
        "서울시 테헤란로7길22 101동 502호",
        unicodedata.normalize("NFD", "테헤란로7길 22"),
    ],
    (80_260, 310): ["테헤란로7길 22-1"],
    (100_000, 0): ["4 bis r. de la Republique, St Etienne", "4bis rue République"],
    (120_000, 0): ["10 Downing St, London SW1A 2AA, UK", "10 downing street sw1a2aa"],
    (140_000, 0): ["北京市朝阳区建国路88号"],
}

REFUSED = [
    "Burgstraße 1, Altdorf",
    "Bergweg 1, Altdorf",
    "Bergstraße 1, Neustadt",
    "Bergstraße 1, Atlantis",
    "Bergstraße 1, Texas",
    "Bergstraße 1, 9494",
    "Bergstraße 9494",
    "Obere Bergstraße 1",
    "Lindenallee, Altdorf",
    "Altdorf 12",
    "Adler, Hauptstraße 4, Altdorf",
    "Adler, Mühlenweg",
    "Straße des 18. Juni 135",
    "350 6th Avenue",
    "350 15th Avenue",
    "350 5th Street",
    "12 North Main Avenue",
    "12 S Main St",
    "12 South Main Street",
    "12 Main St S",
    "12 North Maine Street",
    "12 Worth Main Street",
    "1100 NE Main St, Springfield",
    "7 Washington Blvd NE",
    "7 Washington Ct",
    "7 Victoria Washington Blvd, Springfield",
    "Altdorf Am Mühlenweg 5",
    "7 N Washington Blvd",
    "8 East Street",
    "8 F Street",
    "Washington",
    "5th Avenue & E Street",
    "проспект Пушкина 10",
    "테헤란로9길 22",
    "테헤란로 2길",
    "부산 테헤란로 7",
    "?!",
    "12",
]


@pytest.mark.parametrize(("xy", "text"), [(xy, t) for xy, texts in HOUSES.items() for t in texts])
def test_houses(world, xy, text):
    sketch, geocoder = world
    place = geocoder.geocode(text)
    assert (sketch.xy(place), place.precision) == (xy, "house")
    assert geocoder.geocode(place.label) == place


@pytest.mark.parametrize(
    ("text", "xy", "precision", "label"),
    [
        ("Hauptstraße 6, Altdorf", (60, 10), "interpolated", "Hauptstraße 6, Altdorf"),
        ("Hauptstraße 10c, Altdorf", (100, 10), "interpolated", "Hauptstraße 10c, Altdorf"),
        ("1200 N Main St, Springfield", (40_400, 10), "interpolated", None),
        ("Hotel Adler", (700, 10), "place", "Adler, Altdorf"),
        ("Adler, Hauptstraße 70, Altdorf", (700, 10), "place", "Adler, Altdorf"),
        ("Altdorf", (500, 500), "place", "Altdorf"),
        ("9490 Altdorf", (500, 500), "place", "Altdorf"),
        ("Bahnhof Altdorf", (900, 300), "place", "Altdorf station, Altdorf"),
        ("Neustadt", (20_500, 500), "place", "Neustadt an der Aach"),
        ("Hauptstr. Ecke Mühlenweg", (400, 0), "crossing", "Hauptstraße & Mühlenweg, Altdorf"),
        ("N Main St and 5th Ave, Springfield", (40_200, 0), "crossing", None),
        ("5th & Main", (40_200, 0), "crossing", "5th Avenue & North Main Street, Springfield"),
    ],
)
def test_other_places(world, text, xy, precision, label):
    sketch, geocoder = world
    place = geocoder.geocode(text)
    assert (sketch.xy(place), place.precision) == (xy, precision)
    assert place.label == (label or place.label)
    assert geocoder.geocode(place.label) == place


@pytest.mark.parametrize("text", REFUSED)
def test_what_is_absent_is_refused(world, text):
    _, geocoder = world
    with pytest.raises(AddressNotFoundError) as caught:
        geocoder.geocode(text)
    assert repr(text) in str(caught.value)
    for place in caught.value.candidates:
        assert place.label in str(caught.value)
        assert geocoder.geocode(place.label) == place


@pytest.mark.parametrize("text", ["Hauptstraße 99, Altdorf", "Hauptstraße 99, 9490"])
def test_the_town_outranks_the_house_number(world, text):
    sketch, geocoder = world
    place = geocoder.geocode(text)
    x, y = sketch.xy(place)
    assert (place.precision, place.label, y) == ("street", "Hauptstraße, Altdorf", 0)
    assert 0 < x < 1000


def test_one_address_in_two_towns_lists_both(world):
    sketch, geocoder = world
    with pytest.raises(AmbiguousAddressError, match="Hauptstraße 12, Neustadt") as caught:
        geocoder.geocode("hauptstrasse 12")
    places = [geocoder.geocode(place.label) for place in caught.value.candidates]
    assert [sketch.xy(place) for place in places] == [(120, 10), (20_120, 10)]


@pytest.mark.parametrize(
    ("text", "nearest"),
    [
        ("Burgstraße 1, Altdorf", "Bergstraße 1, Altdorf"),
        ("Bergstraße 1, Atlantis", "Bergstraße 1, Altdorf"),
        ("350 6th Avenue", "350 5th Avenue, Springfield"),
    ],
)
def test_a_miss_offers_the_nearest_match_first(world, text, nearest):
    with pytest.raises(AddressNotFoundError) as caught:
        world[1].geocode(text)
    assert caught.value.candidates[0].label == nearest


def test_a_korean_sub_number_is_not_a_range(world):
    assert world[1].geocode("테헤란로 4").precision == "street"


def test_the_street_is_spelt_as_on_the_road(world):
    assert world[1].geocode("7 Washington Blvd").street == "Washington Boulevard"
    assert world[1].geocode("Hotel Adler").street == "Hauptstraße"


@pytest.mark.parametrize("text", ["", " \n", "a" * (MAX_CHARACTERS + 1)])
def test_empty_and_overlong_text(world, text):
    with pytest.raises(InputError):
        world[1].geocode(text)
    assert world[1].suggest(text) == []


@pytest.mark.parametrize("text", [None, 12, b"Altdorf", ["Altdorf"]])
def test_text_of_another_type_is_refused(world, text):
    _, geocoder = world
    for look_up in (geocoder.geocode, geocoder.suggest):
        with pytest.raises(InputError, match="Give text"):
            look_up(text)


@pytest.mark.parametrize("limit", [None, "3", 2.5, True, -1])
def test_a_limit_that_is_no_count_is_refused(world, limit):
    with pytest.raises(InputError, match="limit is"):
        world[1].suggest("Altdorf", limit)


def test_a_limit_of_zero_gives_no_suggestions(world):
    assert world[1].suggest("Altdorf", 0) == []


def test_errors_keep_the_cause_apart_from_the_places_to_try(world):
    _, geocoder = world
    with pytest.raises(AmbiguousAddressError) as ambiguous:
        geocoder.geocode("Hauptstraße 12")
    assert ambiguous.value.cause == "The address 'Hauptstraße 12' fits 2 places."
    assert ambiguous.value.hint.splitlines() == [
        "Type one of these, or add the town or postcode:",
        "  Hauptstraße 12, Altdorf",
        "  Hauptstraße 12, Neustadt an der Aach",
    ]
    with pytest.raises(AddressNotFoundError) as missing:
        geocoder.geocode("Burgstraße 1, Altdorf")
    assert missing.value.cause.endswith("has the full name 'burgstraße'.")
    assert missing.value.hint.startswith("Near matches:\n  Bergstraße 1, Altdorf\n")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("müh", ["Mühlenweg, Altdorf"]),
        ("haupts", ["Hauptstraße, Altdorf", "Hauptstraße, Neustadt an der Aach"]),
        ("Hauptstraße 12, neu", ["Hauptstraße 12, Neustadt an der Aach"]),
        ("Altdorf Hauptstraße 3", ["Hauptstraße 30, Altdorf", "Hauptstraße 32, Altdorf"]),
        ("350 5th a", ["350 5th Avenue, Springfield"]),
        ("luzi", ["Sankt-Luzi-Gasse, Altdorf"]),
        ("zzzz", []),
    ],
)
def test_suggestions(world, text, labels):
    _, geocoder = world
    places = geocoder.suggest(text, limit=2)
    assert sorted(place.label for place in places) == labels
    assert [geocoder.geocode(place.label) for place in places] == places


def test_threads_share_a_geocoder(world):
    texts = [text for texts in HOUSES.values() for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(world[1].geocode, texts)) == list(map(world[1].geocode, texts))
