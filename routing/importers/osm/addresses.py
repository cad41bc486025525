"""Everything in an OSM file that can be looked up: houses, streets, places and boundaries."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from routing.importers.osm import names, streets
from routing.importers.osm.outlines import (
    located,
    middles_deg,
    outline_of,
    read_outlines,
    to_degrees,
)
from routing.importers.osm.reader import Nodes, OsmFile, Relation, Ways
from routing.importers.osm.tags import Tags
from routing.profiles.road_tags import ROUNDABOUTS
from routing.support.arrays import Array, offsets, owners, positions, take_rows
from routing.support.sphere import E7, to_xyz_m

# The columns of `Spots.address`, and the addr:* keys that fill each, the best first.
NUMBER, STREET_NUMBER, STREET, PLACE, TOWN, POSTCODE, SUBURB, DISTRICT, STATE = range(9)
_ADDRESS_KEYS = (
    ("housenumber", "conscriptionnumber"),
    ("streetnumber",),
    ("street",),
    ("place",),
    ("city", "town", "village", "municipality"),
    ("postcode",),
    ("suburb", "hamlet", "subdistrict", "quarter", "neighbourhood"),
    ("district", "county"),
    ("state", "province"),
)
_STREET_RELATIONS = ("associatedStreet", "street")
AREA_RELATIONS = ("boundary", "multipolygon")
_SPOT_KEYS = (
    "name", "addr:housenumber", "addr:conscriptionnumber", "addr:housename", "addr:block_number",
    "addr:full",
)  # fmt: skip
_IMPLYING_KEYS = ("addr:full", "addr:block_number", "addr:neighbourhood", "addr:quarter")
_INTERPOLATION_STEPS = {"all": 1, "odd": 2, "even": 2} | {str(n): n for n in range(1, 11)}
_MAX_INTERPOLATED = 1000  # between two nodes; more is a mistake in the data


class Selection(NamedTuple):
    """Some of the elements of an OSM file."""

    node_keys: tuple[str, ...]
    """The nodes that have any of these keys."""
    way_keys: tuple[str, ...]
    """The ways that have any of these keys, with their nodes."""
    relation_types: tuple[str, ...]
    """The relations with one of these `type` tags, with their members."""


ADDRESS_ELEMENTS = Selection(
    node_keys=_SPOT_KEYS,
    way_keys=(*_SPOT_KEYS, "addr:interpolation", "junction", "ref"),
    relation_types=(*AREA_RELATIONS, *_STREET_RELATIONS),
)
"""All that `read_gazetteer` reads. An area counts only if it has one of the nodes' keys."""


class Strings(dict[str, int]):
    """Gives each distinct string a number, in order of arrival."""

    def __missing__(self, string: str) -> int:
        self[string] = len(self)
        return self[string]

    def numbered(self, strings: Sequence[str]) -> Array:
        return np.array([self[string] for string in strings], np.int32)


class Description(NamedTuple):
    names: tuple[str, ...]
    sort: names.Sort | None
    category: str
    """A tag value such as "village", "station" or "hotel"."""
    road_numbers: tuple[str, ...] = ()


class Spots(NamedTuple):
    points_deg: Array
    description: Array
    address: Array
    """Rows of string numbers."""

    def take(self, rows: Array) -> "Spots":
        return Spots(*(column[rows] for column in self))

    @classmethod
    def join(cls, parts: Sequence["Spots"]) -> "Spots":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Boundary(NamedTuple):
    names: list[str]
    level: int
    shape: Any
    """None if the extract cuts it."""


class Gazetteer(NamedTuple):
    strings: Strings
    """Number 0 is the empty string."""
    descriptions: list[Description]
    """Number 0 describes what has no name."""
    houses: Spots
    interpolated: Spots
    places: Spots
    roads: Spots
    road_lengths_m: Array
    junctions: Spots
    junction_numbers: Array
    boundaries: list[Boundary]
    countries: list[str]


ImpliedTags = Callable[[dict[str, str]], dict[str, str]]
"""From the tags of an address that lacks a street or a number, the addr:* tags to use instead."""


