"""An OSM file to an address index."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from routing.geocode import index, keys, numbers
from routing.geocode.implied_tags import implied_tags
from routing.geocode.index import Houses, Index, Lexicon, Sites
from routing.geocode.lexicon import build_lexicon
from routing.geocode.locales import Locales, find_locales
from routing.geocode.proximity import distinct_rows
from routing.geocode.spot_table import SpotTable
from routing.importers.osm import addresses
from routing.importers.osm.addresses import Gazetteer, Strings, read_gazetteer
from routing.importers.osm.reader import open_osm
from routing.storage.artifacts import Artifact
from routing.support.arrays import Array, Texts, group_offsets, offsets, owners, take_rows
from routing.support.sphere import E7


def build_index(path: Path) -> Artifact:
    """The address index of an OSM file, given by its absolute path."""
    with open_osm(path) as osm:
        gazetteer = read_gazetteer(osm, implied_tags)
    return Artifact.of(index_of(gazetteer))


def index_of(gazetteer: Gazetteer) -> Index:
    table = SpotTable(gazetteer)
    locales = find_locales(gazetteer, table.spots, table.namesakes)
    cluster = table.clusters()
    street = table.road_spellings()
    name = np.where(table.is_street, street, table.name)
    site, _ = distinct_rows(np.column_stack([cluster, locales.of_spot, name, table.kind]))
    middle = table.middles(site)
    site_count = len(middle)

    houses, house_site = _houses(table, site)
    junction_site = site[table.junction_rows]
    junction_points_deg = np.zeros((gazetteer.junction_numbers.max(initial=-1) + 1, 2))
    junction_points_deg[gazetteer.junction_numbers] = gazetteer.junctions.points_deg
    sites = Sites(
        name=name[middle].astype(np.int32),
        kind=table.kind[middle].astype(np.uint8),
        locale=locales.of_spot[middle].astype(np.int32),
        cluster=cluster[middle].astype(np.int32),
        size=np.bincount(site, table.size, site_count).astype(np.float32),
        points_e7=_e7(table.on_road_deg(middle)),
        street=street[middle].astype(np.int32),
        number=np.where(table.is_street, 0, table.spots.address[:, addresses.NUMBER])[middle],
        first_house=group_offsets(house_site, site_count),
        first_junction=group_offsets(junction_site, site_count),
    )
    texts = list(gazetteer.strings)
    area_flags = np.zeros(len(texts), np.uint8)
    area_flags[list(locales.flags)] = list(locales.flags.values())
    return Index(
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


def _houses(table: SpotTable, site: Array) -> tuple[Houses, Array]:
    """A row for every number that each house answers to, and the site of each row."""
    tags, tag_of_house = np.unique(
        table.spots.address[table.house_rows, addresses.NUMBER], return_inverse=True
    )
    texts = list(table.strings)
    entries = [_filed_under(texts[tag], table.strings) for tag in tags]
    sizes = np.array([len(entry) for entry in entries], np.int64)
    first, items = take_rows(offsets(sizes), tag_of_house)
    flat = np.array([pair for entry in entries for pair in entry], np.int32).reshape(-1, 2)
    house, (value, number) = owners(first), flat[items].T
    order = np.lexsort((value, site[house]))
    house = house[order]
    is_interpolated = (house >= table.interpolated_rows.start).astype(np.uint8)
    points_e7 = _e7(table.spots.points_deg[house])
    return Houses(value[order], number[order], is_interpolated, points_e7), site[house]


def _filed_under(tag: str, strings: Strings) -> list[tuple[int, int]]:
    """The values that a house number tag is found by, each with the text that it is shown as."""
    pairs = {
        (member.value, strings[text])
        for text in numbers.listed_numbers(tag)
        for member in (numbers.number_in(text), *numbers.range_members(text))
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
    kept = [{k: value for k, value in own.items() if k and value <= loosest} for own in key_sets]
    return build_lexicon(kept, np.arange(len(targets)), np.array(targets, np.int64))


def _e7(points_deg: Array) -> Array:
    return np.asarray(np.rint(points_deg * E7), np.int32)
