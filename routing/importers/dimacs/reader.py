"""DIMACS files as arrays. Lines that begin with `c` are comments.

p sp 3 2        A graph has 3 nodes, numbered from 1, and 2 arcs.
a 1 2 803       An arc leads from node 1 to node 2, and weighs 803.

p aux sp co 3               A file has the coordinates of 3 nodes.
v 1 -73530767 41085396      Node 1 has this x and y.
"""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.errors import InputError
from routing.importers.dimacs.scanning import UNUSUAL, scan_lines
from routing.importers.graph_files import line_error, open_bytes
from routing.support.arrays import Array
from routing.support.memory import require_memory

MAX_NODES, MAX_ARCS = 100_000_000, 250_000_000
MAX_NUMBER = 2**53 - 1
"""A float holds every whole number up to this one."""

_BYTES_PER_NODE, _BYTES_PER_ARC = 200, 150
_BLOCK_BYTES = 1 << 20
_PROBLEM = re.compile(r"p\s+sp\s+(\d{1,18})\s+(\d{1,18})")


class Arcs(NamedTuple):
    """A graph. Its nodes are counted from 0 here."""

    node_count: int
    tail: Array
    head: Array
    weight: Array


class _LineKind(NamedTuple):
    """A line of data, which has a letter and three numbers."""

    letter: str
    form: str
    node_fields: int
    """How many of the numbers, from the first, are nodes."""
    value_name: str
    """What the other numbers are."""
    least_value: int


_ARC = _LineKind("a", "a FROM TO WEIGHT", 2, "weight", 0)
_POSITION = _LineKind("v", "v NODE X Y", 1, "coordinate", -MAX_NUMBER)


def read_arcs(path: Path) -> Arcs:
    """Read a .gr file.

    Raises:
        InputError: A line is malformed, there are not as many arcs as it says, or it is too large.
        StorageError: Its network would not fit in memory.
    """
    with open_bytes(path) as stream:
        lines = _content_lines(stream)
        line_number, line = next(lines, (0, ""))
        node_count, arc_count = _declared_size(path, line_number, line)
        tail, head, weight = _read_columns(path, stream, next(lines, None), _ARC, node_count)
    if len(tail) != arc_count:
        raise InputError(
            f"{path.name}, line {line_number}: the file declares {arc_count:,} arcs, but has "
            f"{len(tail):,}.",
            "If it is cut short, download it again. Otherwise correct that line.",
        )
    return Arcs(node_count, tail, head, weight)


def read_coordinates(path: Path, node_count: int) -> Array:
    """Read a .co file, as a row of x and y for each node of its graph.

    Raises:
        InputError: A line is malformed, or a node has no position or several.
    """
    with open_bytes(path) as stream:
        lines = (item for item in _content_lines(stream) if not item[1].startswith("p"))
        node, x, y = _read_columns(path, stream, next(lines, None), _POSITION, node_count)
    line_counts = np.bincount(node, minlength=node_count)
    if line_counts.max() > 1:
        raise _repeated_node_error(path, int(line_counts.argmax()) + 1)
    if len(node) < node_count:
        raise InputError(
            f"{path.name} has no line for node {line_counts.argmin() + 1}: it has {len(node):,} of "
            f"the graph's {node_count:,} nodes.",
            "It may be cut short, or belong to another graph. Replace it, or move it away.",
        )
    xy = np.empty((node_count, 2))
    xy[node, 0], xy[node, 1] = x, y
    return xy


def _content_lines(stream: BufferedIOBase) -> Iterator[tuple[int, str]]:
    """The number and the text of each line that is neither blank nor a comment."""
    for line_number, line in enumerate(map(_as_text, stream), 1):
        if _has_content(line):
            yield line_number, line


def _as_text(line: bytes) -> str:
    """A line without the spaces around it. Only comments have letters beyond ASCII."""
    return line.decode("utf-8-sig", "replace").strip()


def _has_content(line: str) -> bool:
    return bool(line) and not line.startswith("c")


