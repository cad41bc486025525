"""Looking up the addresses in a table, and the columns that show what they were matched to."""

import functools
import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

import pyarrow as pa

from routing.errors import AmbiguousAddressError, InputError, RoutingError
from routing.importers.crs import ToDegrees
from routing.io.tables.columns import LocationColumns, TripEnd, is_known_name, quoted_names
from routing.io.tables.location_cells import LocationReader, plain_nodes, with_town_rule
from routing.io.tables.locations import LocationRows
from routing.io.tables.reading import Chunk, OpenTable
from routing.place import Node, Place
from routing.router import Router
from routing.snapping.waypoints import label
from routing.support.progress import notice

_REMEMBERED_ADDRESSES = 100_000
_ROWS_PER_SCAN = 1000


class GeocodedRows(NamedTuple):
    """One end of some rows of a table, ready for a `Router`."""

    locations: LocationRows
    """In a list, an error stands for a row that has no location."""
    matches: dict[str, pa.Array]
    """Columns that show what each address was matched to."""

    @property
    def precisions(self) -> list[pa.Array]:
        """The column of the matches' precisions, or none if the table has only coordinates."""
        return [column for name, column in self.matches.items() if name.endswith("_precision")]

    @property
    def notices(self) -> dict[int, str]:
        """By row: where its match departs from what was typed."""
        locations = self.locations if isinstance(self.locations, list) else ()
        return {
            row: " ".join(place.notices)
            for row, place in enumerate(locations)
            if isinstance(place, Place) and place.notices
        }


class TableGeocoder:
    """Looks each address up once in a job, however many chunks it comes in."""

    def __init__(self, router: Router, to_degrees: ToDegrees | None) -> None:
        self._router, self._reader = router, LocationReader(to_degrees)
        self._geocode = functools.lru_cache(_REMEMBERED_ADDRESSES)(self._look_up)
        self._sent_online: set[str] = set()

    def locate_fixed(self, text: str, end: TripEnd) -> GeocodedRows:
        """One location for all rows. If it fails, they all would, so its error is raised."""
        place = self._place_or_node(text.strip())
        self._router.nearest(place)
        for sentence in place.notices if isinstance(place, Place) else ():
            notice(sentence)
        return GeocodedRows([place], _match_columns(end, {0: place}, 1))

    def checked_columns(self, table: OpenTable[Any], columns: LocationColumns) -> LocationColumns:
        """Refuse a header that is a row of data, and see whether the table lists only towns."""
        names = [table.schema.names[column] for column in columns.unconfirmed]
        if table.may_lack_header and self._reads_like_location(names):
            raise InputError(
                f"The header has {quoted_names(names)}, which reads like a location and not like "
                "a name.",
                "If the table has no header, give --no-header and the columns' numbers. "
                "If this is its header, give --header.",
            )
        return with_town_rule(columns, (chunk.cells for chunk in table.chunks(_ROWS_PER_SCAN)))

    def locate(self, chunk: Chunk, columns: LocationColumns, end: TripEnd) -> GeocodedRows:
        """One end of each row of a chunk."""
        if not chunk.faults and (nodes := plain_nodes(chunk.cells, columns)):
            return GeocodedRows(nodes, {})
        points, other_rows = self._reader.read(chunk, columns, end)
        self._refuse_bulk_online(other_rows.values())
        geocoded = {
            row: self._geocode(location) if isinstance(location, str) else location
            for row, location in other_rows.items()
        }
        has_addresses = columns.address and not columns.is_node
        matches = _match_columns(end, geocoded, len(points)) if has_addresses else {}
        if not geocoded:
            return GeocodedRows(points, matches)
        pairs = enumerate(zip(*points.T.tolist(), strict=True))
        return GeocodedRows([geocoded.get(row, pair) for row, pair in pairs], matches)

    def _reads_like_location(self, names: Sequence[str]) -> bool:
        if not names:
            return False
        if any(re.search(r"\d", name) and not is_known_name(name) for name in names):
            return True
        text = " ".join(names).strip()
        if not text:
            return True
        if self._router.geocodes_online:  # it would find some place on Earth for any name
            return False
        return isinstance(self._geocode(text), Place | AmbiguousAddressError)

    def _place_or_node(self, text: str) -> Place | Node:
        return self._router._engine.node_named(text) or self._router.geocode(text)

    def _look_up(self, text: str) -> Place | Node | RoutingError:
        try:
            return self._place_or_node(text)
        except RoutingError as error:
            return error.with_traceback(None)

    def _refuse_bulk_online(self, locations: Iterable[Any]) -> None:
        """Keep to the public geocoder's policy over the whole job, and not only in each chunk."""
        if self._router.geocodes_online:
            from routing.io.downloads.nominatim import refuse_bulk

            texts = (text for text in locations if isinstance(text, str))
            self._sent_online.update(filterfalse(self._router._engine.node_named, texts))
            refuse_bulk(self._sent_online)


def _match_columns(end: TripEnd, geocoded: dict[int, Any], row_count: int) -> dict[str, pa.Array]:
    labels: list[str | None] = [None] * row_count
    precisions: list[str | None] = ["coordinates"] * row_count
    for row, location in geocoded.items():
        if isinstance(location, Place):
            labels[row], precisions[row] = location.label, location.precision
        elif isinstance(location, Node):
            labels[row], precisions[row] = label(location), "node"
        elif isinstance(location, RoutingError):
            precisions[row] = None
    return {
        f"{end.name}_label": pa.array(labels, pa.string()),
        f"{end.name}_precision": pa.array(precisions, pa.string()),
    }
