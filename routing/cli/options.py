"""The options that several subcommands share."""

import functools
import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from routing.cli.line_options import LineFileOptionGroup
from routing.errors import InputError, quoted
from routing.io.gis.reading import read_features
from routing.io.gis.suffixes import GIS_SUFFIXES
from routing.profiles.profile import SIZES, Profile, as_profile
from routing.storage.files import PAGE_SUFFIXES, require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.router import Router

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Tiles = Annotated[
    bool, Option("--tiles", help="Show OSM's tiles under the map. The page then uses the network.")
]
BoundWeight = Annotated[
    float | None, Option(metavar="W", help="For weighted: the bound's weight. Default: 2.")
]
BeamWidth = Annotated[
    int | None, Option(metavar="N", help="For beam: the open list's size. Default: 200.")
]


def _checked_page_name(path: Path | None) -> Path | None:
    if path:
        require_suffix(path, PAGE_SUFFIXES)
    return path


MapFile = Annotated[
    Path | None,
    Option(
        "--map",
        metavar="FILE.html",
        help="Write a self-contained map.",
        callback=_checked_page_name,
    ),
]


def _profile_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="Changes to the profile")


def _graph_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="DIMACS and TNTP files")


@dataclass(frozen=True)
class NetworkOptions(LineFileOptionGroup):
    """Which network to load. Each of the other `FormatOptions` is a field of the same name."""

    network: Annotated[
        Path | None,
        Option(
            "--network",
            "--osm",
            metavar="FILE",
            help="OSM, GIS lines, GraphML, DIMACS, TNTP or a saved network. Default: the sample.",
        ),
    ] = None
    region: Annotated[
        str | None, Option(metavar="NAME", help="Download a country or region from Geofabrik.")
    ] = None
    place: Annotated[
        str | None, Option(metavar="NAME", help="Download a town or district from Overpass.")
    ] = None
    update: Annotated[
        list[Path] | None,
        Option(metavar="FILE.osc", help="OSM changes to apply to the extract. Repeatable."),
    ] = None
    node_file: Annotated[
        Path | None, _graph_option("FILE", "DIMACS or TNTP coordinates, if they are not beside it.")
    ] = None
    node_crs: Annotated[
        str | None, _graph_option("CODE", "The CRS of a TNTP node file, like EPSG:26771.")
    ] = None
    time_unit: Annotated[
        str | None, _graph_option("UNIT", "Of DIMACS weights or TNTP times, like min or '0.1 s'.")
    ] = None
    length_unit: Annotated[
        str | None, _graph_option("UNIT", "Of DIMACS weights or TNTP lengths, like mi or '0.1 m'.")
    ] = None
    profile: Annotated[
        str | None, Option(metavar="NAME", help="car (the default), truck, bike or foot.")
    ] = None
    height_m: Annotated[float | None, _profile_option("METRES", "The vehicle's height.")] = None
    width_m: Annotated[float | None, _profile_option("METRES", "The vehicle's width.")] = None
    length_m: Annotated[float | None, _profile_option("METRES", "The vehicle's length.")] = None
    weight_t: Annotated[float | None, _profile_option("TONNES", "The vehicle's weight.")] = None
    axle_load_t: Annotated[float | None, _profile_option("TONNES", "The load on an axle.")] = None
    max_speed_kph: Annotated[float | None, _profile_option("KM/H", "The top speed.")] = None
    calmness: Annotated[
        float | None,
        _profile_option("0..1", "By bike or on foot: 0 is the fastest route, 1 the calmest."),
    ] = None
    elevation: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="GeoTIFF or SRTM heights, or a folder of them. Repeatable."),
    ] = None
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Minimise time (the default) or distance.")
    ] = None
    geocoder: Annotated[
        str,
        Option(metavar="NAME", help="offline, or nominatim, which sends addresses to a server."),
    ] = "offline"
    max_snap_m: Annotated[
        float, Option(metavar="METRES", help="How far a location may be from a road.")
    ] = 1000
    connectors: Annotated[
        bool | None,
        Option(
            "--connectors/--no-connectors",
            help="Count the straight way to and from the road. Default: on foot only.",
            show_default=False,
        ),
    ] = None
    speeds: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="A table of speeds by way or by pair of nodes, perhaps by hour, or OSRM's. "
            "Repeatable.",
        ),
    ] = None
    slow_by_hour: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A table of factors on durations, by hour. Repeatable."),
    ] = None
    speed_limits: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Zones or roads with a new speed_limit_kph. Repeatable."),
    ] = None
    costs: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A table of what routes minimise.")
    ] = None
    add: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Lines to add as new roads. Repeatable.")
    ] = None

    def load(self, load_unchanged: "Callable[[], Router] | None" = None) -> "Router":
        """The network, with the changes in the `change_files`.

        A caller that needs the network without them too gives its own `load_unchanged`.
        """
        changes = self.read_changes()  # a bad file is refused first, since loading takes long
        router = (load_unchanged or self.load_unchanged)()
        for path, keyword, table in changes:
            try:
                router = router.with_changes(**{keyword: table})
            except InputError as error:
                raise InputError(f"{path}: {error.cause}", error.hint) from None
        return router

    @property
    def change_files(self) -> list[Path]:
        return [
            path
            for paths in (self.speeds, self.slow_by_hour, self.speed_limits, self.costs, self.add)
            for path in paths or ()
        ]

    @property
    def files(self) -> list[Path | None]:
        """Every input, so that no output replaces one."""
        companions = [self.node_file, *(self.update or ()), *(self.elevation or ())]
        return [self.network, *companions, *self.change_files]

    def read_changes(self) -> list[tuple[Path, str, Any]]:
        """Each of the `change_files`, with its keyword of `with_changes` and the table in it."""
        changes: list[tuple[Path, str, Any]] = []
        if self.speeds or self.slow_by_hour or self.speed_limits or self.costs:
            from routing.io.tables.edge_value_files import read_edge_values
            from routing.network.changes.edge_values import COST, FACTOR, SPEED, SPEED_LIMIT

            for paths, quantity in (
                (self.speeds, SPEED),
                (self.slow_by_hour, FACTOR),
                (self.speed_limits, SPEED_LIMIT),
                (self.costs, COST),
            ):
                for path in paths or ():
                    changes.append((path, quantity.keyword, read_edge_values(path, quantity)))
        changes += [(path, "add", read_features(path, only_lines=True)) for path in self.add or ()]
        return changes

    def adjusted_profile(self) -> str | Profile | None:
        """The profile's name, or a `Profile` if any option changes it."""
        settings = {name: getattr(self, name) for name in (*SIZES, "max_speed_kph", "calmness")}
        changed = {name: value for name, value in settings.items() if value is not None}
        return as_profile(self.profile or "car").replace(**changed) if changed else self.profile

    def load_unchanged(self) -> "Router":
        from routing.io.formats import FormatOptions
        from routing.router import Router

        if sum(source is not None for source in (self.network, self.region, self.place)) > 1:
            raise InputError("Give only one of --network (or --osm), --region and --place.")
        options: Any = {
            "profile": self.adjusted_profile(),
            "elevation": self.elevation,
            "updates": self.update,
            "metric": self.metric,
            "geocoder": self.geocoder,
            "max_snap_m": self.max_snap_m,
            "connectors": self.connectors,
            **self.line_keywords(),
        }
        options |= {
            name: getattr(self, name)
            for name in FormatOptions.__annotations__.keys() - options.keys()
        }
        if self.network is not None:
            return Router.from_file(self.network, **options)
        # For a download, `name` is that of the place, and not a column of GIS lines.
        if options.pop("name") is not None:
            raise InputError("--name-column is for GIS lines.", "Give those with --network.")
        if self.region is not None:
            return Router.from_region(self.region, **options)
        if self.place is not None:
            return Router.from_place(self.place, **options)
        notice(
            "Using the sample, central Helsinki. For other data: --network, --region or --place."
        )
        return Router.sample(**options)


