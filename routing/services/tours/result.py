"""The answer to a list of stops: who visits which, in what order and when."""

import dataclasses
import html
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from routing.errors import InputError
from routing.place import Waypoint
from routing.services.reporting import abridged, without_nan
from routing.services.route.result import Route
from routing.snapping.snapped_points import SnappedPoints
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import folium
    import geopandas
    import pandas

NOT_SERVED = "not_served"
"""The status of a stop that can be reached, but not within the limits of time or load."""

_COLUMNS = {
    "vehicle": "Int64", "visit": "Int64", "position": "int64", "label": "str",
    "arrival_s": float, "wait_s": float, "departure_s": float,
    "distance_m": float, "duration_s": float, "snap_m": float, "status": "str", "reason": "str",
}  # fmt: skip


class Visit(NamedTuple):
    """A vehicle at a stop. Times count from the tour's departure."""

    position: int
    """Among the stops as they were given."""
    arrival_s: float
    wait_s: float
    """For the stop's window to open."""
    departure_s: float


class Unserved(NamedTuple):
    """A stop that no vehicle visits."""

    position: int
    status: str
    """"not_served", or as in `Router.route_many`."""
    reason: str


@dataclass(frozen=True)
class Round:
    """What one vehicle does."""

    vehicle: int
    """From 1."""
    visits: list[Visit]
    """One for each of the route's waypoints, so a round trip has its start twice."""
    route: Route
    load: float
    """The demand of its stops."""

    @property
    def order(self) -> list[int]:
        """The positions of its stops, each once."""
        return list(dict.fromkeys(visit.position for visit in self.visits))

    @property
    def total_s(self) -> float:
        """From the departure to the end, with waiting and the time at the stops."""
        return self.visits[-1].departure_s


