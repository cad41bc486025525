"""All the features of a gazetteer as one table, and their grouping into streets and places.

A feature is a single mapped point: a house, a sample along a road, a junction or a named place.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import shapely

from routing.geocode import index
from routing.geocode.index import Lexicon
from routing.geocode.indexing import keys
from routing.geocode.indexing.locales import MIN_TAGS_TO_TRUST
from routing.geocode.indexing.proximity import clusters, distinct_rows, grouped_xyz_m, nearest
from routing.geocode.lexicon import build_lexicon
from routing.geocode.text.tokens import lexicon_key, tokenize
from routing.importers.gazetteer import (
    ADDR_PLACE,
    ADDR_STREET,
    ADDR_TOWN,
    Description,
    Gazetteer,
    GazetteerFeatures,
)
from routing.support.arrays import Array, group_offsets, offsets, rows_of_items, take_rows

# Features with the same name are one street or place if the gaps between them are below these.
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


class FeatureTable:
    """Houses, points on roads, junctions and named places, in that order, as rows of one table.

    Attributes:
        strings: The text id of each string.
        features: The point, description and address tags of each row.
        house_rows, interpolated_rows, junction_rows: Where each sort of feature is. The
            interpolated houses are the last of the houses.
        name: For each row, the text id of its name. A house has that of its street.
        kind: For each row, the kind of site that it belongs to.
        is_street: For each row, whether it is part of a street, and not a named place.
        size: What each row adds to `Sites.size`.
        name_group: For each row, an id that streets or places with the same name share.
    """

    def __init__(self, gazetteer: Gazetteer) -> None:
        self.strings = gazetteer.strings
        self._keys = cache(lambda make_keys, name: make_keys(name))
        self._descriptions = list(gazetteer.descriptions)
        towns = self._towns_without_a_node(gazetteer)
        houses = [
            self._named_after_street(part) for part in (gazetteer.houses, gazetteer.interpolated)
        ]
        parts = [*houses, gazetteer.roads, gazetteer.junctions, gazetteer.places, towns]
        starts = offsets(np.array([len(part.description) for part in parts]))
        _, first_interpolated, first_road, first_junction, first_place, _, row_count = starts
        self.features = GazetteerFeatures.join(parts)
        self.house_rows = slice(0, first_road)
        self.interpolated_rows = slice(first_interpolated, first_road)
        self._road_rows = slice(first_road, first_junction)
        self.junction_rows = slice(first_junction, first_place)

        entries, description = self._descriptions, self.features.description
        main_names = [entry.main_name for entry in entries]
        self.name = self.strings.numbered(main_names)[description]
        kinds = [_KINDS.get(entry.kind or "", index.MINOR) for entry in entries]
        self.kind = np.array(kinds)[description]
        has_street = self.features.address[self.house_rows, ADDR_STREET] > 0
        self.kind[self.house_rows] = np.where(has_street, index.STREET, index.ADDRESS_PLACE)
        self.is_street = np.arange(row_count) < first_place
        self.size = np.where(self.is_street, 0.0, 1.0)
        self.size[self._road_rows] = gazetteer.road_lengths_m + 1

        self._street = np.where(self.is_street, self.name, self.features.address[:, ADDR_STREET])
        same_street = self._name_groups(self._street, keys.street_keys)
        same_place = self._name_groups(np.where(self.is_street, 0, self.name), keys.place_keys)
        self.name_group = np.where(self.is_street, same_street, len(self.strings) + same_place)
        self._grouped_by_street_m = grouped_xyz_m(self.features.points_deg, same_street)
        self._nearest_road_row = self._find_nearest_road_rows()

    def clusters(self) -> Array:
        """A cluster id for each row, shared by all the features of one street or one place."""
        points_m = grouped_xyz_m(self.features.points_deg, self.name_group)
        is_long = self.is_street | (self.kind == index.STATION)
        gaps_m = np.where(is_long, _STREET_GAP_M, _PLACE_GAP_M)
        gaps_m[np.isin(self.kind, (index.TOWN, index.DISTRICT))] = _TOWN_GAP_M
        cluster = np.zeros(len(gaps_m), np.int64)
        for gap_m in (_STREET_GAP_M, _PLACE_GAP_M, _TOWN_GAP_M):
            rows = gaps_m == gap_m
            cluster[rows] = cluster.max(initial=0) + 1 + clusters(points_m[rows], gap_m)
        return cluster

    def road_spellings(self) -> Array:
        """For each row, the name of its street, as the road itself spells it if that is near."""
        return np.where(
            self._nearest_road_row >= 0, self.name[self._nearest_road_row], self._street
        )

    def middles(self, site: Array) -> Array:
        """For each site, the row nearest to its mean, preferring points on a road to houses.

        `site` holds the site of each row.
        """
        xyz_m, counts = self._grouped_by_street_m[:, :3], np.bincount(site)
        means_m = np.column_stack([np.bincount(site, axis) / counts for axis in xyz_m.T])
        order = np.lexsort((np.linalg.norm(xyz_m - means_m[site], axis=1), self.size == 0, site))
        return order[offsets(counts)[:-1]]

    def on_road_deg(self, rows: Array) -> Array:
        """The points of these rows, with each house moved to the nearest point on its road."""
        moves = self.is_street[rows] & (self._nearest_road_row[rows] >= 0)
        return np.asarray(
            self.features.points_deg[np.where(moves, self._nearest_road_row[rows], rows)]
        )

    def lexicon(self, cluster: Array, site_cluster: Array) -> Lexicon:
        """The lexicon of sites, given the cluster of each row and that of each site.

        A site is filed under all the names of its cluster, so houses get those of their road too.
        """
        key_set, first_rows = distinct_rows(np.column_stack([self.features.description, self.kind]))
        key_sets = []
        for row in first_rows:
            names, _, category, road_numbers = self._descriptions[self.features.description[row]]
            make_keys = _KEY_MAKERS.get(self.kind[row], keys.place_keys)
            # A road's number fits the whole road better than a stretch with a name of its own.
            looseness = index.FULL if names[0] in road_numbers else index.REWORDED
            by_name = [self._keys(make_keys, name) for name in names]
            by_number = [keys.road_number_keys(number, looseness) for number in road_numbers]
            all_keys = keys.merged(by_name + by_number)
            key_sets.append(keys.with_category(all_keys, category))
        # Each distinct pair of cluster and key set gives an entry for every site of that cluster.
        _, pairs = distinct_rows(np.column_stack([cluster, key_set]))
        first_site = group_offsets(site_cluster, cluster.max(initial=0) + 1)
        first, items = take_rows(first_site, cluster[pairs])
        sites = np.argsort(site_cluster)[items]
        return build_lexicon(key_sets, key_set[pairs][rows_of_items(first)], sites)

    def _find_nearest_road_rows(self) -> Array:
        """For each row, the row of the nearest point on a road with its street's name, or -1."""
        road = np.arange(len(self.name))
        off_road = np.r_[self.house_rows, self.junction_rows.stop : len(road)]
        rows, _ = nearest(
            self._grouped_by_street_m[self._road_rows],
            self._grouped_by_street_m[off_road],
            _STREET_GAP_M,
        )
        road[off_road] = np.where(rows >= 0, rows + self._road_rows.start, -1)
        return road

    def _towns_without_a_node(self, gazetteer: Gazetteer) -> GazetteerFeatures:
        """A feature for each town that is known only by its boundary or from addresses."""
        entries, houses = self._descriptions, gazetteer.houses
        known_names = {name for e in entries if e.kind in ("town", "district") for name in e.names}
        first_new, points_deg = len(entries), []
        for names, _, shape in gazetteer.boundaries:
            if shape is not None and known_names.isdisjoint(names):
                # Ranked below towns, since "Gemeinde Krems" also answers to "Krems".
                entries.append(Description(tuple(names), "district", ""))
                points_deg.append(shapely.get_coordinates(shape.point_on_surface())[0])

        known_names.update(name for entry in entries[first_new:] for name in entry.names)
        known_keys = keys.merged(self._keys(keys.town_keys, name) for name in known_names)
        texts, town = list(self.strings), houses.address[:, ADDR_TOWN]
        order = np.lexsort((houses.points_deg[:, 0], town))
        groups = np.unique(town[order], return_index=True, return_counts=True)
        for text_id, start, count in zip(*groups, strict=True):
            name = texts[text_id]
            looseness = known_keys.get(
                lexicon_key(token.normalized for token in tokenize(name)), index.FRAGMENT
            )
            is_new = looseness > index.REWORDED and any(map(str.isalpha, name))
            if is_new and count >= MIN_TAGS_TO_TRUST:
                entries.append(Description((name,), "town", ""))
                points_deg.append(houses.points_deg[order[start + count // 2]])
        description = np.arange(first_new, len(entries))
        address = np.zeros((len(description), houses.address.shape[1]), np.int32)
        return GazetteerFeatures(np.array(points_deg).reshape(-1, 2), description, address)

    def _named_after_street(self, houses: GazetteerFeatures) -> GazetteerFeatures:
        """The houses, each named after its street, or else after its village or town."""
        street, place, town = houses.address.T[[ADDR_STREET, ADDR_PLACE, ADDR_TOWN]]
        name = np.where(street, street, np.where(place, place, town))
        distinct, rows = np.unique(name, return_inverse=True)
        described = houses._replace(description=len(self._descriptions) + rows)
        texts = list(self.strings)
        self._descriptions += [Description((texts[name],), "road", "") for name in distinct]
        return described.take(name > 0)

    def _name_groups(self, name: Array, make_keys: Callable[[str], keys.Keys]) -> Array:
        """An id for each name, shared by those with a common key: "Paxton St", "Paxton Street"."""
        texts = list(self.strings)
        group = np.arange(len(texts))
        group_of_key: dict[str, int] = {}
        for text_id in np.flatnonzero(np.bincount(name)).tolist():
            name_keys = self._keys(make_keys, texts[text_id])
            full_keys = [key for key, looseness in name_keys.items() if looseness == index.FULL]
            group[text_id] = next(
                (group_of_key[k] for k in full_keys if k in group_of_key), text_id
            )
            group_of_key.update(dict.fromkeys(full_keys, group[text_id]))
        return np.asarray(group[name])
