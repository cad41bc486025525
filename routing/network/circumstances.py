"""Which vehicle, time and changes a result is for. Its pages, figures and files all say that."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from routing.languages import ENGLISH, Wording, translatable
from routing.network.changes.summary import NO_CHANGES, Change, ChangeSummary
from routing.network.model import IMPORTED_PROFILE, Network
from routing.profiles.profile import CAR

TRAVEL_MODES = {
    "car": translatable("By car"),
    "bike": translatable("By bike"),
    "foot": translatable("On foot"),
    "truck": translatable("By truck"),
}

_SEPARATOR = " · "

# By setting of a profile.
_VEHICLE_PHRASES = {
    "height_m": translatable("height {figure} m"),
    "width_m": translatable("width {figure} m"),
    "length_m": translatable("length {figure} m"),
    "weight_t": translatable("weight {figure} t"),
    "axle_load_t": translatable("axle load {figure} t"),
    "max_speed_kph": translatable("top speed {figure} km/h"),
}
# By `Change.kind`.
_CHANGE_PHRASES = {
    "close": translatable("Closed: {roads}"),
    "avoid": translatable("Avoided: {roads}"),
    "slow": translatable("Slowed: {roads}"),
    "speeds": translatable("With changed speeds"),
    "hours": translatable("With speeds by the hour"),
    "costs": translatable("With changed costs"),
    "add": translatable("With added roads"),
    "congestion": translatable("With congestion"),
}
_KINDS_OF_ROAD = translatable("tolls"), translatable("motorways"), translatable("ferries")


@dataclass(frozen=True, repr=False)
class Circumstances:
    """The vehicle, the time and the changed roads that a result is for.

    `str` gives them as one line, such as "By car · Closed: Landstrasse".
    """

    profile: str | None = None
    """The name of the profile. It is None for an imported graph."""
    vehicle: tuple[tuple[str, float], ...] = ()
    """Each size and limit that is set, such as ("height_m", 3.8), but for a car's usual ones."""
    is_by_distance: bool = False
    """Whether routes are the shortest, and not the quickest."""
    departure: datetime | None = None
    """In the map's local time, like `arrival`."""
    arrival: datetime | None = None
    changes: ChangeSummary = NO_CHANGES
    is_level_walk: bool = False
    """Whether it is on foot without heights. Slopes matter more to a cyclist, who gets a notice."""

    @classmethod
    def of(cls, network: Network, metric: str, changes: ChangeSummary) -> "Circumstances":
        """Those of a network, without a time."""
        about, settings = network.about, network.about.settings or {}
        limits = {name: settings[name] for name in _VEHICLE_PHRASES if settings.get(name)}
        if about.profile == CAR.name:  # Nobody needs to be told the size of an ordinary car.
            limits = {name: value for name, value in limits.items() if value != getattr(CAR, name)}
        has_heights = len(network.shapes.heights_m) > 0
        return cls(
            None if about.profile == IMPORTED_PROFILE else about.profile,
            tuple(limits.items()),
            metric == "distance",
            changes=changes,
            is_level_walk=about.is_on_foot and about.is_from_osm and not has_heights,
        )

    def __str__(self) -> str:
        return self.caption()

    def __repr__(self) -> str:
        return f"<Circumstances: {self}>"

    def caption(self, wording: Wording = ENGLISH) -> str:
        """All the `phrases` as one line, in the language and units of `wording`."""
        return _SEPARATOR.join(self.phrases(wording))

    def phrases(self, wording: Wording = ENGLISH) -> list[str]:
        """A phrase for the vehicle, each time and each kind of change, in this `wording`."""
        phrases = [self._vehicle_phrase(self.profile, wording)] if self.profile else []
        if self.is_level_walk:
            phrases.append(wording.text("Times for level ground"))
        if self.is_by_distance:
            phrases.append(wording.text("Shortest by distance"))
        phrases += self._time_phrases(wording)
        return phrases + [_change_phrase(change, wording) for change in self.changes.changes]

    def notes(self, notices: Iterable[str] = (), wording: Wording = ENGLISH) -> list[str]:
        """The lines that a file or figure carries: the `caption` in `wording`, and `notices`."""
        lines = self.caption(wording), *notices, *self.changes.notices
        return list(dict.fromkeys(filter(None, lines)))

    def _vehicle_phrase(self, profile: str, wording: Wording) -> str:
        if profile in TRAVEL_MODES:
            mode = wording.text(TRAVEL_MODES[profile])
        else:
            mode = wording.text("Profile: {name}", name=profile)
        limits = [
            wording.text(_VEHICLE_PHRASES[name], figure=_exact_number(value, wording))
            for name, value in self.vehicle
        ]
        return f"{mode} ({', '.join(limits)})" if limits else mode

    def _time_phrases(self, wording: Wording) -> Iterator[str]:
        if self.departure:
            yield wording.text("Departure: {time}", time=_date_and_time(self.departure, wording))
        if self.arrival:
            is_same_day = self.departure and self.departure.date() == self.arrival.date()
            time = f"{self.arrival:%H:%M}" if is_same_day else _date_and_time(self.arrival, wording)
            yield wording.text("Arrival: {time}", time=time)


class Result(Protocol):
    """What every result on roads tells its reader."""

    @property
    def circumstances(self) -> Circumstances: ...
    @property
    def notices(self) -> Sequence[str]: ...


def notes_of_several(results: Mapping[str, Result], wording: Wording) -> tuple[str, list[str]]:
    """One caption and one list of notices for some results, whose keys are their titles.

    A phrase or a notice that holds for only some of them begins with their titles.
    """
    phrases = {title: result.circumstances.phrases(wording) for title, result in results.items()}
    notices = {title: result.notices for title, result in results.items()}
    return _SEPARATOR.join(each_once(phrases)), each_once(notices)


def each_once(texts_by_title: Mapping[str, Sequence[str]]) -> list[str]:
    """The distinct texts. One that is under only some of the titles begins with those."""
    titles_by_text: dict[str, list[str]] = {}
    for title, texts in texts_by_title.items():
        for text in dict.fromkeys(texts):
            titles_by_text.setdefault(text, []).append(title)
    return [
        text if len(titles) == len(texts_by_title) else f"{', '.join(titles)}: {text}"
        for text, titles in titles_by_text.items()
    ]


def _change_phrase(change: Change, wording: Wording) -> str:
    def name(road: str) -> str:
        if road in change.roads_in_part:
            return wording.text("{road} (in part)", road=road)
        return wording.text(road) if road in _KINDS_OF_ROAD else road

    roads = ", ".join(map(name, change.roads))
    if change.has_more:
        roads = wording.text("{roads} and other roads", roads=roads)
    return wording.text(_CHANGE_PHRASES[change.kind], roads=roads)


def _date_and_time(moment: datetime, wording: Wording) -> str:
    return f"{wording.date(moment.date())}, {moment:%H:%M}"


def _exact_number(value: float, wording: Wording) -> str:
    """With as many decimals as it has, since a rounded height could be under a bridge's limit."""
    return wording.number(value, len(f"{value:g}".partition(".")[2]))
