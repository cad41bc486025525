"""Rows as CSV text, in which no cell can run as a spreadsheet's formula.

The lines are joined by Arrow's string functions. `pyarrow.csv.write_csv` gives the same bytes, but
formats and quotes a matrix's origin anew in each of its rows. That made the whole command 13%
slower for 1,000 x 1,000 places.
"""

from collections.abc import Iterable
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from routing.io.tables.blocks import Block, as_text, column_names

_FORMULA = r"^(?:[\s\p{Z}]*[-+=@＝＋－＠]|[\t\r])"
_FORMULA_SIGNS = frozenset("-+=@＝＋－＠")
_NUMBER = r"""[-+−]?[\d.,][\d.,°'"]*(?:[eE][-+]?\d+)?%?"""
_TELEPHONE = r"\+[\p{Z}(]*\d[\d\p{Z}\p{Pd}()./]*(?:(?i:x|ext\.?) ?\d+)?"
# These name no cell and no function, so a spreadsheet can run nothing by them.
_HARMLESS = rf"^ *(?:{_NUMBER}(?:[,; ]+{_NUMBER})*|{_TELEPHONE}(?:[,;]? *{_TELEPHONE})*|-+) *$"
_CONTROL_CHARACTERS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_LARGEST_IN_THOUSANDTHS = 1e9


def write_csv(stream: IO[bytes], blocks: Iterable[Block], delimiter: str) -> None:
    """Text is always quoted, and a missing value is empty. Semicolons bring decimal commas."""
    for_terminal = stream.isatty()
    for index, block in enumerate(blocks):
        if index == 0:
            names = _quoted(_escaped(pa.array(column_names(block), pa.string()), for_terminal))
            stream.write(delimiter.join(names.to_pylist()).encode() + b"\n")
        fields = []
        for position, group in enumerate(block):
            texts = [_formatted(column, delimiter, for_terminal) for column in group.cells.columns]
            if position == len(block) - 1:
                texts[-1] = pc.binary_join_element_wise(texts[-1], "\n", "")
            if group.rows is None:
                fields += texts
            else:
                fields.append(pc.binary_join_element_wise(*texts, delimiter).take(group.rows))
        stream.write(_concatenated(pc.binary_join_element_wise(*fields, delimiter)))
        stream.flush()


def _formatted(column: pa.ChunkedArray, delimiter: str, for_terminal: bool) -> pa.Array:
    """Each cell as it stands between the delimiters."""
    if pa.types.is_integer(column.type):
        texts = as_text(column).combine_chunks()
    elif pa.types.is_floating(column.type):
        texts = _float_texts(column.combine_chunks())
        if delimiter == ";":
            texts = _quoted(pc.replace_substring(texts, ".", ","))
    else:
        texts = _quoted(_escaped(as_text(column).combine_chunks(), for_terminal))
    return texts.fill_null("") if texts.null_count else texts


def _float_texts(numbers: pa.Array) -> pa.Array:
    """Our own figures are whole thousandths, which are quicker to format as integers."""
    values = numbers.to_numpy(zero_copy_only=False).astype(float, copy=False)
    thousandths = np.rint(values.clip(0, _LARGEST_IN_THOUSANDTHS) * 1000)
    if np.count_nonzero(thousandths / 1000 != values) > numbers.null_count:
        return as_text(numbers)
    digits = pa.array(thousandths, from_pandas=True).cast(pa.int64(), safe=False).cast(pa.string())
    with_point = pc.binary_replace_slice(pc.ascii_lpad(digits, 4, "0"), -3, -3, ".")
    return pc.ascii_rtrim(pc.ascii_rtrim(with_point, "0"), ".")


def _quoted(text: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")


def _concatenated(lines: pa.Array) -> pa.Buffer:
    """The bytes of all the lines. Arrow already stores a new array's texts end to end."""
    _, offsets, utf8 = lines.buffers()
    return utf8[: np.frombuffer(offsets, np.int32)[len(lines)]]


def _escaped(text: pa.Array, for_terminal: bool) -> pa.Array:
    """An apostrophe keeps a spreadsheet from running a cell. A terminal gets no control codes."""
    if for_terminal:
        text = pc.replace_substring_regex(text, _CONTROL_CHARACTERS, " ")
    # Most columns are cleared by their first characters, which is quicker than matching each cell.
    first_characters = pc.unique(pc.utf8_slice_codeunits(text, 0, 1)).drop_null().to_pylist()
    if not any(first in _FORMULA_SIGNS or first.isspace() for first in first_characters):
        return text
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
