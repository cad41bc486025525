import errno
import os
import re
from pathlib import Path

import geopandas
import pyarrow.parquet as pq
import pytest

import routing
from routing.cli.table_jobs import batch_job
from routing.io.downloads.nominatim import MAX_PUBLIC_LOOKUPS

A, B = "Unioninkatu 34", "Fredrikinkatu 32"
TRIPS = f"id,from,to\n001,{A},{B}\n002,{B},{A}\n003,{A},Nowhere Lane 7\n"


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(batch_job, "_ROWS_PER_CHUNK", 2)
    monkeypatch.setattr(batch_job, "_LINES_PER_CHUNK", 2)


def test_rows_equal_single_routes(batch, router):
    outcome = batch(TRIPS)
    assert outcome.column("id") == ["001", "002", "003"]
    for row in outcome.rows[:2]:
        route = router.route(row["from"], row["to"])
        for measure in ("distance_m", "duration_s", "cost"):
            assert float(row[measure]) == pytest.approx(getattr(route, measure), abs=6e-4)
    assert outcome.column("target_label") == [f"{B}, Helsinki", f"{A}, Helsinki", ""]
    assert outcome.column("target_precision") == ["house", "house", ""]
    assert outcome.err.endswith(
        "Rows: 3 (2 ok, 1 address_not_found). With an end over 100 m from the road: 1. "
        "With an end moved to another road: 1.\n"
    )
    assert outcome.column("origin_snap_m") == ["17.201", "101.64", "17.201"]


def test_each_failure_has_a_status_a_reason_and_no_number(batch):
    cases = {
        "1,24.9384,60.1699": ("off_network", "Swap lat and lon?"),
        "2,,": ("bad_input", "The target is empty"),
        "3,60.17,": ("bad_input", "'60.17', ''"),
        "4,north,24.9": ("bad_input", "'north'"),
        "5,6672000,385000": ("bad_input", "latitude runs from"),
        "6,60°10'12\"N,24°56'18\"E": ("ok", ""),
    }
    outcome = batch("\n".join(["id,lat,lon", *cases]), "--from", A)
    for row, (status, cause) in zip(outcome.rows, cases.values(), strict=True):
        assert (row["status"], bool(row["distance_m"])) == (status, status == "ok")
        assert cause in row["reason"]


def test_an_address_stands_in_for_missing_coordinates(batch):
    outcome = batch(f"address,lat,lon\n{B},60.1699,24.9384\n{B},,\n", "--to", A)
    assert outcome.column("origin_precision") == ["coordinates", "house"]
    assert outcome.column("target_label") == [f"{A}, Helsinki"] * 2


def test_named_columns_may_be_coordinates_or_an_address(batch):
    content = "a,b,katu,nro\n60.1699,24.9384,Fredrikinkatu,32\n"
    (row,) = batch(content, "--from-columns", "a,b", "--to-columns", "katu,nro").rows
    assert (row["origin_precision"], row["target_label"]) == ("coordinates", f"{B}, Helsinki")


@pytest.mark.parametrize("header", ["Street;Hausnummer;Postcode;City", "Straße;Nr.;PLZ;Ort"])
def test_an_address_in_parts_reaches_the_door(batch, header):
    outcome = batch(f"{header}\nFredrikinkatu;32;00120;Helsinki\n", "--from", A)
    assert outcome.column("target_label") == [f"{B}, Helsinki"]
    assert "Warning" not in outcome.err


@pytest.mark.parametrize("header", ["Street,Door,City", "Address 1,Address 2,City", "a,b,Ort"])
def test_missing_house_numbers_are_warned_of_once(batch, header):
    outcome = batch(header + "\nFredrikinkatu,32,Helsinki" * 3, "--from", A)
    assert outcome.err.count("no column of house numbers") == 1
    assert "--to-columns" in outcome.err


def test_a_street_column_may_hold_the_numbers(batch):
    assert "Warning" not in batch(f"Street,City\n{B},Helsinki\n", "--from", A).err


@pytest.mark.parametrize(
    "content",
    [
        "street,number,zip,town\nFredrikinkatu,32.0,120.0,Helsinki",
        "street;number\nFredrikinkatu;32,0",
        'address\n"Fredrikinkatu 32.0, Helsinki"',
    ],
)
def test_house_numbers_that_were_saved_as_floats(batch, content):
    assert batch(content, "--from", A).column("target_label") == [f"{B}, Helsinki"]


@pytest.mark.parametrize("blank", ["", " ", "-", "nan", "#N/A"])
@pytest.mark.parametrize(
    ("header", "words"),
    [("street,town", ()), ("address,city", ()), ("a,b", ("--to-columns", "a,b"))],
)
def test_a_blank_street_fails_where_other_rows_have_one(batch, header, words, blank):
    content = header + f"\n{blank},Helsinki" * 3 + f"\n{B},Helsinki"
    outcome = batch(content, "--from", A, *words)
    assert outcome.column("status") == ["bad_input"] * 3 + ["ok"]
    assert "no street, as other rows do" in outcome.rows[0]["reason"]


