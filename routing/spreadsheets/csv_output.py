"""Rows as CSV text.

Arrow's own writer would check and quote the cells of a matrix's origin anew in each of its rows,
which takes longer than finding the routes.
"""

import functools
from collections.abc import Iterable
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.spreadsheets.cells import Block, as_text, column_names

_FORMULA = r"^(?:[\s\p{Z}]*[-+=@＝＋－＠]|[\t\r])"
_NUMBER = r"""[-+−]?[\d.,][\d.,°'"]*(?:[eE][-+]?\d+)?%?"""
_TELEPHONE = r"\+[\p{Z}(]*\d[\d\p{Z}\p{Pd}()./]*(?:(?i:x|ext\.?) ?\d+)?"
# These name no cell and no function, so a spreadsheet can run nothing by them.
_HARMLESS = rf"^ *(?:{_NUMBER}(?:[,; ]+{_NUMBER})*|{_TELEPHONE}(?:[,;]? *{_TELEPHONE})*|-+) *$"
_CONTROL_CHARACTERS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_MOST_THOUSANDTHS = 10**12


class _Style(NamedTuple):
    delimiter: str
    for_terminal: bool


def write_csv(stream: IO[bytes], blocks: Iterable[Block], delimiter: str) -> None:
    """Text is always quoted, and a missing value is empty. Semicolons bring decimal commas."""
    style = _Style(delimiter, stream.isatty())
    for index, block in enumerate(blocks):
        if not index:
            names = _quoted(_inert(pa.array(column_names(block), pa.string()), style))
            stream.write(delimiter.join(names.to_pylist()).encode() + b"\n")
        fields: list[pa.Array] = []
        for cells, rows in block:
            own = [_field(column, style) for column in cells.columns]
            fields += own if rows is None else [_joined(own, delimiter).take(rows)]
        fields[-1] = _joined([fields[-1], "\n"], "")
        stream.write(_characters(_joined(fields, delimiter)))
        stream.flush()


def _field(column: pa.ChunkedArray, style: _Style) -> pa.Array:
    values = column.combine_chunks()
    if pa.types.is_dictionary(values.type):
        return _field(pa.chunked_array([values.dictionary]), style).take(values.indices)
    if pa.types.is_integer(values.type):
        return values.cast(pa.string())
    if not pa.types.is_floating(values.type):
        return _quoted(_inert(as_text(column).combine_chunks(), style))
    if style.delimiter == ";":
        return _quoted(pc.replace_substring(_decimals(values), ".", ","))
    return _decimals(values)


def _decimals(values: pa.Array) -> pa.Array:
    """The shortest text for each number. Whole thousandths take half the time as two integers."""
    if pa.types.is_float64(values.type):
        numbers = values.fill_null(0).to_numpy()
        thousandths = np.rint(numbers.clip(0, _MOST_THOUSANDTHS / 1000) * 1000)
        if np.array_equal(thousandths / 1000, numbers):
            whole, rest = np.divmod(thousandths.astype(np.int64), 1000)
            missing = values.is_null().to_numpy(zero_copy_only=False)
            digits = pa.array(whole, mask=missing).cast(pa.string())
            return pc.binary_join_element_wise(digits, _fractions().take(rest), "")
    return values.cast(pa.string())


@functools.cache
def _fractions() -> pa.Array:
    return pa.array([f".{thousandths:03}".rstrip("0").rstrip(".") for thousandths in range(1000)])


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
    if b'"' in _characters(text).to_pybytes():
        text = pc.replace_substring(text, '"', '""')
    return pc.binary_join_element_wise('"', text, '"', "")


def _joined(fields: list[pa.Array | str], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*fields, separator, null_handling="replace")


def _characters(text: pa.Array) -> pa.Buffer:
    """All the strings end to end, as Arrow already holds them."""
    if not len(text):
        return pa.py_buffer(b"")
    _, offsets, characters = text.buffers()
    first_byte = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    return (characters or pa.py_buffer(b""))[first_byte[0] : first_byte[-1]]