@dataclass(frozen=True)
class UntimedChangeOptions:
    """Which roads to avoid, close or slow."""

    avoid: Annotated[
        list[str] | None,
        Option(metavar="KIND|ROAD", help="tolls, motorways, ferries, or as --close. Repeatable."),
    ] = None
    close: Annotated[
        list[str] | None,
        Option(
            metavar="ROAD",
            help="An OSM way id, a street, or a file of polygons or lines. Repeatable.",
        ),
    ] = None
    slow: Annotated[
        list[str] | None,
        Option(metavar="ROAD=FACTOR", help="Multiply a road's duration. Repeatable."),
    ] = None

    @property
    def files(self) -> list[str]:
        """Every text that may name an input file."""
        slowed = (text.rpartition("=")[0] for text in self.slow or ())
        return [*(self.avoid or ()), *(self.close or ()), *slowed]

    def keywords(self) -> dict[str, Any]:
        """The options as the keywords of `Router.with_changes`, and of queries."""
        slow = dict(pair for text in self.slow or () for pair in _slow_factors(text))
        return {
            "avoid": [road for text in self.avoid or () for road in _roads(text)],
            "close": [road for text in self.close or () for road in _roads(text)],
            "slow": slow if self.slow else None,
        }


@dataclass(frozen=True)
class RoadChangeOptions(UntimedChangeOptions):
    """What to change about the roads for this run, and when its trips are made."""

    depart_at: Annotated[
        str | None,
        Option(
            metavar="'DATE TIME'",
            help="Leave at this local time of the map. Default: legal at any time.",
        ),
    ] = None
    arrive_by: Annotated[
        str | None,
        Option(metavar="'DATE TIME'", help="Leave as late as arriving by this time allows."),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """The options as the keywords of a `Router`'s queries."""
        return {
            "depart_at": self.depart_at,
            **({} if self.arrive_by is None else {"arrive_by": self.arrive_by}),
            **super().keywords(),
        }


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a group such as `NetworkOptions` whole, while Typer sees its fields."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in parameters.items()
        if is_dataclass(parameter.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def grouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    flat = [parameter for name, parameter in parameters.items() if name not in groups]
    flat += [field for group in fields.values() for field in group.values()]
    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    grouped.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped


def _roads(text: str) -> list[Any]:
    """The shapes in a file, or else way ids, kinds and names with commas between them."""
    if Path(text).suffix.lower() in GIS_SUFFIXES or os.path.isfile(text):  # noqa: PTH113 (never raises)
        return list(read_features(text).geometry)
    words = (word.strip() for word in text.split(","))
    return [int(word) if word.removeprefix("-").isdecimal() else word for word in words]


def _slow_factors(text: str) -> list[tuple[Any, float]]:
    """Each road in ROADS=FACTOR, with that factor."""
    roads, _, factor = text.rpartition("=")
    if roads and re.fullmatch(r"\s*\d+([.,]\d+)?\s*", factor):
        return [(road, float(factor.replace(",", "."))) for road in _roads(roads)]
    raise InputError(f"--slow {quoted(text)} is not a road and a factor, like 4711=2.5.")
