"""Which columns of a table of vehicles give their depots, shifts, capacities and breaks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from routing.errors import InputError
from routing.io.tables.columns import columns_named, quoted_names
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.stop_columns import duration_unit_s
from routing.io.tables.stop_headers import LINKING_WORDS, SECONDS_BY_UNIT, SKILLS

# These are patterns for names in ASCII lower case without spaces, in English, German, French,
# Spanish, Portuguese and Italian.
_FROM = "(?:start|begin|from|earliest|beginn|anfang|von|ab|fruhestens|debut|inicio|desde|inizio)"
_UNTIL = "(?:end|to|until|latest|ende|bis|spatestens|fin|fim|hasta|ate|fine)"
_SHIFT = "(?:shift|workinghours|schicht|arbeitszeit|arbeits|dienst|horaires?|service|turno)"
_BREAK = "(?:break|lunch|lunchbreak|pausen?|mittagspause|descanso|pausa|intervalo)"
_PLACE = "(?:address|location|depot|adresse|ort)?"
_START = "(?:start|depot|lager|depart|salida|partida|partenza|origin|from)"
_END = "(?:end|ende|ziel|arrivee|llegada|chegada|arrivo|destination|to)"
_RELOAD = "(?:reload|reloads|nachladen|nachlade|rechargement|recarga|ricarica)"
_LENGTH = "(?:length|duration|time|dauer|zeit|duree|duracion|duracao|durata)"
_CAPACITY = re.compile(
    "capacity|payload|(?:lade)?kapazitae?t|nutzlast|zuladung|capacite|capacidade?|capacita"
)
_MAXIMUM = re.compile(r"\s*max(?:imum|imale?[sr]?)?[._ ]+", re.IGNORECASE)

_PATTERNS = {
    "name": "name|id|vehicle(?:name|id)?|van|truck|fahrzeug|wagen|nom|vehicule|vehiculo|veiculo"
    "|veicolo|nombre|nome",
    "start": _START + _PLACE,
    "start_lat": f"{_START}lat(?:itude)?",
    "start_lon": f"{_START}(?:lon|lng|longitude)",
    "end": _END + _PLACE,
    "end_lat": f"{_END}lat(?:itude)?",
    "end_lon": f"{_END}(?:lon|lng|longitude)",
    "shift": _SHIFT,
    "shift_start": f"{_SHIFT}{_FROM}|{_FROM}{_SHIFT}|starttime|startzeit|earliest",
    "shift_end": f"{_SHIFT}{_UNTIL}|{_UNTIL}{_SHIFT}|endtime|endzeit|latest",
    "skills": "|".join(SKILLS.split()),
    "breaks": "breaks",
    "break": f"{_BREAK}(?:window|fenster|zeitfenster)?",
    "break_start": f"{_BREAK}{_FROM}|{_FROM}{_BREAK}",
    "break_end": f"{_BREAK}{_UNTIL}|{_UNTIL}{_BREAK}",
    "reload": _RELOAD + _PLACE,
}
_DURATION_PATTERNS = {
    "max_minutes": "(?:max|maximum|maximale|longest)(?:day|work|working|workingtime|arbeitszeit)?"
    f"{_LENGTH}?",
    "break_minutes": f"{_BREAK}{_LENGTH}?|{_LENGTH}{_BREAK}",
    "reload_minutes": f"{_RELOAD}{_LENGTH}?",
}


class VehicleColumns(NamedTuple):
    """The positions of the columns."""

    by_key: dict[str, int]
    """The keys of a second break have its number, as in "break2_start"."""
    capacities: dict[str, int]
    """By the name of the load, which is "" in a column that is called just Capacity."""

    @property
    def used(self) -> set[int]:
        return {*self.by_key.values(), *self.capacities.values()}

    @property
    def break_suffixes(self) -> list[str]:
        matches = (re.fullmatch(r"break(\d*)(_.*)?", key) for key in self.by_key)
        return sorted({match[1] for match in matches if match})


def find_vehicle_columns(
    header: Sequence[str], demand_names: Sequence[str], stop_header: Sequence[str] = ()
) -> VehicleColumns:
    """The columns with usual names. One that is named like a demand is its capacity.

    So is one such as "Max parcels", if the stops have a column "Parcels".

    Raises:
        InputError: There is none, or two give the same thing.
    """
    columns = VehicleColumns({}, {})
    for column, name in enumerate(header):
        load = name.strip() if columns_named(demand_names, name) else _load_name(name)
        key = _key_of(name) if load is None else load
        if key is None:
            key = load = _limited_column(name, stop_header)
        if key is None:
            continue
        positions = columns.by_key if load is None else columns.capacities
        if key in positions:
            both = quoted_names([header[positions[key]], name])
            raise InputError(f"Two columns of the vehicles say the same: {both}.", "Keep one.")
        positions[key] = column
    if not columns.used:
        raise InputError(
            f"The table of vehicles has the columns {quoted_names(header)}.",
            "It takes name, start, end, shift, max_minutes, capacity, skills, break_minutes, "
            "break_earliest, break_latest, reload and reload_minutes.",
        )
    if "" in columns.capacities and len(columns.capacities) > 1:
        names = quoted_names([header[column] for column in columns.capacities.values()])
        raise InputError(
            f"The vehicles have the capacities {names}.", "Name each one's load: 'capacity kg'."
        )
    return columns


def _load_name(name: str) -> str | None:
    """What a column such as "Capacity (kg)" is the capacity for, or None if it is none."""
    parts = re.findall(r"[^][()_\s]+", _MAXIMUM.sub("", name, count=1))
    others = [part for part in parts if not _CAPACITY.fullmatch("".join(words_of(part)))]
    if others == parts:
        return None
    return " ".join(part for part in others if part.casefold() not in LINKING_WORDS)


def _limited_column(name: str, stop_header: Sequence[str]) -> str | None:
    """The load in "Max parcels", or its unit in "Max weight (kg)", if the stops have its column."""
    maximum = _MAXIMUM.match(name)
    if not (maximum and columns_named(stop_header, load := name[maximum.end() :].strip())):
        return None
    unit = re.search(r"\((.+)\)", load)
    return unit[1] if unit else load


def _key_of(name: str) -> str | None:
    words = [word for word in words_of(re.sub(r"[][()]", " ", name)) if word not in LINKING_WORDS]
    number = "".join(re.findall(r"\d", name))
    letters = re.sub(r"\d", "", "".join(words))
    without_unit = re.sub(r"\d", "", "".join(word for word in words if word not in SECONDS_BY_UNIT))
    choices = [(_PATTERNS, letters), (_DURATION_PATTERNS, without_unit)]
    for patterns, text in reversed(choices) if duration_unit_s(name) else choices:
        for key, pattern in patterns.items():
            if re.fullmatch(pattern, text) and (key.startswith("break") or not number):
                return key.replace("break", f"break{number}")
    return None
