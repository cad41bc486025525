"""Files as people save them read as clean ones do, or get a message that names the cause."""

import datetime
import decimal
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from routing.io.tables import reading, sheets

CLEAN = (
    "id,name,from_lat,from_lon,to\n"
    '007,Café €,60.1699,24.9384,"Unioninkatu 34, Helsinki"\n'
    "008,Öljy,60.1712,24.9441,Yrjönkatu 21\n"
)
SEMICOLONS = (
    "id;name;from_lat;from_lon;to\r\n"
    "007;Café €;60,1699;24,9384;Unioninkatu 34, Helsinki\r\n"
    "008;Öljy;60,1712;24,9441;Yrjönkatu 21\r\n"
)
TRIP = ["Unioninkatu 34", "Fredrikinkatu 32"]
SAVED = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "title": '"Trips" from depot, to shops\nExported:,today\n\n' + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
    "header case": CLEAN.replace("from_lat,from_lon,to", "FROM LAT, FromLng ,To"),
    "trailing delimiters": SEMICOLONS.replace("21\r", "21;;\r"),
    "exponent": CLEAN.replace("60.1699", "6.01699E+01"),
    "spaces after commas": CLEAN.replace(", ", ",").replace(",", ", "),
}


def workbook(**tables):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_as_the_clean_one(batch, form):
    clean, saved = batch(CLEAN), batch(SAVED[form])
    assert saved.column("status") == ["ok", "ok"]
    for name in ("id", "name", "distance_m", "target_label"):
        assert saved.column(name) == clean.column(name)


def test_a_title_that_reads_like_a_header_is_passed_over(batch):
    outcome = batch("Destinations\nid,address\n1,Fredrikinkatu 32\n", "--from", TRIP[0])
    assert outcome.column("id") == ["1"]
    assert "row 2" in outcome.err


def test_a_row_that_reads_like_a_header_is_not_one(batch):
    outcome = batch("nimi,paikka\nStart,Fredrikinkatu 32\nA,Yrjönkatu 21\n", "--from", TRIP[0])
    assert "'nimi', 'paikka'" in outcome.refusal


def test_one_column_may_hold_bare_commas(batch):
    outcome = batch("address\nFredrikinkatu 32, Helsinki\n60.1699,24.9384\n", "--from", TRIP[0])
    assert outcome.column("address") == ["Fredrikinkatu 32, Helsinki", "60.1699,24.9384"]
    assert outcome.column("target_precision") == ["house", "coordinates"]


def test_ragged_rows_are_kept(batch):
    outcome = batch(
        "from,to,note\nUnioninkatu 34,Yrjönkatu 21\nUnioninkatu 34, Helsinki,Kamppi,x\n"
    )
    assert outcome.column("status") == ["ok", "bad_input"]
    assert outcome.column("note") == ["", "Kamppi,x"]
    assert "4 cells" in outcome.rows[1]["reason"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("code", ["aBcDéFgH", "ÅÄÖÉÈ", "—€5"])
def test_odd_codes_do_not_mislead_about_the_encoding(batch, encoding, code):
    content = f"id,to\n{code},{TRIP[1]}\n".encode(encoding)
    assert batch(content, "--from", TRIP[0]).column("id") == [code]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(batch, encoding):
    content = "note,to\n" + f"{'x' * 100_000},{TRIP[1]}\n" * 22 + "é,Yrjönkatu 21\n"
    outcome = batch(content.encode(encoding), "--from", TRIP[0])
    assert (outcome.column("note")[-1], outcome.column("status")[-1]) == ("é", "ok")


def test_a_wrong_encoding_is_named(batch):
    assert "--encoding cp1252" in batch(CLEAN.encode("cp1252"), "--encoding", "utf-8").refusal


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("a,60.1699,24.9384\nb,60.1712,24.9441\n", "2,3"),
        ("a;Fredrikinkatu;32\nb;Yrjönkatu;21\n", "2,3"),
        ("a,Nowhere Lane 7\nb,Yrjönkatu 21\n", "2"),
        ("a,Unioninkatu\nb,Yrjönkatu 21\n", "2"),
        ("a,,x\nb,Yrjönkatu 21,y\n", "2"),
    ],
)
def test_a_table_without_a_header_keeps_its_first_row_or_is_refused(batch, content, columns):
    assert "--no-header" in batch(content, "--from", TRIP[0]).refusal
    words = "--from", TRIP[0], "--to-columns", columns
    assert "--no-header" in batch(content, *words).refusal
    assert batch(content, *words, "--no-header").column("column_1") == ["a", "b"]
    assert batch(content, *words, "--header").column("a") == ["b"]


def test_columns_may_be_numbered_under_a_header(batch):
    outcome = batch("nimi,paikka\nA,Yrjönkatu 21\n", "--from", TRIP[0], "--to-columns", "2")
    assert outcome.column("nimi") == ["A"]


