"""TNTP files as arrays.

A file begins with metadata such as `<NUMBER OF ZONES> 24`. A line that begins with `~` is a
comment, and the last one before the links usually names their columns. Rows end in a semicolon.
"""

import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import numpy as np

from routing.errors import InputError
from routing.importers.graph_files import line_error, open_bytes
from routing.support.arrays import Array
from routing.support.progress import notice

MAX_LINKS, MAX_ZONES, MAX_PAIRS = 2_000_000, 100_000, 50_000_000

_MAX_NODE = 10**15
_DOS_END_OF_FILE = "\x1a"
# The columns in their usual order, each with a pattern for the names that headers give it.
_COLUMN_NAMES = {
    "init_node": r"(init|tail|from|a)_?(node)?",
    "term_node": r"(term|head|to)_?(node)?|b_?node",
    "capacity": r"cap(acity)?",
    "length": r"length|distance",
    "free_flow_time": r"free_?flow(_?time)?|ff?tt?|ftime",
    "b": r"b|alpha",
    "power": r"power|beta",
    "link_speed": r"speed(_limit)?",
    "toll": r"toll",
    "link_type": r"(link_?)?type",
}
_USUAL_COLUMNS = list(_COLUMN_NAMES)
_END_COLUMNS, _REQUIRED_COLUMNS = _USUAL_COLUMNS[:2], _USUAL_COLUMNS[:7]
_METADATA = re.compile(r"<([^>]*)>(.*)")
# Totals are printed with fewer digits than the trips that they sum.
_TOTAL_TOLERANCE = 1e-4


class LinkTable(NamedTuple):
    """The content of a network file."""

    columns: dict[str, Array]
    """By name, a number for each link. The names are those of `_COLUMN_NAMES`, or the header's."""
    units: dict[str, str]
    """By the name of a column, what a header says in brackets after it."""
    zone_count: int
    first_thru_node: int
    cost_factors: list[str]
    """The metadata, such as TOLL FACTOR, that add something to the cost of a link."""


class NodeTable(NamedTuple):
    """The content of a node file."""

    xy_by_node: dict[int, tuple[float, float]]
    is_in_degrees: bool
    """Whether its header calls the columns longitude and latitude."""


class TripTable(NamedTuple):
    """The content of a trips file, without the pairs that have no demand."""

    zones: Array
    """The nodes that it names, in ascending order."""
    origins: Array
    targets: Array
    amounts: Array


class _TntpFile:
    """Yields the lines of data, and gathers the metadata and comments that it passes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.metadata: dict[str, tuple[int, str]] = {}
        """By its name in capitals, the number of each item's line, and its value."""
        self.last_comment = ""
        self.line_number, self.line = 0, ""

    def __iter__(self) -> Iterator[str]:
        with open_bytes(self.path) as stream:
            lines = io.TextIOWrapper(cast(BinaryIO, stream), "utf-8-sig", "replace")
            for self.line_number, line in enumerate(lines, 1):
                self.line = line.strip().removesuffix(_DOS_END_OF_FILE)
                if self.line.startswith("~"):
                    self.last_comment = self.line
                elif match := _METADATA.match(self.line):
                    self.metadata[match[1].strip().upper()] = self.line_number, match[2].strip()
                elif data := self.line.partition("~")[0].strip("; \t"):
                    yield data

    def error(self, fault: str, hint: str = "") -> InputError:
        """The error for the line that was yielded last."""
        return line_error(self.path, self.line_number, self.line, fault, hint)

    def count(self, name: str, limit: int) -> int | None:
        """A whole number in the metadata, or None if it is not there."""
        if name not in self.metadata:
            return None
        line_number, text = self.metadata[name]
        line = f"<{name}> {text}"
        if not re.fullmatch(r"[0-9]{1,18}", text):
            raise line_error(self.path, line_number, line, "does not give a whole number")
        if int(text) > limit:
            raise line_error(self.path, line_number, line, f"is over the limit of {limit:,}")
        return int(text)

    def number(self, text: str, name: str) -> float:
        """A field of the current line."""
        with suppress(ValueError):
            if not math.isnan(value := float(text)):
                return value
        raise self.error(f"has no number for {name}")

    def node(self, text: str) -> int:
        """A field of the current line that numbers a node."""
        value = self.number(text, "a node")
        if not (0 <= value < _MAX_NODE and value.is_integer()):
            raise self.error(f"has {text.strip()} where the number of a node belongs")
        return int(value)