def _declared_size(path: Path, line_number: int, line: str) -> tuple[int, int]:
    """The numbers of nodes and arcs in the problem line."""
    hint = "A DIMACS graph begins with that line, after any comments."
    if not line:
        raise InputError(f"{path.name} has no line 'p sp NODES ARCS'.", hint)
    if not (match := _PROBLEM.fullmatch(line)):
        raise line_error(path, line_number, line, "is not of the form 'p sp NODES ARCS'", hint)
    node_count, arc_count = map(int, match.groups())
    if not node_count:
        raise line_error(path, line_number, line, "declares no nodes")
    if node_count > MAX_NODES or arc_count > MAX_ARCS:
        fault = f"is over the limit of {MAX_NODES:,} nodes and {MAX_ARCS:,} arcs"
        raise line_error(path, line_number, line, fault, "Use a smaller graph.")
    require_memory(_BYTES_PER_NODE * node_count + _BYTES_PER_ARC * arc_count, path.name)
    return node_count, arc_count


def _read_columns(
    path: Path,
    stream: BufferedIOBase,
    first_line: tuple[int, str] | None,
    kind: _LineKind,
    node_count: int,
) -> list[Array]:
    """The three numbers of the first line of data, which has been read, and of all after it."""
    line_number, line = first_line or (0, "")
    blocks = [_parse_lines(path, line.encode(), line_number, kind, node_count)]
    line_number += 1
    while text := stream.read(_BLOCK_BYTES) + stream.readline():
        text = text if text.endswith(b"\n") else text + b"\n"
        # The extra column is for a last line that is too short, of which the scan still writes a
        # part.
        numbers = np.empty((3, len(text) // len("a 1 2 3\n") + 1), np.int64)
        row_count, line_count = scan_lines(np.frombuffer(text, np.uint8), ord(kind.letter), numbers)
        if row_count != UNUSUAL and _are_sound(numbers[:, :row_count], kind, node_count):
            blocks.append(_as_columns(numbers[:, :row_count], kind))
        else:
            blocks.append(_parse_lines(path, text, line_number, kind, node_count))
        line_number += line_count or text.count(b"\n")
    return [np.concatenate(parts) for parts in zip(*blocks, strict=True)]


def _are_sound(numbers: Array, kind: _LineKind, node_count: int) -> bool:
    """Whether the least and the greatest of each column are allowed."""
    extremes = (numbers.min(axis=1), numbers.max(axis=1)) if numbers.size else ()
    return not any(_fault_in(row.tolist(), kind, node_count) for row in extremes)


def _as_columns(numbers: Array, kind: _LineKind) -> list[Array]:
    """Nodes as indexes from 0, and the other numbers as floats."""
    nodes, values = numbers[: kind.node_fields], numbers[kind.node_fields :]
    return [*(nodes.astype(np.int32) - 1), *values.astype(float)]


def _parse_lines(
    path: Path, text: bytes, first_number: int, kind: _LineKind, node_count: int
) -> list[Array]:
    """The columns of lines that may have decimals or a fault. The first is `first_number`."""
    rows = []
    for line_number, line in enumerate(map(_as_text, text.split(b"\n")), first_number):
        if not _has_content(line):
            continue
        letter, *fields = line.split()
        numbers = []
        with suppress(ValueError):
            numbers = [
                *map(int, fields[: kind.node_fields]),
                *map(float, fields[kind.node_fields :]),
            ]
        if letter != kind.letter or len(numbers) != 3:
            raise line_error(path, line_number, line, f"is not of the form '{kind.form}'")
        if fault := _fault_in(numbers, kind, node_count):
            raise line_error(path, line_number, line, fault)
        rows.append(numbers)
    return _as_columns(np.array(rows, float).reshape(-1, 3).T, kind)


def _fault_in(numbers: list[float], kind: _LineKind, node_count: int) -> str | None:
    for node in numbers[: kind.node_fields]:
        if not 1 <= node <= node_count:
            return f"names node {node}, but the graph's nodes are 1 to {node_count}"
    for value in numbers[kind.node_fields :]:
        if math.isnan(value):
            return f"has a {kind.value_name} that is not a number"
        if abs(value) > MAX_NUMBER:
            return f"has a {kind.value_name} beyond the limit of {MAX_NUMBER:,}"
        if value < kind.least_value:
            return f"has a negative {kind.value_name}"
    return None


def _repeated_node_error(path: Path, node: int) -> InputError:
    with open_bytes(path) as stream:
        lines = (
            (line_number, line)
            for line_number, line in _content_lines(stream)
            if line.startswith(_POSITION.letter) and int(line.split()[1]) == node
        )
        (first_number, _), (line_number, line) = itertools.islice(lines, 2)
    fault = f"places node {node} again, after line {first_number}"
    return line_error(path, line_number, line, fault, "Remove one of the two.")
