"""Building the address index of an OSM file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from routing.geocode import index
from routing.geocode.index import AddressIndex, Houses, Lexicon, Sites
from routing.geocode.indexing import keys
from routing.geocode.indexing.feature_table import FeatureTable
from routing.geocode.indexing.implied_tags import implied_tags
from routing.geocode.indexing.locales import Locales, find_locales
from routing.geocode.indexing.proximity import distinct_rows
from routing.geocode.lexicon import build_lexicon
from routing.geocode.text.house_numbers import listed_numbers, parse_number, range_members
from routing.importers.gazetteer import ADDR_NUMBER, Gazetteer, StringPool
from routing.importers.lines.street_index import street_gazetteer
from routing.importers.osm.addresses import read_gazetteer
from routing.importers.osm.reader import open_osm
from routing.network.model import Network
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array, Texts, group_offsets, offsets, rows_of_items, take_rows
from routing.support.sphere import E7


def build_index(path: Path) -> Artifact:
    """The address index of an OSM file, given by its absolute path."""
    with open_osm(path) as osm:
        gazetteer = read_gazetteer(osm, implied_tags)
    return Artifact.of(index_of(gazetteer))


def build_street_index(network: Network) -> Artifact:
    """The index of a network's own street names and their crossings."""
    return Artifact.of(index_of(street_gazetteer(network)))


def index_of(gazetteer: Gazetteer) -> AddressIndex:
    """Group a gazetteer's features into sites, and file those under the keys of their names."""
    table = FeatureTable(gazetteer)
    locales = find_locales(gazetteer, table.features, table.name_group)
    cluster = table.clusters()
    street = table.road_spellings()
    name = np.where(table.is_street, street, table.name)
    # Features that agree in all of these form one site, which its middle feature represents.
    site, _ = distinct_rows(np.column_stack([cluster, locales.of_feature, name, table.kind]))
    middle_row = table.middles(site)
    site_count = len(middle_row)

    houses, house_site = _houses(table, site)
    junction_site = site[table.junction_rows]
    junction_points_deg = np.zeros((gazetteer.junction_numbers.max(initial=-1) + 1, 2))
    junction_points_deg[gazetteer.junction_numbers] = gazetteer.junctions.points_deg
    sites = Sites(
        name=name[middle_row].astype(np.int32),
        kind=table.kind[middle_row].astype(np.uint8),
        locale=locales.of_feature[middle_row].astype(np.int32),
        cluster=cluster[middle_row].astype(np.int32),
        size=np.bincount(site, table.size, site_count).astype(np.float32),
        points_e7=_e7(table.on_road_deg(middle_row)),
        street=street[middle_row].astype(np.int32),
        number=np.where(table.is_street, 0, table.features.address[:, ADDR_NUMBER])[middle_row],
        first_house=group_offsets(house_site, site_count),
        first_junction=group_offsets(junction_site, site_count),
    )
    texts = list(gazetteer.strings)
    area_flags = np.zeros(len(texts), np.uint8)
    area_flags[list(locales.flags)] = list(locales.flags.values())
    return AddressIndex(
        texts=Texts.pack(texts),
        site_keys=table.lexicon(cluster, sites.cluster),
        area_keys=_area_lexicon(locales),
        postcode_keys=_postcode_lexicon(locales, texts),
        sites=sites,
        houses=houses,
        site_junctions=gazetteer.junction_numbers[np.argsort(junction_site)].astype(np.int32),
        junction_points_e7=_e7(junction_points_deg),
        locales=locales.table.astype(np.int32),
        area_flags=area_flags,
    )


def _houses(table: FeatureTable, site: Array) -> tuple[Houses, Array]:
    """A row for every number that each house answers to, and the site of each row.

    `site` holds the site of each feature.
    """
    tags, tag_of_house = np.unique(
        table.features.address[table.house_rows, ADDR_NUMBER], return_inverse=True
    )
    texts = list(table.strings)
    # Each distinct tag is parsed once, and its entries are repeated for every house that has it.
    entries = [_filed_under(texts[tag], table.strings) for tag in tags]
    sizes = np.array([len(entry) for entry in entries], np.int64)
    first, items = take_rows(offsets(sizes), tag_of_house)
    flat = np.array([pair for entry in entries for pair in entry], np.int32).reshape(-1, 2)
    house, (value, number) = rows_of_items(first), flat[items].T
    order = np.lexsort((value, site[house]))
    house = house[order]
    is_interpolated = (house >= table.interpolated_rows.start).astype(np.uint8)
    points_e7 = _e7(table.features.points_deg[house])
    return Houses(value[order], number[order], is_interpolated, points_e7), site[house]


def _filed_under(tag: str, strings: StringPool) -> list[tuple[int, int]]:
    """The values that a house number tag is found by, each with the text id that is shown."""
    pairs = {
        (member.value, strings[text])
        for text in listed_numbers(tag)
        for member in (parse_number(text), *range_members(text))
        if member
    }
    return sorted(pairs)


def _area_lexicon(locales: Locales) -> Lexicon:
    key_sets = [keys.merged(map(keys.town_keys, names)) for names in locales.names.values()]
    return _one_target_each(key_sets, list(locales.names), index.REWORDED)


def _postcode_lexicon(locales: Locales, texts: Sequence[str]) -> Lexicon:
    postcodes = sorted(set(locales.table[:, index.POSTCODE_COLUMN].tolist()) - {0})
    key_sets = [keys.postcode_keys(texts[postcode]) for postcode in postcodes]
    return _one_target_each(key_sets, postcodes, index.FULL)


def _one_target_each(key_sets: list[keys.Keys], targets: list[int], loosest: int) -> Lexicon:
    """A lexicon of targets that have a key set each, without keys looser than `loosest`."""
    close_key_sets = [
        {key: looseness for key, looseness in key_set.items() if key and looseness <= loosest}
        for key_set in key_sets
    ]
    return build_lexicon(close_key_sets, np.arange(len(targets)), np.array(targets, np.int64))


def _e7(points_deg: Array) -> Array:
    return np.asarray(np.rint(points_deg * E7), np.int32)
