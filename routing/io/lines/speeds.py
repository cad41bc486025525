"""The speeds that a table of lines states, in whatever unit and spelling."""

import re

import numpy as np

from routing.errors import InputError, quoted
from routing.io.lines.column_choice import LineTable
from routing.io.tables.numbers import BLANK_WORDS, read_decimals
from routing.network.changes.columns import normalized_column_name
from routing.network.changes.edge_values import SPEED
from routing.profiles.countries import countries
from routing.profiles.profile import MAX_SPEED_KPH, MIN_SPEED_KPH
from routing.profiles.tag_values import speed_limit_kph
from routing.support.arguments import is_number
from routing.support.arrays import Array

_KPH_PER_UNIT = {"speed_kph": 1.0, "speed_mph": SPEED.columns["speed_mph"]}
# The ISO 3166 codes of the countries and territories whose signs are in miles an hour.
_MPH_COUNTRIES = "US GB AG AI AS BS BZ DM FK GD GG GU IM JE KN KY LC LR MP MS TC VC VG VI PR"
_HIGHEST_LIMIT_MPH = 85
# OSM has these in place of a speed limit.
_NO_FIXED_LIMIT = ("signals", "variable", "unknown")


def stated_speeds_kph(table: LineTable, location_deg: tuple[float, float]) -> Array:
    """By feature, its speed, or NaN where the table has a blank or a 0, which means unknown.

    `location_deg` is the lat and lon of some point of the lines.
    """
    named_roles = [role for role in _KPH_PER_UNIT if role in table.options]
    if len(named_roles) > 1:
        raise InputError("Both speed_kph and speed_mph are given.", "Give only one.")
    if named_roles and is_number(speed := table.options[named_roles[0]]):
        speed_kph = float(speed) * _KPH_PER_UNIT[named_roles[0]]
        if not MIN_SPEED_KPH <= speed_kph <= MAX_SPEED_KPH:
            raise InputError(
                f"{named_roles[0]} is {quoted(speed)}.",
                f"Give a column's name, or a speed from {MIN_SPEED_KPH} to {MAX_SPEED_KPH} km/h.",
            )
        return np.full(len(table), speed_kph)
    for role in named_roles or [*_KPH_PER_UNIT, "speed"]:
        if columns := table.choose(role):
            return _read_column(table, columns[0], role, location_deg)
    return np.full(len(table), np.nan)


def _read_column(
    table: LineTable, column: str, role: str, location_deg: tuple[float, float]
) -> Array:
    numbers, with_units_kph = read_decimals(table.cells(column)), np.full(len(table), np.nan)
    if table.cells(column).dtype.kind not in "iuf":
        codes, texts = table.texts(column)
        with_units_kph = np.array([_kph_of_text(text) for text in texts])[codes]
    if role == "speed":
        role = _usual_unit(table, column, numbers, location_deg)
        table.used[role] = table.used.pop("speed")
    speeds_kph = np.where(np.isnan(numbers), with_units_kph, numbers * _KPH_PER_UNIT[role])
    speeds_kph[speeds_kph == 0] = np.nan
    table.refuse_any(
        column,
        (speeds_kph < MIN_SPEED_KPH) | (speeds_kph > MAX_SPEED_KPH),
        "is no speed",
        f"Give a number up to {MAX_SPEED_KPH} km/h, or a blank or 0 where it is unknown.",
    )
    return speeds_kph


def _kph_of_text(text: str) -> float:
    """A speed such as "30 mph". A blank gives NaN, and what cannot be read gives -1."""
    if not text or re.match(BLANK_WORDS, text) or text.lower() in _NO_FIXED_LIMIT:
        return np.nan
    # OSMnx's lists become text such as "['30', '50']" in a file.
    return speed_limit_kph(re.sub(r"[][']", "", text)) or -1


def _usual_unit(
    table: LineTable, column: str, numbers: Array, location_deg: tuple[float, float]
) -> str:
    """The role of a column whose name has no unit. It is that of the country's signs."""
    if normalized_column_name(column) == "maxspeed" and column.islower():  # OSM's are in km/h.
        return "speed_kph"
    lat, lon = location_deg
    has_mph_signs = countries([lat], [lon])[0] in _MPH_COUNTRIES.split()
    if not has_mph_signs or (numbers > _HIGHEST_LIMIT_MPH).any():
        return "speed_kph"
    table.notices.append(
        f"The column {quoted(column)} names no unit, and is read as mph, as on this country's "
        "signs. If it is in km/h, name it with speed_kph= or --speed-kph."
    )
    return "speed_mph"
