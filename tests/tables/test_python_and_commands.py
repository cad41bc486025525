"""Any table that a command takes, Python takes, and with the same result."""

import subprocess
import sys
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import InputError, Node, Place
from routing.io.tables.frames import read_trips
from routing.io.tables.locations import as_rows, as_table

DEPOT, BAKERY = "Unioninkatu 34", "Fredrikinkatu 32"
POINTS = [(24.9384, 60.1699), (24.9441, 60.1712)]
CLEAN_TABLES = {
    "parts": "name,street,number,postcode,town\na,Fredrikinkatu,32,00120,Helsinki\nb,,,,Helsinki",
    "German": "Kunde,Straße,Nr,PLZ,Ort\na,Fredrikinkatu,32,00120,Helsinki\nb,Unioninkatu,,,",
    "WKT": "id,wkt\n007,POINT (24.9384 60.1699)\n008,POINT (24.9441 60.1712)",
    "mixed": f"address,lat,lon\n{DEPOT},60.1699,24.9384\n{BAKERY},,\nn/a,,\nQqq 1,north,",
    "town twice": f'address,city\n"{BAKERY}, Helsinki",Helsinki\n{DEPOT},Helsinki',
    "longer names": f"Order,E-mail address,Delivery address\n1,a@example.org,{BAKERY}",
    "minutes": "stop_lat,stop_lon\n60°10'12''N,24°56'18''E\n60.1712,24.9441",
    "one end": f"to_street,to_number\n{BAKERY.replace(' ', ',')}",
}
SAVED_TABLES = {
    "title": "Shops\n\nid;lat;lon\n007;60,1699;24,9384\n\n008;60,1712;24,9441",
    "ragged": f"address,note\n{BAKERY},x\n{DEPOT}, Helsinki,y",
    "two places": f"address,stop_lat,stop_lon\n{BAKERY},60.1699,24.9384",
}


def assert_same_trips(trips, printed):
    assert trips["status"].tolist() == printed.column("status")
    assert "ok" in printed.column("status")
    distances_m = [float(cell or "nan") for cell in printed.column("distance_m")]
    assert trips["distance_m"].tolist() == pytest.approx(distances_m, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize("name", CLEAN_TABLES | SAVED_TABLES)
def test_a_csv_file(batch, router, name):
    printed = batch((CLEAN_TABLES | SAVED_TABLES)[name], "--from", DEPOT)
    assert_same_trips(router.route_many(DEPOT, as_table("in.csv")), printed)


@pytest.mark.parametrize("name", CLEAN_TABLES)
def test_the_dataframe_that_pandas_reads(batch, router, name):
    printed = batch(CLEAN_TABLES[name], "--from", DEPOT)
    assert_same_trips(router.route_many(DEPOT, pd.read_csv("in.csv")), printed)


@pytest.mark.parametrize("second_shape", [shapely.Point(POINTS[1]).buffer(1e-4), None])
@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "parquet", "xlsx"])
def test_other_formats(run, router, suffix, second_shape):
    shapes = [shapely.Point(POINTS[0]), second_shape]
    shops = geopandas.GeoDataFrame({"id": [7, 9], "address": BAKERY}, geometry=shapes, crs=4326)
    shops, path = shops.to_crs(3067), Path(f"shops.{suffix}")
    if suffix == "xlsx":
        shops = shops.drop(columns="geometry")
        shops.to_excel(path, index=False)
    else:
        (shops.to_parquet if suffix == "parquet" else shops.to_file)(path)
    printed = run("batch", path, "--from", DEPOT)
    trips = router.route_many(DEPOT, as_table(path))
    assert_same_trips(trips, printed)
    assert (trips.index.name, trips.index.tolist()) == ("id", ["7", "9"])
    assert_same_trips(router.route_many(DEPOT, shops), printed)


def test_a_table_of_trips(batch, router):
    printed = batch(f"order,from,to_lat,to_lon\n01,{DEPOT},60.1699,24.9384\n02,Qqq 1,60.17,24.94")
    assert_same_trips(router.route_many(*read_trips("in.csv")), printed)
    ends = as_table("in.csv", "origin"), as_table("in.csv", "target")
    assert_same_trips(router.route_many(*ends), printed)
    with pytest.raises(InputError, match=r"could be in \['from'\] or in \['to_lat', 'to_lon'\]"):
        as_table("in.csv")


def test_lines_are_trips(run, router):
    geopandas.GeoSeries([shapely.LineString(POINTS)], crs=4326).to_file("lines.gpkg")
    assert_same_trips(router.route_many(*read_trips("lines.gpkg")), run("batch", "lines.gpkg"))


def test_columns_of_numbers_are_weights_and_codes_stay_text(run, router):
    Path("work.csv").write_text(
        f"name;address;jobs;beds;code;kg\nA;{DEPOT};1 200;3;007;1.200\nB;{BAKERY};2,5;4;8;850,5"
    )
    work = as_table("work.csv")
    assert work.index.tolist() == ["A", "B"]
    assert work.iloc[0, 2:].tolist() == [1200, 3, "007", "1.200"]
    printed = run("accessibility", "work.csv", "work.csv", "--weights", "jobs")
    sums = router.accessibility(work, work, weights="jobs").iloc[:, 0]
    assert sums.tolist() == list(map(float, printed.column("jobs_15"))) == [1202.5] * 2


def test_a_dataframe_may_hold_any_location():
    locations = [DEPOT, (60.17, 24.94), Node(1), Place(60.17, 24.94, "Home", "house")]
    assert as_rows(pd.DataFrame({"address": locations, "kg": 1})) == locations
    assert as_rows(pd.DataFrame({"anything": locations})) == locations


def test_in_a_dataframe_the_address_counts_before_other_coordinates():
    assert as_rows(pd.DataFrame({"address": [DEPOT], "depot_lat": 60, "depot_lon": 24})) == [DEPOT]


def test_coordinates_with_gaps_stay_an_array():
    rows = as_rows(pd.DataFrame({"lat": [60.17, None], "lon": ["24,94", "east"], "town": "Espoo"}))
    np.testing.assert_array_equal(rows, [[60.17, 24.94], [np.nan, np.nan]])


def test_lists_and_addresses_need_no_pandas():
    program = (
        "import sys; from routing.io.tables.locations import as_rows, as_table\n"
        "assert as_rows(as_table(['Main Street 1'])) == [as_table('Main Street 1')]\n"
        "assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
