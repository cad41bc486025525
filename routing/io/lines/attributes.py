"""What the columns of a table of lines mean to a profile. Start at `read_attributes`."""

import re

import numpy as np
import pandas as pd

from routing.errors import quoted
from routing.importers.lines.road_network import RoadAttributes
from routing.io.lines.column_choice import LineTable
from routing.io.lines.speeds import stated_speeds_kph
from routing.io.tables.numbers import BLANK_WORDS, read_decimals, read_numbers
from routing.network.changes.columns import DIRECTION_COLUMNS, normalized_column_name
from routing.network.credit import OSM_CREDIT
from routing.network.edge_labels import LEAST_LABEL
from routing.network.oneway_codes import ONEWAY_HINT, oneway_values
from routing.profiles import way_rules
from routing.profiles.profile import PROFILES, Profile
from routing.support.arrays import Array

_USUAL_CLASS = "residential"
_OSM_CLASSES = {
    *(name for profile in PROFILES.values() for name in profile.speeds_kph),
    *(name for profile in PROFILES.values() for name in profile.speeds_if_permitted_kph),
    *("construction", "proposed", "abandoned", "raceway", "railway", "waterway"),
}
# By OSM's class, what other data calls it. Those with an S are the codes of the US Census's TIGER.
# The classes of NENA's model for emergency services are here too, as many US counties use those.
_OTHER_CLASS_NAMES = {
    "motorway": "freeway interstate s1100",
    "motorway_link": "ramp s1630",
    "trunk": "expressway",
    "primary": "arterial major_arterial principal_arterial a_road s1200",
    "secondary": "minor_arterial b_road",
    "tertiary": "collector major_collector minor_collector",
    "residential": "local local_road local_street s1400",
    "service": "alley laneway driveway service_drive service_road parking_lot s1640 s1730 s1740 "
    "s1780",
    "track": "track_grade1 track_grade2 track_grade3 track_grade4 track_grade5 vehicular_trail "
    "s1500",
    "footway": "footpath sidewalk walkway pedestrian_trail walkway_pedestrian_trail s1710",
    "path": "trail multi_use_path multi_use_trail shared_use_path",
    "bridleway": "bridle_path s1830",
    "steps": "stairs stairway s1720",
    "cycleway": "bike_path bike_trail bike_path_or_trail s1820",
    "railway": "rail railroad major_railway minor_railway r1011",
    "waterway": "river stream creek canal",
}
_OSM_CLASS_BY_NAME = {name: name for name in _OSM_CLASSES} | {
    name: osm_class for osm_class, names in _OTHER_CLASS_NAMES.items() for name in names.split()
}
# By OSM's `oneway`, whether traffic goes along the line, and whether against it.
_TRAFFIC = {"yes": (True, False), "-1": (False, True), "reversible": (False, False)}
_COMPASS_POINT = re.compile(r"(?i)([nsew]|[ns][ew]|north|south|east|west)(b|bound)?")
_STREET_TYPES = {"st", "ave", "av", "avenue", "dr", "drive", "ct", "court"}
_MAX_LEVEL = 99
_OSM_ID_COLUMNS = {"osm_id", "osmid", "osm_way_id"}
_OSM_COLUMNS = {*_OSM_ID_COLUMNS, "way_id"}


def read_attributes(
    table: LineTable, profile: Profile, metric: str | None, location_deg: tuple[float, float]
) -> RoadAttributes:
    """Read the columns, and note in the table which were used and what was assumed.

    Raises:
        InputError: A column is missing, or a cell cannot be read or has two readings.
    """
    stated_kph = stated_speeds_kph(table, location_deg)
    directions = _traffic_directions(table)
    names = _names(table)
    class_codes, classes = _classes(table, profile)
    rules = [_rule_of_class(profile, name) for name in classes]
    class_kph = np.array([rule.speeds_kph[0] for rule in rules])[class_codes]
    if closed_count := np.count_nonzero(class_kph == 0):
        table.notices.append(
            f"Lines whose class is closed to the {profile.name} profile: {closed_count:,}. "
            "With road_class='' or --class-column '', all are open."
        )
    speeds_kph = _speeds_kph(table, profile, stated_kph, class_kph)

    costs = _costs(table, profile, metric, directions)
    is_open = directions if profile.is_vehicle else np.ones_like(directions)
    if costs is not None:
        is_open = is_open & np.isfinite(costs)
    return RoadAttributes(
        way_ids=_way_ids(table.frame.index),
        names=names,
        classes=(class_codes, classes),
        flags=np.array([rule.flags for rule in rules])[class_codes],
        ranks=np.array([rule.rank for rule in rules])[class_codes],
        traffic_directions=directions,
        speeds_kph=speeds_kph[:, None] * is_open,
        has_assumed_speed=np.isnan(stated_kph) & profile.has_motor,
        is_pushed=np.array([rule.is_pushed[0] for rule in rules])[class_codes],
        costs=None if costs is None else np.where(is_open, costs, 0),
        end_levels=_end_levels(table),
    )