def test_a_workbook_may_lack_a_header_beside_a_table_that_has_one(run):
    workbook(May=[[], ["a", TRIP[0]], ["b", TRIP[1]]]).save("in.xlsx")
    Path("to.csv").write_text("address\nYrjönkatu 21\n", encoding="utf-8")
    outcome = run("matrix", "in.xlsx", "to.csv", "--from-columns", "2", "--no-header")
    assert outcome.column("origin_column_1") == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n\n", "has no header"),
        ('from,to\na,b\n"c,d\ne,f\n', "line 3"),
        ("from,to\na," + "b" * 200_000, "field limit"),
        ("from,to" + ",x" * reading.MAX_COLUMNS, "the limit is 2,000"),
        (bytes(range(256)) * 9, "is not CSV text"),
        ("from,to\n".encode("utf-16-le"), "is not CSV text"),
        (b"\xd0\xcf\x11\xe0 old", "xls file"),
        (b"PK\x03\x04 cut short", "as xlsx"),
        (b"PAR1 cut short", "is damaged"),
    ],
    ids=range(10),
)
def test_unusable_files_are_refused_with_the_cause(batch, content, cause):
    assert cause in batch(content).refusal


def test_a_name_is_neither_a_pattern_nor_a_folder(run):
    Path("a1.csv").write_text("from,to\n")
    Path("a[1].csv").write_text(CLEAN, encoding="utf-8")
    assert run("batch", "a[1].csv").column("id") == ["007", "008"]
    assert "Cannot read" in run("batch", "a*.csv").refusal
    assert "not a regular file" in run("batch", ".").refusal


def test_workbook_cells_read_as_shown(run):
    shown = [
        (120, "00000", "00120"),
        (123456789012345, "General", "123456789012345"),
        (0.1 + 0.2, "General", "0.3"),
        (-12.5, "0.00", "-12.50"),
        (60.16991, "0.00", "60.16991"),
        (0.07, "0%", "7%"),
        (True, "General", "TRUE"),
        (datetime.date(2024, 3, 1), "d.m.yyyy", "2024-03-01"),
        (datetime.datetime(2024, 3, 1, 8, 30), "d.m.yyyy h:mm", "2024-03-01 08:30:00"),
    ]
    book = workbook(Notes=[["Nothing here"]], Trips=[["Title"], [], ["from", "to", "value"]])
    for value, number_format, _ in shown:
        book["Trips"].append([*TRIP, value])
        book["Trips"].cell(book["Trips"].max_row, 3).number_format = number_format
    book.save("in.xlsx")
    assert run("batch", "in.xlsx").column("value") == [text for *_, text in shown]


def test_several_sheets_need_a_choice(run):
    workbook(May=[["from", "to"], TRIP], June=[["from", "to"], TRIP[::-1]]).save("in.xlsx")
    assert "'May', 'June'" in run("batch", "in.xlsx").refusal
    assert "no sheet 'July'" in run("batch", "in.xlsx", "--sheet", "July").refusal
    assert run("batch", "in.xlsx", "--sheet", "june").column("to") == TRIP[:1]


def test_a_workbook_that_unpacks_too_far_is_refused(run, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_UNPACKED_BYTES", 10**6)
    workbook(May=[["from", "to"], TRIP]).save("in.xlsx")
    with zipfile.ZipFile("in.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(10**6))
    assert "more than 1 MB" in run("batch", "in.xlsx").refusal


def test_parquet_types_come_through(run):
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, None], pa.uint64()),
            "price": [decimal.Decimal("-1.10"), None],
            "at": pa.array([0, 1], pa.timestamp("ms", "UTC")),
            "tags": [["a"], []],
            "kind": pa.array(["x", "y"]).dictionary_encode(),
            "lat": [60.1699, None],
            "lon": [24.9384, 24.9],
        }
    )
    pq.write_table(table, "in.parquet")
    words = "batch", "in.parquet", "--to", TRIP[0]
    assert run(*words, "--output", "out.parquet").code == 0
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names).equals(pq.read_table("in.parquet"))
    assert written["status"].to_pylist() == ["ok", "bad_input"]
    assert written["distance_m"].null_count == 1
    assert run(*words).cells[1][:2] == [str(2**63 + 1), "-1.10"]
    assert run(*words, "--output", "out.gpkg").code == 0


def test_parquet_text_views_and_repeated_names_are_read(run):
    columns = [pa.array(TRIP, pa.string_view()), pa.array([1, 2]), pa.array([3, 4])]
    pq.write_table(pa.table(columns, ["address", "x", "x"]), "in.parquet")
    assert run("matrix", "in.parquet").cells[3][:3] == [TRIP[1], "2", "4"]
