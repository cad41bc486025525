"""An OSM file to an address index."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import shapely

from routing.arrays import Array, Texts, group_offsets, offsets, owners, take_rows
from routing.geocode import index, keys, numbers
from routing.geocode.index import Houses, Index, Lexicon, Sites
from routing.geocode.lexicon import build_lexicon
from routing.geocode.locales import MIN_TAGS_TO_TRUST, Locales, find_locales
from routing.geocode.proximity import clusters, distinct_rows, grouped_xyz_m, nearest
from routing.geocode.words import joined, split
from routing.osm import addresses
from routing.osm.addresses import Description, Gazetteer, Spots, Strings, read_gazetteer
from routing.osm.reader import open_osm
from routing.sphere import E7
from routing.storage.container import Part

_STREET_GAP_M = 800  # a street may break off for a park or a river and still be one street
_PLACE_GAP_M = 150
_TOWN_GAP_M = 5000  # between a town's node and the middle of its outline

_KINDS = {
    "road": index.STREET,
    "town": index.TOWN,
    "district": index.DISTRICT,
    "station": index.STATION,
    "landmark": index.LANDMARK,
}
_KEY_MAKERS = {
    index.STREET: keys.street_keys,
    index.ADDRESS_PLACE: keys.street_keys,
    index.TOWN: keys.town_keys,
    index.DISTRICT: keys.town_keys,
}


def build_index(path: Path) -> Part:
    """The address index of an OSM file, given by its absolute path."""
    with open_osm(path) as osm:
        gazetteer = read_gazetteer(osm)
    return Part.of(index_of(gazetteer), layout_version=index.LAYOUT_VERSION)


def index_of(gazetteer: Gazetteer) -> Index:
    table = _SpotTable(gazetteer)
    locales = find_locales(gazetteer, table.spots, table.namesakes)
    cluster = table.clusters()
    street = table.road_spellings()
    columns = [cluster, locales.of_spot, np.where(table.is_street, street, table.name), table.kind]
    site, _ = distinct_rows(np.column_stack(columns))
    middle = table.middles(site)
    site_count = len(middle)

    houses, house_site = _houses(table, site)
    junction_site = site[table.junction_rows]
    junction_points_deg = np.zeros((gazetteer.junction_numbers.max(initial=-1) + 1, 2))
    junction_points_deg[gazetteer.junction_numbers] = gazetteer.junctions.points_deg
    sites = Sites(
        name=columns[2][middle].astype(np.int32),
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


class _SpotTable:
    """Houses, points on roads, junctions and named places, as the rows of one table."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.strings = gazetteer.strings
        self._keys = cache(lambda make_keys, name: make_keys(name))
        self._descriptions = list(gazetteer.descriptions)
        towns = self._towns_without_a_node(gazetteer)
        houses = [self._by_street(part) for part in (gazetteer.houses, gazetteer.interpolated)]
        parts = [*houses, gazetteer.roads, gazetteer.junctions, gazetteer.places, towns]
        first = offsets(np.array([len(part.description) for part in parts]))
        self.spots = Spots.join(parts)
        self.house_rows, self.interpolated_rows = slice(0, first[2]), slice(first[1], first[2])
        self._road_rows, self.junction_rows = slice(*first[2:4]), slice(*first[3:5])

        entries, description = self._descriptions, self.spots.description
        main_names = [entry.names[0] if entry.names else "" for entry in entries]
        self.name = self.strings.numbered(main_names)[description]
        kinds = [_KINDS.get(entry.sort or "", index.MINOR) for entry in entries]
        self.kind = np.array(kinds)[description]
        has_street = self.spots.address[self.house_rows, addresses.STREET] > 0
        self.kind[self.house_rows] = np.where(has_street, index.STREET, index.ADDRESS_PLACE)
        self.is_street = np.arange(first[-1]) < first[4]
        self.size = np.where(self.is_street, 0.0, 1.0)
        self.size[self._road_rows] = gazetteer.road_lengths_m + 1

        self._street = np.where(self.is_street, self.name, self.spots.address[:, addresses.STREET])
        same_street = self._same_spelling(self._street, keys.street_keys)
        same_place = self._same_spelling(np.where(self.is_street, 0, self.name), keys.place_keys)
        self.namesakes = np.where(self.is_street, same_street, len(self.strings) + same_place)
        self._street_m = grouped_xyz_m(self.spots.points_deg, same_street)
        self._road = np.arange(first[-1])  # the nearest point on the spot's own road, or -1
        off_road = np.r_[self.house_rows, first[4] : first[-1]]
        rows, _ = nearest(self._street_m[self._road_rows], self._street_m[off_road], _STREET_GAP_M)
        self._road[off_road] = np.where(rows >= 0, rows + first[2], -1)

    def clusters(self) -> Array:
        """A number for each street and each place, however often it is mapped."""
        points_m = grouped_xyz_m(self.spots.points_deg, self.namesakes)
        gaps_m = np.where(
            self.is_street | (self.kind == index.STATION), _STREET_GAP_M, _PLACE_GAP_M
        )
        gaps_m[np.isin(self.kind, (index.TOWN, index.DISTRICT))] = _TOWN_GAP_M
        cluster = np.zeros(len(gaps_m), np.int64)
        for gap_m in (_STREET_GAP_M, _PLACE_GAP_M, _TOWN_GAP_M):
            rows = gaps_m == gap_m
            cluster[rows] = cluster.max(initial=0) + 1 + clusters(points_m[rows], gap_m)
        return cluster

    def road_spellings(self) -> Array:
        """Each spot's street, as the road itself spells it."""
        return np.where(self._road >= 0, self.name[self._road], self._street)

    def middles(self, site: Array) -> Array:
        """For each site, the spot nearest to its mean, preferring those along a road."""
        xyz_m, counts = self._street_m[:, :3], np.bincount(site)
        means_m = np.column_stack([np.bincount(site, axis) / counts for axis in xyz_m.T])
        order = np.lexsort((np.linalg.norm(xyz_m - means_m[site], axis=1), self.size == 0, site))
        return order[offsets(counts)[:-1]]

    def on_road_deg(self, rows: Array) -> Array:
        """The places of these spots, with houses moved onto their road."""
        moves = self.is_street[rows] & (self._road[rows] >= 0)
        return np.asarray(self.spots.points_deg[np.where(moves, self._road[rows], rows)])

    def lexicon(self, cluster: Array, site_cluster: Array) -> Lexicon:
        """File every site under all the names of its cluster, so houses get their road's too."""
        key_set, examples = distinct_rows(np.column_stack([self.spots.description, self.kind]))
        key_sets = []
        for row in examples:
            names, _, category = self._descriptions[self.spots.description[row]]
            make_keys = _KEY_MAKERS.get(self.kind[row], keys.place_keys)
            own = keys.merged(self._keys(make_keys, name) for name in names)
            key_sets.append(keys.with_category(own, category))
        _, pairs = distinct_rows(np.column_stack([cluster, key_set]))
        first_site = group_offsets(site_cluster, cluster.max(initial=0) + 1)
        first, items = take_rows(first_site, cluster[pairs])
        sites = np.argsort(site_cluster)[items]
        return build_lexicon(key_sets, key_set[pairs][owners(first)], sites)

    def _towns_without_a_node(self, gazetteer: Gazetteer) -> Spots:
        """A spot for each town that is known only by its boundary or from addresses."""
        entries, houses = self._descriptions, gazetteer.houses
        known = {name for e in entries if e.sort in ("town", "district") for name in e.names}
        first_new, points_deg = len(entries), []
        for names, _, shape in gazetteer.boundaries:
            if shape is not None and known.isdisjoint(names):
                # Ranked below towns, since "Gemeinde Krems" also answers to "Krems".
                entries.append(Description(tuple(names), "district", ""))
                points_deg.append(shapely.get_coordinates(shape.point_on_surface())[0])

        known.update(name for entry in entries[first_new:] for name in entry.names)
        known_keys = keys.merged(self._keys(keys.town_keys, name) for name in known)
        texts, town = list(self.strings), houses.address[:, addresses.TOWN]
        order = np.lexsort((houses.points_deg[:, 0], town))
        for number, start, count in zip(*np.unique(town[order], True, False, True), strict=True):
            name = texts[number]
            is_new = (
                known_keys.get(joined(w.text for w in split(name)), index.FRAGMENT) > index.REWORDED
            )
            if count >= MIN_TAGS_TO_TRUST and is_new and any(map(str.isalpha, name)):
                entries.append(Description((name,), "town", ""))
                points_deg.append(houses.points_deg[order[start + count // 2]])
        address = np.zeros((len(points_deg), houses.address.shape[1]), np.int32)
        return Spots(
            np.array(points_deg).reshape(-1, 2), np.arange(first_new, len(entries)), address
        )

    def _by_street(self, houses: Spots) -> Spots:
        """The houses, described by what their numbers count along: a street, else a village."""
        street, place, town = houses.address.T[[addresses.STREET, addresses.PLACE, addresses.TOWN]]
        name = np.where(street, street, np.where(place, place, town))
        distinct, rows = np.unique(name, return_inverse=True)
        described = houses._replace(description=len(self._descriptions) + rows)
        texts = list(self.strings)
        self._descriptions += [Description((texts[name],), "road", "") for name in distinct]
        return described.take(name > 0)

    def _same_spelling(self, name: Array, make_keys: Callable[[str], keys.Keys]) -> Array:
        """One number for the names that share a key, such as "Paxton St" and "Paxton Street"."""
        texts = list(self.strings)
        group = np.arange(len(texts))
        group_of_key: dict[str, int] = {}
        for number in np.flatnonzero(np.bincount(name)).tolist():
            own = self._keys(make_keys, texts[number])
            full = [key for key, looseness in own.items() if looseness == index.FULL]
            group[number] = next((group_of_key[k] for k in full if k in group_of_key), number)
            group_of_key.update(dict.fromkeys(full, group[number]))
        return np.asarray(group[name])


def _houses(table: _SpotTable, site: Array) -> tuple[Houses, Array]:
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