def is_osm_data(table: LineTable) -> bool:
    """Whether the lines have OSM's ids, or the credit that a saved result of its data has."""
    names = {normalized_column_name(name): str(name) for name in table.frame.columns}
    if "credit" in names and OSM_CREDIT in table.texts(names["credit"])[1]:
        return True
    return not _OSM_ID_COLUMNS.isdisjoint(names)


def _way_ids(index: pd.Index) -> Array:
    """The index, if that can serve as ids, or else the positions of the rows."""
    if index.dtype.kind in "iu" and index.is_unique and not index.hasnans:
        ids: Array = index.to_numpy(np.int64)
        if ((ids >= 0) & (ids < LEAST_LABEL)).all():
            return ids
    return np.arange(len(index))


def _traffic_directions(table: LineTable) -> Array:
    """By feature, whether traffic goes along it, and whether against it."""

    def holds_no_compass_points(column: str) -> bool:  # as the N of "N Main St" does
        texts = list(filter(None, table.texts(column)[1]))
        may_be_compass = normalized_column_name(column) in DIRECTION_COLUMNS
        return not (may_be_compass and all(map(_COMPASS_POINT.fullmatch, texts)))

    if isinstance(is_oneway := table.options.get("oneway"), bool | np.bool_):
        return np.tile([True, not is_oneway], (len(table), 1))
    if not (columns := table.choose("oneway", holds_no_compass_points)):
        return np.ones((len(table), 2), bool)
    codes, texts = table.texts(columns[0])
    words = ["" if re.match(BLANK_WORDS, text) else text.lower() for text in texts]
    values = oneway_values(words, columns[0])
    is_unclear = np.array([word not in values for word in words])[codes]
    table.refuse_any(columns[0], is_unclear, "leaves its direction unclear", ONEWAY_HINT)
    return np.asarray(np.array([_TRAFFIC.get(values[word], (True, True)) for word in words])[codes])


def _names(table: LineTable) -> tuple[Array, list[str]]:
    """The streets' names. Those of several columns are put together, as in "N" "Main" "St"."""
    codes, names = np.zeros(len(table), np.int64), [""]
    for column in table.choose_name_parts():
        part_codes, parts = table.texts(column)
        codes, pairs = pd.factorize(codes << 32 | part_codes)
        names = [
            f"{names[pair >> 32]} {parts[pair & 0xFFFFFFFF]}".strip() for pair in pairs.tolist()
        ]
    return codes, names


def _classes(table: LineTable, profile: Profile) -> tuple[Array, list[str]]:
    """The classes, under OSM's names where they have one."""

    def holds_no_street_types(column: str) -> bool:  # The last word of "Oak Trail" is no class.
        return _STREET_TYPES.isdisjoint(map(normalized_column_name, table.texts(column)[1]))

    if not (columns := table.choose("road_class", holds_no_street_types)):
        return np.zeros(len(table), np.int64), [""]
    codes, texts = table.texts(columns[0])
    # Of the several classes that OSMnx may list for an edge, the first counts.
    keys = (normalized_column_name(re.split("[;,]", text)[0]) for text in texts)
    classes = [_OSM_CLASS_BY_NAME.get(key, text) for key, text in zip(keys, texts, strict=True)]
    if unknown := [name for name in classes if name and not _is_known_class(profile, name)]:
        table.notices.append(
            f"Classes in {quoted(columns[0])} that are not known, and count as {_USUAL_CLASS} "
            f"streets: {quoted(unknown)}."
        )
    return codes, classes


