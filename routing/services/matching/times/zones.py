"""Applying a column of time zones to times that name none themselves."""

import re
from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.numbers import BLANK_WORDS
from routing.services.matching.times.cells import as_texts, describe_cell
from routing.services.matching.times.reading import ZONE_HOURS
from routing.support.arrays import Array

_OFFSET = re.compile(r"\(?(?:UTC|GMT)? ?([-+]?)(\d\d?)(?::(\d\d)(?::00)?|([03]0|45))?(?:\).*)?")
_ZONE_AFTER_CLOCK = rf":\d\d(?:[.,]\d+)?\s*(?:[AP]\.?M\.?)?\s*(?:[-+]\d|{'|'.join(ZONE_HOURS)})"
_MAX_OFFSET_HOURS = 14


def has_local_times(cells: pd.Series) -> Array:
    """By row, whether its time is one that a column of zones applies to."""
    if isinstance(cells.dtype, pd.DatetimeTZDtype) or {"utc", "gmt"} & set(
        words_of(str(cells.name))
    ):
        return np.zeros(len(cells), bool)
    if cells.dtype.kind in "iufMm":
        return np.ones(len(cells), bool)
    return ~np.asarray(as_texts(cells).str.upper().str.contains(_ZONE_AFTER_CLOCK), bool)


def in_zones(times: pd.Series, is_local: Array, zone_cells: pd.Series) -> pd.Series:
    """Datetimes that were taken as UTC, with the local ones put in the zones of their rows.

    The result is in the rows' zone if they all have the same, and otherwise in UTC. A row without
    a zone takes that of the row before it.

    Raises:
        InputError: A zone cannot be read, or has two readings.
    """
    names = as_texts(zone_cells).reset_index(drop=True)
    names = names.mask((names == "") | names.str.match(BLANK_WORDS)).ffill().bfill()
    clocks = times.dt.tz_localize(None).reset_index(drop=True)
    instants, zones = clocks.dt.tz_localize("UTC"), set()
    for name, local in clocks[is_local].groupby(names):
        if (zone := _zone_named(name)) is None:
            raise InputError(
                f"{describe_cell(zone_cells, int((names == name).argmax()))}, which is no zone.",
                "Write zones as Europe/Helsinki or +02:00, or leave that column out.",
            )
        instants[local.index] = _localized(local, zone).dt.tz_convert("UTC")
        zones.add(zone)
    return instants.dt.tz_convert(zones.pop()) if len(zones) == 1 else instants


def _zone_named(name: str) -> tzinfo | None:
    """Minutes are not read as an offset, since programs disagree about their sign."""
    hours: float | None = ZONE_HOURS.get(name.upper())
    if offset := _OFFSET.fullmatch(name.upper().removesuffix(".0")):
        sign, whole_hours, minutes, joined_minutes = offset.groups()
        if joined_minutes and len(whole_hours) == 1:
            return None
        hours = (int(whole_hours) + int(minutes or joined_minutes or 0) / 60) * int(f"{sign}1")
    elif re.fullmatch(r"[-+]?\d\d?[.,](5|75)", name):
        hours = float(name.replace(",", "."))
    if hours is not None:
        return timezone(timedelta(hours=hours)) if abs(hours) <= _MAX_OFFSET_HOURS else None
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def _localized(clocks: pd.Series, zone: tzinfo) -> pd.Series:
    """In the hour that a clock shows twice, the first time is meant until the rows step back."""
    first, second = (
        clocks.dt.tz_localize(zone, ambiguous=np.full(len(clocks), is_summer), nonexistent="NaT")
        for is_summer in (True, False)
    )
    is_repeated = (first != second) & first.notna()
    steps = clocks[is_repeated].diff()
    is_newest_first = clocks.diff().median() < pd.Timedelta(0)
    has_turned = (
        (steps > pd.Timedelta(0)) if is_newest_first else (steps < pd.Timedelta(0))
    ).cummax()
    is_second = (has_turned != is_newest_first).reindex(clocks.index, fill_value=False)
    return first.mask(is_second, second)
