"""Lists of stops, as they are pasted into the live page or dropped on it."""

import io
import zipfile

import openpyxl
import pytest

from routing.errors import InputError
from routing.io.tables.stop_lists import read_stop_list

ADDRESSES = ["Annankatu 20, Helsinki", "Yrjönkatu 5, Helsinki"]
POINTS = ["60.170000,24.940000", "60.160000,24.950000"]


def workbook(*rows, padding_bytes=0):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(padding_bytes))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "stops"),
    [
        ("\n".join(ADDRESSES).encode(), ADDRESSES),
        ("\r\nAnnankatu 20\tHelsinki\r\n\r\nYrjönkatu 5\tHelsinki\r\n".encode(), ADDRESSES),
        ("Kamppi\nYrjönkatu 5, Helsinki".encode("utf-16"), ["Kamppi", "Yrjönkatu 5, Helsinki"]),
        (b"Annankatu 20, Helsinki\nKamppi", ["Annankatu 20, Helsinki", "Kamppi"]),
        ("Straße;Nr;Ort\nAnnankatu;20;Helsinki\nYrjönkatu;5;Helsinki".encode("cp1252"), ADDRESSES),
        (b"lon;lat\n24,94;60,17\n24,95;60,16", POINTS),
        (workbook(["Address"], *zip(ADDRESSES)), ADDRESSES),
        (workbook(*zip(ADDRESSES)), ADDRESSES),
    ],
    ids=["lines", "cells", "UTF-16", "ragged", "German", "degrees", "workbook", "no header"],
)
def test_the_places_of_a_list(content, stops):
    assert read_stop_list(content, "a.csv", 5) == (stops, [])


def test_what_is_not_used_is_named():
    content = b"Monday\ncustomer,address,latest\nAnna,Kamppi,9:00\nBo,,10:00\nCy,Kluuvi,11:00"
    stops, notices = read_stop_list(content, "a.csv", 5)
    assert stops == ["Kamppi", "Kluuvi"]
    assert notices == [
        "Row 2 is the header, so those above are not used.",
        "Row 2 under the header is left out. The place is empty.",
        "Only the places are read, and not the columns 'customer', 'latest'.",
    ]


def test_a_row_of_sums_is_no_stop():
    stops, notices = read_stop_list(b"lat,lon\n60.17,24.94\n60.16,24.95\n120.33,49.89", "a.csv", 5)
    assert stops == POINTS
    assert notices[0].startswith("Row 3 under the header is left out.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a 1\nb 2\nc 3", "has more than 2 stops"),
        (b"address\na 1\nb 2\nc 3", "has more than 2 stops"),
        (b"", "has no rows"),
        (b"address\n", "has no places"),
        (b"from,to\nKamppi,Kluuvi", "could be in"),
        (b'<?xml version="1.0"?><gpx/>', "is no spreadsheet"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x81", "is not CSV text"),
    ],
    ids=["long", "long table", "empty", "header only", "two ends", "GPX", "picture"],
)
def test_refusals_name_the_file(content, cause):
    with pytest.raises(InputError, match=f"mine.csv.*{cause}"):
        read_stop_list(content, "mine.csv", 2)


def test_a_small_workbook_that_unpacks_too_far_is_refused():
    with pytest.raises(InputError, match="more than 20 MB"):
        read_stop_list(workbook(["address"], padding_bytes=20_000_000), "a.xlsx", 2)
