"""Addresses as they stand on an envelope, and the reasons given for a miss."""

import pytest

from routing.errors import AddressNotFoundError, AmbiguousAddressError


@pytest.fixture(scope="module")
def land(new_sketch):
    sketch = new_sketch()
    sketch.house(0, 0, "Städtle", 38, "Vaduz", addr_postcode=9490)
    sketch.house(5000, 0, "In der Egerta", 40, "Schaan", addr_postcode=9494)
    sketch.node(5100, 0, name="Hilti AG", office="company")
    sketch.node(5200, 0, name="Kunstmuseum Schaan", tourism="museum")
    sketch.node(5200, 90, name="Im Burkat, Schaan", highway="bus_stop")
    sketch.house(10_000, 0, "Egerta", 40, "Balzers")
    sketch.house(20_000, 0, "Wiener Straße", 6, "Krems an der Donau")
    sketch.node(20_100, 0, name="Krems a.d. Donau", railway="station")
    for y, street in [(0, "Rua Oriente"), (900, "Centro")]:
        sketch.house(
            40_000, y, street, 108, "São Paulo", addr_postcode="03016-000", addr_state="São Paulo"
        )
    sketch.node(60_000, 0, place="town", name="Monaco")
    sketch.house(60_100, 0, "Avenue Verte", 17, "Monaco", addr_postcode=98000)
    for x, name in [(60_200, "La Rousse"), (60_900, "Monte-Carlo"), (63_000, "Fontvieille")]:
        sketch.node(x, 0, place="suburb", name=name)
    sketch.house(90_000, 0, "Keystone Drive", 251, "Harrisburg", addr_postcode=17057)
    sketch.house(90_300, 0, "Keystone Drive", 9, "Harrisburg", addr_housename="Elm House")
    sketch.node(90_200, 50, name="The Maltings", building="apartments")
    # These have no town.
    sketch.road("Oak Street", (200_000, 0), (200_100, 0))
    sketch.road("Elm Street", (200_100, 0), (200_100, 100))
    sketch.house(200_050, 10, "Oak Street", 5)
    sketch.node(200_500, 500, name="Crumbs", shop="bakery")
    for x in (220_000, 240_000):
        sketch.road("Twin Road", (x, 0), (x + 100, 0))
    return sketch, sketch.geocoder()


ACCEPTED = {
    "Städtle 38, Vaduz": [
        "Im Städtle 38, Vaduz",
        "Städtle 38, Postfach 12, 9490 Vaduz",
        "Städtle 38 P.O. Box 12 Vaduz",
        "Hilti AG, Städtle 38, 9490 Vaduz",
        "Hilti AG Städtle 38 9490 Vaduz",
        "Muster Treuhand Städtle 38 Vaduz (Tel. 234 56 78)",
        "Gasthof Löwen Städtle 38, Vaduz",
        "Kunstmuseum Schaan Städtle 38, Vaduz",
        "3M Schweiz AG, Städtle 38, 9490 Vaduz",
        "Studio 54, Städtle 38, Vaduz",
        "1&1 Telecom GmbH Städtle 38, Vaduz",
        "Städtle 38, 9490 Vaduz, Tel. +423 234 56 78",
        "Städtle 38 9490 Vaduz +423 (0)234-5678",
        "Städtle 38, Vaduz, 234 56 78",
        "Städtle 38 00423/2345678",
        "Hilti AG, Städtle 38, Vaduz\nT: 234 56 78\nFax: 234 56 79",
        "Garage Schaan\nHans Muster\nStädtle 38\nFL-9490 Vaduz",
    ],
    "Wiener Straße 6, Krems an der Donau": [
        "Wr. Straße 6, Krems",
        "Wiener Str 6, Krems a.d. Donau",
    ],
    "Rua Oriente 108, São Paulo": [
        "R. Oriente, 108 - Brás, São Paulo - SP, 03016-000, Brasil",
        "Rua Oriente, 108 - Brás - São Paulo - SP",
        "Rua Oriente, 108, Caixa Postal 7, São Paulo",
        "Padaria Central Rua Oriente 108, São Paulo",
        "Rua Oriente, 108 03016-000",
        "Rua Oriente, 108, São Paulo, (11) 3456-7890",
        "Rua Oriente, 108, 3º B, São Paulo",
        "Rua Oriente, 108, CEP 03016-000",
    ],
    "Rua Oriente, São Paulo": ["Rua Oriente, s/n"],
    "17 Avenue Verte, Monaco": [
        "17 av Verte, 98000 Monaco Cedex",
        "Dupont SA, 17, av Verte, 98000 Monaco Cedex 2",
        "17 av Verte, Monte-Carlo",
    ],
    "251 Keystone Drive, Harrisburg": [
        "251 Keystone Dr, Middletown, PA 17057",
        "251 Keystone Dr, Middletown PA 17057",
        "Acme Widgets 251 Keystone Dr Harrisburg PA 17057 717-555-0123",
        "7-Eleven, 251 Keystone Dr, Harrisburg",
        "Flat 3, Rose Court, 251 Keystone Drive",
        "Flat 3 Rose Court, 251 Keystone Drive, Harrisburg",
        "Apartment 3B, The Maltings, 251 Keystone Drive, 17057",
        "Birch House, Flat 3, 251 Keystone Drive",
        "3M 251 Keystone Drive Harrisburg 717 555 0123",
        "251 Keystone Drive, Harrisburg 7175550123 ext. 12",
        "3 Rose Court, 251 Keystone Drive, Harrisburg",
    ],
    "Keystone Drive, Harrisburg": ["Keystone Drive, Harrisburg, 251-555-0123"],
    "The Maltings": [
        "Flat 3, The Maltings, Keystone Drive, Harrisburg",
        "Flat 3, The Maltings, Keystone Drive",
    ],
    "Elm House, Harrisburg": [
        "Flat 3, Elm House",
        "Flat 3, Elm House, 9 Keystone Drive",
        "3 Elm House",
        "3 Elm House, Keystone Drive, Harrisburg",
    ],
    "Oak Street": ["Oak St, Lilliput", "Oak St, Lilliput 97209"],
    "5 Oak Street": ["Acme, 5 Oak St, Lilliput"],
    "Oak Street & Elm Street": ["Oak St & Elm St, Lilliput"],
    "Crumbs": ["Crumbs, Lilliput"],
    "Im Burkat, Schaan": ["im burkat, schaan"],
}