class _Numbered:
    """The nodes or the zones that a file has named so far.

    Most files number them from 1, but some use any numbers. So only their count can be checked.
    """

    def __init__(self, file: _TntpFile, count_name: str, limit: int) -> None:
        self._file, self._count_name, self._limit = file, count_name, limit
        self.first_mentions: dict[int, tuple[int, str]] = {}
        """By number, the line that first named it."""

    def read(self, text: str) -> int:
        """A field of the file's current line."""
        number = self._file.node(text)
        if number not in self.first_mentions:
            self.first_mentions[number] = self._file.line_number, self._file.line
            count = self._file.count(self._count_name, self._limit) or self._limit
            if len(self.first_mentions) > count:
                highest = max(self.first_mentions)
                fault = (
                    f"names {highest}, which is one too many for a {self._count_name} of {count}"
                )
                raise line_error(self._file.path, *self.first_mentions[highest], fault)
        return number


def read_links(path: Path) -> LinkTable:
    """Read a network file.

    Raises:
        InputError: A line is malformed, links are missing, or there are too many.
    """
    file = _TntpFile(path)
    names: list[str] = []
    rows: list[list[float]] = []
    units: dict[str, str] = {}
    nodes = _Numbered(file, "NUMBER OF NODES", 2 * MAX_LINKS)
    for line in file:
        fields = line.split()
        if not rows:
            file.count("NUMBER OF LINKS", MAX_LINKS)
            names, units = _link_columns(file, fields)
        if len(fields) != len(names):
            raise file.error(f"has {len(fields)} values, and the first link has {len(names)}")
        if len(rows) == MAX_LINKS:
            raise file.error(f"is over the limit of {MAX_LINKS:,} links")
        rows.append([
            nodes.read(text) if name in _END_COLUMNS else _link_value(file, text, name)
            for text, name in zip(fields, names, strict=True)
        ])  # fmt: skip
    if not rows:
        raise InputError(
            f"{path.name} has no links.", "Give the file whose name ends in _net.tntp."
        )
    if (declared := file.count("NUMBER OF LINKS", MAX_LINKS)) not in (None, len(rows)):
        raise InputError(
            f"{path.name}, line {file.metadata['NUMBER OF LINKS'][0]}: the file declares "
            f"{declared:,} links, but has {len(rows):,}.",
            "If it is cut short, download it again. Otherwise correct that line.",
        )
    return LinkTable(
        columns=dict(zip(names, np.array(rows).T, strict=True)),
        units=units,
        zone_count=file.count("NUMBER OF ZONES", MAX_ZONES) or 0,
        first_thru_node=file.count("FIRST THRU NODE", _MAX_NODE) or 0,
        cost_factors=[
            name
            for name, (_, value) in file.metadata.items()
            if name.endswith("FACTOR") and value.strip("0.")
        ],
    )


def _link_columns(file: _TntpFile, fields: list[str]) -> tuple[list[str], dict[str, str]]:
    """The names of the first link's fields, and the units that the headers state."""
    if len(fields) < len(_REQUIRED_COLUMNS):
        raise file.error(
            "is not a link",
            f"A link has {', '.join(_REQUIRED_COLUMNS)}. The network is the file whose name ends "
            "in _net.tntp.",
        )
    header = _header(file.last_comment)
    _, original_header = file.metadata.get("ORIGINAL HEADER", (0, ""))
    units = {name: unit for name, unit in [*_header(original_header), *header] if unit}
    names = [name for name, _ in header][: len(fields)]
    if len(set(names)) == len(fields) and set(names) >= set(_REQUIRED_COLUMNS):
        return names, units
    further = [f"column_{index + 1}" for index in range(len(_USUAL_COLUMNS), len(fields))]
    return _USUAL_COLUMNS[: len(fields)] + further, units


def _header(comment: str) -> list[tuple[str, str]]:
    """The name of each column in a header, and what follows it in brackets."""
    text = comment.lower().strip("~; \t")
    titles = text.split("\t") if "\t" in text else re.findall(r"[^\s(]+(?:\s*\([^()]*\))?", text)
    columns = []
    for title in filter(str.strip, titles):
        words, _, unit = title.partition("(")
        name = "_".join(words.split())
        usual = (column for column, pattern in _COLUMN_NAMES.items() if re.fullmatch(pattern, name))
        columns.append((next(usual, name), unit.strip(") ")))
    return columns


def _link_value(file: _TntpFile, text: str, name: str) -> float:
    value = file.number(text, name)
    if value < 0 and name in _REQUIRED_COLUMNS:
        raise file.error(f"has a negative {name}")
    return value


