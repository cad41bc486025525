"""An OSM file as tables of nodes, ways and relations.

A Python loop over osmium's objects is slow. So osmium filters the file and writes OPL text in
C++, and Arrow splits that text into columns. OPL has one element to a line, and each of its fields
begins with a letter. A way with two nodes, and their longitudes and latitudes, reads:

    w7 v1 dV Thighway=primary Nn1x9.5y47.1,n2x9.6y47.1
"""

import ctypes
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

import numpy as np
import osmium
import pyarrow as pa
import pyarrow.compute as pc
from osmium.filter import IdFilter, KeyFilter, TagFilter
from osmium.osm import NODE, RELATION, WAY

from routing.errors import InputError, StorageError, quoted
from routing.importers.osm.opl import (
    MISSING_E7,
    as_points_e7,
    joined_bytes,
    parse_coordinates,
    parse_integers,
    parse_table,
)
from routing.importers.osm.tags import Tags, to_numpy, unescape
from routing.importers.osm.xml_marks import read_marks
from routing.storage.files import utf8_file_names
from routing.support.arrays import Array, offsets, positions, take_rows

_FORMATS = {".pbf": "pbf", ".osm": "osm", ".xml": "osm", ".gz": "osm.gz", ".bz2": "osm.bz2"}
_WRITER_OPTIONS = "add_metadata=version,locations_on_ways=true"
_UNCOMPRESSED_PBF = "pbf,pbf_compression=none,history=true"  # `history` keeps `visible`
_BLOCK_BYTES = 1 << 22
_MAX_OPTIONAL_FEATURES = 8  # how many of those in a PBF header are looked at
# Most of a country's nodes are those of buildings. On Linux, their index can grow without a copy.
_LOCATION_INDEX = "sparse_mmap_array" if sys.platform == "linux" else "flex_mem"
# Only reading all nodes as text shows that one is repeated, which is too slow for a larger file.
# There, extracts of different dates are known by any way or tagged node that they repeat.
_MAX_FULLY_CHECKED_BYTES = 2 << 20
_MAX_FILTERED_ID = 1 << 32  # osmium's filter takes a bit for each id up to the greatest
# Turns "N1x9.5y47.1,2x9.6y47.1" into a line of id, lon and lat for each node.
_NODE_LIST_TO_CSV = bytes.maketrans(b"N,xy", b"\n\n  ")

TagPairs = Collection[tuple[str, str]]


class OsmNodes(NamedTuple):
    """A table with a row for each node, in ascending order of id."""

    ids: Array
    tags: Tags
    points_e7: Array
    """Rows of lat, lon, in units of 1e-7 degrees."""


class OsmWays(NamedTuple):
    """A table with a row for each way, in ascending order of id."""

    ids: Array
    tags: Tags
    first_node: Array
    """Way i has the rows `first_node[i]:first_node[i + 1]` of `node_ids` and `points_e7`."""
    node_ids: Array
    points_e7: Array
    """Rows of lat, lon. Both are MISSING_E7 for a node that the file lacks."""

    def is_ring(self) -> Array:
        """By way, whether it ends at its first node, and has enough others to enclose an area."""
        rows = np.flatnonzero(np.diff(self.first_node) > 3)
        first, last = self.first_node[rows], self.first_node[rows + 1] - 1
        is_ring = np.zeros(len(self.ids), bool)
        is_ring[rows] = self.node_ids[first] == self.node_ids[last]
        return is_ring

    def take(self, rows: Array) -> "OsmWays":
        first, items = take_rows(self.first_node, rows)
        tags = self.tags.take(rows)
        return OsmWays(self.ids[rows], tags, first, self.node_ids[items], self.points_e7[items])


class OsmMember(NamedTuple):
    kind: str
    """The letter "n" for a node, "w" for a way, or "r" for a relation."""
    id: int
    role: str


class OsmRelation(NamedTuple):
    id: int
    tags: dict[str, str]
    members: list[OsmMember]

    @property
    def way_ids(self) -> Array:
        return np.array([member.id for member in self.members if member.kind == "w"], np.int64)


