"""The result of `Router.tour`: which vehicle visits which stops, in what order and when."""

import dataclasses
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from routing.errors import InputError, NoRouteError
from routing.languages import Sentence, Wording, translated, wording_for
from routing.network.circumstances import Circumstances
from routing.network.local_time import TripTime
from routing.place import Waypoint
from routing.services.reporting import abridged, notes_of, without_nan
from routing.services.route.result import Route
from routing.services.tours.phrases import clock_text, vehicle_title
from routing.services.tours.sheets import SheetFacts, TourSheets
from routing.services.tours.visit_table import load_columns, visit_table
from routing.snapping.snapped_points import SnappedPoints
from routing.storage.files import FilePath, require_suffix
from routing.support.arguments import checked_flag
from routing.support.arrays import Array

if TYPE_CHECKING:
    import folium
    import geopandas
    import pandas

NOT_SERVED = "not_served"
"""The status of a stop that can be reached, but not within the limits of time or load."""


Load: TypeAlias = float | dict[str, float]
"""An amount or, if the demands have names, the amount of each."""


class Visit(NamedTuple):
    """A vehicle at a stop or a depot. Times count from the tour's `depart_at`."""

    position: int | None
    """The stop's position among the stops as they were given. A `Vehicle`'s depot has none."""
    arrival_s: float
    wait_s: float
    """How long the vehicle waits for the stop's time window to open."""
    departure_s: float


class TakenBreak(NamedTuple):
    """A driver's break. Times count from the tour's `depart_at`."""

    visit: int
    """The index of the visit at whose place it is taken: after that, or else during its wait."""
    start_s: float
    end_s: float


class Violation(NamedTuple):
    """A limit that is broken by an `order` that the user gave."""

    vehicle: int
    position: int | None
    """That of the stop at which it is broken, or None if it is a limit of the whole round."""
    limit: str
    """One of "window", "shift", "max_minutes", "break", "capacity", "skills" and "pair"."""
    reason: str


class Unserved(NamedTuple):
    """A stop that no vehicle visits."""

    position: int
    """Its position among the stops as they were given."""
    status: str
    """Either "not_served", or one of the statuses of `Router.route_many`."""
    reason: str


@dataclass(frozen=True)
class Round:
    """One vehicle's part of a tour."""

    vehicle: int
    """The vehicle's number, counted from 1."""
    visits: list[Visit]
    """A visit for each of the route's waypoints, so a round trip has its start twice."""
    route: Route
    load: Load
    """The sum of the demands of its stops, in which a pair counts once."""
    name: str | None
    """The name of its `Vehicle`."""
    departure_s: float
    """When it leaves, counted from the tour's `depart_at`."""
    breaks: list[TakenBreak]
    kinds: list[str]
    """What each visit is: "start", "stop", "reload" or "end"."""
    loads: list[Load]
    """What is on board after each visit."""

    @property
    def order(self) -> list[int]:
        """The positions of its stops, each once."""
        positions = (visit.position for visit in self.visits)
        return list(dict.fromkeys(position for position in positions if position is not None))

    @property
    def title(self) -> str:
        """The vehicle's name, or else its number, as in "Vehicle 2"."""
        return vehicle_title(self.name, self.vehicle)

    @property
    def working_s(self) -> float:
        """The time from leaving to the end, including waiting, service and breaks."""
        return self.total_s - self.departure_s

    @property
    def total_s(self) -> float:
        """When it is done, counted from the tour's `depart_at`."""
        return self.visits[-1].departure_s


