import pytest

from routing.errors import InputError
from routing.geocode.coordinates import parse_coordinates


@pytest.mark.parametrize(
    "text",
    [
        "-23.5,-46.25",
        " -23.5  -46.25\n",
        "(-23.5, -46.25)",
        "[−23.5, −46.25]",
        "-23,5; -46,25",
        "-23,5 -46,25",
        "-23,5, -46,25",
        "-23.5°, -46.25°",
        "23.5S 46.25W",
        "23.5° S, 46.25° W",
        "S23.5 W46.25",
        "46.25 W 23.5 S",
        "23°30'00.0\"S 46°15'00.0\"W",
        "23º30′0″S, 46º15′0″W",
        "S 23° 30.000 W 046° 15.000",
        "23 30 0 S 46 15 0 W",
        "geo:-23.5,-46.25,760;u=35",
        "geo:0,0?q=-23.5,-46.25(Home)",
        "https://www.google.com/maps/@-23.5,-46.25,15z",
        "https://www.google.com/maps/place/X/@-23.1,-46.1,17z/data=!3m1!3d-23.5!4d-46.25",
        "https://www.google.com/maps/search/?api=1&query=-23.5%2C-46.25",
        "maps.apple.com/?ll=-23.5,-46.25",
        "https://www.openstreetmap.org/#map=17/-23.5/-46.25",
        "https://www.openstreetmap.org/?mlat=-23.5&mlon=-46.25#map=5/1/2",
        "POINT (-46.25 -23.5)",
        "SRID=4326;POINT(-46.25 -23.5)",
        "lat: -23.5, lon: -46.25",
        '{"lng": -46.25, "lat": -23.5}',
    ],
)
def test_forms(text):
    assert parse_coordinates(text) == (-23.5, -46.25)


@pytest.mark.parametrize(
    ("text", "point"), [("47,9", (47, 9)), ("0,180", (0, 180)), ("-0°30' 1e-05", (-0.5, 1e-5))]
)
def test_edge_values(text, point):
    assert parse_coordinates(text) == point


@pytest.mark.parametrize(
    "text",
    [
        "",
        "47.1",
        "114 55",
        "12-14",
        "1,2,3",
        "nan,inf",
        "5 E 7",
        "Main St 5, 9490",
        "https://a.org/",
    ],
)
def test_other_text(text):
    assert parse_coordinates(text) is None


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("127.03, 37.5", "swap them to 37.5, 127.03"),
        ("95, 200", "-90 to 90"),
        ("POINT(47 99)", "swap"),
        ("47N 9S", "one of E or W"),
        ("47°75'N 9°E", "below 60"),
    ],
)
def test_impossible_coordinates(text, advice):
    with pytest.raises(InputError, match=advice):
        parse_coordinates(text)