def test_a_table_may_list_only_towns(batch):
    assert batch("street,town\n,Helsinki\n", "--from", A).column("target_label") == ["Helsinki"]


def test_a_town_does_not_stand_in_for_coordinates(batch):
    content = "stop_lat,stop_lon,city\n60.1699,24.9384,Helsinki\n,,Helsinki\nnorth,1,Helsinki\n"
    outcome = batch(content, "--from", A)
    assert outcome.column("target_precision") == ["coordinates", "", ""]
    assert "no coordinates, as other rows do" in outcome.rows[1]["reason"]
    outcome = batch("geometry,city\nPOINT (24.9384 60.1699),Helsinki\n", "--from", A)
    assert outcome.column("target_precision") == ["coordinates"]


def test_an_address_stands_in_for_coordinates_that_are_not_degrees(batch):
    outcome = batch(f"address,POINT_X,POINT_Y\n{B},385000,6672000\n", "--from", A)
    assert outcome.column("target_label") == [f"{B}, Helsinki"]


def test_the_notices_of_a_match_are_passed_on(batch, run, monkeypatch):
    def geocode(_, text):
        notices = ("Read Mian as Main.", "No house 7.") if text == "Mian 7" else ()
        return routing.Place(60.1699, 24.9384, "Main", "street", notices=notices)

    monkeypatch.setattr(routing.Router, "geocode", geocode)
    notices = "Read Mian as Main. No house 7."
    outcome = batch("to\nMain\nMian 7\n", "--from", "Main")
    assert outcome.column("reason") == ["", notices]
    assert "departs from the text: 1." in outcome.err
    assert "moved" not in outcome.err
    assert run("matrix", "in.csv", "--from-columns", "to").column("reason")[:3] == [
        "",
        notices,
        notices,
    ]
    wide = run("matrix", "in.csv", "--from-columns", "to", "--to-columns", "to", "--wide", "cost")
    assert wide.column("origin_notices") == ["", notices]
    assert f"Target 2: {notices}" in wide.err


def test_the_summary_counts_rough_matches(batch, monkeypatch):
    monkeypatch.setattr(
        routing.Router, "geocode", lambda _, text: routing.Place(60.17, 24.94, text, text)
    )
    content = "from,to\nstreet,street\nhouse,street\nhouse,house\ninterpolated,house\n"
    assert batch(content).err.endswith(
        "Rows: 4 (4 ok). Rows with an address matched only to a street: 2. "
        "Rows with an address interpolated: 1.\n"
    )


def test_no_row_with_a_route_is_no_answer(batch):
    outcome = batch(f"from,to\n{A},Nowhere Lane 7\n", "--output", "out.csv")
    assert outcome.code == 1
    assert "None of the rows has a route" in outcome.err
    assert "address_not_found" in Path("out.csv").read_text()


def test_csv_is_rounded_and_parquet_is_not(batch, router):
    row = batch(TRIPS).rows[0]
    for measure in ("distance_m", "duration_s", "cost"):
        assert re.fullmatch(r"\d+(\.\d{1,3})?", row[measure])
    batch(TRIPS, "--output", "out.parquet")
    exact = pytest.approx(router.route(A, B).distance_m, abs=1e-8)
    assert pq.read_table("out.parquet")["distance_m"][0].as_py() == exact


@pytest.mark.parametrize(("delimiter", "point", "mark"), [(",", ".", ""), (";", ",", "\ufeff")])
def test_csv_has_the_style_that_is_asked_for(batch, router, delimiter, point, mark):
    style = ["--semicolons"] * (delimiter == ";")
    batch(f"kg;from;to\n1.5;{A};{B}\n", "--output", "out.csv", *style)
    lines = Path("out.csv").read_text("utf-8").replace('"', "").splitlines()
    header, row = (line.split(delimiter) for line in lines)
    distance = str(round(router.route(A, B).distance_m, 3)).replace(".", point)
    assert (header[0], row[0], row[3]) == (f"{mark}kg", "1.5", distance)


def test_a_bad_fixed_location_stops_the_job(batch):
    for depot in ("Nowhere Lane 7", "-23.55,-46.63"):
        assert batch(TRIPS, "--from", depot)[:2] == (1, "")
    assert "routing route" in batch(TRIPS, "--from", A, "--to", B).refusal


def test_road_changes_apply(batch, router):
    way = int(router.route(A, B).way_ids[3])
    slowed = batch(TRIPS, "--slow", f"{way}=9").rows[0]
    assert float(slowed["cost"]) == router.route(A, B, slow={way: 9}).cost > router.route(A, B).cost


