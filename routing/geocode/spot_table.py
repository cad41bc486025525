"""All that can be looked up as one table, grouped into streets and places."""

from collections.abc import Callable
from functools import cache

import numpy as np
import shapely

from routing.geocode import index, keys
from routing.geocode.index import Lexicon
from routing.geocode.lexicon import build_lexicon
from routing.geocode.locales import MIN_TAGS_TO_TRUST
from routing.geocode.proximity import clusters, distinct_rows, grouped_xyz_m, nearest
from routing.geocode.words import joined, split
from routing.importers.osm import addresses
from routing.importers.osm.addresses import Description, Gazetteer, Spots
from routing.support.arrays import Array, group_offsets, offsets, owners, take_rows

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


class SpotTable:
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
        self.is_street = np.arange(first[-1]) < self.junction_rows.stop
        self.size = np.where(self.is_street, 0.0, 1.0)
        self.size[self._road_rows] = gazetteer.road_lengths_m + 1

        self._street = np.where(self.is_street, self.name, self.spots.address[:, addresses.STREET])
        same_street = self._same_spelling(self._street, keys.street_keys)
        same_place = self._same_spelling(np.where(self.is_street, 0, self.name), keys.place_keys)
        self.namesakes = np.where(self.is_street, same_street, len(self.strings) + same_place)
        self._street_m = grouped_xyz_m(self.spots.points_deg, same_street)
        self._road = self._nearest_on_own_road()

    def clusters(self) -> Array:
        """A number for each street and each place, however often it is mapped."""
        points_m = grouped_xyz_m(self.spots.points_deg, self.namesakes)
        is_long = self.is_street | (self.kind == index.STATION)
        gaps_m = np.where(is_long, _STREET_GAP_M, _PLACE_GAP_M)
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
            names, _, category, road_numbers = self._descriptions[self.spots.description[row]]
            make_keys = _KEY_MAKERS.get(self.kind[row], keys.place_keys)
            # A road's number fits the whole road better than a stretch with a name of its own.
            looseness = index.FULL if names[0] in road_numbers else index.REWORDED
            by_name = [self._keys(make_keys, name) for name in names]
            by_number = [keys.road_number_keys(number, looseness) for number in road_numbers]
            own = keys.merged(by_name + by_number)
            key_sets.append(keys.with_category(own, category))
        _, pairs = distinct_rows(np.column_stack([cluster, key_set]))
        first_site = group_offsets(site_cluster, cluster.max(initial=0) + 1)
        first, items = take_rows(first_site, cluster[pairs])
        sites = np.argsort(site_cluster)[items]
        return build_lexicon(key_sets, key_set[pairs][owners(first)], sites)

    def _nearest_on_own_road(self) -> Array:
        """For each spot, the row of the nearest point on its street, or -1."""
        road = np.arange(len(self.name))
        off_road = np.r_[self.house_rows, self.junction_rows.stop : len(road)]
        rows, _ = nearest(self._street_m[self._road_rows], self._street_m[off_road], _STREET_GAP_M)
        road[off_road] = np.where(rows >= 0, rows + self._road_rows.start, -1)
        return road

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
        groups = np.unique(town[order], return_index=True, return_counts=True)
        for number, start, count in zip(*groups, strict=True):
            name = texts[number]
            looseness = known_keys.get(joined(word.text for word in split(name)), index.FRAGMENT)
            is_new = looseness > index.REWORDED and any(map(str.isalpha, name))
            if is_new and count >= MIN_TAGS_TO_TRUST:
                entries.append(Description((name,), "town", ""))
                points_deg.append(houses.points_deg[order[start + count // 2]])
        description = np.arange(first_new, len(entries))
        address = np.zeros((len(description), houses.address.shape[1]), np.int32)
        return Spots(np.array(points_deg).reshape(-1, 2), description, address)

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