@dataclass(frozen=True)
class Tour:
    """Some stops in order. Each is either in `order` or in `unserved`."""

    rounds: list[Round]
    """One for each vehicle that is used."""
    unserved: list[Unserved]
    optimal: bool
    """Whether it is proven that no other order costs less."""
    depart_at: datetime | None
    _ends: SnappedPoints
    _notices: tuple[str, ...]

    def __repr__(self) -> str:
        counts = f"{len(self.order)} stops served and {len(self.unserved)} not"
        figures = f"distance_m={self.distance_m:.0f}, duration_s={self.duration_s:.0f}"
        return f"<Tour: {counts}, vehicles={len(self.rounds)}, {figures}>"

    @property
    def order(self) -> list[int]:
        """The positions of the stops that are served, each once, vehicle after vehicle."""
        return list(dict.fromkeys(stop for own in self.rounds for stop in own.order))

    @property
    def route(self) -> Route:
        """The way through the stops, and on a round trip back to the first.

        With several vehicles this raises `InputError`: their routes are in `rounds`.
        """
        if len(self.rounds) > 1:
            raise InputError(
                f"This tour uses {len(self.rounds)} vehicles. Take the route of each of its rounds."
            )
        return self.rounds[0].route

    @property
    def cost(self) -> float:
        """What was minimised: the sum of the routes' costs."""
        return sum(own.route.cost for own in self.rounds)

    @property
    def distance_m(self) -> float:
        """Of all vehicles together."""
        return sum(own.route.distance_m for own in self.rounds)

    @property
    def duration_s(self) -> float:
        """The time that all vehicles spend travelling. See also `Round.total_s`."""
        return sum(own.route.duration_s for own in self.rounds)

    @property
    def notices(self) -> list[str]:
        """Where the tour departs from what was asked."""
        left_out = (
            f"{self._label(own.position) or 'A stop'} is left out. {own.reason}"
            for own in self.unserved
        )
        of_routes = (text for own in self.rounds for text in own.route.notices)
        return [*abridged(left_out), *self._notices, *abridged(of_routes)]

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each visit, in order, and then for each stop that is not served.

        Returns:
            Under the index of the stops: `vehicle`; `visit`, from 0; the stop's `position` and
            `label`; with `depart_at`, the `arrival` and `departure` by the clock; `arrival_s`,
            `wait_s` and `departure_s`; `distance_m` and `duration_s` from the stop before;
            `snap_m`, from the stop to the road; and a `status` with its `reason`.
        """
        import pandas as pd

        rows = [row for own in self.rounds for row in _rows(own)]
        rows += [own._asdict() | {"label": self._label(own.position)} for own in self.unserved]
        frame = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
        if self.depart_at:
            for name in ("departure", "arrival"):
                after = pd.to_timedelta(frame[f"{name}_s"].round(), "s")
                frame.insert(4, name, self.depart_at + after)
        frame.index = pd.Index(self._ends.labels(frame["position"].to_numpy()))
        return frame

    def to_geodataframe(self) -> "geopandas.GeoDataFrame":
        """A row for each round: its `vehicle`, `load` and `total_s`, and those of its route."""
        import pandas as pd

        frames = (
            own.route.to_geodataframe().assign(
                vehicle=own.vehicle, load=own.load, total_s=own.total_s
            )
            for own in self.rounds
        )
        return pd.concat(frames, ignore_index=True)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as values that JSON can hold. What is unknown is None."""
        names = "order", "cost", "distance_m", "duration_s", "optimal", "notices"
        rounds = [
            {name: getattr(own, name) for name in ("vehicle", "order", "load", "total_s")}
            | {"visits": [visit._asdict() for visit in own.visits], "route": own.route.to_dict()}
            for own in self.rounds
        ]
        described = {name: getattr(self, name) for name in names} | {
            "depart_at": self.depart_at and self.depart_at.isoformat(),
            "unserved": [own._asdict() for own in self.unserved],
            "rounds": rounds,
        }
        return without_nan(described)  # type: ignore[no-any-return]

    def save(self, path: FilePath) -> None:
        """Write the routes to a file, whole or not at all.

        Args:
            path: Its suffix names the format: .geojson, .gpkg, or .gpx, which has a track for each
                vehicle and a numbered waypoint for each visit.

        Raises:
            InputError, StorageError: As for `Route.save`.
        """
        from routing.io.gis_files import feature_driver, write_features
        from routing.io.gpx import write_gpx

        self._ends.network_view.require_writable(path)
        if feature_driver(path) == "GPX":
            tracks = [
                (self._numbered(own), own.route.coordinates, own.route.heights_m)
                for own in self.rounds
            ]
            write_gpx(tracks, path)
        else:
            write_features(self.to_geodataframe(), path)

    def map(self, *, tiles: bool = False) -> "folium.Map":
        """A panel for each vehicle, with its stops numbered. `tiles` shows OSM's map beneath.

        Stops that were found but are not served are red rings, which tell why. Printed, it is
        a driver's sheet, with every stop, its time and every step.
        """
        import folium

        from routing.maps.content import tour_content
        from routing.maps.page import Page

        routes = {f"Vehicle {own.vehicle}": own.route for own in self.rounds}
        times = [list(map(self._times, own.visits)) for own in self.rounds]
        page = Page(tour_content(routes, times, self.notices), tiles)
        for own in self.unserved:
            if isinstance(point := self._ends.waypoint(own.position), Waypoint):
                text = _as_page_text(f"{point.label} is left out. {own.reason}")
                ring = folium.CircleMarker(
                    (point.lat, point.lon), 9, tooltip=text, color="#c00000", fill=True
                )
                ring.add_to(page)
        return page

    def _times(self, visit: Visit) -> str:
        """From arriving to leaving: by the clock, or else in hours and minutes from the start."""

        def clock(after_s: float) -> str:
            minutes = round(after_s / 60)
            if self.depart_at:
                return f"{self.depart_at + timedelta(minutes=minutes):%H:%M}"
            return f"+{minutes // 60}:{minutes % 60:02}"

        return " to ".join(dict.fromkeys([clock(visit.arrival_s), clock(visit.departure_s)]))

    def _numbered(self, own: Round) -> list[Waypoint]:
        prefix = f"{own.vehicle}-" if len(self.rounds) > 1 else ""
        return [
            dataclasses.replace(point, label=f"{prefix}{number}: {point.label}")
            for number, point in enumerate(own.route.waypoints)
        ]

    def _label(self, position: int) -> str:
        """Empty for a stop that is not on the network, whose reason names it."""
        return getattr(self._ends.waypoint(position), "label", "")


def _rows(own: Round) -> list[dict[str, Any]]:
    legs = [(0.0, 0.0), *((leg.distance_m, leg.duration_s) for leg in own.route.legs)]
    return [
        visit._asdict()
        | {"vehicle": own.vehicle, "visit": number, "label": point.label}
        | {"distance_m": legs[number][0], "duration_s": legs[number][1]}
        | {"snap_m": point.snap_distance_m, "status": "ok", "reason": " ".join(point.notices)}
        for number, (visit, point) in enumerate(zip(own.visits, own.route.waypoints, strict=False))
    ]


def _as_page_text(text: str) -> str:
    """Folium puts a tooltip through Jinja, into a JavaScript template, and then into HTML."""
    return html.escape(text).translate({ord(mark): f"&#{ord(mark)};" for mark in "`${}\\"})
