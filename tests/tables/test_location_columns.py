import pandas as pd
import pyproj
import pytest

from routing import InputError
from routing.io.tables.columns import ORIGIN, TARGET, find_columns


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
        (
            "start station latitude,start station longitude,end station latitude,endStationLng,"
            "start station name",
            "start station latitude,start station longitude",
            "end station latitude,endStationLng",
        ),
        ("START_X,START_Y,to_point_x,to_point_y", "START_Y,START_X", "to_point_y,to_point_x"),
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
        ("stop_name,stop_lat,stop_lon", "stop_lat,stop_lon"),
        ("city,customer_lng,customer_lat", "customer_lat,customer_lng,city"),
        ("POINT_X,POINT_Y,city", "POINT_Y,POINT_X,city"),
        ("decimalLatitude,decimalLongitude", "decimalLatitude,decimalLongitude"),
        ("Längengrad,Breitengrad", "Breitengrad,Längengrad"),
        ("depot_lat,depot_lon,lat,lon", "lat,lon"),
        ("to_city,gps_lat,gps_lon", "gps_lat,gps_lon"),
        ("name_x,name_y,address", "address"),
        ("long_name,city", "city"),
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
    assert used(header, TARGET, is_only_end=True) == expected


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
    assert used(header, TARGET, is_only_end=True) == header


def test_longer_names_of_addresses():
    assert used("From customer address,To shop address", TARGET) == "To shop address"
    with pytest.raises(InputError, match="more than one"):
        used("Billing address,Delivery address", TARGET, is_only_end=True)


@pytest.mark.parametrize("is_only_end", [True, False])
def test_the_refusal_mentions_an_address_in_parts(is_only_end):
    with pytest.raises(InputError, match=r"street, \w*number and \w*town"):
        used("name,Email address", TARGET, is_only_end=is_only_end)


@pytest.mark.parametrize("header", ["from,origin,to", "from,FROM,to", "from_lat,from_lat,from_lon"])
def test_rivals_are_listed(header):
    with pytest.raises(InputError, match=r"more than one of the columns 'from.*--from-columns"):
        used(header, ORIGIN)


def test_half_a_pair_does_not_fall_back_on_the_town():
    with pytest.raises(InputError, match="among the columns 'lat', 'lgn', 'city'"):
        used("lat,lgn,city", ORIGIN, is_only_end=True)


def test_coordinates_of_an_unknown_end_are_not_passed_over_for_a_town():
    with pytest.raises(InputError, match=r"more than one.*'home_lat'.*'work_lat'"):
        used("home_lat,home_lon,work_lat,work_lon,city", ORIGIN, is_only_end=True)
    with pytest.raises(InputError, match=r"more than one.*'from_city', 'home_lat'"):
        used("from_city,to_city,home_lat,home_lon", ORIGIN)
    with pytest.raises(InputError, match="cannot find"):
        used("shop_lat,shop_lgn,city", ORIGIN, is_only_end=True)


@pytest.mark.parametrize("names", [("stop_lat", "stop_lon"), ("POINT_Y", "POINT_X")])
def test_a_dataframe_may_have_the_same_names(router, names):
    frame = pd.DataFrame([(60.1699, 24.9384)], columns=names).assign(city="Helsinki")
    trips = router.route_many(frame, "Unioninkatu 34")
    assert trips.cost[0] == router.route((60.1699, 24.9384), "Unioninkatu 34").cost


def test_options_name_columns():
    assert used("katu,nro,from", ORIGIN, "KATU, nro") == "katu,nro"
    assert used("lon,lat", ORIGIN, "lon,lat") == "lat,lon"
    assert find_columns(["a", "a"], ORIGIN, "2").used == [1]
    with pytest.raises(InputError, match="0 columns named 'b' among 'a'"):
        used("a", ORIGIN, "b")


@pytest.mark.parametrize(
    ("header", "options"),
    [("x,y", []), ("Easting,Northing", []), ("E,N", ["--from-columns", "E,N"])],
)
def test_projected_coordinates_need_their_crs(header, options, batch):
    x, y = pyproj.Transformer.from_crs(4326, 3067, always_xy=True).transform(24.9384, 60.1699)
    table = f"{header},to_lat,to_lon\n{x},{y},60.1675,24.95\n,,60.1675,24.95\n"
    table = table if options else table.replace(header, "from_" + header.replace(",", ",from_"))
    expected = batch("lat1,lon1,lat2,lon2\n60.1699,24.9384,60.1675,24.95\n").rows[0]
    filled, blank = batch(table, *options, "--crs", "EPSG:3067").rows
    assert (filled["distance_m"], blank["status"]) == (expected["distance_m"], "bad_input")
    assert "Unknown CRS 'metres'" in batch(table, *options, "--crs", "metres").refusal
    assert options or "Name their CRS with --crs" in batch(table).err


def test_a_crs_holds_for_every_command_that_reads_places(run, tmp_path):
    (tmp_path / "stops.csv").write_text("id,x,y\na,385611,6672118\nb,386200,6671900\n")
    for command in ("matrix", "tour"):
        assert set(run(command, "stops.csv", "--crs", "3067").column("status")) == {"ok"}