def read_gazetteer(osm: OsmFile, implied_tags: ImpliedTags) -> Gazetteer:
    nodes = osm.nodes(ADDRESS_ELEMENTS.node_keys)
    all_ways = osm.ways(ADDRESS_ELEMENTS.way_keys)
    ways = located(all_ways)
    relations = osm.relations(ADDRESS_ELEMENTS.relation_types)
    areas = [r for r in relations if r.tags["type"] in AREA_RELATIONS and _is_wanted(r)]
    outlines = read_outlines(osm, areas)
    drawn = [(r.tags, line) for r, line in zip(areas, outlines, strict=True) if line.lines_deg]

    reader = _TagReader(implied_tags)
    node_spots = reader.spots(nodes.tags, nodes.points_e7 / E7)
    way_spots = reader.spots(ways.tags, middles_deg(ways), is_way=True)
    area_spots = reader.spots(
        Tags.of(tags for tags, _ in drawn),
        np.array([outline.middle_deg() for _, outline in drawn]).reshape(-1, 2),
    )
    for kind, ids, spots in (("n", nodes.ids, node_spots), ("w", ways.ids, way_spots)):
        _name_associated_streets(relations, kind, ids, spots, reader.strings)
    spots = Spots.join([node_spots, way_spots, area_spots])

    descriptions = list(reader.descriptions)
    is_road = np.array([entry.sort == "road" for entry in descriptions])
    road_rows = np.flatnonzero(is_road[way_spots.description])
    roads, road_spots = ways.take(road_rows), way_spots.take(road_rows)
    sampled, samples_deg, lengths_m = streets.samples(roads)
    roundabouts = ways.take(np.flatnonzero(ways.tags.has("junction", *ROUNDABOUTS)))
    main_names = [entry.names[0] if entry.names else "" for entry in descriptions]
    road_names = reader.strings.numbered(main_names)[road_spots.description]
    meeting, junctions_deg, junction_numbers = streets.junctions(roads, road_names, roundabouts)
    samples = road_spots.take(sampled)._replace(points_deg=samples_deg)
    numbered_rows, numbered = reader.numbered_roads(samples)

    return Gazetteer(
        strings=reader.strings,
        descriptions=list(reader.descriptions),
        houses=_houses(spots),
        interpolated=_interpolated(ways, way_spots, nodes, node_spots, reader.strings),
        places=spots.take((spots.description > 0) & ~is_road[spots.description]),
        roads=Spots.join([samples, numbered]),
        road_lengths_m=np.append(lengths_m, lengths_m[numbered_rows]),
        junctions=road_spots.take(meeting)._replace(points_deg=junctions_deg),
        junction_numbers=junction_numbers,
        boundaries=[
            Boundary(names.names(tags), level, outline.shape())
            for tags, outline in [
                *zip((area.tags for area in areas), outlines, strict=True),
                *_closed_boundaries(all_ways),
            ]
            if (level := names.admin_level(tags)) and names.names(tags)
        ],
        countries=[code for part in (nodes, ways) for code in part.tags.column("addr:country")[1]],
    )


class _TagReader:
    """Turns tags into numbers that mean the same for nodes, ways and relations."""

    def __init__(self, implied_tags: ImpliedTags) -> None:
        self._implied_tags = implied_tags
        self.strings = Strings({"": 0})
        self.descriptions = {Description((), None, ""): 0}

    def spots(self, tags: Tags, points_deg: Array, *, is_way: bool = False) -> Spots:
        address = np.zeros((len(tags), len(_ADDRESS_KEYS)), np.int32)
        for column, keys in zip(address.T, _ADDRESS_KEYS, strict=True):
            for key in keys:
                rows, values = tags.column(f"addr:{key}")
                if len(values) > 1:
                    numbers = self.strings.numbered([value.strip() for value in values])
                    np.copyto(column, numbers[rows], where=column == 0)
        self._complete(address, tags)

        description = np.zeros(len(tags), np.int32)
        has_name = _has_any(tags, ("name", "addr:housename", *(["ref"] if is_way else [])))
        is_text_only = _has_any(tags, ["addr:full"]) & ~_has_any(tags, ["addr:housenumber"])
        named = np.flatnonzero(has_name | is_text_only)
        rows, tag_sets = tags.take(named).distinct(names.describes)
        description[named] = np.array([self._describe(t, is_way) for t in tag_sets], np.int32)[rows]
        return Spots(points_deg, description, address)

    def numbered_roads(self, roads: Spots) -> tuple[Array, Spots]:
        """The spots again under each of their road's numbers, and the rows that they repeat.

        So "A 7" is one road, whatever the names of its stretches.
        """
        numbers = [
            [
                self._number(Description((number,), "road", "", (number,)))
                for number in entry.road_numbers
                if number != entry.names[0]
            ]
            for entry in list(self.descriptions)
        ]
        sizes = np.array([len(own) for own in numbers], np.int64)
        first, items = take_rows(offsets(sizes), roads.description)
        description = np.array([number for own in numbers for number in own], np.int32)[items]
        return owners(first), roads.take(owners(first))._replace(description=description)

    def _complete(self, address: Array, tags: Tags) -> None:
        is_incomplete = (address[:, NUMBER] == 0) | (address[:, STREET] == 0)
        for row in np.flatnonzero(is_incomplete & _has_any(tags, _IMPLYING_KEYS)).tolist():
            implied = self._implied_tags(tags[row])
            for column, keys in enumerate(_ADDRESS_KEYS):
                if value := implied.get(f"addr:{keys[0]}"):
                    address[row, column] = self.strings[value]

    def _describe(self, tags: dict[str, str], is_way: bool) -> int:
        road_numbers = names.road_numbers(tags) if is_way else []
        all_names = names.names(tags) or road_numbers[:1]
        sort = "road" if road_numbers else names.sort_of(tags, is_way=is_way)
        if not all_names or not sort:
            return 0
        category = names.category(tags)
        return self._number(Description(tuple(all_names), sort, category, tuple(road_numbers)))

    def _number(self, description: Description) -> int:
        return self.descriptions.setdefault(description, len(self.descriptions))


