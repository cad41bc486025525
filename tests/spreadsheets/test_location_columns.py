import pytest

from routing import InputError
from routing.spreadsheets.columns import ORIGIN, TARGET, find_columns


def used(header, end, named=None, **options):
    names = header.split(",")
    return ",".join(names[i] for i in find_columns(names, end, named, **options).used)


@pytest.mark.parametrize(
    ("header", "origin", "target"),
    [
        ("id,From,TO", "From", "TO"),
        ("Origin Address,Destination", "Origin Address", "Destination"),
        ("lon_from,lat_from,toLng,toLat", "lat_from,lon_from", "toLat,toLng"),
        ("lat1,lon1,lat2,lon2", "lat1,lon1", "lat2,lon2"),
        ("from_x,from_y,to_x,to_y", "from_y,from_x", "to_y,to_x"),
        ("source,start_latitude,start_longitude,to", "start_latitude,start_longitude", "to"),
        ("from,to_city,to_zip,to_street,to_no", "from", "to_street,to_no,to_zip,to_city"),
    ],
)
def test_usual_names(header, origin, target):
    assert (used(header, ORIGIN), used(header, TARGET)) == (origin, target)


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("name,Latitude (deg),Longitude (deg)", "Latitude (deg),Longitude (deg)"),
        ("address,lat,lon", "lat,lon,address"),
        ("No,street,town", "street,town"),
        ("number,name,address", "address"),
        ("town,Street,House number,Postal code", "Street,House number,Postal code,town"),
        ("from,to", "to"),
        ("end,name,address", "address"),
        ("from,via,to", "to"),
        ("Auftrag,Kunde,Adresse", "Adresse"),
        ("Order,E-mail address,Delivery address", "Delivery address"),
        ("Nr,Lieferadresse,E-Mail-Adresse,PLZ,Ort", "Lieferadresse,PLZ,Ort"),
        ("Billing address,Address", "Address"),
        ("Strasse/Nr/PLZ/Ort", "Strasse/Nr/PLZ/Ort"),
        ("Kunde,Straße und Hausnummer,PLZ/Ort", "Straße und Hausnummer,PLZ/Ort"),
        ("Client,N°,Rue,Code postal,Ville", "Rue,N°,Code postal,Ville"),
    ],
)
def test_a_table_of_places(header, expected):
    assert used(header, TARGET, is_alone=True) == expected


@pytest.mark.parametrize(
    "header",
    [
        "Street,Nr,PLZ,Ort",
        "Via,Civico,CAP,Città",
        "Calle,Nº,Código postal,Población",
        "Straat,Huisnummer,Postcode,Plaats",
        "Ulica,Nr domu,Kod pocztowy,Miejscowość",
    ],
)
def test_addresses_in_other_languages(header):
    assert used(header, TARGET, is_alone=True) == header


def test_longer_names_of_addresses():
    assert used("From customer address,To shop address", TARGET) == "To shop address"
    with pytest.raises(InputError, match="more than one"):
        used("Billing address,Delivery address", TARGET, is_alone=True)


@pytest.mark.parametrize("is_alone", [True, False])
def test_the_refusal_mentions_an_address_in_parts(is_alone):
    with pytest.raises(InputError, match=r"street, \w*number and \w*town"):
        used("name,Email address", TARGET, is_alone=is_alone)


@pytest.mark.parametrize("header", ["from,origin,to", "from,FROM,to", "from_lat,from_lat,from_lon"])
def test_rivals_are_listed(header):
    with pytest.raises(InputError, match=r"more than one of the columns 'from.*--from-columns"):
        used(header, ORIGIN)


def test_half_a_pair_does_not_fall_back_on_the_town():
    with pytest.raises(InputError, match="among the columns 'lat', 'lgn', 'city'"):
        used("lat,lgn,city", ORIGIN, is_alone=True)


def test_options_name_columns():
    assert used("katu,nro,from", ORIGIN, "KATU, nro") == "katu,nro"
    assert used("lon,lat", ORIGIN, "lon,lat") == "lat,lon"
    assert find_columns(["a", "a"], ORIGIN, "2").used == [1]
    with pytest.raises(InputError, match="0 columns named 'b' among 'a'"):
        used("a", ORIGIN, "b")