def read_nodes(path: Path) -> NodeTable:
    """Read a node file. Its rows are a node, x and y, unless a header orders them otherwise.

    Raises:
        InputError: A line is malformed, or a node has two positions.
    """
    file = _TntpFile(path)
    xy_by_node: dict[int, tuple[float, float]] = {}
    header: list[str] = []
    for line in file:
        fields = line.split()
        if not (header or xy_by_node or fields[0][0].isdigit()):
            header = line.lower().split()
            continue
        if len(fields) < 3:
            raise file.error("is not of the form 'NODE X Y'")
        node, xy = file.node(fields[0]), (file.number(fields[1], "x"), file.number(fields[2], "y"))
        if math.inf in map(abs, xy):
            raise file.error("has an infinite coordinate")
        if xy_by_node.setdefault(node, xy) != xy:
            raise file.error(f"gives node {node} a second position", "Remove one of the two.")
    axes = [name[:3] for name in (header or file.last_comment.lower().strip("~").split())[1:3]]
    if axes and axes[0].startswith(("y", "lat")):
        xy_by_node = {node: (x, y) for node, (y, x) in xy_by_node.items()}
    return NodeTable(xy_by_node, sorted(axes) in (["lat", "lon"], ["lat", "lng"]))


def read_trips(path: Path) -> TripTable:
    """Read a trips file, in which `Origin 1` is followed by pairs such as `2 : 100.0;`.

    Raises:
        InputError: A line is malformed, a pair comes twice, or there are too many.
    """
    file = _TntpFile(path)
    amounts_by_origin: dict[int, tuple[Array, Array]] = {}
    zones, pair_count = _Numbered(file, "NUMBER OF ZONES", MAX_ZONES), 0
    for origin, amount_by_target in _origin_blocks(file, zones):
        targets = np.fromiter(amount_by_target, np.int64)
        amounts = np.fromiter(amount_by_target.values(), float)
        amounts_by_origin[origin] = targets[amounts > 0], amounts[amounts > 0]
        pair_count += int(np.count_nonzero(amounts))
        if pair_count > MAX_PAIRS:
            raise InputError(
                f"{path.name} has trips between more than {MAX_PAIRS:,} pairs, which is the limit.",
                "Split it, and add the flows up.",
            )
    if not amounts_by_origin:
        raise InputError(f"{path.name} has no trips.", "Give the file that ends in _trips.tntp.")
    targets, amounts = map(np.concatenate, zip(*amounts_by_origin.values(), strict=True))
    sizes = [len(block_targets) for block_targets, _ in amounts_by_origin.values()]
    _compare_with_total(file, float(amounts.sum()))
    origins = np.repeat(list(amounts_by_origin), sizes)
    return TripTable(np.sort(list(zones.first_mentions)), origins, targets, amounts)


def _origin_blocks(file: _TntpFile, zones: _Numbered) -> Iterator[tuple[int, dict[int, float]]]:
    """Each origin, with the demand to each of its targets."""
    origins: set[int] = set()
    origin = None
    amount_by_target: dict[int, float] = {}
    for line in file:
        if line[:6].lower() == "origin":
            if origin is not None:
                yield origin, amount_by_target
            origin, amount_by_target = zones.read(line[6:]), {}
            if origin in origins:
                raise file.error("comes for the second time", "Join the two blocks.")
            origins.add(origin)
            continue
        if origin is None:
            raise file.error(
                "is not of the form 'Origin ZONE'", "Give the file that ends in _trips.tntp."
            )
        for pair in line.split(";"):
            target_text, colon, amount_text = pair.partition(":")
            if not colon:
                raise file.error("is not of the form 'ZONE : DEMAND;'")
            target, amount = zones.read(target_text), file.number(amount_text, "a demand")
            if not 0 <= amount < math.inf:
                raise file.error("has a demand that is negative or infinite")
            if target in amount_by_target:
                raise file.error(f"gives a second demand from zone {origin} to zone {target}")
            amount_by_target[target] = amount
    if origin is not None:
        yield origin, amount_by_target


def _compare_with_total(file: _TntpFile, total: float) -> None:
    """People scale the trips and leave the total, so a difference is only worth a notice."""
    with suppress(KeyError, ValueError):
        declared = float(file.metadata["TOTAL OD FLOW"][1])
        if not math.isclose(total, declared, rel_tol=_TOTAL_TOLERANCE):
            notice(
                f"The trips in {file.path.name} add up to {total:,.2f}, but it declares "
                f"{declared:,.2f}. It may be cut short."
            )