@pytest.mark.parametrize(("label", "text"), [(k, t) for k, ts in ACCEPTED.items() for t in ts])
def test_accepted(land, label, text):
    place = land[1].geocode(text)
    assert place.label == label
    assert land[1].geocode(label) == place


@pytest.mark.parametrize(
    "text",
    [
        "Muster AG, Städtle 38",
        "Muster AG, Städtle 36, Vaduz",
        "Muster AG, Städtle 38, 9494 Vaduz",
        "Städtle 38, Schaan, 9490",
        "Schaan, Städtle 38, 9490",
        "Städtle 38, Neu-Vaduz",
        "Städtle 38, Zürich, Liechtenstein",
        "Oberes Städtle 38, Vaduz",
        "Postfach 38, Städtle, Vaduz",
        "Postfach 12, 9490 Vaduz",
        "Rua Nova, 108 - Centro, São Paulo - SP",
        "Rua Oriente 108, Campinas, São Paulo",
        "17 av Verte, Fontvieille",
        "251 Keystone Dr, Middletown, PA",
        "251 Keystone Dr, Middletown, PA 17058",
        "Oak St, Fontvieille",
        "Oak St, Lilliput 9490",
        "Oak St Lilliput",
        "Oak St, Harrisburg",
        "Frankfurter Städtle 38, Vaduz",
        "Hotel Oberes Städtle 38, Vaduz",
        "Landstrasse 5, Städtle 38, Vaduz",
        "9494 Schaan, Städtle 38, Vaduz",
        "Rua Nova 108 Centro, São Paulo",
        "Travessa da Rua Oriente 108, São Paulo",
        "Städtle 38, Vaduz, Haus 9 West",
        "Städtle 38, 9494-123",
        "Oak St, PO Box 7",
        "Oak St, Northwest",
        "Crumbs, Oak Street",
        "Crumbs, Pine St",
        "Pine St, Crumbs",
    ],
)
def test_refused(land, text):
    with pytest.raises(AddressNotFoundError):
        land[1].geocode(text)


@pytest.mark.parametrize("box", ["PO Box 3", "P.O. Box 3", "Box 3", "Postfach 3"])
def test_a_notice_quotes_the_whole_post_box(land, box):
    [notice] = land[1].geocode(f"Städtle 38, {box}, 9490 Vaduz").notices
    assert f"'{box}'" in notice


def test_a_town_that_the_data_lacks_does_not_choose_between_streets(land):
    with pytest.raises(AmbiguousAddressError, match="gives them no town"):
        land[1].geocode("Twin Road, Lilliput")


@pytest.mark.parametrize(
    ("text", "cause", "offer"),
    [
        ("Egerta 40, Schaan", "in Balzers, but does not place it in", "In der Egerta 40, Schaan"),
        ("Acme, Städtle 38, Schaan", "does not place it in 'schaan'", "Städtle 38, Vaduz"),
        ("Städtle 38, Zürich", "in Vaduz, but cannot confirm 'zürich'", "Städtle 38, Vaduz"),
        ("Kunstmuseum", "has the full name 'kunstmuseum'", "Kunstmuseum Schaan"),
        ("Xy. Straße 6, Vaduz", "has the full name 'xy straße'", None),
    ],
)
def test_a_miss_gives_its_true_cause(land, text, cause, offer):
    with pytest.raises(AddressNotFoundError, match=cause) as caught:
        land[1].geocode(text)
    assert offer in [None, *(place.label for place in caught.value.candidates)]