@contextmanager
def open_osm(path: Path) -> Iterator["OsmFile"]:
    """Open an OSM file, given by its absolute path."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(
            f"{path} is not a kind of file that can be loaded.",
            "Give an OSM file (.osm.pbf, .osm, .osm.gz, .osm.bz2), GIS lines, a .graphml, .gr or "
            ".tntp file, or a saved network.",
        )
    with scratch_folder(path) as folder, utf8_file_names(path, folder), ExitStack() as streams:
        osm = OsmFile(path, Path(folder), streams)
        streams.callback(osm.forget_locations)
        yield osm
    pa.default_memory_pool().release_unused()


def scratch_folder(path: Path) -> tempfile.TemporaryDirectory[str]:
    """A temporary folder for copies of an OSM file. An error names that file."""
    with translating_errors(path):
        return tempfile.TemporaryDirectory(prefix="routing-", ignore_cleanup_errors=True)


class OsmFile:
    """An open OSM file. Each query is one more pass over it.

    The file may list its elements in any order, and several times. A query returns the newest
    version of each, and leaves out those that are marked as deleted.
    """

    def __init__(self, path: Path, scratch: Path, streams: ExitStack) -> None:
        self._path = path
        self._scratch, self._streams = scratch, streams
        self._deleted_ids: dict[str, list[int]] = {}
        self._location_handler: Any = None
        self._has_repeats = self._has_checked_nodes = False
        file_format = _FORMATS[path.suffix.lower()]
        self._source = osmium.io.File(str(path), file_format)
        self._pbf_path = path
        if file_format != "pbf":
            # XML is slow to parse, and there are several passes to come.
            self._pbf_path = self._copy(osmium.osm.ALL, [], "copy.pbf", _UNCOMPRESSED_PBF)
            self._source = osmium.io.File(str(self._pbf_path), "pbf")
            with translating_errors(path):
                self._deleted_ids, remarks = read_marks(path)
            if errors := [text.strip() for text in remarks if _reports_failure(text)]:
                raise InputError(
                    f"{path} is an incomplete Overpass reply: {quoted(errors[0])}.",
                    "Download it again, for a smaller area or with a longer time limit.",
                )

    @property
    def pbf_path(self) -> Path:
        """The file itself, or its temporary copy if it is not PBF."""
        return self._pbf_path

    @property
    def has_deletion_marks(self) -> bool:
        """Whether an editor has marked elements as deleted, which osmium does not see."""
        return any(self._deleted_ids.values())

    def nodes(self, keys: Collection[str] = (), *, tags: TagPairs = ()) -> OsmNodes:
        """The nodes that have any of these keys, or else any of these tags."""
        return self._nodes(_filters(keys, tags))

    def ways(
        self, keys: Collection[str] = (), *, tags: TagPairs = (), ids: Array | None = None
    ) -> OsmWays:
        """The ways that have any of these keys, or else any of these tags, or else these ids."""
        filters = _filters(keys, tags)
        if ids is not None and len(ids) and ids.min() > 0 and ids.max() < _MAX_FILTERED_ID:
            filters.append(IdFilter(ids.tolist()))
        if not self._has_checked_nodes and self._path.stat().st_size <= _MAX_FULLY_CHECKED_BYTES:
            self._has_checked_nodes, self._has_repeats = True, self._repeats_a_node()
        if not (self._deleted_ids or self._has_repeats):
            ways = self._joined_by_osmium(filters, ids)
            if not self._has_repeats:  # which reading the ways may have brought to light
                return ways
        return self._joined_as_text(self._ways(filters, ids))

    def relations(
        self, types: Collection[str], keys: Collection[str] = (), *, tags: TagPairs = ()
    ) -> list[OsmRelation]:
        """The relations whose `type` is one of these, and that have any of these keys or tags."""
        filters = [TagFilter(*(("type", name) for name in types)), *_filters(keys, tags)]
        blocks = list(self._blocks(RELATION, filters, ["members"]))
        ids, relation_tags, rows = self._current_versions("relation", blocks)
        fields = [field for block in blocks for field in block["members"].to_pylist()]
        return [
            OsmRelation(int(ids[row]), relation_tags[row], _members(fields[row])) for row in rows
        ]

    def forget_locations(self) -> None:
        """Free the index of all nodes' locations, which is most of the memory in use."""
        self._location_handler = None

    def _repeats_a_node(self) -> bool:
        blocks = self._blocks(NODE, [], ["lon", "lat"])
        ids = np.concatenate(
            [np.zeros(0, np.int64), *(parse_integers(block["id"]) for block in blocks)]
        )
        return self._has_repeats or bool((np.diff(np.sort(ids)) == 0).any())

    def _joined_by_osmium(self, filters: list[Any], ids: Array | None) -> OsmWays:
        """The ways, with the locations of their nodes from osmium's index."""
        self._location_handler = self._location_handler or self._read_locations()
        ways = self._ways([*filters, self._location_handler], ids)
        is_missing = ways.points_e7[:, 0] == MISSING_E7
        if is_missing.any() and self._has_locations_on_ways():
            # The ways carry their own locations, which the index has overwritten as missing.
            ways.points_e7[is_missing] = self._ways(filters, ids).points_e7[is_missing]
        return self._joined_as_text(ways) if (ways.node_ids[is_missing] < 0).any() else ways

    def _read_locations(self) -> Any:
        """A handler that gives ways the locations of their nodes, in whatever order those come."""
        locator = osmium.NodeLocationsForWays(osmium.index.create_map(_LOCATION_INDEX))
        locator.ignore_errors()
        with translating_errors(self._path), osmium.io.Reader(self._source, NODE) as reader:
            osmium.apply(reader, locator)
        return locator

    def _joined_as_text(self, ways: OsmWays) -> OsmWays:
        """Fill in the locations of the ways' nodes by reading those nodes as a table.

        That is slower than osmium's index, but the index knows nothing of versions, deleted nodes
        or negative ids.
        """
        nodes = self._nodes([], ways.node_ids)
        rows = positions(nodes.ids, ways.node_ids)
        ways.points_e7[rows >= 0] = nodes.points_e7[rows[rows >= 0]]
        return ways

    def _has_locations_on_ways(self) -> bool:
        with (
            translating_errors(self._path),
            osmium.io.Reader(self._source, osmium.osm.NOTHING) as reader,
        ):
            header = reader.header()
        features = (
            header.get(f"pbf_optional_feature_{index}") for index in range(_MAX_OPTIONAL_FEATURES)
        )
        return "LocationsOnWays" in features

    def _nodes(self, filters: list[Any], ids: Array | None = None) -> OsmNodes:
        blocks, points = [], [np.zeros((0, 2), np.int32)]
        for block in self._blocks(NODE, filters, ["lon", "lat"], ids):
            lat, lon = (
                parse_coordinates(joined_bytes(block[name]), name) for name in ("lat", "lon")
            )
            points.append(as_points_e7(lat, lon))
            blocks.append(block.drop_columns(["lat", "lon"]))
        ids, tags, rows = self._current_versions("node", blocks)
        points_e7 = np.concatenate(points)
        rows = rows[points_e7[rows, 0] != MISSING_E7]
        return OsmNodes(ids[rows], tags.take(rows), points_e7[rows])

    def _ways(self, handlers: list[Any], ids: Array | None) -> OsmWays:
        blocks, sizes, node_ids = [], [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
        points = [np.zeros((0, 2), np.int32)]
        for block in self._blocks(WAY, handlers, ["nodes"], ids):
            sizes.append(to_numpy(pc.count_substring(block["nodes"], "n")))
            blocks.append(block.drop_columns("nodes"))
            if sizes[-1].any():
                text = joined_bytes(block["nodes"]).translate(_NODE_LIST_TO_CSV, b"n")
                table = parse_table(
                    text, {"id": pa.int64(), "lon": pa.float64(), "lat": pa.float64()}
                )
                node_ids.append(to_numpy(table["id"]))
                points.append(as_points_e7(table["lat"], table["lon"]))
        ids, tags, rows = self._current_versions("way", blocks)
        del blocks
        pa.default_memory_pool().release_unused()
        first_node = offsets(np.concatenate(sizes))
        ways = OsmWays(
            ids, tags, first_node, _concatenate_and_clear(node_ids), _concatenate_and_clear(points)
        )
        return ways if np.array_equal(rows, np.arange(len(ids))) else ways.take(rows)

    def _current_versions(self, kind: str, blocks: list[Any]) -> tuple[Array, Tags, Array]:
        """The ids and tags of all rows, and the rows to keep, in ascending order of id.

        Of several rows with one id, the newest version is kept, and of equals one that has tags.
        """
        if not blocks:
            nothing = np.zeros(0, np.int64)
            return nothing, Tags(np.zeros(1, np.int64), nothing, []), nothing
        tags = Tags.parse(chunk for block in blocks for chunk in block["tags"].chunks)
        table = pa.concat_tables(blocks)
        ids = parse_integers(table["id"])
        rows = np.arange(len(ids))
        if not (ids[1:] > ids[:-1]).all():
            has_tags = to_numpy(pc.binary_length(table["tags"])) > len("T")
            rows = np.lexsort((has_tags, parse_integers(table["version"]), ids))
            is_last_of_its_id = np.append(ids[rows][1:] != ids[rows][:-1], True)
            rows = rows[is_last_of_its_id]
            self._has_repeats |= len(rows) < len(ids)
        is_deleted = to_numpy(pc.count_substring(table["visible"], "D")) > 0
        is_deleted |= np.isin(ids, self._deleted_ids.get(kind, []))
        return ids, tags, rows[~is_deleted[rows]]

    def _blocks(
        self, kinds: Any, handlers: list[Any], last_columns: list[str], ids: Array | None = None
    ) -> Iterator[Any]:
        """Tables of OPL fields, for the elements that pass the handlers and have these ids."""
        columns = dict.fromkeys(["id", "version", "visible", "tags", *last_columns], pa.string())
        sorted_ids = None if ids is None else np.sort(ids)
        path = self._copy(kinds, handlers, "elements.opl", "opl")
        # If the caller fails, its traceback keeps this generator from finishing. So the stream is
        # also closed together with the file.
        with self._streams.enter_context(path.open("rb")) as stream:
            while text := stream.read(_BLOCK_BYTES) + stream.readline():
                block = parse_table(text, columns)
                if sorted_ids is not None:
                    rows = np.flatnonzero(positions(sorted_ids, parse_integers(block["id"])) >= 0)
                    # Handing Arrow a NumPy array directly would make it import pandas.
                    buffers = [None, pa.py_buffer(rows)]
                    block = block.take(pa.Array.from_buffers(pa.int64(), len(rows), buffers))
                if len(block):
                    yield block

    def _copy(self, kinds: Any, handlers: list[Any], name: str, file_format: str) -> Path:
        """Write the elements that pass the handlers to a temporary file, and return its path."""
        copy = self._scratch / name
        target = osmium.io.File(str(copy), f"{file_format},{_WRITER_OPTIONS}")
        with translating_errors(self._path), osmium.io.Reader(self._source, kinds) as reader:
            writer = osmium.SimpleWriter(target, overwrite=True)
            try:
                osmium.apply(reader, *handlers, writer)
            finally:
                close_writer(writer)
        return copy


def close_writer(writer: Any) -> None:
    """Close one of osmium's writers, and survive it if that fails."""
    try:
        writer.close()
    except BaseException:
        # After a failed write the writer's destructor throws, which would abort the interpreter.
        # So the writer is leaked. An ordinary reference would still be released at exit.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(writer))
        raise


@contextmanager
def translating_errors(path: Path) -> Iterator[None]:
    """Turn the exceptions of osmium and of the XML parser into this package's errors."""
    try:
        yield
    except InputError:  # It is a ValueError too, but names its own file and cause already.
        raise
    except (RuntimeError, ValueError, IndexError, OSError, EOFError, ExpatError) as error:
        if isinstance(error, OSError) or "write" in str(error).lower():
            raise StorageError(
                f"Cannot read {path}: {error}.",
                "Check that the temporary folder (TMPDIR) can be written and has room.",
            ) from None
        raise InputError(
            f"Cannot read {path}: {error}. It may be cut short, or not be OSM data.",
            "Download or export it again.",
        ) from None
    except osmium.InvalidLocationError as error:
        raise InputError(f"{path} holds a bad coordinate: {error}.", "Correct it.") from None


def _concatenate_and_clear(blocks: list[Array]) -> Array:
    """Join the blocks and empty their list, so that their memory is freed at once."""
    whole = np.concatenate(blocks)
    blocks.clear()
    return whole


def _filters(keys: Collection[str], tags: TagPairs) -> list[Any]:
    if keys:
        return [KeyFilter(*keys)]
    return [TagFilter(*tags)] if tags else []


def _reports_failure(remark: str) -> bool:
    return any(sign in remark.lower() for sign in ("error", "timed out", "timeout", "memory"))


def _members(field: str) -> list[OsmMember]:
    """The members in an OPL field such as `Mw7@from,n1@via,w8@to`."""
    halves = (member.partition("@") for member in field[1:].split(",") if member)
    return [OsmMember(ref[0], int(ref[1:]), unescape(role)) for ref, _, role in halves]
