"""What CSV files and workbooks hold, as other libraries read them."""

import csv
import io
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing.io.tables import xlsx_output
from routing.io.tables.blocks import ColumnGroup
from routing.io.tables.csv_output import write_csv

A, B = "Unioninkatu 34", "Fredrikinkatu 32"
TEXTS = st.none() | st.text('aé,;"\n ', max_size=5).map("x{}".format)
NUMBERS = st.none() | st.floats(allow_nan=False) | st.integers(0, 10**9).map(lambda n: n / 1000)


@given(st.lists(st.tuples(TEXTS, NUMBERS), min_size=1), st.sampled_from(",;"))
def test_csv_reads_back_as_it_was(rows, delimiter):
    texts, numbers = zip(*rows, strict=True)
    repeated = ColumnGroup(
        pa.table({"t": pa.array(texts, pa.string())}), np.arange(len(rows))[::-1]
    )
    stream = io.BytesIO()
    block = [repeated, ColumnGroup(pa.table({"n": pa.array(numbers, pa.float64())}))]
    write_csv(stream, [block, block], delimiter)
    header, *read = csv.reader(io.StringIO(stream.getvalue().decode()), delimiter=delimiter)
    assert header == ["t", "n"]
    assert tuple(text or None for text, _ in read) == texts[::-1] * 2
    assert tuple(float(n.replace(",", ".")) if n else None for _, n in read) == numbers * 2


def sheet_rows(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_a_workbook_keeps_text_as_text_and_gives_numbers_as_numbers(batch, router):
    texts = ["=1+1", "{=A1}", "007", "+358-40-1234567", "http://example.org", "<r>a&b</r>"]
    content = "=h,to\n" + "".join(f"{text},{B}\n" for text in texts) + "x,Nowhere Lane 7\n"
    assert batch(content, "--from", A, "--output", "out.xlsx").code == 0
    rows = sheet_rows("out.xlsx")
    assert [(row[0].value, row[0].data_type) for row in rows] == [
        (text, "s") for text in ["=h", *texts, "x"]
    ]
    assert (rows[1][2].value, rows[-1][2].value) == (round(router.route(A, B).distance_m, 3), None)


@pytest.mark.parametrize(
    "command",
    [
        ["batch", "in.csv", "--from", A],
        ["matrix", "in.csv"],
        ["matrix", "in.csv", "--wide", "cost"],
        ["nearest-of", "in.csv", "in.csv"],
        ["accessibility", "in.csv", "in.csv"],
    ],
)
@pytest.mark.parametrize(
    ("typed", "written"),
    [
        (["12", "", "-3"], [12, None, -3]),
        (["2,5", "1,250", "7"], [2.5, 1.25, 7]),
        (["00100", "9490", "9494"], None),
        (["1.200", "3", "4"], None),
        (["9.30", "10.15", "11.00"], None),
        (["12", "n/a", "3"], None),
        (["12E3", "1", "2"], None),
        (["1234567890123456", "1", "2"], None),
    ],
)
def test_the_users_own_numbers_are_numbers_in_a_workbook(run, command, typed, written):
    Path("in.csv").write_text("value;address\n" + "".join(f"{cell};{B}\n" for cell in typed))
    assert run(*command, "--output", "out.xlsx").code == 0
    values = [row[0].value for row in sheet_rows("out.xlsx")[1:]]
    assert list(dict.fromkeys(values)) == (written or typed)


def test_a_column_that_parquet_calls_text_stays_text_in_a_workbook(run):
    pq.write_table(pa.table({"code": ["12", "3"], "to": [A, B]}), "in.parquet")
    assert run("batch", "in.parquet", "--from", A, "--output", "out.xlsx").code == 0
    assert [row[0].value for row in sheet_rows("out.xlsx")] == ["code", "12", "3"]


def test_times_are_times_in_a_workbook_unless_they_have_a_zone(run):
    times = [datetime(2027, 3, 1, 8, 30, 15), datetime(1850, 1, 1)]
    zoned = [time.replace(tzinfo=UTC) for time in times]
    pq.write_table(pa.table({"seen": times, "zoned": zoned, "to": [A, B]}), "in.parquet")
    assert run("batch", "in.parquet", "--from", A, "--output", "out.xlsx").code == 0
    _, first, second = sheet_rows("out.xlsx")
    assert (first[0].value, second[0].value) == (times[0], "1850-01-01 00:00:00")
    assert datetime.fromisoformat(first[1].value) == zoned[0]


def test_a_long_id_keeps_its_digits(run):
    pq.write_table(pa.table({"id": [2**60 + 1, 7], "address": [A, B]}), "in.parquet")
    assert run("matrix", "in.parquet", "--wide", "cost", "--output", "out.xlsx").code == 0
    assert [row[0].value for row in sheet_rows("out.xlsx")] == ["id", str(2**60 + 1), 7]


@pytest.mark.parametrize(
    ("cell", "cause"), [("x", "holds 2 rows"), ("x" * 40_000, "32,767")], ids=len
)
def test_what_a_sheet_cannot_hold_is_refused(batch, monkeypatch, cell, cause):
    monkeypatch.setattr(xlsx_output, "MAX_ROWS", 2)
    content = "note,to" + f"\n{cell},{B}" * (3 if cell == "x" else 1)
    assert cause in batch(content, "--from", A, "--output", "out.xlsx").refusal
    assert [file.name for file in Path().iterdir()] == ["in.csv"]
