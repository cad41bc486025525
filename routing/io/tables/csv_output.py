"""Rows as CSV text.

Arrow's own writer would check and quote the cells of a matrix's origin anew in each of its rows,
which takes longer than finding the routes.
"""

from collections.abc import Iterable
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.io.tables.blocks import Block, as_text, column_names
from routing.support.arrays import Array
from routing.support.jit import inline, kernel, unsigned

_FORMULA = r"^(?:[\s\p{Z}]*[-+=@＝＋－＠]|[\t\r])"
_NUMBER = r"""[-+−]?[\d.,][\d.,°'"]*(?:[eE][-+]?\d+)?%?"""
_TELEPHONE = r"\+[\p{Z}(]*\d[\d\p{Z}\p{Pd}()./]*(?:(?i:x|ext\.?) ?\d+)?"
# These name no cell and no function, so a spreadsheet can run nothing by them.
_HARMLESS = rf"^ *(?:{_NUMBER}(?:[,; ]+{_NUMBER})*|{_TELEPHONE}(?:[,;]? *{_TELEPHONE})*|-+) *$"
_CONTROL_CHARACTERS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_LARGEST_FIXED = 1e9
_MOST_FIXED_BYTES = len("1000000000.000")
_MISSING = -1
_ZERO, _POINT, _NEWLINE = b"0.\n"


class _Style(NamedTuple):
    delimiter: str
    for_terminal: bool


class _Field(NamedTuple):
    """One column, or several that always go together."""

    codes: Array
    """By row: an index into `texts`. Without those, a number in thousandths, or _MISSING."""
    texts: pa.Array | None = None


def write_csv(stream: IO[bytes], blocks: Iterable[Block], delimiter: str) -> None:
    """Text is always quoted, and a missing value is empty. Semicolons bring decimal commas."""
    style = _Style(delimiter, stream.isatty())
    for index, block in enumerate(blocks):
        if not index:
            names = _quoted(_inert(pa.array(column_names(block), pa.string()), style))
            stream.write(delimiter.join(names.to_pylist()).encode() + b"\n")
        fields = []
        for cells, rows in block:
            if rows is None:
                fields += [_field(column, style) for column in cells.columns]
            else:
                texts = [_texts(column, style) for column in cells.columns]
                joined = pc.binary_join_element_wise(*texts, delimiter)
                fields.append(_Field(rows, joined))
        stream.write(_lines(fields, delimiter).data)
        stream.flush()


def _field(column: pa.ChunkedArray, style: _Style) -> _Field:
    if pa.types.is_float64(column.type) and style.delimiter != ";":
        # Our own figures are whole thousandths, which need no search for their shortest text.
        numbers = column.to_numpy()
        thousandths = np.rint(numbers.clip(0, _LARGEST_FIXED) * 1000)
        if np.count_nonzero(thousandths / 1000 != numbers) == column.null_count:
            return _Field(np.fmax(thousandths, _MISSING).astype(np.int64))
    return _Field(np.arange(len(column)), _texts(column, style))


def _texts(column: pa.ChunkedArray, style: _Style) -> pa.Array:
    texts = as_text(column).combine_chunks()
    if pa.types.is_floating(column.type) and style.delimiter == ";":
        texts = _quoted(pc.replace_substring(texts, ".", ","))
    elif not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        texts = _quoted(_inert(texts, style))
    return texts.fill_null("")


def _inert(text: pa.Array, style: _Style) -> pa.Array:
    """An apostrophe keeps a spreadsheet from running a cell."""
    if style.for_terminal:
        text = pc.replace_substring_regex(text, _CONTROL_CHARACTERS, " ")
    # Most columns are cleared by their first characters, which is quicker than matching each cell.
    first = pc.utf8_slice_codeunits(text, 0, 1)
    if not pc.any(pc.match_substring_regex(pc.unique(first), r"[\s\p{Z}=+\-@＝＋－＠]")).as_py():
        return text
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")


def _lines(fields: list[_Field], delimiter: str) -> Array:
    """The bytes of the rows."""
    codes = np.array([field.codes for field in fields], np.int64)
    is_number = np.array([field.texts is None for field in fields])
    size = codes.size + codes.shape[1] * int(is_number.sum()) * _MOST_FIXED_BYTES
    texts = [pa.array([""], pa.large_string())]  # so that Arrow has buffers even for no rows
    for own, field in zip(codes, fields, strict=True):
        if field.texts is not None:
            size += int(pc.binary_length(field.texts).to_numpy()[own].sum())
            own += sum(map(len, texts))
            texts.append(field.texts.cast(pa.large_string()))
    _, first_byte, utf8 = pa.concat_arrays(texts).buffers()
    lines = np.empty(size, np.uint8)
    buffers = np.frombuffer(first_byte, np.int64).copy(), np.frombuffer(utf8, np.uint8).copy()
    return lines[: _write_lines(codes, is_number, *buffers, ord(delimiter), lines)]


@kernel
def _write_lines(
    codes: Array, is_number: Array, first_byte: Array, utf8: Array, delimiter: int, lines: Array
) -> int:
    size = 0
    for row in range(codes.shape[1]):
        for field in range(codes.shape[0]):
            code = codes[field, row]
            if not is_number[field]:
                start, length = first_byte[code], first_byte[code + 1] - first_byte[code]
                for offset in range(length):
                    lines[unsigned(size + offset)] = utf8[unsigned(start + offset)]
                size += length
            elif code != _MISSING:
                size = _write_number(code, lines, size)
            lines[size] = delimiter
            size += 1
        lines[size - 1] = _NEWLINE
    return size


@inline
def _write_number(thousandths: int, lines: Array, start: int) -> int:
    """Write it without trailing zeros. Returns the position after it."""
    point, power = start + 1, 10_000
    while power <= thousandths:
        point, power = point + 1, power * 10
    for position in range(point + 3, start - 1, -1):
        if position != point:
            lines[unsigned(position)] = _ZERO + thousandths % 10
            thousandths //= 10
    lines[point] = _POINT
    end = point + 4
    while lines[end - 1] == _ZERO:
        end -= 1
    return point if end == point + 1 else end
