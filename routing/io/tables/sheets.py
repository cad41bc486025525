"""CSV files and workbooks as rows of text. Which row is the header is not yet known."""

import csv
import datetime
import io
import math
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from routing.errors import InputError, quoted
from routing.support.progress import notice

NOTES_SHEET = "notes on the routes"
"""The sheet on which a saved result says what it is for, and gives its notices."""

HEADER_WITHIN_ROWS = 30
MAX_UNPACKED_BYTES = 500_000_000
"""The limit for a workbook, which is a zip archive."""

_BLOCK_BYTES = 1 << 20
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]  # the first two only with a BOM
_SNIFFED_CHARACTERS = 2000
_DELIMITERS = ["\t", ";", "|", ","]  # the likeliest to be mere punctuation comes last
_PLAIN_NUMBER_FORMAT = re.compile(r"(0+)(?:\.(0+))?(%?)")


class Sheet(NamedTuple):
    """One sheet of a workbook, or a whole CSV file."""

    name: str
    """It is empty for a CSV file."""
    rows_from: Callable[[int], Iterator[list[str]]]
    """The rows from this one on, counting from 0. One such pass can run at a time."""
    row_estimate: int | None
    width: int = 0
    """The number of columns that a workbook declares."""
    delimiter_at: Callable[[int], str] | None = None
    """The delimiter of a CSV file whose header is in this row."""


def csv_sheet(path: Path, stream: IO[bytes], encoding: str | None) -> Sheet:
    """The delimiter is taken from the first row of each pass, since a title may have another."""
    encoding = encoding or _detected_encoding(path, stream)
    stream.seek(0)
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    line_count = sum(block.count(b"\n") or block.count(b"\r") for block in blocks)
    try:
        text = io.TextIOWrapper(stream, encoding, newline="")
    except LookupError:
        raise InputError(f"Unknown encoding {quoted(encoding)}.", "Try utf-8 or cp1252.") from None

    def dialect_at(row: int) -> dict[str, Any]:
        text.seek(0)
        line = next(islice(text, row, None), "")
        if "\0" in line:
            raise _not_text(path)
        return _dialect(line)

    def rows_from(first: int) -> Iterator[list[str]]:
        last_line = first
        try:
            dialect = dialect_at(first)
            text.seek(0)
            if text.read(1) != "\ufeff":
                text.seek(0)
            reader = csv.reader(islice(text, first, None), strict=True, **dialect)
            for row in reader:
                last_line = first + reader.line_num
                yield row
        except csv.Error as error:
            raise InputError(
                f"Cannot read the row that starts on line {last_line + 1} of {path.name}: {error}.",
                'Look there for a stray quote ("), or save the file again from a spreadsheet.',
            ) from None
        except UnicodeError:
            raise InputError(
                f"{path.name} is not all {encoding} text.",
                "Save it as UTF-8, or name its encoding, as in --encoding cp1252.",
            ) from None

    return Sheet("", rows_from, line_count, delimiter_at=lambda row: dialect_at(row)["delimiter"])


def _detected_encoding(path: Path, stream: IO[bytes]) -> str:
    from charset_normalizer import from_bytes

    # Ids and codes look like noise to its scores. These settings leave it nothing to score, so it
    # names the first encoding that fits the whole file.
    match = from_bytes(
        stream.read(), cp_isolation=_ENCODINGS, threshold=math.inf, steps=1, chunk_size=1
    ).best()
    if match is None:
        raise _not_text(path)
    if match.encoding == "cp1252":
        notice(f"Reading {path.name} as Windows-1252. If letters look wrong, give --encoding.")
    return match.encoding


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path.name} is not CSV text in UTF-8, UTF-16 or Windows-1252, nor xlsx, Parquet or a "
        "GIS file.",
        "Save it as one of those, or give --encoding.",
    )


def _dialect(header: str) -> dict[str, Any]:
    """Only the header is sniffed, since addresses and decimal commas below it would mislead."""
    sniffer = csv.Sniffer()
    sniffer.preferred = _DELIMITERS
    # The added comma gives a header of one column a delimiter too.
    sample = header[:_SNIFFED_CHARACTERS].rstrip("\r\n") + ", "
    dialect = sniffer.sniff(sample, "".join(_DELIMITERS))
    is_spaced = dialect.skipinitialspace and dialect.delimiter in header
    return {"delimiter": dialect.delimiter, "skipinitialspace": is_spaced}


def workbook_sheets(
    path: Path, stream: IO[bytes], max_unpacked_bytes: int | None = None
) -> list[Sheet]:
    """The sheets that are not hidden, but for the notes of a saved result."""
    import openpyxl

    max_unpacked_bytes = max_unpacked_bytes or MAX_UNPACKED_BYTES

    def damaged(error: Exception) -> InputError:
        return InputError(f"Cannot read {path.name} as xlsx: {error}.", "Save it as xlsx or CSV.")

    def rows_from(sheet: Any, first: int) -> Iterator[list[str]]:
        try:
            for row in sheet.iter_rows(min_row=first + 1):
                yield [_cell_text(cell) for cell in row]
        except Exception as error:
            raise damaged(error) from None

    # Its warnings are about styles and extensions, which hold no values.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        unpacked_bytes = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        if unpacked_bytes > max_unpacked_bytes:
            raise ValueError(f"it unpacks to more than {max_unpacked_bytes // 10**6} MB")
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl passes on whatever a damaged file trips over
        raise damaged(error) from None
    sheets = []
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible" and sheet.title != NOTES_SHEET:
            size = sheet.max_row, sheet.max_column or 0
            sheet.reset_dimensions()  # some programs declare too few rows, which would be lost
            sheets.append(Sheet(sheet.title, partial(rows_from, sheet), *size))
    return sheets


def _cell_text(cell: Any) -> str:
    """A cell as a spreadsheet shows it, except that dates are ISO and no number is rounded."""
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number_text(value, cell.number_format)
    if isinstance(value, datetime.timedelta) and value >= datetime.timedelta():  # as in 24:00:00
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return str(value.date() if is_midnight and "h" not in cell.number_format.lower() else value)


def _number_text(value: float, number_format: str) -> str:
    """With the padding zeros and the percent sign of a format such as 00000 or 0.0%."""
    plain = _PLAIN_NUMBER_FORMAT.fullmatch(number_format)
    zeros, decimals, percent = plain.groups("") if plain else ("", "", "")
    value *= 100 if percent else 1
    digits = str(abs(value)) if isinstance(value, int) else f"{abs(value):.15g}"
    whole, _, fraction = digits.partition(".")
    fraction = fraction.ljust(len(decimals), "0")
    if "e" not in digits:
        digits = whole.zfill(len(zeros)) + (f".{fraction}" if fraction else "")
    return ("-" if value < 0 else "") + digits + percent