def test_a_header_alone_gives_a_header(batch):
    assert batch("from,to\n").cells == batch(f"from,to\n{A},{B}").cells[:1]
    for output in ("out.xlsx", "out.parquet", "out.gpkg"):
        assert batch("lat,lon\n", "--from", A, "--output", output).code == 0


def test_odd_headers_survive(batch):
    content = f"Status,x,x,,fid,geometry,from,to\nopen,1,2,3,k,g,{A},{B}\n"
    header, row = batch(content).cells
    assert header[:8] == ["Status", "x", "x", "", "fid", "geometry", "from", "to"]
    assert (row[:4], row[header.index("route_status")]) == (["open", "1", "2", "3"], "ok")
    batch(content, "--output", "out.parquet")
    assert pq.read_table("out.parquet").column_names[:4] == ["Status", "x", "x_3", "column_4"]
    batch(content, "--output", "out.gpkg")
    assert list(geopandas.read_file("out.gpkg").iloc[0, :5]) == ["open", "1", "2", "3", "k"]


def test_geopackage_has_the_lines(batch, router):
    assert batch(TRIPS, "--output", "out.gpkg").code == 0
    frame = geopandas.read_file("out.gpkg")
    assert (list(frame["id"]), frame.crs.to_epsg()) == (["001", "002", "003"], 4326)
    assert frame.geometry[0].equals(router.route(A, B).to_geodataframe().geometry.iloc[0])
    assert frame.geometry[2] is None


def test_formulas_stay_text_and_numbers_stay_numbers(batch, monkeypatch):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t1", "＝1", "-1;=A1", "+1-A1"]
    plain = ["-5", "-1.5e-3", "-23.55, -46.63", "-23,55", "+358 40 123", "-", "a=b", "two\nlines"]
    plain += ["+358-40-1234567", "+1 (555) 123-4567 ext. 8", "+49 30/1234; +49 30/5678"]
    content = "=h,to\n" + "".join(f'"{cell}",{B}\n' for cell in formulas + plain)
    monkeypatch.setattr(
        routing.Router, "geocode", lambda *_: routing.Place(60.17, 24.94, "=osm()", "place")
    )
    outcome = batch(content, "--from", A)
    assert outcome.column("'=h") == [f"'{cell}" for cell in formulas] + plain
    assert set(outcome.column("target_label")) == {"'=osm()"}
    batch(content, "--from", A, "--output", "out.parquet")
    assert pq.read_table("out.parquet")["=h"].to_pylist() == formulas + plain


def test_output_never_replaces_the_input(batch):
    Path("link.csv").symlink_to("in.csv")
    for output in ("in.csv", "link.csv"):
        assert "would replace an input" in batch(TRIPS, "--output", output).refusal
    Path("zone.gpkg").write_text("polygons")
    assert (
        "replace an input" in batch(TRIPS, "--close", "zone.gpkg", "--output", "zone.gpkg").refusal
    )
    assert "must end in .csv" in batch(TRIPS, "--output", "out.xls").refusal


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet", "out.gpkg"])
@pytest.mark.parametrize(
    ("trouble", "code"),
    [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), 3)],
)
def test_a_job_that_breaks_off_leaves_the_old_output(batch, monkeypatch, output, trouble, code):
    def failing_later(self, origins, targets, original=routing.Router.route_many, **options):
        if len(origins) == 1:
            raise trouble
        return original(self, origins, targets, **options)

    monkeypatch.setattr(routing.Router, "route_many", failing_later)
    Path(output).write_text("old")
    assert batch(TRIPS, "--output", output).code == code
    assert Path(output).read_text() == "old"
    assert {file.name for file in Path().iterdir()} == {"in.csv", output}


def test_the_public_geocoder_is_not_used_in_bulk(batch, monkeypatch):
    asked = []
    place = routing.Place(60.17, 24.94, "Somewhere", "house")
    monkeypatch.setattr(routing.Router, "geocode", lambda _, text: asked.append(text) or place)
    monkeypatch.setattr(batch_job, "_ROWS_PER_CHUNK", 1000)
    monkeypatch.delenv("ROUTING_NOMINATIM_URL", raising=False)
    count = MAX_PUBLIC_LOOKUPS + 1
    content = "from,to\n" + "".join(f"Depot,Street {number}\n" for number in range(1, count))
    assert "not for bulk use" in batch(content, "--geocoder", "nominatim").refusal
    assert len(asked) <= 1

    asked.clear()
    monkeypatch.setenv("ROUTING_NOMINATIM_URL", "http://127.0.0.1:1")
    assert set(batch(content, "--geocoder", "nominatim").column("status")) == {"ok"}
    assert len(asked) == count
