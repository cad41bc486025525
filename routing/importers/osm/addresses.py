"""Everything in an OSM file that can be looked up: houses, streets, places and boundaries.

`read_gazetteer` collects them in the tables that `importers/gazetteer.py` defines.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from routing.importers.gazetteer import (
    ADDR_NUMBER,
    ADDR_STREET,
    ADDR_STREET_NUMBER,
    Boundary,
    Description,
    Gazetteer,
    GazetteerFeatures,
    StringPool,
)
from routing.importers.osm import names, streets
from routing.importers.osm.interpolation import interpolated_houses
from routing.importers.osm.outlines import (
    Outline,
    centres_deg,
    outline_of,
    read_outlines,
    without_missing_nodes,
)
from routing.importers.osm.reader import OsmFile, OsmRelation, OsmWays
from routing.importers.osm.tags import Tags
from routing.profiles.road_tags import ROUNDABOUTS
from routing.support.arrays import Array, offsets, positions, rows_of_items, take_rows
from routing.support.sphere import E7

# For each column of a feature's `address`, its addr:* keys, of which the first counts.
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
    main_names = [entry.main_name for entry in descriptions]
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
        interpolated=interpolated_houses(ways, way_features, nodes, node_features, encoder.strings),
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
            [self._description_of(tag_set, is_way) for tag_set in tag_sets], np.int32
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
        is_incomplete = (address[:, ADDR_NUMBER] == 0) | (address[:, ADDR_STREET] == 0)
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
    by_street_number = features.take(features.address[:, ADDR_STREET_NUMBER] > 0)
    by_street_number.address[:, ADDR_NUMBER] = by_street_number.address[:, ADDR_STREET_NUMBER]
    return GazetteerFeatures.join(
        [features.take(features.address[:, ADDR_NUMBER] > 0), by_street_number]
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
    is_boundary = ways.tags.has("boundary", "administrative") & ways.is_ring()
    for row in np.flatnonzero(is_boundary).tolist():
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
    lacks_street = features.address[rows, ADDR_STREET] == 0
    features.address[rows[lacks_street], ADDR_STREET] = street[lacks_street]
