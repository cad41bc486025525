"""Notices about columns that plainly concern a job, and that it does not use."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from routing.io.tables.columns import quoted_names
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.stop_columns import find_stop_columns
from routing.languages import Sentence

# Each pattern is for a name's words, with spaces between them.
_TRIP_SETTING = re.compile(
    r"((from|to|origin|target|destination|start|end|pickup|dropoff|trip|travel|transport) ?)?"
    r"(depart(ure|s)?( ?(at|time|date|datetime|hour))?|leave at|arrive (at|by)|arrival( ?time)?"
    r"|when|date|time|date ?time|abfahrt(szeit)?|ankunft(szeit)?|datum|uhrzeit|heure( de depart)?"
    r"|hora( de salida)?|salida|partenza|vertrek(tijd)?"
    r"|profile?|mode|vehicle( ?type)?|fahrzeug|verkehrsmittel|vehicule|vehiculo"
    r"|(via|way ?point|stopover)s?( ?\d+)?( (point|address|lat|lon|lng|latitude|longitude)s?)?"
    r"|(heading|bearing)( deg(rees)?)?|approach|curb|avoid( \w+)?|close|slow|max snap m"
    r"|(max )?minutes|speed( (kph|kmh|mph))?)"
)
_AMOUNT = re.compile(
    r"(demand|weights?|trips|flow|volume|count|quantity|qty|load|kg|pallets|parcels|packages|boxes"
    r"|gewicht|menge|anzahl|paletten|pakete|kisten|kartons|volumen|poids|quantite|colis|peso"
    r"|cantidad|bultos|quantita|colli|aantal|paino)\b.*"
)
_POPULATION = re.compile(
    r"(total |tot ?)?(pop(ulation)?|people|persons|residents|inhabitants|households|bevolkerung"
    r"|einwohner(zahl)?|habitante?s|poblacion|populacao|abitanti|popolazione|inwoners)( ?\d+)?"
)
_STOP_SETTING = re.compile(
    r"\b(time|window|tw|slot|duration|service|hours|date|day|open(ing)?|clos(e|ing)|due|priority"
    r"|skills?|driver|capacity|break|shift|sequence|earliest|latest|pair|shipment|vehicle"
    r"|heure|horaire|duree|hora|horario|duracion|orario|durata|prioritat|fahrer)\b"
    r"|(zeit|zeiten|dauer|datum|fenster|tijd|aika)\b"
)


@lru_cache(maxsize=64)
def trip_setting_columns(header: tuple[str, ...]) -> tuple[int, ...]:
    """The columns that would set a trip's time, vehicle or way, if a row could."""
    stop_columns = find_stop_columns(header)
    times = {column for key in ("earliest", "latest", "window") for column in stop_columns[key]}
    times.update(stop_columns["service_minutes"])
    return tuple(
        column
        for column, name in enumerate(header)
        if column in times or _TRIP_SETTING.fullmatch(_spaced(name))
    )


def trip_setting_notices(header: tuple[str, ...], used: Collection[int]) -> list[str]:
    """For a batch, a matrix or a study, of whose table only the `used` columns are read."""
    return _notices(
        [header[column] for column in trip_setting_columns(header) if column not in used],
        "A row gives only its places, and all rows share one profile, departure (depart_at, "
        "--depart-at) and set of options. Split the table where those differ.",
    )


def amount_notices(header: Sequence[str], keyword: str) -> list[str]:
    """For a study that counts each row as 1, because this keyword names none of the columns."""
    patterns = (_AMOUNT, _POPULATION) if keyword == "population" else (_AMOUNT,)
    return _notices(
        [name for name in header if any(each.fullmatch(_spaced(name)) for each in patterns)],
        f"Each counts as 1, unless you name a column as {keyword} (--{keyword}).",
    )


def stop_setting_notices(
    header: tuple[str, ...], used: Collection[int], with_times: Collection[int]
) -> list[str]:
    """For a tour. `with_times` are the columns whose cells are times, whatever their names."""
    relevant = {*trip_setting_columns(header), *with_times, *find_stop_columns(header)["demand"]}
    relevant.update(
        column
        for column, name in enumerate(map(_spaced, header))
        if _STOP_SETTING.search(name) or _AMOUNT.fullmatch(name)
    )
    return _notices(
        [header[column] for column in sorted(relevant) if column not in used],
        Sentence(
            "To use one, name it as earliest, latest, service_minutes, demand, priority or skills "
            "(--earliest, --latest, --service-minutes, --demand, --priority, --skills)."
        ),
    )


def _spaced(name: str) -> str:
    return " ".join(words_of(name))


def _notices(names: list[str], advice: str) -> list[str]:
    if not names:
        return []
    finding = Sentence("Columns that are not used: {columns}.", columns=quoted_names(names))
    return [Sentence.joined([finding, advice])]
