"""Everything in an OSM file that can be looked up: houses, streets, places and boundaries.

`read_gazetteer` collects them as tables of *features*. A feature is a point with a description and
an address. `routing.geocode` builds its index from those.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from routing.importers.osm import names, streets
from routing.importers.osm.outlines import (
    Outline,
    centres_deg,
    outline_of,
    read_outlines,
    to_degrees,
    without_missing_nodes,
)
from routing.importers.osm.reader import OsmFile, OsmNodes, OsmRelation, OsmWays
from routing.importers.osm.tags import Tags
from routing.profiles.road_tags import ROUNDABOUTS
from routing.support.arrays import Array, offsets, positions, rows_of_items, take_rows
from routing.support.sphere import E7, to_xyz_m

# The columns of a feature's `address`, and the addr:* keys for each, of which the first counts.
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
_FEATURE_KEYS = (
    "name", "addr:housenumber", "addr:conscriptionnumber", "addr:housename", "addr:block_number",
    "addr:full",
)  # fmt: skip
_PARTIAL_ADDRESS_KEYS = ("addr:full", "addr:block_number", "addr:neighbourhood", "addr:quarter")
_INTERPOLATION_STEPS = {"all": 1, "odd": 2, "even": 2} | {str(n): n for n in range(1, 11)}
_MAX_INTERPOLATED = 1000  # between two nodes; more is a mistake in the data


class ElementSelection(NamedTuple):
    """Which elements of an OSM file to read or to download."""

    node_keys: tuple[str, ...]
    """The nodes that have any of these keys."""
    way_keys: tuple[str, ...]
    """The ways that have any of these keys, with their nodes."""
    relation_types: tuple[str, ...]
    """The relations with one of these `type` tags, with their members."""


ADDRESS_ELEMENTS = ElementSelection(
    node_keys=_FEATURE_KEYS,
    way_keys=(*_FEATURE_KEYS, "addr:interpolation", "junction", "ref"),
    relation_types=(*AREA_RELATIONS, *_STREET_RELATIONS),
)
"""All that `read_gazetteer` reads. An area relation counts only if it has one of `node_keys`."""


class StringPool(dict[str, int]):
    """Gives each distinct string a number, in order of arrival."""

    def __missing__(self, string: str) -> int:
        self[string] = len(self)
        return self[string]

    def numbered(self, strings: Sequence[str]) -> Array:
        return np.array([self[string] for string in strings], np.int32)


class Description(NamedTuple):
    """What a feature is called, and what it is. Many features may share one."""

    names: tuple[str, ...]
    """The main name comes first."""
    kind: names.FeatureKind | None
    category: str
    """A tag value such as "village", "station" or "hotel"."""
    road_numbers: tuple[str, ...] = ()


class GazetteerFeatures(NamedTuple):
    """A table with a row for each feature."""

    points_deg: Array
    """Rows of lat, lon."""
    description: Array
    """An index into `Gazetteer.descriptions`."""
    address: Array
    """The columns NUMBER to STATE, each holding a number from `Gazetteer.strings`."""

    def take(self, rows: Array) -> "GazetteerFeatures":
        return GazetteerFeatures(*(column[rows] for column in self))

    @classmethod
    def join(cls, parts: Sequence["GazetteerFeatures"]) -> "GazetteerFeatures":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Boundary(NamedTuple):
    """An administrative area."""

    names: list[str]
    level: int
    """Its `admin_level`."""
    shape: Any
    """A shapely area with latitude as x, or None if the extract cuts it."""


class Gazetteer(NamedTuple):
    strings: StringPool
    """Number 0 is the empty string."""
    descriptions: list[Description]
    """Number 0 is_descriptive_key what has no name."""
    houses: GazetteerFeatures
    interpolated: GazetteerFeatures
    """The houses that `addr:interpolation` lines stand for."""
    places: GazetteerFeatures
    """Everything that has a name, except roads."""
    roads: GazetteerFeatures
    """Evenly spaced points along named and numbered roads."""
    road_lengths_m: Array
    """For each row of `roads`, the length of road that it stands for."""
    junctions: GazetteerFeatures
    """A row for each name at each node where roads of different names meet."""
    junction_numbers: Array
    """For each row of `junctions`, a number that the rows of one junction share."""
    boundaries: list[Boundary]
    countries: list[str]
    """The values of `addr:country` that occur, among empty strings."""


ImpliedTags = Callable[[dict[str, str]], dict[str, str]]
"""Given the tags of an address that lacks a street or a number, returns addr:* tags to use."""


def read_gazetteer(osm: OsmFile, implied_tags: ImpliedTags) -> Gazetteer:
    """Read all that can be looked up. `implied_tags` knows the address formats of countries."""
    nodes = osm.nodes(ADDRESS_ELEMENTS.node_keys)
    all_ways = osm.ways(ADDRESS_ELEMENTS.way_keys)
    ways = without_missing_nodes(all_ways)
    relations = osm.relations(ADDRESS_ELEMENTS.relation_types)
    areas = list(filter(_is_searchable_area, relations))
    outlines = read_outlines(osm, areas)
    outlined_areas = [
        (area.tags, outline)
        for area, outline in zip(areas, outlines, strict=True)
        if outline.lines_deg
    ]

    encoder = _TagEncoder(implied_tags)
    node_features = encoder.features(nodes.tags, nodes.points_e7 / E7)
    way_features = encoder.features(ways.tags, centres_deg(ways), is_way=True)
    area_features = encoder.features(
        Tags.of(tags for tags, _ in outlined_areas),
        np.array([outline.centre_deg() for _, outline in outlined_areas]).reshape(-1, 2),
    )
    _name_associated_streets(relations, "n", nodes.ids, node_features, encoder.strings)
    _name_associated_streets(relations, "w", ways.ids, way_features, encoder.strings)
    features = GazetteerFeatures.join([node_features, way_features, area_features])

    descriptions = list(encoder.descriptions)
    is_road = np.array([entry.kind == "road" for entry in descriptions])
    road_rows = np.flatnonzero(is_road[way_features.description])
    roads, road_features = ways.take(road_rows), way_features.take(road_rows)
    road_of_sample, samples_deg, lengths_m = streets.sample_points(roads)
    roundabouts = ways.take(np.flatnonzero(ways.tags.has("junction", *ROUNDABOUTS)))
    main_names = [entry.names[0] if entry.names else "" for entry in descriptions]
    road_names = encoder.strings.numbered(main_names)[road_features.description]
    junction_roads, junctions_deg, junction_numbers = streets.junctions(
        roads, road_names, roundabouts
    )
    samples = road_features.take(road_of_sample)._replace(points_deg=samples_deg)
    numbered_rows, numbered = encoder.numbered_roads(samples)

    return Gazetteer(
        strings=encoder.strings,
        descriptions=list(encoder.descriptions),
        houses=_houses(features),
        interpolated=_interpolated_houses(
            ways, way_features, nodes, node_features, encoder.strings
        ),
        places=features.take((features.description > 0) & ~is_road[features.description]),
        roads=GazetteerFeatures.join([samples, numbered]),
        road_lengths_m=np.append(lengths_m, lengths_m[numbered_rows]),
        junctions=road_features.take(junction_roads)._replace(points_deg=junctions_deg),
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


class _TagEncoder:
    """Turns tags into numbers that mean the same for nodes, ways and relations."""

    def __init__(self, implied_tags: ImpliedTags) -> None:
        self._implied_tags = implied_tags
        self.strings = StringPool({"": 0})
        self.descriptions = {Description((), None, ""): 0}

    def features(self, tags: Tags, points_deg: Array, *, is_way: bool = False) -> GazetteerFeatures:
        """A feature for each element. One that has no name gets the description 0."""
        address = np.zeros((len(tags), len(_ADDRESS_KEYS)), np.int32)
        for column, keys in zip(address.T, _ADDRESS_KEYS, strict=True):
            for key in keys:
                rows, values = tags.column(f"addr:{key}")
                if len(values) > 1:
                    numbers = self.strings.numbered([value.strip() for value in values])
                    np.copyto(column, numbers[rows], where=column == 0)
        self._add_implied_parts(address, tags)

        description = np.zeros(len(tags), np.int32)
        has_name = _has_any(tags, ("name", "addr:housename", *(["ref"] if is_way else [])))
        is_text_only = _has_any(tags, ["addr:full"]) & ~_has_any(tags, ["addr:housenumber"])
        named = np.flatnonzero(has_name | is_text_only)
        rows, tag_sets = tags.take(named).distinct(names.is_descriptive_key)
        description[named] = np.array(
            [self._description_of(t, is_way) for t in tag_sets], np.int32
        )[rows]
        return GazetteerFeatures(points_deg, description, address)

    def numbered_roads(self, roads: GazetteerFeatures) -> tuple[Array, GazetteerFeatures]:
        """Repeat the points of roads under each of their numbers.

        That makes "A 7" one road, whatever the names of its stretches. Returns the rows of `roads`
        that are repeated, and the new features.
        """
        # For each description, the descriptions of its road numbers.
        aliases = [
            [
                self._description_number(Description((number,), "road", "", (number,)))
                for number in entry.road_numbers
                if number != entry.names[0]
            ]
            for entry in list(self.descriptions)
        ]
        sizes = np.array([len(row) for row in aliases], np.int64)
        first, items = take_rows(offsets(sizes), roads.description)
        description = np.array([alias for row in aliases for alias in row], np.int32)[items]
        return rows_of_items(first), roads.take(rows_of_items(first))._replace(
            description=description
        )

    def _add_implied_parts(self, address: Array, tags: Tags) -> None:
        """Complete the addresses that are given as one text, or by block instead of by street."""
        is_incomplete = (address[:, NUMBER] == 0) | (address[:, STREET] == 0)
        for row in np.flatnonzero(is_incomplete & _has_any(tags, _PARTIAL_ADDRESS_KEYS)).tolist():
            implied = self._implied_tags(tags[row])
            for column, keys in enumerate(_ADDRESS_KEYS):
                if value := implied.get(f"addr:{keys[0]}"):
                    address[row, column] = self.strings[value]

    def _description_of(self, tags: dict[str, str], is_way: bool) -> int:
        road_numbers = names.road_numbers(tags) if is_way else []
        all_names = names.names(tags) or road_numbers[:1]
        kind = "road" if road_numbers else names.feature_kind(tags, is_way=is_way)
        if not all_names or not kind:
            return 0
        category = names.category(tags)
        return self._description_number(
            Description(tuple(all_names), kind, category, tuple(road_numbers))
        )

    def _description_number(self, description: Description) -> int:
        return self.descriptions.setdefault(description, len(self.descriptions))


def _has_any(tags: Tags, keys: Sequence[str]) -> Array:
    return np.asarray(np.any([tags.column(key)[0] for key in keys], axis=0))


def _houses(features: GazetteerFeatures) -> GazetteerFeatures:
    """The features with a house number.

    A Czech or Slovak house such as "704/36" is listed again as 36, its number in the street.
    """
    by_street_number = features.take(features.address[:, STREET_NUMBER] > 0)
    by_street_number.address[:, NUMBER] = by_street_number.address[:, STREET_NUMBER]
    return GazetteerFeatures.join(
        [features.take(features.address[:, NUMBER] > 0), by_street_number]
    )


def _is_searchable_area(relation: OsmRelation) -> bool:
    """Whether a relation is an area with an address, or a named boundary or place."""
    tags = relation.tags
    if tags["type"] not in AREA_RELATIONS:
        return False
    is_place = names.admin_level(tags) or names.feature_kind(tags, is_way=False)
    has_address = any(key in tags for key in _FEATURE_KEYS if key != "name")
    return has_address or bool("name" in tags and is_place)


def _closed_boundaries(ways: OsmWays) -> Iterator[tuple[dict[str, str], Outline]]:
    """The tags and the outline of each boundary that is one closed way and no relation."""
    for row in np.flatnonzero(ways.tags.has("boundary", "administrative")).tolist():
        node_ids = ways.node_ids[ways.first_node[row] : ways.first_node[row + 1]]
        if len(node_ids) > 3 and node_ids[0] == node_ids[-1]:
            yield ways.tags[row], outline_of(ways, np.array([row]))


def _name_associated_streets(
    relations: Sequence[OsmRelation],
    member_kind: str,
    ids: Array,
    features: GazetteerFeatures,
    strings: StringPool,
) -> None:
    """Fill in the street of houses that have it only through a relation."""
    pairs = [
        (member.id, strings[relation.tags["name"]])
        for relation in relations
        if relation.tags["type"] in _STREET_RELATIONS and "name" in relation.tags
        for member in relation.members
        if member.kind == member_kind and member.role != "street"
    ]
    member_ids, street = np.array(pairs, np.int64).reshape(-1, 2).T
    rows = positions(ids, member_ids)
    rows, street = rows[rows >= 0], street[rows >= 0]
    lacks_street = features.address[rows, STREET] == 0
    features.address[rows[lacks_street], STREET] = street[lacks_street]


def _interpolated_houses(
    ways: OsmWays,
    way_features: GazetteerFeatures,
    nodes: OsmNodes,
    node_features: GazetteerFeatures,
    strings: StringPool,
) -> GazetteerFeatures:
    """The houses that addr:interpolation lines stand for."""
    texts = list(strings)
    parts = [node_features.take(np.zeros(0, np.int64))]
    column, schemes = ways.tags.column("addr:interpolation")
    for row in np.flatnonzero(column):
        items = slice(ways.first_node[row], ways.first_node[row + 1])
        xyz_m = to_xyz_m(ways.points_e7[items] / E7)
        along_m = np.append(0, np.cumsum(np.linalg.norm(np.diff(xyz_m, axis=0), axis=1)))
        tagged_houses = [
            (along_m[item], node_features.address[node])
            for item, node in enumerate(positions(nodes.ids, ways.node_ids[items]))
            if node >= 0 and node_features.address[node, NUMBER]
        ]
        for (start_m, start), (end_m, end) in pairwise(tagged_houses):
            between = _numbers_between(
                texts[start[NUMBER]], texts[end[NUMBER]], schemes[column[row]]
            )
            at_m = start_m + np.array(list(between.values())) * (end_m - start_m)
            points = np.stack([np.interp(at_m, along_m, axis) for axis in xyz_m.T], axis=-1)
            # Each part of the address comes from the first house, else the second, else the line.
            shared = np.where(start, start, np.where(end, end, way_features.address[row]))
            address = np.tile(shared, (len(between), 1))
            address[:, NUMBER] = strings.numbered(list(between))
            parts.append(
                GazetteerFeatures(to_degrees(points), np.zeros(len(between), np.int32), address)
            )
    return GazetteerFeatures.join(parts)


def _numbers_between(first: str, last: str, scheme: str) -> dict[str, float]:
    """Each house number strictly between two others, and its share of the way from the first."""
    ends = re.fullmatch(r"(\d{1,7}) ?([a-z]?);(\d{1,7}) ?([a-z]?)", f"{first};{last}".lower())
    if not ends:
        return {}
    first_number, first_letter, last_number, last_letter = ends.groups()
    if scheme == "alphabetic" and first_number == last_number:
        # A bare number comes just before its "a".
        start, end = (
            ord(letter) if letter else ord("a") - 1 for letter in (first_letter, last_letter)
        )
        codes = range(min(start, end) + 1, max(start, end))
        return {first_number + chr(code): (code - start) / (end - start) for code in codes}
    start, end, step = int(first_number), int(last_number), _INTERPOLATION_STEPS.get(scheme)
    if not step or abs(end - start) > step * _MAX_INTERPOLATED:
        return {}
    values = range(min(start, end) + step, max(start, end), step)
    return {str(value): (value - start) / (end - start) for value in values}