@dataclass(frozen=True)
class Tour:
    """Stops in the order of their visits. Each stop is either in `order` or in `unserved`."""

    rounds: list[Round]
    """A round for each vehicle that is used."""
    unserved: list[Unserved]
    """The stops that are left out, each with its reason."""
    violations: list[Violation]
    """The limits that the user's `order` breaks. A tour that was planned breaks none."""
    optimal: bool
    """Whether it is proven that no other order costs less."""
    _departure: TripTime | None
    _stops: SnappedPoints
    _notices: tuple[str, ...]
    _sheet_facts: SheetFacts

    def __repr__(self) -> str:
        counts = f"{len(self.order)} stops served and {len(self.unserved)} not"
        figures = f"distance_m={self.distance_m:.0f}, duration_s={self.duration_s:.0f}"
        return f"<Tour: {counts}, vehicles={len(self.rounds)}, {figures}>"

    @property
    def depart_at(self) -> datetime | None:
        """The earliest departure, in the map's local time, with a zone only if it was given one."""
        return self._departure.shown() if self._departure else None

    @property
    def order(self) -> list[int]:
        """The positions of the stops that are served, each once, vehicle after vehicle."""
        return list(
            dict.fromkeys(stop for vehicle_round in self.rounds for stop in vehicle_round.order)
        )

    @property
    def route(self) -> Route:
        """The way through the stops, and on a round trip back to the first.

        With several vehicles this raises `InputError`: their routes are in `rounds`.
        """
        self._require_rounds()
        if len(self.rounds) > 1:
            raise InputError(
                f"This tour uses {len(self.rounds)} vehicles. Take the route of each of its rounds."
            )
        return self.rounds[0].route

    @property
    def cost(self) -> float:
        """The sum of the routes' costs."""
        return sum(vehicle_round.route.cost for vehicle_round in self.rounds)

    @property
    def distance_m(self) -> float:
        """The distance that all vehicles travel together."""
        return sum(vehicle_round.route.distance_m for vehicle_round in self.rounds)

    @property
    def duration_s(self) -> float:
        """The time that all vehicles spend travelling."""
        return sum(vehicle_round.route.duration_s for vehicle_round in self.rounds)

    @property
    def working_s(self) -> float:
        """The sum of the rounds' working times."""
        return sum(vehicle_round.working_s for vehicle_round in self.rounds)

    @property
    def circumstances(self) -> Circumstances:
        """The vehicle, the time of the first departure and the changed roads that it is for."""
        first_s = min((each.departure_s for each in self.rounds), default=0)
        departure = self._departure.shown(first_s) if self._departure else None
        return dataclasses.replace(self._stops.network_view.circumstances, departure=departure)

    @property
    def notices(self) -> list[str]:
        """Where the tour departs from what was asked."""
        names = self._sheet_facts.names
        left_out = (
            _left_out_notice(self._label(position) or names.get(position), reason)
            for position, _, reason in self.unserved
        )
        titles = {vehicle_round.vehicle: vehicle_round.title for vehicle_round in self.rounds}
        broken = [
            Sentence.joined([titles[each.vehicle], each.reason], ": ") for each in self.violations
        ]
        return [*broken, *abridged(left_out), *self._notices, *abridged(self._route_notices)]

    @property
    def _route_notices(self) -> list[str]:
        return list(dict.fromkeys(text for each in self.rounds for text in each.route.notices))

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each visit and break, in order, and then for each stop that is not served.

        Returns:
            Under the index of the stops: `vehicle`, and any `vehicle_name`; `visit`, from 0; the
            `kind`, which is "start", "stop", "break", "reload" or "end"; the stop's `position` and
            `label`; with `depart_at`, the `arrival` and `departure` by the clock; `arrival_s`,
            `wait_s` and `departure_s`; `distance_m` and `duration_s` from the stop before; with
            demands, the `load` on leaving; `snap_m`, from the stop to the road; and a `status`
            with its `reason`. A break, and the depot of a `Vehicle`, have no `position`.
        """
        labels = [self._label(stop.position) for stop in self.unserved]
        return visit_table(self, self._departure, labels, self._stops.labels)

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """A row for each round: its `vehicle`, load and times, and the columns of its route."""
        import pandas as pd

        self._require_rounds()
        frames = (
            vehicle_round.route.to_geodataframe().assign(
                vehicle=vehicle_round.vehicle,
                **load_columns(vehicle_round.load),
                total_s=vehicle_round.total_s,
                departure_s=vehicle_round.departure_s,
                working_s=vehicle_round.working_s,
            )
            for vehicle_round in self.rounds
        )
        return pd.concat(frames, ignore_index=True)

    def to_dict(self, *, language: str | None = None, units: str | None = None) -> dict[str, Any]:
        """Everything, as values that JSON can hold. What is unknown is None.

        `language` and `units` are those of the routes' directions, as for `Route.directions`.
        """
        described = {
            "order": self.order,
            "cost": self.cost,
            "distance_m": self.distance_m,
            "duration_s": self.duration_s,
            "working_s": self.working_s,
            "optimal": self.optimal,
            "circumstances": str(self.circumstances),
            "notices": self.notices,
            "depart_at": self.depart_at.isoformat() if self.depart_at else None,
            "unserved": [stop._asdict() for stop in self.unserved],
            "violations": [violation._asdict() for violation in self.violations],
            "rounds": [
                {
                    "vehicle": vehicle_round.vehicle,
                    "name": vehicle_round.name,
                    "order": vehicle_round.order,
                    "load": vehicle_round.load,
                    "total_s": vehicle_round.total_s,
                    "departure_s": vehicle_round.departure_s,
                    "working_s": vehicle_round.working_s,
                    "breaks": [rest._asdict() for rest in vehicle_round.breaks],
                    "kinds": vehicle_round.kinds,
                    "loads": vehicle_round.loads,
                    "visits": [visit._asdict() for visit in vehicle_round.visits],
                    "route": vehicle_round.route.to_dict(language=language, units=units),
                }
                for vehicle_round in self.rounds
            ],
        }
        return without_nan(described)  # type: ignore[no-any-return]

    def save(self, path: FilePath) -> None:
        """Write the routes or the visits to a file, whole or not at all.

        Args:
            path: Its suffix names the format. .geojson and .gpkg hold `to_geodataframe`; .csv,
                .xlsx and .parquet hold `to_frame`; and .gpx has a track for each vehicle and a
                numbered waypoint for each visit.

        Raises:
            InputError, StorageError: As for `Route.save`.
        """
        from routing.io.gis.writing import write_features
        from routing.io.gpx import write_gpx
        from routing.io.tables.writing import SHAPE_FORMATS, TABLE_FORMATS, save_frame

        suffix = require_suffix(path, (".gpx", *SHAPE_FORMATS, *TABLE_FORMATS))
        self._stops.network_view.require_writable(path)
        credit, notes = self._stops.network_view.credit, notes_of(self)
        if suffix in TABLE_FORMATS:
            save_frame(self.to_frame(), path, credit, notes)
        elif suffix == ".gpx":
            self._require_rounds()
            has_several = len(self.rounds) > 1
            write_gpx(
                [_track(each, f"{each.vehicle}-" if has_several else "") for each in self.rounds],
                path,
                credit=credit,
                notes=notes,
            )
        else:
            write_features(self.to_geodataframe(), path, credit, notes)

    def save_sheets(
        self,
        folder: FilePath,
        *,
        directions: bool = False,
        language: str | None = None,
        units: str | None = None,
    ) -> list[Path]:
        """Write the dispatcher's summary, and a sheet and a GPX file for each driver.

        Args:
            folder: It is made if it is missing. It gets summary.html, and vehicle-1.html,
                vehicle-1.gpx and so on. Such files of vehicles that are not used are removed.
            directions: Add turn-by-turn directions to the sheets.
            language, units: As for `Route.directions`.

        Returns:
            The files that were written.

        Raises:
            InputError, StorageError: As for `Route.save`.
        """
        from routing.io.gpx import write_gpx
        from routing.services.tours.sheet_files import write_sheet_files

        sheets = self._sheets(wording_for(language, units))
        has_directions = checked_flag("directions", directions)
        pages = {each.vehicle: sheets.driver_page(each, has_directions) for each in self.rounds}
        summary = sheets.summary_page([*self._notices, *self._route_notices])
        paths = write_sheet_files(folder, summary, pages)
        credit = self._stops.network_view.credit
        for vehicle_round, page_path in zip(self.rounds, paths[1:], strict=True):
            paths.append(page_path.with_suffix(".gpx"))
            notes = sheets.notes(vehicle_round)
            write_gpx([_track(vehicle_round, "")], paths[-1], credit=credit, notes=notes)
        return paths

    def map(
        self, *, tiles: bool = False, language: str | None = None, units: str | None = None
    ) -> "folium.Map":
        """A panel for each vehicle, with its stops numbered, its times and its directions.

        Stops that were found but are not served are red rings, which tell why.

        Args:
            tiles: Show OSM's map beneath.
            language, units: As for `Route.directions`.
        """
        from routing.services.tours.drawing import tour_map

        self._require_rounds()
        wording, notices = wording_for(language, units), [*self._notices, *self._route_notices]
        return tour_map(self, self._stops, self._sheets(wording), notices, wording, tiles)

    def _require_rounds(self) -> None:
        if not self.rounds:
            raise NoRouteError("The tour serves none of its stops.", "See why in its unserved.")

    def _sheets(self, wording: Wording) -> TourSheets:
        labels = {stop.position: self._label(stop.position) for stop in self.unserved}
        return TourSheets(self, self._departure, self._sheet_facts, labels, wording)

    def _label(self, position: int) -> str:
        """A stop's label. It is empty for one that is off the network, whose reason names it."""
        return getattr(self._stops.waypoint(position), "label", "")