def _has_any(tags: Tags, keys: Sequence[str]) -> Array:
    return np.asarray(np.any([tags.column(key)[0] for key in keys], axis=0))


def _houses(spots: Spots) -> Spots:
    """A Czech or Slovak house such as "704/36" is listed again as 36, its number in the street."""
    again = spots.take(spots.address[:, STREET_NUMBER] > 0)
    again.address[:, NUMBER] = again.address[:, STREET_NUMBER]
    return Spots.join([spots.take(spots.address[:, NUMBER] > 0), again])


def _is_wanted(relation: Relation) -> bool:
    tags = relation.tags
    is_known = names.admin_level(tags) or names.sort_of(tags, is_way=False)
    has_address = any(key in tags for key in _SPOT_KEYS if key != "name")
    return has_address or bool("name" in tags and is_known)


def _closed_boundaries(ways: Ways) -> Iterator[tuple[dict[str, str], Any]]:
    for row in np.flatnonzero(ways.tags.has("boundary", "administrative")).tolist():
        node_ids = ways.node_ids[ways.first_node[row] : ways.first_node[row + 1]]
        if len(node_ids) > 3 and node_ids[0] == node_ids[-1]:
            yield ways.tags[row], outline_of(ways, np.array([row]))


def _name_associated_streets(
    relations: Sequence[Relation], kind: str, ids: Array, spots: Spots, strings: Strings
) -> None:
    """Fill in the street of houses that have it only through a relation."""
    pairs = [
        (member.id, strings[relation.tags["name"]])
        for relation in relations
        if relation.tags["type"] in _STREET_RELATIONS and "name" in relation.tags
        for member in relation.members
        if member.kind == kind and member.role != "street"
    ]
    member_ids, street = np.array(pairs, np.int64).reshape(-1, 2).T
    rows = positions(ids, member_ids)
    rows, street = rows[rows >= 0], street[rows >= 0]
    is_bare = spots.address[rows, STREET] == 0
    spots.address[rows[is_bare], STREET] = street[is_bare]


def _interpolated(
    ways: Ways, way_spots: Spots, nodes: Nodes, node_spots: Spots, strings: Strings
) -> Spots:
    """The houses that addr:interpolation lines stand for."""
    texts = list(strings)
    parts = [node_spots.take(np.zeros(0, np.int64))]
    column, schemes = ways.tags.column("addr:interpolation")
    for row in np.flatnonzero(column):
        items = slice(ways.first_node[row], ways.first_node[row + 1])
        xyz_m = to_xyz_m(ways.points_e7[items] / E7)
        along_m = np.append(0, np.cumsum(np.linalg.norm(np.diff(xyz_m, axis=0), axis=1)))
        stops = [
            (along_m[item], node_spots.address[node])
            for item, node in enumerate(positions(nodes.ids, ways.node_ids[items]))
            if node >= 0 and node_spots.address[node, NUMBER]
        ]
        for (start_m, start), (end_m, end) in pairwise(stops):
            between = _numbers_between(
                texts[start[NUMBER]], texts[end[NUMBER]], schemes[column[row]]
            )
            at_m = start_m + np.array(list(between.values())) * (end_m - start_m)
            points = np.stack([np.interp(at_m, along_m, axis) for axis in xyz_m.T], axis=-1)
            shared = np.where(start, start, np.where(end, end, way_spots.address[row]))
            address = np.tile(shared, (len(between), 1))
            address[:, NUMBER] = strings.numbered(list(between))
            parts.append(Spots(to_degrees(points), np.zeros(len(between), np.int32), address))
    return Spots.join(parts)


def _numbers_between(first: str, last: str, scheme: str) -> dict[str, float]:
    """Each number strictly between two others, and how far along from the first it lies."""
    ends = re.fullmatch(r"(\d{1,7}) ?([a-z]?);(\d{1,7}) ?([a-z]?)", f"{first};{last}".lower())
    if not ends:
        return {}
    if scheme == "alphabetic" and ends[1] == ends[3]:
        # A bare number comes just before its "a".
        start, end = (ord(letter) if letter else ord("a") - 1 for letter in (ends[2], ends[4]))
        codes = range(min(start, end) + 1, max(start, end))
        return {ends[1] + chr(code): (code - start) / (end - start) for code in codes}
    start, end, step = int(ends[1]), int(ends[3]), _INTERPOLATION_STEPS.get(scheme)
    if not step or abs(end - start) > step * _MAX_INTERPOLATED:
        return {}
    values = range(min(start, end) + step, max(start, end), step)
    return {str(value): (value - start) / (end - start) for value in values}