def _is_known_class(profile: Profile, name: str) -> bool:
    return name in _OSM_CLASSES or name in profile.speeds_kph


def _rule_of_class(profile: Profile, name: str) -> way_rules.WayRule:
    road_class = name if _is_known_class(profile, name) else _USUAL_CLASS
    key = "route" if road_class in way_rules.FERRY_ROUTES else "highway"
    return way_rules.process_way(profile, {key: road_class, "oneway": "no"})


def _speeds_kph(table: LineTable, profile: Profile, stated_kph: Array, class_kph: Array) -> Array:
    """By feature, the profile's speed on it, or 0 if its class is closed."""
    is_open = class_kph > 0
    is_assumed = is_open & np.isnan(stated_kph)
    if is_assumed.any():
        lowest, highest = class_kph[is_assumed].min(), class_kph[is_assumed].max()
        speeds = f"{lowest:g} km/h" + (f" to {highest:g} km/h by class" if highest > lowest else "")
        if np.isnan(stated_kph).all():
            subject = "The lines have no speeds"
        else:
            subject = f"Lines whose speed is blank or 0: {is_assumed.sum():,}. It counts as unknown"
        advice = " Name a column, or one speed, with speed_kph= or --speed-kph."
        table.notices.append(
            f"{subject}, so the {profile.name} profile's {speeds} is assumed."
            + (advice if profile.has_motor and np.isnan(stated_kph).all() else "")
        )
    # A table's speeds are those of motor traffic, which only slow a cyclist or a walker.
    top_kph = (profile.max_speed_kph or np.inf) if profile.has_motor else class_kph
    if capped_count := np.count_nonzero(is_open & (stated_kph > top_kph)):
        table.notices.append(
            f"Lines whose speed is above the {profile.name} profile's, which holds there instead: "
            f"{capped_count:,}."
        )
    return np.where(is_assumed, class_kph, np.where(is_open, np.minimum(stated_kph, top_kph), 0))


def _costs(
    table: LineTable, profile: Profile, metric: str | None, directions: Array
) -> Array | None:
    """By feature, its cost along it and against it, which is infinite where it is closed."""
    # A column that the user did not name yields to a chosen metric, and is taken to be a vehicle's.
    if not (columns := table.choose("cost", lambda _: metric is None and profile.has_motor)):
        return None
    pair = []
    for column, has_traffic in zip([columns[0], columns[-1]], directions.T, strict=True):
        costs = read_numbers(table.cells(column), f"The column {quoted(column)}")
        if len(columns) == 2:  # As in pgRouting, a negative cost closes a direction.
            costs = np.where(costs < 0, np.inf, costs)
        is_needed = (has_traffic | (not profile.is_vehicle)) & table.frame.geometry.notna()
        table.refuse_any(
            column,
            ~(costs >= 0) & is_needed.to_numpy(),
            "is no cost",
            "Give every line a number from 0 up. Infinity closes it.",
        )
        pair.append(costs)
    return np.column_stack(pair)


def _end_levels(table: LineTable) -> Array:
    """By feature, the level of its first and of its last vertex. A blank is 0."""

    def levels_in(column: str) -> tuple[Array, Array]:
        codes, texts = table.texts(column)
        levels = read_decimals([text if text else "0" for text in texts])[codes]
        return levels, (np.abs(levels) <= _MAX_LEVEL) & (levels == np.rint(levels))

    # OSM's lines share a vertex wherever they meet, and many of its bridges lack their `layer`.
    is_from_osm = not _OSM_COLUMNS.isdisjoint(map(normalized_column_name, table.frame.columns))
    # A `layer` may as well be that of a CAD drawing, and an `F_ELEV` a height.
    columns = table.choose(
        "level", lambda name: not is_from_osm and levels_in(name)[1].all().item()
    )
    if not columns:
        return np.zeros((len(table), 2))
    pair = []
    for column in (columns[0], columns[-1]):
        levels, is_level = levels_in(column)
        hint = f"Give whole numbers from -{_MAX_LEVEL} to {_MAX_LEVEL}, with 0 for the ground."
        table.refuse_any(column, ~is_level, "is no level", hint)
        pair.append(levels)
    return np.column_stack(pair)