def _left_out_notice(stop: str | None, reason: str) -> str:
    opening = Sentence("{stop} is left out.", stop=stop or Sentence("A stop"))
    return Sentence.joined([opening, reason])


def round_summary(tour: Tour, vehicle_round: Round, wording: Wording) -> str:
    """A line for the terminal. From an hour on, times are rounded as on the sheets."""
    route, count = vehicle_round.route, vehicle_round.kinds.count("stop")
    driving, working = (
        wording.duration(time_s, with_seconds=time_s < 3600)
        for time_s in (route.duration_s, vehicle_round.working_s)
    )
    times = clock_text(tour._departure, vehicle_round.departure_s, vehicle_round.total_s)
    figures = [
        wording.plural("{count} stop", "{count} stops", count),
        wording.distance(route.distance_m),
        wording.text("{duration} on the way", duration=driving),
        wording.text("{duration} in all", duration=working),
        *([times] if tour.depart_at else []),
    ]
    return f"{translated(vehicle_round.title, wording)}: {', '.join(figures)}."


def _track(vehicle_round: Round, prefix: str) -> tuple[list[Waypoint], Array, Array | None]:
    """A round for `write_gpx`, with the number of the visit in front of each label."""
    route = vehicle_round.route
    waypoints = [
        dataclasses.replace(point, label=f"{prefix}{number}: {point.label}")
        for number, point in enumerate(route.waypoints)
    ]
    return waypoints, route.coordinates, route.heights_m
